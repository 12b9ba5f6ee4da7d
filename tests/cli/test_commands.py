import importlib.util
import re

import pytest
from typer.testing import CliRunner

import bnvar
from bnvar._cli import main
from tests.data import kinds
from tests.data.studies import chain, visits
from tests.running.helping import graphs


@pytest.fixture(autouse=True)
def folder(asia, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asia.rename(columns={"tub": "<script>x</script>"}).to_csv("asia.csv", index=False)
    return tmp_path


def call(line):
    return CliRunner().invoke(main, line.split())


def test_run_is_the_library_call(folder):
    result = call("run asia.csv -o out.bnvar --learner pc --test x2 --replicates 30 --seed 4 --drop xray")
    wanted = bnvar.bootstrap(
        bnvar.Dataset("asia.csv", drop=["xray"]), bnvar.learners.PC(test="x2"), replicates=30, seed=4
    )
    assert graphs(bnvar.load("out.bnvar")) == graphs(wanted)
    assert wanted.variability().headline in result.stdout
    assert "30/30" in result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["asia.csv", "out.bnvar"]


@pytest.mark.parametrize(
    "flags, options",
    [
        ("--frequencies n --drop w --no-survival", {"frequencies": "n", "drop": "w", "survival": False}),
        ("--weights w --survival time status --event 0", {"weights": "w", "survival": ("time", "status", 0)}),
    ],
)
def test_the_flags_for_rows_and_outcomes(flags, options):
    table = kinds.followed_up(0, rows=120)[0].iloc[:, 8:].assign(n=[1, 2, 5] * 40, w=[1.5, 2.5] * 60)
    table.to_csv("t.csv", index=False)
    assert call(f"run t.csv -o out.bnvar --replicates 5 --seed 0 {flags}").exit_code == 0
    wanted = bnvar.bootstrap(bnvar.Dataset("t.csv", **options), replicates=5, seed=0)
    assert bnvar.load("out.bnvar").settings == wanted.settings


def test_a_matrix_needs_its_rows():
    chain(300, 4).corr().to_csv("r.csv")
    assert "--rows" in call("assess r.csv").stderr
    assert "3 edges can be trusted" in call("assess r.csv --rows 300 --replicates 40 --seed 0").stdout


def test_run_finishes_on_a_terminal_without_greek():
    result = CliRunner(charset="cp1252").invoke(main, ["run", "asia.csv", "-o", "out.bnvar", "--no-progress"])
    assert "Wrote out.bnvar" in result.stdout


def test_run_resumes_from_its_checkpoint():
    begun = bnvar.bootstrap("asia.csv", replicates=10, checkpoint="out.checkpoint.bnvar")
    assert "Resuming" in call("run asia.csv -o out.bnvar --replicates 25").stderr
    assert graphs(bnvar.load("out.bnvar")) == graphs(begun.extend(15))


@pytest.mark.parametrize("compared", [False, True])
def test_a_report_is_one_page_with_labels_as_text(folder, compared):
    comparison = bnvar.compare("asia.csv", ["hc", "pc"], replicates=40, seed=0)
    (comparison if compared else comparison["hc"]).save("out.bnvar")
    assert call("report out.bnvar").exit_code == 0
    page = (folder / "out.html").read_text("utf-8")
    said = (
        comparison.difference("hc", "pc", seed=0).conclusion
        if compared
        else comparison["hc"].variability().headline
    )
    assert said in page and "out.bnvar" not in page
    assert (
        page.count("<script") == 2 and "&lt;script&gt;x" in page
    )  # the data of the network, and its drawing
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


@pytest.mark.parametrize(
    "line, words",
    [
        ("run asia.csv -o asia.csv --overwrite", "is the input"),
        ("run asia.csv -o mine.bnvar", "--overwrite"),
        ("run asia.csv -o no/out.bnvar", "no folder"),
        ("run asia.csv -o out.bnvar --learner glasso", "needs continuous"),
        ("run asia.csv -o out.bnvar --alpha 0.1", "hc has no --alpha"),
        ("report mine.bnvar", "mine.bnvar is damaged"),
    ],
)
def test_errors_are_a_sentence_and_lose_nothing(folder, line, words):
    (folder / "mine.bnvar").write_text("mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = call(line)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")
    assert words in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_notebooks_keeps_what_is_there(folder):
    assert call("notebooks class --solutions").stdout.count("Wrote") == 9
    assert call("notebooks class").stdout.count("Kept") == 9
    assert "BEGIN SOLUTION" in (folder / "class/1-edges-as-coins.ipynb").read_text("utf-8")


def test_the_app_without_voila_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "pip install" in call("app").stderr


def test_run_takes_an_encoding_and_a_penalty(asia):
    table = asia.rename(columns={"tub": "año"})
    table.to_csv("windows.csv", index=False, encoding="cp1252")
    result = call("run windows.csv -o out.bnvar --encoding cp1252 --penalty 3 --replicates 5 --seed 0")
    wanted = bnvar.bootstrap(table, bnvar.learners.HillClimb(penalty=3), replicates=5, seed=0)
    assert graphs(bnvar.load("out.bnvar")) == graphs(wanted)
    assert "año" in bnvar.load("out.bnvar").nodes
    assert "UTF-8" not in result.stderr


def test_the_flags_for_studies_are_the_datasets_options():
    table = visits(0).drop(columns="arm").round(2).assign(t=list(range(8)) * 50)
    table.assign(v0=table.v0.mask(table.index == 3, -99)).to_csv("visits.csv", index=False)
    flags = "--cluster person --time t --lags 2 --adjust v5 --all-ordinal --missing keep --missing-code -99"
    assert call(f"run visits.csv -o out.bnvar --replicates 4 --seed 0 {flags}").exit_code == 0
    options = {"cluster": "person", "time": "t", "lags": 2, "adjust": ["v5"], "ordinal": True}
    data = bnvar.Dataset("visits.csv", **options, missing="keep", missing_codes=[-99])
    assert data.frame.v0.isna().sum() == 1
    assert graphs(bnvar.load("out.bnvar").extend(0, data=data)) == graphs(
        bnvar.bootstrap(data, replicates=4, seed=0)
    )
