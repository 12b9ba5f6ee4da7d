"""The innermost loops of `criteria.moments`, which draws their arrays, and of the lasso.

They go eight rows at a time, so each rounds its `length` up to a multiple of eight.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from bnvar._kernels.vectors.writer import COUNTS, INT32, INT64, NARROW, SUMS, Writer, vectorised

_HALF = ir.VectorType(ir.DoubleType(), 4)


def _eight(w: Writer, pointer: Any, at: Any, kind: Any = SUMS) -> Any:
    return w.builder.bitcast(w.builder.gep(pointer, [at]), kind.as_pointer())


def _start(w: Writer, matrix: Any, index: Any) -> Any:
    """Of matrix[index]."""
    return w.builder.gep(matrix.data, [w.builder.mul(index, w.builder.extract_value(matrix.shape, 1))])


def _in_eights(w: Writer, length: Any) -> Any:
    return cgutils.for_range_slice(w.builder, INT64(0), length, INT64(8))


def _fetch(w: Writer, out: Any, source: Any, rows: Any, length: Any) -> None:
    """A compiler would use the gather instruction, which is slower."""
    b = w.builder
    with _in_eights(w, length) as (at, _):
        for step in range(8):
            found = b.load(b.gep(source.data, [w.item(rows, at, step)]))
            b.store_atomic(found, b.gep(out.data, [b.add(at, INT64(step))]), "unordered", 8)


@vectorised(_fetch)
def fetch(out: np.ndarray, source: np.ndarray, rows: np.ndarray, length: int) -> None:
    for i in range((length + 7) // 8 * 8):
        out[i] = source[rows[i]]


def _product(w: Writer, out: Any, left: Any, less: Any, right: Any, length: Any) -> None:
    b = w.builder
    with _in_eights(w, length) as (at, _):
        u, v = (b.load(_eight(w, array.data, at), align=8) for array in (left, right))
        b.store(b.fmul(b.fsub(u, w.spread(less)), v), _eight(w, out.data, at), align=8)


@vectorised(_product)
def product(out: np.ndarray, left: np.ndarray, less: float, right: np.ndarray, length: int) -> None:
    for i in range((length + 7) // 8 * 8):
        out[i] = (left[i] - less) * right[i]


def _add_multiple(w: Writer, out: Any, times: Any, source: Any) -> None:
    b = w.builder
    with _in_eights(w, out.nitems) as (at, _):
        old, more = (b.load(_eight(w, array.data, at), align=8) for array in (out, source))
        b.store(
            w.call("llvm.fmuladd.v8f64", SUMS, w.spread(times), more, old), _eight(w, out.data, at), align=8
        )


@vectorised(_add_multiple)
def add_multiple(out: np.ndarray, times: float, source: np.ndarray) -> None:
    for i in range((len(out) + 7) // 8 * 8):
        out[i] += times * source[i]


def _dot(w: Writer, left: Any, right: Any, length: Any) -> Any:
    b = w.builder
    total = cgutils.alloca_once_value(b, SUMS(None))
    with _in_eights(w, length) as (at, _):
        w.add_product(total, *(b.load(_eight(w, array.data, at), align=8) for array in (left, right)))
    found = w.call("llvm.vector.reduce.fadd.v8f64", SUMS.element, SUMS.element(-0.0), b.load(total))
    found.fastmath.add("reassoc")
    return found


@vectorised(_dot, returns=types.float64)
def dot(left: np.ndarray, right: np.ndarray, length: int) -> float:
    total = 0.0
    for i in range((length + 7) // 8 * 8):
        total += left[i] * right[i]
    return total


def _cross(
    w: Writer, out: Any, table: Any, column: Any, origin: Any, rows: Any, chunk: Any, first: Any, n: Any
) -> None:
    b = w.builder
    numbers = [b.add(first, INT64(j)) for j in range(5)]
    less = b.load(_eight(w, _start(w, table, origin), column), align=8)
    slots = [cgutils.alloca_once_value(b, SUMS(None)) for _ in range(5)]
    with cgutils.for_range(b, n) as loop:
        root, *four = (
            w.spread(b.load(b.gep(_start(w, chunk, j), [loop.index]))) for j in [INT64(0), *numbers[:4]]
        )
        cells = b.load(_eight(w, _start(w, table, w.item(rows, loop.index)), column), align=8)
        own = b.fmul(b.fsub(cells, less), root)
        for slot, other in zip(slots, [own, *four], strict=True):
            w.add_product(slot, own, other)
    squares = b.select(cgutils.is_true(b, first), SUMS(None), b.load(slots[0]))
    for j, total in zip([INT64(0), *numbers[1:]], [squares, *map(b.load, slots[1:])], strict=True):
        slot = _eight(w, _start(w, out, j), column)
        b.store(b.fadd(b.load(slot, align=8), total), slot, align=8)


@vectorised(_cross)
def cross(
    out: np.ndarray,
    table: np.ndarray,
    column: int,
    origin: int,
    rows: np.ndarray,
    chunk: np.ndarray,
    first: int,
    n: int,
) -> None:
    """Add the products of eight columns of the table with four of the chunk, and once their squares."""
    for c in range(column, column + 8):
        for i in range(n):
            own = (table[rows[i], c] - table[origin, c]) * chunk[0, i]
            out[0, c] += 0.0 if first else own * own
            for j in range(first, first + 4):
                out[j + 1, c] += own * chunk[j, i]


def _sum_where(w: Writer, cells: Any, products: Any, first: Any, bits: Any, pair: Any, length: Any) -> None:
    b = w.builder
    two = [w.item(pair, INT64(i)) for i in range(2)]
    slots = [cgutils.alloca_once_value(b, SUMS(None)) for _ in range(8)]
    rows = [_start(w, products, b.add(first, INT64(j))) for j in range(4)]
    for together in [(0, 1)] if w.wide else [(0,), (1,)]:  # as many as there are registers for
        with _in_eights(w, length) as (at, _):
            four = [b.load(_eight(w, row, at), align=8) for row in rows]
            for i in together:
                words = b.load(_eight(w, _start(w, bits, b.lshr(two[i], INT64(6))), at, COUNTS), align=8)
                bit = w.spread(b.shl(INT64(1), b.and_(two[i], INT64(63))))
                has = b.icmp_unsigned("!=", b.and_(words, bit), COUNTS(None))
                for slot, one in zip(slots[4 * i :], four, strict=False):
                    w.add_where(slot, has, one)
    sums = [b.load(slot) for slot in slots]
    while len(sums) > 1:  # until item j of the one left is the total of the j-th
        sums = [
            b.fadd(*(b.shuffle_vector(u, v, NARROW([*range(odd, 16, 2)])) for odd in range(2)))
            for u, v in zip(sums[::2], sums[1::2], strict=True)
        ]
    for i, cell in enumerate(two):
        half = b.shuffle_vector(sums[0], sums[0], ir.VectorType(INT32, 4)([*range(4 * i, 4 * i + 4)]))
        slot = _eight(w, _start(w, cells, cell), first, _HALF)
        b.store(b.fadd(b.load(slot, align=8), half), slot, align=8)


@vectorised(_sum_where)
def sum_where(
    cells: np.ndarray, products: np.ndarray, first: int, bits: np.ndarray, pair: np.ndarray, length: int
) -> None:
    """Add four products over the rows of each of two cells: eight sums, which keep the adders busy."""
    for cell in (pair[0], pair[1]):
        for i in range((length + 7) // 8 * 8):
            if bits[cell >> 6, i] >> np.uint64(cell & 63) & np.uint64(1):
                for j in range(first, first + 4):
                    cells[cell, j] += products[j, i]
