"""The steps that concern several columns at once: missing cells, constants and wild cells."""

from __future__ import annotations

import numpy as np
import pandas as pd

from bnvar._data.columns import Column
from bnvar._data.wild import wild_cells
from bnvar._errors import DataError, listing


def set_aside_constants(columns: list[Column]) -> None:
    for column in columns:
        if column.values is not None:
            seen = column.values[~pd.isna(column.values)]
            if not len(seen):
                column.values, column.note = None, "it is empty"
            elif (seen == seen[0]).all():
                column.values, column.note = None, "it is constant"


def missing_as_level(columns: list[Column]) -> None:
    for column in columns:
        if isinstance(values := column.values, pd.Categorical) and column.missing:
            name = "(missing)"
            while name in values.categories:
                name = f"({name})"
            column.values = values.add_categories(name).fillna(name)


def drop_incomplete(columns: list[Column], rows: pd.Index, missing: str, notes: list[str]) -> pd.Index:
    """Gives the labels of the rows that are left."""
    absent = {
        i: gaps for i, c in enumerate(columns) if c.values is not None and (gaps := pd.isna(c.values)).any()
    }
    if not absent:
        return rows
    worst = [columns[i] for i in sorted(absent, key=lambda i: -columns[i].missing)]
    costs = ", ".join(f"{column.label!r} ({column.missing:,})" for column in worst[:5])
    incomplete = np.logical_or.reduce(list(absent.values()))
    labels, lost = [column.label for column in worst], f"{incomplete.sum():,} of {len(rows):,} rows"
    as_level = (
        "cut the continuous columns with bins=, since only a discrete column can have a level for its gaps"
        if missing == "level"
        else 'keep missing cells as a level with missing="level" (continuous columns also need bins=)'
    )
    if missing == "error":
        raise DataError(
            f"{lost} have missing cells, the first being row {rows[incomplete.argmax()]}; most are in "
            f"{costs}. "
            f'Fill them in, drop those rows with missing="drop", or {as_level}.',
            columns=labels,
        )
    if 2 * incomplete.sum() > len(rows):
        raise DataError(
            f"{lost} have missing cells, which is too many to drop; most are in {costs}. "
            f"Leave those columns out with drop=, or {as_level}.",
            columns=labels,
        )
    notes.append(
        f"{lost} were dropped for missing cells, most of them in {costs}. To keep the rows, {as_level}."
    )
    for column in columns:
        if column.values is not None:
            kept = column.values[~incomplete]
            column.values = kept.remove_unused_categories() if isinstance(kept, pd.Categorical) else kept
    return rows[~incomplete]


def note_wild_cells(columns: list[Column], rows: pd.Index, notes: list[str]) -> None:
    found = [
        (column.label, column.values[wild], rows[wild])
        for column in columns
        if isinstance(column.values, np.ndarray) and (wild := wild_cells(column.values)).any()
    ]
    for label, values, where in found[:3]:
        more = f" (it has {len(values):,} such cells)" if len(values) > 1 else ""
        notes.append(
            f"In row {where[0]}, the column {label!r} has {values[0]:.15g}, which is wildly far from its "
            f"other values{more}. One such cell can make or hide an edge. Correct or blank it."
        )
    if found[3:]:
        notes.append(f"There are wild cells in {listing(label for label, _, _ in found[3:])} too.")
