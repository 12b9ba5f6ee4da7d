"""The data behind an edge, against the curve that made them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar._interface import relation_of
from bnvar.plot._relation import relation_chart
from bnvar.widgets import _notebook
from tests.stats.bounds import fewest

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")


def patients(seed=0, rows=600):
    random = np.random.default_rng(seed)
    dose, weight, error = random.normal(size=(3, rows))
    sex = random.choice(["f", "m"], rows)
    table = {"dose": 50 + 10 * dose, "weight": weight, "sex": sex}
    table["response"] = np.abs(dose) + weight + (sex == "m") + 0.3 * error
    table["ill"] = np.where(random.random(rows) < np.where(np.abs(dose) > 1, 0.8, 0.2), "yes", "no")
    table["ward"] = random.choice([f"$ward {i}$" for i in range(20)], rows)
    return pd.DataFrame(table)


def network(*arcs, nodes):
    return bnvar.Ensemble.from_graphs([nx.DiGraph(arcs)], nodes=list(nodes))


@pytest.fixture(scope="module")
def known():
    return network(*((v, "response") for v in ("dose", "weight", "sex")), ("dose", "ill"), nodes=patients())


def test_partial_residuals_leave_out_the_other_parents(known):
    table = patients()
    found = relation_of(known, "dose", "response", table)
    assert set(found.given) == {"weight", "sex"} and (found.x.values == table.dose).all()
    shift = (table.weight + (table.sex == "m")).mean()
    assert (found.y.values - np.abs(table.dose - 50) / 10 - shift).std() == pytest.approx(0.3, rel=0.1)
    at, fitted = found.fit[:2, np.abs(found.fit[0] - 50) < 20]
    # The curve is one of the normal scores, which stray from the values by about 0.1 in the tails.
    assert np.sqrt(np.mean((fitted - np.abs(at - 50) / 10 - shift) ** 2)) < 0.1
    assert np.diff(relation_of(known, "sex", "response", table).fit[1]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("each", [1, 5])
def test_the_band_covers_the_truth_also_with_repeated_visits(each):
    covered, ensemble = 0, network(("x", "y"), nodes="xy")
    for seed in range(60):
        random, person = np.random.default_rng(seed), np.arange(400) // each
        x, error = random.normal(size=(2, 400))[:, person] + 0.3 * random.normal(size=(2, 400))
        table = pd.DataFrame({"x": x, "y": 0.5 * x + error})
        data = bnvar.Dataset(table.assign(person=person), cluster="person") if each > 1 else table
        fit = relation_of(ensemble, "x", "y", data).fit
        at, _, lower, upper = fit[:, np.abs(fit[0] - 1).argmin()]
        covered += lower <= 0.5 * at <= upper
    assert fewest(60, 0.95, checks=2) <= covered


def test_shares_are_those_of_the_table(known):
    table = patients()
    line = relation_chart(relation_of(known, "dose", "ill", table)).layers[-1]
    np.testing.assert_allclose(line.y, 100 * (table.ill == "yes").groupby(pd.qcut(table.dose, 10)).mean())
    bars = relation_chart(relation_of(known, "sex", "ill", table)).layers[0]
    tops = bars.y[len(bars.y) // 2 :][::-1][1::4]
    np.testing.assert_allclose(tops, 100 * (table.ill == "no").groupby(table.sex).mean())


@pytest.mark.parametrize(
    "u, v", [("ward", "response"), ("dose", "ward"), ("ward", "ill"), ("response", "dose")]
)
def test_any_two_columns_are_drawn_with_their_text_as_text(known, u, v):
    [axes] = bnvar.plot.relation(known, u, v, data=patients()).axes
    assert axes.get_title("left").startswith(v) and axes.get_xlabel().startswith(u)
    assert axes.figure.encoded("png", 40) and len(axes.get_xticks()) <= 12


def test_what_cannot_be_drawn_is_refused(known):
    for u, v, words in [("dose", "age", "no node 'age'"), ("dose", "dose", "two nodes")]:
        with pytest.raises(ValueError, match=words):
            bnvar.plot.relation(known, u, v, data=patients())
    with pytest.raises(ValueError, match="data="):
        bnvar.plot.relation(known, "dose", "ill")


@pytest.mark.parametrize("recorded", [False, True])
def test_a_picked_valley_is_shown_the_way_that_it_fits_but_never_kept_in_a_notebook(recorded, monkeypatch):
    monkeypatch.setattr(_notebook, "recorded", lambda: recorded)
    x, error = np.random.default_rng(0).normal(size=(2, 300))
    found = bnvar.assess(pd.DataFrame({"a": np.abs(x) + 0.3 * error, "x": x}), replicates=20, seed=0)
    view = bnvar.widgets.Network(found)
    picked = view._relation
    view.selection = [("a", "x")]
    assert (picked._chart.chart and picked._chart.chart.title) == (None if recorded else "a against x")
    assert len(view.hooks.sheet().panels) == 1
    view.selection = []
    assert picked.layout.display == "none"
