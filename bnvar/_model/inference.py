"""What a network says of one node, given the values of others.

An answer is the probabilities of the target's levels, or else its mean and standard deviation.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping

import numpy as np
from scipy import special

from bnvar._data.table import Columns
from bnvar._model.family import Family
from bnvar._model.network import Network
from bnvar._model.pgmpy import to_pgmpy

_EXACT_CELLS = 2_000_000
_DRAWS, _MOST_DRAWS, _ENOUGH = 5_000, 200_000, 2_500


def answer(network: Network, target: int, evidence: Mapping[int, float]) -> np.ndarray:
    """Exact, unless a discrete node has a continuous parent or too many configurations matter.

    It is quickest on a network of the target, the evidence and their ancestors alone.
    """
    levels, measured = network.columns.levels, np.flatnonzero(network.columns.continuous).tolist()
    needed = {u for v in measured for u in network.families[v].discrete} | {target}
    unknown = sorted(u for u in needed if levels[u] and u not in evidence)
    sizes = levels[unknown].tolist()
    if network.logistic or (unknown and math.prod(sizes) * len(measured) ** 2 > _EXACT_CELLS):
        return _by_weighting(network, target, evidence)
    # Given a configuration of the unknown discrete nodes, the continuous ones are jointly normal.
    weights = _joint(network, unknown, evidence)
    cells = np.zeros((len(levels), len(weights)))
    cells[unknown] = np.indices(sizes).reshape(len(unknown), len(weights))
    for v, value in evidence.items():
        cells[v] = value
    means, spreads, likelihood = _conditioned(network, cells, evidence)
    weights = special.softmax(np.log(weights.clip(1e-300)) + likelihood)
    if levels[target]:
        return np.bincount(cells[target].astype(np.int64), weights, levels[target])
    at = network.columns.place[target]
    return _mixture(weights, means[:, at], spreads[:, at])


def _joint(network: Network, nodes: list[int], evidence: Mapping[int, float]) -> np.ndarray:
    """The probability of each configuration of these nodes, given the discrete part of the evidence."""
    if not nodes:
        return np.ones(1)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about pgmpy's own imports
        from pgmpy.inference import VariableElimination

    levels, place = network.columns.levels, network.columns.place.tolist()
    discrete = np.flatnonzero(levels).tolist()
    families = [network.families[v] for v in discrete]
    families = [Family(tuple(place[u] for u in f.discrete), (), f.table) for f in families]
    columns = Columns(tuple(f"v{v}" for v in discrete), [network.columns.categories[v] for v in discrete])
    given = {f"v{v}": int(code) for v, code in evidence.items() if levels[v]}
    model, names = to_pgmpy(Network(columns, families), named_levels=False), [f"v{v}" for v in nodes]
    found = VariableElimination(model).query(names, given, show_progress=False)
    return found.values.transpose([found.variables.index(name) for name in names]).ravel()


def _conditioned(
    network: Network, cells: np.ndarray, evidence: Mapping[int, float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each configuration: the continuous nodes' means and standard deviations given the continuous part
    of the evidence, and its log-likelihood."""
    columns, cases = network.columns, cells.shape[1]
    measured = np.flatnonzero(columns.continuous).tolist()
    # Each node is its mean plus a row of `loadings` times independent standard normal errors.
    means, loadings = np.zeros((cases, len(measured))), np.zeros((cases, len(measured), len(measured)))
    for v in (v for v in network.order if columns.continuous[v]):
        family, at = network.families[v], columns.place[v]
        rows, parents = family.rows(columns.levels, cells), columns.place[list(family.continuous)]
        means[:, at] = rows[:, 0] + np.einsum("ck,ck->c", rows[:, 1:-1], means[:, parents])
        loadings[:, at] = np.einsum("ck,cke->ce", rows[:, 1:-1], loadings[:, parents])
        loadings[:, at, at] = rows[:, -1]
    likelihood = np.zeros(cases)
    for v in (v for v in evidence if columns.continuous[v]):
        own = loadings[:, columns.place[v]]
        spread = np.linalg.norm(own, axis=1).clip(1e-100)
        z, direction = (evidence[v] - means[:, columns.place[v]]) / spread, own / spread[:, None]
        along = np.einsum("cve,ce->cv", loadings, direction)
        means += along * z[:, None]
        loadings -= along[:, :, None] * direction[:, None, :]
        likelihood -= np.log(spread) + z**2 / 2
    return means, np.linalg.norm(loadings, axis=2), likelihood


def _by_weighting(network: Network, target: int, evidence: Mapping[int, float]) -> np.ndarray:
    """Likelihood weighting, until the weighted draws are worth `_ENOUGH` plain ones."""
    levels, random = network.columns.levels, np.random.default_rng(0)
    leaf = not network.graph().out_degree[target]
    laws, likelihoods = [], []
    for _ in range(_MOST_DRAWS // _DRAWS):
        cells, likelihood = _weighted_draws(network, evidence, random)
        if leaf:  # its law given its parents is less noisy than a draw from it
            laws.append(network.families[target].law(target, levels, cells))
        elif levels[target]:
            laws.append(cells[target] == np.arange(levels[target])[:, None])
        else:
            laws.append(np.array([cells[target], np.zeros(_DRAWS)]))
        likelihoods.append(likelihood)
        weights = special.softmax(np.concatenate(likelihoods))
        if weights @ weights <= 1 / _ENOUGH:
            break
    law = np.hstack(laws)
    return law @ weights if levels[target] else _mixture(weights, *law)


def _weighted_draws(
    network: Network, evidence: Mapping[int, float], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Node × draw with the evidence held fixed, and each draw's log-likelihood of the evidence."""
    levels, cells, likelihood = (
        network.columns.levels,
        np.empty((len(network.order), _DRAWS)),
        np.zeros(_DRAWS),
    )
    for v in network.order:
        family = network.families[v]
        if v not in evidence:
            noise = random.random(_DRAWS) if levels[v] else random.standard_normal(_DRAWS)
            cells[v] = family.drawn(v, levels, cells, noise)
            continue
        law, cells[v] = family.law(v, levels, cells), evidence[v]
        if levels[v]:
            likelihood += np.log(law[int(evidence[v])].clip(1e-300))
        else:
            likelihood -= np.log(law[1]) + ((evidence[v] - law[0]) / law[1]) ** 2 / 2
    return cells, likelihood


def _mixture(weights: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    mean = weights @ means
    return np.array([mean, np.sqrt(weights @ (spreads**2 + (means - mean) ** 2))])
