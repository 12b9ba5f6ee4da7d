"""The column that says which nodes were set in each row."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data.column import Column
from bnvar._data.dates import words_of
from bnvar._data.interpreting import MISSING_MARKS
from bnvar._errors import DataError, Option, Question, advice, listing

_NOTHING = re.compile(
    r"none|no(thing)?|obs(erved|ervation(al)?)?|control|ctrl|baseline|untreated|wild.?type|wt|non.?targeting"
)
_SEPARATOR = re.compile(r"\s*[,;+|&]\s*|\s+and\s+")
_NAME = re.compile(r"interven|perturb|manipul|knock|target|\b(set|do|int|ko|fixed|clamped|experiment)\b")

Regime = frozenset[Hashable]
"""The labels of the columns that were set together."""


def read(
    cells: pd.Series, label: Hashable, labels: Sequence[Hashable]
) -> tuple[np.ndarray, tuple[Regime, ...]]:
    """Each row's number among the regimes. The first is that in which nothing was set."""
    plain = cells.astype(object).map(lambda c: tuple(c) if isinstance(c, list | set | np.ndarray) else c)
    codes, distinct = pd.factorize(plain)
    names = _names([other for other in labels if other != label])
    found = [_regime(cell, names) for cell in distinct]
    named = f"The column {label!r} is named in ", Option("interventions")
    if unknown := [cell for cell, regime in zip(distinct, found, strict=True) if regime is None]:
        cause = f", but has {listing(unknown, most=3)}, which names no column. "
        remedy = "In each row, name the columns that were set, with commas between them, or leave it empty."
        raise DataError(*named, cause, remedy, columns=[label])
    if not any(found):
        remedy = advice("If nothing was set, leave it out with {drop}.")
        raise DataError(*named, ", but no row of it names a column. ", remedy, columns=[label])
    regimes = tuple(dict.fromkeys([Regime(), *filter(None, found)]))
    numbers = {regime: i for i, regime in enumerate(regimes)}
    return np.array([*(numbers[regime or Regime()] for regime in found), 0])[codes], regimes


def _names(labels: Sequence[Hashable]) -> dict[Any, Hashable]:
    """The ways to write each label. A label itself comes before another's spelling."""
    texts = {str(label): label for label in labels}
    return {text.casefold(): v for text, v in texts.items()} | texts | {label: label for label in labels}


def _regime(cell: Any, names: dict[Any, Hashable]) -> Regime | None:
    if cell in names:
        return Regime([names[cell]])
    if isinstance(cell, str):
        if (word := cell.strip()) in names or word.casefold() in names:
            return Regime([names.get(word, names.get(word.casefold()))])
        if word in MISSING_MARKS or _NOTHING.fullmatch(word.casefold()):
            return Regime()
        parts = [part.strip("'\" ") for part in _SEPARATOR.split(word.strip("[](){}"))]
        cell = None if parts == [word] else tuple(parts)
    if not isinstance(cell, tuple | frozenset):
        return None
    found = [_regime(part, names) for part in cell]
    return None if None in found else Regime().union(*filter(None, found))


def refuse_unnamed(columns: list[Column]) -> None:
    names = _names([column.label for column in columns])
    for column in columns:
        if (
            not column.used
            or not column.coded
            or column.kind_given
            or not _NAME.search(words_of(column.label))
        ):
            continue
        found = [_regime(level, names) if isinstance(level, str) else None for level in column.levels]
        if any(found) and None not in found:
            label = column.label
            said = f"The column {label!r} names other columns, as if to say which were set in an experiment. "
            remedy = advice("If it does, say {interventions}. ", interventions=label)
            remedy += advice("If it is a variable, say {discrete}.", discrete=[label])
            answers = {
                "It says what was set": {"interventions": label},
                "It is a variable": {"discrete": [label]},
            }
            question = Question.of(f"{said}Does it? Taken as a variable, it gives false edges.", answers)
            raise DataError(said, remedy, columns=[label], question=question)
