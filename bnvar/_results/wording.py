"""What an assessment says, in a few plain sentences."""

from __future__ import annotations

import numpy as np

from bnvar._data.record import choices
from bnvar._display import count
from bnvar._edges.contents import Contents
from bnvar._results.findings import Findings, Verdicts
from bnvar._stats.arrowheads import AT_WORST, WRONG_ONE_IN
from bnvar.learners import OrderSearch

MEANING = (
    "A trusted edge is a dependence that no other column explains. It need not be a cause: something that "
    "was not measured can drive both ends. The false discovery rate is an estimate from simulation, not a "
    "guarantee."
)


def percent(share: float) -> str:
    """
    >>> percent(0.05), percent(0.0004), percent(0.025)
    ('5%', '0.04%', '2.5%')
    """
    return "100%" if share >= 0.995 else f"{100 * share:.2g}%"


def headline(findings: Findings, verdicts: Verdicts) -> str:
    found, required = int((verdicts.trusted & ~verdicts.required).sum()), int(verdicts.required.sum())
    besides = f" besides the {required:,} that you required" if required else ""
    if found:
        return (
            f"{count(found, 'edge')} can be trusted{besides}, at an estimated false discovery rate of "
            f"at most {percent(findings.fdr)}."
        )
    if findings.noise.pvalue > 0.05:
        return f"{findings.noise.conclusion} No edge{besides} can be trusted."
    return (
        f"The table has more structure than noise ({findings.noise.pvalue_text}), but no single "
        f"edge{besides} can be trusted at a false discovery rate of {percent(findings.fdr)}."
    )


def details(contents: Contents, findings: Findings, verdicts: Verdicts) -> list[str]:
    chosen = choices(contents.settings._record if contents.settings else None)
    if getattr(contents.settings and contents.settings.learner, "score", None) == "additive":
        chosen = [*chosen, "Relations were allowed to be curved."]
    if not (verdicts.trusted & ~verdicts.required).any():
        return [*_stand_ins(contents, verdicts), _advice(contents, findings), *chosen]
    threshold = findings.threshold
    least = "all" if threshold == 1 else f"at least {int(100 * threshold + 1e-9)}% of the"
    return [
        f"Each is in {least} {len(contents.graphs):,} replicates. {findings.noise.conclusion}",
        *_stand_ins(contents, verdicts),
        arrowheads(contents, findings, verdicts),
        findings.replication.headline,
        *chosen,
        MEANING,
    ]


def _advice(contents: Contents, findings: Findings) -> str:
    """Where no edge is trusted."""
    if findings.noise.pvalue > findings.fdr:
        return "That does not show that the columns are independent: more rows may reveal weaker edges."
    best, settings = findings.false_share(findings.calibration.found).min(initial=1), contents.settings
    said = f"Even among the most probable edges, an estimated {percent(best)} are false. " if best < 1 else ""
    if settings and isinstance(settings.learner, OrderSearch) and settings.resampling == "halves":
        return f"{said}More rows may show which edges are real."
    return f"{said}A learner can be steady and wrong: the search over orders, on halves, usually does better."


def _stand_ins(contents: Contents, verdicts: Verdicts) -> list[str]:
    if not (sets := verdicts.stand_ins):
        return []
    example = " or ".join(f"{u} – {v}" for u, v in contents.pairs.edges(sets[0]))
    if len(sets) == 1:
        return [f"One of the edges {example} is well supported, but the table cannot tell which."]
    return [
        f"In {len(sets):,} sets of edges, such as {example}, one is well supported but the table cannot tell "
        "which."
    ]


def arrowheads(contents: Contents, findings: Findings, verdicts: Verdicts) -> str:
    """What the arrowheads mean, and how often such ones are wrong."""
    known = contents.subset(np.flatnonzero(verdicts.arrow)).oriented_by_knowledge
    given, learned = int(known.sum()), int((~known).sum())
    knowledge = f" The direction of {count(given, 'edge')} was given, not learned." if given else ""
    if not learned:
        return f"The table supports the direction of no edge.{knowledge}"
    return (
        f"The table supports the direction of {count(learned, 'edge')}: at least "
        f"{findings.arrowheads.agreement:.0%} of the replicates agree on it. On reference networks, about 1 "
        f"in {WRONG_ONE_IN} such arrowheads was wrong ({AT_WORST} on the worst).{knowledge}"
    )
