"""Frequencies, surveys, counts and the other kinds of table in docs/evidence/simulations.md."""

import subprocess
import sys
import time
import warnings
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import bnvar
from tests.bench.bnlearn import rscript
from tests.bench.timing import header, row
from tests.data import kinds
from tests.data.studies import blanked, chain, five_point, named, neighbours
from tests.simulations.studies import NETWORKS
from tests.simulations.truths import drawn, linear, skeleton

SEEDS = range(100, 105)
_EXAMPLES = """
for (package in intersect(c("datasets", "MASS", "survival", "boot", "psych"), .packages(TRUE)))
  for (name in sub(" .*", "", data(package = package)$results[, "Item"])) try({
    data(list = name, package = package)
    x <- get(name)
    x <- if (is.table(x)) as.data.frame(x) else if (is.list(x) && !is.null(x$cov)) x$cov else x
    if (is.data.frame(x) || is.matrix(x)) write.csv(x, file.path(commandArgs(TRUE), paste0(name, ".csv")))
  })
"""
_REFUSALS = {
    "Frequencies": "frequencies=",
    "Weights": "weights=",
    "Counts": "counts=",
    "Matrix": "from_correlation",
}


def _items(seed, cases):
    return kinds.tallied(five_point(chain(cases, 5, seed=seed))), neighbours(5)


def _survey_of(change, seed):
    table, truth = kinds.survey("linear", 1000, seed)
    return change(table.drop(columns="weight")).assign(weight=table.weight), truth


def _households(seed, homes=250, size=4):
    def errors(random, rows):
        return random.normal(size=rows // size).repeat(size) + random.normal(size=rows)

    table, truth = linear(15, homes * size, seed, degree=2, errors=errors)
    weights = np.random.default_rng(seed).lognormal(0, 0.7, homes).repeat(size)
    return table.assign(weight=weights, home=np.arange(homes).repeat(size)), skeleton(truth)


FREQUENCIES, WEIGHTS, COUNTS, TIME = (
    {"frequencies": "Freq"},
    {"weights": "weight"},
    {"counts": True},
    {"time": "at"},
)
KINDS = {
    "Frequencies: 3,000 cases": (partial(kinds.census, "child", 3000), FREQUENCIES),
    "Frequencies: 2 million cases": (partial(kinds.census, "insurance", 2_000_000), FREQUENCIES),
    "Frequencies: five-point items, 200,000 cases": (partial(_items, cases=200_000), FREQUENCIES),
    "Weights: continuous": (partial(kinds.survey, "linear", 1000), WEIGHTS),
    "Weights: extreme people seldom asked": (partial(kinds.survey, "linear", 1000, tails=True), WEIGHTS),
    "Weights: discrete": (partial(kinds.survey, "child", 2000), WEIGHTS),
    "Weights: mixed": (partial(kinds.survey, "mixed child", 1000), WEIGHTS),
    "Weights: five-point items": (partial(_survey_of, five_point), WEIGHTS),
    "Weights: 10% missing": (partial(_survey_of, partial(blanked, share=0.1)), WEIGHTS),
    "Weights: households": (_households, WEIGHTS | {"cluster": "home"}),
    "Counts: depths a hundredfold apart": (kinds.reads, COUNTS),
    "Counts: half are 0, with covariates": (
        partial(kinds.reads, depths=(2, 4), spread=2.5, covariates=True),
        COUNTS,
    ),
    "Counts: a fifth dropped out": (partial(kinds.reads, dropout=0.2), COUNTS),
    "Counts: 12 taxa, 1,000 samples": (partial(kinds.reads, rows=1000, taxa=12), COUNTS),
    "Series: windows, a fifth skipped": (kinds.interrupted, TIME),
    "Series: the same, with two lags": (kinds.interrupted, TIME | {"lags": 2}),
    "Cycles: hours, daily and weekly": (partial(kinds.cyclic, step="h", rows=1500, periods=[24, 168]), TIME),
    "Cycles: days, weekly and yearly": (partial(kinds.cyclic, step="D", rows=800, periods=[7, 365.25]), TIME),
    "Cycles: months, yearly": (partial(kinds.cyclic, step="MS", rows=300, periods=[12]), TIME),
    "Cycles: numbered hours": (partial(kinds.cyclic, step=None, rows=600, periods=[24]), TIME),
    "Limits: a fifth censored": (partial(kinds.laboratory, share=0.2), {}),
    "Limits: 60% censored": (partial(kinds.laboratory, share=0.6), {}),
    "Limits: 40% of 3,000 rows": (partial(kinds.laboratory, share=0.4, rows=3000), {}),
    "Dummies": (kinds.dummied, {}),
    "Dummies, less the first level": (partial(kinds.dummied, drop_first=True), {}),
    "Time to an event, 60% censored": (kinds.followed_up, {}),
    "Matrix: 300 cases": (partial(kinds.published, rows=300), {"rows": 300}),
    "Matrix: 50,000 cases": (partial(kinds.published, rows=50_000), {"rows": 50_000}),
}


def _timed(table, options, seed):
    began = time.process_time()
    data = (bnvar.Dataset.from_correlation if "rows" in options else bnvar.Dataset)(table, **options)
    return data, bnvar.assess(data, seed=seed, workers=1, progress=False), time.process_time() - began


def assessed(only=""):
    """The plain table has as many rows of the same nodes. A frequency table's has at least 20."""
    header("Table", "Edges", "Trusted and true", "Trusted and false", "FDP", "Time to a plain table's")
    for name, (make, options) in KINDS.items():
        if only not in name:
            continue
        counts, ratios = Counter(), []
        for seed in SEEDS:
            table, truth = make(seed=seed)
            data, result, seconds = _timed(table, options, seed)
            found = skeleton(result.graph())
            counts.update(edges=len(truth), true=len(found & truth), false=len(found - truth))
            rows = max(len(table), 20) if "frequencies" in options else len(data)
            plain = data.frame.sample(rows, random_state=0)
            plain = plain.ffill().bfill() if "time" in options else plain
            ratios.append(seconds / _timed(plain, {"independent": True, "missing_codes": []}, seed)[2])
        share = counts["false"] / max(counts["true"] + counts["false"], 1)
        row(
            name, counts["edges"], counts["true"], counts["false"], f"{share:.3f}", f"{np.median(ratios):.1f}"
        )


def _outcomes(table, **options):
    """The rules that acted or refused."""
    try:
        data = bnvar.Dataset(table, **options)
    except bnvar.DataError as refusal:
        return {name for name, words in _REFUSALS.items() if words in str(refusal)}
    found = data._preparation.recognised
    done = {"Dummies": found.dummies, "Limits": found.censored, "Cycles": found.cycles}
    return {name for name, own in (done | {"Survival": data._preparation.options.survival}).items() if own}


def _bodies(rows, seed):
    """Adults in kilograms, newborns in grams, or growing animals beside their length."""
    x = chain(rows, 5, 0.8, seed)
    weight = [(75 * np.exp(0.2 * x.v1)).round(1), (3400 + 500 * x.v1).round(-1), np.exp(4 + 0.8 * x.v1)][
        seed % 3
    ]
    return (
        x.drop(columns="v1").assign(weight=weight).rename(columns={"v0": "length"} if seed % 3 == 2 else {})
    )


def _factorial(rows, seed):
    settings = pd.MultiIndex.from_product([["low", "high"]] * int(np.log2(rows))).to_frame(index=False)
    return settings.assign(outcome=np.random.default_rng(seed).normal(70, 15, len(settings)).round())


def _wandering(rows, seed):
    x = np.random.default_rng(seed).normal(size=(rows, 6))
    for t in range(1, rows):
        x[t] += [0.3, 0.6, 0.9, 0.97, 1, -0.5] * x[t - 1]
    return named(x).assign(at=pd.date_range("2020", periods=rows, freq=["h", "D", "W", "MS"][seed % 4]))


def alarms():
    random, sizes = np.random.default_rng(0), (50, 200, 1000)
    references = [drawn(name, rows, 0)[0] for name in NETWORKS for rows in sizes]

    def each(make):
        return [make(rows, seed) for rows in sizes for seed in range(14)]

    tables = {
        "Reference networks": references,
        "The same, with levels as numbers": [
            one.apply(lambda x: x.cat.codes if x.dtype == "category" else x) for one in references
        ],
        "Square tables of normal columns": each(lambda rows, seed: linear(rows // 10, rows // 10, seed)[0]),
        "Body weights": each(_bodies),
        "Experiments with one run of each setting": each(_factorial),
        "Related counts of one depth": each(
            lambda rows, seed: named(random.poisson(np.exp(3 + linear(12, rows, seed)[0])))
        ),
        "Chains of 8 to 34 counts": each(
            lambda rows, seed: named(random.poisson(np.exp(3 + chain(rows, 8 + 2 * seed, seed=seed))))
        ),
        "Rare symptoms, as 0 and 1": each(
            lambda rows, seed: 1 * (linear(12, rows, seed)[0] > 1.3).add_prefix("has_")
        ),
        "Series without a cycle": each(_wandering),
        "Frequencies": each(lambda rows, seed: kinds.tallied(five_point(chain(10 * rows, 3, seed=seed)))),
        "Surveys": each(lambda rows, seed: kinds.survey("linear", rows, seed)[0]),
        "Counts of unequal depth": each(lambda rows, seed: kinds.reads(seed, rows)[0]),
        "Series with a daily cycle": each(lambda rows, seed: kinds.cyclic(seed, "h", 2 * rows, [24])[0]),
    }
    rules = [*_REFUSALS, "Dummies", "Limits", "Survival", "Cycles"]
    header("Tables", "How many", *rules)
    for name, some in tables.items():
        found = [_outcomes(table, **TIME if "at" in table else {}) for table in some]
        row(name, len(found), *(sum(rule in one for one in found) for rule in rules))


def real():
    """The rules that fire on the example tables of some R packages, as R writes them."""
    found = defaultdict(list)
    with TemporaryDirectory() as folder:
        subprocess.run([rscript(), "-e", _EXAMPLES, folder], check=True, capture_output=True)
        paths = sorted(Path(folder).iterdir())
        for path in paths:
            for rule in _outcomes(path):
                found[rule].append(path.stem)
    header("Rule", f"Of {len(paths)} tables")
    for rule, names in found.items():
        row(rule, ", ".join(names))


def _censored(seed):
    table = np.exp(chain(400, 3, 0.6, seed)).round(3)
    return bnvar.Dataset(table.astype(object).mask(table < 1.2, "<1.2"))


def _surveyed(seed):
    return kinds.surveyed(chain(4000, 3, 0.6, seed), 600, seed)


def intervals(tables=200):
    """The edge v0 – v1 has the correlation 0.6 in the population, and groups are drawn by lot."""
    header("Table", "Coverage of a weight", "Groups found to differ")
    makers = {"Weights": lambda seed: bnvar.Dataset(_surveyed(seed), **WEIGHTS), "Limits": _censored}
    for name, make in makers.items():
        covered = differed = 0
        for seed in range(tables):
            data = make(seed)
            run = bnvar.bootstrap(
                data, bnvar.learners.Correlation(required=[("v0", "v1")]), replicates=2, seed=seed
            )
            edge = run.weights(progress=False).query("source == 'v0' and target == 'v1'").iloc[0]
            covered += edge.lower <= 0.6 <= edge.upper
            if name == "Weights":
                table = _surveyed(seed).assign(by=lambda t: np.arange(len(t)) % 3 == 0)
                table = table.assign(weight=table.weight * (1 + 9 * table.by))
                found = bnvar.compare_groups(
                    bnvar.Dataset(table, **WEIGHTS), "by", permutations=99, seed=seed
                )
                differed += found.pvalue <= 0.05
        row(name, covered / tables, differed / tables if name == "Weights" else "")


def main():
    warnings.simplefilter("ignore", bnvar.DataWarning)
    sections = {section.__name__: section for section in (alarms, real, intervals, assessed)}
    for name in sys.argv[1:] or sections:
        sections.get(name, partial(assessed, name))()
        print()


if __name__ == "__main__":
    main()
