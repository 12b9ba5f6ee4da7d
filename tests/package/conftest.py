"""The wheel, built from a git URL and installed in a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The checkout as it stands, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def without_node(tmp_path_factory):
    """A PATH with git and a shell, and nothing else."""
    folder = tmp_path_factory.mktemp("path")
    for tool in ("git", "sh"):
        (folder / tool).symlink_to(shutil.which(tool))
    return str(folder)


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    """The workers of one run share it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "wheel"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, f"git+{repository.as_uri()}")
    [built] = folder.iterdir()
    return built


@pytest.fixture(scope="session")
def python(wheel, without_node, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    install = ["-m", "pip", "install", "--no-compile", f"{wheel}[app]"]
    run(folder / "bin/python", *install, env=os.environ | {"PATH": without_node})
    return str(folder / "bin/python")
