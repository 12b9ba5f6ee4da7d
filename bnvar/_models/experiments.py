"""Which columns an intervention is seen to move. No hidden cause can explain that."""

from __future__ import annotations

import numpy as np
from scipy import linalg, special

from bnvar._data.discounts import design_effects
from bnvar._data.table import Table, remembered
from bnvar._models import embedding
from bnvar._models.imputation import completed
from bnvar._stats.weighted import times_roots

_LEVEL = 0.001


@remembered
def moved_by_experiments(table: Table) -> np.ndarray:
    """True at [u, v] if v depends on whether u was set, or on what it was set to.

    Only rows in which the same other nodes were set are compared. Two nodes that move each other count as
    neither, as experiments that differ in some further way would do that too.
    """
    assert table.regimes is not None
    columns, embedded = table.columns, embedding.straight(completed(table))
    regimes, (statistic, freedom) = columns.regimes, np.zeros((2, len(columns), len(columns)))
    for regime, u in np.argwhere(regimes):
        others = regimes[regime] & (np.arange(len(columns)) != u)
        was_set = table.regimes == regime
        rows = np.flatnonzero(was_set | (regimes == others).all(axis=1)[table.regimes])
        if len(rows) < 2:
            continue
        x, (size, weights), ones = embedded.x[rows], table.worth(rows), np.ones(len(rows))
        base = np.column_stack([ones, x[:, others[embedded.owners]]])
        setting = np.column_stack(
            [base, was_set[rows, None] * np.column_stack([ones, x[:, embedded.places(u)]])]
        )
        y, before, after = (times_roots(one, weights) for one in (x, base, setting))
        before, after = linalg.orth(before), linalg.orth(after)
        y = y - before @ (before.T @ y)
        shares = ((after.T @ y) ** 2).sum(axis=0) / (y**2).sum(axis=0).clip(1e-12)
        shares *= np.where(
            columns.continuous[embedded.owners], 1, 1 - np.average(x, 0, weights)
        )  # Pearson's χ²
        statistic[u] += size * np.bincount(embedded.owners, shares) * ~regimes[regime]
        freedom[u] += (
            (after.shape[1] - before.shape[1]) * np.maximum(columns.levels - 1, 1) * ~regimes[regime]
        )
    effects = design_effects(table)
    moved = special.chdtrc(freedom.clip(1), statistic / (1 if effects is None else effects)) < _LEVEL
    return moved & ~moved.T
