"""The course card and the file viewer in JupyterLab, and the extension in Notebook 7."""

import re
import zipfile

import nbformat
import pyreadstat
import pytest
from playwright.sync_api import expect

import bnvar
from bnvar.widgets._stored import SCRIPT, VIEWS
from tests.browser import driving
from tests.browser.driving import above, eventually


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("jupyter")


@pytest.fixture(scope="module")
def server(chrome, home):
    with driving.jupyterlab(chrome, home) as running:
        yield running


def choose_lesson(lab, number):
    lab.page.evaluate("void jupyterapp.commands.execute('bnvar:course')")
    dialog = lab.page.locator(".jp-Dialog")
    dialog.locator("select").select_option(index=number)
    dialog.get_by_role("button", name="Open", exact=True).click()
    return dialog


@pytest.mark.slow
def test_the_course_offers_the_copy_that_exists(chrome, home, request):
    for folder in ("class", "other"):
        (home / "work" / folder).mkdir(parents=True)
    mine = home / "work/class/1-edges-as-coins.ipynb"
    with driving.jupyterlab(chrome, home) as yesterday, yesterday.tab() as lab:
        lab.command("filebrowser:go-to-path", path="class")
        choose_lesson(lab, 1)
        expect(lab.page.get_by_role("heading", name="edges as coins")).to_be_visible()
    notebook = nbformat.read(mine, as_version=4)
    notebook.cells[0].source = "# My work"
    nbformat.write(notebook, mine)

    server = request.getfixturevalue("server")
    with server.tab() as lab:  # after a restart, in a browser that remembers nothing
        lab.command("filebrowser:go-to-path", path="class")
        dialog = choose_lesson(lab, 1)
        expect(dialog).to_contain_text("class/1-edges-as-coins.ipynb, saved")
        dialog.get_by_role("button", name="Open my copy").click()
        expect(lab.page.get_by_role("heading", name="My work")).to_be_visible()
        assert list(mine.parent.glob("*.ipynb")) == [mine]

        lab.command("filebrowser:go-to-path", path="/other")
        choose_lesson(lab, 1).get_by_role("button", name="New blank copy").click()
        expect(lab.page.get_by_role("heading", name="edges as coins")).to_be_visible()
        assert (server.folder / "other" / mine.name).exists()
        assert "My work" in mine.read_text("utf-8")


def test_the_viewer_follows_its_file_through_every_kind_of_result(server, asia, ensemble):
    path = server.folder / "run.bnvar"
    ensemble.save(path)
    with server.tab() as lab:
        lab.command("docmanager:open", path=path.name)
        viewer = lab.page.locator(".bnvar-viewer")
        viewer.get_by_label("Threshold").fill("1")
        certain = above(ensemble, 0.9999)
        assert certain
        eventually(lambda: driving.edges_in(viewer), certain)

        advice = viewer.locator("pre").inner_text().replace(path.name, str(path))
        exec(advice.replace("bnvar.explore", "dashboard = bnvar.explore"), names := {})
        assert names["dashboard"].ensemble.edges().equals(ensemble.edges())

        viewer.get_by_label("Threshold").fill("0.3")
        other = bnvar.bootstrap(asia, replicates=30, seed=5)
        other.save(path)
        eventually(lambda: driving.edges_in(viewer), above(other, 0.3))

        whole = path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            checksum = archive.getinfo("0/arcs.npy").CRC.to_bytes(4, "little")
        genes = bnvar.examples.sample("ecoli70", rows=150, seed=0)
        lactose = genes[["lacA", "lacY", "lacZ", "eutG", "asnA", "cspG", "ygcE"]]
        shows_the_assessment(viewer, bnvar.assess(lactose, hidden_causes=False, seed=0), path)
        shows_the_groups(viewer, lactose, path)

        path.write_bytes(whole.replace(checksum, bytes(4)))
        expect(viewer).to_contain_text("run.bnvar is damaged")
        path.unlink()
        expect(viewer).to_contain_text("run.bnvar has been moved or deleted")
        path.write_bytes(whole)
        eventually(lambda: driving.edges_in(viewer), above(other, 0.3))
        expect(lab.page.locator(".jp-Dialog")).to_have_count(0)


def shows_the_assessment(viewer, assessment, path):
    assessment.save(path)
    expect(viewer.locator("h2")).to_have_text(assessment.headline)
    table = assessment.edges()
    stand_ins = sum(map(len, assessment.alternatives().edges))
    assert stand_ins and table.trusted.any()
    viewer.get_by_label("Threshold").fill("0.1")
    expect(viewer.locator(".bnvar-edge.bnvar-probable")).to_have_count(int(table.trusted.sum()))
    expect(viewer.locator(".bnvar-edge.bnvar-stand-in")).to_have_count(stand_ins)
    expect(viewer.locator(".bnvar-legend")).to_contain_text(f"Trusted ({table.trusted.sum()})")
    share = assessment.false_share(table.probability[table.probability > 0.1].min())
    shown = re.search(r"([\d.]+)% false", viewer.locator(".bnvar-share").inner_text())
    assert float(shown[1]) == pytest.approx(100 * share, abs=0.5)
    viewer.get_by_label("Threshold").fill("0.3")


def shows_the_groups(viewer, table, path):
    table = table.assign(batch=["one", "two"] * 75, lacZ=-table.lacZ)
    groups = bnvar.compare_groups(table, "batch", permutations=19, seed=0)
    groups.save(path)
    viewer.get_by_role("combobox").select_option("batch: two (75 rows)")
    expect(viewer.get_by_label("Threshold")).to_be_hidden()
    drawn = driving.edges_in(viewer)
    assert set(drawn) == set(map(frozenset, groups.graph("two").edges))
    assert min(drawn.values()) < 0


@pytest.mark.slow
def test_in_notebook_7_the_right_click_runs_the_dashboard_once_and_a_save_keeps_it(server, asia, ensemble):
    pyreadstat.write_sav(asia[["smoke", "lung", "bronc"]].astype(str), server.folder / "three.sav")
    ensemble.save(server.folder / "saved.bnvar")
    with server.tab() as lab:
        tree = lab.page
        tree.goto(f"{server.url}/tree")
        tree.get_by_text("three.sav").click(button="right")
        with tree.context.expect_page() as opened:
            tree.get_by_role("menuitem", name="Explore with bnvar").click()
        notebook = driving.Screen(opened.value)
        assessment = bnvar.assess(server.folder / "three.sav", seed=0)
        expect(notebook.page.locator(".bnvar-headline")).to_have_text(assessment.headline)
        eventually(notebook.edges, above(assessment.ensemble))
        assert "/notebooks/three.ipynb" in notebook.page.url
        assert tree.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('bnvar:'))") == []
        notebook.step("Replicates", -2)
        notebook.page.keyboard.press("Control+s")
        last = assessment.ensemble.head(100).variability().headline
        eventually(lambda: last in (server.folder / "three.ipynb").read_text("utf-8"), True)
        outputs = nbformat.read(server.folder / "three.ipynb", as_version=4).cells[0].outputs
        kinds = {kind for output in outputs for kind in output.data}
        assert kinds == {"text/plain", "text/html", "image/png", VIEWS, SCRIPT}

        with tree.context.expect_page() as opened:
            tree.get_by_text("saved.bnvar").dblclick()
        eventually(lambda: driving.edges_in(opened.value.locator(".bnvar-viewer")), above(ensemble))
