"""Values that are only known to lie beyond a limit: a laboratory's <0.4, or a time that no event ended.

Each is drawn once, beyond its limit, from a regression of the column's normal scores on those of the other
columns that tell of it (stochastic EM). To leave them tied at the limit would hide what they pass on, and so
join their neighbours to each other.
"""

from __future__ import annotations

import math
import re

import numpy as np
from scipy import special

from bnvar._data import numerals
from bnvar._data.clusters import indicators
from bnvar._data.column import Column
from bnvar._data.interpreting import MOST_CODES, Cells
from bnvar._data.ranks import normal_scores
from bnvar._display import count
from bnvar._labels import sort_key
from bnvar._stats.weighted import kish_size, moments, times_roots

_SIGNED = re.compile(r"([<≤＜]|[>≥＞])=? ?(.+)")
_UNSTATED = re.compile(
    r"(< ?|b)(l?lo[dq]|m?dl|ql|l?lq)|below (detection|lo[dq]).*|not detected|(> ?ulo?q)", re.I
)
_ROUNDS, _LEVELS, _MOST_TERMS = 12, 8, 15


def read_limits(cells: Cells) -> np.ndarray | None:
    """For each row −1 below a limit, 1 above one, or 0. The cells are left with the limits as their numbers.

    None if the column has no limit, or holds levels such as "0", "1" and ">2".
    """
    marked = np.array([isinstance(cell, str) and cell[0] in "<≤＜>≥＞bBnN" for cell in cells.distinct], bool)
    if not marked.any():
        return None
    numbers = numerals.parse(cells.distinct[~marked])
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) <= MOST_CODES and not (len(numbers) > 2 and (numbers % 1).any()):
        return None
    sides, distinct = np.zeros(len(cells.distinct) + 1, np.int8), cells.distinct.copy()
    for i, cell in zip(np.flatnonzero(marked), cells.distinct[marked], strict=True):
        if (signed := _SIGNED.fullmatch(cell)) and numerals.is_number(signed[2]):
            sides[i], distinct[i] = -1 if signed[1] in "<≤＜" else 1, signed[2]
        elif _UNSTATED.fullmatch(cell):  # then it lies beyond all that were measured
            above = cell.startswith(">")
            sides[i], distinct[i] = 1 if above else -1, np.nanmax(numbers) if above else np.nanmin(numbers)
    if not sides.any():
        return None
    cells.distinct, cells.text, cells.coded = distinct, False, False
    return sides[cells.codes]


def complete(
    incomplete: list[Column], columns: list[Column], weights: np.ndarray | None, series: bool
) -> None:
    """In a `series`, the rows before and after tell of a value too."""
    # NumPy never changes the numbers of this generator, so a saved run finds its table again.
    columns, random = sorted(columns, key=lambda c: sort_key(c.label)), np.random.RandomState(0)
    labels = {column.label for column in incomplete}
    censored = {i: _Censored(c, weights) for i, c in enumerate(columns) if c.label in labels}
    blocks = [terms_of(column, weights, series) for column in columns]
    ends = np.cumsum([0, *map(len, blocks)])
    terms = np.vstack(blocks)
    for _ in range(_ROUNDS):
        for i, one in censored.items():
            terms[ends[i] : ends[i] + 2] = 0
            one.redraw(terms, random)
            terms[ends[i] : ends[i + 1]] = terms_of(columns[i], weights, series)


def terms_of(column: Column, weights: np.ndarray | None, series: bool) -> np.ndarray:
    """Term × row, standardised, with 0 for a missing value. At least the first two are the row's own."""
    if column.coded and not column.ordinal:
        x = indicators(column.values.codes, column.values.codes < 0, _LEVELS)
    else:
        x = normal_scores(column.values, weights) ** np.array([[1], [2]])
    if series:
        x = np.vstack([x, np.roll(x[0], 1), np.roll(x[0], -1)])
    means, spreads = moments(x.T, weights)
    return np.nan_to_num((x - means[:, None]) / spreads.clip(1e-9)[:, None])


class _Censored:
    """It works on the rows that have a value or a limit, and on their logarithms if all are positive."""

    def __init__(self, column: Column, weights: np.ndarray | None) -> None:
        assert column.sides is not None
        self.column, self.rows = column, np.flatnonzero(~np.isnan(column.values))
        self.weights = np.ones(len(self.rows)) if weights is None else weights[self.rows]
        self.beyond = np.flatnonzero(column.sides[self.rows])
        self.sides, given = column.sides[self.rows][self.beyond], column.values[self.rows]
        self.logged = bool(given.min() > 0)
        self.values = np.log(given) if self.logged else given
        self.knots, self.limits = np.unique(self.values), self.values[self.beyond]
        self.step = 1e-9 * np.ptp(self.knots)
        self.values[self.beyond] += self.sides * self.step
        self.chosen: list[int] = []
        column.values = column.values.copy()
        column.remarks += (f"{count(column.censored, 'value')} censored, and drawn beyond the limit",)

    def redraw(self, terms: np.ndarray, random: np.random.RandomState) -> None:
        terms = terms if len(self.rows) == terms.shape[1] else terms[:, self.rows]
        scores, at = normal_scores(self.values, self.weights), self._scores_of_knots()
        means = self._fitted(terms, scores)
        spread = max(math.sqrt(np.average((scores - means) ** 2, weights=self.weights)), 0.05)
        means, away = means[self.beyond], self.sides * spread
        far = (np.interp(self.limits, self.knots, at) - means) / away
        tail = special.log_ndtr(-far)
        drawn = means - away * special.ndtri_exp(tail + np.log1p(-random.random_sample(len(far))))
        mills = np.exp(-(far**2) / 2 - tail) / math.sqrt(2 * math.pi)
        scores[self.beyond] = means + away * mills
        self._select(terms, scores)
        self.column.information = 1 - (1 + far * mills - mills**2).sum() / len(self.rows)

        # Beyond the knots, the values go on as over that half of them.
        middle, end = len(at) // 2, np.where(self.sides > 0, -1, 0)
        slopes = np.abs(self.knots[end] - self.knots[middle]) / np.abs(at[end] - at[middle]).clip(0.5)
        outside = (drawn - drawn.clip(at[0], at[-1])) * slopes.clip(1e3 * self.step)
        past_limit = self.sides * (np.interp(drawn, at, self.knots) + outside - self.limits)
        self.values[self.beyond] = values = self.limits + self.sides * past_limit.clip(self.step)
        self.column.values[self.rows[self.beyond]] = np.exp(values) if self.logged else values

    def _scores_of_knots(self) -> np.ndarray:
        order = self.values.argsort()
        below = np.append(0, self.weights[order].cumsum())
        ranks = (below[self.values[order].searchsorted(self.knots, side)] for side in ("left", "right"))
        return special.ndtri((sum(ranks) + 1) / 2 / (below[-1] + 1))

    def _fitted(self, terms: np.ndarray, scores: np.ndarray) -> np.ndarray:
        x = np.column_stack([np.ones(len(scores)), terms[self.chosen].T])
        return x @ np.linalg.lstsq(times_roots(x, self.weights), times_roots(scores, self.weights))[0]

    def _select(self, terms: np.ndarray, expected: np.ndarray) -> None:
        """More terms, by the expected scores, in which the draws' own noise hides no relation."""
        size, weights = kish_size(self.weights), self.weights / self.weights.sum()
        while len(self.chosen) < min(_MOST_TERMS, size / 10):
            left = expected - self._fitted(terms, expected)
            statistics = size * (terms @ (weights * left)) ** 2 / max(weights @ left**2, 1e-12)
            if statistics.max() < max(2 * math.log(len(terms)) - 2, 4):
                return
            self.chosen.append(int(statistics.argmax()))
