"""The checked table that everything else starts from."""

from __future__ import annotations

import contextlib
import copy
import os
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from bnvar._checks import whole
from bnvar._data.column import Column
from bnvar._data.options import Options, Recognised
from bnvar._data.preparing import Preparation
from bnvar._data.reading import Raw, read, require_size
from bnvar._data.record import Record, noun, options_of, recognised_of, record_of
from bnvar._data.table import RESAMPLED, Columns, Table, frame_of
from bnvar._display import Report
from bnvar._errors import DataError, Question, advice, warn


class Dataset(Report):
    """A checked table, whose columns are each discrete, continuous or ordinal.

    Text, boolean and categorical columns are discrete, as are whole numbers with at most 10 distinct values.

    Parameters
    ----------
    source : frame, array or path
        A pandas or Polars frame, a 2-D array, or a CSV, TSV (also gzipped), Excel, Parquet, SPSS, Stata
        or SAS file.
    discrete, continuous : list of labels
        Columns to read as that kind.
    drop : list of labels
        Columns to leave out.
    bins : int or dict
        Cut continuous columns at their quantiles into so many levels: one number for all, or one by column.
    missing : {"keep", "drop", "level", "error"}
        Learn from the cells that each row has, drop the incomplete rows, make "(missing)" a level, or refuse.
    sheet : str or int
        Which sheet of a workbook.
    decimal : {".", ","}
        Settles numbers such as 1,234.
    encoding : str
        Of a file that is not UTF-8, such as "cp1252".
    ordinal : bool or list of labels
        Columns of which only the order counts. By default the items of scales, those that an SPSS file
        declares ordinal, and measurements with outliers. A list adds to the first and the last. True is all
        that have an order, and False is none.
    ordinal_as : {"ranks", "polychoric"}
        Learn from the normal scores of their ranks, or from the correlations of normal variables behind them.
        By default the second, where there are so many rows that the first would give false edges.
    missing_codes : list or dict
        Values that stand for no answer. Customary ones, such as -999 and "Don't know", are recognised. A list
        adds to those, and an empty list says that there are none. A dict gives exactly those of its columns.
    transpose : bool
        The variables are in the rows, with their names in the index or the first column.
    cluster : label
        The column that tells whose row it is. People are resampled whole, and the evidence is discounted.
    time : label or True
        The column of times, or True if the rows are in that order. Times may be skipped. Each column gets
        copies such as "x (t-1)", which take no parents.
    lags : int
        How many such copies; by default one.
    adjust : list of labels
        Covariates, such as age or batch, to take out of the other columns by least squares.
    independent : bool
        Says that each row is a case of its own, though some look like copies, repeated visits or a series.
    frequencies : label
        The column that says how many cases each row stands for.
    weights : label or False
        The column of a survey's sampling weights. By default the one that an SPSS file is weighted by.
    interventions : label
        The column that names, in each row, the columns that an experiment set there: none, one, or several
        with commas between them. A node's score leaves out the rows in which it was set.
    counts : bool or list of labels
        Columns of counts from samples of unequal depth, such as reads, whose shares are to be compared. True
        finds them among any covariates, and False says that the depths are equal.
    survival : tuple, dict or False
        A time to an event and its status, which become one node: `("time", "status")`, or with the values
        that mark the event, `("time", "status", 2)`. A dict by time names several. By default, the pairs
        whose names and values leave no doubt.
    cycles : bool
        Whether to take out a daily, weekly or yearly cycle that a series shows.

    Attributes
    ----------
    source : str or None
        The name of the file, without its folder.
    warnings : tuple of str
        What was done to the table unasked. Each is also given as a `DataWarning`.

    Raises
    ------
    DataError
        If the table cannot be used, or has two readings. The message names the option that settles it.

    Examples
    --------
    >>> data = Dataset(pd.DataFrame({"dose": [0.5, 1.0, 2.5, 4.0], "cured": ["no", "no", "yes", "yes"]}))
    >>> data.kinds.to_dict()
    {'dose': 'continuous', 'cured': 'discrete'}
    """

    def __init__(
        self,
        source: Any,
        *,
        discrete: Iterable[Hashable] = (),
        continuous: Iterable[Hashable] = (),
        drop: Iterable[Hashable] = (),
        bins: int | Mapping[Hashable, int] | None = None,
        missing: str = "keep",
        sheet: str | int | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        ordinal: bool | Iterable[Hashable] | None = None,
        ordinal_as: str | None = None,
        missing_codes: Iterable[Any] | Mapping[Hashable, Any] | None = None,
        transpose: bool = False,
        cluster: Hashable = None,
        time: Hashable = None,
        lags: int | None = None,
        adjust: Iterable[Hashable] = (),
        independent: bool = False,
        frequencies: Hashable = None,
        weights: Hashable = None,
        interventions: Hashable = None,
        counts: bool | Iterable[Hashable] | None = None,
        survival: Sequence[Any] | Mapping[Hashable, Any] | Literal[False] | None = None,
        cycles: bool = True,
    ) -> None:
        arguments = dict(locals())
        del arguments["self"]
        self._read(**arguments)._warned()

    @classmethod
    def from_correlation(cls, matrix_or_path: Any, rows: int, **options: Any) -> Self:
        """From a matrix of correlations or covariances, whole or one triangle.

        The table is made of normal cases that have exactly this matrix. So normality and straight relations
        are assumed, and cannot be checked.

        Parameters
        ----------
        matrix_or_path : frame, array or path
            It may be as a paper prints it: with stars, numbered rows, and means and standard deviations.
        rows : int
            The number of cases that it was computed from.
        **options
            Of those of `Dataset`: `drop`, `adjust`, `sheet` and `encoding`.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> matrix = pd.DataFrame([[1, None, None], [0.5, 1, None], [0.25, 0.5, 1]], [*"abc"], [*"abc"])
        >>> Dataset.from_correlation(matrix, rows=200).correlation().round(2).loc["a"].tolist()
        [1.0, 0.5, 0.25]
        """
        return cls.__new__(cls)._read(matrix_or_path, rows=whole("rows", rows), **options)._warned()

    def _warned(self) -> Self:
        for note in self.warnings:
            warn(note)
        return self

    def _read(
        self, source: Any, *, saved: Recognised | None = None, keys: Collection[Hashable] = (), **given: Any
    ) -> Self:
        """All but the warnings. After an error, `_labels` and `summary` have what was found before it."""
        options = Options(**given)
        self.source: str | None = Path(source).name if isinstance(source, str | os.PathLike) else None
        if isinstance(source, Dataset):
            options = source._preparation.options.joined(options)
        elif getattr(source, "attrs", {}).get(RESAMPLED):
            options.independent, options.weights, options.survival = True, False, False
        self._preparation: Preparation = Preparation(options, saved)
        try:
            # People, pasts and ranks do not show in a frame, so a Dataset of this one starts afresh.
            self._raw: Raw = source._raw if isinstance(source, Dataset) else read(source, options)
            self._preparation.run(self._raw, keys)
            self._finish(ranks=False)
        except DataError as error:
            if asked := error.question:
                answers = {words: options.completing(own, self._labels) for words, own in asked.answers}
                error.question = Question.of(asked.text, answers)
            if self.source is not None:
                error.source, error.args = self.source, (f"{self.source}: " + error.args[0],)
            raise
        self.warnings: tuple[str, ...] = tuple(dict.fromkeys(self._preparation.notes))
        return self

    def _finish(self, *, ranks: bool) -> None:
        self._design, self._clusters = self._preparation.design(record_of(self._preparation, ranks=ranks))
        self._frame = frame_of(
            {column.label: column.values for column in self._preparation.variables}, copy=False
        )

    @property
    def _labels(self) -> list[Hashable]:
        """Of the source's columns."""
        return self._preparation.labels

    @property
    def _record(self) -> Record:
        return self._design.record or {}

    @property
    def frame(self) -> pd.DataFrame:
        """The cleaned table.

        Returns
        -------
        pandas.DataFrame
            Discrete columns as categoricals, and continuous ones as floats. An ordinal column keeps its own
            values, unless it was adjusted. A table of frequencies has a row for each case.
        """
        if (frequencies := self._preparation.rows.frequencies) is None:
            return self._frame.copy(deep=False)
        require_size(len(self), self._frame.shape[1])
        return self._frame.take(np.arange(len(frequencies)).repeat(frequencies)).reset_index(drop=True)

    @property
    def kinds(self) -> pd.Series:
        """How each column of `frame` is taken.

        Returns
        -------
        pandas.Series
            "discrete", "continuous" or "ordinal", by the column's label.
        """
        return pd.Series(
            [column.kind for column in self._preparation.variables], self._frame.columns, name="kind"
        )

    def correlation(self) -> pd.DataFrame:
        """The correlations of the continuous and ordinal columns, as a learner sees them.

        Ordinal columns give those of their normal scores, or two-step polychoric [1]_ and polyserial [2]_
        ones. With missing values they are the estimates of maximum likelihood, by EM [3]_.

        Returns
        -------
        pandas.DataFrame
            A row and a column for each of those columns.

        Raises
        ------
        DataError
            If there are fewer than two.

        References
        ----------
        .. [1] Olsson, U. (1979). Maximum likelihood estimation of the polychoric correlation coefficient.
           Psychometrika, 44, 443-460.
        .. [2] Olsson, U., Drasgow, F. and Dorans, N. J. (1982). The polyserial correlation coefficient.
           Psychometrika, 47, 337-347.
        .. [3] Dempster, A. P., Laird, N. M. and Rubin, D. B. (1977). Maximum likelihood from incomplete data
           via the EM algorithm. Journal of the Royal Statistical Society, Series B, 39, 1-38.

        Examples
        --------
        >>> table = pd.DataFrame({"dose": [1.5, 2.5, 4.0, 80.0], "relief": [1, 2, 4, 3]})
        >>> Dataset(table, ordinal=True).correlation().round(2)
                dose  relief
        dose    1.00    0.78
        relief  0.78    1.00
        """
        from bnvar._data.correlations import correlations_of  # which loads Numba

        table = table_of(self)
        labels = table.columns.named(table.columns.continuous)
        if len(labels) < 2:
            remedy = advice("Name some in {ordinal} or {continuous}.")
            raise DataError("Correlations need two columns that are continuous or ordinal. ", remedy)
        index = pd.Index(labels, tupleize_cols=False)
        return pd.DataFrame(correlations_of(table.arranged(labels), np.arange(len(table))), index, index)

    def summary(self) -> pd.DataFrame:
        """How each column of the source was read.

        Returns
        -------
        pandas.DataFrame
            A row for each column, with its `kind`, its number of `levels`, its first levels or its range in
            `values`, its number of `missing` cells, and a `note` on what was done to it.
        """
        columns = self._preparation.columns
        labels = pd.Index([column.label for column in columns], tupleize_cols=False)
        lines = (_summary(column, self._preparation.options.rows is not None) for column in columns)
        return pd.DataFrame(lines, labels, ["kind", "levels", "values", "missing", "note"])

    def __len__(self) -> int:
        return self._preparation.rows.cases

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        heading = f"Dataset of {len(self):,} {noun(self._record)} and {self._frame.shape[1]:,} columns"
        return heading, self.summary(), self.warnings


def as_dataset(data: Any) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset(data)


def table_of(data: Dataset) -> Table:
    variables, weights = data._preparation.variables, data._preparation.rows.weights
    levels = [c.levels if c.coded and not c.ordinal else None for c in variables]
    table = Table.blank(Columns(tuple(data._frame.columns), levels, data._design), len(data._frame))
    for i, column in enumerate(variables):  # the code −1 wraps round to MISSING
        table.cells(i)[:] = column.numbers(weights) if levels[i] is None else column.values.codes
    return table.changed(clusters=data._clusters, weights=weights, regimes=data._preparation.rows.regimes)


def all_ranked(data: Dataset) -> bool:
    return data._preparation.options.ordinal is False or all(
        c.coded or c.ordinal for c in data._preparation.variables
    )


def ranked(data: Dataset) -> Dataset:
    """The same, with its continuous columns taken by their ranks, unless `ordinal=False` rules that out."""
    if all_ranked(data):
        return data
    found = copy.copy(data)
    found._preparation = made = copy.copy(data._preparation)
    made.columns = [copy.copy(column) for column in made.columns]
    for column in made.variables:
        column.ordinal |= not column.coded
    found._finish(ranks=True)
    return found


def _summary(column: Column, made_up: bool) -> tuple[str, int, str, int, str]:
    shown = ", ".join(map(str, column.levels[:8])) + (", …" if len(column.levels) > 8 else "")
    if column.measured and not made_up:
        values = (
            column.values if column.sides is None or column.sides.all() else column.values[column.sides == 0]
        )
        shown = f"{_short(np.fmin.reduce(values))} to {_short(np.fmax.reduce(values))}"
    notes = [column.note, *column.remarks, "takes no parents" if column.past else ""]
    return column.kind, len(column.levels), shown, column.missing, "; ".join(filter(None, notes))


def _short(number: float) -> str:
    return f"{number:,.0f}" if 9999 <= abs(number) < 1e12 else f"{number:.4g}"


def reread(data: Any, record: Record | None, nodes: Sequence[Hashable], fingerprint: str | None) -> Dataset:
    """The table of a saved run, read as it was then.

    `data` is the run's source, a Dataset of it, or its cleaned frame. Or else it is another table, which is
    read afresh, with the run's options unless it is a Dataset.
    """
    if record is None:
        return as_dataset(data)
    options, recognised = options_of(record), recognised_of(record)

    def finished(dataset: Dataset) -> Dataset:
        return ranked(dataset) if record["ranks"] else dataset

    def is_the_runs(dataset: Dataset) -> bool:
        table = table_of(dataset)
        return {*nodes} <= {*table.columns.labels} and table.arranged(nodes).fingerprint() == fingerprint

    if isinstance(data, Dataset):
        if is_the_runs(own := finished(data)):
            return own
        options = Options(**options).joined(data._preparation.asked).given()
    cleaned: dict[str, Any] = {name: options[name] for name in ("missing", "ordinal_as") if name in options}
    for saved, given in ((recognised, options), (Recognised(ordinal=recognised.ordinal), cleaned)):
        with contextlib.suppress(DataError):
            if is_the_runs(dataset := finished(Dataset.__new__(Dataset)._read(data, saved=saved, **given))):
                return dataset
    if isinstance(data, Dataset):
        return own
    if isinstance(listed := options["ordinal"], list | None):
        options["ordinal"] = [*dict.fromkeys([*(listed or ()), *recognised.ordinal])] or None
    return finished(Dataset.__new__(Dataset)._read(data, **options)._warned())
