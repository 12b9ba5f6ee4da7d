"""Which edges a picture of a network shows, and how: by their probabilities or by their weights."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bnvar import Assessment, Comparison, Ensemble, GroupComparison
from bnvar import _interface as core
from bnvar._display import count
from bnvar._interface import Edge, contents, edge_kinds, verdicts
from bnvar._layout import CLEAR, Kind, Layout, arrows, bends, place

THRESHOLD = 0.2
ARROWHEAD = f"An arrowhead means that at least {CLEAR:.0%} of the networks with the edge direct it that way."
_MOST_EDGES = 1_500


@dataclass(frozen=True)
class Placed:
    nodes: list[Hashable]
    layout: Layout

    @classmethod
    def of(cls, nodes: Sequence[Hashable], layout: Layout) -> Placed:
        """Those of the nodes that the layout shows."""
        return cls([nodes[i] for i in layout.shown], layout)

    @property
    def centres(self) -> dict[Hashable, list[float]]:
        return dict(zip(self.nodes, self.layout.centres.tolist(), strict=True))

    @property
    def positions(self) -> dict[Hashable, tuple[float, float]]:
        """As a figure takes them, with y running up."""
        return {v: (x, -y) for v, (x, y) in self.centres.items()}


@dataclass(frozen=True)
class Scene:
    """`edges` has a column for each field of `Edges` in scene.ts; its ends index `placed.nodes`.

    `key` says in print what the screen's legend and tooltips do.
    """

    placed: Placed
    edges: dict[str, np.ndarray]
    legend: dict[Kind, str]
    note: str
    key: str = ""
    groups: Mapping[Hashable, str] = dataclasses.field(default_factory=dict)  # of the nodes, to colour them
    rings: Mapping[Hashable, float] = dataclasses.field(default_factory=dict)  # how far each is filled

    @property
    def group_names(self) -> list[str]:
        return list(dict.fromkeys(self.groups.values()))

    @property
    def group_numbers(self) -> list[int]:
        """For each node on show, its group's place among the names, or −1."""
        return [self.group_names.index(self.groups[v]) if v in self.groups else -1 for v in self.placed.nodes]

    @property
    def mark_legend(self) -> list[str]:
        return core.wording.legend(self.edges["marks"]) if "marks" in self.edges else []

    def to_json(self) -> dict[str, Any]:
        """As `Scene` in scene.ts, but for the edges."""
        return {
            "layout": self.placed.layout.to_json(),
            "legend": [[int(kind), label] for kind, label in self.legend.items()],
            "groups": {"names": self.group_names, "of": self.group_numbers},
            "marks": self.mark_legend,
            "rings": [self.rings.get(node) for node in self.placed.nodes],
        }

    def pair(self, i: int) -> Edge:
        return self.placed.nodes[self.edges["source"][i]], self.placed.nodes[self.edges["target"][i]]


def edge_name(edge: Edge) -> str:
    return f"{edge[0]} – {edge[1]}"


def placed(ensemble: Ensemble) -> Placed:
    run = contents(ensemble)
    seen = np.flatnonzero(run.moments.counts)
    return Placed.of(ensemble.nodes, place(ensemble.nodes, *run.pairs.ends(seen), run.moments.p[seen]))


def positions(ensemble: Ensemble, edges: Iterable[Edge]) -> np.ndarray:
    """In W, of those that are in it."""
    found = contents(ensemble).pairs.locate(*contents(ensemble).pairs.parse("selection", edges).ends())
    return found[found >= 0]


def _edges_on_show(result: Any, threshold: float | None, replicate: int | None) -> tuple[Any, Any]:
    """Which pairs are edges of the network on show, and their arrows. An edge that is certain always is."""
    if replicate is not None:
        return core.replicate_edges(ensemble_of(result), replicate)
    p = contents(ensemble_of(result)).moments.p
    above = (p > (THRESHOLD if threshold is None else threshold)) | (p == 1)
    if isinstance(result, Ensemble):
        return above, arrows(contents(result).direction)
    found = verdicts(result)
    shown = edge_kinds.kinds(found) != Kind.UNTRUSTED if threshold is None else above
    return shown, core.arrow_of(found.marks)


def ensemble_of(result: Any) -> Any:
    return result.ensemble if isinstance(result, Assessment) else result


def network(
    result: Ensemble | Assessment,
    where: Placed,
    threshold: float | None = None,
    truth: Any = None,
    replicate: int | None = None,
    selection: Sequence[Edge] = (),
) -> Scene:
    """With no `threshold`, an assessment shows its trusted edges and stand-ins alone."""
    ensemble = ensemble_of(result)
    s, (present, arrow) = contents(ensemble).moments, _edges_on_show(result, threshold, replicate)
    lower, upper = core.wilson(s.counts, s.m)
    columns = {"value": s.p, "lower": lower, "upper": upper, "direction": contents(ensemble).direction}
    shown, seen, kind, legend = present, np.count_nonzero(s.counts), np.zeros(s.k, np.int8), {}
    key = core.marks_text(result) if isinstance(result, Assessment) else ARROWHEAD
    level = THRESHOLD if threshold is None else threshold
    rule = "are in every replicate" if level == 1 else f"are above the threshold of {level:g}"
    if isinstance(result, Assessment) and replicate is None:
        kind, found = edge_kinds.kinds(verdicts(result)), verdicts(result)
        columns |= {"q": found.q, "marks": found.marks * present, "separated": found.separated}
        rule = "are trusted or stand in for each other" if threshold is None else rule
        legend = edge_kinds.legend(kind[present])
    note = f"{np.count_nonzero(present):,} of the {count(seen, 'edge')} seen {rule}."
    if not seen:
        note = "No replicate has any edge. More rows, or a less strict score or test, may find some."
    if replicate is not None:
        key = "An arrowhead means that this replicate directs the edge that way."
        shown, kind[~present] = present | (s.p > 0.5), Kind.ABSENT
        legend = {Kind.ABSENT: "Usual, but not here"} if truth is None else {}
        note = f"Replicate {replicate} has {count(np.count_nonzero(present), 'edge')}, with its own arrows."
    if truth is not None:
        true = core.true_edges(ensemble, truth)
        shown, false, missed = present | true, present & ~true, true & ~present
        kind[false], kind[missed] = Kind.FALSE, Kind.MISSED
        assessed = isinstance(result, Assessment) and replicate is None
        legend = edge_kinds.legend(kind[present], ", true") if assessed else {}
        legend = legend or {Kind.PROBABLE: f"True ({(present & true).sum():,})"}
        legend |= {Kind.FALSE: f"False ({false.sum():,})", Kind.MISSED: f"Missed ({missed.sum():,})"}
    columns |= {"arrow": np.where(present, arrow, 0), "kind": kind}
    return _narrowed(Scene(where, columns, legend, note, key), ensemble, shown, selection)


def difference(
    comparison: Comparison, a: Any, b: Any, where: Placed, selection: Sequence[Edge] = ()
) -> Scene:
    """Edges whose probability clearly differs, over those that both learners usually find."""
    table, first = comparison.edge_differences(a, b), comparison[a]
    gap, lower, upper = (table[name].to_numpy() for name in ("difference", "lower", "upper"))
    clear = (np.abs(gap) >= 0.1) & (lower * upper > 0)
    kind = np.where(clear, np.where(gap > 0, Kind.MORE, Kind.FEWER), Kind.ABSENT)
    columns = {"value": gap, "lower": lower, "upper": upper, "direction": gap * np.nan, "kind": kind}
    names = {id(e): name for name, e in core.named(comparison)}
    legend = {
        Kind.MORE: f"More often in {names[id(first)]}",
        Kind.FEWER: f"More often in {names[id(comparison[b])]}",
        Kind.ABSENT: "Usual in both",
    }
    shown = clear | (table[["first", "second"]].to_numpy().mean(axis=1) > 0.5)
    note = f"The probabilities of {count(np.count_nonzero(clear), 'edge')} clearly differ by 0.1 or more."
    return _narrowed(Scene(where, columns | {"arrow": 0 * kind}, legend, note), first, shown, selection)


def _narrowed(scene: Scene, ensemble: Ensemble, shown: np.ndarray, selection: Sequence[Edge]) -> Scene:
    """From columns with an entry for each pair of W, to the edges that are shown or picked."""
    where, columns, note = scene.placed, scene.edges, scene.note
    pairs, picked = contents(ensemble).pairs, np.zeros(ensemble.k, bool)
    picked[positions(ensemble, selection)] = True
    numbers = np.full(pairs.n, -1)
    numbers[[pairs.numbers[node] for node in where.nodes]] = np.arange(len(where.nodes))
    at = np.flatnonzero(shown | picked)
    at = at[(numbers[np.array(pairs.ends(at))] >= 0).all(axis=0)]
    at = at[np.lexsort((np.abs(columns["value"][at]), picked[at]))]  # the strongest are drawn last, on top
    if len(where.nodes) < pairs.n:
        note += f" Only the {len(where.nodes):,} best joined of {pairs.n:,} nodes are drawn."
    if len(at) > _MOST_EDGES:
        at, note = at[-_MOST_EDGES:], f"{note} Only the {_MOST_EDGES:,} strongest edges are drawn."
    u, v = pairs.ends(at)
    edges = {"source": numbers[u], "target": numbers[v], "picked": picked[at]}
    edges["bend"] = bends(where.layout, numbers[u], numbers[v])
    edges |= {name: column[at] for name, column in columns.items()}
    return dataclasses.replace(scene, edges=edges, note=note)


def weighted(
    result: Ensemble | Assessment,
    threshold: float | None,
    data: Any = None,
    where: Placed | None = None,
    selection: Sequence[Edge] = (),
) -> Scene:
    found = core.weighed(result, threshold, data)
    edges, weights = found.edges, found.values
    nodes, (u, v), largest = edges.table.columns.labels, edges.ends, np.abs(weights).max(initial=0)
    where = where or Placed.of(nodes, place(nodes, u, v, core.pull(np.abs(weights))))
    style, legend = core.by_weight(weights, edges.signed, largest)
    columns = {"source": u, "target": v, "arrow": core.arrow_of(edges.graph.marks)} | style
    if isinstance(result, Assessment) and threshold is None and has_arrowheads(edges.graph.marks):
        columns["marks"] = edges.graph.marks
    return _among_drawn(Scene(where, columns, legend, "", _key(columns, largest)), len(nodes), selection)


def has_arrowheads(marks: np.ndarray) -> bool:
    """Without any, the circles at every end say nothing, and would only hide the weights."""
    return bool(((marks & 3 == core.ARROWHEAD) | (marks >> 2 == core.ARROWHEAD)).any())


def ringed(scene: Scene, nodes: Sequence[Hashable], predictability: np.ndarray) -> Scene:
    shares = {
        node: max(share, 0)
        for node, share in zip(nodes, predictability.tolist(), strict=True)
        if np.isfinite(share)
    }
    return dataclasses.replace(scene, rings=shares, key=f"{scene.key} A ring shows a node's predictability.")


def placed_groups(comparison: GroupComparison) -> Placed:
    return Placed.of(comparison.nodes, core.shared_layout(core.permuted(comparison)))


def groups(
    comparison: GroupComparison, where: Placed, selection: Sequence[Edge] = ()
) -> list[tuple[str, Scene]]:
    """The heading and scene of each group, and then of their difference."""
    every, observed, n = (
        core.panels(core.permuted(comparison)),
        core.permuted(comparison).observed,
        len(comparison.nodes),
    )
    keys = [_key(panel.edges, np.abs(observed.weights).max(initial=0)) for panel in every]
    keys[-1] = f"A difference is in colour if its adjusted p ≤ {core.LEVEL}."
    if observed.sizes.max() > 1.25 * observed.sizes.min():
        keys[-1] += " A larger group shows more edges for its size alone."
    return [
        (panel.heading, _among_drawn(Scene(where, panel.edges, panel.legend, "", key), n, selection))
        for panel, key in zip(every, keys, strict=True)
    ]


def _key(edges: dict[str, np.ndarray], largest: float) -> str:
    return width_key(largest) if len(edges["source"]) else "There is no edge."


def width_key(largest: float) -> str:
    return f"Width shows the size of a weight, up to {largest:.2f}."


def _among_drawn(scene: Scene, n: int, selection: Sequence[Edge]) -> Scene:
    """From the edges among all n nodes, to those that are drawn."""
    where, columns = scene.placed, scene.edges
    edges, wanted = core.drawn(where.layout, columns), set(map(frozenset, selection))
    ends = zip(edges["source"], edges["target"], strict=True)
    edges["picked"] = np.array([frozenset((where.nodes[u], where.nodes[v])) in wanted for u, v in ends], bool)
    note, k = "", len(edges["source"])
    if k < len(columns["source"]) or len(where.nodes) < n:
        note = f"Only the {k:,} strongest edges, among {len(where.nodes):,} nodes, are drawn."
    return dataclasses.replace(scene, edges=edges, note=note)
