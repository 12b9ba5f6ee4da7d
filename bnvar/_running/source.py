"""Where resamples come from: a table, a model, or both."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx

from bnvar._call import Call
from bnvar._data import as_dataset, ranked, table_of
from bnvar._data.dataset import all_ranked
from bnvar._data.table import Columns, Table
from bnvar._errors import listing, shareable
from bnvar._graphs import Graph
from bnvar._models.choosing import model_for
from bnvar._models.imputation import completed
from bnvar._networks.network import BayesianNetwork
from bnvar._networks.pgmpy import from_pgmpy
from bnvar._running.runner import learn_whole
from bnvar._running.surrogate import Surrogate, tallies
from bnvar.learners import HillClimb, Learner


@dataclass(eq=False)
class Source:
    table: Table | None
    model: BayesianNetwork | None = None  # one that the user gave
    notes: tuple[str, ...] = ()  # the Dataset's warnings, less the cells that they quote
    reading: Call | None = None  # of `Dataset`, on the user's own object
    ranks: bool = False  # whether measurements were then taken by their ranks, as in `assess`
    all_ranked: bool = False  # whether `assess` would rank nothing more
    given_model: Any = None
    curves: bool = False  # whether its surrogate model is additive

    @classmethod
    def of(cls, data: Any, model: Any = None, *, reading: Call | None = None, rank: bool = False) -> Source:
        """`reading` is how a Dataset was made, if that is known."""
        if data is None:
            if model is None:
                raise ValueError("data is None. Give a table, or a model to simulate from.")
            return cls(None, _network(model, None), given_model=model)
        plain = as_dataset(data)
        dataset = ranked(plain) if rank else plain
        table, notes = table_of(dataset), tuple(map(shareable, dataset.warnings))
        network, reading = None if model is None else _network(model, table), reading or Call("Dataset", data)
        return cls(table, network, notes, reading, dataset is not plain, all_ranked(dataset), model)

    @property
    def columns(self) -> Columns:
        return (self.model or self.require_table()).columns

    @property
    def rows(self) -> int | None:
        return None if self.table is None else self.table.cases

    @property
    def tallies(self) -> bool:
        """Whether its simulated tables come as frequencies."""
        return self.model is None and tallies(self.require_table())

    def require_table(self) -> Table:
        if self.table is None:
            raise ValueError("This needs the table, which a saved or simulated result lacks. Pass data=.")
        return self.table

    def for_learners(self, *learners: Learner) -> Source:
        """Its simulated tables follow curves if any of these does."""
        straight = all(learner._model(self.columns).straight for learner in learners)
        return self if straight or self.curves else self._curved

    @cached_property
    def _curved(self) -> Source:
        return replace(self, curves=True)

    @cached_property
    def finder(self) -> Learner:
        """Of the surrogate model. It is one for all learners, so that they stay paired."""
        return HillClimb(score="additive" if self.curves else "bic")._adapted(
            self.columns, self.require_table().cases
        )[0]

    @cached_property
    def surrogate(self) -> Surrogate:
        table = self.require_table()
        return Surrogate.fit(self.finder._model(table.columns), table, learn_whole(self.finder, table))

    @cached_property
    def fingerprint(self) -> str:
        if self.model is None:
            return self.require_table().fingerprint()
        columns = self.model.columns
        nodes = self.model.arranged([columns.labels[i] for i in columns.canonical]).to_json()
        return hashlib.sha256(json.dumps(nodes).encode()).hexdigest()

    def arranged(self, labels: Sequence[Hashable]) -> Source:
        if self.columns.labels == tuple(labels):
            return self
        table, model = self.table, self.model
        return replace(self, table=table and table.arranged(labels), model=model and model.arranged(labels))


def _network(model: Any, table: Table | None) -> BayesianNetwork:
    if not isinstance(model, nx.DiGraph) or not nx.is_directed_acyclic_graph(model):
        raise ValueError(f"model must be a pgmpy Bayesian network or a DAG to fit, not {model!r}.")
    labels = tuple(model.nodes) if table is None else table.columns.labels
    if extra := [node for node in model.nodes if node not in labels]:
        raise ValueError(f"model has the nodes {listing(extra)}, which the table lacks. Pass data=None.")
    if getattr(model, "cpds", None):
        if lacking := [label for label in labels if label not in model]:
            raise ValueError(f"model lacks the columns {listing(lacking)}. Drop them, or pass data=None.")
        return from_pgmpy(model).arranged(labels)
    if table is None:
        raise ValueError("model has no parameters. Fit it first, or pass the data to fit it on.")
    dag = Graph.of_networkx(model, {label: i for i, label in enumerate(labels)})
    return model_for(table.columns).fit(completed(table), dag)
