"""Weights and centralities on Matplotlib axes: their intervals, and the grid of their differences."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from bnvar._interface import GLYPHS, SYMBOLS, Grid, wording
from bnvar.plot._drawing import TEXT, edge_lines, frame, shortened
from bnvar.plot._palette import COLOURS

_LONGEST = 44  # characters in a row's name


def edge_names(weights: pd.DataFrame, inches: float) -> list[str]:
    """On two lines, where one would take over half of a figure so wide."""
    marks = weights["mark"] if "mark" in weights else np.where(weights.directed, "-->", "---")
    ends = zip(weights.source, marks, weights.target, strict=True)
    names = [f"{u} {GLYPHS[mark or '---']} {v}" for u, mark, v in ends]
    return names if max(map(len, names), default=0) <= 8.5 * inches else list(map(edge_lines, names))


def draw_weights(ax: Axes, weights: pd.DataFrame, left_out: int, shrunk: bool) -> None:
    rows = weights.sort_values("weight", ascending=False, kind="stable")
    names = edge_names(rows, ax.figure.bbox.width / ax.figure.dpi)
    colours = np.where(rows.signed, np.where(rows.weight < 0, "contrast", "accent"), "muted")
    lines = ["Weight and 95% confidence interval"]
    if "mark" in rows:
        lines += wording.legend(np.flatnonzero(np.isin(SYMBOLS, rows["mark"])))
    if not rows.signed.all():
        lines.append("Grey: a strength without a sign")
    if shrunk:
        lines.append("The weights are shrunk; the intervals are not")
    if left_out:
        lines.append(f"The {len(rows):,} strongest of {len(rows) + left_out:,} edges")
    label = "\n".join(lines)
    _draw_rows(ax, names, rows[["weight", "lower", "upper"]].to_numpy(float), colours.tolist(), label)
    if rows.empty:
        ax.text(0.5, 0.5, "There is no edge.", ha="center", fontsize=9, transform=ax.transAxes, **TEXT)


def draw_centrality(ax: Axes, centrality: pd.DataFrame, index: str, named: bool) -> None:
    values = centrality[[index, f"{index}_lower", f"{index}_upper"]].to_numpy()
    names = [shortened(str(node), _LONGEST) if named else "" for node in centrality.index]
    _draw_rows(ax, names, values, ["accent"] * len(names), index.replace("_", " ").capitalize())


def _draw_rows(ax: Axes, names: Sequence[str], values: np.ndarray, colours: list[str], label: str) -> None:
    """`values` has an estimate and its interval's ends for each row."""
    rows, painted = np.arange(len(names)), [COLOURS[colour] for colour in colours]
    ax.axvline(0, color=COLOURS["muted"], linewidth=0.6)
    ax.hlines(rows, values[:, 1], values[:, 2], painted, linewidth=1.6, alpha=0.55)
    ax.scatter(values[:, 0], rows, 11, painted, linewidths=0, zorder=3)
    ax.set_ylim(max(len(rows), 1) - 0.3, -0.7)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ax.set_xlabel(label, fontsize=9, **TEXT)
    ax.grid(color=COLOURS["rule"], linewidth=0.5)
    frame(ax)
    room = 72 * ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi / max(len(rows), 1)
    ax.set_yticks(
        rows, names, fontsize=min(7, 0.48 * room) if "\n" in "".join(names) else min(8, 0.95 * room), **TEXT
    )
    ax.tick_params(axis="y", length=0)


def draw_grid(ax: Axes, grid: Grid, shown: np.ndarray, measure: str) -> None:
    k, every = len(shown), len(grid.names)
    if k < 2:
        ax.text(0.5, 0.5, "There is no pair to compare.", ha="center", fontsize=9, **TEXT)
        ax.set_axis_off()
        return
    cells = 1 + ((grid.lower > 0) | (grid.upper < 0))[np.ix_(shown, shown)] - np.eye(k)
    colours = ListedColormap(["white", COLOURS["rule"], COLOURS["probability-4"]])
    ax.pcolormesh(
        np.arange(k + 1) - 0.5,
        np.arange(k + 1) - 0.5,
        cells,
        cmap=colours,
        vmin=0,
        vmax=2,
        edgecolors="white",
        linewidth=0.4,
    )
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    size, names = min(8, 58 * inches / k), [shortened(grid.names[i], 24) for i in shown]
    values = (f"{value:.2g}" if measure == "closeness" else f"{value:.2f}" for value in grid.values[shown])
    ax.set_yticks(
        range(k),
        [f"{name}  {value.replace('-', '−')}" for name, value in zip(names, values, strict=True)],
        fontsize=size,
        **TEXT,
    )
    ax.set_xticks(range(k), names, fontsize=size, rotation=90, **TEXT)
    ax.set(ylim=(k - 0.5, -0.5), frame_on=False)
    ax.tick_params(length=0)
    said = (
        f"Dark: they differ in {measure.replace('_', ' ')}, at the 5% level for all "
        f"{every * (every - 1) // 2:,} pairs together."
    )
    said += f" These are the {k} largest of {every:,}." if k < every else ""
    ax.set_xlabel(textwrap.fill(said, max(int(14 * inches), 20)), fontsize=8, **TEXT)
