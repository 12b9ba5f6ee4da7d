"""The contract between searches and criteria.

A criterion is a function `scan(evidence, x, given, n_given, candidates, n_candidates, out)`. For the i-th
candidate y, under a score it sets `out[i, 0]` to the score of x with parents `given` and y (`NOBODY` for
`given` alone). Under a test of x ⟂ y | given it sets `out[i]` to (strength, statistic, degrees of freedom),
where the strength is positive just when independence is rejected, and grows as the p-value falls.

The evidence holds its criterion's address, so one compiled search serves every kind of data.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bnvar._kernels.jit import callback, helper, kernel
from bnvar._kernels.vectors.references import by_reference

LIKELIHOOD, BIC, AIC, BDEU, K2, BDS, BGE, G2, X2, G2_ADF, X2_ADF, T, FISHER_Z = range(13)
NOBODY = -1


@by_reference
class Criterion(NamedTuple):
    """One resample, as a criterion wants it. Each criterion leaves the fields of the others empty."""

    address: int
    rows: int
    method: int
    prior: float
    penalty: float
    cost: float
    levels: np.ndarray  # of each node; 0 for a continuous one
    place: np.ndarray  # where each node's data begins in the arrays below
    stop: np.ndarray  # searches return at once when stop[0] is set
    critical: np.ndarray = np.empty(0)  # by degrees of freedom (χ²) or by size of the given set (t, z)
    xlogx: np.ndarray = np.empty(0)
    bits: np.ndarray = np.empty((0, 0), np.uint64)  # level × word
    blocks: np.ndarray = np.empty((0, 0, 0), np.uint64)  # the same, as block × word × 8 levels
    codes: np.ndarray = np.empty((0, 0), np.uint16)  # discrete node × row
    values: np.ndarray = np.empty((0, 0))  # continuous node × row, or their cross-products
    masks: np.ndarray = np.empty((0, 0), np.uint64)  # scratch, as are the next two
    whole: np.ndarray = np.empty((0, 0), np.uint32)
    real: np.ndarray = np.empty((0, 0))
    tallies: np.ndarray = np.empty(0, np.uint16)  # cell × 32 counters, all 0 between scans
    marks: np.ndarray = np.empty(0, np.uint32)  # which counters each distinct row adds to
    distinct: np.ndarray = np.empty((0, 0), np.uint16)  # node × distinct row; see `tallies`
    drawn: np.ndarray = np.empty(0, np.uint64)  # the numbers of those rows
    columns: np.ndarray = np.empty(0, np.int64)  # each node's in `codes`, or −1 once it is in `distinct`
    products: np.ndarray = np.empty((0, 0))  # this and the next three: see `moments.room_for`
    table: np.ndarray = np.empty((0, 0))
    lines: np.ndarray = np.empty((0, 0))
    cells: np.ndarray = np.empty((0, 0))
    keys: np.ndarray = np.empty(0, np.uint64)  # hashes of what is remembered, and then its values
    known: np.ndarray = np.empty(0)
    pending: np.ndarray = np.empty(0, np.int64)  # the candidates that were not, and their results
    fresh: np.ndarray = np.empty((0, 3))


_NODES = types.int64[::1]
_EVIDENCE = numba.typeof(
    Criterion(0, 0, 0, 0.0, 0.0, 0.0, np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, bool))
)
_ARGUMENTS = (_EVIDENCE, types.int64, _NODES, types.int64, _NODES, types.int64, types.float64[:, ::1])
scanner = callback(*_ARGUMENTS)


def _call(
    _context: Any, address: Any, ev: Any, x: Any, given: Any, k: Any, nodes: Any, n: Any, out: Any
) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.IntType(8).as_pointer(), [value.type for value in values[1:]])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.none(types.int64, *_ARGUMENTS), generate


_call_at = cast(Callable[..., None], intrinsic(_call))


@kernel
def scan(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    _call_at(ev.address, ev, x, given, n_given, candidates, n, out)


@helper
def pair_hash(u: int, v: int) -> np.uint64:
    mixed = np.uint64((u << 32) + v + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(29))


@helper
def penalised(evidence: float, fit: float, penalty: float) -> float:
    """A Bayesian score is the best fit less a cost of complexity. This multiplies that cost."""
    return evidence - (penalty - 1) * (fit - evidence)


@helper
def without_rounding(statistic: float, rows: int) -> float:
    """One that is only the rounding error of its sums is 0."""
    return statistic if statistic > 1e-13 * rows else 0.0


@helper
def chi2_strength(statistic: float, freedom: float, critical: np.ndarray) -> float:
    """Wilson and Hilferty's normal deviate of the statistic, less that of the exact critical value."""
    if freedom < 1:
        return -1e300
    spread = 2 / (9 * freedom)
    deviate = (np.cbrt(statistic / freedom) - 1 + spread) / math.sqrt(spread)
    return deviate - critical[int(min(freedom, len(critical) - 1))]


@helper
def too_sparse(method: int, rows: int, cells: float) -> bool:
    """The adjusted tests do not reject with under five rows for each cell of the table."""
    return method >= G2_ADF and rows < 5 * cells
