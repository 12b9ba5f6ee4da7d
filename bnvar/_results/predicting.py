"""Asking a result's network, and simulating from it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import replicate_count, seed_or_drawn, whole
from bnvar._data.discounts import information_kept
from bnvar._data.table import Table
from bnvar._edges.contents import Contents
from bnvar._models.query import Query
from bnvar._networks.scales import as_answers
from bnvar._results.reported import Result, fitted, learner_of, required_table
from bnvar._weights.spread import FEWEST_RESAMPLES, bootstrapped, interval, widened


def query(
    self: Result,
    target: Hashable,
    evidence: Mapping[Hashable, Any] | None = None,
    *,
    residuals: bool = False,
    data: Any = None,
    resamples: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """What the target is expected to be in cases with this evidence, averaged over the replicates.

    Each replicate's network is fitted on a bootstrap resample and asked. So the 95% interval carries the
    doubt about both the structure and the parameters. The evidence is observed, not set: the answer is
    no effect of an intervention, which `Assessment.effect` gives.

    Parameters
    ----------
    target : label
    evidence : dict, optional
        A level or a number for each node that is known.
    residuals : bool
        For a table read with `adjust=`: says that the evidence is given, and the answer wanted, as
        residuals. Such a table has no other query.
    data, progress
        As in `weights`.
    resamples : int, optional
        How many times a replicate is asked, each in turn. By default all are, and at least 200 times.

    Returns
    -------
    DataFrame
        For a target with levels, a row for each: `probability`, `lower`, `upper`. For a continuous
        one, a single row: `mean`, `lower`, `upper`, and `sd`, the spread of such cases about the mean.

    Examples
    --------
    >>> import bnvar
    >>> ensemble = bnvar.bootstrap(bnvar.examples.sample("asia", rows=1000, seed=0), seed=0)
    >>> ensemble.query("bronc", {"smoke": "yes"}, resamples=40).probability.round(1).to_dict()
    {'no': 0.4, 'yes': 0.6}
    """
    table, learned = table_to_fit(self._contents, data), self._contents.graphs
    wanted = max(len(learned), 200) if resamples is None else resamples
    total = replicate_count(wanted, "resamples", FEWEST_RESAMPLES)
    asked = Query.of(table, target, {} if evidence is None else evidence)
    if not residuals and not table.columns.design.residuals.isdisjoint([target, *(evidence or ())]):
        raise ValueError(
            "With adjust=, each column is a residual: how far a case lies from what its covariates "
            "predict. So is an ordinal column once a cycle is taken out. If the evidence and the answer are "
            "meant so, pass residuals=True. To ask in the table's own values, learn with the covariates as "
            "nodes."
        )
    model = learner_of(self._contents)._model(table.columns)
    drawn = bootstrapped(table, total, self._contents.seed or 0, "Query", progress)
    tables = (r.table.take(r.rows) for r in (one._imputed(model) for one in drawn))
    answers = np.array([asked.answer(model, one, learned[b % len(learned)]) for b, one in enumerate(tables)])
    kept = information_kept(table)[[asked.target, *asked.evidence]].min()
    mean, (lower, upper) = answers.mean(axis=0), interval(widened(answers, kept))
    if asked.levels is not None:
        found = {"probability": mean, "lower": lower.clip(0), "upper": upper.clip(max=1)}
        return pd.DataFrame(found, asked.levels.rename(target))
    found = {"mean": mean[0], "lower": lower[0], "upper": upper[0], "sd": mean[1]}
    return pd.DataFrame(found, pd.Index([target], tupleize_cols=False))


def simulate(
    self: Result, rows: int, threshold: float | None = None, *, data: Any = None, seed: int | None = None
) -> pd.DataFrame:
    """New, independent rows from the network, fitted on the table by maximum likelihood.

    Parameters
    ----------
    rows : int
    threshold, data
        As in `weights`.
    seed : int, optional

    Returns
    -------
    DataFrame
    """
    table = table_to_fit(self._contents, data)
    if table.columns.design.past:
        raise ValueError("The rows of a series depend on each other, and simulate draws independent ones.")
    size = whole("rows", rows, most=min(_limits.ROWS, _limits.CELLS // len(table.columns)))
    dag = (
        learner_of(self._contents)
        ._model(table.columns)
        .oriented(table, self._network(threshold, table).graph())
    )
    return as_answers(fitted(self._contents, table, dag).sample(size, seed_or_drawn(seed)), table)


def table_to_fit(contents: Contents, data: Any) -> Table:
    if learner_of(contents)._given == "nothing":
        raise ValueError(
            "A correlation network does not say what is independent given what, so no model follows from "
            'it. Learn with another learner, such as "hc" or "glasso".'
        )
    return required_table(contents, data)
