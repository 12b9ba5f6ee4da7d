"""What the page of `bnvar app` holds."""

from __future__ import annotations

from typing import Any

import ipywidgets as w

from bnvar.widgets import _parts
from bnvar.widgets._dashboard import explore
from bnvar.widgets._data import Upload


def app(file: str | None) -> w.VBox:
    """The dashboard is made once the page shows this box.

    A page that connects to a kernel at work, as on a crowded server, may miss widgets and their updates.
    """
    page = w.VBox([w.HTML(_parts.text("Starting…"))], _view_count=0)

    def fill(_change: Any) -> None:
        page.unobserve(fill, "_view_count")
        try:
            dashboard = explore(file, blocking=False)
        except (ValueError, OSError) as error:  # the file has changed since the server started
            page.children = [w.HTML(_parts.failure(error))]
        else:
            page.children = [Upload(dashboard), dashboard]

    page.observe(fill, "_view_count")
    return page
