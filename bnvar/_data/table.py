"""A table as arrays."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from bnvar._data.clusters import Clusters
from bnvar._labels import sort_key
from bnvar._stats.weighted import kish_size, part, systematic

MISSING = 0xFFFF
RESAMPLED = "bnvar.resampled"  # in the `attrs` of a frame whose rows may repeat, or come in clusters
FEWEST_FREE = 5  # rows in which a node was not set, to learn anything of its parents
_FEW_MISSING = 0.1  # of any one column
_T = TypeVar("_T")


@dataclass(frozen=True)
class Design:
    """By label, so that it holds for the columns in any order."""

    compositions: tuple[tuple[Hashable, ...], ...] = ()  # sets of columns that sum to a constant
    ranked: frozenset[Hashable] = frozenset()  # these hold normal scores
    answers: Mapping[Hashable, Any] = field(default_factory=dict)  # of those, as an ascending index
    steps: Mapping[Hashable, Sequence[Any]] = field(default_factory=dict)  # discrete levels, in their order
    polychoric: bool = False
    past: frozenset[Hashable] = frozenset()  # these take no parents
    lags: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)  # each column's own past
    spent: int = 0  # the parameters that adjusting took from each column
    residuals: frozenset[Hashable] = frozenset()  # it left these without units of their own
    scored: frozenset[Hashable] = frozenset()  # of those, the residuals of normal scores
    information: Mapping[Hashable, float] = field(default_factory=dict)  # the share that was not imputed
    experiments: tuple[frozenset[Hashable], ...] = ()  # the columns that are set in each regime
    sampled: bool = False  # the rows have sampling weights
    made_up: bool = False  # the rows only stand for a matrix of correlations
    record: dict[str, Any] | None = None  # see record.py


class Columns:
    """What is fixed once for a whole run: the labels, and the levels of each column (None if continuous)."""

    def __init__(
        self, labels: tuple[Hashable, ...], categories: list[pd.Index | None], design: Design | None = None
    ) -> None:
        self.labels, self.categories, self.design = labels, categories, design or Design()
        self.levels = np.array([0 if c is None else len(c) for c in categories], np.int64)
        self.continuous = self.levels == 0
        self.kind = "continuous" if not self.levels.any() else "discrete" if self.levels.all() else "mixed"
        # Each column's position among those of its kind.
        self.place = np.where(self.continuous, self.continuous.cumsum(), (~self.continuous).cumsum()) - 1
        self.first_level = np.append(0, self.levels.cumsum())
        # Whatever is random starts from this order, so that the order of the columns changes nothing.
        self.canonical = np.array(sorted(range(len(labels)), key=lambda i: sort_key(labels[i])), np.int64)
        self.hubs: np.ndarray | None = None  # see Table.sort_keys

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def regimes(self) -> np.ndarray:
        """Regime × column: whether it is set."""
        found = [[label in regime for label in self.labels] for regime in self.design.experiments]
        return np.array(found, bool).reshape(-1, len(self))

    @cached_property
    def targets(self) -> np.ndarray:
        """A number for each column. Those that are set in the same regimes share one."""
        return np.unique(self.regimes.T, axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def ranks(self) -> list[np.ndarray | None]:
        """Of each column's levels, if they have an order or are only two."""
        found: list[np.ndarray | None] = []
        for label, levels in zip(self.labels, self.categories, strict=True):
            steps = list(self.design.steps.get(label, ()))
            if levels is not None and set(levels) <= set(steps):
                found.append(np.array([steps.index(level) for level in levels]))
            else:
                found.append(np.arange(2) if levels is not None and len(levels) == 2 else None)
        return found

    def named(self, chosen: np.ndarray) -> list[Hashable]:
        return [self.labels[i] for i in np.flatnonzero(chosen)]


@dataclass(eq=False, kw_only=True)
class Table:
    """`blank` makes one. Every other is derived by `changed`, and so keeps what is known of the rows."""

    columns: Columns
    codes: np.ndarray  # discrete column × row; MISSING for a missing cell
    values: np.ndarray  # row × continuous column; NaN for a missing cell
    clusters: Clusters | None = None
    weights: np.ndarray | None = None  # integers are frequencies, and floats are sampling weights of mean 1
    regimes: np.ndarray | None = None  # each row's number among the design's experiments
    effects: np.ndarray | None = None  # once imputed, the design effects that its missing values gave it

    @classmethod
    def blank(cls, columns: Columns, rows: int) -> Table:
        """Its cells are yet to be written."""
        discrete = np.count_nonzero(columns.levels)
        codes, values = np.empty((discrete, rows), np.uint16), np.empty((rows, len(columns) - discrete))
        return cls(columns=columns, codes=codes, values=values)

    def changed(self, **parts: Any) -> Table:
        """With these parts in place of its own, and nothing cached."""
        return replace(self, **parts)

    def __len__(self) -> int:
        return len(self.values)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.changed())

    def cells(self, i: int) -> np.ndarray:
        """A view of column i: its codes or its values."""
        place = self.columns.place[i]
        return self.values[:, place] if self.columns.continuous[i] else self.codes[place]

    def take(self, rows: np.ndarray) -> Table:
        cells = {"codes": self.codes.take(rows, axis=1), "values": self.values[rows]}
        clusters = None if self.clusters is None else self.clusters.take(rows)
        weights, regimes = part(self.weights, rows), part(self.regimes, rows)
        return self.changed(**cells, clusters=clusters, weights=weights, regimes=regimes)

    def was_set(self, nodes: Sequence[int] | np.ndarray) -> np.ndarray:
        """For each row, whether an experiment set any of these columns."""
        if self.regimes is None:
            return np.zeros(len(self), bool)
        return np.any(self.columns.regimes[:, nodes], axis=1).take(self.regimes)

    def where_free(self, node: int) -> Table:
        """The rows to fit a node's family on. One that is hardly ever free is fitted as it was set."""
        if self.regimes is None or (free := ~self.was_set([node])).sum() < FEWEST_FREE:
            return self
        return self.take(np.flatnonzero(free)).changed(regimes=None)

    @property
    def tallied(self) -> bool:
        """Whether each row stands for so many cases. Such a table has no missing value and no clusters."""
        return self.weights is not None and self.weights.dtype.kind == "i"

    @property
    def cases(self) -> int:
        return int(self.weights.sum()) if self.weights is not None and self.tallied else len(self)

    def worth(self, rows: np.ndarray | slice = slice(None)) -> tuple[int, np.ndarray | None]:
        """How many cases of equal weight these rows are worth, and any weights, which add up to that."""
        if self.weights is None:
            return len(self.values[rows] if isinstance(rows, slice) else rows), None
        own = self.weights[rows]
        size = int(own.sum()) if self.tallied else max(round(kish_size(own)), 2)
        return size, own * (size / own.sum())

    def unweighted(self, most: int) -> Table:
        """Rows in proportion to their weights: as many as they are worth, up to a limit."""
        if self.weights is None:
            return self
        return self.take(systematic(self.weights, min(self.worth()[0], most))).changed(weights=None)

    def draw(self, size: int, random: np.random.Generator, *, replace: bool) -> Rows:
        """So many cases. People and blocks are drawn whole, and then `size` holds only on average."""
        if self.weights is not None and self.tallied:
            if replace:
                return self.recounted(random.multinomial(size, self.weights / self.cases))
            return self.recounted(random.multivariate_hypergeometric(self.weights, size))
        clusters = self.clusters
        units, count = (len(self), size) if clusters is None else (len(clusters), clusters.count_for(size))
        drawn = random.integers(units, size=count) if replace else random.choice(units, count, replace=False)
        return self, drawn if clusters is None else clusters.rows_of(drawn)

    def draw_one_of_two(self, size: int, random: np.random.Generator, second: bool) -> Rows:
        """From the same random numbers, the two share no case, person or block."""
        if self.weights is not None and self.tallied:
            first = random.multivariate_hypergeometric(self.weights, size)
            rest = self.weights - first
            return self.recounted(random.multivariate_hypergeometric(rest, size) if second else first)
        clusters = self.clusters
        units, count = (len(self), size) if clusters is None else (len(clusters), clusters.count_for(size))
        drawn = random.choice(units, 2 * count, replace=False).reshape(2, count)[int(second)]
        return self, drawn if clusters is None else clusters.rows_of(drawn)

    def recounted(self, frequencies: np.ndarray) -> Rows:
        """With other frequencies for the same cells."""
        found = self.changed(weights=frequencies)
        vars(found).update(original=self.original, scaled=self.scaled, has_missing=False)
        return found, np.flatnonzero(frequencies)

    def shuffled(self, rows: np.ndarray) -> Table:
        """Each column with the cells of other rows, which are column × row."""
        from bnvar._kernels.shuffling import gather

        found = self.changed(codes=np.empty_like(self.codes), values=np.empty_like(self.values))
        if self.codes.size:
            gather(self.codes, np.flatnonzero(self.columns.levels), rows, found.codes)
        if self.values.size:
            gather(self.values.T, np.flatnonzero(self.columns.continuous), rows, found.values.T)
        vars(found)["shuffle"] = self, rows
        return found

    @property
    def shuffle(self) -> tuple[Table, np.ndarray] | None:
        """The table that this one is a shuffle of, and the rows of that which each column has."""
        return vars(self).get("shuffle")

    @property
    def original(self) -> Table:
        """The table that this one recounts, which remembers what depends on the cells alone."""
        return vars(self).get("original", self)

    @cached_property
    def has_missing(self) -> bool:
        return bool(self.codes.max(initial=0) == MISSING or np.isnan(self.values).any())

    @cached_property
    def nearly_complete(self) -> bool:
        """Whether so little is missing that the way in which it is imputed hardly matters."""
        return not self.has_missing or most_missing(self) <= _FEW_MISSING * len(self)

    def missing(self) -> np.ndarray:
        """Row × column."""
        found = np.empty((len(self), len(self.columns)), bool)
        found[:, self.columns.continuous] = np.isnan(self.values)
        found[:, ~self.columns.continuous] = self.codes.T == MISSING
        return found

    def arranged(self, labels: Sequence[Hashable]) -> Table:
        """These columns, in this order."""
        index = {label: i for i, label in enumerate(self.columns.labels)}
        chosen = np.array([index[label] for label in labels])
        place, continuous = self.columns.place[chosen], self.columns.continuous[chosen]
        columns = Columns(tuple(labels), [self.columns.categories[i] for i in chosen], self.columns.design)
        codes, values = self.codes[place[~continuous]], self.values.take(place[continuous], axis=1)
        effects = None if self.effects is None else self.effects[np.ix_(chosen, chosen)]
        return self.changed(columns=columns, codes=codes, values=values, effects=effects)

    @cached_property
    def scaled(self) -> np.ndarray:
        """The continuous columns brought into [−1, 1], so that no product overflows."""
        moved = self.values - _centres(self.values)
        return np.divide(moved, _reach(moved), out=moved)

    @property
    def reach(self) -> np.ndarray:
        """What `scaled` divides each column by."""
        return _reach(self.values - _centres(self.values))

    @cached_property
    def rows_as_bits(self) -> np.ndarray:
        from bnvar._kernels.criteria.packing import one_hot

        return one_hot(self.codes, self.columns.first_level)

    @cached_property
    def sort_keys(self) -> np.ndarray:
        """A key that puts like rows together. In that order a configuration fills few words of a bit set.

        It changes no count, so the hubs of the first table serve for all that are simulated like it.
        """
        from bnvar._kernels.criteria.packing import hubs, sort_keys

        if self.columns.hubs is None:
            self.columns.hubs = hubs(self.codes[:, :: -(-len(self) // 200)], self.columns.first_level)
        return sort_keys(self.codes, self.columns.hubs, self.columns.levels)

    def frame(self, rows: np.ndarray | slice, order: np.ndarray) -> pd.DataFrame:
        columns = {}
        for i in order:
            cells, levels = self.cells(i)[rows], self.columns.categories[i]
            if levels is not None:
                codes = np.where(cells == MISSING, -1, cells.astype(int))
                cells = pd.Categorical.from_codes(codes, levels, validate=False)
            columns[self.columns.labels[i]] = cells
        return frame_of(columns)

    def fingerprint(self) -> str:
        """A hash of the labels and cells that does not depend on the order of the columns."""
        digest, design = hashlib.sha256(), self.columns.design
        for i in self.columns.canonical:
            label, levels, cells = self.columns.labels[i], self.columns.categories[i], self.cells(i)
            names = None if levels is None else [str(level) for level in levels]
            digest.update(repr((sort_key(label), names)).encode())
            if levels is not None:
                digest.update(cells.astype("<u2").tobytes())
                continue
            if design.spent or design.made_up or label in design.ranked or label in design.information:
                # Their last digits depend on the processor.
                cells = (cells / np.nanmax(np.abs(cells))).round(6) + 0.0
            if self.has_missing:  # NaN has many spellings
                cells = np.where(np.isnan(cells), np.inf, cells)
            digest.update(cells.astype("<f8").tobytes())
        if design.polychoric or design.past or design.spent:
            past = sorted(map(sort_key, design.past))
            digest.update(repr((design.polychoric, past, design.spent)).encode())
        if self.clusters is not None:
            digest.update(self.clusters.units.astype("<i8").tobytes())
        if self.weights is not None:
            digest.update(self.weights.round(6).astype("<f8").tobytes())
        if self.regimes is not None:
            digest.update(self.columns.regimes[:, self.columns.canonical][self.regimes].tobytes())
        return digest.hexdigest()


Rows = tuple[Table, np.ndarray]
"""A table, and the numbers of some of its rows."""


def remembered(function: Callable[..., _T]) -> Callable[..., _T]:
    """Work out a function of a table once. A second argument is a flag, which if set has cut the work short.

    Unlike `cached_property` in Python 3.11, this holds no lock that threads with other tables would wait for.
    """

    @wraps(function)
    def recalled(table: Table, *stop: np.ndarray) -> _T:
        known = vars(table).setdefault("_remembered", {})
        if function in known:
            return known[function]
        found = function(table, *stop)
        if not any(flag[0] for flag in stop):
            known[function] = found
        return found

    return recalled


@remembered
def most_missing(table: Table) -> int:
    """The number of cells that the emptiest column lacks."""
    return int(table.missing().sum(axis=0).max())


def frame_of(columns: Mapping[Hashable, Any], *, copy: bool = True) -> pd.DataFrame:
    """Labels that are tuples stay labels, where pandas would make them a MultiIndex."""
    labels = pd.Index(list(columns), tupleize_cols=False)
    return pd.DataFrame(dict(enumerate(columns.values())), copy=copy).set_axis(labels, axis=1)


def _centres(values: np.ndarray) -> np.ndarray:
    """A typical cell of each column, to measure the others from. An outlier would round them all away.

    It is the first cell, unless that lies far outside the bulk of the column; then it is the median.
    """
    some = np.sort(values[:: max(len(values) // 100, 1)], axis=0)
    places = np.outer([0.1, 0.5, 0.9], (~np.isnan(some)).sum(axis=0) - 1).round().astype(int)
    low, median, high = np.take_along_axis(some, places, axis=0)
    typical = np.abs(values[0] - median) / 100 <= high - low
    return np.nan_to_num(np.where(typical, values[0], median))


def _reach(moved: np.ndarray) -> np.ndarray:
    reach = np.fmax.reduce(np.abs(moved), axis=0)
    return np.where(reach > 0, reach, 1)
