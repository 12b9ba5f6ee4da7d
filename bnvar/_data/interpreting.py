"""What one column's cells mean: numbers or levels, which are missing, and whether it is a variable at all."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._data import numerals
from bnvar._data.column import UNDECLARED, Column, Declared
from bnvar._data.header import tidy
from bnvar._errors import DataError
from bnvar._labels import sort_key

MISSING_MARKS = frozenset([
    "", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null",
    "<NA>", "#N/A", "#NA", "#NULL!", "#DIV/0!", "#VALUE!", "\\N", "?", ".", "..", "-", "--", "–", "—",
])  # fmt: skip
MOST_CODES = 10
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|[-+]\d\d:?\d\d))?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){{1,2}}|(19|20)\d\d-[01]\d"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} (\d\d?,? )?\d{{4}})(,?[ t]{_TIME})?|\d\d?:\d\d:\d\d",
    re.IGNORECASE,
)
IDENTIFIER_NAME = re.compile(r"(?i:^(.*[-_ .])?(id|index|row|no|nr|key|#)\.?)$|[a-z](Id|ID)$")
_NAMELESS = re.compile(r"|Unnamed: 0(\.\d+)?")
_COMPLEX = "holds complex numbers. Give their real parts or their sizes, or leave it out with drop=."


class Cells:
    """A column as its distinct cells, tidied. `codes` index them, and are −1 for a missing cell."""

    def __init__(
        self,
        label: Hashable,
        series: pd.Series,
        untyped: bool,
        no_answer: tuple[Any, ...] = (),
        declared: Declared = UNDECLARED,
    ) -> None:
        self.label, self.series, self.declared, self.blanked = label, series, declared, False
        words = {tidy(code) for code in no_answer if isinstance(code, str)}
        labelled = [code for code, text in declared.labels.items() if text in words]
        numbers = numerals.parse(np.array([*no_answer, *labelled], object), ".")
        self.numeric = series.dtype.kind in "iuf"
        self.coded = isinstance(series.dtype, pd.CategoricalDtype) or series.dtype.kind == "b"
        if series.dtype.kind == "m":
            self.series, self.numeric = series.dt.total_seconds(), True
        if series.dtype.kind == "c":
            raise self.error(_COMPLEX)
        if self.numeric:
            self.distinct = np.empty(0, object)
            if no_answer and (blank := _among(self.series, numbers)).any():
                self.series, self.blanked = self.series.astype(float).mask(blank), True
            return
        try:
            codes, found = pd.factorize(series, sort=getattr(series.dtype, "ordered", False) is True)
        except TypeError:
            raise self.error("holds lists or other containers. Leave it out with drop=.") from None
        cells = [tidy(cell) if isinstance(cell, str) and not untyped else cell for cell in found.tolist()]
        if not untyped and any(isinstance(cell, complex) for cell in cells):
            raise self.error(_COMPLEX)
        marks = MISSING_MARKS - ({"-", "--"} if "+" in cells else set())
        kept = np.array([None if isinstance(c, str) and c in marks else c for c in [*cells, None]], object)
        if no_answer:
            blank = np.array([cell in words or cell in labelled for cell in kept])
            for mark in ".,":
                blank |= np.isin(numerals.parse(kept, mark), numbers) & ((mark == ".") | _have_comma(kept))
            kept[blank], self.blanked = None, bool(blank.any())
        merged, self.distinct = pd.factorize(kept)
        self.codes = merged[codes]
        self.text = not untyped and all(isinstance(cell, str) for cell in self.distinct)

    def error(self, complaint: str) -> DataError:
        return DataError(f"The column {self.label!r} {complaint}", columns=[self.label])

    def cite(self, which: np.ndarray) -> str:
        """The first few of the rows marked in `which`, each with its cell."""
        rows = np.flatnonzero(which)
        cells, labels = self.series.iloc[rows[:3]].tolist(), self.series.index[rows[:3]]
        cited = ", ".join(f"{cell!r} in row {row}" for cell, row in zip(cells, labels, strict=True))
        return cited + (f" and {len(rows) - 3:,} more" if len(rows) > 3 else "")

    def rows_with(self, which: np.ndarray) -> np.ndarray:
        return np.append(which, False)[self.codes]


def _among(series: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """In the column's own precision, since −999.9 is another number in 32 bits."""
    precision = np.float32 if series.dtype == np.float32 else np.float64
    return np.isin(series.to_numpy(precision, na_value=np.nan), numbers.astype(precision))


def _have_comma(cells: np.ndarray) -> np.ndarray:
    return np.array([isinstance(cell, str) and "," in cell for cell in cells])


def settle_ticks(
    cells: Cells, kind: str | None, decimal: str | None, shared: str | None, notes: list[str]
) -> None:
    """Cells such as 1,2 list ticked boxes, unless the user or the other columns show a decimal comma."""
    if kind == "continuous" or decimal == "," or cells.coded or not (cell := numerals.ticked(cells.distinct)):
        return
    cells.coded = kind == "discrete" or shared != "," or cell.count(",") > 1
    if kind is None:
        notes.append(
            f"The column {cells.label!r} has cells such as {cell!r}, which look like several ticked boxes. "
            + (
                'Each combination was read as a level. If they are numbers, say decimal=",".'
                if cells.coded
                else "They were read as numbers, like the rest. If they are ticks, name it in discrete=."
            )
        )


def interpret(cells: Cells, kind: str | None, mark: str | None, notes: list[str], *, wanted: bool) -> Column:
    """`kind` is the one asked for, if any, and `mark` the table's decimal mark, if known.

    A column that is `wanted` is not set aside.
    """
    if kind is None and not wanted and _holds_dates(cells):
        return Column(cells.label, None, note="it holds dates")
    numbers = _numbers(cells, kind, mark, notes)
    values = _levels(cells, kind, notes) if numbers is None else numbers
    absent = pd.isna(values)
    column = Column(
        cells.label,
        values,
        int(absent.sum()),
        declared=cells.declared,
        blanked=cells.blanked,
    )
    column.ordered = (
        not isinstance(values, pd.Categorical)
        or bool(values.ordered)
        or values.categories.dtype.kind in "biuf"
    )
    if numbers is not None:
        if np.isinf(numbers).any():
            raise cells.error(f"is infinite: {cells.cite(np.isinf(numbers))}. Correct or blank those cells.")
        whole, distinct = bool((numbers[~absent] % 1 == 0).all()), pd.unique(numbers[~absent])
        labelled = cells.declared.measure != "scale" and cells.declared.labels.keys() >= set(distinct[:1000])
        if kind == "discrete" or (kind is None and (labelled or (whole and len(distinct) <= MOST_CODES))):
            levels = np.sort(distinct)
            codes = np.where(absent, -1, levels.searchsorted(numbers))
            exact = whole and np.abs(levels).max(initial=0) < 2**53
            column.values = pd.Categorical.from_codes(codes, levels.astype(np.int64) if exact else levels)
    if kind is None and not wanted and (note := _identifies(column, len(values) - column.missing)):
        return Column(cells.label, None, column.missing, note, identifiers=column.values)
    if isinstance(column.values, pd.Categorical) and len(column.values.categories) > _limits.LEVELS:
        raise cells.error(f"has more than {_limits.LEVELS:,} levels. Merge some, or leave it out with drop=.")
    return column


def _holds_dates(cells: Cells) -> bool:
    if cells.series.dtype.kind == "M" or isinstance(cells.series.dtype, pd.PeriodDtype):
        return True
    some = cells.distinct[:200]
    dates = sum(
        isinstance(c, dt.date | dt.time) or (isinstance(c, str) and bool(_DATE.fullmatch(c))) for c in some
    )
    return dates > 0.8 * len(some)


def _numbers(cells: Cells, kind: str | None, mark: str | None, notes: list[str]) -> np.ndarray | None:
    """The column as floats, or None if it is to be read as levels."""
    if cells.numeric:
        return cells.series.to_numpy(float, copy=True, na_value=np.nan)
    if kind != "continuous" and (cells.coded or (kind == "discrete" and cells.text)):
        return None
    if cells.series.dtype.kind == "b":
        return cells.series.to_numpy(float, na_value=np.nan)
    if mark is None and kind is None and (cell := numerals.two_readings(cells.distinct)):
        raise cells.error(
            f"has numbers such as {cell!r}, whose comma may be decimal or may mark thousands. "
            'Say which with decimal="," or decimal=".".'
        )
    parsed = numerals.parse(cells.distinct, mark or ".")
    words = np.isnan(parsed)
    n_words, n_numbers = words.sum(), np.isfinite(parsed).sum()
    if n_words and kind != "discrete":
        stray = cells.rows_with(words)
        fractions = n_numbers > 2 and (parsed[np.isfinite(parsed)] % 1 != 0).any() and stray.mean() < 0.1
        if (
            kind == "continuous"
            or (n_numbers > MOST_CODES and (n_numbers > n_words or stray.mean() < 0.5))
            or fractions
        ):
            raise cells.error(
                f"holds numbers, but also {cells.cite(stray)}. Correct or blank those cells; "
                "or, if the column holds levels, name it in discrete=."
            )
        if n_numbers > 1 and stray.sum() <= max(0.02 * len(stray), 1):
            notes.append(
                f"The column {cells.label!r} holds numbers, but also {cells.cite(stray)}, which was taken "
                "as a level. If that is a slip, correct or blank the cell."
            )
    if n_words or not n_numbers:
        return None
    if (
        kind is None
        and cells.text
        and (n_numbers <= MOST_CODES or (parsed[np.isfinite(parsed)] % 1 == 0).all())
    ):
        return None  # codes that their owner made text on purpose
    return np.append(parsed, np.nan)[cells.codes]


def _levels(cells: Cells, kind: str | None, notes: list[str]) -> pd.Categorical:
    """Of spellings that differ only by case, the commonest stands for all, unless the column was named."""
    distinct = list(cells.distinct)
    if len({type(cell) for cell in distinct}) > 1:
        distinct = [str(cell) for cell in distinct]
    counts = np.bincount(cells.codes + 1, minlength=len(distinct) + 1)[1:]
    keys = [cell.casefold() if isinstance(cell, str) and kind is None else cell for cell in distinct]
    spelling: dict[Hashable, Hashable] = {}
    for i in sorted(range(len(distinct)), key=lambda i: (-counts[i], sort_key(distinct[i]))):
        spelling.setdefault(keys[i], distinct[i])
    merged = [spelling[key] for key in keys]
    if changed := [f"{old!r} as {new!r}" for old, new in zip(distinct, merged, strict=True) if old != new]:
        notes.append(
            f"The column {cells.label!r} has levels that differ only by case; they were merged, reading "
            f"{', '.join(changed[:4])}. To keep them apart, name it in discrete=."
        )
    if kind is None:
        _note_lookalikes(cells.label, list(spelling.values()), notes)
    ordered = getattr(cells.series.dtype, "ordered", False) is True
    levels = list(dict.fromkeys(merged)) if ordered else sorted(set(merged))  # type: ignore[type-var]
    position = {level: i for i, level in enumerate(levels)}
    codes = np.array([*(position[level] for level in merged), -1])[cells.codes]
    return pd.Categorical.from_codes(codes, pd.Index(levels, tupleize_cols=False), ordered=ordered)


def _note_lookalikes(label: Hashable, levels: list[Any], notes: list[str]) -> None:
    """Of levels that differ only by a final stop, or by the width of their letters."""
    first: dict[str, str] = {}
    for level in levels[:100]:
        if isinstance(level, str) and (key := unicodedata.normalize("NFKC", level).casefold().rstrip(".")):
            if key in first:
                notes.append(
                    f"The column {label!r} has the levels {first[key]!r} and {level!r}, which were kept "
                    "apart. If they are the same, correct the cells."
                )
                return
            first[key] = level


def is_nameless(label: Hashable) -> bool:
    return isinstance(label, str) and bool(_NAMELESS.fullmatch(label))


def _identifies(column: Column, rows: int) -> str:
    """Why the column looks like a label for the rows, and not a variable; or nothing."""
    values, named = column.values, bool(IDENTIFIER_NAME.search(str(column.label)))
    if isinstance(values, pd.Categorical):
        distinct = len(values.categories)
        unique = distinct == rows > (1 if named or is_nameless(column.label) else MOST_CODES)
        if unique or (distinct > 0.9 * rows and distinct > 20) or (distinct > rows / 2 and distinct > 100):
            return f"it looks like an identifier, with {distinct:,} different values in {rows:,} rows"
    elif (
        values is not None
        and rows
        and not (seen := values[~np.isnan(values)])[0] % 1
        and not (seen % 1).any()
    ):
        steps = np.diff(np.sort(seen))
        serial = (steps == 1).mean() > 0.9 and (np.diff(seen) > 0).all()
        if steps.all() and (named or is_nameless(column.label) or serial or (steps == 1).all()):
            return "it looks like an identifier, since it numbers the rows"
    return ""
