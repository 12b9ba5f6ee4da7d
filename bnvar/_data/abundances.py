"""From counts to the abundances behind them, under a zero-inflated Poisson log-normal model.

A count is Poisson with the mean exp(size of the sample + log abundance), unless it dropped out. Ratios to a
row's total or mean would sum to a constant, and the zeros of a shallow sample would look alike in every
column. Either joins pairs that are unrelated. So sizes and abundances are drawn given the counts, in turn
with a sparse regression of each abundance on the other columns (stochastic EM). It is the sparseness that
tells a larger sample from one in which everything is more abundant.
"""

from __future__ import annotations

from typing import Self

import networkx as nx
import numpy as np
from scipy import special

from bnvar._data.censoring import terms_of
from bnvar._data.column import Column
from bnvar._data.counts import FEWEST
from bnvar._errors import DataError, Option
from bnvar._labels import sort_key
from bnvar._stats.dependence import forward_selection

_PROPOSALS, _MOST_TERMS = 5, 12
_PRECISE = 50  # from this count on, the other columns add next to nothing to what it says
_SWEEPS, _COLUMNS_IN_ALL, _MOST_STARTS, _DRAWS = 4, 75, 6, 4
# The least partial correlation of a term, stage by stage. Weak ones would absorb the errors of the sizes.
_STAGES = (1, 1, 0.5, 0.4, 0.3, 0.22, 0.15, 0.1, 0)


def draw(counted: list[Column], others: list[Column]) -> None:
    """Put log abundances in the place of the counts. A row with no count at all is missing."""
    if len(counted) < FEWEST:
        fault = f" needs at least {FEWEST} columns of counts that vary, to tell the depth from the shares. "
        raise DataError(Option("counts"), fault, "Name them in a list.")
    counted, others = (sorted(some, key=lambda c: sort_key(c.label)) for some in (counted, others))
    counts = np.array([column.values for column in counted])
    rows = np.nansum(counts, axis=0) > 0
    covariates = [term[rows] for column in others for term in terms_of(column, None, series=False)]
    # Few columns say little of the sizes, and a chain may settle on wrong ones. Those need more terms.
    starts = range(min(max(_COLUMNS_IN_ALL // len(counted), 1), _MOST_STARTS))
    chains = (_Chain(counts[:, rows], covariates, start).through(_STAGES) for start in starts)
    chain = min(chains, key=lambda one: sum(map(len, one.terms)))
    # What the counts tell of a column's errors is what its draws have in common.
    errors = np.array([chain.through((0,)).errors for _ in range(_DRAWS)])
    shared = (errors.sum(axis=0) ** 2).sum(axis=1) / (errors**2).sum(axis=(0, 2))
    information = ((shared - 1) / (_DRAWS - 1)).clip(0.02, 1 - 1e-9)
    for j, column in enumerate(counted):
        column.values = np.full(len(rows), np.nan)
        column.values[rows] = np.where(np.isnan(counts[j, rows]), np.nan, chain.x[j].round(6))
        column.information = float(information[j])
        column.remarks += ("counts, taken as log abundances",)


class _Chain:
    """All arrays are column × row. `x` has the log abundances, and then the covariates."""

    def __init__(self, counts: np.ndarray, covariates: list[np.ndarray], start: int) -> None:
        # NumPy never changes the numbers of this generator, so a saved run finds its table again.
        self.random = np.random.RandomState(start)
        self.leaning = np.exp(bool(start) * 1.5 * self.random.standard_normal(len(counts)))
        self.seen, self.counts = ~np.isnan(counts), np.nan_to_num(counts)
        self.sizes = np.log(self.counts.sum(axis=0))
        usual = np.log((self.counts.sum(axis=1) + 0.5) / np.exp(self.sizes).sum())[:, None]
        logs = np.log(self.random.standard_gamma(self.counts.clip(1))) - self.sizes
        guesses = usual - 1 + self.random.standard_normal(counts.shape)
        logs = np.where(self.counts < _PRECISE, logs, np.log(self.counts.clip(1)) - self.sizes)
        self.x = np.vstack([np.where(self.counts > 0, logs, guesses), *covariates])
        self.expected = self.x.copy()
        self.dropout = np.full(len(counts), 0.05)
        self.terms: list[np.ndarray] = []
        self.unrelated: list[np.ndarray] = []  # sets of columns that can be drawn at once

    def through(self, stages: tuple[float, ...]) -> Self:
        for least in stages:
            self._select(least)
            for _ in range(_SWEEPS):
                self._sweep(early=least > 0.45)
        return self

    def _select(self, least: float) -> None:
        """By the expected abundances, as the draws' own noise would hide a relation between rare columns."""
        columns, rows = self.counts.shape
        centred = self.expected - self.expected.mean(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-100)
        r, joined = centred @ centred.T, np.zeros((len(self.x),) * 2, bool)
        chance = -np.expm1(-special.chdtri(1, 0.5 / r.size) / rows)
        for j in range(columns if least < 1 else 0):
            joined[j, forward_selection(r, j, max(least**2, chance), min(_MOST_TERMS, rows // 10))] = True
        self.terms = [np.flatnonzero(own)[: rows // 4] for own in (joined | joined.T)[:columns]]
        colours = nx.greedy_color(nx.Graph(joined[:columns, :columns]))
        self.unrelated = [
            np.flatnonzero([colours[j] == c for j in range(columns)]) for c in set(colours.values())
        ]

    def _sweep(self, *, early: bool) -> None:
        slopes, variances = self._regressions()
        intercepts = (self.x[: len(variances)] - slopes @ self.x).mean(axis=1, keepdims=True)
        for some in self.unrelated:
            self._redraw(some, intercepts[some] + slopes[some] @ self.x, variances[some])
        # While few terms are known, related columns would seem the steadiest, and draw the sizes after them.
        if early:
            variances = variances.clip(np.quantile(variances, 0.75)) * self.leaning
        self.errors = self.x[: len(variances)] - intercepts - slopes @ self.x
        self._shift(self.errors, slopes, variances)

    def _shift(self, errors: np.ndarray, slopes: np.ndarray, variances: np.ndarray) -> None:
        """A larger size and smaller abundances explain the counts above 0 as well. The zeros may object."""
        moved = np.pad(1.0 * (self.counts > 0), [(0, len(self.x) - len(errors)), (0, 0)])
        pull = (1 / variances) @ (moved[: len(errors)] * errors)
        precision = ((1 / variances) @ (moved[: len(errors)] * (1 - slopes @ moved))).clip(0.5)
        shift = pull / precision + self.random.standard_normal(len(self.sizes)) / np.sqrt(precision)
        columns, rows = np.nonzero(self.seen & (self.counts == 0))
        logs, dropout = self.x[columns, rows] + self.sizes[rows], self.dropout[columns]
        odds = np.bincount(rows, _of_zero(logs + shift[rows], dropout) - _of_zero(logs, dropout), len(shift))
        shift *= odds > -self.random.standard_exponential(len(shift))
        self.sizes += shift
        self.x -= moved * shift
        self.expected -= moved * shift

    def _regressions(self) -> tuple[np.ndarray, np.ndarray]:
        """Their slopes and residual variances."""
        rows, covariances = len(self.sizes), np.cov(self.x) + 1e-9 * np.eye(len(self.x))
        slopes, widths = np.zeros((len(self.terms), len(self.x))), np.array([*map(len, self.terms)])
        for width in np.unique(widths[widths > 0]):
            own = np.flatnonzero(widths == width)[:, None]
            terms = np.array([self.terms[j] for j in own[:, 0]])
            among = covariances[terms[:, :, None], terms[:, None]]
            slopes[own, terms] = np.linalg.solve(among, covariances[own, terms][..., None])[..., 0]
        left = covariances.diagonal()[: len(slopes)] - (slopes * covariances[: len(slopes)]).sum(axis=1)
        left = left.clip(1e-6) * rows / (rows - widths)
        return slopes, left + (np.median(left) - left) * 5 / (rows + 5)

    def _redraw(self, some: np.ndarray, means: np.ndarray, variances: np.ndarray) -> None:
        """Each cell takes its own value or one of some proposals, by the likelihood of its count."""
        own, rows = np.nonzero(self.counts[some] < _PRECISE)
        cells, dropout = (some[own], rows), self.dropout[some[own]]
        noise, counts = self.random.standard_normal((_PROPOSALS, len(own))), self.counts[cells]
        values = np.vstack([self.x[cells], means[own, rows] + np.sqrt(variances[own]) * noise])
        logs, zero = values + self.sizes[rows], (counts == 0) & self.seen[cells]
        likelihoods = (counts * logs - np.exp(logs)) * self.seen[cells]
        likelihoods[:, zero] = _of_zero(logs[:, zero], dropout[zero])
        chances = special.softmax(likelihoods, axis=0)
        chosen = (chances.cumsum(axis=0)[:-1] < self.random.random_sample(len(own))).sum(axis=0)
        self.x[cells], self.expected[cells] = (
            values[chosen, np.arange(len(own))],
            (chances * values).sum(axis=0),
        )
        lost = dropout[zero] * (chances[:, zero] * np.exp(-likelihoods[:, zero])).sum(axis=0)
        self.dropout[some] = (np.bincount(own[zero], lost, len(some)) / len(self.sizes)).clip(1e-4, 0.95)


def _of_zero(logs: np.ndarray, dropout: np.ndarray) -> np.ndarray:
    """The log-likelihood of a count of 0, given the logarithm of the Poisson mean."""
    return np.log(dropout + (1 - dropout) * np.exp(-np.exp(logs.clip(max=50))))
