"""What the user has asked the dashboard to compute, and the Python call that does the same."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from bnvar._drivers.runs import Run
from bnvar._running.settings import Settings, settle
from bnvar._running.source import Source
from bnvar.learners._base import LEARNERS, Directed, Learner
from bnvar.learners._criteria import SCORES, TESTS
from bnvar.learners._foreign import Estimator, Function

_KNOWLEDGE = [field.name for field in dataclasses.fields(Directed)]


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
        return settle(self.source, self.learner, self.sample_size, self.resampling, self.seed)

    def run(self) -> Run:
        return Run(self.source, self.settings(), self.learner)

    def code(self, data: str) -> str:
        """`data` is the expression for the table."""
        settings = self.settings()
        model = ", model=model" if self.source.model else ""
        return (
            f"bnvar.bootstrap({data}, {_spelled(self.learner)}, replicates={self.replicates}, "
            f"sample_size={settings.sample_size}, resampling={settings.resampling!r}{model}, "
            f"seed={self.seed})"
        )


def _spelled(learner: Learner) -> str:
    if isinstance(learner, Function):
        return repr(learner) if isinstance(learner, Estimator) or learner.label.isidentifier() else "learner"
    return f"bnvar.learners.{learner!r}" if learner._options() else repr(learner.name)


def suited(kind: str) -> list[str]:
    return [name for name, learner in LEARNERS.items() if kind in learner.kinds]


def criteria(learner: Learner, kind: str) -> dict[str, tuple[str, ...]]:
    """The scores and tests that it can use on this kind of table, by the name of the option."""
    return {
        option: table[kind]
        for option, table in (("score", SCORES), ("test", TESTS))
        if hasattr(learner, option)
    }


def sibling(name: str, like: Learner) -> Any:
    """The named learner, with the expert knowledge of another wherever that means the same."""
    kind = LEARNERS[name]
    shares = isinstance(like, Directed) == issubclass(kind, Directed)
    return kind(**{key: getattr(like, key) for key in _KNOWLEDGE if shares and hasattr(like, key)})


def ladder(low: int, high: int, *also: int) -> list[tuple[str, int]]:
    """Round numbers for a slider, about evenly spaced on a log scale."""
    rungs = {int(f * 10**p) for p in range(9) for f in (1, 1.5, 2, 3, 4, 5, 7)}
    return [(f"{n:,}", n) for n in sorted({n for n in rungs if low <= n <= high} | {*also})]
