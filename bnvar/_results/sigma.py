"""Σ as labelled tables. These are methods of `Ensemble`."""

from __future__ import annotations

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import choice
from bnvar._results.reported import Result
from bnvar._stats import moments


def covariance(self: Result, *, directed: bool = False) -> pd.DataFrame:
    """Σ, with σ_ij = p_ij − p_i p_j.

    Parameters
    ----------
    directed : bool
        Take each pair as 1 for the arc from source to target, −1 for the reverse, and 0 for none. An arc
        counts as its learner gave it, and an undirected edge as a fair coin. So one that the data cannot
        orient has a variance near 1, which is the most there can be.

    Returns
    -------
    DataFrame
        Pair × pair, in the order of `edges()`.

    References
    ----------
    Scutari, M. (2013). On the prior and posterior distributions used in graphical modelling. Bayesian
    Analysis 8, 505–532.
    """
    index = self._contents.pairs.index()
    return pd.DataFrame(_dense(self._contents.moments_of(directed)), index, index, copy=False)


def correlation(self: Result, *, directed: bool = False) -> pd.DataFrame:
    """σ_ij / √(σ_ii σ_jj), which is NaN for an edge that never varies.

    Parameters
    ----------
    directed : bool
        As in `covariance`.

    Returns
    -------
    DataFrame
        Pair × pair, in the order of `edges()`.
    """
    index, sigma = self._contents.pairs.index(), _dense(self._contents.moments_of(directed))
    return pd.DataFrame(moments.correlation(sigma, overwrite=True), index, index, copy=False)


def factor(self: Result, kind: str = "eigen") -> pd.DataFrame:
    """L, edge × rank, with LLᵀ = Σ even if Σ is singular.

    Parameters
    ----------
    kind : {"eigen", "cholesky"}
        The Cholesky factor is pivoted.

    Returns
    -------
    DataFrame
    """
    s, index = self._contents.moments, self._contents.pairs.index()
    if choice("kind", kind, ["eigen", "cholesky"]) == "cholesky":
        return pd.DataFrame(s.cholesky(), index)
    return pd.DataFrame(s.loadings(len(s.eigenvalues)) * np.sqrt(s.eigenvalues), index)


def _dense(s: moments.Moments) -> np.ndarray:
    _limits.require_dense(s.k, s.k, "Σ")
    if 4 * len(s.varying) > s.k:  # a copy of their block would be large beside the result
        return moments.covariance(s.x)
    sigma = np.zeros((s.k, s.k))
    sigma[np.ix_(s.varying, s.varying)] = moments.covariance(s.x[:, s.varying])
    return sigma
