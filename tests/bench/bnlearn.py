"""R's bnlearn, called as its users call it."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

NAMES = {"pc": "pc.stable", "inter-iamb": "inter.iamb", "chow-liu": "chow.liu"}
_SCRIPT = """
suppressMessages(library(bnlearn))
options(warn = -1)
given <- commandArgs(TRUE)
kinds <- strsplit(given[2], ",")[[1]]
data <- read.csv(given[1], colClasses = kinds, check.names = FALSE, na.strings = "")
orders <- file("stdin", "r")
set.seed(0)
while (length(order <- scan(orders, "", nlines = 1, quiet = TRUE))) {
  took <- system.time(found <- boot.strength(data, R = as.integer(order[2]), algorithm = order[1]))
  write.csv(as.data.frame(found), given[3], row.names = FALSE)
  cat(took[["elapsed"]], "\\n")
}
"""


def rscript():
    """On PATH, or else installed from conda-forge beside the Python environment."""
    own = Path(sys.prefix, "r/bin/Rscript")
    if found := shutil.which("Rscript") or shutil.which(own):
        return found
    if not (installer := shutil.which("micromamba") or shutil.which("conda")):
        sys.exit(
            "The benchmark needs Rscript with bnlearn and qgraph, or micromamba or conda to install them."
        )
    subprocess.run(
        [installer, "create", "-qy", "-p", own.parents[1], "-c", "conda-forge", "r-bnlearn", "r-qgraph"],
        check=True,
    )
    return own


def version():
    code = 'cat("bnlearn", format(packageVersion("bnlearn")), "on R", format(getRversion()))'
    return subprocess.check_output([rscript(), "-e", code], text=True)


@contextlib.contextmanager
def holding(table):
    """A function that runs boot.strength in a waiting R, and gives the seconds and the probabilities."""
    kinds = ",".join("numeric" if kind.kind == "f" else "factor" for kind in table.dtypes)
    single = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryDirectory() as folder:
        script, cells, answer = (Path(folder, name) for name in ("run.R", "table.csv", "found.csv"))
        table.to_csv(cells, index=False)
        script.write_text(_SCRIPT)
        command = [rscript(), script, cells, kinds, answer]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=single
        ) as r:

            def bootstrap(learner, replicates):
                print(NAMES.get(learner, learner), replicates, file=r.stdin, flush=True)
                took, found = float(r.stdout.readline()), pd.read_csv(answer)
                return took, {frozenset(ends): p for *ends, p in found[["from", "to", "strength"]].to_numpy()}

            yield bootstrap
