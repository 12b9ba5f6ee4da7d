"""The rows of one stratum, a configuration of the given discrete nodes, and a linear test within it.

The likelihood ratio gives each cell its own variance, which small cells cannot bear. This test asks only what
share R² of a continuous node's residual the other node explains, by its value or by a shift for each level.
With ν residual degrees of freedom and m more coefficients, νR² has the mean m and less variance than χ²(m).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.criteria.gaussian import FLOOR
from bnvar._kernels.criteria.grouping import Grouping
from bnvar._kernels.jit import as_int, helper, reordering
from bnvar._kernels.vectors.references import by_reference

MOST_RANKED = 64


@by_reference
class Stratum(NamedTuple):
    grouping: Grouping
    by_node: np.ndarray  # continuous node × distinct row
    times: np.ndarray  # how often each was drawn
    rows: np.ndarray  # those in hand
    weights: np.ndarray  # their `times`
    design: np.ndarray  # column × row in hand: ones, and then nodes standardised within the stratum
    classes: np.ndarray  # of the rows in hand, by x and by y
    seen: np.ndarray  # the level of each class
    sizes: np.ndarray  # by level, all 0 between calls
    numbers: np.ndarray  # the class of each level
    class_sizes: np.ndarray
    class_means: np.ndarray
    tallies: np.ndarray  # level × 4, all 0 between calls. Rows take turns, so that like ones need not wait


def state_for(grouping: Grouping, by_node: np.ndarray, times: np.ndarray) -> Stratum:
    n, most = len(times), grouping.levels.max() + 1
    in_hand = np.empty(n, np.uint32), np.empty(n), np.empty((len(by_node), n)), np.empty((2, n), np.uint32)
    (seen, numbers), (sizes, *by_class) = np.empty((2, most), np.uint32), np.zeros((3, most))
    by_level = seen, sizes, numbers, *by_class, np.zeros((most, 4))
    return Stratum(grouping, by_node, times.astype(float), *in_hand, *by_level)


@reordering
def weighted_dot(weights: np.ndarray, left: np.ndarray, right: np.ndarray, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += weights[i] * left[i] * right[i]
    return total


@reordering
def take_rows(s: Stratum, order: np.ndarray, size: int, step: int) -> float:
    """Take every `step`-th of `order`, `size` in all. Returns their total weight."""
    ones, total = s.design[0], 0.0
    for i in range(size):
        row = order[np.uint64(i * step)]
        s.rows[i], s.weights[i], ones[i] = row, s.times[row], 1
        total += s.times[row]
    return total


@helper
def take_column(s: Stratum, column: int, node: int, size: int, total: float) -> None:
    source, own = s.by_node[s.grouping.place[node]], s.design[column]
    origin = source[s.rows[0]]  # less this, a constant is exactly zero
    for i in range(size):
        own[i] = source[s.rows[i]] - origin
    mean = weighted_dot(s.weights, own, s.design[0], size) / total
    variance = weighted_dot(s.weights, own, own, size) / total - mean * mean
    scale = 1 / math.sqrt(variance) if variance > 0 else 0.0
    for i in range(size):
        own[i] = (own[i] - mean) * scale


@helper
def classify(s: Stratum, node: int, size: int, most: int, classes: np.ndarray) -> int:
    """Number the levels seen, the commonest first, and return how many. Past `most` they share the last."""
    codes, seen, sizes, count = s.grouping.codes[s.grouping.place[node]], s.seen, s.sizes, 0
    rows, weights, tallies, numbers = s.rows, s.weights, s.tallies, s.numbers
    for i in range(size):
        level = classes[i] = codes[rows[i]]
        tallies[level, i & 3] += weights[i]
        if not sizes[level]:
            seen[count], sizes[level], count = level, 1, count + 1
    for a in range(count):
        sizes[seen[a]] = _take_tally(s, as_int(seen[a]))
    for a in range(min(count, MOST_RANKED)):
        for b in range(a + 1, count):
            if sizes[seen[b]] > sizes[seen[a]]:
                seen[a], seen[b] = seen[b], seen[a]
    for a in range(count):
        s.class_sizes[a], numbers[seen[a]] = 0, min(a, most - 1)
        s.class_sizes[min(a, most - 1)] += sizes[seen[a]]
        sizes[seen[a]] = 0
    for i in range(size):
        classes[i] = numbers[classes[i]]
    return min(count, most)


@helper
def _take_tally(s: Stratum, level: int) -> float:
    total = 0.0
    for turn in range(4):
        total, s.tallies[level, turn] = total + s.tallies[level, turn], 0
    return total


@helper
def linear_test(s: Stratum, x: int, y: int, d: int, size: int, total: float) -> tuple[float, float]:
    """The statistic and degrees of freedom, for a continuous x. The design's d regressors are spoilt."""
    last = d + 1 if s.grouping.levels[y] else d + 2
    take_column(s, last, x, size, total)
    if last > d + 1:
        take_column(s, d + 1, y, size, total)
    rank = 1 + _sweep(s, as_int(1), d + 1, last, size, total)
    before = weighted_dot(s.weights, s.design[last], s.design[last], size)
    if last > d + 1:
        more = _sweep(s, d + 1, last, last, size, total)
    else:
        count = classify(s, y, size, size, s.classes[1])
        for column in range(1, last + 1):
            _centre_classes(s, s.design[column], count, size)
        more = count + _sweep(s, as_int(1), last, last, size, total) - rank
    if before <= FLOOR * total or more <= 0 or rank + more >= size:
        return 0.0, 0.0
    after = weighted_dot(s.weights, s.design[last], s.design[last], size)
    return (total - rank) * (1 - after / before), float(more)


@helper
def _sweep(s: Stratum, first: int, end: int, last: int, size: int, total: float) -> int:
    """Take each of these columns out of all later ones, and return how many of them were not yet fixed."""
    rank = 0
    for a in range(first, end):
        own = s.design[a]
        squares = weighted_dot(s.weights, own, own, size)
        if squares > FLOOR * total:
            rank += 1
            for b in range(a + 1, last + 1):
                other = s.design[b]
                slope = weighted_dot(s.weights, own, other, size) / squares
                for i in range(size):
                    other[i] -= slope * own[i]
    return rank


@helper
def find_means(s: Stratum, column: np.ndarray, classes: np.ndarray, count: int, size: int) -> None:
    """Fill `class_means`, for the classes last numbered."""
    weights, tallies, means = s.weights, s.tallies, s.class_means
    for i in range(size):
        tallies[classes[i], i & 3] += weights[i] * column[i]
    for a in range(count):
        means[a] = _take_tally(s, a) / s.class_sizes[a]


@helper
def _centre_classes(s: Stratum, column: np.ndarray, count: int, size: int) -> None:
    classes, means = s.classes[1], s.class_means
    find_means(s, column, classes, count, size)
    for i in range(size):
        column[i] -= means[classes[i]]
