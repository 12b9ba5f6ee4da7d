"""Conditional Gaussian log-likelihoods: one regression for each configuration of the discrete nodes.

A group that its regression fits exactly would be infinitely likely. It gets the *pooled* variance, that of
the same regression on all rows, as does one with no more rows than parameters.

With k coefficients and n rows, twice a group's log-likelihood is on average too high by k + 1, which a χ² law
allows for, and by about (k²/2 + k + 1/3) / (n − k) more, which it does not. That is the group's *bias*. With
the pooled variance it is not known, and counts as nk.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY
from bnvar._kernels.criteria.gaussian import FLOOR
from bnvar._kernels.criteria.grouping import Sorting, sort
from bnvar._kernels.criteria.methods import weighted_xlogx
from bnvar._kernels.criteria.moments import GroupSums, add_up, complete, prepare, take_cell
from bnvar._kernels.jit import as_int, helper
from bnvar._kernels.vectors.references import by_reference

# A cell's sums are not about its own mean, so a residual below this share of the group's is imprecise.
_PRECISE = 1e-6


@by_reference
class Groupwise(NamedTuple):
    moments: GroupSums
    sorting: Sorting
    rows: int
    products: np.ndarray  # of the continuous nodes, centred, over all rows
    inverse: np.ndarray  # by column: of its pivot, or 0 if those before fix it
    pooled: np.ndarray  # by column
    fits: np.ndarray  # the results, by candidate and then for NOBODY
    biases: np.ndarray


def state_for(moments: GroupSums, sorting: Sorting, rows: int, products: np.ndarray) -> Groupwise:
    return Groupwise(moments, sorting, rows, products, *np.zeros((4, len(moments.levels) + 2)))


@helper
def regress(
    r: Groupwise, factors: np.ndarray, k: int, d: int, columns: int, splits: int, discrete: bool
) -> None:
    """Find the log-likelihood of column d on those before it, given k factors and each candidate or NOBODY.

    For a `discrete` x it is instead Σ n log n over the groups; but a continuous candidate gets its own
    log-likelihood on all d columns. A fit is NaN where the candidate's cells are too imprecise to tell.
    """
    m, nobody = r.moments, as_int(NOBODY)
    _clear(r, d, columns, splits)
    _pool(r, d, columns, discrete)
    if not k and not splits:
        return
    columns = columns if k else d + 1  # without factors, the continuous candidates are done
    _clear(r, d, columns, splits)
    start, cells, slot = as_int(0), prepare(m, d, columns, splits), sort(r.sorting, factors, k)
    for group in range(r.sorting.counts[slot]):
        end = as_int(r.sorting.ends[slot, group])
        if end == start:
            continue
        distinct = end - start
        add_up(m, r.sorting.orders[slot][start:], distinct, d, columns, cells)
        _add_own(r, nobody, d, discrete, distinct)
        for c in range(d + 1, columns):
            squares, spread = _with_candidate(r, c, d, discrete, distinct)
            _add_group(r, m.columns[c], c, d + 1, squares, spread)
        for i in range(splits):
            node = m.splits[i]
            complete(m, node)
            for level in range(m.levels[node]):
                distinct = take_cell(m, m.first_cell[node] + level, d)
                if distinct:
                    _add_own(r, node, d, discrete, distinct)
        start = end


@helper
def _clear(r: Groupwise, d: int, columns: int, splits: int) -> None:
    r.fits[NOBODY] = r.biases[NOBODY] = 0
    for c in range(d + 1, columns):
        r.fits[r.moments.columns[c]] = r.biases[r.moments.columns[c]] = 0
    for i in range(splits):
        r.fits[r.moments.splits[i]] = r.biases[r.moments.splits[i]] = 0


@helper
def _pool(r: Groupwise, d: int, columns: int, discrete: bool) -> None:
    """Find the pooled variances, and on the way the results for no factors."""
    m = r.moments
    matrix, nodes, distinct = m.matrix, m.columns, len(m.by_row)
    matrix[0, 0], r.inverse[0], r.fits[NOBODY] = (
        r.rows,
        1 / r.rows,
        weighted_xlogx(float(r.rows)) if discrete else 0.0,
    )
    for c in range(1, columns):
        a, products = min(c, d + 1), r.products[m.place[nodes[c]]]
        matrix[c, 0] = 0
        for b in range(1, a + 1):
            matrix[c, b] = products[m.place[nodes[b if b < a else c]]]
        if c <= d:
            spread = _eliminate(r, c, a, distinct)
            squares = matrix[c, c]
        else:
            squares, spread = _with_candidate(r, c, d, discrete, distinct)
        r.pooled[c] = max(squares, FLOOR * spread) / r.rows if spread > 0 else 1.0
        if c > d or (c == d and not discrete):
            _add_group(r, nodes[c] if c > d else NOBODY, c, a, squares, spread)


@helper
def _add_own(r: Groupwise, y: int, d: int, discrete: bool, distinct: int) -> None:
    """Add the result for the sums in the matrix: those of a group, or of a cell of the candidate y."""
    matrix = r.moments.matrix
    size, spread = matrix[0, 0], 0.0
    if abs(size - np.rint(size)) < 1e-6:  # it is a sum of squared roots, and is compared with whole numbers
        size = np.rint(size)
    matrix[0, 0], r.inverse[0] = size, 1 / size
    for a in range(1, d + 1):
        raw = r.moments.spread[a]
        spread = _eliminate(r, a, a, distinct)
        if y != NOBODY and a < distinct and matrix[a, a] <= _PRECISE * raw:
            r.fits[y] = np.nan
            return
    if discrete:
        r.fits[y] += weighted_xlogx(size)
    else:
        _add_group(r, y, d, d, matrix[d, d], max(spread, 0.0))


@helper
def _with_candidate(r: Groupwise, c: int, d: int, discrete: bool, distinct: int) -> tuple[float, float]:
    """The residual and total sums of squares of column c, if `discrete`, or else of d with c a regressor."""
    matrix = r.moments.matrix
    spread, own = _eliminate(r, c, d + 1, distinct), matrix[c]
    if discrete:
        return own[d + 1], spread
    left = own[d + 1] + own[d] ** 2 * r.inverse[d]
    return matrix[d, d] - (own[d] ** 2 / left if left > FLOOR * spread else 0.0), r.moments.spread[d]


@helper
def _eliminate(r: Groupwise, c: int, a: int, distinct: int) -> float:
    """A row of an LDLᵀ factor: take columns 0 to a − 1 out of c. Returns its squares about its mean."""
    matrix, inverse = r.moments.matrix, r.inverse
    own, rank = matrix[c], 0
    spread = own[a] - own[0] ** 2 * inverse[0]
    for b in range(a):
        for j in range(b):
            own[b] -= own[j] * matrix[b, j] * inverse[j]
        own[a] -= own[b] ** 2 * inverse[b]
        rank += inverse[b] > 0
    if rank >= distinct:  # so many columns fit any other, whatever rounding leaves
        own[a] = 0
    inverse[c], r.moments.spread[c] = 1 / own[a] if own[a] > FLOOR * spread else 0.0, spread
    return spread


@helper
def _add_group(r: Groupwise, y: int, c: int, k: int, squares: float, spread: float) -> None:
    size = r.moments.matrix[0, 0]
    own = squares > FLOOR * spread and size > k + 1
    r.fits[y] -= 0.5 * size * (math.log(2 * math.pi * (squares / size if own else r.pooled[c])) + 1)
    r.biases[y] += (k * k / 2 + k + 1 / 3) / (size - k) if own else size * k
