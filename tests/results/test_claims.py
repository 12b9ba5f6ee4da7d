"""What results say, where it could mislead; and their size in memory."""

import tracemalloc
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar import _limits


def chain(rows, seed):
    return pd.DataFrame(
        np.random.default_rng(seed).normal(size=(rows, 4)).cumsum(axis=1), columns=list("abcd")
    )


@pytest.fixture(scope="module")
def coins():
    return bnvar.Ensemble.from_graphs([nx.gnp_random_graph(70, 0.3, seed) for seed in range(40)])


def test_the_coin_test_says_only_that_edges_are_no_coins():
    found = bnvar.bootstrap(np.random.default_rng(0).normal(size=(200, 8)), seed=0).max_entropy_test(seed=0)
    assert found.conclusion == "The edges are not fair, independent coin flips (p ≤ 0.001)."


@pytest.mark.parametrize("rows, paired", [(100, True), (150, True), (100, False)])
def test_a_difference_between_other_people_is_no_test(rows, paired, tmp_path):
    runs = {"m": bnvar.bootstrap(chain(100, 0), seed=0), "f": bnvar.bootstrap(chain(rows, 1), seed=0)}
    with pytest.warns(UserWarning, match="not a test"):
        bnvar.Comparison.from_ensembles(runs, paired=paired).save(tmp_path / "a.bnvar")
    shown = bnvar.load(tmp_path / "a.bnvar").select("observed").difference("m", "f")._repr_html_()
    assert "not a test" in shown and "paired" not in shown


@pytest.mark.parametrize(
    "recode",
    [
        lambda t: bnvar.Dataset(t, bins=3),
        np.exp,
        lambda t: t - t.groupby(t.a > 0).transform("mean"),
        lambda t: t.apply(lambda c: pd.qcut(c, 3, ["lo", "mid", "hi"]).astype(str)),
    ],
)
def test_the_same_rows_in_another_form_are_paired(recode):
    table = chain(100, 0)
    runs = {"raw": bnvar.bootstrap(table, seed=0), "new": bnvar.bootstrap(recode(table), seed=0)}
    with warnings.catch_warnings(action="error"):
        assert "paired by resample" in repr(bnvar.Comparison.from_ensembles(runs).difference("raw", "new"))


def test_directing_a_ring_says_that_it_adds_a_collider():
    with pytest.warns(UserWarning, match="not chordal.* 1 collider"):
        bnvar.Ensemble.from_graphs([nx.cycle_graph("abcd")]).to_pgmpy(data=chain(50, 0))
    chordal = bnvar.Ensemble.from_graphs([[*nx.cycle_graph("abcd").edges, ("a", "c")]])
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert len(chordal.to_pgmpy(data=chain(50, 0)).edges) == 5


def test_brought_graphs_can_be_told_their_knowledge():
    tiers = [["c"], ["b"], ["a"]]
    for graph in (nx.path_graph("cba", nx.DiGraph), nx.path_graph("abc")):
        assert set(bnvar.Ensemble.from_graphs([graph], tiers=tiers).consensus().edges) == {
            ("c", "b"),
            ("b", "a"),
        }
    with pytest.warns(UserWarning, match="'a' → 'b', which the knowledge rules out"):
        broken = bnvar.Ensemble.from_graphs(
            [nx.path_graph("abc", nx.DiGraph)], tiers=tiers, forbidden=[("c", "b")]
        )
    assert set(broken.consensus().edges) == {("b", "a")}


def test_a_required_undirected_edge_is_in_the_consensus():
    ensemble = bnvar.bootstrap(chain(100, 0), bnvar.learners.ChowLiu(required=[("a", "d")]), seed=0)
    assert {("a", "d"), ("d", "a")} <= set(ensemble.consensus().edges)


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
def test_a_dense_matrix_takes_little_more_than_its_own_memory(coins, matrix):
    tracemalloc.start()
    found = getattr(coins, matrix)().to_numpy()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * found.nbytes
    x = coins.indicators().to_numpy().T
    np.testing.assert_allclose(
        found, np.cov(x, bias=True) if matrix == "covariance" else np.corrcoef(x), atol=1e-12
    )


def test_more_points_than_replicates_give_every_size(ensemble):
    assert ensemble.head(9).convergence(10**12).replicates.tolist() == list(range(2, 10))


def test_saving_needs_no_dense_sigma(coins, tmp_path, monkeypatch):
    monkeypatch.setattr(_limits, "DENSE_CELLS", 10)
    with pytest.warns(UserWarning, match="no preview"):
        coins.head(39).save(tmp_path / "a.bnvar")
    monkeypatch.setattr("bnvar._results.preview._LARGEST_SIGMA", 3)
    with warnings.catch_warnings(action="error"):
        coins.head(39).save(tmp_path / "b.bnvar")
    assert len(bnvar.load(tmp_path / "a.bnvar")) == len(bnvar.load(tmp_path / "b.bnvar")) == 39
