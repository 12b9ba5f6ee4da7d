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
    def drawn(cls, columns: Columns, shown: Graph, random: np.random.Generator) -> HiddenCauses:
        """One behind each edge that the real table has `shown` to have one, and others at random."""
        behind, order = np.full(len(columns), -1), columns.canonical
        for pair in sorted(np.sort(order.argsort()[np.array(shown.ends())], axis=0).T.tolist()):
            if (behind[order[pair]] < 0).all():
                behind[order[pair]] = behind.max() + 1
        free = [i for i in order if behind[i] < 0 and columns.labels[i] not in columns.design.past]
        count = max(len(free) // NODES_FOR_EACH, 1)
        causes = np.arange(count).repeat(random.integers(2, 4, count))[: len(free)]
        behind[random.permutation(np.array(free, int))[: len(causes)]] = behind.max() + 1 + causes
        loadings = np.sqrt(random.uniform(*SHARES, len(order))) * random.choice([-1, 1], len(order))
        return cls(behind, loadings[order.argsort()] * (behind >= 0))

    def mixed_into(self, noise: np.ndarray, nodes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """`noise` has a line of standard normal numbers for each of these nodes, and so has the result."""
        causes, loadings = (
            random.standard_normal((self.behind.max() + 1, noise.shape[1])),
            self.loadings[nodes, None],
        )
        return loadings * causes[self.behind[nodes]] + np.sqrt(1 - loadings**2) * noise

    def joined(self, dag: Graph, passing: np.ndarray | bool) -> Graph:
        """The DAG's pairs, those with one hidden cause, and the ends of u → w ↔ v where `passing` has w and
        v.

        With the ancestors there, these are the pairs that no other nodes separate. With all, they are those
        that a DAG may have to join.
        """
        arcs = dag.possible_parents()
        siblings = (self.behind[:, None] == self.behind) & (self.behind >= 0)
        found = arcs | siblings
        for w, v in np.argwhere(siblings & passing):
            found[:, v] |= arcs[:, w]
        u, v = np.nonzero(np.triu(found | found.T, 1))
        return Graph.of(dag.n, u, v, UNDIRECTED)
