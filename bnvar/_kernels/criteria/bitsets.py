"""Counting discrete columns of few levels by AND and popcount, and the likelihood scores that follow.

The rows are split into cells, one for each configuration of the given nodes and x that occurs. A cell is a
list of (word, mask) entries without the empty words, so there are never more entries than rows. One pass over
the entries counts each cell against blocks of eight levels of the candidates.
"""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, scanner
from bnvar._kernels.jit import as_int, helper, popcount
from bnvar._kernels.vectors.popcounts import likelihoods

# Rows of `whole`. Words and starts, like `masks`, come twice: a split reads one side and writes the other.
WORDS, STARTS, OWNER, SIZE, GROUPS, BLOCKS, SPARE, WHOLE_ROWS = 0, 2, 4, 5, 6, 7, 8, 9
# Rows of `real`, by level.
SUM, WANTED, OWN, REAL_ROWS = range(4)


@scanner
def scan(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    side, cells = partition(ev, x, given, n_given)
    family_likelihoods(ev, side, cells, candidates, n, out)
    cost = ev.cost * (ev.levels[x] - 1) * configurations(ev, given, n_given)
    for i in range(n):
        out[i, 0] = out[i, 1] - cost * width(ev, candidates[i])


@helper
def width(ev: Criterion, y: int) -> int:
    return 1 if y == NOBODY else ev.levels[y]


@helper
def configurations(ev: Criterion, given: np.ndarray, n_given: int) -> float:
    q = 1.0
    for j in range(n_given):
        q *= ev.levels[given[j]]
    return q


@helper
def partition(ev: Criterion, x: int, given: np.ndarray, n_given: int) -> tuple[int, int]:
    """Split the rows by the given nodes and x. Returns the side that the cells are on, and their number."""
    words = ev.bits.shape[1]
    for word in range(words):
        ev.whole[WORDS, word] = word
        ev.masks[0, word] = ~np.uint64(0)
    ev.whole[STARTS, 0], ev.whole[STARTS, 1] = 0, words
    side, cells = as_int(0), as_int(1)
    for j in range(n_given + 1):
        side, cells = 1 - side, _split(ev, given[j] if j < n_given else x, side, cells)
    return side, cells


@helper
def _split(ev: Criterion, node: int, side: int, cells: int) -> int:
    """Split each cell by the levels of one node, and return the number of new cells."""
    words, starts, old = ev.whole[WORDS + side], ev.whole[STARTS + side], ev.masks[side]
    new_words, new_starts, new = ev.whole[WORDS + 1 - side], ev.whole[STARTS + 1 - side], ev.masks[1 - side]
    at, made, first = np.uint64(0), np.uint64(0), np.uint64(ev.place[node])
    for cell in range(cells):
        for level in range(first, first + np.uint64(ev.levels[node])):
            bits, size = ev.bits[level], 0
            new_starts[made] = at
            for entry in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
                word = words[entry]
                mask = old[entry] & bits[word]
                new[at], new_words[at] = mask, word
                at += np.uint64(mask != 0)
                size += popcount(mask)
            ev.whole[OWNER, made], ev.whole[SIZE, made] = cell, size
            made += np.uint64(size > 0)
    new_starts[made] = at
    return as_int(made)


@helper
def family_likelihoods(
    ev: Criterion, side: int, cells: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> float:
    """Set out[i, 1] to the log-likelihood of x given the nodes and candidate i. Returns that with none."""
    # A group is the cells of one configuration of the given nodes. One with a single cell is certain of x.
    owner, sizes, groups = ev.whole[OWNER], ev.whole[SIZE], ev.whole[GROUPS]
    listed, low, total, alone = 0, 0, 0, 0.0
    for cell in range(cells):
        alone, total = alone + ev.xlogx[sizes[cell]], total + sizes[cell]
        if cell + 1 == cells or owner[cell + 1] != owner[cell]:
            groups[listed], groups[listed + 1] = low, cell + 1
            listed, alone, low, total = listed + 2 * (cell > low), alone - ev.xlogx[total], cell + 1, 0
    chosen = ev.whole[BLOCKS, : choose_blocks(ev, candidates, n)]
    words, masks, starts = ev.whole[WORDS + side], ev.masks[side], ev.whole[STARTS + side]
    likelihoods(ev.blocks, chosen, words, masks, starts, groups[:listed], ev.xlogx, ev.real[SUM])
    add_levels(ev, candidates, n, alone, out)
    return alone


@helper
def choose_blocks(ev: Criterion, candidates: np.ndarray, n: int) -> int:
    """List the blocks that hold the candidates' levels, and return their number."""
    wanted, count = ev.real[WANTED], 0
    for i in range(n):
        y = candidates[i]
        if y != NOBODY:
            for block in range(ev.place[y] >> 3, (ev.place[y] + ev.levels[y] + 7) >> 3):
                wanted[block] = 1
    for block in range(len(ev.blocks)):
        ev.whole[BLOCKS, count] = block
        count, wanted[block] = count + (wanted[block] != 0), 0
    return count


@helper
def add_levels(ev: Criterion, candidates: np.ndarray, n: int, alone: float, out: np.ndarray) -> None:
    """Set out[i, 1] to the total of the sums of candidate i's levels."""
    for i in range(n):
        y, total = candidates[i], alone
        if y != NOBODY:
            total = 0.0
            for level in range(ev.place[y], ev.place[y] + ev.levels[y]):
                total += ev.real[SUM, level]
        out[i, 1] = total
