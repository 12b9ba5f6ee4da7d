"""The sums of products that the regressions within one group of rows need, for all candidates in one pass.

The rows are the distinct ones, each times the root of how often it was drawn, and less the group's first, so
that a constant is exactly zero. *Column* 0 is the intercept, 1 to d are the regressors, and the continuous
candidates follow. A discrete candidate cuts the group into *cells*, one for each of its levels.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._jit import helper
from bnvar.learners._kernels.evidence import Evidence
from bnvar.learners._kernels.grouping import FREE
from bnvar.learners._kernels.vectors import INT64, SUMS, Writer

# Lines of `whole`: the node of each column, the discrete candidates, and their codes' and cells' places.
COLUMNS, SPLITS, _CODES, FIRST, WHOLE_ROWS = range(FREE, FREE + 5)
CHUNK = 128  # rows at a time, so that they stay in the nearest cache
MOST_LEVELS, MOST_REGRESSORS, MOST_SUMS = 32, 6, 32  # of a candidate with cells, and in each cell


@helper
def cell_width(d: int) -> int:
    """A cell holds its number of distinct rows and the lower triangle of its products, in whole vectors."""
    return ((d + 1) * (d + 2) // 2 + 8) // 8 * 8


@helper
def place_cells(ev: Evidence, d: int, splits: int) -> None:
    """The cells of the i-th discrete candidate get the stretch of `ev.cells` from FIRST[i]."""
    first = ev.whole[FIRST]
    first[0] = 0
    for i in range(splits):
        node = ev.whole[SPLITS, i]
        ev.whole[_CODES, i], first[i + 1] = ev.place[node], first[i] + ev.levels[node] * cell_width(d)


@helper
def add_up(ev: Evidence, order: np.ndarray, size: int, d: int, columns: int, splits: int) -> None:
    """Over the first `size` rows of `order`, which has seven more that can be read.

    `ev.real[c]` gets the products of column c with the columns before it, up to d, and then with itself.
    """
    lines, matrix = ev.lines, ev.real
    for c in range(columns):
        for b in range(min(c, d + 1) + 1):
            matrix[c, b] = 0
    for at in range(ev.whole[FIRST, splits]):
        ev.cells[at] = 0
    for start in range(0, size, CHUNK):
        these, count = order[start:], min(CHUNK, size - start)
        padded, roots = (count + 7) // 8 * 8, lines[0]
        for c in range(columns):
            a = min(c, d + 1)
            line, source = lines[a], ev.values[ev.place[ev.whole[COLUMNS, c]] if c else -1]
            if c:
                origin = source[order[0]]
                for i in range(padded):
                    line[i] = roots[i] * (source[these[i]] - origin)
            else:
                for i in range(padded):
                    line[i] = source[these[i]] if i < count else 0.0
            for b in range(a + 1):
                matrix[c, b] += _dot(line, lines[b], padded)
        if splits:
            _add_to_cells(ev, these, count, d, splits)


@helper
def _add_to_cells(ev: Evidence, these: np.ndarray, count: int, d: int, splits: int) -> None:
    terms, width, at = ev.cells[-CHUNK * MOST_SUMS :], np.uint64(cell_width(d)), 1
    for i in range(np.uint64(count)):
        terms[i * width] = 1
    for a in range(d + 1):
        for b in range(a + 1):
            left, right, target, at = ev.lines[a], ev.lines[b], terms[at:], at + 1
            for i in range(np.uint64(count)):
                target[i * width] = left[i] * right[i]
    places, first = ev.whole[_CODES], ev.whole[FIRST]
    for part in range(np.uint64(0), width, np.uint64(8)):
        for i in range(np.uint64(count)):
            row = these[i]
            for j in range(splits):
                _add_eight(
                    ev.cells, first[j] + ev.codes[places[j], row] * width + part, terms, i * width + part
                )


def _write_dot(_context: Any, left: Any, right: Any, length: Any) -> Any:
    """Of so many items, a multiple of eight."""

    def generate(*given: Any) -> Any:
        w = Writer(*given)
        b, (*arrays, length) = w.builder, w.arguments
        total = cgutils.alloca_once_value(b, SUMS(None))
        with cgutils.for_range(b, b.udiv(length, INT64(8))) as loop:
            pair = (b.load(b.gep(w.vectors(array, SUMS), [loop.index]), align=8) for array in arrays)
            b.store(w.call("llvm.fmuladd.v8f64", SUMS, *pair, b.load(total)), total)
        found = w.call("llvm.vector.reduce.fadd.v8f64", SUMS.element, SUMS.element(-0.0), b.load(total))
        found.fastmath.add("reassoc")
        return found

    return types.float64(left, right, length), generate


def _write_add(_context: Any, target: Any, to: Any, source: Any, at: Any) -> Any:
    """target[to : to + 8] += source[at : at + 8]"""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (target, to, source, at) = w.builder, w.arguments
        slot, term = (
            b.bitcast(b.gep(array.data, [index]), SUMS.as_pointer())
            for array, index in ((target, to), (source, at))
        )
        b.store(b.fadd(b.load(slot, align=8), b.load(term, align=8)), slot, align=8)

    return types.none(target, to, source, at), generate


_dot = cast(Callable[..., float], intrinsic(_write_dot))
_add_eight = cast(Callable[..., None], intrinsic(_write_add))
