"""The cells of a text file."""

from __future__ import annotations

import codecs
import csv
import gzip
import inspect
import io
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import pandas as pd
from clevercsv.dialect import SimpleDialect

from bnvar import _limits
from bnvar._errors import DataError, Notes, Question, advice

_SNIFFED = 100_000  # characters; finding a dialect takes about a second for so many
_FIRST_LINES = re.compile(r"(?:[^\r\n]*+[\r\n]*+){300}")
_FIRST_USE = re.compile(r"(?:[^\r\n]{0,10000}[\r\n]*){20}")
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Windows, Western Europe and the Americas",
    "cp1250": "Windows, Central Europe",
    "cp1251": "Windows, Cyrillic",
}
_FOREIGN_WORD = re.compile(r"[^\x00-\x7f]\w{0,20}")


def read_delimited(
    path: Path, encoding: str | None, require_width: Callable[[int], None], notes: Notes
) -> pd.DataFrame:
    """`require_width` hears of very wide rows before the rest of the file is read."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        lines = file.readlines(_SNIFFED)
        start = b"".join(lines)
        if max(map(len, lines), default=0) > _limits.COLUMNS:
            first = start.decode(encoding or _likely_encoding(start), "replace")
            rows = _rows(first, _dialect(first))
            require_width(max(len(row) - row.count("") for row in rows))
        text = _decoded(start + file.read(), encoding, notes)
    dialect = _dialect(text)
    _refuse_open_quotes(text, dialect)
    rows = _rows(text, dialect)
    width = max(map(len, rows), default=0)
    return pd.DataFrame([row + (None,) * (width - len(row)) for row in rows], dtype=object)


def _likely_encoding(content: bytes) -> str:
    options: dict[str, Any] = {"max_bytes": len(content) + 1, "prefer_superset": not content.isascii()}
    if not options.keys() <= inspect.signature(chardet.detect).parameters.keys():
        # Colab's chardet has no options, and takes UTF-8 with few accents for Latin-1.
        if not content.isascii() and content.decode(errors="ignore").encode() == content:
            return "utf-8"
        options = {"should_rename_legacy": not content.isascii()}
    return chardet.detect(content, **options)["encoding"] or "utf-8"


def _decoded(content: bytes, encoding: str | None, notes: Notes) -> str:
    used = encoding or _likely_encoding(content)
    try:
        text = content.decode(used).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        said = f"Line {line:,} is not {used} text. "
        remedy = advice("Name the file's own encoding with {encoding}, ")
        remedy += 'such as "cp1252" for Windows in Western Europe and the Americas; '
        others = {words: {"encoding": e} for e, words in _ENCODINGS.items() if e != codecs.lookup(used).name}
        question = Question.of(f"{said}How was the file saved?", others)
        raise DataError(said, remedy, "or save it again as CSV (UTF-8).", question=question) from None
    if encoding is None and codecs.lookup(used).name not in ("ascii", "utf-8", "utf-8-sig"):
        found = _FOREIGN_WORD.search(text)
        before = re.split(r"\W", text[max(found.start() - 20, 0) : found.start()])[-1] if found else ""
        example = f"In that it has {before + found[0]!r}. " if found else ""
        remedy = advice("If that is wrong, name its encoding, as in {encoding}.", encoding="cp1252")
        notes.add(f"The file is not UTF-8. It was read as {used}.", quoting=example + remedy)
    return text


def _dialect(text: str) -> SimpleDialect:
    found = clevercsv.Detector().detect(_telling_lines(text))
    if found is None:
        raise ValueError("its separator is unclear")
    separator = found.delimiter or "\t"
    # The detector goes by the commonest shape of a row, and a few quoted cells may not sway it.
    if found.quotechar != '"' and any(
        cell["closed"] and not cell["text"].startswith((separator, "\r", "\n"))  # or it is a ditto mark
        for cell in _quoted_cells(text, separator, '"')
        if any(sign in cell["text"] for sign in (separator, "\r", "\n", '"'))
    ):
        return SimpleDialect(separator, '"', "")
    return SimpleDialect(separator, found.quotechar, found.escapechar)


def _quoted_cells(text: str, separator: str, quote: str) -> Iterator[re.Match[str]]:
    """Each cell that starts with a quote. It is `closed` if its next lone quote ends it."""
    edge = rf"[^\r\n{re.escape(separator)}]"
    cell = rf"(?<!{edge}) *{quote}(?P<text>(?:[^{quote}]++|{quote}{quote})*+)(?P<closed>{quote} *(?!{edge}))?"
    return re.finditer(cell, text if quote in text else "")


def _refuse_open_quotes(text: str, dialect: SimpleDialect) -> None:
    """Such a quote would swallow the rows after it."""
    if dialect.delimiter and dialect.quotechar and not dialect.escapechar:
        for cell in _quoted_cells(text, dialect.delimiter, dialect.quotechar):
            if not cell["closed"] and re.search(r"[\r\n].", cell["text"]):
                line = len(re.findall(r"\r\n?|\n", text[: cell.start()])) + 1
                remedy = "Close it or remove it; a quote within a quoted cell is written twice."
                raise DataError(
                    f"Line {line:,} opens a quote that is not closed at the end of a cell. {remedy}"
                )


def _rows(text: str, dialect: SimpleDialect) -> list[tuple[str, ...]]:
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, dialect.to_csv_dialect(), skipinitialspace=dialect.delimiter != " ")
    return [tuple(map(sys.intern, row)) for row in rows]


def _telling_lines(text: str) -> str:
    """All that bears on the dialect: the start, and the lines where each quote or escape first occurs."""
    end = len(text) if len(text) <= _SNIFFED else _line_start(text, _SNIFFED) or _SNIFFED
    sample = _FIRST_LINES.findall(text, 0, end)[0]
    for mark in "\"'\\":
        if mark not in sample and (first := text.find(mark)) >= 0:
            found = _FIRST_USE.match(text, _line_start(text, first))
            sample += found[0] if found else ""
    return sample


def _line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1
