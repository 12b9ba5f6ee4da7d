"""Cells that are no plain measurements: counts, limits, dummies, times to an event, and series in time."""

import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar import DataError, Dataset
from tests.data import kinds
from tests.data.studies import chain, five_point, neighbours
from tests.running.helping import graphs
from tests.simulations.truths import skeleton

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")


def unrelated_reads(taxa, depths, rows=500):
    random = np.random.default_rng(0)
    logs = random.normal(size=(rows, taxa))
    shares, depth = np.exp(logs + np.linspace(-2, 2, taxa)), (10 ** random.uniform(*depths, rows)).astype(int)
    return pd.DataFrame(random.multinomial(depth, shares / shares.sum(axis=1, keepdims=True))), logs


@pytest.mark.parametrize("taxa, depths", [(8, (3, 5)), (30, (1.5, 4))])
def test_neither_the_depth_nor_the_constant_sum_joins_counts(taxa, depths):
    counts, logs = unrelated_reads(taxa, depths)
    frame = Dataset(counts, counts=True).frame
    assert abs(frame.corr().to_numpy()[np.triu_indices(taxa, 1)].mean()) < 0.02
    assert frame.corrwith(np.log(counts.sum(axis=1))).abs().max() < 0.16
    assert np.corrcoef(frame[taxa - 1], logs[:, -1])[0, 1] > 0.8


def test_covariates_beside_counts_stay_as_they_are():
    table, _ = kinds.reads(0, spread=2.5, depths=(2, 4), covariates=True)
    table = table.rename(columns={"years": "x"}).assign(
        reads=table.iloc[:, :40].sum(axis=1), ward=[1, 2, 3] * 100
    )
    data = Dataset(table, counts=True)
    assert list(data.kinds[data.kinds == "ordinal"].index) == [v for v in list(table)[:40] if table[v].any()]
    assert data.frame.x.equals(table.x.astype(float))
    pd.testing.assert_frame_equal(
        Dataset(table[list(table)[::-1]], counts=list(table)[:40]).frame[list(data.frame)], data.frame
    )


def test_counts_are_whole_and_several():
    counts = unrelated_reads(8, (3, 5))[0]
    with pytest.raises(DataError, match="Give the counts themselves"):
        Dataset(counts / 7, counts=[0, 1, 2])
    with pytest.raises(DataError, match="at least 3 columns"):
        Dataset(counts / 7, counts=True)


def test_censored_values_lie_beyond_their_limits_and_keep_the_correlations():
    true = np.exp(chain(2000, 3, r=0.7))
    limit = np.where(true.index % 2, 1.5, 0.8)
    table = true.round(3).astype(str)
    table["v1"] = table.v1.mask(true.v1 < limit, [f"< {x}" for x in limit]).mask(true.v1 > 6, ">6")
    data = Dataset(table.assign(v0=true.v0, v2=true.v2), ordinal=True)
    drawn = data.frame.v1
    assert ((drawn < limit) == (true.v1 < limit)).mean() > 0.999 and ((drawn > 6) == (true.v1 > 6)).all()
    np.testing.assert_allclose(data.correlation(), np.log(true).corr(), atol=0.035)
    assert bnvar.ci_test(data, "v0", "v2", ["v1"]).pvalue > 0.01
    assert f"{((true.v1 < limit) | (true.v1 > 6)).sum():,} values censored" in data.summary().note["v1"]


def test_two_heavily_censored_columns_keep_their_correlation():
    table = np.exp(chain(8000, 2, r=0.6)).round(3)
    found = Dataset(table.astype(object).mask(table < 1.2, "<1.2")).correlation()
    assert found.iat[0, 1] == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize("cell", ["<0,4", "≤ 0,4", "<=0,4", "<LOD", "BDL", "not detected"])
def test_a_limit_as_laboratories_write_it(tmp_path, cell):
    table = np.exp(chain(200, 3)).round(2)
    low = table.v0 < 0.4
    written = table.map(lambda x: str(x).replace(".", ","))
    written.assign(v0=written.v0.mask(low, cell)).to_csv(tmp_path / "lab.csv", sep=";", index=False)
    frame = Dataset(tmp_path / "lab.csv").frame
    assert frame.v0[low].max() < table.v0[~low].min() and frame.v0[~low].equals(table.v0[~low])


def test_ranges_stay_levels():
    table = chain(90, 2).assign(
        age=["<18", "18-64", ">64"] * 30, children=["0", "1", "2", ">2", "0", "1"] * 15
    )
    assert Dataset(table).kinds[["age", "children"]].tolist() == ["discrete"] * 2


def test_a_time_and_its_status_are_one_outcome():
    table, truth = kinds.followed_up(0, rows=1500)
    data = Dataset(table)
    assert "status" not in data.frame and (data.frame.time > table.time).equals(table.status == 0)
    found = skeleton(bnvar.assess(data, replicates=40, seed=0).graph())
    assert {e for e in found if "time" in e} == {e for e in truth if "time" in e}
    apart = skeleton(bnvar.assess(Dataset(table, survival=False), replicates=40, seed=0).graph())
    assert frozenset(("time", "v0")) in apart


def test_without_covariates_the_times_follow_kaplan_and_meier():
    random = np.random.default_rng(0)
    event, end = random.exponential(size=(2, 3000))
    table = pd.DataFrame({"time": np.minimum(event, end), "status": event < end, "x": random.random(3000)})
    ordered = table.sort_values("time")
    surviving = (1 - ordered.status / np.arange(3000, 0, -1)).cumprod()
    drawn = Dataset(table).frame.time
    for time in (0.5, 1, 1.5):
        assert (drawn > time).mean() == pytest.approx(surviving[ordered.time < time].iloc[-1], abs=0.02)


@pytest.mark.parametrize(
    "time, status, values, options",
    [
        ("time", "status", [1, 2], {}),
        ("OS_MONTHS", "OS_STATUS", ["0:LIVING", "1:DECEASED"], {}),
        ("futime", "DEATH_EVENT", ["no", "yes"], {}),
        ("OS.time", "OS", [0, 1], {}),
        ("t", "c", [1, 0], {"survival": ("t", "c", 0)}),
        ("t", "c", ["a", "b"], {"survival": {"t": ("c", "b")}}),
    ],
)
def test_the_event_is_known_by_its_names_and_values(time, status, values, options):
    table = kinds.followed_up(0, rows=200)[0]
    named = table.assign(status=np.take(values, table.status)).rename(
        columns={"time": time, "status": status}
    )
    assert (Dataset(named, **options).frame[time] > table.time).equals(table.status == 0)


def test_a_run_that_kept_them_apart_is_extended_from_a_dataset_that_joins_them():
    table = kinds.followed_up(0, rows=200)[0]
    assert (
        len(bnvar.bootstrap(Dataset(table, survival=False), replicates=2).extend(2, data=Dataset(table))) == 4
    )


def test_an_unclear_status_is_asked_about_or_left():
    table = kinds.followed_up(0, rows=200)[0]
    with pytest.raises(DataError, match="which value marks the event") as refusal:
        Dataset(table.rename(columns={"status": "censored"}))
    assert [answer.words for answer in refusal.value.question.answers][:2] == [
        "0 is the event",
        "1 is the event",
    ]
    competing = table.assign(status=table.status * np.tile([1, 2], 100))
    assert "status" in Dataset(competing).frame and "survival=" in Dataset(competing).warnings[0]
    assert (Dataset(competing, survival=("time", "status", 2)).frame.time > table.time).equals(
        competing.status < 2
    )
    assert (
        len(Dataset(table.rename(columns={"time": "smoking_years", "status": "smoking_status"})).kinds) == 12
    )


REGION = pd.Series(
    np.random.default_rng(0).choice(["east", "north_east", "south", "west"], 300), name="region"
)


@pytest.mark.parametrize(
    "how, name",
    [
        ({"dtype": int}, "region"),
        ({"prefix_sep": "."}, "region"),
        ({"prefix_sep": "", "dtype": float}, "region"),
        ({"drop_first": True}, "region"),
        ({"prefix": "", "prefix_sep": ""}, "east/north_east/south/…"),
    ],
)
def test_dummies_are_their_variable(tmp_path, how, name):
    pd.get_dummies(chain(300, 2).join(REGION), **how).to_csv(tmp_path / "t.csv", index=False)
    frame = Dataset(tmp_path / "t.csv").frame
    assert list(frame) == ["v0", "v1", name]
    assert (
        frame[name].tolist() == REGION.replace("east", "(other)" if "drop_first" in how else "east").tolist()
    )


def test_what_only_looks_like_dummies_stays():
    random = np.random.default_rng(0)
    ticked = pd.DataFrame(random.random((300, 3)) < 0.4).add_prefix("q5_")
    rare = pd.DataFrame(np.eye(300, 2, dtype=int)).add_prefix("sign_")
    assert len(Dataset(ticked.join(rare)).kinds) == 5
    table = pd.get_dummies(chain(300, 2).join(REGION))
    assert len(Dataset(table, discrete=list(table)[2:]).kinds) == 6
    assert list(Dataset(table.join(REGION)).frame) == ["v0", "v1", "region"]
    assert list(Dataset(table, adjust=["region"]).frame) == ["v0", "v1"]
    assert bnvar.compare_groups(table, by="region", permutations=19).summary().rows.sum() == 300


@pytest.mark.parametrize("step", ["D", "B", "MS", "15min", None])
def test_no_lag_reaches_over_a_skipped_time(step):
    times = pd.date_range("2001-01-01", periods=200, freq=step) if step else 0.5 * np.arange(200)
    table = chain(200, 2).assign(at=times)
    seen = table[(np.random.default_rng(0).random(200) < 0.7) & ~table.index.isin(range(80, 130))]
    frame = Dataset(seen.sample(frac=1, random_state=0), time="at", lags=2).frame
    pasts = {f"v0 (t-{k})": seen.v0.reindex(table.index).shift(k) for k in (1, 2)}
    wanted = seen.assign(**pasts).dropna(how="all", subset=list(pasts)).loc[seen.index[0] + 2 :]
    np.testing.assert_array_equal(frame[["v0", *pasts]], wanted[["v0", *pasts]])


def test_a_diary_of_random_prompts_has_no_lag_overnight():
    random = np.random.default_rng(0)
    hours = (24 * np.arange(30)[:, None] + 9 + 2 * np.arange(6) + random.uniform(-0.6, 0.6, (30, 6))).ravel()
    table = chain(180, 2).assign(at=pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h").round("min"))
    frame = Dataset(table, time="at").frame
    assert 130 < len(frame) <= 150 and not frame.v0.isin(table.v0[::6]).any()


@pytest.mark.parametrize(
    "step, rows, periods, said",
    [
        ("h", 1500, [24, 168], "the daily and the weekly cycle"),
        ("D", 365, [365.25], "the yearly cycle"),
        ("MS", 300, [12], "the yearly cycle"),
        (None, 600, [7], "the 7-step cycle"),
    ],
)
def test_a_cycle_is_named_and_taken_out(step, rows, periods, said):
    table = kinds.cyclic(0, step, rows, periods)[0]
    data, plain = Dataset(table, time="at"), kinds.in_time(0, table["at"])[0]
    assert sorted(data.summary().note["v0"].split()) == sorted(f"{said} taken out".split())
    assert np.corrcoef(data.frame.v0, plain.v0[1:])[0, 1] > 0.93
    assert data.frame.v0.mean() == pytest.approx(table.v0.mean(), abs=0.05)
    assert Dataset(table, time="at", cycles=False).frame.v0.tolist() == table.v0[1:].tolist()
    assert not Dataset(plain, time="at").warnings


def test_a_weekly_cycle_is_not_missed_for_want_of_the_option():
    days = pd.date_range("2020-01-01", periods=400)
    table = chain(400, 3, r=0).assign(day=days)
    assert len(Dataset(table)) == 400
    table.iloc[:, :2] += 2.0 * (days.day_of_week.to_numpy() == 5)[:, None]
    with pytest.raises(DataError, match=r"follow the weekly cycle.*time='day'"):
        Dataset(table)


def test_a_cycle_in_items_and_in_levels():
    table = kinds.cyclic(0, "D", 700, [7])[0]
    items = five_point(table.drop(columns="at")).assign(at=table["at"], weekday=table["at"].dt.day_name())
    data = Dataset(items, time="at")
    assert "weekday" not in data.frame and abs(data.correlation().loc["v0", "v2"]) < 0.15
    levels = (table[["v0", "v2"]] > 1).assign(at=table["at"])
    found = skeleton(bnvar.learn(Dataset(levels, time="at")))
    assert {frozenset(("weekly cycle", v)) for v in ("v0", "v2")} <= found and frozenset(
        ("v0", "v2")
    ) not in found


TABLES = {
    "frequencies": (lambda: kinds.tallied(five_point(chain(9000, 3))), {"frequencies": "Freq"}),
    "weights": (lambda: kinds.surveyed(chain(2000, 4), 400, 0), {"weights": "weight"}),
    "counts": (lambda: unrelated_reads(20, (2, 4), 80)[0].add_prefix("v"), {"counts": True}),
    "limits": (lambda: kinds.laboratory(0, 0.3, 150, 4)[0], {}),
    "dummies": (lambda: pd.get_dummies(chain(300, 2).join(REGION)), {}),
    "survival": (lambda: kinds.followed_up(0, 150)[0], {}),
    "cycles": (lambda: kinds.cyclic(0, "h", 300, [24])[0].drop(index=[50, 51]), {"time": "at"}),
    "matrix": (lambda: chain(200, 4).corr().round(2).reset_index(), {"rows": 200}),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("resampling", ["halves", "parametric"])
def test_a_saved_run_is_extended_from_the_plain_file(tmp_path, kind, resampling):
    (make, options), path = TABLES[kind], tmp_path / "table.csv"
    make().to_csv(path, index=False)
    data = (Dataset.from_correlation if kind == "matrix" else Dataset)(path, **options)
    whole = bnvar.bootstrap(data, replicates=8, resampling=resampling, seed=0)
    whole.head(3).save(tmp_path / "run.bnvar")
    saved = bnvar.load(tmp_path / "run.bnvar")
    assert graphs(saved.extend(5, data=path)) == graphs(saved.extend(5, data=data)) == graphs(whole)
    assert len(saved.weights(data=path, resamples=39)) == len(whole.head(3).weights(resamples=39))


@pytest.mark.parametrize("kind", ["frequencies", "weights", "counts"])
def test_the_first_answer_to_a_question_is_the_option(kind):
    make, options = TABLES[kind]
    with pytest.raises(DataError, match=f"{kind}=") as refusal:
        Dataset(make())
    yes, no = refusal.value.question.answers
    assert yes.options == options and len(Dataset(make(), **no.options).kinds) == make().shape[1]


def test_a_chain_behind_limits_has_no_shortcut():
    table = np.exp(chain(3000, 4, r=0.7)).round(2)
    found = bnvar.assess(table.astype(object).mask(table < 1, "<1"), replicates=40, seed=0)
    assert skeleton(found.graph()) == neighbours(4) and "Censored values (" in found.methods
