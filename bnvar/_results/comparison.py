"""Several ensembles on the same pairs."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._call import Call
from bnvar._checks import choice, seed_or_drawn
from bnvar._citations import Cited
from bnvar._display import Report, count, figure, span
from bnvar._errors import listing
from bnvar._files.archive import Document, Opened, require, write
from bnvar._files.entries import checked_arcs, ensembles_in, to_entry
from bnvar._graphs import Graph
from bnvar._labels import from_json, to_json
from bnvar._results import reporting
from bnvar._results.comparison_words import cells
from bnvar._results.convergence import measure_columns
from bnvar._results.ensemble import Ensemble
from bnvar._results.methods import of_comparison
from bnvar._results.pairing import same_cases
from bnvar._results.preview import preview, quick
from bnvar._results.variability import MEASURES, MONTE_CARLO
from bnvar._stats import intervals
from bnvar._stats.moments import Moments

Key = tuple[Hashable, int | None]
_QUANTITIES = {name: words.lower() for name, (words, _) in MEASURES.items()} | {
    "frobenius": "squared Frobenius norm",
    "mean_hamming": "mean distance between two networks",
    "mean_edges": "mean number of edges",
}
_STABLE = "Lower total variance is steadier, but stable is not right: read it beside the number of edges."
_OTHER_CASES = (
    "These ensembles do not, as far as can be seen, all come from the same cases. Each row describes its own "
    "table, and random halves of one table differ too. To test groups, use bnvar.compare_groups."
)


@dataclass(frozen=True, repr=False)
class Difference(Report):
    """`first` minus `second`. `interval` is None where it has no meaning."""

    first: str
    second: str
    measure: str
    value: float
    interval: tuple[float, float] | None
    paired: bool
    seed: int

    @property
    def conclusion(self) -> str:
        quantity = _QUANTITIES[self.measure]
        if self.interval is None:
            return f"The difference in {quantity} is {figure(self.value)}, and has no interval."
        found = f"(difference {figure(self.value)}, 95% Monte Carlo interval {span(self.interval)})"
        if self.interval[0] <= 0 <= self.interval[1]:
            return f"{self.first} and {self.second} do not clearly differ in {quantity} {found}."
        if self.measure == "mean_edges":
            more = "more" if self.value > 0 else "fewer"
            return f"{self.first} finds {more} edges than {self.second} {found}."
        steadier = "steadier" if (self.value < 0) != (self.measure == "frobenius") else "less steady"
        return f"{self.first} is {steadier} than {self.second} in {quantity} {found}."

    def _report(self) -> tuple[str, None, Iterable[str]]:
        how = "paired by resample" if self.paired else "not paired"
        return self.conclusion, None, [f"The replicates are {how}. {MONTE_CARLO}"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Cited):
    """An ensemble for each learner and sample size: `c[label]`, or with several sizes `c[label, size]`.

    Get one from `compare`, `load` or `Comparison.from_ensembles`.
    """

    _ensembles: dict[Key, Ensemble]
    paired: bool = True
    _truth: Graph | None = None
    _same_rows: bool = True
    _call: Call | None = None

    @classmethod
    def from_ensembles(
        cls,
        ensembles: Mapping[Hashable, Ensemble],
        *,
        paired: bool = True,
        same_rows: bool | None = None,
        truth: Any = None,
    ) -> Comparison:
        """A comparison of finished ensembles on the same W.

        It compares learners or settings on the same rows. To compare groups of people, use `compare_groups`.

        Parameters
        ----------
        ensembles : dict
            Each ensemble under its label.
        paired : bool
            Whether they had the same resamples, as they do with one seed on the same rows.
        same_rows : bool, optional
            Whether all come from the same cases, as `difference` and `edge_differences` require. By default
            their tables tell. A loaded ensemble has none, so then as many rows, read with other options,
            count as the same.
        truth : graph or list of arcs, optional

        Returns
        -------
        Comparison
        """
        if not isinstance(ensembles, Mapping) or not ensembles:
            raise ValueError(
                f"ensembles must be a dict of at least one Ensemble by label, not {ensembles!r}."
            )
        if others := [label for label, e in ensembles.items() if not isinstance(e, Ensemble)]:
            raise ValueError(f"ensembles must hold Ensembles, but {listing(others)} is something else.")
        (name, first), *_ = ensembles.items()
        for label, e in ensembles.items():
            if paired and len(e) != len(first):
                raise ValueError(
                    f"{name!r} has {len(first):,} replicates and {label!r} has {len(e):,}, so they cannot be "
                    "paired. Use head() to make them as long, or pass paired=False."
                )
            if paired and None not in (e.seed, first.seed) and e.seed != first.seed:
                raise ValueError(
                    f"{name!r} has the seed {first.seed} and {label!r} has {e.seed}, so their resamples are "
                    "not paired. Run both with one seed, or pass paired=False."
                )
        keyed = {
            (label, e.settings.sample_size if e.settings else None): _aligned(e, label, first, name)
            for label, e in ensembles.items()
        }
        if same_rows is None:
            same_rows = all(same_cases(first._contents, e._contents) for e in ensembles.values())
        true = None if truth is None else first._contents.pairs.truth(truth)
        return cls(keyed, bool(paired), true, bool(same_rows))

    @property
    def labels(self) -> list[Hashable]:
        return list(dict.fromkeys(label for label, _ in self._ensembles))

    @property
    def sample_sizes(self) -> list[int]:
        return sorted({size for _, size in self._ensembles if size is not None})

    @property
    def truth(self) -> nx.DiGraph | None:
        return None if self._truth is None else self._truth.to_networkx(self._first.nodes)

    @property
    def methods(self) -> str:
        """Paragraphs for a paper, with each ensemble's settings and their sources."""
        return of_comparison([e._contents for e in self._ensembles.values()], self.paired)

    report = reporting.report

    @property
    def _first(self) -> Ensemble:
        return next(iter(self._ensembles.values()))

    def __len__(self) -> int:
        return len(self._ensembles)

    def __iter__(self) -> Iterator[Hashable]:
        """The keys: labels, or (label, size) where a label has several sizes."""
        return iter(self.labels if len(self.labels) == len(self) else self._ensembles)

    def __getitem__(self, key: Any) -> Ensemble:
        sizes = [size for label, size in self._ensembles if label == key]
        if len(sizes) == 1:
            return self._ensembles[key, sizes[0]]
        if sizes:
            raise _NoSuchKey(
                f"{key!r} was run at the sizes {listing(sizes)}. Name one: {(key, sizes[-1])!r}."
            )
        if key not in self._ensembles:
            raise _NoSuchKey(f"There is no ensemble {key!r}. There are {listing(self, most=12)}.")
        return self._ensembles[key]

    def table(self) -> pd.DataFrame:
        """A row for each learner and size: measures, intervals, edges, time and any distance to the truth.

        Returns
        -------
        DataFrame
        """
        return self._table.copy()

    @cached_property
    def _table(self) -> pd.DataFrame:
        rows, truth = [], self.truth
        for (label, size), e in self._ensembles.items():
            row = {"learner": label, "sample_size": size, "replicates": len(e)}
            row |= measure_columns(e._contents.moments)
            row["seconds"] = np.nan if e.seconds is None else e.seconds
            if truth is not None:
                error = e.error(truth)
                row |= {"bias": error.bias, "variance": error.variance}
                row |= {"hamming_to_truth": error.mean_hamming, "mean_shd": error.mean_shd}
            rows.append(row)
        return pd.DataFrame(rows)

    def difference(self, a: Any, b: Any, measure: str = "total", *, seed: int | None = None) -> Difference:
        """One ensemble minus another in a measure, with an interval for Monte Carlo error.

        Both must come from the same cases. `compare_groups` tests whether two groups of people differ.

        Parameters
        ----------
        a, b : label, or (label, size)
        measure : {"total", "generalized", "frobenius", "mean_hamming", "mean_edges"}
        seed : int, optional
            Without one, a seed is drawn and recorded.

        Returns
        -------
        Difference
        """
        name, chosen = choice("measure", measure, _QUANTITIES), seed_or_drawn(seed)
        self._require_same_cases(a, b)
        (first, ours), (second, theirs) = (_jackknifed(self[key]._contents.moments, name) for key in (a, b))
        value, interval, random = first - second + 0.0, None, np.random.default_rng(chosen)
        if min(len(ours), len(theirs)) > 1 and (name != "generalized" or first or second):
            if self.paired:
                means = intervals.resampled_means(ours - theirs, random)
            else:
                means = intervals.resampled_means(ours, random) - intervals.resampled_means(theirs, random)
            low, high = intervals.percentiles(means, min(len(ours), len(theirs)))
            interval = min(low, value) + 0.0, max(high, value) + 0.0
        names = {id(e): shown for shown, e in named(self)}
        return Difference(names[id(self[a])], names[id(self[b])], name, value, interval, self.paired, chosen)

    def edge_differences(self, a: Any, b: Any) -> pd.DataFrame:
        """A row for each pair of W: its two probabilities, and a minus b with an interval.

        As for `difference`, both must come from the same cases.

        Parameters
        ----------
        a, b : label, or (label, size)

        Returns
        -------
        DataFrame
            `source`, `target`, `first`, `second`, `difference`, `lower` and `upper`.

        References
        ----------
        Bonett, D. G. and Price, R. M. (2012). Adjusted Wald confidence interval for a difference of binomial
        proportions based on paired data. Journal of Educational and Behavioral Statistics 37, 479–488.

        Agresti, A. and Caffo, B. (2000). Simple and effective confidence intervals for proportions and
        differences of proportions result from adding two successes and two failures. American Statistician
        54, 280–288.
        """
        self._require_same_cases(a, b)
        ours, theirs = self[a]._contents.moments, self[b]._contents.moments
        if self.paired:
            both = np.bincount(ours.x.multiply(theirs.x).indices, minlength=ours.k)
            low, high = intervals.paired_proportions(ours.counts - both, theirs.counts - both, ours.m)
        else:
            low, high = intervals.free_proportions(ours.counts, ours.m, theirs.counts, theirs.m)
        gap = ours.p - theirs.p
        ends = {"lower": np.minimum(low, gap), "upper": np.maximum(high, gap)}
        return self[a]._contents.pairs.frame(first=ours.p, second=theirs.p, difference=gap, **ends)

    def _require_same_cases(self, a: Any, b: Any) -> None:
        if not comparable(self, a, b):
            raise ValueError(
                f"{a!r} and {b!r} do not, as far as can be seen, come from the same cases. An interval for "
                "Monte Carlo error is no test of whether two groups differ: use bnvar.compare_groups. If "
                "they are the same cases, pass same_rows=True to Comparison.from_ensembles."
            )

    def select(self, edges: Any) -> Comparison:
        """All the ensembles on one smaller W.

        Parameters
        ----------
        edges : list of pairs, "observed" or "varying"
            The words judge by all the ensembles' graphs together.

        Returns
        -------
        Comparison
        """
        if isinstance(edges, str):
            counts = sum(e._contents.moments.counts for e in self._ensembles.values())
            everywhere = sum(map(len, self._ensembles.values()))
            varying = choice("edges", edges, ["observed", "varying"]) == "varying"
            kept = (counts > 0) & (counts < everywhere) if varying else counts > 0
            edges = self._first._contents.pairs.edges(np.flatnonzero(kept))
        edges = self._first.select(edges).pairs
        selected = {key: e.select(edges) for key, e in self._ensembles.items()}
        return replace(self, _ensembles=selected, _call=None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.bnvar` file, which `bnvar.load` reads.

        Parameters
        ----------
        path : str or path
        """
        write(path, self._document())

    def _document(self, *, polish: bool = True) -> Document:
        arrays: dict[str, np.ndarray] = {}
        entries = [
            {"label": to_json(label), "sample_size": size, **to_entry(ensemble._contents, str(i), arrays)}
            for i, ((label, size), ensemble) in enumerate(self._ensembles.items())
        ]
        truth = None if self._truth is None else self._truth.arcs().tolist()
        manifest = {"kind": "comparison", "paired": self.paired, "same_rows": self._same_rows}
        manifest |= {"truth": truth, "ensembles": entries}
        shown = [(name, e._contents) for name, e in named(self)]

        def previewed() -> dict[str, Any]:
            compared = polish and all(quick(contents) for _, contents in shown)
            words = {"table": cells_of(self), "verdict": _verdict(self)} if compared else {}
            return preview(shown, polish=polish) | words

        return Document(manifest, arrays, previewed)

    @classmethod
    def _from_file(cls, file: Opened) -> Comparison:
        entries, paired, arcs = (file.manifest[key] for key in ("ensembles", "paired", "truth"))
        ensembles = list(map(Ensemble, ensembles_in(file)))
        first, n = ensembles[0], len(ensembles[0].nodes)
        require(all(e.k == first.k for e in ensembles), "its ensembles have different pairs")
        require(not paired or all(len(e) == len(first) for e in ensembles), "its pairs are incomplete")
        keys = [(from_json(entry["label"]), entry["sample_size"]) for entry in entries]
        truth = None if arcs is None else Graph.of_arcs(n, checked_arcs(np.array(arcs, np.int64), n))
        keyed = dict(zip(keys, ensembles, strict=True))
        return cls(keyed, bool(paired), truth, bool(file.manifest["same_rows"]))

    def _on_error(self) -> dict[str, Any]:
        return {"comparison": self, "ensemble": [*self._ensembles.values()][-1]}

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        table = self._table
        shown = table[["learner", "sample_size", "replicates", "mean_edges", "total"]]
        shown = shown.dropna(axis=1, how="all")
        ends = zip(table.total_lower, table.total_upper, strict=True)
        shown["95% Monte Carlo interval"] = [
            span(None if np.isnan(low) else (low, high)) for low, high in ends
        ]
        shown = shown.join(table.filter(["bias", "mean_shd", "seconds"]).dropna(axis=1, how="all"))
        notes = dict.fromkeys(note for e in self._ensembles.values() for note in e.warnings)
        heading = f"Comparison of {count(len(self), 'ensemble')} on {count(self._first.k, 'pair')} of nodes"
        return heading, shown, [_STABLE, MONTE_CARLO, *([] if self._same_rows else [_OTHER_CASES]), *notes]


def members(comparison: Comparison) -> Mapping[Key, Ensemble]:
    """Each ensemble under its label and sample size."""
    return comparison._ensembles


def comparable(comparison: Comparison, a: Any, b: Any) -> bool:
    """Whether two of its ensembles come from the same cases, and so have a difference."""
    return comparison._same_rows or same_cases(comparison[a]._contents, comparison[b]._contents)


def named(comparison: Comparison) -> list[tuple[str, Ensemble]]:
    """Each ensemble under a name to show."""
    several = len(comparison.labels) < len(comparison)
    return [
        (f"{label} at {size:,} rows" if several else str(label), e)
        for (label, size), e in members(comparison).items()
    ]


def cells_of(comparison: Comparison) -> list[list[str]]:
    return cells(comparison._table, [name for name, _ in named(comparison)])


def _verdict(comparison: Comparison) -> list[str]:
    """The first learner against each other at the last size, or else the first size against the last."""
    keys = list(members(comparison))
    first, *others = [key for key in keys if key[1] == keys[-1][1]]
    pairs = [(first, other) for other in others] or [(keys[0], keys[-1])][: len(keys) - 1]
    if not all(comparable(comparison, *pair) for pair in pairs):
        return [_OTHER_CASES]
    return [*(comparison.difference(*pair, seed=0).conclusion for pair in pairs), _STABLE]


class _NoSuchKey(KeyError, ValueError):
    __str__ = ValueError.__str__


def _aligned(ensemble: Ensemble, label: Hashable, first: Ensemble, name: Hashable) -> Ensemble:
    """With the pairs in the order of the first."""
    if odd := list({*ensemble.nodes} ^ {*first.nodes}):
        raise ValueError(f"{name!r} and {label!r} must have the same nodes, but only one has {listing(odd)}.")
    if ensemble.nodes == first.nodes and ensemble._contents.pairs.chosen is first._contents.pairs.chosen:
        return ensemble
    pairs = ensemble._contents.pairs.parse("W", first.pairs)
    if ensemble.k != first.k or (ensemble._contents.pairs.locate(*pairs.ends()) < 0).any():
        raise ValueError(
            f"{name!r} and {label!r} look at different pairs ({first.k:,} and {ensemble.k:,}), and every "
            "measure depends on W. Compare them first, and then call select() on the comparison."
        )
    return Ensemble(ensemble._contents.on(pairs))


def _jackknifed(s: Moments, measure: str) -> tuple[float, np.ndarray]:
    """A value, up to a constant that depends on k alone, and its pseudo-values."""
    if measure == "mean_edges":
        return s.x.nnz / s.m, np.diff(s.x.indptr).astype(float)
    if s.m == 1 or (measure == "generalized" and not s.regular):
        return 0.0, np.zeros(s.m)
    if measure == "generalized":
        value = float(np.exp(np.log(s.eigenvalues).sum()))
        without = np.exp(intervals.log_determinants_without(s))
    elif measure == "frobenius":
        value, without = -intervals.deficit(s.k, s.trace, s.square, s.ceiling), -intervals.deficits_without(s)
    else:
        scale = 2 if measure == "mean_hamming" else 1
        value, without = scale * s.trace, scale * intervals.traces_without(s)
    return value, intervals.pseudo_values(value, without)
