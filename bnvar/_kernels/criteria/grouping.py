"""Rows by the configuration of some discrete nodes. Only those that occur get a number, so memory never
follows the product of the levels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.jit import as_int, helper
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Grouping(NamedTuple):
    levels: np.ndarray
    place: np.ndarray  # of each node, among the columns of its kind
    codes: np.ndarray  # discrete column × row
    keys: np.ndarray  # a hash table, at most half full
    numbers: np.ndarray  # of its keys


@by_reference
class Sorting(NamedTuple):
    grouping: Grouping
    groups: np.ndarray  # of each row
    order: np.ndarray  # the rows, group by group, and seven more that can be read
    ends: np.ndarray  # of each group, in `order`


def grouping_for(levels: np.ndarray, place: np.ndarray, codes: np.ndarray) -> Grouping:
    return Grouping(levels, place, codes, *np.empty((2, 2 << codes.shape[1].bit_length()), np.uint64))


def sorting_for(levels: np.ndarray, place: np.ndarray, codes: np.ndarray) -> Sorting:
    return Sorting(grouping_for(levels, place, codes), *np.zeros((3, codes.shape[1] + 8), np.uint32))


@helper
def refine(g: Grouping, old: np.ndarray, groups: int, node: int, new: np.ndarray, sizes: np.ndarray) -> int:
    """Split the groups by a node's levels, and return how many occur. They are numbered as they are met."""
    codes, levels, keys, numbers = g.codes[g.place[node]], g.levels[node], g.keys, g.numbers
    direct = groups * levels <= len(keys)  # or else a hash table, whose size is a power of two
    for slot in range(groups * levels if direct else len(keys)):
        keys[slot] = 0
    made, last, one = 0, np.uint64(len(keys) - 1), np.uint64(1)
    for i in range(len(codes)):
        key = np.uint64(old[i]) * np.uint64(levels) + np.uint64(codes[i]) + one
        at = key - one if direct else (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & last
        while keys[at] != key:
            if keys[at] == 0:
                keys[at], numbers[at], sizes[made] = key, made, 0
                made += 1
            else:
                at = (at + one) & last
        new[i] = numbers[at]
        sizes[numbers[at]] += 1
    return made


@helper
def sort(s: Sorting, nodes: np.ndarray, n: int) -> int:
    """Fill `order` and `ends`, and return the number of groups. Some may be empty."""
    g, group, order, ends = s.grouping, s.groups, s.order, s.ends
    rows, groups = g.codes.shape[1], as_int(1)
    for i in range(rows):
        group[i] = 0
    for j in range(n):
        codes, levels = g.codes[g.place[nodes[j]]], g.levels[nodes[j]]
        if groups * levels > rows:
            groups = refine(g, group, groups, nodes[j], group, ends)
            continue
        for i in range(rows):
            group[i] = group[i] * np.uint32(levels) + codes[i]
        groups *= levels
    # Where there is room, rows take turns at four counters, so that a run of like rows does not wait on one.
    turns = 4 if 4 * groups <= rows else 1
    for i in range(rows):
        group[i] = group[i] * np.uint32(turns) + (i & (turns - 1))
    for bucket in range(groups * turns):
        ends[bucket] = 0
    for i in range(rows):
        ends[group[i]] += 1
    total = 0
    for bucket in range(groups * turns):
        ends[bucket], total = total, total + ends[bucket]
    for i in range(rows):
        bucket = group[i]
        at = ends[bucket]
        order[at], ends[bucket] = i, at + 1
    for j in range(groups):
        ends[j] = ends[(j + 1) * turns - 1]
    return groups
