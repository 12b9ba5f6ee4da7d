"""Mixed columns: a regression for each configuration of a continuous node's discrete parents."""

from __future__ import annotations

from bnvar._data.discounts import design_effects
from bnvar._data.table import Columns
from bnvar._kernels.criteria import mixed, mixed_test
from bnvar._kernels.criteria.methods import AIC, BIC, G2, Method
from bnvar._models.base import Kernel, Model
from bnvar._models.sample import Sample


class ConditionalGaussian(Model):
    description = "a Bayesian network with linear Gaussian regressions for its continuous columns"
    kinds, scores, tests = ("mixed",), {"bic": BIC, "aic": AIC}, {"g2": G2}
    continuous_parents = False

    def replacement(self, columns: Columns, continuous_parents: bool) -> tuple[str, str] | None:
        if continuous_parents:
            why = "lets a measurement be a parent of a category, and some must come first here"
        elif columns.design.polychoric:
            why = "takes polychoric correlations beside categories"
        else:
            return None
        return "dg", f"The degenerate Gaussian score is used, as no other {why}."

    def kernel(self, sample: Sample, method: Method) -> Kernel:
        complete = sample._imputed()
        table, rows = complete.table, (complete.rows, complete._weights)
        state = mixed.state_for(method, table.codes, table.scaled, table.columns.levels, sample.order, *rows)
        if method.code != G2:
            return mixed.scan, state
        searching = len(method.critical) > 1 and design_effects(table) is None  # only a search has a level
        return mixed_test.scan, mixed_test.state_for(state, searching=searching)
