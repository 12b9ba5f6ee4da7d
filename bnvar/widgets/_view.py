"""What every view has: shared state, a heading, messages, a picture for print, and an end."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

import ipywidgets as w
from IPython.display import display

from bnvar import Assessment, Ensemble
from bnvar._interface import Edge, contents
from bnvar._page import Choices, page
from bnvar.plot._figures import Panel, compose
from bnvar.widgets import _notebook, _parts, _snapshot, _stored
from bnvar.widgets._code import Code
from bnvar.widgets._parts import Page
from bnvar.widgets._state import State, Task, Worker

_made_by: dict[str, tuple[str, weakref.WeakSet[View]]] = {}  # by cell: its latest run, and that run's views
_LEARNING, _NOTHING = "Learning the first networks…", "There are no networks to show yet."

_REPORT = "Report (HTML)"
_HOLDERS = ("_pages", "_downloads", "_drawn", "_workers", "_session", "_print")  # of widgets or of results


class Sheet(NamedTuple):
    """A view's picture for print. `size` is that of one panel, and `of` the result for the caption."""

    panels: list[Panel]
    size: tuple[float, float]
    of: Any
    heading: str | None = None

    def figure(self) -> Any:
        return compose(self.panels, size=self.size, heading=self.heading, of=self.of) if self.panels else None


class Kept(NamedTuple):
    """What a notebook keeps of a view. `whole` says that its `data` shows all that the sheet does."""

    sheet: Sheet
    data: dict[str, Any]
    whole: bool


class Hooks(NamedTuple):
    """All that a dashboard, a snapshot or the notebook may ask of a view. It is not for users."""

    wake: Callable[[bool], None]
    sheet: Callable[[], Sheet]
    kept: Callable[[], Kept]
    call: Callable[[bool], Code | None]
    stop: Callable[[], None]
    discard: Callable[[], None]
    files: dict[str, Callable[[], bytes]]  # what a dashboard offers to download of it, by format
    snapshots: list[w.Widget]  # which close with the view


class View(w.VBox):
    """A subclass sets the class attributes, calls `_build`, and writes `_draw` and `_panels`."""

    _title: ClassVar[str] = ""
    _guide: ClassVar[str] = ""
    _follows: ClassVar[tuple[str, ...]] = ("ensemble",)  # a view that follows the ensemble waits for one
    _panel_size: ClassVar[tuple[float, float]] = (4.2, 3.7)

    def __init__(self, source: Any = None, *, blocking: bool | None = None) -> None:
        nested = isinstance(source, State)  # a dashboard's parts are given its state
        if nested or isinstance(source, View):
            state = source if nested else source.state
        else:
            state = State(blocking=not _notebook.updates_from_threads() if blocking is None else blocking)
            state.show(source)
        self.state: State = state
        self.hooks = Hooks(self._wake, self._sheet, self._kept, self._call, self._stop, self._discard, {}, [])
        self._workers: list[Worker] = []
        self._name = type(self).__name__.removesuffix("View")
        outermost = [] if nested else ["bnvar", "mathjax_ignore", "tex2jax_ignore"]
        super().__init__(_dom_classes=["bnvar-view", f"bnvar-{self._name.lower()}-view", *outermost])
        self._page, self._message, self._body = None if nested else Page(), w.HTML(), w.VBox()
        self._awake, self._drawn, self._setting = True, None, False
        if self._page is not None:
            state.page = state.page or self._page
            self._page.on_msg(self._hear_shift)
            _replace_earlier(self)
            _snapshot.watch_boxes()

    def _hear_shift(self, _page: Page, message: dict[str, bool], _buffers: Any) -> None:
        self.state.adding = message["adding"]

    @property
    def _outlet(self) -> Page:
        """For downloads and the clipboard."""
        return self._page or self.state.page

    def _build(self, *widgets: w.Widget, above: Sequence[w.Widget] = ()) -> None:
        """What is `above` stays when the rest is hidden."""
        top = [w.HTML(_parts.heading(self._title, self._guide))] if self._title else []
        _parts.classed(self._body, "view").children = widgets
        self.children = [*top, *above, self._message, self._body, *filter(None, [self._page])]
        self.state.observe(self._changed)
        self._refresh()

    @property
    def ensemble(self) -> Ensemble | None:
        """What is on the screen."""
        return self.state.ensemble

    @ensemble.setter
    def ensemble(self, ensemble: Ensemble | None) -> None:
        self.state.show(ensemble)

    @property
    def assessment(self) -> Assessment | None:
        """That of the ensemble on the screen, once there is one."""
        return self.state.assessment

    @property
    def selection(self) -> list[Edge]:
        """The picked edges, as pairs of nodes."""
        return list(self.state.selection)

    @selection.setter
    def selection(self, edges: Sequence[Edge]) -> None:
        with self.state.lock:
            self.state.selection = edges

    @property
    def threshold(self) -> float:
        """The network shows the edges whose probability is above this, and always those of probability 1."""
        return self.state.threshold

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        with self.state.lock:
            self.state.threshold = threshold

    def _changed(self, change: Any) -> None:
        if change["name"] in self._follows and self._drawn != self._inputs():
            self._refresh()
        elif change["name"] == "busy":
            self._retake()

    def _inputs(self) -> Any:
        """Several traits change at once, and one drawing serves them all."""
        return [getattr(self.state, name) for name in self._follows]

    def _wake(self, awake: bool) -> None:
        """A view in a hidden tab draws nothing until it is shown."""
        self._awake = awake
        if awake and self._drawn != self._inputs():
            self._refresh()

    def _refresh(self, _change: Any = None) -> None:
        with self.state.lock:
            if self._setting or self.comm is None:
                return
            self._drawn = self._inputs() if self._awake else None
            if not self._awake:
                return
            _parts.show(self._body, not self._empty)
            self._message.value = ""
            if self._empty:
                self._message.value = _parts.text(_LEARNING if self.state.busy else _NOTHING, "empty")
            else:
                try:
                    with self._quietly():
                        self._draw()
                except Exception as error:  # it would otherwise be lost in a thread or a callback
                    self._failed(error)
            self._retake()

    @property
    def _empty(self) -> bool:
        return "ensemble" in self._follows and self.state.ensemble is None

    @contextlib.contextmanager
    def _quietly(self) -> Iterator[None]:
        """Set our own controls without taking that for the user's doing."""
        with self.state.lock:
            before, self._setting = self._setting, True
            try:
                yield
            finally:
                self._setting = before

    def _when(self, control: w.Widget, action: Callable[[Any], None] | None = None) -> Any:
        """Act on the user's changes of a control; by default, draw again."""

        def changed(change: Any) -> None:
            with self.state.lock:
                if not self._setting:
                    self._act(action or self._refresh, change["new"])

        control.observe(changed, "value")
        return control

    def _menu(self, label: str, action: Callable[[Any], None] | None = None, **traits: Any) -> w.Dropdown:
        return self._when(w.Dropdown(description=label, **traits), action)

    def _button(self, text: str, action: Callable[[], None], tooltip: str = "") -> w.Button:
        button = w.Button(description=text, tooltip=tooltip or text)
        button.on_click(lambda _: self._act(action))
        return button

    def _act(self, action: Callable[..., None], *arguments: Any) -> None:
        """Do what the user asked. An error is shown until the next thing is asked, or the view is drawn."""
        self._show_error(None)
        try:
            action(*arguments)
        except (ValueError, OSError) as error:
            self._failed(error)

    def _report_button(self, result: Callable[[], Any], choices: Callable[[], Choices]) -> w.Button:
        """The page may take a minute, so it is written in the background, where `result` may wait."""

        def rest(error: Exception | None = None) -> None:
            button.description, button.disabled = _REPORT, False
            if error is not None:
                self._failed(error)

        def writing() -> Task:
            if (shown := result()) is None:
                raise ValueError("There is no result to report yet.")
            content = page(shown, choices()._replace(progress=False)).encode()
            yield partial(self._outlet.download, "bnvar-report.html", content)
            yield rest

        def start() -> None:
            button.description, button.disabled = "Writing the report…", True
            worker.submit(writing())

        worker = self._worker(rest)
        button = self._button(_REPORT, start, "One page with the network, tables and methods, to share")
        return button

    def _failed(self, error: Exception) -> None:
        self._show_error(error)

    def _show_error(self, error: Exception | None) -> None:
        self._message.value = "" if error is None else _parts.failure(error)

    def _worker(self, failed: Callable[[Exception], None] | None = None) -> Worker:
        self._workers.append(Worker(self.state, failed or self._failed))
        return self._workers[-1]

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the work in the background is done.

        Parameters
        ----------
        timeout : float, optional
            The most seconds to wait. By default there is no limit.

        Returns
        -------
        bool
            Whether it is done.
        """
        return all(worker.wait(timeout) for worker in self._workers)

    def _draw(self) -> None:
        """Show the state."""

    def _panels(self) -> list[Panel]:
        return []

    def _call(self, assessed: bool = False) -> Code | None:
        """That for a result of its own, if it shows one."""
        return None

    def figure(self) -> Any:
        """What the view shows, for print.

        Returns
        -------
        matplotlib.figure.Figure
        """
        if (figure := self._sheet().figure()) is None:
            raise ValueError("There is nothing to draw yet.")
        return figure

    def _sheet(self) -> Sheet:
        with self.state.lock:
            return Sheet([] if self._empty else self._panels(), self._panel_size, self._result())

    def _kept(self) -> Kept:
        with self.state.lock:
            sheet = self._sheet()
            data = {}
            with contextlib.suppress(ValueError):  # the view has said why it cannot be drawn
                data = self._data() if sheet.panels else {}
            picked = {"picked": _stored.keys(self.state.ensemble, self.state.selection)} if data else {}
            return Kept(sheet, data | picked, bool(data) or not sheet.panels)

    def _data(self) -> dict[str, Any]:
        """What stays alive without a kernel."""
        return {}

    def _result(self) -> Any:
        """What the picture is of, for its caption."""
        return self.state.shown if "ensemble" in self._follows else None

    def _retake(self) -> None:
        for snapshot in list(self.state.snapshots):
            snapshot.schedule()

    def __repr__(self) -> str:
        shown = "" if self.state.ensemble is None else f" of {contents(self.state.ensemble).origin}"
        return f"<bnvar {self._name}{shown}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        self.wait()
        return _snapshot.without_script(_snapshot.still([self])) | _snapshot.live(self)

    def _ipython_display_(self) -> None:
        if self.comm is None:
            display({"text/plain": "This view is closed. Run the cell that made it again."}, raw=True)
        else:
            _snapshot.show(self)

    def _stop(self) -> None:
        with contextlib.suppress(ValueError):  # it was never built
            self.state.unobserve(self._changed)
        for worker in self._workers:
            worker.cancel()

    def close(self) -> None:
        """Stop all work, and free the widgets. `ensemble` stays."""
        if getattr(self, "comm", None) is None:
            return
        with self.state.lock:
            for widget in [*owned(self, set())]:
                if isinstance(widget, View):
                    widget.hooks.stop()
                w.Widget.close(widget)

    def _discard(self) -> None:
        """IPython's `Out` keeps the view itself for good, so let go of all that it holds."""
        self.close()
        self.children = []
        self.hooks.snapshots.clear()
        for name, value in list(vars(self).items()):
            if name in _HOLDERS or isinstance(value, w.Widget):
                setattr(self, name, ())
        self.state = State(blocking=True)


def _replace_earlier(view: View) -> None:
    """Rerunning a cell clears its output, unknown to the kernel: so close what it made the last time."""
    request = _notebook.request()
    if (cell := request.get("metadata", {}).get("cellId")) is None:
        return
    run, views = _made_by.get(cell, ("", weakref.WeakSet()))
    if run != request["header"]["msg_id"]:
        for earlier in list(views):
            earlier.hooks.discard()
        _made_by[cell] = request["header"]["msg_id"], weakref.WeakSet()
    _made_by[cell][1].add(view)


def owned(holder: Any, seen: set[int]) -> Iterator[w.Widget]:
    """Every widget that this one holds, however deep: closing a widget leaves its layout and style open."""
    if isinstance(holder, w.Widget) and id(holder) not in seen:
        seen.add(id(holder))
        yield holder
        yield from owned(vars(holder), seen)  # a dict of its traits is among them
    elif isinstance(holder, dict | list | tuple):
        for part in list(holder.values() if isinstance(holder, dict) else holder):
            yield from owned(part, seen)
