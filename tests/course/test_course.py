import re
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

import bnvar
from bnvar import course
from bnvar.course._exercises import EXERCISES

STUDENTS = Path(__file__).parents[2] / "notebooks"

# What the text of a notebook takes its results to be.
RELIED_ON = {"8": r"fruit is 0\.(4[5-9]|5[0-5]).* cannot settle the effect .* fruit is 0\.(4[5-9]|5[0-5])"}

# Runs after each check of a solution, with the check's own arguments. It tries blank and wrong answers.
SPOILER = """
def spoiled(exercise, right, *context):
    if callable(right):
        wrong = [lambda *a: ..., lambda *a: right(*a) * 1.05, lambda *a: 0.0, lambda *a: 1 / 0, 0.5]
    elif isinstance(right, tuple):
        wrong = [(right[0], right[0]), ("x", "y"), right[0], [right, right], 3]
    elif isinstance(right, str):
        wrong = [other for other in ["a", "b", "c", "hc", "pc", "chow-liu", 1] if other != right]
    else:
        wrong = [right * 1.02, right * 0.98, -right, 0, str(right), [right], True]
    for answer in [..., None, *wrong]:
        try:
            check(exercise, answer, *context)
        except bnvar.course.Incorrect as error:
            hint = str(error).split(": ", 1)[1]
            assert len(hint) > 15, hint
            if isinstance(right, float):
                assert f"{right:.2f}" not in hint and f"{right:.3g}" not in hint, hint
            elif isinstance(right, tuple):
                assert right[0] not in hint, hint
        else:
            raise AssertionError(f"{exercise} accepts {answer!r}")
"""


def read(path):
    return nbformat.read(path, as_version=4)


def roles(notebook, role):
    return [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get(role)]


def outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


@pytest.fixture(scope="module")
def solutions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solutions")
    course.copy(folder, solutions=True)
    return folder


@pytest.fixture(scope="module")
def execute(solutions):
    """The notebooks share a kernel, to save its imports, but no names."""
    manager = AsyncKernelManager()
    run_sync(manager.start_kernel)(cwd=solutions)

    def run(notebook):
        notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
        client = nbclient.NotebookClient(notebook, manager)
        try:
            return client.execute()
        finally:
            client.kc.stop_channels()

    yield run
    run_sync(manager.shutdown_kernel)(now=True)


@pytest.mark.parametrize("name", course.names())
def test_solutions_pass_and_spoiled_answers_fail(name, solutions, execute):
    notebook = read(solutions / name)
    checks = roles(notebook, "grade")
    for cell in checks:
        cell.source += "\n" + cell.source.replace("check(", "spoiled(")
    notebook.cells.insert(0, nbformat.v4.new_code_cell(SPOILER))
    execute(notebook)
    assert len(checks) >= 3
    assert [bool(re.fullmatch(r"✓ Exercise \S+ is right.\n", o.text)) for o in outputs(checks)] == [
        True
    ] * len(checks)
    assert not [o.text for o in outputs(notebook.cells) if o.get("name") == "stderr"]
    printed = " ".join(
        " ".join(o.get("data", {}).get("text/plain", "") for o in outputs(notebook.cells)).split()
    )
    assert re.search(RELIED_ON.get(name[0], ""), printed)
    assert any("image/png" in o.get("data", {}) for o in outputs(notebook.cells))


def test_a_blank_student_copy_runs_to_the_end_and_only_its_checks_fail(execute):
    notebook = execute(read(STUDENTS / course.names()[0]))
    errors = [o for o in outputs(notebook.cells) if o.output_type == "error"]
    assert errors == outputs(roles(notebook, "grade"))
    for error in errors:
        assert error.traceback == [error.evalue]
        assert "no answer yet" in error.evalue


def test_the_students_copies_are_up_to_date_and_hold_no_solution(tmp_path):
    for path in course.copy(tmp_path):
        assert read(path) == read(STUDENTS / path.name), "run: make notebooks"
        assert "SOLUTION" not in path.read_text("utf-8")
        for cell in roles(read(path), "solution"):
            assert cell.source.endswith("...  # your answer")
            compile(cell.source, path.name, "exec")


def test_metadata_follows_version_3_of_nbgraders_schema(solutions):
    asked = []
    for name in course.names():
        notebook = read(solutions / name)
        nbformat.validate(notebook)
        marked = [cell.metadata.nbgrader for cell in notebook.cells if "nbgrader" in cell.metadata]
        assert len({mark.grade_id for mark in marked}) == len(marked)
        for mark in marked:
            assert mark.schema_version == 3
            assert re.fullmatch(r"[a-zA-Z0-9_\-]+", mark.grade_id)
            assert mark.grade != mark.solution
            assert mark.get("points") == (1 if mark.grade else None)
        assert "**Aims.**" in notebook.cells[0].source
        asked += [cell.source.split('"')[1] for cell in roles(notebook, "grade")]
    assert asked == list(EXERCISES)


def test_copying_again_keeps_a_students_work(tmp_path):
    first, *_ = course.copy(tmp_path)
    first.write_text("my work")
    assert course.copy(tmp_path) == []
    assert first.read_text() == "my work"


def test_each_exercise_has_a_variable_of_its_own(solutions):
    for name in course.names():
        checks = roles(read(solutions / name), "grade")
        judged = [re.match(r'check\("\S+", (\w+)', cell.source)[1] for cell in checks]
        assert len(set(judged)) == len(judged)


def test_an_exercise_that_wants_a_decimal_says_how_many_figures(solutions):
    asked = {
        cell.source.split()[2]
        for name in course.names()
        for cell in read(solutions / name).cells
        if cell.source.startswith("### Exercise") and "three significant figures" in cell.source
    }
    assert asked == {"1.1", "2.1", "2.2", "3.2", "5.2", "6.2", "7.2", "8.1"}


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        ("1.2", lambda x, y: np.cov(x, y)[0, 1], "m − 1"),
        ("1.2", lambda x, y: np.corrcoef(x, y)[0, 1], "the correlation"),
        ("1.2", lambda x, y: None, "returns nothing"),
        ("0.1", lambda xy, xz, yz: xy - xz * yz, "numerator"),
        ("2.1", np.sqrt(0.16 * 0.21), "Cauchy–Schwarz"),
        ("2.1", "0.06", "without quotes"),
        ("2.1", 6, "not a percentage"),
        ("2.2", 0.4, "three significant figures"),
        ("2.2", 0.67, "its variance is not"),
        ("2.3", "d", "letter of one option"),
        ("2.3", "(A)", "three coins"),
        ("3.1", lambda p: 4 * np.sum(p * (1 - p)), "number of edges"),
        ("7.1", lambda p, real, t: np.mean(~real[p > t]), "exactly at the threshold"),
        ("7.1", lambda p, real, t: np.mean(~real & (p >= t)), "share of all pairs"),
        ("4.1", lambda p, t: np.linalg.norm(p - t), "its square"),
    ],
)
def test_a_common_slip_gets_its_own_hint(exercise, answer, words):
    with pytest.raises(course.Incorrect, match=words):
        course.check(exercise, answer)


def test_any_large_fall_passes_in_any_container_and_each_other_pair_is_told_why_not():
    ab, bc, cd, ad = ("a", "b"), ("b", "c"), ("c", "d"), ("a", "d")
    before = bnvar.Ensemble.from_graphs([[ab, bc, cd], [ab]], counts=[19, 1], nodes="abcd")
    after = bnvar.Ensemble.from_graphs([[cd, ad], [ad]], nodes="abcd")
    containers = [list, set, np.array, pd.Series, pd.Index, lambda pair: pd.DataFrame([pair])]
    for pair in (ab, bc, bc[::-1]):
        for container in containers:
            course.check("6.1", container(pair), before, after)
    for pair, words in [(cd, "0.450 only"), (ad, "the other way"), (("a", "B"), "No node is called 'B'")]:
        with pytest.raises(course.Incorrect, match=words):
            course.check("6.1", pair, before, after)


def test_the_quick_start_carries_its_pictures():
    shown = [o.data for o in outputs(read(STUDENTS / "quick-start.ipynb").cells)]
    assert sum("image/png" in data for data in shown) == 2
    assert not any("widget" in kind for data in shown for kind in data)
