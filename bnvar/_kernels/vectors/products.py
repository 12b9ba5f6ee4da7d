"""The innermost loops of `criteria.correlations` and `criteria.blocks`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.core import cgutils

from bnvar._kernels.vectors.writer import INT64, SUMS, Writer, vectorised


def _add_products(w: Writer, chunk: Any, rows: Any, width: Any, first: Any, out: Any) -> None:
    b = w.builder

    def cell(array: Any, row: Any, column: Any, step: int) -> Any:
        return b.gep(array.data, [b.add(b.add(b.mul(row, width), column), INT64(step))])

    def tile(down: range, start: Any, across: range) -> None:
        places = {
            (i, j): b.bitcast(cell(out, b.add(first, INT64(i)), start, j), SUMS.as_pointer())
            for i in down
            for j in across
        }
        sums = {at: cgutils.alloca_once_value(b, b.load(place, align=8)) for at, place in places.items()}
        with cgutils.for_range(b, rows) as loop:
            for (i, j), slot in sums.items():
                left = w.spread(b.load(cell(chunk, loop.index, first, i)))
                right = b.load(b.bitcast(cell(chunk, loop.index, start, j), SUMS.as_pointer()), align=8)
                w.add_product(slot, left, right)
        for at, place in places.items():
            b.store(b.load(sums[at]), place, align=8)

    start = first
    for span in (24, 16, 8) if w.wide else (8,):  # as many sums at a time as the registers hold
        end = b.sub(width, b.urem(b.sub(width, start), INT64(span)))
        with cgutils.for_range_slice(b, start, end, INT64(span)) as (column, _):
            for down in [range(8)] if w.wide else [range(4), range(4, 8)]:
                tile(down, column, range(0, span, 8))
        start = end


@vectorised(_add_products)
def add_products(chunk: np.ndarray, rows: int, width: int, first: int, out: np.ndarray) -> None:
    """Add eight rows of chunkᵀ·chunk, from column `first` on. Both are flat, and `width` is in eights."""
    for i in range(first, first + 8):
        for j in range(first, width):
            for row in range(rows):
                out[i * width + j] += chunk[row * width + i] * chunk[row * width + j]


def _eliminate_eight(
    w: Writer, work: Any, source: Any, first: Any, end: Any, at: Any, start: Any, target: Any
) -> None:
    b, width = w.builder, w.builder.extract_value(work.shape, 1)

    def cell(row: Any, column: Any) -> Any:
        return b.gep(work.data, [b.add(b.mul(row, width), column)])

    def eight(row: Any) -> Any:
        return b.bitcast(cell(row, start), SUMS.as_pointer())

    left = cgutils.alloca_once_value(b, b.load(eight(source), align=8))
    with cgutils.for_range_slice(b, first, end, INT64(1)) as (line, _):
        weight = b.fmul(b.load(cell(line, at)), b.load(cell(line, b.sub(width, INT64(1)))))
        w.add_product(left, w.spread(b.fneg(weight)), b.load(eight(line), align=8))
    b.store(b.load(left), eight(target), align=8)


@vectorised(_eliminate_eight)
def eliminate_eight(
    work: np.ndarray, source: int, first: int, end: int, at: int, start: int, target: int
) -> None:
    """For eight columns from `start` on: the row `source`, less what some lines of an LDLᵀ factor explain of
    its column `at`, goes to the row `target`. The last column holds the inverse of each line's pivot."""
    for c in range(start, start + 8):
        left = work[source, c]
        for line in range(first, end):
            left -= work[line, at] * work[line, -1] * work[line, c]
        work[target, c] = left
