"""What leaves the screen is what it shows, and nothing chosen is dropped."""

import re

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect

import bnvar
from bnvar.learners import HillClimb, Tabu
from tests.browser.driving import eventually
from tests.widgets.test_reading import PERSON, WHOSE, clinic

START = 'import bnvar\nsurvey = bnvar.examples.sample("asia", rows=1000, seed=0)'


@pytest.fixture
def explore(lab):
    def run(arguments="survey", replicates=50):
        lab.rerun(
            START,
            f"d = bnvar.explore({arguments}, replicates={replicates}, recommended=False, assess=False)\nd",
        )
        expect(lab.view("dashboard")).to_be_visible()
        return lab

    return run


def copied(lab):
    lab.press("Copy call")
    code = lab.root.locator(".bnvar-code").inner_text()
    eventually(lambda: lab.page.evaluate("navigator.clipboard.readText()"), code)
    return code


def arrowheads(lab):
    """For each edge drawn, whether it has one."""
    edges = lab.view("network").locator(".bnvar-edge:not(.bnvar-absent)")
    found = edges.evaluate_all("all => all.map(e => [e.ariaLabel, !!e.querySelector('.bnvar-head')])")
    return {frozenset(label.split(":")[0].split(" – ")): headed for label, headed in found}


def test_the_downloaded_graph_and_the_copied_call_are_those_on_the_screen(explore, ensemble):
    lab = explore()
    lab.finished(50)
    lab.page.evaluate(
        "document.addEventListener('click', (event) => { window.clicked = event.target.download; })"
    )
    for single in (False, True):
        lab.view("network").get_by_label("One replicate").set_checked(single)
        expect(lab.view("network")).to_contain_text("Replicate 0 has" if single else "threshold of 0.2")
        graph = nx.read_graphml(lab.download("Graph (GraphML)"))
        headed = {frozenset(arc): arc[::-1] not in graph.edges for arc in graph.edges}
        eventually(lambda: arrowheads(lab), headed)
        assert "50 replicates of hc" in graph.graph["description"]
    assert set(graph.edges) == set(ensemble.graph(0).edges)
    assert lab.page.evaluate("window.clicked") == "bnvar-network.graphml"  # as VS Code would hear it

    lab.python("d.update(replicates=1_000_000)")
    expect(lab.view("controls").locator(".bnvar-status")).to_contain_text(re.compile(r"\d{3} of 1,000,000"))
    lab.press("Cancel")
    expect(lab.view("controls")).to_contain_text("Stopped at")
    code = copied(lab)
    assert code.startswith("bnvar.bootstrap(survey, ")
    assert lab.python(f"{code}.edges().equals(d.ensemble.edges())")


def test_a_comparison_is_cancelled_downloaded_and_copied(explore, asia):
    lab = explore()
    lab.finished(50)
    lab.ask("learners")
    view, status = lab.view("comparison"), lab.view("comparison").locator(".bnvar-status")
    lab.type("Sample sizes", "many")
    expect(view.locator(".bnvar-error")).to_contain_text("whole numbers")
    lab.type("Sample sizes", "300000 400000 500000")
    expect(view.locator(".bnvar-error")).to_contain_text("larger than the table")
    lab.choose("Resampling", "parametric")
    expect(status).to_contain_text("of 300 replicates")
    expect(view.locator(".bnvar-error")).to_have_count(0)
    view.get_by_role("button", name="Cancel").click()
    expect(status).to_contain_text("Stopped at")
    expect(view.locator("td")).to_have_count(0)

    lab.choose("Resampling", "nonparametric")
    expect(view.locator(".bnvar-error")).to_contain_text("larger than the table")
    lab.type("Sample sizes", "50,100,200")
    expect(status).to_have_text("300 replicates")
    wanted = bnvar.compare(asia, ["hc", "mmhc"], sample_sizes=[50, 100, 200], replicates=50, seed=0)
    assert pd.read_csv(lab.download("Table (CSV)")).total.tolist() == pytest.approx(
        wanted.table().total.tolist()
    )
    assert lab.python(f"{copied(lab)}.table().total.tolist()") == wanted.table().total.tolist()

    lab.ask("data")
    lab.choose("or an example", "child")
    lab.ask("learners")
    expect(view.locator(".bnvar-node")).to_have_count(20)
    expect(lab.root.locator(".bnvar-error")).to_have_count(0)


def test_knowledge_is_given_on_the_screen_and_outlives_other_changes(explore, asia):
    lab = explore()
    lab.finished(50)
    lab.choose("Score", "aic")
    lab.python("setattr(d, 'selection', [('smoke', 'bronc'), ('tub', 'either')])")
    lab.press("Require either → tub")
    expect(lab.view("network")).to_contain_text("Required: either → tub.")
    lab.press("Knowledge…")
    lab.choose("From", "smoke")
    lab.choose("to", "lung")
    lab.press("Forbid")
    for node, tier in (("xray", "1"), ("either", "2")):
        lab.choose("Node", node)
        eventually(lambda: lab.python("d._controls._knowledge._node.label"), node)
        lab.choose("is in tier", tier)
        expect(lab.view("knowledge")).to_contain_text(f"Tier {tier}: {node}")
    lab.choose("Learner", Tabu.title)
    known = {
        "score": "aic",
        "forbidden": [("smoke", "lung"), ("lung", "smoke")],
        "tiers": [["xray"], ["either"]],
    }
    whole = bnvar.bootstrap(asia, Tabu(required=[("either", "tub")], **known), replicates=50, seed=0)
    lab.shows(whole)

    lab.ask("data")
    lab.choose("Column", "tub")
    lab.choose("is", "dropped")
    expect(lab.view("controls")).to_contain_text("Knowledge about 'tub' is set aside")
    lab.shows(bnvar.bootstrap(asia.drop(columns="tub"), Tabu(**known), replicates=50, seed=0))
    lab.press("Reset")
    lab.shows(whole)
    expect(lab.view("controls").locator(".bnvar-warning")).to_have_count(0)


def test_an_upload_is_mended_with_menus_alone_and_its_call_runs(explore, asia, tmp_path):
    numbers = bnvar.examples.sample("ecoli70", rows=120, seed=0).iloc[:, :4].round(3)
    with pd.ExcelWriter(tmp_path / "study.xlsx") as workbook:
        numbers.assign(twice=2 * numbers.iloc[:, 0]).to_excel(workbook, sheet_name="Genes", index=False)
        asia.head(100).to_excel(workbook, sheet_name="Chest", index=False)
    uploaded = (tmp_path / "study.xlsx").read_bytes()
    lab = explore("survey, learner='chow-liu'")
    lab.finished(50)
    lab.ask("data")
    lab.upload(tmp_path / "study.xlsx")
    expect(lab.view("data").locator(".bnvar-error")).to_contain_text("“Column … is dropped”")
    lab.choose("Column", "twice")
    lab.choose("is", "dropped")
    lab.shows(bnvar.bootstrap(numbers, "chow-liu", replicates=50, seed=0))
    expect(lab.root.locator(".bnvar-error")).to_have_count(0)
    expect(lab.view("controls").locator(".widget-readout")).to_have_text(["50", "120"])

    lab.choose("Sheet", "Chest")
    expect(lab.view("data")).to_contain_text("What was chosen for 'twice' is undone")
    lab.finished(50)
    assert lab.python(f"{copied(lab)}.edges().equals(d.ensemble.edges())")
    assert (lab.folder / "study.xlsx").read_bytes() == uploaded


def test_questions_are_answered_from_the_keyboard_and_the_notes_open(explore, lab):
    clinic().to_csv(lab.folder / "clinic.csv", index=False)
    explore("'clinic.csv'")
    question = lab.root.locator(".bnvar-question:visible")
    expect(question).to_contain_text("What does 0 mean there?")
    lab.root.get_by_role("button", name="Not measured").focus()
    lab.page.keyboard.press("Enter")
    expect(question).to_contain_text(f"Rows with the same {PERSON!r}")
    expect(question.locator("b")).to_have_count(0)
    lab.page.keyboard.press("Tab")
    expect(lab.root.get_by_role("button", name=WHOSE)).to_be_focused()
    lab.page.keyboard.press("Enter")
    lab.finished(50)
    assert f"cluster={PERSON!r}" in (code := copied(lab))
    assert lab.python(f"{code}.edges().equals(d.ensemble.edges())")

    notes, count = lab.root.locator(".bnvar-notes"), lab.python("len(d.ensemble.warnings)")
    expect(notes.locator("summary b")).to_have_text(f"{count} notes")
    assert notes.bounding_box()["height"] < 32
    notes.locator("summary").press("Enter")
    expect(notes.locator(".bnvar-warning:visible")).to_have_count(count)
    lab.ask("data")
    lab.root.get_by_role("button", name="Undo").last.click()
    expect(question).to_contain_text("repeated visits")


def test_readouts_are_never_blank(explore):
    lab = explore("survey[['tub']].assign(other=0.5, lists=[[1]] * 1000, lung=survey.lung)")
    lab.choose("Column", "lists")
    lab.choose("is", "dropped")
    lab.finished(50)
    readouts = lab.view("controls").locator(".widget-readout")
    expect(readouts).to_have_text(["50", "1,000"])
    lab.choose("Resampling", "parametric")
    expect(lab.slider("Sample size")).to_have_attribute("aria-valuemax", "18.0")
    lab.step("Sample size", 4)
    expect(readouts).to_have_text(["50", "4,000"])
    lab.choose("Resampling", "subsample")
    expect(lab.view("controls")).to_contain_text("The sample size is now 500")
    lab.click_at(readouts.last)
    lab.page.keyboard.press("Backspace")
    expect(readouts).to_have_text(["50", "500"])


def test_keys_and_shift_clicks_stay_in_the_view(explore):
    lab = explore()
    lab.finished(50)
    notebook = "jupyterapp.shell.currentWidget.content"
    cells = f"{notebook}.widgets.map(cell => [cell.model.type, {notebook}.isSelected(cell)])"
    before = lab.page.evaluate(cells)
    lab.root.get_by_label("Score", exact=True).focus()
    lab.page.keyboard.press("a")  # which would insert a cell
    eventually(lambda: lab.python("d.settings['learner'].label"), HillClimb(score="aic").label)
    lab.finished(50)

    halos = lab.view("network").locator(".bnvar-edge:not(.bnvar-picked) .bnvar-halo")
    lab.click_at(halos.last)
    expect(lab.view("network").locator(".bnvar-picked")).to_have_count(1)
    lab.page.evaluate(f"{notebook}.activeCellIndex = 0")
    lab.page.keyboard.down("Shift")
    lab.click_at(halos.last)
    expect(lab.view("network").locator(".bnvar-picked")).to_have_count(2)
    lab.click_at(lab.view("network").locator(".bnvar-picked .bnvar-halo").last)
    lab.page.keyboard.up("Shift")
    assert lab.page.evaluate("String(getSelection())") == ""
    assert lab.page.evaluate(cells) == before
    picked = lab.python("d.selection")
    assert len(picked) == 2

    lab.ask("together")
    dot = lab.view("bounds").locator(".bnvar-wide .object_grp").first
    expect(dot).to_be_visible()
    lab.page.keyboard.down("Shift")
    lab.click_at(dot)
    lab.page.keyboard.up("Shift")
    eventually(lambda: lab.python("len(d.selection) > 2"), True)
    assert lab.python("d.selection")[:2] == picked


def places(view):
    found = view.locator(".bnvar-node").evaluate_all(
        "all => all.map(n => [n.textContent, n.getAttribute('transform')])"
    )
    return {name: complex(*map(float, re.findall(r"-?[\d.]+", place))) for name, place in found}


def test_dragged_nodes_stay_through_a_late_reply_a_change_of_the_data_and_groups(explore):
    lab = explore()
    lab.finished(50)
    network = lab.view("network")
    before = places(network)
    lab.page.evaluate(  # so the reply to the first drag comes during the second
        "void jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute("
        "{code: 'with d.state.lock: __import__(\"time\").sleep(1)', silent: true})"
    )
    lab.drag(network.locator(".bnvar-node", has_text="smoke"), 25, 10)
    x, y = lab.point_at(network.locator(".bnvar-node", has_text="xray"))
    lab.page.mouse.down()
    lab.page.mouse.move(x - 15, y - 10, steps=3)
    eventually(lambda: lab.python("d.state.layouts"), 1)
    lab.page.wait_for_timeout(300)
    lab.page.mouse.move(x - 30, y - 20, steps=3)
    lab.page.mouse.up()
    eventually(lambda: lab.python("d.state.layouts"), 2)
    dragged = places(network)
    assert {name for name in before if dragged[name] != before[name]} == {"smoke", "xray"}

    lab.ask("data")
    lab.choose("Column", "tub")
    lab.choose("is", "dropped")
    expect(lab.view("data")).to_contain_text("7 columns in use")
    lab.ask("edges")
    del dragged["tub"]
    eventually(lambda: places(network), pytest.approx(dragged, abs=0.2))
    lab.ask("groups")
    lab.choose("Permutations", "99")
    lab.choose("Groups", "bronc")
    del dragged["bronc"]
    eventually(
        lambda: places(lab.view("groups").locator(".bnvar-panes > *").first), pytest.approx(dragged, abs=0.2)
    )
