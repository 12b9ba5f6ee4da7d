"""`bnvar app`, as its visitors and the machine that serves them meet it."""

import contextlib
import socket
import sys

import psutil
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import bnvar
from bnvar._cli import main
from tests.browser import driving
from tests.browser.driving import eventually


class Served:
    def __init__(self, process, url, scratch):
        self.process, self.url, self.scratch = process, url, scratch

    def kernels(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if child.status() != psutil.STATUS_ZOMBIE]

    def uploads(self):
        return [path.name for path in self.scratch.glob("**/bnvar-upload-*/*")]


@contextlib.contextmanager
def served(home, *arguments):
    port, scratch = driving.free_port(), home / "tmp"
    scratch.mkdir()
    url = f"http://127.0.0.1:{port}/"
    command = [sys.executable, "-m", "bnvar", "app", "--no-browser", "--port", str(port), *arguments]
    environment = driving.private_environment(home) | {"TMPDIR": str(scratch)}
    with driving.serving(command, f"{url}voila/static/voila.js", home, environment, home / "log") as process:
        yield Served(process, url, scratch)


@pytest.mark.slow
def test_a_visit_from_the_first_screen_to_the_end_of_the_server(chrome, asia, tmp_path):
    asia[["smoke", "lung", "bronc"]].to_stata(tmp_path / "three.dta", write_index=False)
    first, second = (bnvar.bootstrap(asia, replicates=40, seed=seed) for seed in (1, 2))
    first.save(tmp_path / "first.bnvar")
    second.save(tmp_path / "second.bnvar")
    (tmp_path / "cut.bnvar").write_bytes((tmp_path / "second.bnvar").read_bytes()[:200])

    with served(tmp_path, "first.bnvar") as server:
        app = driving.Screen(chrome.new_page(viewport={"width": 1280, "height": 800}))
        page, notice = app.page, app.page.get_by_role("dialog")
        page.goto(server.url)
        eventually(app.edges, driving.above(first))
        expect(page.get_by_role("heading", level=1)).to_contain_text("How far can I trust")
        expect(page.get_by_role("button", name="Upload a table")).to_be_in_viewport()

        app.upload(tmp_path / "second.bnvar")
        eventually(app.edges, driving.above(second))
        app.upload(tmp_path / "cut.bnvar")
        expect(page.locator(".bnvar-error")).to_contain_text("cut.bnvar is damaged")
        assert app.edges() == driving.above(second)
        app.upload(tmp_path / "three.dta")
        expect(page.locator(".bnvar-node")).to_have_count(3)
        expect(page.locator(".bnvar-headline")).to_have_text(
            bnvar.assess(tmp_path / "three.dta", seed=0).headline
        )
        expect(page.locator(".bnvar-error")).to_have_count(0)
        eventually(server.uploads, ["three.dta"])
        assert app.errors == []

        [before] = server.kernels()
        page.reload()
        eventually(app.edges, driving.above(first))
        eventually(lambda: (before.is_running(), len(server.kernels()), server.uploads()), (False, 1, []))

        app.upload(tmp_path / "second.bnvar")
        eventually(server.uploads, ["second.bnvar"])
        expect(notice).to_be_hidden()
        server.kernels()[0].kill()
        expect(notice).to_contain_text("no longer connected")
        assert (server.kernels(), server.uploads()) == ([], [])

        notice.get_by_role("button", name="Start again").click()
        page.wait_for_selector("#jupyter-config-data", state="attached")
        [starting] = server.kernels()
        page.goto("about:blank")  # before Voilà's own scripts have loaded
        eventually(starting.is_running, False)

        page.goto(server.url)
        expect(notice).to_be_hidden()
    expect(notice).to_contain_text("no longer connected")
    assert list(server.scratch.glob("bnvar-*")) == []
    page.close()


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (OSError(99, "Cannot assign requested address"), "Give --host an address of this computer"),
        (socket.gaierror(-2, "Name or service not known"), "Name or service not known"),
        (OSError(98, "Address already in use"), "no available port"),
    ],
)
def test_a_failed_start_exits_with_a_failure(refusal, words, monkeypatch):
    def listen(*_):
        raise refusal

    monkeypatch.setattr("tornado.web.Application.listen", listen)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("JUPYTER_PATH", "")
    result = CliRunner().invoke(main, ["app", "--no-browser"])
    assert result.exit_code == 1
    assert words in result.stderr
