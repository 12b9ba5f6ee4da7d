"""Maximum spanning trees, and the mutual information that Chow-Liu weighs them by."""

from __future__ import annotations

import numpy as np

from bnvar._jit import as_int, kernel
from bnvar.learners._kernels.evidence import NOBODY, Evidence, scan, without_rounding


def information(ev: Evidence) -> np.ndarray:
    """G², or 2 × rows × the mutual information, of every pair. The criterion is the plain likelihood."""
    n = len(ev.levels)
    found = np.zeros((n, n))
    _pairwise(ev, np.empty(n + 1, np.int64), np.empty((n + 1, 3)), found)
    return found


@kernel
def _pairwise(ev: Evidence, candidates: np.ndarray, out: np.ndarray, found: np.ndarray) -> None:
    for x in range(len(found)):
        candidates[0], count = NOBODY, as_int(1)
        for y in range(len(found)):
            candidates[count] = y
            count += ev.place[y] > ev.place[x]  # neighbours in memory are counted together
        if not ev.stop[0]:
            scan(ev, x, candidates, as_int(0), candidates, count, out)
            for i in range(1, count):
                gain = without_rounding(2 * (out[i, 0] - out[0, 0]), ev.rows)
                found[x, candidates[i]] = found[candidates[i], x] = gain


def spanning_forest(
    weights: np.ndarray, place: np.ndarray, allowed: np.ndarray, required: np.ndarray
) -> np.ndarray:
    """Prim's algorithm on |weights[place[u], place[v]]|. Required pairs come first; weightless ones never."""
    n = len(place)
    tree = np.zeros((n, n), bool)
    _prim(weights, place, allowed, required, np.zeros((3, n)), tree)
    return tree


@kernel
def _prim(
    weights: np.ndarray,
    place: np.ndarray,
    allowed: np.ndarray,
    required: np.ndarray,
    scratch: np.ndarray,
    tree: np.ndarray,
) -> None:
    n, u, best, partner, offers = len(tree), 0, scratch[0], scratch[1], scratch[2]
    for _ in range(n):
        if best[u] > 0:
            tree[u, int(partner[u])] = tree[int(partner[u]), u] = True
        best[u], source = -1.0, weights[place[u]]  # which marks the nodes in the tree
        for v in range(n):
            offers[v] = abs(source[np.uint64(place[v])])
        for v in range(n):
            offer = 1e300 if required[u, v] else offers[v] * allowed[u, v]
            better = (best[v] >= 0) & (offer > best[v] * (1 + 1e-10) + 1e-10)
            best[v], partner[v] = offer if better else best[v], u if better else partner[v]
        bar = -0.5
        for v in range(n):
            if best[v] > bar:
                u, bar = v, best[v] + 1e-10 * best[v]
