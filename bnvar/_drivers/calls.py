"""The call that makes a result again, from what the result holds. Its table stands there as a `Source`."""

from __future__ import annotations

from typing import Any

from bnvar._call import Call
from bnvar._drivers.assessing import FDR, REPLICATES
from bnvar._drivers.calibrating import FEWEST_REPLICATES
from bnvar._drivers.recommending import RESAMPLING, recommended_for
from bnvar._results.assessment import Assessment
from bnvar._results.comparison import Comparison
from bnvar._results.ensemble import Ensemble
from bnvar._results.groups import GroupComparison
from bnvar._running.settings import Settings
from bnvar._running.source import Source


def call_of(result: Ensemble | Assessment | Comparison | GroupComparison) -> Call | None:
    """None if it was loaded, or made of other results."""
    if isinstance(result, Comparison | GroupComparison):
        return result._call
    contents = result._contents
    if contents.source is None or contents.settings is None or contents.settings.learner is None:
        return None
    run = contents.source, contents.settings, len(contents.graphs)
    call = bootstrap_call(*run)
    if contents.pairs.chosen is not None:
        call = Call(".select", call, contents.pairs.edges())
    if isinstance(result, Ensemble):
        return call
    asked: dict[str, Any] = {"fdr": None if result.fdr == FDR else result.fdr}
    asked["hidden_causes"] = None if result.hidden_causes else False
    seed = None if result.seed == contents.seed else result.seed
    short = seed is None and contents.pairs.chosen is None and _assess_call(*run, **asked)
    return short or Call("assess", call, **asked, seed=seed)


def bootstrap_call(source: Source, settings: Settings, replicates: int) -> Call:
    """The learner is as it was asked for, so that the call adapts it again, and says so."""
    short = _assess_call(source, settings, replicates)
    if short and (source.ranks or "learner" not in short.options):
        return Call(".ensemble", short)
    sizes = {"replicates": replicates, "sample_size": settings.sample_size}
    draws = {"resampling": settings.resampling, "model": source.given_model, "seed": settings.seed}
    return Call("bootstrap", source, settings._unadapted, **sizes, **draws)


def _assess_call(source: Source, settings: Settings, replicates: int, **asked: object) -> Call | None:
    """Where the table was resampled as `assess` itself does."""
    if source.rows is None or settings.resampling != RESAMPLING or replicates < FEWEST_REPLICATES:
        return None
    if not source.all_ranked or settings.sample_size != settings._scheme.default_size(source.rows):
        return None
    ways = (
        {"curves": curves}
        for curves in (None, False, True)
        if settings._unadapted == recommended_for(source, curves)
    )
    return Call(
        "assess",
        source,
        **next(ways, {"learner": settings._unadapted}),
        replicates=None if replicates == REPLICATES else replicates,
        **asked,
        seed=settings.seed,
    )
