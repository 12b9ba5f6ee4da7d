"""Whether a table has curved relations. It takes no search, so a straight table pays next to nothing."""

from __future__ import annotations

import numpy as np
from scipy import special

from bnvar import _limits
from bnvar._data.discounts import design_effects
from bnvar._data.table import Table, remembered
from bnvar._models import donors, embedding
from bnvar._models.additive import MOST_COLUMNS
from bnvar._stats.weighted import times_roots

_CELLS, _CASES = 2_000_000, 20_000  # enough to see any curve that matters
_BENDS = 3  # a finer shape has a part in these too
_FALSE_ALARMS = 0.01  # over all pairs
_LEAST_SHARE = 0.005  # of the variance


@remembered
def shows_curves(table: Table) -> bool:
    """Whether some column, or what all the others leave of it, follows a bend of a continuous one."""
    columns = table.columns
    if columns.kind == "discrete" or len(columns) > MOST_COLUMNS or columns.levels.sum() > _limits.COLUMNS:
        return False
    width = int(np.maximum(columns.levels, 1).sum())
    most = max(_CELLS // width, 2000)
    part = table.unweighted(min(most, _CASES)) if table.tallied else table
    part = part.take(np.arange(0, len(part), -(-len(part) // most)))
    embedded, rows = embedding.curved(donors.at_random(part) if part.has_missing else part), len(part)
    owners, seen = embedded.owners, ~part.missing()[:, embedded.owners]
    x = times_roots((embedded.x - np.average(embedded.x, axis=0, weights=part.weights)) * seen, part.weights)
    x /= np.sqrt((x**2).mean(axis=0)).clip(1e-150)
    smooth = width + np.flatnonzero(
        np.arange(len(owners) - width) - owners[width:].searchsorted(owners[width:]) < _BENDS
    )
    if not len(smooth):
        return False
    values, bends = x[:, :width], x[:, smooth]
    u, v = np.ix_(owners[smooth], owners[:width])
    tested = (u != v) & ~np.array([label in columns.design.past for label in columns.labels])[v]
    effects = design_effects(table)
    critical = special.chdtri(1, _FALSE_ALARMS / 2 / tested.size) * (1 if effects is None else effects[u, v])
    precision = np.linalg.inv(values.T @ values / rows + (0.01 + width / rows / 4) * np.eye(width))
    for errors in (values, values @ precision * seen[:, :width]):
        errors = errors - errors.mean(axis=0)
        squares = (bends.T @ errors) ** 2
        beyond_chance = squares > critical * (bends.T**2 @ errors**2)  # whatever their tails
        if (tested & beyond_chance & (squares > _LEAST_SHARE * rows**2 * errors.var(axis=0))).any():
            return True
    return False
