"""Maximum spanning trees, and the mutual information that Chow-Liu weighs them by."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, scan
from bnvar._kernels.criteria.methods import without_rounding
from bnvar._kernels.jit import as_int, kernel

_TIE = 1e-10


def information(criterion: Criterion, *, both_ways: bool = False) -> np.ndarray:
    """Twice what each pair's arc alone adds to the score, or 0. With the plain likelihood that is G², or
    2 × rows × the mutual information. An arc that is impossible is taken the other way.

    With `both_ways` it is the better of the two arcs.
    """
    n = len(criterion.levels)
    found = np.zeros((n, n))
    _pairwise(criterion, both_ways, np.empty(n + 1, np.int64), np.empty((n + 1, 3)), found)
    return found


@kernel
def _pairwise(
    criterion: Criterion, both_ways: bool, candidates: np.ndarray, out: np.ndarray, found: np.ndarray
) -> None:
    candidates[0] = NOBODY
    for x in range(len(found)):
        count = as_int(1)
        for y in range(len(found)):
            candidates[count] = y
            count += (y > x) | (found[x, y] < 0) | (both_ways & (y < x))
        if not criterion.stop[0]:
            scan(criterion, x, candidates, as_int(0), candidates, count, out)
            for i in range(1, count):
                y, gain = candidates[i], without_rounding(2 * (out[i, 0] - out[0, 0]), criterion.rows)
                found[x, y] = found[y, x] = -1 if y > x and out[i, 0] == -np.inf else max(gain, found[x, y])


def spanning_forest(
    weights: np.ndarray, order: np.ndarray, allowed: np.ndarray, required: np.ndarray
) -> np.ndarray:
    """Both arcs of each edge, by Prim's algorithm on |weights|. Node i of the answer is their `order[i]`.

    Required pairs come first, and weightless ones never. Ties go to the node that is earlier in `order`.
    """
    arcs = np.zeros(weights.shape, bool)
    _prim(weights, order, allowed, required, np.zeros((2, len(order))), arcs)
    return arcs


@kernel
def _prim(
    weights: np.ndarray,
    order: np.ndarray,
    allowed: np.ndarray,
    required: np.ndarray,
    scratch: np.ndarray,
    arcs: np.ndarray,
) -> None:
    n, best, partner, most = len(order), scratch[0], scratch[1], 0.0
    for _ in range(n):
        at = 0
        while best[np.uint64(order[at])] < most * (1 - _TIE):
            at += 1
        u = order[at]
        if best[u] > 0:
            arcs[at, int(partner[u])] = arcs[int(partner[u]), at] = True
        best[u], top = -1.0, 0  # a node in the tree is marked so
        for v in range(n):
            offer, link, by = abs(weights[u, v]) * allowed[u, v] + 1e300 * required[u, v], best[v], partner[v]
            if (link >= 0) & (offer > link * (1 + _TIE) + _TIE):
                link, by = offer, float(at)
            best[v], partner[v] = link, by
            top = max(top, as_int(np.float64(link).view(np.int64)))  # as integers, this is vectorised
        most = np.int64(top).view(np.float64)
