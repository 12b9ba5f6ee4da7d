"""The screenshots in docs/images. Given a folder: every tab on three tables, in both themes at two widths."""

import itertools
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

import bnvar
from bnvar.widgets._tabs import PAGES
from tests.browser import driving
from tests.browser.test_relation import pick, survey
from tests.tables import chain, stacked

IMAGES = Path(__file__).parents[2] / "docs/images"


def example(name, rows):
    return f'bnvar.examples.sample("{name}", rows={rows}, seed=0)'


def start(lab, data, more=""):
    lab.command("application:toggle-left-area")
    lab.run(f"import bnvar\ndashboard = bnvar.explore({data}{more})\ndashboard")
    lab.finished()


def shoot(lab, tab, path):
    if lab.python("dashboard.tab") != tab:
        lab.ask(tab)
    lab.python("dashboard.wait()")
    lab.page.mouse.move(0, 0)
    lab.page.wait_for_timeout(1000)
    lab.view("dashboard").screenshot(path=path)


def for_the_manual(server):
    with server.tab(1280, 900, 1.5) as lab:
        start(lab, example("alarm", 5000))
        shoot(lab, "edges", IMAGES / "dashboard.png")
    with server.tab(1280, 1800) as lab:
        start(lab, example("asia", 1000), ', truth=bnvar.examples.network("asia")')
        for tab in sorted(PAGES.keys() - {"groups"}, key=lambda tab: tab == "lab"):
            if tab == "lab":
                lab.theme("dark")
            shoot(lab, tab, IMAGES / f"{tab}.png")
        lab.theme("light")
    with server.tab(1280, 1800) as lab:
        two = stacked(chain(300, 6, [0.5, 0.6, -0.6, 0.5, 0.4]), chain(300, 6, [0.5, 0.6, -0.6, 0, 0.4], 1))
        two.to_csv(lab.folder / "two.csv", index=False)
        start(lab, 'bnvar.Dataset("two.csv", drop="group")')
        lab.ask("groups")
        lab.choose("Groups", "group")
        shoot(lab, "groups", IMAGES / "groups.png")
        (lab.folder / "two.csv").unlink()
    with server.tab(1280, 1800) as lab:
        survey().to_csv(lab.folder / "survey.csv", index=False)
        start(lab, '"survey.csv"')
        lab.python("dashboard.wait()")
        pick(lab, "age", "mood")
        lab.page.mouse.move(0, 0)
        lab.page.wait_for_timeout(1500)
        lab.view("network").screenshot(path=IMAGES / "relation.png")
        (lab.folder / "survey.csv").unlink()
    with server.tab(1280, 740) as lab:
        bnvar.assess(bnvar.examples.sample("child", rows=2000, seed=0), seed=0).save(
            lab.folder / "child.bnvar"
        )
        for notebook in lab.folder.glob("*.ipynb"):
            notebook.unlink()
        lab.command("filebrowser:refresh")
        lab.command("docmanager:open", path="child.bnvar")
        expect(lab.page.locator(".bnvar-viewer .bnvar-node")).to_have_count(20)
        lab.page.screenshot(path=IMAGES / "viewer.png")


def for_review(server, folder, files):
    """`files` are tables to use beside asia and alarm, in place of ecoli70."""
    folder.mkdir(exist_ok=True)
    tables = {Path(file).name.split(".")[0]: repr(str(Path(file).resolve())) for file in files}
    tables = {"asia": example("asia", 1000), "alarm": example("alarm", 5000)} | (
        tables or {"ecoli70": example("ecoli70", 300)}
    )
    for (name, data), width in itertools.product(tables.items(), [1280, 1920]):
        with server.tab(width, 1800) as lab:
            lab.run(f"import bnvar\ndashboard = bnvar.explore({data})\ndashboard")
            lab.finished()
            for theme in ("dark", "light"):
                lab.theme(theme)
                for tab in PAGES:
                    shoot(lab, tab, folder / f"{name}-{width}-{theme}-{tab}.png")
            assert lab.errors == []


if __name__ == "__main__":
    with (
        TemporaryDirectory() as home,
        driving.browser() as chrome,
        driving.jupyterlab(chrome, Path(home)) as running,
    ):
        if sys.argv[1:]:
            for_review(running, Path(sys.argv[1]), sys.argv[2:])
        else:
            for_the_manual(running)
