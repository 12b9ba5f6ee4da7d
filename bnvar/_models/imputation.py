"""Missing values drawn from a network, which is learned from the imputed table in turn (stochastic EM).

That network is learned with a light penalty and no knowledge, since a relation that it lacked would be
thinned out in the imputed cells. The learner's own evidence is discounted for the cells that were not seen.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bnvar._data.discounts import design_effects
from bnvar._data.table import Columns, Table, most_missing, remembered
from bnvar._kernels.estimates.gibbs import Structure, refill
from bnvar._kernels.searches.climbing import climb
from bnvar._models.base import Model
from bnvar._models.choosing import model_for
from bnvar._models.sample import Sample

_PENALTY = 0.5


@dataclass(frozen=True, eq=False)
class _Start:
    """The whole table as imputed, with its values standardised, and the network that imputed it."""

    table: Table
    missing: np.ndarray  # node × row, with the nodes in the canonical order
    cap: int  # on the parents
    net: Structure
    means: np.ndarray
    spreads: np.ndarray


def imputed(sample: Sample, random: np.random.Generator, hasty: bool = False) -> Table:
    """The sample's rows, completed from a network fitted to them. Each repeat of a row is imputed afresh.

    Its arcs are theirs too, unless so little is missing that those of the whole table make no difference.
    A `hasty` imputation weakens every relation a little, which a permutation test can afford.
    """
    table, rows, stop = sample.table, sample.rows, sample.stop
    start = _after(1, table, stop) if hasty else _start(table, stop)
    part, missing = start.table.take(rows), start.missing.take(rows, axis=1)
    refill(start.net, missing, random, part.codes, part.values, part.worth()[1])
    if not table.nearly_complete:
        refill(_learned(part, start.cap, stop), missing, random, part.codes, part.values, part.worth()[1])
    known = table.values[rows]
    values = np.where(np.isnan(known), part.values * start.spreads + start.means, known)
    regimes = None if table.regimes is None else table.regimes[rows]
    return part.changed(columns=table.columns, values=values, regimes=regimes, effects=design_effects(table))


def completed(table: Table, model: Model | None = None) -> Table:
    """All its rows, imputed in the same way each time, and with their clusters."""
    if not table.has_missing:
        return table
    sample = Sample._of_all_rows(table)
    if model and (own := model.completions(table, sample.stop, hasty=False)):
        return own[-1]
    return imputed(sample, np.random.default_rng(0)).changed(clusters=table.clusters)


@remembered
def _start(table: Table, stop: np.ndarray) -> _Start:
    """Long enough to forget the first imputation, which takes each column alone."""
    return _after(2 + 70 * most_missing(table) // len(table), table, stop)


def _after(rounds: int, table: Table, stop: np.ndarray) -> _Start:
    columns, random = Columns(table.columns.labels, table.columns.categories), np.random.default_rng(0)
    missing = np.ascontiguousarray(table.missing().T[columns.canonical])
    cells = {"codes": table.codes.copy(), "values": table.values.copy()}
    current = table.changed(columns=columns, **cells, clusters=None, regimes=None)
    for i, absent in zip(columns.canonical, missing, strict=True):
        own = current.cells(i)
        own[absent] = 0 if absent.all() else random.choice(own[~absent], absent.sum())
    means, spreads = current.values.mean(axis=0), current.values.std(axis=0)
    current.values = (current.values - means) / np.where(spreads > 0, spreads, 1)
    cap = min(max(len(table) // 20, 1), 10, len(columns))
    for _ in range(rounds):
        net = _learned(current, cap, stop)
        refill(net, missing, random, current.codes, current.values, current.worth()[1])
    return _Start(current, missing, cap, net, means, spreads)


def _learned(table: Table, cap: int, stop: np.ndarray) -> Structure:
    columns, order = table.columns, table.columns.canonical
    sample = Sample._of_all_rows(table.changed(), stop)  # with nothing cached, as its cells change
    allowed = (columns.continuous[order] | ~columns.continuous[order, None]) & ~np.eye(len(order), dtype=bool)
    criterion = model_for(columns).criterion(sample, "bic", penalty=_PENALTY)
    arcs = climb(criterion, allowed, np.zeros_like(allowed), cap)
    return Structure.of(arcs, columns.levels[order], columns.place[order])
