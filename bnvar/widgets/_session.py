"""The state machine behind the controls: what is wanted, what is running, and what reaches the screen."""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import traitlets as tl

from bnvar import Ensemble, ReplicateError
from bnvar import _interface as core
from bnvar._checks import replicate_count, seed_or_drawn
from bnvar._display import count
from bnvar._errors import Message, Option
from bnvar._interface import Run, Source
from bnvar.widgets._choice import SETTINGS, Choice, Request
from bnvar.widgets._state import LAID_OUT_FROM, State, Task, Worker, relay
from bnvar.widgets._table import LoadedTable

_PAUSE = 0.25  # between pictures of a run in progress


@dataclass(frozen=True)
class RunStatus:
    done: int = 0
    total: int = 0
    busy: bool = False
    compiling: bool = False
    seconds: float | None = None
    notes: tuple[str, ...] = ()
    noun: str = "replicate"

    @property
    def stopped(self) -> bool:
        return not self.busy and self.done < self.total

    def __str__(self) -> str:
        whole = count(self.total, self.noun)
        if self.busy:
            return "Compiling, once…" if self.compiling else f"{self.done:,} of {whole}"
        if self.stopped:
            return f"Stopped at {self.done:,} of {self.total:,}"
        return whole + (f" in {self.seconds:.2g} s" if self.seconds and self.seconds >= 0.01 else "")


class Session(tl.HasTraits):
    """Turns settings and tables into ensembles on a `State`. A form observes the three traits.

    A call that raises has changed nothing. What goes wrong later, in the background, is put in `error`.
    """

    revision = tl.Int(0)  # counts the changes of `wanted` and `choice`
    progress = tl.Any(RunStatus())
    error = tl.Any(None)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.wanted = state, dict(SETTINGS)
        self.choice = Choice.of(core.as_learner(SETTINGS["learner"]))
        self.whole: Ensemble | None = None  # one that cannot be extended
        self.worker, self.untried = Worker(state, self._failed), True
        self._adopted: Source | None = None  # that of an ensemble, in place of the table's
        self._run: Run | None = None
        self._fit_notes: list[str] | None = []  # None until the learner is fitted to a table
        self._size_notes: list[str] = []

    def start(self, **settings: Any) -> None:
        """Take up the state's ensemble or else its table, and from then on follow its table."""
        table = self.state.table
        usual = "nonparametric" if settings.get("sample_size") else core.RESAMPLING
        halved = settings.get("resampling", usual) == core.RESAMPLING and not (
            table and table.model is not None
        )
        if self.state.recommended and halved:
            self.wanted["resampling"] = core.RESAMPLING
            self.choice, self._fit_notes = self.choice.switched(self.choice.bare, recommended=True), None
        if self.state.ensemble is not None:
            self.adopt(self.state.ensemble, **settings)
        else:
            self.update(**settings)
        self.state.observe(self._table_changed, "table")
        self.state.session = self

    @property
    def table(self) -> LoadedTable | None:
        """The state's, as the run takes it."""
        return self._table_for(self.wanted["resampling"]) if self.state.request else self.state.table

    def _table_for(self, resampling: str) -> LoadedTable | None:
        """Halves take ranks, as in `assess`. Other resamples take the values, as in `bootstrap`."""
        table = self.state.table
        return table.ranked if table and self.state.recommended and resampling == core.RESAMPLING else table

    def stop(self) -> None:
        self.worker.cancel()
        with contextlib.suppress(ValueError):  # it never started
            self.state.unobserve(self._table_changed, "table")
        self.state.busy = False

    def adopt(self, ensemble: Ensemble, **settings: Any) -> None:
        """Show this ensemble, and go on from it."""
        with self.state.lock:
            self.state.show(ensemble)
            self._run, self._adopted, self.whole = None, None, ensemble
            found: dict[str, Any] = {"replicates": len(ensemble)}
            with contextlib.suppress(ValueError):  # without its data or learner, it can only be cut shorter
                self._run = run = core.resume(core.contents(ensemble))
                self._adopted, self.whole = run.source, None
                found |= {n: getattr(run.settings, n) for n in ("sample_size", "resampling", "seed")}
                found["learner"] = run.learner
        self.update(**(found | settings))

    def update(self, **settings: Any) -> None:
        """Change some settings exactly as given, and run."""
        if unknown := [name for name in settings if name not in SETTINGS]:
            raise TypeError(f"There is no setting {unknown[0]!r}. The settings are {', '.join(SETTINGS)}.")
        if self.whole and (fixed := [name for name in settings if name not in ("replicates", "workers")]):
            option = Option(fixed[0], bare=True)
            raise ValueError(Message("This ensemble came without its data, so ", option, " cannot change."))
        if "learner" not in settings:
            return self._ask(settings, self.choice, self._fit_notes)
        learner = core.as_learner(settings["learner"])
        self._ask(settings | {"learner": learner}, Choice.of(learner), [])

    def choose(self, choice: Choice) -> None:
        """Run as much of this learner as the table takes."""
        self._ask({}, choice)

    def recommend(self) -> None:
        """The recommended learner is made for halves, so they come with it."""
        request, choice = self.state.request, self.choice.switched(self.choice.bare, recommended=True)
        self._ask({} if request.source.model else {"resampling": core.RESAMPLING}, choice, resize=True)

    def resample(self, resampling: str) -> None:
        self._ask({"resampling": resampling}, self.choice, resize=True)

    def cancel(self) -> None:
        """Stop, and keep the replicates that are finished."""
        with self.state.lock:
            self.worker.cancel()
            run, request = self._run, self.state.request
            if request is not None:
                begun = run and run.finished and run.continues(request.run())
                self._finish(Ensemble(run.contents(request.replicates)) if run and begun else None)

    def _table_changed(self, _change: Any) -> None:
        self._adopted = self.whole = self._run = None
        self.state.show(None)
        try:
            self._ask({}, self.choice, resize=True)
        except ValueError as error:
            self.state.request = None
            self.worker.cancel()
            self._failed(error)

    def _ask(
        self, settings: dict[str, Any], choice: Choice, notes: list[str] | None = None, resize: bool = False
    ) -> None:
        """Without the `notes` of an earlier fit, it fits the learner to the table afresh."""
        with self.state.lock:
            wanted, source, request = self.wanted | settings, self._adopted, None
            wanted |= {"learner": core.as_learner(wanted["learner"]), "seed": seed_or_drawn(wanted["seed"])}
            core.Runner(wanted["workers"])  # refuses a wrong number
            replicate_count(wanted["replicates"])
            if source is None and self.whole is None and (table := self._table_for(wanted["resampling"])):
                source = table.source
            resized = []
            if source is not None:
                if choice.recommended and source.rows:
                    bare = core.recommended_for(source)
                    choice = choice.switched(bare, recommended=True)
                if notes is None:
                    wanted["learner"], notes = choice.fitted(source.columns)
                if resize:
                    resized = _resize(source, wanted)
                request = Request(source, **wanted)
                run = request.run()
                if not (self._run and self._run.continues(run)):
                    core.require_sound(run.settings)
                wanted["resampling"] = run.settings.resampling
            elif self.whole is not None:
                self.state.show(self.whole.head(wanted["replicates"]))
            self.worker.cancel()
            self.wanted, self.choice, self.error = wanted, choice, None
            self._fit_notes, self._size_notes = notes or [], resized
            self.state.busy, self.state.request = request is not None, request
            self.revision += 1
            self._report(len(self.state.ensemble or ()) if request is None else 0)
        if request:
            self.worker.submit(self._compute(request))

    def _report(self, done: int, seconds: float | None = None) -> None:
        own = self._run.notes if self._run else self.whole.warnings if self.whole else ()
        busy, notes = self.state.busy, (*(self._fit_notes or ()), *self._size_notes, *own)
        self.progress = RunStatus(
            done, self.wanted["replicates"], busy, busy and core.compiling(), seconds, notes
        )

    def _compute(self, request: Request) -> Task:
        began, total, run = time.monotonic(), request.replicates, self._run
        if run is None or not run.continues(request.run()):
            earlier, run = run, request.run()
            run.pairs = earlier.pairs if earlier and earlier.source is run.source else run.pairs
            yield partial(setattr, self, "_run", run)
        due, shown = began + _PAUSE, 0

        def advanced(_step: Any) -> None:
            nonlocal due, shown
            done, now = min(len(run.finished), total), time.monotonic()
            self._report(done)
            if now >= due and shown < done < total and (done >= LAID_OUT_FROM or now > began + 2):
                self.state.show(Ensemble(run.contents(done)))
                shown, due = done, time.monotonic() + max(_PAUSE, 5 * (time.monotonic() - now))

        yield from relay(run.steps(total, core.Runner(request.workers)), advanced)
        yield partial(self._finish, Ensemble(run.contents(total)), time.monotonic() - began)

    def _finish(self, ensemble: Ensemble | None, seconds: float | None = None) -> None:
        self.untried = False
        with self.state.hold_trait_notifications():
            self.state.show(ensemble)
            self.state.busy = False
        self._report(len(ensemble or ()), seconds)

    def _failed(self, error: Exception) -> None:
        self.error, run = error, self._run
        kept = isinstance(error, ReplicateError) and run and run.finished
        self._finish(Ensemble(run.contents()) if run and kept else None)


def _resize(source: Source, wanted: dict[str, Any]) -> list[str]:
    """Return to the usual sample size, and say so, if the chosen one no longer suits."""
    size, request = wanted["sample_size"], Request(source, **wanted)
    if size is None or source.rows is None:
        return []
    with contextlib.suppress(ValueError):
        if not core.cautions(request.settings()):
            return []
    wanted["sample_size"] = None
    usual = Request(source, **wanted).settings().sample_size
    if usual == size:
        return []
    return [f"The sample size is now {usual:,}, as {size:,} does not suit this table and resampling."]
