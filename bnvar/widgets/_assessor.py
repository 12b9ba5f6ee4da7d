"""Assesses whatever ensemble is on the screen, after its picture and behind all else."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections import deque
from functools import partial
from typing import Any

from bnvar import Assessment, Ensemble
from bnvar._errors import Message
from bnvar._interface import FDR, Runner, calibrating, contents, holds_gil
from bnvar.widgets._choice import message_of
from bnvar.widgets._state import State, Task, Worker, relay

_REST = 0.4  # seconds without a change before it starts, so that it keeps out of a slider's way
_REMEMBERED = 8
_ON_REQUEST = "To find the edges that can be trusted, the learner must run some hundreds of times more."


@dataclasses.dataclass(frozen=True)
class Pending:
    """Why there is no assessment on the screen, and what the user can do: "Stop", "Assess" or nothing."""

    words: str
    action: str = ""


class Assessor:
    """Sets the state's `assessment`, or else its `pending`.

    With `automatic` None, a learner written in Python waits to be asked: it holds the GIL, and would be run
    some hundreds of times more.
    """

    def __init__(self, state: State, automatic: bool | None) -> None:
        self.state, self.fdr, self.hidden_causes, self._automatic = state, FDR, True, automatic
        self.worker = Worker(state, self._failed)
        self._known: deque[Assessment] = deque(maxlen=_REMEMBERED)
        self._opened: Any = None
        state.assessor = self
        state.observe(self._changed, ["ensemble", "busy"])
        self._changed()

    def close(self) -> None:
        self.worker.cancel()
        with contextlib.suppress(ValueError):  # it is closed already
            self.state.unobserve(self._changed, ["ensemble", "busy"])

    def start(self, fdr: float | None = None, hidden_causes: bool | None = None) -> None:
        self.fdr = fdr or self.fdr
        self.hidden_causes = self.hidden_causes if hidden_causes is None else hidden_causes
        self._changed(asked=True)

    def stop(self) -> None:
        with self.state.lock:
            self.worker.cancel()
            self._show(None, Pending("The assessment was stopped.", "Assess"))

    def _changed(self, _change: Any = None, asked: bool = False) -> None:
        with self.state.lock:
            self.worker.cancel()
            ensemble = self.state.ensemble
            if (known := self._recalled(ensemble)) or ensemble is None:
                return self._show(known, None)
            if self.state.busy:
                return self._show(None, Pending("The assessment follows when the replicates are finished."))
            if contents(ensemble).source is None or ensemble.settings.learner is None:
                return self._show(None, Pending("Without its table and learner, this cannot be assessed."))
            quick = not holds_gil(ensemble.settings.learner)
            if not (asked or (quick if self._automatic is None else self._automatic)):
                return self._show(None, Pending(_ON_REQUEST, "Assess"))
            self._show(None, Pending("Assessing which edges can be trusted…", "Stop"))
        self.worker.submit(self._compute(ensemble, ensemble.settings.seed))

    def _recalled(self, ensemble: Ensemble | None) -> Assessment | None:
        opened = self.state.opened
        if opened is not self._opened and opened and isinstance(opened.result, Assessment):
            self._opened, self.fdr, self.hidden_causes = (
                opened,
                opened.result.fdr,
                opened.result.hidden_causes,
            )
            self._known.append(opened.result)
        for known in reversed(self._known):
            asked = (known.fdr, known.hidden_causes) == (self.fdr, self.hidden_causes)
            if ensemble is not None and asked and _alike(known.ensemble, ensemble):
                return known if known.ensemble is ensemble else dataclasses.replace(known, ensemble=ensemble)
        return None

    def _compute(self, ensemble: Ensemble, seed: int) -> Task:
        if not self.state.blocking:
            for _ in range(8):
                time.sleep(_REST / 8)
                yield None
        workers = self.state.request and self.state.request.workers
        steps = calibrating(ensemble, self.fdr, self.hidden_causes, seed, Runner(workers))
        found = yield from relay(steps, self._report)
        self._known.append(found)
        yield partial(self._show, found, None)

    def _report(self, step: tuple[str, int, int]) -> None:
        stage, done, total = step
        words = f"Assessing which edges can be trusted. {stage}: {done:,} of {total:,}."
        self._show(None, Pending(words, "Stop"))

    def _show(self, assessment: Assessment | None, pending: Pending | None) -> None:
        self.state.pending, self.state.assessment = pending, assessment

    def _failed(self, error: Exception) -> None:
        self._show(None, Pending(Message("Not assessed. ", message_of(error))))


def _alike(a: Ensemble, b: Ensemble) -> bool:
    """Whether they hold the same replicates, on the same pairs."""
    if a.settings is None or b.settings is None:
        return a is b
    same_run = a.settings == b.settings and a.settings.learner == b.settings.learner
    return same_run and (len(a), a.nodes, a.k) == (len(b), b.nodes, b.k)
