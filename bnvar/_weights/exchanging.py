"""Which rows may swap groups with which."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special


@dataclass(frozen=True, eq=False)
class Exchange:
    """Rows move in blocks, and a block swaps groups with another of its stratum.

    Rows that belong together, such as a person's, make one block in each group that they fall in. If that is
    several, the blocks are a stratum, like a person's before and after. All other blocks make one more.
    """

    blocks: np.ndarray  # of each row, numbered by stratum
    strata: np.ndarray  # of each block, ascending
    groups: np.ndarray  # of each block

    @classmethod
    def of(cls, groups: np.ndarray, ties: list[np.ndarray]) -> Exchange:
        """Each of `ties` numbers the rows. Rows that share a number in any of them belong together."""
        k, together = int(groups.max()) + 1, _joined(len(groups), ties)
        keys, blocks = np.unique(together * k + groups, return_inverse=True)
        strata = np.where(np.bincount(keys // k)[keys // k] > 1, keys // k, -1)
        order = strata.argsort(kind="stable")
        return cls(order.argsort()[blocks], strata[order], (keys % k)[order])

    def shuffled(self, random: np.random.Generator | None) -> np.ndarray:
        """Each row's group; as it is, without `random`."""
        if random is None:
            return self.groups[self.blocks]
        return self.groups[np.lexsort((random.random(len(self.strata)), self.strata))][self.blocks]

    @property
    def pairs(self) -> int:
        """How many people or clusters have rows in more than one group."""
        return len(np.unique(self.strata[self.strata >= 0]))

    @property
    def log_arrangements(self) -> float:
        """Of the number of different ways to assign the blocks."""
        ways = np.unique(self.strata, return_counts=True)[1]
        alike = np.bincount(self.groups[self.strata < 0])
        return float(special.gammaln(ways + 1).sum() - special.gammaln(alike + 1).sum())


def _joined(rows: int, ties: list[np.ndarray]) -> np.ndarray:
    links = sparse.csr_array((rows, rows), dtype=bool)
    for numbers in ties:
        _, first, own = np.unique(numbers, return_index=True, return_inverse=True)
        links += sparse.csr_array((np.ones(rows, bool), (np.arange(rows), first[own])), (rows, rows))
    return sparse.csgraph.connected_components(links, directed=False)[1].astype(np.int64)
