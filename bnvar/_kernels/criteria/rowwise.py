"""The criterion for discrete columns of many levels. It goes row by row, whatever their number."""

from __future__ import annotations

import math

import numpy as np

from bnvar._kernels.contract import (
    AIC,
    BDS,
    G2,
    G2_ADF,
    K2,
    NOBODY,
    X2,
    X2_ADF,
    Criterion,
    chi2_strength,
    penalised,
    scanner,
    too_sparse,
)
from bnvar._kernels.criteria.grouping import refine
from bnvar._kernels.jit import as_int, helper

# Rows of `whole`: groups of rows by the given nodes (Z), x and y. The next has their sizes.
_Z, _ZX, _ZY, _ZXY, _SPARE, WHOLE_ROWS = 0, 2, 4, 6, 8, 9


@scanner
def scan(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    z, zx, zy, zxy = as_int(_Z), as_int(_ZX), as_int(_ZY), as_int(_ZXY)
    q, n_z = 1.0, as_int(1)
    for i in range(ev.rows):
        ev.whole[z, i] = 0
    ev.whole[z + 1, 0] = ev.rows
    for j in range(n_given):
        n_z, q = refine(ev, z, n_z, given[j], z), q * ev.levels[given[j]]
    n_zx, r = refine(ev, z, n_z, x, zx), ev.levels[x]
    for i in range(n):
        s = 1 if candidates[i] == NOBODY else ev.levels[candidates[i]]
        n_zy = refine(ev, z, n_z, candidates[i], zy)
        n_zxy = refine(ev, zy, n_zy, x, zxy)
        if ev.method < G2:
            out[i, 0] = _score(ev, n_zy, n_zxy, r, q * s)
            continue
        statistic, freedom = _test(ev, n_z, n_zx, n_zy, n_zxy, (r - 1) * (s - 1) * q)
        out[i, 1] = 0.0 if too_sparse(ev.method, ev.rows, q * r * s) else max(statistic, 0.0)
        out[i, 0], out[i, 2] = chi2_strength(out[i, 1], freedom, ev.critical), freedom


@helper
def _entropy(ev: Criterion, group: int, n: int) -> float:
    total = 0.0
    for j in range(n):
        total += ev.xlogx[ev.whole[group + 1, j]]
    return total


@helper
def _score(ev: Criterion, n_zy: int, n_zxy: int, r: int, q: float) -> float:
    fit = _entropy(ev, as_int(_ZXY), n_zxy) - _entropy(ev, as_int(_ZY), n_zy)
    if ev.method <= AIC:
        return fit - ev.cost * (r - 1) * q
    alpha, total = 1.0 if ev.method == K2 else ev.prior / (r * (n_zy if ev.method == BDS else q)), 0.0
    for j in range(n_zy):
        total += math.lgamma(r * alpha) - math.lgamma(r * alpha + ev.whole[_ZY + 1, j])
    for j in range(n_zxy):
        total += math.lgamma(alpha + ev.whole[_ZXY + 1, j]) - math.lgamma(alpha)
    return penalised(total, fit, ev.penalty)


@helper
def _test(ev: Criterion, n_z: int, n_zx: int, n_zy: int, n_zxy: int, freedom: float) -> tuple[float, float]:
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
