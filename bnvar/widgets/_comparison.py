"""Learners and sample sizes side by side."""

from __future__ import annotations

import dataclasses
from functools import partial
from typing import Any, ClassVar

import ipywidgets as w

from bnvar import Comparison
from bnvar._display import as_csv
from bnvar._interface import LEARNERS, cautions, cells_of, comparable, comparing, compiling, members, named
from bnvar.plot import _result_charts, _scenes
from bnvar.plot._figures import Panel
from bnvar.plot._networks import draw_network
from bnvar.widgets import _exports, _parts
from bnvar.widgets._chart import ChartRow
from bnvar.widgets._choice import SETTINGS, Request
from bnvar.widgets._code import Code
from bnvar.widgets._data import Reading
from bnvar.widgets._network import NetworkPicture
from bnvar.widgets._planner import Plan, Planner, read_sizes
from bnvar.widgets._session import RunStatus
from bnvar.widgets._state import State, Task
from bnvar.widgets._table import OpenedResult, first_table
from bnvar.widgets._view import View

_OTHER_PEOPLE = (
    "These were learned from different rows, so their difference is no test. To test it, put both in one "
    "table with a column for the group, and open the Groups tab."
)


_GREYED = {
    "mixed": (
        "The grey learners cannot take categories and numbers in one table. Under Data, drop those of one "
        "kind."
    ),
    "discrete": "The grey learners need numbers, and this table's columns are categories.",
    "continuous": "The grey learners need categories. Under Data, “Cut numbers” makes them.",
}


class Comparing(View):
    """A view that shows a finished comparison, or runs one of its own while it is on the screen."""

    _kind: ClassVar[type]  # of `comparison`
    _file: ClassVar[str]  # the name of a download

    def __init__(self, source: Any, blocking: bool | None) -> None:
        super().__init__(source if isinstance(source, State | View) else None, blocking=blocking)
        if isinstance(source, self._kind):
            self.state.opened = OpenedResult(source)
        self.comparison: Any = None
        self._plan: Any = None  # what is running, stopped or finished
        self._work, self._hint = self._worker(self._broke), w.HTML()
        self._bar = _parts.StatusBar(self._button("Cancel", self._cancel_or_resume))

    def _halt(self) -> None:
        """Stop, and show what is finished."""
        raise NotImplementedError

    def _broke(self, error: Exception) -> None:
        self._halt()
        self._failed(error)

    def _drop_plan(self, words: str = "") -> None:
        self._work.cancel()
        self._plan = None
        self._bar.show(RunStatus(), words)

    def _cancel_or_resume(self) -> None:
        with self.state.lock:
            if self._bar.status.busy:
                return self._halt()
            self._drop_plan()
            self._refresh()

    def _wake(self, awake: bool) -> None:
        if not awake and self._bar.status.busy:
            self._drop_plan()
            self._drawn = None
        super()._wake(awake)

    def _save(self) -> None:
        self._outlet.download(f"{self._file}.bnvar", _exports.saved(self.comparison))

    def _call(self, assessed: bool = False) -> Code | None:
        return None if self.comparison is None else Code(self.state, self.comparison)

    def _result(self) -> Any:
        return self.comparison


class ComparisonView(Comparing):
    """Learners and sample sizes side by side. `comparison` is what is on the screen.

    Parameters
    ----------
    source : bnvar.Comparison, table or view, optional
        A finished comparison; or a table or a running view, for one that grows as the user asks.
    learners : list or dict, optional
        As in `bnvar.compare`. By default hill climbing and one other.
    sample_sizes : list of int, optional
        By default four, up to the size of the table.
    truth : graph or list of arcs, optional
        The true network, to show the bias too.
    **settings
        For a table: `replicates`, `resampling`, `model`, `seed` (0), `workers` and `blocking`.
    """

    _title = "Comparison"
    _guide = (
        "Lower is steadier, but a learner that finds few edges is steady for free: read the charts together."
    )
    _follows = ("table", "request", "opened", "truth", "selection", "layouts", "busy")
    _kind, _file = Comparison, "bnvar-comparison"
    _of_learners = True

    def __init__(
        self,
        source: Any = None,
        learners: Any = None,
        *,
        sample_sizes: Any = None,
        truth: Any = None,
        **settings: Any,
    ) -> None:
        super().__init__(source, settings.pop("blocking", None))
        others = comparing.labelled(learners) if learners is not None else None if self._of_learners else {}
        sizes = None if sample_sizes is None else comparing.listed_sizes(sample_sizes)
        self._planner = Planner(others, sizes)
        self._shown: Plan | None = None  # what `comparison` is of
        self._adopted = None
        self._settings: dict[str, Any] | None = None  # its own, where it has a table of its own
        above = []
        if not isinstance(source, State | View | Comparison):
            self.state.table = table = first_table(source, settings.pop("model", None))
            first = next(iter((others or comparing.labelled("hc")).values()))
            self._settings, self.state.truth = SETTINGS | {"learner": first} | settings, table.truth
            self._take_table()
            above = [Reading(self.state)]
        if truth is not None:
            self.state.truth = truth
        self._lay_out(above)

    def _take_table(self) -> None:
        if self._settings is not None and (table := self.state.table) and table.source:
            self.state.request = Request(table.source, **self._settings)

    def _changed(self, change: Any) -> None:
        if change["name"] == "table":
            self._take_table()
        super()._changed(change)

    def _lay_out(self, above: list[Reading]) -> None:
        self._toggles: dict[str, w.ToggleButton] = {}
        self._chips, self._greyed = _parts.toolbar(), w.HTML()
        typed = w.Text(description="Sample sizes", continuous_update=False)
        self._typed = self._when(_parts.classed(typed, "sizes"), self._type_sizes)
        self._asking = _parts.stacked(
            _parts.tools(self._chips, self._typed, *self._bar.widgets), self._greyed
        )
        self._sides = [self._menu("Difference of"), self._menu("minus")]
        self._verdict, self._table, self._notes = w.HTML(), w.HTML(), w.HTML()
        self._picture, self._charts = NetworkPicture(self.state), ChartRow(220 if self._of_learners else 190)
        self._pair = _parts.stacked(_parts.tools(*self._sides), self._verdict, self._picture)
        self._downloads = _parts.tight(
            self._button("Table (CSV)", self._save_table, "Download the numbers of the charts"),
            self._button("Comparison (.bnvar)", self._save, "Download every replicate"),
        )
        self._present(None)
        details = [self._pair, self._table] if self._of_learners else []
        answer = [self._notes, self._charts, *details, self._downloads]
        self._build(self._asking, self._hint, *answer, above=above)

    def _save_table(self) -> None:
        self._outlet.download(f"{self._file}.csv", as_csv(self.comparison.table()))

    def _toggle(self, name: str, on: bool) -> None:
        self._planner.toggle(name, on, self.state.request)
        self._refresh()

    def _type_sizes(self, typed: str) -> None:
        self._planner.sizes = read_sizes(typed) or None
        self._refresh()

    def _halt(self) -> None:
        self._work.cancel()
        self._bar.show(dataclasses.replace(self._bar.status, busy=False))
        if self._shown != self._plan:
            self._present(None)

    def _draw(self) -> None:
        request, opened = self.state.request, self.state.opened
        given = self.state.opened_as(Comparison)
        if given and not _of_one_run(given):  # running its learners on one table would give another
            request = None
        _parts.show(self._asking, request)
        if request is None:
            self._drop_plan()
            empty = _parts.text("Comparing needs a table: pass one, or upload it under Data.", "empty")
            self._hint.value = "" if given or self.state.table else empty
            return self._present(given)
        if given and opened is not self._adopted:
            self._adopted = opened
            self._planner.adopt(given, learners=self._of_learners)
        plan, notes = self._planner.plan(request, self.state.truth)
        self._typed.value, self._hint.value = " ".join(map(str, plan.sizes)), _parts.notes(notes)
        self._offer_learners(request, plan)
        if self._shown is None or self._shown.source is not plan.source:
            self._present(None)
        if self.state.busy:  # the main run goes first
            self._drop_plan("Waiting for the main run…")
        elif plan != self._plan:
            self._plan = plan
            self._report(0, plan.replicates * len(plan.learners) * len(plan.sizes))
            self._work.submit(self._compute(plan, request.workers))
        else:
            self._present(self.comparison, self._shown)

    def _offer_learners(self, request: Request, plan: Plan) -> None:
        kind, names = request.source.columns.kind, list(LEARNERS) if self._of_learners else []
        for name in names:
            if name not in self._toggles:
                button = w.ToggleButton(description=name)
                self._toggles[name] = self._when(button, partial(self._toggle, name))
            toggle, learner = self._toggles[name], LEARNERS[name]
            toggle.value, toggle.disabled = name in plan.learners, kind not in learner.kinds
            toggle.tooltip = f"Compare with {learner.title}"
            if toggle.disabled:
                toggle.tooltip = f"{learner.title} needs all columns {' or all '.join(learner.kinds)}"
            elif name == request.learner.label:
                toggle.tooltip = "The main learner is always compared"
        self._chips.children = [self._toggles[name] for name in names]
        _parts.show(self._chips, names)
        greyed = any(toggle.disabled for toggle in self._chips.children)
        self._greyed.value = _parts.text(_GREYED[kind] if greyed else "")

    def _compute(self, plan: Plan, workers: int | None) -> Task:
        yield from self._planner.compute(plan, workers, self._report, partial(self._present, plan=plan))
        yield lambda: self._report(self._bar.status.total, self._bar.status.total, busy=False)

    def _report(self, done: int, total: int, busy: bool = True) -> None:
        self._bar.show(RunStatus(done, total, busy, busy and compiling()))

    def _present(self, result: Comparison | None, plan: Plan | None = None) -> None:
        self.comparison, self._shown = result, plan
        _parts.show(self._downloads, result)
        self._retake()
        self._charts.show([] if result is None else _result_charts.comparison_charts(result))
        if result is None:
            self._table.value = self._notes.value = ""
            return _parts.show(self._pair, False)
        notes = [note for e in members(result).values() if e.settings for note in cautions(e.settings)]
        self._notes.value = _parts.notes(notes)
        if self._of_learners:
            header, *rows = cells_of(result)
            self._table.value = _parts.table(header, rows)
            with self._quietly():
                self._differ(result)

    def _differ(self, result: Comparison) -> None:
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
        if self.state.ensemble is None and self.state.session is None:  # alone, it has no other to show
            self.state.show(result[a])
        where = self.state.placed() if self.state.ensemble else _scenes.placed(result[a])
        picked = [edge for edge in self.selection if set(edge) <= set(result[a].nodes)]
        if comparable(result, a, b):
            self._picture.show(scene := _scenes.difference(result, a, b, where, picked))
            conclusion = result.difference(a, b, seed=0).conclusion
            self._verdict.value = _parts.text(conclusion, "lead") + _parts.text(scene.note)
        else:
            self._picture.scene, self._verdict.value = None, _parts.text(_OTHER_PEOPLE, "lead")
        _parts.show(self._picture, self._picture.scene)

    def _panels(self) -> list[Panel]:
        charts, scene = self._charts.panels(), self._picture.scene
        if self.comparison is None or scene is None or len(members(self.comparison)) < 2:
            return charts
        bare = dataclasses.replace(scene, note="")  # the learners' names leave no room for it
        return [*charts, partial(draw_network, scene=bare, heading="Edges that clearly differ")]


class SampleSizes(ComparisonView):
    """The dashboard's comparison of one learner with itself."""

    _title = "Sample size"
    _guide = (
        "How much resamples of each size differ. Resamples share rows, so they are no repeats of the study."
    )
    _of_learners = False


def _of_one_run(result: Comparison) -> bool:
    """Whether it is as `compare` makes one: of one table, with one way to resample and one seed."""
    settings = [ensemble.settings for ensemble in members(result).values()]
    return len({one and (one.fingerprint, one.resampling, one.seed) for one in settings}) == 1
