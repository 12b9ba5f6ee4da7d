"""`bnvar app`, as its visitors and the machine that serves them meet it."""

import contextlib
import http.client
import re
import socket
import sys
import webbrowser
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from playwright.sync_api import expect
from tornado.httputil import HTTPHeaders, HTTPServerRequest, RequestStartLine
from typer.testing import CliRunner

import bnvar
from bnvar._cli import admission, main
from bnvar._errors import Answer, Question
from tests.browser import driving
from tests.browser.driving import eventually


class Served:
    def __init__(self, process, url, scratch):
        self.process, self.url, self.scratch = process, url, scratch

    @contextlib.contextmanager
    def request(self, path, **headers):
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request("GET", path, headers=headers)
            with connection.getresponse() as reply:
                yield reply

    def status(self, path, **headers):
        with self.request(path, **headers) as reply:
            return reply.status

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
        yield Served(process, re.search(r"http://\S+", (home / "log").read_text())[0], scratch)


@pytest.mark.slow
def test_a_visit_from_the_first_screen_to_the_end_of_the_server(chrome, asia, tmp_path):
    asia[["smoke", "lung", "bronc"]].to_stata(tmp_path / "three.dta", write_index=False)
    first, second = (bnvar.bootstrap(asia, replicates=40, seed=seed) for seed in (1, 2))
    first.save(tmp_path / "first.bnvar")
    second.save(tmp_path / "second.bnvar")
    (tmp_path / "cut.bnvar").write_bytes((tmp_path / "second.bnvar").read_bytes()[:200])

    with served(tmp_path, str(tmp_path / "first.bnvar"), "--token") as server:
        app = driving.Screen(chrome.new_page(viewport={"width": 1280, "height": 800}))
        page, notice = app.page, app.page.get_by_role("dialog")
        page.goto(f"{server.url}?theme=dark")
        eventually(app.edges, driving.above(first))
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        expect(page.get_by_role("heading", level=1)).to_contain_text("How far can I trust")
        expect(page.get_by_role("button", name="Upload a table")).to_be_in_viewport()

        app.upload(tmp_path / "second.bnvar")
        eventually(app.edges, driving.above(second))
        app.upload(tmp_path / "cut.bnvar")
        expect(page.locator(".bnvar-error")).to_contain_text("cut.bnvar is damaged")
        assert app.edges() == driving.above(second) and tmp_path.name not in page.content()
        app.upload(tmp_path / "three.dta")
        expect(page.locator(".bnvar-node")).to_have_count(3)
        expect(page.get_by_text("File: three.dta")).to_be_in_viewport()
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

        page.goto(server.url, wait_until="commit")
        [starting] = server.kernels()
        page.goto(server.url, wait_until="commit")  # again, before the page has heard of its kernel
        eventually(starting.is_running, False)

        page.goto(server.url.partition("?")[0])  # the browser has kept the token
        eventually(app.edges, driving.above(first))
        expect(notice).to_be_hidden()
    expect(notice).to_contain_text("no longer connected")
    assert list(server.scratch.glob("bnvar-*")) == []
    page.close()


@pytest.mark.slow
def test_a_kernel_is_for_the_links_holder_and_lasts_while_the_page_is_awaited(chrome, asia, tmp_path):
    asia[["smoke", "lung"]].to_csv(table := tmp_path / "two.csv", index=False)
    (tmp_path / "networkx.py").write_text("raise SystemError('a script beside the table was run')")
    (home := tmp_path / "home").mkdir()
    with served(home, str(table), "--allow-host", "class.example") as server:
        page = "/?" + urlsplit(server.url).query
        assert [server.status(path) for path in ("/", "/?token=0", "/login")] == [302, 302, 403]
        assert server.status(page, Host="other.example") == 403
        assert server.status("/voila/static/voila.js", Host="class.example") == 200
        assert server.kernels() == []

        with server.request(page) as slow:  # it takes the whole page, and runs none of it
            kernel_id = re.search(rb'"kernelId": "([^"]+)', slow.read())[1].decode()
        [kept] = server.kernels()
        with server.request(page):
            assert len(server.kernels()) == 2
        eventually(server.kernels, [kept])

        upgrade = {
            "Cookie": "; ".join(one.partition(";")[0] for one in slow.headers.get_all("Set-Cookie")),
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Key": "A" * 22 + "==",
            "Sec-WebSocket-Version": "13",
        }
        channels, own = f"/api/kernels/{kernel_id}/channels", server.url.partition("/?")[0]
        assert server.status(channels, **upgrade, Origin="http://other.example") == 403
        assert server.status(channels, **upgrade | {"Cookie": ""}, Origin=own) == 403
        assert server.status(channels, **upgrade, Origin=own) == 101

        with chrome.new_page(permissions=["clipboard-read", "clipboard-write"]) as tab:
            tab.goto(server.url, timeout=driving.PATIENCE)
            driving.Screen(tab).finished()
            tab.get_by_role("button", name="Copy call").click()
            eventually(lambda: "('two.csv'" in tab.evaluate("navigator.clipboard.readText()"), True)
    assert "Kernel died" not in (home / "log").read_text()


@pytest.mark.parametrize(
    ("listening", "known"),
    [
        ("127.0.0.1", ["localhost:80", "[::1]:80", "192.0.2.7"]),
        ("0.0.0.0", ["localhost:80", "[::1]:80", "192.0.2.7", "LAB:80", "lab.local", "lab.school.example"]),
    ],
)
def test_the_names_that_the_app_answers_to(listening, known, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Lab")
    monkeypatch.setattr(socket, "getfqdn", lambda: "lab.school.example")
    foreign, line = admission.rules(listening, [])[0].matcher, RequestStartLine("GET", "/", "HTTP/1.1")
    names = dict.fromkeys([*known, "LAB:80", "other.example", "lab.other.example", "localhost.other.example"])
    requests = {name: HTTPServerRequest(start_line=line, headers=HTTPHeaders(Host=name)) for name in names}
    assert [name for name in names if foreign.match(requests[name]) is None] == known


@pytest.fixture
def start(monkeypatch):
    """Starts the app in this process, with the given stand-in for listening."""
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("JUPYTER_PATH", "")

    def started(listen, *flags):
        monkeypatch.setattr("voila.app.Voila.listen", listen)
        return CliRunner().invoke(main, ["app", *flags])

    return started


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_the_browser_is_opened_with_the_token_but_not_on_its_command_line(start, host, monkeypatch):
    opened, seen = Queue(), {}
    monkeypatch.setattr(webbrowser, "open_new_tab", opened.put)

    def listen(server):
        server.launch_browser()
        address = opened.get(timeout=60)
        page = Path(url2pathname(urlsplit(address).path)).read_text()
        seen.update(address=address, page=page, printed=server.display_url)
        server.stop()

    assert start(listen, "--host", host).exit_code == 0
    name, token = re.fullmatch(r"http://(.+):8866/\?token=(\w{48})", seen["printed"]).groups()
    assert name == (socket.gethostname() if host == "0.0.0.0" else host)
    assert f"url=http://127.0.0.1:8866/?token={token}" in seen["page"] and token not in seen["address"]


@pytest.mark.parametrize("question", [None, Question("Is 0 a value?", (Answer("Yes", {}),))])
def test_a_table_with_a_question_starts_the_app_and_a_faulty_one_does_not(start, question, monkeypatch):
    def refuse(*_, **__):
        raise bnvar.DataError("Refused.", question=question)

    monkeypatch.setattr(bnvar.Dataset, "__init__", refuse)
    result = start(lambda server: server.stop(), __file__)
    assert (result.exit_code, "Error: Refused." in result.stderr) == ((0, False) if question else (1, True))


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
