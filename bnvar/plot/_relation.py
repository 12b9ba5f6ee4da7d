"""The picture of the data behind an edge: partial residuals with their curve, or the shares of levels."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from bnvar import Assessment, Ensemble
from bnvar._interface import Axis, Relation, relation_of, wilson
from bnvar.plot._chart import Chart, Layer, around, band
from bnvar.plot._figures import charted, compose, given, inches
from bnvar.plot._palette import SERIES

_MOST_DOTS, _MOST_LEVELS, _FEW_VALUES = 1_000, 12, 15
_BINS, _ROWS_A_BIN = 10, 30
_AXIS_CHARACTERS = 66


def relation(
    result: Ensemble | Assessment,
    u: Hashable,
    v: Hashable,
    *,
    data: Any = None,
    size_cm: Any = None,
    ax: Any = None,
) -> Figure:
    """How v goes with u, in the table's own units.

    For a continuous or ordinal v: its partial residuals, which leave out what its other parents add, with
    the fitted curve and a pointwise 95% band. For a discrete v: the shares of its levels in the table.

    Parameters
    ----------
    result : Ensemble or Assessment
    u, v : label
        The nodes across and up. They need not be joined.
    data : Dataset, or anything that `Dataset` takes, optional
        The table, which a loaded result lacks.
    size_cm, ax : optional
        As in `network`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    given(result, Ensemble)
    size = inches(size_cm, ax, lambda width: (width or 5.6, 0.75 * (width or 5.6)))
    chart = relation_chart(relation_of(result, u, v, data))
    return compose(charted(chart if size_cm is None else dataclasses.replace(chart, title="")), ax, size)


def relation_chart(found: Relation) -> Chart:
    x, y, fit = found.x, found.y, found.fit
    shown = np.arange(0 if x.levels is None else len(x.levels))
    x_label = str(x.label)
    if x.discrete and len(shown) > _MOST_LEVELS:
        sizes = np.bincount(x.values.astype(int), minlength=len(shown))
        shown = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_LEVELS])
        x_label = f"{x.label}: its {_MOST_LEVELS} commonest levels"
    if x.discrete:
        kept = np.isin(x.values, shown)
        x, y = x._replace(values=shown.searchsorted(x.values[kept])), y._replace(values=y.values[kept])
        if fit is not None:
            fit = fit[:, np.isin(fit[0], shown)]
            fit[0] = shown.searchsorted(fit[0])
    reach = _bulk(x.values) if x.levels is None else (-0.5, len(shown) - 0.5)
    if fit is None:
        title, y_label = f"{y.label} by {x.label}, not adjusted for other columns", "Per cent of cases"
        layers, y_range = _share_lines(x, y) if x.levels is None else _stacks(x, y), (0.0, 100.0)
        if x.levels is None:
            reach, y_label = around(layers[-1].x), f"{y_label}, with 95% bands"
    else:
        beside = f", given {_few(found.given)}" if found.given else ""
        title, y_label = f"{y.label} against {x.label}{beside}", str(y.label)
        if y.levels is not None:
            if list(map(str, y.levels)) != [str(i + 1) for i in range(len(y.levels))]:
                y_label += f" (1 = {y.levels[0]}, {len(y.levels)} = {y.levels[-1]})"
            y, fit = y._replace(values=y.values + 1), fit + np.array([[0], [1], [1], [1]])
        layers, y_range = _scatter(x, y, fit, reach, "Partial residuals" if found.given else "Cases")
    if x.levels is None:
        return Chart(title, x_label, y_label, reach, y_range, layers)
    most = max(_AXIS_CHARACTERS // len(shown), 4)
    names = [name if len(name) <= most else f"{name[: most - 1]}…" for name in map(str, x.levels[shown])]
    return Chart(title, x_label, y_label, reach, y_range, layers, range(len(shown)), x_names=names)


def _few(labels: tuple[Hashable, ...]) -> str:
    return ", ".join(map(str, labels)) if len(labels) <= 3 else f"{len(labels)} other columns"


def _bulk(values: np.ndarray) -> tuple[float, float]:
    """A range that leaves out the few cases that would squeeze the others into a corner."""
    low, high = np.quantile(values, [0.02, 0.98])
    near = values[(values >= 1.5 * low - 0.5 * high) & (values <= 1.5 * high - 0.5 * low)]
    return around(near if high > low else values, margin=0.05)


def _scatter(
    x: Axis, y: Axis, fit: np.ndarray, reach: tuple[float, float], noun: str
) -> tuple[list[Layer], tuple[float, float]]:
    random = np.random.default_rng(0)
    fit = fit[:, (fit[0] >= reach[0]) & (fit[0] <= reach[1])]
    across, up = _jittered(x.values, random), _jittered(y.values, random)
    low, high = around(_bulk(up), fit[1], margin=0.001)
    inside = np.flatnonzero((across >= reach[0]) & (across <= reach[1]) & (up >= low) & (up <= high))
    some = random.permutation(inside)[:_MOST_DOTS]
    label = noun if len(some) == len(up) else f"{len(some):,} of {len(up):,} {noun.lower()}"
    layers = [Layer("dots", across[some], up[some], "muted", label, size=0.6, opacity=0.35)]
    at, mean, lower, upper = fit[0], *fit[1:].clip(low, high)
    if x.discrete:  # a short piece of line and band for each level
        at = np.add.outer(at, [-0.35, -0.35, 0.35, 0.35]).ravel()
        lower, upper = (np.column_stack([mean, end, end, mean]).ravel() for end in (lower, upper))
        layers.append(band(at, lower, upper, label="95% interval", opacity=0.3))
        mean = np.outer(mean, [1, 1, 1, np.nan]).ravel()
    else:
        layers.append(band(at, lower, upper, label="95% band", opacity=0.3))
    return [*layers, Layer("line", at, mean, label="Fit", size=1.3)], (low, high)


def _jittered(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Few values are spread a little, so that their cases can be seen."""
    span = np.ptp(values) or 1
    distinct = np.unique(((values - values.min()) / span).round(6)) * span
    step = np.diff(distinct).min() if 1 < len(distinct) <= _FEW_VALUES else 0
    return values + random.uniform(-0.2, 0.2, len(values)) * step


def _counts(groups: np.ndarray, size: int, y: Axis) -> tuple[np.ndarray, list[str]]:
    """Level × group, and the levels' names. The rarest are taken together if the colours run out."""
    assert y.levels is not None
    counts, names = np.zeros((len(y.levels), size)), [f"{y.label}: {level}" for level in y.levels]
    np.add.at(counts, (y.values.astype(int), groups), 1)
    if len(names) <= len(SERIES):
        return counts, names
    top = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[: len(SERIES) - 1])
    return np.vstack([counts[top], np.delete(counts, top, 0).sum(axis=0)]), [
        *(names[i] for i in top),
        "Others",
    ]


def _stacks(x: Axis, y: Axis) -> list[Layer]:
    groups = np.rint(x.values).astype(int)
    counts, names = _counts(groups, groups.max() + 1, y)
    tops = 100 * np.vstack([0 * counts[0], counts.cumsum(axis=0)]) / counts.sum(axis=0).clip(1)
    at = np.add.outer(np.arange(counts.shape[1]), [-0.4, -0.4, 0.4, 0.4]).ravel()
    steps = [np.outer(top, [0, 1, 1, 0]).ravel() for top in tops]
    return [band(at, steps[i], steps[i + 1], f"series-{i}", name, 0.85) for i, name in enumerate(names)]


def _share_lines(x: Axis, y: Axis) -> list[Layer]:
    """In groups of about equal size. Of two levels, the second says it all."""
    bins = min(max(len(x.values) // _ROWS_A_BIN, 2), _BINS)
    cuts = np.unique(np.quantile(x.values, np.arange(1, bins + 1) / bins, method="lower"))
    groups = cuts.searchsorted(x.values)
    counts, names = _counts(groups, len(cuts), y)
    at, sizes = (
        np.array([np.median(x.values[groups == g]) for g in range(len(cuts))]),
        counts.sum(axis=0),
    )
    layers = []
    for i in range(len(names) == 2, len(names)):
        colour, shares = f"series-{i}", 100 * counts[i] / sizes
        lower, upper = wilson(counts[i], sizes)
        layers += [band(at, 100 * lower, 100 * upper, colour), Layer("dots", at, shares, colour)]
        layers.append(Layer("line", at, shares, colour, names[i]))
    return layers
