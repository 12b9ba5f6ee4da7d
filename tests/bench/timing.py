import contextlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def seconds(work, repeats=3):
    """The median of some runs."""

    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(repeats))


@contextlib.contextmanager
def on_one_core():
    """Threads and processes started meanwhile stay on it too. A virtual machine's cores differ in speed."""
    cores = os.sched_getaffinity(0)  # Linux only
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def in_a_new_process(code, **options):
    """The numbers that the code prints."""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, **options)
    return [float(word) for word in printed.split()]


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    shown = [c if isinstance(c, str) else f"{c:,.0f}" if c >= 100 else f"{c:.3g}" for c in cells]
    print("| " + " | ".join(shown) + " |", flush=True)
