"""Rows that carry weights. Wherever weights may be None, that is a weight of 1 for each row."""

from __future__ import annotations

import numpy as np


def kish_size(weights: np.ndarray) -> float:
    """How many rows of equal weight would give a mean as precisely (Kish, 1965).

    >>> kish_size(np.array([1.0, 1.0, 2.0]))
    2.6666666666666665
    """
    return float(weights.sum() ** 2 / (weights @ weights))


def systematic(weights: np.ndarray, size: int, start: float = 0.5) -> np.ndarray:
    """So many row numbers, ascending. Each comes as often as its share of the weight says, to within one.

    >>> systematic(np.array([1.0, 0.0, 3.0]), 4)
    array([0, 2, 2, 2])
    """
    reached = weights.cumsum()
    ends = (reached / reached[-1] * size + start).astype(np.int64)
    return np.arange(len(weights)).repeat(np.diff(ends, prepend=0))


def in_order(values: np.ndarray, weights: np.ndarray | None, size: int | None = None) -> np.ndarray:
    """Evenly spaced quantiles of the values that are not missing: by default as many as there are."""
    order = values.argsort()[: np.count_nonzero(~np.isnan(values))]
    if not len(order) or (weights is None and size in (None, len(order))):
        return values[order]
    own = np.ones(len(order)) if weights is None else weights[order]
    return values[order[systematic(own, len(order) if size is None else size)]]


def moments(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, over its values that are not missing."""
    seen = ~np.isnan(values)
    shares = seen if weights is None else (seen.T * weights).T
    total = np.maximum(shares.sum(axis=0), 1e-300)
    means = np.where(seen, shares * values, 0).sum(axis=0) / total
    return means, np.sqrt(np.where(seen, shares * (values - means) ** 2, 0).sum(axis=0) / total)


def part(weights: np.ndarray | None, rows: np.ndarray | slice) -> np.ndarray | None:
    return None if weights is None else weights[rows]


def times_roots(x: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Plain least squares on such rows is weighted least squares on the others."""
    return x if weights is None else (x.T * np.sqrt(weights / weights.mean())).T
