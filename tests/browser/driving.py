"""Real JupyterLab in real Chromium, for the tests, the benchmark and the pictures in the docs."""

import contextlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

from bnvar.widgets._tabs import PAGES

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)
# anywidget says this when a script takes two seconds to load, which the scripts outlast: see js/src/model.ts.
_SLOW_START = "[anywidget] Failed to initialize model."
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


def chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextlib.contextmanager
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=quiet)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def private_environment(home, python=sys.executable, path=None):
    """Jupyter keeps its settings, workspaces and runtime files under `home`."""
    folders = {f"JUPYTER_{name}_DIR": str(home / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
    path = os.pathsep.join([str(Path(python).parent), os.environ["PATH"] if path is None else path])
    return os.environ | folders | {"IPYTHONDIR": str(home / "ipython"), "PATH": path}


@contextlib.contextmanager
def serving(command, url, folder, environment, log):
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 90
        while not _answers(url):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield server
    finally:
        server.terminate()
        server.wait(30)


def _answers(url, method="GET"):
    try:
        request = urllib.request.Request(url, method=method)
        return (
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30).read()
            or True
        )
    except OSError:
        return False


@contextlib.contextmanager
def jupyterlab(chrome, home, python=sys.executable, path=None, **variables):
    folder, port, token = home / "work", free_port(), secrets.token_hex(16)
    folder.mkdir(parents=True, exist_ok=True)  # the same home again is a restart
    for name, values in SETTINGS.items():
        file = home / "config/lab/user-settings" / f"{name.replace(':', '/')}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    command = [python, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += [f"--IdentityProvider.token={token}", "--LabApp.expose_app_in_browser=True"]
    command += ["--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0"]
    command += ["--LanguageServerManager.autodetect=False"]
    environment = private_environment(home, python, path) | variables
    url = f"http://127.0.0.1:{port}"
    with serving(command, f"{url}/api", folder, environment, home / "server.log") as process:
        try:
            yield Server(chrome, url, token, folder)
        finally:
            # JupyterLab may end its kernels and then hang on a worker thread: jupyterlab#10442.
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(8)
            process.kill()


class Server:
    def __init__(self, chrome, url, token, folder):
        self.chrome, self.url, self.token, self.folder = chrome, url, token, folder

    @contextlib.contextmanager
    def tab(self, width=1280, height=800, scale=1):
        size = {"width": width, "height": height}
        permissions = ["clipboard-read", "clipboard-write"]
        context = self.chrome.new_context(viewport=size, device_scale_factor=scale, permissions=permissions)
        others = self.sessions()
        try:
            lab = Lab(context.new_page(), self.folder)
            lab.page.goto(f"{self.url}/lab/workspaces/{secrets.token_hex(4)}?token={self.token}")
            expect(lab.page.locator(".jp-Launcher")).to_be_visible()
            expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)
            yield lab
        finally:
            context.close()
            for session in self.sessions() - others:
                _answers(f"{self.url}/api/sessions/{session}?token={self.token}", "DELETE")

    def sessions(self):
        return {one["id"] for one in json.loads(_answers(f"{self.url}/api/sessions?token={self.token}"))}


class Screen:
    """A page with bnvar's views on it. `errors` gathers what its console reports."""

    def __init__(self, page):
        self.page, self.errors, self.root = page, [], page
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda e: e.message == _SLOW_START or self.errors.append(e.stack or str(e)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("dialog", lambda dialog: (self.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))

    def view(self, name):
        return self.root.locator(f".bnvar-{name}-view")

    def finished(self, replicates=200):
        status = self.view("controls").locator(".bnvar-status")
        expect(status).to_have_text(_done(replicates), timeout=180_000)

    def ask(self, key):
        """Open this page of the dashboard."""
        page = PAGES[key]
        self.root.locator(".bnvar-tabs").get_by_role("button", name=page.tab).click()
        if page.question:
            self.root.locator(".bnvar-pages").get_by_role("button", name=page.question).click()
        expect(
            self.root.locator(".bnvar-heading b").get_by_text(page.views[0]._title, exact=True).first
        ).to_be_visible()

    def slider(self, label):
        return self.root.locator(".widget-slider:visible", has_text=label).get_by_role("slider")

    def step(self, label, steps):
        self.slider(label).focus()
        for _ in range(abs(steps)):
            self.page.keyboard.press("ArrowRight" if steps > 0 else "ArrowLeft")

    def choose(self, label, option):
        self.root.get_by_label(label, exact=True).and_(self.root.locator("select:visible")).select_option(
            option
        )

    def shows(self, ensemble):
        """Wait until the sentence on the resamples is that of this ensemble."""
        expect(self.root.locator(".bnvar-spread")).to_have_text(ensemble.variability().headline)

    def edges(self, view="network"):
        return edges_in(self.view(view))

    def point_at(self, locator, across=0.5, down=0.5):
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        self.page.mouse.move(x, y)
        return x, y

    def click_at(self, locator, across=0.5, down=0.5):
        self.page.mouse.click(*self.point_at(locator, across, down))

    def drag(self, locator, dx, dy):
        x, y = self.point_at(locator)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=6)
        self.page.mouse.up()

    def upload(self, path):
        self.root.locator(".bnvar input[type=file]").set_input_files(path)

    def press(self, button):
        self.root.get_by_role("button", name=button, exact=True).click()

    def type(self, label, text):
        self.root.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")

    def download(self, button):
        with self.page.expect_download() as event:
            self.root.get_by_role("button", name=button).click()
        return Path(event.value.path())


def edges_in(locator):
    """The probability of each edge drawn, by the names of its ends."""
    labels = locator.locator(".bnvar-edge:not(.bnvar-absent)").evaluate_all(
        "all => all.map(edge => edge.ariaLabel)"
    )
    found = [re.fullmatch(r"(.*) – (.*): \w+ (\S+)", label).groups() for label in labels]
    return {frozenset((u, v)): float(p.replace("−", "-")) for u, v, p in found}


def eventually(read, wanted, seconds=PATIENCE / 1000):
    deadline = time.monotonic() + seconds
    while (found := read()) != wanted and time.monotonic() < deadline:
        time.sleep(0.1)
    assert found == wanted, f"{found!r} is not {wanted!r}"


def above(ensemble, threshold=0.2):
    """What `Screen.edges` should find."""
    rows = ensemble.edges().query("probability > @threshold").itertuples()
    return {frozenset((str(r.source), str(r.target))): round(r.probability, 3) for r in rows}


def _done(replicates):
    return re.compile(rf"^{replicates:,} replicates?( in .* s)?$")


class Lab(Screen):
    def __init__(self, page, folder):
        super().__init__(page)
        self.folder = folder

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([n, a]) => { await jupyterapp.commands.execute(n, a); }", [name, arguments]
        )

    def open(self, name):
        self.command("docmanager:open", path=name, kernel={"name": "python3"})
        self.page.wait_for_function(
            "() => jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def run(self, *cells):
        """Open a new notebook of these cells, and run it."""
        name = f"{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        nbformat.write(notebook, self.folder / name)
        self.open(name)
        self.command("notebook:run-all-cells")
        return self.folder / name

    def rerun(self, *cells):
        """Put these in the open notebook's cells, empty the rest, and run it."""
        self.page.evaluate(
            """(sources) => [...jupyterapp.shell.currentWidget.model.cells].forEach(
                (cell, i) => cell.sharedModel.setSource(sources[i] ?? ""))""",
            cells,
        )
        self.command("notebook:clear-all-cell-outputs")
        self.command("notebook:run-all-cells")

    def save(self):
        self.command("docmanager:save")

    def reload(self):
        self.page.wait_for_function("() => !jupyterapp.shell.currentWidget.model.dirty")
        self.page.reload()
        expect(self.page.locator(".jp-Notebook")).to_be_visible()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def python(self, expression):
        """The value, as JSON, of an expression in the open notebook's kernel."""
        reply = self.page.evaluate(
            """async (value) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const request = { code: "", silent: true, user_expressions: { value } };
                return (await kernel.requestExecute(request).done).content.user_expressions.value;
            }""",
            f"__import__('IPython').display.Pretty(__import__('json').dumps({expression}) + ' ')",
        )
        assert reply["status"] == "ok", reply
        return json.loads(reply["data"]["text/plain"])

    def theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name.capitalize()}")
        expect(
            self.page.locator(f'body[data-jp-theme-name="JupyterLab {name.capitalize()}"]')
        ).to_be_attached()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
