"""Forward sampling: the kernel that draws rows from a network."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._kernels.jit import kernel
from bnvar._kernels.vectors.writer import COUNTS, INT64, NARROW, SUMS, Writer

SPARE = 16


class Flat(NamedTuple):
    order: np.ndarray
    levels: np.ndarray
    place: np.ndarray
    noise: np.ndarray  # each node's row of random numbers
    first_parent: np.ndarray
    parents: np.ndarray
    first_cell: np.ndarray
    cells: np.ndarray  # and SPARE more, which a look-up may read


@kernel
def forward(
    net: Flat,
    uniform: np.ndarray,
    normal: np.ndarray,
    state: np.ndarray,
    codes: np.ndarray,
    values: np.ndarray,
) -> None:
    """Node by node, parents first, and for each node all rows at once."""
    size = len(state)
    for v in net.order:
        for row in range(size):
            state[row] = 0
        configurations, first, last = 1, net.first_parent[v], net.first_parent[v + 1]
        while first < last and net.levels[net.parents[first]]:
            levels, parent = np.uint32(net.levels[net.parents[first]]), codes[net.place[net.parents[first]]]
            for row in range(size):
                state[row] = np.uint32(state[row] * levels) + np.uint32(parent[row])
            configurations *= net.levels[net.parents[first]]
            first += 1
        cells, own = net.cells[net.first_cell[v] : net.first_cell[v + 1]], net.place[v]
        if net.levels[v]:
            drawn, out = uniform[net.noise[v]], codes[own]
            _draw_eights(out, drawn, cells, state, configurations)
            for row in range(size - size % 8, size):
                out[row] = 0
                for level in range(net.levels[v] - 1):
                    out[row] += drawn[row] >= cells[level * configurations + state[row]]
            continue
        width = last - first + 2
        for row in range(size):
            at = state[row] * width
            value = cells[at] + cells[at + width - 1] * normal[net.noise[v], row]
            for j in range(last - first):
                value += cells[at + 1 + j] * values[row, net.place[net.parents[first + j]]]
            values[row, own] = value


def _eights(_context: Any, out: Any, drawn: Any, cells: Any, state: Any, step: Any) -> Any:
    """For the rows that come in eights, out = how many of cells[state::step][:-1] `drawn` reaches."""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (out, drawn, cells, state, step) = w.builder, w.arguments
        codes = ir.VectorType(ir.IntType(16), 8)
        with cgutils.for_range(b, b.udiv(out.nitems, INT64(8))) as loop:
            number, at = (b.load(b.gep(w.vectors(a, NARROW), [loop.index]), align=4) for a in (drawn, state))
            number, at = b.uitofp(number, SUMS), b.zext(at, COUNTS)
            level = cgutils.alloca_once_value(b, codes(None))
            with cgutils.for_range_slice(b, INT64(0), b.sub(cells.nitems, step), step) as (first, _):
                thresholds = w.look_up(SimpleNamespace(data=b.gep(cells.data, [first])), at)
                w.add_to(level, b.zext(b.fcmp_ordered(">=", number, thresholds), codes))
            b.store(b.load(level), b.gep(w.vectors(out, codes), [loop.index]), align=2)

    return types.none(out, drawn, cells, state, step), generate


_draw_eights = cast(Callable[..., None], intrinsic(_eights))
