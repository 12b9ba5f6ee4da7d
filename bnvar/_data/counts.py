"""Counts from samples of unequal depth, such as reads, as the abundances behind them.

A count is Poisson, with the mean abundance × size of the sample. Dividing by the size would leave the zeros
of a shallow sample looking alike in every column. So each abundance is drawn, given its count, from the
distribution that the column's own counts show. Such draws do not depend on the depth.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping

import numpy as np
from scipy import special

from bnvar._data.column import Column
from bnvar._data.dates import words_of
from bnvar._errors import DataError, Option, Question, advice, listing
from bnvar._labels import sort_key

FEWEST = 3  # columns
_COVARIATE = re.compile(
    r"\b(age|bmi|weight|height|income|years?|days?|weeks?|months?|time|visit|batch|plate|run|site|id|subject"
    r"|patient|score|dose|depth|total|library|lib size|sum)\b"
)
_BINS, _ROUNDS, _EXAMINED = 20, 40, 200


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
    kept = (variances > 0.85 * means) & (spread > 0.25 * min(np.median(spread), 1))
    if kept.sum() >= FEWEST and np.ptp(depth := np.log(np.nansum(y[:, kept], axis=1) + 1)):
        depth -= depth.mean()
        growth = (relative - 1) * depth[:, None]
        slopes, errors = growth.mean(axis=0), growth.std(axis=0) / np.sqrt(len(y))
        kept &= (slopes + 3 * errors > np.median(slopes[kept]) / 4) | (spread > 1.5)
    return [label for label, keep, mean in zip(labels, kept, means, strict=True) if keep or mean < 1e-8]


def refuse_unnamed(columns: list[Column]) -> None:
    """Where the depth is unequal, nearly all pairs of counts rise together."""
    numeric = (c for c in columns if c.measured and not c.kind_given and not c.values[0] % 1 > 0)
    whole = {c.label: c.values for c in numeric if are_whole(c.values)}
    wide = [v for v, y in whole.items() if np.nanstd(y) > 0.35 * np.nanmean(y) and np.nanmax(y) > 30]
    if len(wide) < 8 or len(whole[wide[0]]) < 20:
        return
    logs = np.log1p(np.column_stack([whole[label] for label in wide[:_EXAMINED]]))
    skewed = np.nanmean(np.expm1(logs), axis=0) > np.nanmedian(np.expm1(logs), axis=0)
    logs = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    r = np.corrcoef(logs.T)[np.triu_indices(logs.shape[1], 1)]
    if skewed.mean() > 0.75 and np.median(r) > 0.08 and np.quantile(r, 0.2) > 0.25 * np.median(r):
        said = f"{listing(wide, most=3)} hold counts that all rise together, as if samples differ in depth. "
        remedy = advice("If so, say {counts}, or the depth will join them all. ", counts=True)
        remedy += advice("If the counts are comparable as they are, say {counts}.", counts=False)
        answers = {
            "They differ in depth: compare the shares": {"counts": True},
            "The counts are comparable as they are": {"counts": False},
        }
        question = Question.of(f"{said}Do they? The depth would join them all.", answers)
        raise DataError(said, remedy, columns=wide, question=question)


def as_abundances(columns: list[Column]) -> None:
    """Their logarithms, relative to the row's typical column. A row with no count at all is missing."""
    if len(columns) < FEWEST:
        fault = f" needs at least {FEWEST} columns of counts that vary, to tell the depth from the shares. "
        raise DataError(Option("counts"), fault, "Name them in a list.")
    # NumPy never changes the numbers of this generator, so a saved run finds its table again.
    columns, random = sorted(columns, key=lambda c: sort_key(c.label)), np.random.RandomState(0)
    y = np.column_stack([column.values for column in columns])
    y[np.nansum(y, axis=1) == 0] = np.nan
    sizes = _sizes(y, random)
    for column, counts in zip(columns, y.T, strict=True):
        seen, column.values = ~np.isnan(counts), np.full(len(y), np.nan)
        column.values[seen] = np.log(_drawn(counts[seen], sizes[seen], random)).round(6)
        column.remarks += ("counts, taken as log-ratios",)


def _sizes(y: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Each row's weighted mean of log count − the column's mean, over the cells that are well counted.

    Ratios to that mean would sum to a constant, which joins every pair. So it is given a random error as
    large as its own, which leaves independent columns uncorrelated.
    """
    counted = y > 0
    logs, sizes = np.log(np.where(counted, y, 1)), np.log(np.nansum(y, axis=1).clip(1))
    sizes -= sizes.mean()
    means, weights = np.log(np.nanmean(y / np.exp(sizes)[:, None], axis=0).clip(1e-9)), 1.0 * counted
    for _ in range(10):
        # Where few are expected, the counts above 0 are the luckier ones.
        well = counted * special.expit(2 * (sizes[:, None] + means - 1))
        total = well.sum(axis=0).clip(1e-9)
        means = np.where(total > 1, (well * (logs - sizes[:, None])).sum(axis=0) / total, means)
        errors = logs - sizes[:, None] - means
        squares = (well * (errors**2 + 1 / weights.sum(axis=1, keepdims=True).clip(1))).sum(axis=0)
        weights = well * (total + 10) / (squares + 10 * squares.sum() / total.sum())
        sizes += (weights * errors).sum(axis=1) / weights.sum(axis=1).clip(1)
    return np.exp(sizes + random.standard_normal(len(y)) / np.sqrt(weights.sum(axis=1).clip(1)))


def _drawn(counts: np.ndarray, sizes: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """The abundances have a density that is level within each of some bins, and is fitted by EM."""
    ratios, least = (counts + 0.5) / sizes, 0.05 / sizes.max()
    ends = np.r_[0, np.geomspace(max(least, ratios.min() / 10), 3 * ratios.max(), _BINS)]
    below = special.gammainc(counts[:, None] + 1, np.outer(sizes, ends))
    likelihoods, shares = np.diff(below).clip(1e-300) / np.diff(ends), np.full(_BINS, 1 / _BINS)
    for _ in range(_ROUNDS):
        shares = shares * ((1 / (likelihoods @ shares)) @ likelihoods) / len(counts)
    reached, (first, second) = (likelihoods * shares).cumsum(axis=1), random.random_sample((2, len(counts)))
    rows, bins = np.arange(len(counts)), (reached[:, :-1] < reached[:, -1:] * first[:, None]).sum(axis=1)
    within = below[rows, bins] + second * (below[rows, bins + 1] - below[rows, bins])
    return (special.gammaincinv(counts + 1, within) / sizes).clip(least * 1e-6, ends[bins + 1])
