"""A `Chart`, drawn by bqplot. Its marks are kept and refilled, so that an update does not flicker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import bqplot as bq
import ipywidgets as w
import numpy as np
import traitlets as tl

from bnvar.plot._chart import Chart, Layer, tick_format, ticks
from bnvar.plot._figures import Panel, charted
from bnvar.widgets import _parts

_Handler = Callable[..., None] | None
_SQUARE = 145
_DEPTH = ("area", "dashes", "line", "dots", "text")


def _colour(name: str) -> str:
    return f"var(--bnvar-{name})"


def _themed(mark: type, *traits: str) -> type:
    """The same mark, taking CSS variables for colours. With ipywidgets 7 it would refuse them."""
    return type(mark.__name__, (mark,), {name: tl.List(tl.Unicode()).tag(sync=True) for name in traits})


_LINES = _themed(bq.Lines, "colors", "fill_colors")
_MARKS = {"dots": _themed(bq.Scatter, "colors"), "text": _themed(bq.Label, "colors")}


class ChartBox(w.VBox):
    def __init__(self, height: int = 230, *, pick: _Handler = None, drag: _Handler = None) -> None:
        """`pick` gets the number of a point that is clicked, and `drag` where one is dropped."""
        super().__init__(_dom_classes=["bnvar-chart"])
        self._height, self._pick, self._drag = height, pick, drag
        self._caption, self._legend = w.HTML(), w.HTML()
        self._figures: dict[bool, bq.Figure] = {}  # by whether x is logarithmic
        self._marks: dict[tuple[Any, ...], Any] = {}
        self.chart: Chart | None = None

    def clear(self) -> None:
        self.chart = None
        self.children: tuple[w.Widget, ...] = ()

    def show(self, chart: Chart) -> None:
        self.chart = chart
        if chart.log_x not in self._figures:
            self._figures[chart.log_x] = self._new_figure(chart)
        figure = self._figures[chart.log_x]
        x_ticks = ticks(*chart.x_range, 5) if chart.x_ticks is None else np.array(chart.x_ticks, float)
        y_ticks = x_ticks if chart.square else ticks(*chart.y_range, 6)
        x_axis, y_axis = figure.axes
        _mark_axis(x_axis, chart.x_label, chart.x_range, x_ticks)
        _mark_axis(y_axis, chart.y_label, chart.y_range, y_ticks)
        x_axis.tick_labels = dict(zip(x_ticks.astype(int).tolist(), chart.x_names, strict=False)) or None
        width = 6 * max(len(format(value, tick_format(y_ticks))) for value in y_ticks) + 12
        y_axis.label_offset = f"{width}px"
        figure.fig_margin = {"top": 8, "right": 16, "bottom": 38, "left": width + 16}
        if chart.square:
            figure.layout.width, figure.layout.height = f"{_SQUARE + width + 32}px", f"{_SQUARE + 46}px"

        layers = sorted((one for one in chart.layers if len(one.x)), key=lambda one: _DEPTH.index(one.kind))
        groups = [(chart.log_x, layer.kind, layer.role) for layer in layers]
        keys = [(*group, groups[:i].count(group)) for i, group in enumerate(groups)]
        figure.marks = [self._fill(figure, key, layer) for key, layer in zip(keys, layers, strict=True)]
        self._caption.value = _parts.text(chart.title, "chart-title")
        self._legend.value = _legend(chart)
        self.children = (self._caption, figure, self._legend)

    def _new_figure(self, chart: Chart) -> bq.Figure:
        x = (bq.LogScale if chart.log_x else bq.LinearScale)(allow_padding=False)
        y = bq.LinearScale(allow_padding=False)
        upright = bq.Axis(scale=y, side="left")
        upright.orientation = "vertical"  # bqplot 0.12 does not take that from the side
        return bq.Figure(
            axes=[bq.Axis(scale=x, label_offset="32px"), upright],
            layout={"height": f"{self._height}px", "width": "auto", "min_width": "0"},
            padding_y=0,
            display_toolbar=False,
        )

    def _fill(self, figure: bq.Figure, key: tuple[Any, ...], layer: Layer) -> Any:
        x, y = np.array(layer.x, float), np.array(layer.y, float)
        end = np.flatnonzero(np.isfinite(y)).max(initial=0) + 1  # bqplot cannot end a line on a gap
        traits = {"x": x[:end], "y": y[:end], "colors": [_colour(layer.colour)], **_style(layer)}
        if key not in self._marks:
            kind = _MARKS.get(layer.kind, _LINES)
            self._marks[key] = kind(scales={"x": figure.axes[0].scale, "y": figure.axes[1].scale}, **traits)
            self._wire(self._marks[key], layer)
        mark = self._marks[key]
        with mark.hold_sync():
            for name, value in traits.items():
                setattr(mark, name, value)
        return mark

    def _wire(self, mark: Any, layer: Layer) -> None:
        pick, drag = self._pick, self._drag
        if layer.role == "pick" and pick:
            mark.on_element_click(lambda _, event: pick(event["data"]["index"]))
        if layer.role == "drag" and drag:
            mark.enable_move = True
            mark.on_drag_end(lambda _, event: drag(event["point"]["x"], event["point"]["y"]))


class ChartRow(w.HBox):
    """Up to three charts, side by side."""

    def __init__(self, height: int) -> None:
        super().__init__(_dom_classes=["bnvar-columns"])
        self._boxes = [ChartBox(height) for _ in range(3)]

    def show(self, charts: Sequence[Chart]) -> None:
        for box, chart in zip(self._boxes, charts, strict=False):
            box.show(chart)
        self.children = self._boxes[: len(charts)]

    def panels(self) -> list[Panel]:
        return charted(*(box.chart for box in self.children if box.chart))


def _mark_axis(axis: bq.Axis, label: str, reach: tuple[float, float], values: np.ndarray) -> None:
    with axis.scale.hold_sync():
        axis.scale.min, axis.scale.max = map(float, reach)
    with axis.hold_sync():
        axis.label, axis.tick_format, axis.tick_values = label, tick_format(values), values


def _style(layer: Layer) -> dict[str, Any]:
    colours, opacities, texts = [_colour(layer.colour)], [layer.opacity], np.array(layer.texts)
    if layer.kind == "area":
        return {"fill": "inside", "fill_colors": colours, "fill_opacities": opacities, "stroke_width": 0}
    if layer.kind == "dots":
        return {"default_size": round(30 * layer.size**2), "opacities": opacities, "apply_clip": False}
    if layer.kind == "text":
        return {"text": texts, "align": layer.align, "font_weight": "normal", "apply_clip": False}
    line = "dashed" if layer.kind == "dashes" else "solid"
    return {"stroke_width": 2 * layer.size, "opacities": opacities, "line_style": line}


def _legend(chart: Chart) -> str:
    keys = (
        f'<span class="bnvar-key"><span class="bnvar-swatch bnvar-{layer.kind}" style="color: '
        f'{_colour(layer.colour)}; opacity: {max(layer.opacity, 0.22)}"></span>{escape(layer.label)}</span>'
        for layer in chart.layers
        if layer.label and len(layer.x)
    )
    return f'<div class="bnvar-legend">{"".join(keys)}</div>'
