"""A whole assessment, counted in replicates of bnlearn's hill climbing."""

import statistics
from functools import partial

import bnvar
from tests.bench import bnlearn
from tests.bench.timing import header, on_one_core, row, seconds
from tests.simulations import shapes


def assessing():
    table = bnvar.examples.sample("alarm", rows=5000, seed=0)

    def assess(workers):
        return seconds(lambda: bnvar.assess(table, seed=0, workers=workers, progress=False), repeats=1)

    assess(1)  # compiles
    with on_one_core(), bnlearn.holding(table) as theirs:
        turns = [(assess(1), theirs("hc", 5)[0] / 5) for _ in range(3)]
    header("`assess` on alarm 5,000", "Seconds", "In replicates of bnlearn's hill climbing")
    row(
        "One thread", statistics.median(ours for ours, _ in turns), statistics.median(a / b for a, b in turns)
    )
    both = statistics.median(assess(None) for _ in range(3))
    row("All cores", both, both / statistics.median(one for _, one in turns))


def curves():
    """The price of following curves, on 1,000 rows of 25 nodes unless the name says otherwise."""
    header("`assess`, all cores", "Seconds", "To `curves=False`")
    for name in ("Straight", "Valley", "Saturating", "The mixture, 5,000 rows", "The mixture, 15% missing"):
        table = shapes.CURVES[name](0)[0]
        runs = (partial(bnvar.assess, table, curves=one, seed=0, progress=False) for one in (None, False))
        usual, straight = (seconds(run, repeats=3) for run in runs)
        row(name, usual, usual / straight)
