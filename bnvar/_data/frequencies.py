"""Tables that hold each combination once, with the number of its cases."""

from __future__ import annotations

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._data.column import Column
from bnvar._data.dates import words_of
from bnvar._data.interpreting import Cells
from bnvar._errors import DataError, Option, Question, advice

_NAME = re.compile(
    r"((cell|case|row) )?(freq|frequency|frequencies|counts?|n|num|number|cases|total|tally"
    r"|anzahl|häufigkeit|effectifs?|frecuencia|aantal)|(n|num|number|no|count)( of)? \w+"
)
BY_NAME = 0.6  # pairs of rows alike by chance, as in two columns of two levels
_FEW_CASES = 3_000


def written_out(rows: int) -> int:
    """Up to so many cases, a row for each costs about as little as the rows that count them."""
    return max(_FEW_CASES, 3 * rows // 2)


def read(cells: Cells, decimal: str | None) -> np.ndarray:
    counts = cells.numbers(decimal)
    named = "is named in ", Option("frequencies")
    if (wrong := ~(counts >= 0) | np.isinf(counts)).any():
        raise cells.error(*named, f", but has {cells.cite(wrong)}. Give each row its number of cases, or 0.")
    if (wrong := counts % 1 > 0).any():
        remedy = advice("For sampling weights use {weights}; turn shares into numbers of cases.")
        raise cells.error(*named, f", but has {cells.cite(wrong)}, which is no whole number. ", remedy)
    if not 0 < counts.sum() <= _limits.CASES:
        fault = f", and adds up to {counts.sum():,.0f}. There must be from 1 to {_limits.CASES:,} cases."
        raise cells.error(*named, fault)
    return counts.astype(np.int64)


def require_room(counts: np.ndarray, reason: str) -> None:
    """To give each case a row."""
    if counts.sum() > max(_limits.WRITTEN_OUT, written_out(len(counts))):
        said = f"With {reason}, each case needs a row of its own. The limit for that is "
        said += f"{_limits.WRITTEN_OUT:,} cases, and there are {counts.sum():,}. "
        remedy = advice("Leave out such columns, or settle missing values with {missing}.")
        raise DataError(said, remedy)


def counts_the_rows(numbers: np.ndarray, others: list[Column], meetings: float) -> bool:
    """Whether it holds whole numbers, and no two rows are alike though so many pairs would be by chance."""
    if not others or len(numbers) < 2 or not ((numbers >= 0) & (numbers % 1 == 0)).all():
        return False
    pairs, codes = len(numbers) * (len(numbers) - 1) / 2, []
    for column in others:
        codes.append(pd.factorize(column.values, use_na_sentinel=False)[0])
        sizes = np.bincount(codes[-1])
        if (pairs := pairs * float(sizes @ (sizes - 1)) / (len(numbers) * (len(numbers) - 1))) < meetings:
            return False
    return np.unique(codes, axis=1).shape[1] == len(numbers)


def refuse_unnamed(columns: list[Column]) -> None:
    """An experiment with one run of each setting looks the same, but its outcome seldom varies as widely."""
    used = [column for column in columns if column.used]
    numeric = [c for c in used if not c.kind_given and (c.measured or c.levels.dtype.kind in "iu")]
    named = [column for column in numeric if _NAME.fullmatch(words_of(column.label))]
    measured = [column for column in numeric if column.measured]
    for column in [*named, *(measured if len(measured) == 1 else [])]:
        numbers = np.asarray(column.values, float)
        # Shares and per cents beside the counts are no part of the combination.
        others = [c for c in used if c is not column and not (c.measured and _in_step(c.values, numbers))]
        by_name = any(column is one for one in named)
        plausible = len(others) > 1 and (by_name or numbers.std() > 0.6 * numbers.mean())
        if plausible and counts_the_rows(numbers, others, BY_NAME if by_name else max(len(numbers) / 8, 2)):
            raise _question(column.label)


def _in_step(values: np.ndarray, numbers: np.ndarray) -> bool:
    return bool(np.ptp(values) > 0 and np.ptp(numbers) > 0 and np.corrcoef(values, numbers)[0, 1] > 0.999)


def _question(label: Hashable) -> DataError:
    said = f"Each combination of the other columns comes only once, and {label!r} holds whole numbers. "
    remedy = advice("If it counts each row's cases, say {frequencies}. ", frequencies=label)
    remedy += advice("If each row is one case, say {independent}.", independent=True)
    answers = {
        f"{label} counts the cases": {"frequencies": label},
        "Each row is one case": {"independent": True},
    }
    question = Question.of(f"{said}Is this a table of frequencies?", answers)
    return DataError(said, remedy, columns=[label], question=question)
