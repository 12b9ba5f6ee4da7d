"""The words that say which settings made a picture."""

from __future__ import annotations

from collections.abc import Iterable

from bnvar._results.assessment import Assessment
from bnvar._results.comparison import Comparison, members
from bnvar._results.edge_sample import contents
from bnvar._results.ensemble import Ensemble
from bnvar._results.group_words import origin
from bnvar._results.groups import GroupComparison, permuted
from bnvar._results.wording import MEANING

_MOST_LISTED = 12


def caption(result: Ensemble | Assessment | Comparison | GroupComparison) -> list[str]:
    """A line for each learner: its replicates, sizes and seed, and the knowledge that it was given."""
    if isinstance(result, GroupComparison):
        return [origin(permuted(result))]
    if isinstance(result, Assessment):
        return [*caption(result.ensemble), f"Assessed with seed {result.seed}. {MEANING}"]
    if isinstance(result, Ensemble):
        return [" ".join([f"From {contents(result).origin}.", *knowledge(result)])]
    lines = []
    for label in result.labels:
        own = [ensemble for (name, _), ensemble in members(result).items() if name == label]
        sizes = ", ".join(f"{e.settings.sample_size:,}" for e in own[:-1] if e.settings)
        name = "" if own[-1].settings and own[-1].settings.learner_label == label else f"{label}: "
        also = f"; also at {sizes} rows" * bool(sizes)
        lines.append(" ".join([f"{name}{contents(own[-1]).origin}{also}.", *knowledge(own[-1])]))
    return lines


def knowledge(ensemble: Ensemble) -> list[str]:
    """A sentence each for the required arcs, the forbidden arcs and the tiers, where there are any."""
    known, nodes = contents(ensemble).knowledge, ensemble.nodes
    sentences = []
    for name, codes in (("Required", known.required), ("Forbidden", known.forbidden)):
        arcs = dict.fromkeys(divmod(code, len(nodes)) for code in codes)
        names = [
            f"{nodes[u]} {'–' if (v, u) in arcs else '→'} {nodes[v]}"
            for u, v in arcs
            if u < v or (v, u) not in arcs
        ]
        sentences += [f"{name}: {_listed(names)}."] * bool(names)
    tiers = [
        _listed(str(node) for node, own in zip(nodes, known.tiers, strict=True) if own == tier)
        for tier in sorted(set(known.tiers) - {-1})
    ]
    return sentences + [f"Tiers, the earliest first: {' | '.join(tiers)}."] * bool(tiers)


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - _MOST_LISTED
    return ", ".join(every[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)
