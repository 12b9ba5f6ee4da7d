"""The correlations of a resample, from its cross-products.

Rows are copied a chunk at a time into flat scratch, in which each has `width` numbers, a multiple of eight:

    chunk[row]   | root | root · column 0 | root · column 1 | … | zeros |
    products     the upper triangle of chunkᵀ·chunk, so its first row holds the columns' sums
"""

from __future__ import annotations

import math

import numpy as np

from bnvar._kernels.criteria.methods import EQUAL
from bnvar._kernels.jit import helper, kernel
from bnvar._kernels.vectors.alignment import misalignment
from bnvar._kernels.vectors.products import add_products

_CHUNK = 64  # rows at a time, so that they stay in the nearest cache


def correlations(values: np.ndarray, rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Of the columns of values[rows]. One that is constant there gets zeros, also on the diagonal."""
    return centred_products(values, rows, weights, scaled=True)


def centred_products(
    values: np.ndarray, rows: np.ndarray, weights: np.ndarray | None = None, *, scaled: bool = False
) -> np.ndarray:
    """`weights` are those of the entries of `rows`, and above 0."""
    n = values.shape[1]
    width, found = 8 * (n // 8 + 1), np.empty((n, n))
    times, distinct = np.zeros(len(values)), np.empty(len(rows) + 1, np.uint64)
    room, weights = np.zeros((_CHUNK + width) * width + 7), EQUAL if weights is None else weights
    _correlate(values, rows, weights, times, distinct, width, room, scaled, found)
    return found


@kernel
def _correlate(
    values: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    times: np.ndarray,
    distinct: np.ndarray,
    width: int,
    room: np.ndarray,
    scaled: bool,
    out: np.ndarray,
) -> None:
    """Each row drawn enters once, after a 1, and times the root of all the weight that it was drawn with."""
    chunk, count, total = room[misalignment(room) :], 0, 0.0
    for i in range(len(rows)):
        row, weight = np.uint64(rows[i]), weights[i] if len(weights) else 1.0
        distinct[count], count = row, count + (times[row] == 0)
        times[row], total = times[row] + weight, total + weight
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
    _standardise(products, width, total, scaled, chunk, out)


@helper
def _standardise(
    products: np.ndarray, width: int, rows: float, scaled: bool, scale: np.ndarray, out: np.ndarray
) -> None:
    """`scale` is scratch."""
    sums, share = products[1:], 1 / rows
    for i in range(len(out)):
        spread = products[(i + 1) * (width + 1)] - sums[i] * sums[i] * share
        scale[i] = 0.0 if spread <= 0 else 1 / math.sqrt(spread) if scaled else 1.0
    for i in range(len(out)):
        row, total, own = products[(i + 1) * width + 1 :], sums[i], scale[i]
        for j in range(np.uint64(i), np.uint64(len(out))):
            out[i, j] = out[j, i] = (row[j] - total * sums[j] * share) * (own * scale[j])
