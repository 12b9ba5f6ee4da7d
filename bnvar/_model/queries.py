"""A question in the user's terms, put to a graph fitted on some rows."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from bnvar._data.table import Columns, Table
from bnvar._errors import listing
from bnvar._model.fitting import fit_family
from bnvar._model.inference import answer
from bnvar._model.network import Network
from bnvar._model.orienting import covering_dag

_PRIOR_ROWS = 1.0  # or else evidence that a resample happens to lack would be impossible


@dataclass(frozen=True)
class Query:
    """By node number. The evidence holds a discrete node's code, and a continuous one's value."""

    target: int
    evidence: dict[int, float]

    @classmethod
    def of(cls, columns: Columns, target: Hashable, evidence: Any) -> Query:
        if not isinstance(evidence, Mapping):
            raise ValueError(f"evidence must be a dict from nodes to their values, not {evidence!r}.")
        if unknown := [node for node in [target, *evidence] if node not in columns.labels]:
            raise ValueError(
                f"There is no node {listing(unknown)}. The nodes are {listing(columns.labels, most=12)}."
            )
        if target in evidence:
            raise ValueError(f"{target!r} is both the target and part of the evidence. Remove it from there.")
        known = {columns.labels.index(node): value for node, value in evidence.items()}
        return cls(columns.labels.index(target), {v: _cell(columns, v, known[v]) for v in sorted(known)})

    def put(self, table: Table, rows: np.ndarray, arcs: np.ndarray) -> np.ndarray:
        """Only the target, the evidence and their ancestors bear on the answer, so only they are fitted."""
        parents = covering_dag(arcs, table.columns.canonical)
        nodes = [self.target, *self.evidence]
        for v in nodes:
            nodes += sorted(parents[v] - set(nodes))
        new = {v: i for i, v in enumerate(nodes)}
        part = table.arranged([table.columns.labels[v] for v in nodes])
        part = Table(part.columns, part.codes[:, rows], part.values[rows])
        families = [
            fit_family(part, new[v], np.array([new[u] for u in parents[v]]), _PRIOR_ROWS) for v in nodes
        ]
        return answer(Network(part.columns, families), 0, {new[v]: x for v, x in self.evidence.items()})


def _cell(columns: Columns, v: int, value: Any) -> float:
    label, levels = columns.labels[v], columns.categories[v]
    if levels is None:
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{label!r} is continuous, so its evidence must be a number, not {value!r}.")
        return float(value)
    if not isinstance(value, Hashable) or value not in list(levels):
        raise ValueError(f"{label!r} has no level {value!r}. Its levels are {listing(levels, most=12)}.")
    return list(levels).index(value)
