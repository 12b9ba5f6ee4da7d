"""The views of Σ: the matrix, every pair of edges against its bounds, and the spectrum."""

from __future__ import annotations

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
import numpy as np

from bnvar._checks import choice, whole
from bnvar._interface import Edge, contents, geometry
from bnvar._page.views import listed
from bnvar.plot import _result_charts, _scenes, _sigma
from bnvar.plot._covariances import spectrum_panels
from bnvar.plot._drawing import draw_matrix
from bnvar.plot._figures import Panel, charted
from bnvar.plot._scenes import edge_name
from bnvar.widgets import _parts, _stored
from bnvar.widgets._chart import ChartBox
from bnvar.widgets._network import NetworkPicture
from bnvar.widgets._parts import Scripted, signed
from bnvar.widgets._view import View

_SCALES = [("Covariance", "covariance"), ("Correlation", "correlation"), ("Bound used", "share")]
_SIZES = (15, 30, 60, 120, 250)
_LISTED, _MOST_STORED = 15, 40


class Covariance(View):
    """Σ of the most variable edges.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    scale : {"covariance", "correlation", "share"}
        What the colour shows. "share" is the part of the Cauchy–Schwarz bound that a covariance uses.
    order : {"cluster", "variance", "name"}
        The order of the rows.
    most : int
        How many edges to show, up to 250.
    directed : bool
        Of the arcs, as in `Ensemble.covariance`.
    """

    _title = "Covariance"
    _guide = "Blue come together; orange are rivals."
    _follows = ("ensemble", "selection")
    _panel_size = (7, 5)

    def __init__(
        self,
        source: Any = None,
        *,
        scale: str = "covariance",
        order: str = "cluster",
        most: int = 30,
        directed: bool = False,
    ) -> None:
        choice("scale", scale, _sigma.SCALES), choice("order", order, _sigma.ORDERS)
        sizes = sorted({*_SIZES, whole("most", most, most=_SIZES[-1])})
        super().__init__(source)
        self._scale = self._menu("Show", options=_SCALES, value=scale)
        self._order = self._menu("by", options=_sigma.ORDERS, value=order)
        self._most = self._menu("top", options=sizes, value=most)
        self._directed = self._when(w.Checkbox(directed, description="Directions", indent=False))
        self._picture, self._note = Scripted("matrix"), w.HTML()
        self._picture.on_msg(lambda _widget, message, _buffers: self._heard(message))
        self._build(
            _parts.toolbar(self._scale, self._order, self._most, self._directed), self._picture, self._note
        )

    def _draw(self) -> None:
        _parts.show(self._directed, contents(self.state.ensemble).has_arcs)
        self._block = block = self._block_of(self._most.value)
        scale, chosen = self._scale.value, set(map(frozenset, self.state.selection))
        picked = [i for i, edge in enumerate(block.edges) if frozenset(edge) in chosen]
        self._picture.draw(_cells(block, scale), names=block.names, picked=picked, scale=block.legend(scale))
        self._note.value = _parts.text(_note(block))

    def _block_of(self, most: int) -> _sigma.Block:
        directed = contents(self.state.ensemble).has_arcs and self._directed.value
        return _sigma.block(self.state.ensemble, most, self._order.value, self.state.selection, directed)

    def _data(self) -> dict[str, Any]:
        block, scale = self._block_of(min(self._most.value, _MOST_STORED)), self._scale.value
        cells = {name: listed(values) for name, values in _cells(block, scale).items()}
        words = {"names": block.names, "scale": block.legend(scale), "note": _note(block)}
        return {"matrix": cells | words | {"keys": _stored.keys(self.state.ensemble, block.edges)}}

    def _heard(self, message: dict[str, Any]) -> None:
        with self.state.lock:  # the rows may have moved since the click, so go by name if they have
            named, picked = list(zip(self._block.edges, self._block.names, strict=True)), []
            for i, name in zip(message["pick"], message["names"], strict=True):
                picked += [edge for edge, own in [*named[i : i + 1], *named] if own == name][:1]
            self.state.pick(picked, message["adding"])

    def _panels(self) -> list[Panel]:
        return [partial(draw_matrix, block=self._block, scale=self._scale.value)]


def _cells(block: _sigma.Block, scale: str) -> dict[str, np.ndarray]:
    """As `Matrix` in js/src/draw/matrix.ts has them."""
    p, q = block.probability[:, None], block.probability
    arrays = {"probability": q, "value": block.values(scale), "covariance": block.covariance}
    if not block.directed:
        arrays |= {"joint": np.abs(block.covariance + p * q), "bound": geometry.cauchy_schwarz(p, q)}
        arrays["lowest"], arrays["highest"] = geometry.frechet(p, q)
    return arrays


def _note(block: _sigma.Block) -> str:
    arcs, zoom = _sigma.ARCS if block.directed else "", " Zoom in for names." if len(block.edges) > 30 else ""
    return f"{block.left_out}{arcs}.{zoom}" if block.edges else ""


class Bounds(View):
    """Pairs of edges in the Cauchy–Schwarz region, and the Fréchet range and ellipse of the picked pair.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    """

    _title = "Bounds"
    _guide = (
        "A pair near the upper border nearly always comes together; near the lower, one replaces the other."
    )
    _follows = ("ensemble", "selection")

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._of = None
        self._region = _parts.classed(ChartBox(270, pick=self._pick), "wide")
        self._ellipse, self._numbers = _parts.classed(ChartBox(), "narrow"), w.HTML()
        self._pairs = self._menu("Strongest pairs", lambda pair: self.state.pick(pair or (), False))
        self._build(_parts.columns(self._region, self._ellipse, _parts.stacked(self._pairs, self._numbers)))

    def _pick(self, i: int) -> None:
        self.state.pick(self._points.pair(i), self.state.adding)

    def _pair(self) -> list[Edge]:
        return self.selection[-2:] if len(self.selection) > 1 else self._points.pair()

    def _draw(self) -> None:
        ensemble = self.state.ensemble
        if self._of is not ensemble:
            self._of, self._points = ensemble, _sigma.EdgeCloud(ensemble)
            self._strongest = [(r.first, r.second) for r in ensemble.associations(_LISTED).itertuples()]
        edges = self._pair()
        region, ellipse = self._points.charts(edges)
        self._region.show(region)
        self._ellipse.show(ellipse)
        offered = [(" & ".join(map(edge_name, pair)), pair) for pair in self._strongest]
        chosen = next((pair for pair in self._strongest if set(pair) == set(self.selection)), ())
        _parts.offer(self._pairs, [("Pick one…", ()), *offered], chosen)
        if not edges:
            self._numbers.value = _parts.text("A covariance takes two edges that vary.")
            return
        pair = ensemble.bounds(*edges)
        first, second = f"First: {edge_name(edges[0])}", f"Second: {edge_name(edges[1])}"
        rows = [(first, f"{pair.first:.3f}"), (second, f"{pair.second:.3f}"), ("Both", f"{pair.joint:.3f}")]
        limits = [
            ("Observed", signed(pair.covariance, 4)),
            ("Cauchy–Schwarz", f"±{pair.cauchy_schwarz[1]:.4f}"),
            ("Fréchet", " to ".join(signed(end, 4) for end in pair.frechet)),
        ]
        whose = "The picked pair" if len(self.selection) > 1 else "The strongest pair"
        tables = _parts.table([whose, "Probability"], rows) + _parts.table(["Covariance", ""], limits)
        note = f"{self._points.block.left_out}. Pairs that overlap are drawn once."
        self._numbers.value = tables + _parts.text(note)

    def _panels(self) -> list[Panel]:
        return charted(*self._points.charts(self._pair(), named=True))


class Spectrum(View):
    """The eigenvalues of Σ, the replicates on two components, the loadings, and a picked graph.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    """

    _title = "Spectrum"
    _guide = "A tall first bar means that many edges switch as one. Click a replicate to see its graph."
    _follows = ("ensemble", "replicate", "selection", "layouts")

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._values, self._scores = ChartBox(), ChartBox(pick=self._choose)
        self._loadings, self._note, self._picture = w.HTML(), w.HTML(), NetworkPicture(self.state)
        self._number = self._when(w.BoundedIntText(0, max=0, description="Replicate"), self._choose)
        self._toggle = self._button("", self._show_or_hide)
        self._graph = w.VBox()
        charts = _parts.columns(self._values, self._scores, self._loadings)
        self._build(charts, _parts.tools(self._number, self._toggle, self._note), self._graph)

    def _choose(self, b: int | None) -> None:
        with self.state.lock:
            self.state.replicate = b

    def _show_or_hide(self) -> None:
        self._choose(self._number.value if self.state.replicate is None else None)

    def _draw(self) -> None:
        state, ensemble, b = self.state, self.state.ensemble, self.state.replicate
        self._values.show(_result_charts.eigenvalue_chart(contents(ensemble).moments.eigenvalues))
        self._scores.show(_result_charts.score_chart(ensemble, b))
        loadings = _result_charts.leading_loadings(ensemble)
        self._loadings.value = "".join(
            _parts.text(f"Leading loadings of {name}", "chart-title") + "".join(_bar(*row) for row in top)
            for name, top in loadings.items()
        ) + _parts.text("Edges of opposite sign replace each other." if loadings else "No edge varies.")
        self._number.max = len(ensemble) - 1
        self._toggle.description = self._toggle.tooltip = "Show its graph" if b is None else "Hide its graph"
        self._graph.children, self._note.value = [] if b is None else [self._picture], ""
        if b is not None:
            scene = _scenes.network(ensemble, state.placed(), replicate=b, selection=state.selection)
            self._number.value, self._note.value = b, _parts.text(scene.note)
            self._picture.show(scene)

    def _panels(self) -> list[Panel]:
        return spectrum_panels(self.state.ensemble, self.state.replicate)


def _bar(name: str, weight: float) -> str:
    bar = f'<i class="bnvar-{"more" if weight > 0 else "fewer"}" style="width: {abs(weight):.0%}"></i>'
    number = _parts.signed(weight, 2)
    return f'<div class="bnvar-loading"><span>{escape(name)}</span>{bar}<span>{number}</span></div>'
