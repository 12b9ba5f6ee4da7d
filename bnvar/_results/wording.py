"""What an assessment says, in a few plain sentences."""

from __future__ import annotations

import numpy as np

from bnvar._data.record import choices
from bnvar._display import count
from bnvar._edges.contents import Contents
from bnvar._errors import joined
from bnvar._graphs import BACKWARD, BOTH_WAYS, FORWARD, HEADED, OPEN, SYMBOLS, UNDIRECTED, arrow_of, mirrored
from bnvar._results.findings import Findings, Verdicts
from bnvar.learners import OrderSearch

MEANING = (
    "A trusted edge is a dependence that no other columns explain, and only its marks speak of causes. The "
    "error rates are estimates from simulation, not guarantees."
)
GLYPHS = {"-->": "→", "o->": "○→", "<->": "↔", "o-o": "○–○", "---": "–"}
_MEANINGS = {
    FORWARD: "A causes B",
    HEADED: "B does not cause A",
    BOTH_WAYS: "a hidden cause drives both",
    OPEN: "cause unknown",
    UNDIRECTED: "direction unknown",
}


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
        return [
            *_stand_ins(contents, verdicts),
            *_separated(contents, findings, verdicts),
            _advice(contents, findings),
            *chosen,
        ]
    threshold = findings.threshold
    least = "all" if threshold == 1 else f"at least {int(100 * threshold + 1e-9)}% of the"
    return [
        f"Each is in {least} {len(contents.graphs):,} replicates. {findings.noise.conclusion}",
        *_stand_ins(contents, verdicts),
        *_separated(contents, findings, verdicts),
        marks(contents, findings, verdicts),
        *mark_errors(findings, verdicts),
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


def set_aside(contents: Contents, findings: Findings, verdicts: Verdicts) -> np.ndarray:
    """The positions of the probable edges that are separated."""
    return np.flatnonzero(verdicts.separated & (contents.moments.p >= min(findings.threshold, 0.8)))


def _separated(contents: Contents, findings: Findings, verdicts: Verdicts) -> list[str]:
    if not (edges := contents.pairs.edges(set_aside(contents, findings, verdicts))):
        return []
    which = (
        "The probable edge {} – {} is"
        if len(edges) == 1
        else f"{len(edges):,} probable edges, such as {{}} – {{}}, are"
    )
    return [
        f"{which.format(*edges[0])} not trusted: in the whole table, the ends are independent given fewer "
        "columns."
    ]


def legend(marks: np.ndarray, *, plain: bool = False) -> list[str]:
    """For edges with these marks: as they are drawn, or else as they are typed."""
    present = {*np.unique(marks).tolist(), *mirrored(np.unique(marks)).tolist()}
    listed = [(SYMBOLS[mark], words) for mark, words in _MEANINGS.items() if mark in present]
    return [f"A {symbol if plain else GLYPHS[symbol]} B: {words}" for symbol, words in listed]


def marks(contents: Contents, findings: Findings, verdicts: Verdicts) -> str:
    """What the marks say of causes."""
    at = np.flatnonzero(verdicts.trusted)
    own, given = verdicts.marks[at], arrow_of(findings.marks.given(contents.subset(at))) != 0
    headed, causes = arrow_of(own) != 0, np.isin(own, [FORWARD, BACKWARD])
    knowledge = (
        f" The direction of {count(given.sum(), 'edge')} was given, not learned." if given.any() else ""
    )
    learned = count((headed & ~given).sum(), "edge") if (headed & ~given).any() else "no edge"
    if not findings.marks.hidden_causes:
        return f"If there are no hidden causes, the table supports the direction of {learned}.{knowledge}"
    said = f"Allowing for hidden causes, the table supports the direction of {learned}.{knowledge}"
    shown, confounded = (causes & ~verdicts.required[at]).sum(), (own == BOTH_WAYS).sum()
    said += f" It shows {count(shown, 'edge') if shown else 'no edge'} to be causal"
    return said + (f", and a hidden cause behind {confounded:,}." if confounded else ".")


def mark_errors(findings: Findings, verdicts: Verdicts) -> list[str]:
    """Of the kinds of mark that are drawn."""
    causes = np.isin(verdicts.marks, [FORWARD, BACKWARD]) & findings.marks.hidden_causes
    drawn = {
        "arrowheads": arrow_of(verdicts.marks).any(),
        "causes": causes.any(),
        "hidden causes": (verdicts.marks == BOTH_WAYS).any(),
    }
    rates = [
        f"{rule.wrong:,} of {rule.made:,} such {name}"
        for (name, present), rule in zip(drawn.items(), findings.marks.rules, strict=True)
        if present and rule.made and rule.support <= 1
    ]
    lacking = " that lack some common causes" if findings.marks.of_pags is not None else ""
    return [f"On surrogate tables{lacking}, {joined(rates)} were wrong."] if rates else []
