"""Errors and warnings as a terminal shows them: a sentence, and no traceback."""

import functools
import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

import bnvar
from bnvar._errors import names_option
from bnvar._writing import FileKind, writable


@contextmanager
def plain_messages() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no Σ
    say_once = functools.cache(lambda text: typer.echo(f"Warning: {text}", err=True))
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say_once(str(message))
        try:
            yield
        except (ValueError, OSError, ImportError, MemoryError, bnvar.ReplicateError) as error:
            matrix = names_option(error, "rows")
            typer.echo(f"Error: {error}{' Here that is --rows.' if matrix else ''}", err=True)
            raise typer.Exit(1) from None


def check_output(path: Path, kind: FileKind, overwrite: bool) -> None:
    """Refuse, before any work is done, an output that could not be written or would destroy a file."""
    try:
        target = writable(path, kind)
    except FileExistsError:
        raise FileExistsError(
            f"{path} is the input or some other file that is not {kind.noun}, so not even --overwrite "
            "replaces it. Give another name with -o."
        ) from None
    if target.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Give another name with -o, or add --overwrite.")
