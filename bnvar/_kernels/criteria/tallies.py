"""Likelihoods by one pass over the distinct rows, for when the given nodes cut them into many small cells.

Bit sets then hold a row or two in each word. Here each row adds its weight to 32 counters of its cell at
once, one for each level of the candidates, and nothing branches on the data.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion
from bnvar._kernels.criteria.bitsets import OWN, SUM, width
from bnvar._kernels.criteria.packing import merge
from bnvar._kernels.jit import as_int, helper, popcount
from bnvar._kernels.vectors.counters import add_rows, drain, mark
from bnvar._kernels.vectors.writer import aligned

MOST_ROWS = 65_535  # the counters have 16 bits
MOST_CELLS = 8_192
_LEAST_ENTROPY = math.log(40)  # with fewer well-filled cells than this, bit sets are faster

_CELL, _WEIGHT = -3, -2  # lines of `distinct` after those of the nodes. The last, for NOBODY, holds zeros


def room_for(codes: np.ndarray, order: np.ndarray, rows: np.ndarray) -> dict[str, Any]:
    """The fields of the evidence that tallying needs. Weightless rows round the others up to cache lines."""
    times, drawn = np.zeros(codes.shape[1], np.uint32), np.zeros(len(rows) + 32, np.uint64)
    count = merge(rows, times, drawn)
    drawn = drawn[: -(-count // 32) * 32]
    distinct = aligned((len(order) + 3) * len(drawn) // 4).view(np.uint16).reshape(-1, len(drawn))
    distinct[_WEIGHT:] = 0
    distinct[_WEIGHT, :count] = times.take(drawn[:count].view(np.int64))
    tallies, marks = (
        aligned(8 * min(count, MOST_CELLS)).view(np.uint16),
        aligned(len(drawn) // 2).view(np.uint32),
    )
    tallies.fill(0)
    by_row = {"drawn": drawn, "distinct": distinct, "marks": marks}
    return {"codes": codes, "columns": order.copy(), "tallies": tallies, **by_row}


@helper
def pays(ev: Criterion, x: int, given: np.ndarray, n_given: int) -> bool:
    cells, entropy, entropies = 1.0, 0.0, ev.real[OWN]  # each node's is kept, once it is known
    for j in range(n_given + 1):
        node = given[j] if j < n_given else x
        if not entropies[node]:
            entropies[node] = math.log(ev.rows) + 1e-9
            for level in range(ev.place[node], ev.place[node] + ev.levels[node]):
                count = 0
                for word in range(ev.bits.shape[1]):
                    count += popcount(ev.bits[level, word])
                entropies[node] -= ev.xlogx[count] / ev.rows
        cells, entropy = cells * ev.levels[node], entropy + entropies[node]
    return entropy > _LEAST_ENTROPY and cells <= len(ev.tallies) // 32


@helper
def tally(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    """Set out[i, 1] to the log-likelihood of x with the parents `given` and candidate i."""
    rows, cell, sums = len(ev.drawn), ev.distinct[_CELL], ev.real[SUM]
    mask = ev.marks
    for row in range(rows):
        cell[row] = 0
    cells = 1
    for j in range(n_given + 1):
        node = given[j] if j < n_given else x
        _fetch(ev, node)
        codes, levels = ev.distinct[node], np.uint16(ev.levels[node])
        for row in range(rows):
            cell[row] = cell[row] * levels + codes[row]
        cells *= ev.levels[node]

    for i in range(n):
        out[i, 1] = 0
    i, first = 0, as_int(0)  # candidate i's levels begin at this lane, counted from the 32 now in hand
    while i < n:
        for row in range(rows):
            mask[row] = 0
        last, lane = i, first
        while last < n and lane < 32:
            _fetch(ev, candidates[last])
            mark(mask, ev.distinct[candidates[last]], lane)
            last, lane = last + 1, lane + width(ev, candidates[last])
        add_rows(ev.tallies, cell, mask, ev.distinct[_WEIGHT])
        drain(ev.tallies, cells, ev.levels[x], lane, ev.xlogx, sums)
        while i < last:
            end = first + width(ev, candidates[i])
            for lane in range(max(first, 0), min(end, 32)):
                out[i, 1] += sums[lane]
            if end > 32:  # the rest of its levels come in the next pass
                break
            i, first = i + 1, end
        first -= 32


@helper
def _fetch(ev: Criterion, node: int) -> None:
    """Fill a node's line of `ev.distinct`. That waits until it is needed, as it may never be."""
    if node != NOBODY and ev.columns[node] >= 0:
        source, target, ev.columns[node] = ev.codes[ev.columns[node]], ev.distinct[node], -1
        for i in range(len(target)):
            target[i] = source[ev.drawn[i]]
