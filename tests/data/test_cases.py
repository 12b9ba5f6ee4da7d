"""Rows that are not one case each: frequencies, sampling weights, and a matrix in the place of rows."""

import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import stats

import bnvar
from bnvar import DataError, Dataset
from bnvar._data import table_of
from bnvar._running.resampling import RESAMPLINGS
from bnvar._running.source import Source
from bnvar.learners._base import LEARNERS
from tests.data import kinds
from tests.data.studies import blanked, chain, five_point, neighbours
from tests.simulations.truths import skeleton

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")
PATH = [("v0", "v1"), ("v1", "v2")]


def population(kind, rows=20_000):
    x = chain(rows, 3)
    coarse = (1.2 * x).round() / 2
    return {
        "discrete": x.apply(lambda own: pd.cut(own, [-9, -0.5, 0.6, 9], labels=list("abc")).astype(str)),
        "continuous": coarse,
        "mixed": coarse.assign(v0=np.where(x.v0 > 0, "yes", "no")),
        "items": five_point(x),
    }[kind]


def both(kind, **options):
    cases = population(kind)
    counted = Dataset(kinds.tallied(cases), frequencies="Freq", **options)
    assert table_of(counted).tallied and len(counted) == len(counted.frame) == len(cases)
    return counted, Dataset(cases, independent=True, **options)


@pytest.mark.parametrize(
    "kind, scores, tests",
    [
        ("discrete", "bic aic bdeu k2 bds dg", "g2 x2 g2-adf x2-adf"),
        ("continuous", "bic bge additive", "t fisher-z"),
        ("mixed", "bic dg", "g2"),
        ("items", "bic", "t"),
    ],
)
def test_frequencies_give_the_scores_and_tests_of_their_cases(kind, scores, tests):
    counted, cases = both(kind)
    assert counted.kinds.equals(cases.kinds)
    for score in scores.split():
        assert bnvar.score(counted, PATH, score) == pytest.approx(bnvar.score(cases, PATH, score), rel=1e-7)
    for test in tests.split():
        ours, theirs = (bnvar.ci_test(one, "v0", "v2", ["v1"], test=test) for one in (counted, cases))
        assert (ours.statistic, ours.df) == pytest.approx((theirs.statistic, theirs.df), rel=1e-5)


@pytest.mark.parametrize("kind", ["discrete", "mixed", "items"])
def test_frequencies_give_the_weights_and_answers_of_their_cases(kind):
    ours, theirs = (bnvar.bootstrap(one, replicates=40, resampling="halves", seed=0) for one in both(kind))
    one, other = (e.weights(0.9, resamples=100).sort_values(["source", "target"]) for e in (ours, theirs))
    np.testing.assert_allclose(one.weight, other.weight, rtol=1e-6)
    np.testing.assert_allclose(one.upper - one.lower, other.upper - other.lower, rtol=0.4)
    evidence = {"v0": population(kind).v0[0]}
    np.testing.assert_allclose(*(e.query("v2", evidence, resamples=40) for e in (ours, theirs)), atol=0.02)


def test_halves_of_frequencies_share_no_case_and_are_hypergeometric():
    table = table_of(both("discrete")[0])
    halves = np.array([RESAMPLINGS["halves"].draw(table, 10_000, 0, b).table.weights for b in range(400)])
    assert (halves[::2] + halves[1::2] == table.weights).all()
    wanted = stats.hypergeom.std(20_000, table.weights, 10_000)
    np.testing.assert_allclose(halves.std(axis=0), wanted, rtol=0.2)


def test_hundreds_of_millions_of_cases_are_never_written_out(tmp_path):
    table = kinds.tallied(population("discrete")).assign(Freq=lambda t: 30_000 * t.Freq)
    result = bnvar.assess(Dataset(table, frequencies="Freq"), replicates=20, seed=0)
    assert neighbours(3) <= skeleton(result.graph()) and "600,000,000 cases of 3" in result.methods
    simulated = bnvar.bootstrap(Dataset(table, frequencies="Freq"), replicates=3, resampling="parametric")
    assert simulated.settings.sample_size == 600_000_000
    with pytest.raises(DataError, match="With missing values, each case needs a row"):
        Dataset(table.assign(v0=table.v0.mask(table.index == 3)), frequencies="Freq")


def test_the_simulated_frequencies_follow_the_network():
    source = Source.of(both("discrete")[0])
    drawn = source.surrogate.draw(10**7, np.random.default_rng(0))
    chances = [f.law(drawn)[drawn.cells(f.node), np.arange(27)] for f in source.surrogate.network.families]
    assert stats.chisquare(drawn.weights, 10**7 * np.prod(chances, axis=0)).pvalue > 0.01


def test_empty_cells_of_a_small_table_and_a_counted_series_are_read():
    cases = population("discrete", 60)
    grid = pd.MultiIndex.from_product([list("abcd")] * 3, names=list(cases))
    counts = cases.value_counts().reindex(grid, fill_value=0)
    data = Dataset(counts, frequencies="count")
    assert bnvar.score(data, PATH) == pytest.approx(bnvar.score(cases, PATH))


def weighted(table, seed=0):
    return table.assign(w=np.random.default_rng(seed).integers(1, 5, len(table)))


@pytest.mark.parametrize("change", [lambda x: x, lambda x: blanked(x, 0.1), five_point])
def test_whole_weights_give_the_correlations_of_repeated_rows(change):
    table = weighted(change(chain(2000, 4)))
    repeated = table.loc[table.index.repeat(table.w)].drop(columns="w")
    how = {"ordinal_as": "polychoric" if change is five_point else None, "independent": True}
    ours, theirs = Dataset(table, weights="w", **how), Dataset(repeated, **how)
    np.testing.assert_allclose(ours.correlation(), theirs.correlation(), atol=2e-3)


def test_the_evidence_is_that_of_kishs_size():
    table = weighted(population("discrete", 900))
    size = round(table.w.sum() ** 2 / (table.w**2).sum())
    counts = pd.crosstab(table.v0, table.v1, table.w * size / table.w.sum(), aggfunc="sum")
    found = bnvar.ci_test(Dataset(table, weights="w"), "v0", "v1")
    wanted = stats.chi2_contingency(counts, lambda_="log-likelihood").statistic
    assert 0.97 * wanted < found.statistic <= wanted * (1 + 1e-9)


@pytest.mark.parametrize("kind", ["discrete", "continuous", "mixed"])
def test_uneven_weights_keep_the_size_of_a_test(kind):
    random, rejected = np.random.default_rng(0), 0
    for _ in range(150):
        x = pd.DataFrame(random.normal(size=(400, 2)), columns=["u", "v"])
        weights = np.exp(0.5 * random.normal(size=400))
        levels = {name: x[name] > 0 for name in {"discrete": "uv", "mixed": "u", "continuous": ""}[kind]}
        rejected += bnvar.ci_test(Dataset(x.assign(**levels, w=weights), weights="w"), "u", "v").pvalue < 0.1
    assert 5 <= rejected <= 25


def test_weights_give_the_populations_edges_and_answers():
    people = chain(12_000, 5, seed=3).assign(v4=np.random.default_rng(1).normal(size=12_000))
    asked = kinds.surveyed(people, 2000, 0)
    result = bnvar.assess(Dataset(asked, weights="weight"), replicates=40, seed=0)
    assert skeleton(result.graph()) == neighbours(4) and "Kish" in result.methods
    assert asked.v0.mean() > 0.25 and abs(result.query("v0", resamples=40)["mean"].item()) < 0.08
    assert abs(result.simulate(5000, seed=0).v0.mean()) < 0.1
    assert skeleton(bnvar.learn(asked.drop(columns="weight"))) > neighbours(4)


def test_adjusting_is_weighted_least_squares():
    table = weighted(chain(300, 3))
    line = np.polyfit(table.v2, table.v1, 1, w=np.sqrt(table.w))
    left = Dataset(table, weights="w", adjust=["v2"]).frame.v1
    np.testing.assert_allclose(left, table.v1 - np.polyval(line, table.v2), atol=1e-9)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("kind", ["discrete", "continuous", "mixed"])
def test_every_learner_takes_frequencies_and_weights(name, kind):
    if kind in LEARNERS[name].kinds:
        for data in (both(kind)[0], Dataset(weighted(population(kind, 1500)), weights="w", independent=True)):
            assert skeleton(bnvar.learn(data, name)) >= neighbours(3)


def test_a_function_gets_the_cases_and_is_refused_weights():
    sizes = []

    def learner(frame):
        sizes.append(len(frame))
        return bnvar.learn(frame)

    bnvar.bootstrap(both("discrete")[0], learner, replicates=2, workers=1)
    assert sizes == [20_000] * 2
    with pytest.raises(DataError, match="cannot take weights="):
        bnvar.bootstrap(Dataset(weighted(chain(100, 3)), weights="w"), learner, replicates=2)


def test_groups_of_frequencies_and_of_weighted_rows():
    cases = population("discrete").assign(by=np.tile(["x", "y"], 10_000))
    changed = cases.assign(v2=cases.v2.where(cases.by == "x", np.roll(cases.v2, 2)))
    for table, differs in ((cases, False), (changed, True)):
        counted = Dataset(kinds.tallied(table), frequencies="Freq")
        some = weighted(table[:1500]).assign(w=lambda t: t.w * np.where(t.by == "x", 1, 50))
        for data, rows in ((counted, 10_000), (Dataset(some, weights="w"), 750)):
            result = bnvar.compare_groups(data, by="by", permutations=99, seed=0)
            assert (result.pvalue <= 0.05) == differs and result.summary().rows.tolist() == [rows] * 2


def spss(path, table, weight):
    """pyreadstat writes no weight, so the header gets the place that the case's slots give it."""
    pyreadstat.write_sav(table, path)
    content = bytearray(path.read_bytes())
    place = (content.index(weight.upper().encode().ljust(8)) - 176) // 32 + 1
    pyreadstat.write_sav(
        table,
        path,
        column_labels={"v1": "A label"},
        missing_ranges={"v0": [-98, -99]} if "gew" in table else {},
    )
    content = bytearray(path.read_bytes())
    content[76:80] = struct.pack("<i", place)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("width", [3, 20, 255, 256, 600])
def test_an_spss_file_is_weighted_as_it_says(tmp_path, width):
    table = chain(200, 3).assign(note="x" * width, gew=np.random.default_rng(0).uniform(1, 3, 200), v3=0.0)
    data = Dataset(spss(tmp_path / "survey.sav", table, "gew"))
    wanted = np.cov(table.iloc[:, :3].T, aweights=table.gew)
    assert data.correlation().iat[0, 1] == pytest.approx(wanted[0, 1] / np.sqrt(wanted[0, 0] * wanted[1, 1]))
    assert Dataset(tmp_path / "survey.sav", drop=["gew"]).correlation().iat[0, 1] == pytest.approx(
        table.v0.corr(table.v1)
    )


def test_an_spss_weight_may_count_cases(tmp_path):
    assert len(Dataset(spss(tmp_path / "t.sav", kinds.tallied(population("discrete", 500)), "Freq"))) == 500


@pytest.mark.parametrize(
    "cells, options, words",
    [
        ([1, 2, -1], {"frequencies": "n"}, "has -1 in row 2"),
        ([1, 2, None], {"frequencies": "n"}, "has nan in row 2"),
        ([1, 2, 0.5], {"frequencies": "n"}, "no whole number.*weights="),
        ([0, 0, 0], {"frequencies": "n"}, "adds up to 0"),
        ([1, 2, 1e9], {"frequencies": "n"}, "to 999,999,999 cases"),
        ([1, 2, -1], {"weights": "n"}, "at least 0"),
        ([1, 2, "heavy"], {"weights": "n"}, "'heavy' in row 2"),
        ([1, 1, 1], {"weights": "n", "frequencies": "n"}, "cannot be both"),
        ([1, 1, 1], {"frequencies": "n", "time": True}, "do not go together"),
    ],
)
def test_wrong_weights_are_named(cells, options, words):
    with pytest.raises(ValueError, match=words):
        Dataset(chain(60, 3).assign(n=cells * 20), **options)


def test_one_weight_that_outweighs_the_rest_is_refused():
    with pytest.raises(DataError, match=r"worth only 1\.0 cases"):
        Dataset(chain(60, 3).assign(w=[1e6] + 59 * [1]), weights="w")


MATRIX = pd.DataFrame(0.5 ** np.abs(np.subtract.outer(range(3), range(3))), *[["calm", "N", "sad"]] * 2)
MATRIX.iloc[[0, 2], [2, 0]] = [[-0.25, 1], [1, -0.25]]
PRINTED = {
    "whole": ",calm,N,sad\ncalm,1,.5,-.25\nN,.5,1,.5\nsad,-.25,.5,1\n",
    "no names down": "calm,N,sad\n1,,\n.5,1,\n-.25,.5,1\n",
    "no header": "calm,1\nN,.5,1\nsad,-.25,.5,1\n",
    "upper": ",calm,N,sad\ncalm,1,.5,-.25\nN,,1,.5\nsad,,,1\n",
    "no diagonal": ",calm,N\nN,.5,\nsad,-.25,.5\n",
    "R": '"calm" "N" "sad"\n"calm" 1 .5 -.25\n"N" .5 1 .5\n"sad" -.25 .5 1\n',
    "brackets": "calm,N,sad,name,remark\n1,,,calm,so so\n0.5,1,,N,good\n(0.25),0.5,1,sad,bad\n",
    "intervals": ',1,2\n1. calm,,\n2. N,.50**,\n,"[.3, .7]",\n3. sad,-.25,.50**\n,"[-.4, 0]","[.3, .7]"\n',
    "commas": ";calm;N;sad\ncalm;1;;\nN;0,5;1;\nsad;-0,25;0,5;1\n",
    "covariances": ",calm,N,sad\ncalm,4,,\nN,3,9,\nsad,-.5,1.5,1\n",
    "APA": "Table 1,,,,\nVariable,M,SD,1,2\n1. calm,3.1,2,—,\n2. N,2.2,3,.50**,—\n3. sad,4,1,−.25*,.50**\n"
    "Note. *p < .05,,,,\n",
    "reliabilities": ",1,2,3\n1. calm,(.81),.50a,-.25\n2. N,,(.77),.50\n3. sad,,,(.90)\n"
    "Mean,3.1,2.2,4\nSD,2,3,1\n",
}


@pytest.mark.parametrize("form", PRINTED)
def test_a_matrix_is_read_as_it_is_printed(tmp_path, form):
    (path := tmp_path / "r.csv").write_text(PRINTED[form], "utf-8")
    frame = Dataset.from_correlation(path, rows=80).frame
    pd.testing.assert_frame_equal(frame.corr(), MATRIX, check_index_type=False, check_column_type=False)
    if form in ("covariances", "APA", "reliabilities"):
        np.testing.assert_allclose(frame.std(), [2, 3, 1])
        np.testing.assert_allclose(frame.mean(), 0 if form == "covariances" else [3.1, 2.2, 4], atol=1e-9)
    with pytest.raises(DataError, match="from_correlation"):
        Dataset(path)


def test_a_matrix_gives_the_tests_of_its_cases_and_wishart_halves():
    table = chain(200, 4)
    data = Dataset.from_correlation(table.cov().to_numpy(), rows=200)
    assert bnvar.ci_test(data, 0, 2, [1]).pvalue == pytest.approx(
        bnvar.ci_test(table, "v0", "v2", ["v1"]).pvalue
    )
    drawn = [
        RESAMPLINGS["nonparametric"].draw(table_of(data), 200, 0, b)._correlations()[0, 1] for b in range(300)
    ]
    assert np.arctanh(drawn).std() == pytest.approx(197**-0.5, rel=0.2)
    assert "could not be checked" in bnvar.assess(data, replicates=20).methods


@pytest.mark.parametrize(
    "entries, options, words",
    [
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], {}, "contradict each other"),
        ([[1, 0.2, 0.1], [0.4, 1, 0.3], [0.1, 0.3, 1]], {}, "0 and 1 differs between the triangles"),
        ([[1, 0.2, None], [0.2, 1, 0.3], [None, 0.3, 1]], {}, "0 and 2 is missing"),
        ([[1, 2.5, 0], [2.5, 1, 0], [0, 0, 1]], {}, "beyond ±1"),
        ([[0.81, 0.25, 0], [0.25, 0.77, 0], [0, 0, 0.9]], {}, "reliabilities or variances"),
        (np.eye(9), {"rows": 9}, "need more cases"),
        (np.eye(3), {"cluster": 0}, "cluster= needs cases"),
        (chain(40, 3), {}, "no matrix of correlations"),
    ],
)
def test_a_faulty_matrix_is_refused(entries, options, words):
    with pytest.raises(ValueError, match=words):
        Dataset.from_correlation(pd.DataFrame(entries, dtype=float), **{"rows": 100} | options)
