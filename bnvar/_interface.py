"""All that `plot`, `widgets`, `course` and `_cli` use of the package beyond its public names.

They import nothing else from the layers below, the plain utilities of the bottom ones excepted, and read no
private attribute of a learner, a result or a `Dataset`. So a change below ends here. Prefer a public name to
a new entry.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, cast

import networkx as nx
import numpy as np

from bnvar import _limits, examples
from bnvar._data import Dataset, ranked, record, survival
from bnvar._data.keys import candidates
from bnvar._data.reading import NOT_TEXT, WORKBOOKS
from bnvar._data.table import Columns, Table
from bnvar._drivers import comparing
from bnvar._drivers.assessing import FDR
from bnvar._drivers.calibrating import calibrating
from bnvar._drivers.calls import bootstrap_call, call_of
from bnvar._drivers.compiling import stages
from bnvar._drivers.grouped import MOST_GROUPS
from bnvar._drivers.groups import GroupRun
from bnvar._drivers.recommending import RESAMPLING, recommended_for, single_learner
from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Edge, Pairs, as_edges
from bnvar._files.archive import RESULT
from bnvar._formats.graphs import graphml
from bnvar._graphs import ARROWHEAD, CIRCLE, SYMBOLS, Graphs, arrow_of, mirrored
from bnvar._kernels.contract import scan
from bnvar._kernels.jit import compiling
from bnvar._models.choosing import offered
from bnvar._models.contrast import Variable
from bnvar._results import edge_kinds, wording
from bnvar._results.assessment import RULED_OUT, Assessment
from bnvar._results.communities import Communities, communities_alone
from bnvar._results.comparison import cells_of, comparable, members, named
from bnvar._results.differences import CENTRALITIES, MOST_COMPARED, Grid, centrality_grid, weight_grid
from bnvar._results.differences import methods as difference_methods
from bnvar._results.effect import Effect
from bnvar._results.effects import RESAMPLES
from bnvar._results.ensemble import Ensemble
from bnvar._results.findings import Verdicts
from bnvar._results.group_preview import panels, shared_layout
from bnvar._results.group_words import origin, sizes, verdict
from bnvar._results.groups import GroupComparison
from bnvar._results.hypotheses import METHODS, NOT_STRUCTURE, EntropyTest, entropy_test
from bnvar._results.learner_words import arc_names, tier_members
from bnvar._results.relation import Axis, Relation, relation_of
from bnvar._results.reported import learner_of, required_table
from bnvar._results.run import Run, resume
from bnvar._results.stability import CORRELATION, CentralityStability
from bnvar._results.variability import MEASURES, MONTE_CARLO, checked_covariance
from bnvar._results.weighed import weighed
from bnvar._results.wording import GLYPHS, MEANING, percent
from bnvar._running.resampling import RESAMPLINGS
from bnvar._running.runner import Runner, Steps
from bnvar._running.settings import Settings, settings_for
from bnvar._running.source import Source
from bnvar._stats import geometry
from bnvar._stats.effective import effective_dimension, effective_variance
from bnvar._stats.intervals import wilson
from bnvar._stats.moments import correlation, covariance
from bnvar._weights.centrality import BRIDGES
from bnvar._weights.line_styles import by_weight, drawn, pull
from bnvar._weights.permuted import LEVEL, Permuted
from bnvar.learners._base import LEARNERS, Learner
from bnvar.learners._catalogue import as_learner
from bnvar.learners._foreign import Estimator, Function
from bnvar.learners._knowledge import as_tiers


def contents(ensemble: Ensemble) -> Contents:
    return ensemble._contents


def verdicts(found: Assessment) -> Verdicts:
    return found._verdicts


def permuted(comparison: GroupComparison) -> Permuted:
    return comparison._permuted


def sentences(found: Assessment) -> list[str]:
    """What follows the headline."""
    return wording.details(found._contents, found._findings, found._verdicts)


def is_shrunk(result: Ensemble | Assessment) -> bool:
    """Whether its weights are drawn toward zero."""
    return learner_of(result._contents)._given == "all others"


def cautions(settings: Settings) -> list[str]:
    return settings._cautions()


def read_dataset(source: Any, options: dict[str, Any]) -> tuple[Dataset | None, Exception | None]:
    """With no warning raised. Beside an error stands what was found before it, if the table was looked at."""
    dataset = Dataset.__new__(Dataset)
    try:
        dataset._read(source, **options)
    except (ValueError, OSError) as error:
        return dataset if hasattr(dataset, "_preparation") else None, error
    return dataset, None


def source_labels(dataset: Dataset) -> list[Hashable]:
    """Of all the columns that it was read from, in use or not."""
    return dataset._labels


def survival_choices(dataset: Dataset) -> list[tuple[Hashable, Hashable, Any]]:
    return survival.choices(dataset._preparation.columns)


def taken_options(dataset: Dataset) -> dict[str, Any]:
    """Those that were given, and those that stand for what was recognised."""
    return dataset._preparation.options.given()


def reading_sentences(dataset: Dataset) -> list[str]:
    """What was done to the table."""
    return record.sentences(dataset._record)


def holds_gil(learner: Learner) -> bool:
    return learner._holds_gil


def changed_options(learner: Learner) -> dict[str, Any]:
    """Those that differ from their defaults."""
    return learner._options()


def with_options(learner: Learner, options: dict[str, Any]) -> Learner:
    """A copy, whose options are not checked."""
    changed = copy.copy(learner)  # a user's class may have a constructor of its own
    for name, value in options.items():
        changed._set(name, value)
    return changed


def require_learnable(learner: Learner, columns: Columns) -> None:
    """Raises if a run would, where the learner first adapts. No number of rows makes it refuse."""
    learner._adapted(columns, _limits.CELLS)[0]._prepare(columns)


def require_sound(settings: Settings) -> None:
    """As `bootstrap` and `compare` do of a new run."""
    settings._require_sound()


def example_dag(name: str) -> nx.DiGraph:
    """Without pgmpy, which is slow to import."""
    network = examples._network(name)
    return nx.relabel_nodes(network.graph(), dict(enumerate(network.columns.labels)))


def has_kernel_cache() -> bool:
    return cast(Any, scan).stats.cache_path is not None


def replicate_edges(ensemble: Ensemble, b: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of W, whether replicate b has it, and its arrow: 1 forward, −1 backward or 0."""
    run = contents(ensemble)
    mark = indicators.marks(Graphs.of([run.graphs[b]]), run.pairs).toarray()[0]
    return mark > 0, arrow_of(mark)


def true_edges(ensemble: Ensemble, truth: Any) -> np.ndarray:
    """For each pair of W, whether the true network has it."""
    return contents(ensemble).marks_in(contents(ensemble).pairs.truth(truth)) > 0


def true_network(nodes: Sequence[Hashable], truth: Any) -> nx.DiGraph:
    """Raises if it names other nodes."""
    pairs = Pairs(tuple(nodes))
    return pairs.truth(truth).to_networkx(pairs.nodes)


def with_table(result: Ensemble | Assessment, data: Any) -> tuple[Ensemble | Assessment, Table]:
    """A loaded result with its table at hand again. The table is read as the result's own was."""
    table = required_table(result._contents, data)
    ensemble = Ensemble(replace(result._contents, source=Source(table)))
    return replace(result, ensemble=ensemble) if isinstance(result, Assessment) else ensemble, table


def same_findings(a: Assessment, b: Assessment) -> bool:
    return a._findings is b._findings


def fdr_text(found: Assessment, threshold: float) -> str:
    """The estimated false discovery rate above the threshold, in a few words."""
    return edge_kinds.false_share_text(found._findings, threshold)


def marks_text(found: Assessment) -> str:
    """What the marks say of causes, and how often such ones are wrong."""
    said = wording.marks(contents(found.ensemble), found._findings, verdicts(found))
    return " ".join([said, *wording.mark_errors(found._findings, verdicts(found))])


def estimating(
    found: Assessment, cause: Hashable, outcome: Hashable, values: Any, level: Any
) -> Steps[Effect]:
    """The steps of `Assessment.effect`."""
    return found._estimating(cause, outcome, values, level, None, RESAMPLES)


def effect_words(effect: Effect) -> tuple[list[str], list[tuple[str, str, str]]]:
    """What follows the headline: sentences, and the rows of a table."""
    return effect._sentences, effect._lines()
