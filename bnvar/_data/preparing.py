"""The steps from a table as read to the columns that are learned from, in their order."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd

from bnvar._data import cleaning, hints, numerals, series
from bnvar._data.adjusting import adjust
from bnvar._data.bins import cut
from bnvar._data.collinearity import compositions, refuse_same_ranks
from bnvar._data.column import UNDECLARED, Column
from bnvar._data.design import Design
from bnvar._data.groups import FEW_PEOPLE, Groups
from bnvar._data.interpreting import Cells, interpret, is_nameless, settle_ticks
from bnvar._data.options import Options
from bnvar._data.ordinal import mark_ordinal, mark_scale_items, take_as_ordinal
from bnvar._data.reading import Raw, require_size
from bnvar._data.record import record_of
from bnvar._errors import DataError, listing


class Preparation:
    """After an error, `labels` and `columns` hold what was found before it."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.labels: list[Hashable] = []
        self.columns: list[Column] = []
        self.covariates: list[Column] = []
        self.notes: list[str] = []
        self.rows = pd.Index([])  # the labels of those that are left
        self.places = np.empty(0, int)  # and their positions in the source
        self.raw: Raw | None = None  # kept if it has columns that are no nodes, for keys.py
        self.people: np.ndarray | None = None
        self.rows_read = self._spent = 0
        self._compositions: tuple[tuple[Hashable, ...], ...] = ()

    @property
    def variables(self) -> list[Column]:
        return [column for column in self.columns if column.values is not None]

    def run(self, raw: Raw, known: dict[Hashable, str]) -> None:
        """`known` has the kinds that an earlier Dataset settled."""
        options, table = self.options, raw.table
        self.labels, self.rows, self.rows_read = table.columns.tolist(), table.index, len(table)
        self.places, self.raw = np.arange(len(table)), raw if options.drop or options.roles else None
        self.notes += raw.notes
        asked = known | options.requests(self.labels, raw.cases)
        require_size(
            len(table), (len(self.labels) - list(asked.values()).count("drop")) * (1 + options.depth)
        )
        if not len(table):
            raise DataError("The table has no rows. It needs a row for each case.")
        self._interpret(raw, asked)
        self._group(raw)
        self._settle_kinds()
        if options.time is None:
            self._leave_out_incomplete([*self.columns, *self.covariates])
            self._adjust()
        else:
            self._adjust()
            self._require_columns(1)  # one series and its past make two
            self.columns, kept = series.lagged(self.columns, self.people, options.depth)
            self._keep(kept, [])
        if options.time is not None or self.covariates:
            self._leave_out_incomplete(self.columns)
        self._check()

    def _interpret(self, raw: Raw, asked: dict[Hashable, str]) -> None:
        options, roles = self.options, self.options.roles
        cells = {
            label: Cells(
                label,
                raw.table.iloc[:, i],
                raw.untyped,
                options.codes_of(label),
                raw.declared.get(label, UNDECLARED),
            )
            for i, label in enumerate(self.labels)
            if label in options.adjust or (asked.get(label) != "drop" and label not in roles)
        }
        marks = {label: numerals.evident_mark(c.distinct) for label, c in cells.items() if not c.coded}
        evident = {
            mark for label, mark in marks.items() if mark and not numerals.ticked(cells[label].distinct)
        }
        shared = evident.pop() if len(evident) == 1 else None
        for label in self.labels:
            if label in cells:
                own = cells.pop(label)
                kind = "discrete" if label in roles and label == options.cluster else asked.get(label)
                settle_ticks(own, kind, options.decimal, shared, self.notes)
                mark, wanted = marks.get(label) or options.decimal or shared, label in options.named
                column = interpret(own, kind, mark, self.notes, wanted=wanted)
                column.insisted = label in options.discrete or label in options.continuous
                (self.covariates if label in roles else self.columns).append(column)
            if label in roles or asked.get(label) == "drop":
                self.columns.append(Column(label, None, note=roles.get(label, "dropped"), by_request=True))

    def _group(self, raw: Raw) -> None:
        """Number the people, and put the rows in the order of time."""

        def complete(label: Hashable, option: str) -> Cells:
            cells = Cells(label, raw.table.iloc[:, self.labels.index(label)], raw.untyped)
            if (gaps := cells.series.isna().to_numpy() if cells.numeric else cells.codes < 0).any():
                raise cells.error(
                    f"is named in {option}=, but has {cells.cite(gaps)}. Fill in or remove such rows."
                )
            return cells

        if self.options.cluster is not None:
            cells = complete(self.options.cluster, "cluster")
            self.people = pd.factorize(cells.series if cells.numeric else cells.codes)[0]
        if self.options.time is not None:
            self._keep(
                series.in_time(complete(self.options.time, "time"), self.people),
                [*self.columns, *self.covariates],
            )

    def _keep(self, rows: np.ndarray, columns: list[Column]) -> None:
        self.rows, self.people = self.rows[rows], None if self.people is None else self.people[rows]
        self.places = self.places[rows]
        for column in columns:
            column.keep(rows)

    def _settle_kinds(self) -> None:
        options = self.options
        self.notes += hints.about_codes([*self.columns, *self.covariates])
        cleaning.refuse_emptied(
            self.columns, self.covariates, options.missing == "keep" and not options.choose
        )
        mark_scale_items(self.columns)
        mark_ordinal(
            [*self.columns, *(c for c in self.covariates if not c.coded or options.ordinal is not True)],
            options,
        )
        if options.ordinal is True and not any(column.ordinal for column in self.columns):
            raise DataError(
                "ordinal=True found no column with a known order. Give the answers as numbers or as ordered "
                'categoricals, and name any such as "don\'t know" in missing_codes=.'
            )
        if options.missing == "level":
            cleaning.missing_as_level([*self.columns, *self.covariates])
        cleaning.set_aside_constants(self.columns)
        if not self.covariates:
            self._cut()

    def _cut(self) -> None:
        bins = self.options.bins_by_column(self.labels)
        for column in self.columns:
            if isinstance(column.values, np.ndarray) and column.label in bins:
                column.values = cut(column.values, bins[column.label])
                column.binned, column.scale_item, column.scored = True, False, False
                if self.options.missing == "level":
                    cleaning.missing_as_level([column])

    def _adjust(self) -> None:
        if self.covariates:
            self._spent = adjust(self.columns, self.covariates)
            self._cut()

    def _leave_out_incomplete(self, columns: list[Column]) -> None:
        kept = cleaning.rows_to_keep(columns, self.rows, self.options.gaps, self.notes)
        if not kept.all():
            self._keep(kept, columns)
        cleaning.set_aside_constants(self.columns)

    def _require_columns(self, least: int) -> None:
        aside = [
            c for c in self.columns if c.values is None and not c.by_request and not is_nameless(c.label)
        ]
        kept = [column.label for column in self.variables]
        if len(kept) < least:
            found = f"only the column {kept[0]!r}" if kept else "no usable column"
            reasons = "".join(f" {c.label!r} was set aside: {c.note}." for c in aside[:5])
            separator = " If it is a file, check its separator." if len(self.columns) == 1 else ""
            raise DataError(
                f"A network needs at least two columns that vary, and the table's {len(self.rows):,} rows "
                f"have {found}.{reasons}{separator}",
                columns=kept,
            )

    def _check(self) -> None:
        options = self.options
        self._require_columns(2)
        cleaning.note_set_aside(self.columns, self.notes)
        cleaning.note_levels_for_gaps(self.columns, self.notes)
        cleaning.note_wild_cells(self.columns, self.rows, self.notes)
        self._compositions = compositions(self.columns, self.notes)
        if self.people is not None:
            self._check_people(len(set(self.people.tolist())))
        elif options.time is None:
            self.notes += hints.about_rows(self.columns)
        for column in self.columns:
            column.name_levels()

    def _check_people(self, count: int) -> None:
        label = self.options.cluster
        if count < 2:
            raise DataError(
                f"The column {label!r} has one value in all the rows that are used, so there is only one "
                "cluster. Name the column that tells people apart, or leave out cluster=.",
                columns=[label],
            )
        if count < FEW_PEOPLE and self.options.time is None:
            self.notes.append(
                f"There are only {count} clusters in {label!r}, too few for resamples of them to show the "
                "variability. For a few sites or batches, use adjust= in place of cluster=."
            )

    def choose(self) -> None:
        """Take by their ranks the continuous columns and the items of scales, unless the user has decided."""
        for column in self.variables:
            safe = not column.coded or (
                column.scale_item and not column.insisted and not column.has_gap_level
            )
            if safe and self.options.ordinal is not False:
                take_as_ordinal(column)

    def design(self) -> tuple[Design, Groups | None]:
        columns, polychoric = self.variables, self.options.ordinal_as == "polychoric"
        if polychoric:
            _refuse_without_latents(columns)
        refuse_same_ranks(columns)
        labels = {column.label for column in columns}
        design = Design(
            compositions=self._compositions,
            ranked=frozenset(column.label for column in columns if column.ranked),
            answers={
                c.label: pd.Index(c.values).dropna().unique().sort_values() for c in columns if c.ranked
            },
            polychoric=polychoric,
            past=frozenset(column.label for column in columns if column.past),
            lags={c.label: tuple(v for v in c.lags if v in labels) for c in columns if c.lags},
            spent=self._spent,
            record=record_of(self),
        )
        return design, Groups.of(self.people, len(self.rows), self.options.time is not None)


def _refuse_without_latents(columns: list[Column]) -> None:
    if not any(column.ordinal for column in columns):
        raise DataError('ordinal_as="polychoric" needs ordinal columns. Name them in ordinal=.')
    if nominal := [column.label for column in columns if column.coded and not column.ordinal]:
        raise DataError(
            f"Polychoric correlations need an order in every column, and {listing(nominal)} have none. Name "
            'those in ordinal= too, leave them out with drop=, or use ordinal_as="ranks".',
            columns=nominal,
        )
