"""Whether ensembles come from the same rows, so that resample b is of the same cases in each."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd

from bnvar._data.table import Table
from bnvar._edges.contents import Contents

NOT_A_TEST = (
    "These ensembles do not, as far as can be seen, come from the same rows. A difference between them is "
    "not a test of whether the groups differ: its interval is Monte Carlo error alone, and random halves of "
    "one table differ too. To test groups, use bnvar.compare_groups."
)


def same_rows(first: Contents, second: Contents) -> bool:
    """True also for graphs that the user brought, of whose rows nothing is known."""
    if first.settings is None or second.settings is None:
        return True
    if first.settings.fingerprint == second.settings.fingerprint:
        return True
    one, other = (c.source.table if c.source else None for c in (first, second))
    if one is None or other is None or len(one) != len(other):
        return False
    columns = ((_column(one, node), _column(other, node)) for node in first.pairs.nodes)
    alike = [_recoded(a, b) or _adjusted(a, b) for a, b in columns]
    return 2 * sum(alike) > len(alike)


def _column(table: Table, node: Hashable) -> np.ndarray:
    i = table.columns.labels.index(node)
    place = table.columns.place[i]
    return table.values[:, place] if table.columns.continuous[i] else table.codes[place]


def _recoded(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether one is the other binned, merged, relabelled, or transformed in a way that keeps the order."""
    fine, coarse = sorted((a, b), key=lambda column: -len(np.unique(column)))
    order = fine.argsort(kind="stable")
    moves, changes = np.diff(fine[order]) != 0, np.diff(coarse[order].astype(float))
    if changes[~moves].any():
        return False
    if fine.dtype.kind == "u":
        return True
    if coarse.dtype.kind == "u":  # each level is one stretch of the line
        return int(np.count_nonzero(changes)) < len(np.unique(coarse))
    return not (changes < 0).any() or not (changes > 0).any()


def _adjusted(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether two measurements agree row by row far beyond chance, as one does with its residuals."""
    if a.dtype.kind != "f" or b.dtype.kind != "f":
        return False
    return bool(pd.Series(a).rank().corr(pd.Series(b).rank()) > max(0.5, 5 / np.sqrt(len(a))))
