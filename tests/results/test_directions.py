"""Arcs as trinomial variables, ancestors, and the estimated threshold."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bnvar
from bnvar._results.consensus import estimated_threshold
from bnvar._stats import intervals, uniform_dags
from bnvar.widgets import Covariance
from tests.stats.bounds import assert_rate
from tests.tools import ask_r


def ensemble_of(signs, n):
    pairs = list(itertools.combinations(range(n), 2))
    graphs = [[pair[::sign] for pair, sign in zip(pairs, row, strict=True) if sign] for row in signs.tolist()]
    return bnvar.Ensemble.from_graphs(graphs, nodes=range(n))


def uniform(n, count, seed):
    return uniform_dags.drawn(n, *np.triu_indices(n, 1), count, np.random.default_rng(seed))


@pytest.mark.parametrize("m", [7, 60])
def test_the_moments_are_those_of_the_signs(m):
    signs = np.random.default_rng(0).choice([-1, 0, 1], (m, 10), p=[0.2, 0.3, 0.5])
    signs[:, 3] = -1 if m < 10 else signs[:, 3]
    ensemble, sigma = ensemble_of(signs, 5), np.cov(signs.T, ddof=0)
    np.testing.assert_allclose(ensemble.covariance(directed=True), sigma, atol=1e-12)
    np.testing.assert_allclose(ensemble.correlation(directed=True), pd.DataFrame(signs).corr(), atol=1e-12)
    pca = ensemble.pca(directed=True)
    np.testing.assert_allclose(pca.scores.to_numpy() @ pca.loadings.T, signs - signs.mean(axis=0), atol=1e-9)
    distance = ((sigma - 10 * np.eye(10)) ** 2).sum()
    for v in (ensemble.variability(directed=True), bnvar.variability(sigma, directed=True)):
        assert [v.total.normalized, v.generalized.normalized] == pytest.approx(
            [sigma.trace() / 10, np.linalg.det(sigma)]
        )
        assert [v.frobenius.value, v.frobenius.normalized] == pytest.approx(
            [distance, (1000 - distance) / 190]
        )
    assert ensemble.variability(directed=True).mean_hamming == pytest.approx(
        (signs[:, None] != signs).sum(axis=2).mean()
    )
    without = [np.cov(np.delete(signs, b, 0).T, ddof=0) for b in range(m)]
    expected = [1000 - ((one - 10 * np.eye(10)) ** 2).sum() for one in without]
    np.testing.assert_allclose(intervals.deficits_without(ensemble._contents.moments_of(True)), expected)


def test_arcs_that_flip_are_not_called_the_same():
    flipping = bnvar.Ensemble.from_graphs([[("a", "b"), ("b", "c")], [("b", "a"), ("c", "b")]], counts=[5, 5])
    assert "join the same 2 pairs, but on average two of them direct 1.0" in flipping.variability().headline
    assert flipping.select("observed").variability(directed=True).total.normalized == 1
    view = Covariance(flipping, directed=True)
    assert view._picture.picture["names"] == ["a → b", "b → c"] and view._picture.picture["scale"][2] == 1


def test_an_undirected_edge_is_a_fair_coin_and_no_arcs_are_refused():
    ensemble = bnvar.Ensemble.from_graphs([[("a", "b"), {"c", "d"}]], counts=[400]).select("observed")
    assert sorted(np.diag(ensemble.covariance(directed=True))) == pytest.approx([0, 1], abs=0.03)
    with pytest.raises(ValueError, match="undirected"):
        bnvar.Ensemble.from_graphs([nx.path_graph(3)]).variability(directed=True)


def test_every_dag_is_drawn_equally_often():
    kinds, counts = np.unique(uniform(4, 100_000, 0), axis=0, return_counts=True)
    assert len(kinds) == 543 and stats.chisquare(counts).pvalue > 0.001
    assert all(nx.is_directed_acyclic_graph(ensemble_of(row[None], 4).graph(0)) for row in kinds[::7])
    assert uniform_dags.arc_variance(4) == pytest.approx(np.abs(kinds).mean())
    assert uniform_dags.arc_variance(30) == pytest.approx(np.abs(uniform(30, 4000, 0)).mean(), abs=0.002)
    assert uniform_dags.arc_variance(70) == pytest.approx(np.abs(uniform(70, 1000, 0)).mean(), abs=0.001)


@pytest.mark.parametrize("statistic", ["total", "generalized", "frobenius"])
def test_the_test_holds_its_size_and_rejects_arcs_that_vary_more_or_less(statistic):
    def pvalue(signs, seed=0):
        return ensemble_of(signs, 4).max_entropy_test(statistic, directed=True, draws=199, seed=seed).pvalue

    assert_rate(np.mean([pvalue(uniform(4, 30, 1000 + seed), seed) <= 0.1 for seed in range(150)]), 0.1, 150)
    orders = np.random.default_rng(0).random((300, 4))
    complete = np.sign(orders[:, np.triu_indices(4, 1)[0]] - orders[:, np.triu_indices(4, 1)[1]]).astype(int)
    assert pvalue(complete) <= 0.01 and pvalue(np.abs(uniform(4, 300, 0))) <= 0.01


def test_an_ancestor_is_at_the_start_of_a_directed_path():
    ensemble = ensemble_of(uniform(5, 40, 0), 5)
    for u, v in itertools.permutations(range(5), 2):
        assert ensemble.ancestor_probability(u, v) == np.mean(
            [nx.has_path(ensemble.graph(b), u, v) for b in range(40)]
        )


def test_the_estimated_threshold_is_bnlearns(tmp_path):
    random = np.random.default_rng(0)
    cases = [
        (random.beta(*random.uniform(0.05, 2, 2), random.integers(1, 60)) * 50).round() / 50
        for _ in range(300)
    ]
    (tmp_path / "p").write_text("".join(" ".join(map(str, p)) + "\n" for p in cases))
    code = """for (line in strsplit(readLines(path), " "))
      writeLines(format(bnlearn:::threshold(data.frame(strength = rep(as.numeric(line), 2)))))"""
    theirs = list(map(float, ask_r("bnlearn", code, tmp_path / "p")))
    assert list(map(estimated_threshold, cases)) == pytest.approx(theirs)


def test_the_estimated_consensus_keeps_what_is_above_the_threshold_or_certain():
    ensemble = ensemble_of(uniform(6, 25, 0), 6)
    graph, edges = ensemble.consensus("estimated"), ensemble.edges()
    assert graph.graph["threshold"] == estimated_threshold(edges.probability.to_numpy())
    assert graph.edges == ensemble.consensus(graph.graph["threshold"]).edges
    assert list(bnvar.Ensemble.from_graphs([[("a", "b")]]).consensus("estimated").edges) != []
    with pytest.raises(ValueError, match="estimated"):
        ensemble.consensus("best")
