"""`bnvar app`"""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from bnvar._cli.messages import plain_messages

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def app(
    table: Annotated[
        Path | None,
        typer.Argument(
            exists=True, dir_okay=False, help="The table or .bnvar file to start on, in place of an example."
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 serves a class.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="If taken, the next free one is used.")] = 8866,
    token: Annotated[
        bool, typer.Option("--token", help="Admit only those who have the printed link.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Serve the dashboard as a web page, with upload, for people who write no code."""
    with plain_messages():
        if importlib.util.find_spec("voila") is None:
            raise ImportError('bnvar app needs Voilà. Install it with: pip install "voila>=0.5.13"')
        if table is not None:
            _try_to_read(table)
        if host not in _LOOPBACK and not token:
            typer.echo(f"Warning: whoever can reach {host} can use the app. --token restricts it.", err=True)

        from bnvar._cli.serving import serve

        serve(table, host, port, token, browser)


def _try_to_read(file: Path) -> None:
    """A faulty file is reported here, and not to each visitor."""
    from bnvar._data import suited
    from bnvar._drivers.loading import load

    (load if file.suffix.lower() == ".bnvar" else suited)(file)
