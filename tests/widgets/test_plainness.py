"""What a newcomer meets: tabs, tiles, sliders, and words that name controls."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar import widgets
from bnvar._running.resampling import RESAMPLINGS
from bnvar.widgets import _snapshot
from bnvar.widgets._stored import SCRIPT, VIEWS
from bnvar.widgets._tabs import PAGES, Tabs
from tests.plot.test_figures import words
from tests.tables import chain, stacked
from tests.widgets.test_groups_and_print import pick
from tests.widgets.test_views import shown

QUICK = {"replicates": 20, "assess": False}


@pytest.fixture
def downloads(monkeypatch):
    found = {}
    monkeypatch.setattr("bnvar.widgets._parts.Page.download", lambda _, *file: found.update([file]))
    return found


def test_a_tab_opens_at_the_page_that_it_last_showed():
    tabs, opened = Tabs(), []
    tabs.observe(lambda change: opened.append(change.new), "value")
    tabs.value = "learners"
    for name in ("Teaching", "How sure?", "Data"):
        tabs._tabs.value = name
    assert opened == ["learners", "lab", "learners", "data"]
    assert len(tabs._tabs.options) == 7 and len(tabs.children) == 1


def tiles(found):
    return [float(value) for value in re.findall(r"<b>([\d.]+)</b>", shown(widgets.Headline(found)))]


def test_the_tiles_tell_independent_coins_from_a_switch_and_from_rare_edges():
    random, pairs = np.random.default_rng(0), [(0, i) for i in range(1, 41)]

    def of(x):
        return tiles(
            bnvar.Ensemble.from_graphs(
                [[pairs[i] for i in np.flatnonzero(row)] for row in x], nodes=range(41)
            )
        )

    assert of(random.random((400, 40)) < 0.5) == pytest.approx([1, 1, 40], rel=0.05)
    assert of(random.random((400, 40)) < 0.1) == pytest.approx([0.36, 0.36, 40], rel=0.15)
    switch = (random.random((400, 1)) < 0.5) ^ (random.random((400, 40)) < 0.05)
    own, common = 0.05 * 0.95, 0.25 - 0.05 * 0.95  # the parts of each variance
    volume = 4 * own * (1 + 20 * common / own) ** (1 / 20)
    assert of(switch) == pytest.approx(
        [1, volume, round(100 / (39 * own**2 + (own + 40 * common) ** 2))], rel=0.15
    )


@pytest.mark.parametrize("resampling", RESAMPLINGS)
def test_every_stop_of_the_sample_size_is_taken_and_none_goes(resampling):
    dashboard = bnvar.explore(chain(1390, 3), resampling=resampling, replicates=2, assess=False)
    slider = dashboard._controls._size
    first, stops = slider.value, [size for _, size in slider.options]
    assert first == (695 if resampling in ("halves", "subsample") else 1390)
    for slider.value in stops[::-1]:
        assert dashboard.ensemble.settings.sample_size == slider.value and "bnvar-error" not in shown(
            dashboard
        )
        assert [size for _, size in slider.options] == stops


def test_the_lab_draws_what_an_edge_that_never_varies_allows():
    [line] = [
        one for one in widgets.TwoEdgeLab(p1=0, covariance=0)._boxes[0].chart.layers if one.kind == "line"
    ]
    assert (np.ptp(line.x), np.ptp(line.y)) == (1, 0)


def test_learners_that_cannot_take_the_table_are_grey_and_say_why():
    table = chain(200, 3).assign(kind=["a", "b"] * 100)
    view = widgets.Comparison(table, ["hc"], sample_sizes=[50], replicates=2)
    toggles = {toggle.description: toggle for toggle in view._chips.children}
    assert not toggles["pc"].disabled and toggles["chow-liu"].disabled
    assert "needs all columns discrete or all continuous" in toggles["chow-liu"].tooltip
    assert "cannot take categories and numbers in one table" in shown(view)


def test_a_column_that_is_set_to_continuous_says_so():
    dashboard = bnvar.explore(chain(200, 3).assign(item=[1, 2, 3, 5, 4, 2, 3, 1] * 25), **QUICK)
    dashboard.tab = "data"
    [view] = dashboard.views
    pick(view._column, "item")
    pick(view._role, "continuous")
    assert "<td>item</td><td>continuous</td>" in shown(view) and "item: continuous" in words(view.figure())


@pytest.mark.parametrize("method", ["monte-carlo", "asymptotic", "gaussian"])
@pytest.mark.parametrize("replicates", [20, 200])
def test_the_coin_test_speaks_no_python(ensemble, method, replicates):
    for statistic in ("total", "generalized", "frobenius"):
        view = widgets.Test(ensemble.head(replicates), statistic=statistic, method=method)
        said = re.sub("<[^>]*>", " ", shown(view)) + (words(view.figure()) if view.result else "")
        assert not re.search(r"\binf\b|\bnan\b|\w=|&quot;", said), said


@pytest.mark.filterwarnings("ignore:This format cannot hold")
def test_nodes_are_coloured_by_community_and_the_network_is_exported(downloads, tmp_path):
    table = chain(400, 4, [0.7, 0, 0.7]).set_axis(["tense", "worried", "calm|still", "relaxed"], axis=1)
    result = bnvar.assess(table.gt(0).map(str), seed=0)
    view = widgets.Network(result)
    pick(view._print.colours, "Community")
    assert view.node_groups == {node: f"Community {c}" for node, c in result.communities().items()}
    for kind in ("dot", "dagitty", "bif", "graphml", "modelstring"):
        view._export(kind)
        renamed = result.export(path := tmp_path / f"bnvar-network.{kind}")
        assert ("calm_still" in view._exported.value) == bool(renamed) == (kind in ("bif", "modelstring"))
        assert downloads[path.name] == path.read_bytes()


def test_no_download_holds_a_python_tuple(downloads):
    table = stacked(chain(150, 3), chain(150, 3, seed=1))
    dashboard = bnvar.explore(table, learner="hc", replicates=20)
    dashboard.views[0]._save_weights()
    dashboard._download("csv")
    widgets.Groups(dashboard, "group", permutations=19)._save_table()
    assert len(downloads) == 3
    for content in downloads.values():
        cells = pd.read_csv(io.BytesIO(content), dtype=str).stack()
        assert len(cells) and not cells.str.match(r"[(\[].*[)\]]$").any()


def test_every_tab_is_kept_with_a_picture_and_the_network_of_the_moment(asia):
    dashboard = bnvar.explore(asia, **QUICK)
    for replicates, dashboard.tab in enumerate(PAGES, 21):
        dashboard.update(replicates=replicates)
        kept = _snapshot.still([dashboard])
        stored = json.loads(kept[VIEWS])
        [network] = stored["linked"][0]["networks"]
        seen = dashboard.ensemble.edges().query("probability > 0").probability
        assert network["edges"]["value"] == pytest.approx(sorted(seen), abs=1e-4)
        assert kept["image/png"].startswith("iVBOR")
        assert stored["pictured"] == (dashboard.tab not in ("edges", "groups", "calibration", "effects"))


def test_the_largest_dashboard_is_kept_in_under_2_mb_and_a_name_ends_no_script():
    random, nodes = np.random.default_rng(0), [f"</script><!--{i:018}" for i in range(320)]
    graphs = [
        [(nodes[u], nodes[v]) for u, v in random.integers(320, size=(400, 2)) if u < v] for _ in range(30)
    ]
    dashboard = bnvar.explore(bnvar.Ensemble.from_graphs(graphs, nodes=nodes), threshold=0)
    dashboard.views[1]._most.value = 250
    kept = _snapshot.still([dashboard])
    assert len(json.dumps(kept)) < 2_000_000
    assert "</script" not in kept[SCRIPT] and "<!--" not in kept[SCRIPT]
