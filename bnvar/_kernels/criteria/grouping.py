"""Rows by the configuration of some discrete nodes. Only those that occur get a number, so memory never
follows the product of the levels."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion
from bnvar._kernels.jit import as_int, helper

# Lines of `whole` that `sort` fills, and the first that it leaves. Line 1 is for the sizes from `refine`.
_GROUP, ORDER, ENDS, FREE = 0, 2, 3, 4


def hash_table(rows: int) -> np.ndarray:
    """The `masks` that `refine` needs: keys and their numbers, at most half full."""
    return np.empty((2, 2 << rows.bit_length()), np.uint64)


@helper
def refine(ev: Criterion, source: int, groups: int, node: int, target: int) -> int:
    """Split the groups by a node's levels, and return how many occur. They are numbered as they are met."""
    old, new, sizes = ev.whole[source], ev.whole[target], ev.whole[target + 1]
    if node == NOBODY:
        for i in range(ev.codes.shape[1]):
            new[i], sizes[i] = old[i], ev.whole[source + 1, i]
        return groups
    codes, levels, keys, numbers = ev.codes[ev.place[node]], ev.levels[node], ev.masks[0], ev.masks[1]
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
def sort(ev: Criterion, nodes: np.ndarray, n: int) -> int:
    """List the rows in ORDER, group by group, and where each ends in ENDS. Some groups may be empty."""
    group, order, ends = ev.whole[_GROUP], ev.whole[ORDER], ev.whole[ENDS]
    rows, groups = ev.codes.shape[1], as_int(1)
    for i in range(rows):
        group[i] = 0
    for j in range(n):
        codes, levels = ev.codes[ev.place[nodes[j]]], ev.levels[nodes[j]]
        if groups * levels > rows:
            groups = refine(ev, as_int(_GROUP), groups, as_int(nodes[j]), as_int(_GROUP))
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
