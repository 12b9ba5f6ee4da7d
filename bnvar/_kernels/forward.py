"""Forward sampling: the kernel that draws rows from a network."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.jit import kernel
from bnvar._kernels.vectors.draws import draw_eights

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
            draw_eights(out, drawn, cells, state, configurations)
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
