import json
import os
import shutil
import sys
import sysconfig
from functools import partial

import pytest

from bnvar import course
from tests.package.conftest import run

pytestmark = pytest.mark.slow

_SCORES = """
import json, nbgrader.api
graded = nbgrader.api.Gradebook("sqlite:///gradebook.db").find_submission("bnvar", "student")
print(json.dumps({notebook.name[0]: notebook.score for notebook in graded.notebooks}))
"""


def test_the_course_is_released_and_a_submission_is_graded(tmp_path):
    # Apart from the tests' own environment, whose JupyterLab would load its extensions.
    prefix = tmp_path / "tools"
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--prefix", prefix, "nbgrader")
    # nbgrader runs `alembic`, which pip puts there unless the tests' environment has it.
    programs = os.pathsep.join([str(prefix / "bin"), sysconfig.get_path("scripts"), os.defpath])
    paths = {"PATH": programs, "PYTHONPATH": str(next(prefix.glob("lib/*/site-packages")))}
    python = partial(run, sys.executable, cwd=tmp_path, env=os.environ | paths)
    nbgrader = partial(python, "-m", "nbgrader")

    source = course.copy(tmp_path / "source/bnvar", solutions=True)
    nbgrader("generate_assignment", "bnvar")
    released = sorted((tmp_path / "release/bnvar").iterdir())
    assert [path.name for path in released] == course.names()
    assert all(path.read_text("utf-8").count("raise NotImplementedError") == 3 for path in released)

    (handed_in := tmp_path / "submitted/student/bnvar").mkdir(parents=True)
    work = released[1].read_text("utf-8")
    wrong, right = "answer_1_1 = 0.5", "return (x * y).mean() - x.mean() * y.mean()"
    for answer in (wrong, right):  # the third is left blank
        work = work.replace("raise NotImplementedError()", answer, 1)
    (handed_in / released[1].name).write_text(work, "utf-8")
    shutil.copy(source[0], handed_in)
    nbgrader("autograde", "bnvar")
    scores = json.loads(python("-c", _SCORES))
    assert scores == dict.fromkeys("012345678", 0) | {"0": 3, "1": 1}
