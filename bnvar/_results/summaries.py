"""Principal components, distinct structures, and the error against a known truth."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bnvar._display import Report, count, figure
from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs
from bnvar._graphs import Graph
from bnvar._stats.moments import Moments, correlation, covariance
from bnvar._stats.patterns import entropy, patterns
from bnvar.learners._equivalence import cpdags

_LOADING_CELLS = 10_000_000
_ASSOCIATED = 2_000


class PCA(Report):
    """The principal components of Σ, named PC1, PC2 and so on."""

    def __init__(self, moments: Moments, pairs: Pairs, components: int | None) -> None:
        self._moments, self._pairs, self._components = moments, pairs, components
        self._names = pd.Index([f"PC{i + 1}" for i in range(len(moments.eigenvalues))][:components])

    @property
    def eigenvalues(self) -> np.ndarray:
        """The non-zero ones, descending."""
        return self._moments.eigenvalues[: self._components].copy()

    @property
    def explained(self) -> np.ndarray:
        """Each component's share of the total variance."""
        return self.eigenvalues / self._moments.trace

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Replicate × component."""
        found = self._moments.scores[:, : self._components]
        return pd.DataFrame(found, columns=self._names, copy=True).rename_axis("replicate")

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """Edge × component: unit eigenvectors.

        Unless more are asked for, as many as fit in 10 million cells.
        """
        found = self._moments.loadings(self._components or max(_LOADING_CELLS // len(self._pairs), 2))
        return pd.DataFrame(found, self._pairs.index(), self._names[: found.shape[1]], copy=False)

    def _report(self) -> tuple[str, pd.DataFrame | None, Iterable[str]]:
        if not len(self._names):
            return "No edge varies, so there are no principal components.", None, ()
        leading, link = [], "→" if self._moments.directed else "–"
        for vector in self._moments.loadings(min(len(self._names), 5)).T:
            top = [i for i in np.argsort(-np.abs(vector))[:3] if abs(vector[i]) > 0.1 * np.abs(vector).max()]
            edges = zip(vector[top], self._pairs.edges(np.array(top)), strict=True)
            leading.append(", ".join(f"{weight:+.2f} {u} {link} {v}" for weight, (u, v) in edges))
        columns = {
            "eigenvalue": self.eigenvalues[:5],
            "explained": self.explained[:5],
            "leading edges": leading,
        }
        return (
            f"{count(len(self._names), 'principal component')} of {count(self._moments.m, 'replicate')}",
            pd.DataFrame(columns, self._names[:5]),
            ["Edges with the same sign come and go together; those with opposite signs replace each other."],
        )


@dataclass(frozen=True, repr=False, eq=False)
class Structures(Report):
    """The distinct skeletons, commonest first. Entropies are in bits; the maximum is min(log₂ m, k)."""

    table: pd.DataFrame
    entropy: float
    max_entropy: float

    def __len__(self) -> int:
        return len(self.table)

    def _report(self) -> tuple[str, pd.DataFrame, Iterable[str]]:
        m = int(self.table["count"].sum())
        remark = (
            f"Their entropy is {figure(self.entropy)} bits, and {count(m, 'replicate')} could show at most "
            f"{figure(self.max_entropy)}. Near that limit it says more about the number of replicates than "
            "about the learner."
        )
        shown = self.table.drop(columns="edges").head(10)
        return f"{count(len(self), 'distinct structure')} in {count(m, 'replicate')}", shown, [remark]


def structures(s: Moments, pairs: Pairs) -> Structures:
    _, first, counts = np.unique(patterns(s.x), return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    first, counts = first[order], counts[order]
    seen = np.flatnonzero(s.counts)
    named = dict(zip(seen.tolist(), pairs.edges(seen), strict=True))
    edges = [tuple(named[i] for i in s.x.indices[s.x.indptr[b] : s.x.indptr[b + 1]].tolist()) for b in first]
    table = pd.DataFrame(
        {
            "count": counts,
            "frequency": counts / s.m,
            "edge_count": list(map(len, edges)),
            "first_replicate": first,
            "edges": edges,
        }
    )
    return Structures(table, entropy(counts), min(float(np.log2(s.m)), s.k))


def associations(s: Moments, pairs: Pairs, top: int, relation: str | None) -> pd.DataFrame:
    chosen = s.most_variable(_ASSOCIATED)
    sigma, p = covariance(s.x[:, chosen]), s.p[chosen]
    strength = np.triu({None: np.abs(sigma), "replace": -sigma, "accompany": sigma}[relation], 1)
    i, j = np.nonzero(strength > 0)
    best = np.argsort(-strength[i, j], kind="stable")[:top]
    i, j = i[best], j[best]
    return pd.DataFrame(
        {
            "first": pairs.edges(chosen[i]),
            "second": pairs.edges(chosen[j]),
            "relation": np.where(sigma[i, j] < 0, "replace", "accompany"),
            "covariance": sigma[i, j],
            "correlation": correlation(sigma)[i, j],
            "p_first": p[i],
            "p_second": p[j],
            "p_both": np.round((sigma[i, j] + p[i] * p[j]) * s.m) / s.m + 0.0,
        }
    )


@dataclass(frozen=True, repr=False)
class Error(Report):
    """In edges: `bias` is ‖p − t‖² and `variance` is tr Σ. `missed` and `false` split the same distance."""

    bias: float
    variance: float
    mean_shd: float
    missed: float
    false: float

    @property
    def mean_hamming(self) -> float:
        """The mean distance from a replicate's skeleton to the true one."""
        return self.bias + self.variance

    def _report(self) -> tuple[str, None, Iterable[str]]:
        return (
            f"A learned skeleton is {figure(self.mean_hamming)} edges from the truth on average: "
            f"{figure(self.bias)} of bias and {figure(self.variance)} of variance.",
            None,
            [
                f"It misses {figure(self.missed)} true edges and adds {figure(self.false)} false ones. With "
                "the directions of the equivalence classes, the mean distance (SHD) is "
                f"{figure(self.mean_shd)}."
            ],
        )


def error(contents: Contents, truth: Graph) -> Error:
    s, true = contents.moments, contents.marks_in(truth)
    found, joined = indicators.marks(cpdags(contents.graphs, contents.knowledge), contents.pairs), true > 0
    missed, false = float((1 - s.p[joined]).sum()), float(s.p[~joined].sum())
    misdirected = np.count_nonzero(joined[found.indices] & (true[found.indices] != found.data)) / s.m
    return Error(float(((s.p - joined) ** 2).sum()), s.trace, missed + false + misdirected, missed, false)
