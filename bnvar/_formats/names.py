"""Labels as names that a format can hold, no two alike."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters become spaces, and an empty text an underscore."""
    return _UNPRINTABLE.sub(" ", text) or "_"


def plain(text: str, also: str = "") -> str:
    """ASCII letters, digits, the underscore and the characters in `also`.

    >>> plain("café, in µg/l")
    'cafe_in_u03bcg_l'
    """
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    coded = "".join(f"u{ord(c):04x}" if c.isalnum() and not c.isascii() else c for c in bare)
    return "_".join(re.findall(f"[A-Za-z0-9_{re.escape(also)}]+", coded)) or "_"


def distinct(
    labels: Iterable[Hashable], clean: Callable[[str], str] = printable, *, key: Callable[[str], str] = str
) -> list[str]:
    """A name for each label. Two names count as one if their `key` is the same.

    A label that needs no change has the first claim to its name.

    >>> distinct([1, "1", "a\\tb"])
    ['1_2', '1', 'a b']
    """
    listed = list(labels)
    names = [clean(str(label)) for label in listed]
    wanted, taken = set(map(key, names)), set()
    for i in sorted(range(len(names)), key=lambda i: names[i] != listed[i]):
        name, number = names[i], 1
        while key(name) in taken or (number > 1 and key(name) in wanted):
            number += 1
            name = f"{names[i]}_{number}"
        names[i] = name
        taken.add(key(name))
    return names
