"""A replicate of the EBIC lasso beside one of qgraph's, on the 25 items of psych's bfi table."""

import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import bnvar
from tests.bench.bnlearn import rscript
from tests.bench.timing import header, on_one_core, row

REPLICATES = 40
# Both sides are timed in processor seconds, with the resampling and the correlations.
_SCRIPT = """
suppressMessages(library(qgraph))
options(warn = -1)
given <- commandArgs(TRUE)
items <- as.matrix(na.omit(psych::bfi[, 1:25]))
write.csv(items, file.path(given[1], "items.csv"), row.names = FALSE)
replicate <- function(b) {
  rows <- sample(nrow(items), replace = TRUE)
  c(rows, suppressMessages(EBICglasso(cor(items[rows, ]), nrow(items))))
}
set.seed(0)
invisible(replicate(0))
took <- system.time(found <- sapply(seq_len(as.integer(given[2])), replicate))
write.csv(t(found), file.path(given[1], "found.csv"), row.names = FALSE)
cat(took[["user.self"]] + took[["sys.self"]], as.character(packageVersion("qgraph")))
"""


def against_qgraph():
    single = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    learner = bnvar.learners.GraphicalLasso(penalty="ebic")
    with on_one_core(), TemporaryDirectory() as folder:
        (script := Path(folder, "run.R")).write_text(_SCRIPT)
        command = [rscript(), script, folder, str(REPLICATES)]
        took, version = subprocess.check_output(command, text=True, env=single).split()
        items, found = pd.read_csv(Path(folder, "items.csv")), pd.read_csv(Path(folder, "found.csv"))
        data = bnvar.Dataset(items, continuous=list(items))
        bnvar.bootstrap(data, learner, replicates=2, progress=False).edges()
        began = time.process_time()
        bnvar.bootstrap(data, learner, replicates=400, seed=0, workers=1, progress=False).edges()
        ours, theirs = (time.process_time() - began) / 400, float(took) / REPLICATES

    differing = []
    for drawn in found.to_numpy():
        rows, weights = drawn[: len(items)].astype(int) - 1, drawn[len(items) :].reshape(25, 25)
        graph = bnvar.learn(bnvar.Dataset(items.iloc[rows], continuous=list(items)), learner)
        joined = np.array([[graph.has_edge(u, v) for v in items] for u in items])
        differing.append((joined != (weights != 0)).sum() // 2)
    header("EBIC lasso", "bnvar, ms", f"qgraph {version}, ms", "Ratio", "Resamples with the same edges")
    same = f"{differing.count(0)} of {REPLICATES}"
    row(f"bfi {len(items):,} × 25", 1e3 * ours, 1e3 * theirs, theirs / ours, same)
