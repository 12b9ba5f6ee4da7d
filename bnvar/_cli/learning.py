"""The commands that learn, `assess` and `run`. Either can be resumed."""

import dataclasses
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import bnvar
from bnvar._checks import choice
from bnvar._cli.flags import Overwrite, TableArgument, flag, output_flag, with_shared_flags
from bnvar._cli.messages import check_output, plain_messages


def option(panel: str, meaning: str) -> Any:
    return typer.Option(help=meaning, rich_help_panel=panel)


_LEARNERS = "order, hc, tabu, pc, mmhc, chow-liu, glasso and so on."
_RESAMPLINGS = "nonparametric, parametric, subsample or halves."
ShowProgress = Annotated[bool, typer.Option(help="Show a progress bar.")]
Replicates = Annotated[int, option("Bootstrap", "How many networks to learn.")]
Seed = Annotated[int | None, option("Bootstrap", "Without one, a seed is drawn and recorded.")]
Workers = Annotated[int | None, option("Bootstrap", "Cores to use; all by default.")]


def _learner(name: str | None, options: dict[str, Any]) -> object:
    """None if no learner is named."""
    from bnvar._interface import LEARNERS

    given = {option: value for option, value in options.items() if value is not None}
    if name is None:
        if given:
            raise ValueError(f"{flag(next(iter(given)))} needs --learner, such as --learner order.")
        return None
    kind = LEARNERS[choice("--learner", name, LEARNERS)]
    known = {field.name for field in dataclasses.fields(kind)}
    if unknown := [flag(option) for option in given if option not in known]:
        taken = ", ".join(flag(option) for option in options if option in known) or "no learner option"
        raise ValueError(f"The learner {name} has no {' or '.join(unknown)}. It takes {taken}.")
    return kind(**given)


def _dataset(table: Path, options: dict[str, Any]) -> "bnvar.Dataset":
    return (bnvar.Dataset.from_correlation if "rows" in options else bnvar.Dataset)(table, **options)


def _resumably(work: Callable[..., Any], output: Path | None, **options: Any) -> Any:
    """Do the work and save its result, with a checkpoint beside the output until that has ended well."""
    checkpoint = output and output.with_name(f"{output.stem}.checkpoint.bnvar")
    if checkpoint and checkpoint.exists():
        typer.echo(f"Resuming from {checkpoint}", err=True)
    try:
        result = work(checkpoint=checkpoint, **options)
        if checkpoint:
            result.save(output)
            checkpoint.unlink(missing_ok=True)
    except KeyboardInterrupt:
        words = "Stopped."
        if checkpoint and checkpoint.exists():
            words += f" Run the same command to resume from {checkpoint}."
        typer.echo(words, err=True)
        raise typer.Exit(130) from None
    return result


@with_shared_flags
def assess(
    table: TableArgument,
    *,
    output: Annotated[Path | None, output_flag("A .bnvar file to save the result in.")] = None,
    overwrite: Overwrite = False,
    fdr: Annotated[float, typer.Option(help="The estimated false discovery rate to allow.")] = 0.05,
    hidden_causes: Annotated[
        bool, typer.Option(help="Whether something that was not measured may drive two columns.")
    ] = True,
    curves: Annotated[
        bool | None, typer.Option("--curves/--no-curves", help="By default, curves if the table shows any.")
    ] = None,
    methods: Annotated[bool, typer.Option("--methods", help="Also print a paragraph for a paper.")] = False,
    progress: ShowProgress = True,
    learner: Annotated[str | None, option("Learner", "By default, the one that suits the table.")] = None,
    learner_options: dict[str, Any],
    replicates: Replicates = 200,
    seed: Seed = None,
    workers: Workers = None,
    table_options: dict[str, Any],
) -> None:
    """Say which edges of TABLE's network can be trusted, and whether it has any structure."""
    from bnvar._interface import RESULT, verdicts, wording

    with plain_messages():
        if output:
            check_output(output, RESULT, overwrite)
        cap = learner_options.pop("max_parents")  # the recommended learner takes it too
        chosen, data = _learner(learner, learner_options), _dataset(table, table_options)
        asked: dict[str, Any] = {"fdr": fdr, "hidden_causes": hidden_causes, "curves": curves}
        work = partial(bnvar.assess, data, learner=chosen, **asked, max_parents=cap, seed=seed)
        result = _resumably(work, output, replicates=replicates, workers=workers, progress=progress)
    typer.echo(result)
    edges = result.edges().query("trusted").sort_values("probability", ascending=False, kind="stable")
    if len(edges):
        typer.echo("\nProbability      q  Edge")
    for edge in edges.itertuples():
        typer.echo(f"{edge.probability:11.3f}  {edge.q:.3f}  {edge.source} {edge.mark} {edge.target}")
    for entry in wording.legend(verdicts(result).marks, plain=True):
        typer.echo(entry)
    if methods:
        typer.echo(f"\n{result.methods}")
    typer.echo(f"\nWrote {output} (seed {result.seed})" if output else f"\nSeed {result.seed}")


@with_shared_flags
def run(
    table: TableArgument,
    *,
    output: Annotated[Path, output_flag("The .bnvar file to write.")],
    overwrite: Overwrite = False,
    progress: ShowProgress = True,
    learner: Annotated[str, option("Learner", _LEARNERS)] = "hc",
    learner_options: dict[str, Any],
    replicates: Replicates = 200,
    sample_size: Annotated[int | None, option("Bootstrap", "Rows in each resample.")] = None,
    resampling: Annotated[str, option("Bootstrap", _RESAMPLINGS)] = "nonparametric",
    seed: Seed = None,
    workers: Workers = None,
    table_options: dict[str, Any],
) -> None:
    """Bootstrap a learner on TABLE and save the ensemble. If it is stopped, the same command resumes it."""
    from bnvar._interface import RESULT

    with plain_messages():
        check_output(output, RESULT, overwrite)
        chosen, data = _learner(learner, learner_options), _dataset(table, table_options)
        work = partial(bnvar.bootstrap, data, chosen, sample_size=sample_size, resampling=resampling)
        options = {"replicates": replicates, "seed": seed, "workers": workers, "progress": progress}
        ensemble = _resumably(work, output, **options)
        try:
            typer.echo(f"{ensemble.variability()}\n")
        except ValueError as error:  # Σ is too large, but the run is done and saved
            typer.echo(f"Warning: {error}", err=True)
    typer.echo(f"Wrote {output} (seed {ensemble.seed})")
