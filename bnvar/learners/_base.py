"""What all learners have in common."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from bnvar._checks import whole
from bnvar._data.table import Columns
from bnvar._errors import DataError
from bnvar._kernels.searches.codes import arc_codes
from bnvar.learners._criteria import describe
from bnvar.learners._knowledge import Arcs, Knowledge, as_arcs, as_tiers, refuse_contradictions
from bnvar.learners._resample import Resample

LEARNERS: dict[str, type[Learner]] = {}
"""The learners by short name, in the order of `bnvar.learners.__all__`."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Learner:
    """A way to learn a graph from a table.

    A subclass sets the three class attributes and writes `_search`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    kinds: ClassVar[tuple[str, ...]] = ("discrete", "continuous")
    _holds_gil: ClassVar[bool] = False

    def __post_init__(self) -> None:
        """Check the options."""

    def _set(self, option: str, value: object) -> None:
        object.__setattr__(self, option, value)

    def _options(self) -> dict[str, Any]:
        """Those that differ from their defaults, the learner's own before the knowledge."""
        shared = {field.name for field in dataclasses.fields(Directed)}
        fields = sorted(dataclasses.fields(self), key=lambda field: field.name in shared)
        return {f.name: getattr(self, f.name) for f in fields if getattr(self, f.name) != f.default}

    def __repr__(self) -> str:
        options = {k: list(v) if isinstance(v, tuple) else v for k, v in self._options().items()}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in options.items())})"

    @property
    def label(self) -> str:
        """The short name, with any options that differ from their defaults."""
        options = [
            v if isinstance(v, str) else k if isinstance(v, tuple) else f"{k}={v:g}"
            for k, v in self._options().items()
        ]
        return f"{self.name} ({', '.join(options)})" if options else self.name

    def _prepare(self, columns: Columns) -> Knowledge:
        """Refuse a table that this learner cannot take, and number the knowledge for one that it can."""
        if columns.kind not in self.kinds:
            only = "discrete" not in self.kinds
            fewer = "discrete" if only or 2 * columns.continuous.sum() > len(columns) else "continuous"
            clause, named = describe(columns, fewer)
            others = ", ".join(repr(name) for name, kind in LEARNERS.items() if columns.kind in kind.kinds)
            needs = "continuous columns" if only else "columns that are all discrete or all continuous"
            remedy = (
                "Or, if they hold numbers, name them in Dataset(continuous=)."
                if only
                else "Or cut the continuous columns into levels with Dataset(bins=)."
            )
            raise DataError(
                f"The learner {self.name!r} needs {needs}, but {clause}. Use one of {others}. {remedy}",
                columns=named,
            )
        return self._knowledge(columns)

    def _knowledge(self, columns: Columns) -> Knowledge:
        return Knowledge(len(columns))

    def _search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        """The boolean matrix of arcs, with the nodes in the resample's order."""
        raise NotImplementedError

    def _arcs(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        """The ascending codes of the arcs, with the nodes in the table's order."""
        return arc_codes(self._search(resample, knowledge), resample.order)


@dataclass(frozen=True, kw_only=True, repr=False)
class Directed(Learner):
    """A learner of Bayesian networks. No arc runs from a later tier to an earlier one."""

    max_parents: int | None = None
    required: Arcs = ()
    forbidden: Arcs = ()
    tiers: Sequence[Sequence[Hashable]] = ()

    def __post_init__(self) -> None:
        if self.max_parents is not None:
            self._set("max_parents", whole("max_parents", self.max_parents, least=0))
        self._set("required", as_arcs("required", self.required))
        self._set("forbidden", as_arcs("forbidden", self.forbidden))
        self._set("tiers", as_tiers(self.tiers))
        refuse_contradictions(self.required, self.forbidden, self.tiers, self.max_parents)

    def _knowledge(self, columns: Columns) -> Knowledge:
        return Knowledge.of(columns, self.required, self.forbidden, self.tiers, self.max_parents)


@dataclass(frozen=True, kw_only=True, repr=False)
class Undirected(Learner):
    """A learner of undirected networks. `required` and `forbidden` list pairs, either way round."""

    required: Arcs = ()
    forbidden: Arcs = ()

    def __post_init__(self) -> None:
        self._set("required", as_arcs("required", self.required))
        self._set("forbidden", as_arcs("forbidden", self.forbidden))
        banned = set(map(frozenset, self.forbidden))
        for u, v in self.required:
            if frozenset((u, v)) in banned:
                raise ValueError(
                    f"The edge {u!r} – {v!r} is both required and forbidden. Remove it from one list."
                )

    def _knowledge(self, columns: Columns) -> Knowledge:
        required, forbidden = (
            [*arcs, *((v, u) for u, v in arcs)] for arcs in (self.required, self.forbidden)
        )
        return Knowledge.of(columns, required, forbidden)
