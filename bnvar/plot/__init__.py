"""The pictures of the views, as Matplotlib figures for print.

Each function returns the figure. `ax` is one Axes, which gets the main panel, or a list with one for each
panel.

>>> import bnvar
>>> ensemble = bnvar.bootstrap(bnvar.examples.sample("asia", rows=500, seed=0), replicates=50, seed=0)
>>> network(ensemble).axes[0].get_title("left")
'Edge probabilities in 50 replicates'
"""

from bnvar.plot._covariances import bounds, matrix, spectrum
from bnvar.plot._figures import (
    calibration,
    comparison,
    convergence,
    difference,
    network,
    replication,
    test,
)
from bnvar.plot._paper import case_dropping, centrality, difference_tests, groups, weighted_network, weights
from bnvar.plot._relation import relation

__all__ = [
    "bounds",
    "calibration",
    "case_dropping",
    "centrality",
    "comparison",
    "convergence",
    "difference",
    "difference_tests",
    "groups",
    "matrix",
    "network",
    "relation",
    "replication",
    "spectrum",
    "test",
    "weighted_network",
    "weights",
]
