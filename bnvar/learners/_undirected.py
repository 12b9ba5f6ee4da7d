"""Learners of trees, Markov networks and correlation networks."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
from scipy import special

from bnvar._checks import number
from bnvar._kernels.searches.trees import information, spanning_forest
from bnvar.learners._base import Undirected
from bnvar.learners._evaluation import correlation, criterion_for
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample


@dataclass(frozen=True, kw_only=True, repr=False)
class ChowLiu(Undirected):
    """The spanning tree with the most mutual information (Chow and Liu, 1968)."""

    name, title = "chow-liu", "Chow-Liu tree"

    def __post_init__(self) -> None:
        super().__post_init__()
        if cycles := nx.cycle_basis(nx.Graph(list(self.required))):
            ring = " – ".join(map(repr, [*cycles[0], cycles[0][0]]))
            raise ValueError(
                f"The required edges form the cycle {ring}, which no tree has. Remove one of them."
            )

    def _arcs(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        if resample.table.columns.kind == "continuous":  # the information grows with |r|
            weights = correlation(resample)
        else:
            weights = information(
                criterion_for(replace(resample, order=np.arange(knowledge.n)), "likelihood")
            )
        allowed, required = knowledge.shared_matrices
        if not knowledge.past:
            return spanning_forest(weights, resample.order, allowed, required)
        codes = spanning_forest(weights, resample.order, allowed | allowed.T, required | required.T)
        return codes[allowed.flat[codes]]


@dataclass(frozen=True, kw_only=True, repr=False)
class _FromCorrelations(Undirected):
    kinds = ("continuous",)

    def _edges(self, r: np.ndarray, rows: int) -> np.ndarray:
        """The boolean matrix of edges, from the correlations of two or more columns that vary."""
        raise NotImplementedError

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        r = correlation(resample)
        canonical = resample.table.columns.canonical
        varying = canonical[r.diagonal()[canonical] > 0]
        found = np.zeros(r.shape, bool)
        if len(varying) > 1:
            block = np.ix_(varying, varying)
            found[block] = self._edges(r[block].clip(-1, 1), len(resample.rows))
        allowed, required = knowledge.matrices(resample.order)
        return (found | found.T)[np.ix_(resample.order, resample.order)] & allowed | required


@dataclass(frozen=True, kw_only=True, repr=False)
class GraphicalLasso(_FromCorrelations):
    """The non-zero entries of scikit-learn's graphical lasso on the correlation matrix.

    Without a `penalty` it is √(2 log p / n) for p columns and n rows: about the largest of p correlations of
    noise.
    """

    name, title, _holds_gil = "glasso", "Graphical lasso", True
    _takes_compositions = True
    penalty: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.penalty is not None:
            self._set("penalty", number("penalty", self.penalty, strict=True))

    def _edges(self, r: np.ndarray, rows: int) -> np.ndarray:
        from sklearn.covariance import graphical_lasso

        penalty = self.penalty or math.sqrt(2 * math.log(len(r)) / rows)
        options = {"tol": 1e-3, "enet_tol": 1e-8, "max_iter": 1000}
        try:
            precision = graphical_lasso(r, penalty, **options)[1]
        except FloatingPointError:  # too near singular: penalise the diagonal too, as Friedman et al. do
            precision = graphical_lasso(r + penalty * np.eye(len(r)), penalty, **options)[1]
        return np.abs(precision) > 1e-8


@dataclass(frozen=True, kw_only=True, repr=False)
class Correlation(_FromCorrelations):
    """The pairs whose correlation is significant at the false discovery rate `alpha`.

    With a `threshold`, instead, those whose correlation is at least that large, of either sign.
    """

    name, title = "correlation", "Correlation network"
    alpha: float = 0.05
    threshold: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("alpha", number("alpha", self.alpha, most=1, strict=True))
        if self.threshold is not None:
            self._set("threshold", number("threshold", self.threshold, most=1))

    def _edges(self, r: np.ndarray, rows: int) -> np.ndarray:
        if self.threshold is not None:
            return np.abs(r) >= self.threshold
        return _discoveries(r, self.alpha, freedom=rows - 2)


@dataclass(frozen=True, kw_only=True, repr=False)
class PartialCorrelation(_FromCorrelations):
    """The pairs whose partial correlation, given all other columns, is significant at the rate `alpha`.

    The correlations are first shrunk toward zero (Schäfer and Strimmer, 2005), so there may be more columns
    than rows. Shrinking narrows the null law, so from 20 columns on its width is read from the partial
    correlations themselves, most of which are taken to be noise.
    """

    name, title = "partial-correlation", "Partial correlation"
    _takes_compositions = True
    alpha: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("alpha", number("alpha", self.alpha, most=1, strict=True))

    def _edges(self, r: np.ndarray, rows: int) -> np.ndarray:
        p, pairs = len(r), np.triu_indices(len(r), 1)
        # The intensity is Σ Var(r) / Σ r², with the variance that r has for normal data.
        squares = r[pairs] ** 2
        intensity = np.clip(((1 - squares) ** 2).sum() / (rows - 1) / max(squares.sum(), 1e-300), 1e-6, 1)
        precision = np.linalg.inv((1 - intensity) * r + intensity * np.eye(p))
        scale = np.sqrt(precision.diagonal())
        partial = -precision / np.outer(scale, scale)
        freedom: float = rows - p
        if p >= 20 or freedom < 3:  # under the null, Var(r) = 1 / (freedom + 1)
            spread = np.median(np.abs(partial[pairs])) / special.ndtri(0.75)
            freedom = 1 / max(spread, 1e-6) ** 2 - 1
        return _discoveries(partial, self.alpha, freedom=freedom)


def _discoveries(r: np.ndarray, alpha: float, *, freedom: float) -> np.ndarray:
    """Benjamini and Hochberg's step-up rule on the t-tests of the correlations above the diagonal."""
    squares = np.sort(r[np.triu_indices(len(r), 1)] ** 2)[::-1].clip(0, 1)
    if freedom <= 0:
        return np.zeros(r.shape, bool)
    total = len(squares)
    squares = squares[1 - squares <= special.betaincinv(freedom / 2, 0.5, alpha)]  # the rest have p > alpha
    pvalues = special.betainc(freedom / 2, 0.5, 1 - squares)
    passed = squares[pvalues <= alpha * np.arange(1, len(squares) + 1) / total]
    return np.triu(r**2 >= passed.min(initial=2.0), 1)
