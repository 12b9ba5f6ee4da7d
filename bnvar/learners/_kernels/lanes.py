"""The innermost loops, as vector instructions that keep their sums in registers.

LLVM lowers them to whatever the processor has. Counts and their sums are the same on all.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._jit import as_int, kernel

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_NARROW, _COUNTS, _SUMS, _FLAGS = (
    ir.VectorType(one, 8) for one in (_INT32, _INT64, ir.DoubleType(), ir.IntType(1))
)


_TALLY = ir.VectorType(ir.IntType(16), 32)


class _Writer:
    """The few operations that the loops below are made of."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self.wide = builder, "+avx512f" in context.codegen().magic_tuple()[2]
        pairs = zip(signature.args, arguments, strict=True)
        self.arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in pairs
        ]

    def call(self, name: str, returns: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(returns, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def item(self, array: Any, index: Any, step: int = 0) -> Any:
        found = self.builder.load(self.builder.gep(array.data, [self.builder.add(index, _INT64(step))]))
        return self.builder.zext(found, _INT64)

    def vectors(self, array: Any, kind: Any) -> Any:
        return self.builder.bitcast(array.data, kind.as_pointer())

    def spread(self, value: Any, lanes: int = 8) -> Any:
        first = self.builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT32, lanes)(None))

    def add_to(self, slot: Any, value: Any) -> None:
        add = self.builder.fadd if value.type == _SUMS else self.builder.add
        self.builder.store(add(self.builder.load(slot), value), slot)

    def count(self, blocks: list[Any], words: Any, masks: Any, first: Any, end: Any) -> list[Any]:
        """For each block, Σ popcount(block[words[e]] & masks[e]) over the entries from first to end."""
        b = self.builder
        totals = [cgutils.alloca_once_value(b, _COUNTS(None)) for _ in blocks]
        with cgutils.for_range_slice(b, first, end, _INT64(1)) as (entry, _):
            word, mask = self.item(words, entry), self.spread(self.item(masks, entry))
            for block, total in zip(blocks, totals, strict=True):
                both = b.and_(b.load(b.gep(block, [word]), align=8), mask)
                self.add_to(total, self.call("llvm.ctpop.v8i64", _COUNTS, both))
        return [b.load(total) for total in totals]

    def look_up(self, table: Any, indices: Any) -> Any:
        """Most counts are below 16, and two registers can hold that much of the table."""
        if not self.wide:
            return self.gather(table, indices)
        b = self.builder
        low, high = (b.load(b.gep(self.vectors(table, _SUMS), [_INT64(i)]), align=8) for i in range(2))
        found = cgutils.alloca_once_value(
            b, self.call("llvm.x86.avx512.vpermi2var.pd.512", _SUMS, low, indices, high)
        )
        large = b.bitcast(b.icmp_unsigned(">=", indices, _COUNTS([16] * 8)), ir.IntType(8))
        with b.if_then(cgutils.is_true(b, large)):
            b.store(self.gather(table, indices), found)
        return b.load(found)

    def gather(self, table: Any, indices: Any) -> Any:
        """Lane by lane, which beats the gather instruction."""
        b, found = self.builder, _SUMS(None)
        for lane in map(_INT32, range(8)):
            found = b.insert_element(
                found, b.load(b.gep(table.data, [b.extract_element(indices, lane)])), lane
            )
        return found


def _count_eight(_context: Any, block: Any, words: Any, masks: Any, out: Any) -> Any:
    """out[lane] = Σ_e popcount(block[words[e], lane] & masks[e])"""

    def generate(*given: Any) -> None:
        w = _Writer(*given)
        block, words, masks, out = w.arguments
        (counts,) = w.count([w.vectors(block, _COUNTS)], words, masks, _INT64(0), words.nitems)
        w.builder.store(w.builder.trunc(counts, _NARROW), w.vectors(out, _NARROW), align=4)

    return types.none(block, words, masks, out), generate


def _likelihoods(
    _context: Any,
    blocks: Any,
    chosen: Any,
    words: Any,
    masks: Any,
    starts: Any,
    groups: Any,
    xlogx: Any,
    out: Any,
) -> Any:
    """out[level] = Σ c log c over the cells − Σ n log n over the groups, for the chosen blocks' levels.

    A group is a (first cell, end). Blocks are counted several at a time, which share the cost of the loops.
    """

    def generate(*given: Any) -> None:
        w = _Writer(*given)
        b, (blocks, chosen, words, masks, starts, groups, xlogx, out) = w.builder, w.arguments

        def count(numbers: list[Any]) -> None:
            length = b.extract_value(blocks.shape, 1)
            these = [b.gep(w.vectors(blocks, _COUNTS), [b.mul(number, length)]) for number in numbers]
            sums = [cgutils.alloca_once_value(b, _SUMS(None)) for _ in numbers]
            with cgutils.for_range_slice(b, _INT64(0), groups.nitems, _INT64(2)) as (group, _):
                totals = [cgutils.alloca_once_value(b, _COUNTS(None)) for _ in numbers]
                low, high = w.item(groups, group), w.item(groups, group, 1)
                with cgutils.for_range_slice(b, low, high, _INT64(1)) as (cell, _):
                    found = w.count(these, words, masks, w.item(starts, cell), w.item(starts, cell, 1))
                    for slot, total, counts in zip(sums, totals, found, strict=True):
                        w.add_to(total, counts)
                        w.add_to(slot, w.look_up(xlogx, counts))
                for slot, total in zip(sums, totals, strict=True):
                    w.add_to(slot, b.fneg(w.look_up(xlogx, b.load(total))))
            for number, slot in zip(numbers, sums, strict=True):
                b.store(b.load(slot), b.gep(w.vectors(out, _SUMS), [number]), align=8)

        first = _INT64(0)
        for together in (4, 2, 1):
            end = b.and_(chosen.nitems, _INT64(-together))
            with cgutils.for_range_slice(b, first, end, _INT64(together)) as (i, _):
                count([w.item(chosen, i, step) for step in range(together)])
            first = end

    return types.none(blocks, chosen, words, masks, starts, groups, xlogx, out), generate


def _mark(_context: Any, masks: Any, codes: Any, first: Any) -> Any:
    """Set bit `first + code` of each row's mask, if that is one of its 32. The rows come in sixteens."""

    def generate(*given: Any) -> None:
        w = _Writer(*given)
        b, (masks, codes, first) = w.builder, w.arguments
        short, full = (ir.VectorType(ir.IntType(bits), 16) for bits in (16, 32))
        start = w.spread(b.trunc(first, _INT32), 16)
        with cgutils.for_range(b, b.udiv(codes.nitems, _INT64(16))) as loop:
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
        w = _Writer(*given)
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
        w = _Writer(*given)
        b, (tallies, cells, r, lanes, xlogx, out) = w.builder, w.arguments
        gained, lost = ([cgutils.alloca_once_value(b, _SUMS(None)) for _ in range(4)] for _ in range(2))

        def add_terms(sums: list[Any], counts: Any) -> None:
            for part, slot in enumerate(sums):
                with b.if_then(b.icmp_signed(">", lanes, _INT64(8 * part))):
                    eight = b.shuffle_vector(counts, counts, _NARROW([*range(8 * part, 8 * part + 8)]))
                    w.add_to(slot, w.look_up(xlogx, b.zext(eight, _COUNTS)))

        with cgutils.for_range_slice(b, _INT64(0), cells, r) as (first, _):
            total = cgutils.alloca_once_value(b, _TALLY(None))
            with cgutils.for_range_slice(b, first, b.add(first, r), _INT64(1)) as (cell, _):
                slot = b.gep(w.vectors(tallies, _TALLY), [cell])
                counts = b.load(slot, align=2)
                b.store(_TALLY(None), slot, align=2)
                w.add_to(total, counts)
                add_terms(gained, counts)
            add_terms(lost, b.load(total))
        for part in range(4):
            slot = b.gep(w.vectors(out, _SUMS), [_INT64(part)])
            b.store(b.fsub(b.load(gained[part]), b.load(lost[part])), slot, align=8)

    return types.none(tallies, cells, r, lanes, xlogx, out), generate


def _add_products(_context: Any, chunk: Any, rows: Any, width: Any, first: Any, out: Any) -> Any:
    """out[i, j] += Σ chunk[row, i] · chunk[row, j] for the eight i from `first`, and each j from there on.

    Both are flat, with lines of `width`, which is a multiple of eight.
    """

    def generate(*given: Any) -> None:
        w = _Writer(*given)
        b, (chunk, rows, width, first, out) = w.builder, w.arguments

        def cell(array: Any, line: Any, column: Any, step: int) -> Any:
            return b.gep(array.data, [b.add(b.add(b.mul(line, width), column), _INT64(step))])

        def tile(lines: range, start: Any, steps: range) -> None:
            places = {
                (i, j): b.bitcast(cell(out, b.add(first, _INT64(i)), start, j), _SUMS.as_pointer())
                for i in lines
                for j in steps
            }
            sums = {at: cgutils.alloca_once_value(b, b.load(place, align=8)) for at, place in places.items()}
            with cgutils.for_range(b, rows) as loop:
                for (i, j), slot in sums.items():
                    left = w.spread(b.load(cell(chunk, loop.index, first, i)))
                    right = b.load(b.bitcast(cell(chunk, loop.index, start, j), _SUMS.as_pointer()), align=8)
                    b.store(w.call("llvm.fmuladd.v8f64", _SUMS, left, right, b.load(slot)), slot)
            for at, place in places.items():
                b.store(b.load(sums[at]), place, align=8)

        start = first
        for span in (24, 16, 8) if w.wide else (8,):  # as many sums at a time as the registers hold
            end = b.sub(width, b.urem(b.sub(width, start), _INT64(span)))
            with cgutils.for_range_slice(b, start, end, _INT64(span)) as (column, _):
                for lines in [range(8)] if w.wide else [range(4), range(4, 8)]:
                    tile(lines, column, range(0, span, 8))
            start = end

    return types.none(chunk, rows, width, first, out), generate


@kernel
def to_line(words: np.ndarray) -> int:
    """How many 8-byte items to skip to start on a cache line, so that no load of eight straddles two."""
    return -as_int(words.ctypes.data) % 64 // 8


add_products = cast(Callable[..., None], intrinsic(_add_products))
mark = cast(Callable[..., None], intrinsic(_mark))
add_rows = cast(Callable[..., None], intrinsic(_add_rows))
drain = cast(Callable[..., None], intrinsic(_drain))
count_eight = cast(Callable[..., None], intrinsic(_count_eight))
likelihoods = cast(Callable[..., None], intrinsic(_likelihoods))
