"""The checked table that everything else starts from."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import choice, whole
from bnvar._data import cleaning, numerals
from bnvar._data.columns import Cells, Column, cut, interpret, is_nameless, unknown_columns
from bnvar._data.reading import read, require_size
from bnvar._display import Report
from bnvar._errors import DataError, listing, warn

MISSING = ("drop", "level", "error")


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
    ) -> None:
        self._take(source, discrete, continuous, drop, bins, missing, sheet, decimal)
        for note in self.warnings:
            warn(note)

    def _take(
        self,
        source: Any,
        discrete: Iterable[Hashable] = (),
        continuous: Iterable[Hashable] = (),
        drop: Iterable[Hashable] = (),
        bins: int | Mapping[Hashable, int] | None = None,
        missing: str = "drop",
        sheet: str | int | None = None,
        decimal: str | None = None,
    ) -> None:
        """Everything but the warnings.

        After an error, `_labels` and `_columns` hold what was found before it.
        """
        choice("missing", missing, MISSING)
        if decimal is not None:
            choice("decimal", decimal, ".,")
        self.source: str | None = Path(source).name if isinstance(source, str | os.PathLike) else None
        self._labels: list[Hashable] = []
        self._columns: list[Column] = []
        notes: list[str] = []
        known = dict(source.kinds.items()) if isinstance(source, Dataset) else {}
        try:
            table, untyped = read(source.frame if isinstance(source, Dataset) else source, sheet, notes)
            self._labels = table.columns.tolist()
            asked = known | _requests(self._labels, discrete=discrete, continuous=continuous, drop=drop)
            require_size(len(table), len(self._labels) - list(asked.values()).count("drop"))
            if not len(table):
                raise DataError("The table has no rows. It needs a row for each case.")
            self._interpret(table, untyped, asked, decimal, notes)
            self._clean(table.index, _bins(bins, self._labels), missing, notes)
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
        evident = set(marks.values()) - {None}
        shared = evident.pop() if len(evident) == 1 else None
        for label in self._labels:
            if label in cells:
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
        cleaning.drop_incomplete(columns, rows, missing, notes)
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
        cleaning.refuse_collinear(columns)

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


def _requests(labels: list[Hashable], **options: Iterable[Hashable]) -> dict[Hashable, str]:
    """What each named column is to be. A lone label stands for a list of one."""
    asked: dict[Hashable, str] = {}
    for option, given in options.items():
        named: list[Any] = (
            [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
        )
        if unknown := [label for label in named if label not in labels]:
            raise unknown_columns(option, unknown, labels)
        if option != "drop" and (both := [label for label in named if asked.get(label, option) != option]):
            raise DataError(
                f"{listing(both)} cannot be both discrete and continuous. Choose one.", columns=both
            )
        asked |= dict.fromkeys(named, option)
    if twice := [
        label for label, count in Counter(labels).items() if count > 1 and asked.get(label) != "drop"
    ]:
        raise DataError(
            f"More than one column is named {listing(twice)}. Give each its own name.", columns=twice
        )
    return asked


def _bins(bins: int | Mapping[Hashable, int] | None, labels: list[Hashable]) -> dict[Hashable, int]:
    counts = {} if bins is None else dict(bins) if isinstance(bins, Mapping) else dict.fromkeys(labels, bins)
    if unknown := [label for label in counts if label not in labels]:
        raise unknown_columns("bins", unknown, labels)
    return {label: whole("bins", count, least=2, most=_limits.LEVELS) for label, count in counts.items()}
