"""Edges as coins: the test against fair ones, and two edges to play with."""

from __future__ import annotations

from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np

import bnvar
from bnvar import Ensemble, attainable, variability
from bnvar._call import Call
from bnvar._checks import choice, number
from bnvar._display import figure
from bnvar._interface import MEASURES, METHODS, NOT_STRUCTURE, EntropyTest, contents, entropy_test
from bnvar.plot import _sigma
from bnvar.plot._figures import Panel, charted
from bnvar.plot._result_charts import null_chart
from bnvar.widgets import _parts
from bnvar.widgets._chart import ChartBox
from bnvar.widgets._code import Code
from bnvar.widgets._parts import signed
from bnvar.widgets._state import Task
from bnvar.widgets._view import View
from bnvar.widgets._wording import METHOD, STATISTIC

_EDGES = [("All pairs", "all"), ("Edges that vary", "varying"), ("The picked edges", "picked")]
_NOT_PICKED = "No edge is picked. Click some in the network or the matrix, with Shift to add more."
_PICKED = "The p-value is for edges that you had in mind before you saw these replicates."
_PRESETS = {
    "Σ1": (0.4, 0.4, 0.04),
    "Σ2": (0.12, 0.28, -0.0336),
    "Σ3": (0.12, 0.28, 0.1456),
    "Fair coins": (0.5, 0.5, 0.0),
}


class Test(View):
    """The test of whether the edges are fair coins, H0: Σ = I/4. `result` is the one shown (seed 0).

    Parameters
    ----------
    source : Ensemble, Assessment or view, optional
        What to show, or a view whose ensemble, selection and threshold to share.
    statistic : {"total", "generalized", "frobenius"}
        The measure to test.
    method : str
        How to find the null distribution, as in `Ensemble.max_entropy_test`.
    """

    __test__ = False  # pytest would collect it wherever it is imported
    _title = "Test against fair coins"
    _guide = "If the edges were fair coins, the observed statistic would fall within the blue."
    _follows = ("ensemble", "selection", "busy")
    _panel_size = (6, 3.7)

    def __init__(self, source: Any = None, *, statistic: str = "total", method: str = "monte-carlo") -> None:
        choice("statistic", statistic, MEASURES), choice("method", method, METHODS)
        super().__init__(source)
        self.result: EntropyTest | None = None
        self._statistic = self._menu(STATISTIC.label, options=STATISTIC.fixed, value=statistic)
        self._method = self._menu(METHOD.label, options=METHOD.fixed, value=method)
        self._edges = self._menu("Edges", options=_EDGES)
        self._words, self._box, self._slot, self._work = w.HTML(), ChartBox(280), w.VBox(), self._worker()
        self._build(_parts.tools(self._statistic, self._method, self._edges), self._words, self._slot)

    @property
    def _chosen(self) -> Any:
        """What to give `Ensemble.select`, or None for all pairs."""
        return {"all": None, "varying": "varying", "picked": self.selection}[self._edges.value]

    def _draw(self) -> None:
        self._work.cancel()
        self.result, busy = None, self.state.busy
        self._words.value = _parts.text("Waiting for the replicates…" if busy else "Testing…", "lead")
        if not busy:
            self._work.submit(self._test(self.state.ensemble, self._statistic.value, self._method.value))

    def _test(self, ensemble: Ensemble, statistic: str, method: str) -> Task:
        if (edges := self._chosen) == []:
            raise ValueError(_NOT_PICKED)
        moments = contents(ensemble if edges is None else ensemble.select(edges)).moments
        yield partial(self._present, entropy_test(moments, statistic, method, 999, 0))

    def _present(self, result: EntropyTest) -> None:
        self.result = result
        cautions = [*result.warnings, _PICKED] if self._edges.value == "picked" else result.warnings
        words = _parts.text(result.conclusion, "lead") + _parts.text(NOT_STRUCTURE)
        self._words.value = words + _parts.warnings(cautions)
        self._box.show(null_chart(result))
        self._slot.children = [self._box]
        self._retake()

    def _call(self, assessed: bool = False) -> Code | None:
        if self.result is None or not assessed:
            return None
        tested = self.ensemble if self._chosen is None else Call(".select", self.ensemble, self._chosen)
        call = Call(".max_entropy_test", tested, self._statistic.value, method=self._method.value, seed=0)
        return Code(self.state, call)

    def _failed(self, error: Exception) -> None:
        self.result, self._slot.children, self._words.value = None, [], _parts.failure(error)

    def _panels(self) -> list[Panel]:
        return [] if self.result is None else charted(null_chart(self.result))


class TwoEdgeLab(View):
    """The geometry of a 2 × 2 covariance matrix. It needs no data.

    Parameters
    ----------
    source : view, optional
        A view to be linked with. The lab uses nothing of it.
    p1, p2 : float
        The probabilities of the two edges.
    covariance : float
        Their covariance, from −0.25 to 0.25.
    """

    _title = "Two-edge lab"
    _guide = "Set two probabilities and a covariance, and see which matrices two edges can really have."
    _follows = ()

    def __init__(
        self, source: Any = None, *, p1: float = 0.4, p2: float = 0.4, covariance: float = 0.04
    ) -> None:
        super().__init__(source)
        self._p1 = w.FloatSlider(min=0, max=1, step=0.01, description="p₁")
        self._p2 = w.FloatSlider(min=0, max=1, step=0.01, description="p₂")
        self._covariance = w.FloatSlider(
            min=-0.25, max=0.25, step=0.0001, description="Covariance", readout_format=".4f"
        )
        self._measure = self._menu("Contours", options=STATISTIC.fixed)
        self._put(p1, p2, covariance)
        self._boxes = [ChartBox(drag=self._dragged), ChartBox(), _parts.classed(ChartBox(), "narrow")]
        self._verdict, self._tables = w.HTML(), [w.HTML() for _ in range(3)]
        presets = [self._button(key, partial(self.set, *at), f"Load {key}") for key, at in _PRESETS.items()]
        sliders = _parts.tools(*map(self._when, (self._p1, self._p2, self._covariance)))
        tools = _parts.tools(_parts.tight(*presets), self._measure)
        charts, tables = _parts.columns(*self._boxes), _parts.columns(*self._tables)
        self._build(sliders, tools, self._verdict, charts, tables)

    @property
    def sigma(self) -> np.ndarray:
        """The 2 × 2 matrix on the screen."""
        return _sigma.sigma_of(self._p1.value, self._p2.value, self._covariance.value)

    def set(self, p1: float, p2: float, covariance: float) -> None:
        """Move the sliders.

        Parameters
        ----------
        p1, p2 : float
            The probabilities of the two edges.
        covariance : float
            Their covariance, from −0.25 to 0.25.
        """
        self._put(p1, p2, covariance)
        self._refresh()

    def _put(self, p1: float, p2: float, covariance: float) -> None:
        p1, p2 = number("p1", p1, most=1), number("p2", p2, most=1)
        covariance = number("covariance", covariance, least=-0.25, most=0.25)
        with self._quietly():
            self._p1.value, self._p2.value, self._covariance.value = p1, p2, covariance

    def _dragged(self, x: float, y: float) -> None:
        self.set(self._p1.value, round(min(max(x, 0), 1), 2), round(min(max(y, -0.25), 0.25), 4))

    def _draw(self) -> None:
        p, q, c, sigma = self._p1.value, self._p2.value, self._covariance.value, self.sigma
        limits = bnvar.bounds(p, q)
        (low, high), valid = limits.frechet, abs(c) <= limits.cauchy_schwarz[1] + 1e-10
        allowed = f"these probabilities allow {signed(low, 4)} to {signed(high, 4)}"
        if low - 1e-10 <= c <= high + 1e-10:
            on_bound = min(c - low, high - c) < 1e-10
            edge = " It lies on a Fréchet bound: one cell of the table is 0." if on_bound else ""
            self._verdict.value = _parts.text(f"Two edges can have this matrix: {allowed}.{edge}", "lead")
        elif valid:
            words = (
                f"Out of reach: it meets Cauchy–Schwarz, but {allowed}, or a cell of the table turns "
                "negative."
            )
            if attainable(sigma):
                words += " With 1 − p₂ in place of p₂, the same matrix can be reached."
            self._verdict.value = _parts.text(words, "error")
        else:
            words = f"Not a covariance matrix: it breaks Cauchy–Schwarz, ±{limits.cauchy_schwarz[1]:.4f}."
            self._verdict.value = _parts.text(words, "error")
        eigenvalues = np.linalg.eigvalsh(sigma)[::-1]
        self._boxes[0].show(_sigma.reach_chart(p, q, c))
        self._boxes[1].show(_sigma.triangle_chart(eigenvalues if valid else None, self._measure.value))
        self._boxes[2].show(_sigma.ellipse_chart(sigma if valid else None))
        both = p * q + c
        cells = [("First present", both, p - both), ("First absent", q - both, 1 - p - q + both)]
        matrix: list[Any] = [("First", *sigma[0]), ("Second", *sigma[1]), ("Eigenvalues", *eigenvalues)]
        measures = [("None applies", "", "")]
        if valid:
            v = variability(sigma)
            every = v.total, v.generalized, v.frobenius
            measures = [(m.name, figure(m.value), f"{m.normalized:.3f}") for m in every]
        self._tables[0].value = _table(["Probability", "Second present", "Second absent"], cells)
        self._tables[1].value = _table(["Σ", "First", "Second"], matrix)
        self._tables[2].value = _parts.table(["Measure", "Value", "Normalized"], measures)

    def _panels(self) -> list[Panel]:
        return charted(*(box.chart for box in self._boxes if box.chart))


def _table(header: list[str], rows: list[Any]) -> str:
    return _parts.table(header, [(name, signed(a, 4), signed(b, 4)) for name, a, b in rows])
