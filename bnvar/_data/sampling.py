"""A survey's sampling weights."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from bnvar._data.column import Column
from bnvar._data.dates import words_of
from bnvar._data.interpreting import Cells
from bnvar._errors import DataError, Option, Question, advice
from bnvar._stats.weighted import kish_size

_WEIGHT = r"(weights?|wts?|wgt|wght|gewicht(ung)?|peso|poids)"
_KIND = (
    r"(survey|svy|sampling|samp|design|final|fin|raked?|raking|post ?strat\w*|pspw?|calib\w*|person|per|pop"
    r"|population|household|hh|expansion|analysis|an|respondent|probability|ip|nonresponse|d|p)"
)
# The last are those of NHANES, the GSS and the BRFSS.
_CERTAIN = re.compile(
    rf"{_KIND} ?{_WEIGHT}|{_WEIGHT} (?!per$|d$|p$){_KIND}|ipt?w|wt(mec|int) ?(yr|prp)|wtss\w*|(x )?llcpwt"
)
_DOUBTFUL = re.compile(rf"{_WEIGHT}|w|(sample|case|w) ?{_WEIGHT}|weighting|weight(ing)? (var\w*|factor)")
_BODY = re.compile(r"\b(height|length|width|girth|bmi|waist|diameter|volume|species|breed|diet|price)\b")
_FEWEST = 30  # rows


def read(cells: Cells, decimal: str | None) -> np.ndarray:
    """A row without a weight has 0, as in SPSS."""
    weights = cells.numbers(decimal)
    if (wrong := (weights < 0) | np.isinf(weights) | (np.isnan(weights) & ~cells.absent)).any():
        fault = f", but has {cells.cite(wrong)}. A weight is a number of at least 0."
        raise cells.error("is named in ", Option("weights"), fault)
    if not (weights > 0).any():
        raise cells.error("is named in ", Option("weights"), ", but no row has a weight above 0.")
    return np.nan_to_num(weights / np.nanmax(weights))


def require_spread(weights: np.ndarray, label: object) -> None:
    if (size := kish_size(weights)) < min(len(weights) / 2, 10):
        said = f"A few rows hold nearly all of {label!r}, so the table is worth only {size:.1f} cases. "
        raise DataError(said, "Check the largest weights, or trim them.", columns=[label])


def refuse_unnamed(columns: list[Column]) -> None:
    used = [column for column in columns if column.used]
    for column in used:
        name = words_of(column.label)
        if column.kind_given or not (_CERTAIN.fullmatch(name) or _DOUBTFUL.fullmatch(name)):
            continue
        if column.coded and column.levels.dtype.kind not in "iuf":
            continue
        values = np.asarray(column.values, float)
        if len(values) < _FEWEST or not np.nanmin(values) >= 0 or not np.nanstd(values) > 0:
            continue
        if _CERTAIN.fullmatch(name) or _is_no_mass(values, name, [c for c in used if c is not column]):
            said = f"The column {column.label!r} looks like a survey's sampling weights. "
            remedy = advice("If it is, say {weights}. ", weights=column.label)
            remedy += advice("If it is a measurement, say {continuous}.", continuous=[column.label])
            answers = {
                "It holds sampling weights": {"weights": column.label},
                "It is a measurement": {"continuous": [column.label]},
            }
            question = Question.of(f"{said}Is it? Taken as a variable, a weight gives false edges.", answers)
            raise DataError(said, remedy, columns=[column.label], question=question)


def _is_no_mass(values: np.ndarray, name: str, others: list[Column]) -> bool:
    """Sampling weights have the mean 1, or a value for each of a few strata, or they vary far more than the
    masses of like things do."""
    seen = values[values > 0]
    distinct, counts = np.unique(seen, return_counts=True)
    if abs(seen.mean() - 1) < 0.05 * seen.std() / np.sqrt(len(seen)):
        return True
    if any(_BODY.search(words_of(column.label)) for column in others):
        return False
    steps = np.diff(distinct)
    codes = not (distinct % 1).any() and (name == "w" or (steps == 1).all())
    graded = len(distinct) > 3 and np.allclose(steps / steps.min(), (steps / steps.min()).round(), atol=1e-6)
    if counts.min() >= 5 and len(distinct) <= 50:
        return not codes and not graded and bool(seen.std() > 0.25 * seen.mean())
    ranks = pd.Series(values).rank()
    like = (abs(ranks.corr(pd.Series(c.values).rank())) for c in others if c.measured)
    return bool(name != "w" and seen.std() > 0.5 * seen.mean() and not any(0.8 < r < 0.99 for r in like))
