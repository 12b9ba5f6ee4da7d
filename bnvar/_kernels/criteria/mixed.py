"""The conditional Gaussian scores, for mixed tables.

They are sums of log-likelihoods that many families share, so each is worked out once and remembered.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY, pair_hash
from bnvar._kernels.criteria import moments, regressions
from bnvar._kernels.criteria.correlations import centred_products
from bnvar._kernels.criteria.grouping import sorting_for
from bnvar._kernels.criteria.memo import Memo, memo_for, slot
from bnvar._kernels.criteria.methods import Method
from bnvar._kernels.criteria.moments import MOST_LEVELS, MOST_REGRESSORS
from bnvar._kernels.criteria.regressions import Groupwise, regress
from bnvar._kernels.jit import as_int, helper, kernel
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Mixed(NamedTuple):
    method: Method
    regressions: Groupwise
    factors: np.ndarray  # the given discrete nodes. The continuous ones are the moments' `columns`
    memo: Memo  # of log-likelihoods
    biases: np.ndarray  # theirs, by slot


def state_for(
    method: Method,
    codes: np.ndarray,
    values: np.ndarray,
    levels: np.ndarray,
    order: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray | None,
) -> Mixed:
    """`levels` is by column, and `order` has each node's."""
    times = np.bincount(rows, weights)
    distinct, memo = np.flatnonzero(times), memo_for(len(order))
    codes = codes.take(distinct, axis=1)
    sums = moments.state_for(codes, values.take(distinct, axis=0), times[distinct], levels, order)
    sorting, products = sorting_for(sums.levels, sums.place, codes), centred_products(values, rows, weights)
    fitted = regressions.state_for(sums, sorting, method.rows, products)
    return Mixed(method, fitted, np.empty(len(order) + 2, np.int64), memo, np.empty_like(memo.values))


@kernel
def scan(
    s: Mixed, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    levels = s.regressions.moments.levels
    (k, d, q), r = arrange(s, given, n_given), levels[x]
    likelihoods(s, x, k, d, candidates, n, out)
    for i in range(n):
        width = 1 if candidates[i] == NOBODY else levels[candidates[i]]
        parameters = q * (width * (r - 1) if r else width * (d + 2) if width else d + 3)
        possible = not r or (width > 0 and d == 0)
        out[i, 0] = out[i, 0] - s.method.cost * parameters if possible else -np.inf


@helper
def arrange(s: Mixed, given: np.ndarray, n_given: int) -> tuple[int, int, float]:
    """Sort the given nodes into k factors and d regressors. Returns k, d and the factors' configurations."""
    levels, regressors = s.regressions.moments.levels, s.regressions.moments.columns
    k, d, q = as_int(0), as_int(0), 1.0
    for j in range(n_given):
        node = given[j]
        if levels[node]:
            s.factors[k], k, q = node, k + 1, q * levels[node]
            continue
        at = d = d + 1  # in order, since what is remembered must not depend on how a set was listed
        while at > 1 and regressors[at - 1] > node:
            regressors[at], at = regressors[at - 1], at - 1
        regressors[at] = node
    return k, d, q


@helper
def likelihoods(
    s: Mixed, x: int, k: int, d: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> tuple[float, float]:
    """Set out[i, :2] to the log-likelihood of x with candidate i, and its bias. Returns those with none.

    For a discrete x, a continuous candidate gets what x adds to its own log-likelihood, and a discrete one
    has a result only if there is no regressor.
    """
    m = s.regressions.moments
    for i in range(n):
        out[i, 0] = out[i, 1] = 0
    if not m.levels[x]:
        m.columns[d + 1] = x
        return _add(s, k, d + 1, m.levels[x] > 0, candidates, n, out, 1.0)
    s.factors[k] = x
    with_x, _ = _add(s, k + 1, d, m.levels[x] > 0, candidates, n, out, 1.0)
    without, _ = _add(s, k, d, m.levels[x] > 0, candidates, n, out, -1.0)
    return with_x - without, 0.0


@helper
def _add(
    s: Mixed, k: int, d: int, discrete: bool, candidates: np.ndarray, n: int, out: np.ndarray, sign: float
) -> tuple[float, float]:
    """Add to `out` what `regress` gives, from memory where possible. Returns the same for NOBODY."""
    r, m, keys, known = s.regressions, s.regressions.moments, s.memo.keys, s.memo.values
    columns, splits, wanted = d + 1, as_int(0), not (discrete and d)
    for i in range(n):
        y = candidates[i]
        if y == NOBODY or (m.levels[y] and not wanted):
            continue
        key = _key(s, k, d, discrete, y)
        at = slot(s.memo, key)
        if keys[at] == key:
            r.fits[y], r.biases[y] = known[at], s.biases[at]
        elif not m.levels[y]:
            m.columns[columns], columns = y, columns + 1
        elif m.levels[y] <= MOST_LEVELS and d <= MOST_REGRESSORS:
            m.splits[splits], splits = y, splits + 1
        else:
            r.fits[y] = np.nan
    key = _key(s, k, d, discrete, as_int(NOBODY))
    at = slot(s.memo, key)
    if (wanted and keys[at] != key) or columns > d + 1 or splits:
        regress(r, s.factors, k, d, columns, splits, discrete)
        keys[at], known[at], s.biases[at] = key, r.fits[NOBODY], r.biases[NOBODY]
    alone = (known[at], s.biases[at]) if wanted else (0.0, 0.0)
    for i in range(n):
        y = candidates[i]
        if not wanted and (y == NOBODY or m.levels[y]):
            continue
        fit, bias = alone if y == NOBODY else (r.fits[y], r.biases[y])
        if np.isnan(fit):  # so it becomes a factor, and each cell a group
            spare, s.factors[k] = s.factors[k], y
            regress(r, s.factors, k + 1, d, d + 1, as_int(0), discrete)
            fit, bias, s.factors[k] = r.fits[NOBODY], r.biases[NOBODY], spare
        key = _key(s, k, d, discrete, y)
        at = slot(s.memo, key)
        keys[at], known[at], s.biases[at] = key, fit, bias
        out[i, 0], out[i, 1] = out[i, 0] + sign * fit, out[i, 1] + sign * bias
    return alone


@helper
def _key(s: Mixed, k: int, d: int, discrete: bool, y: int) -> np.uint64:
    """A hash of the family: the node whose likelihood it is, or one past the last for all, and the others."""
    m = s.regressions.moments
    child = m.columns[d]
    if discrete:
        child = y if y != NOBODY and not m.levels[y] else len(m.levels)
    key = pair_hash(child, len(m.levels))
    for j in range(k + d + 1):
        node = s.factors[j] if j < k else m.columns[j - k + 1] if j < k + d else y
        if node != child and node != NOBODY:
            key ^= pair_hash(child, node)
    return key
