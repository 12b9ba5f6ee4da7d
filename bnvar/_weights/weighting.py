"""The edges of one graph, ready to be weighed on any rows."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bnvar._data.table import Columns, Table
from bnvar._graphs import Graph, Graphs, arrow_of
from bnvar._models.base import Shapes
from bnvar.learners._base import Learner
from bnvar.learners._equivalence import cpdags
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample


def learned_cpdags(learner: Learner, knowledge: Knowledge, *resamples: Resample) -> Graphs:
    return cpdags(Graphs.of([learner._learn(resample, knowledge) for resample in resamples]), knowledge)


@dataclass(frozen=True, eq=False)
class Weighting:
    learner: Learner
    graph: Graph

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each edge, the lower node first."""
        return self.graph.ends()

    @cached_property
    def given(self) -> np.ndarray:
        """Edge × node: what is held fixed when the edge is weighed.

        For an arc, that is the child's other parents. A neighbour that may be one counts if it is joined to
        both ends, and an undirected edge takes both its ends as the child. So equivalent DAGs get the same
        weights. In a Markov network it is every neighbour of either end.
        """
        arcs, (u, v) = self.graph.possible_parents(), self.ends
        markov = self.learner._given != "parents"

        def parents(tail: np.ndarray, head: np.ndarray) -> np.ndarray:
            counted = ~arcs[head] | arcs[tail] | arcs.T[tail] | markov
            return arcs.T[head] & counted & arcs[tail, head, None]

        found, each = parents(u, v) | parents(v, u), np.arange(len(u))
        found[each, u] = found[each, v] = False
        return found

    @property
    def shrunk(self) -> bool:
        """Whether the weights are partial correlations given all other nodes, drawn toward zero."""
        return self.learner._given == "all others"

    def describe_given(self, edge: int, columns: Columns) -> tuple[Hashable, ...] | str:
        if self.shrunk:
            return "all others"
        return () if self.learner._given == "nothing" else tuple(columns.named(self.given[edge]))

    def shapes(self, table: Table) -> Shapes:
        return self.learner._model(table.columns).shapes(table, *self.ends, self.given)

    def raw_weights(self, resample: Resample) -> np.ndarray:
        """An unsigned strength may be below zero here. Rows in which an edge's child was set do not count."""
        if resample.table.regimes is None:
            return self.learner._weigh(resample, *self.ends, self.given)
        (u, v), arrow, found = self.ends, arrow_of(self.graph.marks), np.zeros(len(self.given))
        children = np.array([np.where(arrow > 0, v, u), np.where(arrow < 0, u, v)])
        kinds = np.unique(resample.table.columns.targets[children], axis=1, return_inverse=True)[1].ravel()
        for at in (np.flatnonzero(kinds == kind) for kind in np.unique(kinds)):
            if part := resample._where_free(children[:, at[0]]):
                found[at] = self.learner._weigh(part, u[at], v[at], self.given[at])
        return found

    def weights(self, resample: Resample) -> np.ndarray:
        return self.floored(self.raw_weights(resample), resample.table)

    def floored(self, raw: np.ndarray, table: Table) -> np.ndarray:
        return np.where(self.shapes(table).signed, raw, raw.clip(0))

    def matrix(self, weights: np.ndarray) -> np.ndarray:
        found = np.zeros((self.graph.n, self.graph.n))
        found[self.ends] = weights
        return found + found.T
