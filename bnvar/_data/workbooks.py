"""The sheet of a workbook that holds the data."""

from __future__ import annotations

from numbers import Number
from pathlib import Path

import pandas as pd
from python_calamine import SheetVisibleEnum

from bnvar._errors import DataError, listing

_EXAMINED = 200  # rows


def read_sheet(path: Path, sheet: str | int | None, notes: list[str]) -> pd.DataFrame:
    with pd.ExcelFile(path, engine="calamine") as file:
        sheets = pd.read_excel(file, None, header=None, dtype=object, na_filter=False)
        hidden = {one.name for one in file.book.sheets_metadata if one.visible != SheetVisibleEnum.Visible}
    if sheet is not None:
        by_name_or_number = {**dict(enumerate(sheets.values())), **sheets}
        if sheet not in by_name_or_number:
            raise DataError(f"There is no sheet {sheet!r}. Choose one of {listing(sheets)} with sheet=.")
        return by_name_or_number[sheet]
    filled = {name: cells for name, cells in sheets.items() if cells.size} or sheets
    if len(filled) == 1:
        return next(iter(filled.values()))
    shown = [name for name in filled if name not in hidden] or list(filled)
    tables = [name for name in shown if _has_variables(filled[name]) and not _is_codebook(name, filled)]
    chosen = tables[0] if tables else max(shown, key=lambda name: filled[name].size)
    names = [f"{name} (hidden)" if name in hidden else name for name in filled]
    notes.append(
        f"The workbook has the sheets {listing(names)}. {chosen!r} was read; choose another with sheet=."
    )
    return filled[chosen]


def _has_variables(cells: pd.DataFrame) -> bool:
    """Two columns hold numbers, or values that repeat. On a cover nearly every cell is its own text."""
    found = 0
    for _, column in cells.iloc[:_EXAMINED].items():
        values = column[column != ""].tolist()[1:]
        numbers = sum(isinstance(value, Number) for value in values)
        found += len(values) >= 3 and (2 * numbers > len(values) or 2 * len(set(values)) <= len(values))
        if found == 2:
            return True
    return False


def _is_codebook(name: str, sheets: dict[str, pd.DataFrame]) -> bool:
    """One of its first columns lists the names that head a longer sheet."""
    own = sheets[name]
    lists = [{cell for cell in own[j] if isinstance(cell, str) and cell} for j in own.columns[:3]]
    headers = [set(row) for other in sheets.values() if len(other) > len(own) for row in other.values[:5]]
    return any(len(names & header) > max(len(names) / 2, 1) for names in lists for header in headers)
