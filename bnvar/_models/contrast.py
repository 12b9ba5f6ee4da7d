"""An effect that is asked for in the user's terms, and its estimate on some rows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data.record import share_of_events
from bnvar._data.table import Table
from bnvar._errors import listing
from bnvar._networks.scales import Scale
from bnvar._stats import splines
from bnvar._stats.standardising import share_left, standardised_difference
from bnvar._stats.weighted import in_order, systematic

_BENDS, _CASES = 3, 20_000
_LEAST_LEFT = 0.01  # of the cause's variance


@dataclass(frozen=True, eq=False)
class Variable:
    """A column of a table, in its own units and levels."""

    table: Table
    node: int

    @property
    def label(self) -> Hashable:
        return self.table.columns.labels[self.node]

    @cached_property
    def scale(self) -> Scale | None:
        return Scale.of(self.table, self.label)

    @property
    def nominal(self) -> bool:
        return not self.table.columns.continuous[self.node]

    @property
    def levels(self) -> pd.Index | None:
        return self.scale.levels if self.scale else self.table.columns.categories[self.node]

    @property
    def has_units(self) -> bool:
        """A measurement, or a scale of numbers."""
        return self.levels is None or (
            not self.nominal and len(self.levels) > 2 and self.levels.dtype.kind in "iuf"
        )

    @cached_property
    def _answers(self) -> np.ndarray:
        assert self.scale is not None
        return (
            self.scale.answers.to_numpy(float)
            if self.has_units
            else np.arange(len(self.scale.scores), dtype=float)
        )

    def numbers(self, cells: np.ndarray) -> np.ndarray:
        """In its own units, or else the numbers of its levels."""
        return np.interp(cells, self.scale.scores, self._answers) if self.scale else cells

    def has(self, cells: np.ndarray, level: Any) -> np.ndarray:
        """For a measurement, whether it is at most that."""
        if self.levels is None:
            return self.numbers(cells) <= level
        if self.scale is None:
            return cells == self.cell(level)
        cuts = (
            self.scale.scores[1:] + self.scale.scores[:-1]
        ) / 2  # an imputed score lies between the levels'
        return cuts.searchsorted(cells) == cuts.searchsorted(self.cell(level))

    def cell(self, value: Any) -> float:
        """What the table holds for a value."""
        if self.levels is not None:
            if not isinstance(value, Hashable) or value not in list(self.levels):
                levels = listing(self.levels, most=12)
                raise ValueError(f"{self.label!r} has no level {value!r}. Its levels are {levels}.")
            at = list(self.levels).index(value)
            return self.scale.scores[at] if self.scale else at
        cells = self.table.cells(self.node)
        low, high = self.numbers(np.array([np.nanmin(cells), np.nanmax(cells)]))
        if not isinstance(value, Real) or not low <= float(value) <= high:
            raise ValueError(
                f"The table has {self.label!r} only from {low:.6g} to {high:.6g}, and says nothing of "
                f"{value!r}. Give a number in that range."
            )
        return float(np.interp(float(value), self._answers, self.scale.scores) if self.scale else value)

    def terms(self, cells: np.ndarray, curved: bool) -> np.ndarray:
        """Row × term of a regression. A relation may be straight in the values, or in their normal scores."""
        if self.nominal:
            return cells[:, None] == np.arange(1, self.table.columns.levels[self.node])
        terms = [self.numbers(cells), cells] if self.scale else [cells]
        if curved:
            own = self.table.cells(self.node)
            terms += list(splines.bends((cells - np.nanmean(own)) / np.nanstd(own), _BENDS).T)
        return np.column_stack(terms)


@dataclass(frozen=True, eq=False)
class Contrast:
    variables: Sequence[Variable]  # all the table's
    cause: Variable
    outcome: Variable
    values: tuple[Any, Any] | None  # of the cause. None for one unit
    level: Any  # of the outcome, whose risk is meant. None for its mean
    curved: bool

    @classmethod
    def of(cls, table: Table, x: int, y: int, values: Any, level: Any, curved: bool) -> Contrast:
        variables = [Variable(table, v) for v in range(len(table.columns))]
        cause, outcome = variables[x], variables[y]
        if x == y:
            raise ValueError(f"{cause.label!r} is both the cause and the outcome. Name two different nodes.")
        if outcome.label in table.columns.design.past:
            raise ValueError(
                f"{outcome.label!r} is in the past, whose causes are not learned. Name a later one."
            )
        if values is None and cause.levels is not None and not cause.has_units:
            values = cause.levels[[0, -1]].tolist()
        if values is not None:
            if not isinstance(values, tuple | list | np.ndarray) or len(values) != 2:
                raise ValueError(f"values must be two values of {cause.label!r}, (from, to), not {values!r}.")
            if cause.cell(values[0]) == cause.cell(values[1]):
                raise ValueError(f"values has {values[0]!r} twice. Give the two values to compare.")
            values = values[0], values[1]
        if level is None and outcome.levels is not None and not outcome.has_units:
            level = outcome.levels.tolist()[-1]
        if level is None and (events := share_of_events(table.columns.design.record, outcome.label)):
            # A mean would rest on times beyond the study's end. By this one, half of the events were seen.
            halfway = np.quantile(in_order(table.cells(y), table.weights), events / 2, keepdims=True)
            level = float(f"{outcome.numbers(halfway)[0]:.3g}")
        if level is not None:
            outcome.cell(level)
        return cls(variables, cause, outcome, values, level, curved)

    def varies_in(self, table: Table, rows: np.ndarray) -> bool:
        """Whether these rows have what is to be compared."""
        cells = table.cells(self.cause.node)[rows]
        if not len(rows) or not np.fmax.reduce(cells) > np.fmin.reduce(cells):
            return False
        wanted = np.array([self.cause.cell(value) for value in self.values or ()])
        within = (wanted >= np.fmin.reduce(cells)) & (wanted <= np.fmax.reduce(cells))
        return bool((np.isin(wanted, cells) if self.cause.nominal else within).all())

    def estimate(
        self, table: Table, rows: np.ndarray, given: Sequence[int], random: np.random.Generator | None
    ) -> float:
        """On rows of a table without missing values. NaN if the cause does not vary in them as it must."""
        if not self.varies_in(table, rows):
            return np.nan
        x, y = (table.cells(one.node)[rows] for one in (self.cause, self.outcome))
        if self.values is None:
            seen = self.cause.numbers(x)[:, None]
            step = seen.std() / 100
            causes = [seen, seen - step / 2, seen + step / 2]
        else:
            every = x, *(np.full(len(rows), self.cause.cell(value)) for value in self.values)
            step, causes = 1, [self.cause.terms(cells, self.curved) for cells in every]
        covariates, strata = self._adjusters(table, rows, given)
        outcome = self.outcome.numbers(y) if self.level is None else self.outcome.has(y, self.level)
        weights = table.worth(rows)[1]
        weights = np.ones(len(rows)) if weights is None else weights
        return standardised_difference(outcome, causes, covariates, strata, weights, random) / step

    def overlaps(self, table: Table, given: Sequence[int]) -> bool:
        """Whether like cases differ in the cause, in a table without missing values."""
        cells, rows = table.cells(self.cause.node), np.arange(len(table))
        if self.cause.nominal and self.values is not None:
            rows = np.flatnonzero(np.isin(cells, [self.cause.cell(value) for value in self.values]))
        rows = rows if table.weights is None else rows[systematic(table.weights[rows], _CASES)]
        return share_left(cells[rows].astype(float), *self._adjusters(table, rows, given)) > _LEAST_LEFT

    def _adjusters(
        self, table: Table, rows: np.ndarray, given: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Their terms, and the number of each row's configuration of the discrete ones."""
        cells = {self.variables[v]: table.cells(v)[rows] for v in given}
        terms = [np.empty((len(rows), 0)), *(one.terms(own, self.curved) for one, own in cells.items())]
        levels = [np.zeros(len(rows)), *(own for one, own in cells.items() if one.nominal)]
        if table.regimes is not None:  # what else was set may go with both
            others = np.delete(table.columns.regimes, self.cause.node, axis=1)
            levels.append(np.unique(others, axis=0, return_inverse=True)[1].ravel()[table.regimes[rows]])
            terms.append(levels[-1][:, None] == np.unique(levels[-1])[1:])
        strata = np.zeros(len(rows), int)
        for own in levels[1:]:
            strata = pd.factorize(strata * (int(own.max()) + 1) + own)[0]
        return np.hstack(terms), strata
