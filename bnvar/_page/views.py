"""The networks of the page, as `View` in js/src/draw/explorer.ts has them."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

import numpy as np
import pandas as pd

from bnvar import Assessment, Ensemble
from bnvar import _interface as core
from bnvar._layout import Kind
from bnvar.plot import _scenes
from bnvar.plot._scenes import Placed, Scene

_OUTSIDE_WIDTH = 1.0


def listed(values: Any) -> list[float | None]:
    """For JSON, which has no NaN."""
    return [
        None if math.isnan(x) else int(x) if x.is_integer() else x
        for x in np.asarray(values, float).round(4).ravel().tolist()
    ]


def view(label: str, scene: Scene, **more: Any) -> dict[str, Any]:
    edges = {name: listed(column) for name, column in scene.edges.items() if name != "picked"}
    note = f"{scene.note} {scene.key}".strip()
    return scene.to_json() | {"label": label, "edges": edges, "note": note, **more}


def uncounted(scene: Scene) -> dict[Kind, str]:
    """The legend without its numbers, which a slider would outdate."""
    return {kind: words.partition(" (")[0] for kind, words in scene.legend.items()}


def remarks(scene: Scene) -> str:
    """The note without its count of edges."""
    return scene.note.partition(". ")[2]


def every_edge(
    result: Ensemble | Assessment, where: Placed, reported: pd.DataFrame, truth: Any = None
) -> Scene:
    """All that were seen, for the slider. Those that are `reported` have their weights, if it holds any."""
    pairs = list(zip(reported.source, reported.target, strict=True))
    scene = _scenes.network(result, where, 0, truth, selection=pairs)
    row = {frozenset(pair): i for i, pair in enumerate(pairs)}
    at = np.array([row.get(frozenset(scene.pair(i)), -1) for i in range(len(scene.edges["source"]))], int)
    edges, inside = scene.edges | {"reported": at >= 0}, at >= 0
    legend: dict[Kind, str] = {kind: words for kind, words in uncounted(scene).items() if kind != Kind.MISSED}
    key = "" if isinstance(result, Assessment) else _scenes.ARROWHEAD
    if isinstance(result, Assessment):
        del edges["direction"]  # the marks say what is known of that
        if not _scenes.has_arrowheads(edges["marks"]):
            del edges["marks"]
    if "weight" in reported and len(reported):
        largest = reported.weight.abs().max()
        style, legend = core.by_weight(reported.weight.to_numpy(), reported.signed.to_numpy(), largest)
        legend[Kind.UNTRUSTED] = "Not trusted" if isinstance(result, Assessment) else "Not in the network"
        edges["kind"] = np.where(inside, style["kind"][at], Kind.UNTRUSTED)
        edges["width"] = np.where(inside, style["width"][at].clip(0.8), _OUTSIDE_WIDTH)
        for name, column in {"weight": "weight", "weightLower": "lower", "weightUpper": "upper"}.items():
            edges[name] = np.where(inside, reported[column].to_numpy()[at], np.nan)
        key = f"{_scenes.width_key(largest)} {key}".strip()
    return dataclasses.replace(scene, edges=edges, legend=legend, key=key, note=remarks(scene))


def slider(result: Ensemble | Assessment) -> dict[str, Any]:
    """Where it starts, and for an assessment what is said at each hundredth."""
    if isinstance(result, Ensemble):
        return {"threshold": 0.5}
    shares = [core.fdr_text(result, threshold) for threshold in np.arange(101) / 100]
    return {"threshold": min(result.threshold, 1), "shares": shares}
