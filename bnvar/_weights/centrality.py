"""The centrality of nodes in a weighted graph, and its stability as cases are dropped."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph, csr_array

from bnvar._data.table import Table
from bnvar._running.job import Job
from bnvar._running.resampling import Subsample
from bnvar._weights.edges import Edges

INDICES = ["strength", "expected_influence", "closeness", "betweenness"]
DROPPED = np.linspace(0.05, 0.75, 10)  # the shares of the cases that bootnet drops


def centralities(weights: np.ndarray) -> np.ndarray:
    """Index × node, from a symmetric matrix. An edge's length is 1 / |weight|.

    Closeness is 1 / Σ distance, times the square of the share of the other nodes that can be reached
    (Wasserman and Faust). Betweenness counts the pairs of other nodes whose shortest path runs through.
    """
    n, lengths = len(weights), csr_array(np.abs(weights))
    lengths.data = 1 / lengths.data
    distance, previous = csgraph.dijkstra(lengths, return_predecessors=True)
    reached = previous >= 0
    total = np.where(reached, distance, 0).sum(axis=1)
    closeness = np.divide((reached.sum(axis=1) / (n - 1)) ** 2, total, out=np.zeros(n), where=total > 0)
    # From each source, the nodes that lie beyond each node, counted from the farthest inward.
    beyond, sources, previous = np.zeros((n, n + 1)), np.arange(n), np.where(reached, previous, n)
    for nodes in np.argsort(-distance, axis=1).T:
        beyond[sources, previous[sources, nodes]] += beyond[sources, nodes] + 1
    betweenness = (beyond[:, :n].sum(axis=0) - beyond.diagonal()) / 2
    return np.array([np.abs(weights).sum(axis=1), weights.sum(axis=1), closeness, betweenness])


@dataclass(frozen=True)
class Dropping(Job):
    """Task b drops a share of the cases, learns again, and gives the centralities."""

    seed: int

    def task(self, origin: Table, b: int, stop: np.ndarray) -> np.ndarray:
        size = round(len(origin) * (1 - DROPPED[b % len(DROPPED)]))
        resample = Subsample().draw(origin, size, self.seed, b, stop)
        edges = Edges.learned(self.learner, self.knowledge, resample)
        return centralities(edges.matrix(edges.weights(resample)))


def agreement(whole: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Task × index: the correlation over the nodes, which is 0 where an index is the same for all."""
    a, b = (x - x.mean(axis=-1, keepdims=True) for x in (whole, parts))
    scale = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return np.divide((a * b).sum(axis=-1), scale, out=np.zeros(scale.shape), where=scale > 1e-20)
