"""The G² test on few levels. Many tests share a family, so only families not met before are counted."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import (
    NOBODY,
    Criterion,
    chi2_strength,
    pair_hash,
    scanner,
    without_rounding,
)
from bnvar._kernels.criteria import bitsets, tallies
from bnvar._kernels.jit import as_int, helper


@scanner
def scan(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    base, last, waiting = pair_hash(x, x), np.uint64(len(ev.keys) - 1), as_int(0)
    for j in range(n_given):
        base ^= pair_hash(x, given[j])
    for i in range(n):
        key = base ^ pair_hash(x, candidates[i])
        unknown = ev.keys[key & last] != key
        out[i, 0], out[i, 1], ev.pending[waiting] = unknown, ev.known[key & last], candidates[i]
        waiting += unknown
    alone, unknown, ev.pending[waiting] = ev.known[base & last], ev.keys[base & last] != base, NOBODY
    if waiting or unknown:
        _count(ev, x, given, n_given, waiting + unknown)
    if unknown:
        alone = ev.fresh[waiting, 1]
        ev.keys[base & last], ev.known[base & last] = base, alone

    freedom, waiting = (ev.levels[x] - 1) * bitsets.configurations(ev, given, n_given), as_int(0)
    for i in range(n):
        if out[i, 0]:
            key, out[i, 1] = base ^ pair_hash(x, candidates[i]), ev.fresh[waiting, 1]
            ev.keys[key & last], ev.known[key & last], waiting = key, out[i, 1], waiting + 1
        out[i, 1] = without_rounding(2 * (out[i, 1] - alone), ev.rows)
        out[i, 2] = freedom * (ev.levels[candidates[i]] - 1)
        out[i, 0] = chi2_strength(out[i, 1], out[i, 2], ev.critical)


@helper
def _count(ev: Criterion, x: int, given: np.ndarray, n_given: int, n: int) -> None:
    if tallies.pays(ev, x, given, n_given):
        tallies.tally(ev, x, given, n_given, ev.pending, n, ev.fresh)
    else:
        side, cells = bitsets.partition(ev, x, given, n_given)
        bitsets.family_likelihoods(ev, side, cells, ev.pending, n, ev.fresh)
