"""Hidden common causes for a surrogate table."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._data.table import Columns
from bnvar._graphs import UNDIRECTED, Graph

NODES_FOR_EACH = 8
SHARES = 0.2, 0.5
"""Of a child's unexplained variance."""


class HiddenCauses(NamedTuple):
    """Each drives two or three nodes, by a part of their random numbers. No node has more than one."""

    behind: np.ndarray  # of each node, or −1
    loadings: np.ndarray

    @classmethod
    def drawn(cls, columns: Columns, random: np.random.Generator) -> HiddenCauses:
        present = [i for i in columns.canonical if columns.labels[i] not in columns.design.past]
        count = max(len(present) // NODES_FOR_EACH, 1)
        causes = np.arange(count).repeat(random.integers(2, 4, count))[: len(present)]
        children = random.permutation(present)[: len(causes)]
        behind, loadings = np.full(len(columns), -1), np.zeros(len(columns))
        behind[children] = causes
        loadings[children] = np.sqrt(random.uniform(*SHARES, len(causes))) * random.choice(
            [-1, 1], len(causes)
        )
        return cls(behind, loadings)

    def mixed_into(self, noise: np.ndarray, nodes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """`noise` has a line of standard normal numbers for each of these nodes, and so has the result."""
        causes, loadings = (
            random.standard_normal((self.behind.max() + 1, noise.shape[1])),
            self.loadings[nodes, None],
        )
        return loadings * causes[self.behind[nodes]] + np.sqrt(1 - loadings**2) * noise

    def joined(self, dag: Graph) -> Graph:
        """The pairs that no other nodes now separate: the DAG's, those with one hidden cause, and the ends of
        u → w ↔ v where w is an ancestor of v."""
        arcs = dag.possible_parents()
        siblings = (self.behind[:, None] == self.behind) & (self.behind >= 0)
        found = arcs | siblings
        for w, v in np.argwhere(siblings & dag.ancestors()):
            found[:, v] |= arcs[:, w]
        u, v = np.nonzero(np.triu(found | found.T, 1))
        return Graph.of(dag.n, u, v, UNDIRECTED)
