"""The data behind the edge that was picked last."""

from __future__ import annotations

import ipywidgets as w

from bnvar._interface import contents, relation_of
from bnvar.plot._relation import relation_chart
from bnvar.widgets import _notebook, _parts
from bnvar.widgets._chart import ChartBox
from bnvar.widgets._state import State
from bnvar.widgets._view import View


class PickedRelation(View):
    """It needs the table, so a loaded result has none. Nor has a notebook that is run for its file."""

    _follows = ("ensemble", "assessment", "selection")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chart, self._refusal = ChartBox(260), w.HTML()
        self._quoting = not _notebook.recorded()
        self._build(_parts.classed(self._chart, "relation"), self._refusal)

    @property
    def offered(self) -> bool:
        source = contents(self.state.ensemble).source
        table = source and source.table
        return self._quoting and table is not None and not table.columns.design.made_up

    def _draw(self) -> None:
        """bqplot cannot lay out a figure that is hidden, so there is one only while the view is shown."""
        state, chart, refusal = self.state, None, ""
        if state.selection and self.offered:
            try:
                chart = relation_chart(relation_of(state.shown, *state.selection[-1], turn=True))
            except ValueError as error:
                refusal = _parts.text(str(error))
        if chart is None:
            self._chart.clear()
        _parts.show(self, chart or refusal)
        self._refusal.value = refusal
        if chart is not None:
            self._chart.show(chart)

    def _retake(self) -> None:
        """The picture that a notebook keeps of a view is shared, and must hold no case."""
