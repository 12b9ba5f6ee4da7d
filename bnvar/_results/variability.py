"""The three measures of variability."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bnvar._display import Report, count, figure, span
from bnvar._stats import intervals
from bnvar._stats.intervals import Interval
from bnvar._stats.moments import Moments, ceiling, nonzero

MEASURES = {
    "total": ("Total variance", "How much the edges vary one by one: the sum of their variances, tr Σ."),
    "generalized": ("Generalized variance", "The volume that the edges fill together, det Σ."),
    "frobenius": ("Squared Frobenius norm", "The distance ‖Σ − (k/4) I‖², which falls as variability rises."),
}
MONTE_CARLO = (
    "Intervals are 95% Monte Carlo error: they shrink with more replicates, and say nothing about new data."
)
_TOLERANCE = 1e-9


@dataclass(frozen=True, repr=False)
class Measure(Report):
    """`normalized` runs from 0 (all graphs alike) to 1 (fair coins, which for arcs choose the direction).

    `reason` explains an exact 0."""

    name: str
    meaning: str
    value: float
    normalized: float
    interval: Interval | None = None
    normalized_interval: Interval | None = None
    reason: str | None = None

    def _report(self) -> tuple[str, None, Iterable[str]]:
        error = f" (95% Monte Carlo interval {span(self.normalized_interval)})" if self.interval else ""
        heading = f"{self.name}: normalized {figure(self.normalized)}{error}, value {figure(self.value)}"
        return heading, None, filter(None, [self.meaning, self.reason])


@dataclass(frozen=True, repr=False)
class Variability(Report):
    """The measures of k edges. `mean_edges` and `replicates` are None for a bare matrix.

    `mean_reversed` is the mean number of shared edges that two replicates direct oppositely.
    """

    k: int
    rank: int
    log_pseudo_determinant: float
    total: Measure
    generalized: Measure
    frobenius: Measure
    mean_edges: float | None = None
    replicates: int | None = None
    directed: bool = False
    mean_reversed: float = 0.0

    @property
    def mean_hamming(self) -> float:
        """The mean number of edges in which two replicates differ: 2 tr Σ.

        If it is `directed`, a reversed arc counts too. That adds 1 here, but 4 to 2 tr Σ.
        """
        return 2 * self.total.value - 3 * self.directed * self.mean_reversed

    @property
    def headline(self) -> str:
        if self.replicates is None and self.directed:
            return f"The variances of these {self.k:,} arcs add up to {figure(self.total.value)}."
        if self.replicates is None or self.mean_edges is None:
            differing = f"{figure(self.mean_hamming)} of {self.k:,} edges"
            return f"Two networks with this Σ differ in {differing} on average."
        hamming = round(self.mean_hamming - self.directed * self.mean_reversed, 9)
        said = headline(self.replicates, hamming, self.mean_edges, self.mean_reversed)
        if self.directed and hamming:
            return f"{said} They direct {_edges(self.mean_reversed)} of the shared ones oppositely."
        return said

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        measures = (self.total, self.generalized, self.frobenius)
        table = pd.DataFrame(
            [(figure(m.normalized), span(m.normalized_interval), figure(m.value)) for m in measures],
            [m.name for m in measures],
            ["normalized (0 to 1)", "95% interval", "value"],
        )
        sizes = f"{count(self.k, 'pair')} of nodes"
        if self.replicates is not None:
            sizes += f", {count(self.replicates, 'replicate')}"
        logarithm = figure(self.log_pseudo_determinant)
        spectrum = f"{sizes}. Σ has rank {self.rank:,} and log pseudo-determinant {logarithm}."
        remarks = [spectrum, self.generalized.reason, MONTE_CARLO if self.total.interval else ""]
        return self.headline, table if self.total.interval else table.iloc[:, ::2], filter(None, remarks)


def headline(m: int, mean_hamming: float, mean_edges: float, mean_reversed: float = 0) -> str:
    if m == 1:
        return f"One network, of {count(round(mean_edges), 'edge')}. It takes two or more to see variability."
    if not mean_hamming and mean_reversed:
        return (
            f"All {m:,} networks join the same {count(round(mean_edges), 'pair')}, but on average two of "
            f"them direct {_edges(mean_reversed)} of those oppositely."
        )
    if not mean_hamming:
        return f"All {m:,} networks have the same {count(round(mean_edges), 'edge')}."
    each, shared, differing = map(_edges, (mean_edges, mean_edges - mean_hamming / 2, mean_hamming))
    return (
        f"Two networks differ in {differing} edges: on average, those of two resamples have {each} each and "
        f"share {shared}."
    )


def _edges(mean: float) -> str:
    return f"{mean:,.1f}" if mean >= 0.95 else f"{mean:.2g}"


def variability(sigma: Any, *, directed: bool = False) -> Variability:
    """The measures of a covariance matrix of edges.

    Parameters
    ----------
    sigma : k × k matrix
        With the divisor m, so that no variance is above 1/4.
    directed : bool
        It is of arcs, as in `Ensemble.covariance`, whose variances reach 1.

    Returns
    -------
    Variability

    References
    ----------
    Scutari, M. (2009). Structure variability in Bayesian networks. arXiv:0909.1685.

    Examples
    --------
    >>> v = variability([[0.24, 0.04], [0.04, 0.24]])
    >>> round(v.total.normalized, 6), round(v.generalized.normalized, 6), round(v.frobenius.normalized, 6)
    (0.96, 0.896, 0.964267)
    """
    (matrix, eigenvalues), top = checked_covariance(sigma, directed), ceiling(directed)
    k, trace, kept = len(matrix), float(matrix.trace()), eigenvalues[nonzero(eigenvalues, len(matrix))]
    logarithm = float(np.log(kept).sum())
    if len(kept) == k:
        generalized = _generalized(k, top, logarithm)
    else:
        generalized = _vanished(f"Σ has rank {len(kept):,}, below its size {k:,}")
    frobenius = _frobenius(k, top, trace, float(np.vdot(matrix, matrix)))
    return Variability(
        k, len(kept), logarithm, _total(k, top, trace), generalized, frobenius, directed=directed
    )


def checked_covariance(sigma: Any, directed: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and its eigenvalues, if it can be the covariance of edges, or of arcs."""
    try:
        matrix = np.array(sigma, float)
    except (TypeError, ValueError):
        raise ValueError(f"sigma must be a square matrix of numbers, not {sigma!r}.") from None
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not matrix.size:
        raise ValueError(f"sigma must be a square matrix of at least 1 × 1, not of shape {matrix.shape}.")
    for i, j in np.argwhere(~np.isfinite(matrix))[:1]:
        raise ValueError(f"sigma[{i}, {j}] is {matrix[i, j]}. Every entry must be a finite number.")
    for i, j in np.argwhere(np.abs(matrix - matrix.T) > _TOLERANCE)[:1]:
        raise ValueError(
            f"sigma must be symmetric, but sigma[{i}, {j}] is {matrix[i, j]:.10g} and sigma[{j}, {i}] is "
            f"{matrix[j, i]:.10g}."
        )
    for i in np.flatnonzero(matrix.diagonal() > ceiling(directed) + _TOLERANCE)[:1]:
        raise ValueError(
            f"sigma[{i}, {i}] is {matrix[i, i]:.10g}, but the variance of an edge is at most 1/4, and with "
            "directed=True that of an arc 1. If you computed it from m graphs, divide by m and not by m − 1."
        )
    eigenvalues = np.linalg.eigvalsh(matrix)
    if eigenvalues[0] < -_TOLERANCE:
        raise ValueError(
            f"sigma must be positive semi-definite, but it has the eigenvalue {eigenvalues[0]:.6g}."
        )
    return matrix, eigenvalues


def measures_of(s: Moments) -> dict[str, Measure]:
    many = s.m > 1
    if s.regular:
        generalized = _generalized(
            s.k, s.ceiling, float(np.log(s.eigenvalues).sum()), intervals.on_log_determinant(s)
        )
    elif len(s.varying) < s.k:
        generalized = _vanished(f"{s.k - len(s.varying):,} of the {count(s.k, 'pair')} never vary")
    elif s.m <= s.k:
        generalized = _vanished(f"{s.m:,} replicates cannot span {s.k:,} edges")
    else:
        generalized = _vanished("some edges are determined by others")
    return {
        "total": _total(s.k, s.ceiling, s.trace, intervals.on_trace(s) if many else None),
        "generalized": generalized,
        "frobenius": _frobenius(s.k, s.ceiling, s.trace, s.square, intervals.on_deficit(s) if many else None),
    }


def variability_of(s: Moments, mean_reversed: float = 0) -> Variability:
    rank, logarithm = len(s.eigenvalues), float(np.log(s.eigenvalues).sum())
    total, generalized, frobenius = measures_of(s).values()
    sizes = s.x.nnz / s.m, s.m, s.directed, mean_reversed
    return Variability(s.k, rank, logarithm, total, generalized, frobenius, *sizes)


def _measure(key: str, at: float, interval: Interval | None, value: Any, normalized: Any) -> Measure:
    def unit(x: float) -> float:
        return min(max(float(normalized(x)), 0.0), 1.0)

    def ends(scale: Any) -> Interval | None:
        return interval and (min(map(scale, interval)), max(map(scale, interval)))

    return Measure(*MEASURES[key], value(at), unit(at), ends(value), ends(unit))


def _total(k: int, top: float, trace: float, interval: Interval | None = None) -> Measure:
    """`top` is the largest variance, here and below."""
    return _measure("total", trace, interval, float, lambda t: t / top / k)


def _generalized(k: int, top: float, logarithm: float, interval: Interval | None = None) -> Measure:
    return _measure("generalized", logarithm, interval, math.exp, lambda x: math.exp(x - k * math.log(top)))


def _vanished(why: str) -> Measure:
    return Measure(*MEASURES["generalized"], 0.0, 0.0, reason=f"The determinant is exactly 0, because {why}.")


def _frobenius(k: int, top: float, trace: float, square: float, interval: Interval | None = None) -> Measure:
    deficit, most, reach = intervals.deficit(k, trace, square, top), k**3 * top**2, k * (2 * k - 1) * top**2
    found = _measure("frobenius", deficit, interval, lambda d: max(most - d, 0.0), lambda d: d / reach)
    return replace(found, meaning=found.meaning.replace("(k/4)", "k")) if top == 1 else found
