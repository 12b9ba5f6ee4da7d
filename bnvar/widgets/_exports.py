"""What the dashboard lets the user take away."""

from __future__ import annotations

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np

from bnvar import Assessment, Comparison, Ensemble, GroupComparison
from bnvar._interface import SYMBOLS, graphml, mirrored, verdicts
from bnvar._layout import Kind
from bnvar.plot._captions import caption
from bnvar.plot._scenes import Scene, positions
from bnvar.widgets._choice import message_of
from bnvar.widgets._state import State


def network_graphml(state: State, scene: Scene, weighted: bool) -> bytes:
    """The nodes and edges that are drawn in the scene, by weight or by probability."""
    graph, edges = nx.empty_graph(scene.placed.nodes, nx.DiGraph), scene.edges
    for i in np.flatnonzero(~np.isin(edges["kind"], [Kind.MISSED, Kind.ABSENT])).tolist():
        (u, v), about = scene.pair(i), _attributes(state.shown, scene, i, weighted)
        back = dict(about) if weighted else about | {"direction": 1 - about["direction"]}
        if "marks" in edges and (marks := edges["marks"][i]):
            about["mark"], back["mark"] = SYMBOLS[[marks, mirrored(marks)]].tolist()
        if edges["arrow"][i] >= 0:
            graph.add_edge(u, v, **about)
        if edges["arrow"][i] <= 0:
            graph.add_edge(v, u, **back)
    nx.set_node_attributes(graph, dict(scene.groups), "group")
    words = f"Threshold {state.threshold:g}." if state.replicate is None else f"Replicate {state.replicate}."
    words = "The weights are those on the whole table." if weighted else words
    missed = "The true edges that were missed are left out." if Kind.FALSE in scene.legend else ""
    undirected = "An edge without a lone arrowhead is two opposite arcs."
    marks_key = [f"{entry}." for entry in scene.mark_legend]
    sentences = [*caption(state.shown), words, missed, scene.note, scene.key, *marks_key, undirected]
    graph.graph["description"] = " ".join(filter(None, sentences))
    return graphml(graph).content


def _attributes(result: Ensemble | Assessment, scene: Scene, i: int, weighted: bool) -> dict[str, Any]:
    value, kind = float(scene.edges["value"][i]), scene.edges["kind"][i]
    if weighted:
        return {"weight": value, "signed": bool(kind != Kind.UNSIGNED)}
    about = {"direction": float(scene.edges["direction"][i]), "probability": value}
    if isinstance(result, Assessment):
        [at], found = positions(result.ensemble, [scene.pair(i)]), verdicts(result)
        about |= {"q": float(found.q[at]), "trusted": bool(found.trusted[at])}
    if Kind.FALSE in scene.legend:
        about["false"] = bool(kind == Kind.FALSE)
    return about


def exported(result: Ensemble | Assessment, name: str, threshold: float | None) -> tuple[bytes, list[str]]:
    """The file of that name, and what `export` warns of."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        result.export(path := Path(folder, name), threshold)
        return path.read_bytes(), [
            message_of(one.message) for one in caught if isinstance(one.message, UserWarning)
        ]


def saved(result: Ensemble | Assessment | Comparison | GroupComparison) -> bytes:
    with TemporaryDirectory() as folder:
        result.save(path := Path(folder, "result.bnvar"))
        return path.read_bytes()
