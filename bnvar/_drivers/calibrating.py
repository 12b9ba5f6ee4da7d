"""The simulations behind an assessment, in steps, so that the dashboard can run them in the background."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from bnvar._data.discounts import information_kept
from bnvar._data.table import Table
from bnvar._drivers.recommending import single_learner, surrogate_learner
from bnvar._drivers.repeating import repeating
from bnvar._edges.contents import Contents
from bnvar._edges.errors import EdgeErrors, Truth, edge_errors, moral
from bnvar._edges.pairs import Pairs
from bnvar._errors import DataError, advice
from bnvar._graphs import BOTH_WAYS, Graph, Graphs
from bnvar._networks.misfit import misfits
from bnvar._results.assessment import Assessment
from bnvar._results.ensemble import Ensemble
from bnvar._results.findings import Findings, threshold_of
from bnvar._results.marks import Marks
from bnvar._results.methods import of_assessment
from bnvar._results.noise import NoiseTest
from bnvar._results.run import resume
from bnvar._running.job import WholeTable
from bnvar._running.replicates import Marking, Simulated, SurrogateEnsembles
from bnvar._running.runner import Runner, Steps
from bnvar._running.shuffling import Shuffles
from bnvar._running.source import Source
from bnvar._running.surrogate import Surrogate
from bnvar._stats.calibration import FEWEST_TABLES, FdrEstimate, allowance_for, tables_needed
from bnvar._stats.marks import calibrated
from bnvar.learners._base import Learner

FEWEST_ROWS = 20
FEWEST_CLUSTERS = 6
FEWEST_REPLICATES = 20
_SURROGATE_REPLICATES = 24


def require_assessable(source: Source, replicates: int) -> None:
    if source.model is not None:
        raise ValueError(
            "These replicates were simulated from a model, so their truth is known and there is nothing to "
            "estimate: see error(). To assess a table, resample it without a model."
        )
    if (rows := source.require_table().cases) < FEWEST_ROWS:
        raise DataError(f"An assessment splits the table, and needs at least {FEWEST_ROWS} rows, not {rows}.")
    if (clusters := source.require_table().clusters) is not None and len(clusters) < FEWEST_CLUSTERS:
        raise DataError(
            f"An assessment splits the table, and needs at least {FEWEST_CLUSTERS} clusters, not "
            f"{len(clusters)}. ",
            advice("For a few sites or batches, use {adjust} in place of {cluster}."),
        )
    if replicates < FEWEST_REPLICATES:
        raise ValueError(
            f"An assessment needs at least {FEWEST_REPLICATES} replicates, not {replicates}. Run more."
        )


def calibrating(
    ensemble: Ensemble, fdr: float, hidden_causes: bool, seed: int, runner: Runner
) -> Steps[Assessment]:
    """Assess an ensemble that has its table and its learner at hand."""
    run, contents = resume(ensemble._contents), ensemble._contents
    require_assessable(run.source, len(ensemble))
    if contents.pairs.chosen is not None:  # a W chosen after a look hides the errors outside it
        contents = contents.on(Pairs(contents.pairs.nodes))
    table, knowledge = run.source.require_table(), contents.knowledge
    found = contents.moments.p[(contents.moments.counts > 0) & ~contents.required]
    finder = surrogate_learner(run.learner, table.columns, table.cases, dense=True)

    shuffles = Shuffles(dataclasses.replace(finder, penalty=0.5), knowledge, seed)
    gains = yield from runner.run(shuffles, table, max(math.ceil(2 / fdr), 200), "Shuffled tables")
    noise = NoiseTest._of(np.array(gains))

    def marking(graphs: Graphs) -> Steps[Graphs]:
        job = Marking(run.learner, knowledge, seed, run.learner._model(table.columns), graphs)
        return (yield from runner.run(job, table, 1, "Marks"))[0]

    hiding = hidden_causes and run.learner._given == "parents"  # other graphs have no arrowheads to doubt
    marked = (yield from marking(contents.graphs)).marks if hiding else None

    best = dag = yield from _finding(finder, table, seed, runner)
    confounded = None
    if hiding:
        own = (yield from marking(Graphs.of([best]))).marks
        dag = Graph(best.n, best.codes[(own > 0) & (own != BOTH_WAYS)])
        confounded = Graph(best.n, best.codes[own == BOTH_WAYS])
    model = finder._model(table.columns)
    surrogate = Surrogate.fit(model, table, dag)
    cautions = tuple(misfits(surrogate.complete, surrogate.network))
    each = min(_SURROGATE_REPLICATES, len(ensemble))
    resampling = run.job.resampling, run.job.sample_size
    job = SurrogateEnsembles(run.learner, knowledge, seed, *resampling, each, confounded)
    tables = tables_needed(found, fdr) if noise.pvalue <= fdr else FEWEST_TABLES  # then nothing is trusted
    simulated = yield from runner.run(job, surrogate, tables, "Surrogate tables")

    errors = _errors(contents, simulated, dag, moral(dag) if run.learner._given == "all others" else dag)
    kind, allowance = table.columns.kind, allowance_for(table.columns.continuous * information_kept(table))
    calibration = FdrEstimate.of(found, errors.p[errors.own], errors.false[errors.own], tables, allowance)
    trusted = errors.p >= threshold_of(calibration, noise, fdr)
    claims = zip(errors.support[:, trusted], errors.wrong[:, trusted], strict=True)
    rules = tuple(calibrated(support, wrong, kind) for support, wrong in claims)
    marks = Marks(hidden_causes, rules, marked)

    single = single_learner(run.settings._unadapted or run.learner, table.columns, table.cases)
    if (sparser := surrogate_learner(run.learner, table.columns, table.cases)) != finder:
        surrogate = surrogate.on(model, (yield from _finding(sparser, table, seed, runner)))
    elif len(dag.codes) < len(best.codes):
        surrogate = surrogate.on(model, best)
    replication = yield from repeating(surrogate, single, seed, runner)
    findings = Findings(fdr, seed, calibration, marks, best, noise, replication, cautions)
    return Assessment(
        ensemble, findings, of_assessment(contents, run.settings, findings, model, finder, each, allowance)
    )


def _finding(finder: Learner, table: Table, seed: int, runner: Runner) -> Steps[Graph]:
    job = WholeTable(finder, finder._prepare(table.columns), seed)
    return (yield from runner.run(job, table, 1, "Surrogate model"))[0]


def _errors(contents: Contents, simulated: list[Simulated], dag: Graph, edges: Graph) -> EdgeErrors:
    """Of all the surrogate tables. `edges` are those that count as true."""
    ancestors, found = dag.ancestors(), []
    for graphs, marked, hidden in simulated:
        joined, needed = (hidden.joined(dag, passing) if hidden else edges for passing in (ancestors, True))
        truth = Truth(ancestors, edges, joined, needed, hidden is not None)
        found.append(edge_errors(Contents(graphs, contents.pairs, contents.knowledge), marked, truth))
    return EdgeErrors(*(np.concatenate(column, axis=-1) for column in zip(*found, strict=True)))
