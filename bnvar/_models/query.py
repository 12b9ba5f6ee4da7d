"""A question in the user's terms, put to a graph fitted on some rows."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data.table import Table
from bnvar._errors import listing
from bnvar._graphs import Graph
from bnvar._models.base import Model
from bnvar._networks.inference import answer
from bnvar._networks.network import BayesianNetwork
from bnvar._networks.orienting import covering_dag
from bnvar._networks.scales import Scale

_PRIOR_ROWS = 1.0  # or else evidence that a resample happens to lack would be impossible


@dataclass(frozen=True)
class Query:
    """By node number. The evidence holds what a table would: a code, a value or a normal score."""

    target: int
    evidence: dict[int, float]
    scale: Scale | None  # of an ordinal target
    levels: pd.Index | None  # of the target, unless it is a measurement

    @classmethod
    def of(cls, table: Table, target: Hashable, evidence: Any) -> Query:
        labels = table.columns.labels
        if not isinstance(evidence, Mapping):
            raise ValueError(f"evidence must be a dict from nodes to their values, not {evidence!r}.")
        if unknown := [node for node in [target, *evidence] if node not in labels]:
            raise ValueError(
                f"There is no node {listing(unknown)}. The nodes are {listing(labels, most=12)}."
            )
        if target in evidence:
            raise ValueError(f"{target!r} is both the target and part of the evidence. Remove it from there.")
        known = {labels.index(node): value for node, value in evidence.items()}
        scale = Scale.of(table, target)
        levels = scale.levels if scale else table.columns.categories[labels.index(target)]
        return cls(labels.index(target), {v: _cell(table, v, known[v]) for v in sorted(known)}, scale, levels)

    def answer(self, model: Model, table: Table, graph: Graph) -> np.ndarray:
        """Only the families that bear on the answer are fitted."""
        columns, arcs = table.columns, covering_dag(graph, table.columns.canonical).possible_parents()
        parents = {v: set(np.flatnonzero(own).tolist()) for v, own in enumerate(arcs.T)}
        nodes = [self.target, *self.evidence]
        for v in nodes:
            nodes += sorted(parents[v] - set(nodes))
        # The learner joins no two columns of the past, which does not make them independent.
        past = [v for v in nodes if columns.labels[v] in columns.design.past]
        past.sort(key=lambda v: (v not in self.evidence, columns.continuous[v]))
        parents |= {v: set(past[:i]) for i, v in enumerate(past) if v not in self.evidence}
        parents = self._requisite({v: parents[v] for v in nodes})
        new = {v: i for i, v in enumerate(v for v in nodes if v in parents)}
        part = table.arranged([columns.labels[v] for v in new])
        families = [
            model.fit_family(part.where_free(i), i, [new[u] for u in parents[v]], _PRIOR_ROWS)
            for v, i in new.items()
        ]
        known = {new[v]: x for v, x in self.evidence.items() if v in new}
        found = answer(BayesianNetwork(part.columns, families), 0, known)
        return self.scale.answer(part.values[:, 0], part.weights, *found) if self.scale else found

    def _requisite(self, parents: dict[int, set[int]]) -> dict[int, set[int]]:
        """The families that unknown nodes link to the target. The evidence cuts off the others, whose
        likelihood is the same for every answer, and would only add noise to a simulation."""
        members = defaultdict(list)
        for v, own in parents.items():
            for u in {v, *own}.difference(self.evidence):
                members[u].append(v)
        linked, kept = [self.target], {}
        for u in linked:
            for v in members.pop(u, []):
                if v not in kept:
                    kept[v] = parents[v]
                    linked += [v, *parents[v]]
        return {u: kept.get(u, set()) for u in linked}


def _cell(table: Table, v: int, value: Any) -> float:
    label = table.columns.labels[v]
    scale = Scale.of(table, label)
    levels = scale.levels if scale else table.columns.categories[v]
    if levels is None:
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{label!r} is continuous, so its evidence must be a number, not {value!r}.")
        return float(np.interp(float(value), scale.answers, scale.scores) if scale else value)
    if not isinstance(value, Hashable) or value not in list(levels):
        raise ValueError(f"{label!r} has no level {value!r}. Its levels are {listing(levels, most=12)}.")
    return scale.scores[list(levels).index(value)] if scale else list(levels).index(value)
