"""What one column's cells mean: numbers or levels, which are missing, and whether it is a variable at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._data import dates, numerals
from bnvar._data.column import Column, Declared
from bnvar._data.header import tidy
from bnvar._errors import DataError, Message, Notes, Option, Question, advice, listing
from bnvar._labels import sort_key

MISSING_MARKS = frozenset([
    "", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null",
    "<NA>", "#N/A", "#NA", "#NULL!", "#DIV/0!", "#VALUE!", "\\N", "?", ".", "..", "-", "--", "–", "—",
])  # fmt: skip
MOST_CODES = 10
DATES = "it holds dates"
IDENTIFIER_NAME = re.compile(r"(?i:^(.*[-_ .])?(id|index|row|no|nr|key|#)\.?)$|[a-z](Id|ID)$")
_NAMELESS = re.compile(r"|Unnamed: 0(\.\d+)?")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+", re.IGNORECASE)
_MOST_QUOTED = 20
_COMPLEX = advice("holds complex numbers. Give their real parts or their sizes, or leave it out with {drop}.")


class Cells:
    """A column as its distinct cells, tidied. `codes` index them, and are −1 for a missing cell."""

    def __init__(
        self, label: Hashable, series: pd.Series, untyped: bool, no_answer: tuple, declared: Declared
    ) -> None:
        self.label, self.series, self.declared, self.had_codes = label, series, declared, False
        self.no_answer = no_answer
        words = {tidy(code) for code in no_answer if isinstance(code, str)}
        labelled = [code for code, text in declared.labels.items() if text in words]
        numbers = numerals.parse(np.array([*no_answer, *labelled], object), ".")
        self.numeric = series.dtype.kind in "iuf"
        self.coded = isinstance(series.dtype, pd.CategoricalDtype) or series.dtype.kind == "b"
        self.ordered = getattr(series.dtype, "ordered", False) is True
        if series.dtype.kind == "m":
            self.series, self.numeric = series.dt.total_seconds(), True
        if series.dtype.kind == "c":
            raise self.error(_COMPLEX)
        if self.numeric:
            self.distinct = np.empty(0, object)
            if no_answer and (blank := _among(self.series, numbers)).any():
                self.series, self.had_codes = self.series.astype(float).mask(blank), True
            return
        try:
            codes, found = pd.factorize(series, sort=self.ordered)
        except TypeError:
            raise self.error(advice("holds lists or other containers. Leave it out with {drop}.")) from None
        cells = [tidy(cell) if isinstance(cell, str) and not untyped else cell for cell in found.tolist()]
        if not untyped and any(isinstance(cell, complex) for cell in cells):
            raise self.error(_COMPLEX)
        cells = dates.durations_in_seconds(label, cells)
        marks = MISSING_MARKS - ({"-", "--"} if "+" in cells else set())
        # A category, or a code with a label, was made on purpose: "NA" may be North America.
        marks = frozenset([""]) if self.coded else marks - (declared.labels.keys() - {""})
        kept = np.array([None if isinstance(c, str) and c in marks else c for c in [*cells, None]], object)
        if no_answer:
            blank = np.array([cell is not None and (str(cell) in words or cell in labelled) for cell in kept])
            commas = np.array([isinstance(cell, str) and "," in cell for cell in kept])
            blank |= np.isin(numerals.parse(kept, "."), numbers)
            blank |= np.isin(numerals.parse(kept, ","), numbers) & commas
            kept[blank], self.had_codes = None, bool(blank.any())
        merged, self.distinct = pd.factorize(kept)
        self.codes = merged[codes]
        self.text = not untyped and all(isinstance(cell, str) for cell in self.distinct)
        if self.text and any(cell and not numerals.is_number(cell) for cell in set(cells) - {*self.distinct}):
            # A word such as "?" is reason enough for numbers to have come as text; 007 is still a code.
            self.text = any(re.match(r"0\d", cell) for cell in self.distinct)

    def error(self, *complaint: str | Option, question: Question | None = None) -> DataError:
        return DataError(f"The column {self.label!r} ", *complaint, columns=[self.label], question=question)

    def cite(self, which: np.ndarray) -> str:
        """The first few of the rows marked in `which`, each with its cell."""
        rows = np.flatnonzero(which)
        cells, labels = self.series.iloc[rows[:3]].tolist(), self.series.index[rows[:3]]
        cited = ", ".join(f"{cell!r} in row {row}" for cell, row in zip(cells, labels, strict=True))
        return cited + (f" and {len(rows) - 3:,} more" if len(rows) > 3 else "")

    @property
    def absent(self) -> np.ndarray:
        return self.series.isna().to_numpy() if self.numeric else self.codes < 0

    def numbers(self, mark: str | None) -> np.ndarray:
        """NaN for any other cell."""
        if self.numeric:
            return self.series.to_numpy(float, copy=True, na_value=np.nan)
        return np.append(numerals.parse(self.distinct, mark), np.nan)[self.codes]

    def rows_with(self, which: np.ndarray) -> np.ndarray:
        return np.append(which, False)[self.codes]


def _among(series: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """In the column's own precision, since −999.9 is another number in 32 bits."""
    precision = np.float32 if series.dtype == np.float32 else np.float64
    return np.isin(series.to_numpy(precision, na_value=np.nan), numbers.astype(precision))


def read_ticks(cells: Cells, kind: str | None, decimal: str | None, shared: str | None, notes: Notes) -> None:
    """Cells such as 1,2 list ticked boxes, unless they may as well have a decimal comma."""
    if kind == "continuous" or decimal == "," or cells.coded or not (cell := numerals.ticked(cells.distinct)):
        return
    cells.coded = True
    if kind == "discrete":
        return
    label, written = cells.label, {str(cell) for cell in cells.distinct}
    also_alone = {code.strip() for some in written for code in some.split(",")} <= written
    evident = cell.count(",") > 1 or ", " in cell or "." in (decimal, shared) or (also_alone and not shared)
    if not evident:
        doubt = "which may be several ticked boxes or a number with a decimal comma"
        remedy = advice("Say which with {discrete} or {decimal}.", discrete=[label], decimal=",")
        ticks, comma = {"discrete": [label]}, {"decimal": ","}
        answers = {"Several ticked boxes": ticks, "A number with a decimal comma": comma}
        question = Question.of(f"What is {cell!r} in the column {label!r}?", answers)
        raise cells.error(f"has cells such as {cell!r}, {doubt}. ", remedy, question=question)
    said = f"The column {label!r} lists ticked boxes, and each combination was read as a level."
    notes.add(said, quoting=f"One is {cell!r}.")


def interpret(cells: Cells, kind: str | None, mark: str | None, notes: Notes, *, wanted: bool) -> Column:
    """`kind` is the one asked for, if any, and `mark` the table's decimal mark, if known.

    A column that is `wanted` is not set aside.
    """
    dated = cells.declared.dated or dates.are_dates(cells.label, cells.series, cells.distinct)
    if kind is None and not wanted and dated:
        return Column(cells.label, None, note=DATES)
    numbers = _numbers(cells, kind, mark, notes)
    values = _levels(cells, kind, notes) if numbers is None else numbers
    absent = pd.isna(values)
    column = Column(cells.label, values, int(absent.sum()), declared=cells.declared)
    column.had_codes = cells.had_codes
    column.ordered = column.measured or column.values.ordered or column.levels.dtype.kind in "biuf"
    if numbers is not None:
        if np.isinf(numbers).any():
            raise cells.error(f"is infinite: {cells.cite(np.isinf(numbers))}. Correct or blank those cells.")
        whole, distinct = bool((numbers[~absent] % 1 == 0).all()), pd.unique(numbers[~absent])
        labelled = cells.declared.measure != "scale" and cells.declared.labels.keys() >= set(distinct[:1000])
        coded = labelled or cells.declared.coded or (whole and len(distinct) <= MOST_CODES)
        if kind == "discrete" or (kind is None and coded):
            levels = np.sort(distinct)
            codes = np.where(absent, -1, levels.searchsorted(numbers))
            exact = whole and np.abs(levels).max(initial=0) < 2**53
            column.values = pd.Categorical.from_codes(codes, levels.astype(np.int64) if exact else levels)
    if kind is None and not wanted and (note := _identifies(column, len(values) - column.missing)):
        return Column(cells.label, None, column.missing, note, identifiers=column.values)
    if len(column.levels) > _limits.LEVELS:
        remedy = advice("Merge some, or leave it out with {drop}.")
        raise cells.error(f"has more than {_limits.LEVELS:,} levels. ", remedy)
    return column


def _numbers(cells: Cells, kind: str | None, mark: str | None, notes: Notes) -> np.ndarray | None:
    """The column as floats, or None if it is to be read as levels."""
    if cells.numeric:
        return cells.numbers(mark)
    if kind != "continuous" and (cells.coded or (kind == "discrete" and cells.text)):
        return None
    if cells.series.dtype.kind == "b":
        return cells.series.to_numpy(float, na_value=np.nan)
    if mark is None and kind != "discrete" and (cell := numerals.two_readings(cells.distinct)):
        raise _unclear_mark(cells, cell)
    parsed = numerals.parse(cells.distinct, mark or ".")
    if kind == "continuous" and np.isnan(parsed).all():
        parsed = dates.as_numbers(cells.distinct)
    words, numbers = np.isnan(parsed), parsed[np.isfinite(parsed)]
    if words.any() and kind != "discrete":
        _check_words(cells, words, numbers, kind, notes)
    if words.any() or not len(numbers):
        return None
    if kind is None and cells.text and (len(numbers) <= MOST_CODES or not (numbers % 1).any()):
        return None  # codes that their owner made text on purpose
    return np.append(parsed, np.nan)[cells.codes]


def _check_words(
    cells: Cells, words: np.ndarray, numbers: np.ndarray, kind: str | None, notes: Notes
) -> None:
    """Words are refused among measurements. Among a few codes they are levels, unless they are mere signs."""
    stray, count = cells.rows_with(words), len(numbers)
    if kind == "continuous" and not count:
        remedy = advice("Leave it out of {continuous}.")
        raise cells.error(f"holds no numbers: {cells.cite(cells.codes >= 0)}. ", remedy)
    many = count > MOST_CODES and (count > words.sum() or stray.mean() < 0.5)
    fractions = count > 2 and (numbers % 1).any() and stray.mean() < 0.1
    if kind == "continuous" or many or fractions:
        raise _stray_words(cells, words, kind)
    signs = words & np.array([not any(map(str.isalnum, str(cell))) for cell in cells.distinct])
    if count > 1 and signs.any() and stray.mean() < 0.5:
        raise _stray_words(cells, signs, kind)
    if count > 1 and stray.sum() <= max(0.02 * len(stray), 1):
        said = f"The column {cells.label!r} has a rare word among its codes, which is a level too."
        remedy = advice("If that is no answer, name it in {missing_codes}.")
        notes.add(said, quoting=f"It has {cells.cite(stray)}. " + remedy)


def _unclear_mark(cells: Cells, cell: str) -> DataError:
    sign, own, other = ("comma", ",", ".") if "," in cell else ("point", ".", ",")
    cause = f"has numbers such as {cell!r}, whose {sign} may be decimal or may mark thousands. "
    remedy = Message("Say which with ", Option("decimal", ","), " or ", Option("decimal", "."), ".")
    answers = {"It is decimal": {"decimal": own}, "It marks thousands": {"decimal": other}}
    question = Question.of(f"What does the {sign} mean in {cell!r}, in the column {cells.label!r}?", answers)
    return cells.error(cause, remedy, question=question)


def _stray_words(cells: Cells, which: np.ndarray, kind: str | None) -> DataError:
    label, words = cells.label, [str(cell) for cell in cells.distinct[which]]
    answers: dict[str, Any] = {"They stand for no answer": {"missing_codes": {label: words}}}
    if len(words) <= _MOST_QUOTED:
        remedy = advice("say {missing_codes}", missing_codes={label: [*cells.no_answer, *words]})
    else:
        remedy = Message(f"name all {len(words):,} in ", Option("missing_codes"))
    remedy += ". Otherwise correct the cells"
    if kind is None:
        answers["The column holds levels"] = {"discrete": [label]}
        remedy += advice("; or, if the column holds levels, name it in {discrete}")
    cause = f"holds numbers, but also {cells.cite(cells.rows_with(which))}. If that stands for no answer, "
    asked = f"The column {label!r} holds numbers, but also {listing(words, most=4)}. What are those cells?"
    return cells.error(cause, remedy, ".", question=Question.of(asked, answers))


def _levels(cells: Cells, kind: str | None, notes: Notes) -> pd.Categorical:
    """Of several spellings of a level, the commonest stands for all, unless the column was named."""
    distinct = list(cells.distinct)
    if len({type(cell) for cell in distinct}) > 1:
        distinct = [str(cell) for cell in distinct]
    counts = np.bincount(cells.codes + 1, minlength=len(distinct) + 1)[1:]
    as_written = kind is not None or all(_GENOTYPE.fullmatch(str(cell)) for cell in distinct)  # AA, Aa, aa
    keys = distinct if as_written else [_plainly(cell) for cell in distinct]
    spelling: dict[Hashable, Hashable] = {}
    for i in sorted(range(len(distinct)), key=lambda i: (-counts[i], sort_key(distinct[i]))):
        spelling.setdefault(keys[i], distinct[i])
    merged = [spelling[key] for key in keys]
    if changed := [f"{old!r} as {new!r}" for old, new in zip(distinct, merged, strict=True) if old != new]:
        said = f"The column {cells.label!r} has levels that differ only by case or a final stop"
        remedy = advice("To keep them apart, name it in {discrete}.")
        notes.add(f"{said}; they were merged.", quoting=f"That reads {', '.join(changed[:4])}. " + remedy)
    if kind is None and cells.coded and (marks := [cell for cell in distinct if cell in MISSING_MARKS]):
        said = f"The column {cells.label!r} is categorical, so each of its categories is a level."
        remedy = f"If {listing(marks)} " + advice("stands for no answer, name it in {missing_codes}.")
        notes.add(said, quoting=remedy)
    levels = list(dict.fromkeys(merged)) if cells.ordered else sorted(set(merged))  # type: ignore[type-var]
    position = {level: i for i, level in enumerate(levels)}
    codes = np.array([*(position[level] for level in merged), -1])[cells.codes]
    return pd.Categorical.from_codes(codes, pd.Index(levels, tupleize_cols=False), ordered=cells.ordered)


def _plainly(level: Any) -> Any:
    """Without its case, the width of its letters, or a final stop."""
    if not isinstance(level, str):
        return level
    return unicodedata.normalize("NFKC", level).casefold().rstrip(".") or level


def is_nameless(label: Hashable) -> bool:
    return isinstance(label, str) and bool(_NAMELESS.fullmatch(label))


def _identifies(column: Column, rows: int) -> str:
    """Why the column looks like a label for the rows, and not a variable; or nothing."""
    named = bool(IDENTIFIER_NAME.search(str(column.label))) or is_nameless(column.label)
    if column.coded:
        distinct = len(column.levels)
        unique = distinct == rows > (1 if named else MOST_CODES)
        if unique or (distinct > 0.9 * rows and distinct > 20) or (distinct > rows / 2 and distinct > 100):
            return f"it looks like an identifier, with {distinct:,} different values in {rows:,} rows"
        return ""
    seen = column.values[~np.isnan(column.values)]
    if not rows or seen[0] % 1 or (seen % 1).any():
        return ""
    steps = np.diff(np.sort(seen))
    serial = (steps == 1).mean() > 0.9 and (np.diff(seen) > 0).all()
    if steps.all() and (named or serial or (steps == 1).all()):
        return "it looks like an identifier, since it numbers the rows"
    return ""
