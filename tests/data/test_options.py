"""What each of Dataset's options for real studies does to the table, and how they combine."""

import dataclasses
import inspect
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import stats

from bnvar import DataError, Dataset, DataWarning
from bnvar._data import ranked, record, table_of
from bnvar._data.options import Options
from tests.data.studies import blanked, chain, five_point, series, visits

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")
CHAIN, ITEMS = chain(120, 4), five_point(chain(120, 4))
AGREEMENT = ["never", "seldom", "at times", "often", "always"]


def test_each_parameter_is_an_option_with_the_same_default_and_is_documented():
    _, *parameters = inspect.signature(Dataset).parameters.values()
    defaults = {p.name: p.default for p in parameters} | {"rows": None}  # that of from_correlation
    assert defaults == {f.name: f.default for f in dataclasses.fields(Options)}
    headings = [line.split(" : ")[0] for line in inspect.getdoc(Dataset).splitlines() if " : " in line]
    assert {p.name for p in parameters} <= set(", ".join(headings).split(", "))


def test_ordinal_columns_give_the_correlations_of_their_normal_scores():
    scores = stats.norm.ppf(stats.rankdata(ITEMS, axis=0) / 121)
    worded = ITEMS.apply(lambda x: pd.Categorical.from_codes(x - 1, AGREEMENT, ordered=True))
    saved = ITEMS.map(lambda k: ["Never", "Rarely", "Sometimes", "Often", "Always"][k - 1])
    np.testing.assert_allclose(Dataset(saved).correlation(), np.corrcoef(scores.T), atol=1e-12)
    for table in (ITEMS, worded, saved, ITEMS**3 / 7):
        data = Dataset(table.assign(town=list("abc") * 40), ordinal=True)
        assert data.kinds.tolist() == ["ordinal"] * 4 + ["discrete"]
        np.testing.assert_allclose(data.correlation(), np.corrcoef(scores.T), atol=1e-12)


@pytest.mark.parametrize("codes", [[-999], ["-999"], -999.0, {f"v{j}": -999 for j in range(4)}])
def test_missing_codes_are_missing_values(codes, tmp_path):
    partial = blanked(CHAIN.round(2), 0.05)
    partial.fillna(-999).to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    for source in (partial.fillna(-999), tmp_path / "t.csv"):
        assert Dataset(source, missing_codes=codes).frame.equals(Dataset(partial).frame)


def test_a_word_can_be_a_missing_code_and_a_person_cannot():
    table = CHAIN.assign(vote=["yes", "no", "refused"] * 40, who=np.arange(120) // 4 + 90)
    data = Dataset(table, missing_codes=["refused", 99], cluster="who", missing="keep")
    assert data.frame.vote.isna().sum() == 40
    assert data._record["people"] == 30


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_spss_and_stata_files_keep_their_labels_and_their_order(ending, tmp_path):
    table = ITEMS.assign(area=np.arange(120) % 3 + 1).astype(float if ending == "sav" else "int32")
    labels = {
        "v0": dict(enumerate(AGREEMENT, 1)),
        "v1": {1: "least", 5: "most"},
        "area": {1: "c", 2: "b", 3: "a"},
    }
    path = tmp_path / f"t.{ending}"
    if ending == "sav":
        table.loc[0, "v2"] = 99
        measures = dict.fromkeys(ITEMS, "ordinal") | {"area": "nominal"}
        pyreadstat.write_sav(
            table, path, variable_value_labels=labels, missing_ranges={"v2": [99]}, variable_measure=measures
        )
        data, rows = Dataset(path, missing="drop"), ITEMS[1:]
        assert set(Dataset(path, ordinal=False).kinds) == {"discrete"}
        assert Dataset(path, ordinal=True).kinds["area"] == "discrete"
    else:
        pyreadstat.write_dta(table, path, variable_value_labels=labels)
        data, rows = Dataset(path, ordinal=list(ITEMS)), ITEMS
    assert data.frame.v0.cat.categories.tolist() == AGREEMENT
    assert data.frame.v1.cat.categories.tolist() == ["least", "2", "3", "4", "most"]
    assert data.frame.area.cat.categories.tolist() == ["c", "b", "a"]
    np.testing.assert_allclose(data.correlation(), Dataset(rows, ordinal=True).correlation())
    assert "always" not in set(Dataset(path, missing_codes=["always"]).frame.v0)


@pytest.mark.parametrize("tagged", [True, False])
def test_a_survey_tools_header_rows_are_no_answers(tagged, tmp_path):
    extra = [[f"How often, in a week, do you do thing {j}?" for j in "abcd"]]
    extra += [[json.dumps({"ImportId": f"QID{j}"}) for j in range(4)]] * tagged
    pd.concat([pd.DataFrame(extra, columns=ITEMS.columns), ITEMS]).to_csv(tmp_path / "t.csv", index=False)
    for source in (tmp_path / "t.csv", pd.read_csv(tmp_path / "t.csv")):
        with pytest.warns(DataWarning, match="header"):
            assert Dataset(source).frame.equals(Dataset(ITEMS).frame)


def test_variables_in_rows(tmp_path):
    table = chain(12, 30).round(3)
    turned = table.T.add_prefix("sample ")
    turned.assign(about="a gene").to_csv(tmp_path / "t.csv")
    for source in (turned, turned.reset_index()):
        assert Dataset(source, transpose=True).frame.equals(table)
    assert Dataset(tmp_path / "t.csv", transpose=True, drop=["about", "v3"]).frame.equals(
        table.drop(columns="v3")
    )
    assert Dataset(table.to_numpy().T, transpose=True).frame.shape == (12, 30)


DAYS = pd.date_range("2024-01-01", periods=40)


@pytest.mark.parametrize(
    "times",
    [
        np.arange(40) / 10,
        DAYS,
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%m/%d/%Y"),
        pd.date_range("2024-03-20", periods=40, tz="Europe/Rome"),
        pd.date_range("2024-01-31", periods=40, freq="ME").strftime("%Y-%m-%d"),
        pd.bdate_range("2024-01-01", periods=40),
        pd.period_range("2020", periods=40, freq="Q"),
    ],
)
def test_lags_follow_the_times_and_not_the_rows(times):
    table = chain(40, 2)
    frame = Dataset(table.assign(t=times).sample(frac=1, random_state=0), time="t", lags=2).frame
    assert list(frame) == ["v0", "v1", "v0 (t-1)", "v0 (t-2)", "v1 (t-1)", "v1 (t-2)"]
    assert frame["v1"].tolist() == table.v1[2:].tolist()
    assert frame["v1 (t-2)"].tolist() == table.v1[:-2].tolist()


def test_people_and_times_may_stand_in_the_index():
    table, options = visits(0).assign(t=list(range(8)) * 50), {"cluster": "person", "time": "t"}
    assert Dataset(table.set_index(["person", "t"]), **options).frame.equals(Dataset(table, **options).frame)


def test_a_past_is_ones_own_and_a_missing_value_does_not_shift_it():
    table = visits(0, people=12, each=5).assign(t=list(range(5)) * 12)
    table.loc[7, "v0"] = np.nan
    wanted = table.assign(past=table.groupby("person").v0.shift()).dropna()
    data = Dataset(table.sort_values("t", kind="stable"), cluster="person", time="t", missing="drop")
    assert data.frame["v0 (t-1)"].tolist() == wanted.past.tolist()
    assert "arm (t-1)" not in data.frame
    assert "arm" in data._design.past


@pytest.mark.parametrize("missing", ["drop", "keep"])
def test_adjusting_leaves_the_residuals_of_least_squares(missing):
    table = CHAIN.assign(site=list("abc") * 40, batch=["x"] * 50 + ["y"] * 70)
    table.loc[3, "v0"] = table.loc[5, "v3"] = np.nan
    data = Dataset(table, adjust=["v3", "site", "batch"], missing=missing)
    used = table.dropna(subset=["v3"] if missing == "keep" else None)
    for label in ("v0", "v1"):
        rows = used.dropna(subset=label)
        x = pd.get_dummies(rows[["v3", "site", "batch"]]).to_numpy(float)
        wanted = rows[label] - x @ np.linalg.lstsq(x, rows[label])[0]
        np.testing.assert_allclose(data.frame[label].dropna(), wanted, atol=1e-10)
    assert (list(data.frame), len(data), data._design.spent) == (["v0", "v1", "v2"], len(used), 4)


STEPS = CHAIN.assign(t=range(120), who=np.arange(120) // 6, town=list("abc") * 40)


@pytest.mark.parametrize(
    "table, options, words",
    [
        (STEPS.assign(who=1), {"cluster": "who"}, "only one cluster.*leave out cluster="),
        (STEPS.assign(who=STEPS.who.mask(STEPS.t == 4)), {"cluster": "who"}, "row 4. Fill in"),
        (STEPS, {"cluster": "whom"}, "cluster names 'whom'"),
        (STEPS.assign(t=STEPS.t % 6), {"time": "t"}, "repeated times.*cluster="),
        (STEPS.assign(t=STEPS.t // 2), {"time": "t", "cluster": "who"}, "repeated times.*one row for each"),
        (STEPS.assign(t=1.1**STEPS.t), {"time": "t"}, r"no regular step: 1.0 \(row 0\) is followed by 1.1"),
        (STEPS, {"time": "town"}, "neither numbers nor dates"),
        (STEPS, {"time": "t", "cluster": "who", "lags": 6}, "Use fewer lags"),
        (STEPS, {"lags": 2}, "time="),
        (STEPS, {"time": "t", "cluster": "t"}, "both cluster= and time="),
        (STEPS.assign(**{"v0 (t-1)": STEPS.v0**2}), {"time": "t"}, "already.*drop="),
        (ITEMS.astype(str), {"ordinal": True}, "found no column with a known order"),
        (STEPS, {"ordinal": ["town"]}, "no known order"),
        (STEPS, {"ordinal": ["v0"], "discrete": ["v0"]}, "both discrete and ordinal"),
        (CHAIN, {"ordinal_as": "polychoric"}, "needs ordinal columns"),
        (CHAIN, {"ordinal": True, "ordinal_as": "polychoric", "adjust": "v0"}, "ordinal_as='ranks'"),
        (CHAIN.assign(e=np.exp(-CHAIN.v1)), {"ordinal": True}, "'v1' and 'e' put the rows in the same order"),
        (STEPS, {"adjust": "v0"}, "'town' hold levels.*tiers="),
        (CHAIN.assign(e=2 * CHAIN.v0), {"adjust": "v0"}, "Nothing is left of 'e'"),
        (CHAIN.assign(e=-9), {"missing_codes": [-9]}, "Nothing is left of 'e'.*missing_codes="),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_remedy(table, options, words):
    with pytest.raises(ValueError, match=words):
        Dataset(table, **options)


def test_each_option_gives_another_fingerprint_in_any_order_of_the_columns():
    table = blanked(ITEMS, 0.03).assign(t=range(120), who=np.arange(120) // 6, age=CHAIN.v0**2)
    variants = [
        {},
        {"missing": "drop"},
        {"ordinal": True},
        {"ordinal": True, "ordinal_as": "polychoric"},
        {"cluster": "who"},
        {"time": "t"},
        {"time": "t", "cluster": "who"},
        {"ordinal": True, "adjust": ["age"]},
    ]
    prints = [
        {
            table_of(Dataset(one, drop=["t", "who"], **options)).fingerprint()
            for one in (table, table.iloc[:, ::-1])
        }
        for options in variants
    ]
    assert len(set.union(*prints)) == sum(map(len, prints)) == len(variants)


def test_a_dataset_of_a_dataset_keeps_its_people_and_pasts():
    first = Dataset(series(0), time="day", ordinal=True)
    second = Dataset(first, drop=["v2"])
    assert (
        table_of(second).fingerprint()
        == table_of(Dataset(series(0), time="day", ordinal=True, drop=["v2"])).fingerprint()
    )


def test_the_safe_choices_are_made_and_said():
    table = blanked(ITEMS.assign(income=np.exp(CHAIN.v0), town=np.arange(120) % 3), 0.05).assign(blank=None)
    data = ranked(Dataset(table))
    assert data.kinds.tolist() == ["ordinal"] * 5 + ["discrete"]
    assert len(data) == 120
    assert not any("ordinal=" in note for note in data.warnings)
    order, missing = record.choices(data._record)
    assert "normal scores" in order and "4 items on a scale" in order
    assert f"{table.isna().sum().sum() - 120} missing cells" in missing
    assert set(ranked(Dataset(table, ordinal=False)).kinds) == {"discrete", "continuous"}
    assert Dataset(table, discrete=["v1"], ordinal=["town"]).kinds.tolist() == [
        *("ordinal", "discrete", "ordinal", "ordinal", "continuous", "ordinal")
    ]


def test_a_measurement_with_three_values_is_ordinal():
    assert Dataset(CHAIN.assign(v0=ITEMS.v0 // 2 / 2)).kinds["v0"] == "ordinal"


def test_missing_cells_as_levels_are_warned_of():
    [note] = Dataset(blanked(CHAIN > 0, 0.1), missing="level").warnings
    assert "go missing together" in note and "missing='keep'" in note


def test_the_record_is_json_and_gives_back_the_options():
    options = {"cluster": "who", "time": "t", "lags": 2, "adjust": ["town"], "missing_codes": {"v0": [-9]}}
    saved = json.loads(json.dumps(Dataset(STEPS, **options)._record))
    assert record.options_of(saved).items() >= options.items()
    said = " ".join(record.sentences(saved))
    for words in ("Of 120 rows, 40 ", "town (by level)", "2 lags", "20 clusters by who", "-9"):
        assert words in said


def test_only_columns_with_an_order_have_correlations():
    with pytest.raises(DataError, match="ordinal="):
        Dataset(ITEMS, ordinal=False).correlation()
