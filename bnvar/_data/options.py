"""How a table is to be read: the arguments of `Dataset`, and what is recognised in it beyond them.

A new option is a parameter of `Dataset` and a field of `Options`, from which it is saved and read back. One
that gives a single column a role, and so makes it no node, is also an entry in `_ROLES`.
"""

from __future__ import annotations

import codecs
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import choice, whole
from bnvar._errors import DataError, Message, Option, advice, listing

_ROLES = {  # each with its note in a summary
    "cluster": "it names the clusters",
    "time": "it orders the rows",
    "frequencies": "it counts each row's cases",
    "weights": "it holds the sampling weights",
    "interventions": "it says which columns were set",
}
_WITH_A_MATRIX = {"rows", "drop", "adjust", "sheet", "encoding", "continuous"}
_OF_A_MATRIX: dict[str, Any] = {"ordinal": False, "missing_codes": (), "independent": True, "survival": False}


@dataclass
class Recognised:
    """A saved run holds this, so that its table is read as it was, whatever a later release would see."""

    missing_codes: dict[Hashable, Sequence[Any]] = field(default_factory=dict)
    ordinal: Sequence[Hashable] = ()  # items of scales, and measurements that need their ranks
    absurd: Sequence[Hashable] = ()  # the columns whose extreme outliers count as missing
    copies: bool = False  # some rows were pasted again
    polychoric: bool = False
    dummies: Mapping[Hashable, Sequence[str]] = field(default_factory=dict)  # of each variable
    censored: Sequence[Hashable] = ()  # these have cells such as <0.4
    cycles: Sequence[tuple[str, int]] = ()  # each with the number of its harmonics


@dataclass(kw_only=True)
class Options:
    """Checked as far as they can be without the table."""

    discrete: Any = ()
    continuous: Any = ()
    drop: Any = ()
    bins: int | Mapping[Hashable, int] | None = None
    missing: str = "keep"
    sheet: str | int | None = None
    decimal: str | None = None
    encoding: str | None = None
    ordinal: Any = None
    ordinal_as: str | None = None
    missing_codes: Any = None
    transpose: bool = False
    cluster: Hashable = None
    time: Hashable = None
    lags: int | None = None
    adjust: Any = ()
    independent: bool = False
    frequencies: Hashable = None
    weights: Hashable = None
    interventions: Hashable = None
    counts: Any = None
    survival: Any = None
    cycles: bool = True
    rows: int | None = None  # behind a matrix of correlations

    def __post_init__(self) -> None:
        for name in ("discrete", "continuous", "drop", "adjust"):
            setattr(self, name, _several(getattr(self, name)))
        for name in ("ordinal", "counts"):
            if (value := getattr(self, name)) is not None:
                setattr(self, name, bool(value) if isinstance(value, bool | np.bool_) else _several(value))
        if self.survival is not None and self.survival is not False:
            self.survival = _pairs(self.survival)
        if isinstance(codes := self.missing_codes, Mapping):
            self.missing_codes = {label: _several(some) for label, some in codes.items()}
        elif codes is not None:
            self.missing_codes = _several(codes)
        choice("missing", self.missing, ("keep", "drop", "level", "error"))
        if self.ordinal_as is not None:
            choice("ordinal_as", self.ordinal_as, ("ranks", "polychoric"))
        if self.decimal is not None:
            choice("decimal", self.decimal, ".,")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, TypeError):
                examples = '"utf-8", "cp1252" or "utf-16"'
                raise _invalid("encoding", f"name one, such as {examples}", self.encoding) from None
        for name in _ROLES:
            if not isinstance(getattr(self, name), Hashable):
                raise _invalid(name, "be the label of one column", getattr(self, name))
        if self.lags is not None:
            self.lags = whole("lags", self.lags, most=_limits.COLUMNS)
            if self.time is None:
                fault = "{lags} needs the order of the rows. Name the column of times in {time}."
                raise ValueError(advice(fault))
        if self.time is False:
            self.time = None
        for name in ("independent", "cycles"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise _invalid(name, "be True or False", getattr(self, name))
        for (one, label), (other, same) in combinations(self._role_columns.items(), 2):
            if label == same:
                both = " cannot be both ", Option(one), " and ", Option(other)
                raise ValueError(Message(repr(label), *both, ". Give each its own column."))
        for other in ("weights", "time") if "frequencies" in self._role_columns else ():
            if getattr(self, other) is not None and getattr(self, other) is not False:
                fault = " do not go together. Give each case a row of its own."
                raise ValueError(Message(Option("frequencies"), " and ", Option(other), fault))
        if self.rows is not None:
            self.rows = whole("rows", self.rows, least=4, most=_limits.ROWS)
            for name, value in self.given().items():
                if name not in _WITH_A_MATRIX and _OF_A_MATRIX.get(name, ...) != value:
                    raise ValueError(
                        Message(Option(name), " needs cases, which a matrix lacks. Leave it out.")
                    )
            vars(self).update(_OF_A_MATRIX)
        if self.adjust and self.ordinal_as == "polychoric":
            fault = "{adjust} leaves residuals, which have no levels for polychoric correlations to count. "
            raise ValueError(advice(fault + "Use {ordinal_as}.", ordinal_as="ranks"))

    def given(self) -> dict[str, Any]:
        """The arguments of `Dataset` that differ from their defaults."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}

    def joined(self, later: Options) -> Options:
        """These, with the later ones added. A column's later kind overrules its earlier one."""
        given, moved = later.given(), {*later.discrete, *later.continuous, *later.named}
        for name in ("discrete", "continuous", "ordinal"):
            own, new = getattr(self, name), given.get(name, ())
            if isinstance(own, tuple) and isinstance(new, tuple):
                given[name] = (*(label for label in own if label not in moved), *new)
        for name in ("drop", "adjust"):
            given[name] = tuple(dict.fromkeys([*getattr(self, name), *getattr(later, name)]))
        for name in given.keys() & {"bins", "missing_codes"}:
            if isinstance(own := getattr(self, name), Mapping) and isinstance(given[name], Mapping):
                given[name] = {**own, **given[name]}
            elif isinstance(own, tuple) and isinstance(given[name], tuple) and given[name]:
                given[name] = tuple(dict.fromkeys([*own, *given[name]]))
        return replace(self, **given)

    def completing(self, answer: dict[str, Any], labels: list[Hashable]) -> dict[str, Any]:
        """The options of an answer to a question, with what these have under the same names."""
        whole = dict(answer)
        if isinstance(codes := answer.get("missing_codes"), dict):
            known = {v: list(own) for v in labels if (own := self.codes_of(v)) or not self.seeks_codes(v)}
            whole["missing_codes"] = known | {v: [*known.get(v, []), *some] for v, some in codes.items()}
        for name in answer.keys() & {"discrete", "continuous", "drop"}:
            whole[name] = [*getattr(self, name), *answer[name]]
        return whole

    @property
    def clock(self) -> Hashable:
        """The column of times, if there is one."""
        return None if self.time is True else self.time

    @property
    def depth(self) -> int:
        """How many lags."""
        return 0 if self.time is None else self.lags or 1

    @cached_property
    def _role_columns(self) -> dict[str, Hashable]:
        """By the option that names each."""
        labels = {option: getattr(self, option) for option in _ROLES} | {"time": self.clock}
        return {option: label for option, label in labels.items() if label is not None and label is not False}

    def has(self, role: str) -> bool:
        return role in self._role_columns

    @cached_property
    def roles(self) -> dict[Hashable, str]:
        """What each column is that is used, but is no node."""
        covariates = dict.fromkeys(self.adjust, "a covariate, taken out of the others")
        return covariates | {label: _ROLES[option] for option, label in self._role_columns.items()}

    @cached_property
    def named(self) -> set[Hashable]:
        """Columns that the user wants, even if they look like identifiers or dates."""
        return {*self.adjust, *(self.ordinal if isinstance(self.ordinal, tuple) else ())}

    @property
    def counted(self) -> tuple[Hashable, ...]:
        return self.counts if isinstance(self.counts, tuple) else ()

    @property
    def mentioned(self) -> set[Hashable]:
        """The columns that are named to be read in some way."""
        kinds = *self.discrete, *self.continuous, *self.drop
        return {*kinds, *self.named, *self.roles, *self.counted, *self._outcomes}

    @property
    def _outcomes(self) -> list[Hashable]:
        return [label for time, (status, *_) in (self.survival or {}).items() for label in (time, status)]

    def codes_of(self, label: Hashable) -> tuple[Any, ...]:
        if isinstance(self.missing_codes, dict):
            return self.missing_codes.get(label, ())
        return () if label in self._role_columns.values() else self.missing_codes or ()

    def seeks_codes(self, label: Hashable) -> bool:
        """Whether the column may hold codes for no answer besides those that were named."""
        codes = self.missing_codes
        return label not in codes if isinstance(codes, dict) else codes != ()

    def requests(self, labels: list[Hashable], cases: Iterable[Hashable] = ()) -> dict[Hashable, str]:
        """What each named column is to be: "discrete", "continuous" or "drop". `cases` can be dropped too."""
        named = {
            "ordinal": self.ordinal if isinstance(self.ordinal, tuple) else (),
            "adjust": self.adjust,
            "counts": self.counted,
            "survival": self._outcomes,
            "missing_codes": self.missing_codes if isinstance(self.missing_codes, dict) else (),
            **{option: [label] for option, label in self._role_columns.items()},
        }
        asked: dict[Hashable, str] = {}
        for option in ("discrete", "continuous", "drop"):
            named[option] = [v for v in getattr(self, option) if v in labels or v not in cases]
            asked |= dict.fromkeys(named[option], option)
        require_columns(named, labels)
        for kind in ("ordinal", "continuous"):
            if both := [label for label in named[kind] if label in self.discrete]:
                cause = f"{listing(both)} cannot be both discrete and {kind}. "
                raise DataError(cause, "Choose one.", columns=both)
        if twice := [v for v, count in Counter(labels).items() if count > 1 and asked.get(v) != "drop"]:
            cause = f"More than one column is named {listing(twice)}. "
            raise DataError(cause, "Give each its own name.", columns=twice)
        for i, label in enumerate(labels, 1):  # NaN is not equal to itself, so its node could never be found
            parts = label if isinstance(label, tuple) else (label,)
            if asked.get(label) != "drop" and any(v is not None and pd.isna(v) is True for v in parts):
                raise DataError(f"Column {i} is named {label!r}, which is a missing value. Give it a name.")
        return asked

    def cuts(self, label: Hashable) -> bool:
        return label in self.bins if isinstance(self.bins, Mapping) else self.bins is not None

    def bins_by_column(self, labels: list[Hashable]) -> dict[Hashable, int]:
        if self.bins is None:
            return {}
        counts = dict(self.bins) if isinstance(self.bins, Mapping) else dict.fromkeys(labels, self.bins)
        require_columns({"bins": counts}, labels)
        return {label: whole("bins", count, least=2, most=_limits.LEVELS) for label, count in counts.items()}


def require_columns(named: Mapping[str, Iterable[Hashable]], labels: list[Hashable]) -> None:
    """`named` has the labels that each option names."""
    for option, some in named.items():
        if unknown := [label for label in some if label not in labels]:
            cause = f" names {listing(unknown)}, but the table's columns are {listing(labels, most=12)}."
            raise DataError(Option(option, bare=True), cause, columns=unknown)


def _invalid(option: str, requirement: str, value: object) -> ValueError:
    return ValueError(Message(Option(option, bare=True), f" must {requirement}, not {value!r}."))


def _pairs(given: Any) -> dict[Hashable, tuple[Any, ...]]:
    """`survival`, by the column of times: that of the status, and any values that mark the event."""
    if isinstance(given, tuple | list) and len(given) > 1:
        given = {given[0]: given[1:]}
    if not isinstance(given, Mapping) or not all(map(_several, given.values())):
        raise _invalid("survival", 'name a time and its status, as ("time", "status") does', given)
    return {time: _several(own) for time, own in given.items()}


def _several(given: Any) -> tuple[Any, ...]:
    """A lone value stands for a list of one."""
    return (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)
