"""The `bnvar` command. Each subcommand imports what it needs when it runs, so that --help is instant."""

from typing import Annotated

import typer

from bnvar._cli.app import app
from bnvar._cli.assess import assess
from bnvar._cli.compile import compile
from bnvar._cli.notebooks import notebooks
from bnvar._cli.report import report
from bnvar._cli.run import run
from bnvar._version import __version__

main = typer.Typer(name="bnvar", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (assess, run, report, app, notebooks, compile):
    main.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"bnvar {__version__}")
        raise typer.Exit


@main.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """How far can I trust the network I just learned?"""
