"""Tables whose true network is known."""

import functools
import gzip
from importlib import resources

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._data.table import Columns
from bnvar._networks.network import BayesianNetwork
from bnvar._networks.pgmpy import from_pgmpy


@functools.cache
def reference(name):
    """A network of the bnlearn repository, as pgmpy installs it.

    "mixed NAME" has its later half Gaussian, and "mostly Gaussian NAME" all but its first fifth.
    """
    from pgmpy.models import LinearGaussianBayesianNetwork
    from pgmpy.readwrite import BIFReader

    if name == "four factors":
        return _four_factors()
    for prefix, parts in (("mixed ", 2), ("mostly Gaussian ", 5)):
        if name.startswith(prefix):
            return _partly_gaussian(reference(name.removeprefix(prefix)), parts)
    folder = resources.files("pgmpy") / "utils" / "example_models"
    if (folder / f"{name}.json").is_file():
        return from_pgmpy(LinearGaussianBayesianNetwork.load(str(folder / f"{name}.json")))
    text = gzip.decompress((folder / f"{name}.bif.gz").read_bytes()).decode()
    return from_pgmpy(BIFReader(string=text).get_model())


def _four_factors():
    """Twenty items of a survey. Its DAG is complete, with edges of every strength."""
    random = np.random.default_rng(0)
    loadings = np.eye(4).repeat(5, 0) * random.uniform(0.5, 0.8, (20, 1)) + random.normal(0, 0.1, (20, 4))
    inverse = np.linalg.inv(np.linalg.cholesky(loadings @ loadings.T + np.eye(20) / 2))
    families = [
        ((), tuple(range(v)), np.array([[0, *-row[:v], 1]]) / row[v]) for v, row in enumerate(inverse)
    ]
    return BayesianNetwork.of(Columns(tuple(f"v{v}" for v in range(20)), [None] * 20), families)


def _partly_gaussian(network, parts):
    random, order = np.random.default_rng(0), list(nx.lexicographical_topological_sort(network.graph()))
    later, columns = set(order[len(order) // parts :]), network.columns
    families = [(f.discrete, f.continuous, f.parameters) for f in network.families]
    for v in sorted(later):
        discrete = tuple(u for u in network.families[v].discrete if u not in later)
        continuous = tuple(u for u in network.families[v].discrete if u in later)
        groups = int(columns.levels[list(discrete)].prod())
        slopes = random.uniform(0.3, 0.8, len(continuous)) * random.choice([-1, 1], len(continuous))
        families[v] = (discrete, continuous, np.array([[random.normal(), *slopes, 1] for _ in range(groups)]))
    levels = [None if v in later else found for v, found in enumerate(columns.categories)]
    return BayesianNetwork.of(Columns(columns.labels, levels), families)


def drawn(name, rows, seed):
    """A table without its constant columns, and the true DAG."""
    network = reference(name)
    table = network.sample(rows, 1000 + seed)
    return table.loc[:, table.nunique() > 1], nx.relabel_nodes(network.graph(), dict(enumerate(table)))


def linear(nodes, rows, seed, *, degree=3, errors=lambda random, rows: random.normal(size=rows)):
    """A random network of standardised columns, each the sum of its parents' multiples and an error."""
    random = np.random.default_rng(seed)
    arcs = np.triu(random.random((nodes, nodes)) < degree / (nodes - 1), 1)
    weights, x = (
        arcs * random.uniform(0.3, 1, arcs.shape) * random.choice([-1, 1], arcs.shape),
        np.zeros((rows, nodes)),
    )
    for v in range(nodes):
        column = x @ weights[:, v] + errors(random, rows)
        x[:, v] = (column - column.mean()) / column.std()
    table = pd.DataFrame(x).add_prefix("v")
    return table, nx.relabel_nodes(nx.DiGraph(arcs), dict(enumerate(table)))


def with_categories(name, rows, seed, share):
    """A Gaussian network beside columns of two to four levels, which are this share of all columns. Two in
    three shift three nodes each, as sex or a site does. The third follows two nodes, as a diagnosis does."""
    (table, truth), network, random = drawn(name, rows, seed), reference(name), np.random.default_rng(seed)
    nodes, slopes = table.columns, np.zeros((table.shape[1],) * 2)
    for v, family in enumerate(network.families):
        slopes[list(family.continuous), v] = family.parameters[0, 1:-1]
    errors = (table - table.to_numpy() @ slopes).std().to_numpy()
    effects, categories = np.linalg.inv(np.eye(len(nodes)) - slopes), {}
    count = round(share / (1 - share) * len(nodes))
    for i in range(count - count // 3):
        levels, children = 2 + i % 3, random.choice(len(nodes), 3, replace=False)
        codes = categories[f"cause {i}"] = random.integers(levels, size=rows)
        table = table + (random.normal(0, 0.5, (levels, 3)) * errors[children])[codes] @ effects[children]
        truth.add_edges_from((f"cause {i}", v) for v in nodes[children])
    for i in range(count // 3):
        parents = table[random.choice(nodes, 2, replace=False)]
        risk = ((parents - parents.mean()) / parents.std()) @ random.uniform(0.3, 1.2, 2)
        categories[f"effect {i}"] = (risk + random.logistic(size=rows) > 0.5).to_numpy(int)
        truth.add_edges_from((v, f"effect {i}") for v in parents)
    return table.assign(**{v: np.array([*"ABCD"])[codes] for v, codes in categories.items()}), truth


def skeleton(graph):
    return set(map(frozenset, graph.edges))
