"""Whether answers on a scale are so coarse, for so many rows, that their ranks would give false edges."""

from __future__ import annotations

import numpy as np
from scipy import special

from bnvar._data.column import Column
from bnvar._stats.weighted import systematic

MOST_LEVELS = 15  # of a column that polychoric correlations take as coarse
_ROWS, _ITEMS = 5000, 100  # examined, at most


def needs_polychoric(columns: list[Column], weights: np.ndarray | None, rows: int) -> bool:
    """An item stands for the variable behind it with some error, so given the item its two closest neighbours
    stay related. This asks whether that false relation would lift a χ² by more than 2, where the table is
    worth so many `rows`.
    """
    numeric = sorted((c for c in columns if c.ordinal or not c.coded), key=lambda c: str(c.label))
    items = [j for j, c in enumerate(numeric) if c.ranked and (c.coded or c.scale_item)]
    if len(numeric) < 3 or not items:
        return False
    scores, found = [column.numbers(weights) for column in numeric], []
    if rows < max(300, 8 * len(numeric)):  # estimates made pair by pair would be too rough
        return False
    if weights is not None:
        scores = [one[systematic(weights, _ROWS - 1)] for one in scores]
    x = np.column_stack([one[:: len(one) // _ROWS + 1] for one in scores])
    x = np.nan_to_num(x - np.nanmean(x, axis=0))
    x /= np.abs(x).max(axis=0).clip(1e-300)
    x /= np.linalg.norm(x, axis=0).clip(1e-300)
    for j in items[:_ITEMS]:
        levels, counts = np.unique(scores[j][~np.isnan(scores[j])], return_counts=True)
        if len(levels) <= MOST_LEVELS:
            r = np.sort(np.abs(np.delete(x[:, j] @ x, j)))[-2:].clip(0, 0.99)
            _, _, (fidelity,) = latent_scales(levels[None], counts[None])
            found.append(r.prod() * (1 / fidelity**2 - 1) / np.sqrt((1 - r**2).prod()))
    return bool(rows * max(found, default=0) ** 2 > 2)


def latent_scales(scores: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the normal variables that were cut to give some items, whose scores and counts are item × level.

    Their thresholds, the share of the answers below each, and their correlations with the items' scores.
    """
    total = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    below = np.column_stack([np.zeros(len(counts)), counts.cumsum(axis=1) / total]).clip(0, 1)
    thresholds = special.ndtri(below).clip(-8, 8)
    centred = scores - (scores * counts / total).sum(axis=1, keepdims=True)
    spread = np.sqrt((centred**2 * counts / total).sum(axis=1))
    covariance = -(centred * np.diff(np.exp(-(thresholds**2) / 2), axis=1)).sum(axis=1) / np.sqrt(2 * np.pi)
    return thresholds, below, np.divide(covariance, spread, out=np.ones(len(scores)), where=spread > 1e-9)
