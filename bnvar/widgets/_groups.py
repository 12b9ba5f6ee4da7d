"""The networks of groups side by side, and whether they differ."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import ipywidgets as w

from bnvar import Dataset, GroupComparison
from bnvar import _interface as core
from bnvar._checks import whole
from bnvar._display import as_csv, figure, p_text
from bnvar._errors import shareable
from bnvar._interface import GroupRun
from bnvar._page import Choices
from bnvar.learners import Learner
from bnvar.plot import _scenes
from bnvar.plot._arranging import as_before
from bnvar.plot._figures import Panel
from bnvar.plot._paper import group_panels
from bnvar.plot._scenes import Placed
from bnvar.widgets import _parts
from bnvar.widgets._comparison import Comparing
from bnvar.widgets._data import Reading
from bnvar.widgets._network import NetworkPicture
from bnvar.widgets._session import RunStatus
from bnvar.widgets._state import State, Task, relay
from bnvar.widgets._table import first_table
from bnvar.widgets._view import View

_PERMUTATIONS = (99, 199, 499, 999, 1_999, 4_999, 9_999)
_MOST_ROWS, _FEWEST_PEOPLE = 100, 5


class _Design(NamedTuple):
    """What decides each permutation."""

    dataset: Dataset
    by: Hashable
    paired: Hashable | None
    learner: Learner | None
    seed: int


class Groups(Comparing):
    """The groups' networks in one layout, with their difference. `comparison` is what is on the screen.

    Parameters
    ----------
    source : GroupComparison, table or view, optional
        A finished comparison; or a table or a dashboard, whose column of groups the user picks.
    by, paired, permutations : optional
        As in `bnvar.compare_groups`. Without `by`, nothing is computed until it is picked.
    learner, seed : optional
        For a table. Beside a dashboard, they are the dashboard's.
    blocking : bool, optional
        Whether work is done before a call returns. By default it is, except in a live notebook.
    """

    _title = "Groups"
    _guide = "The rows are shuffled among the groups, to see how far the networks would differ by chance."
    _follows, _panel_size = ("table", "request", "opened", "selection", "layouts", "busy"), (5, 4)
    _kind, _file = GroupComparison, "bnvar-groups"

    def __init__(
        self,
        source: Any = None,
        by: Hashable | None = None,
        *,
        paired: Hashable | None = None,
        permutations: int = 999,
        learner: Any = None,
        seed: int = 0,
        blocking: bool | None = None,
    ) -> None:
        super().__init__(source, blocking)
        above = []
        if not isinstance(source, State | View | GroupComparison):
            # The permutations allow for the rows of one person, so there is nothing to ask about those.
            as_given = paired is None or isinstance(source, Dataset)
            self.state.table = first_table(source) if as_given else first_table(source, independent=True)
            above = [Reading(self.state)]
        self._own = None if learner is None else core.as_learner(learner), whole("seed", seed, least=0)
        self._wanted = {"by": by, "paired": paired}
        self._design: _Design | None = None  # the plan is its number of permutations
        self._run: GroupRun | None = None  # of the design, with the permutations that are finished
        self._offered: Dataset | None = None  # the one whose columns are in the menus
        self._places: Placed | None = None
        self._lay_out(whole("permutations", permutations), above)

    def _lay_out(self, permutations: int, above: list[Reading]) -> None:
        self._menus = {
            "by": self._menu("Groups", partial(self._want, "by")),
            "paired": self._menu("Paired by", partial(self._want, "paired")),
        }
        counts = [(f"{n:,}", n) for n in sorted({*_PERMUTATIONS, permutations})]
        self._count = self._menu("Permutations", options=counts, value=permutations)
        self._asking = _parts.tools(*self._menus.values(), self._count, *self._bar.widgets)
        self._verdict, self._key, self._table, self._methods, self._code = (w.HTML() for _ in range(5))
        self._panes: list[w.VBox] = []  # each holds a heading and a picture
        self._grid = _parts.classed(_parts.columns(), "panes")
        downloads = _parts.tight(
            self._report_button(lambda: self.comparison, self._as_drawn),
            self._button("Differences (CSV)", self._save_table, "Download the table of edges"),
            self._button("Groups (.bnvar)", self._save, "Download it, to open again"),
            self._button("Copy this call", self._copy, "Copy the Python call for this comparison"),
        )
        parts = [self._verdict, self._grid, self._key, self._table, self._methods, downloads, self._code]
        self._answer = _parts.stacked(*parts)
        self._build(self._asking, self._hint, self._answer, above=above)

    def _want(self, option: str, place: int) -> None:
        self._wanted[option] = None if place < 0 else core.source_labels(self.state.table.dataset)[place]
        self._refresh()

    def _draw(self) -> None:
        table, request = self.state.table, self.state.request
        dataset = table.dataset if table and table.source else None
        _parts.show(self._asking, dataset is not None)
        if dataset is None:
            given = self.state.opened_as(GroupComparison)
            needed = "" if given or table else "This needs a table: pass one, or upload it under Data."
            return self._rest(given, needed)
        self._offer(dataset)
        if (by := self._wanted["by"]) is None:
            none = f"No column has from 2 to {core.MOST_GROUPS} values. Cut one into bins under Data."
            some = "Under “Groups”, pick the column that says which group a row is in."
            return self._rest(None, some if len(self._menus["by"].options) > 1 else none)
        self._hint.value = ""
        learner, seed = self._own
        if request:
            learner = core.single_learner(request.learner, request.source.columns, len(dataset))
            seed = request.seed
        design = _Design(dataset, by, self._wanted["paired"], learner, seed)
        if design != self._design:
            self._design, self._run, self._plan = design, None, None
            self._present(None)
        if self._plan != self._count.value:
            self._plan = self._count.value
            self._report(busy=True)
            self._work.submit(self._compute(design, self._run, self._plan, request and request.workers))
        else:
            self._present(self.comparison)

    def _rest(self, given: GroupComparison | None, words: str) -> None:
        self._drop_plan()
        self._design, self._run, self._hint.value = None, None, _parts.text(words, "empty")
        self._present(given)

    def _offer(self, dataset: Dataset) -> None:
        """A choice lasts as long as the table has its column."""
        labels = core.source_labels(dataset)
        if dataset is not self._offered:
            if self._offered is not None:
                self._wanted = {option: v if v in labels else None for option, v in self._wanted.items()}
            self._offered, values = dataset, core.candidates(dataset)
            self._choices = {
                "by": [label for label, n in values.items() if 2 <= n <= core.MOST_GROUPS],
                "paired": [label for label, n in values.items() if _FEWEST_PEOPLE <= n < len(dataset)],
            }
        for (option, menu), nothing in zip(self._menus.items(), ("Choose…", "Not paired"), strict=True):
            wanted = self._wanted[option]
            shown = [(str(v), i) for i, v in enumerate(labels) if v in self._choices[option] or v == wanted]
            _parts.offer(menu, [(nothing, -1), *shown], labels.index(wanted) if wanted in labels else -1)

    def _compute(self, design: _Design, run: GroupRun | None, permutations: int, workers: int | None) -> Task:
        run = run or GroupRun(*design)
        yield partial(setattr, self, "_run", run)
        yield from relay(run.steps(permutations, core.Runner(workers)), lambda _step: self._report(busy=True))
        yield partial(self._present, run.result(permutations))
        yield partial(self._report, busy=False)

    def _report(self, busy: bool) -> None:
        done = min(max(len(self._run.finished) - 1, 0), self._plan) if self._run else 0
        self._bar.show(RunStatus(done, self._plan, busy, noun="permutation"))

    def _halt(self) -> None:
        """The permutations that are finished are a test too."""
        self._work.cancel()
        self._report(busy=False)
        self._present(self._run.result(self._plan) if self._run and self._bar.status.done else None)

    def _broke(self, error: Exception) -> None:
        self._report(busy=False)
        self._present(None)
        self._failed(error)

    def _present(self, result: GroupComparison | None) -> None:
        if result is not self.comparison:
            self._code.value = ""
        self.comparison = result
        _parts.show(self._answer, result)
        self._places = (self._places or _scenes.placed_groups(result)) if result else None
        if result is not None:
            self._show_networks(result)
            strengths = ", ".join(map(figure, result.summary().strength))
            pvalue = p_text(result.strength_pvalue, result.permutations)
            known = set(map(shareable, self.state.table.notes if self.state.table else ()))
            lead = _parts.text(core.verdict(core.permuted(result)), "lead")
            notes = _parts.notes(note for note in result.warnings if shareable(note) not in known)
            self._verdict.value = lead + _parts.text(f"Global strength: {strengths} ({pvalue}).") + notes
            self._table.value, self._methods.value = _table(result), _parts.text(result.methods, "methods")
        self._retake()

    def _show_networks(self, result: GroupComparison) -> None:
        assert self._places is not None
        home = self.state.placed() if self.state.ensemble else None
        home = home if home and set(home.nodes) >= set(self._places.nodes) else None
        self._places = as_before(self._places, home.centres) if home else self._places
        scenes = _scenes.groups(result, self._places, self.state.selection)
        while len(self._panes) < len(scenes):
            self._panes.append(_parts.stacked(w.HTML(), NetworkPicture(self.state)))
        for pane, (words, scene) in zip(self._panes, scenes, strict=False):
            heading, picture = pane.children
            heading.value = _parts.heading(words, "")
            picture.show(scene, home)
        self._key.value = _parts.text(" ".join(dict.fromkeys(f"{s.note} {s.key}" for _, s in scenes)))
        self._grid.children = self._panes[: len(scenes)]

    def _as_drawn(self) -> Choices:
        return Choices(positions=self._places and self._places.positions)

    def _save_table(self) -> None:
        self._outlet.download(f"{self._file}.csv", as_csv(self.comparison.edges()))

    def _copy(self) -> None:
        if call := self._call():
            self._outlet.copy(call.cell)
            self._code.value = _parts.text(call.cell, "methods") + _parts.texts(call.notes)

    def _panels(self) -> list[Panel]:
        if self.comparison is None or self._places is None:
            return []
        return group_panels(*zip(*_scenes.groups(self.comparison, self._places), strict=True))


def _table(result: GroupComparison) -> str:
    edges, k = result.edges(), len(result.groups)
    header = ["Edge", *(f"Weight in {g}" for g in result.groups), "Difference", "p", "Adjusted p", "Found in"]
    rows = [
        [
            f"{u} – {v}",
            *map(_parts.signed, row[: k + 1]),
            *map(figure, row[k + 1 : -1]),
            ", ".join(map(str, row[-1])),
        ]
        for u, v, *row in edges.head(_MOST_ROWS).itertuples(index=False)
    ]
    more = f"These are the {_MOST_ROWS} most different of {len(edges):,} edges."
    return _parts.table(header, rows) + _parts.text(more if len(edges) > _MOST_ROWS else "") if rows else ""
