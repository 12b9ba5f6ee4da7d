"""Which marks to draw, from how often they are wrong where the truth is known."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

CLAIMS = ("arrowhead", "cause", "hidden cause")
_SUPPORTS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 0.98)
# A surrogate takes the directions of its own network for true. On mixed tables that hides more errors.
_LEAST = {"continuous": 0.5, "discrete": 0.5, "mixed": 0.75}
FEW_WRONG, MOST_WRONG = 0.05, 0.15


class Rule(NamedTuple):
    """A claim is made if its support among the graphs with the edge is at least this. Above 1, none is."""

    support: float
    wrong: int  # of the claims that this rule made on the surrogate tables
    made: int


def calibrated(support: np.ndarray, wrong: np.ndarray, kind: str) -> Rule:
    """The most lenient rule under which few of the surrogates' claims were wrong. Failing that, the
    strictest, unless too many were wrong even then."""
    for least in _SUPPORTS[_SUPPORTS.index(_LEAST[kind]) :]:
        made = support >= least - 1e-9
        rule = Rule(least, int(wrong[made].sum()), int(made.sum()))
        if rule.made and rule.wrong <= FEW_WRONG * rule.made:
            return rule
    return rule if rule.wrong <= MOST_WRONG * rule.made else rule._replace(support=2.0)
