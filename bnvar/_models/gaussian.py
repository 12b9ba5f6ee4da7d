"""Continuous columns, each a linear regression on its parents.

Where the table holds normal scores, or the correlations are polychoric, this is the Gaussian copula.
"""

from __future__ import annotations

import functools
from typing import ClassVar

import numpy as np
from scipy import special

from bnvar._kernels.contract import Criterion
from bnvar._kernels.criteria import gaussian
from bnvar._kernels.criteria.correlations import centred_products
from bnvar._kernels.criteria.discounted import undiscounted
from bnvar._kernels.criteria.methods import AIC, BGE, BIC, DG, FISHER_Z, Method, T
from bnvar._kernels.criteria.stepwise import regressions
from bnvar._models.base import Kernel, Model, parameter_cost
from bnvar._models.embedding import Embedding
from bnvar._models.sample import Sample
from bnvar._stats.weighted import moments


class LinearGaussian(Model):
    description, kinds = "a linear Gaussian Bayesian network", ("continuous",)
    scores: ClassVar = {"bic": BIC, "aic": AIC, "bge": BGE, "dg": DG}  # without levels, "dg" is BIC
    tests: ClassVar = {"t": T, "fisher-z": FISHER_Z}

    def kernel(self, sample: Sample, method: Method) -> Kernel:
        matrix = sample._correlations()
        if method.code == BGE:  # on standardised columns, so that units change nothing
            matrix *= method.rows - 1
            matrix[np.diag_indices(len(matrix))] += method.prior / (method.prior + 1)
        return gaussian.scan, gaussian.state_for(method, matrix, sample.order)

    def _quick_criterion(self, sample: Sample, score: str, prior: float, penalty: float) -> Criterion:
        if self.scores[score] == BGE:
            return self.criterion(sample, score, prior, penalty)
        rows, effects = sample._size, sample._design_effects()
        cost = penalty * parameter_cost(self.scores[score], rows)
        r = sample._correlations()[np.ix_(sample.order, sample.order)]
        return regressions(r, rows, sample.stop, cost if effects is None else cost * effects)

    def criterion_in_units(
        self, sample: Sample, score: str, prior: float, penalty: float
    ) -> tuple[Criterion, np.ndarray]:
        criterion, units = super().criterion_in_units(sample, score, prior, penalty)
        if self.scores[score] != BGE:
            return criterion, units
        complete = sample._imputed()
        values = complete.table.values[complete.rows]
        products = centred_products(values, np.arange(len(values)), complete._weights)
        undiscounted(criterion).state.matrix[:] = products + prior / (prior + 1) * np.eye(len(units))
        return criterion, np.zeros(len(units))

    def _units(self, sample: Sample) -> np.ndarray:
        return sample.table.reach * moments(sample.table.scaled[sample.rows], sample._weights)[1]

    def critical_values(self, code: int, alpha: float | None, sample: Sample) -> np.ndarray:
        return _critical(code, alpha or 0.05, sample._size, len(sample.order))

    def pvalue(self, test: str, statistic: float, df: float) -> float:
        return 2 * (special.stdtr(df, -abs(statistic)) if test == "t" else special.ndtr(-abs(statistic)))

    def _covariances(self, sample: Sample) -> tuple[np.ndarray, Embedding]:
        none = sample.table.columns.levels
        return sample._correlations(), Embedding(sample.table.values, none, none)


@functools.lru_cache(maxsize=16)
def _critical(code: int, alpha: float, size: int, n: int) -> np.ndarray:
    """By the size of the given set."""
    if code == T:
        return -special.stdtrit(np.maximum(size - 2 - np.arange(n), 1), alpha / 2)
    return np.full(n, -special.ndtri(alpha / 2))
