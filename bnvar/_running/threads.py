"""Running replicates side by side. Each thread claims replicates until none are left."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Generator
from typing import Any

import loky
from threadpoolctl import ThreadpoolController

from bnvar._running.job import Job, Outcome
from bnvar._running.ledger import Ledger
from bnvar._running.remote import Remote

TICK = 0.05
_BATCH_SECONDS = 0.02
_WORTH_A_PROCESS = 1.5  # seconds of work left; starting one takes about as long


def run(
    job: Job,
    origin: Any,
    finished: list[Outcome],
    end: int,
    *,
    workers: int | None = None,
    executor: Any = None,
    notes: list[str],
) -> Generator[None, None, None]:
    """Grow `finished` to `end` replicates, pausing about every TICK seconds. Closing this stops the work."""
    ledger = Ledger(len(finished), end)
    cores = min(workers or loky.cpu_count(), ledger.unclaimed)
    make = functools.partial(job.batch, origin, stop=ledger.stop)
    # A user's learner runs in the calling thread, where an interrupt and a debugger reach it.
    in_caller = job.learner._holds_gil and executor is None
    with contextlib.ExitStack() as stack:
        stack.enter_context(one_blas_thread)
        stack.callback(ledger.abandon, finished)
        if executor is not None:
            remote = Remote(executor, job, origin)
            for _ in range(min(workers or remote.capacity(), ledger.unclaimed)):
                _start(remote.serve, ledger, TICK)
        elif not in_caller:
            for _ in range(cores):
                _start(ledger.serve, make, _BATCH_SECONDS)
        elif cores > 1:
            _start(_add_processes, job, origin, ledger, cores - 1, notes)
        while not ledger.hand_over(finished):
            yield
            if not (in_caller and ledger.serve_once(make)):
                ledger.settled.wait(TICK)


def _start(work: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=work, args=arguments, name="bnvar-replicates", daemon=True).start()


def _add_processes(job: Job, origin: Any, ledger: Ledger, count: int, notes: list[str]) -> None:
    """Python code gains nothing from threads. Once a run proves long, let other processes join it."""
    while ledger.seconds_left() < _WORTH_A_PROCESS:
        if ledger.settled.wait(TICK):
            return
    single = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    pools = [loky.ProcessPoolExecutor(1, env=single) for _ in range(count)]

    def join(pool: Any) -> None:
        try:
            remote = Remote(pool, job, origin)
            remote.prime()
        except Exception as error:
            if not ledger.settled.is_set():
                notes.append(f"The learner ran on one core, as it cannot be sent to another process: {error}")
        else:
            remote.serve(ledger, TICK)

    for pool in pools:
        _start(join, pool)
    ledger.settled.wait()
    for pool in pools:
        pool.shutdown(kill_workers=True)


class _OneBlasThread:
    """The replicates fill the cores already. Runs may overlap, so the last to leave lifts the limit."""

    def __init__(self) -> None:
        self._lock, self._runs = threading.Lock(), 0

    @functools.cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            self._runs += 1
            if self._runs == 1:
                self._limit = self._controller.limit(limits=1, user_api="blas")

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if self._runs == 0:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
