"""What the directed learners warn of."""

from __future__ import annotations

import dataclasses

import numpy as np

from bnvar._data.table import Columns
from bnvar.learners._knowledge import Knowledge


def shut_out(columns: Columns, knowledge: Knowledge) -> list[str]:
    """Of pairs where the knowledge leaves only an arc that a conditional Gaussian network cannot have."""
    if not knowledge.continuous:
        return []
    told = dataclasses.replace(knowledge._in_time(columns), continuous=())
    u, v = np.ix_(np.flatnonzero(columns.continuous), np.flatnonzero(~columns.continuous))
    pairs = np.argwhere(told._allows(u, v) & ~told._allows(v, u))
    if not len(pairs):
        return []
    parent, child = columns.labels[u[pairs[0, 0], 0]], columns.labels[v[0, pairs[0, 1]]]
    more = f" The same holds for {len(pairs) - 1:,} more pair{'s' * (len(pairs) > 2)}." * (len(pairs) > 1)
    return [
        f"{parent!r} and {child!r} can never be joined: the arc {child!r} → {parent!r} is ruled out, "
        f"and in a conditional Gaussian network no discrete node has a continuous parent.{more} "
        "To allow such arcs, use a score-based learner with score='dg'."
    ]
