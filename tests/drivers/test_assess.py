"""Quick, seeded versions of `tests/simulations/trust.py`, and the call's own promises."""

import concurrent.futures
import itertools
import multiprocessing
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bnvar
from bnvar._data import table_of
from bnvar._results.noise import NoiseTest
from bnvar._running.shuffling import Shuffles
from tests.data import studies
from tests.simulations import truths
from tests.simulations.truths import drawn, linear, skeleton
from tests.stats.bounds import fewest, most


def chain(rows, seed=0, columns="abcde"):
    return pd.DataFrame(
        np.random.default_rng(seed).normal(size=(rows, len(columns))).cumsum(axis=1), columns=list(columns)
    )


CHAIN = skeleton(nx.path_graph("abcde"))


@pytest.fixture(scope="module")
def result():
    return bnvar.assess(chain(300), seed=0)


def test_a_chain_is_found_and_gets_no_arrowhead(result):
    edges, graph = result.edges(), result.graph()
    assert skeleton(graph) == CHAIN and len(graph.edges) == 8
    assert edges.trusted.equals(edges.q <= 0.05) and edges.trusted.equals(
        edges.probability >= result.threshold
    )
    assert result.headline == "4 edges can be trusted, at an estimated false discovery rate of at most 5%."
    assert result.noise.pvalue_text == "p ≤ 0.005" and "direction of no edge" in result._repr_html_()


def test_a_collider_gets_its_arrowheads():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 4)), columns=list("abcd"))
    found = bnvar.assess(table.assign(c=table.a + table.b + table.c).eval("d = c + d"), seed=0)
    assert set(found.graph().edges) == {("a", "c"), ("b", "c"), ("c", "d")}
    assert "direction of 3 edges" in repr(found)


def test_the_false_discovery_rate_holds_and_more_edges_are_true_than_by_the_usual_rule():
    counts = []
    for name, rows in [("child", 1000), ("ecoli70", 300), ("mixed child", 500)]:
        table, truth = drawn(name, rows, 7)
        trusted = skeleton(bnvar.assess(table, replicates=100, seed=0).graph())
        usual = skeleton(bnvar.bootstrap(table, seed=0).consensus(0.85))
        assert len(trusted & skeleton(truth)) >= len(usual & skeleton(truth)), name
        counts.append((len(trusted - skeleton(truth)), len(trusted)))
    for false, found in [*counts, np.sum(counts, axis=0)]:
        assert false <= most(found, 0.05, checks=4), counts


def test_under_one_penalty_a_column_of_categories_costs_the_others_few_of_their_edges():
    def trusted(table, score):
        learner = bnvar.learners.OrderSearch(score=score, penalty=1, restarts=1)
        return bnvar.assess(table, learner=learner, replicates=100, seed=0).edges().trusted.sum()

    random = np.random.default_rng(0)
    scales = 0.6 * random.normal(size=(400, 4)).repeat(10, axis=1) + 0.8 * random.normal(size=(400, 40))
    table = pd.DataFrame(scales).add_prefix("q")
    assert trusted(table.assign(site=random.choice([*"ABC"], 400)), "dg") >= 0.8 * trusted(table, "bic") > 20


def test_noise_is_called_noise():
    found = [
        bnvar.assess(np.random.default_rng(seed).normal(size=(100, 8)) > 0, replicates=40, seed=seed)
        for seed in range(24)
    ]
    assert sum("cannot be told from noise" in one.headline for one in found) >= fewest(24, 0.95)
    assert sum(len(one.graph().edges) > 0 for one in found) <= most(24, 0.05)
    assert all(
        np.isinf(one.threshold) and "No edge was retained" in one.methods
        for one in found
        if one.noise.pvalue > 0.05
    )


def test_the_distance_at_half_is_that_of_fresh_tables():
    model = bnvar.examples.network("ecoli70")
    told = bnvar.assess(
        bnvar.examples.sample("ecoli70", rows=200, seed=0), learner="hc", replicates=20, seed=0
    ).replication
    half, full = (
        bnvar.bootstrap(None, model=model, sample_size=rows, seed=0).variability().mean_hamming
        for rows in (100, 200)
    )
    assert told.at_half == pytest.approx(half, rel=0.15) and told.mean_hamming == pytest.approx(full, rel=0.3)
    assert told.curve.rows.tolist() == [12, 25, 50, 100, 200]


def test_a_repeat_is_foreseen_where_edges_come_in_every_strength():
    tables = [truths.drawn("four factors", 500, seed)[0] for seed in range(30)]
    truly = bnvar.Ensemble.from_graphs(map(bnvar.learn, tables)).variability().mean_hamming * 30 / 29
    told = [bnvar.assess(table, learner="hc", replicates=20, seed=0).replication for table in tables[:3]]
    assert 0.7 < np.mean([one.mean_hamming for one in told]) / truly < 1.4


@pytest.mark.filterwarnings("error")
def test_rows_that_depend_on_each_other_give_no_false_curves():
    for seed in range(4):
        data = bnvar.Dataset(studies.visits(seed), cluster="person")
        assert bnvar.assess(data, replicates=20, seed=0).ensemble.settings.learner.score == "dg"
        # The ranks of a series with a long memory do bend its relations a little. That must add no edge.
        series = bnvar.assess(bnvar.Dataset(studies.series(seed), time="day"), replicates=40, seed=0)
        assert series.edges().trusted.sum() == 6
    bent = studies.visits(1, people=200).assign(v2=lambda table: table.v2 + np.abs(table.v3))
    found = bnvar.assess(bnvar.Dataset(bent, cluster="person"), replicates=20, seed=0)
    assert found.ensemble.settings.learner.score == "additive"


def test_of_two_like_columns_one_is_the_neighbour():
    x, jitter, error = np.random.default_rng(1).normal(size=(3, 150))
    one, two = x + 0.1 * jitter, x - 0.1 * jitter
    found = bnvar.assess(
        pd.DataFrame({"a": [*one, *two], "b": [*two, *one], "y": [*(x + error)] * 2}), seed=0
    )
    [row] = found.alternatives().itertuples()
    assert set(row.edges) == {("a", "y"), ("b", "y")} and row.probability > 0.99 and row.covariance < -0.2
    assert skeleton(found.graph()) == {frozenset("ab")} and "cannot tell which" in " ".join(
        repr(found).split()
    )


def test_the_bits_do_not_depend_on_where_it_runs(result):
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        others = [
            bnvar.assess(chain(300), seed=0, **where)
            for where in ({"workers": 1}, {"workers": 3}, {"executor": pool})
        ]
    for other in others:
        assert other.edges().equals(result.edges()) and other.replication == result.replication
        assert other.noise.null_distribution.tolist() == result.noise.null_distribution.tolist()


def test_it_is_saved_whole_and_its_ensemble_goes_on(result, tmp_path):
    result.save(tmp_path / "a.bnvar")
    found = bnvar.load(tmp_path / "a.bnvar")
    assert (repr(found), found.methods, found.replication) == (
        repr(result),
        result.methods,
        result.replication,
    )
    assert found.edges().equals(result.edges()) and found.calibration().equals(result.calibration())
    assert bnvar.assess(found.ensemble, data=chain(300)).edges().equals(result.edges())
    assert found.weights(data=chain(300)).equals(result.weights())


def test_knowledge_holds_and_a_required_edge_is_no_finding():
    found = bnvar.assess(chain(300), required=[("e", "a")], tiers=[["e"], ["d"], ["c"], ["b"], ["a"]], seed=0)
    assert set(found.graph().edges) == {("e", "a"), *itertools.pairwise("edcba")}
    assert found.headline.startswith("4 edges can be trusted besides the 1 that you required")
    assert "required e → a" in found.methods and "(1) e; (2) d; (3) c; (4) b; (5) a." in found.methods


@pytest.mark.parametrize(
    "learner, resampling", [("pc", "nonparametric"), ("hc", "parametric"), ("chow-liu", "subsample")]
)
def test_an_ensemble_is_calibrated_as_it_is(learner, resampling):
    ensemble = bnvar.bootstrap(chain(300), learner, replicates=40, resampling=resampling, seed=0)
    found = bnvar.assess(ensemble)
    trusted = skeleton(found.graph())
    assert found.ensemble is ensemble and trusted >= CHAIN
    assert len(trusted - CHAIN) <= most(len(trusted), 0.05)
    assert f"each of 40 {ensemble.settings._scheme.noun} of" in found.methods
    assert bnvar.assess(ensemble.select([("b", "a")])).edges().q[0] == found.edges().q[0]


def test_a_steady_and_wrong_learner_earns_no_trust():
    found = bnvar.assess(
        chain(100), learner=lambda frame: nx.Graph(["ac", "ce"]), replicates=20, seed=0, workers=1
    )
    assert found.ensemble.probability([("a", "c"), ("c", "e")]) == 1
    assert not found.graph().edges and "more structure than noise" in found.headline
    assert "steady and wrong" in found._repr_html_()


def test_an_interrupt_in_the_simulations_keeps_the_replicates():
    calls = itertools.count()

    def learner(frame):
        if next(calls) == 30:
            raise KeyboardInterrupt
        return nx.Graph()

    with pytest.raises(bnvar.Interrupted) as caught:
        bnvar.assess(chain(100), learner=learner, replicates=20, workers=1)
    assert len(caught.value.ensemble) == 20


def test_skew_is_noticed_where_it_matters():
    table, _ = linear(8, 600, 0)
    with warnings.catch_warnings(action="error"):
        assert (
            bnvar.assess(np.exp(table), replicates=20, seed=0)
            .edges()
            .equals(bnvar.assess(table, replicates=20, seed=0).edges())
        )
    with pytest.raises(bnvar.DataError, match=r"skewed.*ordinal="):
        bnvar.assess(bnvar.bootstrap(bnvar.Dataset(np.exp(table), continuous=table), replicates=20, seed=0))
    with pytest.warns(bnvar.DataWarning, match="skewed.*ordinal=False"):
        found = bnvar.assess(bnvar.Dataset(np.exp(table), ordinal=False), replicates=20, seed=0)
    assert "may be higher" in found.methods


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: bnvar.assess(chain(12)), "at least 20 rows"),
        (lambda: bnvar.assess(chain(50), fdr=0), "fdr must be"),
        (lambda: bnvar.assess(chain(50), curves="yes"), "curves must be"),
        (lambda: bnvar.assess(chain(50), learner="hc", curves=True), 'score="additive"'),
        (lambda: bnvar.assess(bnvar.bootstrap(chain(50)), curves=False), "as it was made"),
        (lambda: bnvar.assess(chain(50), replicates=5), "at least 20 replicates"),
        (lambda: bnvar.assess(chain(50), learner="glasso", tiers=[["a"]]), "takes no tiers"),
        (lambda: bnvar.assess(bnvar.bootstrap(chain(50)), tiers=[["a"]]), "as it was made"),
        (lambda: bnvar.assess(bnvar.Ensemble.from_graphs([[("a", "b")]])), "from_graphs"),
        (
            lambda: bnvar.assess(
                bnvar.bootstrap(None, model=bnvar.examples.network("sprinkler"), sample_size=50)
            ),
            "truth is known",
        ),
    ],
)
def test_what_cannot_be_assessed_is_refused_with_the_reason(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_the_command_prints_and_saves_the_same_result(result, tmp_path):
    from typer.testing import CliRunner

    from bnvar._cli import main

    chain(300).to_parquet(table := tmp_path / "t.parquet")
    done = CliRunner().invoke(main, ["assess", str(table), "-o", str(tmp_path / "a.bnvar"), "--seed", "0"])
    assert (
        result.headline in done.stdout
        and "a o-o b" in done.stdout
        and "A o-o B: cause unknown" in done.stdout
    )
    assert bnvar.load(tmp_path / "a.bnvar").edges().equals(result.edges())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.bnvar", "t.parquet"]


def test_a_few_missing_cells_that_go_together_do_not_pass_for_structure():
    """They are filled before the shuffles. Here they lie in the rows where another column is highest."""
    pvalues, learner, stop = [], bnvar.learners.OrderSearch(score="additive", penalty=0.5), np.zeros(1, bool)
    for seed in range(60):
        cells = np.random.default_rng(seed).normal(size=(150, 5))
        cells[cells[:, 0].argsort()[-14:], 1:] = np.nan
        table = table_of(bnvar.Dataset(cells))
        job = Shuffles(learner, learner._prepare(table.columns), seed)
        pvalues.append(NoiseTest._of(np.array([job.task(table, b, stop) for b in range(10)])).pvalue)
    assert table.nearly_complete
    assert stats.binomtest(sum(p <= 0.2 for p in pvalues), 60, 0.2).pvalue > 0.01
