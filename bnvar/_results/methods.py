"""The paragraphs on the methods of an ensemble, a comparison and an assessment."""

from __future__ import annotations

from bnvar._citations import cite
from bnvar._data import record
from bnvar._display import count
from bnvar._edges.contents import Contents
from bnvar._models.base import Model
from bnvar._results import weight_words
from bnvar._results.findings import Findings, verdicts_of
from bnvar._results.learner_words import constraints, named
from bnvar._results.reported import learner_of
from bnvar._results.wording import mark_errors, percent, set_aside
from bnvar._running.hiding import NODES_FOR_EACH, SHARES
from bnvar._running.settings import Settings
from bnvar._running.surrogate import simulated_cases
from bnvar._stats.calibration import DOUBTFUL, POWER, Allowance
from bnvar._version import __version__
from bnvar.learners._base import Learner

_CURVES = (
    "Each continuous parent entered by a natural cubic spline of its normal scores, whose degrees of freedom "
    "the score chose in each family. An edge in a triangle was dropped where some neighbours of its ends "
    "separated them, and the search was then repeated among the other edges."
)
_HIDDEN = (
    f"Each surrogate table also had a hidden common cause for every {NODES_FOR_EACH} variables, and at "
    f"least one. That explained {SHARES[0]:.0%} to {SHARES[1]:.0%} of the noise of two or three variables, "
    "and the adjacencies that it induced counted as neither true nor false."
)
_SEPARATING = (
    "An edge was not retained if, for most graphs, its ends were independent in the whole table given a "
    "subset of the child's other parents. That applied to {}."
)
_DEPARTING = "The table showed signs of departing from that family, so the true rate may be higher."


def paragraphs(*sentences: list[str]) -> str:
    return "\n\n".join(" ".join(some) for some in sentences if some)


def _table(contents: Contents) -> list[str]:
    settings, variables = contents.settings, f"{contents.pairs.n:,} variables"
    if settings is None:
        return [
            f"{count(len(contents.graphs), 'network')} of {variables}, learned elsewhere, were summarised "
            f"with bnvar {__version__}."
        ]
    origin = f"{settings.rows:,} {record.noun(settings._record)} of" if settings.rows else "a given model of"
    return [
        f"Networks were estimated with bnvar {__version__} from {origin} {variables}.",
        *record.sentences(settings._record),
    ]


def _learned(contents: Contents) -> list[str]:
    if (settings := contents.settings) is None:
        return constraints(contents.knowledge, contents.pairs.nodes)
    learner = named(settings.learner) if settings.learner else f"the learner {settings.learner_label}"
    return [
        f"From each of {len(contents.graphs):,} {settings._scheme.noun} of {settings.sample_size:,} "
        f"{record.noun(settings._record)} {cite(*settings._scheme.sources)}, drawn with the seed "
        f"{settings.seed}, a network was learned by {learner}.",
        *constraints(contents.knowledge, contents.pairs.nodes),
    ]


def _frequencies() -> str:
    return (
        "An edge's probability is its selection frequency, the share of those networks that hold it. Its "
        f"interval {cite('wilson1927')} is for Monte Carlo error alone, and not for the population. The "
        "variability of the structure was measured on the covariance matrix of the edges' indicators "
        f"{cite('scutari2013')}."
    )


def _weights(contents: Contents) -> list[str]:
    if contents.settings and not contents.settings.rows:  # simulated from a model, so there is no table
        return []
    return weight_words.paragraph(learner_of(contents), contents.source.table if contents.source else None)


def of_ensemble(contents: Contents) -> str:
    chosen = "The network holds the edges with a selection frequency above 0.5, which controls no error rate."
    if learner_of(contents)._reports_whole_table:
        chosen = "The network holds the edges that the learner found on the whole table."
    return paragraphs(_table(contents), [*_learned(contents), _frequencies(), chosen], _weights(contents))


def of_comparison(members: list[Contents], paired: bool) -> str:
    tables, learned = (dict.fromkeys(" ".join(part(one)) for one in members) for part in (_table, _learned))
    how = "the same resamples, so differences were paired" if paired else "resamples of their own"
    compared = (
        f"The ensembles had {how}. Intervals for their measures and differences are for Monte Carlo error, "
        "and come from resampling the replicates' jackknife pseudo-values."
    )
    return paragraphs(list(tables), list(learned), [_frequencies(), compared])


def of_assessment(
    contents: Contents,
    settings: Settings,
    findings: Findings,
    model: Model,
    finder: Learner,
    each: int,
    allowance: Allowance,
) -> str:
    """`finder` found the surrogate model, and each surrogate table had `each` replicates."""
    calibration, noise, learner = findings.calibration, findings.noise, settings.learner
    assert learner is not None and contents.source is not None
    verdicts, hiding = verdicts_of(contents, findings), findings.marks.of_pags is not None
    trusted, separated = (
        (verdicts.trusted & ~verdicts.required).sum(),
        len(set_aside(contents, findings, verdicts)),
    )
    truth = "the moral graph of that network" if learner._given == "all others" else "that network"
    table = contents.source.require_table()
    size = simulated_cases(table, hiding)
    sized = "the same size" if size == table.cases else f"{size:,} cases"
    selection = [
        f"Edges were selected so as to hold the false discovery rate {cite('benjamini1995')} at "
        f"{percent(findings.fdr)}, as estimated by simulation. For that, {model.description} was fitted to "
        f"the whole table by {named(finder)}. From it {calibration.tables:,} surrogate tables of "
        f"{sized}{record.shape(settings._record)} were simulated (seed {findings.seed}), and each was "
        f"resampled {each} times in the same way. Edges absent from {truth} counted as false.",
        *([_HIDDEN] if hiding else []),
        _estimated(allowance),
        _retained(int(trusted), findings.threshold),
        *(["The required edges are not counted among those."] if contents.knowledge.required else []),
        *(
            [_SEPARATING.format(count(separated, "frequent edge") if separated else "no frequent edge")]
            if hiding
            else []
        ),
        f"A permutation test against {len(noise.null_distribution):,} tables with shuffled columns gave "
        f"{noise.pvalue_text} for the hypothesis that no variable depends on another.",
    ]
    assumptions = [
        "The rates are estimates and not guarantees. They assume that the rows are independent except as "
        "stated, and that a network of that family describes the data. The marks assume too that there is no "
        f"feedback, {'and' if findings.marks.hidden_causes else 'no hidden common cause, and'} no selection "
        "of cases by the variables.",
        *([_DEPARTING] if findings.cautions else []),
    ]
    return paragraphs(
        _table(contents),
        [*_learned(contents), *([] if model.straight else [_CURVES]), _frequencies()],
        selection,
        [*([_marks(findings), *mark_errors(findings, verdicts)] if trusted else []), *assumptions],
        _weights(contents) if trusted else [],
    )


def _estimated(allowance: Allowance) -> str:
    margin = "" if allowance.margin == 1 else f"{allowance.margin:.4g} times "
    return (
        f"An edge of selection frequency p was given a local false discovery rate: {margin}the share of "
        "false edges among the surrogates' edges of that frequency (by isotonic regression), lowered in "
        f"proportion if the real table had clearly more edges between {DOUBTFUL[0]:g} and {DOUBTFUL[1]:g}. "
        f"It was at least {allowance.certain:.3g} + {allowance.scale:.3g}(1 − p)^{POWER:g}, which allows for "
        "weak edges that the fitted network lacks and was chosen on reference networks. The estimated false "
        "discovery rate at a threshold is the mean of those rates over the edges that reach it, with one "
        "false edge added over all the surrogate tables, and is never below the p-value of the permutation "
        "test."
    )


def _retained(edges: int, threshold: float) -> str:
    if not edges:
        return "No edge was retained."
    return (
        f"That retained {count(edges, 'edge')}, with a selection frequency of "
        f"{'at least ' if threshold < 1 else ''}{threshold:.3g}."
    )


def _marks(findings: Findings) -> str:
    arrowhead, cause, hidden = (rule.support for rule in findings.marks.rules)
    said = ["The simulations supported no learned arrowhead."]
    if arrowhead <= 1:
        said = [
            "An arrowhead was reported where the fitted network's equivalence class had it, and the share "
            f"of graphs with it exceeded that with the opposite one by at least {arrowhead:.0%} of those "
            "with the edge."
        ]
    if findings.marks.of_pags is not None:
        said.append(
            "It says that the variable at its tip is no cause of the other, as in a partial ancestral graph "
            f"{cite('zhang2008')}."
        )
    if findings.marks.of_pags is not None and cause <= 1:
        said.append(
            f"A cause was reported where, for {cause:.0%} of those graphs or more, the whole table showed a "
            "parent to act on the child only through it, or an experiment showed the child to respond."
        )
    if findings.marks.of_pags is not None and hidden <= 1:
        said.append(f"A hidden cause was reported where {hidden:.0%} or more had a collider at both ends.")
    return " ".join(said)
