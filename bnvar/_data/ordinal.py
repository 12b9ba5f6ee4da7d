"""Which columns are taken as ordinal: those asked for, those declared, and those that look like a scale."""

from __future__ import annotations

from collections import Counter

import numpy as np
import pandas as pd

from bnvar._data.bins import is_cut
from bnvar._data.column import Column
from bnvar._data.options import Options
from bnvar._data.wordings import in_order
from bnvar._errors import DataError, listing

_FEWEST, _RUN = 3, 4  # items in a block; and side by side, if it is the smaller part of the table
_PAIRS, _ROWS = 60, 5000  # examined for the shape of their relations


def mark_ordinal(columns: list[Column], options: Options) -> None:
    for column in columns:
        if column.values is None or column.label in options.discrete:
            continue
        if options.ordinal is None:
            wanted = column.declared.measure == "ordinal" and column.ordered
        elif isinstance(options.ordinal, bool):
            nominal = column.declared.measure == "nominal" and _levels(column) > 2 and not column.scale_item
            wanted = options.ordinal and column.ordered and not nominal
        else:
            wanted = column.label in options.ordinal
        if (
            wanted
            and isinstance(column.values, pd.Categorical)
            and not column.ordered
            and _levels(column) > 2
        ):
            raise DataError(
                f"The levels of {column.label!r} ({listing(column.values.categories, most=5)}) have no known "
                'order. Give them as numbers or as an ordered categorical, name any such as "don\'t know" in '
                "missing_codes=, or leave the column out of ordinal=.",
                columns=[column.label],
            )
        if wanted:
            take_as_ordinal(column)


def take_as_ordinal(column: Column) -> None:
    column.ordinal = True
    if isinstance(values := column.values, pd.Categorical) and not values.ordered and column.worded:
        column.values = values.reorder_categories(
            [v for v in column.worded if v in values.categories], ordered=True
        )


def _levels(column: Column) -> int:
    return len(column.values.categories) if isinstance(column.values, pd.Categorical) else 0


def mark_scale_items(columns: list[Column]) -> None:
    """Ordered categoricals, worded answers, and blocks of whole numbers whose relations rise or fall."""
    ranges = {}
    for i, column in enumerate(columns):
        if isinstance(column.values, pd.Categorical) and column.values.ordered:
            column.scale_item = _levels(column) > 2 and not is_cut(column.values)
        elif isinstance(column.values, pd.Categorical) and (
            steps := in_order(column.values.categories.tolist())
        ):
            column.worded, column.ordered, column.scale_item = steps, True, True
        elif span := _range(column):
            ranges[i] = span
    for (low, high), count in Counter(ranges.values()).most_common():
        block = {i for i, span in ranges.items() if span == (low, high)}
        numbered = sum(any(map(str.isdigit, str(columns[i].label))) for i in block)
        # Any table may have several columns of four levels, so those must be numbered or be most of it.
        if high - low < 3 or (high - low == 3 and 2 * numbered <= count and 3 * count < 2 * len(columns)):
            continue
        within = [
            i
            for i, span in ranges.items()
            if low <= span[0] and span[1] <= high and span[1] - span[0] >= high - low - 1
        ]
        for i in [*within, *reversed(within)]:  # an item whose end nobody chose, next to the others
            if {i - 1, i + 1} & block:
                block.add(i)
        together = 2 * len(block) >= len(columns) or any(block >= set(range(i, i + _RUN)) for i in block)
        items = [columns[i] for i in sorted(block)]
        if count > 1 and len(block) >= _FEWEST and together and _is_scale(items, high - low + 1):
            for i in block:
                columns[i].scale_item = True


def _range(column: Column) -> tuple[int, int] | None:
    """Of a column that holds most of a short run of whole numbers."""
    values = column.values
    if isinstance(values, pd.Categorical):
        distinct = values.categories.to_numpy()
    elif values is not None and np.fmax.reduce(values) <= 10 and np.fmin.reduce(values) >= -5:
        distinct = np.unique(values[~np.isnan(values)])
    else:
        return None
    if distinct.dtype.kind not in "iuf" or len(distinct) < 3 or (distinct % 1).any():
        return None
    low, high = int(distinct.min()), int(distinct.max())
    return (low, high) if low <= 2 and high - low <= min(len(distinct) + 1, 10) else None


def _is_scale(items: list[Column], points: int) -> bool:
    """Between items most of χ² lies in the trend. Between categories coded as numbers most does not."""
    codes = [
        pd.factorize(np.asarray(c.values[:: len(c.values) // _ROWS + 1], float), sort=True)[0]
        for c in items
        if c.values is not None
    ]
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
