"""The innermost loops of `tallies`: a cell's 32 counters are one vector."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._kernels.vectors.writer import COUNTS, INT32, INT64, NARROW, SUMS, Writer

_TALLY = ir.VectorType(ir.IntType(16), 32)


def _mark(_context: Any, masks: Any, codes: Any, first: Any) -> Any:
    """Set bit `first + code` of each row's mask, if that is one of its 32. For the rows in sixteens."""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (masks, codes, first) = w.builder, w.arguments
        short, full = (ir.VectorType(ir.IntType(bits), 16) for bits in (16, 32))
        start = w.spread(b.trunc(first, INT32), 16)
        with cgutils.for_range(b, b.udiv(codes.nitems, INT64(16))) as loop:
            slot = b.gep(w.vectors(masks, full), [loop.index])
            lane = b.add(b.zext(b.load(b.gep(w.vectors(codes, short), [loop.index]), align=2), full), start)
            bit = b.select(
                b.icmp_unsigned("<", lane, full([32] * 16)), b.shl(full([1] * 16), lane), full(None)
            )
            b.store(b.or_(b.load(slot, align=4), bit), slot, align=4)

    return types.none(masks, codes, first), generate


def _add_rows(_context: Any, tallies: Any, cells: Any, masks: Any, weights: Any) -> Any:
    """For each row, add its weight to those of its cell's 32 counters that its mask names."""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (tallies, cells, masks, weights) = w.builder, w.arguments
        with cgutils.for_range(b, cells.nitems) as loop:
            mask, weight = (b.load(b.gep(array.data, [loop.index])) for array in (masks, weights))
            slot = b.gep(w.vectors(tallies, _TALLY), [w.item(cells, loop.index)])
            old, named = b.load(slot, align=2), b.bitcast(mask, ir.VectorType(ir.IntType(1), 32))
            b.store(b.select(named, b.add(old, w.spread(weight, 32)), old), slot, align=2)

    return types.none(tallies, cells, masks, weights), generate


def _drain(_context: Any, tallies: Any, cells: Any, r: Any, lanes: Any, xlogx: Any, out: Any) -> Any:
    """As `likelihoods`, for the first `lanes` counters and groups of r cells. It leaves the counters at 0."""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (tallies, cells, r, lanes, xlogx, out) = w.builder, w.arguments
        gained, lost = ([cgutils.alloca_once_value(b, SUMS(None)) for _ in range(4)] for _ in range(2))

        def add_terms(sums: list[Any], counts: Any) -> None:
            for part, slot in enumerate(sums):
                with b.if_then(b.icmp_signed(">", lanes, INT64(8 * part))):
                    eight = b.shuffle_vector(counts, counts, NARROW([*range(8 * part, 8 * part + 8)]))
                    w.add_to(slot, w.look_up(xlogx, b.zext(eight, COUNTS)))

        with cgutils.for_range_slice(b, INT64(0), cells, r) as (first, _):
            total = cgutils.alloca_once_value(b, _TALLY(None))
            with cgutils.for_range_slice(b, first, b.add(first, r), INT64(1)) as (cell, _):
                slot = b.gep(w.vectors(tallies, _TALLY), [cell])
                counts = b.load(slot, align=2)
                b.store(_TALLY(None), slot, align=2)
                w.add_to(total, counts)
                add_terms(gained, counts)
            add_terms(lost, b.load(total))
        for part in range(4):
            slot = b.gep(w.vectors(out, SUMS), [INT64(part)])
            b.store(b.fsub(b.load(gained[part]), b.load(lost[part])), slot, align=8)

    return types.none(tallies, cells, r, lanes, xlogx, out), generate


mark = cast(Callable[..., None], intrinsic(_mark))
add_rows = cast(Callable[..., None], intrinsic(_add_rows))
drain = cast(Callable[..., None], intrinsic(_drain))
