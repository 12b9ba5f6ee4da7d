"""Learners and sample sizes side by side."""

from __future__ import annotations

import contextlib
import re
from functools import partial
from typing import Any

import ipywidgets as w

from bnvar._display import figure, span
from bnvar._drivers import comparing
from bnvar._drivers.runs import Run, resume
from bnvar._kernels.jit import compiling
from bnvar._results import comparison
from bnvar._results.comparison import members, named
from bnvar._running.settings import cautions
from bnvar.learners._base import Learner
from bnvar.plot import _result_charts, _scenes
from bnvar.plot._figures import Panel, charted
from bnvar.widgets import _parts, _request
from bnvar.widgets._chart import ChartBox
from bnvar.widgets._controls import SETTINGS
from bnvar.widgets._network import NetworkPicture
from bnvar.widgets._request import Request
from bnvar.widgets._state import State
from bnvar.widgets._table import first_table
from bnvar.widgets._view import View
from bnvar.widgets._worker import Task

_RIVALS = {"discrete": "mmhc", "continuous": "mmhc", "mixed": "tabu"}


class Comparison(View):
    """A finished `bnvar.Comparison`; or, given a table or a running view, one that grows as the user asks.

    `comparison` is what is on the screen. `settings` are those of `bootstrap`, for a table.
    """

    _title = "Comparison"
    _guide = (
        "Lower is steadier, but a learner that finds few edges is steady for free: read the charts together."
    )
    _follows, _needs_ensemble = ("_request", "truth", "selection", "_layouts", "busy"), False
    _rivals = True

    def __init__(
        self,
        source: Any = None,
        learners: Any = None,
        *,
        sample_sizes: Any = None,
        truth: Any = None,
        **settings: Any,
    ) -> None:
        shared, finished = isinstance(source, State | View), isinstance(source, comparison.Comparison)
        super().__init__(source if shared else None, blocking=settings.pop("blocking", None))
        self.comparison: comparison.Comparison | None = None
        self._extra = None if learners is None else comparing.labelled(learners)
        self._sizes = None if sample_sizes is None else comparing.listed_sizes(sample_sizes)
        self._runs: dict[Any, Run] = {}
        self._asked: Any = None
        if not shared and not finished:
            table = first_table(source, settings.pop("model", None))
            if table.source is None:
                raise table.error or ValueError
            first = next(iter((self._extra or comparing.labelled("hc")).values()))
            wanted: dict[str, Any] = SETTINGS | {"learner": first} | settings
            self.state._request = Request(table.source, **wanted)
            self.state.truth = table.truth
        if truth is not None:
            self.state.truth = truth
        self._work, self._status = self._worker(), _parts.classed(w.HTML(), "status")
        self._toggles: dict[str, w.ToggleButton] = {}
        self._chips = _parts.classed(_parts.tools(), "tight")
        self._typed = _parts.classed(w.Text(description="Sample sizes", continuous_update=False), "sizes")
        self._asking = _parts.tools(self._chips, self._when(self._typed, self._type_sizes), self._status)
        self._boxes, self._charts = (
            [ChartBox(220 if self._rivals else 190) for _ in range(3)],
            _parts.columns(),
        )
        self._sides = [self._when(w.Dropdown(description=name)) for name in ("Difference of", "minus")]
        self._verdict, self._table, self._notes = w.HTML(), w.HTML(), w.HTML()
        self._picture = NetworkPicture(self.state)
        self._pair = _parts.classed(
            w.VBox([_parts.tools(*self._sides), self._verdict, self._picture]), "view"
        )
        _parts.show(self._pair, False)
        if finished:
            self.comparison = source
        self._build(self._asking, self._notes, self._charts, *[self._pair, self._table] * self._rivals)

    def _start_from(self, given: comparison.Comparison) -> None:
        """Show a finished comparison.

        If the data is at hand, the user may add to it, and nothing is run twice.
        """
        self.comparison = given
        with contextlib.suppress(ValueError):
            self._runs = {key: resume(ensemble) for key, ensemble in members(given).items()}
            self._sizes = given.sample_sizes
            if self._rivals:
                self._extra = {label: run.learner for (label, _), run in self._runs.items()}

    def _toggle(self, name: str, on: bool) -> None:
        extra, request = dict(self._others(self.state._request)), self.state._request
        self._extra = {k: v for k, v in extra.items() if k != name} | (
            {name: _request.sibling(name, request.learner)} if on else {}
        )
        self._refresh()

    def _type_sizes(self, typed: str) -> None:
        words = re.split(r"[\s;]+|,(?!\d{3}\b)|(?<=\d{3}),", typed.strip())
        if not all(word.replace(",", "").isdecimal() for word in words if word):
            raise ValueError(
                f"Sample sizes are whole numbers with spaces between them, such as 100 500, not {typed!r}."
            )
        self._sizes = [int(word.replace(",", "")) for word in words if word] or None
        self._refresh()

    def _others(self, request: Request) -> dict[Any, Learner]:
        kind = request.source.columns.kind
        if self._extra is not None:
            return {label: learner for label, learner in self._extra.items() if kind in learner.kinds}
        rival = "hc" if request.learner.name == _RIVALS[kind] else _RIVALS[kind]
        return {rival: _request.sibling(rival, request.learner)} if self._rivals else {}

    def _draw(self) -> None:
        request = self.state._request
        _parts.show(self._asking, request)
        if request is None:
            self._work.cancel()
            self._present(self.comparison if self._asked is None else None)
            return
        others = self._others(request)
        learners = (
            {} if request.learner in others.values() else {request.learner.label: request.learner}
        ) | others
        rows = request.source.rows or request.settings().sample_size
        top = rows // 2 if request.resampling == "subsample" else rows
        sizes = self._sizes or sorted({*(max(int(float(f"{top / d:.1g}")), 10) for d in (10, 5, 2)), top})
        self._typed.value = " ".join(map(str, sizes))
        self._offer_learners(request, learners)
        asked = (
            request.source,
            learners,
            sizes,
            request.replicates,
            request.resampling,
            request.seed,
            self.state.truth,
        )
        if self.state.busy:  # the main run goes first
            self._work.cancel()
            self._asked, self._status.value = (), _parts.progress("Waiting for the main run…", 0)
        elif asked != self._asked:
            self._asked, self._status.value = asked, _parts.progress("Starting…", 0)
            self._work.submit(self._compute(request, learners, sizes))
        else:
            self._present(self.comparison)

    def _offer_learners(self, request: Request, learners: dict[Any, Learner]) -> None:
        names = _request.suited(request.source.columns.kind) if self._rivals else []
        for name in names:
            if name not in self._toggles:
                self._toggles[name] = self._when(
                    w.ToggleButton(description=name), partial(self._toggle, name)
                )
            toggle = self._toggles[name]
            toggle.value, toggle.tooltip = name in learners, f"Compare with {name}"
        self._chips.children = [self._toggles[name] for name in names]
        _parts.show(self._chips, names)

    def _compute(self, request: Request, learners: dict[Any, Learner], sizes: list[int]) -> Task:
        runs, total = (
            comparing.plan(request.source, learners, sizes, request.resampling, request.seed),
            request.replicates,
        )
        for key, run in runs.items():
            runs[key] = next((kept for kept in self._runs.values() if kept.continues(run)), run)
        self._runs, truth = runs, comparing.true_graph(request.source, self.state.truth)
        ready = {}
        for key, run in runs.items():
            fresh = len(run.finished) < total
            with contextlib.closing(run.advance(total, request.workers)) as steps:
                for _ in steps:
                    done = sum(min(len(r.finished), total) for r in runs.values())
                    words = (
                        "Compiling, once…" if compiling() else f"{done:,} of {total * len(runs):,} replicates"
                    )
                    yield partial(
                        setattr, self._status, "value", _parts.progress(words, done / total / len(runs))
                    )
            ready[key] = run.ensemble(total)
            if len(ready) == len(runs) or (fresh and len(ready) % len(sizes) == 0):
                yield partial(self._present, comparison.Comparison(dict(ready), True, truth))
        yield partial(setattr, self._status, "value", _parts.progress(f"{total * len(runs):,} replicates", 1))

    def _wake(self, awake: bool) -> None:
        if not awake and not self._work.wait(0):
            self._work.cancel()
            self._asked, self._drawn = (), None
        super()._wake(awake)

    def _present(self, result: comparison.Comparison | None) -> None:
        self.comparison = result
        if result is None:
            self._charts.children, self._table.value = [], ""
            self._notes.value = _parts.text(
                "Comparing needs a table: pass one, or upload it under Data.", "empty"
            )
            return _parts.show(self._pair, False)
        charts = _result_charts.comparison_charts(result)
        for box, chart in zip(self._boxes, charts, strict=False):
            box.show(chart)
        self._charts.children = self._boxes[: len(charts)]
        notes = [note for e in members(result).values() if e.settings for note in cautions(e.settings)]
        self._notes.value = _parts.texts(notes[-1:], "warning")
        if self._rivals:
            self._table.value = _table(result)
            with self._quietly():
                self._differ(result)
        self._retake()

    def _differ(self, result: comparison.Comparison) -> None:
        keys = list(members(result))
        _parts.show(self._pair, len(keys) > 1)
        if len(keys) < 2:
            return
        options = [(name, key) for (name, _), key in zip(named(result), keys, strict=True)]
        last = [key for key in keys if key[1] == keys[-1][1]]
        same = tuple(self._sides[0].options) == tuple(options)
        for menu, default in zip(self._sides, last if len(last) > 1 else (keys[0], keys[-1]), strict=False):
            _parts.offer(menu, options, menu.value if same else default)
        a, b = (menu.value for menu in self._sides)
        if self.state.ensemble is None:
            self.state._show(result[a])
        scene = _scenes.difference(result, a, b, self.state._placed(), self.state.selection)
        self._picture.show(scene)
        self._verdict.value = _parts.text(result.difference(a, b, seed=0).conclusion, "lead") + _parts.text(
            scene.note
        )

    def _panels(self) -> list[Panel]:
        if self.comparison is None:
            return []
        return charted(*_result_charts.comparison_charts(self.comparison))


class SampleSizes(Comparison):
    """The dashboard's comparison of one learner with itself."""

    _title = "Sample size"
    _guide = "If variability still falls at the right, more rows would help. Repeated rows can make it rise."
    _rivals = False


def _table(result: comparison.Comparison) -> str:
    header = ["Ensemble", "Edges", "Total variance", "95% interval", "Normalized"]
    more = {"bias": "Squared bias", "mean_shd": "SHD", "seconds": "Seconds"}
    table = result.table().dropna(axis=1, how="all")
    shown = [name for name in more if name in table]
    rows = [
        [
            name,
            *map(figure, (row["mean_edges"], row["total"])),
            span(e.variability().total.interval if len(e) == 1 else (row["total_lower"], row["total_upper"])),
            *(figure(row[column]) for column in ("total_normalized", *shown)),
        ]
        for (name, e), (_, row) in zip(named(result), table.iterrows(), strict=True)
    ]
    return _parts.table([*header, *(more[name] for name in shown)], rows)
