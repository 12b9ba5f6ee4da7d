"""The innermost loop of `criteria.correlations`."""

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
