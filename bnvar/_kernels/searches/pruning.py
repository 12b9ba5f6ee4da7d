"""Edges in triangles whose ends some of their neighbours separate.

Where equivalent DAGs score unlike, as with curves, an arc may fit better the wrong way round. The search then
joins the neighbours of its ends to make up for that. Such an edge gains in its family, but not given the
right nodes.
"""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, scan
from bnvar._kernels.jit import as_int, helper, kernel

_MOST_PAIRED = 8  # of more common neighbours than this, only single ones are tried


def separated(criterion: Criterion, joined: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Which of the `tested` pairs gain in neither direction, given up to two of their common neighbours:
    alone, or with the other neighbours of either end. All three matrices are symmetric."""
    found, n = np.zeros_like(joined), len(joined)
    _separate(criterion, joined, tested, np.empty((3, n + 2), np.int64), np.empty((2, 3)), found)
    return found | found.T


@kernel
def _separate(
    criterion: Criterion,
    joined: np.ndarray,
    tested: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
    found: np.ndarray,
) -> None:
    given, common, pair, n = room[0], room[1], room[2], len(joined)
    for u in range(n):
        for v in range(u + 1, n):
            count = 0
            for w in range(n if tested[u, v] and not criterion.stop[0] else 0):
                common[count] = w
                count += joined[u, w] & joined[v, w]
            for end in (-1, u, v):
                size = as_int(0)
                for w in range(n if count and end >= 0 else 0):
                    given[size] = w
                    size += joined[end, w] & (joined[u, w] != joined[v, w]) & (w != u) & (w != v)
                for a in range(-1, count if count and (size or end < 0) else -1):
                    for b in range(-1, max(a, 0) if count <= _MOST_PAIRED else 0):
                        given[size], given[size + 1] = common[max(a, 0)], common[max(b, 0)]
                        k = size + (a >= 0) + (b >= 0)
                        found[u, v] = found[u, v] or not (
                            _gains(criterion, u, v, given, k, pair, out)
                            or _gains(criterion, v, u, given, k, pair, out)
                        )


@helper
def _gains(
    criterion: Criterion, x: int, y: int, given: np.ndarray, k: int, pair: np.ndarray, out: np.ndarray
) -> bool:
    """So many nodes that y may not join them separate nothing."""
    pair[0], pair[1] = NOBODY, y
    scan(criterion, x, given, k, pair, as_int(2), out)
    return out[1, 0] > out[0, 0] or out[1, 0] == -np.inf
