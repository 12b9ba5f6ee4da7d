"""The criterion for continuous columns. It needs only one matrix of cross-products."""

from __future__ import annotations

import math

import numpy as np

from bnvar._kernels.contract import BGE, NOBODY, Criterion, T, penalised, scanner
from bnvar._kernels.jit import helper

FLOOR = 1e-11
"""A column that keeps less than this share of its variance is taken to be fixed by the others."""


@scanner
def scan(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    # Columns of the Cholesky factor: the given nodes, x, then the candidates.
    matrix, columns, factor = ev.values, ev.whole[0], ev.real
    variance, covariance, width = factor[-1], factor[-2], n_given + 1 + n
    for c in range(width):
        node = given[c] if c < n_given else x if c == n_given else candidates[c - n_given - 1]
        columns[c] = ev.place[x if node == NOBODY else node]
        variance[c], covariance[c] = matrix[columns[c], columns[c]], matrix[ev.place[x], columns[c]]
    log_determinant, rank = 0.0, 0
    for j in range(n_given):
        if variance[j] <= FLOOR * matrix[columns[j], columns[j]]:
            continue
        if ev.method == BGE:
            log_determinant += math.log(variance[j])
        row, source, scale = factor[rank], matrix[columns[j]], 1 / math.sqrt(variance[j])
        for c in range(np.uint64(j + 1), np.uint64(width)):
            row[c] = source[columns[c]]
        for i in range(rank):
            earlier, weight = factor[i], factor[i, j]
            for c in range(np.uint64(j + 1), np.uint64(width)):
                row[c] -= weight * earlier[c]
        weight = row[n_given] * scale
        for c in range(np.uint64(j + 1), np.uint64(width)):
            row[c] *= scale
            variance[c] -= row[c] * row[c]
            covariance[c] -= row[c] * weight
        rank += 1

    whole = matrix[ev.place[x], ev.place[x]]
    least, rows = FLOOR * whole if whole > 0 else 1.0, ev.rows
    left, cost = max(variance[n_given], least), ev.cost
    for i in range(n):
        c = n_given + 1 + i
        counts = candidates[i] != NOBODY and variance[c] > FLOOR * matrix[columns[c], columns[c]]
        shared = min(covariance[c] ** 2 / (variance[c] * left), 1.0) if counts and left > least else 0.0
        residual, parents = max(left * (1 - shared), least), n_given + (candidates[i] != NOBODY)
        if ev.method < BGE:
            out[i, 0] = -0.5 * rows * (math.log(2 * math.pi * residual) + 1) - cost * (parents + 2)
            if parents > max(rows - 3, n_given):  # so many parents would fit any column
                out[i, 0] = -np.inf
        elif ev.method == BGE:
            determinant = log_determinant + (math.log(variance[c]) if counts else 0.0)
            fit = -0.5 * rows * (math.log(2 * math.pi * residual / rows) + 1)
            out[i, 0] = penalised(
                _bge(rows, parents, ev.prior, residual) - 0.5 * determinant, fit, ev.penalty
            )
        else:
            freedom, shared = rows - n_given - (2 if ev.method == T else 3), min(shared, 1 - 1e-16)
            size = math.sqrt(shared / (1 - shared)) if ev.method == T else math.atanh(math.sqrt(shared))
            out[i, 1], out[i, 2] = math.copysign(size * math.sqrt(max(freedom, 0)), covariance[c]), freedom
            out[i, 0] = abs(out[i, 1]) - ev.critical[n_given] if freedom > 0 else -1e300


@helper
def _bge(rows: int, parents: int, prior: float, residual: float) -> float:
    """Kuipers, Moffa and Heckerman (2014) with α_w = n + 2, but for the parents' own determinant."""
    power = (rows + parents + 3) / 2
    return (
        0.5 * (math.log(prior / (prior + rows)) - rows * math.log(math.pi))
        + (math.lgamma(power) - math.lgamma((parents + 3) / 2))
        + (parents + 1.5) * math.log(prior / (prior + 1))
        - power * math.log(residual)
    )
