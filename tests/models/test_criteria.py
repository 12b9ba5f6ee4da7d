"""Scores and tests, against their definitions."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar._data import table_of
from bnvar._kernels.contract import NOBODY, scan
from bnvar._models.choosing import offered
from bnvar.learners._resample import Resample
from tests import reference
from tests.reference import criterion_for

# Four levels are counted by bit sets, and forty row by row.
TABLES = [("discrete", 4), ("discrete", 40), ("continuous", 0), ("mixed", 2)]
SCORES = [(kind, levels, score) for kind, levels in TABLES for score in offered("score", kind)]
SCORES = [case for case in SCORES if case[2] != "additive"]  # see test_additive.py
SCORES.remove(("discrete", 40, "dg"))  # so many indicators fit each other exactly
COUNTED = [name for name in offered("score", "discrete") if name != "dg"]
TESTS = [(kind, levels, test) for kind, levels in TABLES[:3] for test in offered("test", kind)]


@pytest.mark.parametrize("kind, levels, score", SCORES)
def test_scores_against_reference(kind, levels, score):
    for seed, rows in enumerate([191, 192, 321]):
        table, dag = (
            reference.random_table(seed, kind, rows=rows, levels=levels),
            reference.random_dag(seed, 6),
        )
        if kind == "mixed" and score != "dg":
            dag.remove_edges_from([(u, v) for u, v in dag.edges if v < "v3" <= u])
        prior = 1.0 + 3 * seed
        wanted = reference.dag_score(table, dag, score, prior)
        assert bnvar.score(table, dag, score, prior_size=prior) == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("kind, levels, score", [case for case in SCORES if case[2] != "bge"])
def test_the_penalty_multiplies_what_a_score_takes_from_the_best_fit(kind, levels, score):
    table, arcs = reference.random_table(0, kind, levels=levels), [("v0", "v1"), ("v0", "v4"), ("v3", "v4")]
    dag = nx.compose(nx.empty_graph(table, nx.DiGraph), nx.DiGraph(arcs))
    if score == "dg":
        fit = sum(reference.degenerate_gaussian(table, x, list(dag.pred[x]), 0) for x in table)
    else:
        fit = reference.dag_score(table, dag, "likelihood")
    cost = fit - reference.dag_score(table, dag, score)
    for penalty in (0.5, 3):
        assert bnvar.score(table, arcs, score, penalty=penalty) == pytest.approx(fit - penalty * cost)


@pytest.mark.parametrize("kind, score", [("continuous", "bge"), ("discrete", "bdeu"), ("mixed", "dg")])
def test_a_heavier_penalty_keeps_equivalent_dags_equal_and_finds_fewer_edges(kind, score):
    table = reference.random_table(2, kind, columns=8)
    one, other = (bnvar.score(table, [arc], score, penalty=3) for arc in [("v0", "v7"), ("v7", "v0")])
    assert one == pytest.approx(other, rel=1e-12)
    light, heavy = (bnvar.learn(table, bnvar.learners.HillClimb(score=score, penalty=p)) for p in (0.5, 8))
    assert len(light.edges) > len(heavy.edges) > 0


@pytest.mark.parametrize("kind, levels, test", TESTS)
def test_tests_against_reference(kind, levels, test):
    for size in range(4 if levels < 40 else 2):
        table = reference.random_table(size, kind, rows=700, levels=levels)
        x, y, *given = np.random.default_rng(size).permutation(table.columns)[: size + 2].tolist()
        found = bnvar.ci_test(table, x, y, given, test=test)
        assert (found.statistic, found.pvalue) == pytest.approx(
            reference.ci_test(table, x, y, given, test), rel=1e-7
        )


@pytest.mark.parametrize(
    "x, y, given", [("v3", "v4", ["v0"]), ("v4", "v1", ["v3"]), ("v5", "v0", ["v1", "v4"])]
)
def test_the_mixed_test_is_twice_the_gain_in_likelihood(x, y, given):
    table = reference.random_table(1, "mixed", levels=3)
    found = bnvar.ci_test(table, x, y, given)
    gain = reference.local_score(table, x, [*given, y], "aic") - reference.local_score(table, x, given, "aic")
    assert found.statistic == pytest.approx(2 * (gain + found.df))
    assert bnvar.ci_test(table, y, x, given).statistic == pytest.approx(found.statistic)


@pytest.mark.parametrize("levels", [4, 40])
@pytest.mark.parametrize("name", [*COUNTED, *offered("test", "discrete")])
@pytest.mark.parametrize("rows", [2, 65, 900])
def test_a_scan_of_many_candidates_on_a_resample_that_lost_levels(name, levels, rows):
    frame = reference.random_table(3, "discrete", columns=7, levels=levels)
    random = np.random.default_rng(0)
    chosen = random.choice(np.flatnonzero((frame.v1.cat.codes == 0) & (frame.v2.cat.codes != 1)), rows)
    resample = Resample(table_of(bnvar.Dataset(frame)), chosen, np.arange(7), random)
    criterion = criterion_for(resample, name, alpha=0.05)
    for x, given in [(0, [2]), (3, [2, 0]), (0, [2, 3]), (0, [3]), (0, [3]), (2, [])]:
        candidates, out = np.array([6, 1, 4, 5]), np.zeros((4, 3))
        scan(criterion, x, np.array(given, np.int64), len(given), candidates, 4, out)
        part, names = frame.iloc[chosen].reset_index(drop=True), [f"v{i}" for i in given]
        if name in COUNTED:
            assert out[:, 0] == pytest.approx(
                [reference.local_score(part, f"v{x}", [*names, f"v{y}"], name) for y in candidates]
            )
        else:
            wanted = np.array([reference.ci_test(part, f"v{x}", f"v{y}", names, name) for y in candidates])
            assert out[:, 1] == pytest.approx(wanted[:, 0], abs=1e-7)
            assert list(out[:, 0] > 0) == list(wanted[:, 1] < 0.05)


@pytest.mark.parametrize("levels", [4, 7, 16])
def test_tallied_and_remembered_tests_equal_those_counted_afresh(levels):
    frame, random = (
        reference.random_table(4, "discrete", rows=3000, columns=14, levels=levels),
        np.random.default_rng(0),
    )
    frame["v0"] = pd.Categorical(random.integers(3 * levels, size=3000))  # its levels fill more than one pass
    resample = Resample(
        table_of(bnvar.Dataset(frame)), random.integers(3000, size=3000), random.permutation(14), random
    )
    quick, plain = (criterion_for(resample, name) for name in ("g2", "likelihood"))
    for _ in range(400):
        nodes, size = random.permutation(14), random.integers(4)
        n, (tests, scores) = random.integers(1, 14 - size), np.zeros((2, 14, 3))
        scan(quick, nodes[-1], nodes[:size], size, nodes[size:], n, tests)
        scan(plain, nodes[-1], nodes[:size], size, np.r_[NOBODY, nodes[size:]], n + 1, scores)
        assert tests[:n, 1] == pytest.approx(2 * (scores[1 : n + 1, 0] - scores[0, 0]), abs=1e-7)
    assert (quick.state.tallies.columns < 0).all()  # each node was tallied


def test_memory_follows_the_configurations_seen():
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"v{i}": pd.Categorical(random.integers(12, size=200)) for i in range(16)})
    parents = list(table)[1:]  # 12¹⁵ configurations
    gain = bnvar.score(table, [(p, "v0") for p in parents], "k2") - bnvar.score(table, [], "k2")
    assert gain == pytest.approx(
        reference.local_score(table, "v0", parents, "k2") - reference.local_score(table, "v0", [], "k2")
    )
