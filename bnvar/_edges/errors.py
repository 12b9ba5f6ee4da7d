"""The mistakes of an ensemble whose true network is known."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.marks import Votes
from bnvar._graphs import UNDIRECTED, Graph, Graphs


class Truth(NamedTuple):
    ancestors: np.ndarray  # node × node
    edges: Graph  # of the network itself
    joined: Graph  # with those that hidden causes add
    needed: Graph  # and with those that a DAG may need to make up for them
    hidden_causes: bool  # whether an arrowhead allows for them. If not, it claims a cause


class EdgeErrors(NamedTuple):
    """Of the edges that some graph has. The last axis runs over those."""

    p: np.ndarray
    false: np.ndarray
    own: np.ndarray  # neither made by a hidden cause, nor brought in by one and then separated
    support: np.ndarray  # of each claim; 0 for what knowledge settles
    wrong: np.ndarray


def edge_errors(contents: Contents, marked: Graphs, truth: Truth) -> EdgeErrors:
    seen = contents.subset(np.flatnonzero(contents.moments.counts))
    votes, ends = Votes.of(seen, marked), seen.pairs.ends()
    true = Graphs.of([truth.edges, truth.joined, truth.needed])
    real, joined, needed = indicators.present(true, seen.pairs).toarray() > 0
    own = real | ~(joined | (needed & votes.separated))
    u, v = np.where(votes.arrow < 0, ends[::-1], ends)
    causes, reverse = truth.ancestors[u, v], truth.ancestors[v, u]
    wrong = np.array([reverse if truth.hidden_causes else ~causes, ~causes, causes | reverse])
    settled = np.array([seen.oriented_by_knowledge, seen.required, seen.required]) | votes.separated
    return EdgeErrors(seen.moments.p, ~joined, own, votes.support * ~settled, wrong)


def moral(dag: Graph) -> Graph:
    """Its Markov network: the parents of each node are joined too."""
    arcs = dag.possible_parents().astype(np.float32)
    u, v = np.nonzero(np.triu(arcs + arcs.T + arcs @ arcs.T, 1))
    return Graph.of(dag.n, u, v, UNDIRECTED)
