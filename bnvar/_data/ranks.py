"""Columns of which only the order counts."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special


def normal_scores(values: np.ndarray | pd.Categorical) -> np.ndarray:
    """Φ⁻¹(rank / (n + 1)), with the mean rank for ties. Gaps stay NaN.

    >>> normal_scores(np.array([10.0, 1e6, np.nan, 20.0])).round(2)
    array([-0.67,  0.67,   nan,  0.  ])
    """
    seen = ~pd.isna(values)
    keys = values.codes if isinstance(values, pd.Categorical) else values
    _, level, counts = np.unique(keys[seen], return_inverse=True, return_counts=True)
    scores = np.full(len(values), np.nan)
    scores[seen] = special.ndtri((counts.cumsum() - (counts - 1) / 2) / (seen.sum() + 1))[level]
    return scores
