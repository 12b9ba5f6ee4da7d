import random

import pytest
from playwright.sync_api import expect

import bnvar
from tests.browser.driving import above, eventually

pytestmark = pytest.mark.slow

START = 'import bnvar\ndata = bnvar.examples.sample("asia", rows=1000, seed=0)\n'
HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "a$b$",
    "the quick brown fox jumps over the lazy dog and runs away...",
]
WORKING = "[t.name for t in __import__('threading').enumerate() if t.name.startswith('bnvar')]"


def test_after_fifty_rapid_moves_the_screen_equals_a_fresh_run(lab):
    lab.rerun(
        'import bnvar\nalarm = bnvar.examples.sample("alarm", rows=2000, seed=0)\n'
        "d = bnvar.explore(alarm, recommended=False)\nd"
    )
    lab.finished()
    moves = random.Random(0)
    for _ in range(50):
        lab.step(moves.choice(["Replicates", "Sample size"]), moves.choice([-1, 1]))
    readouts = lab.view("controls").locator(".widget-readout").all_inner_texts()
    replicates, size = (int(text.replace(",", "")) for text in readouts)
    assert (replicates, size) != (200, 2000)
    data = bnvar.examples.sample("alarm", rows=2000, seed=0)
    fresh = bnvar.bootstrap(data, replicates=replicates, sample_size=size, seed=0)
    lab.finished(replicates)
    lab.shows(fresh)
    eventually(lab.edges, above(fresh))
    assert lab.python("d.ensemble.edges().probability.tolist()") == fresh.edges().probability.tolist()


def test_rerunning_and_closing_leave_no_work_and_no_growth(new_lab):
    lab = new_lab
    lab.run(
        START + "import gc, ipywidgets, psutil", "bnvar.explore(data, recommended=False, replicates=100_000)"
    )
    alive = "[gc.collect(), len(ipywidgets.widgets.widget._instances), len(gc.get_objects())][1:]"

    def rerun(times):
        for _ in range(times):
            lab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
            lab.command("notebook:run-cell")
            expect(lab.view("network").locator(".bnvar-edge").first).to_be_attached()
        lab.root.get_by_role("button", name="Cancel").click()
        eventually(lambda: lab.python(WORKING), [])
        lab.python("_.update(replicates=10, seed=1)")
        lab.finished(10)
        return lab.python(alive)

    expect(lab.view("network").locator(".bnvar-edge").first).to_be_attached()
    (widgets, objects), (later_widgets, later_objects) = rerun(2), rerun(8)
    assert later_widgets == widgets
    assert later_objects < objects + 8 * 2_000  # one dashboard alone is over 10,000

    lab.python("_.update(replicates=100_000)")
    lab.python("_.close()")
    eventually(lambda: lab.python(WORKING), [])
    assert lab.python(alive)[0] == 0


def test_a_page_too_busy_for_anywidgets_timer_still_follows_and_assesses(new_lab, ensemble):
    lab = new_lab
    lab.page.evaluate(
        "() => { const timeout = AbortSignal.timeout; "
        "AbortSignal.timeout = () => timeout.call(AbortSignal, 0); }"
    )
    late = []
    lab.page.on("pageerror", late.append)
    lab.run(START + "bnvar.explore(data, recommended=False, assess=False)")
    lab.finished()
    lab.step("Replicates", -2)
    eventually(lab.edges, above(ensemble.head(100)))
    assert late
    lab.press("Assess")
    found = bnvar.assess(ensemble.head(100))
    expect(lab.root.locator(".bnvar-headline")).to_have_text(found.headline)
    lab.ask("calibration")
    expect(lab.view("calibration")).to_contain_text(found.methods)
    lab.choose("False discovery rate", "20%")
    expect(lab.root.locator(".bnvar-headline")).to_have_text(
        bnvar.assess(ensemble.head(100), fdr=0.2).headline
    )


def test_two_dashboards_and_two_views_of_one(lab, ensemble):
    lab.rerun(
        START + "a = bnvar.explore(data, recommended=False, assess=False)\na",
        "b = bnvar.explore(data, seed=1, recommended=False, assess=False)\nb",
        "a",
    )
    first, second, again = (lab.page.locator(".bnvar-dashboard-view").nth(i) for i in range(3))
    for lab.root in (again, second, first):
        lab.finished()
    lab.step("Replicates", -2)
    for lab.root in (first, again):
        lab.shows(ensemble.head(100))
        eventually(lab.edges, above(ensemble.head(100)))
    lab.click_at(again.locator(".bnvar-edge .bnvar-halo").last)
    expect(first.locator(".bnvar-edge.bnvar-picked")).to_have_count(1)
    assert lab.python("[len(b.ensemble), b.selection]") == [200, []]
    expect(second.locator(".bnvar-picked")).to_have_count(0)
    lab.ask("together")
    for view in (first, again):
        expect(view.locator(".bnvar-bounds-view .object_grp").first).to_be_attached()
    expect(second.locator(".bnvar-bounds-view")).to_have_count(0)


def test_a_users_text_stays_text(lab):
    lab.rerun(
        START + f"data = data.head(300).rename(columns=dict(zip(['tub', 'lung', 'xray'], {HOSTILE!r})))\n"
        "bnvar.explore(data, recommended=False, assess=False)",
        "bnvar.bootstrap(data, seed=0)",
    )
    lab.finished()
    nodes = lab.view("network").locator(".bnvar-node").all_text_contents()
    assert set(HOSTILE) <= set(nodes)
    for question in ("What moves together?", "Data"):
        lab.root.locator(".bnvar-tabs button", has_text=question).last.click()
        for name in HOSTILE:
            expect(lab.root.locator(".bnvar-dashboard-view")).to_contain_text(name)
        assert lab.page.locator(".jp-OutputArea :is(img[src=x], mjx-container)").count() == 0
    expect(lab.page.locator(".jp-OutputArea-output").last).to_contain_text("a$b$")


def test_two_hundred_nodes_say_what_is_left_out(lab):
    lab.rerun(
        "import bnvar, numpy as np\n"
        "r = np.random.default_rng(0)\n"
        "pairs = [(f'n{i}', f'n{j % 200}') for i in range(200) for j in range(i + 1, i + 11)]\n"
        "p = np.where(np.arange(2000) % 10, 0.08, 0.8)\n"
        "graphs = [[pairs[i] for i in np.flatnonzero(r.random(2000) < p)] for _ in range(200)]\n"
        "bnvar.explore(bnvar.Ensemble.from_graphs(graphs))"
    )
    expect(lab.view("network").locator(".bnvar-node")).to_have_count(200)
    expect(lab.view("network")).to_contain_text("200 of the 2,000 edges")
    lab.ask("together")
    lab.choose("top", "250")
    expect(lab.view("covariance")).to_contain_text("250 most variable of 2,000")
    for _ in range(6):
        lab.view("covariance").get_by_role("button", name="Zoom in").click()
    expect(lab.view("covariance").locator(".bnvar-row span").first).to_contain_text(" – ")
