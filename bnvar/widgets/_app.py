"""What `bnvar app` shows: a button that opens a file, above the dashboard for that file."""

from __future__ import annotations

from pathlib import Path

import ipywidgets as w

from bnvar.widgets import _parts
from bnvar.widgets._dashboard import Dashboard, explore
from bnvar.widgets._upload import Upload


class App(w.VBox):
    def __init__(self, file: str | None) -> None:
        self._dashboard: Dashboard | None = None
        self._message = w.HTML()
        upload = Upload("Open a table or a .bnvar file…", self._open, self._failed)
        self._bar = _parts.tools(upload, self._message)
        self._top = w.VBox([self._bar], _dom_classes=["bnvar", "mathjax_ignore"])
        super().__init__()
        self._open(Path(file) if file else None)

    def _open(self, file: Path | None) -> None:
        """A file that cannot be opened leaves the dashboard as it was."""
        earlier, self._dashboard = self._dashboard, explore(file, blocking=False)
        self.children = [self._top, self._dashboard]
        self._message.value = _parts.text("CSV, Excel, Parquet, SPSS or Stata")
        if earlier is not None:
            earlier.close()

    def _failed(self, error: Exception) -> None:
        self._message.value = _parts.failure(error)
