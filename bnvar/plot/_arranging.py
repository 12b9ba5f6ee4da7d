"""Where the user wants the nodes: at positions or in rows, in colours, and without the isolated ones."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from bnvar._checks import grouping, require_nodes
from bnvar._display import count
from bnvar._errors import listing
from bnvar._interface import Communities, as_tiers
from bnvar._layout import Layout, bends
from bnvar.plot._palette import SERIES
from bnvar.plot._scenes import Placed, Scene

_APART = np.array([16.0, 16.0])  # between two labels
_ROW = 65.0


def at_positions(where: Placed, positions: Any) -> Placed:
    """In any units, with y running up. They are scaled alike in x and y, to about the size of `where`."""
    if not isinstance(positions, Mapping):
        raise ValueError(f"positions must be a dict from nodes to (x, y), not {type(positions).__name__}.")
    if lacking := [node for node in where.nodes if node not in positions]:
        raise ValueError(f"positions lacks {listing(lacking)}. Give each node that is drawn its (x, y).")
    try:
        points = np.array([positions[node] for node in where.nodes], float).reshape(len(where.nodes), 2)
    except (TypeError, ValueError):
        points = np.full((1, 2), np.nan)
    if not np.isfinite(points).all():
        raise ValueError("Each of positions must be two finite numbers, (x, y).")
    points, sizes = points * (1, -1), where.layout.sizes
    scale = np.hypot(*np.ptp(where.layout.centres, axis=0)) / (np.hypot(*np.ptp(points, axis=0)) or 1)
    return _moved(where, points * np.clip(_least_scale(points, sizes + 4), scale, 3 * scale))


def as_before(where: Placed, centres: Mapping[Hashable, Any]) -> Placed:
    """Each node at the centre that it had, and those that had none in rows beneath."""
    known = np.array(list(centres.values()))
    (left, _), (right, bottom) = known.min(axis=0), known.max(axis=0)
    step = where.layout.sizes.max(axis=0) + 2 * _APART
    across = int((right - left) // step[0]) + 1
    free = ((left, bottom) + step * (i % across, 1 + i // across) for i in itertools.count())
    return _moved(where, np.array([centres[v] if v in centres else next(free) for v in where.nodes], float))


def spread(where: Placed, size: tuple[float, float]) -> Placed:
    """With longer edges, if the layout is smaller than this."""
    centres = where.layout.centres
    return _moved(where, centres * np.clip((size / np.ptp(centres, axis=0).clip(1)).min(), 1, 2))


def tightened(scene: Scene, width: float) -> Scene:
    """With shorter edges, as far as there is room, so that the labels are legible in a narrow figure."""
    centres, sizes = scene.placed.layout.centres, scene.placed.layout.sizes
    wanted = (width - sizes[:, 0].max()) / (np.ptp(centres[:, 0]) or 1)
    if (scale := max(wanted, _least_scale(centres, sizes + _APART))) >= 1:
        return scene
    return placed_anew(scene, _moved(scene.placed, scale * centres))


def _least_scale(points: np.ndarray, sizes: np.ndarray) -> float:
    """At which no two boxes of these sizes overlap."""
    i, j = np.triu_indices(len(points), 1)
    return ((sizes[i] + sizes[j]) / 2 / np.abs(points[i] - points[j]).clip(1e-150)).min(axis=1).max(initial=0)


def in_rows(scene: Scene, tiers: Any) -> Placed:
    """The first tier on top, and the nodes in no tier at the bottom. Each is near those it is joined to."""
    where, sizes = scene.placed, scene.placed.layout.sizes
    listed = as_tiers(tiers)
    tier = {node: t for t, nodes in enumerate(listed) for node in nodes}
    row = np.unique([tier.get(node, len(listed)) for node in where.nodes], return_inverse=True)[1]
    members = [np.flatnonzero(row == r) for r in range(row.max() + 1)]
    width = max(260.0, *((sizes[own, 0] + 2 * _APART[0]).sum() for own in members))
    joined = 0.3 * np.eye(len(row))  # a node without edges stays where it is
    joined[scene.edges["source"], scene.edges["target"]] = 1
    joined = np.maximum(joined, joined.T)
    x = where.layout.centres[:, 0] - where.layout.centres[:, 0].min()
    for own in (members + members[::-1]) * 4:
        ordered = own[np.argsort(joined[own] @ x / joined[own].sum(axis=1), kind="stable")]
        cells = sizes[ordered, 0] + (width - sizes[own, 0].sum()) / len(own)
        x[ordered] = cells.cumsum() - cells / 2
    step = max(_ROW, 0.45 * width / len(members), 2 * sizes[:, 1].max())
    return _moved(where, np.column_stack([x, step * row]))


def _moved(where: Placed, centres: np.ndarray) -> Placed:
    return Placed(where.nodes, dataclasses.replace(where.layout, centres=centres))


def placed_anew(scene: Scene, where: Placed) -> Scene:
    bend = bends(where.layout, scene.edges["source"], scene.edges["target"])
    return dataclasses.replace(scene, placed=where, edges=scene.edges | {"bend": bend})


def without_isolated(scene: Scene, like: Scene | None = None) -> Scene:
    """Without the nodes that have no edge in it, or in `like`. If that has no edge at all, all stay."""
    layout, ends = scene.placed.layout, ("source", "target")
    kept = np.unique([(like or scene).edges[end] for end in ends])
    if len(kept) in (0, len(layout.shown)):
        return scene
    lines = [layout.lines[i] for i in kept]
    fewer = Layout(layout.centres[kept], layout.sizes[kept], lines, layout.shown[kept])
    note = f"{scene.note} Not drawn: {count(len(layout.shown) - len(kept), 'isolated node')}.".strip()
    edges = scene.edges | {end: kept.searchsorted(scene.edges[end]) for end in ends}
    renumbered = dataclasses.replace(scene, edges=edges, note=note)
    return placed_anew(renumbered, Placed([scene.placed.nodes[i] for i in kept], fewer))


def as_communities(numbers: Mapping[Hashable, int]) -> dict[Hashable, str]:
    """A node on its own has no colour, nor has a community past the last."""
    sizes, by_number = Counter(numbers.values()), sorted(numbers.items(), key=lambda item: item[1])
    return {v: f"Community {c}" for v, c in by_number if sizes[c] > 1 and c <= len(SERIES)}


def as_groups(groups: Any, nodes: Sequence[Hashable]) -> dict[Hashable, str]:
    groups = as_communities(groups) if isinstance(groups, Communities) else groups
    found = grouping("node_groups", groups, nodes)
    if len(set(found.values())) > len(SERIES):
        raise ValueError(f"There are colours for {len(SERIES)} groups of nodes. Merge or leave out some.")
    return found


def arranged(
    scene: Scene, nodes: Sequence[Hashable], groups: Any, positions: Any, tiers: Any, hide_isolated: bool
) -> Scene:
    """With a figure's options applied."""
    if positions is not None and tiers is not None:
        raise ValueError("positions and tiers both say where the nodes go. Give one of them.")
    scene = without_isolated(scene) if hide_isolated else scene
    if positions is not None:
        scene = placed_anew(scene, at_positions(scene.placed, positions))
    if tiers is not None:
        require_nodes("tiers", [node for tier in as_tiers(tiers) for node in tier], nodes)
        scene = placed_anew(scene, in_rows(scene, tiers))
    return scene if groups is None else dataclasses.replace(scene, groups=as_groups(groups, nodes))


def arranged_alike(
    scenes: Sequence[Scene], nodes: Sequence[Hashable], groups: Any, positions: Any, tiers: Any, hide: bool
) -> list[Scene]:
    """As `arranged`, for scenes in one layout. The last has the edges of all, and decides."""
    last = arranged(scenes[-1], nodes, groups, positions, tiers, hide)
    others = (without_isolated(scene, scenes[-1]) if hide else scene for scene in scenes[:-1])
    return [*(dataclasses.replace(placed_anew(one, last.placed), groups=last.groups) for one in others), last]
