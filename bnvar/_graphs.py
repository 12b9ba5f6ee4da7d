"""Graphs with a mark at each end of an edge. DAGs, CPDAGs, PAGs and undirected graphs are all of this type.

An edge's `marks` are 4 · (the mark at its first node) + (the mark at its second). networkx, a file and a
learner's answer know only arcs, each with the code u·n + v, and hold an undirected edge as both.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

TAIL, ARROWHEAD, CIRCLE = 1, 2, 3
FORWARD, BACKWARD, UNDIRECTED = 4 * TAIL + ARROWHEAD, 4 * ARROWHEAD + TAIL, 4 * TAIL + TAIL
BOTH_WAYS, OPEN, HEADED = 4 * ARROWHEAD + ARROWHEAD, 4 * CIRCLE + CIRCLE, 4 * CIRCLE + ARROWHEAD
SYMBOLS = np.array(
    ["" if not (m & 3 and m >> 2) else " -<o"[m >> 2] + "-" + " ->o"[m & 3] for m in range(16)]
)
"""As the marks are written, such as "o->"."""
BY_ARCS = np.array([0, FORWARD, BACKWARD, UNDIRECTED])
"""The marks of a pair, at 1 for the arc from its first node plus 2 for the arc from its second."""


def mirrored(marks: np.ndarray) -> np.ndarray:
    """As seen from the other end."""
    return (marks & 3) << 2 | marks >> 2


def arrow_of(marks: np.ndarray) -> np.ndarray:
    """1 for a lone arrowhead at the second node, −1 for one at the first, and otherwise 0."""
    return (marks & 3 == ARROWHEAD).astype(np.int8) - (marks >> 2 == ARROWHEAD)


@dataclass(frozen=True, eq=False)
class _Edges:
    n: int
    codes: np.ndarray  # 16 · (u·n + v) + marks, with u < v, ascending within a graph

    @property
    def marks(self) -> np.ndarray:
        return self.codes.astype(np.int8) & 15

    @property
    def pairs(self) -> np.ndarray:
        return self.codes >> 4

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        pairs = self.codes.astype(np.int32) >> 4
        u = pairs // self.n
        return u, pairs - u * self.n

    def _arcs(self, offsets: np.ndarray | int) -> np.ndarray:
        (u, v), arrow = self.ends(), arrow_of(self.marks)
        forward, backward = offsets + u * self.n + v, offsets + v * self.n + u
        return np.sort(np.concatenate([forward[arrow >= 0], backward[arrow <= 0]]))


def _of_arcs(n: int, arcs: np.ndarray) -> np.ndarray:
    """The codes of the edges. An arc may be offset by a multiple of n², and then so is its pair."""
    u, v = np.divmod(arcs % (n * n), n)
    pairs, own = np.unique(np.where(u < v, arcs, arcs + (v - u) * (n - 1)), return_inverse=True)
    return 16 * pairs + BY_ARCS[np.bincount(own, np.where(u < v, 1, 2), len(pairs)).astype(int)]


class Graph(_Edges):
    @classmethod
    def of(cls, n: int, u: np.ndarray, v: np.ndarray, marks: np.ndarray | int) -> Graph:
        """From edges in any order, and either way round."""
        u, v, marks = (np.asarray(one, np.int64) for one in (u, v, marks))
        return cls(n, np.sort(np.where(u < v, 16 * (u * n + v) + marks, 16 * (v * n + u) + mirrored(marks))))

    @classmethod
    def of_arcs(cls, n: int, arcs: np.ndarray) -> Graph:
        return cls(n, _of_arcs(n, arcs))

    @classmethod
    def of_networkx(cls, graph: nx.Graph, index: Mapping[Hashable, int]) -> Graph:
        return cls.of_arcs(len(index), arcs_of(graph, index))

    def arcs(self) -> np.ndarray:
        """Ascending. A lone arrowhead is one arc, and anything else both."""
        return self._arcs(0).astype(np.int64)

    def possible_parents(self) -> np.ndarray:
        """True at [u, v] if an edge joins them that may point to v. In a DAG, those are the parents."""
        found, (u, v), arrow = np.zeros((self.n, self.n), bool), self.ends(), arrow_of(self.marks)
        found[u, v], found[v, u] = arrow >= 0, arrow <= 0
        return found

    def ancestors(self) -> np.ndarray:
        """Of a DAG: true at [u, v] if a directed path leads from u to v."""
        found = self.possible_parents()
        for w in range(self.n):
            found[found[:, w]] |= found[w]
        return found

    def to_networkx(self, nodes: Sequence[Hashable]) -> nx.DiGraph:
        graph = nx.empty_graph(nodes, nx.DiGraph)
        graph.add_edges_from((nodes[arc // self.n], nodes[arc % self.n]) for arc in self.arcs().tolist())
        return graph


@dataclass(frozen=True, eq=False)
class Graphs(_Edges):
    """Many graphs on the same nodes. The edges of graph b are `codes[starts[b]:starts[b + 1]]`."""

    starts: np.ndarray

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> Graphs:
        codes = [graph.codes for graph in graphs]
        return cls(graphs[0].n, np.concatenate(codes), np.cumsum([0, *map(len, codes)], dtype=np.int64))

    @classmethod
    def of_arcs(cls, n: int, starts: np.ndarray, arcs: np.ndarray) -> Graphs:
        offsets = np.arange(len(starts)) * n * n
        codes = _of_arcs(n, offsets[:-1].repeat(np.diff(starts)) + arcs)
        return cls(n, codes % (16 * n * n), codes.searchsorted(16 * offsets))

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and the arcs that `of_arcs` takes."""
        arcs = self._arcs(self.owners * self.n**2)
        return arcs.searchsorted(np.arange(len(self.starts)) * self.n**2), arcs % self.n**2

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, b: int) -> Graph:
        return Graph(self.n, self.codes[self.starts[b] : self.starts[b + 1]])

    def __iter__(self) -> Iterator[Graph]:
        return (self[b] for b in range(len(self)))

    def head(self, m: int) -> Graphs:
        return Graphs(self.n, self.codes[: self.starts[m]], self.starts[: m + 1])

    def union(self) -> Graph:
        """Every edge that any has. It is directed where all that have it direct it alike."""
        codes = np.unique(self.codes)
        pairs, first, kinds = np.unique(codes >> 4, return_index=True, return_counts=True)
        return Graph(self.n, np.where(kinds > 1, 16 * pairs + UNDIRECTED, codes[first]))

    def marked(self, marks: np.ndarray) -> Graphs:
        """The same adjacencies, with other marks. One that is given none is no edge of its graph."""
        return Graphs(self.n, self.codes & ~15 | marks, self.starts)

    def tossed(self) -> Graphs:
        """With each undirected edge directed by a random order of its graph's nodes, the same each time."""
        if not (undirected := self.marks == UNDIRECTED).any():
            return self
        rank, (u, v) = np.random.default_rng(0).random((len(self), self.n), np.float32), self.ends()
        forward = rank[self.owners, u] < rank[self.owners, v]
        return self.marked(np.where(undirected, np.where(forward, FORWARD, BACKWARD), self.marks))

    @property
    def owners(self) -> np.ndarray:
        """The graph that each edge belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))


def arcs_of(graph: nx.Graph, index: Mapping[Hashable, int]) -> np.ndarray:
    """The ascending codes of the arcs. Raises KeyError with any node that `index` lacks."""
    n = len(index)
    ends = np.array([(index[u], index[v]) for u, v in graph.edges()], np.int64).reshape(-1, 2)
    if len(loops := ends[ends[:, 0] == ends[:, 1], 0]):
        raise ValueError(
            f"A graph joins {list(index)[loops[0]]!r} to itself. An edge needs two different nodes."
        )
    return np.unique(ends @ (n, 1) if graph.is_directed() else [ends @ (n, 1), ends @ (1, n)])
