"""The correlations of some rows of a continuous table: plain, with missing values, or polychoric."""

from __future__ import annotations

import math

import numpy as np
from scipy.linalg import lapack

from bnvar._data.coarseness import latent_scales
from bnvar._data.table import Table, most_missing, remembered
from bnvar._kernels.criteria.correlations import correlations
from bnvar._kernels.estimates import em, polychoric
from bnvar._kernels.estimates.polychoric import MOST_LEVELS, Margins
from bnvar._stats.weighted import times_roots

_ROWS_FOR_EM = 4  # cells in the emptiest column, for each column of the table
_LEAST_EIGENVALUE, _ROUNDS = 0.05, 2
_NEVER = np.zeros(1, bool)


def correlations_of(table: Table, rows: np.ndarray, stop: np.ndarray = _NEVER) -> np.ndarray:
    """In the table's order. A column that is constant in these rows has a row of zeros."""
    if table.columns.design.polychoric:
        return _polychoric(table, rows, stop)
    if not table.has_missing:
        return correlations(table.scaled, rows, table.worth(rows)[1])
    return _by_em(table, rows, stop) if suits_em(table, rows) else definite(_pairwise(table, rows))


def suits_em(table: Table, rows: np.ndarray) -> bool:
    """With few rows for its columns, a full matrix fits the cells exactly, and the likelihood has no top."""
    share, columns = min(table.worth(rows)[0] / len(table), 1), table.columns
    fewest_cells = len(table) - most_missing(table)
    return columns.kind == "continuous" and fewest_cells * share >= _ROWS_FOR_EM * len(columns)


@remembered
def _incomplete(table: Table) -> em.Incomplete:
    return em.Incomplete.of(table.scaled)


@remembered
def _moments_of_all(table: Table, stop: np.ndarray) -> np.ndarray:
    start, times = np.eye(len(table.columns) + 1), np.bincount(np.arange(len(table)), table.weights)
    return em.moments(_incomplete(table), times, start, tolerance=1e-5, steps=200, stop=stop)


def _by_em(table: Table, rows: np.ndarray, stop: np.ndarray) -> np.ndarray:
    tolerance = 0.1 / math.sqrt(len(rows))  # a tenth of the sampling error
    start, times = _moments_of_all(table, stop), np.bincount(rows, table.worth(rows)[1])
    m = em.moments(_incomplete(table), times, start, tolerance=tolerance, steps=50, stop=stop)
    covariance = m[1:, 1:] - np.outer(m[0, 1:], m[0, 1:])
    variance = covariance.diagonal()
    scale = (variance > 1e-7) / np.sqrt(np.maximum(variance, 1e-7))
    return covariance * np.outer(scale, scale)


@remembered
def _powers(table: Table) -> np.ndarray:
    """The zeroth, first and second of every column, with zeros for the missing values."""
    x = _incomplete(table).cells[:, 1:]
    return np.hstack([~np.isnan(table.values), x, x * x])


def _pairwise(table: Table, rows: np.ndarray) -> np.ndarray:
    """Each from the rows that have both cells."""
    drawn = np.flatnonzero(times := np.bincount(rows, table.worth(rows)[1]))
    cells, n = times_roots(_powers(table).take(drawn, axis=0), times[drawn]), len(table.columns)
    count, sums, squares = np.split(cells.T @ cells[:, :n], 3)
    x, count = cells[:, n : 2 * n], np.maximum(count, 1e-9)
    spread = squares - sums**2 / count
    both = np.where(spread > 1e-9, spread, np.inf)
    return (x.T @ x - sums * sums.T / count) / np.sqrt(both * both.T)


def definite(r: np.ndarray) -> np.ndarray:
    """Estimates made pair by pair need not fit together. Then this gives a near matrix that does.

    It alternates between raising the least eigenvalues and restoring the diagonal (Higham, 2002), so the
    large correlations keep their size.
    """
    varying = r.diagonal() > 0
    if not lapack.dpotrf(r + np.diag(~varying - 1e-4))[1]:  # far quicker than the eigenvalues
        return r
    values, vectors = np.linalg.eigh(r + np.diag(~varying))
    # A matrix that is only just definite has partial correlations near ±1.
    least = np.clip(-values[0], 1e-4, _LEAST_EIGENVALUE)
    for _ in range(_ROUNDS):
        np.fill_diagonal(fitted := (vectors * np.maximum(values, least)) @ vectors.T, 1)
        values, vectors = np.linalg.eigh(fitted)
    fitted = (vectors * np.maximum(values, least)) @ vectors.T
    scale = varying / np.sqrt(fitted.diagonal())
    return (fitted + fitted.T) / 2 * np.outer(scale, scale)


@remembered
def _items(table: Table) -> tuple[np.ndarray, ...]:
    """The ordinal columns of few levels: their numbers, codes, counts of levels, and each level's score."""
    chosen, codes, sizes, scores = [], [], [], []
    for i in table.columns.canonical:
        column, ranked = table.values[:, i], table.columns.labels[i] in table.columns.design.ranked
        if ranked and len(levels := np.unique(column[~np.isnan(column)])) <= MOST_LEVELS:
            chosen.append(i)
            sizes.append(max(len(levels), 1))
            codes.append(np.where(np.isnan(column), MOST_LEVELS, levels.searchsorted(column)))
            scores.append(np.pad(levels, (0, MOST_LEVELS - len(levels))))
    packed = np.array(codes, np.uint8).reshape(-1, len(table))
    return np.array(chosen, int), packed, np.array(sizes, int), np.reshape(scores, (-1, MOST_LEVELS))


def _margins(table: Table, rows: np.ndarray) -> tuple[np.ndarray, Margins, np.ndarray]:
    """The items' codes and margins in these rows, and each column's `fidelities`."""
    chosen, codes, levels, scores = _items(table.original)
    codes, weights = codes.take(rows, axis=1), table.worth(rows)[1]
    cells, size = codes + (MOST_LEVELS + 1) * np.arange(len(codes))[:, None], len(codes) * (MOST_LEVELS + 1)
    counts = np.bincount(cells.ravel(), None if weights is None else np.tile(weights, len(codes)), size)
    counts = counts.reshape(-1, MOST_LEVELS + 1)[:, :-1]
    fidelity = np.ones(len(table.columns))
    thresholds, below, fidelity[chosen] = latent_scales(scores, counts)
    return codes, Margins(levels, thresholds, below), fidelity


@remembered
def fidelities(table: Table) -> np.ndarray:
    """Each column's correlation with the normal variable behind it."""
    found = np.ones(len(table.columns))
    found[table.columns.continuous] = _margins(_measured(table), np.arange(len(table)))[2]
    return found


def _measured(table: Table) -> Table:
    """Its continuous and ordinal columns."""
    return table if table.columns.kind == "continuous" else _continuous_part(table)


@remembered
def _continuous_part(table: Table) -> Table:
    return table.arranged(table.columns.named(table.columns.continuous))


def latent_covariances(
    covariances: np.ndarray, table: Table, rows: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    """Those of a table's columns, levels and any bends, with the variable behind each item in its place."""
    widths, spread = np.maximum(table.columns.levels, 1), np.sqrt(covariances.diagonal())
    measured, fidelity = np.zeros(len(spread), bool), np.ones(len(spread))
    measured[: widths.sum()] = table.columns.continuous.repeat(widths)
    fidelity[: widths.sum()] = fidelities(table).repeat(widths)
    units = np.where(spread > 0, spread, 1) * fidelity
    r = covariances / units / units[:, None]
    # What the levels explain stays as it is, and what they leave is made definite.
    across, levels = r[measured][:, ~measured], r[~measured][:, ~measured]
    explained = across @ np.linalg.solve(levels + 1e-9 * np.eye(len(levels)), across.T)
    explained = (explained + explained.T) / 2
    left = _polychoric(_measured(table), rows, stop) - explained
    scale = np.sqrt(left.diagonal().clip(1e-3))
    left = (left / np.outer(scale, scale)).clip(-1, 1)
    np.fill_diagonal(left, 1)
    r[np.ix_(measured, measured)] = explained + definite(left) * np.outer(scale, scale)
    return r * np.outer(spread, spread)


def _polychoric(table: Table, rows: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Beside a continuous column it is the polyserial correlation of Olsson, Drasgow and Dorans (1982)."""
    codes, margins, fidelity = _margins(table, rows)
    plain = (
        _pairwise(table, rows)
        if table.has_missing
        else correlations(table.scaled, rows, table.worth(rows)[1])
    )
    items = _items(table.original)[0]
    kept, block = np.outer(fidelity, fidelity), np.ix_(items, items)
    r = plain / kept
    among_items = np.ascontiguousarray(r[block])
    polychoric.refine(codes, table.worth(rows)[1], margins, stop, among_items)
    r[block] = among_items
    if table.has_missing and suits_em(table, rows):
        r += (_by_em(table, rows, stop) - plain) / kept  # what using only complete pairs costs the scores
    varying = plain.diagonal() > 0
    r = r.clip(-0.999, 0.999) * np.outer(varying, varying)
    np.fill_diagonal(r, varying)
    return definite(r)
