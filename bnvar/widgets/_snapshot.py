"""What a cell's output holds: the live widget, and its last state for whoever reads without the kernel."""

from __future__ import annotations

import base64
import io
import threading
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import ipywidgets as w
import numpy as np
import traitlets as tl
from IPython import get_ipython
from IPython.display import display
from matplotlib.image import imread, imsave

from bnvar.widgets import _notebook, _stored
from bnvar.widgets._parts import Scripted

_QUIET_SECONDS = 1.0
_LINE = "This is the last state of a live view; to bring it to life, run all cells where bnvar is installed."
_NOTICE = {"text/plain": _LINE, "text/html": f"<em>{_LINE}</em>"}


class _Shown(Protocol):
    """A view."""

    hooks: Any
    state: Any


def live(widget: w.Widget) -> dict[str, Any]:
    reference = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"application/vnd.jupyter.widget-view+json": reference}


def still(views: Sequence[_Shown]) -> dict[str, str]:
    """The pictures of the views, one below another, and the data of their networks and matrices."""
    found, kept = {"text/plain": "\n".join(map(repr, views))}, [view.hooks.kept() for view in views]
    linked: dict[Any, dict[str, Any]] = {}
    pictured = False
    for view, one in zip(views, kept, strict=True):
        earlier = linked.get(view.state, {})
        pictured |= not one.whole or bool(
            one.data.keys() & earlier.keys() - {"picked"}
        )  # as a second network
        if one.data:
            linked[view.state] = one.data | earlier
    if linked:
        found |= _stored.outputs(list(linked.values()), pictured)
    figures = filter(None, (one.sheet.figure() for one in kept))
    if pictures := [imread(io.BytesIO(figure.encoded("png", 100))) for figure in figures]:
        width, buffer = max(picture.shape[1] for picture in pictures), io.BytesIO()
        padded = [np.pad(p, [(0, 0), (0, width - p.shape[1]), (0, 0)], constant_values=1) for p in pictures]
        imsave(buffer, np.vstack(padded), format="png", origin="upper")
        found["image/png"] = base64.b64encode(buffer.getvalue()).decode()
    return found


def show(widget: w.Widget) -> None:
    """Display a view, or a box that holds some."""
    views = list(_views_in(widget))
    if _notebook.attended():
        Snapshot(widget, views)
    elif _notebook.served() or not all(view.state.blocking for view in views):
        display({"text/plain": repr(widget), **live(widget)}, raw=True)
    else:  # nobody is watching, and a widget in the output would hide the picture from later readers
        display(_NOTICE, raw=True)
        display(without_script(picture := still(views)), raw=True)
        if script := picture.get(_stored.SCRIPT):  # apart, since a page shows one part of each output
            display({"text/plain": "", _stored.SCRIPT: script}, raw=True)


def without_script(picture: dict[str, str]) -> dict[str, str]:
    return {kind: content for kind, content in picture.items() if kind != _stored.SCRIPT}


def watch_boxes() -> None:
    """A box does not ask its children how they want to be displayed, so IPython is told."""
    if (shell := get_ipython()) is not None:
        shell.display_formatter.ipython_display_formatter.for_type(w.Box, _show_box)


def _show_box(box: w.Box) -> None:
    """In ipywidgets 7 every box has a usual way to display itself."""
    own, usual = (getattr(kind, "_ipython_display_", None) for kind in (type(box), w.Box))
    if own is usual and any(_views_in(box)):
        show(box)
    elif own:
        own(box)
    else:
        raise NotImplementedError  # which tells IPython to display it as usual


def _views_in(widget: w.Widget) -> Iterator[_Shown]:
    if hasattr(widget, "hooks"):
        if widget.comm is not None:
            yield widget
    else:
        for child in getattr(widget, "children", ()):
            yield from _views_in(child)


class Snapshot(Scripted):
    """A picture that follows the views, in an output of its own where a live notebook shows nothing.

    Updating the views' own output would redraw them, and end a drag. In JupyterLab, js/src/snapshot.ts has
    the picture saved in place of both widgets. Other front ends get it as an update of the output.
    """

    stale = tl.Bool(True).tag(sync=True)
    shown_id = tl.Unicode().tag(sync=True)
    answered = tl.Float().tag(sync=True)  # when the browser last asked for a picture that it now has

    def __init__(self, shown: w.Widget, views: list[_Shown]) -> None:
        super().__init__("snapshot", shown_id=shown.model_id)
        self._timer, self._asked = threading.Timer(0, self._take), 0.0
        self.on_msg(lambda _widget, message, _buffers: self._hurry(message["asked"]))
        self._find_views = lambda: views  # not held directly: closing one view must not close the others
        display(_NOTICE | live(shown), raw=True)
        self._handle = display({"text/plain": ""} | live(self), raw=True, display_id=True)
        for view in views:
            view.hooks.snapshots.append(self)
            view.state.snapshots.add(self)
        if _notebook.updates_from_threads():
            self.schedule()
        else:
            self._take()

    def schedule(self) -> None:
        """Drawing takes a while, so it waits until the user has stopped, or saves."""
        self._timer.cancel()
        if self.comm is not None:
            pause = 0 if self._asked > self.answered else _QUIET_SECONDS
            self.stale, self._timer = True, threading.Timer(pause, self._take)
            self._timer.daemon = True
            self._timer.start()

    def _hurry(self, asked: float) -> None:
        self._asked = asked
        if self.stale:
            self.schedule()
        else:
            self.answered = asked

    def _take(self) -> None:
        views, timer = self._find_views(), self._timer
        if self.comm is None or any(view.state.busy for view in views):
            return
        picture = still(views)
        if timer is self._timer and self.comm is not None:  # or else the views changed meanwhile
            if picture != self.picture:
                self._handle.update(without_script(picture) | live(self), raw=True)
            with self.hold_sync():
                self.picture, self.stale, self.answered = picture, False, self._asked
