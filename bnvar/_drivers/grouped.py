"""A table split into its nodes and its groups."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data import Dataset
from bnvar._data.table import Table
from bnvar._errors import DataError, listing
from bnvar._weights.exchanging import Exchange

MOST_GROUPS, FEWEST_ROWS = 20, 10


@dataclass(frozen=True, eq=False)
class Grouped:
    table: Table  # of the nodes
    names: tuple[Hashable, ...]  # of the groups
    exchange: Exchange
    preparation: tuple[str, ...]
    notes: tuple[str, ...]  # the Dataset's warnings
    cautions: list[str]  # not yet said

    @classmethod
    def of(cls, data: Any, by: Hashable, paired: Hashable | None) -> Grouped:
        keys = {"by": by} if paired is None else {"by": by, "paired": paired}
        for option, label in keys.items():
            if not isinstance(label, Hashable):
                raise ValueError(f"{option} must be the name of one column, not {type(label).__name__}.")
        if by == paired:
            raise ValueError(f"by and paired both name {by!r}. One holds the groups, the other the people.")
        dataset = data if isinstance(data, Dataset) else _read(data, keys)
        column = {option: _key(dataset, option, label) for option, label in keys.items()}
        names, groups = tuple(column["by"].categories.tolist()), column["by"].codes.astype(np.int64)
        _require_sizes(by, names, np.bincount(groups))
        table = Table.of(dataset)
        nodes = [label for label in table.columns.labels if label not in keys.values()]
        if len(nodes) < 2:
            raise DataError(f"A network needs at least two columns besides {listing(keys.values())}.")
        table = table.arranged(nodes)
        exchange = Exchange.of(groups, [] if paired is None else [column["paired"].codes])
        if paired is not None and not exchange.pairs:
            raise DataError(
                f"No value of {paired!r} occurs in more than one group, so nothing is paired. If it marks "
                "rows that belong together, use Dataset(cluster=); otherwise drop it and leave out paired=.",
                columns=[paired],
            )
        return cls(table, names, exchange, (), dataset.warnings, _constants(table, groups, names))


def _read(data: Any, keys: dict[str, Hashable]) -> Dataset:
    return Dataset(data, discrete=list(keys.values()))


def _key(dataset: Dataset, option: str, label: Hashable) -> pd.Categorical:
    if label not in dataset._labels:
        raise DataError(
            f"{option} names {label!r}, but the table's columns are {listing(dataset._labels, most=12)}.",
            columns=[label],
        )
    if label not in dataset.frame:
        raise DataError(
            f"{option} names {label!r}, which was set aside: {dataset.summary().note[label]}. It needs two "
            "or more values, and a place in Dataset(discrete=).",
            columns=[label],
        )
    return pd.Categorical(dataset.frame[label]).remove_unused_categories()


def _require_sizes(by: Hashable, names: tuple[Hashable, ...], sizes: np.ndarray) -> None:
    if len(names) > MOST_GROUPS:
        raise DataError(
            f"{by!r} has {len(names):,} values, and at most {MOST_GROUPS} groups can be compared. Merge "
            f"them, or cut it into levels with Dataset(bins={{{by!r}: 2}}).",
            columns=[by],
        )
    if small := [name for name, size in zip(names, sizes, strict=True) if size < FEWEST_ROWS]:
        raise DataError(
            f"A group needs at least {FEWEST_ROWS} rows, and in {by!r} there are fewer for {listing(small)}. "
            "Merge such groups with others, or remove their rows.",
            columns=[by],
        )


def _constants(table: Table, groups: np.ndarray, names: tuple[Hashable, ...]) -> list[str]:
    found, order = [], np.arange(len(table.columns))
    for g, name in enumerate(names):
        constant = table.frame(np.flatnonzero(groups == g), order).nunique().to_numpy() < 2
        if constant.any():
            found.append(
                f"In the group {name!r} there is only one value of {listing(table.columns.named(constant))}. "
                "No edge can be seen there, so an edge in another group will count as a difference."
            )
    return found
