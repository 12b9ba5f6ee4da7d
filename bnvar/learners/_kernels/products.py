"""The correlations of a resample, from its cross-products."""

from __future__ import annotations

import math

import numpy as np

from bnvar._jit import helper, kernel
from bnvar.learners._kernels.lanes import add_products, to_line
from bnvar.learners._kernels.packing import merge

_CHUNK = 64  # rows at a time, so that they stay in the nearest cache


def correlations(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of the columns of values[rows]. One that is constant there gets zeros, also on the diagonal."""
    n = values.shape[1]
    width, found = 8 * (n // 8 + 1), np.empty((n, n))
    times, distinct = np.zeros(len(values), np.uint32), np.empty(len(rows) + 1, np.uint64)
    _correlate(values, rows, times, distinct, width, np.zeros((_CHUNK + width) * width + 7), found)
    return found


@kernel
def _correlate(
    values: np.ndarray,
    rows: np.ndarray,
    times: np.ndarray,
    distinct: np.ndarray,
    width: int,
    room: np.ndarray,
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
            add_products(chunk, len(these), width, first, products)
    _standardise(products, width, len(rows), chunk, out)


@helper
def _standardise(products: np.ndarray, width: int, rows: int, scale: np.ndarray, out: np.ndarray) -> None:
    """`products` is a flat upper triangle whose first line holds the sums. `scale` is scratch."""
    sums = products[1:]
    for i in range(len(out)):
        line, mean = products[(i + 1) * width + 1 :], sums[i] / rows
        spread = line[i] - mean * sums[i]
        scale[i] = 1 / math.sqrt(spread) if spread > 0 else 0.0
    for i in range(len(out)):
        line, mean, own = products[(i + 1) * width + 1 :], sums[i] / rows, scale[i]
        for j in range(np.uint64(i), np.uint64(len(out))):
            out[i, j] = out[j, i] = (line[j] - mean * sums[j]) * (own * scale[j])
