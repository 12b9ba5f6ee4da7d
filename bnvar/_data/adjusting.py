"""Taking covariates out of the other columns."""

from __future__ import annotations

import numpy as np
import pandas as pd

from bnvar._data.column import Column
from bnvar._errors import DataError, Option, advice, listing

_LEFT = 1e-11  # the share of its variance that a column must keep


def adjust(columns: list[Column], covariates: list[Column], weights: np.ndarray | None) -> int:
    """Leave each column's residuals from least squares, and give the number of parameters that this spent.

    A row that lacks a covariate is left empty.
    """
    names = listing(covariate.label for covariate in covariates)
    if discrete := [c.label for c in columns if c.coded and not c.ordinal]:
        cause = f" takes {names} out of numbers, but {listing(discrete)} hold levels. "
        remedy = advice("Name those in {ordinal} or {continuous}, or leave them out with {drop}. ")
        remedy += advice("Or keep the covariates as nodes, in the first of the learner's {tiers}.")
        raise DataError(Option("adjust"), cause, remedy, columns=discrete)
    known = ~np.logical_or.reduce([pd.isna(covariate.values) for covariate in covariates])
    design, spent = _Regressors(covariates, weights), 0
    for column in columns:
        y = column.numbers(weights)
        seen = known & ~np.isnan(y)
        residuals, used = design.residuals(y, seen) if seen.any() else (y[seen], 0)
        if not seen.any() or residuals.var() <= _LEFT * y[seen].var():
            cause = f"Nothing is left of {column.label!r} once {names} are taken out. "
            remedy = advice("Leave it out with {drop}, or adjust for less.")
            raise DataError(cause, remedy, columns=[column.label])
        column.values, column.scored, spent = np.full(len(y), np.nan), column.ordinal, max(spent, used)
        column.values[seen] = residuals
    return spent


class _Regressors:
    """The covariate with most levels is taken out by its means, so that thousands of levels cost no more."""

    def __init__(self, covariates: list[Column], weights: np.ndarray | None) -> None:
        factors = [c.values.codes.astype(int) for c in covariates if c.coded and not c.ordinal]
        others = [c.numbers(weights) for c in covariates if c.ordinal or not c.coded]
        factors.sort(key=np.max)
        self._levels = factors.pop() if factors else np.zeros(len(others[0]), int)
        dummies = [codes == level for codes in factors for level in range(1, codes.max() + 1)]
        self._others = [*others, *dummies]
        self._weights = np.ones(len(self._levels)) if weights is None else weights / weights.mean()
        self._seen, self._basis = np.empty(0, bool), np.empty((0, 0))

    def residuals(self, y: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, int]:
        levels, weights = self._levels[seen], self._weights[seen]
        sizes, roots = np.bincount(levels, weights), np.sqrt(weights)

        def centred(x: np.ndarray) -> np.ndarray:
            x = x[seen].astype(float)
            x -= np.median(x)
            x /= np.abs(x).max() or 1
            return roots * (x - (np.bincount(levels, weights * x) / np.maximum(sizes, 1e-300))[levels])

        if not np.array_equal(seen, self._seen):
            others = np.reshape([centred(x) for x in self._others], (len(self._others), len(levels)))
            basis, lengths, _ = np.linalg.svd(others.T, full_matrices=False)
            self._seen, self._basis = seen, basis[:, lengths > 1e-9]
        left = centred(y) * np.abs(y[seen] - np.median(y[seen])).max()
        left -= self._basis @ (self._basis.T @ left)
        return left / roots, int((sizes > 0).sum()) - 1 + self._basis.shape[1]
