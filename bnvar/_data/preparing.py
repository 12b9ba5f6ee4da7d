"""The steps from a table as read to the columns that are learned from, in their order."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data import (
    abundances,
    censoring,
    cleaning,
    counts,
    cycles,
    dummies,
    frequencies,
    independence,
    nonresponse,
    ordinal,
    outliers,
    ranks,
    sampling,
    series,
    survival,
)
from bnvar._data.adjusting import adjust
from bnvar._data.clusters import FEW_PEOPLE, Clusters
from bnvar._data.coarseness import needs_polychoric
from bnvar._data.collinearity import compositions, refuse_same_ranks
from bnvar._data.column import UNDECLARED, Column
from bnvar._data.columns import Reader
from bnvar._data.interpreting import DATES, Cells
from bnvar._data.options import Options, Recognised
from bnvar._data.reading import Raw, require_size
from bnvar._data.table import Design
from bnvar._display import count
from bnvar._errors import DataError, Notes, Option, advice
from bnvar._stats.weighted import kish_size, part

_FEWEST_CLUSTERS = 6
_DATED = 20_000  # rows, examined for a cycle


class Preparation:
    """After an error, `labels` and `columns` hold what was found before it.

    With what a `saved` run recognised, nothing more is looked for, and nothing is asked. What is recognised
    in the place of an option is added to `options`.
    """

    def __init__(self, options: Options, saved: Recognised | None = None) -> None:
        self.options, self.recognised, self._afresh = options, saved or Recognised(), saved is None
        self.labels: list[Hashable] = []
        self.columns: list[Column] = []
        self.covariates: list[Column] = []
        self.notes = Notes()
        self.people: np.ndarray | None = None
        self.weights: np.ndarray | None = None  # integers are frequencies
        self.copies = self.weightless = self._spent = 0

    @property
    def variables(self) -> list[Column]:
        return [column for column in self.columns if column.used]

    @property
    def _with_covariates(self) -> list[Column]:
        return [*self.columns, *self.covariates]

    @property
    def rows(self) -> pd.Index:
        """The labels of those that are left."""
        return self.raw.table.index[self.places]

    @property
    def _independent(self) -> bool:
        return self.options.independent or self.options.has("frequencies")

    @property
    def frequencies(self) -> np.ndarray | None:
        """None once each case has a row."""
        return self.weights if self.options.has("frequencies") else None

    @property
    def cases(self) -> int:
        return len(self.places) if self.frequencies is None else int(self.frequencies.sum())

    @property
    def worth(self) -> int:
        """In cases of equal weight."""
        return (
            round(kish_size(self.weights))
            if self.weights is not None and self.frequencies is None
            else self.cases
        )

    def run(self, raw: Raw, keys: Collection[Hashable] = ()) -> None:
        """`keys` are dropped columns that the caller knows to group the rows."""
        self._read(raw)
        self._group()
        self._weigh()
        self._decide_kinds()
        in_time, options = self.options.time is not None, self.options
        derived = in_time or self.covariates or isinstance(options.counts, tuple) or self._censored
        if not derived:
            self._cut()
        if not in_time:
            self._leave_out_copies(keys)
            self._leave_out_incomplete(self._with_covariates)
        self._write_out_if_needed()
        if derived:
            self._derive()
            self._cut()
        if in_time:
            self._require_columns(1)  # one series and its past make two
            self.columns, kept = series.lagged(self.columns, self._timeline, options.depth)
            self._keep(kept, [])
        if derived:
            self._leave_out_incomplete(self.columns)
        self._require_columns(2)
        cleaning.note_outcomes(self.columns, self.notes)
        self._compositions = compositions(self.columns, self.notes)
        self._check_clusters()
        if self.weights is not None and self.frequencies is None:
            sampling.require_spread(self.weights, options.weights)
            self.weights = self.weights / self.weights.mean()
        if self._afresh:
            self._require_independence(keys)
            undecided = options.ordinal_as is None and not self.covariates
            self.recognised.polychoric = undecided and needs_polychoric(
                self.variables, self.weights, self.worth
            )
        for column in self.columns:
            column.name_levels()

    def _read(self, raw: Raw) -> None:
        """Make a column of each of the source's, and ask about those that may be no variables."""
        options, recognised = self.options, self.recognised
        self.raw, self.labels = raw, raw.table.columns.tolist()
        self.places = np.arange(len(raw.table))  # in the source, of the rows that are left
        self.notes += raw.notes
        dropped = sum(label in options.drop for label in self.labels)
        require_size(len(raw.table), (len(self.labels) - dropped) * (1 + options.depth))
        if self._afresh and len(raw.table) and raw.table.columns.is_unique:
            recognised.dummies = dummies.recognise(raw, options.mentioned)
        self.raw = dummies.merged(raw, recognised.dummies)
        self.labels = self.raw.table.columns.tolist()
        unsaid = options.weights is None and options.frequencies is None
        if self._afresh and unsaid and raw.weight is not None and raw.weight not in options.mentioned:
            self.options = replace(options, weights=raw.weight)
        self.reader = Reader(self.raw, self.options, recognised, self.notes, afresh=self._afresh)
        if not len(raw.table):
            raise DataError("The table has no rows. It needs a row for each case.")
        self.source = _checksum(raw.table)  # tells whether two readings are of one table
        self.reader.fill(self.columns, self.covariates)
        if self.options is not options:
            self._take_the_files_weight()
        if self.options.counts is True:
            self.options = replace(self.options, counts=self.reader.counted)
        if self._afresh:
            self._ask()
        if pairs := self.options.survival:
            self.options = replace(self.options, survival=survival.join(self.columns, pairs))

    def _take_the_files_weight(self) -> None:
        """SPSS weights a table of frequencies and a survey in the same way."""
        label = self.options.weights
        numbers, kind = self.reader.cells(label).numbers(None), "sampling weights"
        if self.options.time is None and frequencies.counts_the_rows(
            numbers, self.variables, frequencies.BY_NAME
        ):
            self.options, kind = replace(self.options, weights=None, frequencies=label), "numbers of cases"
            next(c for c in self.columns if c.label == label).note = self.options.roles[label]
        said = f"The file is weighted by {label!r}, which was taken as {kind}. "
        self.notes.add(said, advice("To do without, leave it out with {drop}."))

    def _ask(self) -> None:
        options = self.options
        if not (options.has("frequencies") or options.has("weights") or options.weights is False):
            if not options.independent and options.time is None and options.cluster is None:
                frequencies.refuse_unnamed(self.columns)
            if options.rows is None:
                sampling.refuse_unnamed(self.columns)
        if options.counts is None and options.time is None and not options.independent:
            counts.refuse_unnamed(self.columns)
        if options.survival is None and (pairs := survival.recognise(self.columns, self.notes)):
            self.options = replace(options, survival=pairs)

    def _group(self) -> None:
        """Number the people, and put the rows in the order of time."""
        people = np.zeros(len(self.places), np.int64)
        if self.options.cluster is not None:
            cells = self._complete("cluster")
            self.people = people = pd.factorize(cells.series if cells.numeric else cells.codes)[0]
        if self.options.clock is not None:
            order, self._timeline = series.in_time(self._complete("time"), people)
            self._keep(order, self._with_covariates)
        elif self.options.time:
            self._timeline = series.Timeline.counting(np.sort(people))
            self._keep(people.argsort(kind="stable"), self._with_covariates)

    def _complete(self, option: str) -> Cells:
        """The column that the option names, in which no value may be missing."""
        label = getattr(self.options, option)
        cells = Cells(label, self.raw.column(label), self.raw.untyped, (), UNDECLARED)
        if cells.absent.any():
            fault = f", but has {cells.cite(cells.absent)}. Fill in or remove such rows."
            raise cells.error("is named in ", Option(option), fault)
        return cells

    def _weigh(self) -> None:
        options = self.options
        if options.has("frequencies"):
            weights = frequencies.read(self.reader.cells(options.frequencies), self.reader.mark)
        elif options.has("weights"):
            weights = sampling.read(self.reader.cells(options.weights), self.reader.mark)
        else:
            return
        self.weights = weights[self.places]
        kept, self.weightless = self.weights > 0, int(np.count_nonzero(weights == 0))
        if self.weightless and options.has("weights"):
            self.notes.add(f"{count(self.weightless, 'row')} with no weight above 0 had to be left out.")
        if options.time is not None:
            self._timeline = self._timeline.take(kept)
        self._keep(kept, self._with_covariates)
        if self.frequencies is not None and self.cases <= frequencies.written_out(len(self.places)):
            self._write_out()

    def _write_out_if_needed(self) -> None:
        """Where the cases of one row would not stay alike."""
        if self.frequencies is None:
            return
        used = [column for column in self._with_covariates if column.used]
        reasons = {
            "missing values": any(pd.isna(column.values).any() for column in used),
            "clusters": self.people is not None,
            "censored values or counts": self._censored or self.options.counted,
        }
        for reason in (reason for reason, holds in reasons.items() if holds):
            frequencies.require_room(self.frequencies, reason)
            return self._write_out()

    def _write_out(self) -> None:
        assert self.weights is not None
        self._keep(np.arange(len(self.weights)).repeat(self.weights), self._with_covariates)
        self.weights = None

    @property
    def _censored(self) -> list[Column]:
        return [c for c in self._with_covariates if c.measured and c.censored]

    def _derive(self) -> None:
        """Put in the place of the cells what is to be learned from."""
        options, ranking = self.options, self.options.ordinal is not False
        used = [column for column in self._with_covariates if column.used]
        if isinstance(options.counts, tuple):
            counted = [c for c in self.variables if c.label in options.counted]
            abundances.draw(counted, [c for c in used if c.label not in options.counted])
            for column in counted:
                column.ordinal = ranking
        if censored := self._censored:
            for column in censored:
                column.remarks += (f"{count(column.censored, 'value')} censored, and drawn beyond the limit",)
                column.ordinal = ranking and not column.kind_given
            censoring.complete(censored, used, self.weights, options.time is not None)
        if self.covariates:
            self._spent = adjust(self.variables, self.covariates, self.weights)
        if options.time is not None and options.cycles and self.variables:
            if self._afresh:
                self.recognised.cycles = cycles.recognise(self.variables, self._timeline)
            nodes, spent = cycles.take_out(self.variables, self._timeline, self.recognised.cycles)
            self.columns, self._spent = [*self.columns, *nodes], self._spent + spent
            if found := self.recognised.cycles:
                said = f"The series show {cycles.described(found)}. That would join them, and was taken out. "
                self.notes.add(said, advice("To keep it in, say {cycles}.", cycles=False))

    def _keep(self, rows: np.ndarray, columns: list[Column]) -> None:
        self.places, self.people = self.places[rows], part(self.people, rows)
        self.weights = part(self.weights, rows)
        for column in columns:
            column.keep(rows)

    def _decide_kinds(self) -> None:
        options, recognised, every = self.options, self.recognised, self._with_covariates
        plain = [c for c in every if c.sides is None and c.label not in options.counted]
        cleaning.refuse_emptied(self.columns, self.covariates, options)
        ordinal.mark_scale_items(self.columns, self.frequencies)
        if self._afresh:
            if options.ordinal is not False:
                nonresponse.refuse_words_off_scale([c for c in self.columns if options.seeks_codes(c.label)])
                recognised.ordinal = ordinal.recognise(self.variables, options)
            outliers.recognise(plain, options, recognised)
        outliers.treat(plain, self.rows, options, recognised, self.notes)
        covariates = [c for c in self.covariates if not c.coded or options.ordinal is not True]
        ordinal.mark([*self.variables, *covariates], options, set(recognised.ordinal))
        if options.ordinal is True and not any(column.ordinal for column in self.columns):
            cause = advice("{ordinal} found no column with a known order. ", ordinal=True)
            remedy = "Give the answers as numbers or as ordered categoricals, "
            raise DataError(cause, remedy, advice('and name any such as "don\'t know" in {missing_codes}.'))
        if options.missing == "level":
            cleaning.missing_as_level(every)
        cleaning.set_aside_constants(self.columns)

    def _cut(self) -> None:
        bins = self.options.bins_by_column(self.labels)
        for column in self.columns:
            if column.measured and column.label in bins:
                column.values = ranks.cut(column.values, bins[column.label], self.weights)
                column.binned, column.scale_item, column.scored = True, False, False
                column.ordinal &= column.sides is None and column.label not in self.options.counted
                if self.options.missing == "level":
                    cleaning.missing_as_level([column])

    def _leave_out_copies(self, keys: Collection[Hashable]) -> None:
        looking = self._afresh and not self._independent and self.people is None
        if not (looking or self.recognised.copies) or len(self.variables) < 2:
            return
        groups = [Column(key, pd.Categorical(self.raw.column(key).astype(str))) for key in keys]
        if (copies := independence.copies([*self.variables, *self.covariates, *groups])) is not None:
            self.recognised.copies, self.copies = True, int(copies.sum())
            said = f"{self.copies:,} of {len(copies):,} rows are copies of others, and were left out, "
            remedy = advice("If each is a case of its own, say {independent}.", independent=True)
            self.notes.add(said, "as a copy is no more evidence. ", remedy)
            self._keep(~copies, self._with_covariates)

    def _leave_out_incomplete(self, columns: list[Column]) -> None:
        kept = cleaning.rows_to_keep(columns, self.rows, self.options.missing, self.notes)
        if not kept.all():
            self._keep(kept, columns)
        cleaning.set_aside_constants(self.columns)

    def _require_columns(self, least: int) -> None:
        if len(kept := [column.label for column in self.variables]) < least:
            found = f"only the column {kept[0]!r}" if kept else "no usable column"
            aside = [f" {c.label!r} was set aside: {c.note}." for c in cleaning.set_aside(self.columns)]
            separator = " If it is a file, check its separator." if len(self.columns) == 1 else ""
            cause = f"A network needs at least two columns that vary, and the table's {len(self.rows):,} rows"
            raise DataError(f"{cause} have {found}.", *aside[:5], separator, columns=kept)

    def _check_clusters(self) -> None:
        if self.people is None:
            return
        label, count = self.options.cluster, len(np.unique(self.people))
        if count < 2:
            cause = f"The column {label!r} has one value in all the rows that are used, "
            remedy = advice("Name the column that tells people apart, or leave out {cluster}.")
            raise DataError(cause, "so there is only one cluster. ", remedy, columns=[label])
        if count < FEW_PEOPLE and self.options.time is None:
            few = f"There are only {count} clusters in {label!r}"
            remedy = advice("For a few sites or batches, use {adjust} in place of {cluster}.")
            if count < _FEWEST_CLUSTERS and self._afresh:
                cause = f"{few}, and resampling them needs at least {_FEWEST_CLUSTERS}. "
                raise DataError(cause, remedy, columns=[label])
            self.notes.add(f"{few}, so little can be learned of what differs between them. ", remedy)

    def _require_independence(self, keys: Collection[Hashable]) -> None:
        options, rows = self.options, self.rows
        if self._independent or self.people is not None or options.clock is not None:
            return
        dropped = {v: i for i, v in enumerate(self.labels) if v in options.drop and v not in keys}
        unused = {label: self.raw.table.iloc[self.places, i] for label, i in dropped.items()}
        for name in filter(None, rows.names):
            unused.setdefault(name, pd.Series(rows.get_level_values(name)))
        independence.refuse_visits(self.columns, unused)
        if options.time is None:
            for label in [c.label for c in self.columns if c.note == DATES][:3]:
                dates = Cells(label, self.raw.column(label).iloc[self.places[:_DATED]], False, (), UNDECLARED)
                if not dates.absent.any():
                    cycles.refuse_unnamed(self.variables, dates)
            independence.refuse_series(self.columns)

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
            polychoric=polychoric or self.recognised.polychoric,
            past=frozenset(c.label for c in columns if c.past),
            lags={c.label: tuple(v for v in c.lags if v in labels) for c in columns if c.lags},
            spent=self._spent,
            residuals=frozenset(c.label for c in columns if c.scored or self.covariates),
            information={c.label: c.information for c in columns if c.information < 1},
            sampled=self.options.has("weights"),
            made_up=self.options.rows is not None,
            record=record,
        )
        return design, Clusters.of(self.people, len(self.places), self.options.time is not None)


def _checksum(table: pd.DataFrame) -> str:
    """Of its size and about 100 of its rows, whatever the order of the columns."""
    columns = sorted(map(repr, table.iloc[:: len(table) // 100 + 1].to_numpy(object).T.tolist()))
    return hashlib.sha256(repr((len(table), columns)).encode()).hexdigest()[:16]
