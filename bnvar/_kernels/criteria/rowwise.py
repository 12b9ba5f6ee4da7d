"""The criterion for discrete columns of many levels, or rows with weights. It goes row by row."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY
from bnvar._kernels.criteria import methods
from bnvar._kernels.criteria.grouping import Grouping, grouping_for, refine
from bnvar._kernels.criteria.methods import (
    EQUAL,
    Method,
    chi2_strength,
    penalised,
    too_sparse,
    weighted_xlogx,
    xlogx,
)
from bnvar._kernels.jit import as_int, helper, kernel
from bnvar._kernels.vectors.references import by_reference

_Z, _ZX, _ZY, _ZXY = range(4)  # four ways to group the rows: by the given nodes, and with x, y or both


@by_reference
class Rowwise(NamedTuple):
    method: Method
    grouping: Grouping
    xlogx: np.ndarray
    groups: np.ndarray  # way × row
    weights: np.ndarray  # of the rows, or EQUAL
    members: np.ndarray  # scratch: the rows in each group
    sizes: np.ndarray  # way × group: their weight
    counts: np.ndarray  # of the groups, by way
    seen: np.ndarray  # how many levels of x each group of _Z has


def state_for(
    method: Method, levels: np.ndarray, place: np.ndarray, codes: np.ndarray, weights: np.ndarray | None
) -> Rowwise:
    """`codes` is column × row of the resample."""
    rows, grouping = codes.shape[1], grouping_for(levels, place, codes)
    room, weights = np.empty((6, rows), np.uint32), EQUAL if weights is None else weights
    by_group = room[4], np.empty((4, rows)), np.empty(4, np.int64), room[5]
    return Rowwise(method, grouping, xlogx(rows), room[:4], weights, *by_group)


@kernel
def scan(
    s: Rowwise, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    z, zx, zy, zxy = as_int(_Z), as_int(_ZX), as_int(_ZY), as_int(_ZXY)
    method, levels, q = s.method, s.grouping.levels, 1.0
    s.groups[z].fill(0)
    s.sizes[z, 0], s.counts[z] = method.rows, 1
    for j in range(n_given):
        _refine(s, z, given[j], z)
        q *= levels[given[j]]
    _refine(s, z, x, zx)
    for i in range(n):
        r, width = levels[x], 1 if candidates[i] == NOBODY else levels[candidates[i]]
        _refine(s, z, candidates[i], zy)
        _refine(s, zy, x, zxy)
        if method.code < methods.G2:
            out[i, 0] = _score(s, r, q * width)
            continue
        out[i, 1] = 0.0 if too_sparse(method, q * r * width) else max(_statistic(s), 0.0)
        out[i, 2] = _freedom_seen(s) if method.code >= methods.G2_ADF else (r - 1) * (width - 1) * q
        out[i, 0] = chi2_strength(method, out[i, 1], out[i, 2])


@helper
def _refine(s: Rowwise, old: int, node: int, new: int) -> None:
    groups, sizes = s.groups[new], s.sizes[new]
    if node == NOBODY:
        s.counts[new] = s.counts[old]
        for i in range(len(groups)):
            groups[i], sizes[i] = s.groups[old, i], s.sizes[old, i]
        return
    s.counts[new] = refine(s.grouping, s.groups[old], s.counts[old], node, groups, s.members)
    for j in range(s.counts[new]):
        sizes[j] = 0 if len(s.weights) else s.members[j]
    for i in range(len(s.weights)):
        sizes[groups[i]] += s.weights[i]


@helper
def _sum_xlogx(s: Rowwise, way: int) -> float:
    total = 0.0
    for size in s.sizes[way, : s.counts[way]]:
        total += weighted_xlogx(size) if len(s.weights) else s.xlogx[np.uint32(size)]
    return total


@helper
def _score(s: Rowwise, r: int, q: float) -> float:
    method, fit = s.method, _sum_xlogx(s, as_int(_ZXY)) - _sum_xlogx(s, as_int(_ZY))
    if method.code <= methods.AIC:
        return fit - method.cost * (r - 1) * q
    alpha = (
        1.0
        if method.code == methods.K2
        else method.prior / (r * (s.counts[_ZY] if method.code == methods.BDS else q))
    )
    total = 0.0
    for j in range(s.counts[_ZY]):
        total += math.lgamma(r * alpha) - math.lgamma(r * alpha + s.sizes[_ZY, j])
    for j in range(s.counts[_ZXY]):
        total += math.lgamma(alpha + s.sizes[_ZXY, j]) - math.lgamma(alpha)
    return penalised(total, fit, method.penalty)


@helper
def _statistic(s: Rowwise) -> float:
    groups, sizes, code = s.groups, s.sizes, s.method.code
    if (code == methods.X2) | (code == methods.X2_ADF):  # Σ_cells O²/E − N, and Σ_cells O²/E = Σ_rows O/E
        statistic = -float(s.method.rows)
        for i in range(groups.shape[1]):
            expected = sizes[_ZX, groups[_ZX, i]] * sizes[_ZY, groups[_ZY, i]] / sizes[_Z, groups[_Z, i]]
            statistic += (s.weights[i] if len(s.weights) else 1.0) * sizes[_ZXY, groups[_ZXY, i]] / expected
        return statistic
    statistic = 2 * (_sum_xlogx(s, as_int(_ZXY)) + _sum_xlogx(s, as_int(_Z)))
    return statistic - 2 * (_sum_xlogx(s, as_int(_ZX)) + _sum_xlogx(s, as_int(_ZY)))


@helper
def _freedom_seen(s: Rowwise) -> float:
    """Σ_z (levels of x seen − 1)(levels of y seen − 1). Groups are numbered as they are met."""
    for j in range(s.counts[_Z]):
        s.seen[j] = 0
    met_x, met_y, freedom = 0, 0, float(s.counts[_Z] - s.counts[_ZX])
    for i in range(s.groups.shape[1]):
        if s.groups[_ZX, i] == met_x:
            s.seen[s.groups[_Z, i]] += 1
            met_x += 1
    for i in range(s.groups.shape[1]):
        if s.groups[_ZY, i] == met_y:
            freedom += s.seen[s.groups[_Z, i]] - 1.0
            met_y += 1
    return freedom
