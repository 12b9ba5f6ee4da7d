"""What is known before the data is seen: required and forbidden arcs, tiers, and a cap on parents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from bnvar._data.table import Columns
from bnvar._errors import Message, Option, listing

Arc = tuple[Hashable, Hashable]
Arcs = Sequence[Arc]


@dataclass(frozen=True)
class Knowledge:
    """A learner's `required`, `forbidden`, `tiers` and `max_parents`, applied to one table.

    A search reads it through `matrices` and `cap`.
    """

    # By node number. Arcs are codes u·n + v; a node in no tier has tier −1.
    n: int
    required: tuple[int, ...] = ()
    forbidden: tuple[int, ...] = ()
    tiers: tuple[int, ...] = ()
    continuous: tuple[bool, ...] = ()  # given for mixed tables, where these are no parents of the others
    max_parents: int | None = None
    past: tuple[int, ...] = ()  # the nodes that take no parents
    targets: tuple[int, ...] = ()  # of experiments. They give its direction to an edge whose ends differ here

    @classmethod
    def _of(
        cls,
        columns: Columns,
        required: Arcs = (),
        forbidden: Arcs = (),
        tiers: Sequence[Sequence[Hashable]] = (),
        max_parents: int | None = None,
        *,
        conditional_gaussian: bool = True,
    ) -> Knowledge:
        index, n = {label: i for i, label in enumerate(columns.labels)}, len(columns)
        for name, groups in (("required", required), ("forbidden", forbidden), ("tiers", tiers)):
            if unknown := list(dict.fromkeys(v for group in groups for v in group if v not in index)):
                raise ValueError(
                    f"{name} names {listing(unknown)}, but the table's columns are {listing(index, most=12)}."
                )
        mixed = conditional_gaussian and columns.kind == "mixed"
        tier = {node: t for t, nodes in enumerate(tiers) for node in nodes}
        return cls(
            n,
            tuple(index[u] * n + index[v] for u, v in required),
            tuple(index[u] * n + index[v] for u, v in forbidden),
            tuple(tier.get(label, -1) for label in index) if tier else (),
            tuple(columns.continuous.tolist()) if mixed else (),
            max_parents,
        )

    def _in_time(self, columns: Columns) -> Knowledge:
        """With no arc into a column of the past. A required edge from one becomes an arc."""
        if not columns.design.past:
            return self
        n, past = self.n, tuple(i for i, label in enumerate(columns.labels) if label in columns.design.past)
        for u, v in (divmod(code, n) for code in self.required):
            if v in past and (u in past or v * n + u not in self.required):
                raise ValueError(
                    f"The required arc {columns.labels[u]!r} → {columns.labels[v]!r} runs into the past, "
                    "whose columns take no parents. Reverse or remove it."
                )
        required = tuple(code for code in self.required if code % n not in past)
        return replace(self, required=required, past=past)

    @property
    def cap(self) -> int:
        """The most parents that a node may have."""
        return self.n if self.max_parents is None else min(self.max_parents, self.n)

    @property
    def _restricts_arcs(self) -> bool:
        return bool(self.required or self.forbidden or self.tiers or self.continuous or self.past)

    def _allows(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        allowed = u != v
        if self.forbidden:
            allowed &= ~np.isin(u * self.n + v, self.forbidden)
        if self.tiers:
            tier = np.array(self.tiers)
            allowed &= (tier[u] <= tier[v]) | (tier[v] < 0)
        if self.continuous:
            continuous = np.array(self.continuous)
            allowed &= continuous[v] | ~continuous[u]
        if self.past:
            allowed &= ~np.isin(v, self.past)
        if self.required:  # an undirected edge requires both its arcs
            allowed &= ~np.isin(v * self.n + u, self.required)
            allowed |= np.isin(u * self.n + v, self.required)
        return allowed

    @cached_property
    def _shared_matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """As `matrices`, in the table's order, and not to be changed."""
        nodes, required = np.arange(self.n), np.zeros((self.n, self.n), bool)
        required.put(self.required, True)
        return self._allows(nodes[:, None], nodes), required

    def matrices(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The allowed and the required arcs, as boolean matrices that are the caller's to change.

        Parameters
        ----------
        order : numpy.ndarray
            `resample.order`, which puts the rows and columns in the order of `resample.nodes`.

        Returns
        -------
        allowed, required : numpy.ndarray
        """
        allowed, required = self._shared_matrices
        if not self._restricts_arcs:
            return allowed.copy(), required.copy()
        return allowed[np.ix_(order, order)], required[np.ix_(order, order)]


def as_arcs(name: str, arcs: Any) -> tuple[Arc, ...]:
    arcs = arcs.edges if isinstance(arcs, nx.Graph) else arcs
    listed = list(arcs) if isinstance(arcs, Iterable) else [arcs]
    for arc in listed:
        if not isinstance(arc, tuple | list | np.ndarray) or len(arc) != 2:
            raise ValueError(f"{name} must be a list of arcs, each a pair (from, to), not {arcs!r}.")
        if arc[0] == arc[1]:
            raise ValueError(f"{name} joins {arc[0]!r} to itself. An arc needs two different nodes.")
    return tuple(dict.fromkeys((u, v) for u, v in listed))


def as_tiers(tiers: Any) -> tuple[tuple[Hashable, ...], ...]:
    listed = list(tiers) if isinstance(tiers, Iterable) else [tiers]
    if any(isinstance(tier, str) or not isinstance(tier, Iterable) for tier in listed):
        raise ValueError(f"tiers must be a list of lists of nodes, the earliest first, not {tiers!r}.")
    checked = tuple(tuple(dict.fromkeys(tier)) for tier in listed)
    if twice := [node for node, count in Counter(v for tier in checked for v in tier).items() if count > 1]:
        raise ValueError(f"tiers holds {listing(twice)} more than once. Put each node in one tier at most.")
    return checked


def refuse_contradictions(
    required: Arcs, forbidden: Arcs, tiers: Sequence[Sequence[Hashable]], max_parents: int | None
) -> None:
    tier, banned = {node: t for t, nodes in enumerate(tiers) for node in nodes}, set(forbidden)
    graph = nx.DiGraph(list(required))
    for u, v in required:
        if (u, v) in banned:
            raise ValueError(
                f"The arc {u!r} → {v!r} is both required and forbidden. Remove it from one list."
            )
        if u in tier and tier.get(v, tier[u]) < tier[u]:
            raise ValueError(
                f"The required arc {u!r} → {v!r} runs from a later tier to an earlier one. "
                "Reverse it, or change the tiers."
            )
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [u for u, _ in nx.find_cycle(graph)]
        path = " → ".join(map(repr, [*cycle, cycle[0]]))
        raise ValueError(f"The required arcs form the cycle {path}. Remove one of them.")
    for node, parents in graph.in_degree:
        if max_parents is not None and parents > max_parents:
            cap = Option("max_parents", bare=True)
            said = f"{node!r} has {parents} required parents, {listing(graph.pred[node])}, but "
            raise ValueError(Message(said, cap, f" is {max_parents}. Raise it, or require fewer arcs."))
