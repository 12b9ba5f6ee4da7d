"""What the user has asked to compute: the settings, and as much of the chosen learner as a table can take."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bnvar import _interface as core
from bnvar._errors import Message, listing
from bnvar._interface import LEARNERS, Columns, Edge, Run, Settings, Source, changed_options
from bnvar.learners import Directed, Learner

_KNOWLEDGE = ("required", "forbidden", "tiers")
SETTINGS: dict[str, Any] = {
    "learner": "hc",
    "replicates": 200,
    "sample_size": None,
    "resampling": "nonparametric",
    "seed": 0,
    "workers": None,
}
CRITERIA = ("score", "test")
"""The learners' options that have a menu."""


@dataclass(frozen=True)
class Rule:
    """An arc that is required or forbidden; or, if not `directed`, an edge."""

    kind: str
    ends: Edge
    directed: bool = True

    def __str__(self) -> str:
        return f"{self.kind} {self.ends[0]} {'→' if self.directed else '–'} {self.ends[1]}"

    def arcs(self, learner: Learner) -> list[Edge] | None:
        """As this learner takes it, if it can."""
        if not isinstance(learner, Directed):
            return None if self.directed and self.kind == "forbidden" else [self.ends]
        if self.directed:
            return [self.ends]
        return [self.ends, self.ends[::-1]] if self.kind == "forbidden" else None


@dataclass(frozen=True)
class Choice:
    """All that was chosen. What the present learner or table cannot take is set aside, and comes back.

    `options` are keyed by name and default: learners share an option only if both are the same.
    """

    bare: Learner
    options: dict[tuple[str, Any], Any] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    tiers: dict[Hashable, int] = field(default_factory=dict)
    recommended: bool = False  # then `bare` is chosen anew for each table

    @classmethod
    def of(cls, learner: Learner) -> Choice:
        directed, defaults = isinstance(learner, Directed), options_of(learner)
        rules = []
        for kind in ("required", "forbidden"):
            arcs = dict.fromkeys(getattr(learner, kind, ()))
            for u, v in list(arcs):
                if (u, v) in arcs:
                    rules.append(Rule(kind, (u, v), directed and (v, u) not in arcs))
                    arcs.pop((v, u), None)
        chosen = {(n, defaults[n]): value for n, value in changed_options(learner).items() if n in defaults}
        blank = {name: () for name in _KNOWLEDGE if hasattr(learner, name)}
        tiers = {node: t for t, nodes in enumerate(getattr(learner, "tiers", ())) for node in nodes}
        return cls(core.with_options(learner, defaults | blank), chosen, tuple(rules), tiers)

    def switched(self, bare: Learner, recommended: bool = False) -> Choice:
        return dataclasses.replace(self, bare=bare, recommended=recommended)

    def with_option(self, name: str, default: Any, value: Any) -> Choice:
        """A `value` of None takes the option back."""
        others = {key: chosen for key, chosen in self.options.items() if key != (name, default)}
        return dataclasses.replace(self, options=others | ({} if value is None else {(name, default): value}))

    def with_rule(self, rule: Rule) -> Choice:
        """It takes the place of any other about the same two nodes."""
        others = (other for other in self.rules if set(other.ends) != set(rule.ends))
        return dataclasses.replace(self, rules=(*others, rule))

    def without_rule(self, rule: Rule) -> Choice:
        return dataclasses.replace(self, rules=tuple(other for other in self.rules if other != rule))

    def with_tier(self, nodes: list[Hashable], tier: int | None) -> Choice:
        others = {node: t for node, t in self.tiers.items() if node not in nodes}
        return dataclasses.replace(self, tiers=others | ({} if tier is None else dict.fromkeys(nodes, tier)))

    def fitted(self, columns: Columns) -> tuple[Learner, list[str]]:
        """The learner to run on these columns, and a sentence for each kind of thing that was set aside."""
        able = (one for one in [self.bare, *(kind() for kind in LEARNERS.values())] if takes(one, columns))
        learner, present, notes = next(able, self.bare), set(columns.labels), []
        if learner is not self.bare:
            notes.append(
                f"{self.bare.title} cannot take this table of {columns.kind} columns, so {learner.title} "
                "stands in for it. Change the columns under Data, or choose another Learner."
            )
        named = [*(node for rule in self.rules for node in rule.ends), *self.tiers]
        if absent := list(dict.fromkeys(node for node in named if node not in present)):
            notes.append(f"Knowledge about {listing(absent)} is set aside, as no such column is in use.")
        wishes = list(self._wishes(learner, present))
        if unused := [words for words, change in wishes if not change]:
            notes.append(f"Set aside, as {learner.title} has no use for it: {'; '.join(unused)}.")
        with contextlib.suppress(ValueError):
            return _changed(learner, [change for _, change in wishes], columns), notes
        for words, change in wishes:  # find which are at fault
            try:
                learner = _changed(learner, [change], columns)
            except ValueError as error:
                notes.append(Message(f"Set aside: {words}. ", message_of(error)))
        return learner, notes

    def _wishes(self, learner: Learner, present: set[Hashable]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each thing chosen, in words and as options of this learner: none, if it has no such option."""
        own = options_of(learner).items()
        for (name, default), value in self.options.items():
            if (name, default) in own or value != default:
                yield f"{name.replace('_', ' ')} {value}", {name: value} if (name, default) in own else {}
        placed = {node: tier for node, tier in self.tiers.items() if node in present}
        if tiers := [[node for node in placed if placed[node] == t] for t in sorted({*placed.values()})]:
            yield "the tiers", {"tiers": tiers} if hasattr(learner, "tiers") else {}
        for rule in self.rules:
            if present.issuperset(rule.ends):
                arcs = hasattr(learner, rule.kind) and rule.arcs(learner)
                yield str(rule), {rule.kind: arcs} if arcs else {}


def _changed(learner: Learner, changes: list[dict[str, Any]], columns: Columns) -> Learner:
    options: dict[str, Any] = {}
    for name, value in (item for change in changes for item in change.items()):
        before = options.get(name, getattr(learner, name))
        options[name] = [*before, *value] if name in _KNOWLEDGE else value
    changed = checked(learner, options)
    core.require_learnable(changed, columns)
    return changed


def checked(learner: Learner, options: dict[str, Any]) -> Learner:
    """With these options, unless it refuses them."""
    changed = core.with_options(learner, options)
    changed.__post_init__()
    return changed


def takes(learner: Learner, columns: Columns) -> bool:
    with contextlib.suppress(ValueError):
        core.require_learnable(learner, columns)
        return True
    return False


def options_of(learner: Learner) -> dict[str, Any]:
    """The default of each option that is a plain value."""
    defaults = {f.name: f.default for f in dataclasses.fields(learner) if f.init and f.name not in _KNOWLEDGE}
    return {name: value for name, value in defaults.items() if isinstance(value, str | int | float | None)}


@dataclass(frozen=True)
class Request:
    source: Source
    learner: Learner
    replicates: int
    sample_size: int | None
    resampling: str
    seed: int
    workers: int | None = None

    def settings(self) -> Settings:
        return core.settings_for(self._origin, self.learner, self.sample_size, self.resampling, self.seed)

    def run(self) -> Run:
        return Run(self._origin, self.settings())

    @property
    def _origin(self) -> Source:
        return self.source.for_learners(self.learner) if self.resampling == "parametric" else self.source


def learner_names(kind: str) -> list[str]:
    """Of those that take a table of this kind."""
    return [name for name, learner in LEARNERS.items() if kind in learner.kinds]


def message_of(error: BaseException) -> str:
    """As `str`, which would lose the options that it names."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)
