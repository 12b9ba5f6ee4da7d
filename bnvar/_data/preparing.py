"""The steps from a table as read to the columns that are learned from, in their order."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Hashable
from typing import Any

import pandas as pd

from bnvar._data import (
    abundances,
    censoring,
    cleaning,
    cycles,
    independence,
    nonresponse,
    ordinal,
    outliers,
    ranks,
    series,
)
from bnvar._data.adjusting import adjust
from bnvar._data.clusters import Clusters
from bnvar._data.coarseness import needs_polychoric
from bnvar._data.collinearity import compositions, refuse_same_ranks
from bnvar._data.column import UNDECLARED, Column
from bnvar._data.columns import Reader
from bnvar._data.interpreting import DATES, Cells
from bnvar._data.options import Options, Recognised
from bnvar._data.reading import Raw, require_size
from bnvar._data.rows import Rows
from bnvar._data.table import Design
from bnvar._errors import DataError, Notes, Option, advice

_DATED = 20_000  # rows, examined for a cycle


class Preparation:
    """After an error, `labels` and `columns` hold what was found before it.

    With what a `saved` run recognised, nothing more is looked for, and nothing is asked.
    """

    def __init__(self, options: Options, saved: Recognised | None = None) -> None:
        self.options, self.recognised, self._afresh = options, saved or Recognised(), saved is None
        self.asked = options  # `options` gains what is recognised in the place of some
        self.labels: list[Hashable] = []
        self.columns: list[Column] = []
        self.covariates: list[Column] = []
        self.notes = Notes()
        self.copies = self._spent = 0

    @property
    def variables(self) -> list[Column]:
        return [column for column in self.columns if column.used]

    @property
    def _with_covariates(self) -> list[Column]:
        return [*self.columns, *self.covariates]

    @property
    def _independent(self) -> bool:
        return self.options.independent or self.options.has("frequencies")

    def run(self, raw: Raw, keys: Collection[Hashable] = ()) -> None:
        """`keys` are dropped columns that the caller knows to group the rows."""
        self._read(raw)
        self.rows = rows = Rows(self.reader, self._with_covariates, self.notes)
        self._decide_kinds()
        options, ordered = self.options, {column.label for column in self.columns if column.ordinal}
        derived = rows.timeline or self.covariates or isinstance(options.counts, tuple) or self._censored
        if not derived:
            self._cut(ordered)
        if rows.timeline is None:
            self._leave_out_copies(keys)
            self._leave_out_incomplete(self._with_covariates)
        rows.write_out_if_needed(self._with_covariates)
        if derived:
            self._derive()
            self._cut(ordered)
        if rows.timeline is not None:
            self._require_columns(1)  # one series and its past make two
            self.columns, kept = series.lagged(self.columns, rows.timeline, options.depth)
            rows.keep(kept, [])
        if derived:
            self._leave_out_incomplete(self.columns)
        self._require_columns(2)
        cleaning.note_outcomes(self.columns, self.notes)
        self._compositions = compositions(self.columns, self.notes)
        rows.finish(self.notes, afresh=self._afresh)
        if self._afresh:
            self._require_independence(keys)
            free = options.ordinal_as is None and not self.covariates
            self.recognised.polychoric = free and needs_polychoric(self.variables, rows.weights, rows.worth)
        for column in self.columns:
            column.name_levels()

    def _read(self, raw: Raw) -> None:
        self.labels = raw.table.columns.tolist()
        self.notes += raw.notes
        dropped = sum(label in self.options.drop for label in self.labels)
        require_size(len(raw.table), (len(self.labels) - dropped) * (1 + self.options.depth))
        self.reader = Reader(raw, self.options, self.recognised, self.notes, afresh=self._afresh)
        self.raw, self.labels = self.reader.raw, self.reader.labels
        self.reader.fill(self.columns, self.covariates)
        self.options = self.reader.options
        self.source = _checksum(raw.table)  # tells whether two readings are of one table

    @property
    def _censored(self) -> list[Column]:
        return [c for c in self._with_covariates if c.measured and c.censored]

    def _derive(self) -> None:
        """Put in the place of the cells what is to be learned from."""
        options, rows, ranking = self.options, self.rows, self.options.ordinal is not False
        used = [column for column in self._with_covariates if column.used]
        counted = [column for column in self.variables if column.label in options.counted]
        for column in [*counted, *self._censored]:
            column.ordinal |= ranking and not column.kind_given
        if isinstance(options.counts, tuple):
            abundances.draw(counted, [column for column in used if column.label not in options.counted])
        if self._censored:
            censoring.complete(self._censored, used, rows.weights, rows.timeline is not None)
        if self.covariates:
            self._spent = adjust(self.variables, self.covariates, rows.weights)
        if rows.timeline is not None and options.cycles and self.variables:
            if self._afresh:
                self.recognised.cycles = cycles.recognise(self.variables, rows.timeline)
            if found := self.recognised.cycles:
                nodes, spent = cycles.take_out(self.variables, rows.timeline, found, ranking=ranking)
                self.columns, self._spent = [*self.columns, *nodes], self._spent + spent
                said = f"The series show {cycles.described(found)}. That would join them, and was taken out. "
                self.notes.add(said, advice("To keep it in, say {cycles}.", cycles=False))

    def _decide_kinds(self) -> None:
        options, recognised, every = self.options, self.recognised, self._with_covariates
        plain = [c for c in every if c.sides is None and c.label not in options.counted]
        cleaning.refuse_emptied(self.columns, self.covariates, options)
        ordinal.mark_scale_items(self.columns, self.rows.frequencies)
        if self._afresh:
            if options.ordinal is not False:
                nonresponse.refuse_words_off_scale([c for c in self.columns if options.seeks_codes(c.label)])
                recognised.ordinal = ordinal.recognise(self.variables, options)
            outliers.recognise(plain, options, recognised)
        outliers.treat(plain, self.rows.labels, options, recognised, self.notes)
        covariates = [c for c in self.covariates if not c.coded or options.ordinal is not True]
        ordinal.mark([*self.variables, *covariates], options, set(recognised.ordinal))
        if options.ordinal is True and not any(column.ordinal for column in self.columns):
            cause = advice("{ordinal} found no column with a known order. ", ordinal=True)
            remedy = "Give the answers as numbers or as ordered categoricals, "
            raise DataError(cause, remedy, advice('and name any such as "don\'t know" in {missing_codes}.'))
        if options.missing == "level":
            cleaning.missing_as_level(every)
        cleaning.set_aside_constants(self.columns)

    def _cut(self, ordered: Collection[Hashable]) -> None:
        """Only the `ordered` columns were ordinal from the start, and stay so."""
        bins = self.options.bins_by_column(self.labels)
        for column in self.columns:
            if column.measured and column.label in bins:
                column.values = ranks.cut(column.values, bins[column.label], self.rows.weights)
                column.binned, column.scale_item, column.scored = True, False, False
                column.ordinal = column.label in ordered
                if self.options.missing == "level":
                    cleaning.missing_as_level([column])

    def _leave_out_copies(self, keys: Collection[Hashable]) -> None:
        looking = self._afresh and not self._independent and self.rows.people is None
        if not (looking or self.recognised.copies) or len(self.variables) < 2:
            return
        groups = [Column(key, pd.Categorical(self.raw.column(key).astype(str))) for key in keys]
        if self.rows.regimes is not None:
            groups.append(Column(self.options.interventions, pd.Categorical(self.rows.regimes)))
        if (copies := independence.copies([*self.variables, *self.covariates, *groups])) is not None:
            self.recognised.copies, self.copies = True, int(copies.sum())
            said = f"{self.copies:,} of {len(copies):,} rows are copies of others, and were left out, "
            remedy = advice("If each is a case of its own, say {independent}.", independent=True)
            self.notes.add(said, "as a copy is no more evidence. ", remedy)
            self.rows.keep(~copies, self._with_covariates)

    def _leave_out_incomplete(self, columns: list[Column]) -> None:
        kept = cleaning.rows_to_keep(columns, self.rows.labels, self.options.missing, self.notes)
        if not kept.all():
            self.rows.keep(kept, columns)
        cleaning.set_aside_constants(self.columns)

    def _require_columns(self, least: int) -> None:
        if len(kept := [column.label for column in self.variables]) < least:
            found = f"only the column {kept[0]!r}" if kept else "no usable column"
            aside = [f" {c.label!r} was set aside: {c.note}." for c in cleaning.set_aside(self.columns)]
            separator = " If it is a file, check its separator." if len(self.columns) == 1 else ""
            cause = f"A network needs at least two columns that vary, and the table's {len(self.rows):,} rows"
            raise DataError(f"{cause} have {found}.", *aside[:5], separator, columns=kept)

    def _require_independence(self, keys: Collection[Hashable]) -> None:
        options, rows = self.options, self.rows.labels
        if self._independent or self.rows.people is not None or options.clock is not None:
            return
        dropped = {v: i for i, v in enumerate(self.labels) if v in options.drop and v not in keys}
        unused = {label: self.raw.table.iloc[self.rows.places, i] for label, i in dropped.items()}
        for name in filter(None, rows.names):
            unused.setdefault(name, pd.Series(rows.get_level_values(name)))
        independence.refuse_visits(self.columns, unused)
        if options.time is not None:
            return
        if self.rows.regimes is None:  # experiments that take turns would pass for a cycle
            for label in [c.label for c in self.columns if c.note == DATES][:3]:
                dates = Cells(
                    label, self.raw.column(label).iloc[self.rows.places[:_DATED]], False, (), UNDECLARED
                )
                if not dates.absent.any():
                    cycles.refuse_unnamed(self.variables, dates)
        independence.refuse_series(self.columns, self.rows.regimes)

    def design(self, record: dict[str, Any]) -> tuple[Design, Clusters | None]:
        columns, polychoric = self.variables, self.options.ordinal_as == "polychoric"
        if polychoric and not any(column.ordinal for column in columns):
            remedy = advice(" needs ordinal columns. Name them in {ordinal}.")
            raise DataError(Option("ordinal_as", "polychoric"), remedy)
        ranked, labels = [c for c in columns if c.ranked], {c.label for c in columns}
        refuse_same_ranks(ranked)
        design = Design(
            compositions=self._compositions,
            ranked=frozenset(c.label for c in ranked),
            answers={c.label: pd.Index(c.values).dropna().unique().sort_values() for c in ranked},
            steps={c.label: c.levels_in_order for c in columns if c.levels_in_order and not c.ordinal},
            polychoric=polychoric or self.recognised.polychoric,
            past=frozenset(c.label for c in columns if c.past),
            lags={c.label: tuple(v for v in c.lags if v in labels) for c in columns if c.lags},
            spent=self._spent,
            residuals=frozenset(c.label for c in columns if c.scored or self.covariates),
            scored=frozenset(c.label for c in columns if c.scored),
            information={c.label: c.information for c in columns if c.information < 1},
            experiments=self.rows.experiments,
            sampled=self.options.has("weights"),
            made_up=self.options.rows is not None,
            record=record,
        )
        return design, Clusters.of(self.rows.people, len(self.rows), self.options.time is not None)


def _checksum(table: pd.DataFrame) -> str:
    """Of its size and about 100 of its rows, whatever the order of the columns."""
    columns = sorted(map(repr, table.iloc[:: len(table) // 100 + 1].to_numpy(object).T.tolist()))
    return hashlib.sha256(repr((len(table), columns)).encode()).hexdigest()[:16]
