"""The views of an assessment: its calibration, and how far a repeat of the study would differ."""

from __future__ import annotations

import math
from typing import Any

import ipywidgets as w

from bnvar import Assessment
from bnvar._interface import percent, sentences
from bnvar.plot._chart import Chart
from bnvar.plot._figures import Panel
from bnvar.plot._result_charts import calibration_charts, replication_charts
from bnvar.plot._scenes import edge_name
from bnvar.widgets import _parts
from bnvar.widgets._chart import ChartRow
from bnvar.widgets._state import State
from bnvar.widgets._view import View
from bnvar.widgets._wording import HIDDEN_CAUSES, on_screen

_RATES = (0.01, 0.05, 0.1, 0.2)
_MOST_LISTED = 20


def needs_assessment(state: State) -> str:
    how = "See the line under the headline." if state.assessor else "Get one from bnvar.assess."
    return f"This needs an assessment. {how}"


class Waiting(View):
    """A line on the assessment that is not there yet, with a button to stop or start it."""

    _follows = ("pending",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._words, self._action = w.HTML(), self._button("", self._press)
        self._build(_parts.toolbar(self._words, self._action))

    def _press(self) -> None:
        assessor = self.state.assessor
        (assessor.stop if self._action.description == "Stop" else assessor.start)()

    def _draw(self) -> None:
        _parts.show(self, pending := self.state.pending)
        if pending:
            self._words.value = _parts.text(on_screen(pending.words))
            self._action.description = self._action.tooltip = pending.action
            _parts.show(self._action, pending.action)

    def _retake(self) -> None:
        """No picture shows it."""


class _Assessed(View):
    """Charts of the state's assessment, under a sentence."""

    _follows = ("ensemble", "assessment")

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._lead, self._charts, self._more = w.HTML(), ChartRow(200), w.HTML()
        self._build(*self._controls(), self._lead, self._charts, self._more)

    def _controls(self) -> list[w.Widget]:
        return []

    def _content(self, found: Assessment) -> tuple[str, list[Chart], str]:
        """The sentence, the charts, and the HTML below them."""
        raise NotImplementedError

    def _draw(self) -> None:
        if self.state.assessment is None:
            self._lead.value = _parts.text(needs_assessment(self.state))
            self._more.value = ""
            return self._charts.show([])
        lead, charts, self._more.value = self._content(self.state.assessment)
        self._lead.value = _parts.text(lead, "lead")
        self._charts.show(charts)

    def _panels(self) -> list[Panel]:
        return self._charts.panels()


class Calibration(_Assessed):
    """The estimated false discovery rate at each threshold, the test against noise, and the stand-ins.

    Parameters
    ----------
    source : Assessment or view, optional
        What to show, or a view whose assessment to share.
    """

    _title = "Calibration"
    _guide = "The same run was made on tables simulated from this one's network, where every error is known."

    def _controls(self) -> list[w.Widget]:
        self._rate = self._menu("False discovery rate", lambda fdr: self.state.assessor.start(fdr))
        self._hidden = self._menu(HIDDEN_CAUSES.label, self._allow, options=HIDDEN_CAUSES.fixed)
        self._menus = _parts.tools(self._rate, self._hidden)
        return [self._menus]

    def _allow(self, hidden_causes: bool) -> None:
        self.state.assessor.start(hidden_causes=hidden_causes)

    def _draw(self) -> None:
        assessor = self.state.assessor
        _parts.show(self._menus, assessor and self.state.request)
        if assessor:
            self._hidden.value = assessor.hidden_causes
            _parts.offer(self._rate, [(percent(r), r) for r in sorted({*_RATES, assessor.fdr})], assessor.fdr)
        super()._draw()

    def _content(self, found: Assessment) -> tuple[str, list[Chart], str]:
        lead, (first, *rest) = found.noise.conclusion, sentences(found)
        if math.isfinite(found.threshold):
            lead = (
                f"Of the trusted edges, an estimated {percent(found.false_share(found.threshold))} are false."
            )
        below = _parts.texts([f"{found.headline} {first}", *rest], "sentence")
        if sets := [_stand_ins(row) for row in found.alternatives().head(_MOST_LISTED).itertuples()]:
            below += _parts.table(["Edges that stand in for each other", "Each", "At least one"], sets)
        below += _parts.text("Methods, for a paper", "chart-title") + _parts.text(found.methods, "methods")
        return lead, calibration_charts(found), below


def _stand_ins(row: Any) -> tuple[str, str, str]:
    each = ", ".join(f"{p:.2f}" for p in row.probabilities)
    return " or ".join(map(edge_name, row.edges)), each, f"{row.probability:.2f}"


class Replication(_Assessed):
    """Whether there are rows enough: how far a repeat of the study would differ, against its size.

    Parameters
    ----------
    source : Assessment or view, optional
        What to show, or a view whose assessment to share.
    """

    _title = "A repeat of the study"
    _guide = "Parts of the table that share no row are independent studies. The last point is an estimate."

    def _content(self, found: Assessment) -> tuple[str, list[Chart], str]:
        repeat = found.replication
        below = _parts.text(f"{repeat.headline} Each is learned once, by {repeat.learner}.")
        return repeat.conclusion, replication_charts(found), below
