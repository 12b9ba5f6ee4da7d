import concurrent.futures
import multiprocessing
import os
import signal
import threading

import networkx as nx
import pytest
from distributed import Client, LocalCluster

import bnvar
from tests.running.helping import graphs, slow_learner, wait_for


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "scheduler_port": 0}
    with LocalCluster(**options, dashboard_address="127.0.0.1:0") as cluster, Client(cluster) as connected:
        yield connected


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_any_executor_gives_the_local_result(asia, ensemble, kind):
    if kind == "threads":
        pool = concurrent.futures.ThreadPoolExecutor(2)
    else:
        pool = concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    with pool:
        assert graphs(bnvar.bootstrap(asia, seed=0, executor=pool)) == graphs(ensemble)
        with pytest.raises(bnvar.ReplicateError, match=r"replicate 0 .*KeyError"):
            bnvar.bootstrap(asia, lambda frame: frame["absent"], executor=pool)


def test_a_cluster_is_sent_the_data_only_while_a_worker_lacks_it(asia, client, monkeypatch):
    sent, scatter = [], client.scatter

    def counting(parcel, **options):
        sent.append(len(parcel))
        return scatter(parcel, **options)

    monkeypatch.setattr(client, "scatter", counting)
    options = {"sample_sizes": [200, 1000], "replicates": 60, "seed": 0}
    found, local = (bnvar.compare(asia, ["hc", "pc"], executor=e, **options) for e in (client, None))
    assert [graphs(found[key]) for key in found] == [graphs(local[key]) for key in local]
    assert 1 <= sum(size > 10_000 for size in sent) <= 2  # of four runs, on two workers


def test_scattered_data_that_is_lost_is_sent_again(asia, client, monkeypatch):
    lost, scatter = [], client.scatter

    def losing(parcel, **options):
        future = scatter(parcel, **options)
        if not lost:
            lost.extend(client.who_has([future])[future.key])
            client.restart_workers(lost)
        return future

    monkeypatch.setattr(client, "scatter", losing)
    options = {"learner": slow_learner, "replicates": 6, "seed": 5}
    found = bnvar.bootstrap(asia[:900], executor=client, **options)
    assert lost and graphs(found) == graphs(bnvar.bootstrap(asia[:900], **options))


def test_a_worker_killed_mid_run_changes_nothing(asia, client, tmp_path):
    def learner(frame):
        with (tmp_path / str(os.getpid())).open("a") as log:
            log.write(".")
        return slow_learner(frame)

    def kill():
        wait_for(lambda: any(log.stat().st_size > 8 for log in tmp_path.iterdir()))
        victim = max(tmp_path.iterdir(), key=lambda log: log.stat().st_size)
        os.kill(int(victim.name), signal.SIGKILL)

    before = set(client.run(os.getpid).values())
    threading.Thread(target=kill).start()
    found = bnvar.bootstrap(asia, learner, replicates=150, seed=0, executor=client)
    client.wait_for_workers(2)
    assert len(before & set(client.run(os.getpid).values())) == 1
    assert graphs(found) == graphs(bnvar.bootstrap(asia, slow_learner, replicates=150, seed=0))


def test_a_long_run_of_a_python_learner_is_joined_by_another_process(asia, tmp_path):
    def learner(frame):
        (tmp_path / str(os.getpid())).touch()
        return slow_learner(frame) if len(list(tmp_path.iterdir())) == 1 else nx.Graph()

    assert len(bnvar.bootstrap(asia, learner, replicates=3000, workers=2)) == 3000
    assert len(list(tmp_path.iterdir())) == 2


def test_a_learner_that_cannot_travel_says_so(asia):
    lock = threading.Lock()
    with concurrent.futures.ProcessPoolExecutor(1) as pool, pytest.raises(ValueError, match="cannot be sent"):
        bnvar.bootstrap(asia, lambda frame: lock and nx.Graph(), executor=pool)
