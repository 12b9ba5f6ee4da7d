"""The paragraph on an assessment's methods."""

from __future__ import annotations

from bnvar._data import record
from bnvar._display import count
from bnvar._edges.contents import Contents
from bnvar._models.base import Model
from bnvar._results.findings import Findings, verdicts_of
from bnvar._results.wording import mark_errors, percent, set_aside
from bnvar._running.hiding import NODES_FOR_EACH, SHARES
from bnvar._running.settings import Settings
from bnvar._running.surrogate import simulated_cases
from bnvar._stats.calibration import ALLOWANCES, DOUBTFUL, POWER, Allowance
from bnvar._version import __version__
from bnvar.learners._base import Learner
from bnvar.learners._knowledge import Knowledge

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


def methods(
    contents: Contents, settings: Settings, findings: Findings, model: Model, finder: Learner, each: int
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
    noun, size = record.noun(settings._record), simulated_cases(table, hiding)
    sized = "the same size" if size == table.cases else f"{size:,} cases"
    sentences = [
        f"The network was estimated with bnvar {__version__} from {settings.rows:,} {noun} of "
        f"{contents.pairs.n:,} variables.",
        *record.sentences(settings._record),
        f"A graph was learned by {_named(learner)} from each of {len(contents.graphs):,} "
        f"{settings._scheme.noun} of {settings.sample_size:,} {noun} (seed {settings.seed}), and an edge's "
        "probability is the share of those graphs that hold it.",
        *([] if model.straight else [_CURVES]),
        *_knowledge(contents.knowledge),
        f"To calibrate these probabilities, {model.description} was fitted to the whole table by "
        f"{_named(finder)}. From it {calibration.tables:,} surrogate tables of "
        f"{sized}{record.shape(settings._record)} were simulated (seed {findings.seed}), and each was "
        f"resampled {each} times in the same way. Edges absent from {truth} "
        "counted as false.",
        *([_HIDDEN] if hiding else []),
        _estimated(ALLOWANCES[contents.source.columns.kind]),
        _retained(int(trusted), findings.threshold, percent(findings.fdr)),
        *(
            [_SEPARATING.format(count(separated, "probable edge") if separated else "no probable edge")]
            if hiding
            else []
        ),
        *([_marks(findings), *mark_errors(findings, verdicts)] if trusted else []),
        f"A permutation test against {len(noise.null_distribution):,} tables with shuffled columns gave "
        f"{noise.pvalue_text} for the hypothesis that no variable depends on another.",
        "The rates are estimates and not guarantees. They assume that the rows are independent except as "
        "stated, and that a network of that family describes the data. The marks assume too that there is no "
        f"feedback, {'and' if findings.marks.hidden_causes else 'no hidden common cause, and'} no selection "
        "of cases by the variables.",
    ]
    if findings.cautions:
        sentences.append(
            "The table showed signs of departing from that family, so the true rate may be higher."
        )
    return " ".join(sentences)


def _estimated(allowance: Allowance) -> str:
    margin = "" if allowance.margin == 1 else f"{allowance.margin:g} times "
    return (
        f"An edge of probability p was given a local false discovery rate: {margin}the share of false edges "
        "among the surrogates' edges of that probability (by isotonic regression), lowered in proportion if "
        f"the real table had clearly more edges between {DOUBTFUL[0]:g} and {DOUBTFUL[1]:g}. It was at least "
        f"{allowance.certain:g} + {allowance.scale:g}(1 − p)^{POWER:g}, which allows for weak edges that the "
        "fitted network lacks and was chosen on reference networks. The estimated false discovery rate at a "
        "threshold is the mean of those rates over the edges that reach it, with one false edge added over "
        "all the surrogate tables, and is never below the p-value of the permutation test."
    )


def _retained(edges: int, threshold: float, rate: str) -> str:
    if not edges:
        return f"No edge was retained at an estimated rate of {rate}."
    return (
        f"At an estimated rate of at most {rate}, {count(edges, 'edge')} with a probability of "
        f"{'at least ' if threshold < 1 else ''}{threshold:.3g} {'was' if edges == 1 else 'were'} retained."
    )


def _named(learner: Learner) -> str:
    """Its title and its call, less the knowledge, which has a sentence of its own."""
    if learner._holds_gil and not hasattr(learner, "required"):
        return repr(learner)
    knowledge = ("required", "forbidden", "tiers", "max_parents")
    own = {name: value for name, value in learner._options().items() if name not in knowledge}
    options = {name: getattr(learner, name) for name in ("score", "alpha") if hasattr(learner, name)} | own
    listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in options.items())
    title = learner.title[0].lower() + learner.title[1:] if learner.title[1:].islower() else learner.title
    return f"{title} ({listed})" if listed else title


def _knowledge(knowledge: Knowledge) -> list[str]:
    def pairs(arcs: tuple[int, ...]) -> int:
        return len({frozenset(divmod(arc, knowledge.n)) for arc in arcs})

    parts = []
    if knowledge.required:
        parts.append(f"{count(pairs(knowledge.required), 'required edge')}, not counted among the findings")
    if knowledge.forbidden:
        parts.append(f"arcs forbidden between {count(pairs(knowledge.forbidden), 'pair')}")
    if knowledge.tiers:
        parts.append(f"an order of {count(len(set(knowledge.tiers) - {-1}), 'tier')}")
    if knowledge.max_parents is not None:
        parts.append(f"at most {count(knowledge.cap, 'parent')} for each variable")
    if knowledge.past:
        parts.append(f"no parents for the {count(len(knowledge.past), 'variable')} of the past")
    if knowledge.continuous:
        parts.append("no continuous parent of a discrete variable")
    return [f"The search was constrained: {'; '.join(parts)}."] if parts else []


def _marks(findings: Findings) -> str:
    arrowhead, cause, hidden = (rule.support for rule in findings.marks.rules)
    said = ["The simulations supported no learned arrowhead."]
    if arrowhead <= 1:
        said = [
            "An arrowhead was reported where the fitted network's CPDAG had it, and the share of graphs "
            f"with it exceeded that with the opposite one by at least {arrowhead:.0%} of those with the edge."
        ]
    if findings.marks.of_pags is not None:
        said.append(
            "It says that the variable at its tip is no cause of the other, as in a partial ancestral graph."
        )
    if findings.marks.of_pags is not None and cause <= 1:
        said.append(
            f"A cause was reported where, for {cause:.0%} of those graphs or more, the whole table showed a "
            "parent to act on the child only through it, or an experiment showed the child to respond."
        )
    if findings.marks.of_pags is not None and hidden <= 1:
        said.append(f"A hidden cause was reported where {hidden:.0%} or more had a collider at both ends.")
    return " ".join(said)
