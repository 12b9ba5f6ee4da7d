"""Compiled kernels on disk.

Numba's own cache watches one file for each kernel, so it would go on running a kernel whose helper has been
corrected. It also fails where it cannot write, or cannot read what it wrote. Here that costs a compile.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core import caching, config

# An index names the classes of a kernel's arguments, and some other program's may not be there to import.
_UNREADABLE = (OSError, EOFError, pickle.UnpicklingError, ImportError, AttributeError)


@functools.cache
def _sources() -> str:
    """A hash of every kernel's source, and of whether bounds are checked, which Numba's own key omits."""
    digest = hashlib.sha256(b"checked" if vars(config)["BOUNDSCHECK"] else b"")
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


class _Files(caching.IndexDataCacheFile):
    def _load_index(self) -> dict[Any, str]:
        with contextlib.suppress(*_UNREADABLE):
            return super()._load_index()
        return {}

    def _load_data(self, name: str) -> Any:
        """The index is written first, so it may name a file that still holds an older compile."""
        with contextlib.suppress(*_UNREADABLE):
            return super()._load_data(name).get(_sources())
        return None

    def _save_data(self, name: str, data: Any) -> None:
        super()._save_data(name, {_sources(): data})


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, _sources())

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def keep_on_disk(compiled: Any, function: Callable[..., Any]) -> Any:
    """Give a dispatcher of Numba's a cache, if there is anywhere to write one."""
    with contextlib.suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled
