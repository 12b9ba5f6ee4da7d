"""Simulated studies whose true edges are known."""

import numpy as np
import pandas as pd


def named(values):
    return pd.DataFrame(values).add_prefix("v")


def chain(rows, columns, r=0.5, seed=0):
    """Standard normal columns whose correlation is r to the power of their distance."""
    steps = np.abs(np.subtract.outer(range(columns), range(columns)))
    return named(np.random.default_rng(seed).normal(size=(rows, columns)) @ np.linalg.cholesky(r**steps).T)


def neighbours(columns):
    return {frozenset((f"v{j - 1}", f"v{j}")) for j in range(1, columns)}


def five_point(table, cuts=(-1.1, -0.3, 0.5, 1.3)):
    return table.apply(lambda x: 1 + np.searchsorted(cuts, (x - x.mean()) / x.std()))


def blanked(table, share, seed=0):
    return table.where(np.random.default_rng([seed, 1]).random(table.shape) >= share)


def visits(seed, people=50, each=8, columns=6):
    """People differ more than their visits. Only v0 and v1 are related; `arm` was drawn by lot."""
    random = np.random.default_rng(seed)
    cells = random.normal(size=(people, columns)).repeat(each, axis=0)
    cells += random.normal(0, 0.6, cells.shape)
    cells[:, 1] += cells[:, 0]
    arm, person = random.choice(["treated", "control"], people), [f"no. {i}" for i in range(people)]
    return named(cells).assign(arm=arm.repeat(each), person=np.repeat(person, each))


def series(seed, rows=300, columns=5, memory=0.85):
    """Each column follows its own past, and v1 also that of v0."""
    cells, effects = np.random.default_rng(seed).normal(size=(rows, columns)), memory * np.eye(columns)
    effects[0, 1] = 0.4
    for t in range(1, rows):
        cells[t] += cells[t - 1] @ effects
    return named(cells).assign(day=np.arange(rows))


def edges_above(ensemble, threshold):
    edges = ensemble.edges().query("probability > @threshold")
    return set(map(frozenset, zip(edges.source, edges.target, strict=True)))
