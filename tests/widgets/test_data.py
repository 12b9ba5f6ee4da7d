"""Whatever `Dataset` advises can be done with the Data tab's menus."""

import inspect
from dataclasses import dataclass

import numpy as np
import pytest

import bnvar
from bnvar import widgets
from bnvar._errors import Message, Option, Quoting
from bnvar.widgets import _parts
from bnvar.widgets._data_options import MENUS, read_codes, write_codes
from bnvar.widgets._wording import on_screen
from tests.running.helping import graphs
from tests.widgets.test_views import shown


def choose(menu, words):
    menu.label = words


@pytest.mark.parametrize("option", [*inspect.signature(bnvar.Dataset).parameters][1:])
def test_every_option_of_dataset_has_a_control_to_name(option):
    assert "=" not in on_screen(Message("Try ", Option(option), ", or ", Option(option, of="Dataset")))


def test_labels_and_unknown_keywords_are_left_alone():
    message = Message("The table's column 'max_parents drop=' has ", Option("executor", 2), ".")
    assert on_screen(message) == message
    assert on_screen("Plain text with drop= and sample_size.") == "Plain text with drop= and sample_size."
    message = Message("Lower ", Option("sample_size", bare=True), ", or ", Option("resampling", "parametric"))
    assert on_screen(message) == "Lower “Sample size”, or “Resampling: parametric”"


def test_options_reach_the_screen_from_errors_and_notes(asia):
    message = Message("Use ", Option("missing", "level"))
    named = "Use “Missing cells: make a level”"
    assert named in _parts.failure(ValueError(message))
    assert _parts.notes([Quoting(message, "In row 3."), "Another."]).count(named) == 2

    @dataclass(frozen=True, kw_only=True, repr=False)
    class Refusing(bnvar.learners.HillClimb):
        def __post_init__(self):
            if self.max_parents == 1:
                raise ValueError(message)

    controls = widgets.Controls(asia, learner=Refusing(), replicates=3)
    session = controls.state.session
    session.choose(session.choice.with_option("max_parents", None, 1))
    assert f"Set aside: max parents 1. {named}" in shown(controls)


def test_a_dataset_offers_the_columns_that_it_has(asia):
    view = widgets.Data(bnvar.Dataset(asia, drop=["asia"]))
    assert [name for name, _ in view._column.options] == list(asia.columns.drop("asia"))
    choose(view._column, "tub")
    choose(view._role, "continuous")
    assert view.dataset is None
    assert "bnvar-error" in shown(view)
    choose(view._role, "dropped")
    assert list(view.dataset.frame) == list(asia.columns.drop(["asia", "tub"]))
    assert "6 columns in use" in shown(view)


def test_the_encoding_is_chosen_from_a_menu(asia, tmp_path):
    asia.rename(columns={"tub": "возраст"}).to_csv(path := tmp_path / "t.csv", index=False, encoding="cp1251")
    view = widgets.Data(path)
    assert "“Encoding" in shown(view)
    choose(view._menus["encoding"], "Cyrillic")
    assert "возраст" in view.dataset.frame
    assert "“Encoding" not in shown(view)


def test_the_truth_is_set_aside_with_a_word_and_comes_back(asia):
    dashboard = bnvar.explore(asia, truth=[("tub", "either")], replicates=3)
    dashboard.tab = "data"
    [view] = dashboard.views
    choose(view._column, "tub")
    choose(view._role, "dropped")
    assert "The true network is set aside" in shown(dashboard)
    view._reset.click()
    assert dashboard.state.truth.has_edge("tub", "either")


def test_a_learners_option_is_typed_and_a_bad_one_names_its_control(asia):
    controls = widgets.Controls(asia, replicates=3)
    controls._more.value = True
    field = controls._knowledge._fields["max_parents"]
    field.value = "few"
    assert "“Max parents” must be" in shown(controls)
    field.value = "1"
    assert controls.ensemble.settings.learner == bnvar.learners.HillClimb(max_parents=1)
    assert "must be" not in shown(controls)


@pytest.fixture
def visits(tmp_path):
    table = bnvar.examples.sample("ecoli70", rows=120, seed=0).iloc[:, :4].set_axis(list("abcd"), axis=1)
    table = table.round(3).assign(id=np.repeat(range(12), 10), day=np.tile(range(10), 12))
    table.loc[:4, "a"] = -999
    table.to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path / "visits.csv"


def give(view, **roles):
    for column, role in roles.items():
        choose(view._column, column)
        choose(view._role, role)


@pytest.mark.filterwarnings("ignore::bnvar.DataWarning")
def test_the_menus_read_a_study_as_the_options_do(visits):
    dashboard = bnvar.explore(visits, recommended=False, replicates=3, workers=1)
    dashboard.tab = "data"
    [view] = dashboard.views
    assert "-999 stood for no answer" in shown(view)
    view._codes.value = "a: -999; b: none"
    give(view, id="the cluster", day="the time", b="ordinal", d="a covariate")
    choose(view._menus["lags"], "2")
    options = {"cluster": "id", "time": "day", "lags": 2, "ordinal": ["b"], "adjust": ["d"]}
    wanted = bnvar.Dataset(visits, missing_codes={"a": [-999], "b": []}, **options)
    assert view.dataset.frame.equals(wanted.frame)
    assert graphs(dashboard.ensemble) == graphs(bnvar.bootstrap(wanted, replicates=3, seed=0))
    assert graphs(eval(dashboard.code)) == graphs(dashboard.ensemble)
    give(view, day="dropped")  # and with it go the lags
    assert list(view.dataset.frame) == ["a", "b", "c"]


def test_each_menu_starts_at_the_default_of_dataset():
    defaults = inspect.signature(bnvar.Dataset).parameters
    assert {name: menu.fixed[0][1] for name, menu in MENUS.items()} == {n: defaults[n].default for n in MENUS}


def test_codes_are_found_ruled_out_or_typed(visits):
    view = widgets.Data(visits)
    for view._codes.value, missing in (("none", 0), ("b: none", 5), ("a: none", 0), ("-999", 5), ("", 5)):
        assert view.dataset.summary().missing["a"] == missing
    view._codes.value = "aa: 0"
    assert "a colon follows the name of a column" in shown(view)
    assert view.state.table.options == {}


@pytest.mark.parametrize(
    "codes",
    [
        None,
        [],
        [-999, 9.5, "Don't know"],
        ["none", "99", "12:00", "a; b", "1 2 go"],
        {"a": [0], 1: [], "x: y": ["?"]},
    ],
)
def test_codes_are_read_as_they_are_written(codes):
    assert read_codes(write_codes(codes), ["a", 1, "x: y"]) == codes


def test_the_rows_are_put_in_order_of_time_with_or_without_a_column(visits):
    view = widgets.Data(visits)
    choose(view._menus["time"], "yes")
    choose(view._menus["lags"], "2")
    assert view.state.table.options == {"time": True, "lags": 2} and "a (t-2)" in view.dataset.frame
    give(view, id="the cluster", day="the time")
    assert view._menus["time"].label == "by day"
    choose(view._menus["time"], "no")
    choose(view._menus["independent"], "yes")
    assert view.state.table.options == {"cluster": "id", "independent": True}


def test_the_tab_says_whether_the_run_takes_ranks(visits):
    dashboard = bnvar.explore(visits, replicates=3, workers=1)
    dashboard.tab = "data"
    assert "<td>taken by its ranks</td>" in shown(dashboard)
    dashboard.update(resampling="nonparametric")
    assert "taken by its ranks" not in shown(dashboard)


def test_a_table_is_transposed():
    genes = bnvar.examples.sample("ecoli70", rows=30, seed=0).iloc[:, :4]
    view = widgets.Data(genes.T.rename(columns="sample{}".format))
    choose(view._menus["transpose"], "rows")
    assert list(view.dataset.frame) == list(genes)


@pytest.mark.parametrize(
    "name, value, control",
    [
        ("ordinal", True, "Ordinal columns: all"),
        ("ordinal", ["mood"], "Column mood is ordinal"),
        ("cluster", "id", "Column id is the cluster"),
        ("time", True, "Rows in order of time: yes"),
        ("independent", True, "Rows are independent: yes"),
        ("missing_codes", [], "Codes for no answer: none"),
        ("missing_codes", {"bp": [0]}, "Codes for no answer: bp: 0"),
    ],
)
def test_advice_with_a_value_names_the_choice(name, value, control):
    assert on_screen(Message("Say ", Option(name, value), ".")) == f"Say “{control}”."
