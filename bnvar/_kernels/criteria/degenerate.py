"""The degenerate Gaussian score (Andrews, Ramsey and Cooper, 2019).

A discrete node stands as an indicator column for each of its levels but one. The score is the BIC of the
Gaussian regression of a node's columns on its parents', so any node may be a parent of any other.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY
from bnvar._kernels.criteria.gaussian import FLOOR
from bnvar._kernels.criteria.methods import Method
from bnvar._kernels.jit import as_int, helper, kernel
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Degenerate(NamedTuple):
    method: Method
    covariances: np.ndarray  # of the columns that `embedded` gives
    first: np.ndarray  # each node's columns run from here to its `ends`
    ends: np.ndarray
    widths: np.ndarray  # how many columns each node has when no level is missing
    factor: np.ndarray  # Cholesky's, of the family's columns, with the inverses of its diagonal
    columns: np.ndarray  # which those are


def embedded(codes: np.ndarray, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Row × column, with an indicator for every level in the place of a discrete column."""
    widths = np.maximum(levels, 1)
    first, found = widths.cumsum() - widths, np.zeros((len(values), widths.sum()))
    found[:, first[levels == 0]] = values
    found[np.arange(len(found)), codes + first[levels > 0, None]] = 1
    return found


def state_for(method: Method, covariances: np.ndarray, levels: np.ndarray, order: np.ndarray) -> Degenerate:
    """`levels` is by column of the table, and `order` has each node's."""
    widths, varying = np.maximum(levels, 1), np.flatnonzero(covariances.diagonal() > 0)
    first, ends = (varying.searchsorted(at) for at in (widths.cumsum() - widths, widths.cumsum()))
    ends -= (levels > 0) & (ends > first)  # the last level seen is what the others leave
    by_node, n = (first[order], ends[order], (widths - (levels > 0))[order]), len(varying)
    kept = covariances.take(varying, axis=0).take(varying, axis=1)
    return Degenerate(method, kept, *by_node, np.empty((n, n)), np.empty(n, np.int64))


@kernel
def scan(
    s: Degenerate, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    rows, own, rank, regressors = s.method.rows, s.widths[x], as_int(0), 0
    for j in range(n_given):
        rank, regressors = _append(s, rank, given[j])[0], regressors + s.widths[given[j]]
    for i in range(n):
        y = candidates[i]
        size, more = (rank, 0) if y == NOBODY else (_append(s, rank, y)[0], s.widths[y])
        fit = (
            -0.5 * rows * (_append(s, size, x)[1] + (s.ends[x] - s.first[x]) * math.log(2 * math.pi * math.e))
        )
        out[i, 0] = fit - s.method.cost * own * (regressors + more + (own + 3) / 2)
        if more and regressors + more + own > rows - 2:  # so many columns would fit any others
            out[i, 0] = -np.inf


@helper
def _append(s: Degenerate, rank: int, node: int) -> tuple[int, float]:
    """Grow the factor by a node. Returns its rank, and the log-determinant of the node's residuals."""
    log_determinant = 0.0
    for column in range(s.first[node], s.ends[node]):
        source, row = s.covariances[column], s.factor[rank]
        left, least = source[column], FLOOR * source[column]
        for b in range(rank):
            value, earlier = source[s.columns[b]], s.factor[b]
            for j in range(b):
                value -= row[j] * earlier[j]
            row[b] = value * earlier[b]
            left -= row[b] * row[b]
        log_determinant += math.log(max(left, least))
        if left > least:
            row[rank], s.columns[rank], rank = 1 / math.sqrt(left), column, rank + 1
    return rank, log_determinant
