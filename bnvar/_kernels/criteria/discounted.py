"""Another criterion, with the evidence on each pair of nodes divided by that pair's design effect d.

Where a statistic is d times too large, so is the gain in log likelihood. A test divides it by d. A score
instead charges each arc d times the cost of its parameters, which keeps equivalent DAGs equal.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bnvar._kernels import contract
from bnvar._kernels.contract import NOBODY, Criterion
from bnvar._kernels.criteria.methods import G2, Method, T, chi2_strength
from bnvar._kernels.jit import kernel
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Discounted(NamedTuple):
    inner: Criterion
    method: Method
    pairs: np.ndarray  # node × node: for a test d, and for a score what an arc costs beyond its usual cost


def state_for(inner: Criterion, method: Method, effects: np.ndarray) -> Discounted:
    """A Bayesian score has no cost of a parameter, and is charged that of BIC, which it approaches."""
    if method.code >= G2:
        return Discounted(inner, method, effects)
    cost, free = method.cost or method.penalty * math.log(method.rows) / 2, np.maximum(inner.levels - 1, 1)
    return Discounted(inner, method, (effects - 1) * np.outer(cost * free, free))


def undiscounted(criterion: Criterion) -> Criterion:
    return criterion.state.inner if isinstance(criterion.state, Discounted) else criterion


@kernel
def scan(
    s: Discounted, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    contract.scan(s.inner, x, given, n_given, candidates, n, out)
    method, pairs = s.method, s.pairs[x]
    if method.code < G2:
        shared = 0.0
        for j in range(n_given):
            shared += pairs[given[j]]
        for i in range(n):
            out[i, 0] -= shared if candidates[i] == NOBODY else shared + pairs[candidates[i]]
        return
    for i in range(n):
        if method.code < T:
            out[i, 1] /= pairs[candidates[i]]
            out[i, 0] = chi2_strength(method, out[i, 1], out[i, 2])
        elif out[i, 2] > 0:
            out[i, 1] /= math.sqrt(pairs[candidates[i]])
            out[i, 0] = abs(out[i, 1]) - method.critical[n_given]
