"""The network and the matrix as data in a cell's output, which js/src/draw/stored.ts draws."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from bnvar import Assessment, Ensemble
from bnvar._bundles import bundle
from bnvar._interface import Edge, contents, true_edges
from bnvar._page import views
from bnvar.plot._scenes import Scene
from bnvar.widgets._state import State

VIEWS = "application/vnd.bnvar.views.v1"  # text, since a notebook gives each number of a JSON type a line
SCRIPT = "application/javascript"


def keys(ensemble: Ensemble, edges: Iterable[Edge]) -> list[int]:
    numbers = contents(ensemble).pairs.numbers
    ends = (sorted((numbers[u], numbers[v])) for u, v in edges)
    return [low * len(numbers) + high for low, high in ends]


def network(state: State, label: str, scene: Scene, truth: Any = None) -> dict[str, Any]:
    ensemble = state.ensemble
    more = {"key": np.array(keys(ensemble, map(scene.pair, range(len(scene.edges["source"])))))}
    if truth is not None:
        true = contents(ensemble).pairs.edges(np.flatnonzero(true_edges(ensemble, truth)))
        more["real"] = np.isin(more["key"], keys(ensemble, true))
    return views.view(label, dataclasses.replace(scene, edges=scene.edges | more))


def sliding(state: State, scene: Scene, truth: Any) -> dict[str, Any]:
    """From the scene at the threshold 0. The browser counts what the slider leaves."""
    bare = dataclasses.replace(scene, legend=views.uncounted(scene), note=views.remarks(scene))
    shares = views.slider(state.shown) if isinstance(state.shown, Assessment) else {}
    start = {"threshold": state.threshold, "counted": True}
    return network(state, "By probability", bare, truth) | shares | start


def outputs(linked: Sequence[dict[str, Any]], pictured: bool) -> dict[str, str]:
    """For the extension, and for an exported page. `pictured` keeps the picture beside them."""
    stored = json.dumps({"linked": linked, "pictured": pictured}, separators=(",", ":"), allow_nan=False)
    given = f"{stored}, {json.dumps(bundle('stored.css'))}".replace("<", "\\u003c")  # it stands in a <script>
    return {VIEWS: stored, SCRIPT: f"((stored, styles) => {{{bundle('exported.js')}}})({given});"}
