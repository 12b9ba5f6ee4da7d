"""A time to an event, and the status that says whether the event ended it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from bnvar._data.column import Column
from bnvar._data.dates import words_of
from bnvar._errors import DataError, Notes, Option, Question, advice, listing

Pairs = Mapping[Hashable, tuple[Any, ...]]
"""By the column of times: that of the status, and then any of its values that mark the event."""

_ENDPOINT = re.compile(r"\b(os|pfs|dfs|rfs|efs|dss|pfi|dfi|relapse|recurrence|progression)\b")
_FOLLOWED = r"(overall )?(survival|surv|follow ?up|fu|event|death)"
_UNIT = r"(time|days|weeks|months|years)"
_TIME = re.compile(
    rf"time( {_UNIT})?|s?time|{_FOLLOWED} ?{_UNIT}( {_UNIT})?|{_UNIT} to (event|death)|survival"
)
_STATUS = re.compile(
    rf"({_FOLLOWED} |vital )?(status|event)|fustat|death|dead|died|deceased|(?P<censor>cens|censor(ed)?|cnsr)"
)
_EVENT = re.compile(r"\b(dead|died|death|deceased|event|failed|relapsed?|recurred|progress\w*|yes|true)\b")
_NO_EVENT = re.compile(r"\b(alive|living|censored|no|none|false|disease ?free)\b")
MOST_STATES = 4


def named_pairs(columns: list[Column]) -> Iterator[tuple[Column, Column]]:
    """The times and statuses whose names say that they belong together."""
    times: dict[str, list[Column]] = {}
    states: dict[str, list[Column]] = {}
    for column in columns:
        if not column.used or not (name := words_of(column.label)):
            continue
        endpoint, rest = "".join(_ENDPOINT.findall(name)), " ".join(_ENDPOINT.sub("", name).split())
        if column.measured and (_TIME.fullmatch(rest) or (endpoint and re.fullmatch(f"{_UNIT}( to)?", rest))):
            times.setdefault(endpoint, []).append(column)
        elif 2 <= len(column.levels) <= MOST_STATES and (_STATUS.fullmatch(rest) or not rest):
            states.setdefault(endpoint, []).append(column)
    for endpoint, (time, *others) in times.items():
        if not others and len(states.get(endpoint, ())) == 1 and np.nanmin(time.values) >= 0:
            yield time, states[endpoint][0]


def recognise(columns: list[Column], notes: Notes) -> Pairs:
    """A status of more than two values may hold competing events, and stays a node until one is named."""
    found = {}
    for time, status in named_pairs([column for column in columns if not column.kind_given]):
        both = f"{time.label!r} and {status.label!r}"
        if len(status.levels) > 2:
            said = f"If {both} are a time to an event and its status, they can be one outcome. "
            notes.add(said, advice("Name them and the event's value in {survival}."))
        elif events := _events(status):
            found[time.label] = (status.label, *events)
            said = f"{both} were taken as a time to an event and its status, and are one node. "
            notes.add(said, advice("To keep them apart, say {survival}.", survival=False))
        elif _names_censoring(status):
            raise _which_event(time, status)
    return found


def choices(columns: list[Column]) -> list[tuple[Hashable, Hashable, Any]]:
    """For a menu: each time and status that may belong together, with each value that could be the event."""
    pairs = list(named_pairs(columns))
    if not pairs:
        times = [c for c in columns if c.measured and re.search(rf"{_UNIT}|duration", words_of(c.label))]
        pairs = [(time, c) for time in times for c in columns if len(c.levels) == 2 and not c.lagged]
    return [(time.label, status.label, level) for time, status in pairs for level in status.levels.tolist()]


def join(columns: list[Column], pairs: Pairs) -> Pairs:
    """Mark the censored times, and set each status aside. Returns the pairs with their events."""
    by_label, found = {column.label: column for column in columns}, {}
    for label, (other, *events) in pairs.items():
        time, status = by_label[label], by_label[other]
        if time.by_request:
            continue
        if not time.measured or not status.coded or np.nanmin(time.values) < 0:
            fault = (
                f" needs times of at least 0 in {label!r}, and a few levels in {other!r}. Check the names."
            )
            raise DataError(Option("survival"), fault, columns=[label, other])
        if not (events := events or _events(status)):
            raise _which_event(time, status)
        names = [(str(level), str(status.declared.labels.get(level, level))) for level in status.levels]
        if unknown := [event for event in events if not any(str(event) in own for own in names)]:
            said = f"{other!r} has no value {listing(unknown)}. Its values are {listing(status.levels)}. "
            raise DataError(said, advice("Name the event's in {survival}."), columns=[other])
        ended = np.array([any(str(event) in own for event in events) for own in names])[status.values.codes]
        time.values = np.where(status.values.codes < 0, np.nan, time.values)
        time.sides = (~ended & ~np.isnan(time.values)).astype(np.int8)
        status.values, status.note, status.by_request = None, f"it says whether {label!r} ended", True
        found[label] = (other, *events)
    return found


def _names_censoring(status: Column) -> bool:
    """Under such a name, 1 is the event in some fields and its absence in others."""
    return bool((found := _STATUS.fullmatch(words_of(status.label))) and found["censor"])


def _events(status: Column) -> list[Any]:
    """The level that marks the event, if that is plain."""
    levels = status.levels.tolist()
    if len(levels) != 2 or _names_censoring(status):
        return []
    words = [words_of(status.declared.labels.get(level, level)) for level in levels]
    if not any(words):
        return levels[1:] if levels in ([0, 1], [1, 2]) else []  # as R's survival reads them
    ended = [bool(_EVENT.search(word)) and not _NO_EVENT.search(word) for word in words]
    return [levels[ended.index(True)]] if sum(ended) == 1 else []


def _which_event(time: Column, status: Column) -> DataError:
    levels = status.levels.tolist()[:MOST_STATES]
    choices = {level: {time.label: (status.label, level)} for level in levels}
    said = (
        f"{status.label!r} is the status of {time.label!r}, but it is unclear which value marks the event. "
    )
    remedy = advice("Name it, as in {survival}.", survival=choices[levels[-1]])
    answers: dict[str, Any] = {f"{level} is the event": {"survival": own} for level, own in choices.items()}
    question = Question.of(f"{said}Which is it?", answers | {"It is no status": {"survival": False}})
    return DataError(said, remedy, columns=[time.label, status.label], question=question)
