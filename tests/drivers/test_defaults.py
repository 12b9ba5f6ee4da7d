"""With no option set, every call reads a table alike, and is right on it."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bnvar
from bnvar import Dataset, DataWarning
from bnvar._data import table_of
from bnvar._data.correlations import definite
from bnvar._stats.rare_levels import without_coincidences
from bnvar.learners import MMHC, PC, HillClimb, OrderSearch, Tabu
from tests.data.studies import blanked, chain, edges_above, five_point, named, neighbours
from tests.running.helping import graphs
from tests.stats.bounds import STRICT

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")
SURVEY = blanked(five_point(chain(200, 5)), 0.05)


def skeleton(graph):
    return set(map(frozenset, graph.edges))


def test_every_call_has_the_same_rows_and_kinds():
    wanted = table_of(data := Dataset(SURVEY)).fingerprint()
    assert (len(data), set(data.kinds)) == (200, {"ordinal"})
    for source in (SURVEY, data):
        assert bnvar.bootstrap(source, replicates=2).settings.fingerprint == wanted
        assert bnvar.assess(source, replicates=20).ensemble.settings.fingerprint == wanted
    plain = Dataset(SURVEY, missing="drop", ordinal=False)
    assert (len(plain), set(plain.kinds)) == (len(SURVEY.dropna()), {"discrete"})


def test_categories_coded_as_numbers_are_no_scale():
    random = np.random.default_rng(0)
    tables = [five_point(chain(1000, 6, r=0.7)).apply(lambda x: random.permutation(5)[x - 1])]
    for name in ("alarm", "insurance"):
        table = bnvar.examples.sample(name, rows=1000, seed=0)
        tables += [table, table.apply(lambda x: x.cat.codes)]
    assert {kind for table in tables for kind in Dataset(table).kinds} == {"discrete"}


def test_a_learner_for_levels_names_the_plain_reading():
    with pytest.raises(bnvar.DataError, match="ordinal=False"):
        bnvar.learn(SURVEY, HillClimb(score="bdeu"))


def test_to_pgmpy_reads_the_table_as_the_run_did(tmp_path):
    run = bnvar.bootstrap(Dataset(SURVEY, missing="drop", ordinal=False), replicates=5, seed=0)
    run.save(tmp_path / "run.bnvar")
    assert bnvar.load(tmp_path / "run.bnvar").to_pgmpy(data=SURVEY).cpds == run.to_pgmpy().cpds


@pytest.mark.parametrize("beside", ["nothing", "categories", "categories and missing cells"])
def test_coarse_answers_of_many_people_join_no_distant_items(beside):
    table = five_point(chain(8000, 5, r=0.8))
    if beside != "nothing":
        table["site"] = np.random.default_rng(1).choice(list("abc"), 8000)
    if "missing" in beside:
        table = blanked(table, 0.03)
    assert skeleton(bnvar.learn(table, "order")) == neighbours(5)
    assert len(skeleton(bnvar.learn(Dataset(table, ordinal_as="ranks"), "order"))) > 4


def test_a_matrix_that_is_not_definite_keeps_its_size():
    items = five_point(chain(100, 30, r=0.7), (0.5, 1.2, 1.8))
    r = Dataset(items, ordinal=True, ordinal_as="polychoric").correlation().to_numpy()
    assert np.linalg.eigvalsh(r)[0] > 0 and np.diag(r, 1).mean() == pytest.approx(0.7, abs=0.07)
    broken = np.eye(5)
    broken[:3, :3], broken[3:, 3:] = [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], [[1, 0.6], [0.6, 1]]
    assert definite(broken)[3, 4] == pytest.approx(0.6)  # the fault lies elsewhere


@pytest.mark.parametrize("factor", [10, 1e4, 1e30])
def test_one_mistyped_cell_changes_no_edge(factor):
    table = 70 + 10 * chain(300, 4, r=0.6)
    table.loc[7, "v1"] *= factor
    with pytest.warns(DataWarning, match="'v1' lie far.*row 7"):
        data = Dataset(table)
    assert edges_above(bnvar.bootstrap(data, STRICT, replicates=40, seed=0), 0.8) == neighbours(4)
    assert "taken" in data.summary().note["v1"]
    assert Dataset(table, ordinal=False, missing_codes=[]).frame.equals(table)


def test_groups_are_compared_by_their_ranks():
    first, second = chain(150, 4), chain(150, 4, seed=1)

    def compared(first, second):
        table = pd.concat([first.assign(by="a"), second.assign(by="b")], ignore_index=True)
        return bnvar.compare_groups(table, by="by", permutations=39, seed=0).edges()

    pd.testing.assert_frame_equal(compared(np.exp(first), 3 + 2 * second), compared(first, second))


def test_the_methods_of_groups_count_only_the_rows_that_are_used():
    table = SURVEY.assign(by=["a", "b", None, "a"] * 50)
    methods = bnvar.compare_groups(table, by="by", permutations=19, seed=0).methods
    assert f"({SURVEY[table.by.notna()].isna().sum().sum()} missing cells)" in methods


def test_groups_are_read_like_any_other_table():
    once = pd.concat([chain(60, 3).assign(by=name) for name in ("a", "b", "Prefer not to say")])
    twice = pd.concat([once, once])
    for data in (once, twice, Dataset(twice)):
        assert bnvar.compare_groups(data, by="by", permutations=19).summary().rows.to_dict() == {
            "a": 60,
            "b": 60,
        }


def test_a_column_with_one_value_in_a_group_is_refused():
    table = chain(100, 3).assign(by=["a", "b"] * 50)
    with pytest.raises(bnvar.DataError, match=r"only one value of 'v0'.*drop="):
        bnvar.compare_groups(table.assign(v0=table.v0.where(table.by == "a", 0.5)), by="by")


def test_rare_counts_neither_hide_a_chain_nor_join_each_other():
    random = np.random.default_rng(0)
    rare = pd.DataFrame(random.integers(1, 9, (150, 25)) * (random.random((150, 25)) < 0.03)).add_prefix("r")
    result = bnvar.assess(chain(150, 5, r=0.6).join(rare), replicates=40, seed=0)
    assert result.noise.pvalue <= 0.01 and skeleton(result.graph()) == neighbours(5)


def test_two_rare_levels_in_one_row_have_the_evidence_of_their_counts():
    a, b = np.arange(100) < 1, np.arange(100) < 2
    x = np.column_stack([a, ~a, ~b, b]).astype(float)
    c = without_coincidences(np.cov(x.T, bias=True), x.mean(axis=0), np.array([2, 2]), 100)
    g2 = stats.chi2_contingency(pd.crosstab(a, b), correction=False, lambda_="log-likelihood").statistic
    for u, v in [(0, 3), (1, 2), (0, 2)]:
        assert -100 * np.log(1 - c[u, v] ** 2 / (c[u, u] * c[v, v])) == pytest.approx(g2)


@pytest.mark.parametrize("kind", [HillClimb, Tabu, OrderSearch, PC, MMHC])
def test_a_measurement_may_come_before_a_category(kind):
    table = chain(300, 3).assign(v2=lambda t: t.v2 > 0)
    for known in (
        {"tiers": [["v0", "v1"], ["v2"]]},
        {"required": [("v1", "v2")]},
        {"forbidden": [("v2", "v1")]},
    ):
        assert ("v1", "v2") in bnvar.learn(table, kind(**known)).edges


def test_yesterdays_measurement_may_lead_to_todays_category():
    x = np.random.default_rng(0).normal(size=(301, 2))
    data = Dataset(pd.DataFrame({"dose": x[1:, 0], "ill": x[:-1, 0] + x[1:, 1] > 0}), time=True)
    for way in ("nonparametric", "parametric"):
        run = bnvar.bootstrap(data, replicates=10, resampling=way, seed=0)
        assert run.probability([("dose (t-1)", "ill")]) == 1


@pytest.mark.parametrize("learner", ["hc", "tabu", "order"])
def test_more_columns_than_rows_give_a_sparse_network(learner, tmp_path):
    table = named(np.random.default_rng(0).normal(size=(30, 60)))
    table["v1"] += 3 * table.v0
    with pytest.warns(DataWarning, match="60 columns and only 30 rows"):
        found = skeleton(bnvar.learn(table, learner))
    assert neighbours(2) <= found and len(found) <= 10  # of 1,770 pairs, about 1 in 1,000 clears the penalty
    bnvar.bootstrap(table, learner, replicates=2, seed=0).save(tmp_path / "run.bnvar")
    longer = bnvar.load(tmp_path / "run.bnvar").extend(1, data=table, learner=learner)
    assert graphs(longer) == graphs(bnvar.bootstrap(table, learner, replicates=3, seed=0))


def test_a_repeat_is_of_the_learner_that_a_study_of_that_size_would_use(tmp_path):
    table = chain(60, 20)  # only its halves are too wide
    result = bnvar.assess(table, learner="hc", replicates=20, seed=0)
    assert result.ensemble.settings.learner.max_parents == 5
    assert result.replication.mean_edges == bnvar.learn(Dataset(table, ordinal=True)).size()
    result.ensemble.save(tmp_path / "run.bnvar")
    assert bnvar.assess(bnvar.load(tmp_path / "run.bnvar"), data=table).replication == result.replication


def test_a_saved_result_holds_every_option_but_no_cell_and_no_row_label(tmp_path):
    table = chain(100, 3).set_axis([f"MRN{9000 + i}" for i in range(100)]).assign(by=["Left", "Right"] * 50)
    table["town"] = ["Bern", "Chur", "Chur", "BERN", "Bern"] * 20
    table.loc["MRN9007", "v0"], table.loc["MRN9008", "v1"] = 98765432.1, 43.21
    secrets = ("MRN900", "98765432", "43.21", "BERN")
    assert all(secret in str(Dataset(table)) for secret in secrets)
    path = tmp_path / "result.bnvar"
    for result in (bnvar.compare_groups(table, by="by", permutations=19), bnvar.assess(table, replicates=20)):
        result.save(path)
        with zipfile.ZipFile(path) as archive:
            manifest, preview = (archive.read(f"{name}.json").decode() for name in ("manifest", "preview"))
        assert "lie far from" in manifest and not any(secret in manifest + preview for secret in secrets)
    options = json.loads(manifest)["ensembles"][0]["settings"]["table"]["options"]
    assert options.keys() == {*Dataset.__init__.__kwdefaults__, "rows"}
