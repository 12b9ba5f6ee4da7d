"""Signs that the rows are no independent cases: copies, repeated visits, and series.

Each rule goes by the values, and fires only where the dependence is enough to give false edges.
docs/evidence/simulations.md has their false alarms.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bnvar._data.clusters import indicators
from bnvar._data.column import Column
from bnvar._data.interpreting import IDENTIFIER_NAME
from bnvar._data.ranks import normal_scores
from bnvar._errors import DataError, Question, advice, listing

_PERSON = re.compile(
    r"(.*[-_ .])?(person|subject|subj|patient|participant|respondent|individual|animal|mouse|pid|usubjid)"
    r"([-_ .]?(id|no|nr|number|code))?",
    re.IGNORECASE,
)
_COLUMNS, _ROWS, _LEVELS = 15, 20_000, 4  # examined, at most
_HARM = "are no independent cases, and taken as such they give false edges. "
_INDEPENDENT = {"Each row is an independent case": {"independent": True}}


def copies(columns: list[Column]) -> np.ndarray | None:
    """The rows that are there only because a table, or a part of it, was pasted again."""
    cells = [c.values.codes if c.coded else c.values for c in columns]
    keys = np.zeros(len(cells[0]), np.uint64)
    for one in cells:
        keys = keys * np.uint64(1_000_003) + pd.util.hash_array(one, categorize=False)
        if one.dtype.kind == "f" and len(pd.unique(keys)) == len(keys):
            return None
    kind = pd.factorize(keys)[0]
    sizes, turn = np.bincount(kind), pd.Series(kind).groupby(kind).cumcount().to_numpy()
    if len(sizes) < 20 or len(sizes) == len(kind):
        return None
    if sum(len(pd.unique(one)) > len(sizes) / 2 for one in cells) > 1:  # such rows do not meet by chance
        in_a_block = (turn[1:] > 0) & (turn[:-1] > 0) & (np.diff(kind) == 1)
        return turn > 0 if (sizes[kind] > 1).mean() > 0.75 or in_a_block.mean() > 0.1 else None
    # Coarse rows do. But then not every one comes an even number of times, unless the design made it so.
    times = int(np.gcd.reduce(sizes))
    designed = np.prod([float(len(pd.unique(one))) for one in cells]) == len(sizes) and np.ptp(sizes) == 0
    return turn % times > 0 if times > 1 and not designed else None


def refuse_visits(columns: list[Column], unused: Mapping[Hashable, pd.Series]) -> None:
    """`unused` are the source's columns that were left out by request, which may still name people."""
    candidates = sorted(_identifiers(columns, unused), key=lambda c: (not c[2], -c[1].max()))
    scores = {c.label: _scores(c.values, c) for c in _examined(columns)} if candidates else {}
    for label, person, certain in candidates:
        sizes = np.bincount(person + 1)[1:]
        rows = np.flatnonzero((person >= 0) & (person <= sizes.cumsum().searchsorted(_ROWS)))
        rho = np.sort([_intraclass(x[:, rows], person[rows]) for v, x in scores.items() if v != label])
        if len(rho) < 2:
            continue
        # The design effect of a pair of columns is 1 + (m − 1) ρ_u ρ_v, for m rows to a person.
        others = (sizes**2).sum() / sizes.sum() - 1
        typical = (rho.sum() ** 2 - rho @ rho) / (len(rho) * (len(rho) - 1))
        if others * typical > 0.5 or (certain and others * rho[-1] * rho[-2] > 0.25):
            said = f"Rows with the same {label!r} are alike, and it has {len(sizes):,} different values. "
            harm = f"Rows of one person or unit {_HARM}"
            remedy = advice("If that is so, say {cluster}. ", cluster=label)
            remedy += advice("If not, say {independent}.", independent=True)
            asked = "Are they repeated visits of one person or unit? "
            asked += "Taken as independent cases, those give false edges."
            answers = {f"{label} tells whose row it is": {"cluster": label}, **_INDEPENDENT}
            raise DataError(said, harm, remedy, columns=[label], question=Question.of(said + asked, answers))


def _identifiers(
    columns: list[Column], unused: Mapping[Hashable, pd.Series]
) -> Iterator[tuple[Hashable, np.ndarray, bool]]:
    """Each column that could name people, its values numbered in their order, and whether it must do so."""
    plain = [c for c in columns if not (c.lagged or c.binned or c.scale_item)]
    candidates = {c.label: c.values if c.used else c.identifiers for c in plain}
    for label, values in {**candidates, **unused}.items():
        if values is None or (isinstance(values, pd.Categorical) and len(values.categories) < 8):
            continue
        try:
            if (pd.to_numeric(np.asarray(values[:50]), errors="coerce") % 1 > 0).any():
                continue
            person, distinct = pd.factorize(values, sort=True)
        except TypeError:  # it holds lists, or cells that have no order
            continue
        rows, sizes = len(person), np.bincount(person + 1)[1:]
        if len(sizes) < 8 or sizes[sizes > 1].sum() < 0.6 * rows:
            continue
        if _PERSON.fullmatch(str(label)) or re.search(r"(\b|_)id$|(Id|ID)$", str(label)):
            anyhow = np.random.default_rng(0).permutation(len(sizes))  # so that no trend is taken out
            yield label, np.where(person < 0, -1, anyhow[person]), True
        elif IDENTIFIER_NAME.search(str(label)):
            yield label, person, True
        elif 12 <= len(sizes) <= 0.52 * rows and sizes.max() < max(0.1 * rows, 2 * sizes.mean()):
            # A category with many rows to a level stays a node, and then explains why they are alike.
            category = label not in unused and distinct.dtype.kind not in "iuf" and sizes.mean() > 30
            balanced = np.bincount(sizes).max() > 0.6 * len(sizes)
            if not category:
                yield label, person, balanced and len(sizes) >= 25


def _examined(columns: list[Column]) -> list[Column]:
    used = [c for c in columns if c.used and not c.lagged]
    return used[:: len(used) // (_COLUMNS + 1) + 1]


def _scores(values: Any, column: Column) -> np.ndarray:
    """A row of normal scores, or one for each of the commonest levels. Missing values are NaN."""
    if not column.coded or column.ordinal:
        return normal_scores(values)[None]
    return indicators(values.codes, values.codes < 0, _LEVELS)


def _intraclass(x: np.ndarray, person: np.ndarray) -> float:
    """The intraclass correlation, or 0 if that is slight or within chance.

    Each person is set against the next one only. So a measurement such as age is not taken for an identifier:
    rows of one age are alike, but hardly more than those a year apart.
    """
    seen = ~np.isnan(x[0])
    x, (_, person, sizes) = x[:, seen], np.unique(person[seen], return_inverse=True, return_counts=True)
    rows, people = len(person), len(sizes)
    if not 4 < people < rows or not (total := x.var(axis=1, ddof=1).sum()) > 1e-12:
        return 0.0
    means = np.array([np.bincount(person, one) / sizes for one in x])
    within = ((x - means[:, person]) ** 2).sum() / (rows - people)
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    between = ((np.diff(means) ** 2).sum(axis=0) * weights).mean()
    rho = (between - within) / (2 * weights.mean() * total)
    chance = 3 * np.sqrt(3 / people + 2 / (rows - people)) * within / (2 * weights.mean() * total)
    return float(min(rho, 1)) if rho > max(0.15, chance) else 0.0


def refuse_series(columns: list[Column], regimes: np.ndarray | None) -> None:
    examined, runs = _examined(columns), _runs(columns)
    unplanned = [c for c in examined if not _is_designed(c.values[:_ROWS])]
    scores = {c.label: _scores(c.values[:_ROWS], c) for c in unplanned}
    if regimes is not None:  # rows of one experiment are alike, and often stand together
        for x in scores.values():
            x -= pd.DataFrame(x.T).groupby(regimes[:_ROWS]).transform("mean").to_numpy().T
    memory = {label: _memory(x, runs) for label, x in scores.items()}
    following = [label for label, share in memory.items() if share > 0]
    if len(following) < max(2, len(examined) / 3) and sum(share > 0.55 for share in memory.values()) < 2:
        return
    said = f"In {listing(following, most=4)} each row is much like the one before. "
    remedy = advice("For a series, name the column of times in {time}, ")
    remedy += advice("or say {time} if there is none. ", time=True)
    remedy += advice("For repeated visits, name the column of people in {cluster}. ")
    remedy += advice("If the table was only sorted, say {independent}.", independent=True)
    asked = "Do the rows follow each other in time? Taken as independent cases, a series gives false edges."
    question = Question.of(said + asked, {"They are in order of time": {"time": True}, **_INDEPENDENT})
    raise DataError(said, f"Such rows {_HARM}", remedy, columns=following, question=question)


def _is_designed(values: Any) -> bool:
    """As a factor in the plan of an experiment, whose levels come in stretches of one length."""
    lengths = np.diff(np.flatnonzero(np.diff(pd.factorize(values)[0])))
    return bool(len(lengths) and np.median(lengths) > 1 and np.bincount(lengths).max() > 0.7 * len(lengths))


def _runs(columns: list[Column]) -> np.ndarray:
    """For each row, its group by the discrete columns that the table is sorted by, one within another."""
    keys = [c.values.codes[:_ROWS].astype(int) + 1 for c in columns if c.coded]
    if not keys:
        return np.zeros(_ROWS, int)

    def stretches(groups: np.ndarray) -> np.ndarray:
        return np.append(0, np.diff(groups) != 0).cumsum()

    # A table that was written out from counts has its like rows together, in whatever order.
    rows = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
    if stretches(rows)[-1] < 1.5 * rows.max() < len(rows) / 2:
        return stretches(rows)
    runs = np.zeros(len(rows), int)
    while True:
        within = [runs * (key.max() + 1) + key for key in keys]
        sorting = [one for one in within if runs[-1] < stretches(one)[-1] < len(pd.unique(one))]
        if not sorting:
            return runs
        runs = stretches(sorting[0])


def _memory(x: np.ndarray, runs: np.ndarray) -> float:
    """By what share neighbours differ less than rows five apart, or 0 if that is slight or within chance.

    In a table that is only sorted they differ as much, but for a steady rise, which is taken out.
    """
    seen = ~np.isnan(x[0])
    x, runs = x[:, seen], runs[: len(seen)][seen]
    within = runs[5:] == runs[:-5]
    near, far = (x[:, 5:] - x[:, 4:-1])[:, within], (x[:, 5:] - x[:, :-5])[:, within]
    moved = np.count_nonzero(near.any(axis=0))
    if within.sum() < 30 or moved < 12 or min((near > 0).sum(), (near < 0).sum()) < 0.05 * moved:
        return 0.0
    near, far = (((one - np.median(one, axis=1, keepdims=True)) ** 2).sum(axis=0) for one in (near, far))
    closer = np.sign(far - near)[far != near]  # a few leaps between unnamed groups hardly move this
    share = 1 - near.sum() / max(far.sum(), 1e-300)
    clear = len(closer) and closer.mean() > max(0.17, 1.5 / np.sqrt(len(closer)))
    return float(share) if clear and share > max(0.25, 3.5 / np.sqrt(within.sum())) else 0.0
