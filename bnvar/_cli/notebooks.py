"""`bnvar notebooks`"""

from pathlib import Path
from typing import Annotated

import typer

from bnvar._cli.messages import plain_messages


def notebooks(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Created if need be.")],
    solutions: Annotated[
        bool, typer.Option("--solutions", help="The instructor's copies, which are also nbgrader's source.")
    ] = False,
) -> None:
    """Copy the seven course notebooks into DIR. A file that is already there is never replaced."""
    from bnvar import course

    with plain_messages():
        written = course.copy(folder, solutions=solutions)
    for path in (folder / name for name in course.names()):
        typer.echo(f"Wrote {path}" if path in written else f"Kept {path}, which was already there")
