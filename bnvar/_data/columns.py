"""From the source's cells to a `Column` for each of its columns."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np

from bnvar._data import censoring, counts, nonresponse, numerals
from bnvar._data.column import UNDECLARED, Column
from bnvar._data.dates import are_dates
from bnvar._data.interpreting import IDENTIFIER_NAME, Cells, interpret, is_nameless, read_ticks
from bnvar._data.options import Options, Recognised
from bnvar._data.reading import Raw
from bnvar._errors import Notes, Option, advice, listing


class Reader:
    """Unless it reads `afresh`, it looks for nothing beyond what was `recognised`."""

    def __init__(
        self, raw: Raw, options: Options, recognised: Recognised, notes: Notes, *, afresh: bool
    ) -> None:
        self._raw, self._options, self._recognised, self._notes = raw, options, recognised, notes
        self._labels, self._afresh = raw.table.columns.tolist(), afresh
        self._asked = options.requests(self._labels, raw.cases)
        self.mark = options.decimal  # of decimals, if the table shows one
        self.counted = options.counted

    def cells(self, label: Hashable, *more_codes: Any) -> Cells:
        """A column of the source, with its codes for no answer taken as missing."""
        codes = (*self._options.codes_of(label), *self._recognised.missing_codes.get(label, ()), *more_codes)
        declared = self._raw.declared.get(label, UNDECLARED)
        return Cells(label, self._raw.column(label), self._raw.untyped, codes, declared)

    def fill(self, columns: list[Column], covariates: list[Column]) -> None:
        """After an error, the lists hold what was found before it."""
        options, codes, unused = self._options, self._recognised.missing_codes, self._unused()
        cells = {v: self.cells(v) for v in self._labels if v in options.adjust or v not in unused}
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
            column.sides, column.information = sides[label], self._raw.information
            if dummies := self._recognised.dummies.get(label):
                column.remarks += (f"in the place of {len(dummies):,} dummies",)
            return column

        for label in self._labels:
            if label in cells:
                (covariates if label in options.roles else columns).append(column_of(cells.pop(label)))
            if label in unused:
                columns.append(Column(label, None, note=unused[label], by_request=True))
        plain = searched - {*self.counted, *self._recognised.censored}
        numbers = nonresponse.codes([c for c in [*columns, *covariates] if c.label in plain])
        for label, some in numbers.items():
            codes[label] = tuple(dict.fromkeys([*codes.get(label, ()), *some]))
        for some_columns in (columns, covariates):
            for i, column in enumerate(some_columns):
                if column.label in numbers and not column.by_request:
                    some_columns[i] = column_of(self.cells(column.label))
        nonresponse.note_codes(codes, [*columns, *covariates], self._notes)
        for name, dummies in self._recognised.dummies.items():
            said = f"{listing(dummies, most=3)} are the levels of one variable, and were read as {name!r}. "
            self._notes.add(said, advice("To keep them apart, name them in {discrete}."))

    def _unused(self) -> dict[Hashable, str]:
        """The columns that are no nodes, each with its note."""
        groups = self._recognised.dummies.items()
        levels: dict[Hashable, str] = {v: f"it is a level of {name!r}" for name, some in groups for v in some}
        return (
            levels | {v: "dropped" for v, kind in self._asked.items() if kind == "drop"} | self._options.roles
        )

    def _kinds(self, censored: list[Hashable]) -> dict[Hashable, str]:
        """Those that the options give or imply."""
        options, pairs = self._options, self._options.survival or {}
        kinds = dict.fromkeys([*censored, *self.counted, *pairs], "continuous")
        kinds |= {status: "discrete" for status, *_ in pairs.values()}
        return kinds | self._asked | ({options.cluster: "discrete"} if options.has("cluster") else {})

    def _limits(self, cells: Cells) -> np.ndarray | None:
        label, recognised = cells.label, self._recognised
        if label in self._options.discrete or not (self._afresh or label in recognised.censored):
            return None
        if (sides := censoring.read_limits(cells)) is not None and self._afresh:
            recognised.censored = (*recognised.censored, label)
        return sides

    def _find_counts(self, cells: dict[Hashable, Cells]) -> None:
        for own in (cells[label] for label in self.counted if label in cells):
            numbers = own.numbers(self.mark)
            if (wrong := ~own.absent & ~((numbers >= 0) & (numbers % 1 == 0))).any():
                fault = (
                    f", but has {own.cite(wrong)}. Give the counts themselves, and not shares or estimates."
                )
                raise own.error("is named in ", Option("counts"), fault)
        if self._options.counts is True:
            mentioned = self._options.mentioned
            free = (own for label, own in cells.items() if label not in mentioned and _may_count(own))
            read = {own.label: own.numbers(self.mark) for own in free}
            self.counted = tuple(counts.among({v: x for v, x in read.items() if counts.are_whole(x)}))


def _may_count(cells: Cells) -> bool:
    label = cells.label
    numbers = cells.numeric or (not cells.coded and all(map(numerals.is_number, cells.distinct[:50])))
    labels_rows = is_nameless(label) or IDENTIFIER_NAME.search(str(label))
    return numbers and not labels_rows and not are_dates(label, cells.series, cells.distinct)
