"""The network of edge probabilities, and its choices for a figure in print."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from bnvar import Assessment
from bnvar._checks import whole
from bnvar._display import as_csv, count
from bnvar._interface import Edge, contents, fdr_text
from bnvar._page import named_weights
from bnvar.plot import _arranging, _paper, _scenes
from bnvar.plot._captions import knowledge
from bnvar.plot._figures import Panel, compose
from bnvar.plot._networks import draw_network, room
from bnvar.plot._scenes import Placed, Scene, edge_name
from bnvar.widgets import _exports, _parts, _stored
from bnvar.widgets._knowledge import PickedEdge
from bnvar.widgets._parts import Scripted
from bnvar.widgets._print import PrintChoices
from bnvar.widgets._relation import PickedRelation
from bnvar.widgets._state import State
from bnvar.widgets._view import View

_BY_WEIGHT = "Thick edges are strong in the whole table. Hover, click or drag."
_FORMATS = {
    "png": "The network, PNG, at 600 dots an inch",
    "svg": "The network, SVG, as vectors",
    "pdf": "The network, PDF, as vectors",
}
_EXPORTS = {"dot": "DOT", "dagitty": "dagitty", "bif": "BIF", "modelstring": "bnlearn", "graphml": "GraphML"}


class NetworkPicture(Scripted):
    """A scene, whose edges are picked into the state and whose nodes are dragged in its layout."""

    def __init__(self, state: State) -> None:
        super().__init__("network")
        self._shared = state
        self.scene: Scene | None = None
        self.on_msg(lambda _widget, message, _buffers: self._heard(message))

    def show(self, scene: Scene, home: Placed | None = None) -> None:
        """`home` is the layout to drag nodes in, if the scene has only a part of it."""
        self.scene, self._home = scene, home or scene.placed
        self.draw(scene.edges, **scene.to_json())

    def _heard(self, message: dict[str, Any]) -> None:
        with self._shared.lock:
            assert self.scene is not None
            placed = self.scene.placed
            if "move" in message:
                moved = self._home.nodes.index(placed.nodes[message["move"]])
                self._home.layout.centres[moved] = message["x"], message["y"]
                self._shared.layouts += 1
            else:
                ends: Any = tuple(placed.nodes[int(i)] for i in message["pick"])
                self._shared.pick([ends] if ends else [], message["adding"])


class Network(View):
    """Edges by probability or by weight, one replicate, or the edges against the `truth`.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    threshold : float, optional
        Show the edges whose probability is above this; 0.2 at first.
    truth : graph or list of arcs, optional
        The true network, to mark false and missed edges.
    node_groups, tiers : optional
        As in `bnvar.plot.network`. They are among the choices under "For print".
    """

    _title = "Network"
    _guide = "Thick edges come back in most resamples. Hover, click or drag."
    _follows = ("ensemble", "assessment", "selection", "threshold", "truth", "replicate", "layouts")
    _panel_size = (7.5, 5)

    def __init__(
        self,
        source: Any = None,
        *,
        threshold: float | None = None,
        truth: Any = None,
        node_groups: Any = None,
        tiers: Any = None,
    ) -> None:
        super().__init__(source)
        state = self.state
        if threshold is not None:
            state.threshold = threshold
        if truth is not None:
            if state.ensemble is not None:
                contents(state.ensemble).pairs.truth(truth)
            state.truth = truth
        self._picture, self._note = NetworkPicture(state), w.HTML()
        self._share = _parts.classed(w.HTML(), "share")
        self._level = w.FloatSlider(state.threshold, min=0, max=1, step=0.01, description="Threshold")
        self._number = w.IntSlider(0, max=0, description="Replicate")
        self._single = w.Checkbox(False, description="One replicate", indent=False)
        marked = truth is not None or (source is state and state.marks_truth)
        self._overlay = w.Checkbox(marked, description="Truth", indent=False)
        self._when(self._level, partial(setattr, state, "threshold"))
        self._when(self._number, partial(setattr, state, "replicate"))
        self._when(self._single, lambda on: setattr(state, "replicate", self._number.value if on else None))
        arrange = self._button("Arrange", state.rearrange, "Place the nodes afresh, for the edges now found")
        self._print = PrintChoices(state, node_groups, tiers)
        row = self._print_row()
        unfold = w.ToggleButton(description="For print", tooltip="Weights, colours, rows and size")
        self._when(unfold, partial(_parts.show, row))
        shown = [self._level, self._share, self._number, self._single, self._when(self._overlay)]
        self.hooks.files["graphml"] = self._graphml
        self._relation = PickedRelation(state)
        picked = PickedEdge(state), self._relation
        self._build(
            _parts.tools(*shown, _parts.tight(arrange, unfold)), row, self._picture, self._note, *picked
        )

    def _print_row(self) -> w.VBox:
        choices = self._print
        for control in (choices.edges, choices.colours, choices.hide):
            self._when(control)
        self._when(choices.rows, self._set_rows)
        figures = [
            self._button(f"Figure ({kind.upper()})", partial(self._save_figure, kind), tooltip)
            for kind, tooltip in _FORMATS.items()
        ]
        self._of_weights = [
            self._button("Intervals (PDF)", self._save_plot, "The weights, with 95% confidence intervals"),
            self._button("Weights (CSV)", self._save_weights, "The same, as a table"),
        ]
        menus = _parts.tools(choices.edges, choices.colours, choices.rows, choices.hide)
        assign = self._button("Assign", self._assign, "Colour the selected nodes as this group")
        self._assigning = _parts.tools(choices.nodes, choices.group, assign)
        self._exports = [self._button(name, partial(self._export, kind)) for kind, name in _EXPORTS.items()]
        self._network_name = w.HTML()
        files = _parts.toolbar(self._network_name, *self._exports)
        self._exported = w.HTML()
        saving = _parts.toolbar(choices.width, *figures, *self._of_weights)
        row = _parts.stacked(menus, self._assigning, saving, files, self._exported)
        _parts.show(row, False)
        return _parts.classed(row, "print")

    def _assign(self) -> None:
        self._print.assign()
        self._refresh()

    def _set_rows(self, on: bool) -> None:
        self._print.in_rows = None
        self._refresh() if on else self.state.rearrange()

    @property
    def replicate(self) -> int | None:
        """The number of the single replicate on show, if any."""
        return self.state.replicate

    @replicate.setter
    def replicate(self, b: int | None) -> None:
        last = len(self.state.ensemble or ()) - 1
        self.state.replicate = None if b is None else whole("replicate", b, least=0, most=last)

    @property
    def positions(self) -> dict[Hashable, tuple[float, float]]:
        """Each node's (x, y), also after dragging, as `bnvar.plot` takes them. It can be set."""
        with self.state.lock:
            return self.state.placed().positions

    @positions.setter
    def positions(self, positions: Any) -> None:
        with self.state.lock, self._quietly():
            self.state.places = _arranging.at_positions(self.state.placed(), positions)
            self._print.rows.value = False
        self.state.layouts += 1

    @property
    def node_groups(self) -> dict[Hashable, str]:
        """Each node's group, as they are coloured under "For print"."""
        return self._print.groups

    def _scene(self, selection: Sequence[Edge]) -> Scene:
        state, where = self.state, self.state.placed()
        if self._print.weighted:
            scene = _scenes.weighted(state.shown, self._print.threshold, None, where, selection)
        else:
            scene = _scenes.network(
                state.shown, where, state.threshold, self._truth, state.replicate, selection
            )
        return self._print.applied(scene)

    @property
    def _truth(self) -> Any:
        return self.state.truth if self._overlay.value else None

    def _data(self) -> dict[str, Any]:
        state = self.state
        every = self._print.applied(_scenes.network(state.shown, state.placed(), 0, self._truth))
        networks = [_stored.sliding(state, every, self._truth)]
        if self._print.weighted or state.replicate is not None:
            label = "By weight" if self._print.weighted else f"Replicate {state.replicate}"
            networks.insert(0, _stored.network(state, label, self._scene(())))
        return {"networks": networks}

    def _draw(self) -> None:
        state, single = self.state, self.state.replicate is not None
        self._level.value, self._single.value = state.threshold, single
        self._number.max = len(state.ensemble) - 1
        self._number.value = state.replicate if single else self._number.value
        self._print.offer()
        weighted = self._print.weighted
        self.children[0].value = _parts.heading(self._title, _BY_WEIGHT if weighted else self._guide)
        _parts.show(self._level, self._print.threshold is not None if weighted else not single)
        _parts.show(self._number, single and not weighted)
        _parts.show(self._single, not weighted)
        for button in self._of_weights:
            _parts.show(button, weighted)
        for button in self._exports:  # those are of the result's network
            button.disabled = single and not weighted
        _parts.show(self._assigning, self._print.assigning)
        self._network_name.value, self._exported.value = _parts.text(f"{self._print.network}, for"), ""
        _parts.show(self._overlay, state.truth is not None and not weighted)
        scene = self._scene(state.selection)
        self._picture.show(scene, state.placed())
        assessed = isinstance(state.shown, Assessment) and not single and not weighted
        self._share.value = _parts.text(fdr_text(state.assessment, state.threshold) if assessed else "")
        words = [scene.note, scene.key if assessed or weighted else "", *knowledge(state.ensemble)]
        if state.selection:
            first, rest = state.selection[:3], state.selection[3:]
            names = [f"{edge_name(edge)} (p = {state.ensemble.probability([edge]):.2f})" for edge in first]
            more = f" and {len(rest)} more" if rest else ""
            words.append(f"Picked: {'; '.join(names)}{more}.")
            if self._relation.offered:
                words.append(
                    "The data behind the last are drawn below." if names[1:] else "Its data are drawn below."
                )
        self._note.value = _parts.text(" ".join(filter(None, words)))

    def _graphml(self) -> bytes:
        with self.state.lock:
            return _exports.network_graphml(self.state, self._scene(()), self._print.weighted)

    def _export(self, kind: str) -> None:
        with self.state.lock:
            content, notes = _exports.exported(
                self.state.shown, name := f"bnvar-network.{kind}", self._print.threshold
            )
        self._exported.value = _parts.warnings(notes)
        self._outlet.download(name, content)

    def _panels(self) -> list[Panel]:
        heading = f"Edge probabilities in {count(len(self.state.ensemble), 'replicate')}"
        heading = "Weights on the whole table" if self._print.weighted else heading
        scene = self._picture.scene
        return [] if scene is None else [partial(draw_network, scene=scene, heading=heading)]

    def _for_print(self) -> Any:
        """The network alone, at the chosen width, and with no edge picked."""
        with self.state.lock:
            scene = self._scene(())
            panel = partial(draw_network, scene=scene, heading="")
            return compose([panel], size=room(scene, self._print.width.value / 2.54))

    def _save_figure(self, kind: str) -> None:
        self._outlet.download(f"bnvar-network.{kind}", self._for_print().encoded(kind, 600))

    def _save_plot(self) -> None:
        threshold, width = self._print.threshold, self._print.width.value
        figure: Any = _paper.weights(self.state.shown, threshold=threshold, size_cm=width)
        self._outlet.download("bnvar-weights.pdf", figure.encoded("pdf"))

    def _save_weights(self) -> None:
        weights = self.state.shown.weights(self._print.threshold, progress=False)
        self._outlet.download("bnvar-weights.csv", as_csv(named_weights(weights)))
