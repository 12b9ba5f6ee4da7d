"""The options of `Dataset` as the Data tab offers them. A new option is one entry here."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bnvar._data import Dataset
from bnvar.widgets._table import Table

Choices = list[tuple[str, Any]]
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

ROLES = {
    "discrete": "discrete",
    "continuous": "continuous",
    "ordinal": "ordinal",
    "drop": "dropped",
    "cluster": "the cluster",
    "time": "the time",
    "adjust": "a covariate",
}
"""The options that name columns, each with its words in the menu "Column … is"."""
_OF_ONE_COLUMN = ("cluster", "time")
FIELDS = {"missing_codes": "Codes for no answer"}
"""The options that are typed, as lists."""


def named(options: dict[str, Any], role: str) -> list[Hashable]:
    if role in _OF_ONE_COLUMN:
        return [options[role]] if role in options else []
    return options[role] if isinstance(options.get(role), list) else []


def without(options: dict[str, Any], labels: list[Hashable]) -> dict[str, Any]:
    """With no role for these columns."""
    left = dict(options)
    for role in ROLES:
        if set(before := named(options, role)) & set(labels):
            left[role] = [label for label in before if label not in labels]
    return {name: value for name, value in left.items() if value != []}


def with_role(table: Table, label: Hashable, role: str) -> dict[str, Any]:
    options = without(table.options, [label])
    if role in _OF_ONE_COLUMN:
        options[role] = label
    elif role == "ordinal":  # a list takes the place of those that were found to be ordinal, so it holds them
        options[role] = [*dict.fromkeys([*named(options, role), *table.ordinal, label])]
    elif role:
        options[role] = [*named(options, role), label]
    return {name: value for name, value in options.items() if name != "lags" or "time" in options}


def read_list(typed: str) -> list[Any]:
    """
    >>> read_list("-999, 9.9; no answer"), read_list("98 99")
    ([-999, 9.9, 'no answer'], [98, 99])
    """
    values = []
    for word in filter(None, map(str.strip, re.split(r"[,;]|(?<=\d)\s+(?=-?\d)", typed.replace("−", "-")))):
        number = re.fullmatch(r"-?\d+(\.\d+)?", word)
        values.append(word if number is None else float(word) if number[1] else int(word))
    return values


@dataclass(frozen=True)
class Menu:
    """The first choice is the default. `found` gives further ones that depend on the table."""

    label: str
    fixed: Choices
    applies: Callable[[Table], bool] = lambda table: True
    found: Callable[[Table], Choices] = lambda table: []
    first: Callable[[Table], Any] = lambda table: None  # a value to put first, in place of the usual default

    def choices(self, table: Table) -> Choices:
        first = self.first(table)
        return sorted(
            [*self.fixed, *self.found(table)], key=lambda choice: first is None or choice[1] != first
        )


def _is_raw(table: Table) -> bool:
    return not isinstance(table.origin, Dataset)


def _is_workbook(table: Table) -> bool:
    return (table.path or "").lower().endswith(_WORKBOOKS)


def _is_text(table: Table) -> bool:
    return bool(table.path) and not (table.path or "").lower().endswith(
        (*_WORKBOOKS, ".parquet", ".sav", ".zsav", ".dta")
    )


def _sheets(table: Table) -> Choices:
    # The table's own error says why a workbook cannot be read.
    with contextlib.suppress(Exception), pd.ExcelFile(table.origin, engine="calamine") as workbook:
        return [(str(name), name) for name in workbook.sheet_names]
    return []


MENUS = {
    "missing": Menu(
        "Missing cells",
        [("drop the row", "drop"), ("keep the row", "keep"), ("make a level", "level"), ("refuse", "error")],
        _is_raw,
        first=lambda table: "keep" if table.suited else None,
    ),
    "ordinal": Menu(
        "Ordinal columns",
        [("as found", None), ("all", True), ("none", False)],
        found=lambda table: [("those chosen", labels)] if (labels := named(table.options, "ordinal")) else [],
    ),
    "ordinal_as": Menu(
        "Ordinal as", [("ranks", "ranks"), ("polychoric", "polychoric")], lambda table: bool(table.ordinal)
    ),
    "lags": Menu("Lags", [("1", None), *((str(n), n) for n in range(2, 8))], lambda t: "time" in t.options),
    "transpose": Menu("Variables are", [("columns", False), ("rows", True)], _is_raw),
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
