"""Means, covariances and eigenvalues of an m × k matrix, without ever needing all of Σ.

It holds the indicators of edges, or for arcs −1, 0 and 1.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from bnvar import _limits

_CHUNK_CELLS = 1 << 22


def _strips(width: int) -> list[slice]:
    """Rows of a square matrix, so few at a time that a temporary is small beside the whole."""
    step = max(_CHUNK_CELLS // 4 // max(width, 1), 64)
    return [slice(start, start + step) for start in range(0, width, step)]


def cross_products(x: sparse.csr_array) -> np.ndarray:
    """xᵀx exactly. Well-filled rows go through BLAS, and the others stay sparse."""
    width = x.shape[1]
    filled = np.diff(x.indptr) * 32 > width
    thin, products = x[~filled].astype(np.float64), np.empty((width, width))
    across = thin.T.tocsr()
    for strip in _strips(width):
        (across[strip] @ thin).toarray(out=products[strip])
    for block in _blocks(x[filled], np.float32):
        for strip in _strips(width):
            products[strip] += block[:, strip].T @ block
    return products


def covariance(x: sparse.csr_array) -> np.ndarray:
    """σ_ij = p_ij − p_i p_j, in whole numbers until the last step, so that a zero is exact."""
    m, both = x.shape[0], cross_products(x)
    counts = x.sum(axis=0, dtype=float)
    both *= m
    for strip in _strips(len(both)):
        both[strip] -= np.outer(counts[strip], counts)
    both /= m * m
    return both


def correlation(sigma: np.ndarray, *, overwrite: bool = False) -> np.ndarray:
    """NaN for an edge that never varies."""
    spread = np.sqrt(np.where(sigma.diagonal() > 0, sigma.diagonal(), np.nan))
    scaled = sigma if overwrite else np.empty_like(sigma)
    for strip in _strips(len(sigma)):
        scaled[strip] = (sigma[strip] / np.outer(spread[strip], spread)).clip(-1, 1)
    np.fill_diagonal(scaled, spread / spread)
    return scaled


def nonzero(eigenvalues: np.ndarray, size: int) -> np.ndarray:
    """Which eigenvalues, along the last axis, stand above the rounding error of a matrix of this size."""
    top = eigenvalues.max(axis=-1, keepdims=True, initial=0)
    return eigenvalues > top * max(size, 64) * np.finfo(float).eps * 4


def _blocks(x: sparse.csr_array, dtype: type) -> Iterator[np.ndarray]:
    step = max(_CHUNK_CELLS // max(x.shape[1], 1), 1)
    return (x[start : start + step].toarray().astype(dtype) for start in range(0, x.shape[0], step))


def ceiling(directed: bool) -> float:
    """The largest variance of an arc, or of an edge."""
    return 1.0 if directed else 0.25


class Moments:
    """Z is the centred matrix of the edges that vary. ZᵀZ/m and ZZᵀ/m have the same non-zero eigenvalues."""

    def __init__(self, x: sparse.csr_array, directed: bool = False) -> None:
        self.x, self.directed, self.ceiling = x, directed, ceiling(directed)
        self.m, self.k = x.shape
        self.counts = np.bincount(x.indices, minlength=self.k)
        sums = np.bincount(x.indices, x.data, self.k).astype(int) if directed else self.counts
        seen = np.flatnonzero(self.counts)
        self.varying = seen[np.abs(sums[seen]) < self.m]
        self._p = sums[self.varying] / self.m
        self._spreads = (
            self.m * self.counts[self.varying] - sums[self.varying] ** 2
        )  # the variances, times m²
        self.trace = float(self._spreads.sum() / self.m**2)
        self._by_edges = len(self.varying) <= self.m

    @cached_property
    def _y(self) -> sparse.csr_array:
        return self.x[:, self.varying]

    @property
    def p(self) -> np.ndarray:
        return self.counts / self.m

    def most_variable(self, most: int) -> np.ndarray:
        """The varying edges in their own order, or as many as allowed of those that vary most."""
        return np.sort(self.varying[np.argsort(-self._spreads, kind="stable")[:most]])

    @cached_property
    def _smaller_side(self) -> np.ndarray:
        side = min(self._y.shape)
        _limits.require_dense(side, side, "The smaller side of Σ")
        if self._by_edges:
            return covariance(self._y)
        gram = cross_products(self._y.T.tocsr())
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        return gram / self.m

    @cached_property
    def square(self) -> float:
        """tr Σ²"""
        return float(np.vdot(self._smaller_side, self._smaller_side))

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """The non-zero ones, descending."""
        found = np.linalg.eigvalsh(self._smaller_side)[::-1]
        return found[nonzero(found, len(found))][: self.m - 1]

    @property
    def regular(self) -> bool:
        return len(self.varying) == self.k < self.m and len(self.eigenvalues) == self.k

    @cached_property
    def distances(self) -> np.ndarray:
        """z_bᵀ z_b for each replicate."""
        return np.diff(self._y.indptr) - 2 * (self._y @ self._p) + self._p @ self._p

    @cached_property
    def energies(self) -> np.ndarray:
        """z_bᵀ Σ z_b for each replicate."""
        if self._by_edges:
            return self._quadratic(self._smaller_side)
        return self.m * np.einsum("ij,ij->i", self._smaller_side, self._smaller_side)

    @cached_property
    def leverages(self) -> np.ndarray:
        """z_bᵀ Σ⁻¹ z_b for each replicate, when Σ is regular."""
        return self._quadratic(np.linalg.inv(self._smaller_side))

    def _quadratic(self, matrix: np.ndarray) -> np.ndarray:
        centred = (block - self._p for block in _blocks(self._y, np.float64))
        return np.concatenate([np.einsum("ij,ij->i", z @ matrix, z) for z in centred])

    @cached_property
    def scores(self) -> np.ndarray:
        """The replicates on the principal axes. Each axis points toward its furthest replicate."""
        rank = len(self.eigenvalues)
        _limits.require_dense(self.m, rank, "The scores")
        vectors = np.linalg.eigh(self._smaller_side)[1][:, ::-1][:, :rank]
        if self._by_edges:
            scores = self._y @ vectors - self._p @ vectors
        else:
            scores = vectors * np.sqrt(self.m * self.eigenvalues)
        return scores * np.sign(scores[np.abs(scores).round(9).argmax(axis=0), np.arange(rank)])

    def loadings(self, components: int) -> np.ndarray:
        """The leading unit eigenvectors of Σ, a row for each of the k edges."""
        scores = self.scores[:, :components]
        _limits.require_dense(self.k, scores.shape[1], "The loadings")
        vectors = np.zeros((self.k, scores.shape[1]))
        vectors[self.varying] = self._y.T @ (scores / (self.m * self.eigenvalues[:components]))
        return vectors

    def cholesky(self) -> np.ndarray:
        """L, k × rank, with LLᵀ = Σ. With its rows in the order of the pivots it is lower triangular."""
        rank, varying = len(self.eigenvalues), len(self.varying)
        _limits.require_dense(max(self.k, varying), max(rank, 1), "The factor")
        _limits.require_dense(varying, varying, "Σ")
        factor = np.zeros((self.k, rank))
        if rank:
            lower, pivots, _, _ = linalg.lapack.dpstrf(covariance(self._y), lower=True)
            factor[self.varying[pivots - 1]] = np.tril(lower[:, :rank])
        return factor
