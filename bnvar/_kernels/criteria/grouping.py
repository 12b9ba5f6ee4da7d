"""Rows by the configuration of some discrete nodes. Only those that occur get a number, so memory never
follows the product of the levels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import pair_hash
from bnvar._kernels.jit import as_int, helper
from bnvar._kernels.vectors.references import by_reference

_MOST_KEPT = 1 << 19  # rows, over all slots


@by_reference
class Grouping(NamedTuple):
    levels: np.ndarray
    place: np.ndarray  # of each node, among the columns of its kind
    codes: np.ndarray  # discrete column × row
    keys: np.ndarray  # a hash table, at most half full
    numbers: np.ndarray  # of its keys


@by_reference
class Sorting(NamedTuple):
    """A search sorts by the same few nodes again and again, so some sorts are kept, each in a slot."""

    grouping: Grouping
    groups: np.ndarray  # of each row
    keys: np.ndarray  # by slot: a hash of the nodes
    counts: np.ndarray  # by slot: of the groups. Some may be empty
    orders: np.ndarray  # by slot: the rows, group by group, and seven more that can be read
    ends: np.ndarray  # by slot: of each group, in its order


def grouping_for(levels: np.ndarray, place: np.ndarray, codes: np.ndarray) -> Grouping:
    return Grouping(levels, place, codes, *np.empty((2, 2 << codes.shape[1].bit_length()), np.uint64))


def sorting_for(levels: np.ndarray, place: np.ndarray, codes: np.ndarray) -> Sorting:
    room = codes.shape[1] + 8
    slots = min(_MOST_KEPT // room + 1, 64)
    kept = np.zeros(slots, np.uint64), np.empty(slots, np.int64), *np.empty((2, slots, room), np.uint32)
    return Sorting(grouping_for(levels, place, codes), np.empty(room, np.uint32), *kept)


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
    """Returns the slot that holds the rows sorted by the first n nodes."""
    key = pair_hash(n, n)
    for j in range(n):
        key ^= pair_hash(j, nodes[j])
    slot = as_int(key % np.uint64(len(s.keys)))
    if s.keys[slot] != key:
        s.keys[slot], s.counts[slot] = key, _sort(s, nodes, n, s.orders[slot], s.ends[slot])
    return slot


@helper
def _sort(s: Sorting, nodes: np.ndarray, n: int, order: np.ndarray, ends: np.ndarray) -> int:
    g, group = s.grouping, s.groups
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
    for j in range(groups):
        ends[j] = 0
    for i in range(rows):
        ends[group[i]] += 1
    total = 0
    for j in range(groups):
        ends[j], total = total, total + ends[j]
    for i in range(rows):
        at = ends[group[i]]
        order[at], ends[group[i]] = i, at + 1
    for i in range(rows, len(order)):
        order[i] = 0
    return groups
