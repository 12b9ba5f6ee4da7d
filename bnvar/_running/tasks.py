"""Running a job to its end, with a progress bar."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from bnvar._errors import warn
from bnvar._running import threads
from bnvar._running.job import Job, Outcome
from bnvar._running.progress import Progress


def complete(
    job: Job,
    origin: Any,
    finished: list[Outcome],
    end: int,
    bar: Progress,
    *,
    workers: int | None = None,
    executor: Any = None,
) -> None:
    """Grow `finished` to `end` tasks. Whatever stops it, `finished` keeps those that were done."""
    notes: list[str] = []
    steps = threads.run(job, origin, finished, end, workers=workers, executor=executor, notes=notes)
    with contextlib.closing(bar), contextlib.closing(steps):
        for _ in steps:
            bar.show(job.learner.label, len(finished))
        bar.show(job.learner.label, len(finished))
    for note in notes:
        warn(note, UserWarning)


def counted(total: int, label: str, progress: bool | None) -> Iterator[int]:
    """The numbers up to `total`, for Python code that threads would not speed up."""
    with contextlib.closing(Progress(total, progress, unit="resamples")) as bar, threads.one_blas_thread:
        for b in range(total):
            yield b
            bar.show(label, b + 1)
