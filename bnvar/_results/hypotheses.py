"""The test of maximum entropy, and that of independence between two sets of edges."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import choice, seed_or_drawn, whole
from bnvar._citations import Cited, cite
from bnvar._display import Report, count, figure, p_text
from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs
from bnvar._errors import Message, Option, listing, warn
from bnvar._results.variability import MEASURES
from bnvar._stats import uniform_dags
from bnvar._stats.moments import Moments, covariance
from bnvar._stats.patterns import patterns, permutation_test

METHODS = {"monte-carlo": "Monte Carlo", "asymptotic": "Asymptotic", "gaussian": "Gaussian"}
_FORMULAS = {
    "monte-carlo": {"total": "tr A", "generalized": "det A", "frobenius": "‖A − I‖²"},
    "asymptotic": {
        "total": "m(k − tr A)",
        "generalized": "−(m − (2k + 5)/6) log det A",
        "frobenius": "m(k − tr A) + m²/(m − 1) ∑ Aᵢⱼ²",
    },
    "gaussian": {"total": "m tr A", "generalized": "(mk/2)(det A)^(1/k)", "frobenius": "(m/2)‖A − I‖²"},
}
NOT_STRUCTURE = (
    "The test does not say whether the table has any structure: on pure noise too, most edges are far rarer "
    "than heads."
)
_MOST_DRAWS = 10_000_000
_TOTAL = Option("statistic", "total")


@dataclass(frozen=True, repr=False, eq=False)
class EntropyTest(Cited):
    """`null_distribution` holds the simulated statistics, or is a frozen `scipy.stats` law.

    `tail` rejects: "lower", "upper" or "either".
    """

    measure: str
    method: str
    statistic: float
    pvalue: float
    tail: str
    null_distribution: Any
    seed: int | None
    warnings: tuple[str, ...]
    directed: bool = False

    @property
    def formula(self) -> str:
        """Of the statistic. A is Σ divided by the variance under H0."""
        return _FORMULAS[self.method][self.measure]

    @property
    def pvalue_text(self) -> str:
        """As a sentence gives it: "p ≤ 0.001" for the least that 999 draws allow."""
        return p_text(self.pvalue, None if self.seed is None else len(self.null_distribution))

    @property
    def conclusion(self) -> str:
        if self.method == "gaussian":
            return f"The law for normal data gives {self.pvalue_text}, which is no verdict on coin flips."
        if self.directed and self.pvalue <= 0.05:
            return f"The graphs are not drawn from all DAGs alike ({self.pvalue_text})."
        if self.directed:
            return (
                f"At the 5% level the graphs cannot be told from DAGs drawn at random ({self.pvalue_text})."
            )
        if self.pvalue <= 0.05:
            return f"The edges are not fair, independent coin flips ({self.pvalue_text})."
        found = self.pvalue_text
        return f"At the 5% level the edges cannot be told from fair, independent coin flips ({found})."

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        tested = "The covariance matrix Σ of the edges was tested against that of maximum entropy"
        return f"{tested} {cite('scutari2013')}. {self._detail}"

    def _report(self) -> tuple[str, None, Iterable[str]]:
        return self.conclusion, None, (self._detail, NOT_STRUCTURE, *self.warnings)

    @property
    def _detail(self) -> str:
        drawn = "" if self.seed is None else f", {len(self.null_distribution):,} draws, seed {self.seed}"
        null = "all DAGs are equally likely. With A = Σ/σ²" if self.directed else "Σ = I/4. With A = 4Σ"
        return (
            f"{METHODS[self.method]} test of H0: {null}, {self.formula} = "
            f"{figure(self.statistic)} ({self.tail} tail{drawn})."
        )


def entropy_test(
    s: Moments, statistic: object, method: object, draws: object, seed: object, pairs: Pairs | None = None
) -> EntropyTest:
    """A test of arcs needs their `pairs`."""
    from bnvar._stats import coins  # scipy.stats is slow to import

    name, how = choice("statistic", statistic, MEASURES), choice("method", method, METHODS)
    size, chosen, m, k = whole("draws", draws, most=_MOST_DRAWS), seed_or_drawn(seed), s.m, s.k
    if m < 2:
        raise ValueError("One replicate has no variability to test. Use at least 2, and better 30 or more.")
    if name == "generalized" and m <= k:
        said = (
            f"With {m:,} replicates of {k:,} edges the determinant is 0 for fair coins too, so this test "
            "has no answer. "
        )
        remedy = f"Use more than {k:,} replicates, select fewer edges, or choose "
        raise ValueError(Message(said, remedy, _TOTAL, "."))
    if s.directed and pairs is not None:
        return _of_arcs(s, pairs, name, how, size, chosen)
    notes, holds = [], coins.asymptotic_holds(name, m, k)
    if how == "asymptotic" and not holds:
        how = "monte-carlo"
        notes.append(
            f"With {m:,} replicates of {count(k, 'edge')} the asymptotic law gives wrong p-values, so this "
            "is the Monte Carlo test."
        )
    if how == "monte-carlo":
        if size * coins.work(name, m, k) > coins.MOST_WORK:
            said = (
                f"{size:,} draws of {m:,} × {k:,} coins would take minutes or more. Use fewer draws or "
                "edges, or "
            )
            other = (
                (", or ", Option("method", "asymptotic"))
                if holds
                else (", as no asymptotic law holds at this size",)
            )
            raise ValueError(Message(said, _TOTAL, *other, "."))
        value, upper = coins.observed(name, s), name == "frobenius"
        null = coins.simulated(name, m, k, size, np.random.default_rng(chosen))
        pvalue = coins.monte_carlo_pvalue(value, null, upper)
        if name == "generalized":
            value, null = float(np.exp(value)), np.exp(null)
    else:
        value, null, upper = (coins.asymptotic if how == "asymptotic" else coins.gaussian)(name, s)
        pvalue = float(null.sf(value) if upper else null.cdf(value))
        if how == "gaussian":
            said = (
                "The Gaussian laws are for normal data, and for coins they reject too often or too seldom. "
            )
            notes.append(
                Message(said, "They are here for comparison: report ", Option("method", "monte-carlo"), ".")
            )
    used = chosen if how == "monte-carlo" else None
    return EntropyTest(name, how, value, pvalue, "upper" if upper else "lower", null, used, tuple(notes))


def _of_arcs(s: Moments, pairs: Pairs, name: str, how: str, draws: int, seed: int) -> EntropyTest:
    """Arcs may vary more than in random DAGs, as well as less. So either tail may reject."""
    from bnvar._stats import coins

    if how != "monte-carlo":
        raise ValueError(f'No {how} law is known for the arcs of random DAGs. Use method="monte-carlo".')
    if draws * uniform_dags.work(name, s.m, s.k, pairs.n) > coins.MOST_WORK:
        raise ValueError(
            f"{draws:,} draws of {s.m:,} DAGs on {s.k:,} pairs would take minutes or more. Use fewer draws, "
            "or select fewer edges."
        )
    value = uniform_dags.observed(name, s, pairs.n)
    null = uniform_dags.simulated(name, s.m, pairs.n, pairs.ends(), draws, np.random.default_rng(seed))
    tail, pvalue = "upper", coins.monte_carlo_pvalue(value, null, True)
    if name != "frobenius":
        tail, pvalue = "either", min(2 * pvalue, 2 * coins.monte_carlo_pvalue(value, null, False), 1)
    if name == "generalized":
        value, null = float(np.exp(value)), np.exp(null)
    return EntropyTest(name, how, value, pvalue, tail, null, seed, (), directed=True)


@dataclass(frozen=True, repr=False, eq=False)
class IndependenceTest(Report):
    """`statistic` is G² between the joint patterns of the two sets, and `covariance` their block of Σ."""

    covariance: pd.DataFrame
    statistic: float
    pvalue: float
    null_distribution: np.ndarray
    seed: int

    @property
    def conclusion(self) -> str:
        found = p_text(self.pvalue, len(self.null_distribution))
        if self.pvalue <= 0.05:
            return f"The two sets of edges depend on each other ({found})."
        return f"At the 5% level there is no sign that the two sets of edges are dependent ({found})."

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        detail = (
            f"G² = {figure(self.statistic)} on the joint patterns, against {len(self.null_distribution):,} "
            f"permutations (seed {self.seed}). The table is the block of Σ: zeros there do not prove "
            "independence."
        )
        return self.conclusion, self.covariance, [detail]


def independence_test(
    contents: Contents, edges: Any, others: Any, draws: object, seed: object
) -> IndependenceTest:
    from bnvar._stats.coins import monte_carlo_pvalue

    one, other = contents.pairs.parse("first", edges), contents.pairs.parse("second", others)
    if not len(one) or not len(other):
        raise ValueError("first and second must each name at least one edge.")
    if shared := other.edges(np.flatnonzero(one.locate(*other.ends()) >= 0)):
        raise ValueError(f"first and second share {listing(shared)}. Put each edge in one of them.")
    both = contents.pairs.parse("edges", one.edges() + other.edges())
    _limits.require_dense(len(both), len(both), "Σ")
    x, labels, split = indicators.present(contents.graphs, both), both.index(), len(one)
    size, chosen = whole("draws", draws, most=_MOST_DRAWS), seed_or_drawn(seed)
    first, second = patterns(x[:, :split]), patterns(x[:, split:])
    if max(first.max(), second.max()) + 1 > max(0.8 * len(first), 4):
        warn(
            "Nearly every replicate has a pattern of its own, so the test has little power. Use fewer "
            "edges or more replicates.",
            UserWarning,
        )
    value, null = permutation_test(first, second, size, np.random.default_rng(chosen))
    block = pd.DataFrame(covariance(x)[:split, split:], labels[:split], labels[split:])
    return IndependenceTest(block, value, monte_carlo_pvalue(value, null, True), null, chosen)
