"""The form that drives a `Session`."""

from __future__ import annotations

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w

from bnvar import Assessment, Ensemble, _limits
from bnvar._interface import LEARNERS, RESAMPLINGS, offered
from bnvar.learners import Learner
from bnvar.plot._captions import caption
from bnvar.plot._figures import Panel, written
from bnvar.plot._scenes import ensemble_of
from bnvar.widgets import _parts
from bnvar.widgets._choice import CRITERIA, learner_names, options_of
from bnvar.widgets._code import Code
from bnvar.widgets._data import Reading
from bnvar.widgets._knowledge import KnowledgeView
from bnvar.widgets._session import Session
from bnvar.widgets._state import State
from bnvar.widgets._table import first_table
from bnvar.widgets._view import View

_RECOMMENDED = "Recommended"
_COMPILING = "Compiling the learner. This happens once for each installation, and takes some seconds."


class Running(View):
    """A view through which the user drives a run."""

    _session: Session

    @property
    def ensemble(self) -> Ensemble | None:
        """What is on the screen. Asked before the first run is over, it waits for that."""
        if self.comm is not None and self._session.untried:
            self._session.worker.wait()
        return self.state.ensemble

    @ensemble.setter
    def ensemble(self, ensemble: Ensemble | None) -> None:
        if ensemble is None:
            raise ValueError(
                "ensemble must be an Ensemble, not None. To stop the work, call cancel() or close()."
            )
        self._session.adopt(ensemble_of(ensemble))

    @property
    def settings(self) -> dict[str, Any]:
        """The settings in force, by the names that `update` takes."""
        return dict(self._session.wanted)

    @property
    def code(self) -> str:
        """The Python call for the ensemble on the screen or, on a tab that compares, the comparison."""
        return self._call().code

    def update(self, **settings: Any) -> None:
        """Change some settings, and run. More replicates add to those there are; fewer compute nothing.

        Parameters
        ----------
        **settings
            Any of `learner`, `replicates`, `sample_size`, `resampling`, `seed` and `workers`.
        """
        self._session.update(**settings)

    def cancel(self) -> None:
        """Stop, and keep the replicates that are finished."""
        self._session.cancel()

    def _call(self, assessed: bool = False) -> Code:
        calls = filter(None, (view.hooks.call(assessed) for view in self.state.open_views))
        return next(calls, None) or Code(self.state, self.state.shown if assessed else None)


class Controls(Running):
    """Runs the plain bootstrap in the background, as its menus and sliders or `update` ask.

    Parameters
    ----------
    source : table, Ensemble or view, optional
        A table, or an ensemble to go on from. By default an example.
    model : pgmpy network or DAG, optional
        What to simulate from, as in `bnvar.bootstrap`.
    blocking : bool, optional
        Whether work is done before a call returns. By default it is, except in a live notebook.
    **settings
        `learner`, `replicates`, `sample_size`, `resampling`, `seed` (0) and `workers`, as in
        `bnvar.bootstrap`.
    """

    _follows, _panel_size = (), (8, 1.2)  # the controls drive the state

    def __init__(
        self, source: Any = None, *, model: Any = None, blocking: bool | None = None, **settings: Any
    ) -> None:
        from_result = isinstance(source, State | View | Ensemble | Assessment)
        super().__init__(source if from_result else None, blocking=blocking)
        if not from_result:
            self.state.table = first_table(source, model)
        self._session = session = Session(self.state)
        self._workers.append(session.worker)
        self._own: Learner | None = None  # the user's, which no catalogue lists

        self._lay_out([] if from_result else [Reading(self.state)])
        session.observe(lambda _: self._mirror(), "revision")
        session.observe(lambda _: self._report(), "progress")
        session.observe(lambda change: self._show_error(change["new"]), "error")
        session.start(**settings)

    def _lay_out(self, above: list[View]) -> None:
        self._learner = self._menu("Learner", self._choose_learner)
        self._criteria = {c: self._menu(c.capitalize(), partial(self._choose_criterion, c)) for c in CRITERIA}
        self._resampling = self._menu("Resampling", self._session.resample, options=[*RESAMPLINGS])
        self._replicates = self._when(_parts.Ladder("Replicates"), lambda m: self.update(replicates=m))
        self._size = self._when(_parts.Ladder("Sample size"), lambda n: self.update(sample_size=n))
        for slider in (self._replicates, self._size):  # a run that blocks cannot give way to the next stop's
            slider.continuous_update = not self.state.blocking
        self._seed = self._when(w.IntText(description="Seed"), lambda seed: self.update(seed=seed))
        self._knowledge = KnowledgeView(self.state, self._session)
        tooltip = "Required and forbidden edges, tiers and options"
        self._more = self._when(w.ToggleButton(description="Knowledge…", tooltip=tooltip), self._unfold)
        self._notes, self._code = w.HTML(), w.HTML()
        cancel = self._button("Cancel", lambda: self.cancel() if self.state.busy else self.update())
        copy = self._button("Copy call", self._copy_code, "Copy the Python call that gives what is shown")
        self._bar = _parts.StatusBar(cancel)
        menus = [self._learner, *self._criteria.values(), self._resampling, self._seed]
        self._choices = _parts.tools(*menus, _parts.classed(_parts.tight(self._more, copy), "push"))
        self._unfold(False)
        running = _parts.tools(self._replicates, self._size, *self._bar.widgets)
        self._build(self._choices, self._knowledge, running, self._code, self._notes, above=above)

    def _choose_learner(self, name: str) -> None:
        if name == _RECOMMENDED:
            return self._session.recommend()
        bare = self._own if self._own and name == self._own.name else LEARNERS[name]()
        self._session.choose(self._session.choice.switched(bare))

    def _choose_criterion(self, option: str, name: str) -> None:
        default = options_of(self.state.request.learner)[option]
        self._session.choose(self._session.choice.with_option(option, default, name))

    def _unfold(self, unfolded: bool) -> None:
        _parts.show(self._knowledge, unfolded)
        self._knowledge.hooks.wake(unfolded)

    def _copy_code(self) -> None:
        call = self._call(assessed=True)
        shown = f'<pre class="bnvar-code">{escape(call.cell)}</pre>{_parts.texts(call.notes)}'
        self._code.value = "" if self._code.value == shown else shown
        self._outlet.copy(call.cell)

    def _mirror(self) -> None:
        """Make the controls show the settings."""
        request, whole, m = self.state.request, self._session.whole, self._session.wanted["replicates"]
        self._show_error(self._session.error)
        for control in (self._choices, self._size, self._bar.button):
            _parts.show(control, request)
        _parts.show(self._body, request or whole)
        self._unfold(self._more.value and request is not None)
        with self._quietly():
            most = len(whole) if whole else max(5_000, m)
            self._replicates.offer(1 if whole else 10, most, m, most)
            if request is None:
                return
            settings, columns = request.settings(), request.source.columns
            self._offer_learners(request.learner, columns.kind)
            rows = settings.rows or 10_000
            way = RESAMPLINGS[settings.resampling]
            top = way.largest_size(rows) or rows
            if way.simulates:
                top = min(4 * rows, _limits.CELLS // len(columns))
            self._size.offer(10, top, settings.sample_size, min(way.default_size(rows), top))
            self._resampling.value, self._seed.value = settings.resampling, settings.seed
            self._resampling.disabled = bool(request.source.model)

    def _offer_learners(self, learner: Learner, kind: str) -> None:
        chosen = self._session.choice.bare
        if LEARNERS.get(chosen.name) is not type(chosen):
            self._own = chosen
        titles = {_RECOMMENDED: _RECOMMENDED} if self.state.recommended else {}
        titles |= {name: LEARNERS[name].title for name in learner_names(kind)}
        current = _RECOMMENDED if self._session.choice.recommended else learner.name
        own = {self._own.name: self._own.label} if self._own and kind in self._own.kinds else {}
        _parts.offer(self._learner, [(title, name) for name, title in (own | titles | own).items()], current)
        for option, menu in self._criteria.items():
            _parts.show(menu, has_it := option in options_of(learner))
            if has_it:
                names = offered(option, kind)
                value = getattr(learner, option) or names[0]
                _parts.offer(menu, [(name, name) for name in dict.fromkeys([*names, value])], value)

    def _report(self) -> None:
        self._bar.show(status := self._session.progress)
        warning = _parts.text(_COMPILING if status.compiling else "", "warning")
        self._code.value, self._notes.value = "", _parts.notes(status.notes) + warning

    def _changed(self, change: Any) -> None:
        super()._changed(change)
        if change["name"] == "open_views":  # each tab has its own call
            self._code.value = ""

    def _failed(self, error: Exception) -> None:
        self._mirror()  # the control that was refused goes back
        super()._failed(error)

    def _panels(self) -> list[Panel]:
        return [written("Settings", caption(self.state.ensemble))] if self.state.ensemble else []

    def _stop(self) -> None:
        super()._stop()
        self._session.stop()
        self._session.unobserve_all()
