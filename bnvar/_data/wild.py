"""Cells that lie absurdly far from the rest of their column: fill values, slips of the unit or the key."""

from __future__ import annotations

import numpy as np

_LEAP = 100


def wild_cells(values: np.ndarray) -> np.ndarray:
    """Those, a tenth at most, that are 100 times as far from the median as any other.

    A long tail thins out gradually, and has no such leap.

    >>> np.flatnonzero(wild_cells(np.array([3.0, 1, 4, 1, 5, 9e36, 2, 6, 5, 3])))
    array([5])
    """
    seen = np.sort(values[~np.isnan(values)])
    if len(seen) < 8:
        return np.zeros(len(values), bool)
    centre = seen[len(seen) // 2]
    most = max(int((seen != centre).sum()) // 10, 1)
    far = np.sort(np.abs(np.r_[seen[: most + 1], seen[-most - 1 :]] - centre))[-most - 1 :]
    leaps = np.flatnonzero((far[1:] / _LEAP > far[:-1]) & (far[:-1] > 0))
    return np.abs(values - centre) > (far[leaps[0]] if len(leaps) else np.inf)


def centres(values: np.ndarray) -> np.ndarray:
    """A typical cell of each column, to measure the others from. Taking a wild one would round them all away.

    It is the first cell, unless that lies far outside the bulk of the column; then it is the median.
    """
    some = np.sort(values[:: max(len(values) // 100, 1)], axis=0)
    low, median, high = np.take_along_axis(
        some, (np.outer([0.1, 0.5, 0.9], (~np.isnan(some)).sum(axis=0) - 1)).round().astype(int), axis=0
    )
    typical = np.abs(values[0] - median) / _LEAP <= high - low
    return np.nan_to_num(np.where(typical, values[0], median))
