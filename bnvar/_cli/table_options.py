"""The flags that say how to read a table, shared by the commands that take one."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

TableArgument = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, help="CSV, TSV, Excel or Parquet.")
]

# Each is the argument of `Dataset` with the same name.
_FLAGS: dict[str, tuple[Any, str]] = {
    "discrete": (list[str], "Read this column as discrete."),
    "continuous": (list[str], "Read this column as continuous."),
    "drop": (list[str], "Leave this column out."),
    "bins": (int, "Cut continuous columns into this many levels."),
    "missing": (str, "Missing cells: drop (the default), level or error."),
    "sheet": (str, "The name of the Excel sheet."),
    "decimal": (str, "The decimal mark, where it is ambiguous."),
    "encoding": (str, "Of a file that is not UTF-8, such as cp1252."),
}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the flags in place of the command's parameter `table_options`, which gets those that were given."""

    @functools.wraps(command)
    def flagged(**given: Any) -> None:
        flags = {name: given.pop(name) for name in _FLAGS}
        command(
            **given, table_options={name: value for name, value in flags.items() if value not in (None, [])}
        )

    own = inspect.signature(command, eval_str=True).parameters.values()
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(help=meaning, rich_help_panel="Table")],
        )
        for name, (kind, meaning) in _FLAGS.items()
    ]
    parameters = [*(one for one in own if one.name != "table_options"), *shared]
    flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flagged.__annotations__ = {one.name: one.annotation for one in parameters}
    return flagged
