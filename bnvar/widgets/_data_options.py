"""The options of `Dataset` as the Data tab offers them. A new option is one entry here."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bnvar import Dataset
from bnvar._interface import NOT_TEXT, WORKBOOKS, survival_choices, taken_options
from bnvar.widgets._table import LoadedTable, has_ending

Choices = list[tuple[str, Any]]

ROLES = {
    "discrete": "discrete",
    "continuous": "continuous",
    "ordinal": "ordinal",
    "drop": "dropped",
    "cluster": "the cluster",
    "time": "the time",
    "adjust": "a covariate",
    "frequencies": "the number of cases",
    "weights": "the sampling weight",
    "counts": "a count",
    "interventions": "what was set",
}
"""The options that name columns, each with its words in the menu "Column … is"."""
_OF_ONE_COLUMN = ("cluster", "time", "frequencies", "weights", "interventions")
CODES = "Codes for no answer"
"""The label of `missing_codes`, which is typed."""
ROWS = "Cases behind the matrix"
"""That of the `rows` of a matrix of correlations. With those, only the menus `OF_A_MATRIX` apply."""
OF_A_MATRIX = ("sheet", "encoding")
_NONE = "none"
_WORD = re.compile(
    r"""\s*(?:"([^"]*)"|(-?\d+(?:\.\d+)?)(?=\s*(?:[,;]|$)|\s+-?\d[-\d.\s]*(?:[,;]|$))|([^,;]+))"""
)


def named(options: dict[str, Any], role: str) -> list[Hashable]:
    value = options.get(role)
    if value is None or isinstance(value, bool):
        return []
    return [value] if role in _OF_ONE_COLUMN else list(value)


def without(options: dict[str, Any], labels: list[Hashable]) -> dict[str, Any]:
    """With no role for these columns."""
    left = dict(options)
    for role in ROLES:
        if set(before := named(options, role)) & set(labels):
            left[role] = [label for label in before if label not in labels]
    return {name: value for name, value in left.items() if name not in ROLES or value != []}


def forgetting(options: dict[str, Any], labels: list[Hashable]) -> dict[str, Any]:
    """With no word of these columns."""
    left = without(options, labels)
    if isinstance(codes := left.get("missing_codes"), dict):
        del left["missing_codes"]
        if others := {label: own for label, own in codes.items() if label not in labels}:
            left["missing_codes"] = others
    return left


def with_role(table: LoadedTable, label: Hashable, role: str) -> dict[str, Any]:
    options = without(table.options, [label])
    if role in _OF_ONE_COLUMN:
        options[role] = label
    elif role:
        options[role] = [*named(options, role), label]
    return options


def read_codes(typed: str, labels: list[Hashable]) -> list[Any] | dict[Hashable, list[Any]] | None:
    """The value of `missing_codes`: for all columns, or for those that are named.

    >>> read_codes("-999, 9.9; no answer", []), read_codes("98 99", []), read_codes("none", [])
    ([-999, 9.9, 'no answer'], [98, 99], [])
    >>> read_codes('bp: 0; mood: 9, "no, never"; age: none', ["age", "bp", "mood"])
    {'bp': [0], 'mood': [9, 'no, never'], 'age': []}
    """
    if not typed.strip():
        return None
    columns = {str(label): label for label in labels}
    names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
    first, *parts = re.split(rf"(?:^|;)\s*({names})\s*:", typed) if columns else [typed]
    if any(word[3] and ":" in word[3] for part in [first, *parts[1::2]] for word in _WORD.finditer(part)):
        raise ValueError(
            f"In “{CODES}”, a colon follows the name of a column, as in “age: 99; bp: 0, -1”. Check the "
            "names, and put a code that has a colon in double quotes."
        )
    if not parts:
        return _read_list(first)
    if first.strip():
        raise ValueError(f"Give “{CODES}” either for all columns or by column, as in “age: 99; bp: 0, -1”.")
    return {columns[name]: _read_list(codes) for name, codes in zip(parts[::2], parts[1::2], strict=True)}


def _read_list(typed: str) -> list[Any]:
    values: list[Any] = []
    if typed.strip().lower() != _NONE:
        for quoted, number, word in _WORD.findall(typed.replace("−", "-")):
            if number:
                values.append(float(number) if "." in number else int(number))
            elif quoted or word.strip():
                values.append(quoted or word.strip())
    return values


def write_codes(codes: Any) -> str:
    """As `read_codes` takes them.

    >>> write_codes({"bp": [0], "mood": [9, "no, never"], "age": []})
    'bp: 0; mood: 9, "no, never"; age: none'
    """
    if isinstance(codes, dict):
        return "; ".join(f"{label}: {write_codes(own)}" for label, own in codes.items())
    if codes is None:
        return ""
    bare = [not isinstance(code, str) or (_read_list(code) == [code] and ":" not in code) for code in codes]
    return ", ".join(str(c) if plain else f'"{c}"' for c, plain in zip(codes, bare, strict=True)) or _NONE


@dataclass(frozen=True)
class Menu:
    """The first choice is the default. `found` gives further ones that depend on the table."""

    label: str
    fixed: Choices
    applies: Callable[[LoadedTable], bool] = lambda table: True
    found: Callable[[LoadedTable], Choices] = lambda table: []

    def choices(self, table: LoadedTable, name: str) -> Choices:
        """The option's present value is always among them."""
        choices = [*self.fixed, *self.found(table)]
        if name in table.options and place(choices, table.options[name]) is None:
            choices.append(("as chosen", table.options[name]))
        return choices


def place(choices: Choices, value: Any) -> int | None:
    """True is not the column that is named 1."""
    same = (i for i, (_, one) in enumerate(choices) if one == value and (one is True) == (value is True))
    return next(same, None)


def _is_raw(table: LoadedTable) -> bool:
    return not isinstance(table.origin, Dataset)


def _sheets(table: LoadedTable) -> Choices:
    # The table's own error says why a workbook cannot be read.
    with contextlib.suppress(Exception), pd.ExcelFile(table.origin, engine="calamine") as workbook:
        return [(str(name), name) for name in workbook.sheet_names]
    return []


def _outcomes(table: LoadedTable) -> Choices:
    found = survival_choices(table.dataset) if table.dataset is not None else []
    return [
        (f"{time}, ended if {status} is {event}", {time: (status, event)})
        for time, status, event in found[:50]
    ]


def _has_outcome(table: LoadedTable) -> bool:
    return table.dataset is not None and bool(
        taken_options(table.dataset).get("survival") or _outcomes(table)
    )


MENUS: dict[str, Menu] = {
    "missing": Menu(
        "Missing cells",
        [("keep the row", "keep"), ("drop the row", "drop"), ("make a level", "level"), ("refuse", "error")],
        _is_raw,
    ),
    "ordinal": Menu(
        "Ordinal columns",
        [("as found", None), ("all", True), ("none", False)],
        found=lambda t: [("also those chosen", labels)] if (labels := named(t.options, "ordinal")) else [],
    ),
    "ordinal_as": Menu(
        "Ordinal as",
        [("as found", None), ("ranks", "ranks"), ("polychoric", "polychoric")],
        lambda table: bool(table.of_kind("ordinal")),
    ),
    "independent": Menu("Rows are independent", [("as found", False), ("yes", True)]),
    "time": Menu(
        "Rows in order of time",
        [("no", None), ("yes", True)],
        found=lambda table: [(f"by {label}", label) for label in named(table.options, "time")],
    ),
    "lags": Menu("Lags", [("1", None), *((str(n), n) for n in range(2, 8))], lambda t: "time" in t.options),
    "cycles": Menu("Cycles", [("take out", True), ("keep", False)], lambda table: "time" in table.options),
    "counts": Menu(
        "Counts",
        [("as found", None), ("of unequal depth", True), ("comparable", False)],
        lambda table: len(table.of_kind("continuous") + table.of_kind("ordinal")) > 2,
        lambda t: [("those chosen", labels)] if (labels := named(t.options, "counts")) else [],
    ),
    "survival": Menu("Time to an event", [("as found", None), ("none", False)], _has_outcome, _outcomes),
    "transpose": Menu("Variables are", [("columns", False), ("rows", True)], _is_raw),
    "bins": Menu("Cut numbers", [("no", None), *((f"{n} levels", n) for n in range(2, 7))]),
    "decimal": Menu("Decimals", [("as found", None), ("point", "."), ("comma", ",")], _is_raw),
    "sheet": Menu("Sheet", [("as found", None)], lambda table: has_ending(table.origin, WORKBOOKS), _sheets),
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
        lambda table: bool(table.path) and not has_ending(table.origin, NOT_TEXT),
    ),
}
