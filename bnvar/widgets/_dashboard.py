"""All the views, linked, under the questions that they answer."""

from __future__ import annotations

import dataclasses
import os
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w
import networkx as nx

from bnvar import Assessment, Comparison, Ensemble, GroupComparison, load
from bnvar._checks import choice
from bnvar._display import as_csv
from bnvar._interface import named, true_network
from bnvar._page import Choices, edges_seen
from bnvar.plot._captions import caption
from bnvar.widgets import _exports, _notebook, _parts
from bnvar.widgets._assessor import Assessor
from bnvar.widgets._controls import Controls, Running
from bnvar.widgets._data import Reading
from bnvar.widgets._measures import Headline
from bnvar.widgets._state import first_ensemble
from bnvar.widgets._table import OpenedResult, first_table, has_ending
from bnvar.widgets._tabs import PAGES, Tabs
from bnvar.widgets._view import Kept, Sheet, View

_DOWNLOADS = {
    "png": ("PNG", "The pictures of this tab"),
    "svg": ("SVG", "The pictures of this tab, as vectors"),
    "csv": ("Edges (CSV)", "The table of all edges seen"),
    "graphml": ("Graph (GraphML)", "The network as it is drawn"),
    "bnvar": ("Ensemble (.bnvar)", "Every replicate, to open again"),
    "assessment": ("Assessment (.bnvar)", "The replicates and all that the assessment found"),
}
_OF_ONE_ENSEMBLE = ("edges", "calibration", "together", "enough", "chance")


class Dashboard(Running):
    """What `explore` returns. `ensemble`, `selection`, `threshold` and `tab` can be read and set.

    Parameters
    ----------
    source : table, Ensemble, Assessment, Comparison or path, optional
        Anything that `bnvar.Dataset` takes, a result, or a `.bnvar` file. By default an example.
    recommended : bool
        Resample each table, and learn from it, as `bnvar.assess` does. False is the plain bootstrap, with the
        defaults of `bnvar.bootstrap`.
    assess : bool, optional
        Whether each ensemble is assessed without being asked. By default it is, unless its learner is
        written in Python.
    truth : graph or list of arcs, optional
        The true network, to mark false and missed edges.
    threshold : float, optional
        The network shows the edges whose probability is above this; 0.2 at first.
    model : pgmpy network or DAG, optional
        What to simulate from, as in `bnvar.bootstrap`.
    blocking : bool, optional
        Whether work is done before a call returns. By default it is, except in a live notebook.
    **settings
        `learner`, `replicates`, `sample_size`, `resampling`, `seed` (0) and `workers`, as in
        `bnvar.bootstrap`. A `model`, a `sample_size` or a `resampling` starts from the plain bootstrap,
        unless that resampling is "halves".
    """

    _follows = ("table", "opened")

    def __init__(
        self,
        source: Any = None,
        *,
        recommended: bool = True,
        assess: bool | None = None,
        truth: Any = None,
        threshold: float | None = None,
        model: Any = None,
        blocking: bool | None = None,
        **settings: Any,
    ) -> None:
        opened = None
        if isinstance(source, Ensemble | Assessment | Comparison | GroupComparison):
            opened = OpenedResult(source)
        elif has_ending(source, ".bnvar"):
            if _notebook.served():
                _notebook.hide(Path(source).parent)
            opened = OpenedResult(load(source), os.fspath(source))
        table = None if opened else first_table(source, model)
        super().__init__(opened and first_ensemble(opened.result), blocking=blocking)
        self.state.table, self.state.opened, self.state.recommended = table, opened, recommended
        self._pages: dict[str, w.Widget] = {}
        try:
            self._start(truth, threshold, settings)
            Assessor(self.state, assess)
        except BaseException:
            self.close()
            raise

    def _start(self, truth: Any, threshold: float | None, settings: dict[str, Any]) -> None:
        state, table, given = self.state, self.state.table, self.state.opened_as(Comparison)
        state.threshold = state.threshold if threshold is None else threshold
        known = truth if truth is not None else table.truth if table else given and given.truth
        if table and table.error:  # it waits until the table is mended
            state.table = dataclasses.replace(table, truth=known and nx.DiGraph(known))
        elif known is not None and (table or state.ensemble):
            state.truth = true_network(table.source.columns.labels if table else state.ensemble.nodes, known)
        state.marks_truth = truth is not None
        self._controls, self._headline = Controls(state, **settings), Headline(state)
        self._session, self._reading = state.session, w.VBox([Reading(state, answers=False)])
        self._tabs = self._when(Tabs(), self._open)
        self._slot, self._which = w.VBox(), self._menu("Ensemble", self._choose)
        report = self._report_button(lambda: self.assessment or self.state.ensemble, self._as_drawn)
        self._downloads = {"report": report}
        for kind, (text, tooltip) in _DOWNLOADS.items():
            self._downloads[kind] = self._button(text, partial(self._download, kind), tooltip)
        self._downloads["assessment"].disabled = self.state.assessment is None
        top = [self._which, self._controls, self._reading, self._headline]
        footer = _parts.toolbar(w.HTML(_parts.text("Download")), *self._downloads.values())
        self._build(*top, self._tabs, self._slot, footer)
        first = "groups" if state.opened_as(GroupComparison) else "edges"
        self.tab = "learners" if given else "data" if table and table.error and not table.question else first

    def _choose(self, i: int) -> None:
        self.ensemble = named(self.state.opened_as(Comparison))[i][1]

    @property
    def assessment(self) -> Assessment | None:
        """That of the ensemble on the screen. It waits for one that is under way."""
        if self.comm is not None:
            self._session.worker.wait()
            self.state.assessor.worker.wait()
        return self.state.assessment

    @property
    def tab(self) -> str:
        """The open tab or, where that has several pages, the open page.

        One of "data", "edges", "calibration", "enough", "learners", "together", "effects", "groups", "lab"
        and "chance".
        """
        return self._tabs.value

    @tab.setter
    def tab(self, key: str) -> None:
        with self._quietly():
            self._tabs.value = choice("tab", key, PAGES)
        self._open(key)

    @property
    def views(self) -> list[View]:
        """Those of the open tab."""
        return list(self.state.open_views)

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the run, its assessment and the open tab's work are done.

        Parameters
        ----------
        timeout : float, optional
            The most seconds to wait for each. By default there is no limit.

        Returns
        -------
        bool
            Whether they are done.
        """
        if self.comm is None:
            return True
        return all(part.wait(timeout) for part in (self._controls, self.state.assessor.worker, *self.views))

    def _views(self, key: str) -> tuple[View, ...]:
        if key not in self._pages:
            first, *others = (make(self.state) for make in PAGES[key].views)
            if key == "edges":
                self._pages[key] = _parts.columns(_parts.classed(first, "wide"), *others)
            else:
                self._pages[key] = _parts.classed(w.VBox([first, *others]), "stack")
        return self._pages[key].children

    def _open(self, key: str) -> None:
        with self.state.lock:
            self.state.open_views = self._views(key)
            _parts.show(self._reading, key != "data")  # which has it in full
            _parts.show(self._downloads["graphml"], key == "edges")
            for kind in ("report", "csv", "bnvar", "assessment"):  # a tab that compares has its own
                _parts.show(self._downloads[kind], key not in ("learners", "groups"))
            for name, page in self._pages.items():
                for view in page.children:
                    view.hooks.wake(name == key)
            self._slot.children = [
                self._pages[key]
            ]  # a figure in a hidden tab floods the console with errors
        self._retake()

    def _changed(self, change: Any) -> None:
        super()._changed(change)
        if change["name"] in ("ensemble", "busy"):
            _parts.show(self._headline, self.state.ensemble)
            self._show_error(None)
        if change["name"] == "assessment":
            self._downloads["assessment"].disabled = self.state.assessment is None
        if change["name"] != "pending":
            self._retake()

    def _stop(self) -> None:
        super()._stop()
        if self.state.assessor:
            self.state.assessor.close()

    def _draw(self) -> None:
        _parts.show(self._headline, self.state.ensemble)
        _parts.show(self._which, given := self.state.opened_as(Comparison))
        if given:
            names, ensembles = zip(*named(given), strict=True)
            first = ensembles.index(first_ensemble(given))
            _parts.offer(self._which, [(name, i) for i, name in enumerate(names)], first)

    def _sheet(self, key: str = "") -> Sheet:
        with self.state.lock:
            key, shown = key or self.tab, self.state.ensemble
            sheets = [view.hooks.sheet() for view in self._views(key)]
            size = (6.4, 6.4) if key == "edges" else sheets[key == "together"].size
            heading = self._sentences()[0] if shown and key in _OF_ONE_ENSEMBLE else None
            of = sheets[key == "enough"].of  # a comparison's caption names every size
            return Sheet([panel for sheet in sheets for panel in sheet.panels], size, of, heading)

    def _sentences(self) -> list[str]:
        return [one.headline for one in (self.state.assessment, self.state.ensemble.variability()) if one]

    def _kept(self) -> Kept:
        """The network and the matrix, whichever tab is open. Theirs is the picture if that has none."""
        with self.state.lock:
            sheet = self._sheet()
            if self.state.ensemble is None:
                return Kept(sheet, {}, not sheet.panels)
            data: dict[str, Any] = {"heading": self._sentences(), "caption": caption(self.state.shown)}
            for view in self._views("edges"):
                view.hooks.wake(True)
                data |= view.hooks.kept().data
                view.hooks.wake(self.tab == "edges")
            whole = self.tab == "edges" or not sheet.panels
            return Kept(self._sheet("edges") if whole else sheet, data, whole)

    def _as_drawn(self) -> Choices:
        network: Any = self._views("edges")[0]
        return Choices(node_groups=network.node_groups or None, positions=network.positions)

    def _download(self, kind: str) -> None:
        ensemble = self.state.ensemble
        if kind in ("png", "svg"):
            name, content = self.tab, self.figure().encoded(kind)
        elif ensemble is None:
            raise ValueError("There are no networks to download yet.")
        elif kind == "csv":
            name, content = "edges", as_csv(edges_seen(self.state.shown))
        elif kind == "graphml":
            name, content = "network", self._views("edges")[0].hooks.files["graphml"]()
        elif kind == "assessment":
            name, kind, content = kind, "bnvar", _exports.saved(self.state.shown)
        else:
            name, content = "ensemble", _exports.saved(ensemble)
        self._outlet.download(f"bnvar-{name}.{kind}", content)


def explore(data_or_result: Any = None, **settings: Any) -> Dashboard:
    """The linked dashboard for a table, a result or a `.bnvar` file.

    Parameters
    ----------
    data_or_result : table, Ensemble, Assessment, Comparison or path, optional
        Anything that `bnvar.Dataset` takes, a result, or a `.bnvar` file. By default an example.
    recommended : bool
        Resample each table, and learn from it, as `bnvar.assess` does. False is the plain bootstrap, with the
        defaults of `bnvar.bootstrap`.
    assess : bool, optional
        Whether each ensemble is assessed without being asked. By default it is, unless its learner is
        written in Python.
    truth : graph or list of arcs, optional
        The true network, to mark false and missed edges.
    threshold : float, optional
        The network shows the edges whose probability is above this; 0.2 at first.
    model : pgmpy network or DAG, optional
        What to simulate from, as in `bnvar.bootstrap`.
    blocking : bool, optional
        Whether work is done before a call returns. By default it is, except in a live notebook.
    **settings
        `learner`, `replicates`, `sample_size`, `resampling`, `seed` (0) and `workers`, as in
        `bnvar.bootstrap`. A `model`, a `sample_size` or a `resampling` starts from the plain bootstrap,
        unless that resampling is "halves".

    Returns
    -------
    Dashboard

    Examples
    --------
    >>> import bnvar
    >>> dashboard = explore(bnvar.examples.sample("asia", rows=500, seed=0), replicates=30)
    >>> dashboard.update(replicates=50)
    >>> len(dashboard.ensemble)
    50
    """
    return Dashboard(data_or_result, **settings)
