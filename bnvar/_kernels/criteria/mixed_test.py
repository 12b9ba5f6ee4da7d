"""The test for mixed tables: the likelihood ratio of the conditional Gaussian models, where its χ² law holds.

Two discrete nodes given a continuous one have no such nested models, and get `logistic`'s test. Where small
groups would bias the ratio, that test or `strata`'s takes its place. Both are summed over the strata.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import pair_hash
from bnvar._kernels.criteria import logistic, strata
from bnvar._kernels.criteria.grouping import sort
from bnvar._kernels.criteria.logistic import LogisticFits, fit, logistic_test
from bnvar._kernels.criteria.memo import slot
from bnvar._kernels.criteria.methods import chi2_strength, without_rounding
from bnvar._kernels.criteria.mixed import Mixed, arrange, likelihoods
from bnvar._kernels.criteria.strata import linear_test, take_column, take_rows
from bnvar._kernels.jit import as_int, helper, kernel
from bnvar._kernels.vectors.references import by_reference

_TOLERATED = 0.25  # a bias of so many standard deviations of the χ² law takes a size of 5% to about 7%
_GLANCE = 256  # rows
_BEYOND_DOUBT = 4.0  # standard deviations past the critical value


@by_reference
class MixedTest(NamedTuple):
    mixed: Mixed  # whose memo also keeps the stratified statistics, with their degrees of freedom as biases
    logistic: LogisticFits
    glance: int  # a search first tries every so-manyth row, as a verdict beyond doubt is all that it needs
    pending: np.ndarray  # the places of the candidates that await a stratified test


def state_for(mixed: Mixed, *, searching: bool) -> MixedTest:
    sums, grouping = mixed.regressions.moments, mixed.regressions.sorting.grouping
    stratum = strata.state_for(grouping, sums.by_node, (sums.by_node[-1] ** 2).round(12))
    glance = len(sums.by_row) // _GLANCE if searching else 1
    return MixedTest(mixed, logistic.state_for(stratum), glance, np.empty(len(sums.levels), np.int64))


@kernel
def scan(
    t: MixedTest, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    s, levels = t.mixed, t.mixed.regressions.moments.levels
    (k, d, q), r, waiting = arrange(s, given, n_given), levels[x], as_int(0)
    alone, own_bias = likelihoods(s, x, k, d, candidates, n, out)
    for i in range(n):
        width = levels[candidates[i]]
        # Williams's bias of G², cells² / (6 · rows), is for even margins. Twice that allows for others.
        bias = (q * r * width) ** 2 / (3 * s.method.rows) if r and width else abs(out[i, 1] - own_bias)
        ratio = without_rounding(2 * (out[i, 0] if r and not width else out[i, 0] - alone), s.method.rows)
        each = 1 if (r > 0) == (width > 0) else d + 2
        freedom = q * (r - 1 if r else 1) * (width - 1 if width else 1) * each
        out[i, 1], out[i, 2] = ratio, freedom
        overwhelming = ratio > 100 + 4 * (freedom + bias)
        if (r and width and d) or (bias > _TOLERATED * math.sqrt(2 * freedom) and not overwhelming):
            key = _key(x, candidates[i], given, n_given)
            at = slot(s.memo, key)
            out[i, 1], out[i, 2], t.pending[waiting] = s.memo.values[at], s.biases[at], i
            waiting += s.memo.keys[at] != key
    if waiting:
        _stratified(t, x, k, d, candidates, waiting, out)
    for j in range(waiting):
        i = t.pending[j]
        key = _key(x, candidates[i], given, n_given)
        at = slot(s.memo, key)
        s.memo.keys[at], s.memo.values[at], s.biases[at] = key, out[i, 1], out[i, 2]
    for i in range(n):
        out[i, 0] = chi2_strength(s.method, out[i, 1], out[i, 2])


@helper
def _key(x: int, y: int, given: np.ndarray, n_given: int) -> np.uint64:
    key = pair_hash(-1 - min(x, y), max(x, y))
    for j in range(n_given):
        key ^= pair_hash(as_int(1 << 30), given[j])
    return key


@helper
def _stratified(
    t: MixedTest, x: int, k: int, d: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    kept = sort(t.mixed.regressions.sorting, t.mixed.factors, k)
    if t.glance > 2:
        _add_strata(t, x, kept, d, t.glance, candidates, n, out)
        doubtful = 0
        for j in range(n):
            i = t.pending[j]
            if chi2_strength(t.mixed.method, out[i, 1], out[i, 2]) < _BEYOND_DOUBT:
                t.pending[j], t.pending[doubtful], doubtful = t.pending[doubtful], i, doubtful + 1
        n = doubtful
    if n:
        _add_strata(t, x, kept, d, as_int(1), candidates, n, out)


@helper
def _add_strata(
    t: MixedTest, x: int, kept: int, d: int, step: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    """Set out[i, 1:] for the first n that are pending, from every `step`-th row of the `kept` sort."""
    sorting, m, stratum = t.mixed.regressions.sorting, t.mixed.regressions.moments, t.logistic.stratum
    for j in range(n):
        out[t.pending[j], 1] = out[t.pending[j], 2] = 0
    order, ends = sorting.orders[kept], sorting.ends[kept]
    for group in range(sorting.counts[kept]):
        start = as_int(ends[group - 1]) if group else 0
        size = (as_int(ends[group]) - start) // step
        if size <= d + 2:
            continue
        total, classes, taken = take_rows(stratum, order[start:], size, step), as_int(0), False
        for j in range(n):
            i = t.pending[j]
            y, statistic, freedom = candidates[i], 0.0, 0.0
            for column in range(1, 1 if taken else d + 1):
                take_column(stratum, column, m.columns[column], size, total)
            taken = m.levels[x] > 0 and m.levels[y] > 0
            if taken:
                classes = classes if classes else fit(t.logistic, as_int(0), x, d, size)
                if classes > 1:
                    statistic, freedom = logistic_test(t.logistic, classes, y, d, size, total)
            else:
                response = y if m.levels[x] else x
                statistic, freedom = linear_test(stratum, response, x + y - response, d, size, total)
            out[i, 1], out[i, 2] = out[i, 1] + statistic, out[i, 2] + freedom
    for j in range(n):
        i = t.pending[j]
        out[i, 1], out[i, 2] = max(out[i, 1], 0.0), max(out[i, 2], 1.0) if out[i, 2] else 0.0
