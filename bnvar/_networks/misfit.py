"""Skewed columns that were not taken by their ranks, and whose relations that bends."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import special

from bnvar._data.table import Table
from bnvar._errors import DataError, Option, advice, listing
from bnvar._networks.network import BayesianNetwork

_ROWS = 20_000  # enough to see any departure that matters
_FALSE_ALARMS = 0.002  # over all columns
_SKEW = 1.5
_STRAIGHTER = 1.15  # the ratio of squared correlations


def misfits(table: Table, network: BayesianNetwork) -> list[str]:
    """They are refused, unless the user has ruled ranks out. Then this is a warning."""
    if not (columns := table.columns).continuous.any():
        return []
    values = table.unweighted(_ROWS).values
    values = _standard(values[:: -(-len(values) // _ROWS)])
    if skewed := _bent_by_skew(values, network):
        said = (
            f"Strongly skewed: {listing(skewed)}. That bends the relations between columns, so more trusted "
            "edges are false than is estimated."
        )
        if (columns.design.record or {}).get("options", {}).get("ordinal") is False:
            return [
                said + advice(" Their ranks would mend that, but {ordinal} rules them out.", ordinal=False)
            ]
        raise DataError(
            f"{said} Take them by their ranks with ",
            Option("ordinal", of="Dataset"),
            ", as the recommended settings do.",
            columns=skewed,
        )
    return []


def _bent_by_skew(values: np.ndarray, network: BayesianNetwork) -> list[Hashable]:
    """The skewed columns, if their edges are straighter by ranks. Skewed errors alone do no harm."""
    columns, nodes = network.columns, np.flatnonzero(network.columns.continuous)
    chance = -special.ndtri(_FALSE_ALARMS / 2 / len(nodes)) * np.sqrt(6 / len(values))
    # The skewness of few rows has long tails, and ties skew even ranks.
    strong = np.abs((values**3).mean(axis=0)) > max(_SKEW, 2 * chance)
    skewed = [v for v in nodes[strong] if columns.labels[v] not in columns.design.ranked]
    edges = [e for e in network.graph().edges(skewed) if columns.continuous[e[1]]]
    edges += [e for e in network.graph().in_edges(skewed) if columns.continuous[e[0]]]
    if not edges:
        return []
    u, v = columns.place[np.array(edges).T]
    scores = _standard(special.ndtri(pd.DataFrame(values).rank().to_numpy() / (len(values) + 1)))
    raw, ranked = (((x[:, u] * x[:, v]).mean(axis=0) ** 2).sum() for x in (values, scores))
    return [columns.labels[v] for v in skewed] if ranked > _STRAIGHTER * raw else []


def _standard(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    spread = centred.std(axis=0)
    return centred / np.where(spread > 0, spread, 1)
