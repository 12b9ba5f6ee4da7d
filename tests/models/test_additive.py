"""The additive model: its score against least squares, and what follows from it against known truths."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import interpolate, special, stats

import bnvar
from bnvar._data import table_of
from bnvar._kernels.contract import NOBODY, scan
from bnvar._models import donors, embedding
from bnvar._models.curvature import shows_curves
from bnvar._running.source import Source
from bnvar._stats import splines
from bnvar.learners import GES, MMHC, HillClimb, OrderSearch, Tabu
from bnvar.learners._resample import Resample
from tests import reference
from tests.simulations import shapes
from tests.simulations.truths import skeleton
from tests.stats.bounds import assert_near, most
from tests.tables import chain, five_point, with_missing

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")


def valley(rows=600, seed=0):
    """The child is named first, so that nothing finds the direction by the order of the columns."""
    x, error, other = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"a": np.abs(x) + 0.4 * error, "x": x, "z": 0.8 * other - 0.6 * x})


@pytest.mark.parametrize("count", [1, 3, 6, 10])
def test_the_bends_are_an_orthonormal_basis_of_the_natural_splines(count):
    z = np.linspace(-6, 6, 6001)
    knots = 1.6 * special.ndtri(np.arange(1, count + 3) / (count + 3))
    spline = interpolate.CubicSpline(knots, np.cos(np.arange(count + 2) ** 2), bc_type="natural")
    inside = z.clip(knots[0], knots[-1])
    wanted, basis = spline(inside) + spline(inside, 1) * (z - inside), np.c_[z**0, z, splines.bends(z, count)]
    np.testing.assert_allclose(basis @ np.linalg.lstsq(basis, wanted)[0], wanted, atol=1e-7)
    np.testing.assert_allclose(basis.T * stats.norm.pdf(z) @ basis / 500, np.eye(count + 2), atol=1e-5)
    assert (np.diff((np.diff(basis[:, 2:], 2, axis=0) ** 2).sum(axis=0)) > 0).all()


def slow_score(embedded, rows, x, parents):
    """By least squares, with each parent in its turn trying each number of its bends."""
    values, cost = embedded.x[rows], math.log(len(rows)) / 2

    def block(v, bends=0):
        return values[:, embedded.places(v, bends)[: -1 if embedded.levels[v] else None]]

    def score(taken):
        own, design = block(x), np.column_stack([np.ones(len(rows)), *(block(*one) for one in taken.items())])
        errors, k = own - design @ np.linalg.lstsq(design, own)[0], own.shape[1]
        spread = np.linalg.slogdet(2 * math.pi * math.e * errors.T @ errors / len(rows))[1]
        return -len(rows) / 2 * spread - cost * k * (design.shape[1] + (k + 1) / 2)

    def covariance(v):
        bends = values[:, embedded.places(v, embedded.bends[v])[embedded.widths[v] :]]
        return (((block(x) - block(x).mean(axis=0)).T @ bends) ** 2).sum()

    taken = dict.fromkeys(parents, 0)
    for v in sorted(parents, key=covariance, reverse=True):
        taken = max((taken | {v: bends} for bends in range(embedded.bends[v] + 1)), key=score)
    return score(taken), sum(taken.values())


@pytest.mark.parametrize("mixed", [False, True])
def test_the_score_on_a_resample_against_least_squares(mixed):
    frame, random = shapes.shaped(shapes.MIXTURE, 700, 0, nodes=8, degree=5)[0], np.random.default_rng(0)
    frame["v0"] = frame.v0.round() * 0.7  # of few values, so with few bends
    if mixed:
        frame = frame.assign(v1=pd.qcut(frame.v1, 11).astype(str), v2=frame.v2 > 0)
    table, rows, order = table_of(bnvar.Dataset(frame)), random.choice(700, 400), random.permutation(8)
    criterion = reference.criterion_for(Resample(table, rows, order, random), "additive")
    embedded, out, bends = embedding.curved(table), np.zeros((8, 3)), 0
    for turn in range(16):
        nodes, size = random.permutation(8), turn % 4
        scan(criterion, nodes[-1], nodes, size, np.r_[NOBODY, nodes[size:-1]], 8 - size, out)
        given, x = order[nodes[:size]].tolist(), order[nodes[-1]]
        families = [given, *([*given, y] for y in order[nodes[size:-1]])]
        wanted, taken = zip(*(slow_score(embedded, rows, x, family) for family in families), strict=True)
        assert out[: 8 - size, 0] == pytest.approx(wanted, abs=1e-6)
        bends += sum(taken)
    assert bends > 50


def test_where_no_bend_gains_the_score_is_bic():
    table, arcs = chain(500, 3), [("v0", "v1"), ("v1", "v2")]
    assert bnvar.score(table, arcs, "additive", penalty=2) == pytest.approx(
        bnvar.score(table, arcs, penalty=2)
    )


@pytest.mark.parametrize("kind", [HillClimb, Tabu, OrderSearch, GES, MMHC])
def test_every_score_based_learner_finds_a_valley(kind):
    table = valley()[["a", "x"]].assign(w=np.random.default_rng(5).normal(size=600))
    assert skeleton(bnvar.learn(table, kind(score="additive"))) == {frozenset("ax")}


def test_a_discrete_table_is_refused():
    with pytest.raises(bnvar.DataError, match="'additive' needs continuous columns"):
        bnvar.learn(valley() > 0.5, HillClimb(score="additive"))


STRAIGHT = {
    "normal": lambda table: table,
    "missing": with_missing,
    "log-normal": np.exp,
    "five-point": five_point,
    "wide": lambda table: table.head(40),
}


@pytest.mark.parametrize("kind", STRAIGHT)
def test_straight_tables_are_seldom_taken_for_curved(kind):
    tables = (Source.of(STRAIGHT[kind](chain(400, 12, seed=seed)), rank=True).table for seed in range(30))
    assert sum(map(shows_curves, tables)) <= most(30, 0.01, checks=len(STRAIGHT))


def test_a_curve_is_seen_behind_a_strong_straight_parent():
    x, other, error = np.random.default_rng(0).normal(size=(3, 500))
    table = pd.DataFrame({"x": x, "other": other, "y": other + 0.1 * np.abs(x) + 0.1 * error})
    assert shows_curves(Source.of(table, rank=True).table)


def test_imputed_cells_follow_the_valley():
    full = valley(1500)
    absent = (np.random.default_rng(1).random(1500) < 0.5) & (full.z > 0)  # missing by another column
    table = table_of(bnvar.Dataset(full.assign(x=full.x.mask(absent))))
    imputed = np.array([one.cells(1)[absent] for one in donors.completions(table, np.zeros(1, bool))])
    truly = np.corrcoef(np.abs(full.x[absent]), full.a[absent])[0, 1]
    found = np.mean([np.corrcoef(np.abs(one), full.a[absent])[0, 1] for one in imputed])
    assert_near(np.arctanh(found), np.arctanh(truly), (2 / absent.sum()) ** 0.5, checks=2)
    assert_near(imputed.mean(), full.x[absent].mean(), (2 / absent.sum()) ** 0.5, checks=2)


@pytest.fixture(scope="module")
def found():
    return bnvar.assess(valley(), replicates=40, seed=0)


def test_a_valley_is_trusted_and_has_a_size_but_no_sign(found):
    assert skeleton(found.graph()) == {frozenset("ax"), frozenset("xz")} and not found.warnings
    assert "spline" in found.methods
    bent, slope = found.weights(resamples=80).itertuples()
    assert (bent.curved, bent.signed, slope.curved, slope.signed) == (True, False, False, True)
    signal = 1 - 2 / math.pi  # the variance of |x|
    assert (
        bent.lower < (signal / (signal + 0.16)) ** 0.5 < bent.upper + 0.02
        and slope.lower < -0.6 < slope.upper
    )


def test_a_monotone_curve_keeps_its_sign():
    x, error = np.random.default_rng(0).normal(size=(2, 800))
    table = pd.DataFrame({"x": x, "y": 0.4 * error - np.tanh(3 * x)})
    [edge] = bnvar.assess(table, replicates=20, seed=0).weights(resamples=40).itertuples()
    assert edge.curved and edge.signed and edge.lower < edge.weight < edge.upper < -0.8


def test_straight_relations_can_be_asked_for():
    table = valley()[["a", "x"]]
    assert bnvar.assess(table, replicates=20, seed=0).noise.pvalue == 0.005
    straight = bnvar.assess(table, curves=False, replicates=20, seed=0)
    assert not straight.graph().edges and not straight.warnings
    assert bnvar._interface.call_of(straight).options["curves"] is False


def test_simulated_rows_and_queries_follow_the_curve(found):
    rows, real = found.simulate(4000, seed=0), valley()
    bent = [np.corrcoef(np.abs(table.x), table.a)[0, 1] for table in (rows, real)]
    assert bent[0] == pytest.approx(bent[1], abs=0.03) and rows.x.corr(rows.z) == pytest.approx(
        -0.6, abs=0.07
    )
    for x in (-1.5, 0.5, 1.5):
        answer = found.query("a", {"x": x}, resamples=40).iloc[0]
        assert answer["mean"] == pytest.approx(abs(x), abs=0.15) and answer.sd == pytest.approx(0.4, abs=0.1)


def test_the_parametric_bootstrap_follows_the_curve():
    learner = HillClimb(score="additive")
    ensemble = bnvar.bootstrap(valley(), learner, replicates=10, resampling="parametric", seed=0)
    assert ensemble.extend(5).probability([("a", "x")]) == 1


def test_pgmpy_gets_a_straight_network_and_a_warning(found):
    with pytest.warns(UserWarning, match="no curves"):
        assert found.ensemble.to_pgmpy().check_model()


def test_groups_are_compared_on_a_valley_without_a_sign(tmp_path):
    flat = valley(300, 1).assign(a=np.random.default_rng(2).normal(size=300))
    table = pd.concat([valley(300).assign(group="one"), flat.assign(group="two")], ignore_index=True)
    found = bnvar.compare_groups(
        table, by="group", learner=HillClimb(score="additive"), permutations=39, seed=0
    )
    found.save(tmp_path / "groups.bnvar")
    observed = bnvar.load(tmp_path / "groups.bnvar")._permuted.observed
    assert found.pvalue == 1 / 40 and not observed.signed[observed.statistics.argmax()]


def test_it_is_saved_and_goes_on_whatever_the_order_of_the_columns(found, tmp_path):
    found.save(tmp_path / "valley.bnvar")
    again = bnvar.load(tmp_path / "valley.bnvar")
    assert again.edges().equals(found.edges())
    assert again.weights(data=valley(), resamples=40).equals(found.weights(resamples=40))
    holed = with_missing(valley(300))
    one, other = (
        bnvar.assess(t, replicates=20, seed=0, workers=w) for t, w in [(holed, 1), (holed.iloc[:, ::-1], 2)]
    )
    assert sorted(one.edges().q) == pytest.approx(sorted(other.edges().q))


@pytest.mark.parametrize(
    "name", ["Valley", "The mixture, a third yes or no", "Unequal variances", "Skewed errors"]
)
def test_frequent_edges_are_true_and_true_edges_are_frequent(name):
    table, truth = (shapes.CURVES | shapes.DEPARTURES)[name](0)
    data = bnvar._data.ranked(bnvar.Dataset(table))
    learner = bnvar._interface.recommended_for(Source.of(data))
    frequent = skeleton(
        bnvar.bootstrap(data, learner, replicates=20, resampling="halves", seed=0).consensus(0.7)
    )
    assert len(frequent - skeleton(truth)) <= 0.05 * len(frequent)
    assert len(frequent & skeleton(truth)) >= 0.9 * nx.number_of_edges(truth)
