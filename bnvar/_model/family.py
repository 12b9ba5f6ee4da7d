"""A node given its parents."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import special


class Family(NamedTuple):
    """`table` has a row for each configuration of `discrete`, the last running fastest.

    For a continuous node the row holds the intercept, a coefficient for each of `continuous`, and the
    standard deviation. For a discrete one it holds the probabilities of its levels, or, if it has continuous
    parents, each level's intercept and coefficients on the scale of log-odds.
    """

    discrete: tuple[int, ...]
    continuous: tuple[int, ...]
    table: np.ndarray

    def rows(self, levels: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The row of `table` for each case. `cells` is node × case."""
        state = np.zeros(cells.shape[1], np.int64)
        for u in self.discrete:
            state = state * levels[u] + cells[u].astype(np.int64)
        return self.table[state]

    def law(self, v: int, levels: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Of node v in each case: level × case probabilities, or else the means and standard deviations."""
        rows, measured = self.rows(levels, cells), cells[list(self.continuous)]
        if not levels[v]:
            means = rows[:, 0] + np.einsum("ck,kc->c", rows[:, 1:-1], measured)
            return np.array([means, np.maximum(rows[:, -1], 1e-100)])
        if not self.continuous:
            return rows.T
        rows = rows.reshape(len(rows), levels[v], -1)
        return special.softmax(rows[:, :, 0].T + np.einsum("clk,kc->lc", rows[:, :, 1:], measured), axis=0)

    def drawn(self, v: int, levels: np.ndarray, cells: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """From a uniform number for each case, or a standard normal one if the node is continuous."""
        law = self.law(v, levels, cells)
        return (noise >= law.cumsum(axis=0)[:-1]).sum(axis=0) if levels[v] else law[0] + law[1] * noise
