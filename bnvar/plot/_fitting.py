"""Matplotlib's constrained layout makes room above and below a line of text, but lets it run off sideways."""

from __future__ import annotations

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

_MARGIN, _ROUNDS = 3 / 72, 3  # inches; a wrapped line changes the layout in turn
_NARROWEST = 9  # characters


class Fitting(ConstrainedLayoutEngine):
    """Wraps each title, label and caption to its panel, and moves it in from the panel's sides."""

    def execute(self, fig: Any) -> None:
        for _ in range(_ROUNDS):
            super().execute(fig)
            changed = [_wrap(text, fig.bbox, 0) for text in fig.texts]
            for ax in fig.axes:
                changed += _fit(ax)
            if not any(changed):
                return
        super().execute(fig)


def _fit(ax: Axes) -> list[bool]:
    figure, own = ax.figure.bbox, ax.bbox
    beside = [
        other.bbox
        for other in ax.figure.axes
        if other is not ax and other.bbox.overlaps(own.expanded(1e3, 1))
    ]
    left = max([figure.x0, *((box.x1 + own.x0) / 2 for box in beside if box.x1 <= own.x0)])
    right = min([figure.x1, *((box.x0 + own.x1) / 2 for box in beside if box.x0 >= own.x1)])
    panel = Bbox([[left, own.y0], [right, own.y1]])
    titles = [t for t in ax.get_children() if isinstance(t, Text) and t not in ax.texts]
    notes = [text for text in ax.texts if isinstance(text, Annotation)]
    changed = [_wrap(text, panel, 0) for text in [*titles, *notes, ax.xaxis.label]]
    changed.append(_wrap(ax.yaxis.label, ax.bbox, 1))
    for text in [*titles, ax.xaxis.label]:
        box, margin = text.get_window_extent(), _MARGIN * ax.figure.dpi
        shift = max(panel.x0 + margin - box.x0, 0) - max(box.x1 - panel.x1 + margin, 0)
        text.set_x(text.get_position()[0] + bool(text.get_text()) * shift / ax.bbox.width)
    return changed


def _wrap(text: Text, room: Bbox, axis: int) -> bool:
    """Whether it had to be."""
    assert text.figure is not None
    words, most = text.get_text(), room.size[axis] - 2 * _MARGIN * text.figure.dpi
    width = max(map(len, words.split("\n")))
    while width > _NARROWEST and (size := text.get_window_extent().size[axis]) > most:
        width = max(min(int(width * most / size), width - 1), _NARROWEST)
        text.set_text("\n".join(textwrap.fill(line, width) for line in words.split("\n")))
    return text.get_text() != words
