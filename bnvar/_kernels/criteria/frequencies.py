"""Likelihoods of discrete rows that have weights, such as a table of frequencies.

Each is a difference of two sums Σ n log n, over the configurations of a set of nodes. Such a table has few
columns, so the same sets come again and again, and their sums are remembered.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY, pair_hash
from bnvar._kernels.criteria.grouping import Grouping, grouping_for, refine
from bnvar._kernels.criteria.memo import Memo, memo_for, slot
from bnvar._kernels.criteria.methods import G2, Method, chi2_strength, weighted_xlogx, without_rounding
from bnvar._kernels.jit import as_int, helper, kernel
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Frequencies(NamedTuple):
    method: Method
    grouping: Grouping
    weights: np.ndarray
    memo: Memo
    groups: np.ndarray  # by row: its configuration of the given nodes; and scratch
    known: np.ndarray  # how many such configurations there are, or 0 until they are needed
    sums: np.ndarray  # all 0 between calls


def state_for(
    method: Method, levels: np.ndarray, place: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> Frequencies:
    """`codes` is column × row of the resample."""
    rows, grouping = codes.shape[1], grouping_for(levels, place, codes)
    room = np.empty((3, rows), np.uint32), np.zeros(1, np.int64), np.zeros(4 * rows)
    return Frequencies(method, grouping, weights, memo_for(4 * len(levels)), *room)


@kernel
def scan(
    s: Frequencies, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    levels, key, q, nobody = s.grouping.levels, pair_hash(0, 0), 1.0, as_int(NOBODY)
    s.known[0] = 0
    for j in range(n_given):
        key, q = key ^ pair_hash(1, given[j]), q * levels[given[j]]
    alone = 0.0
    if s.method.code == G2:
        alone = _sum(s, key, given, n_given, x, nobody) - _sum(s, key, given, n_given, nobody, nobody)
    for i in range(n):
        y, free = candidates[i], q * (levels[x] - 1)
        fit = _sum(s, key, given, n_given, x, y) - _sum(s, key, given, n_given, nobody, y)
        if s.method.code == G2:
            out[i, 1], out[i, 2] = without_rounding(2 * (fit - alone), s.method.rows), free * (levels[y] - 1)
            out[i, 0] = chi2_strength(s.method, out[i, 1], out[i, 2])
        else:
            out[i, 0] = fit - s.method.cost * free * (1 if y == NOBODY else levels[y])


@helper
def _sum(s: Frequencies, key: np.uint64, given: np.ndarray, n_given: int, x: int, y: int) -> float:
    """Over the configurations of the given nodes, whose hash is `key`, with x and y."""
    for node in (x, y):
        key ^= np.uint64(0) if node == NOBODY else pair_hash(1, node)
    at = slot(s.memo, key)
    if s.memo.keys[at] == key:
        return s.memo.values[at]
    base, cells = s.groups[0], s.groups[1]
    if not s.known[0]:
        base.fill(0)
        s.known[0] = 1
        for j in range(n_given):
            s.known[0] = _split(s, base, s.known[0], given[j], base)
    count, source = s.known[0], base
    for node in (x, y):
        if node != NOBODY:
            count, source = _split(s, source, count, node, cells), cells
    for i in range(len(source)):
        s.sums[source[i]] += s.weights[i]
    total = 0.0
    for cell in range(count):
        total, s.sums[cell] = total + weighted_xlogx(s.sums[cell]), 0
    s.memo.keys[at], s.memo.values[at] = key, total
    return total


@helper
def _split(s: Frequencies, old: np.ndarray, count: int, node: int, new: np.ndarray) -> int:
    """Only where there is no room for every configuration are those that occur numbered anew."""
    levels, codes = s.grouping.levels[node], s.grouping.codes[s.grouping.place[node]]
    if count * levels > len(s.sums):
        return refine(s.grouping, old, count, node, new, s.groups[2])
    for i in range(len(codes)):
        new[i] = old[i] * np.uint32(levels) + codes[i]
    return count * levels
