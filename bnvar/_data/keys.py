"""Columns that say something of the rows, such as their group, and are no nodes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from bnvar._data.column import UNDECLARED
from bnvar._data.dataset import Dataset
from bnvar._data.interpreting import Cells, interpret
from bnvar._data.options import Options, require_columns
from bnvar._data.reading import Raw, read
from bnvar._errors import DataError


def with_keys(data: Any, keys: Mapping[str, Hashable]) -> tuple[Dataset, dict[str, pd.Categorical]]:
    """The table, and for each option the column that it names, row for row.

    A plain Dataset no longer has its source, so the keys may still be among the columns of the one returned.
    """
    raw = data._raw if isinstance(data, Dataset) else read(data, Options())
    for option, label in keys.items():
        require_columns(option, [label], data._labels if raw is None else raw.table.columns.tolist())
    if not isinstance(data, Dataset):
        data = Dataset(data, drop=list(keys.values()))
    elif raw is not None and (
        nodes := [v for v in keys.values() if v in data.frame and not _binned(data, v)]
    ):
        given, data = data, Dataset.__new__(Dataset)  # its warnings have been given
        data._take(given, drop=nodes)
    return data, {option: _key(data, raw, option, label) for option, label in keys.items()}


def _binned(dataset: Dataset, label: Hashable) -> bool:
    return any(column.binned for column in dataset._made.variables if column.label == label)


def _key(dataset: Dataset, raw: Raw | None, option: str, label: Hashable) -> pd.Categorical:
    made = dataset._made
    column = next(column for column in made.columns if column.label == label)
    if column.values is None and raw is not None:
        series, declared = raw.table.iloc[:, made.labels.index(label)], raw.declared.get(label, UNDECLARED)
        cells = Cells(label, series, raw.untyped, made.options.codes_of(label), declared)
        column = interpret(cells, "discrete", made.options.decimal, [], wanted=True)
        column.keep(made.places)
        column.name_levels()
    values = column.identifiers if column.values is None else column.values
    if values is None:
        raise DataError(
            f"{option} names {label!r}, which the Dataset set aside: {column.note}. It must be kept, and "
            "have two or more values.",
            columns=[label],
        )
    return pd.Categorical(values).remove_unused_categories()
