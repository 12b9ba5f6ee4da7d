"""The Bayesian scores, Pearson's test and the adjusted tests, from the counts of `bitsets`."""

from __future__ import annotations

import math

import numpy as np

from bnvar._kernels.contract import (
    BDS,
    G2_ADF,
    K2,
    NOBODY,
    Criterion,
    chi2_strength,
    pair_hash,
    penalised,
    scanner,
    too_sparse,
    without_rounding,
)
from bnvar._kernels.criteria import bitsets
from bnvar._kernels.criteria.bitsets import BLOCKS, OWN, OWNER, SIZE, SPARE, STARTS, SUM, WORDS, width
from bnvar._kernels.jit import as_int, helper
from bnvar._kernels.vectors.popcounts import count_eight

# What is summed over the configurations of the given nodes and y.
_DIRICHLET, _PEARSON, _SEEN, _FREEDOM = range(4)


@scanner
def score(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    side, cells = bitsets.partition(ev, x, given, n_given)
    r, q = ev.levels[x], bitsets.configurations(ev, given, n_given)
    if ev.method == BDS:
        _sums(ev, side, cells, as_int(_SEEN), r, candidates, n, out)
    for i in range(n):
        spread_over = out[i, 1] if ev.method == BDS else q * width(ev, candidates[i])
        out[i, 0] = 1.0 if ev.method == K2 else ev.prior / (r * spread_over)
    _sums(ev, side, cells, as_int(_DIRICHLET), r, candidates, n, out)
    for i in range(n):
        out[i, 0] = out[i, 1]
    if ev.penalty != 1:
        bitsets.family_likelihoods(ev, side, cells, candidates, n, out)
        for i in range(n):
            out[i, 0] = penalised(out[i, 0], out[i, 1], ev.penalty)


@scanner
def test(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    side, cells = bitsets.partition(ev, x, given, n_given)
    r, q, adjusted = ev.levels[x], bitsets.configurations(ev, given, n_given), ev.method >= G2_ADF
    alone = _sums(ev, side, cells, as_int(_FREEDOM), r, candidates, n, out) if adjusted else 0.0
    for i in range(n):
        out[i, 2] = out[i, 1] - alone if adjusted else (r - 1) * (width(ev, candidates[i]) - 1) * q
    if ev.method == G2_ADF:
        alone, factor = bitsets.family_likelihoods(ev, side, cells, candidates, n, out), 2
    else:
        alone, factor = _sums(ev, side, cells, as_int(_PEARSON), r, candidates, n, out), 1
    for i in range(n):
        sparse = too_sparse(ev.method, ev.rows, q * r * width(ev, candidates[i]))
        out[i, 1] = 0.0 if sparse else without_rounding(factor * (out[i, 1] - alone), ev.rows)
        out[i, 0] = chi2_strength(out[i, 1], out[i, 2], ev.critical)


@helper
def _sums(
    ev: Criterion, side: int, cells: int, term: int, r: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> float:
    """Set out[i, 1] to the sum for candidate i, whose prior count is out[i, 0]. Returns that for none."""
    owner, sizes, counts = ev.whole[OWNER], ev.whole[SIZE], ev.whole[SPARE]
    words, starts, masks = ev.whole[WORDS + side], ev.whole[STARTS + side], ev.masks[side]
    sums, alphas, alpha, alone, low = ev.real[SUM], ev.real[OWN], 1.0, 0.0, 0
    for level in range(len(sums)):
        sums[level] = alphas[level] = 0  # which marks a level that no candidate has
    for i in range(n):
        y, prior = candidates[i], out[i, 0] if term == _DIRICHLET else 1.0
        if y == NOBODY:
            alpha = prior
        else:
            for level in range(ev.place[y], ev.place[y] + ev.levels[y]):
                alphas[level] = prior
    chosen = bitsets.choose_blocks(ev, candidates, n)
    for high in range(1, cells + 1):
        if high < cells and owner[high] == owner[low]:
            continue
        alone += _term(ev, term, sizes[low:high], as_int(1), sizes[low:high], r, alpha)
        for block in ev.whole[BLOCKS, :chosen]:
            for cell in range(low, high):
                a, b = starts[cell], starts[cell + 1]
                count_eight(ev.blocks[block], words[a:b], masks[a:b], counts[8 * (cell - low) :])
            for lane in range(8):
                level = 8 * as_int(block) + lane
                if alphas[level]:
                    sums[level] += _term(
                        ev, term, counts[lane:], as_int(8), sizes[low:high], r, alphas[level]
                    )
        low = high
    bitsets.add_levels(ev, candidates, n, alone, out)
    return alone


@helper
def _term(
    ev: Criterion, term: int, counts: np.ndarray, step: int, sizes: np.ndarray, r: int, alpha: float
) -> float:
    """What one configuration adds. `counts[::step]` are its rows by level of x; `sizes`, those whatever y."""
    total, whole, result = 0, 0, 0.0
    for cell in range(len(sizes)):
        count = counts[np.uint64(cell * step)]
        total, whole = total + count, whole + sizes[cell]
        if term == _PEARSON:
            result += float(count) * count / sizes[cell]
        elif term == _DIRICHLET:
            result += _log_rising(ev, alpha, as_int(count))
    if term == _DIRICHLET:
        return result - _log_rising(ev, r * alpha, total)
    if total == 0:
        return 0.0
    if term == _PEARSON:
        return result * whole / total
    return 1.0 if term == _SEEN else len(sizes) - 1.0


@helper
def _log_rising(ev: Criterion, alpha: float, count: int) -> float:
    """log Γ(α + count) − log Γ(α). It is slow and the same few recur, so they are remembered."""
    bits = as_int(np.float64(alpha).view(np.int64))
    key = pair_hash(bits >> 32, bits & 0xFFFFFFFF) + np.uint64(count)
    slot = key & np.uint64(len(ev.keys) - 1)
    if ev.keys[slot] != key:
        ev.keys[slot], ev.known[slot] = key, math.lgamma(alpha + count) - math.lgamma(alpha)
    return ev.known[slot]
