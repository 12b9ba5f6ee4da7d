"""Columns of 0 and 1 that each stand for a level of one variable."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from bnvar._data.reading import Raw
from bnvar._errors import DataError, listing

_FLAGS: dict[object, float] = {
    **dict.fromkeys([0, "0", "0.0", "0,0", "False", "FALSE", "false"], 0.0),
    **dict.fromkeys([1, "1", "1.0", "1,0", "True", "TRUE", "true"], 1.0),
    **dict.fromkeys(["", "NA", "NaN", "nan"], np.nan),
}
_SEPARATOR = re.compile(r"[-_.:=\[ ]+")
_OVERLAPS = 8  # that independent columns would have, for their having none to be no chance

Groups = Mapping[Hashable, Sequence[str]]
"""The dummies of each variable."""


def recognise(raw: Raw, named: Collection[Hashable]) -> Groups:
    """Those that never hold 1 together, and share the start of their names or else stand side by side.

    Categoricals, and columns that are `named` in an option, are wanted as they are.
    """
    first = raw.table.iloc[:1].to_numpy(object)[0]
    possible = (v for v, cell in zip(raw.table.columns, first, strict=True) if _may_be_flag(cell))
    labels = [label for label in possible if isinstance(label, str) and label not in named]
    flags = {v: x for v in labels if (x := _flags(raw.column(v))) is not None and (x == 1).any()}
    starts: dict[str, list[str]] = defaultdict(list)
    for label in flags:
        for found in _SEPARATOR.finditer(label, 1, len(label) - 1):
            starts[label[: found.end()]].append(label)
    groups: list[list[str]] = []
    for start in sorted(starts, key=len):
        free = [label for label in starts[start] if label in flags]
        if len(free) > 1 and _are_levels(np.array([flags[label] for label in free]), named_alike=True):
            groups.append(free)
            flags = {label: x for label, x in flags.items() if label not in free}
    groups += _side_by_side(raw.table.columns.tolist(), flags)
    found_groups: dict[Hashable, Sequence[str]] = {}
    for group in groups:
        name = _stem(group).strip("-_.:=[ ") or "/".join(group[:3]) + ("/…" if len(group) > 3 else "")
        while name in found_groups or (name in raw.table and not _determines(raw, name, group)):
            name += "*"
        found_groups[name] = tuple(group)
    return found_groups


def merged(raw: Raw, groups: Groups) -> Raw:
    """With a column for each variable that the table lacks, in front of its dummies."""
    table = raw.table.copy(deep=False)
    for name, group in groups.items():
        if name in table:
            continue
        flags = [_flags(raw.column(label)) if label in table else None for label in group]
        if any(one is None for one in flags):
            raise DataError(f"The table lacks the dummies {listing(group)}.", columns=group)
        x, stem = np.array(flags, float), _stem(group)
        levels = [label.removeprefix(stem).removesuffix("]" if "[" in stem else "") for label in group]
        names = np.array([*(None if level == "nan" else level for level in levels), "(other)", None], object)
        codes = np.where((x == 1).any(axis=0), (x == 1).argmax(axis=0), len(x) + np.isnan(x).any(axis=0))
        table.insert(table.columns.tolist().index(group[0]), name, pd.Categorical(names[codes]))
    return dataclasses.replace(raw, table=table)


def _may_be_flag(cell: object) -> bool:
    return isinstance(cell, Hashable) and (pd.isna(cell) is True or cell in _FLAGS)


def _flags(series: pd.Series) -> np.ndarray | None:
    if isinstance(series.dtype, pd.CategoricalDtype) or not all(map(_may_be_flag, series.iloc[:20].tolist())):
        return None
    codes, distinct = pd.factorize(series)
    if not all(map(_may_be_flag, distinct)):
        return None
    return np.array([*(_FLAGS[cell] for cell in distinct), np.nan])[codes]


def _are_levels(x: np.ndarray, *, named_alike: bool) -> bool:
    """Each row has one of them. Or, as where one level was left out, at most one, and that beyond chance."""
    x = x[:, ~np.isnan(x).any(axis=0)]
    totals, sizes = x.sum(axis=0), x.sum(axis=1)
    if len(totals) < 10 or totals.max() > 1:
        return False
    overlaps = (sizes.sum() ** 2 - sizes @ sizes) / 2 / len(totals)
    return bool((named_alike and totals.all()) or (overlaps >= _OVERLAPS and (named_alike or totals.all())))


def _side_by_side(labels: list[Hashable], flags: Mapping[str, np.ndarray]) -> Iterator[list[str]]:
    """Such as north, south and east; or regionnorth and regionsouth, as R names them."""
    run: list[str] = []
    taken = np.zeros(1)
    for label in [*labels, None]:
        own = flags.get(label) if isinstance(label, str) else None
        if own is None or (taken + np.nan_to_num(own) > 1).any():
            stem = _stem(run) if len(run) > 1 else ""
            alike = bool(stem) and sum(other.startswith(stem) for other in flags) == len(run)
            if len(run) > 1 and _are_levels(np.array([flags[v] for v in run]), named_alike=alike):
                yield run
            run, taken = [], np.zeros(1)
        if own is not None:
            run, taken = [*run, str(label)], taken + np.nan_to_num(own)


def _stem(group: Sequence[str]) -> str:
    """The start that their names share: up to a separator, or else if it is a word."""
    letters = zip(*(label[:-1] for label in group), strict=False)
    shared = "".join(own[0] for own in itertools.takewhile(lambda own: len(set(own)) == 1, letters))
    ends = [found.end() for found in _SEPARATOR.finditer(shared, 1)]
    return shared[: ends[-1]] if ends else shared if len(shared) >= 3 else ""


def _determines(raw: Raw, name: str, group: Sequence[str]) -> bool:
    """Whether the dummies were made from that column."""
    levels = raw.column(name).astype(str).to_numpy()
    return all(raw.column(label).groupby(levels).nunique().max() == 1 for label in group)
