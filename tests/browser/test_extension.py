"""The course card and the file viewer in JupyterLab, and the extension in Notebook 7."""

import zipfile

import nbformat
from playwright.sync_api import expect

import bnvar
from tests.browser import driving
from tests.browser.driving import above, eventually


def choose_lesson(lab, number):
    lab.page.evaluate("void jupyterapp.commands.execute('bnvar:course')")
    dialog = lab.page.locator(".jp-Dialog")
    dialog.locator("select").select_option(index=number - 1)
    dialog.get_by_role("button", name="Open", exact=True).click()
    return dialog


def test_the_course_offers_the_copy_that_exists(server):
    (server.folder / "class").mkdir()
    (server.folder / "other").mkdir()
    mine = server.folder / "class/1-edges-as-coins.ipynb"
    with server.tab() as lab:
        lab.command("filebrowser:go-to-path", path="class")
        choose_lesson(lab, 1)
        expect(lab.page.get_by_role("heading", name="edges as coins")).to_be_visible()
    notebook = nbformat.read(mine, as_version=4)
    notebook.cells[0].source = "# My work"
    nbformat.write(notebook, mine)

    with server.tab() as lab:  # the next day, in a browser that remembers nothing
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


def test_the_viewer_follows_its_file(server, asia, ensemble):
    path = server.folder / "run.bnvar"
    ensemble.save(path)
    with server.tab() as lab:
        lab.command("docmanager:open", path=path.name)
        viewer = lab.page.locator(".bnvar-viewer")
        viewer.get_by_label("Threshold").fill("1")
        certain = above(ensemble, 0.9999)
        assert certain
        eventually(lambda: driving.edges_in(viewer), certain)

        viewer.get_by_label("Threshold").fill("0.3")
        other = bnvar.bootstrap(asia, replicates=30, seed=5)
        other.save(path)
        eventually(lambda: driving.edges_in(viewer), above(other, 0.3))

        whole = path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            checksum = archive.getinfo("0/arcs.npy").CRC.to_bytes(4, "little")
        path.write_bytes(whole.replace(checksum, bytes(4)))
        expect(viewer).to_contain_text("run.bnvar is damaged")
        path.unlink()
        expect(viewer).to_contain_text("run.bnvar has been moved or deleted")
        path.write_bytes(whole)
        eventually(lambda: driving.edges_in(viewer), above(other, 0.3))
        expect(lab.page.locator(".jp-Dialog")).to_have_count(0)


def test_in_notebook_7_the_right_click_runs_the_dashboard_once(server, asia, ensemble):
    asia[["smoke", "lung", "bronc"]].to_csv(server.folder / "three.csv", index=False)
    ensemble.save(server.folder / "saved.bnvar")
    with server.tab() as lab:
        tree = lab.page
        tree.goto(f"{server.url}/tree")
        tree.get_by_text("three.csv").click(button="right")
        with tree.context.expect_page() as opened:
            tree.get_by_role("menuitem", name="Explore with bnvar").click()
        notebook = driving.Screen(opened.value)
        expect(notebook.page.locator(".bnvar-node")).to_have_count(3)
        assert frozenset({"smoke", "lung"}) in notebook.edges()
        assert "/notebooks/three.ipynb" in notebook.page.url
        assert tree.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('bnvar:'))") == []

        with tree.context.expect_page() as opened:
            tree.get_by_text("saved.bnvar").dblclick()
        eventually(lambda: driving.edges_in(opened.value.locator(".bnvar-viewer")), above(ensemble))
