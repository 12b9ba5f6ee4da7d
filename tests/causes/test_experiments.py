"""Tables in which some cells were set."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import bnvar
from bnvar._data import table_of
from bnvar._models.experiments import moved_by_experiments
from bnvar._results.relation import relation_of
from bnvar._running.source import Source
from bnvar.learners import HillClimb, OrderSearch
from tests.causes.test_marks import assess, marks
from tests.stats.bounds import most
from tests.tools import ask_r

ARCS = ["ab", "bc", "cd"]


def experiments(arcs=ARCS, regimes=("", "b", "c", "b, d"), rows=300, seed=0, spread=1):
    dag, random, table = nx.DiGraph(arcs), np.random.default_rng(seed), {}
    said = np.repeat(regimes, rows)
    for v in nx.lexicographical_topological_sort(dag):
        free = sum(table[u] for u in dag.pred[v]) + random.normal(size=len(said))
        table[v] = np.where(np.char.find(said, v) >= 0, random.normal(2, spread, len(said)), free)
    return pd.DataFrame({v: table[v] for v in sorted(table) if v.islower()}).assign(set=said)


def read(table, **options):
    return bnvar.Dataset(table, interventions="set", **options)


def test_bdeu_is_bnlearns_mbde(tmp_path):
    data = read(table := experiments(), bins=3)
    data.frame.apply(lambda column: column.cat.codes).assign(set=table.set).to_csv(
        tmp_path / "t.csv", index=False
    )
    code = """t <- read.csv(path, colClasses = "factor"); d <- t[1:4]
    set <- lapply(setNames(nm = c("b", "c", "d")), function(v) grep(v, t$set))
    for (m in c("[a][b|a][c|b][d|c]", "[d][c|d][b|c:d][a|b]"))
      writeLines(format(score(model2network(m), d, type = "mbde", exp = set, iss = 3), digits = 15))"""
    dags = [list(map(tuple, arcs)) for arcs in (ARCS, ["dc", "cb", "db", "ba"])]
    ours = [bnvar.score(data, dag, "bdeu", prior_size=3) for dag in dags]
    assert ours == pytest.approx(list(map(float, ask_r("bnlearn", code, tmp_path / "t.csv"))), abs=1e-7)


def test_a_continuous_node_is_scored_where_it_was_free():
    table, expected = experiments(), 0
    for u, v in [(None, "a"), *ARCS]:
        free = table[~table.set.str.contains(v)]
        left = free[v] - (np.polyval(np.polyfit(free[u], free[v], 1), free[u]) if u else free[v].mean())
        expected += stats.norm.logpdf(left, 0, left.std(ddof=0)).sum() - (3 if u else 2) / 2 * np.log(
            len(free)
        )
    assert bnvar.score(read(table), list(map(tuple, ARCS))) == pytest.approx(expected)


@pytest.mark.parametrize("options", [{}, {"bins": 3}, {"bins": {"b": 3}}])
def test_a_search_finds_the_best_of_all_dags(options):
    data = read(experiments(["ab", "bc"], ("", "b")), **options)
    score = "dg" if isinstance(options.get("bins"), dict) else "bic"
    arcs = itertools.product(*([(), (pair,), (pair[::-1],)] for pair in itertools.combinations("abc", 2)))
    dags = filter(nx.is_directed_acyclic_graph, (nx.DiGraph(list(sum(some, ()))) for some in arcs))
    best = max(bnvar.score(data, dag, score) for dag in dags)
    for learner in (OrderSearch(score=score, penalty=1), HillClimb(score=score, restarts=10)):
        assert bnvar.score(data, bnvar.learn(data, learner), score) == pytest.approx(best)


def test_experiments_direct_a_chain_and_the_file_keeps_that(tmp_path):
    table = experiments()
    table.iloc[::9, 2] = np.nan
    found = assess(read(table))
    assert marks(found) == {"a o-> b", "b --> c", "c --> d"} and "were set in each row" in found.methods
    found.save(tmp_path / "a.bnvar")
    again = bnvar.load(tmp_path / "a.bnvar")
    assert again.edges().equals(found.edges())
    assert again.ensemble.extend(4, data=table).edges().equals(found.ensemble.extend(4).edges())
    with pytest.raises(ValueError, match="not the table"):
        again.ensemble.extend(4, data=table.assign(set=table.set[::-1].to_numpy()))


def test_weights_queries_and_surrogates_leave_out_what_was_set():
    table = experiments(["ab"], ("", "b"), 2000)
    ensemble = bnvar.bootstrap(read(table), replicates=10, seed=0)
    assert ensemble.weights(resamples=39).weight[0] == pytest.approx(0.5**0.5, abs=0.03)
    assert ensemble.query("b", {"a": 1}, resamples=39)["mean"].iloc[0] == pytest.approx(1, abs=0.1)
    assert len(relation_of(ensemble, "a", "b").y.values) == 2000
    drawn = Source.of(read(table)).surrogate.draw(4000, np.random.default_rng(0)).cells(1)
    assert (drawn == table.b).tolist() == (table.set == "b").tolist()


def test_an_experiment_tells_a_cause_from_a_hidden_one_and_gives_the_effect():
    confounded, caused = (
        read(experiments(arcs, ("", "a"), 600)) for arcs in (["Ha", "Hb"], ["Ha", "Hb", "ab"])
    )
    assert "a --> b" not in marks(assess(confounded))
    effect = (found := assess(caused)).effect("a", "b")
    assert marks(found) == {"a --> b"} and effect.identified and effect.lower < 1 < effect.upper < 1.25
    knocked_out = assess(read(experiments(["Ha", "Hb", "ab"], ("", "a"), 600, spread=0)))
    assert marks(knocked_out) == {"a --> b"} and not knocked_out.effect("a", "b").identified


def test_a_node_that_is_always_set_takes_no_parents():
    found = assess(read(experiments(["ab", "bc"], ("a",), 600)))
    assert marks(found) == {"a --> b", "b --> c"}


@pytest.mark.parametrize("options", [{}, {"bins": 3}])
def test_an_experiment_is_seldom_seen_to_move_what_it_does_not(options):
    moved = [
        moved_by_experiments(table_of(read(experiments(rows=100, seed=seed), **options)))
        for seed in range(60)
    ]
    assert np.tril(np.sum(moved, axis=0)).sum() <= most(60 * 6, 0.002) and np.mean(moved, axis=0)[1, 2] > 0.9


@pytest.mark.parametrize(
    "spelled",
    [
        [None, "b", "c", "b;d"],
        ["none", " B", "c ", "d + b"],
        ["Observational", "b", "c", "b and d"],
        [[], ["b"], ("c",), {"b", "d"}],
        ["[]", "['b']", "['c']", "['b', 'd']"],
    ],
)
def test_each_way_to_name_them_reads_alike(spelled, tmp_path):
    table = experiments(rows=10)
    other = table.assign(set=pd.Series(spelled, dtype=object).repeat(10).tolist())
    assert table_of(read(other)).fingerprint() == table_of(read(table)).fingerprint()
    other.round(3).to_csv(tmp_path / "t.csv", index=False)
    assert table_of(read(tmp_path / "t.csv")).fingerprint() == table_of(read(table.round(3))).fingerprint()


def test_what_cannot_be_right_is_refused():
    table = experiments(rows=30)
    with pytest.raises(bnvar.DataError, match="'e', which names no column"):
        read(table.replace("c", "e"))
    with pytest.raises(bnvar.DataError, match="no row of it names a column"):
        read(table.assign(set="none"))
    with pytest.raises(bnvar.DataError, match="interventions='set'") as asked:
        bnvar.Dataset(table)
    assert [
        len(bnvar.Dataset(table.replace("", "none"), **a.options, independent=True).kinds)
        for a in asked.value.question.answers
    ] == [4, 5]
    assert (
        len(bnvar.Dataset(table.rename(columns={"set": "largest"}).replace("", "a"), independent=True).kinds)
        == 5
    )
    for learner in ("pc", "ges", "glasso", lambda frame: nx.Graph()):
        with pytest.raises(bnvar.DataError, match=r"cannot take Dataset\(interventions=\). Use one of"):
            bnvar.bootstrap(read(table), learner)
    with pytest.raises(bnvar.DataError, match="test of independence cannot take"):
        bnvar.ci_test(read(table), "a", "b")


PLANS = {
    "one after the other": np.arange(600) // 200,
    "by turns of five": np.arange(600) // 5 % 3,
    "at random": np.random.default_rng(0).integers(3, size=600),
}


def over_time(plan, memory):
    """Six unrelated series, of which two are set now and then."""
    random, regime = np.random.default_rng(0), PLANS[plan]
    x = signal.lfilter([1], [1, -memory], random.normal(size=(600, 6)), axis=0)
    for column in (0, 1):
        x[regime == column, column] = random.normal(4, 1, sum(regime == column))
    return pd.DataFrame(x, columns=[*"abcdef"]).assign(set=np.array(["a", "b", ""])[regime])


@pytest.mark.parametrize("plan", PLANS)
def test_a_series_is_refused_and_the_plan_of_the_experiments_is_no_series(plan):
    with pytest.raises(bnvar.DataError, match="each row is much like the one before"):
        read(over_time(plan, 0.9))
    shifted = over_time(plan, 0).eval("c = c + a\nd = d + a\ne = e + b")
    assert len(read(shifted)) == 600


def test_experiments_on_a_series_join_no_unrelated_columns():
    found = assess(read(over_time("one after the other", 0.9), time=True)).graph()
    assert set(map(frozenset, found.edges)) == {frozenset([v, f"{v} (t-1)"]) for v in "abcdef"}
