"""The controls, and the run that they drive."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from functools import partial
from html import escape
from typing import Any

import ipywidgets as w

from bnvar import _limits
from bnvar._checks import seed_or_drawn
from bnvar._display import count
from bnvar._drivers.errors import ReplicateError
from bnvar._drivers.runs import Run, check_running, resume
from bnvar._kernels.jit import compiling
from bnvar._results.ensemble import Ensemble
from bnvar._running.resampling import RESAMPLINGS
from bnvar._running.source import Source
from bnvar.learners._base import LEARNERS
from bnvar.learners._catalogue import as_learner
from bnvar.plot._figures import Panel, written
from bnvar.widgets import _parts, _request
from bnvar.widgets._page import Page
from bnvar.widgets._request import Request
from bnvar.widgets._state import LAID_OUT_FROM, State
from bnvar.widgets._table import Table, first_table
from bnvar.widgets._view import View
from bnvar.widgets._worker import Task

SETTINGS: dict[str, Any] = {
    "learner": "hc",
    "replicates": 200,
    "sample_size": None,
    "resampling": "nonparametric",
    "seed": 0,
    "workers": None,
}
COMPILING = "Compiling the learner. This happens once for each installation, and takes some seconds."
_PAUSE = 0.25  # between pictures of a run in progress


class Controls(View):
    """Runs the bootstrap in the background. The settings are those of `bootstrap`; `update` changes them.

    `source` is a table, or an ensemble to go on from. With `blocking`, work is done before a call returns.
    """

    _follows, _needs_ensemble, _panel_size = (), False, (8, 1.2)

    def __init__(
        self, source: Any = None, *, model: Any = None, blocking: bool | None = None, **settings: Any
    ) -> None:
        shared = isinstance(source, State | View)
        super().__init__(source if shared or isinstance(source, Ensemble) else None, blocking=blocking)
        if not shared and not isinstance(source, Ensemble):
            self.state._table = first_table(source, model)
        self._wanted, self._given = dict(SETTINGS), as_learner(settings.get("learner", "hc"))
        self._run: Run | None = None
        self._whole: Ensemble | None = None  # one that cannot be extended
        self._source: Source | None = None
        self._work, self._clipboard, self._first = self._worker(), self._page or Page(), True
        self._lay_out()
        if self.state.ensemble is not None:
            self._adopt(self.state.ensemble, **settings)
        else:
            self._take(self.state._table, **settings)
        self.state.observe(self._table_changed, "_table")

    def _lay_out(self) -> None:
        self._learner = self._when(w.Dropdown(description="Learner"), self._choose_learner)
        self._criteria = {
            option: self._when(
                w.Dropdown(description=option.capitalize()), partial(self._choose_criterion, option)
            )
            for option in ("score", "test")
        }
        self._inputs_by_name = {
            "replicates": w.SelectionSlider(options=[0], description="Replicates"),
            "sample_size": w.SelectionSlider(options=[0], description="Sample size"),
            "resampling": w.Dropdown(options=list(RESAMPLINGS), description="Resampling"),
            "seed": w.IntText(description="Seed"),
        }
        for name, control in self._inputs_by_name.items():
            self._when(control, partial(self._choose, name))
        replicates, size, resampling, seed = self._inputs_by_name.values()
        self._status, self._notes, self._code = _parts.classed(w.HTML(), "status"), w.HTML(), w.HTML()
        self._cancel = _parts.button("Cancel", lambda: self.cancel() if self.state.busy else self.update())
        self._copy = _parts.button(
            "Copy call", self._copy_code, "Copy the Python call that gives this ensemble"
        )
        self._choices = _parts.tools(
            self._learner, *self._criteria.values(), resampling, seed, _parts.classed(self._copy, "push")
        )
        self._build(
            self._choices,
            _parts.tools(replicates, size, self._status, self._cancel),
            self._code,
            self._notes,
            *[self._clipboard] * (self._page is None),
        )

    @property
    def ensemble(self) -> Ensemble | None:
        """What is on the screen. Asked before the first run is over, it waits for that."""
        if self._first:
            self.wait()
        return self.state.ensemble

    @ensemble.setter
    def ensemble(self, ensemble: Ensemble | None) -> None:
        if ensemble is None:
            raise ValueError(
                "ensemble must be an Ensemble, not None. To stop the work, call cancel() or close()."
            )
        self.state._show(ensemble)
        self._adopt(ensemble)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self._wanted)

    @property
    def code(self) -> str:
        """The Python call that reproduces the screen."""
        request, shown, table = self.state._request, self.state.ensemble, self.state._table
        if request is None:
            return f"ensemble.head({len(shown)})" if shown else ""
        done = len(shown) if shown and not self.state.busy else request.replicates
        return dataclasses.replace(request, replicates=done).code(table.code if table else "data")

    def update(self, **settings: Any) -> None:
        """Change some settings, and run. More replicates add to those there are; fewer compute nothing."""
        if unknown := [name for name in settings if name not in SETTINGS]:
            raise TypeError(f"There is no setting {unknown[0]!r}. The settings are {', '.join(SETTINGS)}.")
        with self.state._lock:
            wanted = self._wanted | settings
            wanted |= {"learner": as_learner(wanted["learner"]), "seed": seed_or_drawn(wanted["seed"])}
            check_running(wanted["replicates"], wanted["workers"], None)
            request = self._source and Request(self._source, **wanted)
            if request:
                wanted["resampling"] = request.run().settings.resampling
            elif self._whole is not None:
                if fixed := [name for name in settings if name not in ("replicates", "workers")]:
                    raise ValueError(f"This ensemble came without its data, so {fixed[0]} cannot change.")
                self.state._show(self._whole.head(wanted["replicates"]))
            self._wanted, self._message.value, self._code.value = wanted, "", ""
            self._work.cancel()
            self.state.busy, self.state._request = request is not None, request
            self._mirror()
            self._report(len(self.state.ensemble or ()) if request is None else 0)
        if request:
            self._work.submit(self._compute(request))

    def cancel(self) -> None:
        """Stop, and keep the replicates that are finished."""
        with self.state._lock:
            self._work.cancel()
            run, request = self._run, self.state._request
            begun = bool(run and request and run.finished and run.continues(request.run()))
            self._finish(run.ensemble(request.replicates) if run and begun else None)

    def _table_changed(self, change: Any) -> None:
        try:
            self._take(change["new"], learner=self._usable(change["new"]), sample_size=None)
        except ValueError as error:
            self._failed(error)

    def _usable(self, table: Table) -> Any:
        learner = self._wanted["learner"]
        try:
            if table.source is not None:
                as_learner(learner)._prepare(table.source.columns)
        except ValueError:
            return "hc"
        return learner

    def _take(self, table: Table | None, **settings: Any) -> None:
        self._source, self._whole, self._run = table.source if table else None, None, None
        self.state._show(None)
        self.update(**settings)

    def _adopt(self, ensemble: Ensemble, **settings: Any) -> None:
        self._run, self._source, self._whole = None, None, ensemble
        self._wanted["replicates"] = len(ensemble)
        with contextlib.suppress(ValueError):  # without its data or its learner, it can only be cut shorter
            self._run = run = resume(ensemble)
            self._source, self._whole, self._given = run.source, None, run.learner
            self._wanted |= {
                name: getattr(run.settings, name) for name in ("learner", "sample_size", "resampling", "seed")
            }
        self.update(**settings)

    def _choose(self, name: str, value: Any) -> None:
        rows, size = self._source and self._source.rows, self._wanted["sample_size"]
        too_many = value == "subsample" and rows and size and size >= rows
        self.update(**{name: value}, **({"sample_size": None} if too_many else {}))

    def _choose_learner(self, name: str) -> None:
        self.update(learner=self._given if name == self._given.name else _request.sibling(name, self._given))

    def _choose_criterion(self, option: str, name: str) -> None:
        self.update(learner=dataclasses.replace(self._wanted["learner"], **{option: name}))

    def _copy_code(self) -> None:
        self._code.value = "" if self._code.value else f'<pre class="bnvar-code">{escape(self.code)}</pre>'
        self._clipboard.copy(self.code)

    def _mirror(self) -> None:
        """Make the controls show the settings."""
        replicates, size, resampling, seed = self._inputs_by_name.values()
        request, m = self.state._request, self._wanted["replicates"]
        for control in (self._choices, size, self._cancel):
            _parts.show(control, request)
        _parts.show(self._body, request or self._whole)
        with self._quietly():
            most = len(self._whole) if self._whole else max(5_000, m)
            _parts.offer(replicates, _request.ladder(1 if self._whole else 10, most, m, most), m)
            if request is None:
                return
            settings, columns, learner = request.settings(), request.source.columns, request.learner
            if learner.name not in LEARNERS:
                self._given = learner
            own = [] if self._given.name in LEARNERS else [(self._given.label, self._given.name)]
            names = [(LEARNERS[name].title, name) for name in _request.suited(columns.kind)]
            _parts.offer(self._learner, own + names, learner.name)
            criteria = _request.criteria(learner, columns.kind)
            for option, menu in self._criteria.items():
                _parts.show(menu, option in criteria)
                if option in criteria:
                    _parts.offer(
                        menu,
                        [(n, n) for n in criteria[option]],
                        getattr(learner, option) or criteria[option][0],
                    )
            rows = settings.rows or 10_000
            top = rows if settings.resampling == "subsample" else min(4 * rows, _limits.CELLS // len(columns))
            _parts.offer(size, _request.ladder(10, top, settings.sample_size, rows), settings.sample_size)
            resampling.value, resampling.disabled, seed.value = (
                settings.resampling,
                bool(request.source.model),
                settings.seed,
            )

    def _report(self, done: int, seconds: float | None = None) -> None:
        total, busy = self._wanted["replicates"], self.state.busy
        if busy:
            words = "Compiling, once…" if compiling() else f"{done:,} of {count(total, 'replicate')}"
        elif done < total:
            words = f"Stopped at {done:,} of {total:,}"
        else:
            words = count(total, "replicate") + (
                f" in {seconds:.2g} s" if seconds and seconds >= 0.01 else ""
            )
        self._status.value = _parts.progress(words, min(done / total, 1))
        self._cancel.description = self._cancel.tooltip = "Cancel" if busy or done >= total else "Resume"
        self._cancel.disabled = not busy and done >= total
        notes = self._run.notes if self._run and self._source else self._whole.warnings if self._whole else ()
        self._notes.value = _parts.texts([*notes, *[COMPILING] * (busy and compiling())], "warning")

    def _compute(self, request: Request) -> Task:
        began, total, run = time.monotonic(), request.replicates, self._run
        if run is None or not run.continues(request.run()):
            earlier, run = run, request.run()
            run.pairs = earlier.pairs if earlier and earlier.source is run.source else run.pairs
            yield partial(setattr, self, "_run", run)
        due, shown = began + _PAUSE, 0
        with contextlib.closing(run.advance(total, request.workers)) as steps:
            for _ in steps:
                done, now = min(len(run.finished), total), time.monotonic()
                yield partial(self._report, done)
                if now >= due and shown < done < total and (done >= LAID_OUT_FROM or now > began + 2):
                    yield partial(self.state._show, run.ensemble(done))
                    shown, due = done, time.monotonic() + max(_PAUSE, 5 * (time.monotonic() - now))
        yield partial(self._finish, run.ensemble(total), time.monotonic() - began)

    def _finish(self, ensemble: Ensemble | None, seconds: float | None = None) -> None:
        self._first = False
        with self.state.hold_trait_notifications():
            self.state._show(ensemble)
            self.state.busy = False
        self._report(len(ensemble or ()), seconds)

    def _failed(self, error: Exception) -> None:
        super()._failed(error)
        if isinstance(error, ReplicateError) or not isinstance(error, ValueError):
            self._finish(getattr(error, "ensemble", None))
        self._mirror()

    def _draw(self) -> None:
        """The controls drive the state, and do not follow it."""

    def _panels(self) -> list[Panel]:
        return [written("Settings", [self.code])]

    def _stop(self) -> None:
        super()._stop()
        with contextlib.suppress(ValueError):
            self.state.unobserve(self._table_changed, "_table")
        self.state.busy = False
