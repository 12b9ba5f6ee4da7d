"""The determinant and the Frobenius norm of Σ, in forms that tell one ensemble from another.

Over all pairs the first is 0, and the second is all but a function of the trace.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack

from bnvar._stats.moments import Moments, covariance

_MOST_EDGES, _REPLICATES_EACH = 20, 5


def effective_variance(s: Moments) -> tuple[float, int]:
    """4 (det Σ)^(1/k) of the edges that vary most, and their number k. One that others fix is left out."""
    chosen = s.most_variable(min(_MOST_EDGES, max(s.m // _REPLICATES_EACH, 1)))
    if not len(chosen):
        return 0.0, 0
    factor, _, k, _ = lapack.dpstrf(4 * covariance(s.x[:, chosen]), tol=1e-9)
    return float(np.exp(2 * np.log(factor.diagonal()[:k]).mean())), int(k)


def effective_dimension(s: Moments) -> float:
    """(tr Σ)² / ‖Σ‖², which is k for k independent edges of one variance, and 1 if they switch as one.

    The chance covariances of m replicates add about (tr Σ)² / (m − 1) to the norm, so that is taken off.
    """
    if not len(s.varying):
        return 0.0
    share = s.square / s.trace**2 - 1 / (s.m - 1)
    return 1 / max(share, 1 / len(s.varying))
