"""Many directed graphs on the same nodes, as two flat arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np


@dataclass(frozen=True, eq=False)
class Graphs:
    """Graph b is `arcs[starts[b]:starts[b + 1]]`, ascending. The arc u → v has the code u·n + v.

    An undirected edge is both arcs.
    """

    n: int
    starts: np.ndarray
    arcs: np.ndarray

    @classmethod
    def of(cls, n: int, graphs: Sequence[np.ndarray]) -> Graphs:
        starts = np.cumsum([0, *map(len, graphs)], dtype=np.int64)
        return cls(n, starts, np.concatenate([np.empty(0, np.int64), *graphs]).astype(np.int64, copy=False))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, b: int) -> np.ndarray:
        return self.arcs[self.starts[b] : self.starts[b + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[b] for b in range(len(self)))

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The tail and the head of every arc."""
        codes = self.arcs.astype(np.int32)
        tails = codes // self.n
        return tails, codes - tails * self.n

    def head(self, m: int) -> Graphs:
        return Graphs(self.n, self.starts[: m + 1], self.arcs[: self.starts[m]])

    @property
    def owners(self) -> np.ndarray:
        """The graph that each arc belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))


def to_networkx(nodes: Sequence[Hashable], arcs: np.ndarray) -> nx.DiGraph:
    graph, n = nx.DiGraph(), len(nodes)
    graph.add_nodes_from(nodes)
    graph.add_edges_from((nodes[arc // n], nodes[arc % n]) for arc in arcs.tolist())
    return graph


def from_networkx(graph: nx.Graph, index: Mapping[Hashable, int]) -> np.ndarray:
    """The ascending codes of the arcs. Raises KeyError with any node that `index` lacks."""
    n = len(index)
    ends = np.array([(index[u], index[v]) for u, v in graph.edges()], np.int64).reshape(-1, 2)
    if len(loops := ends[ends[:, 0] == ends[:, 1], 0]):
        raise ValueError(
            f"A graph joins {list(index)[loops[0]]!r} to itself. An edge needs two different nodes."
        )
    return np.unique(ends @ (n, 1) if graph.is_directed() else [ends @ (n, 1), ends @ (1, n)])
