"""Each view, driven as a user would, shows the library's numbers."""

import re
import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

import bnvar
from bnvar._display import figure
from tests.browser.driving import above, eventually

START = 'import bnvar\ndata = bnvar.examples.sample("asia", rows=1000, seed=0)\n'
ASIA = (
    f'{START}truth = bnvar.examples.network("asia")\n'
    "dashboard = bnvar.explore(data, truth=truth, recommended=False, assess=False)\ndashboard"
)


@pytest.fixture
def dashboard(lab, ensemble):
    lab.rerun(ASIA)
    lab.finished()
    lab.shows(ensemble)
    return lab


def test_the_quick_start_is_assessed_and_follows_both_sliders_and_a_picked_cell(new_lab, asia):
    lab = new_lab
    found = bnvar.assess(asia, seed=0)
    ensemble = found.ensemble
    shutil.copy(Path(__file__).parents[2] / "notebooks/quick-start.ipynb", lab.folder)
    lab.open("quick-start.ipynb")
    lab.command("notebook:run-all-cells")
    lab.finished()
    lab.shows(ensemble)
    expect(lab.view("network").locator(".bnvar-stage")).to_be_in_viewport(ratio=0.9)
    eventually(lab.edges, above(ensemble))
    assert lab.python("len(comparison)") == 8
    expect(lab.root.locator(".bnvar-headline")).to_have_text(found.headline)
    network = lab.view("network")
    expect(network.locator(".bnvar-edge.bnvar-probable")).to_have_count(int(found.edges().trusted.sum()))
    expect(network.locator(".bnvar-share")).to_contain_text("% false")
    assert bnvar.load(lab.download("Assessment (.bnvar)")).edges().equals(found.edges())
    lab.press("Copy call")
    expect(lab.root.locator(".bnvar-code")).to_have_text("bnvar.assess(data, seed=0)")

    lab.step("Replicates", 1)
    lab.finished(300)
    lab.shows(ensemble.extend(100))
    lab.step("Sample size", -2)
    smaller = bnvar.bootstrap(
        asia, ensemble.settings.learner, replicates=300, sample_size=300, resampling="halves", seed=0
    )
    lab.shows(smaller)
    eventually(lab.edges, above(smaller))
    total = smaller.select("varying").variability().total
    expect(lab.root.locator(".bnvar-measure b").first).to_have_text(f"{total.normalized:.2f}")

    matrix = lab.view("covariance")
    names = matrix.locator(".bnvar-row span").all_inner_texts()
    pair = [tuple(names[i].split(" – ")) for i in (3, 1)]
    cell = matrix.locator("canvas"), 1.5 / len(names), 3.5 / len(names)
    lab.point_at(*cell)
    limits = smaller.bounds(*pair)
    for line in (
        f"Both: p = {limits.joint:.3f}",
        f"Covariance {limits.covariance:.4f}",
        f"to {limits.frechet[1]:.4f}",
    ):
        expect(matrix.locator(".bnvar-tip")).to_contain_text(line.replace("-", "−"))
    lab.click_at(*cell)
    expect(lab.view("network").locator(".bnvar-edge.bnvar-picked")).to_have_count(2)
    assert lab.python("dashboard.selection") == list(map(list, pair))
    lab.ask("together")
    expect(lab.view("bounds")).to_contain_text("The picked pair")
    expect(lab.view("bounds")).to_contain_text(f"±{limits.cauchy_schwarz[1]:.4f}")


def test_network(dashboard, ensemble):
    lab, view = dashboard, dashboard.view("network")
    view.get_by_label("Truth").uncheck()
    lab.step("Threshold", 30)
    eventually(lambda: round(lab.python("dashboard.threshold"), 2), 0.5)
    eventually(lab.edges, above(ensemble, 0.5))

    strongest = view.locator(".bnvar-edge").last
    u, v = re.match(r"(.*) – (.*):", strongest.get_attribute("aria-label")).groups()
    row = ensemble.select([(u, v)]).edges().iloc[0]
    lab.point_at(strongest.locator(".bnvar-halo"))
    expect(view.locator(".bnvar-tip")).to_contain_text(f"{row.lower:.3f} to {row.upper:.3f}")
    lab.click_at(strongest.locator(".bnvar-halo"))
    eventually(lambda: lab.python("dashboard.selection"), [[u, v]])
    lab.page.keyboard.press("Escape")
    eventually(lambda: lab.python("dashboard.selection"), [])

    node = view.locator(".bnvar-node").first
    before = node.bounding_box()
    lab.drag(node, 30, 20)
    lab.step("Replicates", -1)
    lab.shows(ensemble.head(150))
    assert node.bounding_box()["x"] == pytest.approx(before["x"] + 30, abs=2)
    view.get_by_role("button", name="Zoom in").click()
    assert node.bounding_box()["width"] == pytest.approx(1.5 * before["width"], rel=0.02)

    view.get_by_label("Truth").check()
    truth = set(map(frozenset, bnvar.examples.network("asia").edges))
    drawn = set(above(ensemble.head(150), 0.5))
    expect(view.locator(".bnvar-edge.bnvar-missed")).to_have_count(len(truth - drawn))
    expect(view.locator(".bnvar-edge.bnvar-false")).to_have_count(len(drawn - truth))
    view.get_by_label("Truth").uncheck()
    view.get_by_label("One replicate").check()
    lab.step("Replicate0", 3)
    eventually(lambda: set(lab.edges()), set(map(frozenset, ensemble.graph(3).edges)))


def test_controls(dashboard, asia):
    lab = dashboard
    lab.choose("Learner", "PC-stable")
    lab.choose("Test", "x2")
    lab.choose("Resampling", "subsample")
    lab.root.get_by_label("Seed").fill("7")
    lab.page.keyboard.press("Enter")
    wanted = bnvar.bootstrap(asia, bnvar.learners.PC(test="x2"), resampling="subsample", seed=7)
    lab.shows(wanted)
    lab.finished()
    lab.root.get_by_role("button", name="Copy call").click()
    code = lab.root.locator(".bnvar-code").inner_text()
    eventually(lambda: lab.page.evaluate("navigator.clipboard.readText()"), code)
    assert eval(code, {"bnvar": bnvar, "data": asia}).edges().equals(wanted.edges())

    lab.choose("Resampling", "nonparametric")
    expect(lab.view("controls").locator(".widget-readout").last).to_have_text("1,000")
    lab.step("Sample size", 1)  # it ends at the size of the table
    lab.step("Sample size", -1)
    expect(lab.view("controls").locator(".widget-readout").last).to_have_text("700")

    lab.python("dashboard.update(replicates=1_000_000)")
    expect(lab.view("controls").locator(".bnvar-status")).to_contain_text(re.compile(r"\d{3} of 1,000,000"))
    lab.root.get_by_role("button", name="Cancel").click()
    expect(lab.view("controls").locator(".bnvar-status")).to_contain_text("Stopped at")
    assert 100 <= lab.python("len(dashboard.ensemble)") < 1_000_000


def test_covariance_bounds_and_spectrum(dashboard, ensemble):
    lab = dashboard
    lab.ask("together")
    matrix, bounds, spectrum = map(lab.view, ("covariance", "bounds", "spectrum"))
    lab.choose("by", "name")
    lab.choose("Show", "Correlation")
    varying = ensemble.select("varying")
    names = sorted(f"{u} – {v}" for u, v in varying.pairs)
    expect(matrix.locator(".bnvar-row span")).to_have_text(names)
    expect(matrix.locator(".bnvar-legend")).to_contain_text("Correlation")
    matrix.locator(".bnvar-stage").focus()
    for key in ("ArrowDown", "ArrowDown"):
        lab.page.keyboard.press(key)
    first, second = (tuple(name.split(" – ")) for name in names[:2])
    r = varying.correlation().loc[first, second]
    expect(matrix.locator(".bnvar-tip")).to_contain_text(f"Correlation {r:.4f}".replace("-", "−"))

    top = ensemble.associations(1).iloc[0]
    expect(bounds).to_contain_text(f"{top.covariance:.4f}".replace("-", "−"))
    dots = bounds.locator(".bnvar-wide .object_grp")
    lowest = dots.evaluate_all("all => all.map(dot => dot.getBoundingClientRect().y)")
    lab.click_at(dots.nth(lowest.index(min(lowest))))
    together = ensemble.associations(1, relation="accompany").iloc[0]
    eventually(
        lambda: set(map(tuple, lab.python("dashboard.selection"))), {together["first"], together["second"]}
    )

    loadings = ensemble.pca().loadings["PC1"]
    expect(spectrum.locator(".bnvar-loading").first).to_contain_text(f"{loadings.abs().max():.2f}")
    lab.click_at(spectrum.locator(".object_grp").last)
    expect(spectrum.locator(".bnvar-edge").first).to_be_attached()
    picked = ensemble.graph(lab.python("dashboard.state.replicate"))
    eventually(lambda: set(lab.edges("spectrum")), set(map(frozenset, picked.edges)))


def test_comparison_convergence_and_test(dashboard, asia, ensemble):
    lab = dashboard
    lab.ask("enough")
    total = ensemble.variability().total
    reach = (total.interval[1] - total.interval[0]) / 2 / total.value
    expect(lab.view("convergence")).to_contain_text(f"±{reach:.1%}")
    expect(lab.view("samplesizes").locator(".bnvar-status")).to_have_text("800 replicates")

    lab.ask("learners")
    view = lab.view("comparison")
    view.get_by_role("button", name="mmhc").click()
    view.get_by_role("button", name="tabu").click()
    view.get_by_label("Sample sizes").fill("100 400")
    lab.page.keyboard.press("Enter")
    wanted = bnvar.compare(asia, ["hc", "tabu"], sample_sizes=[100, 400], seed=0)
    expect(view.locator("td:nth-child(3)")).to_have_text(list(map(figure, wanted.table().total)))
    expect(view).to_contain_text(wanted.difference(("hc", 400), ("tabu", 400), seed=0).conclusion)

    lab.ask("chance")
    expect(lab.view("test")).to_contain_text(ensemble.max_entropy_test(seed=0).conclusion)
    lab.choose("Method", "Asymptotic")
    lab.choose("Statistic", "Squared Frobenius norm")
    result = ensemble.max_entropy_test("frobenius", method="asymptotic")
    expect(lab.view("test")).to_contain_text(figure(result.statistic))
    lab.choose("Edges", "The picked edges")
    expect(lab.view("test").locator(".bnvar-error")).to_contain_text("No edge is picked")


def test_the_two_edge_lab_needs_no_data(lab):
    lab.rerun("import bnvar\nview = bnvar.widgets.TwoEdgeLab()\nview")
    view = lab.view("twoedgelab")
    expect(view).to_contain_text("0.896")
    view.get_by_role("button", name="Σ2").click()
    expect(view).to_contain_text("It lies on a Fréchet bound")
    expect(view).to_contain_text("0.675")
    view.get_by_role("button", name="Σ3").click()
    expect(view.locator(".bnvar-error")).to_contain_text("Out of reach")
    for readout, typed in zip(view.locator(".widget-readout").all(), ["0.25", "0.25", "0.1875"], strict=True):
        readout.fill(typed)
        lab.page.keyboard.press("Enter")
    expect(view).to_contain_text("−0.0625 to 0.1875. It lies on a Fréchet bound")
    view.get_by_role("button", name="Fair coins").click()
    expect(view).to_contain_text("−0.2500 to 0.2500")
    lab.page.wait_for_timeout(300)
    lab.drag(view.locator(".bnvar-chart").first.locator(".object_grp").last, 0, -30)
    eventually(lambda: lab.python("float(view.sigma[0, 1])") > 0.03, True)


def test_downloads(dashboard, ensemble):
    lab = dashboard
    assert lab.download("PNG").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in lab.download("SVG").read_text("utf-8")
    table = pd.read_csv(lab.download("Edges (CSV)"))
    assert {frozenset((r.source, r.target)): r.probability for r in table.itertuples()} == above(ensemble, 0)
    assert set(map(frozenset, nx.read_graphml(lab.download("Graph (GraphML)")).edges)) == set(above(ensemble))
    assert bnvar.load(lab.download("Ensemble (.bnvar)")).edges().equals(ensemble.edges())


def test_an_upload_with_a_stray_word_is_asked_about_and_can_be_corrected(dashboard, tmp_path):
    lab, table = dashboard, bnvar.examples.sample("ecoli70", rows=120, seed=0).iloc[:, :6].round(3)
    stray = table.astype(object)
    stray.iloc[40, 2] = "spilt"
    stray.to_csv(tmp_path / "genes.csv", sep=";", index=False)
    lab.ask("data")
    lab.upload(tmp_path / "genes.csv")
    expect(lab.view("data").locator(".bnvar-question")).to_contain_text("spilt")
    lab.choose("Column", table.columns[2])
    lab.choose("is", "dropped")
    expect(lab.view("data")).to_contain_text("genes.csv: 120 rows and 5 columns in use")
    lab.shows(bnvar.bootstrap(table.drop(columns=table.columns[2]), seed=0))
