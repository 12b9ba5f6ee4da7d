"""Continuous columns that are exact linear functions of others."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.linalg import lapack, solve_triangular

from bnvar._data.column import Column
from bnvar._data.outliers import isolated
from bnvar._errors import DataError, Notes, advice, listing

_COLLINEAR = 1e-11  # the share of its variance that a column must keep, given the others
_CHUNK_CELLS = 1 << 22
_WAYS_OUT = advice(
    "The learners 'glasso' and 'partial-correlation' can take them; for any other, leave one out with "
    "{drop}. If they are counts, say {counts}.",
    counts=True,
)

Composition = tuple[Hashable, ...]


def compositions(columns: list[Column], notes: Notes) -> tuple[Composition, ...]:
    """The sets of three or more columns that sum to a constant. Any other exact relation is refused."""
    continuous = [(c.label, c.values) for c in columns if c.measured]
    if len(continuous) < 2:
        return ()
    # One row with a fill value in two columns would outweigh all the others, and make the two look alike.
    rows = ~np.logical_or.reduce([np.isnan(values) | isolated(values) for _, values in continuous])
    if rows.sum() < (4 if rows.all() else 10):
        return ()
    if not rows.all():
        continuous = [(label, kept) for label, values in continuous if np.ptp(kept := values[rows])]
    labels, found = [label for label, _ in continuous], []
    r, scale = _correlation([values for _, values in continuous], rows.sum())
    while relation := _relation(r, rows.sum()):
        last, others, weights = relation
        partners = [labels[i] for i in others]
        if len(others) < 2 or not np.allclose(weights * scale[last] / scale[others], -1, atol=1e-3):
            cause = f"The column {labels[last]!r} is an exact linear function of {listing(partners)}, "
            remedy = advice("so no network can tell them apart. Leave one of them out with {drop}.")
            raise DataError(cause, remedy, columns=[labels[last], *partners])
        found.append((*partners, labels[last]))
        notes.add(f"The columns {listing(found[-1])} sum to a constant in every row. ", _WAYS_OUT)
        r[last] = r[:, last] = 0
        r[last, last] = 1
    return tuple(found)


def refuse_same_ranks(ranked: list[Column]) -> None:
    """Such as a measurement and its logarithm, or an item and its reverse."""
    first: dict[bytes, Hashable] = {}
    for column in ranked:
        if len(scores := column.numbers()) >= 10:
            rounded = np.nan_to_num(scores).round(6)
            rounded *= np.sign(rounded[(rounded != 0).argmax()])
            other = first.setdefault(hashlib.sha256(rounded + 0.0).digest(), column.label)
            if other != column.label:
                cause = f"The columns {other!r} and {column.label!r} put the rows in the same order, or in "
                cause += "the reverse, so by their ranks no network can tell them apart. "
                raise DataError(cause, advice("Leave one out with {drop}."), columns=[column.label, other])


def refuse_compositions(found: Sequence[Composition]) -> None:
    for *partners, last in found:
        cause = f"The column {last!r} is an exact linear function of {listing(partners)}, "
        raise DataError(cause, "since they sum to a constant. ", _WAYS_OUT, columns=[last, *partners])


def _relation(r: np.ndarray, rows: int) -> tuple[int, np.ndarray, np.ndarray] | None:
    """The first column that earlier ones fix, those, and their standardised weights.

    With no more rows than columns some combination is always exact, so then only pairs are checked.
    """
    if rows <= len(r) + 1:
        pairs = np.argwhere(np.triu(1 - r**2 < _COLLINEAR, 1))
        return (pairs[0, 1], pairs[0, :1], np.ones(1)) if len(pairs) else None
    factor, failed = lapack.dpotrf(r, lower=True)
    small = np.flatnonzero(factor.diagonal()[: failed - 1 if failed else None] ** 2 < _COLLINEAR)
    if not len(small) and not failed:
        return None
    last = small[0] if len(small) else failed - 1
    lower = factor[:last, :last]
    weights = solve_triangular(lower.T, solve_triangular(lower, r[:last, last], lower=True))
    others = np.flatnonzero(np.abs(weights) > 1e-5)
    return last, others, weights[others]


def _correlation(values: list[np.ndarray], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """And each column's spread, in its own units."""
    reach = np.array([np.abs(v - v[0]).max() for v in values])
    means = np.array([((v - v[0]) / s).mean() for v, s in zip(values, reach, strict=True)])
    products, step = np.zeros((len(values), len(values))), max(_CHUNK_CELLS // max(len(values), 1), 1)
    for start in range(0, rows if values else 0, step):
        block = np.array([v[start : start + step] - v[0] for v in values]) / reach[:, None] - means[:, None]
        products += block @ block.T
    scale = np.sqrt(products.diagonal())
    return products / np.outer(scale, scale), scale * reach
