"""Which score or test a criterion computes, and the formulas that several share."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from bnvar._kernels.jit import helper
from bnvar._kernels.vectors.references import by_reference

LIKELIHOOD, BIC, AIC, DG, BDEU, K2, BDS, BGE, G2, X2, G2_ADF, X2_ADF, T, FISHER_Z = range(14)
EQUAL = np.empty(0)
"""In place of the rows' weights, where each has the weight 1."""


@by_reference
class Method(NamedTuple):
    code: int
    rows: int
    prior: float  # the imaginary sample size
    penalty: float
    cost: float  # of one parameter, times the penalty
    critical: np.ndarray  # by degrees of freedom (χ²) or by size of the given set (t, z)


@functools.lru_cache(maxsize=4)
def xlogx(rows: int) -> np.ndarray:
    counts = np.arange(rows + 16.0)  # the first 16 are always read
    return special.xlogy(counts, counts)


@helper
def weighted_xlogx(size: float) -> float:
    return size * math.log(size) if size > 0 else 0.0


@helper
def penalised(score: float, fit: float, penalty: float) -> float:
    """A Bayesian score is the best fit less a cost of complexity. This multiplies that cost."""
    return score - (penalty - 1) * (fit - score)


@helper
def without_rounding(statistic: float, rows: int) -> float:
    """One that is only the rounding error of its sums is 0."""
    return statistic if statistic > 1e-13 * rows else 0.0


@helper
def chi2_strength(method: Method, statistic: float, freedom: float) -> float:
    """Wilson and Hilferty's normal deviate of the statistic, less that of the exact critical value."""
    if freedom < 1:
        return -1e300
    spread = 2 / (9 * freedom)
    deviate = (np.cbrt(statistic / freedom) - 1 + spread) / math.sqrt(spread)
    return deviate - method.critical[int(min(freedom, len(method.critical) - 1))]


@helper
def too_sparse(method: Method, cells: float) -> bool:
    """The adjusted tests do not reject with under five rows for each cell of the table."""
    return method.code >= G2_ADF and method.rows < 5 * cells
