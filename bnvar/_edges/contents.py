"""What an ensemble holds."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bnvar._checks import flag
from bnvar._display import count
from bnvar._edges import indicators
from bnvar._edges.pairs import Pairs
from bnvar._graphs import UNDIRECTED, Graph, Graphs, arrow_of
from bnvar._running.settings import Settings
from bnvar._running.source import Source
from bnvar._stats.moments import Moments
from bnvar.learners._equivalence import cpdags
from bnvar.learners._knowledge import Knowledge


@dataclass(frozen=True, eq=False)
class Contents:
    """The one interface through which files, figures and views read an ensemble. Nothing in it may change."""

    graphs: Graphs
    pairs: Pairs  # W
    knowledge: Knowledge
    settings: Settings | None = None  # None for graphs that the user brought
    seconds: np.ndarray | None = None  # of each replicate
    notes: tuple[str, ...] = ()  # the warnings
    source: Source | None = None  # a file holds a model, but no table

    @cached_property
    def moments(self) -> Moments:
        """Of the indicators of W."""
        return Moments(indicators.present(self.graphs, self.pairs))

    def moments_of(self, directed: bool) -> Moments:
        if not flag("directed", directed):
            return self.moments
        if not self.has_arcs:
            raise ValueError(
                "These graphs are undirected, so they have no directions to vary. Leave out directed=."
            )
        return self._of_arcs

    @property
    def has_arcs(self) -> bool:
        return not len(self.graphs.codes) or bool((self.graphs.marks != UNDIRECTED).any())

    @cached_property
    def _of_arcs(self) -> Moments:
        found = indicators.marks(self.graphs.tossed(), self.pairs)
        found.data = arrow_of(found.data)
        return Moments(found, directed=True)

    @cached_property
    def mean_reversed(self) -> float:
        """Of the edges that two graphs share, those that they direct oppositely."""
        if not self.has_arcs:
            return 0.0
        forward = indicators.forward_shares(self.graphs.tossed(), self.pairs, self.moments.counts)
        return float(2 * np.nansum(self.moments.p**2 * forward * (1 - forward)))

    @cached_property
    def direction(self) -> np.ndarray:
        """For each pair of W, the share of its CPDAGs with source → target, or NaN if it has none."""
        return indicators.forward_shares(cpdags(self.graphs, self.knowledge), self.pairs, self.moments.counts)

    @property
    def origin(self) -> str:
        """How the graphs were made, as a phrase."""
        if (s := self.settings) is None:
            return count(len(self.graphs), "graph")
        return (
            f"{count(len(self.graphs), 'replicate')} of {s.learner_label} on {s._scheme.noun} of "
            f"{s.sample_size:,} rows, seed {s.seed}"
        )

    @property
    def seed(self) -> int | None:
        return None if self.settings is None else self.settings.seed

    @property
    def required(self) -> np.ndarray:
        """For each pair of W, whether knowledge requires it. Such an edge is no finding."""
        at = self.pairs.locate(*np.divmod(np.array(self.knowledge.required, np.int64), self.pairs.n))
        return np.isin(np.arange(len(self.pairs)), at)

    @property
    def oriented_by_knowledge(self) -> np.ndarray:
        """For each pair of W, whether knowledge or the model leaves it one direction only."""
        u, v = self.pairs.ends()
        return self.knowledge._allows(u, v) != self.knowledge._allows(v, u)

    def marks_in(self, graph: Graph) -> np.ndarray:
        """Of each pair of W in another graph's CPDAG, under the same knowledge."""
        return indicators.marks(cpdags(Graphs.of([graph]), self.knowledge), self.pairs).toarray()[0]

    def subset(self, positions: np.ndarray) -> Contents:
        return self.on(self.pairs.subset(positions))

    def on(self, pairs: Pairs) -> Contents:
        return dataclasses.replace(self, pairs=pairs)

    def head(self, m: int) -> Contents:
        seconds = None if self.seconds is None else self.seconds[:m]
        return dataclasses.replace(self, graphs=self.graphs.head(m), seconds=seconds)
