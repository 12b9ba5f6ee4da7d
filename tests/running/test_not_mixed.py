"""A run goes on only with the learner and the draws that began it, and its work outlives its checkpoint."""

import functools
import shutil
import subprocess
import sys
import warnings

import networkx as nx
import numba
import pytest

import bnvar
from bnvar import _writing
from bnvar._files.archive import RESULT
from tests.files.test_files import rewritten
from tests.running.helping import graphs, slow_learner


def one_edge(frame, edge):
    return nx.Graph([edge])


def closing_over(edge):
    return lambda frame: nx.Graph([edge])


def calling_compiled(edge):
    helper = numba.njit(lambda: edge)  # each has an identifier of its own, and refers to all of LLVM
    return lambda frame: nx.Graph([helper()])


def with_default(edge):
    return lambda frame, edge=edge: nx.Graph([edge])


class Joining:
    def __init__(self, edge):
        self.edge, self.calls = edge, 0

    def __call__(self, frame):
        self.calls += 1
        return nx.Graph([self.edge])


MAKERS = {
    "partial": lambda edge: functools.partial(one_edge, edge=list(edge)),
    "closure": closing_over,
    "default": with_default,
    "compiled helper": calling_compiled,
    "object": Joining,
    "method": lambda edge: Joining(edge).__call__,
    "lambda": lambda edge: eval(f"lambda frame: nx.Graph([{edge}])"),
    "global": lambda edge: eval("lambda frame: nx.Graph([EDGE])", {"nx": nx, "EDGE": edge}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_functions_are_told_apart(asia, tmp_path, make):
    run = functools.partial(
        bnvar.bootstrap, asia, seed=0, workers=1, checkpoint=(path := tmp_path / "a.bnvar")
    )
    run(first := make(("tub", "lung")), replicates=2)
    run(first, replicates=3)
    assert len(bnvar.load(path).extend(1, data=asia, learner=make(("tub", "lung")), workers=1)) == 4
    with pytest.raises(bnvar.FileError, match="other options or code"):
        run(make(("tub", "xray")), replicates=5)
    with pytest.raises(ValueError, match="other code or arguments"):
        bnvar.load(path).extend(1, data=asia, learner=make(("tub", "xray")))


def test_a_list_that_may_be_a_setting_or_a_log_is_warned_of(asia, tmp_path):
    edge = ["tub", "lung"]
    bnvar.bootstrap(asia, closing_over(edge), replicates=2, checkpoint=(path := tmp_path / "a.bnvar"))
    edge[1] = "xray"
    with pytest.warns(UserWarning, match="cannot be told"):
        assert (
            "cannot be told" in bnvar.load(path).extend(1, data=asia, learner=closing_over(edge)).warnings[0]
        )


@pytest.mark.parametrize("resampling", ["nonparametric", "parametric", "subsample", "halves"])
def test_other_draws_of_numpy_are_said(asia, tmp_path, resampling):
    bnvar.bootstrap(asia, replicates=2, resampling=resampling).save(path := tmp_path / "a.bnvar")
    with warnings.catch_warnings(action="error"):
        bnvar.load(path).extend(1, data=asia.iloc[:, ::-1])
    rewritten(path, lambda m: m["ensembles"][0]["settings"].update(draws={"numpy": "1.0", "checksum": "0"}))
    with pytest.warns(UserWarning, match=r"other resamples from this seed than NumPy 1\.0"):
        assert len(bnvar.load(path).extend(1, data=asia)) == 3


@pytest.mark.parametrize("call", [bnvar.bootstrap, bnvar.compare])
def test_a_checkpoint_whose_folder_is_gone_loses_nothing(asia, tmp_path, call):
    def learner(frame):
        shutil.rmtree(folder, ignore_errors=True)
        return slow_learner(frame)

    (folder := tmp_path / "gone").mkdir()
    with pytest.raises(OSError, match="holds all that was finished") as caught:
        call(asia, learner, replicates=50, seed=0, workers=1, checkpoint=folder / "a.bnvar")
    kept = caught.value.ensemble
    assert graphs(kept) == graphs(bnvar.bootstrap(asia, slow_learner, replicates=len(kept), seed=0))


def test_the_draft_of_a_killed_run_is_removed(asia, tmp_path):
    ended = subprocess.check_output(
        [sys.executable, "-c", "import os; print(os.getpid(), end='')"], text=True
    )
    (tmp_path / _writing._drafts(path := tmp_path / "a.bnvar").replace("*", f"{ended}_0")).touch()
    bnvar.bootstrap(asia, replicates=2, checkpoint=path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_run_that_starts_leaves_the_draft_that_another_is_writing(asia, tmp_path):
    with _writing.writing(path := tmp_path / "a.bnvar", RESULT) as draft:
        bnvar.bootstrap(asia, replicates=2, checkpoint=path)
        draft.write(path.read_bytes())
    assert list(tmp_path.iterdir()) == [path] and len(bnvar.load(path)) == 2


def test_a_log_file_gets_few_updates_of_the_bar(asia, capsys):
    bnvar.bootstrap(asia, slow_learner, replicates=50, workers=1, progress=True)
    log = capsys.readouterr().err
    assert "50/50" in log and log.count("/50") <= 3


def test_halves_come_in_disjoint_pairs(asia):
    seen = []

    def learner(frame):
        seen.append(set(frame.row))
        return nx.Graph()

    table = bnvar.Dataset(asia[["smoke"]].assign(row=range(1000)), continuous=["row"])
    bnvar.bootstrap(table, learner, replicates=4, resampling="halves", workers=1)
    assert len(seen[0] | seen[1]) == len(seen[2] | seen[3]) == 2 * len(seen[0]) == 1000 and seen[0] & seen[2]
    with pytest.raises(ValueError, match="500 of the table's 1,000 rows"):
        bnvar.bootstrap(asia, resampling="halves", sample_size=501)
