"""The exceptions and warnings that bnvar raises."""

from __future__ import annotations

import string
import sys
import warnings
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Self


class Option(NamedTuple):
    """An option that a message names. Python spells it as a keyword, and a view as the control that sets it.

    >>> print(Option("drop", of="Dataset"), Option("missing", "level"), Option("max_parents", bare=True))
    Dataset(drop=) missing='level' max_parents
    """

    name: str
    value: Any = ...
    of: str = ""  # the call that takes it, where the sentence does not say
    bare: bool = False

    def __str__(self) -> str:
        keyword = self.name if self.bare else f"{self.name}={'' if self.value is ... else repr(self.value)}"
        return f"{self.of}({keyword})" if self.of else keyword


class Message(str):
    """Text that keeps the options that it names as data, among its `parts`.

    >>> note = Message("Leave it out with ", Option("drop"), ".")
    >>> note, note.parts[1].name
    ('Leave it out with drop=.', 'drop')

    `Message(...)`, `+` and pickling keep the parts. An f-string or `join` gives plain text.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(one for part in parts for one in getattr(part, "parts", [part]) if one)
        return message

    def __add__(self, later: str) -> Message:
        return Message(self, later)

    def __radd__(self, earlier: str) -> Message:
        return Message(earlier, self)


def advice(template: str, /, **values: Any) -> Message:
    """Fixed text in which each `{name}` is that option, with its value if one is given.

    A label may hold braces, so text from a table is joined to the result, and never put in the template.

    >>> note = "'{a}' is empty. " + advice("Use {drop} or {missing}.", missing="level")
    >>> note, note.parts[-2].value
    ("'{a}' is empty. Use drop= or missing='level'.", 'level')
    """
    parts: list[str | Option] = []
    for text, name, _, _ in string.Formatter().parse(template):
        parts += [text, Option(name, values.get(name, ...))] if name else [text]
    return Message(*parts)


class Answer(NamedTuple):
    """One way to read a table: a few words for a button, and the options of `Dataset` to set."""

    words: str
    options: dict[str, Any]


class Question(NamedTuple):
    """What only the table's owner can settle, in words that name no option."""

    text: str
    answers: tuple[Answer, ...]

    @classmethod
    def of(cls, text: str, answers: dict[str, Any]) -> Question:
        """From the options of each answer, by its words."""
        return cls(text, tuple(Answer(words, options) for words, options in answers.items()))


class DataError(ValueError):
    """A table that cannot be used as it is. `columns` are those at fault; `source` names the file.

    Where the table can be read in more than one way, `question` has the ways.
    """

    def __init__(
        self,
        *message: str | Option,
        columns: Iterable[Hashable] = (),
        source: str | None = None,
        question: Question | None = None,
    ) -> None:
        super().__init__(Message(*message))
        self.columns = tuple(columns)
        self.source = source
        self.question = question


class Quoting(Message):
    """A note that quotes cells or row labels. Results are shared, so they keep only its `summary`.

    >>> note = Quoting("A footnote was left out.", "It stood in row 61.")
    >>> note, shareable(note)
    ('A footnote was left out. It stood in row 61.', 'A footnote was left out.')
    """

    summary: Message

    def __new__(cls, summary: str, quotation: str = "") -> Self:
        note = super().__new__(cls, summary, " " if quotation else "", quotation)
        note.summary = Message(summary)
        return note


class Notes(list[Message]):
    """The warnings that are gathered while a table is read."""

    def add(self, *parts: str | Option, quoting: str = "") -> None:
        """Any cell or row label belongs in `quoting`, which saved files leave out."""
        self.append(Quoting(Message(*parts), quoting) if quoting else Message(*parts))


def names_option(error: BaseException | None, name: str) -> bool:
    parts = getattr(error.args[0], "parts", ()) if error and error.args else ()
    return any(isinstance(part, Option) and part.name == name for part in parts)


def shareable(note: str) -> str:
    return note.summary if isinstance(note, Quoting) else note


class DataWarning(UserWarning):
    """Something about the table, or the way it is resampled, that changes how a result should be read."""


class FileError(ValueError):
    """A file that is no `.bnvar` file, is damaged, or comes from a newer release."""


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Warn at the caller's own line, however deep in the package we are."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").partition(".")[0] == "bnvar":
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Labels as they stand in a message.

    >>> listing(["a", 2, "c", "d"], most=2)
    "'a', 2 and 2 more"
    """
    shown = [repr(item) for item in items]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    return joined(shown)


def joined(words: list[str]) -> str:
    """As a list stands in a sentence.

    >>> joined(["lags", "ranks", "clusters"]), joined(["lags"]), joined([])
    ('lags, ranks and clusters', 'lags', '')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
