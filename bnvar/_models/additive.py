"""Continuous or mixed columns, each a sum of a curve in each continuous parent and a shift for each level."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np

from bnvar import _limits
from bnvar._data.table import Columns, Table, remembered
from bnvar._errors import DataError, Option
from bnvar._graphs import FORWARD, Graph
from bnvar._kernels.criteria import blocks
from bnvar._kernels.criteria.methods import DG, Method
from bnvar._kernels.searches.orders import search_orders
from bnvar._models import donors, embedding
from bnvar._models.base import Shapes, parameter_cost
from bnvar._models.degenerate import DegenerateGaussian
from bnvar._models.embedding import Embedding
from bnvar._models.imputation import completed
from bnvar._models.sample import Sample
from bnvar._networks.additive import AdditiveFamily
from bnvar._networks.curve import Curve
from bnvar._networks.family import Family, usual_family
from bnvar._stats import dependence, splines
from bnvar._stats.weighted import times_roots

MOST_COLUMNS = _limits.COLUMNS // 2


class Term(NamedTuple):
    """Of two nodes given some others, read the way that fits better."""

    parent: int
    child: int
    bends: dict[int, int]  # that the parent and each given node take
    sign: int  # of a monotone relation between continuous nodes, and else 0


class Additive(DegenerateGaussian):
    description = "an additive Bayesian network with the table's own residuals"
    kinds, scores = ("continuous", "mixed"), {"additive": DG}
    straight = False

    def check(self, columns: Columns) -> None:
        super().check(columns)
        if len(columns) > MOST_COLUMNS:
            said = f"The score 'additive' takes {MOST_COLUMNS:,} columns, not {len(columns):,}. Use "
            raise DataError(said, Option("score", "bic"), ", or drop some.")

    def embedded(self, table: Table) -> Embedding:
        return embedding.curved(table)

    def completions(self, table: Table, stop: np.ndarray, hasty: bool) -> Sequence[Table]:
        return [donors.at_random(table)] if hasty else donors.completions(table, stop)

    def curves(self, table: Table, node: int, parents: Sequence[int]) -> list[Curve]:
        """Of the parents that BIC takes to be curved, on a table without missing values."""
        chosen = table.columns.canonical[np.isin(table.columns.canonical, list(parents))].tolist()
        part = table.arranged([table.columns.labels[i] for i in [*chosen, node]])
        most, order = embedding.most_bends(part), np.arange(len(part.columns))
        sample = replace(Sample._of_all_rows(part), order=order)
        method = Method(DG, sample._size, 1.0, 1.0, parameter_cost(DG, sample._size), np.zeros(1))
        state = self.kernel(sample, method)[1]
        taken = blocks.bends_taken(state, len(chosen), order[:-1])
        return [Curve.of(table, u, bends, most) for u, bends in zip(chosen, taken, strict=True) if bends]

    def fit_family(self, table: Table, node: int, parents: Sequence[int], prior: float = 0) -> Family:
        columns = table.columns
        kind = AdditiveFamily if columns.continuous[node] else usual_family(columns, node, parents)
        curves = self.curves(table, node, parents) if columns.continuous[list(parents)].any() else []
        return kind.fit(table, node, parents, prior, curves)

    def oriented(self, table: Table, graph: Graph) -> Graph:
        """A curve may fit one way only. So the arcs follow the best order that a search among them finds."""
        sample = Sample._of_all_rows(table)
        dag = super().oriented(table, graph)
        allowed = (graph.possible_parents() | dag.possible_parents())[np.ix_(sample.order, sample.order)]
        required = dag.possible_parents()[np.ix_(sample.order, sample.order)] & ~allowed.T
        kicks = sample.random.integers(graph.n, size=(20, 4, 2))
        criterion = self.order_criterion(sample, "additive", 1, 0.5)
        arcs = search_orders(criterion, allowed, required, graph.n, kicks)
        rank = np.argsort(sample.order[list(nx.topological_sort(nx.DiGraph(arcs)))])
        u, v = graph.ends()
        tails, heads = np.where(rank[u] < rank[v], [u, v], [v, u])
        return Graph.of(graph.n, tails, heads, FORWARD)

    def term(self, table: Table, u: int, v: int, given: np.ndarray) -> Term:
        """On the whole table."""
        known, others = _terms(table), np.flatnonzero(given).tolist()
        if (key := (u, v, *others)) not in known:
            complete, canonical = completed(table, self), table.columns.canonical.tolist()
            ends = sorted([u, v], key=canonical.index)
            ways = [self._read_as(complete, a, b, others) for a, b in (ends, ends[::-1])]
            known[key] = max(ways, key=lambda way: way[0])[1]
        return known[key]

    def _read_as(self, table: Table, parent: int, child: int, others: list[int]) -> tuple[float, Term]:
        """With how far the parent's bends raise the score."""
        embedded, parents = self.embedded(table), [parent, *others]
        taken = {curve.node: curve.taken for curve in self.curves(table, child, parents)}
        bends = {u: min(taken.get(u, 0), int(embedded.bends[u])) for u in parents}
        places = [embedded.places(u, bends[u]) for u in parents]
        x, y = embedded.x[:, np.concatenate(places)], embedded.x[:, embedded.places(child)]
        (size, weights), own = table.worth(), len(places[0])
        plain = x - np.average(x, axis=0, weights=weights)
        x, y = (times_roots(one, weights) for one in (plain, y - np.average(y, axis=0, weights=weights)))
        slopes = np.linalg.lstsq(x, y)[0]
        left = max(float(((y - x @ slopes) ** 2).sum()), 1e-300)
        fewer = np.delete(x, slice(own - bends[parent], own), axis=1)
        straight = max(float(((y - fewer @ np.linalg.lstsq(fewer, y)[0]) ** 2).sum()), 1e-300)
        gain = size * math.log(straight / left) - bends[parent] * math.log(size)
        sign = 0
        if table.columns.continuous[[parent, child]].all():
            fitted = (plain[:, :own] @ slopes[:own, 0])[table.cells(parent).argsort()]
            sign = splines.trend(fitted, left / len(x))
        return gain if bends[parent] else 0.0, Term(parent, child, bends, sign)

    def shapes(self, table: Table, u: np.ndarray, v: np.ndarray, given: np.ndarray) -> Shapes:
        found = [self.term(table, *pair) for pair in zip(u.tolist(), v.tolist(), given, strict=True)]
        curved = [one.bends[one.parent] > 0 for one in found]
        return Shapes(np.array(curved, bool), np.array([one.sign != 0 for one in found], bool))

    def weights(self, sample: Sample, u: np.ndarray, v: np.ndarray, given: np.ndarray) -> np.ndarray:
        """A curve's is its partial correlation with the child. Its bends are those of the whole table."""
        covariances, embedded = self.covariances(sample)
        continuous, found = sample.table.columns.continuous, np.zeros(len(u))
        counted = ~(continuous[u] | continuous[v] | (given & continuous).any(axis=1))
        found[counted] = super().weights(sample, u[counted], v[counted], given[counted])
        for i in np.flatnonzero(~counted):
            parent, child, bends, sign = self.term(sample.table, int(u[i]), int(v[i]), given[i])
            parts = [embedded.places(node, k) for node, k in [(child, 0), *bends.items()]]
            parts = [p[covariances[p, p] > 0] for p in parts]
            parts = [p[bool(len(p) and embedded.levels[embedded.owners[p[0]]]) :] for p in parts]
            if len(parts[0]) and len(parts[1]):
                at, straight = np.concatenate(parts), sign != 0 and not bends[parent]
                sizes = len(parts[0]), len(parts[1]), sample._size
                size = dependence.linear(covariances[np.ix_(at, at)], *sizes, signed=straight)
                found[i] = size if straight else size * (sign or 1)
        return found


@remembered
def _terms(table: Table) -> dict[tuple[int, ...], Term]:
    return {}
