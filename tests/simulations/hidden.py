"""Tables that lack some common causes, and what is true of the columns that they have."""

import itertools
from collections import Counter
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._data.table import Columns
from bnvar._networks.family import Categorical
from bnvar._networks.network import BayesianNetwork
from tests.simulations.truths import reference


class Truth(NamedTuple):
    network: BayesianNetwork  # with the hidden nodes
    seen: list  # labels

    def table(self, rows, seed):
        table = self.network.sample(rows, 1000 + seed)[self.seen]
        return table.loc[:, table.nunique() > 1]

    @property
    def dag(self):
        return nx.relabel_nodes(self.network.graph(), dict(enumerate(self.network.columns.labels)))

    def causes(self):
        dag = self.dag
        return {(u, v) for v in self.seen for u in nx.ancestors(dag, v) if u in self.seen}

    def joined(self):
        """The pairs that no other columns separate. If any set does, so do their ancestors."""
        dag = self.dag
        before = {v: nx.ancestors(dag, v) & {*self.seen} for v in self.seen}
        return {
            frozenset((u, v))
            for u, v in itertools.combinations(self.seen, 2)
            if not nx.is_d_separator(dag, u, v, (before[u] | before[v]) - {u, v})
        }

    def effect(self, cause, outcome):
        """Of a linear network exactly, for one unit. Or else on the risk of the last level, between the first
        and the last, by simulating both interventions."""
        columns, families = self.network.columns, list(self.network.families)
        x, y = map(columns.labels.index, (cause, outcome))
        if columns.kind == "continuous":
            slopes = np.zeros((len(columns), len(columns)))
            for family in families:
                slopes[list(family.continuous), family.node] = family.parameters[0, 1:-1]
            return np.linalg.inv(np.eye(len(columns)) - slopes)[x, y]
        risks = []
        for level in np.eye(columns.levels[x])[[0, -1]]:
            families[x] = Categorical(columns, x, (), (), level[None])
            drawn = BayesianNetwork(columns, tuple(families)).draw(400_000, np.random.default_rng(0))
            risks.append((drawn.cells(y) == columns.levels[y] - 1).mean())
        return risks[1] - risks[0]


def tally(result, truth):
    """How often an assessment's marks make each claim, and how often it is wrong."""
    joined, causes, counts = truth.joined(), truth.causes(), Counter()
    for u, v, mark in result.edges().query("trusted")[["source", "target", "mark"]].to_numpy():
        heads = [pair for pair, end in (((u, v), mark[2]), ((v, u), mark[0])) if end in "<>"]
        claimed = heads if "--" in mark else []
        counts.update(edges=1, heads=len(heads), causes=len(claimed), both=mark == "<->")
        counts["false edges"] += frozenset((u, v)) not in joined
        counts["false heads"] += sum(pair[::-1] in causes for pair in heads)
        counts["false causes"] += sum(pair not in causes for pair in claimed)
    counts["joined"] = len(joined)
    return counts


def random_truth(kind, hidden, children, seed, nodes=25):
    """A sparse DAG, and further roots that each drive some of its nodes."""
    random = np.random.default_rng(seed)
    arcs = np.zeros((hidden + nodes, hidden + nodes), bool)
    arcs[hidden:, hidden:] = np.triu(random.random((nodes, nodes)) < 2.5 / (nodes - 1), 1)
    for h in range(hidden):
        arcs[h, hidden + random.choice(nodes, children, replace=False)] = True
    seen = [f"v{v}" for v in random.permutation(nodes)]
    families, levels = (_linear if kind == "continuous" else _categorical)(arcs, random)
    columns = Columns((*(f"h{h}" for h in range(hidden)), *seen), levels)
    return Truth(BayesianNetwork.of(columns, families), seen)


def _linear(arcs, random):
    """Each node has the variance 1."""
    families, loadings = [], np.eye(len(arcs))
    for v, own in enumerate(arcs.T):
        parents = np.flatnonzero(own)
        slopes = random.uniform(0.4, 1, len(parents)) * random.choice([-1, 1], len(parents))
        loadings[v] += slopes @ loadings[parents]
        spread = np.linalg.norm(loadings[v])
        loadings[v] /= spread
        families.append(((), parents.tolist(), np.r_[0, slopes, 1][None] / spread))
    return families, [None] * len(arcs)


def _categorical(arcs, random):
    """Two or three levels. Each parent's level favours one of the child's."""
    sizes, families = random.integers(2, 4, len(arcs)), []
    for v, own in enumerate(arcs.T):
        parents = np.flatnonzero(own)
        odds = np.zeros((*sizes[parents], sizes[v]))
        for u, level in zip(parents, np.indices(sizes[parents]), strict=True):
            favoured = np.resize(random.permutation(sizes[v]), sizes[u])
            odds += random.uniform(1, 2) * np.eye(sizes[v])[favoured[level]]
        shares = np.exp(odds).reshape(-1, sizes[v])
        families.append((parents.tolist(), (), shares / shares.sum(axis=1, keepdims=True)))
    return families, [pd.Index([*"abc"[:size]]) for size in sizes]


def without_causes(name, hidden, seed):
    """A reference network, less some of the nodes that have two or three children."""
    whole = Truth(reference(name), [*reference(name).columns.labels])
    common = [v for v, children in whole.dag.out_degree if 2 <= children <= 3]
    lacking = {common[i] for i in np.random.default_rng(seed).permutation(len(common))[:hidden]}
    return whole._replace(seen=[v for v in whole.seen if v not in lacking])
