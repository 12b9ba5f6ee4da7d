"""How a continuous parent bends."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bnvar._data.ranks import normal_scores
from bnvar._data.table import Table
from bnvar._stats import splines


@dataclass(frozen=True, eq=False)
class Curve:
    """The first `taken` of so many bends of a column's normal scores. Past its values they stay level."""

    node: int
    taken: int
    most: int
    values: np.ndarray  # ascending
    scores: np.ndarray

    @classmethod
    def of(cls, table: Table, node: int, taken: int, most: int) -> Curve:
        values, rows = np.unique(table.cells(node), return_index=True)
        return cls(node, taken, most, values, normal_scores(table.cells(node), table.weights)[rows])

    def bends(self, table: Table) -> np.ndarray:
        return self.at(table.cells(self.node))

    def at(self, values: np.ndarray) -> np.ndarray:
        return splines.bends(np.interp(values, self.values, self.scores), self.most)[:, : self.taken]
