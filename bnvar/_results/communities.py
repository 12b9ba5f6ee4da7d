"""The communities of a result's network, and how steady they are."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bnvar._checks import seed_or_drawn
from bnvar._citations import Cited, cite
from bnvar._display import count
from bnvar._results.reported import Result
from bnvar._results.weighed import RESAMPLES, weighed
from bnvar._weights import communities as louvain


@dataclass(frozen=True, eq=False, repr=False)
class Communities(Cited, Mapping[Hashable, int]):
    """A dict of each node's community, numbered from 1, the largest first. `communities` gives one.

    Attributes
    ----------
    table : DataFrame
        For each node, its `community` and its `stability`: the share of the replicates that keep it there.
    modularity : float
        The share of all weight that lies within communities, less what the nodes' strengths alone would give.
    seed : int
    """

    table: pd.DataFrame
    modularity: float
    seed: int
    _resamples: int

    def __getitem__(self, node: Hashable) -> int:
        return int(self.table.community.iloc[self.table.index.get_loc(node)])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.table.index)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def stability(self) -> pd.Series:
        """The share of the replicates that keep each node in its community."""
        return self.table.stability

    @property
    def methods(self) -> str:
        return (
            f"Communities were found by the Louvain algorithm {cite('blondel2008')} on the absolute weights, "
            f"as the best in modularity of {louvain.STARTS} runs (seed {self.seed}). That was repeated on "
            f"{self._resamples:,} replicate networks, each weighted on a bootstrap resample. Their "
            "communities were matched to those reported, and a node's stability is the share that kept it "
            f"in its own {cite('christensen2021')}."
        )

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        sizes = self.table.community.value_counts()
        found, alone = int((sizes > 1).sum()), int((sizes == 1).sum())
        heading = f"{found:,} {'community' if found == 1 else 'communities'}"
        heading += f", and {count(alone, 'node')} in none" if alone else ""
        remark = (
            "stability is the share of the replicates that keep a node in its community. The method divides "
            "any network, even a plain chain, so a community is no evidence of a common factor."
        )
        shown = self.table.sort_values("community", kind="stable")
        return f"{heading} (modularity {self.modularity:.2f})", shown, [remark]


def communities_alone(result: Result, threshold: float | None) -> dict[Hashable, int]:
    """As `communities` finds them, without the work for their stability."""
    found, random = weighed(result, threshold, None), np.random.default_rng(result._contents.seed or 0)
    columns = found.edges.table.columns
    numbers = louvain.communities(found.network.weights, columns.canonical, random, louvain.STARTS)
    return dict(zip(columns.labels, (numbers + 1).tolist(), strict=True))


def communities(
    self: Result,
    threshold: float | None = None,
    *,
    seed: int | None = None,
    data: Any = None,
    resamples: int = RESAMPLES,
    progress: bool | None = None,
) -> Communities:
    """Sets of nodes that are joined more strongly to each other than to the rest, by Louvain's method.

    Parameters
    ----------
    threshold, data, progress
        As in `weights`.
    seed : int, optional
        By default the result's own.
    resamples : int
        How many replicates the stability comes from. Each is weighed on a bootstrap resample.

    Returns
    -------
    Communities
        A dict of each node's community, for `centrality` and for a figure's `node_groups`. Its `stability`
        says how often each node stays there. A node without edges has a community of its own.

    References
    ----------
    Blondel, V. D., Guillaume, J.-L., Lambiotte, R. and Lefebvre, E. (2008). Fast unfolding of communities in
    large networks. Journal of Statistical Mechanics: Theory and Experiment 2008, P10008.
    """
    chosen = seed_or_drawn((self._contents.seed or 0) if seed is None else seed)
    found, random = weighed(self, threshold, data, resamples, progress), np.random.default_rng(chosen)
    weights, order = found.network.weights, found.edges.table.columns.canonical
    numbers = louvain.communities(weights, order, random, louvain.STARTS)
    others = (
        louvain.communities(one.weights, order, random, louvain.STARTS_IN_A_REPLICATE)
        for one in found.replicates()
    )
    columns = {"community": numbers + 1, "stability": louvain.staying(numbers, others)}
    table = pd.DataFrame(columns, self._contents.pairs.names.rename("node"))
    return Communities(table, louvain.modularity(weights, numbers), chosen, found.resamples)
