"""The server behind `bnvar app`: Voilà, with a kernel and a scratch folder for each open page."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from traitlets.config import Config
from voila.app import Voila

_SHARE = Path(__file__).with_name("_share")  # the page's template, and a kernel that is this Python
_ABANDONED_SECONDS = 300
# Voilà would load every one that is installed, and some fail outside JupyterLab.
_EXTENSIONS = [
    "anywidget",
    "bqplot",
    "bqscales",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]
_PAGE = """
import bnvar
import ipywidgets
from bnvar.widgets._upload import Upload

dashboard = bnvar.explore({file!r}, recommended=True, blocking=False)
ipywidgets.VBox([Upload(dashboard), dashboard])
"""


class Visitors(AsyncMappingKernelManager):
    """A kernel's uploads go when it does, even if it was killed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._scratch: dict[str, TemporaryDirectory[str]] = {}

    async def start_kernel(self, *, env: dict[str, str], **options: Any) -> str:  # type: ignore[override]
        folder = TemporaryDirectory(prefix="bnvar-visitor-", ignore_cleanup_errors=True)
        kernel_id = await super().start_kernel(env=env | {"TMPDIR": folder.name}, **options)
        self._scratch[kernel_id] = folder
        return kernel_id

    def remove_kernel(self, kernel_id: str) -> Any:
        if folder := self._scratch.pop(kernel_id, None):
            folder.cleanup()
        return super().remove_kernel(kernel_id)

    def notify_disconnect(self, kernel_id: str) -> None:
        """A kernel is abandoned from the time that its page was lost, however long that had been idle."""
        super().notify_disconnect(kernel_id)
        if kernel_id in self:
            self.get_kernel(kernel_id).last_activity = datetime.now(UTC)  # type: ignore[attr-defined]


def serve(file: Path | None, host: str, port: int, token: bool, browser: bool) -> None:
    """Until it is interrupted."""
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(_PAGE.format(file=file and str(file.resolve())))],
        metadata={
            "title": "bnvar",
            "kernelspec": {"name": "bnvar", "display_name": "bnvar", "language": "python"},
        },
    )
    config = Config(
        Voila={"ip": host, "port": port, "auto_token": token, "open_browser": browser},
        VoilaConfiguration={
            "template": "bnvar",
            "extension_allowlist": _EXTENSIONS,
            "multi_kernel_manager_class": Visitors,
            "prelaunch_hook": _set_xsrf_cookie,
        },
        MappingKernelManager={"cull_idle_timeout": _ABANDONED_SECONDS, "cull_interval": 30},
        KernelRestarter={"restart_limit": 0},  # a restarted kernel would hold no dashboard
    )
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(_SHARE), os.environ.get("JUPYTER_PATH")]))
    # Voilà serves files from its notebook's folder, so that folder holds nothing else.
    with TemporaryDirectory(prefix="bnvar-app-") as folder:
        path = Path(folder, "bnvar.ipynb")
        nbformat.write(notebook, path)
        server = Voila(config=config)
        server.initialize([str(path)])
        try:
            server.start()
        except (OSError, UnicodeError, OverflowError) as error:
            raise OSError(
                f"The app cannot listen on {host}, port {port} ({error}). Give --host an address of this "
                "computer, such as 127.0.0.1, or try another --port."
            ) from error


def _set_xsrf_cookie(request: Any, **_: Any) -> None:
    """Reading the token sets it. Without it, the page's request to end its kernel is refused."""
    request.xsrf_token  # noqa: B018
