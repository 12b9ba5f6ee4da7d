"""Missing values drawn from an additive network, which is learned from the imputed table in turn.

A missing cell takes the value of a donor, one of some rows that span its column, with the chance that the
families of its node and of its children give that value. So a valley stays a valley, where a straight
imputation would fill it in. A search is too slow to do this for every resample: each takes one of a few
completions of the whole table, and its evidence is discounted for the cells that were not seen.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnvar._data.discounts import design_effects
from bnvar._data.table import Table, most_missing, remembered
from bnvar._kernels.criteria import blocks, blockwise
from bnvar._kernels.searches.climbing import NO_KICKS
from bnvar._kernels.searches.orders import search_orders
from bnvar._models import embedding
from bnvar._models.base import bic
from bnvar._models.embedding import Embedding

_DONORS, _KEPT, _PENALTY = 32, 4, 0.75
_LEAST_CHANCE = 0.01  # of a level. A regression of its indicator may give less than none


class _Fit(NamedTuple):
    """The errors of one node are `x @ weights - centre`: one, or one for each level."""

    node: int
    weights: np.ndarray
    centre: np.ndarray
    variance: float


def at_random(table: Table) -> Table:
    """Each missing cell at some quantile of its own column. That weakens every relation a little."""
    random, missing = np.random.default_rng(0), table.missing()
    filled = table.changed(
        codes=table.codes.copy(), values=table.values.copy(), effects=design_effects(table)
    )
    for i in table.columns.canonical:
        cells, absent = filled.cells(i), missing[:, i]
        seen, count = np.sort(cells[~absent]) if not absent.all() else np.zeros(1), absent.sum()
        cells[absent] = random.permutation(seen[(2 * np.arange(count) + 1) * len(seen) // max(2 * count, 1)])
    return filled


@remembered
def completions(table: Table, stop: np.ndarray) -> list[Table]:
    current, missing, random = at_random(table), table.missing(), np.random.default_rng(0)
    embedded = embedding.curved(current)
    embedded = replace(embedded, x=embedded.x.copy())
    found: list[Table] = []
    incomplete = [i for i in table.columns.canonical if 0 < missing[:, i].sum() < len(table)]
    donors = {i: _donors(table, i, np.flatnonzero(~missing[:, i])) for i in incomplete}
    first, kept = (1, 2) if table.nearly_complete else (3 + 12 * most_missing(table) // len(table), _KEPT)
    for turn in range(first + kept):
        if turn < 2 or turn % 2:  # the network soon changes little
            fits = list(_fits(embedded, table, stop))
            involved = [np.bincount(embedded.owners, fit.weights.any(axis=1)) > 0 for fit in fits]
        current = current.changed(codes=current.codes.copy(), values=current.values.copy())
        for i, (rows, logs) in donors.items():
            absent, places = np.flatnonzero(missing[:, i]), np.flatnonzero(embedded.owners == i)
            for fit in (fit for fit, nodes in zip(fits, involved, strict=True) if nodes[i]):
                logs = logs + _log_likelihoods(embedded, current, fit, i, absent, rows)
            chances = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=np.float32).cumsum(axis=1)
            drawn = rows[(chances[:, :-1] < chances[:, -1:] * random.random((len(absent), 1))).sum(axis=1)]
            embedded.x[absent[:, None], places] = embedded.x[drawn[:, None], places]
            current.cells(i)[absent] = current.cells(i)[drawn]
        found = [*found[1 - kept :], current]
        if stop[0]:
            break
    return found


def _donors(table: Table, i: int, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their rows, and the logarithm of the stretch of the column that each stands for."""
    values, first = np.unique(table.cells(i)[seen], return_index=True)
    if not table.columns.continuous[i] or len(values) < 2:
        return seen[first], np.zeros((1, len(first)))
    even, ranks = np.linspace(values[0], values[-1], _DONORS), np.linspace(0, len(values) - 1, _DONORS // 2)
    chosen = np.union1d(values.searchsorted(even), ranks.astype(int))
    return seen[first[chosen]], np.log(np.gradient(values[chosen]))[None]


def _fits(embedded: Embedding, table: Table, stop: np.ndarray) -> Iterator[_Fit]:
    rows, order, n = table.worth()[0], table.columns.canonical, len(table.columns)
    means = np.average(embedded.x, axis=0, weights=table.weights)
    covariances = np.cov(embedded.x.T, bias=True, aweights=table.weights)
    state = blocks.state_for(bic(rows, _PENALTY), covariances, embedded.levels, order, embedded.bends)
    criterion = blockwise.surveying(state, stop)
    anything, cap = ~np.eye(n, dtype=bool), min(max(rows // 20, 1), 10, n)
    arcs = search_orders(criterion, anything, np.zeros_like(anything), cap, NO_KICKS)
    for v, node in enumerate(order):
        parents, own = np.flatnonzero(arcs[:, v]), embedded.places(node)
        taken = blocks.bends_taken(state, v, parents)
        given = np.concatenate([own[:0], *map(embedded.places, order[parents], taken)])
        weights = np.zeros((len(means), len(own)))
        weights[own] = np.eye(len(own))
        among, across = covariances[np.ix_(given, given)], covariances[np.ix_(given, own)]
        weights[given] = -np.linalg.lstsq(among, across)[0]
        variance = float(weights[:, 0] @ covariances @ weights[:, 0])
        yield _Fit(node, weights, means @ weights, max(variance, 1e-12))


def _log_likelihoods(
    embedded: Embedding, table: Table, fit: _Fit, i: int, absent: np.ndarray, donors: np.ndarray
) -> np.ndarray:
    """Absent row × donor: that of the fit's node, if column i has the donor's value."""
    own = (embedded.owners == i)[:, None]
    others = embedded.x[absent] @ (fit.weights * ~own) - fit.centre
    given = embedded.x[donors] @ (fit.weights * own)
    if not embedded.levels[fit.node]:
        return -((others + given.T) ** 2) / (2 * fit.variance)
    # The error of the indicator of a row's level is 1 less the chance of that level.
    level = table.cells(fit.node)[donors[None] if fit.node == i else absent[:, None]]
    errors = others[np.arange(len(absent))[:, None], level] + given[np.arange(len(donors)), level]
    return np.log((1 - errors).clip(_LEAST_CHANCE, 1))
