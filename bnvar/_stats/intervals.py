"""95% intervals for Monte Carlo error: on probabilities, on the measures, and on differences."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special

from bnvar._stats.moments import Moments

Z = float(special.ndtri(0.975))
_DRAWS = 2_000
Interval = tuple[float, float]


def wilson(counts: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    centre = (counts + Z**2 / 2) / (m + Z**2)
    reach = Z * np.sqrt(counts * (m - counts) / m + Z**2 / 4) / (m + Z**2)
    return np.where(counts > 0, centre - reach, 0.0), np.where(counts < m, centre + reach, 1.0)


def paired_proportions(gained: np.ndarray, lost: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    """Bonett and Price's interval, from the pairs in which only one of the two has the edge."""
    p, q = (gained + 1) / (m + 2), (lost + 1) / (m + 2)
    return _around(p - q, (p + q - (p - q) ** 2) / (m + 2))


def free_proportions(a: np.ndarray, m: int, b: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Agresti and Caffo's interval on a/m − b/n."""
    p, q = (a + 1) / (m + 2), (b + 1) / (n + 2)
    return _around(p - q, p * (1 - p) / (m + 2) + q * (1 - q) / (n + 2))


def _around(centre: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    reach = Z * np.sqrt(variance)
    return (centre - reach).clip(-1, 1), (centre + reach).clip(-1, 1)


# Without replicate b, Σ becomes m/(m − 1) · (Σ − z_b z_bᵀ/(m − 1)). So every jackknife has a closed form.


def traces_without(s: Moments) -> np.ndarray:
    return s.m / (s.m - 1) * (s.trace - s.distances / (s.m - 1))


def deficit(k: int, trace: Any, square: Any, ceiling: float) -> Any:
    """k³c² − F, for the largest variance c. It is small where F is huge."""
    return 2 * k * ceiling * trace - square


def deficits_without(s: Moments) -> np.ndarray:
    squares = s.square - 2 * s.energies / (s.m - 1) + (s.distances / (s.m - 1)) ** 2
    return deficit(s.k, traces_without(s), (s.m / (s.m - 1)) ** 2 * squares, s.ceiling)


def log_determinants_without(s: Moments) -> np.ndarray:
    """−∞ where Σ owes its rank to that one replicate."""
    left = 1 - s.leverages / (s.m - 1)
    shrunk = np.log(left, out=np.full(s.m, -np.inf), where=left > 1e-9)
    return np.log(s.eigenvalues).sum() + s.k * np.log(s.m / (s.m - 1)) + shrunk


def pseudo_values(value: float, without: np.ndarray) -> np.ndarray:
    """Nearly independent, and their mean is the value less its bias."""
    return value + (len(without) - 1) * (value - without)


def on_trace(s: Moments) -> Interval:
    return _score_interval(s.trace, traces_without(s), 2 * s.square / s.m**2, 1, s.k * s.ceiling)


def on_deficit(s: Moments) -> Interval:
    unit, value = 2 * s.k * s.ceiling, deficit(s.k, s.trace, s.square, s.ceiling)
    top = s.k * (2 * s.k - 1) * s.ceiling**2
    return _score_interval(value, deficits_without(s), 2 * s.square * (unit / s.m) ** 2, unit, top)


def _score_interval(value: float, without: np.ndarray, curvature: float, unit: float, top: float) -> Interval:
    """All θ with (estimate − θ)² ≤ t² · variance · θ / estimate.

    Rare edges make the variance grow with θ, as a Poisson count's does; with no variation at all, one edge of
    weight `unit` may still turn up. `curvature` is the variance left at p = 1/2, where the slope of p(1 − p)
    is 0.
    """
    m, pseudo = len(without), pseudo_values(value, without)
    estimate = max(float(pseudo.mean()), 0.0)
    ratio = (pseudo.var(ddof=1) / m + curvature) / estimate if estimate else unit / m
    shift = special.stdtrit(m - 1, 0.975) ** 2 * ratio / 2
    estimate = min(estimate, top)
    reach = np.sqrt(shift * (2 * estimate + shift))
    low, high = estimate**2 / (estimate + shift + reach), estimate + shift + reach
    return float(min(low, value)), float(max(min(high, top), value))


def on_log_determinant(s: Moments) -> Interval:
    value, without = float(np.log(s.eigenvalues).sum()), log_determinants_without(s)
    if np.isinf(without).any():  # only Hadamard's bound is left: det Σ ≤ the product of the variances
        lower, upper = wilson(s.counts, s.m)
        nearest = np.clip(0.5, lower, upper)
        return -np.inf, float(np.log(upper if s.directed else nearest * (1 - nearest)).sum())
    pseudo, top = pseudo_values(value, without), s.k * np.log(s.ceiling)
    reach = special.stdtrit(s.m - 1, 0.975) * np.sqrt(pseudo.var(ddof=1) / s.m + 2 * s.k / s.m**2)
    estimate = min(pseudo.mean(), top)
    return float(min(estimate - reach, value)), float(max(min(estimate + reach, top), value))


def resampled_means(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    m = len(values)
    step = max(4_000_000 // m, 1)
    sizes = np.diff([*range(0, _DRAWS, step), _DRAWS])
    return np.concatenate([values[random.integers(m, size=(size, m))].mean(axis=1) for size in sizes])


def percentiles(means: np.ndarray, m: int) -> Interval:
    """Widened as Student's t widens the normal interval: plain percentiles cover too little for small m."""
    centre, widening = means.mean(), special.stdtrit(m - 1, 0.975) / Z * np.sqrt(m / (m - 1))
    low, high = centre + widening * (np.quantile(means, [0.025, 0.975]) - centre)
    return float(low), float(high)
