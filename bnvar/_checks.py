"""Checks of plain arguments. Each error names the value and what is allowed."""

from __future__ import annotations

import math
import secrets
from collections.abc import Iterable
from numbers import Integral, Real

from bnvar import _limits
from bnvar._errors import Message, Option, listing


def whole(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool):
        checked = int(value)
        if checked >= least and (most is None or checked <= most):
            return checked
    allowed = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise _refusal(name, f"a whole number {allowed}", value)


def number(
    name: str, value: object, *, least: float = 0, most: float = math.inf, strict: bool = False
) -> float:
    """A finite number in the range; `strict` leaves out its ends."""
    if isinstance(value, Real) and not isinstance(value, bool):
        checked = float(value)
        if math.isfinite(checked) and (least < checked < most if strict else least <= checked <= most):
            return checked
    if most == math.inf:
        allowed = f"above {least:g}" if strict else f"of at least {least:g}"
    else:
        allowed = f"strictly between {least:g} and {most:g}" if strict else f"from {least:g} to {most:g}"
    raise _refusal(name, f"a number {allowed}", value)


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise _refusal(name, "True or False", value)
    return bool(value)


def choice(name: str, value: object, allowed: Iterable[str]) -> str:
    allowed = list(allowed)
    if isinstance(value, str) and value in allowed:
        return value
    raise _refusal(name, f"one of {listing(allowed, most=20)}", value)


def _refusal(name: str, allowed: str, value: object) -> ValueError:
    return ValueError(Message(Option(name, bare=True), f" must be {allowed}, not {value!r}."))


def replicate_count(value: object, name: str = "replicates", least: int = 1) -> int:
    return whole(name, value, least=least, most=_limits.REPLICATES)


def seed_or_drawn(seed: object) -> int:
    return secrets.randbits(31) if seed is None else whole("seed", seed, least=0)
