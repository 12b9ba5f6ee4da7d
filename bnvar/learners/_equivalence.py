"""CPDAGs: of a skeleton with its v-structures, and of finished DAGs."""

from __future__ import annotations

import numpy as np

from bnvar._graphs import BACKWARD, FORWARD, UNDIRECTED, Graphs
from bnvar._kernels.searches.orienting import HIDDEN, OPEN, OUT, Partial, classify, orient
from bnvar.learners._knowledge import Knowledge


def directions(
    joined: np.ndarray, colliders: np.ndarray, allowed: np.ndarray, required: np.ndarray, cap: int
) -> np.ndarray:
    """The arcs of the skeleton `joined`, oriented by knowledge, then colliders, then Meek's rules."""
    n, state = len(joined), joined.astype(np.uint8)
    u, v = joined.nonzero()
    forward, backward = allowed[u, v], allowed[v, u]
    state[u, v] = np.where(forward | backward, OPEN, HIDDEN)
    forced = np.column_stack([u, v])[forward & ~backward]
    if len(forced):
        forced = forced[np.argsort(~required[forced[:, 0], forced[:, 1]], kind="stable")]
    starts, (counts, queue) = u.searchsorted(np.arange(n + 1)), np.zeros((2, n + 1), np.int64)
    orient(Partial(state, starts, v.copy(), counts, queue), forced, colliders, cap)
    if cap == 0:
        return np.zeros_like(joined)
    return (state == OPEN) | (state == OUT)


def cpdags(graphs: Graphs, knowledge: Knowledge) -> Graphs:
    """Each DAG as the CPDAG of those that are Markov equivalent and obey the knowledge. Other graphs stay."""
    n, (u, v), marks = graphs.n, graphs.ends(), graphs.marks
    backward = marks == BACKWARD
    tails, heads, loose = np.where(backward, v, u), np.where(backward, u, v), ~backward & (marks != FORWARD)
    forced = ~knowledge._allows(heads, tails) if knowledge._restricts_arcs else np.zeros(len(u), bool)
    if knowledge.targets:
        forced |= np.take(knowledge.targets, u) != np.take(knowledge.targets, v)
    others = np.empty(2 * np.diff(graphs.starts).max(initial=0), np.int64)
    scratch = Partial(
        np.zeros((n, n), np.uint8), np.empty(n + 2, np.int64), others, *np.zeros((2, n + 1), np.int64)
    )
    directed = ~loose
    classify(scratch, graphs.starts, tails, heads, forced, loose)
    return graphs.marked(np.where(loose & directed, np.int8(UNDIRECTED), marks))
