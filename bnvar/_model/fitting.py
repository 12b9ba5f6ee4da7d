"""Parameters for a DAG, by maximum likelihood."""

from __future__ import annotations

import math

import numpy as np

from bnvar import _limits
from bnvar._data.table import Table
from bnvar._errors import DataError
from bnvar._model.network import Family, Network


def fit(table: Table, arcs: np.ndarray) -> Network:
    """A configuration of parents with too few rows to fit gets the fit of all rows together."""
    columns, n = table.columns, len(table.columns)
    families = []
    for v in range(n):
        parents = columns.canonical[np.isin(columns.canonical, arcs[arcs % n == v] // n)].tolist()
        discrete = tuple(u for u in parents if columns.levels[u])
        continuous = tuple(u for u in parents if not columns.levels[u])
        label, levels = columns.labels[v], int(columns.levels[v])
        if levels and continuous:
            raise DataError(
                f"The discrete node {label!r} cannot have the continuous parent "
                f"{columns.labels[continuous[0]]!r}. Reverse or remove that arc."
            )
        configurations = math.prod(columns.levels[list(discrete)].tolist())
        if configurations * max(levels, 2) > _limits.DENSE_CELLS // 10:
            raise DataError(
                f"The parents of {label!r} have {configurations:,} configurations, too many for a table of "
                "probabilities. Give it fewer parents, for instance with max_parents."
            )
        state = np.zeros(len(table), np.int64)
        for u in discrete:
            state = state * columns.levels[u] + table.codes[columns.place[u]]
        if levels:
            cells = np.bincount(state * levels + table.codes[columns.place[v]], None, configurations * levels)
            fitted = _frequencies(cells.reshape(configurations, levels))
        else:
            fitted = _regressions(table.values[:, columns.place[[*continuous, v]]], state, configurations)
        families.append(Family(discrete, continuous, fitted))
    return Network(columns, families)


def _frequencies(counts: np.ndarray) -> np.ndarray:
    counts = np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0))
    return counts / counts.sum(axis=1, keepdims=True)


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
