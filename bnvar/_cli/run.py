"""`bnvar run`"""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

from bnvar._checks import choice
from bnvar._cli.messages import check_output, plain_messages
from bnvar._cli.table_options import TableArgument, with_table_options


def _option(panel: str, meaning: str, **more: Any) -> Any:
    return typer.Option(help=meaning, rich_help_panel=panel, **more)


@with_table_options
def run(
    table: TableArgument,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The .bnvar file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
    progress: Annotated[bool, typer.Option(help="Show a progress bar.")] = True,
    learner: Annotated[str, _option("Learner", "hc, tabu, pc, mmhc, chow-liu, glasso and so on.")] = "hc",
    score: Annotated[str | None, _option("Learner", "bic, aic, bdeu, k2, bds or bge.")] = None,
    test: Annotated[str | None, _option("Learner", "g2, x2, g2-adf, x2-adf, t or fisher-z.")] = None,
    alpha: Annotated[float | None, _option("Learner", "The level of each test.")] = None,
    max_parents: Annotated[int | None, _option("Learner", "A cap on each node's parents.")] = None,
    penalty: Annotated[
        float | None,
        _option("Learner", "Multiplies the cost of a parameter; for glasso, the lasso's penalty."),
    ] = None,
    restarts: Annotated[int | None, _option("Learner", "How often the search starts again.")] = None,
    replicates: Annotated[int, _option("Bootstrap", "How many networks to learn.")] = 200,
    sample_size: Annotated[int | None, _option("Bootstrap", "Rows in each resample.")] = None,
    resampling: Annotated[
        str, _option("Bootstrap", "nonparametric, parametric or subsample.")
    ] = "nonparametric",
    seed: Annotated[int | None, _option("Bootstrap", "Without one, a seed is drawn and recorded.")] = None,
    workers: Annotated[int | None, _option("Bootstrap", "Cores to use; all by default.")] = None,
    *,
    table_options: dict[str, Any],
) -> None:
    """Bootstrap a learner on TABLE and save the ensemble. If it is stopped, the same command resumes it."""
    import bnvar

    checkpoint = output.with_name(f"{output.stem}.checkpoint.bnvar")
    with plain_messages():
        check_output(output, table, overwrite)
        chosen = _learner(
            learner,
            score=score,
            test=test,
            alpha=alpha,
            max_parents=max_parents,
            penalty=penalty,
            restarts=restarts,
        )
        data = bnvar.Dataset(table, **table_options)
        if checkpoint.exists():
            typer.echo(f"Resuming from {checkpoint}", err=True)
        try:
            ensemble = bnvar.bootstrap(
                data,
                chosen,
                replicates=replicates,
                sample_size=sample_size,
                resampling=resampling,
                seed=seed,
                workers=workers,
                checkpoint=checkpoint,
                progress=progress,
            )
        except KeyboardInterrupt:
            kept = f" Run the same command to resume from {checkpoint}." if checkpoint.exists() else ""
            typer.echo(f"Stopped.{kept}", err=True)
            raise typer.Exit(130) from None
        ensemble.save(output)
        checkpoint.unlink(missing_ok=True)
    typer.echo(f"{ensemble.variability()}\n\nWrote {output} (seed {ensemble.seed})")


def _learner(name: str, **options: object) -> object:
    from bnvar.learners._catalogue import LEARNERS

    kind = LEARNERS[choice("--learner", name, LEARNERS)]
    given: dict[str, Any] = {option: value for option, value in options.items() if value is not None}
    known = {field.name for field in dataclasses.fields(kind)}
    flags = {option: "--" + option.replace("_", "-") for option in options}
    if unknown := [flags[option] for option in given if option not in known]:
        taken = ", ".join(flag for option, flag in flags.items() if option in known) or "no learner option"
        raise ValueError(f"The learner {name} has no {' or '.join(unknown)}. It takes {taken}.")
    return kind(**given)
