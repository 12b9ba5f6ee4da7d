"""What linked views share, and the work that changes it off the main thread. All of it is internal."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
import weakref
from collections.abc import Callable, Generator, Hashable, Iterable
from functools import partial
from typing import Any

import networkx as nx
import traitlets as tl

from bnvar import Assessment, Comparison, Ensemble, GroupComparison
from bnvar._checks import number
from bnvar._interface import Edge, as_edges, contents, members
from bnvar.plot import _arranging, _scenes
from bnvar.widgets._table import LoadedTable, OpenedResult

LAID_OUT_FROM = 20
"""A live run's first replicates place the nodes, so that the layout does not depend on timing."""
Task = Generator[Callable[[], None] | None, None, None]
"""Computes, and yields now and then.

What it yields is called under the state's lock, unless it is outdated.
"""


class State(tl.HasTraits):
    """`observe` any of these to follow the screen. Changes may come from a background thread."""

    ensemble = tl.Any(None)
    assessment = tl.Any(None)  # of the ensemble, once there is one
    selection = tl.Any(())
    threshold = tl.Any(_scenes.THRESHOLD)
    truth = tl.Any(None)
    replicate = tl.Any(None)
    busy = tl.Bool(False)
    table = tl.Any(None)  # the Data view's `LoadedTable`
    request = tl.Any(None)  # the Controls' `Request`
    opened = tl.Any(None)  # an `OpenedResult` result, shown in place of a table
    open_views = tl.Any(())  # those of a dashboard's open tab
    pending = tl.Any(None)  # the Assessor's word on why there is no assessment
    layouts = tl.Int(0)  # counts the changes of the layout

    def __init__(self, *, blocking: bool) -> None:
        super().__init__()
        self.lock, self.blocking = threading.RLock(), blocking
        self.places: _scenes.Placed | None = None
        self._centres: dict[Hashable, Any] = {}  # where the nodes were, under earlier readings of the table
        self.session: Any = None  # the Controls' `Session`
        self.assessor: Any = None  # the dashboard's
        self.recommended = False  # whether the settings start as those of `assess`
        self.marks_truth = False  # whether a dashboard's network starts with the truth marked
        self.page: Any = None  # that of the view which made this state
        self.snapshots: weakref.WeakSet[Any] = weakref.WeakSet()
        self.adding = False  # whether Shift was down when a chart was last pressed

    @tl.validate("ensemble")
    def _check_ensemble(self, proposal: Any) -> Ensemble | None:
        new, old = proposal["value"], self.ensemble
        if new is not None and not isinstance(new, Ensemble):
            raise ValueError(
                f"A view shows an Ensemble, not a {type(new).__name__}. Make one with "
                "bnvar.bootstrap(data), or open the whole dashboard with bnvar.explore(data)."
            )
        if new is None or old is None or new.nodes != old.nodes:
            self.places = None
        return new

    @tl.validate("selection")
    def _check_selection(self, proposal: Any) -> tuple[Edge, ...]:
        if self.ensemble is None:
            return tuple(as_edges("selection", proposal["value"]))
        return tuple(contents(self.ensemble).pairs.parse("selection", proposal["value"]).edges())

    @tl.validate("threshold")
    def _check_threshold(self, proposal: Any) -> float:
        return number("threshold", proposal["value"], most=1)

    def show(self, result: Ensemble | Assessment | None) -> None:
        """Change the ensemble, keeping what still applies of the selection and the replicate."""
        with self.lock, self.hold_trait_notifications():
            self.ensemble = ensemble = self._check_ensemble({"value": _scenes.ensemble_of(result)})
            if isinstance(result, Assessment) or _scenes.ensemble_of(self.assessment) is not ensemble:
                self.assessment = result if isinstance(result, Assessment) else None
            if ensemble is not None:
                nodes = set(ensemble.nodes)
                self.selection = tuple(edge for edge in self.selection if nodes.issuperset(edge))
            if self.replicate is not None and self.replicate >= len(ensemble or ()):
                self.replicate = None

    @property
    def shown(self) -> Any:
        """The assessment, or else the ensemble. Setting `ensemble` directly leaves an outdated assessment."""
        current = self.assessment is not None and self.assessment.ensemble is self.ensemble
        return self.assessment if current else self.ensemble

    def opened_as(self, kind: type) -> Any:
        """The opened result, if it is one of these."""
        return self.opened.result if self.opened and isinstance(self.opened.result, kind) else None

    def use(self, table: LoadedTable) -> None:
        """Change the table. Read with other options, it keeps its truth and its layout."""
        with self.lock:
            same = self.table is not None and self.table.origin is table.origin
            self._centres = self._centres | (self.places.centres if self.places else {}) if same else {}
            if same and self.truth is not None:
                graph = self.truth if isinstance(self.truth, nx.Graph) else nx.DiGraph(self.truth)
                table = dataclasses.replace(table, truth=graph)
            self.show(None)
            self.opened = self.request = None
            self.truth = None if table.lacking_for_truth else table.truth
            self.table = table

    def open(self, opened: OpenedResult) -> None:
        """Change to a finished result."""
        first = first_ensemble(opened.result)
        with self.lock:
            self.show(None)
            self.opened = self.request = self.table = None
            self._centres = {}
            self.truth = getattr(opened.result, "truth", None)
            self.opened = opened
            (self.session.adopt if self.session and first else self.show)(first)

    def pick(self, edges: Iterable[Edge], adding: bool) -> None:
        with self.lock:
            self.selection = {frozenset(e): e for e in [*(self.selection if adding else ()), *edges]}.values()

    def placed(self) -> _scenes.Placed:
        if self.places is None:
            m = len(self.ensemble)
            fresh = _scenes.placed(self.ensemble.head(min(m, LAID_OUT_FROM) if self.request else m))
            known = sum(node in self._centres for node in fresh.nodes) / len(fresh.nodes)
            kept = known >= 0.75 or (
                known and self.layouts
            )  # many new nodes outweigh all but the user's work
            self.places = _arranging.as_before(fresh, self._centres) if kept else fresh
        return self.places

    def rearrange(self) -> None:
        with self.lock:
            self.places, self._centres = _scenes.placed(self.ensemble), {}
            self.layouts += 1


def first_ensemble(result: Any) -> Ensemble | None:
    """Of a comparison, the first learner at its largest sample size. One of groups holds no ensemble."""
    if isinstance(result, GroupComparison):
        return None
    if isinstance(result, Ensemble | Assessment):
        return _scenes.ensemble_of(result)
    if not isinstance(result, Comparison):
        raise ValueError(f"The views cannot show a {type(result).__name__}. Read it with bnvar.load.")
    first = result.labels[0]
    sizes = [size for label, size in members(result) if label == first]
    return result[first, max(sizes, key=lambda size: size or 0)]


def relay(
    steps: Generator[Any, None, Any], report: Callable[[Any], None]
) -> Generator[Callable[[], None], None, Any]:
    """For a task to yield from: drive a run, report each of its steps, and return what it returns."""
    with contextlib.closing(steps):
        try:
            while True:
                yield partial(report, next(steps))
        except StopIteration as end:
            return end.value


class Worker:
    """Runs the newest task, and drops the others.

    Its thread is a daemon: Python would not exit before one of `concurrent.futures` had ended its run.
    """

    def __init__(self, state: State, failed: Callable[[Exception], None]) -> None:
        self._state, self._failed = state, failed
        self._newest: Task | None = None
        self._idle = threading.Event()
        self._idle.set()

    def submit(self, task: Task) -> None:
        with self._state.lock:
            self._newest = task
            if not self._idle.is_set():
                return
            self._idle.clear()
        if self._state.blocking:
            self._serve()
        else:
            threading.Thread(target=self._serve, name="bnvar-view", daemon=True).start()

    def cancel(self) -> None:
        with self._state.lock:
            self._newest = None

    def wait(self, timeout: float | None = None) -> bool:
        return self._idle.wait(timeout)

    def _serve(self) -> None:
        task = None
        while True:
            with self._state.lock:
                if self._newest is task or self._newest is None:
                    return self._rest()
                task = self._newest
            try:
                self._drive(task)
            except Exception as error:
                with self._state.lock:
                    if self._newest is task:
                        self._failed(error)
            except BaseException:  # an interrupt, in blocking mode
                self._rest()
                raise

    def _rest(self) -> None:
        self._newest = None
        self._idle.set()

    def _drive(self, task: Task) -> None:
        with contextlib.closing(task):
            for update in task:
                with self._state.lock:
                    if self._newest is not task:
                        return
                    if update is not None:
                        update()
