"""Discrete columns, each with a table of probabilities."""

from __future__ import annotations

import functools
from typing import ClassVar

import numpy as np

from bnvar._data.table import Columns
from bnvar._kernels.contract import Criterion
from bnvar._kernels.criteria import bitsets, cellwise, frequencies, g2, packing, rowwise
from bnvar._kernels.criteria.discounted import undiscounted
from bnvar._kernels.criteria.methods import AIC, BDEU, BDS, BIC, G2, G2_ADF, K2, X2, X2_ADF, Method
from bnvar._models.base import Kernel, Model
from bnvar._models.sample import Sample
from bnvar._stats.weighted import systematic

_REPEATS = 2  # of a row of mean sampling weight. Rounding then adds at most 4% to the variance of a count
_MOST_REPEATS = 8
_MOST_ROUGH = 20_000  # cases. With more, the error would begin to tell against a parameter's cost


class Multinomial(Model):
    description, kinds = "a discrete Bayesian network", ("discrete",)
    scores: ClassVar = {"bic": BIC, "aic": AIC, "bdeu": BDEU, "k2": K2, "bds": BDS}
    tests: ClassVar = {"g2": G2, "x2": X2, "g2-adf": G2_ADF, "x2-adf": X2_ADF}

    def kernel(self, sample: Sample, method: Method) -> Kernel:
        complete = sample._imputed()
        table, order = complete.table, complete.order
        levels = table.columns.levels[order]
        likelihoods, weights = method.code <= AIC or method.code == G2, complete._weights
        if (
            not _packs_well(table.columns)
            or (rows := _repeated(complete, likelihoods and not sample._exact)) is None
        ):
            codes = table.codes.take(complete.rows, axis=1)
            if likelihoods and weights is not None:
                return frequencies.scan, frequencies.state_for(method, levels, order, codes, weights)
            return rowwise.scan, rowwise.state_for(method, levels, order, codes, weights)
        packed = packing.pack(table.rows_as_bits, table.sort_keys, rows)
        state = bitsets.state_for(method, levels, table.columns.first_level[order], *packed, len(rows))
        if method.code <= AIC:
            return bitsets.scan, state
        if method.code == G2:
            return g2.scan, g2.state_for(state, table.codes, order, rows)
        return cellwise.score if method.code < G2 else cellwise.test, cellwise.state_for(state)

    def _quick_criterion(self, sample: Sample, score: str, prior: float, penalty: float) -> Criterion:
        """That search scores a family anew before it keeps a step."""
        criterion = self.criterion(sample, score, prior, penalty)
        if isinstance(state := undiscounted(criterion).state, bitsets.Bitsets):
            state.rough[0] = sample._size <= _MOST_ROUGH
        return criterion


def _repeated(sample: Sample, rounding: bool) -> np.ndarray | None:
    """The rows, each as often as its weight says, if that is quicker than to add up the weights."""
    table, rows, weights = sample.table, sample.rows, sample._weights
    if weights is None:
        return rows
    if table.tallied:
        return rows.repeat(weights.astype(int)) if sample._size <= _MOST_REPEATS * len(rows) else None
    return rows[systematic(weights, _REPEATS * len(rows), sample.random.random())] if rounding else None


@functools.lru_cache(maxsize=8)
def _packs_well(columns: Columns) -> bool:
    """Bit sets cost in proportion to the number of levels; going row by row does not."""
    return bool(columns.levels.max() <= 64 and columns.levels.mean() <= 16)
