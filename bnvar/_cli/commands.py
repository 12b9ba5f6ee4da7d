"""The commands that learn nothing: `app`, `compile`, `notebooks` and `report`."""

import importlib.util
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Annotated

import typer

import bnvar
from bnvar._cli.flags import Overwrite, output_flag
from bnvar._cli.messages import check_output, plain_messages
from bnvar._errors import DataError

_OWN_TABLE = "The table that it was learned from, for the weights."
_FIRST_TABLE = "The table or .bnvar file to start on, in place of an example."


def app(
    table: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False, help=_FIRST_TABLE)] = None,
    host: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 serves a class.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="If taken, the next free one is used.")] = 8866,
    token: Annotated[bool, typer.Option(help="Admit only those who have the printed link.")] = True,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A further name that visitors reach it by, such as a proxy's.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Serve the dashboard as a web page, with upload, for people who write no code."""
    with plain_messages():
        if importlib.util.find_spec("voila") is None:
            raise ImportError('bnvar app needs Voilà. Install it with: pip install "voila>=0.5.13"')
        if table is not None:
            _try_to_read(table)

        from bnvar._cli.serving import serve

        serve(table, host=host, port=port, token=token, names=allow_host or [], browser=browser)


def _try_to_read(file: Path) -> None:
    """A faulty file is reported here, and not to each visitor. A question about it is put on the page."""
    try:
        (bnvar.load if file.suffix.lower() == ".bnvar" else bnvar.Dataset)(file)
    except DataError as error:
        if error.question is None:
            raise


def compile(
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes. By default one for each core, up to 4.")
    ] = None,
) -> None:
    """Compile every kernel now, so that no first run has to wait. Run it after installing or upgrading."""
    import loky

    from bnvar._interface import has_kernel_cache, stages

    with plain_messages():
        if not has_kernel_cache():
            raise OSError(
                "There is nowhere to keep compiled kernels. Set NUMBA_CACHE_DIR to a writable folder."
            )
        began, work, workers = time.perf_counter(), dict(stages()), workers or min(loky.cpu_count(), 4)
        typer.echo("Compiling bnvar's kernels. That is needed once, and takes about a minute.")
        with (loky.ProcessPoolExecutor if workers > 1 else ThreadPoolExecutor)(workers) as pool:
            titles = {pool.submit(stage): title for title, stage in work.items()}
            for number, done in enumerate(as_completed(titles), 1):
                done.result()
                typer.echo(f"{number:2} of {len(work)}, {time.perf_counter() - began:3.0f} s: {titles[done]}")


def notebooks(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Created if need be.")],
    solutions: Annotated[
        bool, typer.Option("--solutions", help="The instructor's copies, which are also nbgrader's source.")
    ] = False,
) -> None:
    """Copy the course's notebooks into DIR. A file that is already there is never replaced."""
    with plain_messages():
        written = bnvar.course.copy(folder, solutions=solutions)
    for path in (folder / name for name in bnvar.course.names()):
        typer.echo(f"Wrote {path}" if path in written else f"Kept {path}, which was already there")


def report(
    result: Annotated[
        Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="A .bnvar file.")
    ],
    output: Annotated[Path | None, output_flag("By default FILE with the ending .html.")] = None,
    data: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help=_OWN_TABLE)] = None,
    title: Annotated[str | None, typer.Option(help="The page's title.")] = None,
    subsamples: Annotated[
        int, typer.Option(help="For each share of the cases dropped. 0 skips that test.")
    ] = 100,
    overwrite: Overwrite = False,
) -> None:
    """Write a saved result as one HTML page that works offline: network, tables, figures and methods."""

    from bnvar._page import REPORT

    target = output or result.with_suffix(".html")
    with plain_messages():
        check_output(target, REPORT, overwrite)
        bnvar.load(result).report(target, title=title, data=data, subsamples=subsamples)
    typer.echo(f"Wrote {target}")
