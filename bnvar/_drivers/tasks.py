"""Work in steps: a generator that pauses often, so that its caller can show progress, or stop it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bnvar._drivers.errors import Interrupted, ReplicateError
from bnvar._running import threads
from bnvar._running.job import Job, Outcome
from bnvar._running.ledger import Failure
from bnvar._running.progress import Progress

_T = TypeVar("_T")


class Step(NamedTuple):
    """How far the stage that is under way has come."""

    stage: str
    done: int
    total: int


Steps = Generator[Step, None, _T]
"""Closing it stops the work."""


def perform(
    job: Job, origin: Any, total: int, stage: str, workers: int | None = None, executor: Any = None
) -> Steps[list[np.ndarray]]:
    """The values of tasks 0 to `total` − 1."""
    finished: list[Outcome] = []
    pauses = threads.run(job, origin, finished, total, workers=workers, executor=executor, notes=[])
    try:
        with contextlib.closing(pauses):
            for _ in pauses:
                yield Step(stage, len(finished), total)
    except Failure as failure:
        if isinstance(failure.cause, KeyboardInterrupt):
            raise failure.cause from None
        raise ReplicateError(
            f"{stage}: {job.learner.label} failed on number {failure.number}: "
            f"{type(failure.cause).__name__}: {failure.cause}",
            replicate=failure.number,
        ) from failure.cause
    yield Step(stage, total, total)
    return [outcome.value for outcome in finished]


def driven(steps: Steps[_T], progress: bool | None, stopped: Callable[[], Interrupted] | None = None) -> _T:
    """Take all the steps under a progress bar. `stopped` makes the exception for an interrupt."""
    try:
        with contextlib.closing(Progress(1, progress, unit="tasks")) as bar, contextlib.closing(steps):
            while True:
                bar.show(*next(steps))
    except StopIteration as end:
        return end.value
    except KeyboardInterrupt:
        raise (stopped() if stopped else Interrupted("It was stopped before there was a result.")) from None
