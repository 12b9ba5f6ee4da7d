"""The one graph that an ensemble or an assessment stands for, and the table to read it on."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np

from bnvar._data import reread
from bnvar._data.table import Table
from bnvar._display import count
from bnvar._edges.contents import Contents
from bnvar._errors import DataError, listing, warn
from bnvar._graphs import Graph
from bnvar._labels import sort_key
from bnvar._models.imputation import completed
from bnvar._networks.network import BayesianNetwork
from bnvar._networks.orienting import covering_dag
from bnvar._results.consensus import Consensus
from bnvar._running.source import Source
from bnvar.learners._base import Learner


class Result(Protocol):
    """An ensemble or an assessment. A function whose first argument is `self` is a method of both."""

    @property
    def _contents(self) -> Contents: ...

    def _network(self, threshold: float | None, table: Table | None) -> Consensus: ...

    def _likely(self, table: Table | None) -> Consensus:
        """With every edge that cannot be taken as absent."""


def learner_of(contents: Contents) -> Learner:
    """One that the result does not hold is taken to assume the table's usual model."""
    return (contents.settings and contents.settings.learner) or Learner()


def read_as_run(contents: Contents, data: Any) -> Table:
    """The user's `data`, read as the run's table was, with the columns in the order of the nodes."""
    settings, nodes = contents.settings, contents.pairs.nodes
    if settings is not None:
        data = reread(data, settings._record, nodes, settings.fingerprint)
    table = Source.of(data).require_table()
    if lacking := [node for node in nodes if node not in table.columns.labels]:
        raise DataError(f"data lacks the columns {listing(lacking)}.", columns=lacking)
    return table.arranged(nodes)


def table_at_hand(contents: Contents, data: Any) -> Table | None:
    settings, own = contents.settings, contents.source
    if data is None:
        return own.table if own else None
    table = read_as_run(contents, data)
    if settings and not (own and own.model) and table.fingerprint() != settings.fingerprint:
        warn(
            "data is not the table that the network was learned from. If it should be, pass the same "
            "cells with the same Dataset options."
        )
    if settings and settings.learner:
        settings.learner._prepare(table.columns)
    return table


def required_table(contents: Contents, data: Any) -> Table:
    return Source(table_at_hand(contents, data)).require_table()


def fitted(contents: Contents, table: Table, dag: Graph) -> BayesianNetwork:
    model = learner_of(contents)._model(table.columns)
    return model.fit(completed(table, model), dag)


def as_dag(network: Consensus) -> Graph:
    """One that claims no independence that the network does not. It says so if that takes more edges."""
    nodes, graph = network.pairs.nodes, network.graph()
    dag = covering_dag(graph, np.array(sorted(range(graph.n), key=lambda i: sort_key(nodes[i]))))
    if added := [
        (nodes[code // dag.n], nodes[code % dag.n]) for code in np.setdiff1d(dag.pairs, graph.pairs)
    ]:
        warn(
            "No Bayesian network has just the independences of this graph, as with any that is not chordal. "
            f"So that it claims none that the graph does not, it has {count(len(added), 'more edge')}: "
            f"{listing(added, most=3)}.",
            UserWarning,
        )
    return dag
