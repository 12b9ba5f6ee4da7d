"""The options that a message names, shown as the controls that set them."""

from __future__ import annotations

import dataclasses
from typing import Any

from bnvar._errors import Message, Option
from bnvar._interface import LEARNERS, MEASURES, METHODS
from bnvar.widgets._choice import SETTINGS
from bnvar.widgets._data_options import CODES, MENUS, ROLES, ROWS, Menu, place, write_codes
from bnvar.widgets._notebook import without_folders

HIDDEN_CAUSES = Menu("Hidden causes", [("possible", True), ("none", False)])
STATISTIC = Menu("Statistic", [(words, key) for key, (words, _) in MEASURES.items()])
METHOD = Menu("Method", [(words, key) for key, words in METHODS.items()])
_MENUS = MENUS | {"hidden_causes": HIDDEN_CAUSES, "statistic": STATISTIC, "method": METHOD}


def label(keyword: str) -> str:
    return keyword.replace("_", " ").capitalize()


def on_screen(message: str) -> str:
    """
    >>> on_screen(Message("Leave 'drop=' out with ", Option("drop"), ", or ", Option("missing", "level")))
    "Leave 'drop=' out with “Column … is dropped”, or “Missing cells: make a level”"
    """
    parts = message.parts if isinstance(message, Message) else [message]
    return without_folders("".join(_control(part) if isinstance(part, Option) else part for part in parts))


def _control(option: Option) -> str:
    name, value = option.name, _written(option.value)
    choices = _MENUS[name].fixed if name in _MENUS else []
    if (chosen := place(choices, option.value)) is not None:
        control, value = _MENUS[name].label, choices[chosen][0]
    elif name in ROLES:
        return f"“Column {value or '…'} is {ROLES[name]}”"
    elif name in _MENUS:
        control = _MENUS[name].label
    elif name == "rows":
        control = ROWS
    elif name == "missing_codes":
        control, value = CODES, "" if option.value is ... else write_codes(option.value)
    elif name in SETTINGS or any(name == f.name for k in LEARNERS.values() for f in dataclasses.fields(k)):
        control = label(name)
    else:
        return str(option)
    return f"“{control}: {value}”" if value else f"“{control}”"


def _written(value: Any) -> str:
    """A value for each column has no place in a menu."""
    if value is ... or isinstance(value, dict):
        return ""
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
