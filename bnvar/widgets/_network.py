"""The network of edge probabilities."""

from __future__ import annotations

from functools import partial
from typing import Any

import ipywidgets as w

from bnvar._checks import whole
from bnvar._display import count
from bnvar._results.assessment import Assessment
from bnvar._results.edge_sample import contents
from bnvar._results.markings import false_share_text
from bnvar.plot import _scenes
from bnvar.plot._captions import knowledge
from bnvar.plot._drawing import draw_network
from bnvar.plot._figures import Panel
from bnvar.widgets import _parts
from bnvar.widgets._knowledge import PickedEdge
from bnvar.widgets._page import Scripted
from bnvar.widgets._state import State
from bnvar.widgets._view import View


class NetworkPicture(Scripted):
    """A scene, whose edges are picked into the state and whose nodes are dragged in its layout."""

    def __init__(self, state: State) -> None:
        super().__init__("network")
        self._shared = state
        self.scene: _scenes.Scene | None = None
        self.on_msg(lambda _widget, message, _buffers: self._heard(message))

    def show(self, scene: _scenes.Scene) -> None:
        self.scene = scene
        legend = [[int(kind), label] for kind, label in scene.legend.items()]
        self.draw(scene.edges, layout=scene.placed.layout.to_json(), legend=legend)

    def panel(self, heading: str) -> list[Panel]:
        return [] if self.scene is None else [partial(draw_network, scene=self.scene, heading=heading)]

    def _heard(self, message: dict[str, Any]) -> None:
        with self._shared._lock:
            assert self.scene is not None
            placed = self.scene.placed
            if "move" in message:
                placed.layout.centres[message["move"]] = message["x"], message["y"]
                self._shared._layouts += 1
            else:
                ends: Any = tuple(placed.nodes[int(i)] for i in message["pick"])
                self._shared._pick([ends] if ends else [], message["adding"])


class Network(View):
    """Edges by probability, one replicate, or either against the `truth`.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    threshold : float, optional
        Show the edges whose probability is above this; 0.2 at first.
    truth : graph or list of arcs, optional
        The true network, to mark false and missed edges.
    """

    _title = "Network"
    _guide = "Thick edges come back in most resamples. Hover, click or drag."
    _follows = ("ensemble", "assessment", "selection", "threshold", "truth", "replicate", "_layouts")
    _panel_size = (7.5, 5)

    def __init__(self, source: Any = None, *, threshold: float | None = None, truth: Any = None) -> None:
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
        self._overlay = w.Checkbox(truth is not None, description="Truth", indent=False)
        self._when(self._level, partial(setattr, state, "threshold"))
        self._when(self._number, partial(setattr, state, "replicate"))
        self._when(self._single, lambda on: setattr(state, "replicate", self._number.value if on else None))
        arrange = self._button("Arrange", state._rearrange, "Place the nodes afresh, for the edges now found")
        controls = _parts.tools(
            self._level, self._share, self._number, self._single, self._when(self._overlay), arrange
        )
        picked = PickedEdge(state)
        picked._wake(True)
        self._build(controls, self._picture, self._note, picked)

    @property
    def replicate(self) -> int | None:
        """The number of the single replicate on show, if any."""
        return self.state.replicate

    @replicate.setter
    def replicate(self, b: int | None) -> None:
        last = len(self.state.ensemble or ()) - 1
        self.state.replicate = None if b is None else whole("replicate", b, least=0, most=last)

    def _draw(self) -> None:
        state, single = self.state, self.state.replicate is not None
        self._level.value, self._single.value = state.threshold, single
        self._number.max = len(state.ensemble) - 1
        self._number.value = state.replicate if single else self._number.value
        _parts.show(self._level, not single)
        _parts.show(self._number, single)
        _parts.show(self._overlay, state.truth is not None)
        scene = _scenes.network(
            state._shown,
            state._placed(),
            state.threshold,
            truth=state.truth if self._overlay.value else None,
            replicate=state.replicate,
            selection=state.selection,
        )
        self._picture.show(scene)
        picked = "; ".join(
            f"{_scenes.edge_name(edge)} (p = {state.ensemble.probability([edge]):.2f})"
            for edge in state.selection[:3]
        )
        more = f" and {len(state.selection) - 3} more" if len(state.selection) > 3 else ""
        assessed = isinstance(state._shown, Assessment) and not single
        self._share.value = _parts.text(
            false_share_text(state.assessment._findings.calibration, state.threshold) if assessed else ""
        )
        words = [
            scene.note,
            *[scene.key] * assessed,
            *knowledge(state.ensemble),
            *[f"Picked: {picked}{more}."] * bool(picked),
        ]
        self._note.value = _parts.text(" ".join(words))

    def _panels(self) -> list[Panel]:
        return self._picture.panel(f"Edge probabilities in {count(len(self.state.ensemble), 'replicate')}")
