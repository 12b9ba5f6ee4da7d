"""What `assess` claims, against the truth, for docs/evidence/simulations.md. Name sections to run those."""

import itertools
import sys
import warnings
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

import bnvar
from bnvar._data import ranked
from bnvar._drivers.recommending import surrogate_learner
from bnvar._drivers.repeating import repeating
from bnvar._results.finishing import finish
from bnvar._results.run import Run
from bnvar._running.runner import Runner, learn_whole
from bnvar._running.settings import settings_for
from bnvar._running.source import Source
from bnvar._running.surrogate import Surrogate
from tests.bench.timing import header, row
from tests.data.studies import five_point
from tests.simulations import shapes
from tests.simulations.truths import drawn, reference, skeleton, with_categories

SEEDS = 3
_CHOSEN_ON = {
    "sachs": [300], "water": [2000], "hailfinder": [1000], "hepar2": [1000], "win95pts": [1000],
    "magic-niab": [600], "magic-irri": [300], "arth150": [200], "mixed insurance": [1000],
}  # fmt: skip
_OTHERS = {
    "child": [1000], "insurance": [2000], "alarm": [1000, 5000], "andes": [1000], "ecoli70": [100, 300, 3000],
    "mixed child": [500], "mixed alarm": [1000], "mixed win95pts": [1000],
}  # fmt: skip
CHOSEN_ON, OTHERS = ([(name, n) for name in cases for n in cases[name]] for cases in (_CHOSEN_ON, _OTHERS))
_SLOW = ("arth150", "mixed insurance", "win95pts", "water", "andes", "mixed win95pts")  # for `spread`
RATES = (0.01, 0.05, 0.1, 0.2)


def outcome(result, truth):
    """Counts of what one assessment got right and wrong."""
    found, true = skeleton(result.graph()), skeleton(truth)
    counts, edges = Counter(true=len(found & true), false=len(found - true)), result.edges()
    edges["false"] = [frozenset(pair) not in true for pair in zip(edges.source, edges.target, strict=True)]
    for rate in RATES:
        if len(kept := edges[edges.q <= rate]):
            counts.update({(rate, "share"): kept.false.mean(), (rate, "q"): kept.q.max()})
            counts[rate, "true"] = (~kept.false).sum()
    counts["curves"] = getattr(result.ensemble.settings.learner, "score", "") == "additive"
    counts["estimated"] = result.false_share(result.threshold) if found else 0
    counts["share"] = counts["false"] / max(len(found), 1)
    sets = [set(map(frozenset, edges)) for edges in result.alternatives().edges]
    counts.update(sets=len(sets), empty=sum(not edges & true for edges in sets))
    return counts


def networks():
    for chosen in (OTHERS, CHOSEN_ON):
        _networks(None, chosen)


def _networks(learner, chosen):
    header(
        "Network",
        "Rows",
        "Trusted",
        "FDP",
        "Estimated",
        "True, to the usual rule's",
        "Sets of stand-ins",
        "Without a true edge",
        "Curves",
    )

    def show(name, rows, c, tables):
        trusted, share = (c["true"] + c["false"]) / tables, c["share"] / tables
        row(
            name,
            rows,
            f"{trusted:.0f}",
            f"{share:.3f}",
            f"{c['estimated'] / tables:.3f}",
            f"{c['true'] / c['usual']:.2f}",
            *(c[key] for key in ("sets", "empty", "curves")),
        )

    total = Counter()
    for name, rows in chosen:
        counts = Counter()
        for seed in range(SEEDS):
            table, truth = drawn(name, rows, seed)
            counts.update(outcome(bnvar.assess(table, learner=learner, seed=seed, progress=False), truth))
            usual = bnvar.bootstrap(table, "hc", seed=seed, progress=False).consensus(0.85)
            counts["usual"] += len(skeleton(usual) & skeleton(truth))
        show(name, rows, counts, SEEDS)
        total.update(counts)
    show("All", "", total, tables := SEEDS * len(chosen))
    header("Rate asked", "FDP", "Estimated", "True edges")
    for rate in RATES:
        row(str(rate), *(f"{total[rate, key] / tables:.3f}" for key in ("share", "q")), total[rate, "true"])


def other_learners():
    for learner in ("hc", "pc"):
        print(f"\n{learner}\n")
        _networks(
            learner,
            [("child", 1000), ("insurance", 2000), ("alarm", 1000), ("ecoli70", 300), ("magic-niab", 600)],
        )


def _tallied(cases):
    header("Table", "FDP", "Estimated", "True edges found", "Curves taken", "`curves=False`: FDP", "Found")
    for name, make in cases.items():
        usual, straight, edges = Counter(), Counter(), 0
        for seed in range(SEEDS):
            table, truth = make(seed)
            for counts, curves in ((usual, None), (straight, False)):
                counts.update(
                    outcome(result := bnvar.assess(table, curves=curves, seed=seed, progress=False), truth)
                )
            edges += len(truth.subgraph(result.ensemble.nodes).edges)
        shares = (f"{usual[key] / SEEDS:.3f}" for key in ("share", "estimated"))
        found = [f"{counts['true'] / edges:.0%}" for counts in (usual, straight)]
        row(
            name,
            *shares,
            found[0],
            f"{usual['curves']} of {SEEDS}",
            f"{straight['share'] / SEEDS:.3f}",
            found[1],
        )


def curves():
    _tallied(shapes.CURVES)


def departures():
    _tallied(shapes.DEPARTURES)


def _as_items(made, seed):
    """Five answers for each measurement, of which 2% are missing."""
    table, truth = made
    items = five_point(table.select_dtypes("number"), cuts=(-1.2, -0.4, 0.4, 1.2))
    return table.assign(**items.mask(np.random.default_rng(seed).random(items.shape) < 0.02)), truth


def few_categories(seeds=5):
    """On networks that the allowance for such tables was not chosen on."""
    header("Table", "Rows", "Trusted and true", "FDP", "Estimated")
    cases = {
        **{
            (f"ecoli70, {share:.0%} categories", rows): partial(with_categories, "ecoli70", rows, share=share)
            for rows, share in [(100, 0.04), (300, 0.04), (300, 0.2), (3000, 0.1)]
        },
        ("ecoli70 as items, 4% categories", 500): lambda seed: _as_items(
            with_categories("ecoli70", 500, seed, 0.04), seed
        ),
        **{
            (f"mostly Gaussian {name}", rows): partial(drawn, f"mostly Gaussian {name}", rows)
            for name, rows in [("child", 500), ("insurance", 1000), ("alarm", 300), ("hepar2", 500)]
        },
    }
    for title, make in cases.items():
        counts = Counter()
        for seed in range(seeds):
            table, truth = make(seed)
            counts.update(outcome(bnvar.assess(table, seed=seed, progress=False), truth))
        row(
            *title,
            f"{counts['true'] / seeds:.1f}",
            *(f"{counts[key] / seeds:.3f}" for key in ("share", "estimated")),
        )


def noise(tables=60):
    header("Noise", "Tables", "Called structure at 5%", "With a trusted edge", "With stand-ins", "Warned")
    for kind, discrete in [("continuous", 0), ("mixed", 7), ("discrete", 15)]:
        counts = Counter()
        for seed in range(tables):
            table = pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 15))).add_prefix("v")
            result = bnvar.assess(table.assign(**table.iloc[:, :discrete] > 0), seed=seed, progress=False)
            said = (
                result.noise.pvalue <= 0.05,
                result.edges().trusted.any(),
                len(result.alternatives()) > 0,
                bool(result.warnings),
            )
            counts.update(dict(enumerate(map(int, said))))
        row(kind, tables, *(counts[i] for i in range(4)))


def _truly(name, rows, learner):
    """The mean distance between the networks of two fresh tables, and the share of edges found again."""
    source = Source(None, reference(name))
    run = Run(source, settings_for(source, learner, rows, "parametric", 0))
    finish(run.steps(100, Runner()), False)
    found = bnvar.Ensemble(run.contents()).variability()
    distance = found.mean_hamming * 100 / 99
    return distance, 1 - distance / (2 * found.mean_edges)


def spread(seeds=10):
    header(
        "Network",
        "Rows",
        "Learner",
        "True distance",
        "`mean_hamming`, to it",
        "`at_half`, to its truth",
        "The bootstrap's, to it",
        "Found again: said",
        "True",
        "In `found_again_range`",
        "`rows_needed`",
        "Found again there",
    )
    chosen = [case for case in CHOSEN_ON + OTHERS if case[0] not in _SLOW]
    chosen += [("four factors", 300), ("four factors", 2000)]
    for (name, rows), learner in itertools.product(
        chosen, [bnvar.learners.HillClimb(), bnvar.learners.OrderSearch(restarts=1)]
    ):
        tables = [drawn(name, rows, seed)[0] for seed in range(seeds)]
        foreseen = [_replication(table, learner) for table in tables]
        (full, again), (half, _) = (_truly(name, size, learner) for size in (rows, rows // 2))
        usual = (
            bnvar.bootstrap(tables[0], learner, replicates=40, seed=0, progress=False)
            .variability()
            .mean_hamming
        )
        ratios = [
            np.mean([one.mean_hamming for one in foreseen]) / full,
            np.mean([one.at_half for one in foreseen]) / half,
            usual / full,
        ]
        said, needed = np.mean([one.curve.found_again.iloc[-1] for one in foreseen]), foreseen[0].rows_needed
        there = "–" if needed is None else f"{_truly(name, needed, learner)[1]:.0%}"
        row(
            name,
            rows,
            learner.name,
            f"{full:.1f}",
            *(f"{r:.2f}" for r in ratios),
            f"{said:.0%}",
            f"{again:.0%}",
            sum(one.found_again_range[0] <= again <= one.found_again_range[1] for one in foreseen),
            needed or "–",
            there,
        )


def ranges(seeds=10):
    """On networks that the width of the range was not chosen on."""
    header("Network", "Rows", "Found again", f"Of {seeds} tables, in `found_again_range`")
    learner = bnvar.learners.OrderSearch(restarts=1)
    for name, rows in (case for case in CHOSEN_ON + OTHERS if case[0] in _SLOW):
        again = _truly(name, rows, learner)[1]
        ends = [_replication(drawn(name, rows, seed)[0], learner).found_again_range for seed in range(seeds)]
        row(name, rows, f"{again:.0%}", sum(low <= again <= high for low, high in ends))


def _replication(frame, learner):
    """As `assess` finds it, without the other simulations."""
    table = Source.of(ranked(bnvar.Dataset(frame))).table
    finder = surrogate_learner(learner, table.columns, len(table))
    surrogate = Surrogate.fit(finder._model(table.columns), table, learn_whole(finder, table))
    return finish(repeating(surrogate, learner, 0, Runner()), False)


SECTIONS = {
    f.__name__: f
    for f in (networks, few_categories, other_learners, curves, departures, noise, spread, ranges)
}


def main(names=SECTIONS):
    warnings.simplefilter("ignore")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or SECTIONS)
