"""Conditional Gaussian log-likelihoods: one regression for each configuration of the discrete nodes.

A group that its regression fits exactly would be infinitely likely. It gets the *pooled* variance, that of
the same regression on all rows, as does one with no more rows than parameters.
"""

from __future__ import annotations

import math

import numpy as np

from bnvar._kernels.contract import Criterion
from bnvar._kernels.criteria.gaussian import FLOOR
from bnvar._kernels.criteria.grouping import ENDS, ORDER, sort
from bnvar._kernels.criteria.moments import (
    COLUMNS,
    FIRST,
    INVERSE,
    POOLED,
    SPLITS,
    SPREAD,
    add_up,
    complete,
    prepare,
    take_cell,
)
from bnvar._kernels.jit import as_int, helper

# A cell's sums are not about its own mean, so a residual below this share of the group's is imprecise.
_PRECISE = 1e-6


@helper
def survey(
    ev: Criterion, factors: np.ndarray, k: int, d: int, columns: int, splits: int, joint: bool
) -> float:
    """The log-likelihood of column d on those before it, given k factors. If `joint`, that of all of these.

    `ev.fresh[y, 0]` gets the same with candidate y among them, or NaN if its cells cannot tell. But if
    `joint`, a continuous y gets its own log-likelihood given them.
    """
    total = _pool(ev, d, columns, joint)
    if not k and not splits:
        return total
    total, start, cells = 0.0, as_int(0), prepare(ev, d, columns, splits)
    for c in range(d + 1, columns):
        ev.fresh[ev.whole[COLUMNS, c], 0] = 0
    for i in range(splits):
        ev.fresh[ev.whole[SPLITS, i], 0] = 0
    for group in range(sort(ev, factors, k)):
        end = as_int(ev.whole[ENDS, group])
        if end == start:
            continue
        distinct = end - start
        add_up(ev, ev.whole[ORDER, start:], distinct, d, columns, cells)
        total, start = total + _own(ev, d, joint, distinct, 0.0), end
        for c in range(d + 1, columns):
            squares, spread = _with_candidate(ev.real, c, d, joint, distinct)
            ev.fresh[ev.whole[COLUMNS, c], 0] += _likelihood(ev.real, c, d + 1, squares, spread)
        for i in range(splits):
            node = as_int(ev.whole[SPLITS, i])
            ev.fresh[node, 0] += _over_cells(ev, node, d, joint)
    return total


@helper
def _pool(ev: Criterion, d: int, columns: int, joint: bool) -> float:
    """Find the pooled variances, and on the way the results for no factors."""
    matrix, nodes, total = ev.real, ev.whole[COLUMNS], ev.xlogx[ev.rows] if joint else 0.0
    matrix[0, 0], matrix[INVERSE, 0], distinct = ev.rows, 1 / ev.rows, len(ev.table)
    for c in range(1, columns):
        a, products = min(c, d + 1), ev.products[ev.place[nodes[c]]]
        matrix[c, 0] = 0
        for b in range(1, a + 1):
            matrix[c, b] = products[ev.place[nodes[b if b < a else c]]]
        if c <= d:
            spread = _eliminate(matrix, c, a, distinct)
            squares = matrix[c, c]
        else:
            squares, spread = _with_candidate(matrix, c, d, joint, distinct)
        matrix[POOLED, c] = max(squares, FLOOR * spread) / ev.rows if spread > 0 else 1.0
        fit = _likelihood(matrix, c, a, 0.0, 0.0)
        if c > d:
            ev.fresh[nodes[c], 0] = fit
        elif joint or c == d:
            total += fit
    return total


@helper
def _over_cells(ev: Criterion, node: int, d: int, joint: bool) -> float:
    complete(ev, node)
    total = 0.0
    for level in range(ev.levels[node]):
        distinct = take_cell(ev, ev.whole[FIRST, node] + level, d)
        if distinct:
            total += _own(ev, d, joint, distinct, _PRECISE)
    return total


@helper
def _own(ev: Criterion, d: int, joint: bool, distinct: int, precise: float) -> float:
    """The result for the sums in `ev.real`."""
    matrix, size = ev.real, as_int(ev.real[0, 0] + 0.5)
    matrix[0, 0], matrix[INVERSE, 0], total = size, 1 / size, ev.xlogx[size] if joint else 0.0
    for a in range(1, d + 1):
        raw = matrix[SPREAD, a]
        spread = _eliminate(matrix, a, a, distinct)
        if precise and a < distinct and matrix[a, a] <= precise * raw:
            return np.nan
        if joint or a == d:
            total += _likelihood(matrix, a, a, matrix[a, a], max(spread, 0.0))
    return total


@helper
def _with_candidate(matrix: np.ndarray, c: int, d: int, joint: bool, distinct: int) -> tuple[float, float]:
    """The residual and total sums of squares of column c, if `joint`, or else of d with c as a regressor."""
    spread, line = _eliminate(matrix, c, d + 1, distinct), matrix[c]
    if joint:
        return line[d + 1], spread
    left = line[d + 1] + line[d] ** 2 * matrix[INVERSE, d]
    return matrix[d, d] - (line[d] ** 2 / left if left > FLOOR * spread else 0.0), matrix[SPREAD, d]


@helper
def _eliminate(matrix: np.ndarray, c: int, a: int, distinct: int) -> float:
    """A line of an LDLᵀ factor: take columns 0 to a − 1 out of c. Returns its squares about its mean."""
    line, inverse, rank = matrix[c], matrix[INVERSE], 0
    spread = line[a] - line[0] ** 2 * inverse[0]
    for b in range(a):
        for j in range(b):
            line[b] -= line[j] * matrix[b, j] * inverse[j]
        line[a] -= line[b] ** 2 * inverse[b]
        rank += inverse[b] > 0
    if rank >= distinct:  # so many columns fit any other, whatever rounding leaves
        line[a] = 0
    inverse[c], matrix[SPREAD, c] = 1 / line[a] if line[a] > FLOOR * spread else 0.0, spread
    return spread


@helper
def _likelihood(matrix: np.ndarray, c: int, coefficients: int, squares: float, spread: float) -> float:
    size = matrix[0, 0]
    variance = squares / size if squares > FLOOR * spread and size > coefficients + 1 else matrix[POOLED, c]
    return -0.5 * size * (math.log(2 * math.pi * variance) + 1)
