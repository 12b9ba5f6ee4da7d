"""Rows in time: their order, and the columns of the past."""

from __future__ import annotations

import contextlib
import dataclasses
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnvar._data import numerals
from bnvar._data.column import Column
from bnvar._data.interpreting import Cells
from bnvar._errors import DataError, Message, Option, advice, listing

_OFFSET = re.compile(r"(?<=:\d\d) ?[-+]\d\d:?\d\d$")
_PAUSE = 10  # steps, after which the times need not keep in step
_SLACK = 0.15  # of a step


class Timeline(NamedTuple):
    """Of rows that are in order of person and time."""

    ticks: np.ndarray  # steps since the first time
    people: np.ndarray
    dates: pd.DatetimeIndex | None = None  # by the local clock

    @classmethod
    def counting(cls, people: np.ndarray) -> Timeline:
        """For rows that are only known to follow each other."""
        return cls(np.arange(len(people)) - people.searchsorted(people), people)

    def take(self, rows: np.ndarray) -> Timeline:
        return Timeline(self.ticks[rows], self.people[rows], None if self.dates is None else self.dates[rows])

    def earlier(self, lag: int) -> np.ndarray:
        """For each row, the person's row so many steps before, or −1."""
        keys = self.ticks + self.people * (self.ticks.max() + lag + 1)
        rows = keys.searchsorted(keys - lag)
        return np.where(keys[rows] == keys - lag, rows, -1)


def in_time(cells: Cells, people: np.ndarray) -> tuple[np.ndarray, Timeline]:
    """The row numbers by person and time. The clock that skips fewest times is the one that was meant."""
    readings, faults = [], []
    for clock, dates in _clocks(cells):
        order = np.lexsort((clock, people))
        within = np.flatnonzero(np.diff(people[order]) == 0)
        gaps = np.diff(clock[order])[within]
        step, wrong = _step(gaps) if len(gaps) and gaps.all() else (1.0, gaps == 0)
        if wrong.any():
            faults.append((wrong.sum(), bool(gaps.all()), order[within[wrong.argmax()] :][:2].tolist()))
            continue
        steps = np.zeros(len(order), np.int64)
        steps[within + 1] = np.rint(gaps / step).clip(1)
        first = people[order].searchsorted(people[order])
        ticks = np.rint((clock[order][first] - clock.min()) / step).astype(np.int64)
        ticks += steps.cumsum() - steps.cumsum()[first]
        timeline = Timeline(ticks, people[order], None if dates is None else dates[order])
        uneven = not np.allclose(gaps, step * steps[within + 1], rtol=0.02, atol=0)
        readings.append(((np.count_nonzero(steps > 1), uneven, steps.sum()), order, timeline))
    if readings:
        return min(readings, key=lambda reading: reading[0])[1:]
    if not faults:
        remedy = advice("so {time} cannot order the rows. Number the times.")
        raise cells.error("holds neither numbers nor dates, ", remedy)
    _, uneven, rows = min(faults)
    before, after = (f"{cells.series.iloc[row]} (row {cells.series.index[row]})" for row in rows)
    if uneven:
        cause = f"has no regular step: {before} is followed by {after}. Round the times to a common step; "
        remedy = advice("or, to take the rows as evenly spaced, number them and name that column in {time}.")
        raise cells.error(cause, remedy)
    several = advice("If the rows are several people's series, name the people in {cluster}")
    remedy = Message("Keep one row for each person and time") if people.any() else several
    cause = f"has repeated times: {before} and {after}. "
    raise cells.error(cause, remedy, "; otherwise average or remove repeats.")


def _step(gaps: np.ndarray) -> tuple[float, np.ndarray]:
    """The step between times, and the gaps that keep it from being one.

    Most gaps are whole numbers of the short ones. Or else, as where a diary prompts at random, most are
    within a half of the usual one.
    """
    short = np.quantile(gaps, 0.1, method="lower")
    step = float(np.median(gaps[(gaps >= short) & (gaps < (1 + 2 * _SLACK) * short)]))
    steps = gaps[gaps < _PAUSE * step] / step
    if (np.abs(steps - steps.round().clip(1)) < _SLACK).mean() < 0.9:
        step = float(np.median(gaps))
        if (wrong := np.abs(gaps / step - 1) > 0.5).mean() > 0.55 or (gaps < step / 4).mean() > 0.1:
            return step, wrong
    return step, np.zeros(len(gaps), bool)


def _clocks(cells: Cells) -> Iterator[tuple[np.ndarray, pd.DatetimeIndex | None]]:
    """Each way to read the column as numbers, with any dates. Months and working days are even steps too."""
    series = cells.series
    if cells.numeric:
        yield series.to_numpy(float), None
    elif isinstance(series.dtype, pd.PeriodDtype):
        yield series.array.asi8.astype(float), pd.DatetimeIndex(series.dt.start_time)
    elif np.isfinite(numbers := numerals.parse(cells.distinct)).all():
        yield numbers[cells.codes], None
    elif cells.ordered:
        yield series.cat.codes.to_numpy(float), None
    else:
        for dates, local in _dates(cells.distinct):
            clocks = [(dates - dates[0]).total_seconds()]
            if (dates == dates.normalize()).all():
                clocks.append(12 * dates.year + dates.month)
                if (dates.day_of_week < 5).all():
                    days = dates.to_numpy("datetime64[D]")
                    clocks.append(np.busday_count(days.min(), days))
            for clock in (one for one in clocks if len(set(one)) == len(dates)):
                yield np.asarray(clock, float)[cells.codes], local[cells.codes]


def _dates(distinct: np.ndarray) -> list[tuple[pd.DatetimeIndex, pd.DatetimeIndex]]:
    """By the world's clock and by the local one, each beside the local one.

    Whether 01/02 has its day first shows in the steps.
    """

    def read(texts: list[str], **how: object) -> list[pd.DatetimeIndex]:
        with contextlib.suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
            return [pd.to_datetime(texts, utc=True, **how).tz_localize(None)]
        return []

    texts = [str(cell) for cell in distinct]
    local = [_OFFSET.sub("", text) for text in texts]
    if standard := read(texts, format="ISO8601") + read(local, format="ISO8601"):
        return [(dates, standard[-1]) for dates in standard]
    return [(dates, dates) for dates in read(texts) + read(texts, dayfirst=True)]


def lagged(columns: list[Column], timeline: Timeline, lags: int) -> tuple[list[Column], np.ndarray]:
    """The columns with their pasts, and the rows that have one. A time that was skipped is missing from it.

    A column that never changes within a person is its own past, so it gets no copies, and takes no parents.
    """
    variables, person = [column for column in columns if column.used], timeline.people
    earlier = np.array([timeline.earlier(k) for k in range(1, lags + 1)])
    begun = timeline.ticks - timeline.ticks[person.searchsorted(person)] >= lags
    rows = np.flatnonzero(begun & (earlier >= 0).any(axis=0))
    if len(rows) < 3:
        cause = f", {len(rows)} rows have a past, and a network needs more. "
        otherwise = advice(", or leave out {time} and keep {cluster}") if person.any() else ""
        raise DataError("With ", Option("lags", lags), cause, "Use fewer lags", otherwise, ".")
    pasts = []
    for column in variables:
        if column.past or pd.Series(column.values).groupby(person).nunique().max() <= 1:
            column.past = True
        else:
            own = [_past(column, k, own) for k, own in enumerate(earlier[:, rows], 1)]
            column.lags = tuple(past.label for past in own)
            pasts += own
        column.keep(rows)
    if taken := {column.label for column in columns} & {past.label for past in pasts}:
        remedy = advice("and {time} makes such columns itself. Leave them out with {drop}.")
        raise DataError(f"The table has {listing(sorted(taken, key=str))} already, ", remedy, columns=taken)
    return [*columns, *pasts], rows


def _past(column: Column, lag: int, rows: np.ndarray) -> Column:
    past = dataclasses.replace(column, label=f"{column.label} (t-{lag})", past=True, lagged=True, sides=None)
    past.values = pd.api.extensions.take(column.values, rows, allow_fill=True)
    past.keep(np.arange(len(rows)))
    return past
