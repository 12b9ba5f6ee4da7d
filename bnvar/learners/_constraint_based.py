"""Learners that test conditional independence, and the hybrid that climbs within such a skeleton."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bnvar._checks import choice, number, whole
from bnvar._data.table import Columns
from bnvar._kernels.contract import Criterion
from bnvar._kernels.searches import blankets, separating
from bnvar._kernels.searches.climbing import climb
from bnvar._kernels.searches.colliders import colliders
from bnvar._kernels.searches.separating import Scratch
from bnvar._kernels.searches.trees import information
from bnvar._models.choosing import model_for, offered, require_suitable
from bnvar.learners._base import Directed
from bnvar.learners._equivalence import directions
from bnvar.learners._knowledge import Knowledge
from bnvar.learners._resample import Resample
from bnvar.learners._score_based import ScoreBased


@dataclass(frozen=True, kw_only=True, repr=False)
class ConstraintBased(Directed):
    test: str | None = None
    alpha: float = 0.05
    max_given: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.test is not None:
            choice("test", self.test, offered("test"))
        self._set("alpha", number("alpha", self.alpha, most=1, strict=True))
        if self.max_given is not None:
            self._set("max_given", whole("max_given", self.max_given, least=0))

    def _prepare(self, columns: Columns) -> Knowledge:
        knowledge = super()._prepare(columns)
        if self.test is not None:
            require_suitable("test", self.test, columns)
        return knowledge

    def _tests(self, resample: Resample) -> Criterion:
        model = model_for(resample.table.columns)
        return model.criterion(resample, self.test or next(iter(model.tests)), alpha=self.alpha)

    def _most(self, n: int) -> int:
        return n if self.max_given is None else min(self.max_given, n)

    def _skeleton(self, criterion: Criterion, w: Scratch, fixed: np.ndarray) -> np.ndarray:
        """The symmetric matrix of the pairs that no test separates, and of the `fixed` ones."""
        raise NotImplementedError

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        # Forbidden pairs are tested like any other and hidden afterwards: taking them to be independent
        # would invent colliders.
        allowed, required = knowledge.matrices(resample.order)
        criterion, w = self._tests(resample), separating.scratch(knowledge.n)
        joined = self._skeleton(criterion, w, required | required.T)
        found = colliders(criterion, w, joined, self._most(knowledge.n))
        return directions(joined, found, allowed, required, knowledge.cap)


@dataclass(frozen=True, kw_only=True, repr=False)
class PC(ConstraintBased):
    """PC-stable (Colombo and Maathuis, 2014): remove each edge that neighbours explain.

    Parameters
    ----------
    test : str, optional
        By default "g2", or "t" on a continuous table. Discrete tables also take "x2", "g2-adf" and "x2-adf",
        and continuous ones "fisher-z".
    alpha : float
        The level of each test.
    max_given : int, optional
        A cap on the size of the given sets.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Colombo, D. and Maathuis, M. H. (2014). Order-independent constraint-based causal structure learning.
    Journal of Machine Learning Research 15, 3921–3962.

    Meek, C. (1995). Causal inference and causal explanation with background knowledge. Uncertainty in
    Artificial Intelligence 11.

    Examples
    --------
    >>> PC(test="x2", alpha=0.01).label
    'pc (x2, alpha=0.01)'
    """

    name, title, kinds = "pc", "PC-stable", ("discrete", "continuous", "mixed")

    def _skeleton(self, criterion: Criterion, w: Scratch, fixed: np.ndarray) -> np.ndarray:
        joined = ~np.eye(len(fixed), dtype=bool)
        before, marginal = np.empty_like(joined), np.zeros(joined.shape)
        separating.pc_skeleton(criterion, w, joined, fixed, before, marginal, self._most(len(fixed)))
        return joined


@dataclass(frozen=True, kw_only=True, repr=False)
class _ByBlankets(ConstraintBased):
    """Joins two nodes if each is in the other's blanket and no subset of the smaller one parts them."""

    _variant: ClassVar[int]

    def _skeleton(self, criterion: Criterion, w: Scratch, fixed: np.ndarray) -> np.ndarray:
        n, near = len(fixed), fixed.copy()
        blankets.blankets(criterion, w, near, fixed, self._most(n), self._variant)
        near = near & near.T
        rank = near.sum(axis=0) * n + np.arange(n)
        joined = near.copy()
        separating.prune(criterion, w, near, joined, near & ~fixed & (rank[:, None] < rank), self._most(n))
        return joined & joined.T


@dataclass(frozen=True, kw_only=True, repr=False)
class GrowShrink(_ByBlankets):
    """Margaritis (2003). A blanket grows in the order of marginal dependence, and then shrinks.

    Parameters
    ----------
    test : str, optional
        By default "g2", or "t" on a continuous table. Discrete tables also take "x2", "g2-adf" and "x2-adf",
        and continuous ones "fisher-z".
    alpha : float
        The level of each test.
    max_given : int, optional
        A cap on the size of the given sets.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Margaritis, D. (2003). Learning Bayesian Network Model Structure from Data. PhD thesis, Carnegie Mellon
    University.
    """

    name, title, _variant = "gs", "Grow-Shrink", blankets.GROW_SHRINK


@dataclass(frozen=True, kw_only=True, repr=False)
class IAMB(_ByBlankets):
    """Tsamardinos, Aliferis and Statnikov (2003). A blanket grows by the node most dependent given it.

    Parameters
    ----------
    test : str, optional
        By default "g2", or "t" on a continuous table. Discrete tables also take "x2", "g2-adf" and "x2-adf",
        and continuous ones "fisher-z".
    alpha : float
        The level of each test.
    max_given : int, optional
        A cap on the size of the given sets.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Tsamardinos, I., Aliferis, C. F. and Statnikov, A. (2003). Algorithms for large scale Markov blanket
    discovery. Florida Artificial Intelligence Research Society Conference 16, 376–381.
    """

    name, title, _variant = "iamb", "IAMB", blankets.IAMB


@dataclass(frozen=True, kw_only=True, repr=False)
class InterIAMB(_ByBlankets):
    """IAMB that shrinks the blanket after every admission, which keeps the given sets small.

    Parameters
    ----------
    test : str, optional
        By default "g2", or "t" on a continuous table. Discrete tables also take "x2", "g2-adf" and "x2-adf",
        and continuous ones "fisher-z".
    alpha : float
        The level of each test.
    max_given : int, optional
        A cap on the size of the given sets.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Tsamardinos, I., Aliferis, C. F. and Statnikov, A. (2003). Algorithms for large scale Markov blanket
    discovery. Florida Artificial Intelligence Research Society Conference 16, 376–381.
    """

    name, title, _variant = "inter-iamb", "Inter-IAMB", blankets.INTER_IAMB


@dataclass(frozen=True, kw_only=True, repr=False)
class MMPC(ConstraintBased):
    """Max-Min Parents and Children (Tsamardinos, Brown and Aliferis, 2006), oriented as PC is.

    Parameters
    ----------
    test : str, optional
        By default "g2", or "t" on a continuous table. Discrete tables also take "x2", "g2-adf" and "x2-adf",
        and continuous ones "fisher-z".
    alpha : float
        The level of each test.
    max_given : int, optional
        A cap on the size of the given sets.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Tsamardinos, I., Brown, L. E. and Aliferis, C. F. (2006). The max-min hill-climbing Bayesian network
    structure learning algorithm. Machine Learning 65, 31–78.
    """

    name, title = "mmpc", "MMPC"

    def _skeleton(self, criterion: Criterion, w: Scratch, fixed: np.ndarray) -> np.ndarray:
        near, most = np.zeros_like(fixed), self._most(len(fixed))
        blankets.max_min(criterion, w, near, fixed, most)
        joined = near & near.T
        separating.prune(criterion, w, near, joined, joined & ~fixed, most)
        return joined & joined.T


@dataclass(frozen=True, kw_only=True, repr=False)
class MMHC(ScoreBased, MMPC):
    """Max-Min Hill Climbing: hill climbing among the edges of MMPC's skeleton.

    Parameters
    ----------
    test : str, optional
        By default "g2", or "t" on a continuous table. Discrete tables also take "x2", "g2-adf" and "x2-adf",
        and continuous ones "fisher-z".
    alpha : float
        The level of each test.
    max_given : int, optional
        A cap on the size of the given sets.
    score : str
        "bic", "aic" or "dg"; on discrete tables also "bdeu", "k2" or "bds"; on continuous ones also "bge";
        and for curved relations, on continuous and mixed ones, "additive".
    prior_size : float
        The imaginary sample size of "bdeu", "bds" and "bge".
    penalty : float
        Multiplies the cost of a parameter, or what a Bayesian score takes from the best fit.
    max_parents, required, forbidden, tiers
        Expert knowledge, as for `Directed`.

    References
    ----------
    Tsamardinos, I., Brown, L. E. and Aliferis, C. F. (2006). The max-min hill-climbing Bayesian network
    structure learning algorithm. Machine Learning 65, 31–78.
    """

    name, title, kinds = "mmhc", "MMHC", ("discrete", "continuous", "mixed")

    def _saturates(self, columns: Columns, rows: int) -> bool:
        """Its tests keep the parents few, however wide the table."""
        return False

    def search(self, resample: Resample, knowledge: Knowledge) -> np.ndarray:
        allowed, arcs = knowledge.matrices(resample.order)
        scores, columns = self._scores(resample), resample.table.columns
        joined = self._skeleton(self._tests(resample), separating.scratch(knowledge.n), arcs | arcs.T)
        if not self._model(columns).straight:  # the tests see no curve, so the pairs that show one stay open
            straight = model_for(columns, "dg").criterion(resample, "dg", penalty=self.penalty)
            joined = joined | (information(scores, both_ways=True) > information(straight) + 1)
        return climb(scores, allowed & joined, arcs, knowledge.cap)
