"""Every way in, from the installed wheel and with no Node on PATH."""

import json
import os
import re
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

import bnvar
from tests.browser import driving
from tests.browser.driving import above, eventually
from tests.package.conftest import run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("jupyter")


@pytest.fixture(scope="module")
def server(chrome, home, python, without_node):
    with driving.jupyterlab(
        chrome, home, python, without_node, NUMBA_CACHE_DIR=str(home / "kernels")
    ) as running:
        yield running


@pytest.fixture
def lab(server):
    with server.tab() as tab:
        yield tab
        assert tab.errors == []


@pytest.fixture(scope="module")
def recommended(asia):
    return bnvar.assess(asia, seed=0).ensemble


def listed(lab, name):
    lab.command("filebrowser:refresh")
    return lab.page.locator(".jp-DirListing-item").filter(has=lab.page.get_by_text(name, exact=True))


def palette(lab, command):
    lab.page.wait_for_function(  # a notebook takes the focus as it starts, which would close the palette
        "() => (jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status === 'idle')"
    )
    lab.command("apputils:activate-command-palette")
    lab.page.locator(".lm-CommandPalette-input").fill(command)
    lab.page.locator(".lm-CommandPalette-item", has_text=command).click()


def test_the_wheel_holds_the_bundles_and_the_course_and_nothing_stray(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"bnvar/widgets/_static/network.js", "bnvar/py.typed"} <= set(names)
    assert sum(name.endswith(".ipynb") for name in names) == 9
    assert any(name.endswith("share/jupyter/labextensions/bnvar/package.json") for name in names)
    assert all(name.startswith("bnvar") and "__pycache__" not in name for name in names)
    assert wheel.stat().st_size < 1_000_000


def test_the_source_archive_holds_what_the_build_reads(repository, tmp_path):
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, repository)
    with tarfile.open(next(tmp_path.iterdir())) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}
    assert set(run("git", "ls-files", "bnvar", "js", "notebooks", cwd=repository).split()) <= names


def test_installing_from_git_without_node_says_so(repository, without_node, tmp_path):
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+{repository.as_uri()}"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": without_node}, capture_output=True, text=True
    )
    assert done.returncode
    assert "needs Node.js" in done.stdout + done.stderr


def test_building_with_too_old_a_node_says_so(repository, without_node, tmp_path):
    for tool in ("node", "npm"):
        (tmp_path / tool).write_text("#!/bin/sh\necho v20.18.3\n")
        (tmp_path / tool).chmod(0o755)
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", str(repository)]
    environment = os.environ | {"PATH": f"{tmp_path}:{without_node}"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode
    assert "this is v20.18.3" in done.stdout + done.stderr


def test_the_launcher_card_and_the_palette_open_a_running_dashboard(lab, python, recommended):
    lab.page.locator('.jp-LauncherCard[data-category="bnvar"]', has_text="Dashboard").click()
    expect(lab.view("controls")).to_contain_text("once for each installation")
    lab.finished()
    lab.shows(recommended)
    assert Path(lab.python("bnvar.__file__")).is_relative_to(Path(python).parents[1])
    lab.ask("together")
    expect(lab.view("bounds").locator(".object_grp").first).to_be_attached()

    palette(lab, "New bnvar Dashboard")
    lab.root = lab.page.locator(".jp-NotebookPanel:visible")
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("dashboard-2.ipynb")
    lab.shows(recommended)


def test_the_course_opens_as_a_copy_from_the_launcher_and_the_palette(lab):
    lab.page.locator('.jp-LauncherCard[data-category="bnvar"]', has_text="Course").click()
    dialog = lab.page.locator(".jp-Dialog")
    expect(dialog.locator("option")).to_have_count(9)
    dialog.locator("select").select_option(index=2)
    dialog.get_by_role("button", name="Open").click()
    expect(lab.page.get_by_role("heading", name="The geometry of Σ")).to_be_visible()
    assert "...  # your answer" in (lab.folder / "2-geometry-of-sigma.ipynb").read_text("utf-8")

    palette(lab, "Open a bnvar Course Notebook")
    dialog.locator("select").select_option(index=2)
    dialog.get_by_role("button", name="Open").click()
    dialog.get_by_role("button", name="New blank copy").click()
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("2-geometry-of-sigma-2.ipynb")


@pytest.mark.parametrize("name", ["""l'été "2" {x} $1 😀.csv""", "tabs.TSV", "book one.xlsx"])
def test_explore_with_bnvar_on_a_table_overwrites_nothing(lab, asia, name):
    path = lab.folder / name
    if name.endswith("xlsx"):
        asia.to_excel(path, index=False)
    else:
        asia.to_csv(path, index=False, sep="\t" if name.endswith("TSV") else ",")
    mine = path.with_suffix(".ipynb")
    mine.write_text(before := nbformat.writes(nbformat.v4.new_notebook()))
    listed(lab, name).click(button="right")
    lab.page.get_by_role("menuitem", name="Explore with bnvar").click()
    lab.finished()
    lab.shows(bnvar.assess(path, seed=0).ensemble)
    assert mine.read_text() == before
    assert (lab.folder / f"{path.stem}-2.ipynb").exists()


def test_a_saved_file_opens_without_a_kernel(lab, asia, ensemble):
    ensemble.save(lab.folder / "run.bnvar")
    comparison = bnvar.compare(
        asia.rename(columns={"tub": "<img src=x>"}), ["hc", "pc"], replicates=40, seed=0
    )
    comparison.save(lab.folder / "both.bnvar")
    (lab.folder / "broken.bnvar").write_bytes((lab.folder / "run.bnvar").read_bytes()[:200])
    viewer = lab.page.locator(".bnvar-viewer:visible")

    expect(listed(lab, "run.bnvar").locator('svg[data-icon^="bnvar"]')).to_be_visible()
    listed(lab, "run.bnvar").dblclick()
    expect(viewer.locator("h2")).to_have_text(ensemble.variability().headline)
    assert driving.edges_in(viewer) == above(ensemble)
    viewer.get_by_label("Threshold").fill("0.9")
    eventually(lambda: driving.edges_in(viewer), above(ensemble, 0.9))

    listed(lab, "both.bnvar").dblclick()
    expect(viewer).to_contain_text(comparison.difference("hc", "pc", seed=0).conclusion)
    expect(viewer.locator("td:nth-child(3)")).to_have_text(
        [f"{total:.3g}" for total in comparison.table().total]
    )
    viewer.get_by_role("combobox").select_option("pc")
    eventually(lambda: driving.edges_in(viewer), above(comparison["pc"]))
    assert "<img src=x>" in viewer.locator(".bnvar-node").all_text_contents()

    listed(lab, "broken.bnvar").dblclick()
    expect(viewer).to_contain_text("broken.bnvar is damaged")
    assert lab.page.evaluate("[...jupyterapp.serviceManager.sessions.running()].length") == 0


def test_a_kernel_without_bnvar_is_told_how_to_install_it(chrome, python, without_node, tmp_path):
    venv.create(tmp_path / "bare")
    bare = tmp_path / "bare/bin/python"
    run(sys.executable, "-m", "pip", "--python", bare, "install", "--no-compile", "ipykernel")
    folder = tmp_path / "data/kernels/python3"
    folder.mkdir(parents=True)
    spec = {"argv": [str(bare), "-m", "ipykernel", "-f", "{connection_file}"], "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec | {"display_name": "Bare"}))
    first = {"JUPYTER_PREFER_ENV_PATH": "0"}
    with driving.jupyterlab(chrome, tmp_path, python, without_node, **first) as server, server.tab() as lab:
        lab.command("bnvar:dashboard")
        expect(lab.page.locator(".jp-Dialog")).to_contain_text("The kernel “Bare” cannot import bnvar")
        expect(lab.page.locator(".jp-Dialog")).to_contain_text("%pip install")


def test_the_command_line(python, without_node, asia, ensemble, tmp_path):
    def command(*arguments):
        return run(
            Path(python).with_name("bnvar"), *arguments, cwd=tmp_path, env=os.environ | {"PATH": without_node}
        )

    asia.to_csv(tmp_path / "asia.csv", index=False)
    command("notebooks", "class")
    command("run", "asia.csv", "-o", "asia.bnvar", "--seed", "0")
    command("report", "asia.bnvar")
    assert sorted(path.name for path in (tmp_path / "class").iterdir()) == bnvar.course.names()
    assert bnvar.bootstrap(tmp_path / "asia.csv", seed=0).variability().headline in (
        tmp_path / "asia.html"
    ).read_text("utf-8")


def test_the_app_takes_an_upload_and_listens_on_loopback_only(
    chrome, python, without_node, recommended, tmp_path
):
    table = bnvar.examples.sample("sachs", rows=400, seed=0)
    table.to_csv(tmp_path / "sachs.csv", index=False)
    port, log = driving.free_port(), tmp_path / "app.log"
    url = f"http://127.0.0.1:{port}/"
    command = [Path(python).with_name("bnvar"), "app", "--no-browser", "--port", str(port)]
    environment = driving.private_environment(tmp_path, python, without_node)
    with driving.serving(command, f"{url}voila/static/voila.js", tmp_path, environment, log) as process:
        assert {
            c.laddr.ip for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"
        } == {"127.0.0.1"}
        app = driving.Screen(chrome.new_page())
        asked = []
        app.page.on("request", lambda request: asked.append(request.url))
        app.page.goto(re.search(r"http://\S+token=\w+", log.read_text())[0])
        app.shows(recommended)
        app.upload(tmp_path / "sachs.csv")
        uploaded = bnvar.assess(tmp_path / "sachs.csv", seed=0).ensemble
        app.shows(uploaded)
        app.finished()
        app.step("Replicates", -2)
        eventually(app.edges, above(uploaded.head(100)))
        app.ask("together")
        expect(app.view("bounds").locator(".object_grp").first).to_be_attached()
        assert app.errors == []
        assert [address for address in asked if not address.startswith((url, "blob:", "data:"))] == []
        app.page.close()
