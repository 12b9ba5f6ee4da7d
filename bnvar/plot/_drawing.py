"""Charts, matrices and intervals on Matplotlib axes.

No global setting is read or changed, and no text is math.
"""

from __future__ import annotations

import io
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from bnvar.plot._chart import Chart, tick_format, ticks
from bnvar.plot._fitting import Fitting
from bnvar.plot._palette import COLOURS, DIVERGING
from bnvar.plot._sigma import ARCS, Block

TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "color": COLOURS["text"]}
MUTED: dict[str, Any] = TEXT | {"color": COLOURS["muted"]}
_DIVERGING = LinearSegmentedColormap.from_list("diverging", DIVERGING)
_POSITIVE = LinearSegmentedColormap.from_list("positive", DIVERGING[3:])


class Picture(Figure):
    """A figure that shows in a notebook without pyplot, and is freed like any object."""

    def __init__(self, figsize: tuple[float, float] | None = None, **options: Any) -> None:
        super().__init__(figsize, **{"layout": Fitting(), "facecolor": "white", **options})

    def encoded(self, kind: str, dpi: int = 200) -> bytes:
        buffer, metadata = io.BytesIO(), {"Date": None} if kind == "svg" else {"Software": None}
        self.savefig(buffer, format=kind, dpi=dpi, metadata=metadata)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.encoded("png", 100)


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize=10, fontweight="bold", **TEXT)


def footnote(figure: Figure, lines: Sequence[str]) -> None:
    width = int(14.5 * figure.get_figwidth())
    text = "\n".join(textwrap.fill(line, width) for line in lines)
    figure.supxlabel(text, x=0.005, ha="left", fontsize=8, **MUTED)


def legend(ax: Axes, keys: Sequence[tuple[Any, str]], **options: Any) -> None:
    """Of these handles, each with its label."""
    if keys:
        handles, labels = zip(*keys, strict=True)
        drawn = ax.legend(handles, ["" for _ in labels], fontsize=8, frameon=False, **options)
        for text, label in zip(drawn.get_texts(), labels, strict=True):
            text.set(text=textwrap.fill(label, 40), **TEXT)


def frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(COLOURS["muted"])
    ax.tick_params(labelsize=8, colors=COLOURS["muted"], length=3)
    ax.set_axisbelow(True)


def draw_chart(ax: Axes, chart: Chart) -> None:
    keys = []
    for layer in chart.layers:
        x, y, style = np.asarray(layer.x, float), np.asarray(layer.y, float), COLOURS[layer.colour]
        handle: Any = None
        if layer.kind == "area" and len(x):
            [handle] = ax.fill(x, y, facecolor=style, alpha=layer.opacity, linewidth=0)
        elif layer.kind == "dots":
            handle = ax.scatter(x, y, 16 * layer.size**2, style, alpha=layer.opacity, linewidths=0, zorder=3)
        elif layer.kind == "text":
            side = {"start": "left", "middle": "center", "end": "right"}[layer.align]
            for at_x, at_y, text in zip(x, y, layer.texts, strict=True):
                ax.text(at_x, at_y, text, ha=side, va="center", fontsize=8, **{**TEXT, "color": style})
        elif layer.kind != "area":
            dashes = "--" if layer.kind == "dashes" else "-"
            [handle] = ax.plot(x, y, dashes, color=style, linewidth=1.6 * layer.size, alpha=layer.opacity)
        if layer.label and handle is not None:
            keys.append((handle, layer.label))
    if chart.log_x:
        ax.set_xscale("log")
        ax.minorticks_off()
    x_ticks = ticks(*chart.x_range, 5) if chart.x_ticks is None else np.array(chart.x_ticks, float)
    for axis, values in ((ax.xaxis, x_ticks), (ax.yaxis, ticks(*chart.y_range))):
        axis.set_ticks(values, [format(v, tick_format(values)).replace("-", "−") for v in values])
    if chart.x_names:
        ax.set_xticks(x_ticks, chart.x_names, parse_math=False)
    ax.set(xlim=chart.x_range, ylim=chart.y_range)
    if chart.square:
        ax.set_aspect("equal")
    ax.set_xlabel(chart.x_label, fontsize=9, **TEXT)
    ax.set_ylabel(chart.y_label, fontsize=9, **TEXT)
    ax.grid(color=COLOURS["rule"], linewidth=0.5)
    frame(ax)
    title(ax, chart.title)
    height = ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi  # inches
    columns = 1 if any(len(label) > 24 for _, label in keys) else 2 if len(keys) == 4 else 3
    legend(ax, keys, loc="upper center", bbox_to_anchor=(0.5, -0.48 / height), ncols=columns)


def draw_text(ax: Axes, heading: str, lines: Sequence[str]) -> None:
    ax.set_axis_off()
    title(ax, heading)
    wrapped = "\n".join(textwrap.fill(line, 115) for line in lines)
    ax.text(0, 0.97, wrapped, va="top", fontsize=9, linespacing=1.6, clip_on=True, **TEXT)


def draw_loadings(ax: Axes, loadings: dict[str, list[tuple[str, float]]]) -> None:
    rows = [(f"{pc}: {name}", weight) for pc, top in loadings.items() for name, weight in top]
    weights = [weight for _, weight in rows]
    ax.barh(range(len(rows)), weights, color=[COLOURS["accent" if w > 0 else "contrast"] for w in weights])
    ax.set_yticks(range(len(rows)), [textwrap.fill(name, 44) for name, _ in rows], **TEXT)
    ax.set(xlim=(-1, 1), ylim=(max(len(rows), 1) - 0.4, -0.6))
    ax.set_xlabel("Loading", fontsize=9, **TEXT)
    frame(ax)
    title(ax, "Leading loadings")


def colour_bar(ax: Axes, colours: ScalarMappable, label: str) -> None:
    marks = np.linspace(*colours.get_clim(), 3)
    bar = ax.figure.colorbar(colours, cax=ax.inset_axes((1.03, 0.25, 0.025, 0.5)), ticks=marks)
    bar.set_label(label, fontsize=8, **TEXT)
    bar.ax.tick_params(labelsize=8, colors=COLOURS["muted"], length=2)
    bar.outline.set(visible=False)


def draw_matrix(ax: Axes, block: Block, scale: str) -> None:
    values, (label, low, high), k = block.values(scale), block.legend(scale), len(block.edges)
    title(ax, block.left_out)
    if not k:
        ax.text(0.5, 0.5, "All networks are alike, so Σ = 0.", ha="center", fontsize=9, **TEXT)
        ax.set_axis_off()
        return
    colours = _DIVERGING if low else _POSITIVE
    image = ax.imshow(values, colours, Normalize(low, high), interpolation="none", aspect="auto")
    size, named = min(8, 230 / k), k <= 50
    marks = np.arange(k) if named else ticks(1, k, whole=True).astype(int) - 1
    names = [f"{block.names[i]}  {i + 1}" if named else str(i + 1) for i in marks]
    if named and max(map(len, names)) > 48:
        size = min(size, 7)  # only tall rows have room for two lines
        names = [edge_lines(name) if k <= 15 else shortened(name, 72) for name in names]
    ax.set_yticks(marks, names, fontsize=size if named else 8, **TEXT)
    marks = marks[:: 1 + k // 25] if named else marks
    ax.set_xticks(marks, [str(i + 1) for i in marks], fontsize=7, **TEXT)
    ax.set_xlabel(f"Edge, by its number{ARCS if block.directed else ''}", fontsize=9, **TEXT)
    ax.tick_params(length=0)
    ax.spines[:].set_color(COLOURS["rule"])
    colour_bar(ax, image, label)


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def edge_lines(name: str) -> str:
    """With each end on a line of its own, and the mark between them on the first."""
    broken = re.sub(r"( (?:[–→↔]|○→|○–○)) ", "\\1\n", name, count=1)
    return "\n".join(shortened(end, 44) for end in broken.split("\n"))
