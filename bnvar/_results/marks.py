"""The marks of an assessment's edges: how they were calibrated, and which are drawn."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.marks import Votes
from bnvar._graphs import BOTH_WAYS, FORWARD, HEADED, OPEN, UNDIRECTED, Graph, Graphs, arrow_of, mirrored
from bnvar._stats.marks import Rule
from bnvar.learners._equivalence import cpdags
from bnvar.learners._marking import stated


class Marks(NamedTuple):
    hidden_causes: bool
    rules: tuple[Rule, ...]  # in the order of `CLAIMS`
    of_pags: np.ndarray | None  # of every replicate's edges. None where its CPDAG has them

    def graphs(self, contents: Contents) -> Graphs:
        """The replicates, as PAGs or CPDAGs."""
        if self.of_pags is None:
            return cpdags(contents.graphs, stated(contents.knowledge))
        return contents.graphs.marked(self.of_pags)

    def given(self, contents: Contents) -> np.ndarray:
        """For each pair of W, the marks that knowledge alone gives it. An order in time is no cause."""
        (u, v), knowledge = contents.pairs.ends(), stated(contents.knowledge)
        arrow = knowledge._allows(u, v).astype(int) - knowledge._allows(v, u)
        return self._written(arrow, contents.required)

    def drawn(self, contents: Contents, votes: Votes, best: Graph) -> np.ndarray:
        """For each pair of W. A learned arrowhead must also be in the CPDAG of the table's `best` network.

        That has no place for one beside "<->", so there it need only not have the opposite.
        """
        least = np.array([[rule.support - 1e-9] for rule in self.rules])
        (headed, cause, confounded), (u, v) = votes.support >= least, contents.pairs.ends()
        whole = indicators.marks(cpdags(Graphs.of([best]), stated(contents.knowledge)), contents.pairs)
        beside = np.isin(np.where(votes.arrow > 0, v, u), [u[confounded], v[confounded]])
        headed &= (votes.arrow * arrow_of(whole.toarray()[0]) + beside > 0) & ~contents.oriented_by_knowledge
        given = arrow_of(self.given(contents))
        arrow = np.where(given, given, votes.arrow * headed)
        marks = self._written(arrow, contents.required | (cause & (arrow == votes.arrow)))
        return np.where(confounded & ~contents.required, BOTH_WAYS, marks)

    def _written(self, arrow: np.ndarray, cause: np.ndarray) -> np.ndarray:
        forward = np.where(cause | (not self.hidden_causes), FORWARD, HEADED)
        neither = OPEN if self.hidden_causes else UNDIRECTED
        return np.select([arrow > 0, arrow < 0], [forward, mirrored(forward)], neither)
