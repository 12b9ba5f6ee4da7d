"""The checked table that everything else starts from."""

from __future__ import annotations

import copy
import dataclasses
import os
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data import hints
from bnvar._data.column import Column
from bnvar._data.options import Options
from bnvar._data.preparing import Preparation
from bnvar._data.reading import Raw, read
from bnvar._data.record import Record, options_of
from bnvar._data.table import Table
from bnvar._display import Report
from bnvar._errors import DataError, warn

_ROLES = {"cluster", "time", "adjust"}


class Dataset(Report):
    """A checked table, whose columns are each discrete, continuous or ordinal.

    Text, boolean and categorical columns are discrete, as are whole numbers with at most 10 distinct values.

    Parameters
    ----------
    source : frame, array or path
        A pandas or Polars frame, a 2-D array, or a CSV, TSV (also gzipped), Excel, Parquet, SPSS or Stata
        file.
    discrete, continuous : list of labels
        Columns to read as that kind.
    drop : list of labels
        Columns to leave out.
    bins : int or dict
        Cut continuous columns at their quantiles into so many levels: one number for all, or one by column.
    missing : {"drop", "keep", "level", "error"}
        Drop the rows with gaps, learn from the cells that they have, make a gap a level, or refuse.
    sheet : str or int
        Which sheet of a workbook.
    decimal : {".", ","}
        Settles numbers such as 1,234.
    encoding : str
        Of a file that is not UTF-8, such as "cp1252".
    ordinal : bool or list of labels
        Columns of which only the order counts. True is all that have one: numbers, booleans, ordered
        categoricals, and customary answers such as "Agree". By default, those that an SPSS file declares
        ordinal.
    ordinal_as : {"ranks", "polychoric"}
        Learn from the normal scores of their ranks, or from the correlations of normal variables behind them.
    missing_codes : list or dict
        Values that stand for no answer, such as -999: in all columns, or by column.
    transpose : bool
        The variables are in the rows, with their names in the index or the first column.
    cluster : label
        The column that tells whose row it is. People are resampled whole, and the evidence is discounted.
    time : label
        The column of evenly spaced times. Each column gets copies such as "x (t-1)", which take no parents.
    lags : int
        How many such copies; by default one.
    adjust : list of labels
        Covariates, such as age or batch, to take out of the other columns by least squares.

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
        missing: str = "drop",
        sheet: str | int | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        ordinal: bool | Iterable[Hashable] | None = None,
        ordinal_as: str = "ranks",
        missing_codes: Iterable[Any] | Mapping[Hashable, Any] = (),
        transpose: bool = False,
        cluster: Hashable = None,
        time: Hashable = None,
        lags: int | None = None,
        adjust: Iterable[Hashable] = (),
    ) -> None:
        self._take(
            source,
            discrete=discrete,
            continuous=continuous,
            drop=drop,
            bins=bins,
            missing=None if missing == "drop" else missing,
            sheet=sheet,
            decimal=decimal,
            encoding=encoding,
            ordinal=ordinal,
            ordinal_as=ordinal_as,
            missing_codes=missing_codes,
            transpose=transpose,
            cluster=cluster,
            time=time,
            lags=lags,
            adjust=adjust,
        )
        for note in self.warnings:
            warn(note)

    def _take(self, source: Any, **given: Any) -> None:
        """All but the warnings. After an error, `_labels` and `summary` have what was found before it."""
        options, known = Options(**given), {}
        self.source: str | None = Path(source).name if isinstance(source, str | os.PathLike) else None
        self._made = Preparation(options)
        try:
            if not isinstance(source, Dataset):
                raw = read(source, options)
            elif source._raw is not None:
                raw, self._made = source._raw, Preparation(source._made.options.joined(options))
            else:
                raw, known = read(source.frame, options), dict(source.kinds.items())
            self._made.run(raw, known)
            self._finish()
        except DataError as error:
            if self.source is not None:
                error.source, error.args = self.source, (f"{self.source}: {error}",)
            raise
        # People, pasts, ranks and gaps do not show in the frame, so a Dataset of this one starts from the
        # source.
        made = self._made
        more = made.options.roles or any(column.ordinal or column.gaps for column in made.variables)
        self._raw: Raw | None = raw if more else None

    def _finish(self) -> None:
        if self._made.options.choose:
            self._made.choose()
        self._design, self._groups = self._made.design()
        variables = self._made.variables
        labels = pd.Index([column.label for column in variables], tupleize_cols=False)
        cells = {i: column.values for i, column in enumerate(variables)}
        self._frame = pd.DataFrame(cells, copy=False).set_axis(labels, axis=1)
        self.warnings: tuple[str, ...] = (*self._made.notes, *hints.about_order(variables))

    @property
    def _labels(self) -> list[Hashable]:
        """Of the source's columns."""
        return self._made.labels

    @property
    def _record(self) -> Record | None:
        return self._design.record

    @property
    def frame(self) -> pd.DataFrame:
        """The cleaned table: discrete columns as categoricals, continuous ones as floats.

        An ordinal column keeps its own values, unless it was adjusted.
        """
        return self._frame.copy(deep=False)

    @property
    def kinds(self) -> pd.Series:
        """For each column, "discrete", "continuous" or "ordinal"."""
        return pd.Series([column.kind for column in self._made.variables], self._frame.columns, name="kind")

    def correlation(self) -> pd.DataFrame:
        """The correlations of the continuous and ordinal columns, as a learner sees them.

        Ordinal columns give those of their normal scores, or polychoric ones. With gaps they are the
        estimates of maximum likelihood.

        >>> table = pd.DataFrame({"dose": [1.5, 2.5, 4.0, 80.0], "relief": [1, 2, 4, 3]})
        >>> Dataset(table, ordinal=True).correlation().round(2)
                dose  relief
        dose    1.00    0.78
        relief  0.78    1.00
        """
        from bnvar._data.correlations import correlations_of

        table = Table.of(self)
        labels = table.columns.named(table.columns.continuous)
        if len(labels) < 2:
            raise DataError(
                "Correlations need two columns that are continuous or ordinal. Name some in ordinal= or "
                "continuous=."
            )
        index = pd.Index(labels, tupleize_cols=False)
        return pd.DataFrame(correlations_of(table.arranged(labels), np.arange(len(table))), index, index)

    def summary(self) -> pd.DataFrame:
        """Each column of the source: its kind, levels or range, missing cells, and any note."""

        def row(column: Column) -> tuple[str, int, str, int, str]:
            values, levels, shown = column.values, 0, ""
            if isinstance(values, pd.Categorical):
                levels = len(values.categories)
                shown = ", ".join([*map(str, values.categories[:8]), *["…"] * (levels > 8)])
            elif values is not None:
                shown = " to ".join(map(_short, (np.fmin.reduce(values), np.fmax.reduce(values))))
            return column.kind, levels, shown, column.missing, column.note or "takes no parents" * column.past

        columns = self._made.columns
        labels = pd.Index([column.label for column in columns], tupleize_cols=False)
        return pd.DataFrame(map(row, columns), labels, ["kind", "levels", "values", "missing", "note"])

    def __len__(self) -> int:
        return len(self._frame)

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        return (
            f"Dataset of {len(self):,} rows and {self._frame.shape[1]:,} columns",
            self.summary(),
            self.warnings,
        )


def as_dataset(data: Any) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset(data)


def suited(data: Any, **options: Any) -> Dataset:
    """The Dataset with the choices that are safe to make for the user, where the options leave them open.

    Continuous columns and the items of scales are taken by their ranks, and rows with gaps are kept. A
    Dataset has settled its gaps already. `record.choices` says what was chosen.
    """
    if isinstance(data, Dataset) and not options:
        if data._made.options.choose:
            return data
        chosen = copy.copy(data)
        chosen._made = made = copy.copy(data._made)
        made.columns = [copy.copy(column) for column in made.columns]
        made.options = dataclasses.replace(made.options, missing=made.options.gaps, choose=True)
        chosen._finish()
        return chosen
    chosen = Dataset.__new__(Dataset)
    chosen._take(data, **options, choose=True)
    for note in chosen.warnings:
        warn(note)
    return chosen


def remade(data: Any, record: Record | None) -> Any:
    """The table of a saved run as it was then read, from the plain table or from its Dataset."""
    if not record or not (
        record["chosen"] or record["gaps"] or record["ranked"] or _ROLES & record["options"].keys()
    ):
        return data  # its cleaned frame would do as well, so the options may not fit it
    if isinstance(data, Dataset):
        return suited(data) if record["chosen"] else data
    options = options_of(record)
    return suited(data, **options) if record["chosen"] else Dataset(data, **options)


def _short(number: float) -> str:
    return f"{number:,.0f}" if 9999 <= abs(number) < 1e12 else f"{number:.4g}"
