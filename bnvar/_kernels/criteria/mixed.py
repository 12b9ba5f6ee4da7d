"""The criterion for mixed tables: conditional Gaussian scores, and the likelihood-ratio test.

Both are sums of log-likelihoods that many families share, so each is worked out once and remembered.
"""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import (
    G2,
    NOBODY,
    Criterion,
    chi2_strength,
    pair_hash,
    scanner,
    without_rounding,
)
from bnvar._kernels.criteria.moments import COLUMNS, MOST_LEVELS, MOST_REGRESSORS, SPLITS
from bnvar._kernels.criteria.regressions import survey
from bnvar._kernels.jit import as_bool, as_int, helper


@scanner
def scan(
    ev: Criterion, x: int, given: np.ndarray, n_given: int, candidates: np.ndarray, n: int, out: np.ndarray
) -> None:
    factors, regressors, k, d, q, r = ev.pending, ev.whole[COLUMNS], as_int(0), as_int(0), 1.0, ev.levels[x]
    for j in range(n_given):
        node = given[j]
        if ev.levels[node]:
            factors[k], k, q = node, k + 1, q * ev.levels[node]
            continue
        at = d = d + 1  # in order, since what is remembered must not depend on how a set was listed
        while at > 1 and regressors[at - 1] > node:
            regressors[at], at = regressors[at - 1], at - 1
        regressors[at] = node
    if r:  # what y adds to the likelihood with x among the factors, less what it adds without
        factors[k] = x
        alone = _recall(ev, k + 1, d, as_bool(True), candidates, n, out, as_int(0))
        alone -= _recall(ev, k, d, as_bool(True), candidates, n, out, as_int(1))
    else:
        regressors[d + 1] = x
        alone = _recall(ev, k, d + 1, as_bool(False), candidates, n, out, as_int(0))

    for i in range(n):
        s = 1 if candidates[i] == NOBODY else ev.levels[candidates[i]]
        fit = out[i, 0] - out[i, 1] if r else out[i, 0]
        if ev.method < G2:
            parameters = q * (s * (r - 1) if r else s * (d + 2) if s else d + 3)
            possible = not r or (s > 0 and d == 0)
            out[i, 0] = fit - ev.cost * parameters if possible else -np.inf
            continue
        # Between two factors the regressors' own laws count too, since they may depend on both.
        each = (d + 1) * (d + 2) // 2 if r and s else d + 2 if r or s else 1
        out[i, 1] = without_rounding(2 * (fit if r and not s else fit - alone), ev.rows)
        out[i, 2] = q * (r - 1 if r else 1) * (s - 1 if s else 1) * each
        out[i, 0] = chi2_strength(out[i, 1], out[i, 2], ev.critical)


@helper
def _recall(
    ev: Criterion, k: int, d: int, joint: bool, candidates: np.ndarray, n: int, out: np.ndarray, to: int
) -> float:
    """As `survey` gives them, for the first k nodes of `ev.pending`. The candidates' go to out[:, to]."""
    last, own = np.uint64(len(ev.keys) - 1), _key(ev, k, d, joint, as_int(NOBODY))
    columns, splits = d + 1, as_int(0)
    for i in range(n):
        y = candidates[i]
        if y == NOBODY:
            continue
        key = _key(ev, k, d, joint, y)
        if ev.keys[key & last] == key:
            ev.fresh[y, 0] = ev.known[key & last]
        elif not ev.levels[y]:
            ev.whole[COLUMNS, columns], columns = y, columns + 1
        elif ev.levels[y] <= MOST_LEVELS and d <= MOST_REGRESSORS:
            ev.whole[SPLITS, splits], splits = y, splits + 1
        else:
            ev.fresh[y, 0] = np.nan
    alone = ev.known[own & last]
    if ev.keys[own & last] != own or columns > d + 1 or splits:
        alone = survey(ev, ev.pending, k, d, columns, splits, joint)
        ev.keys[own & last], ev.known[own & last] = own, alone
    for i in range(n):
        y = candidates[i]
        found = alone if y == NOBODY else ev.fresh[y, 0]
        if np.isnan(found):  # so it becomes a factor, and each cell a group
            spare, ev.pending[k] = ev.pending[k], y
            found, ev.pending[k] = survey(ev, ev.pending, k + 1, d, d + 1, as_int(0), joint), spare
        key = _key(ev, k, d, joint, y)
        ev.keys[key & last], ev.known[key & last], out[i, to] = key, found, found
    return alone


@helper
def _key(ev: Criterion, k: int, d: int, joint: bool, y: int) -> np.uint64:
    """A hash of the family: the node whose likelihood it is, or one past the last for all, and the others."""
    child = as_int(ev.whole[COLUMNS, d])
    if joint:
        child = y if y != NOBODY and not ev.levels[y] else len(ev.levels)
    key = pair_hash(child, len(ev.levels))
    for j in range(k + d + 1):
        node = ev.pending[j] if j < k else as_int(ev.whole[COLUMNS, j - k + 1]) if j < k + d else y
        if node != child and node != NOBODY:
            key ^= pair_hash(child, node)
    return key
