"""Assesses whatever ensemble is on the screen, after its picture and behind all else."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections import deque
from functools import partial
from typing import Any

from bnvar._drivers.calibrating import calibrating
from bnvar._results.assessment import Assessment
from bnvar._results.edge_sample import contents
from bnvar._results.ensemble import Ensemble
from bnvar.widgets._state import State
from bnvar.widgets._worker import Task, Worker

FDR = 0.05
_REST = 0.4  # seconds without a change before it starts, so that it keeps out of a slider's way
_REMEMBERED = 8


@dataclasses.dataclass(frozen=True)
class Pending:
    """Why there is no assessment on the screen, and what the user can do: "Stop", "Assess" or nothing."""

    words: str
    action: str = ""


class Assessor:
    """Sets the state's `assessment`, or else its `_pending`.

    With `automatic` None, a learner written in Python waits to be asked: it holds the GIL, and would be run
    some hundreds of times more.
    """

    def __init__(self, state: State, automatic: bool | None) -> None:
        self.state, self.fdr, self._automatic = state, FDR, automatic
        self.worker = Worker(state, self._failed)
        self._known: deque[Assessment] = deque(maxlen=_REMEMBERED)
        self._opened: Any = None
        state._assessor = self
        state.observe(self._changed, ["ensemble", "busy"])
        self._changed()

    def close(self) -> None:
        self.worker.cancel()
        with contextlib.suppress(ValueError):  # it is closed already
            self.state.unobserve(self._changed, ["ensemble", "busy"])

    def start(self, fdr: float | None = None) -> None:
        self.fdr = fdr or self.fdr
        self._changed(asked=True)

    def stop(self) -> None:
        with self.state._lock:
            self.worker.cancel()
            self._show(None, Pending("The assessment was stopped.", "Assess"))

    def _changed(self, _change: Any = None, asked: bool = False) -> None:
        with self.state._lock:
            self.worker.cancel()
            ensemble = self.state.ensemble
            if (known := self._recalled(ensemble)) or ensemble is None:
                return self._show(known, None)
            if self.state.busy:
                return self._show(None, Pending("The assessment follows when the replicates are finished."))
            if contents(ensemble).source is None or ensemble.settings.learner is None:
                return self._show(None, Pending("Without its table and learner, this cannot be assessed."))
            slow = ensemble.settings.learner._holds_gil
            if not (asked or self._automatic or (self._automatic is None and not slow)):
                words = (
                    "To find the edges that can be trusted, the learner must run some hundreds of times more."
                )
                return self._show(None, Pending(words, "Assess"))
            self._show(None, Pending("Assessing which edges can be trusted…", "Stop"))
        self.worker.submit(self._compute(ensemble, ensemble.settings.seed))

    def _recalled(self, ensemble: Ensemble | None) -> Assessment | None:
        opened = self.state._opened
        if opened is not self._opened and opened and isinstance(opened.result, Assessment):
            self._opened, self.fdr = opened, opened.result.fdr
            self._known.append(opened.result)
        for known in reversed(self._known):
            if ensemble is not None and known.fdr == self.fdr and _alike(known.ensemble, ensemble):
                return known if known.ensemble is ensemble else dataclasses.replace(known, ensemble=ensemble)
        return None

    def _compute(self, ensemble: Ensemble, seed: int) -> Task:
        if not self.state._blocking:
            for _ in range(8):
                time.sleep(_REST / 8)
                yield None
        workers = self.state._request and self.state._request.workers
        with contextlib.closing(calibrating(ensemble, self.fdr, seed, workers)) as steps:
            try:
                while True:
                    stage, done, total = next(steps)
                    words = f"Assessing which edges can be trusted. {stage}: {done:,} of {total:,}."
                    yield partial(self._show, None, Pending(words, "Stop"))
            except StopIteration as end:
                found = end.value
        self._known.append(found)
        yield partial(self._show, found, None)

    def _show(self, assessment: Assessment | None, pending: Pending | None) -> None:
        self.state._pending, self.state.assessment = pending, assessment

    def _failed(self, error: Exception) -> None:
        self._show(None, Pending(f"Not assessed. {error}"))


def _alike(a: Ensemble, b: Ensemble) -> bool:
    """Whether they hold the same replicates, on the same pairs."""
    if a.settings is None or b.settings is None:
        return a is b
    return (len(a), a.nodes, a.k, a.settings, a.settings.learner) == (
        len(b),
        b.nodes,
        b.k,
        b.settings,
        b.settings.learner,
    )
