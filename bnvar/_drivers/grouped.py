"""A table split into its nodes and its groups."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bnvar._data import ranked, record, table_of
from bnvar._data.keys import with_keys
from bnvar._data.table import Table
from bnvar._display import count
from bnvar._errors import DataError, Message, Option, advice, listing, shareable
from bnvar._weights.exchanging import Exchange

MOST_GROUPS, FEWEST_ROWS = 20, 10
_LEAVE_OUT = Message(" Leave that out with ", Option("drop", of="Dataset"), ".")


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
        dataset, column = with_keys(data, keys)
        dataset = ranked(dataset)
        table, known = _nodes(table_of(dataset), list(keys.values())), column["by"].codes >= 0
        if table.tallied and paired is not None:
            said = "Cases that are counted together cannot be paired. Leave out {paired} or {frequencies}."
            raise DataError(advice(said))
        cautions = []
        if not known.all():
            cautions.append(f"{count((~known).sum(), 'row')} without a value of {by!r} had to be left out.")
        table, groups = table.take(np.flatnonzero(known)), column["by"].codes[known].astype(np.int64)
        names = tuple(column["by"].categories.tolist())
        _require_sizes(by, names, np.bincount(groups, table.weights if table.tallied else None))
        ties = []
        if table.clusters is not None:
            ties.append(table.clusters.units if table.clusters.people is None else table.clusters.people)
        if paired is not None:
            people = column["paired"].codes[known]
            ties.append(np.where(people < 0, -1 - np.arange(len(people)), people))  # unknown, so unpaired
            if not Exchange.of(groups, ties[-1:]).pairs:
                raise DataError(
                    f"No value of {paired!r} occurs in more than one group, so nothing is paired. Leave out ",
                    Option("paired"),
                    ", and if the column marks rows that belong together, use ",
                    Option("cluster", of="Dataset"),
                    ".",
                    columns=[paired],
                )
        used = record.of_part(dataset._record, table)
        preparation = (*cautions, *record.sentences(used, resampled=False))
        _require_variation(table, groups, names)
        notes = tuple(map(shareable, dataset.warnings))
        return cls(table, names, Exchange.of(groups, ties), preparation, notes, cautions)

    def fingerprint(self) -> str:
        """A hash of the cells, and of which rows may swap groups with which."""
        numbers = np.concatenate([self.exchange.blocks, self.exchange.strata, self.exchange.groups])
        return hashlib.sha256(self.table.fingerprint().encode() + numbers.astype("<i8").tobytes()).hexdigest()


def _nodes(table: Table, keys: list[Hashable]) -> Table:
    copies = [copy for key in keys for copy in table.columns.design.lags.get(key, ())]
    nodes = [label for label in table.columns.labels if label not in [*keys, *copies]]
    if len(nodes) < 2:
        raise DataError(f"A network needs at least two columns besides {listing(keys)}.")
    return table.arranged(nodes)


def _require_sizes(by: Hashable, names: tuple[Hashable, ...], sizes: np.ndarray) -> None:
    if len(names) < 2:
        raise DataError(f"{by!r} needs two or more values in the rows that are used, one for each group.")
    if len(names) > MOST_GROUPS:
        raise DataError(
            f"{by!r} has {len(names):,} values, and at most {MOST_GROUPS} groups can be compared. Merge "
            "them, or cut it into levels with ",
            Option("bins", {by: 2}, of="Dataset"),
            ".",
            columns=[by],
        )
    if small := [name for name, size in zip(names, sizes, strict=True) if size < FEWEST_ROWS]:
        raise DataError(
            f"A group needs at least {FEWEST_ROWS} rows, and in {by!r} there are fewer for {listing(small)}. "
            "Merge such groups with others, or remove their rows.",
            columns=[by],
        )


def _require_variation(table: Table, groups: np.ndarray, names: tuple[Hashable, ...]) -> None:
    """If a column had one value in a group, every edge that it has elsewhere would seem to differ."""
    order = np.arange(len(table.columns))
    for g, name in enumerate(names):
        values = table.frame(np.flatnonzero(groups == g), order).nunique().to_numpy()
        if empty := table.columns.named(values == 0):
            raise DataError(
                f"The group {name!r} has no value of {listing(empty)}.",
                _LEAVE_OUT,
                columns=empty,
            )
        if (constant := values == 1).any():
            labels = table.columns.named(constant)
            raise DataError(
                f"In the group {name!r} there is only one value of {listing(labels)}, so no edge of theirs "
                "can be compared.",
                _LEAVE_OUT,
                columns=labels,
            )
