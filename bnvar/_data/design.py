"""What a learner must know of a table's columns, beyond their cells."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    """By label, so that it holds for the columns in any order."""

    compositions: tuple[tuple[Hashable, ...], ...] = ()  # sets of columns that sum to a constant


PLAIN = Design()
