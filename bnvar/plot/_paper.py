"""The figures of weights, centrality and groups, as they go into a paper."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from bnvar._checks import choice, whole
from bnvar._results.assessment import Assessment
from bnvar._results.ensemble import Ensemble
from bnvar._results.groups import GroupComparison
from bnvar._weights.centrality import INDICES
from bnvar.plot import _weighted
from bnvar.plot._arranging import arranged, arranged_alike
from bnvar.plot._estimates import draw_centrality, draw_weights
from bnvar.plot._figures import Panel, compose, given, inches
from bnvar.plot._networks import draw_key, draw_network, room
from bnvar.plot._scenes import Scene

_ROW = 0.155  # inches


def weighted_network(
    result: Ensemble | Assessment,
    *,
    threshold: float | None = None,
    data: Any = None,
    node_groups: Any = None,
    positions: Any = None,
    tiers: Any = None,
    hide_isolated: bool = False,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """The network with each edge's sign as its colour, and its weight as its width.

    Parameters
    ----------
    result : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    threshold, data : optional
        As in its `weights`.
    node_groups, positions, tiers, hide_isolated, size_cm : optional
        As in `network`.
    ax : Axes, optional
        Where to draw. By default a new figure.
    """
    nodes = given(result, Ensemble).nodes
    scene = _weighted.network(result, threshold, data)
    scene = arranged(scene, nodes, node_groups, positions, tiers, hide_isolated)
    return compose(
        [partial(draw_network, scene=scene, heading="")], ax, inches(size_cm, ax, partial(room, scene))
    )


def weights(
    result: Ensemble | Assessment,
    *,
    threshold: float | None = None,
    data: Any = None,
    most: int = 50,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """The edges' weights with their 95% intervals.

    Parameters
    ----------
    result : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    threshold, data : optional
        As in its `weights`.
    most : int
        How many of the strongest edges to show.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres.
    ax : Axes, optional
        Where to draw. By default a new figure.
    """
    given(result, Ensemble)
    every = result.weights(threshold, data=data)
    shown = every.head(whole("most", most))
    panel = partial(draw_weights, weights=shown, left_out=len(every) - len(shown))
    return compose([panel], ax, inches(size_cm, ax, lambda width: (width or 5, _height(len(shown)))))


def centrality(
    result: Ensemble | Assessment,
    *,
    indices: Sequence[str] = ("strength", "expected_influence"),
    threshold: float | None = None,
    data: Any = None,
    most: int = 50,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """The nodes' centralities with their 95% intervals, in the order of the first index.

    Parameters
    ----------
    result : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    indices : list of str
        Any of "strength", "expected_influence", "closeness" and "betweenness", one for each panel.
    threshold, data : optional
        As in its `weights`.
    most : int
        How many of the most central nodes to show.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres.
    ax : Axes or list of Axes, optional
        One for each panel. By default a new figure.
    """
    given(result, Ensemble)
    chosen = [choice("indices", one, INDICES) for one in ([indices] if isinstance(indices, str) else indices)]
    if not chosen:
        raise ValueError('indices is empty. Name at least one, such as "strength".')
    shown = result.centrality(threshold, data=data).nlargest(whole("most", most), chosen[0])
    panels = [
        partial(draw_centrality, centrality=shown, index=one, named=not i) for i, one in enumerate(chosen)
    ]
    width, height = inches(size_cm, ax, lambda width: (width or 1.6 + 1.8 * len(panels), _height(len(shown))))
    return compose(panels, ax, (width / len(panels), height), columns=len(panels))


def groups(
    result: GroupComparison,
    *,
    node_groups: Any = None,
    positions: Any = None,
    tiers: Any = None,
    hide_isolated: bool = False,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """Each group's network, and their difference, in one layout and on one scale.

    Parameters
    ----------
    result : GroupComparison
        The result of `bnvar.compare_groups`.
    node_groups, positions, tiers, hide_isolated, size_cm : optional
        As in `network`. A node is isolated if it has no edge in any group.
    ax : Axes or list of Axes, optional
        One for each group, one for the difference, and one for the key. By default a new figure.
    """
    headings, scenes = zip(
        *_weighted.groups(given(result, GroupComparison), _weighted.placed_groups(result)), strict=True
    )
    shown = arranged_alike(scenes, result.nodes, node_groups, positions, tiers, hide_isolated)
    columns = 2 if len(shown) == 3 else 3
    rows, bare = (
        len(shown) // columns + 1,
        dataclasses.replace(shown[-1], legend={}, groups={}, note="", key=""),
    )

    def suited(width: float | None) -> tuple[float, float]:
        width = width or 0.7 * columns * room(bare)[0]
        return width, rows * max(room(bare, width / columns)[1] + 0.15, 2.1)

    width, height = inches(size_cm, ax, suited)
    return compose(group_panels(headings, shown), ax, (width / columns, height / rows), columns=columns)


def group_panels(headings: Sequence[str], scenes: Sequence[Scene]) -> list[Panel]:
    networks = (
        partial(draw_network, scene=s, heading=h, explained=False)
        for h, s in zip(headings, scenes, strict=True)
    )
    return [*networks, partial(draw_key, scenes=scenes)]


def _height(rows: int) -> float:
    return 0.8 + _ROW * max(rows, 4)
