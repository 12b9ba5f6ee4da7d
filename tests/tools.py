"""Programs that some tests need, and pip does not install."""

import os
import shutil
import subprocess

import pytest

RSCRIPT = os.environ.get("BNVAR_RSCRIPT") or shutil.which("Rscript")


def require(found, tool):
    """Without the tool a test is skipped, except under CI, which installs every one."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NOT TESTED: this needs {tool}")


def ask_r(package, code, path):
    """The lines that the code prints about the file `path`."""
    load = [RSCRIPT, "-e", f"library({package})"]
    require(RSCRIPT and subprocess.run(load, capture_output=True).returncode == 0, f"R with {package}")
    script = f"library({package}); path <- commandArgs(TRUE); {code}"
    done = subprocess.run(
        [RSCRIPT, "-e", script, path], capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().splitlines()
