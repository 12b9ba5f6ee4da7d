"""How much less a table says about each pair of columns than as many complete, independent rows would."""

from __future__ import annotations

import numpy as np

from bnvar._data.clusters import indicators, intraclass_correlation
from bnvar._data.correlations import fidelities
from bnvar._data.table import MISSING, Table, remembered

_COMMONEST = 20  # levels of a column, whose intraclass correlation stands for all


@remembered
def design_effects(table: Table) -> np.ndarray | None:
    """For each pair, the factor by which a statistic of independence is too large. None if all are 1.

    It is g + (m − g) ρ_u ρ_v. Here g is the number of rows for each complete pair of cells, m that of a
    typical row's person, and ρ a column's intraclass correlation. Adjusting, coarse answers, censoring, and
    weights that are large where a column is extreme raise it further.
    """
    if table.effects is not None:
        return table.effects
    design, n = table.columns.design, table.cases
    people = None if table.clusters is None else table.clusters.people
    weights = None if table.tallied else table.weights
    estimated = design.polychoric or design.spent or design.information
    if not (table.has_missing or estimated) and people is None and weights is None:
        return None
    known = information_kept(table)
    effects = 1 / np.outer(known, known)
    if weights is not None:
        leverage = _leverages(table, weights)
        effects *= np.maximum(np.outer(leverage, leverage), 1)
    if table.has_missing:
        seen = (~table.missing()).astype(np.float32)
        effects *= n / np.maximum(seen.T @ seen, 1).astype(float)
    if design.polychoric:
        reliability = fidelities(table) ** 2
        effects /= np.outer(reliability, reliability)
    if people is not None:
        rho = [intraclass_correlation(_innovations(table, i), people) for i in range(len(table.columns))]
        effects += np.maximum((np.bincount(people) ** 2).sum() / n - effects, 0) * np.outer(rho, rho)
    return effects * (n / max(n - design.spent, 1))


def information_kept(table: Table) -> np.ndarray:
    """The share for each column, after censoring, counting or rounding."""
    return np.array([table.columns.design.information.get(label, 1.0) for label in table.columns.labels])


def effective_size(table: Table, rows: int) -> float:
    """What so many of its rows are worth to a typical pair."""
    effects = design_effects(table)
    return rows if effects is None else max(rows / effects[np.triu_indices(len(effects), 1)].mean(), 2)


def _leverages(table: Table, weights: np.ndarray) -> np.ndarray:
    """For each column, how many times Kish's formula understates the variance of its weighted mean."""
    both, continuous = np.array([weights, weights**2]), table.columns.continuous
    variances, seen = np.zeros((2, len(continuous))), ~np.isnan(table.values)
    x, totals = np.nan_to_num(table.scaled), (both @ seen).clip(1e-300)
    variances[:, continuous] = both @ (seen * (x - weights @ x / totals[0]) ** 2) / totals
    for i in np.flatnonzero(~continuous).tolist():
        sums = np.array([np.bincount(table.cells(i), own)[: table.columns.levels[i]] for own in both])
        shares = sums / sums.sum(axis=1, keepdims=True).clip(1e-300)
        variances[:, i] = 1 - 2 * shares @ shares[0] + shares[0] @ shares[0]
    return np.where(variances[0] > 1e-14, variances[1] / variances[0].clip(1e-14), 1)


def _innovations(table: Table, i: int) -> np.ndarray:
    """What a column's own past does not foretell: its edges are judged beside that past."""
    columns, x = table.columns, _as_numbers(table, i)
    own = columns.design.lags.get(columns.labels[i], ())
    pasts = [_as_numbers(table, columns.labels.index(label)) for label in own if label in columns.labels]
    if not pasts:
        return x
    given = np.vstack([np.ones(len(table)), *pasts])
    seen = ~np.isnan(given).any(axis=0) & ~np.isnan(x[0])
    return x - np.linalg.lstsq(given[:, seen].T, x[:, seen].T)[0].T @ given if seen.any() else x


def _as_numbers(table: Table, i: int) -> np.ndarray:
    """A row with a continuous column's values, or one for each level of a discrete column."""
    if table.columns.continuous[i]:
        return table.scaled[None, :, table.columns.place[i]]
    return indicators(table.cells(i), table.cells(i) == MISSING, _COMMONEST)
