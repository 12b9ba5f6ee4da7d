"""What a learner is given."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from bnvar._data.table import Table


@dataclass(eq=False)
class Resample:
    """What a learner is given: some rows of a table, and the order in which to take the nodes."""

    table: Table
    rows: np.ndarray
    order: np.ndarray
    random: np.random.Generator
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, bool))

    @classmethod
    def whole(cls, table: Table) -> Resample:
        return cls(table, np.arange(len(table)), table.columns.canonical, np.random.default_rng(0))
