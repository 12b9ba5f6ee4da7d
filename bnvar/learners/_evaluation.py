"""From a resample to the evidence that a criterion's kernel is given."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from bnvar._data.correlations import correlations_of, suits_em
from bnvar._data.discounts import design_effects
from bnvar._data.table import Columns
from bnvar._kernels import contract as methods
from bnvar._kernels.contract import Criterion, scan
from bnvar._kernels.criteria import (
    bitsets,
    cellwise,
    g2,
    gaussian,
    grouping,
    mixed,
    moments,
    packing,
    rowwise,
    tallies,
)
from bnvar.learners._criteria import SCORES, TESTS

if TYPE_CHECKING:
    from bnvar.learners._resample import Resample

_CODES = {
    name: getattr(methods, name.upper().replace("-", "_"))
    for names in (["likelihood"], *SCORES.values(), *TESTS.values())
    for name in names
}
_ON_BITS = {
    **dict.fromkeys(["likelihood", "bic", "aic"], bitsets.scan),
    **dict.fromkeys(["bdeu", "k2", "bds"], cellwise.score),
    **dict.fromkeys(["x2", "g2-adf", "x2-adf"], cellwise.test),
    "g2": g2.scan,
}


def criterion_for(
    resample: Resample, name: str, *, prior: float = 1.0, penalty: float = 1.0, alpha: float | None = None
) -> Criterion:
    """The evidence for the kernel that suits the table, with the nodes numbered in the resample's order.

    `alpha` is the level of a search's tests. Without one, only a test's statistic has meaning.
    """
    if resample.table.columns.kind != "continuous":
        resample = resample._without_gaps()
    table, order, size = resample.table, resample.order, len(resample.rows)
    columns, n, method = table.columns, len(order), _CODES[name]
    packed = _packs_well(columns)
    place = (columns.first_level if packed else columns.place)[order]
    shared = (
        size,
        method,
        float(prior),
        float(penalty),
        penalty * parameter_cost(name, size),
        columns.levels[order],
        place,
        resample.stop,
    )
    if columns.kind == "continuous":
        matrix = correlation(resample)
        if name == "bge":  # on standardised columns, so that units change nothing
            matrix *= size - 1
            matrix[np.diag_indices(n)] += prior / (prior + 1)
        critical = _normal_critical(name, alpha or 0.05, size, n)
        whole, real = np.empty((1, n + 2), np.uint32), np.empty((n + 2, n + 2))
        return Criterion(gaussian.scan(), *shared, critical, values=matrix, whole=whole, real=real)
    tables = (_chi2_critical(alpha), _xlogx(size))
    if packed:
        bits, blocks = packing.pack(table.rows_as_bits, table.likeness, resample.rows)
        extra = _memory(n) if _ON_BITS[name] in (g2.scan, cellwise.score) else {}
        if name == "g2" and size <= tallies.MOST_ROWS:
            extra |= tallies.room_for(table.codes, order, resample.rows)
        return Criterion(
            _ON_BITS[name](),
            *shared,
            *tables,
            bits,
            blocks,
            masks=np.empty((2, size + 1), np.uint64),
            whole=np.empty((bitsets.WHOLE_ROWS, max(2 * size + 2, 8 * 64, len(blocks) + 1)), np.uint32),
            real=np.zeros((bitsets.REAL_ROWS, len(bits))),
            **extra,
        )
    if columns.kind == "mixed":
        room = moments.room_for(table.codes, table.scaled, columns.levels, order, resample.rows)
        return Criterion(mixed.scan(), *shared, *tables, **room | _memory(n))
    return Criterion(
        rowwise.scan(),
        *shared,
        *tables,
        codes=table.codes.take(resample.rows, axis=1),
        masks=grouping.hash_table(size),
        whole=np.empty((rowwise.WHOLE_ROWS, size), np.uint32),
    )


def parameter_cost(name: str, rows: float) -> float:
    """Before any `penalty`."""
    return {"bic": 0.5 * math.log(rows), "aic": 1.0}.get(name, 0.0)


def arc_costs(resample: Resample, cost: float) -> float | np.ndarray:
    """What an arc between continuous nodes costs, in the resample's order, where a parameter costs `cost`."""
    effects = design_effects(resample.table)
    return cost if effects is None else cost * effects.take(resample.order, 0).take(resample.order, 1)


def _memory(n: int) -> dict[str, Any]:
    room = min(1 << (8 * n * n).bit_length(), 1 << 16)
    results = {"pending": np.empty(n + 2, np.int64), "fresh": np.empty((n + 2, 3))}
    return {"keys": np.zeros(room, np.uint64), "known": np.empty(room), **results}


@functools.lru_cache(maxsize=8)
def _packs_well(columns: Columns) -> bool:
    """Bit sets cost in proportion to the number of levels; going row by row does not."""
    return bool(columns.kind == "discrete" and columns.levels.max() <= 64 and columns.levels.mean() <= 16)


def correlation(resample: Resample) -> np.ndarray:
    """Of the continuous columns, in the table's order. A column that is constant here has a row of zeros."""
    table = resample.table
    if table.has_gaps and not table.columns.design.polychoric and not suits_em(table, len(resample.rows)):
        resample = resample._without_gaps()
    return correlations_of(resample.table, resample.rows, resample.stop)


def evaluate(criterion: Criterion, x: int, given: list[int], y: int = methods.NOBODY) -> np.ndarray:
    out = np.zeros((1, 3))
    scan(criterion, x, np.array(given, np.int64), len(given), np.array([y], np.int64), 1, out)
    return out[0]


@functools.lru_cache(maxsize=4)
def _xlogx(size: int) -> np.ndarray:
    counts = np.arange(size + 16.0)  # the first 16 are always read
    return special.xlogy(counts, counts)


@functools.lru_cache(maxsize=16)
def _chi2_critical(alpha: float | None) -> np.ndarray:
    """Exact critical values as Wilson–Hilferty deviates. Past the table's end the deviate hardly changes."""
    if alpha is None:
        return np.zeros(1)
    freedom = np.maximum(np.arange(4097.0), 1)
    spread = 2 / (9 * freedom)
    return (np.cbrt(special.chdtri(freedom, alpha) / freedom) - 1 + spread) / np.sqrt(spread)


@functools.lru_cache(maxsize=16)
def _normal_critical(name: str, alpha: float, size: int, n: int) -> np.ndarray:
    if name == "t":
        return -special.stdtrit(np.maximum(size - 2 - np.arange(n), 1), alpha / 2)
    return np.full(n, -special.ndtri(alpha / 2))
