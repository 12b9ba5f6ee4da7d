"""Signs that a table's continuous columns are not as a fitted network takes them: linear and Gaussian."""

from __future__ import annotations

import networkx as nx
import numpy as np
from scipy import special

from bnvar._data.table import Table
from bnvar._errors import listing
from bnvar._model.network import Network

_ROWS = 20_000  # enough to see any departure that matters
_FALSE_ALARMS = 0.002  # for each kind of sign, over all columns
_SKEW = 1.5
_CURVED_SHARE = 0.03  # of the variance that a node's parents leave


def misfits(table: Table, network: Network) -> list[str]:
    """Warnings, for departures that are both beyond chance and large."""
    columns, rows = table.columns, slice(None, None, -(-len(table) // _ROWS))
    nodes = np.flatnonzero(columns.continuous)
    if not len(nodes):
        return []
    values = _standard(table.values[rows])
    skew = (values**3).mean(axis=0)
    chance = -special.ndtri(_FALSE_ALARMS / 2 / len(nodes)) * np.sqrt(6 / len(values))
    skewed = nodes[np.abs(skew) > max(_SKEW, 2 * chance)]  # the skewness of few rows has long tails itself
    skewed = skewed[[columns.labels[v] not in columns.design.ranked for v in skewed]]  # ties skew even ranks
    if len(skewed) and columns.kind == "continuous":
        return [
            f"Strongly skewed: {listing(columns.labels[v] for v in skewed)}. On such columns, far more "
            "trusted edges are false than is estimated. Take them by their ranks with Dataset(ordinal=), or "
            "transform them."
        ]
    residuals = _standard(np.column_stack([_residuals(table, network, v, rows) for v in nodes.tolist()]))
    squares = _standard(values**2)
    r = squares.T @ residuals / len(values)
    z = r * len(values) / np.sqrt(np.maximum(squares.T**2 @ residuals**2, 1e-300))  # whatever their tails
    curved = (np.abs(z) > -special.ndtri(_FALSE_ALARMS / 2 / r.size)) & (r**2 > _CURVED_SHARE)
    graph = network.graph()
    pairs = [
        f"{columns.labels[u]!r} and {columns.labels[v]!r}"
        for u, v in nodes[np.argwhere(curved)].tolist()
        if not nx.has_path(graph, v, u)  # a node's error is part of its descendants
    ]
    if not pairs:
        return []
    more = (
        f", and in {len(pairs) - 1} more pairs"
        if len(pairs) > 2
        else f", and between {pairs[-1]}" * (len(pairs) - 1)
    )
    return [
        f"The relation between {pairs[0]} is curved{more}. The assessment takes relations to be straight, so "
        "it can miss such edges, and trust more false ones than it estimates. Cut those columns into levels "
        "with Dataset(bins=)."
    ]


def _standard(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    spread = centred.std(axis=0)
    return centred / np.where(spread > 0, spread, 1)


def _residuals(table: Table, network: Network, v: int, rows: slice) -> np.ndarray:
    family, columns = network.families[v], table.columns
    state = np.zeros(len(table.values[rows]), np.int64)
    for u in family.discrete:
        state = state * columns.levels[u] + table.codes[columns.place[u], rows]
    fitted, parents = family.table[state], table.values[rows][:, columns.place[list(family.continuous)]]
    return table.values[rows, columns.place[v]] - fitted[:, 0] - (fitted[:, 1:-1] * parents).sum(axis=1)
