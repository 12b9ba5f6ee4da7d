"""Numbered tasks, such as replicates. Each gives the same array wherever and whenever it runs."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bnvar._running.resampling import Origin, Resampling
from bnvar.learners._base import Learner
from bnvar.learners._knowledge import Knowledge

_ROWS_TOGETHER = 1 << 16


class Outcome(NamedTuple):
    value: np.ndarray  # for a replicate, the codes of its arcs
    seconds: float


class Batch(NamedTuple):
    """Tasks in a row, and why the next one failed if it did."""

    finished: list[Outcome]
    error: BaseException | None = None


@dataclass(frozen=True)
class Job:
    """A subclass writes `task`. The data is the `origin`, which is large and so travels on its own."""

    learner: Learner
    knowledge: Knowledge

    def task(self, origin: Any, b: int, stop: np.ndarray) -> np.ndarray:
        """Once `stop[0]` is set, what it returns is thrown away."""
        raise NotImplementedError

    def _outcomes(self, origin: Any, numbers: range, stop: np.ndarray) -> Iterator[Outcome]:
        for b in numbers:
            began = time.perf_counter()
            yield Outcome(self.task(origin, b, stop), time.perf_counter() - began)

    def batch(self, origin: Any, numbers: range, stop: np.ndarray) -> Batch:
        """Up to the first that fails."""
        finished: list[Outcome] = []
        try:
            finished.extend(self._outcomes(origin, numbers, stop))
        except (Exception, SystemExit) as cause:
            return Batch(finished, cause)
        return Batch(finished)


@dataclass(frozen=True)
class Replicates(Job):
    """Task b learns a graph from resample b."""

    resampling: Resampling
    sample_size: int
    seed: int

    def _outcomes(self, origin: Origin, numbers: range, stop: np.ndarray) -> Iterator[Outcome]:
        # Row numbers are drawn for several resamples at a time, while the code for that is in the cache.
        most = 1 if self.resampling.simulates else max(_ROWS_TOGETHER // self.sample_size, 1)
        for first in range(0, len(numbers), most):
            began, some = time.perf_counter(), numbers[first : first + most]
            resamples = [self.resampling.draw(origin, self.sample_size, self.seed, b, stop) for b in some]
            drawing = (time.perf_counter() - began) / len(resamples)
            for resample in resamples:
                began = time.perf_counter()
                arcs = self.learner._arcs(resample, self.knowledge)
                yield Outcome(arcs, time.perf_counter() - began + drawing)
