import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bnvar
from bnvar._results.stability import CentralityStability
from bnvar._weights.centrality import DROPPED, centralities
from tests.paper.tables import chain, discrete_chain, discrete_strength


def of_arcs(arcs):
    return bnvar.Ensemble.from_graphs([nx.DiGraph(arcs)])


def run(table, learner="hc", **options):
    return bnvar.bootstrap(table, learner, **{"replicates": 20, "seed": 0, "workers": 1} | options)


def test_a_weight_is_the_partial_correlation_given_the_other_parents():
    table = chain(300, 3, 0).eval("y = v1 - v2 + v0")
    table["y"] += np.random.default_rng(1).normal(size=300)
    found = run(table).weights()
    assert set(found.target) == {"y"} and found.directed.all() and found.signed.all()
    for row in found.itertuples():
        assert {row.source, *row.given} == {"v0", "v1", "v2"}
        others = table[[*row.given, row.source, "y"]].cov()
        p = np.linalg.inv(others)
        assert row.weight == pytest.approx(-p[2, 3] / np.sqrt(p[2, 2] * p[3, 3]))
        assert row.lower < row.weight < row.upper and row.probability == 1
    assert found.weight.abs().is_monotonic_decreasing and (found.weight < 0).sum() == 1


def test_equivalent_graphs_have_the_same_weights():
    table = chain(200, 4)
    triangles = [["v0", "v1", "v2"], ["v2", "v0", "v1"]]
    dags = [[(a, b), (a, c), (b, c), ("v2", "v3")] for a, b, c in triangles]
    found = [of_arcs(arcs).weights(data=table, resamples=39).weight for arcs in dags]
    np.testing.assert_allclose(*found)


def test_a_discrete_strength_follows_from_the_g_test():
    table = discrete_chain(400, 2)
    [row] = run(table).weights().itertuples()
    g2 = stats.chi2_contingency(pd.crosstab(table.v0, table.v1), lambda_="log-likelihood")
    assert row.weight == pytest.approx(np.sqrt(1 - np.exp(-(g2.statistic - g2.dof) / 400))) and not row.signed


def test_a_mixed_table_has_both_kinds_of_weight():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"v0": random.normal(size=2000), "arm": random.choice(["a", "b", "c"], 2000)})
    table["y"] = 2 * (table.arm == "a") - table.v0 + random.normal(size=2000)
    found = run(table).weights(resamples=39).set_index("source")
    dummies = pd.get_dummies(table.arm).to_numpy(float)
    left = table[["v0", "y"]] - dummies @ np.linalg.lstsq(dummies, table[["v0", "y"]])[0]
    assert found.weight["v0"] == pytest.approx(left.v0.corr(left.y)) and found.signed.sum() == 1
    assert found.weight["arm"] == pytest.approx(np.sqrt(8 / 17), abs=0.03)  # it explains 8/9 beside 1


@pytest.mark.parametrize("resampling", ["nonparametric", "halves"])
def test_intervals_have_the_width_of_fishers(resampling):
    [row] = run(chain(400, 2, -0.5), resampling=resampling).weights(resamples=999).itertuples()
    assert np.arctanh(row.upper) - np.arctanh(row.lower) == pytest.approx(2 * 1.96 / np.sqrt(397), rel=0.15)


def test_intervals_on_a_discrete_strength_cover_it():
    graph, truth = of_arcs([("v0", "v1")]), discrete_strength(0.3, 6)
    found = pd.concat(graph.weights(data=discrete_chain(200, 2, 0.3, 6, s), resamples=39) for s in range(60))
    assert ((found.lower <= truth) & (truth <= found.upper)).sum() >= 53
    assert found.weight.mean() == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_centralities_are_networkxs(seed):
    graph, random = nx.gnm_random_graph(12, 10 + 4 * seed, seed=seed), np.random.default_rng(seed)
    for _, _, about in graph.edges(data=True):
        about["weight"] = random.uniform(-1, 1)
        about["size"], about["length"] = abs(about["weight"]), 1 / abs(about["weight"])
    expected = [
        [strength for _, strength in graph.degree(weight="size")],
        [influence for _, influence in graph.degree(weight="weight")],
        np.array(list(nx.closeness_centrality(graph, distance="length").values())) / 11,
        list(nx.betweenness_centrality(graph, weight="length", normalized=False).values()),
    ]
    np.testing.assert_allclose(centralities(nx.to_numpy_array(graph)), expected, atol=1e-12)


def test_centrality_of_a_chain():
    table = chain(1000, 3, [0.6, -0.4])
    found, (a, b) = run(table).centrality(), (table.v0.corr(table.v1), table.v1.corr(table.v2))
    expected = [a - b, a + b, 1 / (1 / a - 1 / b), 1]
    assert found.loc["v1"][::3].tolist() == pytest.approx(expected)
    assert found.strength_lower["v1"] < 1 < found.strength_upper["v1"] < found.strength_lower["v1"] + 0.2


def test_unequal_strengths_are_stable_and_noise_is_not():
    clear = run(chain(1000, 6, [0.8, 0.8, 0.3, 0.3, 0.3])).centrality_stability(subsamples=10, workers=1)
    assert clear.cs.strength == 0.75 and "0.75" in repr(clear)
    assert run(chain(300, 6, 0)).centrality_stability(subsamples=10, workers=1).cs.max() <= 0.25


def test_the_cs_coefficient_ends_at_the_first_share_that_fails():
    agreement = np.ones((20, len(DROPPED), 4))
    agreement[0, :, 0], agreement[:2, 3, 1], agreement[:, :, 2] = 0, 0.69, 0.7
    assert CentralityStability._of(agreement.reshape(-1, 4)).cs.tolist() == [0.75, 0.206, 0, 0.75]


def test_a_graph_without_edges_has_no_weights():
    ensemble = run(chain(300, 3, 0))
    assert ensemble.weights().empty and not ensemble.centrality().to_numpy().any()


def test_a_loaded_ensemble_needs_its_table(tmp_path):
    table = chain(100, 3)
    (ensemble := run(table)).save(tmp_path / "e.bnvar")
    loaded = bnvar.load(tmp_path / "e.bnvar")
    with pytest.raises(ValueError, match="Pass data="):
        loaded.weights()
    pd.testing.assert_frame_equal(loaded.weights(data=table.iloc[:, ::-1]), ensemble.weights())
    with pytest.warns(bnvar.DataWarning, match="not the table"):
        assert loaded.weights(data=-table[:50]).weight.max() > 0
    with pytest.raises(bnvar.DataError, match="lacks the columns 'v2'"):
        loaded.centrality(data=table[["v0", "v1"]])


def test_a_lasso_has_its_own_edges_and_weights():
    from sklearn.covariance import graphical_lasso

    table = chain(200, 5)
    precision = graphical_lasso(table.corr().to_numpy(), 0.1, tol=1e-6)[1]
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal())) + np.eye(5)
    ensemble = run(table, bnvar.learners.GraphicalLasso(penalty=0.1), replicates=1)
    found = nx.from_pandas_edgelist(ensemble.weights(resamples=39), edge_attr="weight")
    np.testing.assert_allclose(nx.to_numpy_array(found, list(table)), partial, atol=2e-3)
