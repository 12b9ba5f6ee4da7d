"""The comparisons that the exercises' checks are made of."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from numbers import Real

import numpy as np

_Judge = Callable[..., str | None]
BLANK = "There is no answer yet. Replace the ... with yours and run that cell, then this one."


class Incorrect(AssertionError):
    """An exercise's answer is blank or wrong. The message is a hint, and never holds the right answer."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback, whose source lines would give the answer away."""
        return [str(self)]


def is_blank(answer: object) -> bool:
    return answer is ... or answer is None


# Each comparison returns a hint, or None for a right answer. `slips` are the answers that common
# mistakes lead to, each with the hint that addresses it.


def number(answer: object, right: float, hint: str, slips: Iterable[tuple[float, str]] = ()) -> str | None:
    """Right to three significant figures, so that an answer worked out on paper passes."""
    if isinstance(answer, str):
        return "The answer should be a number, without quotes."
    if not isinstance(answer, Real) or isinstance(answer, bool):
        return f"The answer should be one number, and this is of the type {type(answer).__name__}."
    for value, response in [(right, None), *slips]:
        if math.isclose(float(answer), value, rel_tol=5e-3, abs_tol=1e-9):
            return response
    if float(answer) in [float(f"{right:.{figures}g}") for figures in (1, 2)]:
        return "That is rounded too far. Give three significant figures."
    if 0 < right < 1 and math.isclose(float(answer), 100 * right, rel_tol=5e-3):
        return "Give the number itself, not a percentage."
    return hint


def option(answer: object, right: str, slips: Mapping[str, str], otherwise: str) -> str | None:
    chosen = str(answer).strip(" .()*").lower()
    return None if chosen == right else slips.get(chosen, otherwise)


def edge(answer: object, falls: Mapping[tuple[object, object], float], least: float) -> str | None:
    """Any pair whose fall in probability exceeds `least`, either way round and in any kind of container."""
    ends = np.ravel(np.array(list(answer) if isinstance(answer, Set) else answer, dtype=object))
    if len(ends) != 2:
        return 'The answer should be a pair of node names, such as ("one", "other").'
    named = {frozenset(map(str, pair)): fall for pair, fall in falls.items()}
    if unknown := [end for end in map(str, ends) if not any(end in pair for pair in named)]:
        return f"No node is called {unknown[0]!r}. Check the spelling against the table's columns."
    if (fall := named.get(frozenset(map(str, ends)))) is None:
        return "An edge joins two different nodes."
    if fall > least:
        return None
    if fall < 0:
        return "That edge's probability differs the other way. Mind the sign of the difference."
    return f"That edge's probabilities differ by {fall:.3f} only. Sort edge_differences by the difference."


def function(*trials: tuple[object, ...]) -> Callable[[_Judge], _Judge]:
    """For an answer that is a function. The judge gets what it returns on a trial, and then the arguments."""
    return lambda judge: partial(_try, judge, trials)


def _try(judge: _Judge, trials: Iterable[tuple[object, ...]], answer: object) -> str | None:
    if not callable(answer):
        return "The answer should be the function itself."
    for trial in trials:
        arguments = [np.array(one) if isinstance(one, list) else one for one in trial]
        try:
            returned = answer(*arguments)
        except NotImplementedError:  # nbgrader's way of leaving a blank
            return BLANK
        except Exception as error:
            return f"Your function raised {type(error).__name__}: {error}"
        if returned is None:
            return "Your function returns nothing. Put `return` before the value that it works out."
        if hint := BLANK if is_blank(returned) else judge(returned, *arguments):
            return hint
    return None
