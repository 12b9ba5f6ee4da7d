"""The answer in one sentence, the three measures, and how they converge with the number of replicates."""

from __future__ import annotations

from html import escape
from typing import Any, NamedTuple

import ipywidgets as w

from bnvar import Ensemble
from bnvar._display import count, figure, span
from bnvar._interface import MONTE_CARLO, contents, effective_dimension, effective_variance
from bnvar.plot._figures import Panel, written
from bnvar.plot._result_charts import convergence_charts
from bnvar.widgets import _parts
from bnvar.widgets._assessed import Waiting
from bnvar.widgets._chart import ChartRow
from bnvar.widgets._view import View

_AIM = 0.05


class Headline(View):
    """How many edges can be trusted, if that is known; how much two networks differ; and the three measures.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    """

    _follows, _panel_size = ("ensemble", "assessment"), (8, 1.6)

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._words, self._cards = w.HTML(), w.HTML()
        self._build(self._words, Waiting(self.state), self._cards)

    def _draw(self) -> None:
        v, found = self.state.ensemble.variability(), self.state.assessment
        words = _parts.text(v.headline, "headline bnvar-spread")
        if found is not None:
            words = _parts.text(found.headline, "headline") + _parts.notes(
                found.warnings[len(found.ensemble.warnings) :]
            )
            words += _parts.text(v.headline, "sentence bnvar-spread")
        self._words.value = words
        cards = "".join(map(_card, _tiles(self.state.ensemble)))
        self._cards.value = f'<div class="bnvar-measures">{cards}</div>'

    def _panels(self) -> list[Panel]:
        v, found = self.state.ensemble.variability(), self.state.assessment
        lines = [f"{tile.name}: {tile.value} {tile.unit}." for tile in _tiles(self.state.ensemble)]
        return [written(found.headline, [v.headline, *lines]) if found else written(v.headline, lines)]


class _Tile(NamedTuple):
    name: str
    value: str
    unit: str
    more: str


def _tiles(ensemble: Ensemble) -> list[_Tile]:
    """Over all pairs, most of which never vary, the measures would read alike on every table."""
    v, s = ensemble.variability(), contents(ensemble).moments
    if not (varying := len(s.varying)):
        return [_Tile(m.name, "0", "as no edge varies", m.meaning) for m in (v.total, v.generalized)]
    (volume, among), share = effective_variance(s), 4 / varying
    low, high = (min(share * end, 1) for end in v.total.interval or (0, 0))
    total = (
        f"{v.total.meaning} That is {figure(v.total.value)}, shown here for each edge that varies, from 0 "
        f"to 1 for fair coins (95%: {span((low, high))}). {MONTE_CARLO}"
    )
    generalized = (
        f"{v.generalized.meaning} It is shown as its k-th root on the k edges that vary most, from 0 to 1 "
        f"for fair, independent coins. On all pairs it is {figure(v.generalized.value)}. "
        f"{v.generalized.reason or ''}"
    )
    frobenius = (
        "The squares of all entries of Σ add up to ‖Σ‖². It is shown as (tr Σ)² / ‖Σ‖²: so many independent "
        "edges of one variance would vary as these do. A small number means that a few choices drive all "
        "the rest."
    )
    return [
        _Tile(
            v.total.name,
            f"{share * v.total.value:.2f}",
            f"of a coin's, over {count(varying, 'varying edge')}",
            total,
        ),
        _Tile(
            v.generalized.name, f"{volume:.2f}", f"of a coin's, over the {among} that vary most", generalized
        ),
        _Tile(
            "Frobenius norm",
            f"{effective_dimension(s):,.0f}",
            "independent edges would vary alike",
            frobenius,
        ),
    ]


def _card(tile: _Tile) -> str:
    return (
        f'<details class="bnvar-measure"><summary title="What it means"><strong>{tile.name}</strong>'
        f"<span><b>{tile.value}</b> {escape(tile.unit)}</span></summary><p>{escape(tile.more)}</p></details>"
    )


class Convergence(View):
    """Whether there are enough replicates.

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    """

    _title = "Convergence"
    _guide = (
        "You have enough replicates when the line is flat and the band narrow. More rows are another matter."
    )

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._words, self._charts = w.HTML(), ChartRow(190)
        self._build(self._words, self._charts)

    def _draw(self) -> None:
        self._words.value = _parts.text(_verdict(self.state.ensemble), "lead")
        charts = convergence_charts(self.state.ensemble)  # of a singular Σ, the other two add nothing
        self._charts.show(charts[:1] if self.state.ensemble.variability().generalized.reason else charts)

    def _panels(self) -> list[Panel]:
        return self._charts.panels()


def _verdict(ensemble: Ensemble) -> str:
    m, total = len(ensemble), ensemble.variability().total
    if total.interval is None:
        return "One replicate shows no variability. Raise the number of replicates."
    low, high = total.interval
    if not total.value:
        return f"Nothing varied in {m:,} replicates, so the total variance is most likely below {high:.2g}."
    reach, needed = (high - low) / 2, ensemble.replicates_needed(_AIM, relative=True)
    advice = "That is enough for most uses."
    if needed > m:
        advice = f"±{_AIM:.0%} would take about {float(f'{needed:.2g}'):,.0f}."
    return f"{m:,} replicates fix the total variance to ±{reach / total.value:.1%}. {advice}"
