"""A notebook is run, reloaded, changed and saved. Then the server restarts, and others read it."""

import json
import re
import shutil

import nbconvert
import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import driving
from tests.browser.driving import above

pytestmark = pytest.mark.slow

CELLS = [
    'import bnvar, ipywidgets\ndata = bnvar.examples.sample("asia", rows=1000, seed=0)\n'
    "dashboard = bnvar.explore(data, recommended=False, assess=False)\ndashboard",
    "lab = bnvar.widgets.TwoEdgeLab()\nipywidgets.VBox([ipywidgets.Label('Boxed'), ipywidgets.HBox([lab])])",
    "dashboard.ensemble.variability()",
]
NOTICE = "to bring it to life"


def pictures(path):
    outputs = [output for cell in nbformat.read(path, as_version=4).cells for output in cell.outputs]
    return [output.data["image/png"].strip() for output in outputs if "image/png" in output.get("data", {})]


def drawn(lab):
    return lab.python("[view._repr_mimebundle_()['image/png'] for view in (dashboard, lab)]")


def seen(root, count):
    """The pictures that a reader sees."""
    images = root.locator(".jp-OutputArea img:visible")
    expect(images).to_have_count(count)
    expect(root.get_by_text(NOTICE)).to_have_count(2)
    assert "widget" not in "".join(root.locator(".jp-OutputArea").all_inner_texts())
    sources = images.evaluate_all("all => all.map(image => image.src)")
    return [source.removeprefix("data:image/png;base64,").removesuffix("%0A").strip() for source in sources]


def is_alive(screen, root, ensemble):
    """Whether the stored network and matrix follow the slider, the pointer and each other."""
    stored = root.locator(".bnvar-stored")
    expect(stored.locator(".bnvar-headline")).to_have_text(ensemble.variability().headline)
    assert driving.edges_in(stored) == above(ensemble)
    stored.get_by_label("Threshold").fill("0.9")
    assert driving.edges_in(stored) == above(ensemble, 0.9)
    names = stored.locator(".bnvar-row span").all_inner_texts()
    pair = [tuple(names[i].split(" – ")) for i in (3, 1)]
    screen.click_at(stored.locator("canvas"), 1.5 / len(names), 3.5 / len(names))
    screen.point_at(stored.locator("canvas"), 1.4 / len(names), 3.5 / len(names))
    expect(stored.locator(".bnvar-tip:visible")).to_contain_text(
        f"Both: p = {ensemble.probability(pair):.3f}"
    )
    expect(stored.locator(".bnvar-edge.bnvar-picked")).to_have_count(2)
    screen.click_at(stored.locator(".bnvar-edge:not(.bnvar-picked) .bnvar-halo").last)
    expect(stored.locator(".bnvar-edge.bnvar-picked")).to_have_count(1)
    return True


def trusted(lab):
    return lab.page.evaluate("[...jupyterapp.shell.currentWidget.model.cells].every(cell => cell.trusted)")


@pytest.fixture(scope="module")
def shared(chrome, tmp_path_factory, ensemble):
    """The author's session: the path of the notebook, and the pictures that it should hold."""
    with driving.jupyterlab(chrome, tmp_path_factory.mktemp("home")) as server, server.tab(1280, 1500) as lab:
        path = lab.run(*CELLS)
        lab.finished()
        lab.save()
        first = drawn(lab)
        assert pictures(path) == first
        assert lab.page.locator(".jp-OutputArea img:visible").count() == 0

        lab.reload()
        lab.ask("groups")  # which has no picture yet
        lab.step("Replicates", -2)
        lab.press("Σ2")
        lab.save()  # sooner than the pictures are drawn
        lab.command("application:close")
        last = pictures(path)
        lab.open(path.name)
        assert last == drawn(lab) and not set(first) & set(last)
        assert path.stat().st_size < 500_000

        lab.shows(ensemble.head(100))
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        assert is_alive(lab, lab.page, ensemble.head(100)) and seen(lab.page, 1) == last[1:]
        expect(lab.page.locator(".jupyter-widgets-disconnected")).to_have_count(0)
        before = nbformat.read(path, as_version=4).cells
        lab.save()
        assert nbformat.read(path, as_version=4).cells == before
        assert lab.errors == []
    return path, last


@pytest.mark.parametrize("extension", [True, False])
def test_after_a_restart_every_reader_sees_the_last_state(chrome, shared, ensemble, extension):
    path, last = shared
    home = path.parents[1]
    (home / "config/labconfig").mkdir(exist_ok=True)
    (home / "config/labconfig/page_config.json").write_text(
        json.dumps({"disabledExtensions": {"bnvar": not extension}})
    )
    foreign = nbformat.read(path, as_version=4)
    foreign.metadata["title"] = "Not signed here"
    nbformat.write(foreign, path.with_name(f"foreign-{extension}.ipynb"))
    shutil.copy(path, path.with_name(f"own-{extension}.ipynb"))
    with driving.jupyterlab(chrome, home) as server, server.tab(1280, 1500) as lab:
        assert lab.page.evaluate("jupyterapp.listPlugins().some(id => id.startsWith('bnvar'))") == extension
        for opened, whose in enumerate(["foreign", "own"]):
            lab.command("docmanager:open", path=f"{whose}-{extension}.ipynb")
            notebook = lab.page.locator(".jp-NotebookPanel").nth(opened)
            assert (seen(notebook, 2 - extension), trusted(lab)) == (last[extension:], whose == "own")
            assert not extension or is_alive(lab, notebook, ensemble.head(100))
        if extension:
            lab.open(f"own-{extension}.ipynb")
            lab.command("notebook:run-all-cells")
            lab.finished()
            expect(notebook.get_by_text(NOTICE)).to_have_count(0)
        assert lab.errors == []


@pytest.mark.parametrize("sanitized", [False, True])
def test_an_exported_page_is_alive_or_if_sanitized_clean(chrome, shared, ensemble, sanitized, tmp_path):
    path, last = shared
    (exported := tmp_path / "page.html").write_text(
        nbconvert.HTMLExporter(sanitize_html=sanitized).from_filename(str(path))[0], "utf-8"
    )
    with chrome.new_page() as page:
        page.route(
            re.compile("^https?:"), lambda route: route.abort()
        )  # nbconvert's own MathJax and the like
        page.goto(exported.as_uri())
        assert seen(page, 1 + sanitized) == last[not sanitized :]
        assert sanitized or is_alive(driving.Screen(page), page, ensemble.head(100))
        assert not re.search(r"</?[a-z]+[ >]", "".join(page.locator(".jp-OutputArea").all_inner_texts()))
        expect(page.locator("table")).to_contain_text("Total variance")
