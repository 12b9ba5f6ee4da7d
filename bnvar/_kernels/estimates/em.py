"""The moments of normal columns with missing values, by EM (Dempster, Laird and Rubin, 1977).

Column 0 is the constant 1, so one matrix M = E[x xᵀ] holds the means too. With K = M⁻¹, the missing cells m
of a row have the mean −K[m, m]⁻¹ K[m, :] x and the covariance K[m, m]⁻¹, where x has zeros in those cells.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.jit import helper, kernel, reordering

_RIDGE = 1e-9  # keeps M invertible where a column is constant in a resample


class Incomplete(NamedTuple):
    cells: np.ndarray  # row × (1 + column), standardised, with zeros for the missing values
    starts: np.ndarray  # row r lacks the columns missing[starts[r] : starts[r + 1]]
    missing: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Incomplete:
        absent = np.isnan(values)
        seen = np.maximum((~absent).sum(axis=0), 1)
        centred = np.nan_to_num(values - np.nansum(values, axis=0) / seen)
        spread = np.sqrt((centred**2).sum(axis=0) / seen)
        cells = np.ones((len(values), values.shape[1] + 1))
        cells[:, 1:] = centred / np.where(spread > 0, spread, 1)
        return cls(cells, np.append(0, absent.sum(axis=1).cumsum()), np.nonzero(absent)[1] + 1)


def moments(
    table: Incomplete, times: np.ndarray, start: np.ndarray, *, tolerance: float, steps: int, stop: np.ndarray
) -> np.ndarray:
    """M where each row counts so many `times`, once no entry moves by `tolerance` and no 1 / K[i, i] by
    thrice that share."""
    distinct = np.flatnonzero(times)
    weights, cells = times[distinct] / times.sum(), table.cells[distinct]
    cells *= np.sqrt(weights)[:, None]
    found, room = start.copy(), np.zeros((4, *start.shape))
    _iterate(table, distinct, weights, cells.T @ cells, tolerance, steps, stop, room, found)
    return found


@kernel
def _iterate(
    table: Incomplete,
    rows: np.ndarray,
    weights: np.ndarray,
    observed: np.ndarray,
    tolerance: float,
    steps: int,
    stop: np.ndarray,
    room: np.ndarray,
    found: np.ndarray,
) -> None:
    inverse, added, before, width, moved = room[0], room[1], room[3, 0], len(found), np.inf
    for _ in range(steps):
        for i in range(width):
            for j in range(width):
                inverse[i, j], added[i, j] = found[i, j], 0.0
            inverse[i, i] += _RIDGE
        invert(inverse, width)
        for i in range(width):
            moved, before[i] = max(moved, abs(before[i] / inverse[i, i] - 1) / 3), inverse[i, i]
        if moved < tolerance or stop[0]:
            return
        for r in range(len(rows)):
            missing = table.missing[table.starts[rows[r]] : table.starts[rows[r] + 1]]
            _expect(table.cells[rows[r]], missing, weights[r], room)
        moved = 0.0
        for i in range(width):
            for j in range(width):
                new = observed[i, j] + (added[i, j] + added[j, i])
                moved, found[i, j] = max(moved, abs(new - found[i, j])), new


@reordering
def _expect(x: np.ndarray, missing: np.ndarray, weight: float, room: np.ndarray) -> None:
    """Add to `added` what, with its transpose, the row's missing values add to M."""
    inverse, added, covariance = room[0], room[1], room[2]
    pull, mean, k = room[3, 1], room[3, 2], len(missing)
    for a in range(k):
        line, total = inverse[missing[a]], 0.0
        for j in range(len(x)):
            total += line[j] * x[j]
        pull[a] = total
        for b in range(k):
            covariance[a, b] = line[missing[b]]
    invert(covariance, k)
    for a in range(k):
        mean[a] = 0.0
        for b in range(k):
            mean[a] -= covariance[a, b] * pull[b]
    for a in range(k):
        line, share = added[missing[a]], weight * mean[a]
        for j in range(len(x)):
            line[j] += share * x[j]
        for b in range(k):
            line[missing[b]] += 0.5 * (share * mean[b] + weight * covariance[a, b])


@helper
def invert(matrix: np.ndarray, size: int) -> None:
    """Its positive definite top left corner, in place, by Gauss and Jordan's elimination."""
    for pivot in range(size):
        scale = 1 / max(matrix[pivot, pivot], 1e-3 * _RIDGE)
        matrix[pivot, pivot] = 1.0
        source = matrix[pivot]
        for j in range(size):
            source[j] *= scale
        for i in range(size):
            if i != pivot:
                line, factor = matrix[i], matrix[i, pivot]
                line[pivot] = 0.0
                for j in range(size):
                    line[j] -= factor * source[j]
