"""Learning from scales, missing values, visits and series: what is resampled, found and saved."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bnvar
from bnvar import Dataset
from bnvar._data import table_of
from bnvar._data.clusters import intraclass_correlation
from bnvar._data.discounts import design_effects
from bnvar._models.choosing import model_for
from bnvar._running.resampling import RESAMPLINGS
from bnvar._running.runner import learn_whole
from bnvar._running.shuffling import shuffled
from bnvar._running.surrogate import Surrogate
from bnvar.learners import HillClimb
from bnvar.learners._catalogue import LEARNERS
from tests.data.studies import blanked, chain, edges_above, five_point, neighbours, series, visits
from tests.running.helping import graphs
from tests.stats.bounds import assert_near, assert_rate, critical_z, most

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")


def run(data, learner="hc", replicates=20, **options):
    return bnvar.bootstrap(data, learner, replicates=replicates, seed=0, workers=1, **options)


def of_kind(kind, rows=400):
    table = chain(rows, 4, r=0.75)
    levels = {"continuous": [], "mixed": ["v0", "v1"], "discrete": list(table)}[kind]
    return table.assign(**{label: np.where(table[label] > 0, "high", "low") for label in levels})


@pytest.mark.parametrize(
    "name, kind", [(name, kind) for name, learner in LEARNERS.items() for kind in learner.kinds]
)
def test_every_learner_takes_missing_values_in_every_kind_of_table(name, kind):
    data = Dataset(blanked(of_kind(kind), 0.2), missing="keep")
    assert edges_above(run(data, name, 6), 0.5) >= neighbours(4)


def test_a_function_gets_a_frame_without_missing_values():
    table, seen = blanked(of_kind("mixed"), 0.2).dropna(how="all"), []
    bnvar.learn(Dataset(table, missing="keep"), lambda frame: seen.append(frame) or bnvar.learn(frame))
    filled = seen[0][list(table)].set_axis(table.index).astype(table.dtypes)
    assert filled.notna().all(axis=None)
    pd.testing.assert_frame_equal(filled.where(table.notna()), table)


@pytest.mark.parametrize("kind", ["continuous", "discrete"])
def test_columns_that_are_mostly_missing_together_get_no_more_edges_than_chance_gives(kind):
    table = chain(600, 15, r=0)
    table = table if kind == "continuous" else five_point(table, (-0.5, 0.5))
    table.iloc[:420, :12] = np.nan
    freedom = 1 if kind == "continuous" else 4
    level = stats.chi2.sf(freedom * np.log(600), freedom)  # at which the BIC admits an edge
    assert bnvar.learn(Dataset(table, missing="keep", ordinal=False)).size() <= most(105, level)


def test_ranks_find_what_levels_hide():
    items = five_point(chain(300, 10, r=0.4))
    # As levels, G² is noncentral χ² on 16 degrees. A resample adds 16, and the BIC asks for 16 log n.
    noncentrality = -300 * np.log(1 - np.diag(items.corr(), 1).mean() ** 2)
    power = stats.ncx2.sf(16 * np.log(300) - 16, 16, noncentrality)
    assert len(edges_above(run(Dataset(items, ordinal=False)), 0.5)) <= most(9, power)
    for how in ("ranks", "polychoric"):
        assert edges_above(run(Dataset(items, ordinal=True, ordinal_as=how)), 0.6) >= neighbours(10)


@pytest.mark.parametrize("way", ["nonparametric", "subsample", "halves"])
def test_people_are_drawn_whole(way):
    table = table_of(Dataset(visits(0).sample(300, random_state=0), cluster="person"))
    people, sizes = table.clusters.people, np.bincount(table.clusters.people)
    first, second = (RESAMPLINGS[way].draw(table, 150, 0, b).rows for b in (0, 1))
    times = np.bincount(first, minlength=300)
    assert (times == (np.bincount(people[first], minlength=50) / sizes)[people]).all()
    assert (np.bincount(people[first], minlength=50) / sizes).sum() == 25
    assert (way != "halves") == bool({*people[first]} & {*people[second]})


def test_a_series_is_drawn_in_blocks():
    rows = RESAMPLINGS["nonparametric"].draw(table_of(Dataset(series(0, 217), time="day")), 216, 0, 0).rows
    assert (np.diff(rows.reshape(36, 6)) == 1).all()


def intraclass_error(rho, people, each):
    """Fisher's standard error of an intraclass correlation."""
    return (1 - rho) * (1 + (each - 1) * rho) * np.sqrt(2 / (each * (each - 1) * people))


def test_the_design_effect_is_that_of_the_textbook():
    random, person = np.random.default_rng(0), np.arange(5000).repeat(5)
    shares = np.array([0, 0.5, 0.8])
    cells = (
        random.normal(size=(5000, 3))[person] * shares**0.5
        + random.normal(size=(25_000, 3)) * (1 - shares) ** 0.5
    )
    table = pd.DataFrame(cells).assign(lot=random.choice(["a", "b", "c"], 5000)[person], person=person)
    found = design_effects(table_of(Dataset(table, cluster="person")))
    rho = np.array([*shares, 1])
    reach = critical_z(3) * intraclass_error(rho, 5000, 5) + 1e-9
    low, high = (1 + 4 * np.outer(end, end) for end in (rho - reach, rho + reach))
    assert (np.minimum(low, 1 + 4 * np.outer(rho, rho)) <= found).all() and (found <= high).all()


@pytest.mark.parametrize("discrete", [False, True])
def test_a_discounted_test_holds_its_size(discrete):
    table = visits(1, people=60, columns=32).drop(columns=["v0", "arm"])
    table = table.apply(lambda x: x > 0 if discrete and x.name != "person" else x)
    pairs = [(u, v) for i, u in enumerate(table.columns[:-1]) for v in table.columns[:i]]

    def rejected(data):
        resample = bnvar.learners.Resample._of_all_rows(table_of(data))
        return np.mean([resample.ci_test(u, v).pvalue < 0.05 for u, v in pairs])

    # Undiscounted, the statistic is χ² times the design effect. The signs of normals follow the arcsine law.
    rho = 2 / np.pi * np.arcsin(1 / 1.36) if discrete else 1 / 1.36
    size = stats.chi2.sf(stats.chi2.isf(0.05, 1) / (1 + 7 * rho**2), 1)
    assert_rate(rejected(Dataset(table, drop=["person"], independent=True)), size, len(pairs), checks=2)
    assert_rate(rejected(Dataset(table, cluster="person")), 0.05, len(pairs), checks=2)


@pytest.mark.parametrize("name", ["hc", "order", "pc", "correlation", "partial-correlation", "glasso"])
def test_visits_give_fewer_false_edges_as_clusters(name):
    table = visits(0, columns=10).drop(columns=[] if "mixed" in LEARNERS[name].kinds else "arm")
    plain, clustered = (
        bnvar.learn(Dataset(table, **how), name)
        for how in ({"drop": "person", "independent": True}, {"cluster": "person"})
    )
    assert clustered.to_undirected().has_edge("v0", "v1")
    found, pairs = clustered.to_undirected().size(), math.comb(len(clustered), 2)
    if "correlation" in name:  # these control the false discovery rate
        assert found - 1 <= most(found, 0.05)
    else:  # these admit a pair whose χ² exceeds a threshold
        threshold = {"hc": np.log(400), "order": np.log(400), "pc": 1.96**2, "glasso": 2 * np.log(10)}[name]
        assert found - 1 <= most(pairs - 1, stats.chi2.sf(threshold, 1))
    assert found < plain.to_undirected().size()


def test_a_discounted_score_is_the_same_for_equivalent_dags():
    data = Dataset(visits(0).drop(columns="arm"), cluster="person")
    effect, plain = design_effects(table_of(data))[0, 1], Dataset(data.frame, independent=True)
    wanted = bnvar.score(plain, [("v0", "v1")]) - (effect - 1) * np.log(400) / 2
    assert [bnvar.score(data, [arc]) for arc in [("v0", "v1"), ("v1", "v0")]] == pytest.approx([wanted] * 2)


@pytest.mark.parametrize("name", LEARNERS)
def test_no_arc_runs_into_the_past(name):
    ensemble = run(Dataset(series(0), time="day"), name, 5)
    assert not any(v.endswith(")") for b in range(5) for _, v in ensemble.graph(b).edges)
    assert not any(v.endswith(")") for _, v in ensemble.consensus().edges)
    assert ensemble.probability([("v2 (t-1)", "v2")]) == 1


def test_an_arc_into_the_past_cannot_be_required():
    with pytest.raises(ValueError, match="into the past"):
        run(Dataset(series(0), time="day"), HillClimb(required=[("v0", "v1 (t-1)")]))


PANEL = visits(0, people=30).assign(t=list(range(8)) * 30, age=chain(240, 1).v0)
PANEL[["v2", "v3"]] = blanked(five_point(PANEL[["v2", "v3"]]), 0.1)
EVERYTHING = {"cluster": "person", "time": "t", "ordinal": ["v2", "v3"], "missing": "keep"}


@pytest.mark.parametrize(
    "options, way",
    [
        (EVERYTHING, "nonparametric"),
        (EVERYTHING, "parametric"),
        (EVERYTHING | {"drop": ["arm"], "adjust": ["age"]}, "halves"),
        (EVERYTHING | {"drop": ["arm"], "ordinal_as": "polychoric"}, "subsample"),
    ],
)
def test_a_saved_run_goes_on_from_the_plain_table_with_its_columns_in_any_order(options, way, tmp_path):
    run(Dataset(PANEL, **options), replicates=3, resampling=way).save(tmp_path / "run.bnvar")
    longer = bnvar.load(tmp_path / "run.bnvar").extend(3, data=PANEL.iloc[:, ::-1], workers=2)
    assert graphs(longer) == graphs(run(Dataset(PANEL, **options), replicates=6, resampling=way))
    with pytest.raises(ValueError, match="not the table"):
        longer.extend(1, data=Dataset(PANEL[8:], **options))


def test_a_surrogate_table_has_the_missing_values_the_people_the_past_and_the_levels_of_its_table():
    table = table_of(Dataset(PANEL, **EVERYTHING))
    drawn = Surrogate.fit(model_for(table.columns), table, learn_whole(HillClimb(), table)).draw(
        len(table), np.random.default_rng(0)
    )
    real, surrogate = (one.frame(slice(None), np.arange(len(table.columns))) for one in (table, drawn))
    assert surrogate.isna().equals(real.isna())
    assert surrogate[["arm", "v0 (t-1)", "v2 (t-1)"]].equals(real[["arm", "v0 (t-1)", "v2 (t-1)"]])
    assert surrogate.v2.value_counts().to_dict() == real.v2.value_counts().to_dict()
    assert not surrogate.v2.equals(real.v2)


def test_surrogates_and_shuffles_keep_a_persons_rows_alike():
    table, random = table_of(Dataset(visits(0, people=800), cluster="person")), np.random.default_rng(0)
    surrogate = Surrogate.fit(model_for(table.columns), table, learn_whole(HillClimb(), table))
    for drawn in (
        surrogate.draw(len(table), random),
        surrogate.draw(10_000, random),
        shuffled(table, random),
    ):
        error = np.sqrt(2) * intraclass_error(1 / 1.36, 800, 8)  # of the table, and of the draw from it
        assert_near(
            intraclass_correlation(drawn.values[:, 3], drawn.clusters.people), 1 / 1.36, error, checks=4
        )
        assert intraclass_correlation(1.0 * drawn.codes[0], drawn.clusters.people) == pytest.approx(1)
    # The rows are worth at least as many independent ones as there are people.
    assert_near(stats.pearsonr(*drawn.values[:, :2].T).statistic, 0, 1 / np.sqrt(800), checks=4)


def test_assess_chooses_ranks_and_keeps_missing_values_and_says_so():
    result = bnvar.assess(blanked(five_point(chain(300, 5)), 0.2), replicates=20, seed=0, workers=1)
    assert set(map(frozenset, result.graph().edges)) == neighbours(5)
    for words in ("All 5 columns were taken in rank order", "Incomplete rows were kept"):
        assert words in " ".join(str(result).split())
        assert words in result.methods
