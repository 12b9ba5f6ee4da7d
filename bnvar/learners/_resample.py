"""What a learner is given."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bnvar._data.reading import require_size
from bnvar._data.table import RESAMPLED, Columns
from bnvar._errors import DataError, advice
from bnvar._models.imputation import imputed
from bnvar._models.sample import Sample
from bnvar.learners._queries import CITest, Queries


def require_frames(columns: Columns) -> None:
    if columns.design.sampled:
        said = advice("A learner that is given a frame cannot take {weights}. Use a built-in one, ")
        raise DataError(said, "or write a Learner that asks for scores, tests or correlations.")


@dataclass(eq=False, repr=False)
class Resample(Sample):
    """Some rows of a table, with the compiled scores and tests on them. bnvar makes one for each replicate.

    Attributes
    ----------
    random : numpy.random.Generator
        The replicate's own. Take every random choice from it, and the seed fixes the result.
    order : numpy.ndarray
        Each node's position among the table's columns. `Knowledge.matrices` takes it.
    """

    _complete: Resample | None = field(default=None, init=False)

    @property
    def nodes(self) -> list[Hashable]:
        """The labels, in the order of every matrix. It is shuffled, so that ties favour no column."""
        return [self.table.columns.labels[i] for i in self.order]

    def frame(self) -> pd.DataFrame:
        """The rows, with discrete columns as categoricals and ordinal ones as normal scores.

        Missing values are imputed at random, from a network that is fitted to these rows. A table of
        frequencies gives a row for each case. One with sampling weights has no such frame.

        Returns
        -------
        DataFrame
        """
        whole = self._imputed()
        rows = whole.rows
        if self._weights is not None:
            require_frames(self.table.columns)
            require_size(self._size, len(self.order))
            rows = rows.repeat(self._weights.astype(int))
        frame = whole.table.frame(rows, self.order)
        frame.attrs[RESAMPLED] = True
        return frame

    def _imputed_afresh(self) -> Resample:
        if self._complete is None and self.table.has_missing:
            # From a generator of its own, so that learners which draw unlike numbers still impute alike.
            table = imputed(self, self.random.spawn(1)[0], self._hasty)
            self._complete = Resample(table, np.arange(len(table)), self.order, self.random, self.stop)
        return self._complete or self

    def correlation(self) -> np.ndarray:
        """The correlations of a continuous table. A node that is constant here has a row of zeros.

        Returns
        -------
        numpy.ndarray
            In the order of `nodes`.
        """
        if self.table.columns.kind != "continuous":
            raise ValueError(
                'Only continuous columns have correlations. Give the learner kinds = ("continuous",), '
                "or use local_score or ci_test."
            )
        return self._correlations()[np.ix_(self.order, self.order)]

    @cached_property
    def _queries(self) -> Queries:
        return Queries(self)

    def local_score(
        self,
        node: Hashable,
        parents: Iterable[Hashable] = (),
        *,
        score: str = "bic",
        prior_size: float = 1.0,
        penalty: float = 1.0,
    ) -> float:
        """One node's term in `bnvar.score`. It is −∞ for parents that the node cannot have.

        Parameters
        ----------
        node : label
        parents : list of labels
        score, prior_size, penalty
            As in `bnvar.score`.

        Returns
        -------
        float
        """
        return self._queries.local_score(node, parents, score, prior_size, penalty)

    def ci_test(
        self, x: Hashable, y: Hashable, given: Iterable[Hashable] = (), *, test: str | None = None
    ) -> CITest:
        """As `bnvar.ci_test`, on these rows.

        Parameters
        ----------
        x, y : label
        given : list of labels
        test : str, optional
            By default the one that suits the kinds of these columns.

        Returns
        -------
        CITest
        """
        return self._queries.ci_test(x, y, given, test)

    def __repr__(self) -> str:
        return f"<Resample of {self.table.take(self.rows).cases:,} rows and {len(self.order):,} nodes>"
