"""The right answer to each exercise, and a hint for each likely wrong one.

A judge returns None for a right one.
"""

from __future__ import annotations

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bnvar import Comparison, Ensemble, bounds, variability
from bnvar._checks import choice
from bnvar.course._checking import BLANK, Incorrect, edge, function, is_blank, number, option

_Hint = str | None
_PROBABILITIES = [1.0, 0.9, 0.8, 0.7, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0]
_REAL = [True, False, True, True, False, False, False, False, False, False]


@function((0.5, 0.6, 0.7), (0.0, 0.4, -0.8))
def _partial(found: Any, xy: float, xz: float, yz: float) -> _Hint:
    left, room = xy - xz * yz, (1 - xz**2) * (1 - yz**2)
    slips = [
        (left, "That is the numerator alone."),
        (left / room, "The denominator has a square root."),
        (left / np.sqrt((1 - xz) * (1 - yz)), "The correlations under the root are squared: write xz**2."),
    ]
    return number(found, left / np.sqrt(room), "Compare your brackets with the formula's.", slips)


def _joint(answer: Any, ensemble: Ensemble) -> _Hint:
    first, second = ("rain", "wet"), ("rain", "sprinkler")
    p, q, both = (ensemble.probability(edges) for edges in ([first], [second], [first, second]))
    slips = [
        (p * q, "A product would be right for independent coins. Count the replicates that have both."),
        (p + q - both, "That is the share with either edge. Count the replicates that have both."),
        *((alone, "That is the share with one of the edges, whatever the other does.") for alone in (p, q)),
        *((both / alone, "That is a share of those with one edge. Take it of them all.") for alone in (p, q)),
        (both * len(ensemble), "That is a count. A probability is a share of the replicates."),
    ]
    return number(answer, both, "Which replicates have a 1 in both columns, and what share are they?", slips)


@function(([1, 1, 0, 0, 1], [1, 1, 0, 1, 1]), ([1, 0, 0, 1], [0, 1, 1, 0]))
def _covariance(found: Any, x: np.ndarray, y: np.ndarray) -> _Hint:
    slips = [
        (np.cov(x, y)[0, 1], "Close, but Σ divides by m, where np.cov divides by m − 1."),
        (np.mean(x * y), "That is the joint probability. Something is still to be subtracted."),
        (np.corrcoef(x, y)[0, 1], "That is the correlation. The covariance is not divided by anything."),
        (-np.cov(x, y, ddof=0)[0, 1], "The sign is the wrong way round."),
    ]
    hint = "Write each of p_ij, p_i and p_j as a mean, and use the formula."
    return number(found, np.cov(x, y, ddof=0)[0, 1], hint, slips)


def _frechet(answer: Any) -> _Hint:
    limits = bounds(0.2, 0.7)
    slips = [
        (limits.cauchy_schwarz[1], "That is the Cauchy–Schwarz bound, which coins cannot always reach."),
        (0.14, "That is the joint probability of independent edges, whose covariance is 0."),
        (0.2, "That is the largest joint probability. Now turn it into a covariance."),
        (limits.frechet[0], "That is the smallest covariance. The question asks for the other end."),
    ]
    return number(answer, limits.frechet[1], "How often, at most, can both edges be present?", slips)


@function(([0.5, 0.1, 1.0],), ([0.3, 0.8, 0.0, 0.4, 0.5],))
def _total(found: Any, p: np.ndarray) -> _Hint:
    total = variability(np.diag(p * (1 - p))).total
    slips = [
        (total.value, "That is tr Σ. Divide it by the largest value that it can take."),
        (4 * total.value, "That grows with the number of edges, and should not pass 1."),
        (total.normalized / 4, "That is the mean variance. What is the variance of a fair coin?"),
    ]
    return number(found, total.normalized, "The diagonal of Σ holds p(1 − p) for each edge.", slips)


def _distance(answer: Any, ensemble: Ensemble) -> _Hint:
    v = ensemble.variability()
    raw = "Start from the total variance before it is normalized."
    slips = [
        (v.total.value, "Two replicates can disagree on an edge in two ways, and that counts one."),
        (v.total.normalized, raw),
        (2 * v.total.normalized, raw),
    ]
    hint = "How likely are two replicates to disagree on an edge of probability p? Add that up."
    return number(answer, v.mean_hamming, hint, slips)


@function(([0.9, 0.5, 0.2], [1, 1, 0]), ([0.1, 1.0, 0.6, 0.3], [1, 0, 0, 0]))
def _bias(found: Any, p: np.ndarray, t: np.ndarray) -> _Hint:
    slips = [
        (np.abs(p - t).sum(), "That is the whole distance to the truth, variance included."),
        (((p - t) ** 2).mean(), "That is the mean over the edges. The bias is their sum."),
        (float(np.linalg.norm(p - t)), "That is the norm. The bias is its square."),
        ((p * (1 - p)).sum(), "That is the variance, which knows nothing of the truth."),
    ]
    return number(found, ((p - t) ** 2).sum(), "Square each edge's error, then add them up.", slips)


def _enough(answer: Any, comparison: Comparison) -> _Hint:
    wrong_edges = comparison.table().set_index("sample_size").hamming_to_truth.sort_index()
    if not isinstance(answer, Real) or answer not in wrong_edges.index:
        return "Give one of the table's sample sizes, as a number."
    if wrong_edges.loc[answer] >= 4:
        return "At that size too many edges are still wrong. Read the column hamming_to_truth."
    return None if answer == (wrong_edges < 4).idxmax() else "That is enough, but a smaller size is too."


def _gap(answer: Any, comparison: Comparison) -> _Hint:
    aic, bic = (comparison[score].variability().total for score in ("aic", "bic"))
    gap, normalized = aic.value - bic.value, aic.normalized - bic.normalized
    slips = [
        (aic.value, "That is the total variance under AIC. Compare it with that under BIC."),
        (aic.value / bic.value, "That is their ratio. The question asks for their difference."),
        (normalized, "That is the difference of the normalized values. Use the raw ones."),
        (-gap, "Check the order: difference(a, b) is a minus b."),
        (2 * gap, "That is the difference in mean Hamming distance. Ask for the total variance."),
    ]
    return number(answer, gap, "Subtract two entries of the column total, or ask scores.difference.", slips)


def _nearest(answer: Any, comparison: Comparison) -> _Hint:
    table = comparison.table().set_index("learner")
    slips = dict.fromkeys(table.index, "Another is nearer. The distance to the truth is bias plus variance.")
    slips[table.bias.idxmin()] = "That has the least bias, but its variance counts too."
    slips[table.total.idxmin()] = "That is the steadiest, and stable is not right. The bias counts too."
    return option(answer, table.hamming_to_truth.idxmin(), slips, "Give the label of one learner, in quotes.")


def _falls(answer: Any, before: Ensemble, after: Ensemble) -> _Hint:
    """Any large fall will do: which is the very largest is a matter of Monte Carlo error."""
    falls = {pair: before.probability([pair]) - after.probability([pair]) for pair in before.pairs}
    return edge(answer, falls, 0.9)


def _leading(answer: Any, ensemble: Ensemble) -> _Hint:
    components = ensemble.pca()
    slips = [
        (components.eigenvalues[:2].sum(), "That is their variance. What share of the total is it?"),
        (components.explained[0], "That is the first component alone."),
        (components.explained[1], "That is the second component alone."),
        (components.explained[1:3].sum(), "That is the second and third. Python counts from 0."),
        (components.explained[:3].sum(), "That is the first three."),
    ]
    return number(answer, components.explained[:2].sum(), "Look at pca().explained.", slips)


@function((_PROBABILITIES, _REAL, 0.5), (_PROBABILITIES, _REAL, 0.75))
def _false_discovery_rate(found: Any, p: np.ndarray, real: np.ndarray, threshold: float) -> _Hint:
    kept, among = p >= threshold, "Take it of the edges that reach the threshold."
    false = int((kept & ~real).sum())
    slips = [
        (false, "That is the number of false edges, and not yet their share."),
        (real[kept].mean(), "That is the share of real edges."),
        (false / len(p), f"That is a share of all pairs. {among}"),
        (kept[~real].mean(), f"That is a share of the false pairs. {among}"),
        ((~real[p > threshold]).mean(), "An edge exactly at the threshold counts too."),
    ]
    hint = "Keep the edges that reach the threshold. What share of them is not real?"
    return number(found, false / kept.sum(), hint, slips)


def _recall(answer: Any, trusted: np.ndarray, real: np.ndarray) -> _Hint:
    both = int((trusted & real).sum())
    slips = [
        (both, "That is a count. Make it a share of the real edges."),
        (real[trusted].mean(), "That is the share of the trusted edges that are real. Turn it round."),
        (trusted.sum() / real.sum(), "That counts the trusted edges that are false, too."),
        (1 - both / real.sum(), "That is the share that is missed."),
    ]
    return number(answer, both / real.sum(), "Start by counting the edges that are trusted and real.", slips)


def _effect(answer: Any, plants: pd.DataFrame) -> _Hint:
    def slope(*given: str) -> float:
        return np.linalg.lstsq(plants[["leaves", *given]].assign(constant=1), plants.fruit)[0][0]

    if number(answer, slope("sun", "fertiliser"), "Not this set") is None:  # which blocks the back door too
        return None
    with_wasps = [[], ["sun"], ["fertiliser"], ["sun", "fertiliser"]]
    slips = [
        (slope(), "That adjusts for nothing, so the back door is open."),
        (slope("fertiliser"), "Fertiliser lies on no back door. Which node has arrows to both columns?"),
        *(
            (slope("wasps", *more), "Wasps are a descendant of the leaves. Leave them out.")
            for more in with_wasps
        ),
    ]
    return number(answer, slope("sun"), "Pass the columns to adjust for as a list, after the outcome.", slips)


def _choice(right: str, **slips: str) -> Callable[[Any], _Hint]:
    return lambda answer: option(answer, right, slips, "Answer with the letter of one option, in quotes.")


EXERCISES: dict[str, Callable[..., _Hint]] = {
    "0.1": _partial,
    "0.2": _choice(
        "b",
        a="The path passes through a collider, which blocks it while nothing is held fixed.",
        c="The river does open the collider. But what does holding the heat fixed do to the path?",
    ),
    "0.3": lambda answer: number(
        answer,
        3,
        "List the ways in which ice cream – heat – melt can point, and strike out any with a collider.",
        [
            (4, "One of those makes the heat a collider."),
            (2, "Have you counted the valley's own graph, as well as the chains?"),
        ],
    ),
    "1.1": _joint,
    "1.2": _covariance,
    "1.3": _choice(
        "c",
        a="The bootstrap never sees the true network, so it cannot know that.",
        b="The probability counts networks, and says nothing of how large an effect is.",
    ),
    "2.1": _frechet,
    "2.2": lambda answer: number(
        answer,
        0.42,
        "With equal variances the eigenvectors are (1, 1) and (1, −1). Multiply Σ by each.",
        [
            (0.08, "That is the other eigenvalue."),
            (0.5, "That is the sum of the two eigenvalues."),
            (0.25, "That is each coin's variance. The covariance moves the eigenvalues apart."),
            (0.67, "A fair coin's probability is 1/2, but its variance is not."),
        ],
    ),
    "2.3": _choice(
        "b",
        a="Look again at the three coins above: their block was 0.",
        c="For one edge against another, work out the 2 × 2 table from a covariance of 0.",
    ),
    "3.1": _total,
    "3.2": _distance,
    "3.3": _choice(
        "c",
        a="Compare it with the total variance of the same ensemble, which is far from 0.",
        b="The result is exact, and comes with a reason. Print the generalized variance.",
    ),
    "4.1": _bias,
    "4.2": _enough,
    "4.3": _choice(
        "a",
        b="Look at the convergence figure: does the line itself go down, or only its band?",
        c="More replicates are more looks at the same learner. Does that change what it gets wrong?",
    ),
    "5.1": _nearest,
    "5.2": _gap,
    "5.3": lambda answer, comparison: _falls(answer, comparison["hc"], comparison["pc"]),
    "6.1": _falls,
    "6.2": _leading,
    "6.3": _choice(
        "b",
        a="A Markov network has no directions, and nobody intervened on these wines.",
        c="The interval is Monte Carlo error. What happens to it with a million replicates?",
    ),
    "7.1": _false_discovery_rate,
    "7.2": _recall,
    "7.3": _choice(
        "b",
        a="Look at how the table was made: neither column enters the other's formula.",
        c="The 5% is an estimate, and no guarantee. Was that edge trusted in the first table?",
    ),
    "8.1": _effect,
    "8.2": _choice(
        "c",
        a="That would take a tail at fertiliser. A circle leaves that end open.",
        b="That would take an arrowhead at both ends. A circle leaves its end open.",
    ),
    "8.3": _choice(
        "a",
        b="More plants make a slope more precise. Do they close the back door through the sun?",
        c="None of them lies on the back door, and wasps are a descendant of the leaves.",
    ),
}


def check(exercise: str, answer: object, *context: object) -> None:
    """Say that `answer` is right, or raise `Incorrect` with a hint.

    Parameters
    ----------
    exercise : str
        Its number, such as "2.3".
    answer : object
        A number, a letter, a pair of nodes or a function, as the exercise asks.
    *context : object
        The results that the exercise is about, as its notebook passes them.

    Raises
    ------
    Incorrect
        If the answer is blank or wrong.

    Examples
    --------
    >>> check("2.3", "a")
    Traceback (most recent call last):
    bnvar.course._checking.Incorrect: ✗ Exercise 2.3: ...
    """
    judge = EXERCISES[choice("exercise", exercise, EXERCISES)]
    hint = BLANK if is_blank(answer) else judge(answer, *context)
    if hint:
        raise Incorrect(f"✗ Exercise {exercise}: {hint}")
    print(f"✓ Exercise {exercise} is right.")
