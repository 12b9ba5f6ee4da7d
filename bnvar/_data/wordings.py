"""The order of answers that a survey tool saves as words."""

from __future__ import annotations

from collections.abc import Sequence

_SCALES = [
    "strongly disagree|disagree strongly|completely disagree, disagree, moderately disagree, "
    "somewhat disagree, slightly disagree, neutral|neither agree nor disagree|neither|undecided, "
    "slightly agree, somewhat agree, moderately agree, agree, strongly agree|agree strongly|completely agree",
    "extremely dissatisfied, very dissatisfied, dissatisfied, somewhat dissatisfied, "
    "neutral|neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied, "
    "extremely satisfied",
    "extremely unlikely, very unlikely, unlikely, somewhat unlikely, neutral|neither likely nor unlikely, "
    "somewhat likely, likely, very likely, extremely likely",
    "never, almost never, rarely|seldom, occasionally, sometimes, about half the time, fairly often, "
    "often|frequently, very often, usually|most of the time, almost always, always",
    "not at all, a little|a little bit|slightly, somewhat, moderately, quite a bit|a lot, very|very much, "
    "extremely",
    "not at all, several days, more than half the days, nearly every day",
]
_PLACES = [
    {words: place for place, step in enumerate(scale.split(", ")) for words in step.split("|")}
    for scale in _SCALES
]


def in_order(levels: Sequence[object]) -> list[object] | None:
    """If they are three or more steps of a customary scale.

    >>> in_order(["Often", "Never", "Sometimes"]), in_order(["red", "green", "blue"])
    (['Never', 'Sometimes', 'Often'], None)
    """
    words = [str(level).casefold() for level in levels[:12]]
    for places in _PLACES:
        if 3 <= len(levels) == len({places[one] for one in words if one in places}):
            return sorted(levels, key=lambda level: places[str(level).casefold()])
    return None
