"""A DAG that can hold every distribution of a learned graph, whatever kind of graph that is."""

from __future__ import annotations

import numpy as np


def covering_dag(arcs: np.ndarray, canonical: np.ndarray) -> dict[int, set[int]]:
    """Each node's parents. An undirected edge is given a direction that makes no collider.

    Where there is none, as in a ring of a Markov network, the collider's parents are joined. So the DAG
    claims no independence that the graph does not.
    """
    n = len(canonical)
    before: dict[int, set[int]] = {v: set() for v in canonical.tolist()}
    after: dict[int, set[int]] = {v: set() for v in before}
    for u, v in zip((arcs // n).tolist(), (arcs % n).tolist(), strict=True):
        before[v].add(u)
        after[u].add(v)

    def unjoined(v: int) -> list[tuple[int, int]]:
        either_way = before[v] & after[v]
        return [(a, b) for a in either_way for b in before[v] - before[a] - after[a] - {a}]

    parents = {}
    while before:
        sinks = [v for v in before if after[v] <= before[v]] or [min(before, key=lambda v: len(after[v]))]
        perfect = next((v for v in sinks if not unjoined(v)), None)
        sink = min(sinks, key=lambda v: len(before[v])) if perfect is None else perfect
        for a, b in unjoined(sink):
            for u, v in ((a, b), (b, a)):
                before[v].add(u)
                after[u].add(v)
        parents[sink] = before.pop(sink) | after.pop(sink)
        for u in parents[sink]:
            before[u].discard(sink)
            after[u].discard(sink)
    return parents
