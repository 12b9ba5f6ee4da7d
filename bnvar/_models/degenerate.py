"""Discrete or mixed columns, with each level's indicator taken as one more Gaussian column."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from bnvar import _limits
from bnvar._data.correlations import latent_covariances
from bnvar._data.table import Columns, Table
from bnvar._errors import DataError, listing
from bnvar._kernels.criteria import blocks
from bnvar._kernels.criteria.correlations import centred_products
from bnvar._kernels.criteria.discounted import Discounted
from bnvar._kernels.criteria.methods import DG, Method
from bnvar._models import embedding
from bnvar._models.base import Kernel, Model
from bnvar._models.embedding import Embedding
from bnvar._models.sample import Sample
from bnvar._stats.rare_levels import without_coincidences


class DegenerateGaussian(Model):
    description = "a Bayesian network with linear Gaussian regressions for any continuous columns"
    kinds: ClassVar[tuple[str, ...]] = ("discrete", "mixed")
    scores: ClassVar = {"dg": DG}

    def check(self, columns: Columns) -> None:
        if columns.levels.sum() > _limits.COLUMNS:
            named = columns.named(columns.levels == columns.levels.max())
            raise DataError(
                f"This score needs a column for each level, and takes {_limits.COLUMNS:,}. This table has "
                f"{columns.levels.sum():,}, most of all in {listing(named)}. ",
                *embedding.REMEDY,
                columns=named,
            )

    def embedded(self, table: Table) -> Embedding:
        return embedding.straight(table)

    def covariances(self, sample: Sample) -> tuple[np.ndarray, Embedding]:
        """Of the places of the embedding."""
        if self not in sample._covariances:
            sample._covariances[self] = self._covariances(sample)
        return sample._covariances[self]

    def _covariances(self, sample: Sample) -> tuple[np.ndarray, Embedding]:
        complete = sample._imputed(self)
        rows, size, weights = complete.rows, complete._size, complete._weights
        embedded = self.embedded(complete.table)
        covariances = centred_products(embedded.x, rows, weights) / size
        if embedded.levels.any():
            plain = slice(embedded.widths.sum())
            shares = np.bincount(rows, weights, len(embedded.x)) @ embedded.x[:, plain] / size
            among = without_coincidences(covariances[plain, plain], shares, embedded.levels, size)
            covariances[plain, plain] = among
        if sample.table.columns.design.polychoric:
            covariances = latent_covariances(covariances, sample.table, sample.rows, sample.stop)
        return covariances, embedded

    def kernel(self, sample: Sample, method: Method) -> Kernel:
        covariances, embedded = self.covariances(sample)
        shape = embedded.levels, sample.order, embedded.bends
        return blocks.scan, blocks.state_for(method, covariances, *shape, sample._design_effects())

    def _quick_criterion(self, sample: Sample, score: str, prior: float, penalty: float) -> Any:
        """That search scores a family anew before it keeps a step."""
        criterion = self.criterion(sample, score, prior, penalty)
        plain = criterion.state.inner if isinstance(criterion.state, Discounted) else criterion
        plain.state.rough[0] = True
        return criterion
