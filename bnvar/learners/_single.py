"""One graph, one score or one test, on the whole table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from scipy import special

from bnvar._checks import choice, number
from bnvar._data import as_dataset
from bnvar._data.table import Columns, Table
from bnvar._errors import listing
from bnvar._graphs import to_networkx
from bnvar.learners._catalogue import as_learner
from bnvar.learners._criteria import SCORES, TESTS, every, resolve
from bnvar.learners._evaluation import criterion_for, evaluate
from bnvar.learners._resample import Resample


def learn(data: Any, learner: Any = "hc") -> nx.DiGraph:
    """The network learned from the whole table, with every node. An undirected edge is both arcs.

    >>> import bnvar
    >>> graph = learn(bnvar.examples.sample("sprinkler", rows=1000, seed=0), "chow-liu")
    >>> sorted(graph.edges)
    [('rain', 'sprinkler'), ('sprinkler', 'rain'), ('sprinkler', 'wet'), ('wet', 'sprinkler')]
    """
    chosen, table = as_learner(learner), Table.of(as_dataset(data))
    return to_networkx(
        table.columns.labels, chosen._arcs(Resample.whole(table), chosen._prepare(table.columns))
    )


def score(data: Any, dag: Any, score: str = "bic", *, prior_size: float = 1.0, penalty: float = 1.0) -> float:
    """The score of a DAG, in natural logs; higher is better. A column that the DAG lacks has no arcs.

    BIC is log L − (d/2) log n and AIC is log L − d, for d parameters and n rows. `penalty` multiplies
    the cost of a parameter.

    >>> import bnvar
    >>> data = bnvar.examples.sample("sprinkler", rows=1000, seed=0)
    >>> score(data, bnvar.examples.network("sprinkler")) > score(data, [("rain", "wet")])
    True
    """
    table = Table.of(as_dataset(data))
    columns, n = table.columns, len(table.columns)
    name = resolve("score", choice("score", score, every(SCORES)), columns)
    prior = number("prior_size", prior_size, strict=True)
    graph = nx.DiGraph(dag)
    index = dict(zip(graph, _numbers(columns, graph, "dag"), strict=True))
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [u for u, _ in nx.find_cycle(graph)]
        path = " → ".join(map(repr, [*cycle, cycle[0]]))
        raise ValueError(f"dag has the cycle {path}. Only a directed acyclic graph has a score.")
    parents: list[list[int]] = [[] for _ in range(n)]
    for u, v in graph.edges:
        if columns.continuous[index[u]] and not columns.continuous[index[v]]:
            raise ValueError(
                f"dag gives the discrete {v!r} the continuous parent {u!r}. Reverse or remove that arc."
            )
        parents[index[v]].append(index[u])

    criterion = criterion_for(
        _in_order(table), name, prior=prior, penalty=number("penalty", penalty, strict=True)
    )
    units = 0.0  # the kernels see rescaled columns, and a density changes with its units
    if name == "bge":
        centred = table.values - table.values.mean(axis=0)
        criterion = criterion._replace(values=centred.T @ centred + prior / (prior + 1) * np.eye(n))
    elif columns.kind != "discrete":
        reach = np.abs(table.values - table.values[0]).max(axis=0)
        units = np.log(reach * (table.scaled.std(axis=0) if columns.kind == "continuous" else 1)).sum()
    return float(sum(evaluate(criterion, v, parents[v])[0] for v in range(n)) - len(table) * units)


@dataclass(frozen=True)
class CITest:
    """A test of conditional independence. `df` is its degrees of freedom."""

    test: str
    statistic: float
    df: float
    pvalue: float


def ci_test(
    data: Any, x: Hashable, y: Hashable, given: Iterable[Hashable] = (), *, test: str | None = None
) -> CITest:
    """Test whether x and y are independent given some other columns.

    The kinds of these columns set the default.

    >>> import bnvar
    >>> data = bnvar.examples.sample("sprinkler", rows=1000, seed=0)
    >>> ci_test(data, "rain", "wet", ["sprinkler"]).pvalue < 1e-9
    True
    """
    whole = Table.of(as_dataset(data))
    names = [x, y, *([given] if isinstance(given, str) or not isinstance(given, Iterable) else given)]
    chosen = _numbers(whole.columns, names, "ci_test")
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"x, y and given must all be different columns, not {listing(names)}.")
    table = whole.arranged(names)
    columns = table.columns
    likelihood_ratio = test == "g2" and columns.kind == "continuous" and whole.columns.kind == "mixed"
    name = resolve(
        "test", None if test is None or likelihood_ratio else choice("test", test, every(TESTS)), columns
    )
    _, statistic, df = map(
        float, evaluate(criterion_for(_in_order(table), name), 0, list(range(2, len(names))), 1)
    )
    if likelihood_ratio and df > 0:
        name, statistic, df = "g2", len(table) * float(np.log1p(statistic**2 / df)), 1.0
    if df <= 0:
        return CITest(name, statistic, 0.0, 1.0)
    if name == "t":
        return CITest(name, statistic, df, float(2 * special.stdtr(df, -abs(statistic))))
    pvalue = 2 * special.ndtr(-abs(statistic)) if name == "fisher-z" else special.chdtrc(df, statistic)
    return CITest(name, statistic, df, float(pvalue))


def _in_order(table: Table) -> Resample:
    return Resample(table, np.arange(len(table)), np.arange(len(table.columns)), np.random.default_rng(0))


def _numbers(columns: Columns, labels: Iterable[Hashable], where: str) -> list[int]:
    index = {label: i for i, label in enumerate(columns.labels)}
    if unknown := [label for label in labels if label not in index]:
        raise ValueError(
            f"{where} names {listing(unknown)}, but the table's columns are {listing(index, most=12)}."
        )
    return [index[label] for label in labels]
