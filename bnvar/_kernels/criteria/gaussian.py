"""The criterion for continuous columns. It needs only one matrix of cross-products."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY
from bnvar._kernels.criteria.methods import BGE, Method, T, penalised
from bnvar._kernels.jit import helper, kernel
from bnvar._kernels.vectors.references import by_reference

FLOOR = 1e-11
"""A column that keeps less than this share of its variance is taken to be fixed by the others."""


@by_reference
class Gaussian(NamedTuple):
    method: Method
    matrix: np.ndarray  # correlations, or for BGe the posterior's scatter
    place: np.ndarray  # of each node in it
    columns: np.ndarray  # the places of the given nodes, x, and then the candidates
    factor: np.ndarray  # Cholesky's: given node × those columns
    variance: np.ndarray  # what the given nodes leave of each column
    covariance: np.ndarray  # and of its covariance with x


def state_for(method: Method, matrix: np.ndarray, place: np.ndarray) -> Gaussian:
    n = len(place) + 2
    room = np.empty((n, n))
    return Gaussian(method, matrix, place, np.empty(n, np.uint32), room[:-2], room[-1], room[-2])


@kernel
def scan(
    s: Gaussian, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    method, matrix, columns, factor = s.method, s.matrix, s.columns, s.factor
    variance, covariance, width = s.variance, s.covariance, n_given + 1 + n
    for c in range(width):
        node = given[c] if c < n_given else x if c == n_given else candidates[c - n_given - 1]
        columns[c] = s.place[x if node == NOBODY else node]
        variance[c], covariance[c] = matrix[columns[c], columns[c]], matrix[s.place[x], columns[c]]
    log_determinant, rank = 0.0, 0
    for j in range(n_given):
        if variance[j] <= FLOOR * matrix[columns[j], columns[j]]:
            continue
        if method.code == BGE:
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

    spread = matrix[s.place[x], s.place[x]]
    least, rows = FLOOR * spread if spread > 0 else 1.0, method.rows
    left, cost = max(variance[n_given], least), method.cost
    for i in range(n):
        c = n_given + 1 + i
        counts = candidates[i] != NOBODY and variance[c] > FLOOR * matrix[columns[c], columns[c]]
        shared = min(covariance[c] ** 2 / (variance[c] * left), 1.0) if counts and left > least else 0.0
        residual, parents = max(left * (1 - shared), least), n_given + (candidates[i] != NOBODY)
        if method.code < BGE:
            out[i, 0] = -0.5 * rows * (math.log(2 * math.pi * residual) + 1) - cost * (parents + 2)
            if parents > max(rows - 3, n_given):  # so many parents would fit any column
                out[i, 0] = -np.inf
        elif method.code == BGE:
            determinant = log_determinant + (math.log(variance[c]) if counts else 0.0)
            fit = -0.5 * rows * (math.log(2 * math.pi * residual / rows) + 1)
            out[i, 0] = penalised(
                _bge(rows, parents, method.prior, residual) - 0.5 * determinant, fit, method.penalty
            )
        else:
            freedom, shared = rows - n_given - (2 if method.code == T else 3), min(shared, 1 - 1e-16)
            size = math.sqrt(shared / (1 - shared)) if method.code == T else math.atanh(math.sqrt(shared))
            out[i, 1], out[i, 2] = math.copysign(size * math.sqrt(max(freedom, 0)), covariance[c]), freedom
            out[i, 0] = abs(out[i, 1]) - method.critical[n_given] if freedom > 0 else -1e300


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
