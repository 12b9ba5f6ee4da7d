"""The settings that the simulations of docs/evidence/simulations.md favour, for each kind of table."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

from scipy import special

from bnvar._data.table import Columns
from bnvar._models.curvature import shows_curves
from bnvar._running.source import Source
from bnvar.learners import Directed, OrderSearch, Undirected
from bnvar.learners._base import Learner
from bnvar.learners._score_based import few_parents

RESAMPLING = "halves"
_KNOWLEDGE = ("required", "forbidden", "tiers", "max_parents")
_CHANCE_PARENTS = 2  # how many columns of pure noise may clear the penalty, for each node
_CHANCE_CURVES = 0.8  # the same by their slopes, where their bends give them further chances


def recommended_for(source: Source, curves: bool | None = None, **knowledge: Any) -> OrderSearch:
    """By default it follows curves if the table shows any."""
    table = source.require_table()
    curves = source.model is None and shows_curves(table) if curves is None else curves
    return _recommended(table.columns, table.cases, curves and table.columns.kind != "discrete", **knowledge)


def _recommended(columns: Columns, rows: int, curves: bool, **knowledge: Any) -> OrderSearch:
    """For halves of a table of so many rows.

    Its penalty is light: a weak true edge then shows in most halves, while chance edges change from half to
    half. But the more columns, the more of them fit by chance, so the penalty rises with their number.
    """
    width, half = len(columns), max(rows // 2, 3)
    penalty = {"continuous": 0.75, "mixed": 1.0, "discrete": 0.35 if width <= 50 else 0.5}[columns.kind]
    if columns.kind != "discrete" or width > 100:
        chance = special.chdtri(
            1, min((_CHANCE_CURVES if curves else _CHANCE_PARENTS) / width, 1)
        ) / math.log(half)
        penalty = max(penalty, math.ceil(20 * chance) / 20)
    if max(2 * columns.continuous.sum(), width - 1) >= half and knowledge.get("max_parents") is None:
        knowledge["max_parents"] = few_parents(OrderSearch(**knowledge).required)
    score = "dg" if columns.kind == "mixed" else "bic"  # so that a measurement may be a category's parent
    score = "additive" if curves else score
    return OrderSearch(score=score, penalty=penalty, restarts=_restarts(columns, curves), **knowledge)


def _restarts(columns: Columns, curves: bool) -> int:
    """The halves average out most poor optima. On few columns each matters more, and restarts are cheap."""
    return min(20 // len(columns), 10) if curves else min(max(60 // len(columns), 1), 10)


def knowledge_of(learner: Learner) -> dict[str, Any]:
    return {name: getattr(learner, name) for name in _KNOWLEDGE if isinstance(learner, Directed)}


def with_knowledge(learner: Learner, knowledge: dict[str, Any]) -> Learner:
    for name in knowledge:
        if not (isinstance(learner, Directed | Undirected) and hasattr(learner, name)):
            raise ValueError(f"The learner {learner.label} takes no {name}. Leave out one or the other.")
        if getattr(learner, name) not in ((), None):
            raise ValueError(f"{name} is given both to the learner and to assess. Give it once.")
    return dataclasses.replace(learner, **knowledge) if knowledge else learner


def single_learner(learner: Learner, columns: Columns, rows: int) -> Learner:
    """What to learn one network with. The recommended learner is too lenient for that, by design."""
    lenient = _recommended(columns, rows, not learner._model(columns).straight, **knowledge_of(learner))
    if (
        not isinstance(learner, OrderSearch)
        or dataclasses.replace(learner, restarts=lenient.restarts) != lenient
    ):
        return learner
    return dataclasses.replace(learner, penalty=None)


def surrogate_learner(learner: Learner, columns: Columns, rows: int, *, dense: bool = False) -> OrderSearch:
    """Finds the surrogate model, whichever learner is assessed, with that one's model and knowledge.

    A `dense` discrete one keeps the weak edges that cause errors. But it overstates how far a repeat differs.
    """
    knowledge = knowledge_of(learner)
    knowledge["max_parents"] = None  # a cap is no fact about the truth
    knowledge["max_parents"] = _recommended(columns, rows, False, **knowledge).max_parents
    score = next(iter(learner._model(columns).scores))
    penalty = None if columns.kind != "discrete" else 0.25 if dense else 0.5
    finder = OrderSearch(score=score, penalty=penalty, **knowledge)
    return finder._adapted(columns, rows)[0]
