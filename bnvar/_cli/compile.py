"""`bnvar compile`"""

import time
from typing import Any, cast

import typer

from bnvar._cli.messages import plain_messages


def compile() -> None:
    """Compile every kernel now, so that no first run has to wait. Run it after installing or upgrading."""
    from bnvar._drivers.compiling import stages
    from bnvar._kernels.contract import scan

    with plain_messages():
        if cast(Any, scan).stats.cache_path is None:
            raise OSError(
                "There is nowhere to keep compiled kernels. Set NUMBA_CACHE_DIR to a writable folder."
            )
        for title, work in stages():
            began = time.perf_counter()
            typer.echo(f"{title} ... ", nl=False)
            work()
            typer.echo(f"{time.perf_counter() - began:.0f} s")
