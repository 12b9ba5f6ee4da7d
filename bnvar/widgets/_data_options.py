"""The options of `Dataset` as the Data tab offers them. A new option is one entry here."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bnvar._data import Dataset
from bnvar.widgets._table import Table

Choices = list[tuple[str, Any]]
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

ROLES = {"discrete": "discrete", "continuous": "continuous", "drop": "dropped"}
"""The options that list columns, each with its words in the menu "Column … is"."""


@dataclass(frozen=True)
class Menu:
    """The first choice is the default. `found` gives further ones that depend on the table."""

    label: str
    fixed: Choices
    applies: Callable[[Table], bool] = lambda table: True
    found: Callable[[Table], Choices] = lambda table: []


def _is_raw(table: Table) -> bool:
    return not isinstance(table.origin, Dataset)


def _is_workbook(table: Table) -> bool:
    return (table.path or "").lower().endswith(_WORKBOOKS)


def _is_text(table: Table) -> bool:
    return bool(table.path) and not (table.path or "").lower().endswith((*_WORKBOOKS, ".parquet"))


def _sheets(table: Table) -> Choices:
    # The table's own error says why a workbook cannot be read.
    with contextlib.suppress(Exception), pd.ExcelFile(table.origin, engine="calamine") as workbook:
        return [(str(name), name) for name in workbook.sheet_names]
    return []


MENUS = {
    "missing": Menu(
        "Missing cells", [("drop the row", "drop"), ("make a level", "level"), ("refuse", "error")], _is_raw
    ),
    "bins": Menu("Cut numbers", [("no", None), *((f"{n} levels", n) for n in range(2, 7))]),
    "decimal": Menu("Decimals", [("as found", None), ("point", "."), ("comma", ",")], _is_raw),
    "sheet": Menu("Sheet", [("as found", None)], _is_workbook, _sheets),
    "encoding": Menu(
        "Encoding",
        [
            ("as found", None),
            ("UTF-8", "utf-8"),
            ("UTF-16", "utf-16"),
            ("Western (Windows-1252)", "cp1252"),
            ("Western (Mac)", "mac-roman"),
            ("Central European", "cp1250"),
            ("Cyrillic", "cp1251"),
            ("Greek", "cp1253"),
            ("Turkish", "cp1254"),
            ("Hebrew", "cp1255"),
            ("Arabic", "cp1256"),
            ("Baltic", "cp1257"),
            ("Thai", "cp874"),
            ("Japanese (Shift JIS)", "cp932"),
            ("Chinese (GB 18030)", "gb18030"),
            ("Chinese (Big5)", "cp950"),
            ("Korean", "cp949"),
        ],
        _is_text,
    ),
}
