"""The groups' networks and their difference, edge by edge: for figures, views and the preview in a file."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bnvar._display import count, figure, p_text
from bnvar._layout import Kind, Layout, place
from bnvar._results import group_words
from bnvar._weights.line_styles import by_weight, drawn, pull
from bnvar._weights.permuted import LEVEL, Permuted


class Panel(NamedTuple):
    """`edges` has the columns that `drawn` takes."""

    heading: str
    edges: dict[str, np.ndarray]
    legend: dict[Kind, str]


def panels(permuted: Permuted) -> list[Panel]:
    """One for each group, and one for the difference. All their widths are on one scale.

    None has arrowheads: the test is of weights, and nothing vouches for the directions of a single network.
    """
    design, seen = permuted.design, permuted.observed
    u, v = np.divmod(seen.pairs, len(design.nodes))
    ends, largest, found = {"source": u, "target": v}, np.abs(seen.weights).max(initial=0), []
    for group, rows, weights, marks in zip(design.groups, seen.sizes, seen.weights, seen.marks, strict=True):
        own = marks > 0
        style, legend = by_weight(weights[own], permuted.observed.signed[own], largest)
        edges = {name: column[own] for name, column in ends.items()} | style
        heading = f"{design.by}: {group} ({count(rows, 'row')})"
        found.append(Panel(heading, edges | {"arrow": np.zeros(own.sum(), int)}, legend))
    gap, clear = permuted.differences, permuted.adjusted <= LEVEL
    kind = np.where(clear, np.where(gap > 0, Kind.MORE, Kind.FEWER), Kind.ABSENT)
    width = np.where(clear, by_weight(gap, clear, largest)[0]["width"].clip(1.5, 8), 1.0)
    words = {Kind.MORE: "Differs", Kind.ABSENT: "No difference shown"}
    if len(design.groups) == 2:
        words |= {Kind.MORE: f"Higher in {design.groups[1]}", Kind.FEWER: f"Higher in {design.groups[0]}"}
    edges = {"value": gap, "width": width, "kind": kind, "arrow": 0 * kind, "adjusted": permuted.adjusted}
    heading = f"Difference ({p_text(permuted.pvalue, len(permuted.null))})"
    return [*found, Panel(heading, ends | edges, {k: words[k] for k in sorted(words) if k in kind})]


def shared_layout(permuted: Permuted, *, polish: bool = True) -> Layout:
    nodes, seen = permuted.design.nodes, permuted.observed
    size = np.abs(seen.weights).mean(axis=0)
    return place(nodes, *np.divmod(seen.pairs, len(nodes)), pull(size), polish=polish)


def preview(permuted: Permuted, *, polish: bool) -> dict[str, Any]:
    design, seen, layout = permuted.design, permuted.observed, shared_layout(permuted, polish=polish)
    strengths = ", ".join(map(figure, seen.strengths))
    summary = [
        ("Groups", group_words.sizes(permuted)),
        ("Global strength", f"{strengths} ({p_text(permuted.strength_pvalue, len(permuted.null))})"),
        ("Learner", design.learner["label"]),
        ("Permutations", f"{len(permuted.null):,}"),
        ("Seed", str(design.seed)),
        *(("Warning", note) for note in design.notes),
    ]
    shown = [
        {
            "label": panel.heading,
            "headline": group_words.verdict(permuted),
            "summary": summary,
            "legend": [[int(kind), words] for kind, words in panel.legend.items()],
            "edges": {name: column.round(6).tolist() for name, column in drawn(layout, panel.edges).items()},
        }
        for panel in panels(permuted)
    ]
    return {"format": 1, "layout": layout.to_json(), "ensembles": shown}
