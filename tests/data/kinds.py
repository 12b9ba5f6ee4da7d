"""Simulated tables whose rows are not one plain case each. Each maker gives a table and its true edges."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import special

from tests.data.studies import named
from tests.simulations.truths import drawn, linear, skeleton


def tallied(table):
    return table.value_counts(dropna=False).rename("Freq").reset_index()


def as_numbers(table):
    x = table.apply(lambda own: own.cat.codes if own.dtype == "category" else own).astype(float)
    return (x - x.mean()) / x.std()


def surveyed(population, rows, seed, tails=False):
    """Who is asked depends on the sum of three columns. With `tails`, extreme people are seldom asked."""
    random = np.random.default_rng([seed, 2])
    lean = as_numbers(population).iloc[:, [0, population.shape[1] // 2, -1]].sum(axis=1).to_numpy() / 3**0.5
    chance = 0.1 + special.expit(3 - 3 * np.abs(lean) if tails else 2 * lean - 1)
    chance *= rows / chance.sum()
    return population.assign(weight=1 / chance)[random.random(len(chance)) < chance]


def survey(name, rows, seed, tails=False):
    population, truth = (
        linear(20, 6 * rows, seed, degree=2) if name == "linear" else drawn(name, 6 * rows, seed)
    )
    return surveyed(population, rows, seed, tails), skeleton(truth)


def reads(seed, rows=300, taxa=40, depths=(3, 5), spread=1.0, dropout=0.0, covariates=False):
    """Taxa of unequal abundance and variance. With a large `spread` of abundances, many counts are 0."""
    random, (table, graph) = np.random.default_rng([seed, 3]), linear(taxa, rows, seed, degree=1.5)
    logs, truth = table.to_numpy() * random.uniform(0.7, 1.5, taxa), skeleton(graph)
    beside = {}
    if covariates:
        beside = {"years": random.integers(20, 80, rows), "ill": random.integers(2, size=rows)}
        beside["ph"] = random.normal(7, 0.5, rows).round(2)
        leaves = [int(v[1:]) for v in graph if not graph.out_degree(v)][:3]
        logs[:, leaves] += 0.7 * as_numbers(pd.DataFrame(beside)).to_numpy()
        truth |= {frozenset((name, f"v{j}")) for name, j in zip(beside, leaves, strict=True)}
    shares = np.exp(logs + spread * random.normal(size=taxa)) * (random.random(logs.shape) >= dropout)
    depth = (10 ** random.uniform(*depths, rows)).astype(int)
    return named(random.multinomial(depth, shares / shares.sum(axis=1, keepdims=True))).assign(
        **beside
    ), truth


def laboratory(seed, share, rows=500, columns=15):
    """Two columns in three have a lower limit, which differs between two batches; the third an upper one."""
    random, (table, truth) = np.random.default_rng([seed, 4]), linear(columns, rows, seed, degree=2)
    cells, second = {}, random.random(rows) < 0.3
    for j, (label, x) in enumerate(np.exp(table + 2).round(2).items()):
        if j % 3:
            limit = np.where(second, *x.quantile([share / 2, share]).round(2))
            cells[label] = np.where(x < limit, np.char.add("<", limit.astype(str)), x.astype(str))
        else:
            limit = round(x.quantile(1 - share / 2))
            cells[label] = np.where(x > limit, f">{limit}", x.astype(str))
    return pd.DataFrame(cells), skeleton(truth)


def followed_up(seed, rows=600):
    """Proportional hazards in three columns. Two others decide how long a person is followed."""
    random, (table, truth) = np.random.default_rng([seed, 5]), linear(10, rows, seed, degree=2)
    event = 500 * random.weibull(1.3, rows) / np.exp(table[["v2", "v5", "v8"]] @ [0.5, -0.5, 0.4])
    end = 500 * random.random(rows) * np.exp(table[["v0", "v6"]] @ [0.6, -0.6])
    table = table.assign(time=np.ceil(np.minimum(event, end)), status=(event < end).astype(int))
    return table, skeleton(truth) | {frozenset((v, "time")) for v in ("v2", "v5", "v8")}


def dummied(seed, **how):
    table, truth = drawn("mixed child", 1000, seed)
    several = [v for v in table if table[v].dtype == "category" and table[v].nunique() > 2]
    return pd.get_dummies(table, columns=several, dtype=int, **how), skeleton(truth)


def in_time(seed, times, width=6):
    """Each column follows its own past, and every other one also that of the column before it."""
    x = np.random.default_rng([seed, 6]).normal(size=(len(times), width))
    for t in range(1, len(x)):
        x[t] += 0.5 * x[t - 1]
        x[t, 1::2] += 0.4 * x[t - 1, ::2]
    truth = {frozenset((f"v{j}", f"v{j} (t-1)")) for j in range(width)}
    truth |= {frozenset((f"v{j}", f"v{j - 1} (t-1)")) for j in range(1, width, 2)}
    return named(x).assign(at=times), truth


def interrupted(seed, skipped=0.2):
    table, truth = in_time(seed, pd.date_range("2015-01-01", periods=2400))
    return table[(table.index % 600 < 200) & (np.random.default_rng(seed).random(2400) > skipped)], truth


def cyclic(seed, step, rows, periods):
    """Each column has a shape of its own for each period, with a sharp peak. The periods are in steps."""
    random = np.random.default_rng([seed, 7])
    table, truth = in_time(
        seed, pd.date_range("2019-01-01", periods=rows, freq=step) if step else np.arange(rows)
    )
    for period in periods:
        angles = 2 * np.pi * np.arange(rows)[:, None] / period + random.uniform(0, 2, 6)
        table.iloc[:, :6] += 2 * np.sin(angles) + 3 * np.exp(4 * np.cos(angles + 1) - 4)
    return table, truth


def published(seed, rows, columns=20):
    """The lower triangle, with two decimals."""
    table, truth = linear(columns, rows, seed, degree=2)
    return table.corr().round(2).where(np.tri(columns, dtype=bool)), skeleton(truth)


def census(name, cases, seed):
    """Its first eight nodes, which have all their parents among them."""
    table, truth = drawn(name, cases, seed)
    first = list(nx.lexicographical_topological_sort(truth))[:8]
    return tallied(table[first]).query("Freq > 0"), skeleton(truth.subgraph(first))
