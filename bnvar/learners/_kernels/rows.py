"""The criterion that goes row by row: for discrete columns of many levels, and for mixed tables.

Each row gets the number of its configuration among those that occur, so memory never follows the product of
the levels. A continuous node has one regression for each configuration of its discrete parents.
"""

from __future__ import annotations

import math

import numpy as np

from bnvar._jit import as_int, helper
from bnvar.learners._kernels.evidence import (
    AIC,
    BDS,
    G2,
    G2_ADF,
    K2,
    NOBODY,
    X2,
    X2_ADF,
    Evidence,
    chi2_strength,
    criterion,
    penalty,
    too_sparse,
)
from bnvar.learners._kernels.gaussian import FLOOR

# Rows of `whole`: groups of rows by the discrete given nodes (Z), x and y. The next has their sizes.
_Z, _ZX, _ZY, _ZXY, _SPARE, _SORTED, _REGRESSORS, WHOLE_ROWS = 0, 2, 4, 6, 8, 9, 10, 11


@criterion
def scan(
    ev: Evidence, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    z, zx, zy, zxy = as_int(_Z), as_int(_ZX), as_int(_ZY), as_int(_ZXY)
    regressors, d, q, n_z = ev.whole[_REGRESSORS], as_int(0), 1.0, as_int(1)
    for i in range(ev.rows):
        ev.whole[z, i] = 0
    ev.whole[z + 1, 0] = ev.rows
    for j in range(n_given):
        n_z = _refine(ev, z, n_z, given[j], z)
        q *= max(ev.levels[given[j]], 1)
        if not ev.levels[given[j]]:
            regressors[d] = ev.place[given[j]]
            d += 1
    n_zx, r = _refine(ev, z, n_z, x, zx), ev.levels[x]
    for i in range(n):
        y = candidates[i]
        s = 1 if y == NOBODY else ev.levels[y]
        n_zy = _refine(ev, z, n_z, y, zy)
        if r and s:
            n_zxy = _refine(ev, zy, n_zy, x, zxy)
            if ev.method < G2:
                out[i, 0] = _discrete_score(ev, n_zy, n_zxy, r, q * s) if d == 0 else -np.inf
                continue
            statistic, freedom = _discrete_test(ev, n_z, n_zx, n_zy, n_zxy, (r - 1) * (s - 1) * q)
            for j in range(d):  # the continuous given nodes may depend on x and y, so their laws count too
                statistic += 2 * (_fit(ev, zxy, n_zxy, j) + _fit(ev, z, n_z, j))
                statistic -= 2 * (_fit(ev, zx, n_zx, j) + _fit(ev, zy, n_zy, j))
                freedom += (r - 1) * (s - 1) * q * (j + 2)
            if too_sparse(ev.method, ev.rows, q * r * s):
                statistic = 0.0
        elif r and ev.method < G2:
            out[i, 0] = -np.inf
            continue
        else:  # regress whichever of the two is continuous on the other
            child, other, levels = (y, x, r) if r else (x, y, s)
            regressors[d] = ev.place[child]
            without = _fit(ev, z, n_z, d) if ev.method == G2 else 0.0
            if levels:
                fit, parameters = _fit(ev, zx if r else zy, n_zx if r else n_zy, d), q * levels * (d + 2)
            else:
                regressors[d], regressors[d + 1] = ev.place[other], ev.place[child]
                fit, parameters = _fit(ev, z, n_z, d + 1), q * (d + 3)
            if ev.method < G2:
                out[i, 0] = fit - penalty(ev.method, ev.rows) * parameters
                continue
            statistic, freedom = 2 * (fit - without), parameters - q * (d + 2)
        out[i, 1], out[i, 2] = max(statistic, 0.0), freedom
        out[i, 0] = chi2_strength(out[i, 1], freedom, ev.critical)


@helper
def _refine(ev: Evidence, source: int, groups: int, node: int, target: int) -> int:
    """Split the groups by a node's levels, and return how many occur. A continuous node splits nothing."""
    old, new, sizes = ev.whole[source], ev.whole[target], ev.whole[target + 1]
    levels = 0 if node == NOBODY else ev.levels[node]
    if not levels:
        for i in range(ev.rows):
            new[i], sizes[i] = old[i], ev.whole[source + 1, i]
        return groups
    codes, keys, numbers = ev.codes[ev.place[node]], ev.masks[0], ev.masks[1]
    direct = groups * levels <= len(keys)  # or else a hash table, whose size is a power of two
    for slot in range(groups * levels if direct else len(keys)):
        keys[slot] = 0
    made, last, one = 0, np.uint64(len(keys) - 1), np.uint64(1)
    for i in range(ev.rows):
        key = np.uint64(old[i]) * np.uint64(levels) + np.uint64(codes[i]) + one
        at = key - one if direct else (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & last
        while keys[at] != key:
            if keys[at] == 0:
                keys[at], numbers[at], sizes[made] = key, made, 0
                made += 1
            else:
                at = (at + one) & last
        new[i] = numbers[at]
        sizes[numbers[at]] += 1
    return made


@helper
def _entropy(ev: Evidence, group: int, n: int) -> float:
    total = 0.0
    for j in range(n):
        total += ev.xlogx[ev.whole[group + 1, j]]
    return total


@helper
def _discrete_score(ev: Evidence, n_zy: int, n_zxy: int, r: int, q: float) -> float:
    if ev.method <= AIC:
        fit = _entropy(ev, as_int(_ZXY), n_zxy) - _entropy(ev, as_int(_ZY), n_zy)
        return fit - penalty(ev.method, ev.rows) * (r - 1) * q
    alpha, total = 1.0 if ev.method == K2 else ev.prior / (r * (n_zy if ev.method == BDS else q)), 0.0
    for j in range(n_zy):
        total += math.lgamma(r * alpha) - math.lgamma(r * alpha + ev.whole[_ZY + 1, j])
    for j in range(n_zxy):
        total += math.lgamma(alpha + ev.whole[_ZXY + 1, j]) - math.lgamma(alpha)
    return total


@helper
def _discrete_test(
    ev: Evidence, n_z: int, n_zx: int, n_zy: int, n_zxy: int, freedom: float
) -> tuple[float, float]:
    w = ev.whole
    if (ev.method == X2) | (ev.method == X2_ADF):  # Σ_cells O²/E − N, and Σ_cells O²/E = Σ_rows O/E
        statistic = -float(ev.rows)
        for i in range(ev.rows):
            expected = float(w[_ZX + 1, w[_ZX, i]]) * w[_ZY + 1, w[_ZY, i]] / w[_Z + 1, w[_Z, i]]
            statistic += w[_ZXY + 1, w[_ZXY, i]] / expected
    else:
        statistic = 2 * (_entropy(ev, as_int(_ZXY), n_zxy) + _entropy(ev, as_int(_Z), n_z))
        statistic -= 2 * (_entropy(ev, as_int(_ZX), n_zx) + _entropy(ev, as_int(_ZY), n_zy))
    if ev.method >= G2_ADF:  # Σ_z (levels of x seen − 1)(levels of y seen − 1); groups are numbered as met
        for j in range(n_z):
            w[_SPARE, j] = 0
        met_x, met_y, freedom = 0, 0, float(n_z - n_zx)
        for i in range(ev.rows):
            if w[_ZX, i] == met_x:
                w[_SPARE, w[_Z, i]] += 1
                met_x += 1
        for i in range(ev.rows):
            if w[_ZY, i] == met_y:
                freedom += w[_SPARE, w[_Z, i]] - 1.0
                met_y += 1
    return statistic, freedom


@helper
def _fit(ev: Evidence, group: int, groups: int, d: int) -> float:
    """The log-likelihood of regressor d on those before it, with one regression for each group.

    A group that its regression fits exactly would be infinitely likely. It gets the variance of the whole.
    """
    numbers, sizes, ends, order = ev.whole[group], ev.whole[group + 1], ev.whole[_SPARE], ev.whole[_SORTED]
    at = 0
    for j in range(groups):
        ends[j] = at
        at += sizes[j]
    for i in range(ev.rows):
        order[ends[numbers[i]]] = i
        ends[numbers[i]] += 1
    total, pooled = 0.0, -1.0
    for j in range(groups):
        variance, whole = _residual(ev, order[ends[j] - sizes[j] : ends[j]], d)
        if variance <= FLOOR * whole or sizes[j] <= d + 2:
            if pooled < 0:
                variance, whole = _residual(ev, order[: ev.rows], d)
                pooled = max(variance, FLOOR * whole) if whole > 0 else 1.0
            variance = pooled
        total -= 0.5 * sizes[j] * (math.log(2 * math.pi * variance) + 1)
    return total


@helper
def _residual(ev: Evidence, rows: np.ndarray, d: int) -> tuple[float, float]:
    """The variance of regressor d given those before it, and on its own."""
    regressors, matrix, means, whole = ev.whole[_REGRESSORS], ev.real, ev.real[-1], ev.real[-2]
    for a in range(d + 1):
        u = ev.values[regressors[a]]
        for b in range(a + 1):
            v = ev.values[regressors[b]]
            u0, v0, total, product = u[rows[0]], v[rows[0]], 0.0, 0.0
            for i in range(len(rows)):
                total += u[rows[i]] - u0
                product += (u[rows[i]] - u0) * (v[rows[i]] - v0)
            means[a] = total / len(rows)
            matrix[a, b] = product / len(rows) - means[a] * means[b]
        whole[a] = matrix[a, a]
    for j in range(d):
        if matrix[j, j] > FLOOR * whole[j]:
            for a in range(j + 1, d + 1):
                for b in range(j + 1, a + 1):
                    matrix[a, b] -= matrix[a, j] * matrix[b, j] / matrix[j, j]
    return matrix[d, d], whole[d]
