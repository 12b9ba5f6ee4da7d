"""The copied call runs among the notebook's variables, and gives what is shown."""

import networkx as nx
import pytest

import bnvar
from bnvar.widgets import _notebook
from bnvar.widgets._calls import Call
from tests.running.helping import graphs

FEW = {"replicates": 4, "workers": 1}


@pytest.fixture
def variables(monkeypatch, tmp_path):
    found = {"bnvar": bnvar}
    monkeypatch.setattr(_notebook, "variables", lambda: found)
    monkeypatch.chdir(tmp_path)
    return found


def pasted(dashboard, variables):
    code = dashboard.code
    assert graphs(eval(code, variables)) == graphs(dashboard.ensemble)
    return code


def upload(dashboard, name, content):
    dashboard.tab = "data"
    dashboard.views[0]._upload._receive({"name": name, "start": 0, "last": True}, content)


def test_it_uses_the_notebooks_names(variables, asia):
    variables |= {"data": "something else", "survey": asia, "mine": lambda frame: nx.Graph([("tub", "asia")])}
    code = pasted(bnvar.explore(asia, learner=variables["mine"], **FEW), variables)
    assert code.startswith("bnvar.bootstrap(survey, mine, ")


def test_what_has_no_name_gets_one_and_bnvar_is_imported(variables, asia):
    dashboard = bnvar.explore(asia.head(500), **FEW)
    del variables["bnvar"]
    call = Call(dashboard.state)
    assert call.cell.startswith("import bnvar\nbnvar.bootstrap(bnvar_data, ")
    assert "now bnvar_data" in call.notes[0]
    variables["bnvar"] = bnvar
    assert pasted(dashboard, variables) == call.code


def test_a_table_that_was_changed_since_is_not_named(variables, asia):
    variables["survey"] = survey = asia.copy()
    dashboard = bnvar.explore(survey, **FEW)
    del survey["tub"]
    assert "survey" not in pasted(dashboard, variables)


def test_an_upload_is_saved_beside_the_notebook_over_nothing(variables, asia, tmp_path):
    (tmp_path / "mine.csv").write_text("older work")
    dashboard = bnvar.explore(asia, **FEW)
    upload(dashboard, "mine.csv", asia.head(400).to_csv(index=False).encode())
    assert "'mine-2.csv'" in pasted(dashboard, variables)
    assert "'mine-2.csv'" in dashboard.code
    assert (tmp_path / "mine.csv").read_text() == "older work"


def test_the_app_saves_no_upload_where_other_visitors_are(variables, asia, tmp_path, monkeypatch):
    monkeypatch.setenv("VOILA_PREHEAT", "False")
    dashboard = bnvar.explore(asia, **FEW)
    upload(dashboard, "mine.csv", asia.to_csv(index=False).encode())
    assert Call(dashboard.state).notes == ["Run this in the folder that holds your mine.csv."]
    assert list(tmp_path.iterdir()) == []


def test_an_ensemble_a_model_and_a_file(variables, asia):
    variables |= {"survey": asia, "true": bnvar.examples.network("asia")}
    found = bnvar.bootstrap(asia, seed=3, **FEW)
    assert "(survey, " in pasted(bnvar.explore(found, replicates=6), variables)
    simulated = bnvar.explore(model=variables["true"], sample_size=200, **FEW)
    assert "model=true" in pasted(simulated, variables)
    pasted(bnvar.explore(simulated.ensemble), variables)
    ranked = bnvar.bootstrap(bnvar.Dataset(asia.apply(lambda c: c.cat.codes), ordinal=True), seed=0, **FEW)
    assert pasted(bnvar.explore(ranked), variables) == "bnvar_ensemble"
    found.save("run.bnvar")
    assert pasted(bnvar.explore("run.bnvar", replicates=2), variables) == "bnvar.load('run.bnvar').head(2)"


@pytest.mark.parametrize("tab, place", [("enough", 1), ("learners", 0)])
def test_a_tab_that_compares_gives_compare(variables, tab, place):
    dashboard = bnvar.explore(**FEW)
    dashboard.tab = tab
    columns = ["total", "sample_size", "bias"]
    assert (
        eval(dashboard.code, variables)
        .table()[columns]
        .equals(dashboard.views[place].comparison.table()[columns])
    )


def test_the_assessment_is_copied_with_its_table_as_it_was_read(variables):
    genes = bnvar.examples.sample("ecoli70", rows=80, seed=0).iloc[:, :4]
    genes.iloc[:3, 0] = None
    variables["genes"] = genes
    dashboard = bnvar.explore(genes, recommended=True, replicates=20, workers=1)
    assert (code := dashboard._call(assessed=True).code) == "bnvar.assess(genes, replicates=20, seed=0)"
    assert eval(code, variables).edges().equals(dashboard.assessment.edges())
    dashboard.update(resampling="subsample")
    assert "missing='keep', ordinal=True" in pasted(dashboard, variables)
    assert eval(dashboard._call(assessed=True).code, variables).edges().equals(dashboard.assessment.edges())


def test_an_uploaded_comparison_opens(variables, asia, tmp_path):
    found = bnvar.compare(asia, ["hc", "tabu"], seed=0, **FEW)
    found.save(tmp_path / "elsewhere.bnvar")
    dashboard = bnvar.explore(asia, **FEW)
    upload(dashboard, "both.bnvar", (tmp_path / "elsewhere.bnvar").read_bytes())
    assert graphs(dashboard.ensemble) == graphs(found["hc"])
    pasted(dashboard, variables)
    dashboard.tab = "learners"
    assert dashboard.views[0].comparison.table().total.equals(found.table().total)
    assert dashboard.code == "bnvar.load('both.bnvar')"
