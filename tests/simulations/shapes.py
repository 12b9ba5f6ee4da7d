"""Random networks whose relations are not straight, or whose errors are not normal. Each takes a seed."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import special

import bnvar

SHAPES = {
    "straight": lambda x: x,
    "saturating": lambda x: np.tanh(2 * x),
    "square": lambda x: x + 0.7 * x**2,
    "valley": np.abs,
    "wave": lambda x: np.sin(2 * x),
    "step": lambda x: np.sign(x - 0.5),
}
MIXTURE = ("straight", "saturating", "square", "valley")


def _unit(x):
    return (x - x.mean()) / (x.std() or 1)


def _normal(random, parents):
    return random.normal(size=len(parents))


def _summed(terms, error):
    return terms.sum(axis=1) + error


def shaped(shapes, rows, seed, *, nodes=25, degree=2.5, error=_normal, join=_summed):
    """A table and its DAG. Each arc has a weight from 0.5 to 1 in size, and one of these shapes.

    `error` gets the parents' values, and `join` makes a column of their terms and that error.
    """
    random = np.random.default_rng([seed, 22])
    arcs, x = np.triu(random.random((nodes, nodes)) < degree / (nodes - 1), 1), np.zeros((rows, nodes))
    for v in range(nodes):
        parents = x[:, arcs[:, v]]
        terms = parents.copy()
        for term in terms.T:
            term[:] = (
                _unit(SHAPES[random.choice(shapes)](term)) * random.uniform(0.5, 1) * random.choice([-1, 1])
            )
        x[:, v] = _unit(join(terms, error(random, parents)))
    labels = [f"v{v}" for v in random.permutation(nodes)]
    return pd.DataFrame(x, columns=labels), nx.relabel_nodes(nx.DiGraph(arcs), dict(enumerate(labels)))


def _with_products(terms, error):
    return _summed(terms, error) + (0.7 * _unit(terms[:, 0] * terms[:, 1]) if terms.shape[1] > 1 else 0)


def _unequal(random, parents):
    return _unit(random.normal(size=len(parents)) * np.exp(0.5 * parents[:, :1].clip(-3, 3).sum(axis=1)))


def _floored(terms, error):
    """Three cases in ten are at the floor, and that is what the children see."""
    total = _summed(terms, error)
    return total.clip(np.quantile(total, 0.3))


def _censored(seed):
    """The children see the value below the floor, and the table does not."""
    table, truth = shaped(["straight"], 1000, seed)
    return table.clip(lower=table.quantile(0.15), axis=1), truth


def _some_categories(seed):
    """A third of the nodes say yes or no, with log-odds that are the sum of their terms."""
    random = np.random.default_rng(seed)

    def join(terms, error):
        if random.random() < 2 / 3:
            return _summed(terms, error)
        return 1.0 * (2 * terms.sum(axis=1) > special.logit(special.ndtr(error)))

    table, truth = shaped(MIXTURE, 1000, seed, join=join)
    return table.assign(
        **{v: np.where(table[v] > 0, "yes", "no") for v in table if table[v].nunique() == 2}
    ), truth


def _holed(made, seed, share=0.15):
    table, truth = made
    return table.mask(np.random.default_rng(seed).random(table.shape) < share), truth


def _visits(seed):
    person = np.arange(1000) // 5

    def error(random, parents):
        return (random.normal(size=200)[person] + random.normal(size=1000)) / 2**0.5

    table, truth = shaped(MIXTURE, 1000, seed, error=error)
    return bnvar.Dataset(table.assign(person=person), cluster="person"), truth


def _series(seed, nodes=8):
    """Each series keeps 0.4 of its last value, and bends with that of another."""
    random = np.random.default_rng(seed)
    x, shapes = random.normal(size=(1000, nodes)), [SHAPES[one] for one in ("valley", "saturating") * nodes]
    for t in range(1, len(x)):
        x[t] += 0.4 * x[t - 1] + [0.7 * shapes[v](x[t - 1, v - 1] / 1.4) for v in range(nodes)]
    data = bnvar.Dataset(pd.DataFrame(x).add_prefix("v"), time=True)
    past = [label for label in data.frame.columns if label not in {f"v{v}" for v in range(nodes)}]
    return data, nx.DiGraph((past[u], f"v{v}") for v in range(nodes) for u in (v, v - 1))


def _straight(**options):
    return lambda seed: shaped(["straight"], 1000, seed, **options)


def _log_normal(seed):
    table, truth = shaped(MIXTURE, 1000, seed)
    return np.exp(table), truth


CURVES = {name.capitalize(): lambda seed, name=name: shaped([name], 1000, seed) for name in SHAPES} | {
    "A mixture of the first four": lambda seed: shaped(MIXTURE, 1000, seed),
    "The mixture, 300 rows": lambda seed: shaped(MIXTURE, 300, seed),
    "The mixture, 5,000 rows": lambda seed: shaped(MIXTURE, 5000, seed),
    "Steps, 5,000 rows": lambda seed: shaped(["step"], 5000, seed),
    "The mixture, 60 nodes, 500 rows": lambda seed: shaped(MIXTURE, 500, seed, nodes=60),
    "The mixture, twice as dense": lambda seed: shaped(MIXTURE, 1000, seed, degree=5),
    "The mixture, log-normal": _log_normal,
    "The mixture, a third yes or no": _some_categories,
    "The mixture, 15% missing": lambda seed: _holed(shaped(MIXTURE, 1000, seed), seed),
    "Yes or no, 15% missing": lambda seed: _holed(_some_categories(seed), seed),
    "The mixture, five visits each": _visits,
    "Eight curved series": _series,
}
DEPARTURES = {
    "Products of two parents": _straight(join=_with_products),
    "Unequal variances": _straight(error=_unequal),
    "Skewed errors": _straight(error=lambda random, parents: random.exponential(size=len(parents))),
    "Heavy-tailed errors": _straight(
        error=lambda random, parents: random.standard_t(3, len(parents)) / 3**0.5
    ),
    "A floor, for 30% of each column": _straight(join=_floored),
    "A limit of detection, for 15%": _censored,
}
