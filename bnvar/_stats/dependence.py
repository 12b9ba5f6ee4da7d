"""How strongly two columns depend on each other, given some others.

Between continuous columns that is the partial correlation ρ. With a discrete end it is √(1 − exp(−2I)) for
the conditional mutual information I (Linfoot, 1957), which is |ρ| for normal data. I is corrected for its
bias, so it may fall below zero, and then so does the result.
"""

from __future__ import annotations

import numpy as np
from scipy import special

RIDGE = 1e-10  # for a column that is constant in a resample, or that others determine


def from_information(information: np.ndarray | float) -> np.ndarray:
    return np.sign(information) * np.sqrt(-np.expm1(-2 * np.abs(information)))


def to_information(strength: np.ndarray) -> np.ndarray:
    return -np.sign(strength) * np.log1p(-np.minimum(strength**2, 1 - 1e-12)) / 2


def partial_correlations(r: np.ndarray, u: np.ndarray, v: np.ndarray, given: np.ndarray) -> np.ndarray:
    """`given` is pair × node."""
    found, sizes = np.empty(len(u)), given.sum(axis=1)
    for size in np.unique(sizes):
        chosen = np.flatnonzero(sizes == size)
        nodes = np.column_stack([u[chosen], v[chosen], given[chosen].nonzero()[1].reshape(len(chosen), size)])
        p = np.linalg.inv(r[nodes[:, :, None], nodes[:, None, :]] + RIDGE * np.eye(size + 2))
        found[chosen] = -p[:, 0, 1] / np.sqrt(p[:, 0, 0] * p[:, 1, 1])
    return found.clip(-1, 1)


def forward_selection(r: np.ndarray, node: int, least: float, most: int) -> list[int]:
    """A node's predictors, one at a time, while the next has a squared partial correlation over `least`."""
    chosen: list[int] = []
    variances, covariances, factor = r.diagonal().copy(), r[node].copy(), np.zeros((most, len(r)))
    for k in range(most):
        explained = np.where(variances > 1e-8, covariances**2 / variances.clip(1e-8), 0)
        explained[node] = 0
        if explained[best := int(explained.argmax())] <= least * max(variances[node], 1e-8):
            break
        chosen.append(best)
        factor[k] = (r[best] - factor[:k, best] @ factor[:k]) / np.sqrt(variances[best])
        variances -= factor[k] ** 2
        covariances -= factor[k, node] * factor[k]
    return chosen


def counted(codes: np.ndarray, levels: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Of the first two discrete columns, from four entropies that each have Miller and Madow's correction."""
    rows, state, size = codes.shape[1], np.zeros(codes.shape[1], np.int64), 1

    def joined(state: np.ndarray, size: int, j: int) -> tuple[np.ndarray, int]:
        state, size = state * levels[j] + codes[j], size * int(levels[j])
        return (state, size) if size <= 4 * rows else (np.unique(state, return_inverse=True)[1], rows)

    def entropy(state: np.ndarray) -> float:
        """But for a constant, times the rows."""
        counts = np.bincount(state, weights)
        return np.count_nonzero(counts) / 2 - special.xlogy(counts, counts).sum()

    for j in range(2, len(codes)):
        state, size = joined(state, size, j)
    first, second = joined(state, size, 0), joined(state, size, 1)
    both = joined(*first, 1)
    information = entropy(first[0]) + entropy(second[0]) - entropy(both[0]) - entropy(state)
    return float(from_information(information / (rows if weights is None else weights.sum())))


def linear(covariances: np.ndarray, k: int, m: int, rows: int, *, signed: bool) -> float:
    """Of the first k columns and the next m, each of which stand for a node."""
    spread = np.sqrt(covariances.diagonal()).clip(1e-150)
    r = covariances / np.outer(spread, spread) + RIDGE * np.eye(len(spread))
    left = np.linalg.inv(np.linalg.inv(r)[: k + m, : k + m])  # their covariance, given the others
    if signed:
        return left[0, 1] / np.sqrt(left[0, 0] * left[1, 1])
    first, second, both = (np.linalg.slogdet(part)[1] for part in (left[:k, :k], left[k:, k:], left))
    return float(from_information((first + second - both - k * m / rows) / 2))
