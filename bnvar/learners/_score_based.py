"""Learners that search for the DAG with the best score."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bnvar._checks import choice, number, whole
from bnvar._data.table import Columns
from bnvar._kernels.contract import Criterion
from bnvar._kernels.searches.climbing import NO_KICKS, climb
from bnvar.learners._base import Directed
from bnvar.learners._cautions import shut_out
from bnvar.learners._criteria import SCORES, every, resolve
from bnvar.learners._evaluation import criterion_for
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample


@dataclass(frozen=True, kw_only=True, repr=False)
class ScoreBased(Directed):
    score: str = "bic"
    prior_size: float = 1.0
    penalty: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        choice("score", self.score, every(SCORES))
        self._set("prior_size", number("prior_size", self.prior_size, strict=True))
        self._set("penalty", number("penalty", self.penalty, strict=True))

    def _prepare(self, columns: Columns) -> Knowledge:
        knowledge = super()._prepare(columns)
        resolve("score", self.score, columns)
        return knowledge

    def _knowledge(self, columns: Columns) -> Knowledge:
        told = self.required, self.forbidden, self.tiers, self.max_parents
        return Knowledge._of(columns, *told, conditional_gaussian=self.score != "dg")

    def _cautions(self, columns: Columns, rows: int) -> list[str]:
        wide, found = int(columns.continuous.sum()), shut_out(columns, self._knowledge(columns))
        if wide < rows or self.max_parents is not None:
            return found
        return [
            *found,
            f"With {wide:,} continuous columns and only {rows:,} rows, enough parents fit any column by "
            "chance, so a score keeps adding false edges. Cap them with max_parents, such as 3, or use a "
            "learner that tests, such as pc.",
        ]

    def _scores(self, resample: Resample) -> Criterion:
        return criterion_for(resample, self.score, prior=self.prior_size, penalty=self.penalty)

    def _climb(
        self, resample: Resample, knowledge: Knowledge, *, tabu: int = 0, kicks: np.ndarray = NO_KICKS
    ) -> np.ndarray:
        return climb(self._scores(resample), *knowledge.matrices(resample.order), knowledge.cap, tabu, kicks)


@dataclass(frozen=True, kw_only=True, repr=False)
class HillClimb(ScoreBased):
    """From the required arcs alone, make the addition, removal or reversal that gains most, until none gains.

    Parameters
    ----------
    score : str
        "bic", "aic" or "dg"; on discrete tables also "bdeu", "k2" or "bds"; on continuous ones also "bge".
    prior_size : float
        The imaginary sample size of "bdeu", "bds" and "bge".
    penalty : float
        Multiplies the cost of a parameter, or what a Bayesian score takes from the best fit.
    restarts : int
        Each reverses a quarter as many random arcs of the best DAG as there are nodes (at least three), and
        climbs again.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    Examples
    --------
    >>> HillClimb(score="bdeu", max_parents=3)
    HillClimb(score='bdeu', max_parents=3)
    """

    name, title, kinds = "hc", "Hill climbing", ("discrete", "continuous", "mixed")
    restarts: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("restarts", whole("restarts", self.restarts, least=0, most=10_000))

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        if not self.restarts:
            return self._climb(resample, knowledge)
        kicks = resample.random.integers(2**31, size=(self.restarts, max(knowledge.n // 4, 3), 2))
        return self._climb(resample, knowledge, kicks=kicks)


@dataclass(frozen=True, kw_only=True, repr=False)
class Tabu(ScoreBased):
    """Hill climbing that goes on past its best DAG.

    Parameters
    ----------
    score : str
        "bic", "aic" or "dg"; on discrete tables also "bdeu", "k2" or "bds"; on continuous ones also "bge".
    prior_size : float
        The imaginary sample size of "bdeu", "bds" and "bge".
    penalty : float
        Multiplies the cost of a parameter, or what a Bayesian score takes from the best fit.
    length : int
        For how many moves. It avoids as many of the latest DAGs.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.
    """

    name, title, kinds = "tabu", "Tabu search", ("discrete", "continuous", "mixed")
    length: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("length", whole("length", self.length, most=100_000))

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        return self._climb(resample, knowledge, tabu=self.length)
