"""A file from the visitor's computer."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import traitlets as tl

from bnvar.widgets._page import Scripted


class Upload(Scripted):
    """A button that hands `use` the path of the chosen file, and `failed` what went wrong with it.

    The file is kept, under its own name, until another has been used or the button is closed.
    """

    def __init__(self, label: str, use: Callable[[Path], None], failed: Callable[[Exception], None]) -> None:
        super().__init__("upload")
        self.picture = label
        self._use, self._failed = use, failed
        self._folders: list[TemporaryDirectory[str]] = []  # the last is that of the newest file
        self.on_msg(lambda _, message, buffers: self._receive(message, buffers[0] if buffers else b""))

    def _receive(self, message: dict[str, Any], piece: bytes) -> None:
        try:
            if message["start"] == 0:
                self._folders.append(TemporaryDirectory(prefix="bnvar-upload-"))
            path = Path(self._folders[-1].name, Path(message["name"]).name)
            with path.open("ab") as file:
                file.write(piece)
            if message["last"]:
                self._use(path)
                self._forget(self._folders[:-1])
        except (ValueError, OSError) as error:
            self._failed(error)

    def _forget(self, folders: list[TemporaryDirectory[str]]) -> None:
        for folder in folders:
            folder.cleanup()
            self._folders.remove(folder)

    @tl.observe("comm")
    def _closed(self, change: Any) -> None:
        if change["new"] is None:
            self._forget(list(self._folders))
