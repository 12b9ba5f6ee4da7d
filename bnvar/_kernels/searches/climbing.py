"""Greedy search over DAGs, by adding, removing and reversing arcs: hill climbing, tabu, restarts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, pair_hash, scan
from bnvar._kernels.jit import as_int, copy_matrix, helper, kernel
from bnvar._kernels.searches.dags import Dag, become, can_reverse, descends, empty_dag, gained, lost, toggle
from bnvar._kernels.vectors.references import by_reference

NO_KICKS = np.empty((0, 0, 2), np.int64)
_ADD, _REMOVE, _REVERSE = range(3)
# Rows of `by_node`. After its score come bounds on its gains, which spare `_best_move` most nodes: of any
# addition, of an addition that closes no cycle, and of a removal or reversal.
_SCORE, _ANY, _OPEN, _UNDO = range(4)


@by_reference
class _State(NamedTuple):
    allowed: np.ndarray
    required: np.ndarray
    cap: int
    gain: np.ndarray  # [v, u]: the change of score when u joins or leaves the parents of v; −∞ if it may not
    by_node: np.ndarray
    visited: np.ndarray  # hashes of the latest graphs, the current one first
    candidates: np.ndarray
    out: np.ndarray


def climb(
    criterion: Criterion,
    allowed: np.ndarray,
    required: np.ndarray,
    cap: int,
    tabu: int = 0,
    kicks: np.ndarray = NO_KICKS,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """The arcs of the best DAG found, from the required arcs or from `start`.

    With `tabu`, the search goes on for that many steps past its best graph, and never back to as many latest
    ones. Each row of `kicks` is a restart: random numbers, two for each move away from the best graph.
    """
    n, best = len(allowed), (required if start is None else start).copy()
    gains, visited = (np.zeros((n, n)), np.zeros((4, n))), np.zeros(tabu + 1, np.uint64)
    state = _State(allowed, required, cap, *gains, visited, np.empty(n + 1, np.int64), np.empty((n + 1, 3)))
    _climb(criterion, state, empty_dag(n), kicks, best)
    return best


@kernel
def _climb(criterion: Criterion, s: _State, g: Dag, kicks: np.ndarray, best: np.ndarray) -> None:
    n, tabu = len(best), len(s.visited) - 1
    tolerance, record = 1e-8 + 1e-11 * criterion.rows, -np.inf
    for restart in range(-1, len(kicks)):
        become(g, best)
        if restart >= 0:
            _kick(s, g, kicks[restart])
        for v in range(n):
            _rescore(criterion, s, g, v)
        losses, peak = 0, -np.inf
        while not criterion.stop[0]:
            total = 0.0
            for v in range(n):
                total += s.by_node[_SCORE, v]
            losses, peak = (0, total) if total > peak + tolerance else (losses + 1, peak)
            move, u, v, gain = _best_move(s, g, -1e300 if losses < tabu else 0.0, tolerance)
            if gain <= tolerance and total > record + tolerance:
                record = total
                copy_matrix(g.arcs, best)
            if u < 0:
                break
            for j in range(tabu, 0, -1):
                s.visited[j] = s.visited[j - 1]
            _apply(s, g, move, u, v)
            _rescore(criterion, s, g, v)
            if move == _REVERSE:
                _rescore(criterion, s, g, u)


@helper
def _rescore(criterion: Criterion, s: _State, g: Dag, v: int) -> None:
    """Bring the score, the gains and the bounds of v up to date."""
    parents, degree, gain, candidates, out = g.parents[v], g.degree[v], s.gain[v], s.candidates, s.out
    candidates[0], count = NOBODY, as_int(1)
    for u in range(len(gain)):
        gain[u], candidates[count] = -np.inf, u
        count += s.allowed[u, v] & ~g.arcs[u, v] & (degree < s.cap)
        if g.arcs[v, u]:  # reversing it depends on these gains too
            s.by_node[_UNDO, u] = np.inf
    scan(criterion, v, parents, degree, candidates, count, out)
    score, top, last = out[0, 0], -np.inf, degree - 1
    for i in range(1, count):
        if out[i, 0] > -np.inf:
            gain[candidates[i]] = out[i, 0] - score
            top = max(top, out[i, 0] - score)
    s.by_node[_SCORE, v], s.by_node[_UNDO, v] = score, np.inf
    s.by_node[_ANY, v] = s.by_node[_OPEN, v] = top
    for j in range(degree):
        u = parents[j]
        if not s.required[u, v]:
            parents[j] = parents[last]
            scan(criterion, v, parents, last, candidates, as_int(1), out)
            parents[j], gain[u] = u, out[0, 0] - score


@helper
def _best_move(s: _State, g: Dag, least: float, tolerance: float) -> tuple[int, int, int, float]:
    """Of moves that tie, additions come before removals before reversals, and earlier nodes before later."""
    found, best, n = (0, -1, -1), least, len(g.degree)
    for v in range(n):
        if s.by_node[_OPEN, v] > best + tolerance:
            gains, top = s.gain[v], least
            for u in range(n):
                if gains[u] > min(top, best + tolerance) and not (g.arcs[u, v] | descends(g, u, v)):
                    top = max(top, gains[u])
                    if gains[u] > best + tolerance and _is_new(s, as_int(_ADD), u, v):
                        found, best = (_ADD, u, v), gains[u]
            s.by_node[_OPEN, v] = top
    for move in range(_REMOVE, _REVERSE + 1):
        for v in range(n):
            if s.by_node[_UNDO, v] > best + tolerance:
                top = -np.inf
                for j in range(g.degree[v]):
                    u = g.parents[v, j]
                    removal, reversal = s.gain[v, u], s.gain[v, u] + s.gain[u, v]
                    gain, top = removal if move == _REMOVE else reversal, max(max(top, removal), reversal)
                    if gain > best + tolerance and (move == _REMOVE or can_reverse(g, u, v)):
                        found, best = ((move, u, v), gain) if _is_new(s, move, u, v) else (found, best)
                s.by_node[_UNDO, v] = top
    return found[0], found[1], found[2], best


@helper
def _is_new(s: _State, move: int, u: int, v: int) -> bool:
    """Whether the move leads to no graph just visited."""
    after, new = s.visited[0] ^ _change(move, u, v), True
    for j in range(1, len(s.visited)):
        new &= s.visited[j] != after
    return new


@helper
def _change(move: int, u: int, v: int) -> np.uint64:
    return pair_hash(u, v) ^ (pair_hash(v, u) if move == _REVERSE else np.uint64(0))


@helper
def _apply(s: _State, g: Dag, move: int, u: int, v: int) -> None:
    s.visited[0] ^= _change(move, u, v)
    toggle(g, u, v)
    if move == _ADD:
        gained(g, u, v)
        return
    lost(g, v)
    for w in range(len(g.degree)):
        if w == u or descends(g, u, w):  # an arc into it may no longer close a cycle
            s.by_node[_OPEN, w] = s.by_node[_ANY, w]
    if move == _REVERSE:
        toggle(g, v, u)
        gained(g, v, u)


@helper
def _kick(s: _State, g: Dag, draws: np.ndarray) -> None:
    """Reverse a random arc into each drawn node, or remove it where it cannot be reversed."""
    for i in range(len(draws)):
        v = draws[i, 0] % len(g.degree)
        if g.degree[v]:
            u = g.parents[v, draws[i, 1] % g.degree[v]]
            if not s.required[u, v]:
                turns = s.allowed[v, u] and g.degree[u] < s.cap and can_reverse(g, u, v)
                _apply(s, g, as_int(_REVERSE if turns else _REMOVE), u, v)
