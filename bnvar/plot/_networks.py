"""A scene on Matplotlib axes."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch

from bnvar._interface import ARROWHEAD, CIRCLE
from bnvar._layout import FONT, Kind, along, curves
from bnvar.plot._arranging import tightened
from bnvar.plot._drawing import MUTED, TEXT, Picture, colour_bar, legend, title
from bnvar.plot._palette import COLOURS, PROBABILITY, SERIES
from bnvar.plot._scenes import Scene

_LEGIBLE, _LARGEST = 0.75, 1.05  # points for a unit of the layout
_CIRCLE, _ROUND = 7.0, np.linspace(0, 2 * np.pi, 32, endpoint=False)  # its diameter
_SHAPES = {  # each outline, along the edge and across it, and how far along it the line starts
    ARROWHEAD: (np.array([[0, 0], [1, 0.42], [1, -0.42]]), 0.8),
    CIRCLE: (np.column_stack([1 + np.cos(_ROUND), np.sin(_ROUND)]) / 2, 1.0),
}

_PROBABILITY = LinearSegmentedColormap.from_list("probability", PROBABILITY)
_legend = partial(legend, handlelength=1.4, columnspacing=1.2, handletextpad=0.5)
_LINE_STYLES: dict[Kind, tuple[str, Any]] = {
    Kind.PROBABLE: ("probability-4", "solid"),
    Kind.UNTRUSTED: ("muted", "dashed"),
    Kind.STAND_IN: ("series-4", "dashed"),
    Kind.FALSE: ("contrast", "solid"),
    Kind.MISSED: ("missed", "dashed"),
    Kind.ABSENT: ("muted", "dotted"),
    Kind.POSITIVE: ("accent", "solid"),
    Kind.NEGATIVE: ("contrast", "solid"),
    Kind.UNSIGNED: ("muted", "solid"),
    Kind.MORE: ("accent", "solid"),
    Kind.FEWER: ("contrast", "solid"),
}


def room(scene: Scene, width: float | None = None) -> tuple[float, float]:
    """The inches that suit it and the words under it. With a `width`, the height that goes with that."""
    layout = scene.placed.layout
    if width is None:
        across, down = np.ptp(layout.centres, axis=0) / 90
        width = max(float(across) + 1.5, 7)
        return width, max(0.68 * width, float(down) + 1.2)
    points = 72 * width - 10 - 50 * _by_probability(scene)
    low, high = _corners(tightened(scene, points / _LEGIBLE))
    across, down = high - low + 12
    rows, words = _key_rows(scene, 56 * width), _words(scene, 56 * width)
    return width, (down * min(points / across, 1.3) + 16 + 13 * rows + 10 * len(words.splitlines())) / 72


def draw_network(ax: Axes, scene: Scene, heading: str, explained: bool = True) -> None:
    points = 72 * np.multiply(ax.get_position().size, ax.figure.bbox.size) / ax.figure.dpi
    scene = tightened(scene, 1.2 * points[0] / _LEGIBLE)  # the axes will grow into their margins
    ax.add_artist(_Scaled(_draw_nodes(ax, scene), [*_draw_edges(ax, scene), *_draw_rings(ax, scene)]))
    low, high = _corners(scene)
    spare = np.maximum((np.minimum(points / _LARGEST, (420, 280)) - (high - low)) / 2, 6)
    ax.update_datalim([low - spare, high + spare])
    ax.margins(0)
    ax.autoscale_view()
    ax.yaxis.set_inverted(True)
    # Axes that shrank to their aspect would mislead the layout about the room for the words under them.
    adjustable = "datalim" if isinstance(ax.figure, Picture) else "box"
    ax.set(aspect="equal", adjustable=adjustable, xticks=[], yticks=[], frame_on=False)
    title(ax, heading)
    if not explained:
        return
    keys, rows = _keys([scene]), _key_rows(scene, points[0])
    _legend(ax, keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=-(-len(keys) // max(rows, 1)))
    ax.set_xlabel(_words(scene, points[0]), fontsize=8, labelpad=6 + 13 * rows, **MUTED)
    if _by_probability(scene):
        colour_bar(ax, ScalarMappable(Normalize(0, 1), _PROBABILITY), "Edge probability")


def draw_key(ax: Axes, scenes: Sequence[Scene]) -> None:
    """One legend for several networks, in a panel of its own."""
    ax.set_axis_off()
    _legend(ax, _keys(scenes), loc="upper left", bbox_to_anchor=(0.1, 0.95), ncols=1)
    lines = dict.fromkeys(line for scene in scenes for line in (scene.note, scene.key) if line)
    points = 72 * ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    words = "\n".join(textwrap.fill(line, int(np.clip(points / 4, 15, 46))) for line in lines)
    ax.annotate(words, (0.03, 0), xycoords=ax.get_legend() or ax, va="top", fontsize=8, **MUTED)


def _corners(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    layout, edges = scene.placed.layout, scene.edges
    lines = along(curves(layout, edges["source"], edges["target"], edges["bend"]))
    points = np.vstack([layout.centres - layout.sizes / 2, layout.centres + layout.sizes / 2, *lines])
    return points.min(axis=0), points.max(axis=0)


def _by_probability(scene: Scene) -> bool:
    return "width" not in scene.edges and Kind.MORE not in scene.legend


def _keys(scenes: Sequence[Scene]) -> list[tuple[Any, str]]:
    kinds = {kind: words for scene in scenes for kind, words in scene.legend.items()}
    styles = [(*_LINE_STYLES[kind], words) for kind, words in kinds.items()]
    lines = [(Line2D([], [], color=COLOURS[colour], linestyle=dash), words) for colour, dash, words in styles]
    return [*lines, *((Patch(**_paint(i)), name) for i, name in enumerate(scenes[-1].group_names))]


def _key_rows(scene: Scene, points: float) -> int:
    labels = [*scene.legend.values(), *scene.group_names]
    column = 30 + 4.6 * min(max(map(len, labels), default=0), 40)
    return -(-len(labels) // max(int(1.25 * points / column), 1))


def _words(scene: Scene, points: float) -> str:
    width = int(np.clip(points / 3.7, 25, 90))
    marks = ";  ".join(entry.replace(" ", "\u00a0") for entry in scene.mark_legend)  # none is broken
    return "\n".join(textwrap.fill(line, width) for line in (marks, scene.note, scene.key) if line)


def _paint(group: int) -> dict[str, Any]:
    if group < 0:
        return {"fc": COLOURS["panel"], "ec": COLOURS["muted"], "lw": 0.5}
    return {"fc": 0.68 + 0.32 * np.array(to_rgb(SERIES[group])), "ec": SERIES[group], "lw": 0.7}


def _draw_nodes(ax: Axes, scene: Scene) -> list[Any]:
    layout, texts = scene.placed.layout, []
    nodes = zip(layout.centres, layout.sizes, layout.lines, scene.group_numbers, strict=True)
    for (x, y), box, label, group in nodes:
        width, height = box - 10
        corner = x - width / 2, y - height / 2
        ax.add_patch(FancyBboxPatch(corner, width, height, "round,pad=5", zorder=3, **_paint(group)))
        texts.append(ax.text(x, y, "\n".join(label), ha="center", va="center_baseline", zorder=4, **TEXT))
        texts[-1].set_in_layout(False)
    return texts


def _draw_rings(ax: Axes, scene: Scene) -> list[tuple[Collection, np.ndarray]]:
    """Along each node's border, clockwise from the top."""
    layout, wholes, parts = scene.placed.layout, [], []
    turn = np.linspace(0, 2 * np.pi, 200)
    outward = np.column_stack([np.sin(turn), -np.cos(turn)])
    for node, centre, box in zip(scene.placed.nodes, layout.centres, layout.sizes, strict=True):
        if node in scene.rings:
            border = 5 * outward + np.sign(outward.round(9)) * (box / 2 - 5)
            border[[0, -1]] = 0, -box[1] / 2
            length = np.r_[0, np.hypot(*np.diff(border, axis=0).T).cumsum()]
            steps = np.minimum(length, scene.rings[node] * length[-1])
            wholes.append(centre + border)
            parts.append(centre + np.column_stack([np.interp(steps, length, axis) for axis in border.T]))
    rings = [
        LineCollection(lines, colors=COLOURS[c], zorder=3.5)
        for lines, c in [(wholes, "rule"), (parts, "text")]
        if lines
    ]
    return [(ax.add_collection(ring), np.array([2.2])) for ring in rings]


def _edge_colour(kind: Kind, probability: float) -> Any:
    return to_rgba(COLOURS[_LINE_STYLES[kind][0]]) if kind else _PROBABILITY(probability)


def _draw_edges(ax: Axes, scene: Scene) -> list[tuple[Collection, np.ndarray]]:
    """The lines, with their widths in the layout's units."""
    layout, edges = scene.placed.layout, scene.edges
    u, v, value, kinds = edges["source"], edges["target"], np.abs(edges["value"]), edges["kind"]
    paths = curves(layout, u, v, edges["bend"])
    thinning = np.clip(1.5 * len(layout.centres) / max(value.sum(), 1), 0.3, 1)  # in a dense network
    faint = np.isin(kinds, [Kind.MISSED, Kind.ABSENT, Kind.UNTRUSTED])
    widths = np.where(faint, 1.3, 0.9 + 2.3 * thinning * value)
    widths = edges.get("width", widths)
    colours = np.array(list(map(_edge_colour, kinds, value)))
    shapes, faces, borders = [], [], []
    for end, marks in zip((0, 2), _end_marks(edges), strict=True):
        tip, size = paths[:, end].copy(), 5 + 1.3 * widths
        back = paths[:, 1] - tip
        back /= np.maximum(np.hypot(*back.T), 1e-9)[:, None]
        for i in np.flatnonzero(np.isin(marks, list(_SHAPES))):
            outline, reach = _SHAPES[marks[i]]
            scale = size[i] if marks[i] == ARROWHEAD else _CIRCLE
            shapes.append(tip[i] + scale * outline @ np.array([back[i], back[i, ::-1] * (1, -1)]))
            faces.append(colours[i] if marks[i] == ARROWHEAD else to_rgba("white"))
            borders.append(colours[i] if marks[i] == CIRCLE else to_rgba("none"))
            paths[i, end] += reach * scale * back[i]
    segments, picked = along(paths), edges["picked"]
    dashes = [_LINE_STYLES[k][1] if k else "solid" for k in kinds] or "solid"
    lines = LineCollection(list(segments), colors=colours, linestyles=dashes, zorder=2)
    halos = LineCollection(list(segments[picked]), colors=COLOURS["picked"], alpha=0.45, zorder=1)
    ends = PolyCollection(shapes, facecolors=faces, edgecolors=borders, zorder=2.5)
    for drawn in (halos, lines, ends):
        ax.add_collection(drawn)
    return [(lines, widths), (halos, widths[picked] + 6), (ends, np.array([1.3]))]


def _end_marks(edges: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """At each source and target."""
    if "marks" in edges:
        return edges["marks"] >> 2, edges["marks"] & 3
    return ARROWHEAD * (edges["arrow"] < 0), ARROWHEAD * (edges["arrow"] > 0)


class _Scaled(Line2D):
    """Draws nothing.

    Just before the network is drawn, it sizes text and lines to the room that the axes got.
    """

    def __init__(self, texts: list[Any], widths: list[tuple[Collection, np.ndarray]]) -> None:
        super().__init__([], [], zorder=-1)
        self._texts, self._widths = texts, widths

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        origin, step = self.axes.transData.transform([[0, 0], [1, 0]])[:, 0]
        points = (step - origin) / renderer.points_to_pixels(1)
        for text in self._texts:
            text.set_fontsize(0.9 * FONT * points)  # Matplotlib's own face is wider than a browser's
        for lines, widths in self._widths:
            lines.set_linewidth(widths * points)
