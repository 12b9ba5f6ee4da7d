"""The checked table that everything else starts from."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data import cleaning, numerals
from bnvar._data.collinearity import compositions
from bnvar._data.columns import Cells, Column, cut, interpret, is_nameless, settle_ticks
from bnvar._data.options import Options
from bnvar._data.reading import read, require_size
from bnvar._data.totals import without_totals
from bnvar._display import Report
from bnvar._errors import DataError, warn


class Dataset(Report):
    """A checked table, whose columns are each discrete or continuous.

    `source` is a pandas or Polars frame, a 2-D array, or the path of a CSV, TSV (also gzipped), Excel or
    Parquet file. Text, boolean and categorical columns are discrete, as are whole numbers with at most 10
    distinct values; `discrete` and `continuous` overrule that. `bins` cuts continuous columns at quantiles:
    one number for all, or a dict by column. `missing` is "drop", "level" or "error". `sheet` picks from a
    workbook, and `decimal` ("." or ",") settles numbers such as 1,234.

    >>> data = Dataset(pd.DataFrame({"dose": [0.5, 1.0, 2.5, 4.0], "cured": ["no", "no", "yes", "yes"]}))
    >>> data.kinds.to_dict()
    {'dose': 'continuous', 'cured': 'discrete'}
    """

    def __init__(
        self,
        source: Any,
        *,
        discrete: Iterable[Hashable] = (),
        continuous: Iterable[Hashable] = (),
        drop: Iterable[Hashable] = (),
        bins: int | Mapping[Hashable, int] | None = None,
        missing: str = "drop",
        sheet: str | int | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self._take(
            source,
            discrete=discrete,
            continuous=continuous,
            drop=drop,
            bins=bins,
            missing=missing,
            sheet=sheet,
            decimal=decimal,
            encoding=encoding,
        )
        for note in self.warnings:
            warn(note)

    def _take(self, source: Any, **given: Any) -> None:
        """Everything but the warnings.

        After an error, `_labels` and `_columns` hold what was found before it.
        """
        options = Options(**given)
        self.source: str | None = Path(source).name if isinstance(source, str | os.PathLike) else None
        self._labels: list[Hashable] = []
        self._columns: list[Column] = []
        notes: list[str] = []
        known = dict(source.kinds.items()) if isinstance(source, Dataset) else {}
        try:
            table, untyped = read(source.frame if isinstance(source, Dataset) else source, options, notes)
            self._labels = table.columns.tolist()
            asked = known | options.requests(self._labels)
            _refuse_missing_labels(self._labels, asked)
            require_size(len(table), len(self._labels) - list(asked.values()).count("drop"))
            if not len(table):
                raise DataError("The table has no rows. It needs a row for each case.")
            table = without_totals(table, notes)
            self._interpret(table, untyped, asked, options.decimal, notes)
            self._clean(table.index, options.bins_by_column(self._labels), options.missing, notes)
        except DataError as error:
            if self.source is not None:
                error.source, error.args = self.source, (f"{self.source}: {error}",)
            raise
        kept = {column.label: column.values for column in self._columns if column.values is not None}
        labels = pd.Index(list(kept), tupleize_cols=False)
        self._cells = list(kept.values())  # as in the frame, which is slow to hand them out
        self._frame = pd.DataFrame(dict(enumerate(self._cells)), copy=False).set_axis(labels, axis=1)
        self.warnings: tuple[str, ...] = tuple(notes)

    def _interpret(
        self,
        table: pd.DataFrame,
        untyped: bool,
        asked: dict[Hashable, str],
        decimal: str | None,
        notes: list[str],
    ) -> None:
        cells = {
            label: Cells(label, table.iloc[:, i], untyped)
            for i, label in enumerate(self._labels)
            if asked.get(label) != "drop"
        }
        marks = {label: numerals.evident_mark(c.distinct) for label, c in cells.items() if not c.coded}
        evident = {
            mark for label, mark in marks.items() if mark and not numerals.ticked(cells[label].distinct)
        }
        shared = evident.pop() if len(evident) == 1 else None
        for label in self._labels:
            if label in cells:
                settle_ticks(cells[label], asked.get(label), decimal, shared, notes)
                mark = marks.get(label) or decimal or shared
                self._columns.append(interpret(cells.pop(label), asked.get(label), mark, notes))
            else:
                self._columns.append(Column(label, None, note="dropped"))

    def _clean(self, rows: pd.Index, bins: dict[Hashable, int], missing: str, notes: list[str]) -> None:
        columns = self._columns
        if missing == "level":
            cleaning.missing_as_level(columns)
        cleaning.set_aside_constants(columns)
        for column in columns:
            if isinstance(column.values, np.ndarray) and column.label in bins:
                column.values = cut(column.values, bins[column.label])
                if missing == "level" and column.missing:
                    cleaning.missing_as_level([column])
        rows = cleaning.drop_incomplete(columns, rows, missing, notes)
        cleaning.set_aside_constants(columns)
        aside = [c for c in columns if c.values is None and c.note != "dropped" and not is_nameless(c.label)]
        for column in aside:
            remedy = (
                ""
                if column.note.endswith(("constant", "empty"))
                else " To keep it, name it in discrete= or continuous=."
            )
            notes.append(f"The column {column.label!r} was set aside: {column.note}.{remedy}")
        kept = [column.label for column in columns if column.values is not None]
        if len(kept) < 2:
            found = f"only the column {kept[0]!r}" if kept else "no usable column"
            reasons = "".join(f" {c.label!r} was set aside: {c.note}." for c in aside[:5])
            separator = " Check the file's separator." if self.source and len(columns) == 1 else ""
            raise DataError(
                f"A network needs at least two columns that vary, and the table's {len(rows):,} rows have "
                f"{found}.{reasons}{separator}",
                columns=kept,
            )
        cleaning.note_wild_cells(columns, rows, notes)
        self._compositions = compositions(columns, notes)

    @property
    def frame(self) -> pd.DataFrame:
        """The cleaned table: discrete columns as categoricals, continuous ones as floats."""
        return self._frame.copy(deep=False)

    @property
    def kinds(self) -> pd.Series:
        """For each column, "discrete" or "continuous"."""
        coded = [isinstance(dtype, pd.CategoricalDtype) for dtype in self._frame.dtypes]
        return pd.Series(np.where(coded, "discrete", "continuous"), self._frame.columns, name="kind")

    def summary(self) -> pd.DataFrame:
        """Each column of the source: its kind, levels or range, missing cells, and any note."""

        def row(column: Column) -> tuple[str, int, str, int, str]:
            values = column.values
            if isinstance(values, pd.Categorical):
                shown = ", ".join(map(str, values.categories[:8])) + (
                    ", …" if len(values.categories) > 8 else ""
                )
                return "discrete", len(values.categories), shown, column.missing, ""
            if values is None:
                return "set aside", 0, "", column.missing, column.note
            return "continuous", 0, f"{np.nanmin(values):.4g} to {np.nanmax(values):.4g}", column.missing, ""

        labels = pd.Index([column.label for column in self._columns], tupleize_cols=False)
        return pd.DataFrame(map(row, self._columns), labels, ["kind", "levels", "values", "missing", "note"])

    def __len__(self) -> int:
        return len(self._frame)

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        return (
            f"Dataset of {len(self):,} rows and {self._frame.shape[1]:,} columns",
            self.summary(),
            self.warnings,
        )


def as_dataset(data: Any) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset(data)


def _refuse_missing_labels(labels: list[Hashable], asked: dict[Hashable, str]) -> None:
    """NaN is not equal to itself, so a node with that name could never be looked up."""
    for i, label in enumerate(labels):
        parts = label if isinstance(label, tuple) else (label,)
        if asked.get(label) != "drop" and any(part is not None and pd.isna(part) is True for part in parts):
            raise DataError(f"Column {i + 1} is named {label!r}, which is a missing value. Give it a name.")
