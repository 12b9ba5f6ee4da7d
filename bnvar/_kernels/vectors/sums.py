"""The innermost loops of `moments`. A line holds a number for each row, and is read eight rows at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._kernels.vectors.writer import COUNTS, INT32, INT64, NARROW, SUMS, Writer

_HALF = ir.VectorType(ir.DoubleType(), 4)


def _eight(w: Writer, pointer: Any, at: Any, kind: Any = SUMS) -> Any:
    return w.builder.bitcast(w.builder.gep(pointer, [at]), kind.as_pointer())


def _line(w: Writer, array: Any, number: Any) -> Any:
    return w.builder.gep(array.data, [w.builder.mul(number, w.builder.extract_value(array.shape, 1))])


def _in_eights(w: Writer, length: Any) -> Any:
    return cgutils.for_range_slice(w.builder, INT64(0), length, INT64(8))


def _fetch(_context: Any, line: Any, source: Any, rows: Any, length: Any) -> Any:
    """line[i] = source[rows[i]]. A compiler would use the gather instruction, which is slower."""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (line, source, rows, length) = w.builder, w.arguments
        with _in_eights(w, length) as (at, _):
            for lane in range(8):
                found = b.load(b.gep(source.data, [w.item(rows, at, lane)]))
                b.store_atomic(found, b.gep(line.data, [b.add(at, INT64(lane))]), "unordered", 8)

    return types.none(line, source, rows, length), generate


def _product(_context: Any, line: Any, left: Any, less: Any, right: Any, length: Any) -> Any:
    """line = (left − less) · right"""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (line, left, less, right, length) = w.builder, w.arguments
        with _in_eights(w, length) as (at, _):
            u, v = (b.load(_eight(w, array.data, at), align=8) for array in (left, right))
            b.store(b.fmul(b.fsub(u, w.spread(less)), v), _eight(w, line.data, at), align=8)

    return types.none(line, left, less, right, length), generate


def _dot(_context: Any, left: Any, right: Any, length: Any) -> Any:
    def generate(*given: Any) -> Any:
        w = Writer(*given)
        b, (*arrays, length) = w.builder, w.arguments
        total = cgutils.alloca_once_value(b, SUMS(None))
        with _in_eights(w, length) as (at, _):
            w.add_product(total, *(b.load(_eight(w, array.data, at), align=8) for array in arrays))
        found = w.call("llvm.vector.reduce.fadd.v8f64", SUMS.element, SUMS.element(-0.0), b.load(total))
        found.fastmath.add("reassoc")
        return found

    return types.float64(left, right, length), generate


def _cross(
    _context: Any, out: Any, table: Any, column: Any, origin: Any, rows: Any, lines: Any, first: Any, n: Any
) -> Any:
    """Take eight columns of the table at n rows, less the row `origin` and times lines[0].

    Their products with the four lines j from `first` are added to out[j + 1], and with the first four lines
    their squares to out[0].
    """

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (out, table, column, origin, rows, lines, first, n) = w.builder, w.arguments
        numbers = [b.add(first, INT64(j)) for j in range(5)]
        less = b.load(_eight(w, _line(w, table, origin), column), align=8)
        slots = [cgutils.alloca_once_value(b, SUMS(None)) for _ in range(5)]
        with cgutils.for_range(b, n) as loop:
            root, *four = (
                w.spread(b.load(b.gep(_line(w, lines, j), [loop.index]))) for j in [INT64(0), *numbers[:4]]
            )
            cells = b.load(_eight(w, _line(w, table, w.item(rows, loop.index)), column), align=8)
            own = b.fmul(b.fsub(cells, less), root)
            for slot, other in zip(slots, [own, *four], strict=True):
                w.add_product(slot, own, other)
        squares = b.select(cgutils.is_true(b, first), SUMS(None), b.load(slots[0]))
        for j, total in zip([INT64(0), *numbers[1:]], [squares, *map(b.load, slots[1:])], strict=True):
            slot = _eight(w, _line(w, out, j), column)
            b.store(b.fadd(b.load(slot, align=8), total), slot, align=8)

    return types.none(out, table, column, origin, rows, lines, first, n), generate


def _sum_where(
    _context: Any, cells: Any, terms: Any, first: Any, words: Any, levels: Any, length: Any
) -> Any:
    """cells[level, j] += Σ terms[j, row] over the rows that have that level's bit in `words`.

    It does so for the first two `levels` and the four j from `first`: eight sums, which keep the adders busy.
    """

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (cells, terms, first, words, levels, length) = w.builder, w.arguments

        two = [w.item(levels, INT64(i)) for i in range(2)]
        slots = [cgutils.alloca_once_value(b, SUMS(None)) for _ in range(8)]
        with _in_eights(w, length) as (at, _):
            four = [b.load(_eight(w, _line(w, terms, b.add(first, INT64(j))), at), align=8) for j in range(4)]
            for i, level in enumerate(two):
                marks = b.load(_eight(w, _line(w, words, b.lshr(level, INT64(6))), at, COUNTS), align=8)
                bit = w.spread(b.shl(INT64(1), b.and_(level, INT64(63))))
                has = b.icmp_unsigned("!=", b.and_(marks, bit), COUNTS(None))
                for slot, term in zip(slots[4 * i :], four, strict=False):
                    b.store(b.select(has, b.fadd(b.load(slot), term), b.load(slot)), slot)
        sums = [b.load(slot) for slot in slots]
        while len(sums) > 1:  # until lane j of the one left is the total of the j-th
            sums = [
                b.fadd(*(b.shuffle_vector(u, v, NARROW([*range(odd, 16, 2)])) for odd in range(2)))
                for u, v in zip(sums[::2], sums[1::2], strict=True)
            ]
        for i, level in enumerate(two):
            half = b.shuffle_vector(sums[0], sums[0], ir.VectorType(INT32, 4)([*range(4 * i, 4 * i + 4)]))
            slot = _eight(w, _line(w, cells, level), first, _HALF)
            b.store(b.fadd(b.load(slot, align=8), half), slot, align=8)

    return types.none(cells, terms, first, words, levels, length), generate


fetch = cast(Callable[..., None], intrinsic(_fetch))
product = cast(Callable[..., None], intrinsic(_product))
dot = cast(Callable[..., float], intrinsic(_dot))
cross = cast(Callable[..., None], intrinsic(_cross))
sum_where = cast(Callable[..., None], intrinsic(_sum_where))
