"""What a graph says of the effect of x on y: whether it is identified, and what to adjust for."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import networkx as nx
import numpy as np

from bnvar._graphs import ARROWHEAD, TAIL, Graph

_MOST_SETS = 64  # for one graph

Given = tuple[int, ...] | None
"""The nodes to adjust for. None if y comes before x, and so the effect is 0."""


def reached(steps: np.ndarray, start: int, but: int | list[int]) -> np.ndarray:
    """The nodes that some steps lead to without passing through the others. The start is among them."""
    found, closed = np.zeros((2, len(steps)), bool)
    closed[but], new = True, np.arange(len(steps)) == start
    while new.any():
        found |= new
        new = steps[new].any(axis=0) & ~found & ~closed
    return found


def adjustment_sets(
    cpdag: Graph, x: int, y: int, known: np.ndarray | None = None, past: np.ndarray | None = None
) -> list[Given]:
    """Each set of parents that x has in some DAG of the class (Maathuis, Kalisch and Bühlmann, 2009).

    `known` has 1 for each neighbour that is known to come after x, and −1 before. DAGs that differ are left
    out.

    The nodes of the `past` depend on each other, though no edge says so. If x is one, then those others stand
    for its parents that lead to y.
    """
    may = cpdag.possible_parents()
    arcs, siblings = may & ~may.T, np.flatnonzero(may[x] & may[:, x])
    if past is not None and past[x]:
        return [tuple(np.flatnonzero(past & reached(may.T, y, x)).tolist())]
    among = nx.from_numpy_array((may | may.T)[np.ix_(siblings, siblings)], nodelist=siblings.tolist())
    found: list[Given] = []
    cliques: list[list[int]] = [[], *itertools.islice(nx.enumerate_all_cliques(among), _MOST_SETS)]
    for chosen in cliques:
        if arcs[np.setdiff1d(siblings, chosen)][:, chosen].any():  # a cycle through x
            continue
        parents = [*np.flatnonzero(arcs[:, x]).tolist(), *chosen]
        sides = np.where(np.isin(np.arange(cpdag.n), parents), -1, may[x])
        if known is not None and (sides * known < 0).any():
            continue
        found.append(None if reached(arcs, y, x)[parents].any() else tuple(sorted(parents)))
    return found


def without_instruments(cpdag: Graph, x: int, y: int, parents: tuple[int, ...]) -> tuple[int, ...]:
    """Those parents of x that y meets first in the moral graph of the ancestors, less x. They suffice."""
    may = cpdag.possible_parents()
    may[x] = may[:, x] = False
    may &= np.any([reached(may.T, v, x) for v in (y, *parents)], axis=0)
    moral = may | may.T | (may.astype(np.float32) @ may.T > 0)
    met = moral[reached(moral, y, list(parents))].any(axis=0)
    return tuple(v for v in parents if met[v])


class Paths(NamedTuple):
    """The paths from x to y that may be causal."""

    between: np.ndarray  # for each node, whether it is on one. y always is, and x is not
    first: list[int]  # the nodes that they go to first
    undirected: list[int]  # those of them that may as well come before x
    confounded: list[int]  # those that may share a hidden cause with x

    @classmethod
    def of(cls, graph: Graph, x: int, y: int, hidden_causes: bool) -> Paths:
        """The effect can be found by adjusting only if each starts with an arc, and with hidden causes a
        visible one (Perković, Textor, Kalisch and Maathuis, 2018)."""
        at, (u, v) = np.zeros((graph.n, graph.n), np.int8), graph.ends()
        at[u, v], at[v, u] = graph.marks & 3, graph.marks >> 2  # [u, v] has the mark at v
        steps = (at > 0) & (at.T != ARROWHEAD)
        before = reached(steps.T, y, x)
        first = np.flatnonzero(steps[x] & before).tolist()
        between = before & reached(steps, x, [])
        between[y] = True
        into = at[:, x] == ARROWHEAD
        hidden = [
            w for w in first if hidden_causes and not (at[w, x] == TAIL and (into & (at[:, w] == 0)).any())
        ]
        return cls(between, first, [w for w in first if at[x, w] != ARROWHEAD], hidden)
