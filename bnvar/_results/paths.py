"""What the graphs of an ensemble say beyond single edges."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
from scipy import sparse

from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs
from bnvar._graphs import BACKWARD, FORWARD, Graphs


def connection_probability(contents: Contents, u: Hashable, v: Hashable) -> float:
    i, j, graphs = contents.pairs.number(u), contents.pairs.number(v), contents.graphs
    n, m = graphs.n, len(graphs)
    ends = np.array(graphs.ends()) + graphs.owners * n  # all the graphs side by side, as one
    union = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(m * n, m * n))
    parts = sparse.csgraph.connected_components(union, directed=False)[1].reshape(m, n)
    return float(np.mean(parts[:, i] == parts[:, j]))


def ancestor_probability(graphs: Graphs, pairs: Pairs, u: Hashable, v: Hashable) -> float:
    """By the arcs that have a tail and an arrowhead."""
    (i, j), n, m = np.ravel(pairs.parse("The pair", [(u, v)]).ends()), graphs.n, len(graphs)
    ends = np.array(graphs.ends()) + graphs.owners * n
    start = np.array([np.full(m, m * n), np.arange(m) * n + i])  # one more node leads to u in every graph
    arcs = np.hstack([ends[:, graphs.marks == FORWARD], ends[::-1, graphs.marks == BACKWARD], start])
    union = sparse.csr_array((np.ones(arcs.shape[1], bool), tuple(arcs)), shape=(m * n + 1, m * n + 1))
    found = sparse.csgraph.breadth_first_order(union, m * n, return_predecessors=False)[1:]
    return float(np.count_nonzero(found % n == j) / m)


def blanket_probability(contents: Contents, u: Hashable, v: Hashable) -> float:
    pairs, graphs = contents.pairs, contents.graphs
    joined = indicators.present(graphs, pairs.parse("The pair", [(u, v)])).toarray()[:, 0] > 0
    ends = [pairs.number(u), pairs.number(v)]
    others = np.setdiff1d(np.arange(pairs.n), ends)
    first, second = (
        indicators.marks(graphs, Pairs(pairs.nodes, end * pairs.n + others)) == FORWARD for end in ends
    )
    return float(np.mean(joined | (first.multiply(second).sum(axis=1) > 0)))
