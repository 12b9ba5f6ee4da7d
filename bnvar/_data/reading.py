"""From a file, a frame or an array to a DataFrame whose columns are not yet interpreted."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._data import matrices
from bnvar._data.column import Declared
from bnvar._data.dates import with_serials_as_dates
from bnvar._data.header import Span, under_header
from bnvar._data.layouts import extra_header_rows, transposed, without_totals
from bnvar._data.options import Options
from bnvar._errors import DataError, Notes, advice

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_SPSS, _SAS = (".sav", ".zsav", ".por"), (".xpt", ".sas7bdat")
_STATISTICAL = dict.fromkeys(_SPSS, "an SPSS") | {".dta": "a Stata"} | dict.fromkeys(_SAS, "a SAS")
_KINDS = dict.fromkeys(WORKBOOKS, "an Excel") | dict.fromkeys(_PARQUET, "a Parquet") | _STATISTICAL
NOT_TEXT = tuple(_KINDS)


@dataclass
class Raw:
    table: pd.DataFrame
    untyped: bool = False  # its cells are text only because the format has no types
    declared: Mapping[Any, Declared] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    cases: Sequence[Hashable] = ()  # the source's own columns, if it was transposed
    weight: Hashable = None  # the column by which an SPSS file is weighted
    information: float = 1.0  # the share that a matrix's rounded entries keep

    def column(self, label: Hashable) -> pd.Series:
        """The first of that name. pandas would take some labels for masks, or for parts of others."""
        return self.table.iloc[:, self._positions[label]]

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {label: i for i, label in reversed(list(enumerate(self.table.columns.tolist())))}


def read(source: Any, options: Options) -> Raw:
    if isinstance(source, str | os.PathLike):
        raw = _read_file(_existing(source), options)
    else:
        frame = _as_frame(source, options.transpose)
        raw = _from_matrix(frame, False, options, Notes()) or Raw(frame)
    if options.rows is not None:
        return raw
    if options.has("frequencies") and raw.table.shape[1] == 1:  # as value_counts leaves it
        raw.table = raw.table.reset_index()
    if indexed := [v for v in raw.table.index.names if v in options.roles and v not in raw.table.columns]:
        raw.table = raw.table.reset_index(indexed)
    if options.transpose:
        raw.cases, raw.declared = raw.table.columns.tolist(), {}
        require_size(len(raw.cases) - 1, len(raw.table) - len(options.drop))
        raw.table = transposed(raw.table, raw.untyped, options.drop)
    if raw.table.shape[1] - len(options.drop) <= _limits.COLUMNS and raw.table.size:
        if extra := extra_header_rows(raw.table, raw.notes):
            raw.table, raw.untyped = raw.table.iloc[extra:], True
        raw.table = without_totals(raw.table, raw.notes)
    if options.clock is not None and raw.table.columns.tolist().count(options.clock) == 1:
        raw.table = raw.table.copy(deep=False)
        raw.table[options.clock] = with_serials_as_dates(options.clock, raw.table[options.clock])
    return raw


def _from_matrix(cells: pd.DataFrame, from_file: bool, options: Options, notes: Notes) -> Raw | None:
    """If the cells are said to be a matrix of correlations. One that is given as a table is refused."""
    if options.rows is None:
        if not options.independent and cells.shape[1] <= _limits.COLUMNS:
            matrices.refuse_as_table(cells, from_file)
        return None
    require_size(options.rows, min(cells.shape))
    table, information = matrices.cases(cells, from_file, options.rows, notes)
    return Raw(table, notes=notes, information=information)


def _as_frame(source: Any, transpose: bool) -> pd.DataFrame:
    if type(source).__module__.startswith("polars") and hasattr(source, "lazy"):
        source = source.lazy().collect().to_pandas()
    if not isinstance(source, pd.DataFrame | pd.Series | np.ndarray | list | dict):
        wanted = "a pandas or Polars DataFrame, a 2-D array or a file path"
        raise DataError(f"data must be {wanted}, not {type(source).__name__}.")
    if isinstance(source, list | np.ndarray) and np.ndim(source) != 2 and not _has_fields(source):
        raise DataError(f"An array needs two dimensions, rows and columns, and this has {np.ndim(source)}.")
    if isinstance(source, np.ndarray) and source.ndim == 2:
        require_size(*(source.T if transpose else source).shape)
    return pd.DataFrame(source)


def _has_fields(source: list[Any] | np.ndarray) -> bool:
    return all(isinstance(r, dict) for r in source) if isinstance(source, list) else bool(source.dtype.names)


def require_size(rows: int, columns: int) -> None:
    if columns > _limits.COLUMNS:
        cause = f"The table has {columns:,} columns, and the limit is {_limits.COLUMNS:,}. "
        remedy = "Keep fewer of them; or, if the variables are in its rows, say {transpose}."
        raise DataError(cause, advice(remedy, transpose=True))
    if rows > _limits.ROWS or rows * columns > _limits.CELLS:
        raise DataError(
            f"The table has {rows:,} rows of {columns:,} columns, and the limits are {_limits.ROWS:,} rows "
            f"and {_limits.CELLS:,} cells. Use a random sample of the rows."
        )


def _existing(typed: str | os.PathLike[str]) -> Path:
    for path in (Path(typed), Path(os.path.expanduser(typed))):  # noqa: PTH111 (Path's fails on ~survey.csv)
        if path.is_file():
            return path
    raise FileNotFoundError(
        f"There is no file {os.fspath(typed)!r}. Check the name, and the folder you are in."
    )


def _read_file(path: Path, options: Options) -> Raw:
    if not path.stat().st_size:
        raise DataError("The file is empty: it has no rows. Save the table again.")
    suffix = path.suffix.lower()
    if suffix == ".bnvar":
        raise DataError("This is a saved result, not a table. Open it with bnvar.load.")

    def require_width(columns: int) -> None:
        require_size(0, 0 if options.transpose else columns - len(options.drop))

    notes = Notes()
    spans: list[Span] = []
    try:  # each reader imports its library, which only some tables need
        if suffix in _PARQUET:
            table = pd.read_parquet(path)
            return _from_matrix(table, False, options, notes) or Raw(table)
        if suffix in _STATISTICAL:
            from bnvar._data.statistical import read_statistical

            table, declared, weight = read_statistical(path, options.encoding, require_width)
            return _from_matrix(table, False, options, notes) or Raw(table, declared=declared, weight=weight)
        if suffix in WORKBOOKS:
            from bnvar._data.workbooks import read_sheet

            cells, spans = read_sheet(path, options.sheet, notes)
        else:
            from bnvar._data.delimited import read_delimited

            cells = read_delimited(path, options.encoding, require_width, notes)
    except (DataError, MemoryError):
        raise
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror, path.name) from None
    except Exception as error:  # each library has exceptions of its own
        cause = str(error).replace(str(path.resolve()), path.name).replace(str(path), path.name)
        remedy = "Save it again as CSV (UTF-8), Excel or Parquet, under a name with the matching ending."
        kind = _KINDS.get(suffix, "a CSV")
        raise DataError(f"It could not be read as {kind} file ({cause}). {remedy}") from error
    matrix = _from_matrix(cells, True, options, notes)
    return matrix or Raw(under_header(cells, notes, spans), untyped=True, notes=notes)
