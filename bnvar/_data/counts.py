"""Which columns hold counts from samples of unequal depth, such as reads."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping

import numpy as np

from bnvar._data.column import Column
from bnvar._data.dates import words_of
from bnvar._errors import DataError, Question, advice, listing

FEWEST = 3  # columns
_COVARIATE = re.compile(
    r"\b(age|bmi|weight|height|income|years?|days?|weeks?|months?|time|visit|batch|plate|run|site|id|subject"
    r"|patient|score|dose|depth|total|library|lib size|sum)\b"
)
_EXAMINED, _FEWEST_UNASKED = 200, 5


def are_whole(numbers: np.ndarray) -> bool:
    seen = numbers[~np.isnan(numbers)]
    return bool(len(seen) and np.isfinite(seen).all() and seen.min() >= 0 and not (seen % 1).any())


def among(whole: Mapping[Hashable, np.ndarray]) -> list[Hashable]:
    """Of some columns of whole numbers, all but the covariates: those that are named like one, vary too
    little for counts, or clearly do not grow with the depth."""
    labels = [label for label in whole if not _COVARIATE.search(words_of(label))]
    labels = labels if 2 * len(labels) > len(whole) else list(whole)
    if len(labels) < FEWEST:
        return labels
    y = np.column_stack([whole[label] for label in labels])
    means, variances = np.nanmean(y, axis=0).clip(1e-9), np.nanvar(y, axis=0)
    relative, spread = np.nan_to_num(y / means, nan=1), np.sqrt(variances) / means
    kept, steady = variances > 0.85 * means, spread < 0.6 * min(np.median(spread), 1)
    depth = np.log(np.nansum(y[:, kept & ~steady], axis=1) + 1)
    growth = (relative - 1) * (depth - depth.mean())[:, None]
    slopes, errors = growth.mean(axis=0), growth.std(axis=0) / np.sqrt(len(y))
    kept &= np.where(
        steady, slopes > 3 * errors, (slopes + 3 * errors >= np.median(slopes) / 4) | (spread > 1.5)
    )
    own = np.nan_to_num(y)
    kept &= np.abs(2 * own - own[:, kept].sum(axis=1, keepdims=True)).sum(axis=0) > 0.02 * own.sum(
        axis=0
    )  # a total
    return [label for label, keep, mean in zip(labels, kept, means, strict=True) if keep or mean < 1e-8]


def refuse_unnamed(columns: list[Column]) -> None:
    """Where the depth is unequal, most pairs of counts rise together. Few columns need more proof."""
    numeric = (c for c in columns if c.measured and not c.kind_given and not c.values[0] % 1 > 0)
    whole = {c.label: c.values for c in numeric if are_whole(c.values)}
    wide = [v for v, y in whole.items() if np.nanstd(y) > 0.35 * np.nanmean(y) and np.nanmax(y) > 12]
    if len(wide) < _FEWEST_UNASKED or len(whole[wide[0]]) < 20:
        return
    y = np.column_stack([whole[label] for label in wide[:_EXAMINED]])
    skewed = np.nanmean(y, axis=0) > np.nanmedian(y, axis=0) + 0.1 * np.nanstd(y, axis=0)
    logs = np.log1p(y)
    logs = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    low, usual = np.quantile(np.corrcoef(logs.T)[np.triu_indices(y.shape[1], 1)], [0.2, 0.5])
    if len(wide) >= 20:  # `low` would be −0.84 standard errors if the pairs were unrelated
        together = min(usual, low + 0.84 / np.sqrt(len(y))) > max(0.02, 0.9 / np.sqrt(len(y)))
    elif len(wide) >= 8:
        together = usual > 0.15 and low > 0.55 * usual
    else:
        together = usual > 0.4 and low > 0.7 * usual and sum(c.measured for c in columns) <= len(wide) + 1
    if skewed.mean() > 0.7 and together:
        said = f"{listing(wide, most=3)} hold counts that rise together, as if samples differ in depth. "
        remedy = advice("If so, say {counts}, or the depth will join them all. ", counts=True)
        remedy += advice("If the counts are comparable as they are, say {counts}.", counts=False)
        answers = {
            "They differ in depth: compare the shares": {"counts": True},
            "The counts are comparable as they are": {"counts": False},
        }
        question = Question.of(f"{said}Do they? The depth would join them all.", answers)
        raise DataError(said, remedy, columns=wide, question=question)
