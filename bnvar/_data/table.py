"""A table as arrays."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bnvar._data.dataset import Dataset
from bnvar._data.design import PLAIN, Design
from bnvar._data.wild import centres
from bnvar._labels import sort_key


class Columns:
    """What is fixed once for a whole run: the labels, and the levels of each column (None if continuous)."""

    def __init__(
        self, labels: tuple[Hashable, ...], categories: list[pd.Index | None], design: Design = PLAIN
    ) -> None:
        self.labels, self.categories, self.design = labels, categories, design
        self.levels = np.array([0 if c is None else len(c) for c in categories], np.int64)
        self.continuous = self.levels == 0
        self.kind = (
            "continuous" if self.continuous.all() else "mixed" if self.continuous.any() else "discrete"
        )
        # Each column's position among those of its kind.
        self.place = np.where(self.continuous, self.continuous.cumsum(), (~self.continuous).cumsum()) - 1
        self.first_level = np.append(0, self.levels.cumsum())
        # Whatever is random starts from this order, so that the order of the columns changes nothing.
        self.canonical = np.array(sorted(range(len(labels)), key=lambda i: sort_key(labels[i])), np.int64)
        self.hubs: np.ndarray | None = None  # see Table.likeness

    def __len__(self) -> int:
        return len(self.labels)

    def named(self, chosen: np.ndarray) -> list[Hashable]:
        return [self.labels[i] for i in np.flatnonzero(chosen)]


@dataclass(eq=False)
class Table:
    columns: Columns
    codes: np.ndarray  # discrete column × row
    values: np.ndarray  # row × continuous column

    @classmethod
    def of(cls, data: Dataset) -> Table:
        categories = [
            cells.categories if isinstance(cells, pd.Categorical) else None for cells in data._cells
        ]
        columns = Columns(tuple(data._frame.columns), categories, Design(compositions=data._compositions))
        codes = np.empty((np.count_nonzero(columns.levels), len(data)), np.uint16)
        values = np.empty((len(data), len(columns) - len(codes)))
        for cells, place in zip(data._cells, columns.place, strict=True):
            if isinstance(cells, pd.Categorical):
                codes[place] = cells.codes
            else:
                values[:, place] = cells
        return cls(columns, codes, values)

    def __len__(self) -> int:
        return len(self.values)

    def __reduce__(self) -> tuple[type[Table], tuple[Columns, np.ndarray, np.ndarray]]:
        return Table, (self.columns, self.codes, self.values)  # without the cached arrays

    def arranged(self, labels: Sequence[Hashable]) -> Table:
        """These columns, in this order."""
        index = {label: i for i, label in enumerate(self.columns.labels)}
        chosen = np.array([index[label] for label in labels])
        place, continuous = self.columns.place[chosen], self.columns.continuous[chosen]
        columns = Columns(tuple(labels), [self.columns.categories[i] for i in chosen], self.columns.design)
        return Table(columns, self.codes[place[~continuous]], self.values.take(place[continuous], axis=1))

    @cached_property
    def scaled(self) -> np.ndarray:
        """The continuous columns brought into [−1, 1], so that no product overflows."""
        moved = self.values - centres(self.values)
        return np.divide(moved, _reach(moved), out=moved)

    @property
    def reach(self) -> np.ndarray:
        """What `scaled` divides each column by."""
        return _reach(self.values - centres(self.values))

    @cached_property
    def rows_as_bits(self) -> np.ndarray:
        from bnvar._kernels.criteria.packing import one_hot

        return one_hot(self.codes, self.columns.first_level)

    @cached_property
    def likeness(self) -> np.ndarray:
        """A key that puts like rows together. In that order a configuration fills few words of a bit set.

        It changes no count, so the hubs of the first table serve for all that are simulated like it.
        """
        from bnvar._kernels.criteria.packing import sort_keys

        if self.columns.hubs is None:
            self.columns.hubs = _hubs(self.codes[:, :: -(-len(self) // 200)], self.columns.first_level)
        found = np.zeros(len(self), np.uint16)
        sort_keys(self.codes, self.columns.hubs, self.columns.levels, found)
        return found

    def frame(self, rows: np.ndarray | slice, order: np.ndarray) -> pd.DataFrame:
        def column(i: int) -> object:
            levels, place = self.columns.categories[i], self.columns.place[i]
            if levels is None:
                return self.values[rows, place]
            return pd.Categorical.from_codes(self.codes[place, rows], levels, validate=False)

        labels = pd.Index([self.columns.labels[i] for i in order], tupleize_cols=False)
        return pd.DataFrame({j: column(i) for j, i in enumerate(order)}).set_axis(labels, axis=1)

    def fingerprint(self) -> str:
        """A hash of the labels and cells that does not depend on the order of the columns."""
        digest = hashlib.sha256()
        for i in self.columns.canonical:
            levels, place = self.columns.categories[i], self.columns.place[i]
            names = None if levels is None else [str(level) for level in levels]
            digest.update(repr((sort_key(self.columns.labels[i]), names)).encode())
            cells = self.values[:, place].astype("<f8") if levels is None else self.codes[place].astype("<u2")
            digest.update(cells.tobytes())
        return digest.hexdigest()


def _reach(moved: np.ndarray) -> np.ndarray:
    reach = np.fmax.reduce(np.abs(moved), axis=0)
    return np.where(reach > 0, reach, 1)


def _hubs(codes: np.ndarray, first_level: np.ndarray) -> np.ndarray:
    """The columns, from those whose levels covary most with all the others."""
    x = np.zeros((codes.shape[1], first_level[-1]), np.float32)
    x[np.arange(len(x)), codes + first_level[:-1, None]] = 1
    x -= x.mean(axis=0)
    shared, own = (np.add.reduceat(one.sum(axis=0), first_level[:-1]) for one in (x @ x.T @ x * x, x * x))
    return np.argsort(-shared / (own + 1))
