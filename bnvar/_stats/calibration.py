"""From the false edges of surrogate tables to the false discovery rate among a real table's."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

FEWEST_TABLES = 6
_ROUNDING = 1e-9


class Allowance(NamedTuple):
    """For what a surrogate model cannot show. It lacks the weakest edges, whose stand-ins are false, and it
    takes the errors of its own search for true."""

    margin: float  # multiplies the surrogates' local rate
    certain: float  # the least local rate is certain + scale · (1 − p)^POWER
    scale: float


POWER = 1.4
DOUBTFUL = 0.6, 0.95
_CONTINUOUS = Allowance(1, 0.002, 0.5)
_DISCRETE = Allowance(1.25, 0.004, 1.4)  # a further parent costs many parameters, so more are lacking


def allowance_for(measured: np.ndarray) -> Allowance:
    """From how fully each column is measured: 0 if it is discrete, and below 1 for counts or censored values.

    It grows as their mean falls to a half. So sex and site do not make a survey pay as a discrete table does.
    Chosen on the networks that docs/evidence/simulations.md names for that.
    """
    weight = min(2 * (1 - float(measured.mean())), 1)
    return Allowance(*(low + weight * (high - low) for low, high in zip(_CONTINUOUS, _DISCRETE, strict=True)))


def reaching(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """How many of the values are at least each threshold."""
    return len(values) - np.sort(values).searchsorted(thresholds - _ROUNDING)


class FdrEstimate(NamedTuple):
    found: np.ndarray  # the probabilities of the table's own edges, descending
    false: np.ndarray  # how many of the edges down to each, and those that tie with it, are expected false
    tables: int

    @classmethod
    def of(
        cls, found: np.ndarray, p: np.ndarray, false: np.ndarray, tables: int, allowance: Allowance
    ) -> FdrEstimate:
        """`p` and `false` are of the edges of all the surrogate tables.

        An edge's local rate is the share of false ones among those of its probability, made to rise as that
        falls. One more false edge is counted over all the tables, or a few simulations that saw no error
        would promise none.
        """
        from scipy.optimize import isotonic_regression

        # An edge that no replicate has is false, for all that the surrogates say.
        levels, level, sizes = np.unique(np.append(0, p), return_inverse=True, return_counts=True)
        shares = np.bincount(level, np.append(True, false)) / sizes
        shares = isotonic_regression(shares, weights=sizes, increasing=False).x
        found, (margin, certain, scale) = np.sort(found)[::-1], allowance
        local = margin * np.interp(found, levels, shares) / _surplus(found, p, tables)
        local = np.maximum(local, certain + scale * (1 - found) ** POWER)
        return cls(found, (1 / tables + local.clip(0, 1).cumsum())[reaching(found, found) - 1], tables)

    def false_share(self, thresholds: np.ndarray) -> np.ndarray:
        """Among the edges that reach each threshold, or NaN where none does. Like a q-value, it is the least
        over the thresholds that admit them."""
        shares = np.minimum(self.false / reaching(self.found, self.found), 1)
        return np.append(np.nan, np.minimum.accumulate(shares[::-1])[::-1])[reaching(self.found, thresholds)]


def _surplus(found: np.ndarray, simulated: np.ndarray, tables: int) -> float:
    """How many times as many doubtful edges the real table has as a surrogate, beyond chance.

    Its false edges are no more for that, so they are a smaller share.
    """
    real, usual = (-np.diff(reaching(p, np.array(DOUBTFUL)))[0] for p in (found, simulated))
    usual = usual / tables + 1
    return max((real - math.sqrt(usual)) / usual, 1)


def tables_needed(found: np.ndarray, fdr: float) -> int:
    """No q is below 1 / (K · edges), so the fewer the firm edges, the more tables it takes to trust them."""
    firm = max(int((found >= 0.9).sum()), 1)
    return max(min(math.ceil(15 / (fdr * firm)), math.ceil(2 / fdr)), FEWEST_TABLES)
