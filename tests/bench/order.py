"""The search over orders: beside FLOP, bnlearn and hill climbing, and on wide tables."""

import statistics
from importlib import metadata

import numpy as np
from threadpoolctl import threadpool_limits

import bnvar
from bnvar.learners import OrderSearch
from tests.bench import bnlearn
from tests.bench.growth import measure, wide_table
from tests.bench.learners import COLUMNS, taking_turns
from tests.bench.timing import header, in_a_new_process, on_one_core, row, seconds
from tests.simulations.truths import drawn, linear, skeleton

# A network, by its name or as (nodes, mean degree), and how many tables of 1,000 rows are drawn from it.
GAUSSIAN = [
    *[(name, 5) for name in ("ecoli70", "magic-niab", "magic-irri", (40, 4), (40, 8))],
    *[(size, 3) for size in ((100, 4), (100, 6), (200, 4))],
    ((200, 8), 1),
]
REFERENCE = [
    *[(name, 1000) for name in ("child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts")],
    *[(name, 5000) for name in ("alarm", "hailfinder")],
    *[(name, 1000) for name in ("ecoli70", "magic-niab", "magic-irri", "arth150")],
    ("mixed alarm", 1000),
]


def wrong_edges(data, learner, truth):
    return len(skeleton(bnvar.learn(data, learner)) ^ skeleton(truth))


def beside_flop(table, truth):
    """Milliseconds for each, FLOP's as a multiple of ours, and the wrong edges of each."""
    from flopsearch import flop

    data, cells, learner = bnvar.Dataset(table), table.to_numpy(), OrderSearch(penalty=2, restarts=5)
    wrong, marks = wrong_edges(data, learner, truth), []
    repeats = 3 if table.shape[1] < 100 else 1
    ours = seconds(lambda: bnvar.learn(data, learner), repeats)
    theirs = seconds(lambda: marks.append(flop(cells, 2.0, restarts=5)), repeats)
    found = {frozenset(table.columns[ends]) for ends in np.argwhere(marks[0])}
    return 1e3 * ours, 1e3 * theirs, theirs / ours, wrong, len(found ^ skeleton(truth))


def against_flop():
    title = f"Beside FLOP {metadata.version('flopsearch')}"
    header(title, "Tables", "bnvar, ms", "FLOP, ms", "Ratio", "Wrong edges, bnvar", "Wrong edges, FLOP")
    lines = []
    for network, tables in GAUSSIAN:
        if isinstance(network, str):
            title, cases = network, [drawn(network, 1000, seed) for seed in range(tables)]
        else:
            title = "{} nodes, degree {}".format(*network)
            cases = [linear(network[0], 1000, seed, degree=network[1]) for seed in range(tables)]
        turns = np.array([beside_flop(*case) for case in cases])
        lines.append([*np.median(turns[:, :3], axis=0), *turns[:, 3:].mean(axis=0)])
        row(title, tables, *lines[-1])
    _, _, ratios, *wrong = np.transpose(lines)
    row("Geometric mean, and sums", "", "", "", statistics.geometric_mean(ratios), *map(sum, wrong))


def against_hill_climbing():
    header("Mean of 5 tables", "True edges", "Wrong edges, `order`", "Wrong edges, `hc`", "Share")
    lines = []
    for name, rows in REFERENCE:
        cases = [(bnvar.Dataset(table), truth) for table, truth in (drawn(name, rows, s) for s in range(5))]
        own, hc = (np.mean([wrong_edges(data, it, truth) for data, truth in cases]) for it in ("order", "hc"))
        lines.append([len(cases[0][1].edges), own, hc])
        row(f"{name} {rows:,}", *lines[-1], own / hc)
    true, own, hc = np.sum(lines, axis=0)
    row("All", true, own, hc, own / hc)


def against_bnlearn():
    table, truth = bnvar.examples.sample("alarm", rows=5000, seed=0), bnvar.examples.network("alarm")
    header(f"`order`, beside `hc` of {bnlearn.version()}", *COLUMNS)
    with bnlearn.holding(table) as peer:
        turns = taking_turns(bnvar.Dataset(table), truth, "order", lambda _, many: peer("hc", many))
    row("alarm 5,000", *turns)


def measure_wide(columns, learner, replicates):
    data = bnvar.Dataset(wide_table(columns))
    bnvar.learn(wide_table(5), learner)  # loads the kernels
    measure(lambda: bnvar.bootstrap(data, learner, replicates=replicates, seed=0, progress=False))


def wide():
    header(
        "Gaussian columns, of 1,000 rows", "Learner", "Replicates", "Seconds, all cores", "Peak memory, GB"
    )
    for columns, replicates in [(100, 200), (500, 20), (1000, 2)]:
        for learner in ("order", "hc") if columns < 1000 else ("order",):  # hc overfits there for minutes
            code = f"from tests.bench.order import *; measure_wide({columns}, {learner!r}, {replicates})"
            row(columns, learner, replicates, *in_a_new_process(code))


def order():
    with on_one_core(), threadpool_limits(1):
        for part in (against_flop, against_bnlearn, against_hill_climbing):
            part()
            print()
    wide()
