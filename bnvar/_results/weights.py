"""The weights of a result's edges, and the centrality of its nodes."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import replicate_count, whole
from bnvar._data.table import Table
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs
from bnvar._errors import DataError
from bnvar._graphs import SYMBOLS, arrow_of, mirrored
from bnvar._results.consensus import Consensus
from bnvar._results.finishing import finish
from bnvar._results.reported import Result, learner_of, required_table
from bnvar._results.stability import CentralityStability
from bnvar._running.runner import Runner
from bnvar._weights.centrality import DROPPED, INDICES, Dropping, agreement, centralities
from bnvar._weights.spread import FEWEST_RESAMPLES, interval, less_selection, resampled_weights, widest
from bnvar._weights.weighting import Weighting
from bnvar.learners._catalogue import as_learner
from bnvar.learners._resample import Resample

_FAINT = 1e-6  # a weight that joins two nodes, and no more


def weights(
    self: Result,
    threshold: float | None = None,
    *,
    data: Any = None,
    resamples: int = 200,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Each edge's weight on the whole table, with a 95% interval for its value in the population.

    A weight is the partial correlation of parent and child, given the child's other parents. The lasso
    and the two correlation networks give their own estimates. In the additive model a curve takes the
    place of the parent. An edge with a discrete end, or whose curve is not monotone, has a strength from 0
    to 1 on the same scale, and no sign.

    The weights of "glasso" and "partial-correlation" are shrunk toward zero. Their intervals are for the
    partial correlation given all other nodes, and are not shrunk, so a weight may lie outside its own.
    An edge that may have been found by chance has an interval that reaches further toward zero.

    Parameters
    ----------
    threshold : float, optional
        As in `consensus`, 0.5 by default. Without one, a graphical lasso has the edges that it finds on
        the whole table, and an assessment its trusted ones.
    data : Dataset, or anything that `Dataset` takes, optional
        The table, which a loaded result lacks.
    resamples : int
        How many bootstrap resamples the intervals come from.
    progress : bool, optional
        Forces the bar on or off. By default it shows after two seconds.

    Returns
    -------
    DataFrame
        The strongest edge first: `source`, `target`, `weight`, `lower`, `upper`; whether it is `signed`
        and `directed`; its `probability` in the replicates; the nodes that were `given`; and whether the
        model takes it to be `curved`. An assessment's trusted edges have their `mark` too.

    References
    ----------
    Linfoot, E. H. (1957). An informational measure of correlation. Information and Control 1, 85–89.

    Benjamini, Y. and Yekutieli, D. (2005). False discovery rate-adjusted multiple confidence intervals for
    selected parameters. Journal of the American Statistical Association 100, 71–81.

    Examples
    --------
    >>> import bnvar
    >>> ensemble = bnvar.bootstrap(bnvar.examples.sample("sprinkler", rows=1000, seed=0), seed=0)
    >>> list(ensemble.weights().columns[:5])
    ['source', 'target', 'weight', 'lower', 'upper']
    """
    table = required_table(self._contents, data)
    network = self._network(threshold, table)
    edges, weights = weighed_network(self._contents, network, table)
    lower, upper = widest(map(interval, _resampled(self._contents, edges, table, resamples, progress)))
    pairs, (u, v) = self._contents.pairs, edges.ends
    arrow, shapes = arrow_of(edges.graph.marks), edges.shapes(table)
    given = [edges.describe_given(i, table.columns) for i in range(len(u))]
    frame = Pairs(pairs.nodes, np.where(arrow >= 0, u * pairs.n + v, v * pairs.n + u)).frame(
        weight=weights,
        lower=lower,
        upper=upper,
        signed=shapes.signed,
        directed=arrow != 0,
        probability=self._contents.moments.p[pairs.locate(u, v)],
        given=pd.Series(given, dtype=object).to_numpy(),
        curved=shapes.curved,
    )
    if network.hidden_causes is not None:
        frame["mark"] = SYMBOLS[np.where(arrow >= 0, edges.graph.marks, mirrored(edges.graph.marks))]
    return frame.iloc[np.argsort(-np.abs(weights), kind="stable")].reset_index(drop=True)


def centrality(
    self: Result,
    threshold: float | None = None,
    *,
    data: Any = None,
    resamples: int = 200,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Each node's strength, expected influence, closeness and betweenness, with 95% intervals.

    Strength sums the sizes of a node's `weights`, and expected influence sums them with their signs. On a
    path, an edge has the length `1 / |weight|` in either direction. The intervals are for what the
    population's weights give on the same edges, so a value from shrunk weights may lie outside its own.
    `centrality_stability` learns the edges again.

    Parameters
    ----------
    threshold, data, resamples, progress
        As in `weights`.

    Returns
    -------
    DataFrame
        A row for each node: `strength`, `strength_lower`, `strength_upper`, and so on for the others.
    """
    table = required_table(self._contents, data)
    edges, weights = weighed(self, threshold, table)
    cases = _resampled(self._contents, edges, table, resamples, progress)
    lower, upper = interval(cases[-1])
    if (doubtful := (lower <= 0) & (upper >= 0)).any():
        # The size of a weight near zero is nearly always overestimated. So such an edge is also taken
        # as absent, and as too faint to give a short path.
        cases[1:] = [np.where(doubtful, weight, cases[-1]) for weight in (0, _FAINT)]
    ends = widest(interval(np.array([centralities(edges.matrix(w)) for w in draws])) for draws in cases)
    found = np.stack([centralities(edges.matrix(weights)), *ends], axis=1)
    names = [name + end for name in INDICES for end in ("", "_lower", "_upper")]
    return pd.DataFrame(np.vstack(list(found)).T, self._contents.pairs.names.rename("node"), names)


def centrality_stability(
    self: Result,
    threshold: float | None = None,
    *,
    data: Any = None,
    learner: Any = None,
    subsamples: int = 100,
    workers: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> CentralityStability:
    """Drop from 5% to 75% of the cases, learn again, and see whether the same nodes stay central.

    Parameters
    ----------
    threshold, data, progress
        As in `weights`.
    learner : optional
        The result's own by default. Give it if it is one that a file cannot hold.
    subsamples : int
        How many for each of the ten shares dropped.
    workers, executor
        As in `bootstrap`.

    Returns
    -------
    CentralityStability
        Its `cs` holds the CS coefficient of each index.

    References
    ----------
    Epskamp, S., Borsboom, D. and Fried, E. I. (2018). Estimating psychological networks and their accuracy: a
    tutorial paper. Behavior Research Methods 50, 195–212.
    """
    total = whole("subsamples", subsamples, most=_limits.REPLICATES // len(DROPPED)) * len(DROPPED)
    runner, settings = Runner(workers, executor), self._contents.settings
    chosen = (settings.learner if settings else None) if learner is None else as_learner(learner)
    if chosen is None:
        raise ValueError("This learns the network again, but the result holds no learner. Pass learner=.")
    table = required_table(self._contents, data)
    edges, weights = weighed(self, threshold, table)
    if table.cases < 20 or len(table.columns) < 3:
        raise DataError("The stability of centrality needs at least 20 rows and 3 columns.")
    job = Dropping(chosen, chosen._prepare(table.columns), self._contents.seed or 0)
    parts = np.array(finish(runner.run(job, table, total, "Subsamples"), progress))
    return CentralityStability._of(agreement(centralities(edges.matrix(weights)), parts))


def weighed(result: Result, threshold: float | None, table: Table) -> tuple[Weighting, np.ndarray]:
    return weighed_network(result._contents, result._network(threshold, table), table)


def weighed_network(contents: Contents, network: Consensus, table: Table) -> tuple[Weighting, np.ndarray]:
    """The network's edges, and their weights on the whole table."""
    edges = Weighting(learner_of(contents), network.graph(only_clear=True))
    return edges, edges.weights(Resample._of_all_rows(table))


def _resampled(
    contents: Contents, edges: Weighting, table: Table, resamples: int, progress: bool | None
) -> list[np.ndarray]:
    """Resample × edge. If these rows also chose the edges, a second such array allows for that."""
    total = replicate_count(resamples, "resamples", FEWEST_RESAMPLES)
    draws = resampled_weights(edges, table, total, contents.seed or 0, progress)
    if contents.settings is None or contents.settings.fingerprint != table.fingerprint():
        return [draws]
    moved = edges.floored(less_selection(draws, len(table.columns)), table)
    return [draws] if np.array_equal(moved, draws) else [draws, moved]
