"""The wheel, installed beside the versions that Colab has, and driven in its Notebook 6."""

import secrets
import sys
import venv
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import bnvar
from tests.browser import driving
from tests.browser.driving import above, eventually
from tests.package.conftest import run

pytestmark = pytest.mark.slow

CELLS = [
    "type(get_ipython()).__module__ = 'google.colab._shell'  # as its shell has it",
    "import bnvar\ndashboard = bnvar.explore('asia.csv')\nprint(dashboard.state.blocking)\ndashboard",
]


@pytest.fixture(scope="module")
def colab(wheel, tmp_path_factory):
    """Its Python, and what it had installed before bnvar and after."""
    venv.create(folder := tmp_path_factory.mktemp("colab"))
    pip = [sys.executable, "-m", "pip", "--python", python := str(folder / "bin/python")]
    run(*pip, "install", "--no-compile", "-r", Path(__file__).with_name("colab.txt"))
    before = set(run(*pip, "freeze").splitlines())
    run(*pip, "install", "--no-compile", wheel)
    return python, before, set(run(*pip, "freeze").splitlines())


def test_installing_changes_no_version_and_brings_no_jupyterlab(colab):
    _, before, after = colab
    assert before <= after and not any(line.startswith("jupyterlab==") for line in after)


def test_every_tab_works_and_blocks(chrome, colab, asia, tmp_path):
    (folder := tmp_path / "work").mkdir()
    asia.rename(columns={"smoke": "fumée"}).to_csv(
        table := folder / "asia.csv", index=False, encoding="cp1252"
    )
    cells, kernel = (
        list(map(nbformat.v4.new_code_cell, CELLS)),
        {"name": "python3", "display_name": "Python 3"},
    )
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "class.ipynb"
    )
    port, token = driving.free_port(), secrets.token_hex(16)
    url, environment = f"http://127.0.0.1:{port}", driving.private_environment(tmp_path, colab[0])
    command = [colab[0], "-m", "notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += [f"--NotebookApp.token={token}", "--NotebookApp.enable_mathjax=False"]
    with (
        driving.serving(command, f"{url}/api", folder, environment, tmp_path / "log"),
        chrome.new_page(viewport={"width": 1280, "height": 1200}) as page,
    ):
        screen, found = driving.Screen(page), bnvar.assess(bnvar.Dataset(table, encoding="cp1252"), seed=0)
        page.goto(f"{url}/notebooks/class.ipynb?token={token}")
        page.wait_for_function("() => window.Jupyter?.notebook?.kernel?.info_reply?.status === 'ok'")
        page.wait_for_function("() => Jupyter.notebook.kernel.comm_manager.targets['jupyter.widget']")
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        screen.finished()
        expect(page.locator(".output_stdout")).to_have_text("True")
        expect(page.locator(".bnvar-headline")).to_have_text(found.headline)
        eventually(screen.edges, above(found.ensemble))

        page.locator(".widget-slider", has_text="Replicates").locator(".ui-slider-handle").press("ArrowLeft")
        screen.shows(found.ensemble.head(150))
        expect(page.get_by_role("button", name="Assessment (.bnvar)")).to_be_enabled()
        screen.click_at(page.locator(".bnvar-halo").last)
        expect(screen.view("network")).to_contain_text("Picked:")
        for key in driving.PAGES:
            screen.ask(key)
            if key in ("together", "calibration", "lab"):
                expect(page.locator(".bnvar-chart svg path").first).to_be_attached()
            expect(page.locator(".bnvar-error")).to_have_count(0)
        assert screen.download("PNG").read_bytes().startswith(b"\x89PNG")
        assert page.locator(".output_stderr, .output_error").all_inner_texts() == []
        assert screen.errors == []
