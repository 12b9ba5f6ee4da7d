"""The variability in one sentence and three measures."""

from __future__ import annotations

from html import escape
from typing import Any

import ipywidgets as w

from bnvar._display import figure, span
from bnvar._results.variability import MONTE_CARLO, Measure
from bnvar.plot._figures import Panel, written
from bnvar.widgets import _parts
from bnvar.widgets._view import View


class Headline(View):
    """How much two networks differ, and the three measures with their intervals.

    Parameters
    ----------
    source : Ensemble or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    """

    _panel_size = (8, 1.6)

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._html = w.HTML()
        self._build(self._html)

    def _draw(self) -> None:
        v = self.state.ensemble.variability()
        cards = "".join(_card(measure) for measure in (v.total, v.generalized, v.frobenius))
        self._html.value = f'{_parts.text(v.headline, "headline")}<div class="bnvar-measures">{cards}</div>'

    def _panels(self) -> list[Panel]:
        v = self.state.ensemble.variability()
        lines = [f"{m.name}: {figure(m.value)}. {_detail(m)}" for m in (v.total, v.generalized, v.frobenius)]
        return [written(v.headline, lines)]


def _detail(measure: Measure) -> str:
    if measure.reason:
        return "Exactly 0, since Σ is singular"
    if measure.interval is None:
        return "No interval from one replicate"
    return f"95%: {span(measure.interval)}; normalized {measure.normalized:.2g}"


def _card(measure: Measure) -> str:
    more = (
        f"{measure.meaning} Normalized, from 0 (all networks alike) to 1 (coin flips), it is "
        f"{figure(measure.normalized)}. {measure.reason or MONTE_CARLO}"
    )
    return (
        f'<details class="bnvar-measure"><summary title="{escape(measure.meaning)}">'
        f"<b>{figure(measure.value)}</b><strong>{measure.name}</strong>"
        f"<span>{escape(_detail(measure))}</span></summary><p>{escape(more)}</p></details>"
    )
