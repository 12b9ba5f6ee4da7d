"""What is known of a table's rows: which are left, whose they are, their times and their weights."""

from __future__ import annotations

import numpy as np
import pandas as pd

from bnvar._data import frequencies, interventions, sampling, series
from bnvar._data.clusters import FEW_PEOPLE
from bnvar._data.column import UNDECLARED, Column
from bnvar._data.columns import Reader
from bnvar._data.interpreting import Cells
from bnvar._display import count
from bnvar._errors import DataError, Notes, Option, advice
from bnvar._stats.weighted import kish_size, part

_FEWEST_CLUSTERS = 6


class Rows:
    """Those of no weight are left out, and a series is put in order. The `columns` follow."""

    def __init__(self, reader: Reader, columns: list[Column], notes: Notes) -> None:
        self._raw, self._options = reader.raw, reader.options
        self.places = np.arange(len(self._raw.table))  # in the source
        self.people: np.ndarray | None = None
        self.weights: np.ndarray | None = None  # integers are frequencies
        self.timeline: series.Timeline | None = None
        self.regimes: np.ndarray | None = None  # each row's number among the `experiments`
        self.experiments: tuple[interventions.Regime, ...] = ()
        self.weightless = 0
        if self._options.has("interventions"):
            label = self._options.interventions
            self.regimes, self.experiments = interventions.read(self._raw.column(label), label, reader.labels)
        self._group(columns)
        self._weigh(reader, columns, notes)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def labels(self) -> pd.Index:
        return self._raw.table.index[self.places]

    @property
    def frequencies(self) -> np.ndarray | None:
        """None once each case has a row."""
        return self.weights if self._options.has("frequencies") else None

    @property
    def cases(self) -> int:
        return len(self) if self.frequencies is None else int(self.frequencies.sum())

    @property
    def worth(self) -> int:
        """In cases of equal weight."""
        return (
            self.cases
            if self.weights is None or self.frequencies is not None
            else round(kish_size(self.weights))
        )

    def keep(self, rows: np.ndarray, columns: list[Column]) -> None:
        self.places, self.people = self.places[rows], part(self.people, rows)
        self.weights, self.regimes = part(self.weights, rows), part(self.regimes, rows)
        self.timeline = self.timeline and self.timeline.take(rows)
        for column in columns:
            column.keep(rows)

    def _group(self, columns: list[Column]) -> None:
        people = np.zeros(len(self), np.int64)
        if self._options.cluster is not None:
            cells = self._complete("cluster")
            self.people = people = pd.factorize(cells.series if cells.numeric else cells.codes)[0]
        if self._options.clock is not None:
            order, timeline = series.in_time(self._complete("time"), people)
        elif self._options.time:
            order, timeline = people.argsort(kind="stable"), series.Timeline.counting(np.sort(people))
        else:
            return
        self.keep(order, columns)
        self.timeline = timeline

    def _complete(self, option: str) -> Cells:
        """The column that the option names, in which no value may be missing."""
        label = getattr(self._options, option)
        cells = Cells(label, self._raw.column(label), self._raw.untyped, (), UNDECLARED)
        if cells.absent.any():
            fault = f", but has {cells.cite(cells.absent)}. Fill in or remove such rows."
            raise cells.error("is named in ", Option(option), fault)
        return cells

    def _weigh(self, reader: Reader, columns: list[Column], notes: Notes) -> None:
        options = self._options
        if options.has("frequencies"):
            weights = frequencies.read(reader.cells(options.frequencies), reader.mark)
        elif options.has("weights"):
            weights = sampling.read(reader.cells(options.weights), reader.mark)
        else:
            return
        self.weights, self.weightless = weights[self.places], int(np.count_nonzero(weights == 0))
        if self.weightless and options.has("weights"):
            notes.add(f"{count(self.weightless, 'row')} with no weight above 0 had to be left out.")
        self.keep(self.weights > 0, columns)
        if self.frequencies is not None and self.cases <= frequencies.written_out(len(self)):
            self._write_out(self.frequencies, columns)

    def write_out_if_needed(self, columns: list[Column]) -> None:
        """Where the cases of one row would not stay alike."""
        if self.frequencies is None:
            return
        reasons = {
            "missing values": any(pd.isna(column.values).any() for column in columns if column.used),
            "clusters": self.people is not None,
            "censored values or counts": self._options.counted or any(c.used and c.censored for c in columns),
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            frequencies.require_room(self.frequencies, reason)
            self._write_out(self.frequencies, columns)

    def _write_out(self, counts: np.ndarray, columns: list[Column]) -> None:
        self.keep(np.arange(len(self)).repeat(counts), columns)
        self.weights = None

    def finish(self, notes: Notes, *, afresh: bool) -> None:
        """Check those that are left, and give sampling weights the mean 1."""
        if self.weights is not None and self.frequencies is None:
            sampling.require_spread(self.weights, self._options.weights)
            self.weights = self.weights / self.weights.mean()
        if self.people is None:
            return
        label, people = self._options.cluster, len(np.unique(self.people))
        if people < 2:
            cause = f"The column {label!r} has one value in all the rows that are used, "
            remedy = advice("Name the column that tells people apart, or leave out {cluster}.")
            raise DataError(cause, "so there is only one cluster. ", remedy, columns=[label])
        if people < FEW_PEOPLE and self.timeline is None:
            few = f"There are only {people} clusters in {label!r}"
            remedy = advice("For a few sites or batches, use {adjust} in place of {cluster}.")
            if people < _FEWEST_CLUSTERS and afresh:
                cause = f"{few}, and resampling them needs at least {_FEWEST_CLUSTERS}. "
                raise DataError(cause, remedy, columns=[label])
            notes.add(f"{few}, so little can be learned of what differs between them. ", remedy)
