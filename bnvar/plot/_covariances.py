"""The public figures of Σ: the matrix, its bounds and its spectrum."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bnvar import Assessment, Ensemble
from bnvar._checks import choice, whole
from bnvar._interface import checked_covariance, contents
from bnvar.plot import _drawing, _result_charts, _sigma
from bnvar.plot._figures import Panel, charted, compose, given
from bnvar.plot._scenes import edge_name


def matrix(
    ensemble: Ensemble | Assessment,
    *,
    scale: str = "covariance",
    order: str = "cluster",
    most: int = 30,
    directed: bool = False,
    ax: Any = None,
) -> Figure:
    """Σ of the most variable edges.

    Parameters
    ----------
    ensemble : Ensemble or Assessment
        The result of `bnvar.bootstrap` or `bnvar.assess`.
    scale : {"covariance", "correlation", "share"}
        What the colour shows. "share" is the part of the Cauchy–Schwarz bound that a covariance uses.
    order : {"cluster", "variance", "name"}
        The order of the rows.
    most : int
        How many edges to show.
    directed : bool
        Of the arcs, as in `Ensemble.covariance`.
    ax : Axes, optional
        Where to draw. By default a new figure, which also says how the result was made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    block = _sigma.block(given(ensemble, Ensemble), whole("most", most, most=5_000), order, (), directed)
    panel = partial(_drawing.draw_matrix, block=block, scale=choice("scale", scale, _sigma.SCALES))
    return compose([panel], ax, (7, 5), of=ensemble)


def _bare(sigma: Any) -> tuple[np.ndarray, list[str]] | None:
    """A matrix of edges' covariances and the names of its rows, if that is what this is."""
    if not isinstance(sigma, np.ndarray | pd.DataFrame | list | tuple):
        return None
    matrix = checked_covariance(sigma)[0]
    if not isinstance(sigma, pd.DataFrame):
        return matrix, [f"Edge {i + 1}" for i in range(len(matrix))]
    return matrix, [edge_name(row) if isinstance(row, tuple) else str(row) for row in sigma.index]


def bounds(ensemble: Any, *, pair: Any = None, ax: Any = None) -> Figure:
    """All pairs of edges in the Cauchy–Schwarz region, and the ellipse of `pair` or the strongest.

    Parameters
    ----------
    ensemble : Ensemble, Assessment or matrix
        The result of `bnvar.bootstrap` or `bnvar.assess`, or a Σ as `bnvar.variability` takes it.
    pair : two edges, optional
        As in ``[("a", "b"), ("b", "c")]``. Of a matrix, two numbers of rows, counting from 0.
    ax : Axes or list of Axes, optional
        One for each panel; a single one gets the first. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if bare := _bare(ensemble):
        last = len(bare[0]) - 1
        rows = None if pair is None else [whole("pair", i, least=0, most=last) for i in np.ravel(pair)]
        if rows is not None and (len(rows) != 2 or rows[0] == rows[1]):
            raise ValueError(f"pair must be the numbers of two different rows, not {pair!r}.")
        return compose(charted(*_sigma.matrix_charts(*bare, rows)), ax)
    points = _sigma.EdgeCloud(run := given(ensemble, Ensemble))
    edges = points.pair() if pair is None else contents(run).pairs.parse("pair", pair).edges()
    if pair is not None and len(edges) != 2:
        raise ValueError(f"pair must be two different edges, not {pair!r}.")
    return compose(charted(*points.charts(edges, named=True)), ax, of=ensemble)


def _spectrum_of(sigma: np.ndarray, names: list[str]) -> list[Panel]:
    values, vectors = (np.flip(found, axis=-1) for found in np.linalg.eigh(sigma))
    kept = values > 1e-12
    bars = _result_charts.eigenvalue_chart(values[kept])
    if len(sigma) == 2:
        return charted(bars, _sigma.triangle_chart(values, "total"), _sigma.ellipse_chart(sigma))
    first = vectors[:, kept][:, :2]
    first = first * np.sign(first[np.abs(first).argmax(axis=0), range(first.shape[1])])
    loadings = _result_charts.leading(first, lambda top: (names[i] for i in top))
    return [*charted(bars), partial(_drawing.draw_loadings, loadings=loadings)]


def spectrum_panels(ensemble: Ensemble, replicate: int | None = None) -> list[Panel]:
    eigenvalues = contents(ensemble).moments.eigenvalues
    charts = _result_charts.eigenvalue_chart(eigenvalues), _result_charts.score_chart(ensemble, replicate)
    return [
        *charted(*charts),
        partial(_drawing.draw_loadings, loadings=_result_charts.leading_loadings(ensemble)),
    ]


def spectrum(ensemble: Any, *, ax: Any = None) -> Figure:
    """The eigenvalues of Σ, the replicates on the first two components, and the leading loadings.

    Parameters
    ----------
    ensemble : Ensemble, Assessment or matrix
        The result of `bnvar.bootstrap` or `bnvar.assess`, or a Σ as `bnvar.variability` takes it. That has no
        replicates to draw. A 2 × 2 one gets its place in the triangle of eigenvalues, and its ellipse.
    ax : Axes or list of Axes, optional
        One for each panel; a single one gets the first. By default a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if bare := _bare(ensemble):
        return compose(_spectrum_of(*bare), ax)
    return compose(spectrum_panels(given(ensemble, Ensemble)), ax, of=ensemble)
