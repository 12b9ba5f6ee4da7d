"""Fit a conditional Gaussian network to a table, and draw each missing value given the rest of its row."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels.estimates.em import invert
from bnvar._kernels.jit import helper, kernel

_PRIOR_ROWS = 1.0  # like the whole table, which each configuration of parents gets beside its own


class Structure(NamedTuple):
    """Arc a runs from parent[a] to child[a]. Those into a node lie together, continuous parents last."""

    levels: np.ndarray  # 0 for a continuous node
    place: np.ndarray  # among the columns of its kind
    parent: np.ndarray
    child: np.ndarray
    first_in: np.ndarray
    first_continuous: np.ndarray
    outgoing: np.ndarray  # the arcs again, by parent
    first_out: np.ndarray
    # A node's cells hold, for each configuration of its discrete parents and then for all together, the
    # chances of its levels; or a square over (1, continuous parents, itself), whose first line ends up as the
    # intercept, the coefficients and the variance.
    width: np.ndarray
    first_cell: np.ndarray

    @classmethod
    def of(cls, arcs: np.ndarray, levels: np.ndarray, place: np.ndarray) -> Structure:
        n, (child, parent) = len(arcs), np.nonzero(arcs.T)
        parent = parent[np.lexsort((levels[parent] == 0, child))]
        first_in, outgoing = child.searchsorted(np.arange(n + 1)), parent.argsort(kind="stable")
        slopes, configurations = np.bincount(child[levels[parent] == 0], minlength=n), np.ones(n, np.int64)
        np.multiply.at(configurations, child, np.maximum(levels[parent], 1))
        width = np.where(levels > 0, levels, (slopes + 2) ** 2)
        first_out = parent[outgoing].searchsorted(np.arange(n + 1))
        first_cell = np.append(0, ((configurations + 1) * width).cumsum())
        by_arc = parent, child.copy(), first_in, first_in[1:] - slopes, outgoing, first_out
        return cls(levels, place, *by_arc, width, first_cell)


class _Work(NamedTuple):
    codes: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    cells: np.ndarray
    state: np.ndarray  # node × row: where its configuration begins among its cells
    stride: np.ndarray  # by arc: how far the parent's next level moves that
    square: np.ndarray
    line: np.ndarray


def refill(
    net: Structure,
    missing: np.ndarray,
    random: np.random.Generator,
    codes: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray | None = None,
) -> None:
    """One sweep, in place. `missing` is node × row, and the `values` are standardised."""
    side = int((net.first_in[1:] - net.first_continuous).max()) + 2
    counts = np.count_nonzero(missing, axis=1)
    uniform = random.random(counts[net.levels > 0].sum())
    normal = random.standard_normal(counts[net.levels == 0].sum())
    state, stride = np.zeros(missing.shape, np.uint32), np.empty_like(net.parent)
    square, line = np.empty((side, side)), np.empty(max(side, net.levels.max()))
    weights = np.ones(len(values)) if weights is None else weights
    work = _Work(codes, values, weights, np.zeros(net.first_cell[-1]), state, stride, square, line)
    _refill(net, work, missing, np.empty(missing.shape[1] + 1, np.int64), uniform, normal)


@kernel
def _refill(
    net: Structure, w: _Work, missing: np.ndarray, rows: np.ndarray, uniform: np.ndarray, normal: np.ndarray
) -> None:
    for v in range(len(missing)):
        state, stride = w.state[v], net.width[v]
        for arc in range(net.first_in[v], net.first_continuous[v]):
            codes, w.stride[arc] = w.codes[net.place[net.parent[arc]]], stride
            for row in range(len(state)):
                state[row] += np.uint32(stride) * codes[row]
            stride *= net.levels[net.parent[arc]]
        cells = w.cells[net.first_cell[v] : net.first_cell[v + 1]]
        if net.levels[v]:
            _fit_chances(w.codes[net.place[v]], w.weights, state, net.width[v], cells)
        else:
            _fit_regressions(net, w, v, cells)
    for v in range(len(missing)):
        count = 0
        for row in range(missing.shape[1]):
            rows[count] = row
            count += missing[v, row]
        if net.levels[v]:
            _draw_levels(net, w, v, rows[:count], uniform)
            uniform = uniform[count:]
        else:
            _draw_values(net, w, v, rows[:count], normal)
            normal = normal[count:]


@helper
def _add_prior(cells: np.ndarray, width: int, rows: float) -> None:
    pooled = cells[-width:]
    for cell in range(len(cells) - width):
        pooled[cell % width] += cells[cell]
    for cell in range(len(cells) - width):
        cells[cell] += pooled[cell % width] * (_PRIOR_ROWS / rows)


@helper
def _fit_chances(
    codes: np.ndarray, weights: np.ndarray, state: np.ndarray, levels: int, cells: np.ndarray
) -> None:
    for row in range(len(codes)):
        cells[state[row] + codes[row]] += weights[row]
    _add_prior(cells, levels, weights.sum())
    for start in range(0, len(cells), levels):
        total = 0.0
        for level in range(levels):
            total += cells[start + level]
        for level in range(levels):
            cells[start + level] /= total


@helper
def _fit_regressions(net: Structure, w: _Work, v: int, cells: np.ndarray) -> None:
    first, x, square = net.first_continuous[v], w.line, w.square
    side = net.first_in[v + 1] - first + 2
    for row in range(len(w.values)):
        x[0], x[side - 1], start = 1.0, w.values[row, net.place[v]], w.state[v, row]
        for i in range(1, side - 1):
            x[i] = w.values[row, net.place[net.parent[first + i - 1]]]
        for i in range(side):
            for j in range(i + 1):
                cells[start + i * side + j] += w.weights[row] * x[i] * x[j]
    _add_prior(cells, side * side, w.weights.sum())
    for start in range(0, len(cells), side * side):
        rows = cells[start]
        for i in range(side):
            for j in range(i + 1):
                square[i, j] = square[j, i] = cells[start + i * side + j] / rows
            square[i, i] += 1e-9
        invert(square, side)
        variance = 1 / square[side - 1, side - 1]
        for i in range(side - 1):
            cells[start + i] = -square[side - 1, i] * variance
        cells[start + side - 1] = variance * max(rows / max(rows - side + 1, 1.0), 1.0)


@helper
def _residual(net: Structure, w: _Work, v: int, row: int, start: int) -> tuple[float, float]:
    """And its variance, under the configuration whose cells begin at `start`."""
    first, last = net.first_continuous[v], net.first_in[v + 1]
    left = w.values[row, net.place[v]] - w.cells[start]
    for arc in range(first, last):
        left -= w.cells[start + 1 + arc - first] * w.values[row, net.place[net.parent[arc]]]
    return left, w.cells[start + 1 + last - first]


@helper
def _draw_levels(net: Structure, w: _Work, v: int, rows: np.ndarray, uniform: np.ndarray) -> None:
    levels, codes, odds = net.levels[v], w.codes[net.place[v]], w.line
    arcs = net.outgoing[net.first_out[v] : net.first_out[v + 1]]
    for i, row in enumerate(rows):
        old, start, total = np.int64(codes[row]), net.first_cell[v] + w.state[v, row], 1.0
        for level in range(levels):
            odds[level] = w.cells[start + level]
        for arc in arcs:
            child, stride, scale = net.child[arc], w.stride[arc], 1 / total  # so that many never underflow
            start, total = net.first_cell[child] + w.state[child, row] - old * stride, 0.0
            for level in range(levels):
                if net.levels[child]:
                    like = w.cells[start + level * stride + w.codes[net.place[child], row]]
                else:
                    left, variance = _residual(net, w, child, row, start + level * stride)
                    like = math.exp(max(-0.5 * left * left / variance, -300.0)) / math.sqrt(variance)
                odds[level] *= scale * like
                total += odds[level]
        new, rest = 0, uniform[i] * total
        for level in range(levels - 1):
            rest -= odds[level]
            new += rest >= 0
        codes[row] = new
        for arc in arcs:
            w.state[net.child[arc], row] += (new - old) * w.stride[arc]


@helper
def _draw_values(net: Structure, w: _Work, v: int, rows: np.ndarray, normal: np.ndarray) -> None:
    for i, row in enumerate(rows):
        left, variance = _residual(net, w, v, row, net.first_cell[v] + w.state[v, row])
        precision, pull = 1 / variance, -left / variance
        for arc in net.outgoing[net.first_out[v] : net.first_out[v + 1]]:
            child = net.child[arc]
            start = net.first_cell[child] + w.state[child, row]
            left, variance = _residual(net, w, child, row, start)
            slope = w.cells[start + 1 + arc - net.first_continuous[child]]
            precision += slope * slope / variance
            pull += slope * left / variance
        w.values[row, net.place[v]] += pull / precision + normal[i] / math.sqrt(precision)
