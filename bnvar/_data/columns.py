"""From the source's cells to a `Column` for each of its columns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from bnvar._data import (
    censoring,
    counts,
    dummies,
    frequencies,
    interventions,
    nonresponse,
    numerals,
    sampling,
    survival,
)
from bnvar._data.column import UNDECLARED, Column
from bnvar._data.dates import are_dates
from bnvar._data.interpreting import IDENTIFIER_NAME, Cells, interpret, is_nameless, read_ticks
from bnvar._data.options import Options, Recognised
from bnvar._data.reading import Raw
from bnvar._errors import DataError, Notes, Option, advice, listing


class Reader:
    """Unless it reads `afresh`, it looks for nothing beyond what was `recognised`.

    What it recognises in the place of an option, it adds to `options`.
    """

    def __init__(
        self, raw: Raw, options: Options, recognised: Recognised, notes: Notes, *, afresh: bool
    ) -> None:
        if afresh and len(raw.table) and raw.table.columns.is_unique:
            recognised.dummies = dummies.recognise(raw, options.mentioned)
        unsaid = afresh and options.weights is None and options.frequencies is None
        self._own_weight = unsaid and raw.weight is not None and raw.weight not in options.mentioned
        self.raw = dummies.merged(raw, recognised.dummies)
        self.options = replace(options, weights=raw.weight) if self._own_weight else options
        self.labels = self.raw.table.columns.tolist()
        self.mark = options.decimal  # of decimals, if the table shows one
        self._recognised, self._notes, self._afresh = recognised, notes, afresh

    def cells(self, label: Hashable, *more_codes: Any) -> Cells:
        """A column of the source, with its codes for no answer taken as missing."""
        codes = (*self.options.codes_of(label), *self._recognised.missing_codes.get(label, ()), *more_codes)
        declared = self.raw.declared.get(label, UNDECLARED)
        return Cells(label, self.raw.column(label), self.raw.untyped, codes, declared)

    def fill(self, columns: list[Column], covariates: list[Column]) -> None:
        """After an error, the lists hold what was found before it."""
        self._asked = self.options.requests(self.labels, self.raw.cases)
        if not len(self.raw.table):
            raise DataError("The table has no rows. It needs a row for each case.")
        self._interpret(columns, covariates)
        if self._own_weight:
            self._take_the_files_weight(columns)
        if self._afresh:
            self._ask(columns)
        if self.options.survival:
            self.options = replace(self.options, survival=survival.join(columns, self.options.survival))

    def _interpret(self, columns: list[Column], covariates: list[Column]) -> None:
        options, codes, unused = self.options, self._recognised.missing_codes, self._unused()
        cells = {v: self.cells(v) for v in self.labels if v in options.adjust or v not in unused}
        searched = {v for v in cells if self._afresh and options.seeks_codes(v) and v not in options.discrete}
        for label in cells:
            if label in searched and (found := nonresponse.phrases(cells[label])):
                codes[label] = found
                cells[label] = self.cells(label)
        sides = {label: self._limits(own) for label, own in cells.items()}
        marks = {label: numerals.evident_mark(c.distinct) for label, c in cells.items() if not c.coded}
        evident = {mark for v, mark in marks.items() if mark and not numerals.ticked(cells[v].distinct)}
        shared = evident.pop() if len(evident) == 1 else None
        self.mark = options.decimal or shared
        self._find_counts(cells)
        kinds = self._kinds([label for label, own in sides.items() if own is not None])

        def column_of(cells: Cells) -> Column:
            label, kind = cells.label, kinds.get(cells.label)
            read_ticks(cells, kind, options.decimal, shared, self._notes)
            mark = marks.get(label) or self.mark
            column = interpret(cells, kind, mark, self._notes, wanted=label in options.named)
            column.kind_given = label in options.discrete or label in options.continuous
            column.sides, column.information = sides[label], self.raw.information
            if levels := self._recognised.dummies.get(label):
                column.remarks += (f"in the place of {len(levels):,} dummies",)
            return column

        for label in self.labels:
            if label in cells:
                (covariates if label in options.roles else columns).append(column_of(cells.pop(label)))
            if label in unused:
                columns.append(Column(label, None, note=unused[label], by_request=True))
        plain = searched - {*self.options.counted, *self._recognised.censored}
        numbers = nonresponse.codes([c for c in [*columns, *covariates] if c.label in plain])
        for label, some in numbers.items():
            codes[label] = tuple(dict.fromkeys([*codes.get(label, ()), *some]))
        for some_columns in (columns, covariates):
            for i, column in enumerate(some_columns):
                if column.label in numbers and not column.by_request:
                    some_columns[i] = column_of(self.cells(column.label))
        nonresponse.note_codes(codes, [*columns, *covariates], self._notes)
        for name, group in self._recognised.dummies.items():
            said = f"{listing(group, most=3)} are the levels of one variable, and were read as {name!r}. "
            self._notes.add(said, advice("To keep them apart, name them in {discrete}."))

    def _unused(self) -> dict[Hashable, str]:
        """The columns that are no nodes, each with its note."""
        groups = self._recognised.dummies.items()
        levels: dict[Hashable, str] = {v: f"it is a level of {name!r}" for name, some in groups for v in some}
        return (
            levels | {v: "dropped" for v, kind in self._asked.items() if kind == "drop"} | self.options.roles
        )

    def _kinds(self, censored: list[Hashable]) -> dict[Hashable, str]:
        """Those that the options give or imply."""
        options, pairs = self.options, self.options.survival or {}
        kinds = dict.fromkeys([*censored, *self.options.counted, *pairs], "continuous")
        kinds |= {status: "discrete" for status, *_ in pairs.values()}
        return kinds | self._asked | ({options.cluster: "discrete"} if options.has("cluster") else {})

    def _limits(self, cells: Cells) -> np.ndarray | None:
        label, recognised = cells.label, self._recognised
        if label in self.options.discrete or not (self._afresh or label in recognised.censored):
            return None
        if (sides := censoring.read_limits(cells)) is not None and self._afresh:
            recognised.censored = (*recognised.censored, label)
        return sides

    def _find_counts(self, cells: dict[Hashable, Cells]) -> None:
        for own in (cells[label] for label in self.options.counted if label in cells):
            numbers = own.numbers(self.mark)
            if (wrong := ~own.absent & ~((numbers >= 0) & (numbers % 1 == 0))).any():
                fault = (
                    f", but has {own.cite(wrong)}. Give the counts themselves, and not shares or estimates."
                )
                raise own.error("is named in ", Option("counts"), fault)
        if self.options.counts is True:
            mentioned = self.options.mentioned
            free = (own for label, own in cells.items() if label not in mentioned and _may_count(own))
            read = {own.label: own.numbers(self.mark) for own in free}
            found = counts.among({label: x for label, x in read.items() if counts.are_whole(x)})
            self.options = replace(self.options, counts=found)

    def _take_the_files_weight(self, columns: list[Column]) -> None:
        """SPSS weights a table of frequencies and a survey in the same way."""
        label, kind = self.options.weights, "sampling weights"
        numbers, used = self.cells(label).numbers(None), [column for column in columns if column.used]
        if self.options.time is None and frequencies.counts_the_rows(numbers, used, frequencies.BY_NAME):
            self.options, kind = replace(self.options, weights=None, frequencies=label), "numbers of cases"
            next(column for column in columns if column.label == label).note = self.options.roles[label]
        said = f"The file is weighted by {label!r}, which was taken as {kind}. "
        self._notes.add(said, advice("To do without, leave it out with {drop}."))

    def _ask(self, columns: list[Column]) -> None:
        """About the columns that may not be what they seem."""
        options = self.options
        plain = not options.independent and options.time is None
        if options.interventions is None:
            interventions.refuse_unnamed(columns)
        if options.frequencies is None and options.weights is None:
            if plain and options.cluster is None:
                frequencies.refuse_unnamed(columns)
            if options.rows is None:
                sampling.refuse_unnamed(columns)
        if plain and options.counts is None:
            counts.refuse_unnamed(columns)
        if options.survival is None and (pairs := survival.recognise(columns, self._notes)):
            self.options = replace(options, survival=pairs)


def _may_count(cells: Cells) -> bool:
    label = cells.label
    numbers = cells.numeric or (not cells.coded and all(map(numerals.is_number, cells.distinct[:50])))
    labels_rows = is_nameless(label) or IDENTIFIER_NAME.search(str(label))
    return numbers and not labels_rows and not are_dates(label, cells.series, cells.distinct)
