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
    _prim(weights, place, allowed, required, np.zeros(n), np.empty((2, n), np.uint64), tree)
    return tree


@kernel
def _prim(
    weights: np.ndarray,
    place: np.ndarray,
    allowed: np.ndarray,
    required: np.ndarray,
    best: np.ndarray,
    scratch: np.ndarray,
    tree: np.ndarray,
) -> None:
    n, at, outside, partner = len(tree), 0, scratch[0], scratch[1]
    for v in range(n):
        outside[v] = v
    for left in range(n - 1, -1, -1):
        u, source = outside[at], weights[place[outside[at]]]
        if best[u] > 0:
            tree[u, partner[u]] = tree[partner[u], u] = True
        for i in range(at, left):
            outside[np.uint64(i)] = outside[np.uint64(i + 1)]
        bar = -1.0
        for i in range(left):
            v = outside[i]
            offer = 1e300 if required[u, v] else abs(source[np.uint64(place[v])]) * allowed[u, v]
            if offer > best[v] * (1 + 1e-10) + 1e-10:
                best[v], partner[v] = offer, u
            if best[v] > bar:
                at, bar = i, best[v] + 1e-10 * best[v]
