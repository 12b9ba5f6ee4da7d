"""An ensemble's graphs, its pairs, and their first two moments."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import choice, number, whole
from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Edge, Pairs
from bnvar._graphs import to_networkx
from bnvar._results.consensus import consensus
from bnvar._results.variability import Variability, variability_of
from bnvar._stats import moments
from bnvar._stats.intervals import wilson


@dataclass(frozen=True, eq=False, repr=False)
class EdgeSample:
    _contents: Contents

    def __len__(self) -> int:
        return len(self._contents.graphs)

    @property
    def nodes(self) -> list[Hashable]:
        return list(self._pairs.nodes)

    @property
    def pairs(self) -> list[Edge]:
        """W, in the order of `edges()`."""
        return self._pairs.edges()

    @property
    def k(self) -> int:
        """The number of pairs in W."""
        return len(self._pairs)

    @property
    def _pairs(self) -> Pairs:
        return self._contents.pairs

    @property
    def _moments(self) -> moments.Moments:
        return self._contents.moments

    def _on(self, pairs: Pairs) -> Self:
        return type(self)(self._contents.on(pairs))

    def graph(self, b: int) -> nx.DiGraph:
        """One replicate as its learner returned it, whatever W is. An undirected edge is both arcs.

        Parameters
        ----------
        b : int
            Its number, from 0.
        """
        b = whole("b", b, least=-len(self), most=len(self) - 1) % len(self)
        return to_networkx(self._pairs.nodes, self._contents.graphs[b])

    def head(self, m: int) -> Self:
        """The ensemble of the first replicates.

        Parameters
        ----------
        m : int
            How many.
        """
        m = whole("m", m, most=len(self))
        return self if m == len(self) else type(self)(self._contents.head(m))

    def select(self, edges: Any) -> Self:
        """The same graphs on another W.

        Parameters
        ----------
        edges : list of pairs, "observed" or "varying"
            The words keep the edges with p > 0, and with 0 < p < 1.
        """
        if not isinstance(edges, str):
            pairs = self._pairs.parse("edges", edges, repeats=False)
        elif choice("edges", edges, ["observed", "varying"]) == "varying":
            pairs = self._pairs.subset(self._moments.varying)
        else:
            pairs = self._pairs.subset(np.flatnonzero(self._moments.counts))
        if not len(pairs):
            why = f"No edge is {edges}" if isinstance(edges, str) else "edges is empty"
            raise ValueError(f"{why}, so there is nothing to select. W needs at least one pair.")
        return self._on(pairs)

    def edges(self) -> pd.DataFrame:
        """A row for each pair of W.

        `lower` and `upper` are Wilson's 95% interval for Monte Carlo error. `direction` is, among the graphs
        with the edge, the share with source → target in the equivalence class; an undirected edge counts
        half.
        """
        lower, upper = wilson(self._moments.counts, len(self))
        return self._pairs.frame(
            probability=self._moments.p, lower=lower, upper=upper, direction=self._contents.direction
        )

    def indicators(self) -> pd.DataFrame:
        """X, replicate × pair: 1 where the graph has the edge."""
        _limits.require_dense(len(self), self.k, "The table of indicators")
        found = self._moments.x.astype(np.int64).toarray()
        return pd.DataFrame(found, columns=self._pairs.index(), copy=False).rename_axis("replicate")

    def _sigma(self) -> np.ndarray:
        _limits.require_dense(self.k, self.k, "Σ")
        s = self._moments
        if 4 * len(s.varying) > self.k:  # a copy of their block would be large beside the result
            return moments.covariance(s.x)
        sigma = np.zeros((self.k, self.k))
        sigma[np.ix_(s.varying, s.varying)] = moments.covariance(s.x[:, s.varying])
        return sigma

    def covariance(self) -> pd.DataFrame:
        """Σ, with σ_ij = p_ij − p_i p_j."""
        return pd.DataFrame(self._sigma(), self._pairs.index(), self._pairs.index(), copy=False)

    def correlation(self) -> pd.DataFrame:
        """σ_ij / √(σ_ii σ_jj), which is NaN for an edge that never varies."""
        found = moments.correlation(self._sigma(), overwrite=True)
        return pd.DataFrame(found, self._pairs.index(), self._pairs.index(), copy=False)

    def probability(self, edges: Any) -> float:
        """The share of graphs that hold every one of these edges.

        Parameters
        ----------
        edges : list of pairs
            Each either way round.
        """
        pairs = self._pairs.parse("edges", edges)
        return float(np.mean(np.diff(indicators.present(self._contents.graphs, pairs).indptr) == len(pairs)))

    def adjacency(self, *, directed: bool = False) -> pd.DataFrame:
        """Node × node probabilities, NaN outside W.

        Parameters
        ----------
        directed : bool
            Whether to split each probability between its two arcs.
        """
        n, p, (u, v) = self._pairs.n, self._moments.p, self._pairs.ends()
        matrix = np.where(np.eye(n), 0.0, np.nan)
        forward = p * np.nan_to_num(self._contents.direction) if directed else p
        matrix[u, v], matrix[v, u] = forward, p - forward if directed else p
        return pd.DataFrame(matrix, self._pairs.names.rename("source"), self._pairs.names.rename("target"))

    def variability(self) -> Variability:
        """Total variance, generalized variance and the Frobenius norm, with intervals."""
        return self._variability

    @cached_property
    def _variability(self) -> Variability:
        return variability_of(self._moments)

    def consensus(self, threshold: float = 0.5) -> nx.DiGraph:
        """The probable edges as one graph, whose one-way arcs form no cycle and obey the knowledge.

        A probable edge need not be true: `assess` finds those that can be trusted.

        Parameters
        ----------
        threshold : float
            An edge is kept if its probability is above this.
        """
        p = self._moments.p
        kept = np.flatnonzero(p > number("threshold", threshold, most=1))
        return consensus(
            self._pairs.subset(kept),
            p[kept],
            self._contents.direction[kept],
            self._contents.knowledge,
        )


def contents(ensemble: EdgeSample) -> Contents:
    """How the rest of the package reads an ensemble."""
    return ensemble._contents
