"""Tables whose true network is known."""

import functools
import gzip
from importlib import resources

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._model.family import Family
from bnvar._model.network import Network
from bnvar._model.pgmpy import from_pgmpy


@functools.cache
def reference(name):
    """A network of the bnlearn repository, as pgmpy installs it. "mixed NAME" has its later half Gaussian."""
    from pgmpy.models import LinearGaussianBayesianNetwork
    from pgmpy.readwrite import BIFReader

    if name.startswith("mixed "):
        return _half_gaussian(reference(name.removeprefix("mixed ")))
    folder = resources.files("pgmpy") / "utils" / "example_models"
    if (folder / f"{name}.json").is_file():
        return from_pgmpy(LinearGaussianBayesianNetwork.load(str(folder / f"{name}.json")))
    text = gzip.decompress((folder / f"{name}.bif.gz").read_bytes()).decode()
    return from_pgmpy(BIFReader(string=text).get_model())


def _half_gaussian(network):
    random, order = np.random.default_rng(0), list(nx.lexicographical_topological_sort(network.graph()))
    later, columns, families = set(order[len(order) // 2 :]), network.columns, list(network.families)
    for v in sorted(later):
        discrete = tuple(u for u in families[v].discrete if u not in later)
        continuous = tuple(u for u in families[v].discrete if u in later)
        groups = int(columns.levels[list(discrete)].prod())
        slopes = random.uniform(0.3, 0.8, len(continuous)) * random.choice([-1, 1], len(continuous))
        families[v] = Family(
            discrete, continuous, np.array([[random.normal(), *slopes, 1] for _ in range(groups)])
        )
    levels = [None if v in later else found for v, found in enumerate(columns.categories)]
    return Network(type(columns)(columns.labels, levels), families)


def drawn(name, rows, seed):
    """A table without its constant columns, and the true DAG."""
    network = reference(name)
    table = network.sample(rows, 1000 + seed)
    return table.loc[:, table.nunique() > 1], nx.relabel_nodes(network.graph(), dict(enumerate(table)))


def linear(
    nodes, rows, seed, *, degree=3, link=lambda x: x, errors=lambda random, rows: random.normal(size=rows)
):
    """A random network of standardised columns, each the sum of its parents' `link` and an error."""
    random = np.random.default_rng(seed)
    arcs = np.triu(random.random((nodes, nodes)) < degree / (nodes - 1), 1)
    weights, x = (
        arcs * random.uniform(0.3, 1, arcs.shape) * random.choice([-1, 1], arcs.shape),
        np.zeros((rows, nodes)),
    )
    for v in range(nodes):
        column = link(x) @ weights[:, v] + errors(random, rows)
        x[:, v] = (column - column.mean()) / column.std()
    table = pd.DataFrame(x).add_prefix("v")
    return table, nx.relabel_nodes(nx.DiGraph(arcs), dict(enumerate(table)))


def skeleton(graph):
    return set(map(frozenset, graph.edges))
