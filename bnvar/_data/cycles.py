"""Cycles that series share. A common rhythm would join them all, so it is taken out like a covariate."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from bnvar._data.clusters import indicators
from bnvar._data.column import Column
from bnvar._data.interpreting import Cells
from bnvar._data.series import Timeline, in_time
from bnvar._errors import DataError, Question, advice, listing

_CALENDAR = {"daily": (1, 24), "weekly": (7, 84), "yearly": (365.2425, 12)}  # days, and harmonics at most
_STEPS = (4, 5, 7, 12, 24, 48, 52, 96, 168, 365.25)  # the customary periods, for times that are only numbers
_PHASES = 2016  # in a cycle: every five minutes of a week
_FALSE_ALARMS = 1e-3
_EXAMINED = 20  # columns, of a table that is not said to be a series
_MOST_LEVELS, _BINS = 12, 8  # of a node for the phase

Found = tuple[str, int]
"""A cycle's name, and the number of its harmonics that are taken out."""


class _Cycle(NamedTuple):
    name: str
    phase: np.ndarray  # of each row, as a place among the `points`
    points: np.ndarray  # in the cycle, from 0 to 1
    most: int  # harmonics
    turns: float  # in the whole series

    def waves(self, harmonics: int) -> np.ndarray:
        """Point × wave: a constant, and then a cosine and a sine for each harmonic."""
        turning = np.exp(2j * np.pi * np.outer(self.points, np.arange(1, harmonics + 1)))
        return np.column_stack([np.ones(len(self.points)), turning.view(float)])

    def sums(self, x: np.ndarray) -> np.ndarray:
        rows = np.arange(len(self.phase))
        return sparse.csr_array((np.ones(len(rows)), (self.phase, rows))) @ x

    def fixes(self, column: Column) -> bool:
        """As it does a column that names the hour."""
        return self.turns >= 3 and pd.Series(column.values).groupby(self.phase).nunique().max() == 1


def recognise(columns: list[Column], timeline: Timeline) -> list[Found]:
    """The cycle that explains most, and then the next, while any column still shows one."""
    cycles, found = list(_cycles(timeline)), []
    x = np.hstack([_numbers(column) for column in columns])
    while cycles:
        gains = [_gains(cycle, x, timeline) for cycle in cycles]
        worth = [_worth(own, np.log(len(x))).max() if _shown(own).any() else 0 for own in gains]
        if not max(worth) > 0:
            break
        cycle, own = cycles.pop(best := int(np.argmax(worth))), gains[best]
        found.append((cycle.name, int(_worth(own, 3).argmax()) + 1))
        x = _without(x, [(cycle, found[-1][1])], timeline)[0]
    return found


def take_out(
    columns: list[Column], timeline: Timeline, found: Sequence[Found], *, ranking: bool
) -> tuple[list[Column], int]:
    """Returns a node for the phase of each cycle that levels follow, and the number of parameters spent."""
    known = {cycle.name: cycle for cycle in _cycles(timeline)}
    cycles = [(known[name], harmonics) for name, harmonics in found if name in known]
    for column in columns:
        if name := next((cycle.name for cycle, _ in cycles if column.used and cycle.fixes(column)), None):
            column.values, column.note = None, f"it only tells the phase of the {name} cycle"
    numeric = [c for c in columns if c.used and (c.ordinal or c.measured)]
    levels = [_numbers(c) for c in columns if c.coded and not c.ordinal]
    spent = 0
    if numeric and cycles:
        # Ranks would spread what was tied by the phase alone, so such a column is ranked first.
        tied = [c.ordinal or pd.Series(c.values).value_counts(normalize=True).max() > 0.1 for c in numeric]
        for column, coarse in zip(numeric, tied, strict=True):
            column.ordinal |= bool(ranking and coarse and not column.kind_given)
        logged = [not c.ordinal and _is_skewed(c.values) for c in numeric]
        x = np.column_stack(
            [np.log(c.values) if log else c.numbers() for c, log in zip(numeric, logged, strict=True)]
        )
        x, spent = _without(x, cycles, timeline)
        for column, values, log in zip(numeric, x.T, logged, strict=True):
            column.values, column.scored = np.exp(values) if log else values.copy(), column.ordinal
            column.remarks += (f"{described(found)} taken out",)
    followed = (c for c, _ in cycles if levels and _shown(_gains(c, np.hstack(levels), timeline)).any())
    return [_node(cycle) for cycle in followed], spent


def refuse_unnamed(columns: list[Column], dates: Cells) -> None:
    """Rows with regular dates and a cycle are a series, though each may be little like the one before."""
    try:
        order, timeline = in_time(dates, np.zeros(len(dates.series), np.int64))
    except DataError:
        return
    some = [dataclasses.replace(column, values=column.values[order]) for column in columns[:_EXAMINED]]
    for cycle in _cycles(timeline):
        varying = (c for c in some if pd.Series(c.values).nunique() > 1 and not cycle.fixes(c))
        if (
            len(labels := [c.label for c in varying if _shown(_gains(cycle, _numbers(c), timeline)).any()])
            > 1
        ):
            said = f"By {dates.label!r}, {listing(labels, most=4)} follow the {cycle.name} cycle. "
            remedy = advice("That joins them, unless you say {time}. ", time=dates.label)
            remedy += advice("To take the rows as they are, say {independent}.", independent=True)
            answers = {
                f"They are a series by {dates.label}": {"time": dates.label},
                "Each row is an independent case": {"independent": True},
            }
            question = Question.of(f"{said}Are the rows a series? Then the cycle is taken out.", answers)
            raise DataError(said, remedy, columns=labels, question=question)


def described(found: Sequence[Found]) -> str:
    return f"the {' and the '.join(name for name, _ in found)} cycle"


def _cycles(timeline: Timeline) -> Iterator[_Cycle]:
    """Those that the series is long and fine enough to show."""
    if (dates := timeline.dates) is None:
        ticks = timeline.ticks
        clocks = {f"{period:g}-step": (ticks / period, min(int(period) // 2, 84), 3.0) for period in _STEPS}
    else:
        days = ((dates - pd.Timestamp("2001-01-01")) / pd.Timedelta(days=1)).to_numpy()  # a Monday
        clocks = {name: (days / period, most, 3.0) for name, (period, most) in _CALENDAR.items()}
        monthly = len(set(months := 12 * dates.year + dates.month)) == len(set(days))
        years = np.asarray(months - 1) / 12 if monthly else clocks["yearly"][0]
        clocks = ({} if monthly else clocks) | {"yearly": (years, _CALENDAR["yearly"][1], 0.9)}
    for name, (turns, most, fewest) in clocks.items():
        points, phase = np.unique(np.rint(turns * _PHASES) % _PHASES, return_inverse=True)
        most = min(most, len(points) // 2, len(turns) // 20)
        if most and np.ptp(turns) >= fewest:
            yield _Cycle(name, phase, points / _PHASES, most, float(np.ptp(turns)))


def _numbers(column: Column) -> np.ndarray:
    """Row × term, with NaN for a missing value."""
    if column.coded and not column.ordinal:
        return indicators(column.values.codes, column.values.codes < 0, 4).T
    values = column.numbers()
    values = np.log(values) if _is_skewed(values) else values - np.nanmedian(values)
    return values[:, None] / np.nanmax(np.abs(values))


def _is_skewed(values: np.ndarray) -> bool:
    """Then a cycle multiplies it."""
    if not np.nanmin(values) > 0:
        return False
    scaled = values / np.nanmax(values)
    return bool(np.nanmean((scaled - np.nanmean(scaled)) ** 3) > np.nanstd(scaled) ** 3)


def _trend(x: np.ndarray, timeline: Timeline) -> np.ndarray:
    """Of each column, by least squares."""
    seen, ticks = ~np.isnan(x), timeline.ticks[:, None]
    ticks = ticks - (seen * ticks).sum(axis=0) / seen.sum(axis=0)
    return np.nanmean(x, axis=0) + ticks * np.nansum(ticks * x, axis=0) / (seen * ticks**2).sum(axis=0).clip(
        1
    )


def _gains(cycle: _Cycle, x: np.ndarray, timeline: Timeline) -> np.ndarray:
    """Harmonics × column: the χ² of the first so many, beside the column's last value and any trend."""
    now = np.nan_to_num(x - (_trend(x, timeline) if cycle.turns >= 2 else np.nanmean(x, axis=0)))
    last = np.where(timeline.earlier(1)[:, None] < 0, 0, now[timeline.earlier(1)])
    roots = np.sqrt(np.bincount(cycle.phase))[:, None]
    basis = cycle.waves(cycle.most) * roots
    for j in range(basis.shape[1]):  # Gram and Schmidt, as some waves may be zero or alike at these points
        new = basis[:, j] - basis[:, :j] @ (basis[:, j] @ basis[:, :j])
        basis[:, j] = new / length if (length := np.linalg.norm(new)) > 1e-3 * np.sqrt(len(x)) else 0
    a, b = (basis.T @ (cycle.sums(one) / roots) for one in (now, last))
    own, both, past = (
        (u * v).sum(axis=0) - (s * t).cumsum(axis=0)[::2]
        for u, v, s, t in ((now, now, a, a), (now, last, a, b), (last, last, b, b))
    )
    left = (own - both**2 / past.clip(1e-12)).clip(1e-12)
    return (len(x) - 2 * np.arange(1, len(left))[:, None]) * np.log(left[0] / left[1:])


def _parameters(gains: np.ndarray) -> np.ndarray:
    return 2 * np.arange(1, len(gains) + 1)[:, None]


def _shown(gains: np.ndarray) -> np.ndarray:
    return gains > special.chdtri(_parameters(gains), _FALSE_ALARMS / gains.size)


def _worth(gains: np.ndarray, cost: float) -> np.ndarray:
    return (gains - cost * _parameters(gains)).clip(0).sum(axis=1)


def _without(x: np.ndarray, cycles: list[tuple[_Cycle, int]], timeline: Timeline) -> tuple[np.ndarray, int]:
    """By backfitting. Each column keeps its mean and any trend. With the number of parameters spent."""
    x, seen, spent = x.copy(), ~np.isnan(x), {}
    for cycle, harmonics in 4 * cycles:
        level = _trend(x, timeline) if cycle.turns >= 2 else np.nanmean(x, axis=0)
        sums, counts, waves = (
            cycle.sums(np.nan_to_num(x - level)),
            cycle.sums(1.0 * seen),
            cycle.waves(harmonics),
        )
        roots = np.sqrt(np.bincount(cycle.phase))[:, None]
        slopes, _, rank, _ = np.linalg.lstsq(waves * roots, sums / counts.clip(1) * roots, rcond=1e-6)
        x -= (waves @ slopes)[cycle.phase]
        spent[cycle.name] = int(rank) - 1
    return x, sum(spent.values())


def _node(cycle: _Cycle) -> Column:
    steps = (
        cycle.phase if len(cycle.points) <= _MOST_LEVELS else (cycle.points * _BINS).astype(int)[cycle.phase]
    )
    remark = "added, as some levels follow that cycle"
    return Column(f"{cycle.name} cycle", pd.Categorical(steps + 1), past=True, remarks=(remark,))
