"""Natural cubic splines of a normal score, as departures from a straight line."""

from __future__ import annotations

import functools

import numpy as np
from scipy import special

_GRID = np.linspace(-6, 6, 6001)
_SPREAD = 1.6  # the knots stand at quantiles of a wider normal, so that the tails can bend too
_TURN, _CHANCE = 0.02, 6


def bends(scores: np.ndarray, count: int) -> np.ndarray:
    """Row × bend. With a straight line they span the splines of `count` + 2 knots.

    The smoothest comes first (Demmler and Reinsch, 1975): a valley, then an S, and so on. For standard normal
    scores they have variance 1, and are uncorrelated with each other and with the scores.
    """
    places = np.rint((scores - _GRID[0]) / (_GRID[1] - _GRID[0])).clip(0, len(_GRID) - 1)
    return _on_grid(count)[places.astype(np.intp)]


def trend(fitted: np.ndarray, variance: float) -> int:
    """1 if a curve's values, in the order of its argument, rise; −1 if they fall; 0 if they turn.

    A turn counts if the best monotone fit loses a part of the curve that is neither tiny nor within the
    noise of errors of this variance.
    """
    from scipy.optimize import isotonic_regression

    lost = {s: ((s * fitted - isotonic_regression(s * fitted).x) ** 2).sum() for s in (1, -1)}
    sign = min(lost, key=lambda s: lost[s])
    return 0 if lost[sign] > max(_TURN * len(fitted) * fitted.var(), _CHANCE * variance) else sign


@functools.cache
def _on_grid(count: int) -> np.ndarray:
    knots = _SPREAD * special.ndtri(np.arange(1, count + 3) / (count + 3))
    cubes = (_GRID[:, None] - knots).clip(0) ** 3
    cubes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    basis = np.column_stack([np.ones(len(_GRID)), _GRID, cubes[:, :-1] - cubes[:, -1:]])
    roots = np.sqrt(special.softmax(-(_GRID**2) / 2))
    basis = (basis @ np.linalg.inv(np.linalg.qr(basis * roots[:, None])[1]))[:, 2:]
    curvature = np.diff(basis, 2, axis=0)
    basis = basis @ np.linalg.eigh(curvature.T @ curvature)[1]
    return basis * np.sign(basis[-1])
