"""Multinomial logistic regression. scikit-learn's takes longer to import than a whole assessment to run."""

from __future__ import annotations

import numpy as np

_RIDGE = 0.01


def logistic_regression(regressors: np.ndarray, levels: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Regressor × level, in log-odds. The first regressor is the constant, which alone has no ridge."""
    from scipy.optimize import minimize

    shape = levels.max() + 1, regressors.shape[1]  # with the levels first, sums over them are quick
    shares = np.ones(len(levels)) if weights is None else weights
    ridge = np.where(np.arange(shape[1]) > 0, _RIDGE, 0) / shares.sum()
    weighted = regressors * (shares / shares.sum())[:, None]
    observed = (levels == np.arange(shape[0])[:, None]) @ weighted
    chances = np.empty((shape[0], len(levels)))  # at the last point tried

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        found = flat.reshape(shape)
        odds = found @ regressors.T
        top = odds.max(axis=0)
        totals = np.exp(odds - top, out=chances).sum(axis=0)
        np.divide(chances, totals, out=chances)
        value = (top + np.log(totals)) @ weighted[:, 0] + ((ridge * found / 2 - observed) * found).sum()
        return value, (chances @ weighted - observed + ridge * found).ravel()

    def curvature(_: np.ndarray, flat: np.ndarray) -> np.ndarray:
        moved = chances * (flat.reshape(shape) @ regressors.T)
        moved -= chances * moved.sum(axis=0)
        return (moved @ weighted + ridge * flat.reshape(shape)).ravel()

    best = minimize(loss, np.zeros(np.prod(shape)), method="Newton-CG", jac=True, hessp=curvature)
    return best.x.reshape(shape).T.copy()
