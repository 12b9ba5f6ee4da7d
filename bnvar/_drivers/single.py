"""One graph, one score or one test, on the whole table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from bnvar._data import as_dataset, table_of
from bnvar._data.table import Table
from bnvar._errors import warn
from bnvar._models.choosing import model_for
from bnvar._running.runner import learn_whole
from bnvar.learners._catalogue import as_learner
from bnvar.learners._queries import CITest, Queries
from bnvar.learners._resample import Resample


def learn(data: Any, learner: Any = "hc") -> nx.DiGraph:
    """The network learned from the whole table, with every node. An undirected edge is both arcs.

    Parameters
    ----------
    data : Dataset, or anything that `Dataset` takes
    learner : str, Learner, pgmpy estimator or function
        A short name such as "hc" or "pc", an object from `bnvar.learners`, or your own.

    Returns
    -------
    networkx.DiGraph

    Examples
    --------
    >>> import bnvar
    >>> graph = learn(bnvar.examples.sample("sprinkler", rows=1000, seed=0), "chow-liu")
    >>> sorted(graph.edges)
    [('rain', 'sprinkler'), ('sprinkler', 'rain'), ('sprinkler', 'wet'), ('wet', 'sprinkler')]
    """
    chosen, table = as_learner(learner), table_of(as_dataset(data))
    chosen, notes = chosen._adapted(table.columns, table.cases)
    for note in notes:
        warn(note)
    return learn_whole(chosen, table).to_networkx(table.columns.labels)


def score(data: Any, dag: Any, score: str = "bic", *, prior_size: float = 1.0, penalty: float = 1.0) -> float:
    """The score of a DAG, in natural logs; higher is better.

    BIC is log L − (d/2) log n and AIC is log L − d, for d parameters and n rows.

    Parameters
    ----------
    data : Dataset, or anything that `Dataset` takes
    dag : networkx.DiGraph, pgmpy network or list of arcs
        A column that it lacks has no arcs.
    score : str
        "bic", "aic" or "dg"; on discrete tables also "bdeu", "k2" or "bds"; on continuous ones also "bge";
        and for curved relations, on continuous and mixed ones, "additive".
    prior_size : float
        The imaginary sample size of "bdeu", "bds" and "bge".
    penalty : float
        Multiplies the cost of a parameter.

    Returns
    -------
    float

    References
    ----------
    Schwarz, G. (1978). Estimating the dimension of a model. Annals of Statistics 6, 461–464.

    Akaike, H. (1974). A new look at the statistical model identification. IEEE Transactions on Automatic
    Control 19, 716–723.

    Heckerman, D., Geiger, D. and Chickering, D. M. (1995). Learning Bayesian networks: the combination of
    knowledge and statistical data. Machine Learning 20, 197–243.

    Cooper, G. F. and Herskovits, E. (1992). A Bayesian method for the induction of probabilistic networks
    from data. Machine Learning 9, 309–347.

    Scutari, M. (2016). An empirical-Bayes score for discrete Bayesian networks. Journal of Machine Learning
    Research 52, 438–448.

    Kuipers, J., Moffa, G. and Heckerman, D. (2014). Addendum on the scoring of Gaussian directed acyclic
    graphical models. Annals of Statistics 42, 1689–1691.

    Andrews, B., Ramsey, J. and Cooper, G. F. (2019). Learning high-dimensional directed acyclic graphs with
    mixed data-types. Proceedings of Machine Learning Research 104, 4–21.

    Examples
    --------
    >>> import bnvar
    >>> data = bnvar.examples.sample("sprinkler", rows=1000, seed=0)
    >>> score(data, bnvar.examples.network("sprinkler")) > score(data, [("rain", "wet")])
    True
    """
    table, graph = table_of(as_dataset(data)), nx.DiGraph(dag)
    queries, labels = _queries(table), table.columns.labels
    queries.numbers(graph, "dag")
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [u for u, _ in nx.find_cycle(graph)]
        path = " → ".join(map(repr, [*cycle, cycle[0]]))
        raise ValueError(f"dag has the cycle {path}. Only a directed acyclic graph has a score.")
    continuous = set(table.columns.named(table.columns.continuous))
    for u, v in graph.edges:
        if u in continuous and v not in continuous and not model_for(table.columns, score).continuous_parents:
            raise ValueError(
                f"dag gives the discrete {v!r} the continuous parent {u!r}. Reverse or remove that arc, "
                "or use score='dg'."
            )
    return sum(
        queries.local_score(v, list(graph.pred.get(v, ())), score, prior_size, penalty) for v in labels
    )


def ci_test(
    data: Any, x: Hashable, y: Hashable, given: Iterable[Hashable] = (), *, test: str | None = None
) -> CITest:
    """Test whether two columns are independent given some others.

    Parameters
    ----------
    data : Dataset, or anything that `Dataset` takes
    x, y : label
    given : list of labels
    test : str, optional
        "g2", "x2", "g2-adf" or "x2-adf" for discrete columns, "t" or "fisher-z" for continuous ones, and "g2"
        for both kinds together. By default the first that suits these columns.

    Returns
    -------
    CITest

    Examples
    --------
    >>> import bnvar
    >>> data = bnvar.examples.sample("sprinkler", rows=1000, seed=0)
    >>> ci_test(data, "rain", "wet", ["sprinkler"]).pvalue < 1e-9
    True
    """
    return _queries(table_of(as_dataset(data))).ci_test(x, y, given, test, alone=True)


def _queries(table: Table) -> Queries:
    order = np.arange(len(table.columns))
    return Queries(Resample(table, np.arange(len(table)), order, np.random.default_rng(0)))
