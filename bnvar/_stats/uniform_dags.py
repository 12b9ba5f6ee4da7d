"""H0: every DAG on the nodes is as likely as any other. Each arc is −1, 0 or 1."""

from __future__ import annotations

import functools
import math

import numpy as np
from scipy import special

from bnvar._stats.moments import Moments, nonzero

_WIDEST = 12  # nodes in a layer. A wider one has a chance below 10⁻²⁰
_COUNTED = 40
_BATCH_CELLS = 1 << 21


@functools.cache
def arc_variance(n: int) -> float:
    """The chance that a pair is joined: by counting DAGs. For many nodes it tends to 1/2, as 1/n does to 0.

    >>> arc_variance(3)
    0.64
    """
    if n > _COUNTED:
        return 0.5 + (arc_variance(_COUNTED) - 0.5) * _COUNTED / n
    dags, ends = [1], [0]  # of each size: how many there are, and twice their arcs
    for size in range(1, n + 1):
        terms = {k: (-1) ** (k + 1) * math.comb(size, k) << k * (size - k) for k in range(1, size + 1)}
        ends.append(sum(t * (ends[size - k] + k * (size - k) * dags[size - k]) for k, t in terms.items()))
        dags.append(sum(t * dags[size - k] for k, t in terms.items()))
    return ends[n] / (dags[n] * n * (n - 1))


@functools.lru_cache(maxsize=4)
def _next_layer(n: int) -> np.ndarray:
    """Nodes left × size of the last layer (0 at the start) × size of the next: its cumulative chance.

    A layer holds the nodes whose parents are all in earlier ones (Kuipers and Moffa, 2015).
    """
    size = np.arange(_WIDEST + 1)
    linked = (
        np.log1p(-(0.5 ** size.clip(1)))[:, None] * size * (size > 0)[:, None]
    )  # each has a parent in the last
    dags, found = np.full((n + 1, _WIDEST + 1), -np.inf), np.ones((n + 1, _WIDEST + 1, _WIDEST + 1))
    dags[0, 0] = 0  # the logarithm of the number of DAGs of so many nodes, by their first layer
    for left in range(1, n + 1):
        for k in range(1, min(left, _WIDEST) + 1):
            ways = math.log(math.comb(left, k)) + k * (left - k) * math.log(2)
            dags[left, k] = ways + special.logsumexp(linked[k] + dags[left - k])
        found[left] = special.softmax(linked + dags[left], axis=1).cumsum(axis=1)
    return found / found[:, :, -1:]


def drawn(n: int, u: np.ndarray, v: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """DAG × pair: 1 for u → v, −1 for v → u, or 0."""
    layer, place, parents = np.zeros((3, count, n), np.int16)
    depth, size, last, filled = np.zeros((4, count), np.int16)
    for i in range(n):
        new = np.flatnonzero(filled == size)
        last[new], depth[new], filled[new] = size[new], depth[new] + 1, 0
        size[new] = (_next_layer(n)[n - i, last[new]] <= random.random((len(new), 1))).sum(axis=1)
        layer[:, i], place[:, i] = depth, filled
        parents[:, i] = random.integers(1, np.maximum(1 << last, 2))  # a bit for each node of the last layer
        filled += 1
    order = random.permuted(np.tile(np.arange(n), (count, 1)), axis=1)
    layer, place, parents = (np.take_along_axis(one, order, axis=1) for one in (layer, place, parents))
    apart = layer[:, v] - layer[:, u]
    next_to = np.where(apart > 0, parents[:, v] >> place[:, u], parents[:, u] >> place[:, v]) & 1
    return np.sign(apart) * np.where(
        np.abs(apart) == 1, next_to, random.integers(2, size=apart.shape, dtype=np.int16)
    )


def observed(statistic: str, s: Moments, n: int) -> float:
    """With A = Σ / σ²: tr A, log det A or ‖A − I‖²."""
    variance = arc_variance(n)
    if statistic == "total":
        return s.trace / variance
    if statistic == "frobenius":
        return max(s.square / variance**2 - 2 * s.trace / variance + s.k, 0.0)
    return float(np.log(s.eigenvalues / variance).sum()) if s.regular else -np.inf


def work(statistic: str, m: int, k: int, n: int) -> float:
    """Of one draw, in the steps of `coins.work`."""
    return m * (60 * k + 300 * n + (0 if statistic == "total" else k * min(m, k) / 2))


def simulated(
    statistic: str,
    m: int,
    n: int,
    ends: tuple[np.ndarray, np.ndarray],
    draws: int,
    random: np.random.Generator,
) -> np.ndarray:
    """The statistic for each of `draws` ensembles of m DAGs."""
    k, found = len(ends[0]), []
    for size in np.diff([*range(0, draws, max(_BATCH_CELLS // (m * (k + n)), 1)), draws]).tolist():
        x = drawn(n, *ends, size * m, random).reshape(size, m, k)
        trace = ((x != 0).mean(axis=1) - x.mean(axis=1) ** 2).sum(axis=1) / arc_variance(n)
        if statistic == "total":
            found.append(trace)
            continue
        z = (x - x.mean(axis=1, keepdims=True)) / math.sqrt(m * arc_variance(n))
        a = z.mT @ z if k <= m else z @ z.mT  # the same eigenvalues, but for zeros
        if statistic == "frobenius":
            found.append((a**2).sum(axis=(1, 2)) - 2 * trace + k)
            continue
        values = np.linalg.eigvalsh(a)
        found.append(np.log(values, out=np.full_like(values, -np.inf), where=nonzero(values, k)).sum(axis=1))
    return np.concatenate(found)
