"""Parameters for a DAG, by maximum likelihood."""

from __future__ import annotations

import math

import numpy as np

from bnvar import _limits
from bnvar._data.table import Table
from bnvar._errors import DataError
from bnvar._model.family import Family
from bnvar._model.network import Network

_NEVER = -1e6  # the log-odds of a level that no row has


def fit(table: Table, arcs: np.ndarray) -> Network:
    """A configuration of parents with too few rows to fit gets the fit of all rows together."""
    n = len(table.columns)
    return Network(table.columns, [fit_family(table, v, arcs[arcs % n == v] // n) for v in range(n)])


def fit_family(table: Table, v: int, given: np.ndarray, prior: float = 0) -> Family:
    """`prior` rows are spread over the cells of a table of counts, so that no event is impossible."""
    columns = table.columns
    parents = columns.canonical[np.isin(columns.canonical, given)].tolist()
    discrete = tuple(u for u in parents if columns.levels[u])
    continuous = tuple(u for u in parents if not columns.levels[u])
    levels, sizes = int(columns.levels[v]), columns.levels[list(discrete)].tolist()
    configurations = math.prod(sizes)
    if configurations * max(levels, 2) > _limits.DENSE_CELLS // 10:
        raise DataError(
            f"The parents of {columns.labels[v]!r} have {configurations:,} configurations, too many for a "
            "table of probabilities. Give it fewer parents, for instance with max_parents."
        )
    state = np.zeros(len(table), np.int64)
    for u in discrete:
        state = state * columns.levels[u] + table.codes[columns.place[u]]
    if not levels:
        fitted = _regressions(table.values[:, columns.place[[*continuous, v]]], state, configurations)
    elif continuous:
        measured = table.values[:, columns.place[list(continuous)]]
        fitted = _logistic(table.codes[columns.place[v]], levels, measured, state, sizes)
    else:
        cells = np.bincount(state * levels + table.codes[columns.place[v]], None, configurations * levels)
        fitted = _frequencies(cells.reshape(configurations, levels), prior)
    return Family(discrete, continuous, fitted)


def _frequencies(counts: np.ndarray, prior: float) -> np.ndarray:
    counts = np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0)) + prior / counts.size
    return counts / counts.sum(axis=1, keepdims=True)


def _logistic(
    own: np.ndarray, levels: int, measured: np.ndarray, state: np.ndarray, sizes: list[int]
) -> np.ndarray:
    """A multinomial logistic regression, in which each discrete parent shifts the intercepts.

    A slight ridge keeps it finite where a measurement separates the levels.
    """
    from sklearn.linear_model import LogisticRegression

    configurations, k = math.prod(sizes), measured.shape[1]
    states = np.indices(sizes).reshape(len(sizes), configurations)
    dummies = np.hstack([np.empty((configurations, 0)), *map(_one_hot, states, sizes)])
    means, scales = measured.mean(axis=0), measured.std(axis=0)
    scales[scales == 0] = 1
    seen, fitted = np.unique(own), np.zeros((configurations, levels, k + 1))
    fitted[:, np.setdiff1d(np.arange(levels), seen), 0] = _NEVER
    if len(seen) > 1:
        model = LogisticRegression(C=100, solver="newton-cg")
        model.fit(np.hstack([(measured - means) / scales, dummies[state]]), own)
        slopes, moved = model.coef_[:, :k] / scales, seen[-len(model.coef_) :]  # of two levels, the second
        fitted[:, moved, 0] = model.intercept_ - slopes @ means + dummies @ model.coef_[:, k:].T
        fitted[:, moved, 1:] = slopes
    return fitted.reshape(configurations, -1)


def _one_hot(codes: np.ndarray, levels: int) -> np.ndarray:
    return codes[:, None] == np.arange(levels)


def _regressions(values: np.ndarray, state: np.ndarray, configurations: int) -> np.ndarray:
    fitted = np.tile(_regression(values), (configurations, 1))
    order = state.argsort(kind="stable")
    seen, starts = np.unique(state[order], return_index=True)
    for configuration, rows in zip(seen, np.split(order, starts[1:]), strict=True):
        if len(rows) > values.shape[1]:
            fitted[configuration] = _regression(values[rows])
    return fitted


def _regression(values: np.ndarray) -> np.ndarray:
    """Of the last column on the others: intercept, coefficients, standard deviation."""
    means, scales = values.mean(axis=0), values.std(axis=0)
    scales[scales == 0] = 1
    standard = (values - means) / scales
    weights = np.linalg.lstsq(standard[:, :-1], standard[:, -1])[0]
    spread = (standard[:, -1] - standard[:, :-1] @ weights).std() * scales[-1]
    weights *= scales[-1] / scales[:-1]
    return np.array([means[-1] - means[:-1] @ weights, *weights, spread])
