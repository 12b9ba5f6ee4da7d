"""Seeded answers never change. `released.json` was written by release 0.1.0: never write it again."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bnvar
from bnvar.learners import PC, ChowLiu, HillClimb

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
LEARNERS = [
    *["hc", "tabu", "pc", "gs", "iamb", "inter-iamb", "mmpc", "mmhc"],
    *["chow-liu", "glasso", "correlation", "partial-correlation"],
    HillClimb(restarts=2),
    HillClimb(max_parents=1, tiers=[["v2", "v1"], ["v0", "v3"]], required=[("v2", "v0")]),
    PC(forbidden=[("v0", "v1")], max_parents=2),
    ChowLiu(required=[("v0", "v3")]),
    *(HillClimb(score=score) for score in ["aic", "bdeu", "k2", "bds", "bge"]),
    *(PC(test=test) for test in ["x2", "g2-adf", "x2-adf", "fisher-z"]),
]


def table_of(kind):
    x = np.random.default_rng(1).normal(size=(400, 9))
    for j in range(1, 9):
        x[:, j] += 0.6 * x[:, j - 1] + (0.4 * x[:, j - 3] if j > 2 else 0)
    table = pd.DataFrame(x).add_prefix("v")
    cut, levels = {"continuous": (0, 0), "discrete": (9, 3), "many": (4, 18), "mixed": (4, 2)}[kind]
    for name in table.columns[:cut]:
        table[name] = "s" + pd.qcut(table[name], levels, labels=False).astype(str)
    return table.iloc[:, :4] if kind == "many" else table


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["continuous", "discrete", "many", "mixed"])
def test_every_learner_gives_the_released_graphs(kind):
    data, found = bnvar.Dataset(table_of(kind)), {}
    for learner in LEARNERS:
        for resampling in ["nonparametric", "subsample", "parametric"]:
            if (key := f"{kind} {learner} {resampling}") in RELEASED:
                e = bnvar.bootstrap(data, learner, replicates=12, seed=3, resampling=resampling, workers=1)
                answers = [sorted(e.graph(b).edges) for b in range(12)]
                answers += [e.edges().direction.round(9).tolist(), sorted(bnvar.learn(data, learner).edges)]
                found[key] = hashlib.sha256(repr(answers).encode()).hexdigest()[:12]
    assert found == {key: digest for key, digest in RELEASED.items() if key.startswith(kind)}
