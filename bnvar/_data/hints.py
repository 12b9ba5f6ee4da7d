"""Warnings for a table that looks as if it needs an option. docs/studies.md has their false alarms."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from bnvar._data.column import Column
from bnvar._data.groups import likeness_within
from bnvar._data.interpreting import IDENTIFIER_NAME
from bnvar._data.ranks import normal_scores
from bnvar._errors import listing

_PERSON = re.compile(
    r"(.*[-_ .])?(person|subject|subj|patient|participant|respondent|individual|animal|mouse|pid|usubjid)"
    r"([-_ .]?(id|no|nr|number|code))?",
    re.IGNORECASE,
)
_NINES = [float("9" * digits + last) for digits in range(1, 9) for last in "6789"]
_OTHERS = [77, 88, 777, 888, 8888, -66, -77, -88, 99.9, 999.9, -99.9, -99.99, -999.9, -999.99, -999.25]
_CODES = np.array([*_NINES, *np.negative(_NINES), *_OTHERS])
_SMALL_CODES = np.array([8, 9, -1, -2, -7, -8, -9])
_ANY_CODE = frozenset([*_CODES, *_SMALL_CODES])
_COLUMNS, _ROWS = 15, 20_000  # examined, at most


def about_order(columns: list[Column]) -> list[str]:
    """Those that `ordinal=` answers."""
    found = []
    items = [
        c.label
        for c in columns
        if c.scale_item and c.coded and not c.ordinal and not c.insisted and not c.copied
    ]
    if len(items) >= 3:
        found.append(
            f"The columns {listing(items, most=4)} look like answers on a scale, but were read as unordered "
            "levels, which hides most edges. To use their order, name them in ordinal=, or say ordinal=True."
        )
    for column in columns:
        if isinstance(values := column.values, np.ndarray) and not (
            column.ordinal or column.insisted or column.copied
        ):
            few = len({value for value in values[:12].tolist() if value == value}) <= 3  # spares most a pass
            if few and len(values) >= 20 and len(distinct := pd.unique(values[~np.isnan(values)])) <= 3:
                found.append(
                    f"The column {column.label!r} has only the values {listing(sorted(distinct.tolist()))}, "
                    "but was read as continuous. Name it in ordinal= or discrete=."
                )
    return found[:4]


def about_codes(columns: list[Column]) -> list[str]:
    found = {c.label: codes for c in columns if c.values is not None and (codes := _likely_codes(c))}
    if not found:
        return []
    codes = sorted({int(code) if code % 1 == 0 else code for some in found.values() for code in some})
    spared = [c.values for c in columns if c.values is not None and c.label not in found]
    elsewhere = any(pd.Series(values).isin(codes).any() for values in spared)  # where it is a true value
    option = dict.fromkeys(list(found)[:8], codes) if elsewhere else codes
    return [
        f"In {listing(found, most=4)}, {listing(codes)} {'lie' if codes[1:] else 'lies'} far from the other "
        f'values, and may stand for "no answer". If so, say missing_codes={option}.'
    ]


def _likely_codes(column: Column) -> list[float]:
    """Customary codes that stand well apart from the rest of the column."""
    values = column.values
    if isinstance(values, pd.Categorical):
        if values.categories.dtype.kind not in "iuf":
            return []
        distinct, counts = values.categories.to_numpy(float), np.bincount(values.codes + 1)[1:]
    elif values is None or _ANY_CODE.isdisjoint((np.fmin.reduce(values), np.fmax.reduce(values))):
        return []
    else:
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    large, small = np.isin(distinct, _CODES), np.isin(distinct, _SMALL_CODES)
    rest = distinct[~large & ~small]
    if len(rest) < 2 or counts.sum() < 20:
        return []
    low, high = rest.min(), rest.max()
    beyond = np.maximum(distinct - high, low - distinct)
    far = large & (beyond > np.where(counts > 2, 0.5, 3) * (high - low))
    # A small code needs more: to be used often, beside a run of codes or beside numbers of the other sign.
    run = 2 <= len(rest) == high - low + 1 and high <= 6
    apart = (
        (counts > 2)
        & (beyond >= np.where(distinct > 0, 3, 1 if (rest % 1).any() else 2))
        & (run | ((distinct < 0) & (low >= 0)))
    )
    return distinct[far | (small & apart)].tolist()


def about_rows(columns: list[Column]) -> list[str]:
    """Those that `cluster=` or `time=` answers."""
    scored = [
        c
        for c in columns
        if isinstance(c.values, np.ndarray) or (c.values is not None and (c.scale_item or c.ordinal))
    ]
    some = scored[:: len(scored) // _COLUMNS + 1]
    scores = {c.label: normal_scores(c.values[:_ROWS]) for c in some if c.values is not None}
    for column in columns:
        others = [x for label, x in scores.items() if label != column.label]
        if people := _people(column, others):
            return [
                f"The column {column.label!r} looks like an identifier that repeats, with {people:,} "
                "different values. Rows of one person or unit are no independent cases, and taken as such "
                f"they give false edges. If that is so, say cluster={column.label!r}."
            ]
    runs = _runs(columns)
    following = [label for label, x in scores.items() if _follows(x, runs[: len(x)])]
    if len(following) >= max(2, len(scores) / 3):
        return [
            f"In {listing(following, most=4)} each row is much like the one before, so the rows are no "
            "independent cases, and give false edges. For a series, name the column of times in time=; for "
            "repeated visits, name the column of people in cluster=."
        ]
    return []


def _people(column: Column, others: list[np.ndarray]) -> int:
    """How many the column names, if it seems to name people who have several rows each."""
    values = column.values if column.identifiers is None else column.identifiers
    if values is None or (isinstance(values, np.ndarray) and (values[:50] % 1 > 0).any()):
        return 0
    if isinstance(values, pd.Categorical) and len(values.categories) < 8:
        return 0
    person = pd.factorize(values[:_ROWS])[0]
    sizes = np.bincount(person + 1)[1:]
    if len(sizes) < 8 or sizes.sum() < 1.2 * len(sizes):
        return 0
    named = IDENTIFIER_NAME.search(str(column.label)) or _PERSON.fullmatch(str(column.label))
    if not named:
        together = np.count_nonzero(np.diff(person)) <= len(sizes)
        even = np.bincount(sizes).max() > 0.6 * len(sizes) and np.median(sizes) > 1
        text = isinstance(values, pd.Categorical) and values.categories.dtype.kind not in "iuf"
        if not (even or (together and text)) or len(sizes) < 12 or not others:
            return 0
        if np.median([likeness_within(x[person >= 0], person[person >= 0]) for x in others]) < 0.15:
            return 0
    return len(pd.Series(values).dropna().unique())


def _runs(columns: list[Column]) -> np.ndarray:
    """For each row, its group by the discrete columns that the table is sorted by."""
    starts = np.zeros(_ROWS, bool)
    for column in columns:
        if isinstance(values := column.values, pd.Categorical):
            changes = 1 + np.flatnonzero(np.diff(values.codes[:_ROWS]))
            if len(changes) < len(values.categories):
                starts[changes] = True
    return starts.cumsum()


def _follows(x: np.ndarray, runs: np.ndarray) -> bool:
    """Neighbours differ less than rows five apart. In a table that is only sorted, they differ as much."""
    x, runs = x[~np.isnan(x)], runs[~np.isnan(x)]
    within = runs[5:] == runs[:-5]
    near, far = (x[5:] - x[4:-1])[within], (x[5:] - x[:-5])[within]
    if len(near) < 30 or min((near > 0).mean(), (near < 0).mean()) < 0.02:
        return False
    closer = np.sign(np.abs(far) - np.abs(near)).mean()  # a few leaps between unnamed groups hardly move this
    return bool(closer > 0.17 and (near**2).mean() < (1 - max(0.25, 4 / np.sqrt(len(x)))) * (far**2).mean())
