"""A table that needs an option is told so, and an ordinary one is left in peace."""

import numpy as np
import pytest
from sklearn import datasets

import bnvar
from bnvar import Dataset
from tests.data.studies import blanked, chain, five_point, series, visits

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")
TABLE = chain(200, 5)
ITEMS, VISITS = five_point(TABLE), visits(0)


@pytest.mark.parametrize(
    "table, words, remedy",
    [
        (ITEMS, "ordinal=", {"ordinal": True}),
        (five_point(TABLE, (-0.5, 0.3, 1)) - 1, "ordinal=", {"ordinal": True}),
        (
            TABLE.assign(v0=ITEMS.v0 // 2 / 2),
            "'v0' has only the values 0.0, 0.5 and 1.0",
            {"ordinal": ["v0"]},
        ),
        (blanked(TABLE, 0.03).fillna(-999), "missing_codes=[-999]", {"missing_codes": [-999]}),
        (blanked(ITEMS[["v0", "v1"]], 0.05).fillna(9), "missing_codes=[9]", {"missing_codes": [9]}),
        (blanked(np.exp(TABLE), 0.05).fillna(-1), "missing_codes=[-1]", {"missing_codes": [-1]}),
        (
            ITEMS.assign(v0=ITEMS.v0.replace(5, 99), kg=np.arange(200) % 60 + 55),
            "={'v0': [99]}",
            {"missing_codes": {"v0": [99]}},
        ),
        (VISITS, "cluster='person'", {"cluster": "person"}),
        (
            VISITS.rename(columns={"person": "x"}).sample(frac=1, random_state=0),
            "cluster='x'",
            {"cluster": "x"},
        ),
        (TABLE.assign(patient_id=np.arange(200) * 2 // 3), "cluster='patient_id'", {"cluster": "patient_id"}),
        (series(0), "time=", {"time": "day"}),
    ],
)
def test_the_warning_names_an_option_that_ends_it(table, words, remedy):
    assert any(words in note for note in Dataset(table).warnings)
    assert not any(words in note for note in Dataset(table, **remedy).warnings)


def test_gaps_as_levels_are_warned_of():
    [note] = Dataset(blanked(TABLE > 0, 0.1), missing="level").warnings
    assert "go missing together" in note and 'missing="keep"' in note


def test_levels_that_nearly_match_are_warned_of():
    [note] = Dataset(TABLE.assign(v0=["drug."] + ["drug", "none"] * 99 + ["none"])).warnings
    assert "'drug' and 'drug.'" in note


@pytest.mark.parametrize("name", bnvar.examples.names())
def test_reference_networks_raise_no_alarm(name):
    table = bnvar.examples.sample(name, rows=300, seed=0)
    for one in (table, table.sort_values(table.columns[0])):
        assert [note for note in Dataset(one).warnings if "constant" not in note] == []


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_a_table_sorted_by_its_groups_is_no_series(name):
    table = getattr(datasets, f"load_{name}")(as_frame=True).frame
    assert Dataset(table).warnings == Dataset(table.drop(columns="target")).warnings == ()


def test_categories_coded_as_numbers_are_no_scale():
    random = np.random.default_rng(0)
    coded = five_point(chain(1000, 6, r=0.7)).apply(lambda x: random.permutation(5)[x - 1])
    assert Dataset(coded).warnings == ()
    for name in ("alarm", "insurance"):
        table = bnvar.examples.sample(name, rows=1000, seed=0)
        assert Dataset(table.apply(lambda x: x.cat.codes)).warnings == ()
