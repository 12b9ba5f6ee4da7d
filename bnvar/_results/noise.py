"""Whether a table has more structure than its shuffled columns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bnvar._display import Report, figure, p_text


@dataclass(frozen=True, repr=False, eq=False)
class NoiseTest(Report):
    """A permutation test of the hypothesis that no column depends on another.

    Attributes
    ----------
    statistic : float
        The sum of the squared gains in score of the single edges that gain.
    null_distribution : numpy.ndarray
        The same for each table with its columns shuffled.
    """

    statistic: float
    null_distribution: np.ndarray

    @property
    def pvalue(self) -> float:
        as_large = int(np.count_nonzero(self.null_distribution >= self.statistic * (1 - 1e-9)))
        return (1 + as_large) / (1 + len(self.null_distribution))

    @property
    def pvalue_text(self) -> str:
        return p_text(self.pvalue, len(self.null_distribution))

    @property
    def conclusion(self) -> str:
        if self.pvalue <= 0.05:
            return f"The table has more structure than its shuffled columns ({self.pvalue_text})."
        return f"This table cannot be told from noise ({self.pvalue_text})."

    def _report(self) -> tuple[str, None, Iterable[str]]:
        detail = (
            f"The squared gains in score of single edges sum to {figure(self.statistic)}, against a median "
            f"of {figure(np.median(self.null_distribution))} in {len(self.null_distribution):,} shuffled "
            "tables."
        )
        return self.conclusion, None, [detail]
