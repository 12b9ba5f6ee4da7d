"""Charts, networks and matrices on Matplotlib axes.

No global setting is read or changed, and no text is math.
"""

from __future__ import annotations

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch

from bnvar._layout import FONT, along, curves
from bnvar.plot._chart import Chart, tick_format, ticks
from bnvar.plot._palette import COLOURS, DIVERGING, PROBABILITY
from bnvar.plot._scenes import Kind, Scene, edge_name
from bnvar.plot._sigma import SCALES, Block

_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "color": COLOURS["text"]}
_PROBABILITY = LinearSegmentedColormap.from_list("probability", PROBABILITY)
_DIVERGING = LinearSegmentedColormap.from_list("diverging", DIVERGING)
_POSITIVE = LinearSegmentedColormap.from_list("positive", DIVERGING[3:])
_STROKES: dict[Kind, tuple[str, Any]] = {
    Kind.PROBABLE: ("probability-4", "solid"),
    Kind.UNTRUSTED: ("muted", "dashed"),
    Kind.STAND_IN: ("series-4", "dashed"),
    Kind.FALSE: ("contrast", "solid"),
    Kind.MISSED: ("missed", "dashed"),
    Kind.ABSENT: ("muted", "dotted"),
    Kind.MORE: ("accent", "solid"),
    Kind.FEWER: ("contrast", "solid"),
}


class Picture(Figure):
    """A figure that shows in a notebook without pyplot, and is freed like any object."""

    def __init__(self, figsize: tuple[float, float] | None = None, **options: Any) -> None:
        super().__init__(figsize, **{"layout": "constrained", "facecolor": "white", **options})

    def _encoded(self, kind: str, dpi: int = 200) -> bytes:
        buffer = io.BytesIO()
        self.savefig(
            buffer, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else {"Software": None}
        )
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self._encoded("png", 100)


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize=10, fontweight="bold", **_TEXT)


def footnote(figure: Figure, lines: Sequence[str]) -> None:
    width = int(14.5 * figure.get_figwidth())
    text = "\n".join(textwrap.fill(line, width) for line in lines)
    figure.supxlabel(text, x=0.005, ha="left", fontsize=8, **{**_TEXT, "color": COLOURS["muted"]})


def _legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    if handles:
        legend = ax.legend(handles, ["" for _ in labels], fontsize=8, frameon=False, **options)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=textwrap.fill(label, 40), **_TEXT)


def _frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(COLOURS["muted"])
    ax.tick_params(labelsize=8, colors=COLOURS["muted"], length=3)
    ax.set_axisbelow(True)


def draw_chart(ax: Axes, chart: Chart) -> None:
    handles, labels = [], []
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
                ax.text(at_x, at_y, text, ha=side, va="center", fontsize=8, **{**_TEXT, "color": style})
        elif layer.kind != "area":
            dashes = "--" if layer.kind == "dashes" else "-"
            [handle] = ax.plot(x, y, dashes, color=style, linewidth=1.6 * layer.size, alpha=layer.opacity)
        if layer.label and handle is not None:
            handles.append(handle)
            labels.append(layer.label)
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
    ax.set_xlabel(chart.x_label, fontsize=9, **_TEXT)
    ax.set_ylabel(chart.y_label, fontsize=9, **_TEXT)
    ax.grid(color=COLOURS["rule"], linewidth=0.5)
    _frame(ax)
    title(ax, chart.title)
    height = ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi  # inches
    columns = 1 if max(map(len, labels), default=0) > 24 else 2 if len(labels) == 4 else 3
    _legend(ax, handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.48 / height), ncols=columns)


def draw_text(ax: Axes, heading: str, lines: Sequence[str]) -> None:
    ax.set_axis_off()
    title(ax, heading)
    wrapped = "\n".join(textwrap.fill(line, 115) for line in lines)
    ax.text(0, 0.97, wrapped, va="top", fontsize=9, linespacing=1.6, clip_on=True, **_TEXT)


def draw_loadings(ax: Axes, loadings: dict[str, list[tuple[str, float]]]) -> None:
    rows = [(f"{pc}: {name}", weight) for pc, top in loadings.items() for name, weight in top]
    weights = [weight for _, weight in rows]
    ax.barh(range(len(rows)), weights, color=[COLOURS["accent" if w > 0 else "contrast"] for w in weights])
    ax.set_yticks(range(len(rows)), [textwrap.fill(name, 44) for name, _ in rows], **_TEXT)
    ax.set(xlim=(-1, 1), ylim=(max(len(rows), 1) - 0.4, -0.6))
    ax.set_xlabel("Loading", fontsize=9, **_TEXT)
    _frame(ax)
    title(ax, "Leading loadings")


class _Scaled(Line2D):
    """Draws nothing.

    Just before the network is drawn, it sizes text and lines to the room that the axes got.
    """

    def __init__(self, texts: list[Any], strokes: list[tuple[LineCollection, np.ndarray]]) -> None:
        super().__init__([], [], zorder=-1)
        self._texts, self._strokes = texts, strokes

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        origin, step = self.axes.transData.transform([[0, 0], [1, 0]])[:, 0]
        points = (step - origin) / renderer.points_to_pixels(1)
        for text in self._texts:
            text.set_fontsize(0.9 * FONT * points)  # Matplotlib's own face is wider than a browser's
        for lines, widths in self._strokes:
            lines.set_linewidth(widths * points)


def draw_network(ax: Axes, scene: Scene, heading: str) -> None:
    layout, edges = scene.placed.layout, scene.edges
    u, v, value, kinds = edges["source"], edges["target"], np.abs(edges["value"]), edges["kind"]
    paths = curves(layout, u, v, edges["bend"])
    widths = np.where(np.isin(kinds, [Kind.MISSED, Kind.ABSENT, Kind.UNTRUSTED]), 1.3, 0.9 + 2.3 * value)
    colours = np.array(
        [
            to_rgba(COLOURS[_STROKES[k][0]]) if k else _PROBABILITY(p)
            for k, p in zip(kinds, value, strict=True)
        ]
    )
    headed = np.flatnonzero(edges["arrow"])
    ends = np.where(edges["arrow"][headed] > 0, 2, 0)
    tip = paths[headed, ends]
    back = paths[headed, 1] - tip
    back *= ((5 + 1.3 * widths[headed]) / np.maximum(np.hypot(*back.T), 1e-9))[:, None]
    wing = 0.42 * back[:, ::-1] * (1, -1)
    heads = np.stack([tip, tip + back + wing, tip + back - wing], axis=1)
    paths[headed, ends] += 0.8 * back
    segments, picked = along(paths), edges["picked"]
    dashes = [_STROKES[k][1] if k else "solid" for k in kinds] or "solid"
    lines = LineCollection(list(segments), colors=colours, linestyles=dashes, zorder=2)
    halos = LineCollection(list(segments[picked]), colors=COLOURS["picked"], alpha=0.45, zorder=1)
    for drawn in (
        halos,
        lines,
        PolyCollection(list(heads), facecolors=colours[headed], linewidths=0, zorder=2),
    ):
        ax.add_collection(drawn)
    texts = []
    for centre, box, label in zip(layout.centres, layout.sizes, layout.lines, strict=True):
        (x, y), (width, height) = centre, box - 10
        paint: dict[str, Any] = {"fc": COLOURS["panel"], "ec": COLOURS["muted"], "lw": 0.5, "zorder": 3}
        ax.add_patch(FancyBboxPatch((x - width / 2, y - height / 2), width, height, "round,pad=5", **paint))
        texts.append(ax.text(x, y, "\n".join(label), ha="center", va="center_baseline", zorder=4, **_TEXT))
        texts[-1].set_in_layout(False)
    ax.add_artist(_Scaled(texts, [(lines, widths), (halos, widths[picked] + 6)]))
    low, high = (
        (layout.centres - layout.sizes / 2).min(axis=0),
        (layout.centres + layout.sizes / 2).max(axis=0),
    )
    room = np.maximum(((420, 280) - (high - low)) / 2, 6)
    ax.set(
        xlim=(low[0] - room[0], high[0] + room[0]), ylim=(high[1] + room[1], low[1] - room[1]), aspect="equal"
    )
    ax.set(xticks=[], yticks=[], frame_on=False)
    title(ax, heading)
    keys = [Line2D([], [], color=COLOURS[_STROKES[k][0]], linestyle=_STROKES[k][1]) for k in scene.legend]
    _legend(ax, keys, [*scene.legend.values()], loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3)
    words = "\n".join(textwrap.fill(line, 90) for line in (scene.note, scene.key) if line)
    below_legend = 6 + 14 * -(-len(keys) // 3)
    ax.set_xlabel(words, fontsize=8, labelpad=below_legend, **{**_TEXT, "color": COLOURS["muted"]})
    if Kind.MORE not in scene.legend:
        _colour_bar(ax, ScalarMappable(Normalize(0, 1), _PROBABILITY), "Edge probability")


def _colour_bar(ax: Axes, colours: ScalarMappable, label: str) -> None:
    marks = np.linspace(*colours.get_clim(), 3)
    bar = ax.figure.colorbar(colours, cax=ax.inset_axes((1.03, 0.25, 0.025, 0.5)), ticks=marks)
    bar.set_label(label, fontsize=8, **_TEXT)
    bar.ax.tick_params(labelsize=8, colors=COLOURS["muted"], length=2)
    bar.outline.set(visible=False)


def draw_matrix(ax: Axes, block: Block, scale: str) -> None:
    values, (label, low, high), k = block.values(scale), SCALES[scale], len(block.edges)
    title(ax, block.left_out)
    if not k:
        ax.text(0.5, 0.5, "All networks are alike, so Σ = 0.", ha="center", fontsize=9, **_TEXT)
        ax.set_axis_off()
        return
    image = ax.imshow(
        values, _DIVERGING if low else _POSITIVE, Normalize(low, high), interpolation="none", aspect="auto"
    )
    size, named = min(8, 230 / k), k <= 50
    marks = np.arange(k) if named else ticks(1, k, whole=True).astype(int) - 1
    names = [f"{_fitted(edge_name(block.edges[i]), k)}  {i + 1}" if named else str(i + 1) for i in marks]
    ax.set_yticks(marks, names, fontsize=size if named else 8, **_TEXT)
    marks = marks[:: 1 + k // 25] if named else marks
    ax.set_xticks(marks, [str(i + 1) for i in marks], fontsize=7, **_TEXT)
    ax.set_xlabel("Edge, by its number", fontsize=9, **_TEXT)
    ax.tick_params(length=0)
    ax.spines[:].set_color(COLOURS["rule"])
    _colour_bar(ax, image, label)


def _fitted(name: str, rows: int) -> str:
    """Wrapped if the rows are tall enough, and otherwise shortened in the middle."""
    if rows <= 12 or len(name) <= 48:
        return textwrap.fill(name, 48)
    return f"{name[:24]}…{name[-23:]}"
