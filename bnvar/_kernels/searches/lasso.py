"""The graphical lasso along a path of penalties, and the choice among them by the extended BIC.

As in Friedman, Hastie and Tibshirani (2008), each node in turn gets a lasso regression on the others by
coordinate descent, which gives its row of the fitted covariances W. The diagonal has no penalty.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.jit import helper, kernel, reordering
from bnvar._kernels.vectors.alignment import aligned_zeros
from bnvar._kernels.vectors.references import by_reference
from bnvar._kernels.vectors.sums import add_multiple

PENALTIES = np.geomspace(1, 0.01, 100)  # as shares of the largest absolute correlation
GAMMA = 0.5
_ON_THE_PATH, _AT_THE_END = 1e-5, 1e-9  # the most that a sweep may still move a slope
_MOST_SWEEPS = 2_000


@by_reference
class _Path(NamedTuple):
    """Each matrix has rows padded with zeros to a multiple of eight."""

    correlations: np.ndarray
    covariances: np.ndarray
    slopes: np.ndarray  # [j, k]: of node k in the regression of node j
    earlier: np.ndarray  # the slopes at the last penalty
    best_covariances: np.ndarray
    best_slopes: np.ndarray
    factor: np.ndarray  # Cholesky's, of the covariances
    fitted: np.ndarray  # one node's covariances under its slopes
    stop: np.ndarray


def ebic_lasso(correlations: np.ndarray, rows: float, stop: np.ndarray) -> np.ndarray:
    """The precision matrix with the least −2 log L + edges · (log rows + 4γ log p)."""
    p = len(correlations)
    room = aligned_zeros(7 * p + 1, -(-p // 8) * 8)
    path = _Path._make([*room[:-1].reshape(7, p, -1), room[-1], stop])
    path.correlations[:, :p], path.covariances[:, :p] = correlations, np.eye(p)
    np.fill_diagonal(path.correlations, 1)
    largest = np.abs(path.correlations - path.covariances).max()
    if largest > 0:
        _follow(path, largest * PENALTIES, float(rows))
    slopes = path.slopes[:, :p]
    precision = (np.eye(p) - slopes) / (1 - (slopes * path.covariances[:, :p]).sum(axis=1, keepdims=True))
    return (precision + precision.T) / 2


@kernel
def _follow(s: _Path, penalties: np.ndarray, rows: float) -> None:
    """From the empty graph, which the first penalty gives."""
    p, least, best = len(s.slopes), np.inf, 0
    for i in range(len(penalties)):
        if i:
            _predict(s, penalties[i] / penalties[i - 1])
            _solve(s, penalties[i], _ON_THE_PATH)
        edges, deviance = _deviance(s, penalties[i])
        if s.stop[0] or not np.isfinite(deviance):
            break
        ebic = rows * deviance + edges * (math.log(rows) + 4 * GAMMA * math.log(p))
        if ebic < least:
            least, best = ebic, i
            _copy(s.covariances, s.best_covariances)
            _copy(s.slopes, s.best_slopes)
    _copy(s.best_covariances, s.covariances)
    _copy(s.best_slopes, s.slopes)
    if best:
        _solve(s, penalties[best], _AT_THE_END)


@helper
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for j in range(len(source)):
        for k in range(source.shape[1]):
            target[j, k] = source[j, k]


@helper
def _predict(s: _Path, ratio: float) -> None:
    """Start the next penalty. Drawn toward the correlations, W stays positive definite and within reach."""
    for j in range(len(s.slopes)):
        for k in range(s.slopes.shape[1]):
            s.covariances[j, k] += (1 - ratio) * (s.correlations[j, k] - s.covariances[j, k])
            slope = s.slopes[j, k]
            s.slopes[j, k] += ratio * (slope - s.earlier[j, k]) * (slope != 0)
            s.earlier[j, k] = slope


@helper
def _solve(s: _Path, penalty: float, tolerance: float) -> None:
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for j in range(len(s.slopes)):
            if s.stop[0]:
                return
            # Close to the penalty's own scale the regression is as good as solved, and W stays definite.
            enough = max(tolerance, 0.01 * penalty)
            moved = max(moved, _regress(s, j, penalty, enough))
            s.fitted[j] = 1
            for k in range(len(s.slopes)):
                s.covariances[j, k] = s.covariances[k, j] = s.fitted[k]
        if not moved > tolerance:
            return


@helper
def _regress(s: _Path, j: int, penalty: float, enough: float) -> float:
    """Improve node j's slopes until a pass moves none by `enough`. Returns the largest move of all."""
    slopes, fitted, wanted, largest = s.slopes[j], s.fitted, s.correlations[j], 0.0
    for i in range(len(fitted)):
        fitted[i] = 0
    for k in range(len(s.slopes)):
        if slopes[k]:
            add_multiple(fitted, slopes[k], s.covariances[k])
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for k in range(len(s.slopes)):
            free = wanted[k] - fitted[k] + slopes[k]
            new = free - min(max(free, -penalty), penalty)
            if new != slopes[k] and k != j:
                change, slopes[k] = new - slopes[k], new
                add_multiple(fitted, change, s.covariances[k])
                moved = max(moved, abs(change))
        largest = max(largest, moved)
        if not moved > enough:
            break
    return largest


@reordering
def _deviance(s: _Path, penalty: float) -> tuple[float, float]:
    """The edges, and tr KS − log det K for the precision K. At the optimum tr KS = p − penalty · Σ|K_jk|."""
    p, edges, deviance = len(s.slopes), 0, float(len(s.slopes))
    for j in range(p):
        slopes, own, explained, size = s.slopes[j], s.factor[j], 0.0, 0.0
        for k in range(len(slopes)):
            explained, size = explained + slopes[k] * s.covariances[j, k], size + abs(slopes[k])
            edges += slopes[k] != 0
        left = 1.0
        for k in range(j):
            value, other = s.covariances[j, k], s.factor[k]
            for i in range(k):
                value -= own[i] * other[i]
            own[k] = value * other[k]
            left -= own[k] * own[k]
        own[j] = 1 / math.sqrt(left)
        deviance += math.log(left) - penalty * size / (1 - explained)
    return edges / 2, deviance
