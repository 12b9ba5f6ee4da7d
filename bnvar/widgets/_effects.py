"""The effect of one node on another, with what to adjust for marked on the network."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import ipywidgets as w

from bnvar import Assessment
from bnvar._call import Call
from bnvar._interface import RULED_OUT, Effect, Variable, contents, effect_words, estimating
from bnvar.plot import _scenes
from bnvar.plot._figures import Panel
from bnvar.plot._networks import draw_network
from bnvar.widgets import _parts
from bnvar.widgets._assessed import needs_assessment
from bnvar.widgets._code import Code
from bnvar.widgets._network import NetworkPicture
from bnvar.widgets._state import Task, relay
from bnvar.widgets._view import View
from bnvar.widgets._wording import HIDDEN_CAUSES, on_screen

_MOST_LEVELS = 12
_NO_TABLE = "An effect is estimated on the table, which this result lacks. Open the table itself."


class _Choice(NamedTuple):
    """In a menu: a node, with the two values of a cause or the level of an outcome."""

    node: Hashable
    detail: Any = None


class Effects(View):
    """The total effect of a cause on an outcome, as `Assessment.effect` gives it.

    Parameters
    ----------
    source : Assessment or view, optional
        What to show, or a view whose assessment to share.
    """

    _title = "Effect"
    _guide = "What would setting one column do to another, and what must be adjusted for?"
    _follows = ("ensemble", "assessment", "selection", "layouts")
    _panel_size = (7.5, 5.5)

    def __init__(self, source: Any = None) -> None:
        super().__init__(source)
        self._cause, self._outcome = self._menu("Cause"), self._menu("Outcome")
        self._hidden = self._menu(HIDDEN_CAUSES.label, self._allow, options=HIDDEN_CAUSES.fixed)
        self._lead, self._words, self._note = w.HTML(), w.HTML(), w.HTML()
        self._picture, self._estimator = NetworkPicture(self.state), self._worker()
        self._asked: tuple[Assessment, _Choice, _Choice] | None = None
        self._effect: Effect | None = None
        self._menus = _parts.tools(self._cause, self._outcome, self._hidden)
        network = _parts.classed(_parts.stacked(self._picture, self._note), "wide")
        self._answer = _parts.columns(network, self._words)
        self._build(self._menus, self._lead, self._answer)

    @property
    def effect(self) -> Effect | None:
        """What is on the screen. It waits for one that is under way."""
        self.wait()
        return self._effect

    def ask(
        self, cause: Hashable, outcome: Hashable, values: Sequence[Any] | None = None, *, level: Any = None
    ) -> None:
        """Show this effect.

        Parameters
        ----------
        cause, outcome : label
        values, level : optional
            As in `Assessment.effect`.
        """
        with self.state.lock:
            if not isinstance(found := self.state.shown, Assessment):
                raise ValueError("An effect needs an assessment. Wait for the dashboard's, or pass one.")
            estimating(found, cause, outcome, values, level).close()  # which checks them
            with self._quietly():
                self._offer(found, _Choice(cause, values and tuple(values)), _Choice(outcome, level))
            self._refresh()

    def _allow(self, hidden_causes: bool) -> None:
        self.state.assessor.start(hidden_causes=hidden_causes)

    def _offer(self, found: Assessment, cause: _Choice | None, outcome: _Choice | None) -> None:
        """At first the ends of the surest cause, or else of the most probable edge."""
        source = contents(found.ensemble).source
        assert source is not None
        variables = [Variable(source.require_table(), v) for v in range(len(found.ensemble.nodes))]
        present = [one for one in variables if one.label not in source.columns.design.past]
        arcs = sorted(found.graph().edges(data=True), key=lambda arc: (arc[2]["mark"] != "-->", arc[2]["q"]))
        first = arcs[0][:2] if arcs else (variables[0].label, present[-1].label)
        menus = (self._cause, variables, _causes, cause), (self._outcome, present, _outcomes, outcome)
        for (menu, offered, entries, chosen), usual in zip(menus, first, strict=True):
            options = [entry for one in offered for entry in entries(one)]
            if chosen is None or all(chosen.node != one.label for one in offered):
                chosen = _Choice(usual)
            own = [choice for _, choice in options if choice.node == chosen.node]
            if chosen.detail is None and own[-1].detail is not None:
                chosen = own[-1]
            elif chosen not in own:
                options.append((f"{chosen.node}: {chosen.detail}", chosen))
            _parts.offer(menu, options, chosen)

    def _draw(self) -> None:
        found, assessor, source = self.state.shown, self.state.assessor, contents(self.state.ensemble).source
        lacking = _NO_TABLE if source is None or source.table is None else ""
        lacking = lacking or ("" if isinstance(found, Assessment) else needs_assessment(self.state))
        _parts.show(self._hidden, assessor and self.state.request)
        self._hidden.value = assessor.hidden_causes if assessor else True
        _parts.show(self._menus, lacking != _NO_TABLE)
        if lacking:
            self._begin(None, lacking)
            return
        self._offer(found, self._cause.value, self._outcome.value)
        if (asked := (found, self._cause.value, self._outcome.value)) == self._asked:
            self._show(self._effect)
        elif asked[1].node == asked[2].node:
            self._begin(None, "Choose two different columns.")
        else:
            self._begin(asked, "Estimating…")
            self._estimator.submit(self._compute(*asked))

    def _begin(self, asked: Any, words: str) -> None:
        self._estimator.cancel()
        self._asked, self._effect, self._lead.value = asked, None, _parts.text(words)
        _parts.show(self._answer, False)

    def _compute(self, found: Assessment, cause: _Choice, outcome: _Choice) -> Task:
        steps = estimating(found, cause.node, outcome.node, cause.detail, outcome.detail)
        effect = yield from relay(steps, self._report)
        yield partial(self._show, effect)

    def _report(self, step: tuple[str, int, int]) -> None:
        self._lead.value = _parts.text(f"Estimating… {10 * (10 * step[1] // step[2])}%")

    def _failed(self, error: Exception) -> None:
        self._begin(None, "")
        super()._failed(error)

    def _show(self, effect: Effect | None) -> None:
        if effect is None:
            return
        self._effect, state = effect, self.state
        sentences, lines = effect_words(effect)
        self._lead.value = _parts.text(effect.headline, "lead")
        table = _parts.table(["Adjusted for", "Graphs", "Estimate"], lines)
        self._words.value = _parts.texts(map(on_screen, sentences), "sentence") + table
        scene = _scenes.network(state.shown, state.placed(), RULED_OUT, selection=state.selection)
        usual = effect.adjustments.query("not reversed").head(1)
        groups = {effect.cause: "Cause", effect.outcome: "Outcome"}
        note = "In every graph the outcome comes first, so there is nothing to adjust for."
        for row in usual.itertuples():
            groups |= dict.fromkeys(row.given, "Adjust for")
            which = "marked" if row.given else "empty"
            note = f"The commonest set to adjust for, in {row.share:.0%} of the graphs, is {which}."
        self._note.value = _parts.text(note)
        _parts.show(self._answer, True)
        self._picture.show(dataclasses.replace(scene, groups=groups, note=note, key=effect.headline))
        self._retake()

    def _panels(self) -> list[Panel]:
        scene = self._picture.scene
        return [partial(draw_network, scene=scene, heading="")] if scene and self._effect else []

    def _call(self, assessed: bool = False) -> Code | None:
        if self._asked is None or not assessed:
            return None
        found, cause, outcome = self._asked
        details = {"values": cause.detail, "level": outcome.detail}
        return Code(self.state, Call(".effect", found, cause.node, outcome.node, **details))


def _levels(variable: Variable) -> list[Any]:
    """None are listed for a column that has units."""
    return [] if variable.levels is None or variable.has_units else variable.levels.tolist()[:_MOST_LEVELS]


def _causes(variable: Variable) -> list[tuple[str, _Choice]]:
    label, levels = variable.label, _levels(variable)
    changes = [(f"{label}: {levels[0]} → {to}", _Choice(label, (levels[0], to))) for to in levels[1:]]
    return changes or [(str(label), _Choice(label))]


def _outcomes(variable: Variable) -> list[tuple[str, _Choice]]:
    label = variable.label
    risks = [(f"{label} = {level}", _Choice(label, level)) for level in _levels(variable)]
    return risks or [(str(label), _Choice(label))]
