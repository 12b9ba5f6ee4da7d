"""Likelihoods by one pass over the distinct rows, for when the given nodes cut them into many small cells.

Bit sets then hold a row or two in each word. Here each row adds its weight to 32 counters of its cell at
once, one for each level of the candidates, and nothing branches on the data.

                   | candidate 0 | candidate 1     | candidate 2 …    which may go on in the next pass
    masks[row]     | 0   1   0   | 0   0   0   1   | 1   0 …          32 bits
    counters[cell] | 5   9   0   | 2   2   3   7   | 8   6 …          32 × 16 bits
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY
from bnvar._kernels.criteria.bitsets import Bitsets, width
from bnvar._kernels.criteria.packing import merge
from bnvar._kernels.jit import as_int, helper
from bnvar._kernels.vectors.alignment import aligned
from bnvar._kernels.vectors.counters import add_rows, drain, set_bits
from bnvar._kernels.vectors.popcounts import popcount
from bnvar._kernels.vectors.references import by_reference

_MOST_ROWS = 65_535  # the counters have 16 bits
_MOST_CELLS = 8_192
_LEAST_ENTROPY = math.log(40)  # with fewer well-filled cells than this, bit sets are faster


@by_reference
class Tallies(NamedTuple):
    bitsets: Bitsets
    codes: np.ndarray  # column × row, of the table
    columns: np.ndarray  # each node's in `codes`, or −1 once it is in `distinct`
    drawn: np.ndarray  # the distinct rows. Weightless ones round them up to cache lines
    distinct: np.ndarray  # node × distinct row, and then zeros for NOBODY
    weights: np.ndarray
    cells: np.ndarray  # of each distinct row
    masks: np.ndarray
    counters: np.ndarray  # all 0 between scans
    entropies: np.ndarray  # of each node, or 0 until it is needed


def state_for(counts: Bitsets, codes: np.ndarray, order: np.ndarray, rows: np.ndarray) -> Tallies:
    """With too many rows it has no counters, and never `pays`."""
    rows, n = rows if len(rows) <= _MOST_ROWS else rows[:0], len(order)
    times, drawn = np.zeros(codes.shape[1], np.uint32), np.zeros(len(rows) + 32, np.uint64)
    count = merge(rows, times, drawn)
    drawn = drawn[: -(-count // 32) * 32]
    room = aligned((n + 3) * len(drawn) // 4).view(np.uint16).reshape(n + 3, len(drawn))
    room[n : n + 2] = 0
    room[n + 1, :count] = times.take(drawn[:count].view(np.int64))
    counters = aligned(8 * min(count, _MOST_CELLS)).view(np.uint16).reshape(-1, 32)
    counters.fill(0)
    by_row = drawn, room[: n + 1], room[n + 1], room[n + 2], aligned(len(drawn) // 2).view(np.uint32)
    return Tallies(counts, codes, order.copy(), *by_row, counters, np.zeros(n))


@helper
def pays(t: Tallies, x: int, given: np.ndarray, n_given: int) -> bool:
    s, cells, entropy, rows = t.bitsets, 1.0, 0.0, t.bitsets.method.rows
    for j in range(n_given + 1):
        node = given[j] if j < n_given else x
        if not t.entropies[node]:
            t.entropies[node], total = 1e-9, 0
            for level in range(s.first_level[node], s.first_level[node] + s.levels[node]):
                count = 0
                for word in range(s.bits.shape[1]):
                    count += popcount(s.bits[level, word])
                t.entropies[node], total = t.entropies[node] - s.xlogx[count] / rows, total + count
            t.entropies[node] += s.xlogx[total] / rows
        cells, entropy = cells * s.levels[node], entropy + t.entropies[node]
    return entropy > _LEAST_ENTROPY and cells <= len(t.counters)


@helper
def tally(
    t: Tallies, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    """Set out[i, 1] to the log-likelihood of x with the parents `given` and candidate i."""
    s, rows, cell, masks = t.bitsets, len(t.drawn), t.cells, t.masks
    for row in range(rows):
        cell[row] = 0
    cells = 1
    for j in range(n_given + 1):
        node = given[j] if j < n_given else x
        _fetch(t, node)
        codes, levels = t.distinct[node], np.uint16(s.levels[node])
        for row in range(rows):
            cell[row] = cell[row] * levels + codes[row]
        cells *= s.levels[node]

    for i in range(n):
        out[i, 1] = 0
    i, first = 0, as_int(0)  # candidate i's levels begin at this bit, counted from the 32 now in hand
    while i < n:
        for row in range(rows):
            masks[row] = 0
        last, bit = i, first
        while last < n and bit < 32:
            _fetch(t, candidates[last])
            set_bits(masks, t.distinct[candidates[last]], bit)
            last, bit = last + 1, bit + width(s, candidates[last])
        add_rows(t.counters, cell, masks, t.weights)
        drain(t.counters, cells, s.levels[x], bit, s.xlogx, s.sums)
        while i < last:
            end = first + width(s, candidates[i])
            for bit in range(max(first, 0), min(end, 32)):
                out[i, 1] += s.sums[bit]
            if end > 32:  # the rest of its levels come in the next pass
                break
            i, first = i + 1, end
        first -= 32


@helper
def _fetch(t: Tallies, node: int) -> None:
    """Fill `distinct[node]`. That waits until it is needed, as it may never be."""
    if node != NOBODY and t.columns[node] >= 0:
        source, target, t.columns[node] = t.codes[t.columns[node]], t.distinct[node], -1
        for i in range(len(target)):
            target[i] = source[t.drawn[i]]
