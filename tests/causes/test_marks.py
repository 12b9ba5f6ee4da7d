"""Quick, seeded versions of the marks in `tests/simulations/causes.py`, and what each export says of them."""

import json
import shutil
import subprocess
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar import plot
from bnvar._data.table import Columns
from bnvar._graphs import Graph
from bnvar._running.hiding import HiddenCauses
from bnvar._running.source import Source
from bnvar.learners import HillClimb
from tests.plot.test_figures import words
from tests.simulations.hidden import Truth, random_truth, tally
from tests.stats.bounds import most
from tests.tools import ask_r, require


def drawn(arcs, rows=2000, seed=0):
    """Each node is the sum of its parents and an error. One in capitals is hidden."""
    dag, random, table = nx.DiGraph(arcs), np.random.default_rng(seed), {}
    for v in nx.lexicographical_topological_sort(dag):
        table[v] = sum(table[u] for u in dag.pred[v]) + random.normal(size=rows)
    return pd.DataFrame({v: table[v] for v in sorted(table) if v.islower()})


def marks(result):
    return {
        f"{u} {mark} {v}"
        for u, v, mark in result.edges().query("trusted")[["source", "target", "mark"]].values
    }


def assess(table, **options):
    return bnvar.assess(table, **{"seed": 0, "replicates": 60} | options)


@pytest.fixture(scope="module")
def collider():
    return assess(drawn(["bc", "dc", "ca", "ef"]))


def test_only_an_arc_below_a_collider_is_a_cause(collider):
    assert marks(collider) == {"b o-> c", "c <-o d", "a <-- c", "e o-o f"}
    arcs = {u + v: mark for u, v, mark in collider.graph().edges(data="mark")}
    assert arcs == {"bc": "o->", "dc": "o->", "ca": "-->", "ef": "o-o", "fe": "o-o"}
    assert set(collider.edges().query("not trusted").mark) == {""}
    assert "direction of 3 edges. It shows 1 edge to be causal" in " ".join(repr(collider).split())
    assert collider.ancestor_probability("c", "a") > 0.9 and collider.ancestor_probability("b", "a") < 0.1
    assert collider.ensemble.ancestor_probability("b", "a") > 0.9


def test_without_hidden_causes_every_arrowhead_is_a_cause(collider):
    found = bnvar.assess(collider.ensemble, hidden_causes=False)
    assert marks(found) == {"b --> c", "c <-- d", "a <-- c", "e --- f"}
    assert found.mark_errors().index.tolist() == ["arrowhead"] and "no hidden common cause" in found.methods
    assert "no hidden common cause" not in collider.methods and found.ancestor_probability("b", "a") > 0.9
    with pytest.raises(ValueError, match="hidden_causes must be True or False"):
        bnvar.assess(collider.ensemble, hidden_causes="no")


def test_a_hidden_cause_gives_two_arrowheads_and_no_further_edge():
    table = drawn(["ab", "Hb", "Hc", "dc", "ec"], 4000)
    found = assess(table)
    assert marks(found) == {"a o-> b", "b <-> c", "c <-o d", "c <-o e"}
    assert found.graph()["c"]["b"]["mark"] == found.graph()["b"]["c"]["mark"] == "<->"
    extra = found.edges().query("separated and probability > 0.9")
    assert extra[["source", "target", "q"]].values.tolist() == [["a", "c", 1]] and "a – c" in repr(found)
    assert "a --> c" in marks(assess(table, hidden_causes=False))  # which is no cause


def test_order_gives_arrowheads_and_a_required_arc_a_cause():
    table = drawn(["Ha", "Hb", "bc"])
    assert marks(assess(table[["a", "b"]], tiers=[["b"], ["a"]])) == {"a <-o b"}
    assert marks(assess(table, tiers=[["a"], ["b"], ["c"]])) == {"a o-> b", "b --> c"}
    assert marks(assess(table[["a", "b"]], required=[("a", "b")])) == {"a --> b"}
    series = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 1)), columns=["a"]).ewm(alpha=0.5).mean()
    assert marks(assess(bnvar.Dataset(series, time=True))) == {"a <-o a (t-1)"}


def test_what_a_model_cannot_express_gives_no_arrowhead():
    table = drawn(["ab"]).eval("b = b > 0")
    for hidden_causes, mark in ((True, "a o-o b"), (False, "a --- b")):
        assert marks(assess(table, learner=HillClimb(), hidden_causes=hidden_causes)) == {mark}


@pytest.mark.parametrize(("kind", "rows"), [("continuous", 1000), ("discrete", 5000)])
def test_marks_are_seldom_wrong_and_many_are_drawn(kind, rows):
    truths = [random_truth(kind, 5, 2, seed) for seed in range(20, 23)]
    c = sum((tally(assess(truth.table(rows, 0)), truth) for truth in truths), Counter())
    for claim in ("edges", "heads", "causes"):
        assert c[f"false {claim}"] <= most(c[claim], 0.03)
    assert c["heads"] > 0.5 * c["edges"] and c["causes"] > 0.12 * c["edges"]


@pytest.mark.parametrize("seed", range(10))
def test_the_truth_of_a_surrogate_is_that_of_d_separation(seed):
    whole = random_truth("continuous", 0, 0, seed, nodes=32)
    dag, labels = whole.network.graph(), tuple(range(32))
    hidden = HiddenCauses.drawn(
        Columns(labels, [None] * 32), Graph.of(32, [0, 1], [1, 2], 10), np.random.default_rng(seed)
    )
    assert hidden.behind[0] == hidden.behind[1] != hidden.behind[2]
    graph = Graph.of_networkx(dag, dict(enumerate(labels)))
    found = hidden.joined(graph, graph.ancestors())
    dag.add_edges_from((f"h{cause}", v) for v, cause in enumerate(hidden.behind) if cause >= 0)
    truth = type("Given", (Truth,), {"dag": dag})(None, labels)
    assert set(map(frozenset, zip(*found.ends(), strict=True))) == truth.joined()


def test_a_surrogate_has_the_hidden_causes_that_it_is_given():
    table = drawn(["ab", "cd"], 20_000)
    hidden = HiddenCauses(np.array([0, -1, 0, -1]), np.array([0.6, 0, -0.5, 0]))
    surrogate = Source.of(table).surrogate
    noise = surrogate.draw(20_000, np.random.default_rng(0), hidden)
    residuals = np.vstack([family.residuals(noise) for family in surrogate.network.families])
    expected = np.outer(hidden.loadings, hidden.loadings) + np.diag(1 - hidden.loadings**2)
    np.testing.assert_allclose(np.corrcoef(residuals), expected, atol=0.03)


def test_marks_are_saved_with_their_rates_and_their_picture(collider, tmp_path):
    collider.save(tmp_path / "a.bnvar")
    again = bnvar.load(tmp_path / "a.bnvar")
    assert again.edges().equals(collider.edges()) and again.mark_errors().equals(collider.mark_errors())
    assert again.ancestor_probability("c", "a") == collider.ancestor_probability("c", "a")
    shown = collider._document().preview()["ensembles"][0]
    assert "A ○→ B: B does not cause A" in shown["marks"] and np.count_nonzero(shown["edges"]["marks"]) == 4


@pytest.mark.parametrize("figure", [plot.network, plot.weighted_network, plot.weights])
def test_each_figure_explains_its_marks(collider, figure):
    said = words(figure(collider)).replace("\u00a0", " ")
    assert "A → B: A causes B" in said and "A ○–○ B: cause unknown" in said and "↔" not in said


def test_graphml_and_graphviz_hold_the_marks(collider, tmp_path):
    collider.export(tmp_path / "a.graphml")
    read = nx.read_graphml(tmp_path / "a.graphml")
    assert read["b"]["c"]["mark"] == "o->" and "B does not cause A" in read.graph["legend"]
    require(shutil.which("dot"), "Graphviz")
    collider.export(tmp_path / "a.dot")
    read = json.loads(subprocess.run(["dot", "-Tjson", tmp_path / "a.dot"], capture_output=True).stdout)
    ends = Counter((edge["arrowtail"], edge["arrowhead"]) for edge in read["edges"])
    assert ends == {("odot", "normal"): 2, ("none", "normal"): 1, ("odot", "odot"): 1}
    assert "A causes B" in read["label"]


def test_dagitty_finds_a_set_just_where_an_effect_is_identified(tmp_path):
    """These graphs have weak edges, and open marks that no DAG extends."""
    expected = []
    for i, hidden_causes in enumerate([True, False, True, False]):
        found = assess(
            random_truth("continuous", 2, 3, i, nodes=10).table(400, i), hidden_causes=hidden_causes
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("bnvar._results.reported.warn", lambda *_: None)
            found.export(tmp_path / f"{i}.dagitty")
        text, likely = (
            (tmp_path / f"{i}.dagitty").read_text(),
            found.edges().query("probability > 0.34 and not separated"),
        )
        assert text.startswith("pag" if hidden_causes else ("pdag", "dag"))
        assert all(
            any(f'"{u}"' in line and f'"{v}"' in line for line in text.splitlines())
            for u, v in zip(likely.source, likely.target, strict=True)
        )
        expected += [
            (i, u, v, found.effect(u, v, resamples=39).identified) for u, v in list(found.graph().edges)[:8]
        ]
    pd.DataFrame(expected, columns=["i", "u", "v", "identified"]).to_csv(tmp_path / "asked.csv")
    code = """asked <- read.csv(file.path(path, "asked.csv"))
    for (k in seq_len(nrow(asked))) {
      g <- dagitty(paste(readLines(file.path(path, paste0(asked$i[k], ".dagitty"))), collapse = " "))
      cat(length(adjustmentSets(g, asked$u[k], asked$v[k])) > 0, "\\n", sep = "")
    }"""
    theirs = [line == "TRUE" for line in ask_r("dagitty", code, tmp_path)]
    assert theirs == [identified for *_, identified in expected] and 0 < sum(theirs) < len(theirs)
