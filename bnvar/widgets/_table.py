"""A table as the dashboard holds it: read if possible, and otherwise with the reason why not."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from bnvar import examples
from bnvar._data import Dataset
from bnvar._data import dataset as datasets
from bnvar._errors import DataError, listing
from bnvar._running.source import Source
from bnvar.widgets import _notebook

EXAMPLE_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Table:
    """`origin` is what `Dataset` is given with these `options`."""

    origin: Any
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    example: str = ""
    uploaded: bool = False
    suited: bool = False  # read as `assess` would, where the options leave a choice
    model: Any = None
    truth: Any = None
    dataset: Dataset | None = None  # after an error, it holds what was found before it
    source: Source | None = None
    error: Exception | None = None

    @property
    def path(self) -> str | None:
        return os.fspath(self.origin) if isinstance(self.origin, str | os.PathLike) else None

    @property
    def labels(self) -> list[Hashable]:
        """The columns that options can name."""
        if isinstance(self.origin, Dataset):
            return [label for label in self.origin._labels if label in self.origin.frame]
        return list(getattr(self.dataset, "_labels", []))

    @property
    def ordinal(self) -> list[Hashable]:
        """The source's columns that are taken by their order."""
        kinds = {} if self.dataset is None or self.error else dict(self.dataset.kinds.items())
        return [label for label in self.labels if kinds.get(label) == "ordinal"]

    @property
    def lacking_for_truth(self) -> list[Hashable]:
        """The nodes of the true network that are not in use."""
        used = self.source.columns.labels if self.source else ()
        return [node for node in (() if self.truth is None else self.truth) if node not in used]

    @property
    def notes(self) -> list[str]:
        if self.source is None:
            return []
        lacking = self.lacking_for_truth
        aside = f"The true network is set aside, as it needs {listing(lacking)}."
        return [*[aside] * bool(lacking), *self.source.notes]

    def read(self, **options: Any) -> Table:
        dataset, source, error = None, None, None
        try:
            if isinstance(self.origin, Dataset) and not options:
                dataset = datasets.suited(self.origin) if self.suited else self.origin
            elif self.origin is not None:
                dataset = Dataset.__new__(Dataset)  # its warnings belong in the view
                dataset._take(self.origin, **options, choose=self.suited)
            source = Source.of(dataset, self.model)
        except (ValueError, OSError) as found:
            error = found
            if not hasattr(dataset, "_made"):  # the options were refused before the table was looked at
                dataset = self.dataset
        return dataclasses.replace(self, options=options, dataset=dataset, source=source, error=error)


@dataclass(frozen=True, eq=False)
class Opened:
    """A finished `Ensemble` or `Comparison` that is shown in place of a table, and the file it came from."""

    result: Any
    path: str | None = None
    uploaded: bool = False


def is_saved_result(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".bnvar")


def example(name: str, suited: bool = False) -> Table:
    frame = examples.sample(name, rows=EXAMPLE_ROWS, seed=0)
    return Table(frame, f"Example: {name}", example=name, suited=suited, truth=examples.network(name)).read()


def first_table(data: Any, model: Any = None, suited: bool = False) -> Table:
    """A faulty table is left for the user to correct in the Data view, if there is a user."""
    if data is None and model is None:
        return example("asia", suited)
    if isinstance(data, str | os.PathLike):
        table = Table(data, os.path.basename(data), model=model)  # noqa: PTH119
    else:
        name = "Simulated from the model" if data is None else "Your table"
        table = Table(data, name, model=model, truth=model)
    table = dataclasses.replace(table, suited=suited and model is None).read()
    if table.error and not (isinstance(table.error, DataError) and _notebook.attended()):
        raise table.error
    return table
