"""Scenes of networks whose edges are drawn by their weights."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from bnvar._edges.pairs import Edge
from bnvar._layout import Kind, Layout, place
from bnvar._results.group_preview import panels, shared_layout
from bnvar._results.groups import GroupComparison, permuted
from bnvar._results.weighted import Weighted, weighed
from bnvar._weights.permuted import LEVEL
from bnvar._weights.strokes import by_weight, drawn, pull
from bnvar.plot._scenes import Placed, Scene


def network(
    result: Weighted,
    threshold: float | None,
    data: Any = None,
    where: Placed | None = None,
    selection: Sequence[Edge] = (),
) -> Scene:
    table, edges, weights = weighed(result, threshold, data)
    nodes, (u, v), largest = table.columns.labels, edges.ends, np.abs(weights).max(initial=0)
    where = where or _placed(nodes, place(nodes, u, v, pull(np.abs(weights))))
    style, legend = by_weight(weights, edges.signed(table.columns), largest)
    columns = {"source": u, "target": v, "arrow": edges.arcs[u, v].astype(int) - edges.arcs[v, u]} | style
    return _scene(
        nodes, where, columns, legend, _widest(largest) if len(u) else "There is no edge.", selection
    )


def placed_groups(comparison: GroupComparison) -> Placed:
    return _placed(comparison.nodes, shared_layout(permuted(comparison)))


def groups(
    comparison: GroupComparison, where: Placed, selection: Sequence[Edge] = ()
) -> list[tuple[str, Scene]]:
    """The heading and scene of each group, and then of their difference."""
    every, largest = (
        panels(permuted(comparison)),
        np.abs(permuted(comparison).observed.weights).max(initial=0),
    )
    keys = [_widest(largest) if len(panel.edges["source"]) else "There is no edge." for panel in every]
    keys[-1] = f"A difference is in colour if its adjusted p ≤ {LEVEL}."
    if (sizes := permuted(comparison).observed.sizes).max() > 1.25 * sizes.min():
        keys[-1] += " A larger group shows more edges for its size alone."
    return [
        (panel.heading, _scene(comparison.nodes, where, panel.edges, panel.legend, key, selection))
        for panel, key in zip(every, keys, strict=True)
    ]


def _widest(largest: float) -> str:
    return f"Width shows the size of a weight, up to {largest:.2f}."


def _placed(nodes: Sequence[Hashable], layout: Layout) -> Placed:
    return Placed([nodes[i] for i in layout.shown], layout)


def _scene(
    nodes: Sequence[Hashable],
    where: Placed,
    columns: dict[str, np.ndarray],
    legend: dict[Kind, str],
    key: str,
    selection: Sequence[Edge],
) -> Scene:
    edges, wanted = drawn(where.layout, columns), set(map(frozenset, selection))
    ends = zip(edges["source"], edges["target"], strict=True)
    edges["picked"] = np.array([frozenset((where.nodes[u], where.nodes[v])) in wanted for u, v in ends], bool)
    note = ""
    if len(edges["source"]) < len(columns["source"]) or len(where.nodes) < len(nodes):
        note = (
            f"Only the {len(edges['source']):,} strongest edges, among {len(where.nodes):,} nodes, are drawn."
        )
    return Scene(where, edges, legend, note, key)
