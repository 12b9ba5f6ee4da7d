"""Scores and tests asked for one at a time, by label, from Python."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from bnvar._checks import choice, number
from bnvar._data.collinearity import refuse_compositions
from bnvar._display import Report, figure, p_text
from bnvar._errors import DataError, Option, listing
from bnvar._kernels.contract import NOBODY, Criterion, scan
from bnvar._models.choosing import model_for, offered, require_suitable
from bnvar._models.sample import Sample


@dataclass(frozen=True)
class CITest(Report):
    """A test of conditional independence. `df` is its degrees of freedom."""

    test: str
    statistic: float
    df: float
    pvalue: float

    def _report(self) -> tuple[str, None, Iterable[str]]:
        df = f"{round(self.df, 1):,.10g}"
        detail = f"The statistic of {self.test} is {figure(self.statistic)}, on {df} degrees of freedom."
        return f"Test of conditional independence: {p_text(self.pvalue)}", None, [detail]


class Queries:
    """Sets up each criterion once for a sample, however often it is asked."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._columns = sample, sample.table.columns
        sample._exact = True
        refuse_compositions(self._columns.design.compositions)
        self._index = {self._columns.labels[column]: i for i, column in enumerate(sample.order)}
        self._ready: dict[Any, Any] = {}

    def numbers(self, labels: Iterable[Hashable], where: str) -> list[int]:
        if unknown := [label for label in labels if label not in self._index]:
            known = listing(self._columns.labels, most=12)
            raise ValueError(f"{where} names {listing(unknown)}, but the table's columns are {known}.")
        return [self._index[label] for label in labels]

    def local_score(
        self, node: Hashable, parents: Any, score: str, prior_size: float, penalty: float
    ) -> float:
        v, *given = family = self.numbers([node, *_listed(parents)], "local_score")
        if len(set(family)) < len(family):
            raise ValueError(f"{node!r} and its parents {parents!r} must all be different columns.")
        if self._sample.table.regimes is not None:
            part = self._sample._where_free([self._sample.order[v]])
            return Queries(part).local_score(node, parents, score, prior_size, penalty) if part else 0.0
        if (key := (score, prior_size, penalty)) not in self._ready:
            require_suitable("score", choice("score", score, offered("score")), self._columns)
            prior = number("prior_size", prior_size, strict=True)
            penalty = number("penalty", penalty, strict=True)
            model = model_for(self._columns, score)
            self._ready[key] = model.criterion_in_units(self._sample, score, prior, penalty)
        criterion, units = self._ready[key]
        return float(evaluate(criterion, v, given)[0] - units[v])

    def ci_test(
        self, x: Hashable, y: Hashable, given: Any, test: str | None, *, alone: bool = False
    ) -> CITest:
        """With `alone`, no other test will follow, so only these columns are made ready."""
        names = [x, y, *_listed(given)]
        chosen = self.numbers(names, "ci_test")
        if len(set(chosen)) < len(chosen):
            raise ValueError(f"x, y and given must all be different columns, not {listing(names)}.")
        if self._sample.table.regimes is not None:
            said = "A test of independence cannot take ", Option("interventions", of="Dataset")
            raise DataError(*said, ". Give it the rows of one experiment, or those in which nothing was set.")
        kinds = set(self._columns.continuous[self._sample.order[chosen]].tolist())
        mixed = self._columns.kind == "mixed"
        alone &= not self._sample.table.has_missing  # the other columns tell of the missing cells
        if not alone and not (mixed and len(kinds) == 1):
            return self._test(chosen, test)
        source = self._sample._imputed()
        few = dataclasses.replace(source, table=source.table.arranged(names), order=np.arange(len(names)))
        likelihood_ratio = test == "g2" and mixed and kinds == {True}
        found = Queries(few)._test(few.order.tolist(), None if likelihood_ratio else test)
        if likelihood_ratio and found.df > 0:
            statistic = few._size * float(np.log1p(found.statistic**2 / found.df))
            return CITest("g2", statistic, 1.0, float(special.chdtrc(1, statistic)))
        return found

    def _test(self, chosen: list[int], test: str | None) -> CITest:
        model = model_for(self._columns)
        name = next(iter(model.tests)) if test is None else choice("test", test, offered("test"))
        if name not in self._ready:
            require_suitable("test", name, self._columns)
            self._ready[name] = model.criterion(self._sample, name)
        _, statistic, df = evaluate(self._ready[name], chosen[0], chosen[2:], chosen[1]).tolist()
        if df <= 0:
            return CITest(name, statistic, 0.0, 1.0)
        return CITest(name, statistic, df, float(model.pvalue(name, statistic, df)))


def evaluate(criterion: Criterion, x: int, given: list[int], y: int = NOBODY) -> np.ndarray:
    out = np.zeros((1, 3))
    scan(criterion, x, np.array(given, np.int64), len(given), np.array([y], np.int64), 1, out)
    return out[0]


def _listed(labels: Any) -> list[Hashable]:
    return [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else list(labels)
