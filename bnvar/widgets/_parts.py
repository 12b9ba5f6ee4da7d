"""The pieces that views are built from, and the bridge to TypeScript. Text is escaped for HTML here."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, TypeVar

import anywidget
import ipywidgets as w
import numpy as np
import traitlets as tl

from bnvar._bundles import bundle
from bnvar._errors import shareable
from bnvar.widgets._choice import message_of
from bnvar.widgets._notebook import without_folders
from bnvar.widgets._session import RunStatus
from bnvar.widgets._wording import on_screen

_W = TypeVar("_W", bound=w.DOMWidget)


def classed(widget: _W, *classes: str) -> _W:
    for name in classes:
        widget.add_class(f"bnvar-{name}")
    return widget


def tools(*children: w.Widget) -> w.HBox:
    return classed(w.HBox(children), "tools")


def columns(*children: w.Widget) -> w.HBox:
    return classed(w.HBox(children), "columns")


def tight(*children: w.Widget) -> w.HBox:
    return classed(w.HBox(children), "tight")


def toolbar(*children: w.Widget) -> w.HBox:
    """A row of tools that stand close together."""
    return classed(tools(*children), "tight")


def stacked(*children: w.Widget) -> w.VBox:
    return classed(w.VBox(children), "view")


def show(widget: w.DOMWidget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def offer(widget: Any, options: Sequence[tuple[str, Any]], value: Any) -> None:
    """Set a menu's or a slider's choices and value."""
    if len(options) > len(widget.options) > 0:
        # A slider takes its position before its choices. It would stop at its old end, and report that.
        with widget.hold_sync():
            index, widget.options = widget.index, tuple(options)
            widget.index = index
    with widget.hold_sync():
        if tuple(widget.options) != tuple(options):
            widget.options = tuple(options)
        widget.value = value


class Ladder(w.SelectionSlider):
    """A slider over round numbers, about evenly spaced on a log scale.

    The browser blanks the readout of a slider that has one position, or is past its last: this has neither.
    """

    def __init__(self, description: str) -> None:
        super().__init__(options=[0, 1], description=description, _dom_classes=["bnvar-ladder"])
        self._held: tuple[int, set[int]] = 0, set()  # the top, and the values that it has had under that

    def offer(self, low: int, high: int, value: int, usual: int) -> None:
        """A value stays on offer after the user has left it."""
        self._held = high, (self._held[1] if self._held[0] == high else set()) | {value}
        round_numbers = {int(f * 10**p) for p in range(9) for f in (1, 1.5, 2, 3, 4, 5, 7)}
        rungs = sorted({n for n in round_numbers if low <= n <= high} | self._held[1] | {usual})
        self.disabled = len(rungs) == 1
        offer(self, [(f"{n:,}", n) for n in ([value, value] if self.disabled else rungs)], value)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        if sync_data.get("index", 0) in range(len(self.options)):
            super().set_state(sync_data)
        else:  # it was moved just as the rungs changed
            self.send_state("index")


def text(content: object, style: str = "note") -> str:
    return f'<div class="bnvar-{style}">{escape(str(content))}</div>' if content else ""


def texts(contents: Iterable[object], style: str = "note") -> str:
    return "".join(text(content, style) for content in contents)


def warnings(messages: Iterable[str]) -> str:
    return texts(map(on_screen, messages), "warning")


def notes(messages: Iterable[str]) -> str:
    """Several take one line, which counts them and opens on a click. None quotes a cell."""
    every = list(dict.fromkeys(map(shareable, messages)))
    if len(every) < 2:
        return warnings(every)
    start = escape(" ".join(map(on_screen, every)))
    return (
        f'<details class="bnvar-notes"><summary><b>{len(every)} notes</b> <span>{start}</span></summary>'
        f"{warnings(every)}</details>"
    )


def question(words: str) -> str:
    return f'<div class="bnvar-question" role="alert">{escape(words)}</div>'


def failure(error: BaseException) -> str:
    expected = isinstance(error, ValueError | OSError) or type(error).__module__.startswith("bnvar")
    words = on_screen(message_of(error)) if expected else without_folders(f"{type(error).__name__}: {error}")
    return text(words, "error")


def heading(title: str, guide: str) -> str:
    bold = f'<b role="heading" aria-level="3">{escape(title)}</b>'
    return f'<p class="bnvar-heading">{bold} {escape(guide)}</p>'


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f'<div class="bnvar-scroll"><table class="bnvar-table">{row("th", header)}{body}</table></div>'


class StatusBar:
    """The `widgets` are a run's progress, and a button that cancels or resumes it."""

    def __init__(self, button: w.Button) -> None:
        self.widgets = self._words, self.button = classed(w.HTML(), "status"), button
        self.status = RunStatus()

    def show(self, status: RunStatus, words: str | None = None) -> None:
        self.status, words = status, str(status) if words is None else words
        percent = round(100 * min(status.done / max(status.total, 1), 1))
        bar = f'role="progressbar" aria-label="Progress" aria-valuenow="{percent}" style="--done: {percent}%"'
        self._words.value = words and f"<div>{escape(words)}</div><div {bar}></div>"
        self.button.description = self.button.tooltip = "Resume" if status.stopped else "Cancel"
        self.button.disabled = not (status.busy or status.stopped)


def signed(value: float, digits: int = 3) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


class Scripted(anywidget.AnyWidget):
    """Runs js/src/{script}.ts, which draws `picture`."""

    picture = tl.Any(None).tag(sync=True)
    own_id = tl.Unicode().tag(sync=True)  # anywidget does not tell a script

    def __init__(self, script: str, **traits: Any) -> None:
        self._esm = bundle(f"{script}.js")
        own = uuid.uuid4().hex
        super().__init__(model_id=own, own_id=own, **traits)

    def draw(self, arrays: dict[str, Any], **plain: Any) -> None:
        packed = {name: np.asarray(array, "<f4").tobytes() for name, array in arrays.items()}
        self.picture = {**plain, "arrays": packed}


class Page(Scripted):
    def __init__(self) -> None:
        self._css = bundle("style.css")
        super().__init__("page")

    def download(self, name: str, content: bytes) -> None:
        self.send({"download": name}, [content])

    def copy(self, text: str) -> None:
        self.send({"copy": text})
