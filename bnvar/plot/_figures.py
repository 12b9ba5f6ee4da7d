"""The public figures. Each is a list of panels, and a panel is a function that draws on one Axes."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bnvar import Assessment, Comparison, Ensemble, GroupComparison
from bnvar._checks import number, whole
from bnvar._display import count
from bnvar._interface import EntropyTest
from bnvar.plot import _drawing, _result_charts, _scenes
from bnvar.plot._arranging import arranged
from bnvar.plot._captions import caption
from bnvar.plot._chart import Chart
from bnvar.plot._lettering import letter
from bnvar.plot._networks import draw_network, room

Panel = Callable[[Axes], None]
Size = tuple[float, float]
_T = TypeVar("_T")


def charted(*charts: Chart) -> list[Panel]:
    return [partial(_drawing.draw_chart, chart=chart) for chart in charts]


def written(heading: str, lines: Sequence[str]) -> Panel:
    return partial(_drawing.draw_text, heading=heading, lines=lines)


def compose(
    panels: Sequence[Panel],
    ax: Any = None,
    size: Size = (4.2, 3.7),
    heading: str | None = None,
    *,
    of: Ensemble | Assessment | Comparison | GroupComparison | None = None,
    columns: int | None = None,
) -> Any:
    """`size` is that of one panel, in inches. A figure of our own says how the result `of` it was made."""
    words = []
    if ax is None:
        columns = columns or (2 if len(panels) == 4 else min(len(panels), 3))
        rows = -(-len(panels) // columns)
        picture = _drawing.Picture((size[0] * columns, size[1] * rows))
        if heading:
            lines = textwrap.fill(heading, int(9.5 * picture.get_figwidth()))
            picture.suptitle(lines, x=0.005, ha="left", fontsize=12, fontweight="bold", parse_math=False)
        if of is not None:
            _drawing.footnote(picture, caption(of))
        words = picture.texts
        ax = [picture.add_subplot(rows, columns, i + 1) for i in range(len(panels))]
    axes = list(np.ravel(ax))
    if not axes or not all(isinstance(one, Axes) for one in axes):
        raise ValueError(f"ax must be a Matplotlib Axes or a list of them, not {ax!r}.")
    for panel, one in zip(panels, axes, strict=False):
        panel(one)
    letter([*axes, *words])
    return axes[0].figure.figure


def inches(size_cm: Any, ax: Any, best: Callable[[float | None], Size]) -> Size:
    """The figure's size. `best` gives that for a width in inches, or for None."""
    if size_cm is None:
        return best(None)
    if ax is not None:
        raise ValueError("size_cm is for a new figure. With ax, set the size of the figure that it is in.")
    both = isinstance(size_cm, tuple | list | np.ndarray) and len(size_cm) == 2
    sides = [number("size_cm", cm, least=3, most=200) / 2.54 for cm in (size_cm if both else [size_cm])]
    return (sides[0], sides[1]) if both else best(sides[0])


def given(result: Any, kind: type[_T]) -> _T:
    result = _scenes.ensemble_of(result) if kind is Ensemble else result
    if not isinstance(result, kind):
        maker = {
            Comparison: "compare",
            Assessment: "assess",
            Ensemble: "bootstrap",
            GroupComparison: "compare_groups",
        }[kind]
        raise ValueError(f"This figure draws the result of bnvar.{maker}, not a {type(result).__name__}.")
    return result


def network(
    ensemble: Ensemble | Assessment,
    *,
    threshold: float | None = None,
    truth: Any = None,
    replicate: int | None = None,
    node_groups: Any = None,
    positions: Any = None,
    tiers: Any = None,
    hide_isolated: bool = False,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """The edges above the threshold, or one replicate. With a `truth`, false and missed edges are marked.

    Parameters
    ----------
    ensemble : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    threshold : float, optional
        Draw the edges whose probability is above this, and always those of probability 1. By default 0.2;
        of an assessment, the trusted edges and the stand-ins.
    truth : graph or list of arcs, optional
        The true network.
    replicate : int, optional
        Draw this one network, counting from 0, in place of the edges above the threshold.
    node_groups : dict, optional
        Each group's list of nodes, or each node's group. The groups get a colour each.
    positions : dict, optional
        Each node's (x, y) in any units, with y running up.
    tiers : list of lists of nodes, optional
        Rows, the first on top.
    hide_isolated : bool
        Leave out the nodes that have no edge in the picture.
    size_cm : float or (float, float), optional
        The figure's width, or its width and height, in centimetres. Such a figure is for print, and has no
        heading or footnote.
    ax : Axes, optional
        Where to draw. By default a new figure, which also says how the result was made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    run = given(ensemble, Ensemble)
    b = None if replicate is None else whole("replicate", replicate, least=0, most=len(run) - 1)
    level = None if threshold is None else number("threshold", threshold, most=1)
    scene = _scenes.network(ensemble, _scenes.placed(run), level, truth, b)
    heading = f"Edge probabilities in {count(len(run), 'replicate')}"
    if isinstance(ensemble, Assessment) and b is None:
        heading = textwrap.fill(ensemble.headline, 75)
    scene = arranged(scene, run.nodes, node_groups, positions, tiers, hide_isolated)
    panel = partial(draw_network, scene=scene, heading=heading if size_cm is None else "")
    size = inches(size_cm, ax, partial(room, scene))
    return compose([panel], ax, size, of=ensemble if size_cm is None else None)


def test(result: EntropyTest | Ensemble | Assessment, *, ax: Any = None) -> Figure:
    """The null distribution and observed value of the test against fair coins.

    Parameters
    ----------
    result : EntropyTest or Ensemble
        The result of `max_entropy_test`. An ensemble gets the default test, with seed 0.
    ax : Axes, optional
        Where to draw. By default a new figure, which also says how the result was made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if isinstance(result, EntropyTest):
        return compose(charted(_result_charts.null_chart(result)), ax, (6, 3.7))
    found = given(result, Ensemble).max_entropy_test(seed=0)
    return compose(charted(_result_charts.null_chart(found)), ax, (6, 3.7), of=result)


test.__test__ = False  # type: ignore[attr-defined]  # pytest would run it wherever it is imported


def convergence(ensemble: Ensemble | Assessment, *, ax: Any = None) -> Figure:
    """The three measures against the number of replicates.

    Parameters
    ----------
    ensemble : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    ax : Axes or list of Axes, optional
        One for each panel; a single one gets the first. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    return compose(charted(*_result_charts.convergence_charts(given(ensemble, Ensemble))), ax, of=ensemble)


def calibration(assessment: Assessment, *, ax: Any = None) -> Figure:
    """The estimated false discovery rate and number of edges at each threshold, and the test against noise.

    Parameters
    ----------
    assessment : Assessment
        The result of `bnvar.assess`.
    ax : Axes or list of Axes, optional
        One for each panel; a single one gets the first. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    charts = _result_charts.calibration_charts(given(assessment, Assessment))
    return compose(charted(*charts), ax, of=assessment)


def replication(assessment: Assessment, *, ax: Any = None) -> Figure:
    """How far a repeat of the study would differ, against its number of rows.

    Parameters
    ----------
    assessment : Assessment
        The result of `bnvar.assess`.
    ax : Axes or list of Axes, optional
        One for each panel; a single one gets the first. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    charts = _result_charts.replication_charts(given(assessment, Assessment))
    return compose(charted(*charts), ax, (5, 3.7), assessment.replication.conclusion, of=assessment)


def comparison(result: Comparison, *, ax: Any = None) -> Figure:
    """Variability and edge counts against sample size and, given the truth, bias against variance.

    Parameters
    ----------
    result : Comparison
        The result of `bnvar.compare`.
    ax : Axes or list of Axes, optional
        One for each panel; a single one gets the first. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    return compose(charted(*_result_charts.comparison_charts(given(result, Comparison))), ax, of=result)


def difference(result: Comparison, a: Any, b: Any, *, ax: Any = None) -> Figure:
    """The edges that one of two ensembles holds clearly more often than the other.

    Parameters
    ----------
    result : Comparison
        The result of `bnvar.compare`.
    a, b : label, or (label, sample size)
        The two ensembles, as they are named in ``result[a]``.
    ax : Axes, optional
        Where to draw. By default a new figure, which also says how the result was made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    scene = _scenes.difference(result, a, b, _scenes.placed(given(result, Comparison)[a]))
    panel = partial(draw_network, scene=scene, heading="Where the two differ")
    return compose([panel], ax, room(scene), of=result)
