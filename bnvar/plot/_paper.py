"""The public figures of weights, centralities and groups."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from bnvar import Assessment, Ensemble, GroupComparison
from bnvar._checks import choice, flag, whole
from bnvar._interface import (
    BRIDGES,
    CENTRALITIES,
    CentralityStability,
    centrality_grid,
    is_shrunk,
    weighed,
    weight_grid,
)
from bnvar.plot import _intervals, _result_charts, _scenes
from bnvar.plot._arranging import arranged, arranged_alike
from bnvar.plot._figures import Panel, Size, charted, compose, given, inches
from bnvar.plot._networks import draw_key, draw_network, room
from bnvar.plot._scenes import Scene

_ROW = 0.155  # inches


def weighted_network(
    result: Ensemble | Assessment,
    *,
    threshold: float | None = None,
    data: Any = None,
    predictability: bool = False,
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
    predictability : bool
        Draw a ring around each node, filled as far as the other nodes explain its variance.
    node_groups, positions, tiers, hide_isolated, size_cm : optional
        As in `network`. The result of `communities` serves as `node_groups`.
    ax : Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    nodes = given(result, Ensemble).nodes
    scene = _scenes.weighted(result, threshold, data)
    if flag("predictability", predictability):
        scene = _scenes.ringed(scene, nodes, weighed(result, threshold, data).predictability)
    scene = arranged(scene, nodes, node_groups, positions, tiers, hide_isolated)
    size = inches(size_cm, ax, partial(room, scene))
    return compose([partial(draw_network, scene=scene, heading="")], ax, size)


def weights(
    result: Ensemble | Assessment,
    *,
    threshold: float | None = None,
    all_pairs: bool = False,
    data: Any = None,
    most: int = 50,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """The edges' weights with their 95% confidence intervals.

    Parameters
    ----------
    result : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    threshold, all_pairs, data : optional
        As in its `weights`.
    most : int
        How many of the strongest edges to show.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres.
    ax : Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    given(result, Ensemble)
    every = result.weights(threshold, all_pairs=all_pairs, data=data)
    shown = every.head(whole("most", most))
    panel = partial(
        _intervals.draw_weights,
        weights=shown,
        left_out=len(every) - len(shown),
        shrunk=is_shrunk(result),
    )

    def best(width: float | None) -> Size:
        lines = max((name.count("\n") for name in _intervals.edge_names(shown, width or 5)), default=0)
        return width or 5, _height(len(shown)) + 0.7 * _ROW * lines * len(shown) + 0.4 * ("mark" in shown)

    return compose([panel], ax, inches(size_cm, ax, best))


def centrality(
    result: Ensemble | Assessment,
    *,
    indices: Sequence[str] = ("strength", "expected_influence"),
    communities: Any = None,
    threshold: float | None = None,
    data: Any = None,
    most: int = 50,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """The nodes' centralities with their 95% confidence intervals, in the order of the first index.

    Parameters
    ----------
    result : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    indices : list of str
        Columns of its `centrality`, such as "closeness" or "predictability", one for each panel.
    communities, threshold, data : optional
        As in its `centrality`.
    most : int
        How many of the most central nodes to show.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres.
    ax : Axes or list of Axes, optional
        One for each panel. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    given(result, Ensemble)
    chosen = [
        choice("indices", one, CENTRALITIES) for one in ([indices] if isinstance(indices, str) else indices)
    ]
    if not chosen:
        raise ValueError('indices is empty. Name at least one, such as "strength".')
    if communities is None and set(chosen) & set(BRIDGES):
        raise ValueError("A bridge centrality needs communities. Pass communities=result.communities().")
    every = result.centrality(threshold, communities=communities, data=data)
    shown = every.nlargest(whole("most", most), chosen[0])
    panel = partial(_intervals.draw_centrality, centrality=shown)
    panels = [partial(panel, index=one, named=not i) for i, one in enumerate(chosen)]
    width, height = inches(size_cm, ax, lambda width: (width or 1.6 + 1.8 * len(panels), _height(len(shown))))
    return compose(panels, ax, (width / len(panels), height), columns=len(panels))


def difference_tests(
    result: Ensemble | Assessment,
    measure: str = "weight",
    *,
    communities: Any = None,
    threshold: float | None = None,
    data: Any = None,
    most: int = 50,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """A grid of all pairs of edges, or of nodes, which is dark where they differ. It allows for their number.

    Parameters
    ----------
    result : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    measure : str
        "weight" for the edges, or a measure of `centrality_difference` for the nodes.
    communities, threshold, data : optional
        As in its `centrality`.
    most : int
        How many of the largest to show. The tests allow for the others too.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres.
    ax : Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    given(result, Ensemble)
    name, found = choice("measure", measure, ["weight", *CENTRALITIES]), weighed(result, threshold, data)
    grid = weight_grid(found) if name == "weight" else centrality_grid(result, found, name, communities)
    shown = np.argsort(-np.abs(grid.values), kind="stable")[: whole("most", most)]
    shown = shown[np.argsort(-grid.values[shown], kind="stable")]
    side = max(1.6 + 0.125 * len(shown), 4.2)
    panel = partial(_intervals.draw_grid, grid=grid, shown=shown, measure=name)
    return compose([panel], ax, inches(size_cm, ax, lambda width: (width or side, (width or side) + 0.4)))


def case_dropping(stability: CentralityStability, *, size_cm: Any = None, ax: Any = None) -> Figure:
    """How each centrality correlates with the whole table's, as more of the cases are dropped.

    Parameters
    ----------
    stability : CentralityStability
        The result of `centrality_stability`.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres.
    ax : Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if not isinstance(stability, CentralityStability):
        raise ValueError(
            f"This figure draws the result of centrality_stability(), not a {type(stability).__name__}."
        )
    size = inches(size_cm, ax, lambda width: (width or 6, 1.6 + 0.42 * (width or 6)))
    return compose(charted(_result_charts.dropping_chart(stability)), ax, size)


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

    Returns
    -------
    matplotlib.figure.Figure
    """
    where = _scenes.placed_groups(given(result, GroupComparison))
    headings, scenes = zip(*_scenes.groups(result, where), strict=True)
    shown = arranged_alike(scenes, result.nodes, node_groups, positions, tiers, hide_isolated)
    columns = 2 if len(shown) == 3 else 3
    rows = len(shown) // columns + 1
    bare = dataclasses.replace(shown[-1], legend={}, groups={}, note="", key="")

    def best(width: float | None) -> Size:
        width = width or 0.7 * columns * room(bare)[0]
        return width, rows * max(room(bare, width / columns)[1] + 0.15, 2.1)

    width, height = inches(size_cm, ax, best)
    return compose(group_panels(headings, shown), ax, (width / columns, height / rows), columns=columns)


def group_panels(headings: Sequence[str], scenes: Sequence[Scene]) -> list[Panel]:
    panel = partial(draw_network, explained=False)
    networks = (partial(panel, scene=s, heading=h) for h, s in zip(headings, scenes, strict=True))
    return [*networks, partial(draw_key, scenes=scenes)]


def _height(rows: int) -> float:
    return 0.8 + _ROW * max(rows, 4)
