"""The learner that searches over orders of the nodes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from bnvar._checks import whole
from bnvar._kernels.searches.orders import search_orders
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample
from bnvar.learners._score_based import ScoreBased

PENALTIES = {"discrete": 1.0, "continuous": 2.0, "mixed": 1.0}
"""By kind of table. docs/evidence/simulations.md has the simulation that chose them."""


@dataclass(frozen=True, kw_only=True, repr=False)
class OrderSearch(ScoreBased):
    """Take each node in turn to its best place in an order, where every node has its parents before it.

    One move can turn many arcs, so it leaves the optima in which hill climbing stops.

    Parameters
    ----------
    score : str
        "bic", "aic" or "dg"; on discrete tables also "bdeu", "k2" or "bds"; on continuous ones also "bge";
        and for curved relations, on continuous and mixed ones, "additive".
    prior_size : float
        The imaginary sample size of "bdeu", "bds" and "bge".
    penalty : float, optional
        Multiplies the cost of a parameter. By default 2 on a continuous table, and 1 on the others.
    restarts : int
        How many times to move about 2 ln p of the p nodes to random places in the best order, and go on.
    max_parents : int, optional
        The most parents that a node may have.
    required, forbidden : list of pairs
        Arcs (from, to) that every graph has, and that none has.
    tiers : list of lists
        The earliest first. No arc runs from a later tier to an earlier one.

    References
    ----------
    Teyssier, M. and Koller, D. (2005). Ordering-based search: a simple and effective algorithm for learning
    Bayesian networks. Uncertainty in Artificial Intelligence, 584–590.

    Andrews, B., Ramsey, J., Sanchez-Romero, R., Camchong, J. and Kummerfeld, E. (2023). Fast scalable and
    accurate discovery of DAGs using the best order score search and grow shrink trees. Advances in Neural
    Information Processing Systems 36.

    Wienöbst, M., Henckel, L. and Weichwald, S. (2025). Embracing discrete search: a reasonable approach to
    causal structure learning. arXiv:2510.04970.

    Examples
    --------
    >>> import bnvar
    >>> data = bnvar.examples.sample("sprinkler", rows=1000, seed=0)
    >>> sorted(bnvar.learn(data, OrderSearch(tiers=[["rain"], ["sprinkler"], ["wet"]])).edges)
    [('rain', 'sprinkler'), ('rain', 'wet'), ('sprinkler', 'wet')]
    """

    name, title, kinds = "order", "Order search", ("discrete", "continuous", "mixed")
    _takes_experiments = True
    penalty: float | None = None  # type: ignore[assignment]
    restarts: int = 5

    def __post_init__(self) -> None:
        by_kind = self.penalty is None
        self._set("penalty", 1.0 if by_kind else self.penalty)  # the base class checks a number
        super().__post_init__()
        self._set("penalty", None if by_kind else self.penalty)
        self._set("restarts", whole("restarts", self.restarts, least=0, most=10_000))

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        n = len(resample.order)
        kicks = resample.random.integers(n, size=(self.restarts, math.ceil(2 * math.log(n)), 2))
        columns = resample.table.columns
        criterion = self._model(columns).order_criterion(
            resample, self.score, self.prior_size, self._penalty(columns.kind)
        )
        return search_orders(criterion, *knowledge.matrices(resample.order), knowledge.cap, kicks)

    def _penalty(self, kind: str) -> float:
        return PENALTIES[kind] if self.penalty is None else self.penalty
