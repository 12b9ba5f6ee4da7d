"""The part of Σ that a picture shows, and the charts of two edges: their bounds, ellipse and eigenvalues."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from bnvar import Ensemble
from bnvar._checks import choice
from bnvar._interface import Edge, contents, correlation, covariance, geometry
from bnvar.plot._chart import Chart, Layer, band, note
from bnvar.plot._scenes import edge_name, positions

ORDERS = ("cluster", "variance", "name")
SCALES = {  # the legend's title, and its ends
    "covariance": ("Covariance", -0.25, 0.25),
    "correlation": ("Correlation", -1.0, 1.0),
    "share": ("Share of the Cauchy–Schwarz bound", 0.0, 1.0),
}
ARCS = ". An arc counts 1 as it is named, −1 if reversed, and 0 if absent"
_MOST_EDGES = 2_000
_CELLS = 48  # across 1/4


@dataclass(frozen=True)
class Block:
    """Σ of some edges, out of the `varying` ones that have a variance at all."""

    edges: list[Edge]
    probability: np.ndarray
    covariance: np.ndarray
    varying: int
    directed: bool

    @cached_property
    def names(self) -> list[str]:
        return [f"{u} → {v}" if self.directed else edge_name((u, v)) for u, v in self.edges]

    def legend(self, scale: str) -> tuple[str, float, float]:
        return ("Covariance", -1.0, 1.0) if self.directed and scale == "covariance" else SCALES[scale]

    def values(self, scale: str) -> np.ndarray:
        if choice("scale", scale, SCALES) == "covariance":
            return self.covariance
        ratio = correlation(self.covariance)
        return ratio if scale == "correlation" else np.abs(ratio)

    @property
    def left_out(self) -> str:
        shown = int(np.count_nonzero(self.covariance.diagonal()))
        if shown < self.varying:
            return f"The {shown:,} most variable of {self.varying:,} varying edges"
        return {0: "No edge varies", 1: "The one edge that varies"}.get(shown, f"All {shown:,} varying edges")


def block(
    ensemble: Ensemble, most: int, order: str = "cluster", keep: Sequence[Edge] = (), directed: bool = False
) -> Block:
    """The `most` edges of largest variance, and those of `keep`."""
    s = contents(ensemble).moments_of(directed)
    at = np.union1d(s.most_variable(most), positions(ensemble, keep)[:most])
    sigma = covariance(s.x[:, at])
    by_variance = np.argsort(-sigma.diagonal(), kind="stable")
    at, sigma = at[by_variance], sigma[np.ix_(by_variance, by_variance)]
    edges = contents(ensemble).pairs.edges(at)
    rank = list(range(len(at)))
    if choice("order", order, ORDERS) == "name":
        rank.sort(key=lambda i: edge_name(edges[i]).casefold())
    elif order == "cluster" and len(at) > 2:
        apart = 1 - np.abs(np.nan_to_num(correlation(sigma)))[np.triu_indices(len(at), 1)]
        rank = leaves_list(linkage(apart.round(12), "average")).tolist()
    return Block([edges[i] for i in rank], s.p[at[rank]], sigma[np.ix_(rank, rank)], len(s.varying), directed)


class Cloud(NamedTuple):
    """Pairs of rows of Σ at (√(σ_ii σ_jj), σ_ij). Of those that overlap, the strongest stands for all."""

    first: np.ndarray
    second: np.ndarray
    bound: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(cls, sigma: np.ndarray) -> Cloud:
        first, second = np.triu_indices(len(sigma), 1)
        spread = np.sqrt(sigma.diagonal().clip(0))
        bound, covariance = spread[first] * spread[second], sigma[first, second]
        across, up = np.rint(4 * _CELLS * np.array([bound, covariance])).astype(int)
        cell = across * 4 * _CELLS + up + _CELLS
        top = np.zeros(cell.max(initial=0) + 1)
        np.maximum.at(top, cell, np.abs(covariance))
        best = np.flatnonzero(np.abs(covariance) == top[cell])
        one = best[np.unique(cell[best], return_index=True)[1]]
        return cls(first[one], second[one], bound[one], covariance[one])

    def rows(self, i: int | None = None) -> list[int]:
        """Those of point i. By default the strongest's, if there is any."""
        if not len(self.first):
            return []
        at = np.abs(self.covariance).argmax() if i is None else i
        return [self.first[at], self.second[at]]


class EdgeCloud:
    """That of an ensemble's most variable edges."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble, self.block = ensemble, block(ensemble, _MOST_EDGES, "variance")
        self._points = Cloud.of(self.block.covariance)

    def pair(self, i: int | None = None) -> list[Edge]:
        return [self.block.edges[row] for row in self._points.rows(i)]

    def charts(self, edges: list[Edge], *, named: bool = False) -> list[Chart]:
        """The cloud, and the ellipse of these two edges, if there are two."""
        if len(edges) != 2:
            return _pair_charts(self._points, None)
        pair = self.ensemble.bounds(*edges)
        sigma = sigma_of(pair.first, pair.second, pair.covariance or 0)
        return _pair_charts(self._points, sigma, pair.frechet, [*map(edge_name, edges)] if named else [])


def matrix_charts(sigma: np.ndarray, names: list[str], rows: list[int] | None) -> list[Chart]:
    """A variance is that of p or of 1 − p, so the Fréchet range is for the rarer, if that allows the pair."""
    points = Cloud.of(sigma)
    if not (rows := rows or points.rows()):
        return _pair_charts(points, None)
    pair = sigma[np.ix_(rows, rows)]
    low, high = geometry.frechet(*geometry.rarer(pair.diagonal()))
    frechet = (low, high) if pair[0, 1] >= low - 1e-9 else (-high, -low)
    return _pair_charts(points, pair, frechet, [names[i] for i in rows])


def _pair_charts(
    points: Cloud, pair: np.ndarray | None, frechet: Any = None, names: Sequence[str] = ()
) -> list[Chart]:
    """`pair` is the Σ of the two edges to mark."""
    layers = [
        band([0, 0.25], [0, -0.25], [0, 0.25], label="Cauchy–Schwarz region", opacity=0.14),
        Layer(
            "dots", points.bound, points.covariance, label="Pair of edges", size=0.7, opacity=0.6, role="pick"
        ),
    ]
    if pair is not None:
        bound = np.sqrt(pair.diagonal().clip(0).prod())
        layers.append(Layer("line", [bound, bound], frechet, "picked", "Fréchet range", size=1.5))
        layers.append(Layer("dots", [bound], [pair[0, 1]], "picked", size=1.6))
    if not len(points.first):
        layers.append(note(0.16, 0, "Fewer than two edges vary"))
    labels, ellipse = ("Bound √(σᵢᵢ σⱼⱼ)", "Covariance σᵢⱼ"), ellipse_chart(pair)
    if names:
        x, y = (textwrap.fill(f"{name}, centred", 40) for name in names)
        ellipse = replace(ellipse, x_label=x, y_label=y)
    return [Chart("Each pair within its bound", *labels, (0, 0.26), (-0.26, 0.26), layers), ellipse]


def sigma_of(p: float, q: float, covariance: float) -> np.ndarray:
    return np.array([[p * (1 - p), covariance], [covariance, q * (1 - q)]])


def ellipse_chart(sigma: np.ndarray | None) -> Chart:
    x, y = geometry.ellipse(np.eye(2) / 4)
    layers = [Layer("dashes", x, y, "muted", "Fair coins", size=0.6)]
    if sigma is not None:
        x, y = geometry.ellipse(sigma)
        layers += [Layer("area", x, y, "picked", opacity=0.18), Layer("line", x, y, "picked", "This pair")]
    reach = (-0.56, 0.56)
    labels = "First edge, centred", "Second edge, centred"
    return Chart("Covariance ellipse", *labels, reach, reach, layers, [-0.5, 0, 0.5], square=True)


def reach_chart(p: float, q: float, covariance: float) -> Chart:
    x = np.union1d(np.linspace(0, 1, 201), [p, 1 - p])
    reach, (low, high) = geometry.cauchy_schwarz(p, x), geometry.frechet(p, x)
    layers = [
        band(x, -reach, reach, label="Cauchy–Schwarz", opacity=0.14),
        band(x, low, high, label="Fréchet", opacity=0.4),
        Layer("line", np.r_[x, x[::-1]], np.r_[high, low[::-1]], size=0.8 if reach.any() else 2),
        Layer("dots", [q], [covariance], "picked", "Drag me", size=2, role="drag"),
    ]
    if not reach.any():
        layers.append(note(0.5, 0.06, "The first edge never varies, so only 0"))
    title = f"What is possible at p₁ = {p:g}"
    return Chart(title, "Probability p₂", "Covariance σ₁₂", (0, 1), (-0.26, 0.26), layers)


def triangle_chart(eigenvalues: np.ndarray | None, measure: str) -> Chart:
    """λ₁ ≥ λ₂ ≥ 0 and λ₁ + λ₂ ≤ 1/2, with contours of the normalized measure at 0.2, 0.4, 0.6 and 0.8."""
    levels, x = np.array([[0.2], [0.4], [0.6], [0.8]]), np.linspace(1e-3, 0.5, 500)
    with np.errstate(invalid="ignore"):
        y = {
            "total": levels / 2 - x,
            "generalized": levels / 16 / x,
            "frobenius": 0.5 - np.sqrt((8 - 6 * levels) / 16 - (x - 0.5) ** 2),
        }[measure]
    y[~((y >= 0) & (y <= np.minimum(x, 0.5 - x)))] = np.nan
    first = np.isfinite(y).argmax(axis=1)
    names = [f"{level:g}" for level in levels.ravel()]
    layers = [
        Layer("area", [0, 0.5, 0.25], [0, 0, 0.25], opacity=0.14),
        Layer("line", np.tile(x, 4), y.ravel(), label="Equal normalized measure", size=0.6),
        Layer("text", x[first] - 0.008, y[range(4), first] + 0.006, "accent", texts=names, align="end"),
        Layer("dots", [0, 0.25], [0, 0.25], "text"),
        note(0.25, 0.275, "Maximum entropy", "text"),
        note(0, -0.022, "Minimum entropy", "text", "start"),
    ]
    if eigenvalues is not None:
        layers.append(Layer("dots", eigenvalues[:1], eigenvalues[1:], "picked", "This Σ", size=2))
    labels = "Larger eigenvalue λ₁", "Smaller eigenvalue λ₂"
    return Chart("The eigenvalue triangle", *labels, (-0.02, 0.51), (-0.04, 0.3), layers)
