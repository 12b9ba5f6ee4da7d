"""One graph for a whole ensemble."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import numpy as np

from bnvar._edges.pairs import Pairs
from bnvar._graphs import FORWARD, SYMBOLS, UNDIRECTED, Graph, arrow_of, mirrored
from bnvar._labels import sort_key
from bnvar._layout import CLEAR
from bnvar.learners._knowledge import Knowledge


@dataclass(frozen=True, eq=False)
class Consensus:
    """Some edges with their marks from source to target."""

    pairs: Pairs
    marks: np.ndarray
    about: dict[str, np.ndarray] = field(default_factory=dict)  # such as each one's "direction"
    hidden_causes: bool | None = None  # None unless the marks are an assessment's, and so speak of causes

    def graph(self, *, only_clear: bool = False) -> Graph:
        """With `only_clear`, a direction counts only if it is drawn, so a near tie makes no v-structure."""
        unclear = only_clear and self.hidden_causes is None and self.about.get("direction", 1) < CLEAR
        return Graph.of(self.pairs.n, *self.pairs.ends(), np.where(unclear, UNDIRECTED, self.marks))

    def to_networkx(self) -> nx.DiGraph:
        graph = nx.empty_graph(self.pairs.nodes, nx.DiGraph)
        for i, ((u, v), arrow) in enumerate(zip(self.pairs.edges(), arrow_of(self.marks), strict=True)):
            about: dict[str, Any] = {name: float(column[i]) for name, column in self.about.items()}
            back = about | ({"direction": 1 - about["direction"]} if "direction" in about else {})
            if self.hidden_causes is not None:
                about["mark"], back["mark"] = SYMBOLS[[self.marks[i], mirrored(self.marks[i])]].tolist()
            if arrow >= 0:
                graph.add_edge(u, v, **about)
            if arrow <= 0:
                graph.add_edge(v, u, **back)
        return graph


def estimated_threshold(p: np.ndarray) -> float:
    """Scutari and Nagarajan's (2013): the quantile of the probabilities at the constant that is nearest to
    their distribution function in L₁.

    That constant is the share of them up to 1/2. It lies at a step, so the side on which Brent's method ends
    decides between two neighbouring probabilities. With R's tolerance it ends where it does in bnlearn.
    """
    from scipy.optimize import minimize_scalar

    knots = np.unique(np.r_[0, p, 1])
    shares = np.sort(p).searchsorted(knots[:-1], "right") / len(p)

    def distance(constant: float) -> float:
        return float(np.diff(knots) @ np.abs(shares - constant))

    found = minimize_scalar(distance, bounds=(0, 1), method="bounded", options={"xatol": 2.0**-13}).x
    return float(np.quantile(p, min([found, 1, 0], key=distance), method="inverted_cdf"))


def marked(pairs: Pairs, marks: np.ndarray, hidden_causes: bool, **about: np.ndarray) -> Consensus:
    """These edges, the most probable first, each turned so that a lone arrowhead is at its target."""
    ends, turned = pairs.ends(), arrow_of(marks) < 0
    u, v = np.where(turned, ends[::-1], ends)
    about["direction"] = np.where(turned, 1 - about["direction"], about["direction"])
    order, marks = np.argsort(-about["probability"], kind="stable"), np.where(turned, mirrored(marks), marks)
    about = {name: column[order] for name, column in about.items()}
    return Consensus(Pairs(pairs.nodes, (u * pairs.n + v)[order]), marks[order], about, hidden_causes)


def consensus(pairs: Pairs, knowledge: Knowledge, votes: np.ndarray, **about: np.ndarray) -> Consensus:
    """Orient these edges: first as knowledge demands, then by majority, the most probable first.

    `votes` is the share for source → target that is to count. A tie stays undirected. So does an edge whose
    arc would close a cycle or pass the cap on parents, unless knowledge rules out its other direction: then
    it is left out.
    """
    u, v = pairs.ends()
    forward, backward = knowledge._allows(u, v), knowledge._allows(v, u)
    forced = forward != backward
    turned = np.where(forced, backward, votes < 0.5)
    u, v, votes = np.where(turned, v, u), np.where(turned, u, v), np.where(turned, 1 - votes, votes)
    about["direction"] = np.where(turned, 1 - about["direction"], about["direction"])
    required = np.isin(u * pairs.n + v, knowledge.required)
    rank = np.argsort(sorted(range(pairs.n), key=lambda i: sort_key(pairs.nodes[i])))
    order = np.lexsort((rank[v], rank[u], -votes.round(12), -about["probability"], ~forced, ~required))
    marks, arcs = np.zeros(len(pairs), np.int8), nx.empty_graph(pairs.n, nx.DiGraph)
    for i in order[(forward | backward)[order]]:
        fits = (votes[i] > 0.5 or forced[i]) and arcs.in_degree[v[i]] < knowledge.cap
        if fits and not nx.has_path(arcs, v[i], u[i]):
            arcs.add_edge(u[i], v[i])
            marks[i] = FORWARD
        elif not forced[i]:
            marks[i] = UNDIRECTED
    kept = order[marks[order] > 0]
    about = {name: column[kept] for name, column in about.items()}
    return Consensus(Pairs(pairs.nodes, (u * pairs.n + v)[kept]), marks[kept], about)
