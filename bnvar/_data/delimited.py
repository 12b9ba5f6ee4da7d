"""The cells of a text file."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import sys
from collections.abc import Callable
from pathlib import Path

import chardet
import clevercsv
import pandas as pd

from bnvar import _limits
from bnvar._errors import DataError

_SNIFFED = 100_000  # characters; finding a dialect takes about a second for so many
_FIRST_USE = re.compile(r"(?:[^\r\n]{0,10000}[\r\n]*){20}")
_FOREIGN_WORD = re.compile(r"[^\x00-\x7f]\w{0,20}")


def read_delimited(
    path: Path, encoding: str | None, require_width: Callable[[int], None], notes: list[str]
) -> pd.DataFrame:
    """`require_width` hears of very wide rows before the rest of the file is read."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        lines = file.readlines(_SNIFFED)
        start = b"".join(lines)
        if max(map(len, lines), default=0) > _limits.COLUMNS:
            rows = _rows(start.decode(encoding or _likely_encoding(start), "replace"))
            require_width(max(len(row) - row.count("") for row in rows))
        rows = _rows(_decoded(start + file.read(), encoding, notes))
    width = max(map(len, rows), default=0)
    return pd.DataFrame([row + (None,) * (width - len(row)) for row in rows], dtype=object)


def _likely_encoding(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=not content.isascii())
    return found["encoding"] or "utf-8"


def _decoded(content: bytes, encoding: str | None, notes: list[str]) -> str:
    used = encoding or _likely_encoding(content)
    try:
        text = content.decode(used).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"Line {line:,} is not {used} text. Name the file's own encoding with encoding=, such as "
            '"cp1252" for Windows in Western Europe and the Americas; or save it again as CSV (UTF-8).'
        ) from None
    if encoding is None and codecs.lookup(used).name not in ("ascii", "utf-8", "utf-8-sig"):
        found = _FOREIGN_WORD.search(text)
        before = re.split(r"\W", text[max(found.start() - 20, 0) : found.start()])[-1] if found else ""
        example = f", in which it has {before + found[0]!r}" if found else ""
        notes.append(
            f"The file is not UTF-8. It was read as {used}{example}. If that is wrong, name its encoding, "
            'as in encoding="cp1252".'
        )
    return text


def _rows(text: str) -> list[tuple[str, ...]]:
    dialect = clevercsv.Detector().detect(_telling_lines(text))
    if dialect is None:
        raise ValueError("its separator is unclear")
    return [tuple(map(sys.intern, row)) for row in clevercsv.reader(io.StringIO(text, newline=""), dialect)]


def _telling_lines(text: str) -> str:
    """All that bears on the dialect: the start, and the lines where each quote or escape first occurs."""
    if len(text) <= _SNIFFED:
        return text
    sample = text[: _line_start(text, _SNIFFED) or _SNIFFED]
    for mark in "\"'\\":
        if mark not in sample and (first := text.find(mark)) >= 0:
            found = _FIRST_USE.match(text, _line_start(text, first))
            sample += found[0] if found else ""
    return sample


def _line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1
