"""Errors and warnings as a terminal shows them: a sentence, and no traceback."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from bnvar._drivers.errors import ReplicateError


@contextmanager
def plain_messages() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no Σ
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: typer.echo(f"Warning: {message}", err=True)
        try:
            yield
        except (ValueError, OSError, ImportError, MemoryError, ReplicateError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None


def check_output(path: Path, source: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, an output that could not be written or would destroy a file."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to write {path.name} in. Create it first.")
    if path.exists() and path.samefile(source):
        raise FileExistsError(f"{path} is the input. Give another name with -o.")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Give another name with -o, or add --overwrite.")
