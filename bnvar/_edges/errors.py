"""The mistakes of an ensemble whose true network is known."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs
from bnvar._graphs import Graphs
from bnvar._stats.arrowheads import agreement_of


class Judged(NamedTuple):
    """The edges that some graph has."""

    p: np.ndarray
    false: np.ndarray
    agreement: np.ndarray  # on the direction; 0 where knowledge settles it
    misdirected: np.ndarray  # the majority's arc is not one that every equivalent of the truth has


def judged(held: Contents, truth: Graphs, edges: Graphs | None = None) -> Judged:
    """`edges` are those that count as true, if not the truth's own."""
    seen = np.flatnonzero(held.moments.counts)
    pairs, direction = held.pairs.subset(seen), held.direction[seen]
    true = indicators.directions(truth, pairs, held.knowledge).toarray()[0]
    false = true == 0 if edges is None else indicators.present(edges, pairs).toarray()[0] == 0
    agreement = np.where(settled(held, pairs), 0, agreement_of(direction))
    found = np.where(direction > 0.5, indicators.FORWARD, indicators.BACKWARD)
    return Judged(held.moments.p[seen], false, agreement, found != true)


def settled(held: Contents, pairs: Pairs) -> np.ndarray:
    """Whether knowledge leaves each pair one direction only."""
    u, v = pairs.ends()
    return held.knowledge._allows(u, v) != held.knowledge._allows(v, u)


def moral(dag: Graphs) -> Graphs:
    """Its Markov network: the parents of each node are joined too."""
    arcs = np.zeros((dag.n, dag.n), np.float32)
    arcs.flat[dag.arcs] = 1
    joined = arcs + arcs.T + arcs @ arcs.T
    np.fill_diagonal(joined, 0)
    return Graphs.of(dag.n, [np.flatnonzero(joined)])
