"""What a learner must know of a table's columns, beyond their cells."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Design:
    """By label, so that it holds for the columns in any order."""

    compositions: tuple[tuple[Hashable, ...], ...] = ()  # sets of columns that sum to a constant
    ranked: frozenset[Hashable] = frozenset()  # these hold normal scores
    answers: Mapping[Hashable, Any] = field(default_factory=dict)  # of those, as an ascending index
    polychoric: bool = False
    past: frozenset[Hashable] = frozenset()  # these take no parents
    lags: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)  # each column's own past
    spent: int = 0  # the parameters that adjusting took from each column
    record: dict[str, Any] | None = None  # see record.py


PLAIN = Design()
