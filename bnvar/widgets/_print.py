"""The network's choices for a figure in print: what its edges show, and its nodes' colours and rows."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import ipywidgets as w

from bnvar import Assessment
from bnvar._interface import as_tiers, communities_alone, contents
from bnvar.learners import GraphicalLasso
from bnvar.plot import _arranging
from bnvar.plot._captions import tiers_of
from bnvar.plot._palette import SERIES
from bnvar.plot._scenes import Placed, Scene
from bnvar.widgets import _parts
from bnvar.widgets._state import State

_NONE, _OWN, _COMMUNITY = "Nothing", "Your groups", "Community"


class PrintChoices:
    """The controls, and what they do to a scene. The view acts on their changes."""

    def __init__(self, state: State, node_groups: Any, tiers: Any) -> None:
        self._state = state
        self._given_groups, self._given_tiers = node_groups, as_tiers(() if tiers is None else tiers)
        self._assigned: dict[Hashable, str] = {}  # on the screen. An empty name takes a node out of its group
        self._communities: tuple[Any, dict[Hashable, str]] = None, {}  # the last found, and what they are of
        if state.ensemble is not None:
            named = [node for tier in self._given_tiers for node in tier]
            _arranging.require_nodes("tiers", named, state.ensemble.nodes)
            self._own_groups({})
        self.in_rows: Placed | None = None  # the layout, while it is the one that was put in rows
        self.edges = w.Dropdown(options=[("Probability", False)], description="Edges by")
        self.colours = w.Dropdown(options=[_NONE if node_groups is None else _OWN], description="Colour by")
        self.rows = w.Checkbox(tiers is not None, description="Tiers as rows", indent=False)
        self.hide = w.Checkbox(False, description="Hide isolated", indent=False)
        self.width = w.BoundedFloatText(17, min=4, max=120, step=0.5, description="Width, cm")
        self.nodes = w.SelectMultiple(description="Put", rows=5)
        self.group = w.Text(description="in the group", placeholder="none")

    @property
    def assigning(self) -> bool:
        return self.colours.value == _OWN

    def assign(self) -> None:
        """The nodes that are selected, to the group that is typed."""
        if not self.nodes.value:
            raise ValueError("Select the group's nodes in the list first. Ctrl or Shift selects several.")
        more = {self._state.ensemble.nodes[i]: self.group.value.strip() for i in self.nodes.value}
        self._own_groups(more)  # which refuses too many
        self._assigned |= more
        self.nodes.value = ()

    @property
    def weighted(self) -> bool:
        return self.edges.value

    @property
    def threshold(self) -> float | None:
        """For the weights and the exports. An assessment and a lasso have a network of their own."""
        settings = self._state.ensemble.settings
        lasso = settings and isinstance(settings.learner, GraphicalLasso)
        if lasso or isinstance(self._state.shown, Assessment):
            return None
        return min(self._state.threshold, 1 - 1e-9)  # an edge that is certain is always shown

    @property
    def network(self) -> str:
        """What that threshold leaves, in words."""
        if self.threshold is not None:
            return f"The edges above {self.threshold:.2f}"
        return "The trusted network" if isinstance(self._state.shown, Assessment) else "The lasso's network"

    def offer(self) -> None:
        """The choices that this ensemble allows."""
        source = contents(self._state.ensemble).source
        weighable = source is not None and source.table is not None
        edges = [("Probability", False)]
        if weighable:
            edges.append(("Weight and sign", True))
        _parts.offer(self.edges, edges, self.edges.value and weighable)
        ways = [_NONE, *self._groupings(), *([_COMMUNITY] if weighable else []), _OWN]
        chosen = self.colours.value if self.colours.value in ways else _NONE
        _parts.offer(self.colours, [(way, way) for way in ways], chosen)
        _parts.show(self.rows, self._tiers())
        nodes = tuple((str(node), i) for i, node in enumerate(self._state.ensemble.nodes))
        if self.assigning and tuple(self.nodes.options) != nodes:
            self.nodes.options = nodes

    def applied(self, scene: Scene) -> Scene:
        state = self._state
        if self.rows.value and (tiers := self._tiers()) and state.places is not self.in_rows:
            state.places = self.in_rows = _arranging.in_rows(scene, tiers)
            scene = _arranging.placed_anew(scene, self.in_rows)
        scene = _arranging.without_isolated(scene) if self.hide.value else scene
        return dataclasses.replace(scene, groups=self.groups)

    @property
    def groups(self) -> dict[Hashable, str]:
        if self.colours.value == _COMMUNITY:
            if (network := (self._state.shown, self.threshold)) != self._communities[0]:
                self._communities = network, _arranging.as_communities(communities_alone(*network))
            return self._communities[1]
        return self._own_groups({}) if self.assigning else self._groupings().get(self.colours.value, {})

    def _own_groups(self, more: dict[Hashable, str]) -> dict[Hashable, str]:
        nodes = self._state.ensemble.nodes
        given = {} if self._given_groups is None else _arranging.as_groups(self._given_groups, nodes)
        every = {v: name for v, name in (given | self._assigned | more).items() if name and v in nodes}
        return _arranging.as_groups(every, nodes) if every else {}

    def _tiers(self) -> Sequence[Sequence[Hashable]]:
        return self._given_tiers or tiers_of(self._state.ensemble)

    def _groupings(self) -> dict[str, dict[Hashable, str]]:
        """Those that tell some nodes apart, and that there are colours enough for."""
        nodes = self._state.ensemble.nodes
        stems = {node: re.split(r"(?<=.)[\d\W_]", str(node))[0] for node in nodes}  # A1, A2; sleep_1, sleep_2
        shared = Counter(stems.values())
        found = {
            "Start of name": {node: stem for node, stem in stems.items() if 1 < shared[stem] < len(nodes)},
            "Tier": {node: f"Tier {t}" for t, tier in enumerate(self._tiers(), 1) for node in tier},
        }
        return {way: groups for way, groups in found.items() if 0 < len(set(groups.values())) <= len(SERIES)}
