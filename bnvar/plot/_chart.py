"""A chart as plain data, so that Matplotlib and bqplot draw the same thing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.ticker import MaxNLocator


@dataclass(frozen=True)
class Layer:
    """`colour` names one in the palette. A layer with a `label` is in the legend.

    An area is the polygon through the points; NaN breaks a line; text stands to the `align` of each point.
    """

    kind: Literal["area", "line", "dashes", "dots", "text"]
    x: Any
    y: Any
    colour: str = "accent"
    label: str = ""
    size: float = 1.0
    opacity: float = 1.0
    texts: Sequence[str] = ()
    align: Literal["start", "middle", "end"] = "middle"
    role: Literal["", "pick", "drag"] = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    layers: Sequence[Layer] = ()
    x_ticks: Sequence[float] | None = None
    log_x: bool = False
    square: bool = False  # one unit is as long on both axes
    x_names: Sequence[str] = ()  # to show at the ticks, in place of their values


def band(
    x: Any, low: Any, high: Any, colour: str = "accent", label: str = "", opacity: float = 0.18
) -> Layer:
    x, low, high = np.broadcast_arrays(*(np.asarray(a, float) for a in (x, low, high)))
    known = np.isfinite(low + high)
    x, low, high = x[known], low[known], high[known]
    return Layer("area", np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, label, opacity=opacity)


def bars(edges: np.ndarray, heights: np.ndarray, colour: str = "accent", label: str = "") -> Layer:
    gap = 0.06 * np.diff(edges)
    left, right, floor = edges[:-1] + gap, edges[1:] - gap, np.zeros(len(heights))
    x, y = np.column_stack([left, left, right, right]), np.column_stack([floor, heights, heights, floor])
    return Layer("area", x.ravel(), y.ravel(), colour, label, opacity=0.75)


def note(x: float, y: float, text: str, colour: str = "muted", align: Any = "middle") -> Layer:
    return Layer("text", [x], [y], colour, texts=[text], align=align)


def around(*values: Any, floor: float | None = None, margin: float = 0.07) -> tuple[float, float]:
    """A range that holds all the finite values with room to spare. With a `floor`, it starts there."""
    parts: list[Any] = [*values] if floor is None else [*values, floor]
    known = np.concatenate([np.ravel(np.asarray(part, float)) for part in parts])
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    room = margin * (high - low) or abs(high) * margin or 1.0
    return low - room if floor is None else floor, high + room


def ticks(low: float, high: float, most: int = 6, *, whole: bool = False) -> np.ndarray:
    """Round values within the range."""
    values = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1).tick_values(low, high)
    slack = 1e-9 * (high - low)
    inside = [value for value in values if low - slack <= value <= high + slack]
    return np.array(inside or [low]) + 0.0  # no "−0"


def tick_format(values: Sequence[float] | np.ndarray) -> str:
    """A format that Python and d3 read alike, with just enough digits to tell the ticks apart."""
    step = float(np.diff(values).min()) if len(values) > 1 else 1.0
    top = float(np.abs(values).max()) if len(values) else 1.0
    decimals = max(-int(np.floor(np.log10(step) + 1e-9)), 0)
    if 1e-4 <= top < 1e7 or top == 0:
        return f",.{decimals}f"
    return f".{max(int(np.floor(np.log10(top)) - np.floor(np.log10(step) + 1e-9)), 0)}e"
