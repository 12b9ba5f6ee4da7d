"""From a learner's matrix to the form in which graphs are kept."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.jit import brief


def arc_codes(arcs: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The ascending codes u·n + v, where node i of the matrix is node order[i] of the table."""
    codes = np.empty(np.count_nonzero(arcs) + 1, np.int64)
    _list(np.ascontiguousarray(arcs, bool), order, np.empty_like(order), codes)
    return codes[:-1]


@brief
def _list(arcs: np.ndarray, order: np.ndarray, place: np.ndarray, codes: np.ndarray) -> None:
    n, count = len(order), np.uint64(0)
    for u in range(n):
        place[order[u]] = u
    for u in range(n):
        row = arcs[place[u]]
        for v in range(n):
            codes[count] = u * n + v
            count += np.uint64(row[np.uint64(place[v])])
