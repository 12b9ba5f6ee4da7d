"""The learner that searches over CPDAGs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bnvar._kernels.searches.climbing import climb
from bnvar._kernels.searches.equivalence import search_classes
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample
from bnvar.learners._score_based import ScoreBased


@dataclass(frozen=True, kw_only=True, repr=False)
class GES(ScoreBased):
    """Greedy equivalence search: insert the edge that gains most until none gains, then delete likewise.

    It moves between CPDAGs, so it never commits to a direction that the data leave open. The two phases are
    repeated while the score rises, as in pcalg. There is no turning phase. It gives one DAG of the class.

    Under a score that differs within a class, such as "k2" or "bds", a step is scored in a DAG of the class
    where it changes one arc, and the answer need not be the best DAG of its class.

    Parameters
    ----------
    score : str
        "bic", "aic" or "dg"; on discrete tables also "bdeu", "k2" or "bds"; on continuous ones also "bge";
        and for curved relations, on continuous and mixed ones, "additive".
    prior_size : float
        The imaginary sample size of "bdeu", "bds" and "bge".
    penalty : float
        Multiplies the cost of a parameter, or what a Bayesian score takes from the best fit.
    max_parents : int, optional
        The most parents that a node may have. The time doubles with each node of the largest undirected
        clique, so set it where nearly all columns depend directly on each other.
    required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Chickering, D. M. (2002). Optimal structure identification with greedy search. Journal of Machine Learning
    Research 3, 507–554.

    Examples
    --------
    >>> import bnvar
    >>> data = bnvar.examples.sample("sprinkler", rows=1000, seed=0)
    >>> sorted(bnvar.learn(data, GES(tiers=[["rain"], ["sprinkler"], ["wet"]])).edges)
    [('rain', 'sprinkler'), ('rain', 'wet'), ('sprinkler', 'wet')]
    """

    name, title, kinds = "ges", "Greedy equivalence search", ("discrete", "continuous", "mixed")

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        scores, (allowed, required) = self._scores(resample), knowledge.matrices(resample.order)
        arcs = search_classes(scores, allowed, required, knowledge.cap)
        if self._model(resample.table.columns).straight:
            return arcs
        # A class does not hold the direction of a lone arc, and a valley fits only one way.
        return climb(scores, allowed, required, knowledge.cap, start=arcs)
