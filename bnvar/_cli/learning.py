"""What the commands that learn have in common: the learner's flags, and a run that can be resumed."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from bnvar._checks import choice


def option(panel: str, meaning: str) -> Any:
    return typer.Option(help=meaning, rich_help_panel=panel)


Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
ShowProgress = Annotated[bool, typer.Option(help="Show a progress bar.")]
Score = Annotated[str | None, option("Learner", "bic, aic, bdeu, k2, bds, bge or dg.")]
Test = Annotated[str | None, option("Learner", "g2, x2, g2-adf, x2-adf, t or fisher-z.")]
Alpha = Annotated[float | None, option("Learner", "The level of each test.")]
MaxParents = Annotated[int | None, option("Learner", "A cap on each node's parents.")]
Penalty = Annotated[
    float | None, option("Learner", "Multiplies the cost of a parameter; for glasso, the lasso's penalty.")
]
Restarts = Annotated[int | None, option("Learner", "How often the search starts again.")]
Replicates = Annotated[int, option("Bootstrap", "How many networks to learn.")]
Seed = Annotated[int | None, option("Bootstrap", "Without one, a seed is drawn and recorded.")]
Workers = Annotated[int | None, option("Bootstrap", "Cores to use; all by default.")]


def learner_from(name: str | None, **options: object) -> object:
    """None if no learner is named."""
    from bnvar.learners._catalogue import LEARNERS

    given: dict[str, Any] = {option: value for option, value in options.items() if value is not None}
    flags = {option: "--" + option.replace("_", "-") for option in options}
    if name is None:
        if given:
            raise ValueError(f"{flags[next(iter(given))]} needs --learner, such as --learner order.")
        return None
    kind = LEARNERS[choice("--learner", name, LEARNERS)]
    known = {field.name for field in dataclasses.fields(kind)}
    if unknown := [flags[option] for option in given if option not in known]:
        taken = ", ".join(flag for option, flag in flags.items() if option in known) or "no learner option"
        raise ValueError(f"The learner {name} has no {' or '.join(unknown)}. It takes {taken}.")
    return kind(**given)


@contextmanager
def resumable(output: Path | None) -> Iterator[Path | None]:
    """A checkpoint beside the output, which is removed once the work within has ended well."""
    checkpoint = output and output.with_name(f"{output.stem}.checkpoint.bnvar")
    if checkpoint and checkpoint.exists():
        typer.echo(f"Resuming from {checkpoint}", err=True)
    try:
        yield checkpoint
    except KeyboardInterrupt:
        kept = (
            f" Run the same command to resume from {checkpoint}."
            if checkpoint and checkpoint.exists()
            else ""
        )
        typer.echo(f"Stopped.{kept}", err=True)
        raise typer.Exit(130) from None
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
