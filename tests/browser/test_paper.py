"""From a survey to its groups and a figure for print, without code."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import bnvar
from tests.browser.driving import edges_in, eventually
from tests.tables import chain, stacked

START = 'import bnvar\ndata = bnvar.Dataset("survey.csv", drop="group")\n'


@pytest.fixture
def data(lab):
    table = stacked(chain(300, 5, [0, 0.6, -0.6, 0.5]), chain(300, 5, [0, 0.6, -0.6, 0], 1))
    table.set_axis(["age", "A1", "A2", "B1", "B2", "group"], axis=1).to_csv(
        lab.folder / "survey.csv", index=False
    )
    return bnvar.Dataset(lab.folder / "survey.csv", drop="group")


def by_edge(rows, column):
    return {frozenset((row.source, row.target)): round(getattr(row, column), 3) for row in rows.itertuples()}


def test_groups_and_the_choices_for_print(lab, data):
    lab.rerun(
        START
        + "dashboard = bnvar.explore(data, replicates=50, threshold=0.5, recommended=False, assess=False)"
        + "\ndashboard"
    )
    lab.finished(50)
    lab.press("For print")
    lab.choose("Edges by", "Weight and sign")
    lab.choose("Colour by", "Start of name")
    lab.root.get_by_label("Hide isolated").check()
    network = lab.view("network")
    eventually(lab.edges, by_edge(bnvar.bootstrap(data, replicates=50, seed=0).weights(), "weight"))
    expect(network.locator(".bnvar-node.bnvar-grouped")).to_have_text(["A1", "A2", "B1", "B2"])
    expect(network.locator(".bnvar-node")).to_have_count(4)
    expect(network.locator(".bnvar-edge.bnvar-negative")).to_have_count(1)
    before = lab.python("dashboard.views[0].positions['A2']")
    lab.drag(network.locator(".bnvar-node", has_text="A2"), 0, 40)
    eventually(lambda: lab.python("dashboard.views[0].positions['A2']")[1] < before[1] - 10, True)
    lab.type("Width, cm", "12.7")
    eventually(lambda: lab.python("dashboard.views[0]._print.width.value"), 12.7)
    assert ElementTree.parse(lab.download("Figure (SVG)")).getroot().get("width") == "360pt"

    lab.choose("Colour by", "Your groups")
    network.get_by_label("Put", exact=True).select_option(["A1", "B2"])
    network.get_by_label("in the group").fill("<b>Worry</b>")
    lab.press("Assign")
    expect(network.locator(".bnvar-node.bnvar-grouped")).to_have_text(["A1", "B2"])
    expect(network.locator(".bnvar-legend")).to_contain_text("<b>Worry</b>")
    assert lab.download("dagitty").read_text().count('"A1"') == 2  # the node, and its one edge

    lab.ask("groups")
    lab.choose("Permutations", "99")
    lab.choose("Groups", "group")
    expected, groups = (
        bnvar.compare_groups(data, "group", learner="hc", permutations=99, seed=0),
        lab.view("groups"),
    )
    expect(groups.locator(".bnvar-methods")).to_have_text(expected.methods)
    difference = groups.locator(".bnvar-panes > *").last
    eventually(lambda: edges_in(difference), by_edge(expected.edges()[:1], "difference"))
    lab.drag(difference.locator(".bnvar-node", has_text="B2"), 20, 20)
    same = groups.locator(".bnvar-node", has_text="B2")

    def places():
        found = same.evaluate_all("all => all.map(node => node.getAttribute('transform'))")
        return {json.dumps([round(float(x)) for x in re.findall(r"-?[\d.]+", one)]) for one in found}

    eventually(lambda: len(places()), 1)
    assert bnvar.load(lab.download("Groups (.bnvar)")).edges().equals(expected.edges())


def test_the_dashboards_report_works_on_its_own_in_the_users_layout(lab, data):
    lab.rerun(START + "dashboard = bnvar.explore(data)\ndashboard")
    lab.finished(200)
    before = lab.python("dashboard.views[0].positions['A2']")
    lab.drag(lab.view("network").locator(".bnvar-node", has_text="A2"), 0, 40)
    eventually(lambda: lab.python("dashboard.views[0].positions['A2']")[1] < before[1] - 10, True)
    dragged = np.array(lab.python("list(dashboard.views[0].positions.values())")) * (1, -1)
    saved = lab.download("Report (HTML)")
    saved = saved.rename(saved.with_suffix(".html"))
    with lab.page.context.new_page() as page:
        asked, errors = [], []
        page.on("request", lambda request: asked.append(request.url.partition(":")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(saved.as_uri())
        result = bnvar.assess(data, seed=0)
        weights, drawn = result.weights(), page.locator(".bnvar-edge")
        expect(page.locator(".lead")).to_have_text(result.headline)
        expect(drawn).to_have_count(len(weights))
        places = page.locator(".bnvar-node").evaluate_all(
            "all => all.map(node => node.getAttribute('transform'))"
        )
        places = np.array([re.findall(r"-?[\d.]+", one) for one in places], float)
        np.testing.assert_allclose(places * np.ptp(dragged) / np.ptp(places), dragged, atol=1)

        box = page.locator(".bnvar-edge.bnvar-negative .bnvar-line")
        box.scroll_into_view_if_needed()
        box.hover(force=True)
        expect(page.locator(".bnvar-tip")).to_contain_text(
            f"Weight −{-weights.weight.min():.3f} (95% confidence"
        )
        page.get_by_label("Least selection frequency").fill("0")
        expect(drawn).to_have_count(int((result.edges().probability > 0).sum()))
        page.get_by_text("Back to the reported network").click()
        expect(drawn).to_have_count(len(weights))

        column = page.locator("#edges td:nth-child(4)")
        for ascending in (True, False):
            page.locator("#edges").get_by_text("Weight", exact=True).click()
            expected = [f"{w:.3f}".replace("-", "−") for w in weights.weight.sort_values(ascending=ascending)]
            expect(column).to_have_text(expected)
        with page.expect_download() as download:
            page.get_by_text("Download as CSV").first.click()
        assert pd.read_csv(download.value.path()).weight_lower.tolist() == pytest.approx(
            weights.lower.tolist()
        )
        assert not errors and set(asked) <= {"file", "data"}
