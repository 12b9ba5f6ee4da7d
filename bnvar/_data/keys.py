"""Columns that say something of the rows, such as their group, and are no nodes."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from bnvar._data.dataset import Dataset
from bnvar._data.interpreting import interpret
from bnvar._data.nonresponse import phrases
from bnvar._data.options import require_columns
from bnvar._errors import DataError, Notes


def with_keys(data: Any, keys: Mapping[str, Hashable]) -> tuple[Dataset, dict[str, pd.Categorical]]:
    """The table without the columns that the options name, and for each option its column, row for row.

    A key that the Dataset cut into levels is still among the columns of the one returned.
    """
    given, labels, named = data, list(keys.values()), {option: [label] for option, label in keys.items()}
    # People who are paired have several rows each, and the permutations allow for that.
    paired = {"independent": True} if "paired" in keys else {}
    if isinstance(given, Dataset):
        require_columns(named, given._labels)
        binned = [column.label for column in given._preparation.variables if column.binned]
        if nodes := [label for label in labels if label in given.kinds and label not in binned]:
            data = Dataset.__new__(Dataset)  # its warnings have been given
            data._read(given, drop=nodes, keys=labels, saved=given._preparation.recognised)
    else:
        data = Dataset.__new__(Dataset)
        try:
            data._read(given, drop=labels, keys=labels, **paired)
        except DataError:
            require_columns(named, data._labels or labels)  # or else the error would speak of drop=
            raise
        data._warned()
    return data, {option: _key_column(data, label) for option, label in keys.items()}


def _key_column(dataset: Dataset, label: Hashable) -> pd.Categorical:
    made = dataset._preparation
    column = next(column for column in made.columns if column.label == label)
    if not column.used:
        cells = made.reader.cells(label)
        if made.options.seeks_codes(label) and (found := phrases(cells)):
            cells = made.reader.cells(label, *found)
        column = interpret(cells, "discrete", made.options.decimal, Notes(), wanted=True)
        column.keep(made.rows.places)
        column.name_levels()
    return pd.Categorical(column.values).remove_unused_categories()


def candidates(dataset: Dataset) -> dict[Hashable, int]:
    """How many values each column has that could be a key."""
    made, found = dataset._preparation, {}
    for column in made.columns:
        values = column.values if column.used else column.identifiers
        if column.label in made.labels and not (column.binned or column.coded):
            values = made.raw.column(column.label).iloc[made.rows.places]
        if values is not None and not column.lagged:
            with contextlib.suppress(TypeError):  # it holds lists
                found[column.label] = pd.Series(values).nunique()
    return found
