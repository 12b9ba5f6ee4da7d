"""A question in the user's terms, put to a graph fitted on some rows."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data.table import Table
from bnvar._errors import listing
from bnvar._model.fitting import fit_family
from bnvar._model.inference import answer
from bnvar._model.network import Network
from bnvar._model.orienting import covering_dag
from bnvar._model.scales import Scale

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
        known, scale = (
            {labels.index(node): value for node, value in evidence.items()},
            Scale.of(table, target),
        )
        levels = scale.levels if scale else table.columns.categories[labels.index(target)]
        return cls(labels.index(target), {v: _cell(table, v, known[v]) for v in sorted(known)}, scale, levels)

    def put(self, table: Table, arcs: np.ndarray) -> np.ndarray:
        """Only the target, the evidence and their ancestors bear on the answer, so only they are fitted."""
        columns, parents = table.columns, covering_dag(arcs, table.columns.canonical)
        nodes = [self.target, *self.evidence]
        for v in nodes:
            nodes += sorted(parents[v] - set(nodes))
        # The learner joins no two columns of the past, which does not make them independent.
        past = [v for v in nodes if columns.labels[v] in columns.design.past]
        past.sort(key=lambda v: (v not in self.evidence, columns.continuous[v]))
        parents |= {v: set(past[:i]) for i, v in enumerate(past) if v not in self.evidence}
        new, part = {v: i for i, v in enumerate(nodes)}, table.arranged([columns.labels[v] for v in nodes])
        families = [
            fit_family(part, new[v], np.array([new[u] for u in parents[v]]), _PRIOR_ROWS) for v in nodes
        ]
        found = answer(Network(part.columns, families), 0, {new[v]: x for v, x in self.evidence.items()})
        return self.scale.answer(part.values[:, 0], *found) if self.scale else found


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
