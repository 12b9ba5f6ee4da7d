"""The progress bar of any long call."""

from __future__ import annotations

import sys

from tqdm import tqdm

from bnvar._kernels.jit import compiling

_LOG_SECONDS = 30


class Progress:
    """`wanted` forces the bar on or off. By default it shows after two seconds."""

    def __init__(self, total: int, wanted: bool | None, *, done: int = 0, unit: str = "replicates") -> None:
        notebook = "ipykernel" in type(sys.stdout).__module__
        redrawn = notebook or (sys.stderr is not None and sys.stderr.isatty())  # a log keeps every update
        self._bar = tqdm(
            total=total,
            initial=done,
            unit=f" {unit}",
            disable=wanted is not None and not wanted,
            delay=0 if wanted else 2,
            miniters=0,
            mininterval=0.1 if redrawn else _LOG_SECONDS,
            maxinterval=_LOG_SECONDS,
            leave=bool(wanted),
            file=sys.stdout if notebook else None,  # notebooks paint stderr red
        )

    def show(self, label: str, done: int, total: int | None = None) -> None:
        """A call with stages gives each its own `total`."""
        if self._bar.disable:
            return
        if total is not None and (total != self._bar.total or done < self._bar.n):
            self._bar.total, self._bar.n, self._bar.last_print_n = total, 0, 0
        self._bar.set_description("Compiling, once" if compiling() else label, False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        self._bar.close()
