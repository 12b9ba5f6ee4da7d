"""What a comparison of groups holds, and the p-values that follow from it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bnvar._weights.contrast import Contrast

LEVEL = 0.05  # at which sentences and figures call an edge different


@dataclass(frozen=True)
class GroupDesign:
    """All that is known before the first network is learned."""

    nodes: tuple[Hashable, ...]
    continuous: tuple[bool, ...]  # of each node
    by: Hashable
    groups: tuple[Hashable, ...]
    paired: Hashable | None
    blocks: int  # how many sets of rows were shuffled
    pairs: int  # how many people or clusters have blocks in more than one group
    learner: dict[str, Any]  # as `describe_learner` gives it
    seed: int
    preparation: tuple[str, ...]  # sentences on what was done to the table
    notes: tuple[str, ...]  # the warnings
    fingerprint: str | None  # of the table and its groups. Files of version 2 have none


@dataclass(frozen=True, eq=False)
class Permuted:
    design: GroupDesign
    observed: Contrast
    null: np.ndarray  # permutation × the contrast's summary

    @property
    def seed(self) -> int:
        return self.design.seed

    @cached_property
    def adjusted(self) -> np.ndarray:
        """Each pair against the largest statistic of each permutation (Westfall and Young, 1993)."""
        return _pvalues(self.observed.statistics, self.null[:, 0])

    @property
    def pvalue(self) -> float:
        return float(self.adjusted.min(initial=1))

    @property
    def strength_pvalue(self) -> float:
        """A larger group has more edges for its size alone, so each is set against its own usual strength."""
        strengths = np.vstack([self.observed.strengths, self.null[:, 1:]])
        spread = np.ptp(strengths - strengths.mean(axis=0), axis=1)
        return float(_pvalues(spread[:1], spread[1:])[0])

    @property
    def differences(self) -> np.ndarray:
        weights = self.observed.weights
        return weights[1] - weights[0] if len(weights) == 2 else np.ptp(weights, axis=0)

    @property
    def ranking(self) -> np.ndarray:
        """The pairs, the most different first."""
        return np.argsort(-self.observed.statistics, kind="stable")


def _pvalues(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The groups as they are count as one permutation, and so does a tie up to rounding."""
    return (len(null) + 1 - np.sort(null).searchsorted(observed - 1e-9)) / (len(null) + 1)
