"""Maximum spanning trees, and the mutual information that Chow-Liu weighs them by."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, scan, without_rounding
from bnvar._kernels.jit import as_int, kernel

_TIE = 1e-10


def information(criterion: Criterion) -> np.ndarray:
    """G², or 2 × rows × the mutual information, of every pair. The criterion is the plain likelihood."""
    n = len(criterion.levels)
    found = np.zeros((n, n))
    _pairwise(criterion, np.empty(n + 1, np.int64), np.empty((n + 1, 3)), found)
    return found


@kernel
def _pairwise(criterion: Criterion, candidates: np.ndarray, out: np.ndarray, found: np.ndarray) -> None:
    candidates[0] = NOBODY
    for x in range(len(found)):
        count = len(found) - x
        for i in range(1, count):
            candidates[i] = x + i
        if not criterion.stop[0]:
            scan(criterion, x, candidates, as_int(0), candidates, count, out)
            for i in range(1, count):
                found[x, x + i] = found[x + i, x] = without_rounding(
                    2 * (out[i, 0] - out[0, 0]), criterion.rows
                )


def spanning_forest(
    weights: np.ndarray, order: np.ndarray, allowed: np.ndarray, required: np.ndarray
) -> np.ndarray:
    """The ascending codes of both arcs of each edge, by Prim's algorithm on |weights|.

    Required pairs come first, and weightless ones never. Ties go to the node that is earlier in `order`.
    """
    codes = np.empty(2 * len(order), np.int64)
    codes = codes[: _prim(weights, order, allowed, required, np.zeros((2, len(order))), codes)]
    codes.sort()
    return codes


@kernel
def _prim(
    weights: np.ndarray,
    order: np.ndarray,
    allowed: np.ndarray,
    required: np.ndarray,
    scratch: np.ndarray,
    codes: np.ndarray,
) -> int:
    n, best, partner, most, count = len(order), scratch[0], scratch[1], 0.0, 0
    for _ in range(n):
        at = 0
        while best[np.uint64(order[at])] < most * (1 - _TIE):
            at += 1
        u = order[at]
        if best[u] > 0:
            codes[count], codes[count + 1] = u * n + int(partner[u]), int(partner[u]) * n + u
            count += 2
        best[u], top = -1.0, 0  # a node in the tree is marked so
        for v in range(n):
            offer, held, by = abs(weights[u, v]) * allowed[u, v] + 1e300 * required[u, v], best[v], partner[v]
            if (held >= 0) & (offer > held * (1 + _TIE) + _TIE):
                held, by = offer, float(u)
            best[v], partner[v] = held, by
            top = max(top, as_int(np.float64(held).view(np.int64)))  # as whole numbers, this is vectorised
        most = np.int64(top).view(np.float64)
    return count
