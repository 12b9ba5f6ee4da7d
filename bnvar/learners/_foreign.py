"""Learners that are not ours: any function of a DataFrame, and pgmpy's estimators."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import pandas as pd

from bnvar._data.table import Columns
from bnvar.learners._base import Learner
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample, require_frames


@dataclass(frozen=True, repr=False)
class Function(Learner):
    """The function gets the columns in the replicate's own order, the discrete ones as categoricals."""

    name, title, kinds, _holds_gil = "function", "Your learner", ("discrete", "continuous", "mixed"), True
    source: Any

    @property
    def label(self) -> str:
        return getattr(self.source, "__name__", type(self.source).__name__)

    def __repr__(self) -> str:
        return self.label

    def _prepare(self, columns: Columns) -> Knowledge:
        require_frames(columns)
        return super()._prepare(columns)

    def _graph(self, frame: pd.DataFrame) -> Any:
        return self.source(frame)

    def search(self, resample: Resample, knowledge: Knowledge) -> nx.Graph:
        graph = self._graph(resample.frame())
        if not isinstance(graph, nx.Graph):
            raise TypeError(f"A learner must return a networkx graph, not {type(graph).__name__}.")
        return graph


@dataclass(frozen=True, repr=False)
class Estimator(Function):
    name = "pgmpy"

    def __repr__(self) -> str:
        return " ".join(self.source.__repr__(N_CHAR_MAX=10**6).split())

    def plain_options(self) -> dict[str, Any] | None:
        """The estimator's parameters, unless one is an object, which may name columns."""
        options = self.source.get_params(deep=False)
        return options if all(isinstance(v, str | int | float | None) for v in options.values()) else None

    def _graph(self, frame: pd.DataFrame) -> Any:
        from sklearn.base import clone

        estimator = clone(self.source)
        quiet = {"show_progress": False, "n_jobs": 1}  # it is the replicates that run in parallel
        estimator.set_params(**{k: v for k, v in quiet.items() if k in estimator.get_params(deep=False)})
        if self.plain_options() is None:
            return estimator.fit(frame).causal_graph_
        labels = {_Alias(f"node{i}"): label for i, label in enumerate(frame.columns)}
        found = estimator.fit(_Aliased(frame.set_axis(pd.Index(labels, dtype=object), axis=1))).causal_graph_
        return nx.DiGraph([(labels[_Alias(u)], labels[_Alias(v)]) for u, v in found.edges()])


class _Alias(str):
    """pgmpy breaks ties by the order of sets of labels, and puts labels in formulas that it evaluates.

    So it is given names that are safe, and whose hashes are the same in every process.
    """

    def __hash__(self) -> int:
        return int(self[4:])


class _Aliased(pd.DataFrame):
    """Finds a column by its alias as plain text, which is how a formula asks for it."""

    @property
    def _constructor(self) -> Callable[..., _Aliased]:
        return _Aliased

    def __getitem__(self, key: Hashable) -> Any:
        plain = type(key) is str and key.startswith("node") and key[4:].isdigit()
        return super().__getitem__(_Alias(key) if plain else key)
