"""The arithmetic of an assessment, against its plain definitions."""

import itertools
import re

import networkx as nx
import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression

import bnvar
from bnvar._edges.errors import Truth, edge_errors, moral
from bnvar._results.replication import Point, ReplicationCurve, disjoint_distance, overlapping_distance
from bnvar._stats.calibration import POWER, FdrEstimate, allowance_for, tables_needed
from bnvar._stats.marks import calibrated
from bnvar._stats.stand_ins import stand_ins
from bnvar.learners._equivalence import cpdags
from tests.stats.bounds import assert_near, proportion_error


def allowance(discrete):
    return allowance_for(np.arange(20) >= discrete)


@pytest.mark.parametrize(
    ("discrete", "stated"),
    [(0, (1, 0.002, 0.5)), (2, (1.05, 0.0024, 0.68)), (10, (1.25, 0.004, 1.4)), (20, (1.25, 0.004, 1.4))],
)
@pytest.mark.parametrize("seed", range(5))
def test_q_is_the_mean_local_rate_of_the_edges_at_least_as_probable(seed, discrete, stated):
    random = np.random.default_rng(seed)
    tables = 12 * (1 + seed)
    found, p = random.integers(1, 201, 30) / 200, random.integers(1, 25, 400) / 24
    false, (margin, certain, scale) = random.random(400) > p**0.5, stated
    shares = IsotonicRegression(increasing=False).fit([0, *p], [1, *false]).predict(found)
    usual = sum((p >= 0.6) & (p < 0.95)) / tables + 1
    surplus = max((sum((found >= 0.6) & (found < 0.95)) - usual**0.5) / usual, 1)
    local = np.maximum(margin * shares / surplus, certain + scale * (1 - found) ** POWER).clip(0, 1)

    def rate(t):
        return min((local[found >= t].sum() + 1 / tables) / sum(found >= t), 1)

    expected = [min(rate(t) for t in found if t <= own) for own in found]
    estimate = FdrEstimate.of(found, p, false, tables, allowance(discrete))
    np.testing.assert_allclose(estimate.false_share(found), expected)
    assert np.isnan(estimate.false_share(np.array(1.1)))


def test_the_estimate_is_right_where_the_surrogates_are_like_the_truth():
    random = np.random.default_rng(0)
    p = random.integers(1, 25, (2, 20_000)) / 24
    false = random.random(p.shape) > p
    estimate = FdrEstimate.of(p[0], p[1], false[1], 1, allowance(0))
    for t in (0.25, 0.5, 0.75):
        rate, edges = false[0, p[0] >= t].mean(), (p[0] >= t).sum()
        assert_near(estimate.false_share(np.array(t)), rate, 2**0.5 * proportion_error(rate, edges), checks=3)


@pytest.mark.parametrize("edges", [1, 2, 10, 100])
@pytest.mark.parametrize("fdr", [0.2, 0.05, 0.01])
def test_there_are_tables_enough_to_trust_even_one_edge(edges, fdr):
    found = np.ones(edges)
    estimate = FdrEstimate.of(found, found, found < 0, tables_needed(found, fdr), allowance(20))
    assert estimate.false_share(found).max() <= fdr


def test_distances_within_and_between_pairs():
    graphs = [nx.gnp_random_graph(8, 0.3, seed) for seed in range(11)]
    for m in (10, 11):
        ensemble = bnvar.Ensemble.from_graphs(graphs[:m])
        x, s = ensemble.indicators().to_numpy(), ensemble._contents.moments
        apart = {(a, b): (x[a] != x[b]).sum() for a, b in itertools.combinations(range(m), 2)}
        assert disjoint_distance(s) == pytest.approx(
            np.mean([d for (a, b), d in apart.items() if a // 2 == b // 2])
        )
        if m == 10:
            between = np.mean([d for (a, b), d in apart.items() if a // 2 != b // 2])
            assert overlapping_distance(s) == pytest.approx(between)


@pytest.mark.parametrize(
    "distances, needed, words",
    [
        # A fifth is lost, give or take the factor exp(0.25 + 0.5 / √4) = 1.65.
        ([16, 8, 4], 800, r"67% to 88% of the edges again. They are not enough .* from \d{3} to "),
        ([8, 4, 2], 400, "They may be enough"),
        ([4, 1.6, 0.5], 170, "They are enough"),
        ([0, 0, 0], 100, "about 100% of the edges .* at most 100 rows"),
        ([8, 8, 8], None, "takes more than 1,600 rows"),
    ],
)
def test_enough_data_is_answered_in_rows(distances, needed, words):
    found = ReplicationCurve(
        "hc", tuple(Point(rows, d, 10) for rows, d in zip([100, 200, 400], distances, strict=True))
    )
    assert found.rows_needed == needed and re.search(words, found.conclusion)


def test_the_ranges_of_rows_of_eight_seeds_overlap():
    table = bnvar.examples.sample("asia", rows=400, seed=0)
    found = [bnvar.assess(table, seed=seed, replicates=20).replication for seed in range(8)]
    fewest, most = np.array([one.rows_range for one in found], float).T
    assert np.nanmax(fewest) <= np.nan_to_num(most, nan=np.inf).min()
    assert (
        len({re.search("They .*? enough", one.conclusion)[0] for one in found} - {"They may be enough"}) < 2
    )


def test_stand_ins_exclude_each_other_and_meet_at_a_node():
    which = np.random.default_rng(0).integers(3, size=600)
    x = np.column_stack([which == 0, which == 1, which == 2, np.arange(600) % 4 > 0, np.arange(600) % 5 > 0])
    assert [sorted(s) for s in stand_ins(x, np.array([[0] * 5, [1, 2, 3, 4, 5]]), 0.9)] == [[0, 1, 2]]
    assert stand_ins(x, np.array([[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]]), 0.9) == []


def test_mistakes_are_counted_by_what_each_mark_claims():
    contents = bnvar.Ensemble.from_graphs(
        [nx.DiGraph(["ac", "bc", "cd"])] * 2 + [nx.DiGraph(["ab"])], nodes="abcd"
    )._contents

    def errors(arcs, hidden_causes, true=lambda dag: dag):
        dag = contents.pairs.truth(list(map(tuple, arcs)))
        truth = Truth(dag.ancestors(), true(dag), true(dag), true(dag), hidden_causes)
        return edge_errors(contents, cpdags(contents.graphs, contents.knowledge), truth)  # ab, ac, bc, cd

    collider = errors(["ac", "bc", "cd"], True)
    assert collider.false.tolist() == [True, False, False, False] and not collider.wrong[:2, 1:].any()
    assert collider.support[0].tolist() == [0, 1, 1, 1]
    assert not errors(["ac", "bc", "cd"], True, moral).false.any()
    assert errors(["ac", "cb"], True).wrong[:, 1:].tolist() == [[0, 1, 0], [0, 1, 1], [1, 1, 0]]
    assert errors(["ac", "cb"], False).wrong[0, 1:].tolist() == [0, 1, 1]


def test_marks_need_the_support_of_the_simulation():
    support = np.repeat([0.65, 0.97], 20)
    assert calibrated(support, support < 0.9, "continuous") == (0.7, 0, 20)
    assert calibrated(support, support < 0, "continuous") == (0.5, 0, 40)
    assert calibrated(support + 0.03, support > 0, "continuous").support > 1
    assert calibrated(support, support > 0, "continuous").support > 0.97


def test_counts_and_censored_values_are_allowed_for_by_what_is_lost_of_them():
    assert allowance_for(np.full(20, 0.75)) == pytest.approx(allowance(5))
