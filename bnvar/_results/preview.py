"""The part of a file that JupyterLab shows without a kernel."""

from __future__ import annotations

from typing import Any

import numpy as np

from bnvar._display import figure, span
from bnvar._edges.contents import Contents
from bnvar._graphs import arrow_of
from bnvar._layout import Layout, arrows, bends, place
from bnvar._results import edge_kinds, wording
from bnvar._results.findings import Findings, Verdicts
from bnvar._results.variability import headline
from bnvar._stats import intervals

_MOST_EDGES = 2_000
_LARGEST_SIGMA = 2_000  # the interval on the total variance needs the smaller side of Σ, dense


def preview(named: list[tuple[str, Contents]], *, polish: bool) -> dict[str, Any]:
    nodes, layout = _placed(named[-1][1], polish)
    return {
        "format": 1,
        "layout": layout.to_json(),
        "ensembles": [_shown(e, name, nodes, layout) for name, e in named],
    }


def assessed_preview(ensemble: Contents, findings: Findings, verdicts: Verdicts) -> dict[str, Any]:
    """`steps` has what the dashboard says at each hundredth of the threshold."""
    nodes, layout = _placed(ensemble, polish=True)
    kind, p = edge_kinds.kinds(verdicts), ensemble.moments.p
    said = {"marks": verdicts.marks, "separated": verdicts.separated * 1, "q": verdicts.q}
    shown = _shown(ensemble, "Assessment", nodes, layout, kind=kind, arrow=arrow_of(verdicts.marks), **said)
    shown |= {
        "headline": wording.headline(findings, verdicts),
        "sentences": [*wording.details(ensemble, findings, verdicts), *findings.cautions],
        "marks": wording.legend(verdicts.marks),
        "steps": [
            {
                "legend": list(edge_kinds.legend(kind[(p > threshold) | (p == 1)]).items()),
                "share": edge_kinds.false_share_text(findings, threshold),
            }
            for threshold in np.arange(101) / 100
        ],
    }
    return {"format": 1, "layout": layout.to_json(), "ensembles": [shown]}


def _placed(ensemble: Contents, polish: bool) -> tuple[list[Any], Layout]:
    seen, pairs = np.flatnonzero(ensemble.moments.counts), ensemble.pairs
    layout = place(pairs.nodes, *pairs.ends(seen), ensemble.moments.p[seen], polish=polish)
    return [pairs.nodes[i] for i in layout.shown], layout


def quick(ensemble: Contents) -> bool:
    """Whether its measures are."""
    return min(ensemble.moments.m, len(ensemble.moments.varying)) <= _LARGEST_SIGMA


def facts(ensemble: Contents) -> list[tuple[str, str]]:
    """Only what needs no eigenvalues, since a checkpoint is written often."""
    s, settings = ensemble.moments, ensemble.settings
    rows = [("Replicates", f"{s.m:,}")]
    if settings is not None:
        table = f" (the table has {settings.rows:,})" if settings.rows else ""
        rows += [
            ("Learner", settings.learner_label),
            ("Resampling", settings.resampling),
            ("Sample size", f"{settings.sample_size:,}{table}"),
            ("Seed", str(settings.seed)),
        ]
    error = (
        f" (95% Monte Carlo interval {span(intervals.on_trace(s))})" if s.m > 1 and quick(ensemble) else ""
    )
    return [
        *rows,
        ("Nodes", f"{len(ensemble.pairs.nodes):,}"),
        ("Pairs", f"{s.k:,}: {np.count_nonzero(s.counts):,} seen, {len(s.varying):,} varying"),
        ("Mean number of edges", figure(s.x.nnz / s.m)),
        ("Total variance", f"{figure(s.trace)}{error}"),
        ("Normalized total variance", figure(4 * s.trace / s.k)),
    ]


def _shown(
    ensemble: Contents, label: str, nodes: list[Any], layout: Layout, **more: np.ndarray
) -> dict[str, Any]:
    """`more` are further columns of the edges, in the order of W."""
    s, numbers = ensemble.moments, np.full(len(ensemble.pairs.nodes), -1)
    numbers[[ensemble.pairs.numbers[node] for node in nodes]] = np.arange(len(nodes))
    seen = np.flatnonzero(s.counts)
    top = seen[(numbers[np.array(ensemble.pairs.ends(seen))] >= 0).all(axis=0)]
    top = top[np.argsort(-s.counts[top], kind="stable")[:_MOST_EDGES]]
    (u, v), direction = ensemble.pairs.ends(top), ensemble.direction[top]
    lower, upper = intervals.wilson(s.counts[top], s.m)
    edges = {"source": numbers[u], "target": numbers[v], "value": s.p[top], "lower": lower, "upper": upper}
    edges |= {
        "direction": direction,
        "arrow": arrows(direction),
        "bend": bends(layout, numbers[u], numbers[v]),
        **{name: column[top] for name, column in more.items()},
    }
    summary = facts(ensemble)
    if len(top) < len(seen):
        summary.append(("Shown", f"{len(top):,} of the edges, among {len(nodes):,} nodes"))
    return {
        "label": label,
        "headline": headline(s.m, 2 * s.trace, s.x.nnz / s.m, ensemble.mean_reversed),
        "summary": summary + [("Warning", note) for note in ensemble.notes],
        "edges": {name: column.round(6).tolist() for name, column in edges.items()},
    }
