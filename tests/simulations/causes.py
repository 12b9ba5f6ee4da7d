"""Marks and effects against the truth, for docs/evidence/simulations.md. Name sections to run those."""

import sys
import warnings
from collections import Counter

import numpy as np

import bnvar
from tests.bench.timing import header, row
from tests.simulations.hidden import random_truth, tally, without_causes

SEEDS, PAIRS = 10, 12  # the settings were chosen on seeds from 100
CASES = {  # hidden causes, the children of each, and rows
    "continuous": [(0, 0, 1000), (6, 2, 1000), (3, 4, 1000), (6, 2, 5000)],
    "discrete": [(0, 0, 2000), (6, 2, 2000), (3, 4, 2000), (6, 2, 10_000)],
}
NETWORKS = [
    ("alarm", 5000),
    ("insurance", 5000),
    ("hailfinder", 5000),
    ("ecoli70", 1000),
    ("magic-niab", 1000),
]
_COLUMNS = (
    "Edges",
    "Separable",
    "Arrowheads for each",
    "Wrong",
    "Stated",
    "Causes for each",
    "Wrong",
    "Stated",
    "`<->`",
)


def assessed(truth, rows, seed, **options):
    return bnvar.assess(truth.table(rows, seed), seed=seed, progress=False, **options)


def counted(truth, rows, seed, **options):
    result = assessed(truth, rows, seed, **options)
    counts = tally(result, truth)
    errors = result.mark_errors().dropna(subset="support")
    for claim, key in (("arrowhead", "heads"), ("cause" if result.hidden_causes else "arrowhead", "causes")):
        counts["stated", key] = counts[key] * np.nan_to_num(errors.rate.get(claim, 0))
    return counts


def show(name, c):
    def claim(key):
        made = max(c[key], 1)
        return (
            f"{c[key] / c['edges']:.2f}",
            f"{c['false ' + key] / made:.3f}",
            f"{c['stated', key] / made:.3f}",
        )

    row(
        name,
        f"{c['edges']:,}",
        f"{c['false edges'] / c['edges']:.3f}",
        *claim("heads"),
        *claim("causes"),
        c["both"],
    )


def _random(kind, **options):
    for hidden, children, rows in CASES[kind]:
        runs = (
            counted(random_truth(kind, hidden, children, seed), rows, seed, **options)
            for seed in range(SEEDS)
        )
        yield f"{hidden} × {children}, {rows:,} rows", sum(runs, Counter())


def marks():
    header("Tables", *_COLUMNS)
    for kind in CASES:
        cases = dict(_random(kind))
        for name, counts in cases.items():
            show(f"{kind.capitalize()}, {name}", counts)
        show(f"**All {kind}**", sum(cases.values(), Counter()))
        show(
            "The same, with `hidden_causes=False`",
            sum(dict(_random(kind, hidden_causes=False)).values(), Counter()),
        )
    for name, rows in [*NETWORKS, ("mixed alarm", 2000)]:
        runs = (counted(without_causes(name, 4, seed), rows, seed) for seed in range(3))
        show(f"{name} less 4 nodes, {rows:,} rows", sum(runs, Counter()))


def effects():
    """Of pairs of which the first is a true cause of the second, and of pairs drawn from all."""
    header("Tables", "Pairs", "Asked", "Identified", "Covered", "Median width", "Range covers the others")
    for kind, cases in CASES.items():
        for hidden_causes, some in ((True, cases), (False, cases[:1])):
            found = {"causal": [], "any": []}
            for hidden, children, rows in some:
                for seed in range(SEEDS * (1 if hidden_causes else 2)):
                    truth, random = random_truth(kind, hidden, children, seed), np.random.default_rng(seed)
                    result, causes = (
                        assessed(truth, rows, seed, hidden_causes=hidden_causes),
                        sorted(truth.causes()),
                    )
                    asked = [("causal", causes[i]) for i in random.permutation(len(causes))[:PAIRS]]
                    asked += [
                        ("any", random.choice(truth.seen, 2, replace=False).tolist())
                        for _ in range(PAIRS // 4)
                    ]
                    for sort, pair in asked:
                        effect = result.effect(*pair, resamples=200, progress=False)
                        true = truth.effect(*pair) if tuple(pair) in causes else 0
                        found[sort].append(
                            (
                                effect.identified,
                                effect.lower <= true <= effect.upper,
                                effect.upper - effect.lower,
                            )
                        )
            for sort, listed in found.items():
                identified, covered, width = np.transpose(listed)
                name, sure = (
                    kind.capitalize() + ("" if hidden_causes else ", `hidden_causes=False`"),
                    identified > 0,
                )
                figures = covered[sure].mean(), np.median(width[sure]), covered[~sure].mean()
                row(name, sort, len(listed), int(sure.sum()), *(f"{figure:.2f}" for figure in figures))


SECTIONS = {f.__name__: f for f in (marks, effects)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n## {section}\n", flush=True)
        SECTIONS[section]()
