"""A matrix of correlations or covariances as papers print it, and cases that have just that matrix.

Normal cases tell no more than their covariances do. So half of such cases is distributed as half of the real
ones would be, and every way to resample applies.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnvar._data import numerals
from bnvar._data.header import tidy
from bnvar._errors import DataError, Message, Notes, Option, listing
from bnvar._labels import sort_key

_MEAN, _SD = re.compile(r"m|means?", re.I), re.compile(r"s\.? ?d\.?|std\.?( ?dev\w*)?|standard dev\w*", re.I)
_BESIDE = re.compile(rf"{_MEAN.pattern}|{_SD.pattern}|n|α|ω|alpha|range|min|max|skew\w*|kurt\w*|", re.I)
_NOTE = re.compile(r"notes?\b|[*†]|n ?=", re.I)
_MARKS = re.compile(r"(?<=[\d)]) ?([*†‡+]+|[a-c]|ns)(?=[)\]]?$)")
_MOST_BESIDE, _CORNER = 10, 60  # rows or columns
_FAULTY = -0.1  # an eigenvalue that neither rounding nor estimates made pair by pair explain


class Matrix(NamedTuple):
    labels: list[Hashable]
    entries: np.ndarray  # NaN where there is none
    means: np.ndarray | None
    spreads: np.ndarray | None


def refuse_as_table(cells: pd.DataFrame, from_file: bool) -> None:
    if abs(len(cells) - cells.shape[1]) > _MOST_BESIDE:
        return
    # A matrix has each entry twice, or half its cells empty. That spares reading a large table for this.
    corner = cells.iloc[:_CORNER, :_CORNER].astype(str)
    if len(set(corner.to_numpy(object).ravel())) > 0.9 * _CORNER**2:
        return
    if not (matrix := _matrix(cells, from_file)):
        return
    x, seen = matrix.entries, ~np.isnan(matrix.entries)
    diagonal, upper, lower = np.nan_to_num(x.diagonal(), nan=1), np.triu(seen, 1), np.tril(seen, -1)
    if len(x) < 3 or not (diagonal > 0).all() or (upper | lower.T).sum() < 0.45 * len(x) * (len(x) - 1):
        return
    bounded = not (np.abs(x) > 1.01 * np.sqrt(np.outer(diagonal, diagonal))).any()
    mirrored = np.allclose(x[upper & lower.T], x.T[upper & lower.T], rtol=0.01, atol=0.011)
    if bounded and (mirrored or (diagonal == 1).all()) and (x[seen] % 1).any():
        said = "This is a matrix of correlations or covariances, and not a table of cases. Use "
        raise DataError(
            said, Option("rows", of="Dataset.from_correlation"), " to say how many cases it comes from."
        )


def cases(cells: pd.DataFrame, from_file: bool, rows: int, notes: Notes) -> tuple[pd.DataFrame, float]:
    """And the share of the information in so many cases that the rounded entries keep of each column."""
    if (matrix := _matrix(cells, from_file)) is None:
        raise DataError(
            "This is no matrix of correlations or covariances. It needs a row and a column for each "
            "variable, with numbers in at least one triangle."
        )
    labels, (r, spreads) = matrix.labels, _correlations(matrix)
    if rows <= len(labels):
        fault = f" is {rows:,}, but {len(labels):,} variables need more cases than that. Keep fewer of them."
        raise DataError(Option("rows", bare=True), fault)
    values, vectors = np.linalg.eigh(r)
    if values[0] < _FAULTY:
        worst = [labels[i] for i in np.argsort(-np.abs(vectors[:, 0]))[:3]]
        said = f"No cases can have these correlations: those of {listing(worst)} contradict each other. "
        raise DataError(said, "Check their signs and digits.", columns=worst)
    if values[0] < 1e-8:
        from bnvar._data.correlations import definite  # which loads Numba

        notes.add("The matrix is not positive definite, and a near one that is took its place.")
        r = definite(r)
    order = np.array(sorted(range(len(r)), key=lambda i: sort_key(labels[i])))
    # NumPy never changes the numbers of this generator, so a saved run finds its table again.
    z = np.random.RandomState(0).standard_normal((rows, len(r)))
    z -= z.mean(axis=0)
    own, wanted = np.linalg.cholesky(z.T @ z / (rows - 1)), np.linalg.cholesky(r[np.ix_(order, order)])
    x = (z @ np.linalg.solve(own.T, wanted.T))[:, order.argsort()] * spreads
    x += 0 if matrix.means is None else np.nan_to_num(matrix.means)
    # Rounding adds step² / 12 to the variance of a correlation, and about twice that to a partial one's.
    noise = rows * _step(matrix.entries) ** 2 / 6 / np.nanmean(np.append(matrix.entries.diagonal(), 1)) ** 2
    frame = pd.DataFrame(x, columns=pd.Index(labels, tupleize_cols=False))
    return frame, (1 + noise) ** -0.5 if noise > 0.05 else 1.0


def _step(x: np.ndarray) -> float:
    """Of the entries' last digit. One decimal is taken for a made-up matrix, which is exact."""
    seen = x[~np.isnan(x)]
    digits = next((k for k in range(1, 5) if np.allclose(seen, seen.round(k), rtol=0, atol=1e-9)), 1)
    return 0.0 if digits == 1 else 10.0**-digits


def _correlations(matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """And the standard deviations."""
    x, labels = np.where(np.isnan(matrix.entries), matrix.entries.T, matrix.entries), matrix.labels
    x[np.isinf(x)] = -2  # which is refused below
    variances = x.diagonal().copy()
    if matrix.spreads is not None and not (variances > 1.01).any():  # then any other diagonal is no variance
        variances[:] = 1
    if _step(x) and ((variances >= 0.5) & (variances < 0.99)).all():
        raise DataError(
            "The diagonal may hold reliabilities or variances. For reliabilities, empty those cells or put "
            "them in parentheses. For variances, turn the matrix into correlations."
        )
    variances = np.nan_to_num(variances, nan=1)
    np.fill_diagonal(x, variances)
    r = x / np.sqrt(np.outer(variances, variances).clip(1e-300))
    for wrong, fault, remedy in (
        (np.isnan(r), "is missing", "Fill it in, or remove one of the two."),
        (np.abs(r) > 1.001, "would be a correlation beyond ±1", "Check it, and the diagonal."),
        (np.abs(r - r.T) > 0.011, "differs between the triangles", "If they are two samples', empty one."),
        (np.diag(variances <= 0), "is no variance", "Put 1 on the diagonal, or leave it empty."),
    ):
        for pair in ([labels[u], labels[v]] for u, v in np.argwhere(wrong)):
            raise DataError(Message(f"The entry for {listing(pair)} {fault}. ", remedy), columns=pair)
    spreads = np.sqrt(variances) if matrix.spreads is None else matrix.spreads
    return ((r + r.T) / 2).clip(-1, 1), np.where(spreads > 0, spreads, 1)


def _matrix(cells: pd.DataFrame, from_file: bool) -> Matrix | None:
    """With its rows and columns lined up, and without the means and their like beside or under it."""
    body = _under_header(cells) if from_file else cells
    if min(body.shape) < 2:
        return None
    worded = [j for j, (_, own) in enumerate(body.items()) if own.dtype.kind not in "iuf" and _has_words(own)]
    if worded:  # the names, after any numbers of the rows; and remarks
        numbered = worded[0] == 1 and _numbers(body.iloc[:2, :1]).ravel().tolist() == [1, 2]
        others = [j for j in range(numbered, body.shape[1]) if j not in worded]
        body = body.iloc[:, others].set_axis(body.iloc[:, worded[0]].tolist(), axis=0)
    named = bool(worded) or (not from_file and body.index.dtype.kind not in "iu")
    body = body[[label != "" and not _NOTE.match(str(label)) for label in body.index]]
    x = pd.DataFrame(_numbers(body), body.index, body.columns)
    across = [
        label for label in x.columns if _BESIDE.fullmatch(str(label)) and label not in x.index and named
    ]
    under = x.index[x.shape[1] - len(across) :]
    down = [label for label in under if _BESIDE.fullmatch(str(label)) and label not in x.columns]
    beside = [*x[across].drop(index=down).items(), *x.loc[down].drop(columns=across).iterrows()]
    x = x.drop(index=down, columns=across)
    if not x.size or not x.index.is_unique or not x.columns.is_unique or abs(len(x) - x.shape[1]) > 1:
        return None
    if named and 2 * x.index.isin(x.columns).sum() >= len(x):
        labels = list(dict.fromkeys([*x.columns, *x.index]))
        entries = x.reindex(index=labels, columns=labels).to_numpy(copy=True)
    elif (lacking := len(x) - x.shape[1]) == 0 or (lacking == 1 and named):
        labels = [*map(_without_number, x.index)] if named else x.columns.tolist()
        upper = x.iloc[0].count() > x.iloc[-1].count()
        entries = np.pad(
            x.to_numpy(), [(0, 0), (lacking, 0) if upper else (0, lacking)], constant_values=np.nan
        )
        beside = [(name, own.set_axis(labels[: len(own)])) for name, own in beside]
    else:
        return None
    if len(set(labels)) < len(labels):
        return None
    reliabilities = np.flatnonzero(entries.diagonal() < 0)  # they stood in parentheses
    entries[reliabilities, reliabilities] = np.nan
    means, spreads = (
        next((own.reindex(labels).to_numpy() for name, own in beside if kind.fullmatch(str(name))), None)
        for kind in (_MEAN, _SD)
    )
    return Matrix(labels, entries, means, spreads)


def _under_header(cells: pd.DataFrame) -> pd.DataFrame:
    """The header is the first well filled row, unless that has entries."""
    cells = cells.map(lambda cell: tidy(cell) if isinstance(cell, str) else "" if pd.isna(cell) else cell)
    filled = cells.ne("")
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    counts = cells.ne("").sum(axis=1).to_numpy()
    if not len(cells):
        return cells
    top = int(np.argmax(counts > max(counts.max() / 2, 1)))
    if (_numbers(cells.iloc[[top]]) % 1 > 0).any():
        return cells.set_axis(range(1, cells.shape[1] + 1), axis=1)
    names = cells.iloc[top].tolist()
    if names[-1] == "" and names[0] != "":  # R's write.table puts no name over the row names
        names = ["", *names[:-1]]
    return cells.iloc[top + 1 :].set_axis(names, axis=1)


def _numbers(cells: pd.DataFrame) -> np.ndarray:
    """Stars for significance are left out. A number in parentheses is negative."""
    if all(kind.kind in "iuf" for kind in cells.dtypes):
        return cells.to_numpy(float, na_value=np.nan)
    codes, distinct = pd.factorize(cells.astype(str).to_numpy(object).ravel())
    bare = [re.sub(r"^[(\[](.*)[)\]]$|^[-–] ?(.+)", r"-\1\2", _MARKS.sub("", cell)) for cell in distinct]
    mark = "," if any(re.fullmatch(r"[-−]?0?,\d+", cell) for cell in bare) else "."
    return np.append(numerals.parse(np.array(bare, object), mark), np.nan)[codes].reshape(cells.shape)


def _has_words(column: pd.Series) -> bool:
    """Rather than numbers."""
    cells = [cell for cell in column.iloc[:50] if isinstance(cell, str) and cell]
    words = sum(
        any(map(str.isalpha, cell)) and not numerals.is_number(_MARKS.sub("", cell)) for cell in cells
    )
    return words > max(len(cells) / 2, 1)


def _without_number(label: Hashable) -> Hashable:
    return re.sub(r"^\(?\d+[.)]? +|^\(?\d+[.)](?=\D)", "", label) if isinstance(label, str) else label
