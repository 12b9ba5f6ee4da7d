"""What a table says of the arcs of DAGs, if some common causes may be hidden.

With a hidden cause behind w and v, a DAG needs w → v, and so takes w for a parent. Given w, a parent u of w
then depends on v, and u → v is needed too. So such a pair is separated by fewer of v's parents.

And w → v shows a cause, with nothing hidden behind it, only if some parent of w is seen to reach v through w
alone (Cooper, 1997). That a DAG lacks the arc from that parent is not enough: it may only have been too weak.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, pair_hash, scan
from bnvar._kernels.criteria.memo import Memo, memo_for, slot
from bnvar._kernels.jit import as_int, helper, kernel
from bnvar._kernels.vectors.references import by_reference

SEPARATED, VISIBLE, DOUBTED, INTO_HEAD, INTO_TAIL = 1, 2, 4, 8, 16
"""Of an arc. It is doubted if a separating set must lack its tail. The last two are a collider's
arrowheads."""

_REACHES = 2.0  # the gain in score that shows a parent to reach v
# An edge whose paths cancel looks just like a hidden cause. That is a coincidence, and each triangle gives a
# chance of one. So for each, a dependence must gain this much before its vanishing counts as a sign.
_NO_COINCIDENCE = 20.0


@by_reference
class _Arcs(NamedTuple):
    """Of all the graphs, by graph and then by head."""

    first: np.ndarray  # those into v in graph b start at first[b·n + v]
    tails: np.ndarray
    heads: np.ndarray
    directed: np.ndarray  # or else it stands for an undirected edge
    compelled: np.ndarray  # in the CPDAG
    found: np.ndarray  # the answer
    at: np.ndarray  # node × node: the edge between them in the graph at hand, or −1
    memo: Memo
    given: np.ndarray  # scratch, as are the rest
    pair: np.ndarray
    out: np.ndarray


def examine(
    criterion: Criterion, owners: np.ndarray, ends: np.ndarray, directed: np.ndarray, compelled: np.ndarray
) -> np.ndarray:
    """The flags of each edge. `ends` holds the tails and the heads, and `owners` the graphs' numbers."""
    n = len(criterion.levels)
    order = np.lexsort((ends[1], owners))
    first = (owners * n + ends[1])[order].searchsorted(np.arange((owners.max(initial=0) + 1) * n + 1))
    (tails, heads), found = ends.take(order, axis=1).astype(np.int64), np.zeros(len(order), np.uint8)
    at, memo = np.full((n, n), -1, np.int32), memo_for(max(n, 90))  # the largest, as it serves many graphs
    scratch = np.empty(n, np.int64), np.empty(2, np.int64), np.empty((2, 3))
    _examine(
        criterion, _Arcs(first, tails, heads, directed[order], compelled[order], found, at, memo, *scratch)
    )
    return found[order.argsort()]


@kernel
def _examine(criterion: Criterion, s: _Arcs) -> None:
    n = len(s.at)
    for start in range(0, len(s.first) - 1, n):
        first, triangles = s.first[start : start + n + 1], 0
        for e in range(first[0], first[n]):
            s.at[s.tails[e], s.heads[e]] = s.at[s.heads[e], s.tails[e]] = e
        for e in range(first[0], first[n]):
            for other in range(first[s.heads[e]], e):
                triangles += s.at[s.tails[e], s.tails[other]] >= 0
        for e in range(first[0], first[n]):
            if s.directed[e] and not criterion.stop[0]:
                _separate(criterion, s, first, e, _NO_COINCIDENCE * triangles)
        for e in range(first[0], first[n]):
            if s.compelled[e] and not criterion.stop[0] and _is_visible(criterion, s, first, e):
                s.found[e] |= VISIBLE
        for e in range(first[0], first[n]):
            s.at[s.tails[e], s.heads[e]] = s.at[s.heads[e], s.tails[e]] = -1


@helper
def _other_parents(s: _Arcs, first: np.ndarray, e: int) -> int:
    k = as_int(0)
    for other in range(first[s.heads[e]], first[s.heads[e] + 1]):
        s.given[k] = s.tails[other]
        k += s.directed[other] & (other != e)
    return k


@helper
def _gain(criterion: Criterion, s: _Arcs, v: int, u: int, k: int) -> float:
    """Of u as a parent of v, beside the first k of `given`."""
    key = pair_hash(len(s.at) + v, u)
    for j in range(k):
        key ^= pair_hash(v, s.given[j])
    if s.memo.keys[slot(s.memo, key)] != key:
        s.pair[0], s.pair[1] = NOBODY, u
        scan(criterion, v, s.given, k, s.pair, as_int(2), s.out)
        gain = s.out[1, 0] - s.out[0, 0] if s.out[1, 0] > -np.inf else np.nan
        s.memo.keys[slot(s.memo, key)], s.memo.values[slot(s.memo, key)] = key, gain
    return s.memo.values[slot(s.memo, key)]


@helper
def _swap(s: _Arcs, i: int, j: int) -> None:
    s.given[i], s.given[j] = s.given[j], s.given[i]


@helper
def _separate(criterion: Criterion, s: _Arcs, first: np.ndarray, e: int, strong: float) -> None:
    """Drop the parent that lowers the arc's gain most, until it has none. A parent of both ends stays."""
    u, v = s.tails[e], s.heads[e]
    k = parents = _other_parents(s, first, e)
    gain = _gain(criterion, s, v, u, k)
    while gain > 0:
        best = -1
        for j in range(k):
            link = s.at[u, s.given[j]]
            if link < 0 or not s.compelled[link] or s.tails[link] == u:
                _swap(s, j, k - 1)
                without = _gain(criterion, s, v, u, k - 1)
                _swap(s, j, k - 1)
                if without < gain:
                    best, gain = j, without
        if best < 0:
            return
        k -= 1
        _swap(s, best, k)
    s.found[e] |= SEPARATED * (gain <= 0)
    for j in range(k, parents):
        w = s.given[j]
        if s.at[u, w] >= 0:
            s.found[s.at[w, v]] |= DOUBTED
            _swap(s, j, k)
            if _gain(criterion, s, v, u, k + 1) > strong:
                s.found[s.at[u, w]] |= INTO_HEAD if s.tails[s.at[u, w]] == u else INTO_TAIL
                s.found[s.at[w, v]] |= INTO_TAIL
            _swap(s, j, k)


@helper
def _is_visible(criterion: Criterion, s: _Arcs, first: np.ndarray, e: int) -> bool:
    w, v = s.tails[e], s.heads[e]
    k = _other_parents(s, first, e)
    s.given[k] = w
    for into in range(first[w], first[w + 1]):
        u = s.tails[into]
        if s.compelled[into] and not s.found[into] & SEPARATED and s.at[u, v] < 0:
            left = _gain(criterion, s, v, u, k + 1)
            if left <= _REACHES and _gain(criterion, s, v, u, k) > _REACHES + max(left, 0):
                return True
    return False
