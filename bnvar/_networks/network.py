"""A Bayesian network with its parameters, and the one way to draw rows from it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._data.table import Columns, Table
from bnvar._labels import from_json, to_json
from bnvar._networks.family import Family, usual_family


@dataclass(frozen=True, eq=False)
class BayesianNetwork:
    columns: Columns
    families: Sequence[Family]

    @classmethod
    def of(
        cls, columns: Columns, nodes: Iterable[tuple[Sequence[int], Sequence[int], Any]]
    ) -> BayesianNetwork:
        """From each node's discrete parents, continuous parents and parameters."""
        families = [
            usual_family(columns, v, continuous)(
                columns, v, tuple(discrete), tuple(continuous), np.array(parameters, float, order="C")
            )
            for v, (discrete, continuous, parameters) in enumerate(nodes)
        ]
        return cls(columns, families)

    def draw(self, size: int, random: np.random.Generator) -> Table:
        table = Table.blank(self.columns, size)
        raw = random.bit_generator.random_raw(-(-table.codes.size // 2))
        uniform = raw.view(np.uint32)[: table.codes.size].reshape(table.codes.shape)
        self.overwrite(table, uniform, random.standard_normal(table.values.shape[::-1]))
        return table

    def tally(self, size: int, random: np.random.Generator) -> Table:
        """So many cases of a discrete network, as frequencies. Each node splits the rows so far."""
        table = Table.blank(self.columns, 1).changed(weights=np.array([size]))
        for family in self._parents_first:
            assert table.weights is not None
            counts = random.multinomial(table.weights, family.law(table).T)
            rows, levels = counts.nonzero()
            table = table.take(rows).changed(weights=counts[rows, levels])
            table.cells(family.node)[:] = levels
        return table

    @cached_property
    def _parents_first(self) -> list[Family]:
        """In an order that does not depend on that of the columns."""
        place = self.columns.canonical.argsort().tolist()
        return [
            self.families[v] for v in nx.lexicographical_topological_sort(self.graph(), place.__getitem__)
        ]

    def overwrite(
        self, table: Table, uniform: np.ndarray, normal: np.ndarray, but: Set[Hashable] = frozenset()
    ) -> None:
        """Draw the columns anew, but for some, and for the cells that an experiment set.

        Each kind takes its random numbers in the canonical order.
        """
        noise, state = (uniform, normal), np.empty(len(table), np.uint32)
        for family, kind, line in self._steps:
            if but and self.columns.labels[family.node] in but:
                continue
            before = None if table.regimes is None else table.cells(family.node).copy()
            family.draw(table, noise[kind][line], state)
            if before is not None:
                np.copyto(table.cells(family.node), before, where=table.was_set([family.node]))

    @cached_property
    def _steps(self) -> list[tuple[Family, int, int]]:
        """Parents first: each family, whether it is continuous, and its line among that kind's numbers."""
        canonical, continuous = self.columns.canonical, self.columns.continuous
        lines = {
            v: i for kind in (False, True) for i, v in enumerate(canonical[continuous[canonical] == kind])
        }
        return [(self.families[v], int(continuous[v]), lines[v]) for v in self.order]

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        return self.draw(rows, np.random.default_rng(seed)).frame(slice(None), np.arange(len(self.columns)))

    def graph(self) -> nx.DiGraph:
        """On the nodes' numbers."""
        graph = nx.empty_graph(len(self.columns), nx.DiGraph)
        graph.add_edges_from((u, family.node) for family in self.families for u in family.parents)
        return graph

    @cached_property
    def order(self) -> list[int]:
        """Parents first."""
        return list(nx.topological_sort(self.graph()))

    def arranged(self, labels: Sequence[Any]) -> BayesianNetwork:
        """The same network with its nodes in this order."""
        new = {self.columns.labels.index(label): i for i, label in enumerate(labels)}
        columns = Columns(tuple(labels), [self.columns.categories[v] for v in new])
        old = [self.families[v] for v in new]
        nodes = (([new[u] for u in f.discrete], [new[u] for u in f.continuous], f.parameters) for f in old)
        return self.of(columns, nodes)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "node": to_json(label),
                "levels": None if levels is None else [to_json(level) for level in levels],
                "discrete_parents": list(family.discrete),
                "continuous_parents": list(family.continuous),
                "table": family.parameters.tolist(),
            }
            for label, levels, family in zip(
                self.columns.labels, self.columns.categories, self.families, strict=True
            )
        ]

    @classmethod
    def from_json(cls, nodes: list[dict[str, Any]]) -> BayesianNetwork:
        levels = [
            None if v["levels"] is None else pd.Index(map(from_json, v["levels"]), tupleize_cols=False)
            for v in nodes
        ]
        columns = Columns(tuple(from_json(v["node"]) for v in nodes), levels)
        network = cls.of(
            columns, ((v["discrete_parents"], v["continuous_parents"], v["table"]) for v in nodes)
        )
        for own, family in zip(columns.levels, network.families, strict=True):
            width = own * (len(family.continuous) + 1) or len(family.continuous) + 2
            if (
                family.parameters.shape != (family.size, width)
                or columns.levels[list(family.continuous)].any()
            ):
                raise ValueError("a table of the model does not match its parents")
        return network
