"""Which arrowheads to draw, from how often they are wrong where the truth is known."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

WRONG_ONE_IN, AT_WORST = 20, "2 in 5"
"""How often the rule below errs, on all the networks of docs/evidence/simulations.md and on the worst."""
_AGREEMENTS = (0.9, 0.95, 0.99)
_MOST_WRONG = 0.1


class Arrowheads(NamedTuple):
    """An edge gets one if at least `agreement` of its graphs direct it alike. Above 1, none does."""

    agreement: float
    wrong: int  # of those that this rule drew on the simulated tables
    drawn: int


def agreement_of(direction: np.ndarray) -> np.ndarray:
    return np.maximum(direction, 1 - direction).round(9)


def supported(agreement: np.ndarray, wrong: np.ndarray) -> Arrowheads:
    """The most lenient rule under which few enough of the simulated arrowheads were wrong."""
    for least in _AGREEMENTS:
        drawn = agreement >= least
        if drawn.any() and wrong[drawn].mean() <= _MOST_WRONG:
            return Arrowheads(least, int(wrong[drawn].sum()), int(drawn.sum()))
    return Arrowheads(2.0, 0, 0)
