"""All the views, linked, under the questions that they answer."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from bnvar._checks import choice
from bnvar._drivers.loading import load
from bnvar._edges.pairs import Pairs
from bnvar._graphs import to_networkx
from bnvar._results import comparison
from bnvar._results.comparison import members, named
from bnvar._results.edge_sample import contents
from bnvar._results.ensemble import Ensemble
from bnvar.plot._figures import Panel, compose
from bnvar.widgets import _exports, _parts
from bnvar.widgets._bounds import Bounds
from bnvar.widgets._comparison import Comparison, SampleSizes
from bnvar.widgets._controls import Controls
from bnvar.widgets._convergence import Convergence
from bnvar.widgets._data import Data
from bnvar.widgets._headline import Headline
from bnvar.widgets._lab import TwoEdgeLab
from bnvar.widgets._matrix import Covariance
from bnvar.widgets._network import Network
from bnvar.widgets._null import Test
from bnvar.widgets._spectrum import Spectrum
from bnvar.widgets._table import first_table
from bnvar.widgets._view import View

TABS: dict[str, tuple[str, list[Callable[[Any], View]]]] = {
    "edges": ("Which edges can I trust?", [Network, partial(Covariance, most=15)]),
    "together": ("Which move together?", [Covariance, Bounds, Spectrum]),
    "enough": ("Do I have enough data?", [SampleSizes, Convergence]),
    "learners": ("Which learner is steadier?", [Comparison]),
    "chance": ("Better than chance?", [Test]),
    "lab": ("Two-edge lab", [TwoEdgeLab]),
    "data": ("Data", [Data]),
}


_OF_ONE_ENSEMBLE = ("edges", "together", "enough", "chance")


class Dashboard(View):
    """What `explore` returns. `ensemble`, `selection`, `threshold` and `tab` can be read and set."""

    _follows, _needs_ensemble = ("_table",), False

    def __init__(
        self,
        source: Any = None,
        *,
        truth: Any = None,
        threshold: float | None = None,
        model: Any = None,
        blocking: bool | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".bnvar"):
            source = load(source)
        self._given = source if isinstance(source, comparison.Comparison) else None
        ensemble = _foremost(self._given) if self._given else source if isinstance(source, Ensemble) else None
        table = first_table(source, model) if ensemble is None else None
        super().__init__(ensemble, blocking=blocking)
        self._views: dict[str, list[View]] = {}
        self._tabs: dict[str, w.Widget] = {}
        try:
            self._start(table, truth, threshold, settings)
        except BaseException:
            self.close()
            raise

    def _start(self, table: Any, truth: Any, threshold: float | None, settings: dict[str, Any]) -> None:
        state, given = self.state, self._given
        state._table = table
        state.threshold = state.threshold if threshold is None else threshold
        known = truth if truth is not None else table.truth if table else given and given.truth
        if known is not None and (table is None or table.source is not None):
            pairs = Pairs(table.source.columns.labels) if table else contents(state.ensemble).pairs
            state.truth = to_networkx(pairs.nodes, pairs.truth(known)[0])
        self._overlaid = truth is not None
        self._controls, self._headline, self._notice = Controls(state, **settings), Headline(state), w.HTML()
        self._questions = w.ToggleButtons(options=[(question, key) for key, (question, _) in TABS.items()])
        self._when(_parts.classed(self._questions, "tabs"), self._open)
        self._slot, top = w.VBox(), []
        if given:
            listed = named(given)
            self._which = w.Dropdown(
                options=[(name, i) for i, (name, _) in enumerate(listed)],
                index=[e for _, e in listed].index(_foremost(given)),
                description="Ensemble",
            )
            top = [self._when(self._which, lambda i: setattr(self, "ensemble", listed[i][1]))]
        downloads = [
            _parts.button(text, partial(self._download, kind), tooltip)
            for kind, text, tooltip in (
                ("png", "PNG", "The pictures of this tab"),
                ("svg", "SVG", "The pictures of this tab, as vectors"),
                ("csv", "Edges (CSV)", "The table of all edges seen"),
                ("graphml", "Graph (GraphML)", "The edges above the threshold"),
                ("bnvar", "Ensemble (.bnvar)", "Every replicate, to open again"),
            )
        ]
        footer = _parts.classed(_parts.tools(w.HTML(_parts.text("Download")), *downloads), "tight")
        self._build(*top, self._controls, self._notice, self._headline, self._questions, self._slot, footer)
        self.tab = "learners" if given else "data" if table and table.error else "edges"

    @property
    def ensemble(self) -> Ensemble | None:
        """What is on the screen. Asked before the first run is over, it waits for that."""
        return self._controls.ensemble if self.comm else self.state.ensemble

    @ensemble.setter
    def ensemble(self, ensemble: Ensemble | None) -> None:
        self._controls.ensemble = ensemble

    @property
    def tab(self) -> str:
        """One of "edges", "together", "enough", "learners", "chance", "lab" and "data"."""
        return self._questions.value

    @tab.setter
    def tab(self, key: str) -> None:
        with self._quietly():
            self._questions.value = choice("tab", key, TABS)
        self._open(key)

    @property
    def views(self) -> list[View]:
        """Those of the open tab."""
        return list(self._views[self.tab])

    @property
    def settings(self) -> dict[str, Any]:
        return self._controls.settings

    @property
    def code(self) -> str:
        """The Python call that reproduces the ensemble on the screen."""
        return self._controls.code

    def update(self, **settings: Any) -> None:
        """Change `learner`, `replicates`, `sample_size`, `resampling`, `seed` or `workers`."""
        self._controls.update(**settings)

    def cancel(self) -> None:
        self._controls.cancel()

    def wait(self, timeout: float | None = None) -> bool:
        return self.comm is None or all(view.wait(timeout) for view in (self._controls, *self.views))

    def _open(self, key: str) -> None:
        with self.state._lock:
            if key not in self._views:
                self._views[key] = views = [make(self.state) for make in TABS[key][1]]
                if key == "edges":
                    _parts.classed(views[0], "wide")
                if isinstance(views[0], Network):
                    views[0]._overlay.value = self._overlaid
                if self._given and isinstance(views[0], Comparison):
                    views[0]._start_from(self._given)
                self._tabs[key] = (
                    _parts.columns(*views) if key == "edges" else _parts.classed(w.VBox(views), "stack")
                )
            self._headline._wake(True)
            for name, views in self._views.items():
                for view in views:
                    view._wake(name == key)
            self._slot.children = [self._tabs[key]]  # a figure in a hidden tab floods the console with errors
        self._retake()

    def _changed(self, change: Any) -> None:
        super()._changed(change)
        if change["name"] in ("ensemble", "busy"):
            _parts.show(self._headline, self.state.ensemble)
        self._retake()

    def _draw(self) -> None:
        table = self.state._table
        _parts.show(self._headline, self.state.ensemble)
        notes = table.source.notes if table and table.source else ()
        more = f" {len(notes) - 1} more under Data." if len(notes) > 1 else ""
        self._notice.value = _parts.text(notes[0] + more, "warning") if notes else ""
        if table and table.error:
            self._notice.value = _parts.text("The table cannot be used yet. The Data tab says why.", "error")

    def _panels(self) -> list[Panel]:
        ready = self.state.ensemble is not None
        return [panel for view in self.views if ready or not view._needs_ensemble for panel in view._panels()]

    def _figure(self) -> Any:
        with self.state._lock:
            panels, shown = self._panels(), self.state.ensemble
            size = (6.4, 4.8) if self.tab == "edges" else self.views[0]._panel_size
            heading = shown.variability().headline if shown and self.tab in _OF_ONE_ENSEMBLE else None
        return compose(panels, size=size, heading=heading) if panels else None

    def _download(self, kind: str) -> None:
        assert self._page is not None
        try:
            ensemble = self.state.ensemble
            if kind in ("png", "svg"):
                name, content = self.tab, self.figure()._encoded(kind)
            elif ensemble is None:
                raise ValueError("There are no networks to download yet.")
            elif kind == "csv":
                name, content = "edges", _exports.edge_table(ensemble)
            elif kind == "graphml":
                name, content = "network", _exports.graphml(ensemble, self.threshold)
            else:
                name, content = "ensemble", _exports.saved(ensemble)
            self._page.download(f"bnvar-{name}.{kind}", content)
        except (ValueError, OSError) as error:
            self._failed(error)


def _foremost(given: comparison.Comparison) -> Ensemble:
    """The first learner, at its largest sample size."""
    first = given.labels[0]
    return given[first, max((size for label, size in members(given) if label == first), key=lambda s: s or 0)]


def explore(data_or_result: Any = None, **settings: Any) -> Dashboard:
    """The linked dashboard for a table, an `Ensemble`, a `Comparison` or a `.bnvar` file.

    With none, it shows an example.

    `settings` are `learner`, `replicates`, `sample_size`, `resampling`, `model`, `seed` (0 by default) and
    `workers`, as in `bootstrap`; the `truth` to overlay; the `threshold`; and `blocking`. In a live notebook
    the work is done in the background. Anywhere else, or with `blocking=True`, it is done before a call
    returns.

    >>> import bnvar
    >>> dashboard = explore(bnvar.examples.sample("asia", rows=500, seed=0), replicates=30)
    >>> dashboard.update(replicates=50)
    >>> len(dashboard.ensemble)
    50
    """
    return Dashboard(data_or_result, **settings)
