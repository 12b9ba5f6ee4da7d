"""One replicate: a resample, and the graph learned from it."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnvar._data.table import Table
from bnvar._model.network import Network
from bnvar.learners._base import Learner
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample

_ROWS_TOGETHER = 1 << 16


class Replicate(NamedTuple):
    arcs: np.ndarray
    seconds: float


class Batch(NamedTuple):
    """Replicates in a row, and why the next one failed if it did."""

    finished: list[Replicate]
    error: BaseException | None = None


@dataclass(frozen=True)
class Job:
    """Apart from the data, which is large and so travels to a worker on its own."""

    learner: Learner
    knowledge: Knowledge
    resampling: str
    sample_size: int
    seed: int

    def resample(self, origin: Table | Network, b: int, stop: np.ndarray) -> Resample:
        """Saved runs are extended and checkpoints resumed, so these draws must never change."""
        seeds = np.array([self.seed, b], np.uint32) if self.seed < 2**32 else [self.seed, b]  # only quicker
        random, size = np.random.Generator(np.random.PCG64(seeds)), self.sample_size
        if isinstance(origin, Network):
            table, rows = origin.draw(size, random), np.arange(size)
        elif self.resampling == "subsample":
            table, rows = origin, random.choice(len(origin), size, replace=False)
        else:
            table, rows = origin, random.integers(len(origin), size=size)
        return Resample(table, rows, random.permutation(table.columns.canonical), random, stop)

    def replicates(self, origin: Table | Network, numbers: range, stop: np.ndarray) -> Batch:
        """Up to the first that fails."""
        finished: list[Replicate] = []
        # Row numbers are drawn for several resamples at a time, while the code for that is in the cache.
        most = 1 if isinstance(origin, Network) else max(_ROWS_TOGETHER // self.sample_size, 1)
        try:
            while len(finished) < len(numbers):
                began = time.perf_counter()
                resamples = [self.resample(origin, b, stop) for b in numbers[len(finished) :][:most]]
                drawing = (time.perf_counter() - began) / len(resamples)
                for resample in resamples:
                    began = time.perf_counter()
                    arcs = self.learner._arcs(resample, self.knowledge)
                    finished.append(Replicate(arcs, time.perf_counter() - began + drawing))
        except (Exception, SystemExit) as cause:
            return Batch(finished, cause)
        return Batch(finished)
