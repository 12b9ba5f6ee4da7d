"""The mean outcome that a regression predicts if the cause is set, averaged over the rows (the g-formula)."""

from __future__ import annotations

import numpy as np
from scipy import special

_ROWS_FOR_A_TERM = 15
_STEPS, _CLOSE = 25, 1e-6


def standardised_difference(
    outcome: np.ndarray,
    causes: list[np.ndarray],
    covariates: np.ndarray,
    strata: np.ndarray,
    weights: np.ndarray,
    random: np.random.Generator | None = None,
) -> float:
    """`causes` are the cause's terms as they were seen, and as they are at the first value and the second.

    An outcome of truth values has a logistic regression. If the rows allow it, each of the `strata` has an
    intercept and an effect of its own. Those are shrunk a little, so an empty cell takes the main effects.

    Resamples of a group with no event have none either, and would show no doubt. So with `random`, each of
    the two values gets a case with the event and one without, weighted as by Jeffreys' prior.
    """
    main = np.hstack([causes[0], covariates])
    centre = np.average(main, axis=0, weights=weights)
    spread = np.sqrt(np.average((main - centre) ** 2, axis=0, weights=weights))
    spread, width = np.where(np.ptp(main, axis=0) > 0, spread, np.inf), causes[0].shape[1]
    groups = strata.max() + 1
    several = 1 < groups <= min(weights.sum() / _ROWS_FOR_A_TERM, 400) / (width + 1)
    cells = strata[:, None] == np.arange(groups if several else 0)

    def design(cause: np.ndarray) -> np.ndarray:
        x = np.hstack([np.ones((len(cause), 1)), (np.hstack([cause, covariates]) - centre) / spread])
        return np.hstack([x, (cells[:, :, None] * x[:, None, : width + 1]).reshape(len(x), -1)])

    x, binary = design(causes[0]), outcome.dtype == bool
    ridge = np.where(np.arange(x.shape[1]) > main.shape[1], 0.5, 0.01 if binary else 1e-6)
    low, high = (design(cause) for cause in causes[1:])
    if binary and random is not None:
        cases = np.vstack([x, *(one[random.integers(len(x), size=2)] for one in (low, high))])
        slopes = _logistic(
            cases, np.r_[outcome, 0, 1, 0, 1], np.r_[weights, random.gamma(0.5, size=4)], ridge
        )
    elif binary:
        slopes = _logistic(x, outcome, weights, ridge)
    else:
        slopes = np.linalg.solve(x.T * weights @ x + np.diag(ridge), x.T @ (weights * (outcome - outcome[0])))
    low, high = low @ slopes, high @ slopes
    return float(
        np.average(special.expit(high) - special.expit(low) if binary else high - low, weights=weights)
    )


def share_left(cause: np.ndarray, covariates: np.ndarray, strata: np.ndarray) -> float:
    """Of the cause's variance, once the covariates and any strata that have rows enough are known."""
    strata = strata if strata.max() < len(strata) / _ROWS_FOR_A_TERM else 0 * strata
    both = np.column_stack([cause, covariates])
    both = both - np.column_stack([np.bincount(strata, one) / np.bincount(strata) for one in both.T])[strata]
    own, others = both[:, 0], both[:, 1:] / np.abs(both[:, 1:]).max(axis=0).clip(1e-12)
    return float((own - others @ np.linalg.lstsq(others, own)[0]).var() / cause.var())


def _logistic(x: np.ndarray, y: np.ndarray, weights: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """By Newton's method, with short steps. The ridge keeps it finite where the rows are separated."""
    slopes = np.zeros(x.shape[1])
    for _ in range(_STEPS):
        p = special.expit(x @ slopes)
        gradient = x.T @ (weights * (y - p)) - ridge * slopes
        step = np.linalg.solve(x.T * (weights * p * (1 - p)) @ x + np.diag(ridge), gradient)
        slopes += step / max(np.abs(step).max() / 2, 1)
        if step @ gradient < _CLOSE:
            break
    return slopes
