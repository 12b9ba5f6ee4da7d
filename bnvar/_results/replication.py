"""How far a repeat of the study would differ, from parts of the table that share no row."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnvar._display import Report
from bnvar._stats.moments import Moments

_AGREEMENT = 0.9  # the share of its edges that a network keeps in a repeat, where there are rows enough
# The logarithm of a point errs by up to one of the first two, plus the last over the root of its distance.
_OF_PARTS, _OF_THE_WHOLE, _OF_FEW = 0.1, 0.25, 0.5
_FURTHEST = 4  # no trend is followed past so many times the table's rows


class Point(NamedTuple):
    rows: int
    mean_hamming: float
    mean_edges: float


def disjoint_distance(s: Moments) -> float:
    """The mean distance within the pairs of replicates of `resampling="halves"`."""
    paired = s.m // 2 * 2
    return (s.x[:paired:2] != s.x[1:paired:2]).nnz / (paired // 2)


def overlapping_distance(s: Moments) -> float:
    """The mean distance between replicates of different pairs, which share half their rows."""
    every = 2 * s.trace * s.m**2 - s.m * disjoint_distance(s)
    return max(every / (s.m * (s.m - 2)), 0.0)


@dataclass(frozen=True, repr=False)
class ReplicationCurve(Report):
    """The number of edges in which the networks of two studies differ, each learned once by `learner`.

    Attributes
    ----------
    mean_hamming : float
        For studies of this table's size. It is an estimate: no table holds two of its own size.
    at_half : float
        For studies of half the size, without bias.
    mean_edges : float
        The number of edges in one such network.
    """

    learner: str
    _points: tuple[Point, ...]  # by rows; the last is the estimate for the whole table

    @property
    def mean_hamming(self) -> float:
        return self._points[-1].mean_hamming

    @property
    def at_half(self) -> float:
        return self._points[-2].mean_hamming

    @property
    def mean_edges(self) -> float:
        return self._points[-1].mean_edges

    @property
    def curve(self) -> pd.DataFrame:
        """A row for each number of `rows`. `found_again` is the share of its edges that a repeat has too."""
        curve = pd.DataFrame(self._points)
        curve["found_again"] = (1 - curve.mean_hamming / (2 * curve.mean_edges)).clip(0, 1)
        curve["unbiased"] = curve.rows < self._points[-1].rows
        return curve

    @property
    def headline(self) -> str:
        return (
            f"A network learned from a new study of this size would differ from this table's in about "
            f"{_rounded(self.mean_hamming)} edges (each has about {_rounded(self.mean_edges)})."
        )

    @property
    def found_again_range(self) -> tuple[float, float]:
        """Where the share of edges that a repeat finds again lies, for over 9 tables in 10."""
        return float(max(1 - self._lost(1)[-1], 0)), float(1 - self._lost(-1)[-1])

    @property
    def rows_needed(self) -> int | None:
        """About how many rows let a repeat find 9 in 10 edges again. None if that is not within sight.

        Past the table's size it follows the trend, and tends to be too few.
        """
        return self._enough(self._lost(0))

    @property
    def rows_range(self) -> tuple[int | None, int | None]:
        """`rows_needed` at the two ends of `found_again_range`."""
        return self._enough(self._lost(-1)), self._enough(self._lost(1))

    def _lost(self, side: int) -> np.ndarray:
        """The share of edges that a repeat loses at each size: the estimate, or an end of its range."""
        curve = self.curve
        few = _OF_FEW / np.sqrt(curve.mean_hamming.to_numpy().clip(0.25))
        error = np.where(curve.unbiased, _OF_PARTS, _OF_THE_WHOLE) + few
        estimate = (1 - curve.found_again.fillna(0).to_numpy()).clip(1e-3)
        lost = estimate * np.exp(side * error)
        if side > 0:  # twice the rows seldom do worse
            lost[-1] = max(min(lost[-2:]), estimate[-1])
        return lost

    def _enough(self, lost: np.ndarray) -> int | None:
        """Where the curve falls to a tenth for good, on the logarithms of both."""
        x, y = np.log([point.rows for point in self._points]), np.log(lost / (1 - _AGREEMENT))
        if not (above := np.flatnonzero(y > 1e-9)).size:
            return self._points[0].rows
        i = above[-1]
        slope = np.polyfit(x[-3:], y[-3:], 1)[0] if i + 1 == len(x) else (y[i + 1] - y[i]) / (x[i + 1] - x[i])
        reached = x[i] - y[i] / slope if slope < -1e-9 else math.inf
        return int(float(f"{math.exp(reached):.2g}")) if reached <= x[-1] + math.log(_FURTHEST) else None

    @property
    def conclusion(self) -> str:
        """Whether there is enough data, with a range."""
        rows, (worst, best), (fewest, most) = self._points[-1].rows, self.found_again_range, self.rows_range
        if self.mean_edges < 0.5:
            return f"With {rows:,} rows the learner seldom finds an edge, so there is no network to repeat."
        share = f"{worst:.0%}" if round(worst, 2) == round(best, 2) else f"{worst:.0%} to {best:.0%}"
        now = f"With these {rows:,} rows a repeat would find about {share} of the edges again."
        verdict = (
            "They are" if worst >= _AGREEMENT else "They may be" if best >= _AGREEMENT else "They are not"
        )
        beyond = f"more than {_FURTHEST * rows:,}"
        if fewest is None:
            needed = beyond
        elif fewest == most:
            needed = f"at most {most:,}"
        else:
            needed = f"from {fewest:,} to {beyond if most is None else format(most, ',')}"
        return f"{now} {verdict} enough for 90%, which at the pace so far takes {needed} rows."

    def _to_json(self) -> dict[str, Any]:
        return {"learner": self.learner, "curve": [point._asdict() for point in self._points]}

    @classmethod
    def _from_json(cls, saved: dict[str, Any]) -> ReplicationCurve:
        points = [
            Point(int(p["rows"]), float(p["mean_hamming"]), float(p["mean_edges"])) for p in saved["curve"]
        ]
        return cls(str(saved["learner"]), tuple(points))

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        how = (
            f"Each network is learned once, by {self.learner}. Up to half the table, the two studies are "
            "parts of it that share no row. The last row is an estimate, from halves that overlap, from "
            "simulated studies and from the trend."
        )
        return self.headline, self.curve, [self.conclusion, how]


def _rounded(edges: float) -> str:
    return f"{edges:,.0f}" if edges >= 9.5 else f"{edges:.1f}"
