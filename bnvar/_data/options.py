"""How a table is to be read: the arguments of `Dataset`, checked as far as they can be without the table."""

from __future__ import annotations

import codecs
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bnvar import _limits
from bnvar._checks import choice, whole
from bnvar._errors import DataError, listing

MISSING = ("drop", "level", "error")


@dataclass(kw_only=True)
class Options:
    discrete: Any = ()
    continuous: Any = ()
    drop: Any = ()
    bins: int | Mapping[Hashable, int] | None = None
    missing: str = "drop"
    sheet: str | int | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        self.discrete, self.continuous, self.drop = map(_several, (self.discrete, self.continuous, self.drop))
        choice("missing", self.missing, MISSING)
        if self.decimal is not None:
            choice("decimal", self.decimal, ".,")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, TypeError):
                raise ValueError(
                    f'encoding must name one, such as "utf-8", "cp1252" or "utf-16", not {self.encoding!r}.'
                ) from None

    def requests(self, labels: list[Hashable]) -> dict[Hashable, str]:
        """What each named column is to be: "discrete", "continuous" or "drop"."""
        asked: dict[Hashable, str] = {}
        for option in ("discrete", "continuous", "drop"):
            named = require_columns(option, getattr(self, option), labels)
            if option != "drop" and (both := [v for v in named if asked.get(v, option) != option]):
                raise DataError(
                    f"{listing(both)} cannot be both discrete and continuous. Choose one.", columns=both
                )
            asked |= dict.fromkeys(named, option)
        if twice := [v for v, count in Counter(labels).items() if count > 1 and asked.get(v) != "drop"]:
            raise DataError(
                f"More than one column is named {listing(twice)}. Give each its own name.", columns=twice
            )
        return asked

    def bins_by_column(self, labels: list[Hashable]) -> dict[Hashable, int]:
        if self.bins is None:
            return {}
        counts = dict(self.bins) if isinstance(self.bins, Mapping) else dict.fromkeys(labels, self.bins)
        require_columns("bins", counts, labels)
        return {label: whole("bins", count, least=2, most=_limits.LEVELS) for label, count in counts.items()}


def require_columns(option: str, named: Iterable[Hashable], labels: list[Hashable]) -> list[Hashable]:
    if unknown := [label for label in named if label not in labels]:
        raise DataError(
            f"{option} names {listing(unknown)}, but the table's columns are {listing(labels, most=12)}.",
            columns=unknown,
        )
    return list(named)


def _several(given: Any) -> tuple[Any, ...]:
    """A lone value stands for a list of one."""
    return (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)
