"""The server behind `bnvar app`: Voilà, with a kernel and a scratch folder for each open page."""

from __future__ import annotations

import asyncio
import contextlib
import html
import logging
import os
import threading
import webbrowser
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_server import CallContext
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

from bnvar._cli import admission
from bnvar._errors import warn

_SHARE = Path(__file__).with_name("_share")  # the page's template, and a kernel that is this Python
_METADATA = {"title": "bnvar", "kernelspec": {"name": "bnvar", "display_name": "bnvar", "language": "python"}}
_ABANDONED_SECONDS = 300
# Voilà would load every one that is installed, and some fail outside JupyterLab.
_EXTENSIONS = [
    "anywidget",
    "bqplot",
    "bqscales",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]
# The table is opened by its bare name, so that nothing on the page can show the server's folders.
_PAGE = """
import os

from bnvar.widgets._app import app

os.chdir({folder!r})
app({name!r})
"""


class Visit(TornadoVoilaHandler):
    """A request for the page. Until the page knows its kernel it cannot end it, so a hang-up does."""

    def initialize(self, **options: Any) -> None:
        super().initialize(**options)
        self.hung_up: asyncio.Future[None] = asyncio.Future()

    async def get(self, path: str | None = None) -> None:
        self.xsrf_token  # noqa: B018  reading it sets the cookie that the page needs to end its kernel
        self.set_header("Connection", "close")  # or a browser that has left reads on, to reuse it
        with contextlib.suppress(asyncio.CancelledError):
            await super().get(path)

    def on_connection_close(self) -> None:
        self.hung_up.set_result(None)


class Visitors(AsyncMappingKernelManager):
    """A kernel's uploads go when it does, even if it was killed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._scratch: dict[str, TemporaryDirectory[str]] = {}

    async def start_kernel(self, *, env: dict[str, str], **options: Any) -> str:  # type: ignore[override]
        folder = TemporaryDirectory(prefix="bnvar-visitor-", ignore_cleanup_errors=True)
        kernel_id = await super().start_kernel(env=env | {"TMPDIR": folder.name}, **options)
        self._scratch[kernel_id] = folder
        visit, request = CallContext.get(CallContext.JUPYTER_HANDLER), asyncio.current_task()
        visit.hung_up.add_done_callback(lambda _: asyncio.ensure_future(self._abandon(kernel_id, request)))
        return kernel_id

    async def _abandon(self, kernel_id: str, request: Any) -> None:
        request.cancel()  # Voilà would wait for the rest of the page for ever
        if kernel_id in self:
            await self.shutdown_kernel(kernel_id, now=True)

    def remove_kernel(self, kernel_id: str) -> Any:
        if folder := self._scratch.pop(kernel_id, None):
            folder.cleanup()
        return super().remove_kernel(kernel_id)

    def notify_disconnect(self, kernel_id: str) -> None:
        """A kernel is abandoned from the time that its page was lost, however long that had been idle."""
        super().notify_disconnect(kernel_id)
        if kernel_id in self:
            self.get_kernel(kernel_id).last_activity = datetime.now(UTC)  # type: ignore[attr-defined]


class Server(Voila):
    def __init__(self, names: list[str], **options: Any) -> None:
        super().__init__(**options)
        self._names = names

    def init_handlers(self) -> list[Any]:
        *others, (anything, _, options) = super().init_handlers()
        return [*admission.rules(self.ip, self._names), *others, (anything, Visit, options)]

    @property
    def display_url(self) -> str:
        return admission.link(self.ip, self.port, self.identity_provider.token, for_others=True)

    def launch_browser(self) -> None:
        """By way of a private file, as other users of the computer can read a browser's arguments."""
        link = html.escape(admission.link(self.ip, self.port, self.identity_provider.token))
        page = Path(self.connection_dir, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open bnvar</a>')
        threading.Thread(target=webbrowser.open_new_tab, args=[page.as_uri()], daemon=True).start()


def serve(file: Path | None, *, host: str, port: int, token: bool, names: list[str], browser: bool) -> None:
    """Until it is interrupted."""
    if not token and not admission.is_loopback(host):
        warn(f"With --no-token, whoever can reach {host} can use the app and see its table.", UserWarning)
    cell = _PAGE.format(folder=str(file.absolute().parent) if file else ".", name=file and file.name)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)], metadata=_METADATA)
    config = Config(
        Voila={"ip": host, "port": port, "auto_token": token, "open_browser": browser},
        VoilaConfiguration={
            "template": "bnvar",
            "extension_allowlist": _EXTENSIONS,
            "multi_kernel_manager_class": Visitors,
            "allow_template_override": "NO",
        },
        IdentityProvider={"cookie_options": {"samesite": "Lax"}},
        MappingKernelManager={
            "cull_idle_timeout": _ABANDONED_SECONDS,
            "cull_interval": 30,
            "allow_tracebacks": False,
        },
        KernelRestarter={"restart_limit": 0},  # a restarted kernel would hold no dashboard
    )
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(_SHARE), os.environ.get("JUPYTER_PATH")]))
    # Voilà serves files from its notebook's folder, so that folder holds nothing else.
    with TemporaryDirectory(prefix="bnvar-app-") as folder:
        path = Path(folder, "bnvar.ipynb")
        nbformat.write(notebook, path)
        server = Server(names, config=config)
        server.initialize([str(path)])
        for log in (server.log, logging.getLogger("asyncio"), logging.getLogger("traitlets")):
            log.addFilter(_is_news)
        try:
            server.start()
        except (OSError, UnicodeError, OverflowError) as error:
            raise OSError(
                f"The app cannot listen on {host}, port {port} ({error}). Give --host an address of this "
                "computer, such as 127.0.0.1, or try another --port."
            ) from error


def _is_news(record: logging.LogRecord) -> bool:
    """Voilà logs a traceback when a kernel ends before its page is made, as at an early reload."""
    return not (record.exc_info and "Kernel died" in str(record.exc_info[1]))
