"""Between the answers in an ordinal column and the normal scores that a table holds for them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from bnvar._data.table import Table
from bnvar._stats.weighted import in_order, moments

_QUANTILES = 100_000


@dataclass(frozen=True, eq=False)
class Scale:
    answers: pd.Index  # ascending; categorical if they are levels, and not measurements
    scores: np.ndarray

    @classmethod
    def of(cls, table: Table, label: Hashable) -> Scale | None:
        if label not in table.columns.design.ranked:
            return None
        scores = np.unique(table.cells(table.columns.labels.index(label)))
        return cls(table.columns.design.answers[label], scores[~np.isnan(scores)])

    @property
    def levels(self) -> pd.Index | None:
        return self.answers.categories if isinstance(self.answers, pd.CategoricalIndex) else None

    def answer(self, seen: np.ndarray, weights: np.ndarray | None, mean: float, spread: float) -> np.ndarray:
        """As `inference.answer`, in the column's own terms, from the mean and spread of the score.

        Behind the answers is a normal variable, cut so that they are as common as in the scores `seen`. The
        scores are coarser than it is, so what is known of them says more of it.
        """
        places = ((self.scores[1:] + self.scores[:-1]) / 2).searchsorted(seen)
        counts, (centre, deviation) = np.bincount(places, weights, len(self.scores)), moments(seen, weights)
        below, scale = (counts / counts.sum()).cumsum()[:-1].clip(0, 1), float(deviation) or 1.0
        cuts = special.ndtri(np.r_[0, below, 1])
        fidelity = max(-self.scores @ np.diff(np.exp(-(cuts**2) / 2)) / np.sqrt(2 * np.pi) / scale, 0.1)
        left = np.sqrt(max(1 - (1 - (spread / scale) ** 2) / fidelity**2, 0.01))
        shares = np.diff(special.ndtr((cuts - (mean - centre) / scale / fidelity) / left))
        if self.levels is not None:
            return shares
        values = self.answers.to_numpy(float)
        return np.array([shares @ values, np.sqrt(shares @ (values - shares @ values) ** 2)])


def as_answers(drawn: pd.DataFrame, table: Table) -> pd.DataFrame:
    """With each simulated score of an ordinal column replaced by the answer at its quantile."""
    for i, label in enumerate(table.columns.labels):
        if scale := Scale.of(table, label):
            seen = in_order(table.cells(i), table.weights, _QUANTILES if table.tallied else None)
            quantile = special.ndtr((drawn.iloc[:, i].to_numpy() - seen.mean()) / seen.std())
            scores = seen[(quantile * len(seen)).astype(int).clip(0, len(seen) - 1)]
            drawn.isetitem(i, scale.answers[scale.scores.searchsorted(scores)].array)
    return drawn
