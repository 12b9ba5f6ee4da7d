"""The sums of products that the regressions within one group of rows need, for all candidates in one pass.

The rows are the distinct ones, each times the root of how often it was drawn, and less the group's first, so
that a constant is exactly zero. *Column* 0 is the intercept, 1 to d are the regressors, and the continuous
candidates follow. A discrete candidate *splits* the group into cells, one for each of its levels.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bnvar._kernels.contract import Criterion
from bnvar._kernels.criteria.correlations import centred_products
from bnvar._kernels.criteria.grouping import FREE, hash_table
from bnvar._kernels.criteria.packing import one_hot
from bnvar._kernels.jit import as_int, helper
from bnvar._kernels.vectors.sums import cross, dot, fetch, product, sum_where
from bnvar._kernels.vectors.writer import aligned

# Lines of `whole`: the node of each column, the splitting nodes, each node's first and commonest cell, the
# cells to sum, and the eights of `table` that hold a candidate.
COLUMNS, SPLITS, FIRST, _COMMONEST, _CELLS, _EIGHTS, _WHOLE_ROWS = range(FREE, FREE + 7)
INVERSE, SPREAD, POOLED = -1, -2, -3  # the last lines of `real`, by column
MOST_LEVELS, MOST_REGRESSORS = 16, 6  # past these it is quicker to make a group of each cell
_TERMS = 32  # a cell's: its number of distinct rows, and the lower triangle of its products
_GROUP, _SPARE = -2, -1  # the last two cells. Every row is in the first
_CHUNK = 128  # rows at a time, so that they stay in the nearest cache


def room_for(
    codes: np.ndarray, values: np.ndarray, levels: np.ndarray, order: np.ndarray, rows: np.ndarray
) -> dict[str, Any]:
    """The fields of the evidence for a mixed table. `levels` is by column, and `order` has each node's."""
    times = np.bincount(rows)
    distinct, p, counted = np.flatnonzero(times), values.shape[1], levels * (levels <= MOST_LEVELS)
    codes, first = codes.take(distinct, axis=1), np.append(0, counted.cumsum())
    few = codes[counted[levels > 0] > 0]  # the columns that split a group, whose levels are the cells
    # A last column of zeros has the two levels _GROUP and _SPARE.
    bits = one_hot(np.pad(few, [(0, 1), (0, 0)]), np.append(np.unique(first), first[-1] + 2))
    whole = np.zeros((_WHOLE_ROWS, max(len(distinct), first[-1], len(levels)) + 8), np.uint32)
    commonest = first.copy()
    commonest[np.flatnonzero(counted)] += np.array([np.bincount(one[:200]).argmax() for one in few], int)
    whole[FIRST, : len(order)], whole[_COMMONEST, : len(order)] = first[order], commonest[order]
    width = p // 8 * 8 + 8
    table, lines = _zeros(len(distinct), width), _zeros(len(bits) + _TERMS + p + 4, _CHUNK)
    table[:, :p], table[:, p] = values.take(distinct, axis=0), np.sqrt(times[distinct])
    return {
        "codes": codes,
        "bits": bits,  # word × row: the cells that a row is in
        "table": table,  # row × continuous node, and then the root
        "values": table[:, : p + 1].T.copy(),
        "products": centred_products(values, rows),  # over all rows
        "cells": np.zeros((first[-1] + 2, _TERMS)),
        "lines": lines[len(bits) :],  # a chunk's terms, and then its columns
        "blocks": lines[None, : len(bits)].view(np.uint64),  # a chunk's bits
        "masks": hash_table(len(distinct)),
        "whole": whole,
        "real": np.zeros((2 * (p + 5), width + 1)),
    }


def _zeros(lines: int, width: int) -> np.ndarray:
    found = aligned(lines * width).view(np.float64).reshape(lines, width)
    found.fill(0)
    return found


@helper
def prepare(ev: Criterion, d: int, columns: int, splits: int) -> int:
    """For these candidates. Returns how many cells to sum: a node's commonest is what its others leave."""
    for eight in range(ev.table.shape[1] // 8):
        ev.whole[_EIGHTS, eight] = False
    for c in range(d + 1, columns):
        ev.whole[_EIGHTS, ev.place[ev.whole[COLUMNS, c]] // 8] = True
    cells, count = ev.whole[_CELLS], 1
    cells[0] = len(ev.cells) + _GROUP
    for i in range(splits):
        node = ev.whole[SPLITS, i]
        for level in range(ev.levels[node]):
            cells[count] = ev.whole[FIRST, node] + level
            count += cells[count] != ev.whole[_COMMONEST, node]
    cells[count] = len(ev.cells) + _SPARE  # they are summed in pairs
    return count if splits else 0


@helper
def add_up(ev: Criterion, order: np.ndarray, size: int, d: int, columns: int, cells: int) -> None:
    """Over the first `size` rows of `order`, which has seven more that can be read.

    `ev.real[c]` gets the products of column c with the columns before it, up to d, and then with itself.
    """
    lines, matrix, crosses = ev.lines[_TERMS:], ev.real, ev.real[len(ev.values) :]
    for a in range(d + 1):
        for b in range(a + 1):
            matrix[a, b] = 0
    for c in range(d + 1, columns):
        for b in range(d + 2):
            crosses[b, ev.place[ev.whole[COLUMNS, c]]] = 0
    for j in range(_TERMS):
        ev.cells[_GROUP, j] = 0
    for start in range(0, size, _CHUNK):
        these, count = order[start:], min(_CHUNK, size - start)
        fetch(lines[0], ev.values[-1], these, count)
        for i in range(count, (count + 7) // 8 * 8):
            lines[0, i] = 0
        for a in range(d + 1):
            if a:
                source = ev.values[ev.place[ev.whole[COLUMNS, a]]]
                fetch(lines[a], source, these, count)
                product(lines[a], lines[a], source[order[0]], lines[0], count)
            for b in range(a + 1):
                matrix[a, b] += dot(lines[a], lines[b], count)
        for eight in range(ev.table.shape[1] // 8):
            for first in range(0, d + 1 if ev.whole[_EIGHTS, eight] else 0, 4):
                cross(crosses, ev.table, 8 * eight, as_int(order[0]), these, lines, first, count)
        if cells:
            _add_to_cells(ev, these, count, d, cells)
    for c in range(d + 1, columns):
        for b in range(d + 2):
            matrix[c, b] = crosses[(b + 1) % (d + 2), ev.place[ev.whole[COLUMNS, c]]]


@helper
def _add_to_cells(ev: Criterion, these: np.ndarray, count: int, d: int, cells: int) -> None:
    terms, lines, words, made = ev.lines, ev.lines[_TERMS:], ev.blocks[0], as_int(1)
    for i in range(_CHUNK):
        terms[0, i] = i < count
    for a in range(d + 1):
        for b in range(a + 1):
            product(terms[made], lines[a], 0.0, lines[b], count)
            made += 1
    for word in range(len(words)):
        fetch(words[word], ev.bits[word], these, count)
    for first in range(0, made, 4):
        for i in range(0, cells, 2):
            sum_where(ev.cells, terms, first, words, ev.whole[_CELLS, i:], count)


@helper
def complete(ev: Criterion, node: int) -> None:
    """Fill the node's commonest cell."""
    rest, first = ev.cells[ev.whole[_COMMONEST, node]], as_int(ev.whole[FIRST, node])
    for j in range(_TERMS):
        rest[j] = ev.cells[_GROUP, j]
    for cell in range(first, first + ev.levels[node]):
        for j in range(_TERMS if cell != ev.whole[_COMMONEST, node] else 0):
            rest[j] -= ev.cells[cell, j]


@helper
def take_cell(ev: Criterion, cell: int, d: int) -> int:
    """Move its products to `ev.real`, leaving it empty, and return its number of distinct rows.

    SPREAD gets each column's squares in the whole group, which bound the rounding error.
    """
    sums, at, distinct = ev.cells[cell], 1, as_int(ev.cells[cell, 0])
    for a in range(d + 1):
        for b in range(a + 1):
            ev.real[a, b], at = sums[at], at + 1
        ev.real[SPREAD, a] = ev.cells[_GROUP, at - 1]
    for j in range(_TERMS):
        sums[j] = 0
    return distinct
