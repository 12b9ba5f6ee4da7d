"""How far an estimate would move in another sample of the table's size.

The ensemble's own resamples may be halves, or simulated. Their spread is not that of the whole table's
estimate, and a lasso shrinks more on fewer rows, which no rescaling mends. So these are always full bootstrap
resamples. For an ensemble made with the defaults they are the very rows that its replicates saw.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bnvar._data.table import Table
from bnvar._running.resampling import Nonparametric
from bnvar._running.tasks import counted
from bnvar._weights.dependence import from_information, to_information
from bnvar._weights.edges import Edges
from bnvar.learners._resample import Resample


def bootstrapped(
    table: Table, total: int, seed: int, label: str, progress: bool | None
) -> Iterator[Resample]:
    return (Nonparametric().draw(table, len(table), seed, b) for b in counted(total, label, progress))


def resampled_weights(edges: Edges, table: Table, total: int, seed: int, progress: bool | None) -> np.ndarray:
    """Resample × edge."""
    draws = np.array([edges.raw_weights(r) for r in bootstrapped(table, total, seed, "Weights", progress)])
    if (unsigned := ~edges.signed(table.columns)).any():
        # Repeated rows read as dependence, so the information of the resamples is centred on the table's.
        information = to_information(draws[:, unsigned])
        whole = to_information(edges.raw_weights(Resample._of_all_rows(table))[unsigned])
        draws[:, unsigned] = from_information(information - information.mean(axis=0) + whole)
    return edges.floored(draws, table.columns)


def interval(draws: np.ndarray) -> np.ndarray:
    """The 95% percentile interval. At these ranks, a further draw falls inside 95 times in 100."""
    return np.quantile(draws, [0.025, 0.975], axis=0, method="weibull")
