"""Searches around one node at a time: for its Markov blanket, or for its parents and children."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.contract import Criterion, scan
from bnvar._kernels.jit import as_bool, as_int, helper, kernel
from bnvar._kernels.searches.separating import Scratch, members, next_subset

GROW_SHRINK, IAMB, INTER_IAMB = range(3)


@kernel
def blankets(
    criterion: Criterion, w: Scratch, found: np.ndarray, fixed: np.ndarray, most: int, variant: int
) -> None:
    """Row x of `found`, which starts as `fixed`, becomes the Markov blanket of x.

    Grow-Shrink admits the first dependent node in the order of their marginal strengths, and IAMB the
    strongest. Inter-IAMB also shrinks after each admission.
    """
    n, marginal, admissions = len(found), w.strengths, w.counts
    for x in range(n):
        for y in range(n):
            admissions[y], marginal[y] = 0, np.nan
        while not criterion.stop[0]:
            size, count = members(found[x], x, w.given), 0
            for y in range(n):  # without a cap on admissions, Inter-IAMB could go round for ever
                w.candidates[count] = y
                count += (y != x) & ~found[x, y] & (admissions[y] < 3)
            if size > most or not count:
                break
            scan(criterion, x, w.given, size, w.candidates, count, w.out)
            chosen, best = -1, -np.inf
            for i in range(count):
                y = w.candidates[i]
                if np.isnan(marginal[y]):
                    marginal[y] = w.out[i, 0]
                merit = marginal[y] if variant == GROW_SHRINK else w.out[i, 0]
                if w.out[i, 0] > 0 and merit > best + 1e-9:
                    chosen, best = y, merit
            if chosen < 0:
                break
            found[x, chosen] = True
            admissions[chosen] += 1
            if variant == INTER_IAMB:
                _shrink(criterion, w, x, found[x], fixed[x], as_int(chosen))
        if variant != INTER_IAMB:
            _shrink(criterion, w, x, found[x], fixed[x], x)


@helper
def _shrink(
    criterion: Criterion, w: Scratch, x: int, blanket: np.ndarray, fixed: np.ndarray, spared: int
) -> None:
    """Drop the member least dependent on x given the others, while any is independent."""
    while not criterion.stop[0]:
        weakest, least = -1, 0.0
        for y in range(len(blanket)):
            if blanket[y] and not fixed[y] and y != spared:
                size, w.candidates[0] = members(blanket, y, w.given), y
                scan(criterion, x, w.given, size, w.candidates, as_int(1), w.out)
                if w.out[0, 0] <= least:
                    weakest, least = y, w.out[0, 0]
        if weakest < 0:
            return
        blanket[weakest] = False


@kernel
def max_min(criterion: Criterion, w: Scratch, found: np.ndarray, fixed: np.ndarray, most: int) -> None:
    """MMPC: admit the node whose weakest dependence, over subsets of those admitted, is largest."""
    n, weakest = len(found), w.strengths
    for x in range(n):
        count = 0
        for y in range(n):
            w.candidates[count], weakest[y] = y, np.inf
            count += y != x
        pool, newest = 0, -1
        while count and not criterion.stop[0]:
            extra = int(newest >= 0)  # only the subsets that hold the newest member are still untested
            for size in range(min(pool, most - extra) + 1):
                more = next_subset(w, pool, size, as_bool(True))
                while more and count and not criterion.stop[0]:
                    w.given[size] = newest
                    scan(criterion, x, w.given, size + extra, w.candidates, count, w.out)
                    kept = 0
                    for i in range(count):
                        y = w.candidates[i]
                        weakest[y], w.candidates[kept] = min(weakest[y], w.out[i, 0]), y
                        kept += weakest[y] > 0 or fixed[x, y]
                    count, more = kept, next_subset(w, pool, size, as_bool(False))
            if not count:
                break
            w.pool[pool] = newest
            pool, best = pool + extra, 0
            for i in range(count):
                if weakest[w.candidates[i]] > weakest[w.candidates[best]] + 1e-9:
                    best = i
            newest, count = w.candidates[best], count - 1
            found[x, newest], w.candidates[best] = True, w.candidates[count]
