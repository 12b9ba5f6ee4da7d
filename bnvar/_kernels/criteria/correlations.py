"""The correlations of a resample, from its cross-products."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._kernels.criteria.packing import merge
from bnvar._kernels.jit import helper, kernel
from bnvar._kernels.vectors.writer import INT64, SUMS, Writer, to_line

_CHUNK = 64  # rows at a time, so that they stay in the nearest cache


def correlations(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of the columns of values[rows]. One that is constant there gets zeros, also on the diagonal."""
    return centred_products(values, rows, scaled=True)


def centred_products(values: np.ndarray, rows: np.ndarray, *, scaled: bool = False) -> np.ndarray:
    n = values.shape[1]
    width, found = 8 * (n // 8 + 1), np.empty((n, n))
    times, distinct = np.zeros(len(values), np.uint32), np.empty(len(rows) + 1, np.uint64)
    _correlate(values, rows, times, distinct, width, np.zeros((_CHUNK + width) * width + 7), scaled, found)
    return found


@kernel
def _correlate(
    values: np.ndarray,
    rows: np.ndarray,
    times: np.ndarray,
    distinct: np.ndarray,
    width: int,
    room: np.ndarray,
    scaled: bool,
    out: np.ndarray,
) -> None:
    """Each row drawn enters once, after a 1, and times the root of how often it was drawn."""
    chunk, count = room[to_line(room) :], merge(rows, times, distinct)
    products, origin = chunk[_CHUNK * width :], values[rows[0]]  # less this, a constant is exactly zero
    for start in range(0, count, _CHUNK):
        these = distinct[start : min(start + _CHUNK, count)]
        for i in range(len(these)):
            source, target, root = values[these[i]], chunk[i * width + 1 :], math.sqrt(times[these[i]])
            chunk[i * width] = root
            for j in range(len(origin)):
                target[j] = root * (source[j] - origin[j])
        for first in range(0, width, 8):
            _add_products(chunk, len(these), width, first, products)
    _standardise(products, width, len(rows), scaled, chunk, out)


@helper
def _standardise(
    products: np.ndarray, width: int, rows: int, scaled: bool, scale: np.ndarray, out: np.ndarray
) -> None:
    """`products` is a flat upper triangle whose first line holds the sums. `scale` is scratch."""
    sums, share = products[1:], 1 / rows
    for i in range(len(out)):
        spread = products[(i + 1) * (width + 1)] - sums[i] * sums[i] * share
        scale[i] = 0.0 if spread <= 0 else 1 / math.sqrt(spread) if scaled else 1.0
    for i in range(len(out)):
        line, total, own = products[(i + 1) * width + 1 :], sums[i], scale[i]
        for j in range(np.uint64(i), np.uint64(len(out))):
            out[i, j] = out[j, i] = (line[j] - total * sums[j] * share) * (own * scale[j])


def _products(_context: Any, chunk: Any, rows: Any, width: Any, first: Any, out: Any) -> Any:
    """out[i, j] += Σ chunk[row, i] · chunk[row, j] for the eight i from `first`, and each j from there on.

    Both are flat, with lines of `width`, which is a multiple of eight.
    """

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (chunk, rows, width, first, out) = w.builder, w.arguments

        def cell(array: Any, line: Any, column: Any, step: int) -> Any:
            return b.gep(array.data, [b.add(b.add(b.mul(line, width), column), INT64(step))])

        def tile(lines: range, start: Any, steps: range) -> None:
            places = {
                (i, j): b.bitcast(cell(out, b.add(first, INT64(i)), start, j), SUMS.as_pointer())
                for i in lines
                for j in steps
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
                for lines in [range(8)] if w.wide else [range(4), range(4, 8)]:
                    tile(lines, column, range(0, span, 8))
            start = end

    return types.none(chunk, rows, width, first, out), generate


_add_products = cast(Callable[..., None], intrinsic(_products))
