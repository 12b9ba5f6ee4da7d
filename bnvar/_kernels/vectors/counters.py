"""The innermost loops of `criteria.tallies`, which draws their arrays. A cell's 32 counters are a vector."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from bnvar._kernels.vectors.writer import COUNTS, INT32, INT64, NARROW, SUMS, Writer, vectorised

_CELL = ir.VectorType(ir.IntType(16), 32)


def _set_bits(w: Writer, masks: Any, codes: Any, first: Any) -> None:
    b = w.builder
    short, full = (ir.VectorType(ir.IntType(bits), 16) for bits in (16, 32))
    start = w.spread(b.trunc(first, INT32), 16)
    with cgutils.for_range(b, b.udiv(codes.nitems, INT64(16))) as loop:
        slot = b.gep(w.vectors(masks, full), [loop.index])
        shift = b.add(b.zext(b.load(b.gep(w.vectors(codes, short), [loop.index]), align=2), full), start)
        bit = b.select(b.icmp_unsigned("<", shift, full([32] * 16)), b.shl(full([1] * 16), shift), full(None))
        b.store(b.or_(b.load(slot, align=4), bit), slot, align=4)


@vectorised(_set_bits)
def set_bits(masks: np.ndarray, codes: np.ndarray, first: int) -> None:
    """Set bit `first + code` of each row's mask, if that is one of its 32. For the rows in sixteens."""
    for row in range(len(codes) // 16 * 16):
        bit = first + int(codes[row])
        if 0 <= bit < 32:
            masks[row] |= 1 << bit


def _add_rows(w: Writer, counters: Any, cells: Any, masks: Any, weights: Any) -> None:
    b = w.builder
    with cgutils.for_range(b, cells.nitems) as loop:
        mask, weight = (b.load(b.gep(array.data, [loop.index])) for array in (masks, weights))
        slot = b.gep(w.vectors(counters, _CELL), [w.item(cells, loop.index)])
        old, named = b.load(slot, align=2), b.bitcast(mask, ir.VectorType(ir.IntType(1), 32))
        b.store(b.select(named, b.add(old, w.spread(weight, 32)), old), slot, align=2)


@vectorised(_add_rows)
def add_rows(counters: np.ndarray, cells: np.ndarray, masks: np.ndarray, weights: np.ndarray) -> None:
    """For each row, add its weight to those of its cell's counters that its mask names."""
    for row in range(len(cells)):
        for bit in range(32):
            counters[cells[row], bit] += weights[row] * (masks[row] >> bit & 1)


def _drain(w: Writer, counters: Any, cells: Any, r: Any, used: Any, xlogx: Any, out: Any) -> None:
    b = w.builder
    gained, lost = ([cgutils.alloca_once_value(b, SUMS(None)) for _ in range(4)] for _ in range(2))

    def add_xlogx(sums: list[Any], counts: Any) -> None:
        for part, slot in enumerate(sums):
            with b.if_then(b.icmp_signed(">", used, INT64(8 * part))):
                eight = b.shuffle_vector(counts, counts, NARROW([*range(8 * part, 8 * part + 8)]))
                w.add_to(slot, w.look_up(xlogx, b.zext(eight, COUNTS)))

    with cgutils.for_range_slice(b, INT64(0), cells, r) as (first, _):
        total = cgutils.alloca_once_value(b, _CELL(None))
        with cgutils.for_range_slice(b, first, b.add(first, r), INT64(1)) as (cell, _):
            slot = b.gep(w.vectors(counters, _CELL), [cell])
            counts = b.load(slot, align=2)
            b.store(_CELL(None), slot, align=2)
            w.add_to(total, counts)
            add_xlogx(gained, counts)
        add_xlogx(lost, b.load(total))
    for part in range(4):
        slot = b.gep(w.vectors(out, SUMS), [INT64(part)])
        b.store(b.fsub(b.load(gained[part]), b.load(lost[part])), slot, align=8)


@vectorised(_drain)
def drain(counters: np.ndarray, cells: int, r: int, used: int, xlogx: np.ndarray, out: np.ndarray) -> None:
    """As `likelihoods`, for groups of r cells and the first `used` counters. It leaves all counters at 0."""
    for bit in range(32):
        gained = lost = 0.0
        for first in range(0, cells, r):
            total = 0
            for cell in range(first, first + r):
                gained, total = gained + xlogx[counters[cell, bit]], total + counters[cell, bit]
                counters[cell, bit] = 0
            lost += xlogx[total]
        out[bit] = gained - lost if bit // 8 * 8 < used else 0.0
