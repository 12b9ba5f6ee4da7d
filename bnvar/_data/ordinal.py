"""Which columns are taken as ordinal: those asked for, those declared, and those that look like a scale."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data.column import Column
from bnvar._data.options import Options
from bnvar._data.ranks import is_cut
from bnvar._errors import DataError, advice, listing
from bnvar._stats.weighted import systematic

_FEWEST, _RUN = 3, 4  # items in a block; and side by side, if it is the smaller part of the table
_PAIRS, _ROWS = 60, 5000  # examined for the shape of their relations
_SCALES = [
    "strongly disagree|disagree strongly|completely disagree, disagree, moderately disagree, "
    "somewhat disagree, slightly disagree, neutral|neither agree nor disagree|neither|undecided, "
    "slightly agree, somewhat agree, moderately agree, agree, strongly agree|agree strongly|completely agree",
    "extremely dissatisfied, very dissatisfied, dissatisfied, somewhat dissatisfied, "
    "neutral|neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied, "
    "extremely satisfied",
    "extremely unlikely, very unlikely, unlikely, somewhat unlikely, neutral|neither likely nor unlikely, "
    "somewhat likely, likely, very likely, extremely likely",
    "never, almost never, rarely|seldom, occasionally, sometimes, about half the time, fairly often, "
    "often|frequently, very often, usually|most of the time, almost always, always",
    "not at all, a little|a little bit|slightly, somewhat, moderately, quite a bit|a lot, very|very much, "
    "extremely",
    "not at all, several days, more than half the days, nearly every day",
    "none of the time, a little of the time, some of the time, most of the time, all of the time",
    "very poor|very bad, poor|bad, fair|average, good, very good, excellent",
    "not at all important, not important, slightly important, somewhat important, moderately important, "
    "important, very important, extremely important",
]
_PLACES = [
    {words: place for place, step in enumerate(scale.split(", ")) for words in step.split("|")}
    for scale in _SCALES
]
_MOST_STEPS = 12  # steps
_NUMBERED = re.compile(r"\(?(-?\d+)\)?(?:(?:\s*[-–—=:.)]\s*|\s+)(?!\d)(\D.*))?|(\D+?)\s*[(\[](-?\d+)[)\]]")


def recognise(columns: list[Column], options: Options) -> list[Hashable]:
    """The items of scales, and measurements with too few values to be taken as normal."""
    # One item among categories has no other order to go with, and would only make the table mixed.
    if sum(c.scale_item or c.measured for c in columns) < 2:
        return []
    free = [c for c in columns if not c.kind_given and (c.coded or not options.cuts(c.label))]
    if options.missing == "level":
        free = [c for c in free if not (c.coded and c.missing)]
    return [c.label for c in free if c.scale_item or (c.measured and _is_coarse(c.values))]


def _is_coarse(values: np.ndarray) -> bool:
    if len(values) < 20 or len(pd.unique(values[:12])) > 4:
        return False
    return 1 < len(pd.unique(values[~np.isnan(values)])) <= 3


def mark(columns: list[Column], options: Options, recognised: Collection[Hashable]) -> None:
    for column in columns:
        label = column.label
        if label in options.discrete or not (label in recognised or _is_wanted(column, options)):
            continue
        if not column.ordered and len(column.levels) > 2:
            cause = f"The levels of {label!r} ({listing(column.levels, most=5)}) have no known order. "
            remedy = "Give them as numbers or as an ordered categorical, "
            remedy += advice('name any such as "don\'t know" in {missing_codes}, ')
            raise DataError(cause, remedy, advice("or leave the column out of {ordinal}."), columns=[label])
        column.ordinal, column.values = True, _sorted(column)


def _is_wanted(column: Column, options: Options) -> bool:
    """By the option, or else by the file."""
    if options.ordinal is None:
        return column.declared.measure == "ordinal" and column.ordered
    if isinstance(options.ordinal, bool):
        nominal = column.declared.measure == "nominal" and len(column.levels) > 2 and not column.scale_item
        return options.ordinal and column.ordered and not nominal
    return column.label in options.ordinal


def _sorted(column: Column) -> Any:
    """Its values, with any levels in their order."""
    if column.steps and not column.values.ordered:
        return column.values.reorder_categories([v for v in column.steps if v in column.levels], ordered=True)
    return column.values


def mark_scale_items(columns: list[Column], frequencies: np.ndarray | None) -> None:
    """Ordered categoricals, worded answers, and blocks of whole numbers whose relations rise or fall."""
    ranges = {}
    for i, column in enumerate(columns):
        if column.coded:
            _read_words(column)
        decided = column.scale_item or (column.coded and column.values.ordered)
        if not decided and (span := _range(column)):
            ranges[i] = span
    for (low, high), count in Counter(ranges.values()).most_common():
        block = {i for i, span in ranges.items() if span == (low, high)}
        numbered = sum(any(map(str.isdigit, str(columns[i].label))) for i in block)
        # Any table may have several columns of four levels, so those must be numbered or be most of it.
        if high - low < 3 or (high - low == 3 and 2 * numbered <= count and 3 * count < 2 * len(columns)):
            continue
        within = [i for i, (a, b) in ranges.items() if low <= a and b <= high and b - a >= high - low - 1]
        for i in [*within, *reversed(within)]:  # an item whose end nobody chose, next to the others
            if {i - 1, i + 1} & block:
                block.add(i)
        together = 2 * len(block) >= len(columns) or any(block >= set(range(i, i + _RUN)) for i in block)
        items = [columns[i] for i in sorted(block)]
        if count > 1 and len(block) >= _FEWEST and together and _is_scale(items, high - low + 1, frequencies):
            for i in block:
                columns[i].scale_item = True


def _read_words(column: Column) -> None:
    """The order that its levels, or the labels of its codes, spell out."""
    values = column.values
    if values.ordered or column.declared.measure == "ordinal":
        column.scale_item = column.ordered and len(column.levels) > 2 and not is_cut(values)
    if values.ordered or len(column.levels) < 3:
        return
    levels = column.levels.tolist()
    names = [column.declared.labels.get(level, level) for level in levels[:20]]
    if column.ordered:  # codes, which stand in order already
        column.scale_item |= len(names) == len(levels) and as_scale(names) in (names, names[::-1])
    elif numbers := step_numbers(levels):
        column.steps = [level for _, level in sorted(zip(numbers, levels, strict=True))]
        column.ordered = True
        words = [word for level in column.steps if (word := bare_words(level))]
        anchored = 1 < len(words) < len(levels) and bool(bare_words(column.steps[0]))
        column.scale_item = anchored or len(known_steps(words)) > len(levels) / 2
    elif steps := as_scale(levels):
        column.steps, column.ordered, column.scale_item = steps, True, True


def _range(column: Column) -> tuple[int, int] | None:
    """Of a column that holds most of a short run of whole numbers."""
    values = column.values
    if column.coded:
        distinct = np.array(step_numbers(column.steps) or column.levels)
    elif column.measured and np.fmax.reduce(values) <= 10 and np.fmin.reduce(values) >= -5:
        distinct = np.unique(values[~np.isnan(values)])
    else:
        return None
    if distinct.dtype.kind not in "iuf" or len(distinct) < 3 or (distinct % 1).any():
        return None
    low, high = int(distinct.min()), int(distinct.max())
    return (low, high) if low <= 2 and high - low <= min(len(distinct) + 1, 10) else None


def _is_scale(items: list[Column], points: int, frequencies: np.ndarray | None) -> bool:
    """Between items most of χ² lies in the trend. Between categories coded as numbers most does not."""
    step = len(items[0].values) // _ROWS + 1
    rows = slice(None, None, step) if frequencies is None else systematic(frequencies, _ROWS)
    codes = [pd.factorize(_sorted(c)[rows], sort=True)[0] for c in items]
    pairs = [(i, i + step) for step in range(1, 4) for i in range(len(items) - step)][:_PAIRS]
    trend = rest = freedom = 0.0
    for i, j in pairs:
        both = (codes[i] >= 0) & (codes[j] >= 0)
        counts = np.bincount(codes[i][both] * 11 + codes[j][both], minlength=121).reshape(11, 11)
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) > 1:
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / both.sum()
            linear = both.sum() * np.corrcoef(codes[i][both], codes[j][both])[0, 1] ** 2
            others = (len(counts) - 1) * (counts.shape[1] - 1) - 1
            trend, freedom = trend + linear - 1, freedom + others
            rest += ((counts - expected) ** 2 / expected).sum() - linear - others
    noise = 4 * np.sqrt(2 * freedom)
    if trend > 4 * np.sqrt(2 * len(pairs)):
        return bool(rest < 2 * trend + noise)
    return bool(points >= 5 and rest < noise)  # no relation shows either way, so the range must decide


def bare_words(level: object) -> str:
    """Its words, in lower case and without their number."""
    found = _NUMBERED.fullmatch(str(level))
    return ((found[2] or found[3] or "") if found else str(level)).casefold()


def step_numbers(levels: Sequence[object]) -> list[int] | None:
    """If each level has a number of its own, and some have words too.

    >>> step_numbers(["1 - Never", "2", "Daily (3)"]), step_numbers(["1-2 years", "3-5 years"])
    ([1, 2, 3], None)
    """
    found = [_NUMBERED.fullmatch(str(level)) for level in levels[:_MOST_STEPS]]
    own = [int(one[1] or one[4]) for one in found if one]
    return own if len(set(own)) == len(levels) > 1 and any(map(bare_words, levels)) else None


def known_steps(levels: Sequence[object]) -> list[object]:
    """The most of them that are different steps of one customary scale, in order."""
    words = [bare_words(level) for level in levels[:_MOST_STEPS]]
    scales = ({at[w]: level for w, level in zip(words, levels, strict=False) if w in at} for at in _PLACES)
    return [level for _, level in sorted(max(scales, key=len).items())]


def as_scale(levels: Sequence[object]) -> list[object] | None:
    """If they are three or more steps of a customary scale, and nothing else.

    >>> as_scale(["Often", "1. Never", "Sometimes"]), as_scale(["red", "green", "blue"])
    (['1. Never', 'Sometimes', 'Often'], None)
    """
    found = known_steps(levels)
    return found if 3 <= len(levels) == len(found) else None
