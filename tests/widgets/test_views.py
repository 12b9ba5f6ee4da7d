"""The views without a browser, where every call blocks until its work is done."""

import html
import inspect
import io
import itertools
import json
import re
import threading

import nbclient
import nbformat
import networkx as nx
import pandas as pd
import pytest

import bnvar
from bnvar import plot, widgets
from bnvar._display import as_csv
from bnvar._page import edges_seen
from bnvar.widgets._stored import SCRIPT, VIEWS
from bnvar.widgets._tabs import PAGES
from tests.plot.test_figures import words
from tests.running.helping import graphs, wait_for

OF_AN_ENSEMBLE = {
    "Headline": lambda e: e.variability().headline,
    "Network": lambda e: (
        f"{(e.edges().probability > 0.2).sum()} of the {(e.edges().probability > 0).sum()} edges"
    ),
    "Covariance": lambda e: f"All {e.select('varying').k} varying edges",
    "Bounds": lambda e: f"{abs(e.associations(1).covariance.iloc[0]):.4f}",
    "Spectrum": lambda e: f"{e.pca().loadings['PC1'].abs().max():.2f}",
    "Test": lambda e: html.escape(e.max_entropy_test(seed=0).conclusion),
    "Convergence": lambda e: "200 replicates fix the total variance",
    "Controls": lambda e: "200 replicates",
}


def shown(widget):
    """The HTML that is not hidden."""
    if widget.layout.display == "none":
        return ""
    own = widget.value if type(widget).__name__ == "HTML" else ""
    return own + "".join(map(shown, getattr(widget, "children", ())))


@pytest.mark.parametrize("name", OF_AN_ENSEMBLE)
def test_each_view_works_alone_and_carries_a_picture(name, ensemble):
    view = getattr(widgets, name)(ensemble)
    assert OF_AN_ENSEMBLE[name](ensemble) in shown(view)
    assert view.ensemble.edges().equals(ensemble.edges())
    assert view._repr_mimebundle_()["image/png"].startswith("iVBOR")


@pytest.mark.parametrize(
    "found, headline, network, convergence",
    [
        ([[("a", "b")]], "One network", "1 of the 1 edge seen", "One replicate shows no variability"),
        ([[("a", "b")]] * 5, "All 5 networks", "1 of the 1 edge seen", "Nothing varied in 5"),
        ([[]] * 3, "0 edges", "No replicate has any edge", "Nothing varied in 3"),
    ],
)
def test_degenerate_ensembles_say_something_useful_in_every_tab(found, headline, network, convergence):
    dashboard = bnvar.explore(bnvar.Ensemble.from_graphs(found, nodes="abc"))
    said = {
        "edges": network,
        "calibration": "This needs an assessment",
        "effects": "which this result lacks",
        "together": "A covariance takes two edges that vary",
        "enough": convergence,
        "learners": "Comparing needs a table",
        "groups": "This needs a table",
        "chance": "fair coins",
        "lab": "Two edges can have this matrix",
        "data": "without a table to show",
    }
    for dashboard.tab in PAGES:
        assert headline in shown(dashboard)
        assert said[dashboard.tab] in shown(dashboard)
        assert "Error" not in shown(dashboard)


def test_more_replicates_add_and_fewer_compute_nothing(asia):
    calls = itertools.count(1)
    dashboard = bnvar.explore(
        asia, learner=lambda frame: next(calls) and nx.Graph(), replicates=10, workers=1
    )
    for replicates in (15, 5, 15):
        dashboard.update(replicates=replicates)
        assert len(dashboard.ensemble) == replicates
    assert next(calls) == 16


def test_an_outdated_run_never_reaches_the_screen(asia):
    gate, entered, seen = threading.Event(), threading.Event(), []

    def stuck(frame):
        entered.set()
        gate.wait()
        return nx.Graph()

    dashboard = bnvar.explore(asia, recommended=False, learner=stuck, replicates=1, workers=1, blocking=False)
    dashboard.state.observe(lambda change: seen.append(change.new.settings.learner_label), "ensemble")
    wait_for(entered.is_set)
    dashboard.update(learner="hc", replicates=19)
    gate.set()
    dashboard.wait()
    assert set(seen) == {"hc"}
    assert graphs(dashboard.ensemble) == graphs(bnvar.bootstrap(asia, replicates=19, seed=0))


def test_a_learners_error_appears_in_the_widget(asia):
    dashboard = bnvar.explore(asia, learner=lambda frame: frame["<absent>"], workers=1)
    assert "failed on replicate 0" in shown(dashboard)
    assert "&lt;absent&gt;" in shown(dashboard)


def test_a_comparison_and_a_file_are_explored_as_they_are(asia, tmp_path):
    comparison = bnvar.compare(asia, ["hc", "pc"], sample_sizes=[100, 300], replicates=20, seed=1)
    comparison.save(tmp_path / "both.bnvar")
    for source in (comparison, tmp_path / "both.bnvar"):
        dashboard = bnvar.explore(source, assess=False)
        assert graphs(dashboard.ensemble) == graphs(comparison["hc", 300])
        assert dashboard.views[0].comparison.table().total.equals(comparison.table().total)


def test_the_copied_call_survives_any_file_name(asia, tmp_path):
    asia.to_csv(path := tmp_path / """it's "a" {file}.csv""", index=False)
    dashboard = bnvar.explore(path, learner=bnvar.learners.Tabu(forbidden=[("tub", "either")]), replicates=10)
    assert graphs(eval(dashboard.code)) == graphs(dashboard.ensemble)


def test_wrong_attributes_are_refused(ensemble):
    view = widgets.Network(ensemble)
    for name, value, said in [
        ("threshold", 2, "threshold"),
        ("selection", [("tub", "x")], "'x'"),
        ("ensemble", [], "list"),
    ]:
        with pytest.raises(ValueError, match=said):
            setattr(view, name, value)


def test_exports_keep_labels_as_text():
    labels = ["=1+1", "@sum", "-x", 'a,"b"', "<é&>"]
    found = bnvar.Ensemble.from_graphs([nx.path_graph(labels)])
    table = pd.read_csv(io.BytesIO(as_csv(edges_seen(found))))
    assert [*table.source, table.target.iloc[-1]] == ["'=1+1", "'@sum", "'-x", 'a,"b"', "<é&>"]
    assert list(nx.read_graphml(io.BytesIO(widgets.Network(found)._graphml()))) == labels


def test_the_graphml_keeps_every_label_apart_and_valid():
    found = bnvar.Ensemble.from_graphs([nx.path_graph([1, "1", "bell\x07"])])
    graph = nx.read_graphml(io.BytesIO(widgets.Network(found, threshold=1)._graphml()))
    assert nx.is_isomorphic(graph.to_undirected(), nx.path_graph(3))


def test_the_graphml_directs_only_what_the_screen_does():
    collider, chain = nx.DiGraph(["ab", "cb"]), nx.Graph(["ab", "cb"])
    # With 4 colliders in 10, the direction is 0.7: a majority, but not a clear one.
    for colliders, replicate, arcs in (
        (4, None, {"ab", "ba", "cb", "bc"}),
        (6, None, {"ab", "cb"}),
        (4, 0, {"ab", "cb"}),
    ):
        found = bnvar.Ensemble.from_graphs([collider, chain], counts=[colliders, 10 - colliders])
        view = widgets.Network(found, threshold=0.5)
        view.replicate = replicate
        graph = nx.read_graphml(io.BytesIO(view._graphml()))
        assert set(map("".join, graph.edges)) == arcs


def test_the_graphml_marks_the_false_edges_and_holds_no_missed_one():
    found = bnvar.Ensemble.from_graphs([nx.Graph(["ab", "bc"])], nodes="abcd")
    graph = nx.read_graphml(io.BytesIO(widgets.Network(found, truth=[("a", "b"), ("c", "d")])._graphml()))
    assert {u + v: false for u, v, false in graph.edges(data="false")} == {
        "ab": False,
        "ba": False,
        "bc": True,
        "cb": True,
    }


def test_a_tab_offers_only_downloads_of_what_it_shows(asia):
    dashboard = bnvar.explore(asia, recommended=False, replicates=3, workers=1)
    for dashboard.tab, kinds in (
        ("edges", "report png svg csv graphml bnvar assessment"),
        ("together", "report png svg csv bnvar assessment"),
        ("learners", "png svg"),
    ):
        assert [
            k for k, button in dashboard._downloads.items() if button.layout.display != "none"
        ] == kinds.split()
    assert "More often in hc" in words(dashboard.figure())


def test_runs_on_different_people_get_a_sentence_and_no_test(asia):
    runs = {str(i): bnvar.bootstrap(asia[i::2], replicates=5, seed=0) for i in range(2)}
    both = bnvar.Comparison.from_ensembles(runs)
    dashboard = bnvar.explore(both, assess=False)
    assert dashboard.views[0].comparison is both
    assert "their difference is no test" in shown(dashboard) and "bnvar-error" not in shown(dashboard)


@pytest.mark.parametrize(
    "public", [*map(vars(widgets).get, widgets.__all__), *map(vars(plot).get, plot.__all__)]
)
def test_every_parameter_is_described(public):
    ours = [kind for kind in getattr(public, "__mro__", ()) if kind.__module__.startswith("bnvar")]
    methods = [m for kind in ours for n, m in vars(kind).items() if callable(m) and not n.startswith("_")]
    for function in (public, *methods):
        described = " ".join(re.findall(r"^(\*\*\w+$|\w.* : )", inspect.getdoc(function), re.MULTILINE))
        assert set(inspect.signature(function).parameters) - {"self"} <= set(re.findall(r"\w+", described))


def test_without_a_browser_a_notebook_ends_complete_and_small(tmp_path):
    code = "import bnvar\nd = bnvar.explore(bnvar.examples.sample('asia', rows=500, seed=0))\nd"
    boxes = ["import ipywidgets as w\nw.VBox([bnvar.widgets.Headline(d)])", "w.VBox([w.Label('Not ours')])"]
    notebook = nbformat.v4.new_notebook(
        cells=[*map(nbformat.v4.new_code_cell, [code, "len(d.ensemble)", *boxes, "d.state.assessment"])]
    )
    nbclient.execute(notebook, cwd=tmp_path)
    assert notebook.cells[1].outputs[0].data["text/plain"] == "200"
    assert "can be trusted" in notebook.cells[4].outputs[0].data["text/plain"]
    # A widget there would hide the picture.
    for cell, more in (notebook.cells[0], [VIEWS, SCRIPT]), (notebook.cells[2], []):
        notice, *others = (output.data for output in cell.outputs)
        assert "bring it to life" in notice["text/html"]
        assert {kind for data in others for kind in data} == {"text/plain", "image/png", *more}
    assert "application/vnd.jupyter.widget-view+json" in notebook.cells[3].outputs[0].data
    assert "image/png" not in notebook.cells[3].outputs[0].data
    assert len(json.dumps(notebook)) < 2_000_000
