"""A score under experiments: each node's term is that of a criterion on the rows where it was not set."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnvar._kernels.contract import NOBODY, Criterion, call_bound
from bnvar._kernels.jit import kernel
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Experiments(NamedTuple):
    bounds: np.ndarray  # a row for each criterion, and zeros where there is none
    own: np.ndarray  # each node's row


def state_for(criteria: Sequence[Criterion | None], own: np.ndarray) -> Experiments:
    """The caller keeps the criteria alive."""
    bounds = np.zeros((len(criteria), max(len(one.bound) if one else 1 for one in criteria)), np.uint64)
    for row, one in zip(bounds, criteria, strict=True):
        if one:
            row[: len(one.bound)] = one.bound
    return Experiments(bounds, own)


@kernel
def scan(
    s: Experiments, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    bound = s.bounds[s.own[x]]
    if bound[0]:
        call_bound(bound, (x, given, n_given, candidates, n, out))
        return
    for i in range(n):  # a node that is never free gains by no parent
        out[i, 0] = -(n_given + (candidates[i] != NOBODY))
