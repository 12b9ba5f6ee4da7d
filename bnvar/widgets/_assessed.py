"""The views of an assessment: its calibration, and how far a repeat of the study would differ."""

from __future__ import annotations

import math
from typing import Any

import ipywidgets as w

from bnvar._results.assessment import sentences
from bnvar._results.wording import percent
from bnvar.plot import _trust_charts
from bnvar.plot._chart import Chart
from bnvar.plot._figures import Panel, charted
from bnvar.plot._scenes import edge_name
from bnvar.widgets import _parts
from bnvar.widgets._chart import ChartBox
from bnvar.widgets._state import State
from bnvar.widgets._view import View
from bnvar.widgets._wording import on_screen

_RATES = (0.01, 0.05, 0.1, 0.2)
_MOST_LISTED = 20


class Waiting(View):
    """A line on the assessment that is not there yet, with a button to stop or start it."""

    _follows, _needs_ensemble = ("_pending",), False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._words, self._action, self._awake = w.HTML(), self._button("", self._press), True
        self._build(_parts.classed(_parts.tools(self._words, self._action), "tight"))

    def _press(self) -> None:
        assessor = self.state._assessor
        (assessor.stop if self._action.description == "Stop" else assessor.start)()

    def _draw(self) -> None:
        _parts.show(self, pending := self.state._pending)
        if pending:
            self._words.value = _parts.text(on_screen(pending.words))
            self._action.description = self._action.tooltip = pending.action
            _parts.show(self._action, pending.action)

    def _retake(self) -> None:
        """No picture shows it."""

    def _panels(self) -> list[Panel]:
        return []


class _Assessed(View):
    """Charts of the state's assessment, under a sentence."""

    _follows = ("ensemble", "assessment")

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._lead, self._more, self._row = w.HTML(), w.HTML(), _parts.columns()
        self._boxes = [ChartBox(200) for _ in range(3)]
        self._build(*self._controls(), self._lead, self._row, self._more)

    def _controls(self) -> list[w.Widget]:
        return []

    def _charts(self) -> list[Chart]:
        raise NotImplementedError

    def _words(self) -> tuple[str, str]:
        """The sentence, and the HTML below the charts."""
        raise NotImplementedError

    def _draw(self) -> None:
        if self.state.assessment is None:
            how = "See the line under the headline." if self.state._assessor else "Get one from bnvar.assess."
            self._lead.value = _parts.text(f"This needs an assessment. {how}")
            self._more.value, self._row.children = "", []
            return
        (lead, self._more.value), charts = self._words(), self._charts()
        self._lead.value = _parts.text(lead, "lead")
        for box, chart in zip(self._boxes, charts, strict=False):
            box.show(chart)
        self._row.children = self._boxes[: len(charts)]

    def _panels(self) -> list[Panel]:
        return [] if self.state.assessment is None else charted(*self._charts())


class Calibration(_Assessed):
    """The estimated false share at each threshold, the test against noise, and the stand-ins.

    Parameters
    ----------
    source : Assessment or view, optional
        What to show, or a view whose assessment to share.
    """

    _title = "Calibration"
    _guide = "The same run was made on tables simulated from this one's network, where every error is known."

    def _controls(self) -> list[w.Widget]:
        self._rate = self._when(
            w.Dropdown(description="False share allowed"), lambda fdr: self.state._assessor.start(fdr)
        )
        return [self._rate]

    def _draw(self) -> None:
        assessor = self.state._assessor
        _parts.show(self._rate, assessor and self.state._request)
        if assessor:
            _parts.offer(self._rate, [(percent(r), r) for r in sorted({*_RATES, assessor.fdr})], assessor.fdr)
        super()._draw()

    def _charts(self) -> list[Chart]:
        return _trust_charts.calibration_charts(self.state.assessment)

    def _words(self) -> tuple[str, str]:
        found = self.state.assessment
        sets = [
            (
                " or ".join(map(edge_name, row.edges)),
                ", ".join(f"{p:.2f}" for p in row.probabilities),
                f"{row.probability:.2f}",
            )
            for row in found.alternatives().head(_MOST_LISTED).itertuples()
        ]
        stand_ins = (
            _parts.table(["Edges that stand in for each other", "Each", "At least one"], sets) if sets else ""
        )
        methods = _parts.text("Methods, for a paper", "chart-title") + _parts.text(found.methods, "methods")
        lead, (first, *rest) = found.noise.conclusion, sentences(found)
        if math.isfinite(found.threshold):
            lead = (
                f"Of the trusted edges, an estimated {percent(found.false_share(found.threshold))} are "
                f"false. Such estimates run low, so reckon with up to {percent(found.fdr)}."
            )
        return lead, _parts.texts([f"{found.headline} {first}", *rest], "sentence") + stand_ins + methods


class Replication(_Assessed):
    """Whether there are rows enough: how far a repeat of the study would differ, against its size.

    Parameters
    ----------
    source : Assessment or view, optional
        What to show, or a view whose assessment to share.
    """

    _title = "A repeat of the study"
    _guide = "Parts of the table that share no row are independent studies. The last point is an estimate."

    def _charts(self) -> list[Chart]:
        return _trust_charts.replication_charts(self.state.assessment.replication)

    def _words(self) -> tuple[str, str]:
        found = self.state.assessment.replication
        return found.conclusion, _parts.text(f"{found.headline} Each is learned once, by {found.learner}.")
