"""Who does which replicate: the one thing that the threads of a run share."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from bnvar._running.job import Batch, Outcome


class Failure(Exception):
    """Replicate `number` could not be made."""

    def __init__(self, number: int, cause: BaseException) -> None:
        super().__init__(number, cause)
        self.number, self.cause = number, cause


class Ledger:
    """Replicates are claimed in order and finished in any order.

    Only an unbroken run of them is handed on.
    """

    def __init__(self, first: int, end: int) -> None:
        self.first, self.end = first, end
        self.stop = np.zeros(1, bool)  # kernels poll it, and give up
        self.settled = threading.Event()  # nothing more will come
        self._began = time.monotonic()
        self._claimed = self._unbroken = first
        self._ahead: dict[int, Outcome] = {}
        self._ready: deque[Outcome] = deque()
        self._failure: Failure | None = None
        self._lock = threading.Lock()
        self._settle()

    @property
    def unclaimed(self) -> int:
        return 0 if self.stop[0] else max(self.end - self._claimed, 0)

    def seconds_left(self) -> float:
        """At the pace so far."""
        return (time.monotonic() - self._began) / max(self._unbroken - self.first, 1) * self.unclaimed

    def serve(self, make: Callable[[range], Batch], seconds: float) -> None:
        """Make replicates until none are left, in batches that grow to take about so long."""
        size = 1
        while (batch := self.serve_once(make, size)) and batch.error is None:
            pace = min(replicate.seconds for replicate in batch.finished)
            size = max(min(int(seconds / max(pace, 1e-6)), 4 * size, self.unclaimed // 4), 1)

    def serve_once(self, make: Callable[[range], Batch], most: int = 1) -> Batch | None:
        """None if there was nothing left to claim."""
        with self._lock:
            numbers = range(self._claimed, self._claimed + min(most, self.unclaimed))
            self._claimed = numbers.stop
        if not numbers:
            return None
        batch = make(numbers)
        with self._lock:
            self._record(numbers.start, batch)
        return batch

    def _record(self, first: int, batch: Batch) -> None:
        """Those before a failure still finish, so that the error does not depend on the number of workers."""
        following = first + len(batch.finished)
        if batch.error is not None and following < self.end:
            self.end, self._failure = following, Failure(following, batch.error)
        if not self.stop[0]:  # or else a kernel may have given up half way
            self._ahead.update(enumerate(batch.finished, first))
        while self._unbroken < self.end and self._unbroken in self._ahead:
            self._ready.append(self._ahead.pop(self._unbroken))
            self._unbroken += 1
        self._settle()

    def hand_over(self, finished: list[Outcome]) -> bool:
        """Append what is ready, and say whether that was the last. Raises the failure in its turn."""
        last = self.settled.is_set()
        with self._lock:
            finished.extend(self._ready)
            self._ready.clear()
        if last and self._failure is not None:
            raise self._failure
        return last

    def abandon(self, finished: list[Outcome]) -> None:
        with self._lock:
            self.stop[0] = True
            finished.extend(self._ready)
            self._ready.clear()
        self.settled.set()

    def _settle(self) -> None:
        if self._unbroken >= self.end:
            self.settled.set()
