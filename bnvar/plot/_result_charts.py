"""Charts of the spectrum, the test, convergence, comparisons and assessments."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from bnvar import Assessment, Comparison, Ensemble
from bnvar._display import figure
from bnvar._interface import (
    CORRELATION,
    MEASURES,
    METHODS,
    CentralityStability,
    EntropyTest,
    contents,
    members,
    percent,
)
from bnvar.plot._chart import Chart, Layer, around, band, bars, note, ticks
from bnvar.plot._palette import SERIES
from bnvar.plot._scenes import edge_name

_MOST_BARS = 30
_MOST_DOTS = 1_000
_AXIS_CHARACTERS = 36


def eigenvalue_chart(every: np.ndarray) -> Chart:
    """Of those that are not 0, the largest first."""
    values = every[:_MOST_BARS]
    n = max(len(values), 2)
    layers = [bars(np.arange(len(values) + 1) + 0.5, values, label="Eigenvalue of Σ")]
    layers.append(Layer("dashes", [0.5, n + 0.5], [0.25, 0.25], "muted", "Fair coins: 1/4", size=0.6))
    if not len(values):
        layers.append(note(1.5, 0.12, "Nothing varies: all are 0"))
    title = f"The {n} largest of {len(every):,} eigenvalues" if len(every) > n else "The non-zero eigenvalues"
    marks = [*ticks(1, n, whole=True)]
    return Chart(title, "Component", "Variance", (0.4, n + 0.6), around(values, 0.25, floor=0), layers, marks)


def score_chart(ensemble: Ensemble, replicate: int | None = None) -> Chart:
    pca = ensemble.pca(2)
    scores, shares = np.zeros((len(ensemble), 2)), np.zeros(2)
    scores[:, : len(pca.eigenvalues)], shares[: len(pca.eigenvalues)] = pca.scores, pca.explained
    x, y = scores[:_MOST_DOTS].T
    label = "Replicate" if len(x) == len(scores) else f"The first {len(x):,} replicates"
    layers = [Layer("dots", x, y, label=label, opacity=0.5, role="pick")]
    if replicate is not None:
        x, y = scores[[replicate]].T
        layers.append(Layer("dots", x, y, "picked", f"Replicate {replicate}", size=1.8))
    x_label, y_label = (f"PC{i + 1} ({share:.0%} of the variance)" for i, share in enumerate(shares))
    x_range, y_range = map(around, scores.T)
    return Chart("Replicates on two components", x_label, y_label, x_range, y_range, layers)


def leading_loadings(ensemble: Ensemble) -> dict[str, list[tuple[str, float]]]:
    run = contents(ensemble)
    return leading(run.moments.loadings(2), lambda top: map(edge_name, run.pairs.edges(top)))


def leading(
    vectors: np.ndarray, names: Callable[[np.ndarray], Iterable[str]]
) -> dict[str, list[tuple[str, float]]]:
    """The five edges that weigh most in each of these components."""
    found = {}
    for i, vector in enumerate(vectors.T):
        top = np.argsort(-np.abs(vector), kind="stable")[:5]
        top = top[np.abs(vector[top]) >= 0.005]
        found[f"PC{i + 1}"] = list(zip(names(top), vector[top], strict=True))
    return found


def null_chart(test: EntropyTest) -> Chart:
    null, value, name = test.null_distribution, test.statistic, test.formula
    if isinstance(null, np.ndarray):
        heights, edges = np.histogram(null, np.linspace(*around(null, margin=0.01), 31))
        layers, y_label = [bars(edges, heights, label=f"{len(null):,} tables of fair coins")], "Draws"
    else:
        edges = np.linspace(null.ppf(0.0005), null.ppf(0.9995), 200)
        heights = np.minimum(null.pdf(edges), 5 / np.ptp(edges))
        layers, y_label = [band(edges, 0, heights, label="The law for fair coins", opacity=0.6)], "Density"
    top, low, high = 1.18 * heights.max(), edges[0], edges[-1]
    at = float(np.clip(value, low - 0.8 * (high - low), high + 0.8 * (high - low)))
    left = at < (low + high) / 2
    if at == value:
        layers.append(Layer("line", [at, at], [0, 0.9 * top], "contrast", "Observed", size=1.4))
        layers.append(note(at, 0.95 * top, figure(value), "contrast"))
    else:
        at = low - 0.4 * (high - low) if left else high + 0.4 * (high - low)
        words = (
            f"Observed {figure(value)}, off the scale"
            if np.isfinite(value)
            else "Observed: off any scale, as det Σ = 0"
        )
        words, align = (f"← {words}", "start") if left else (f"{words} →", "end")
        layers.append(note(at, 0.93 * top, words, "contrast", align))
    title = f"{METHODS[test.method]} test of the {MEASURES[test.measure][0].lower()}".replace("frob", "Frob")
    return Chart(title, f"{name}, with A = 4Σ", y_label, around(edges, at, margin=0.04), (0, top), layers)


def convergence_charts(ensemble: Ensemble) -> list[Chart]:
    table = ensemble.convergence()
    charts, m = [], table["replicates"].to_numpy()
    for name, (title, _) in MEASURES.items():
        value, low, high = (table[f"{name}_normalized{end}"].to_numpy() for end in ("", "_lower", "_upper"))
        layers = [band(m, low, high, label="95% interval"), Layer("line", m, value, label="Estimate")]
        reach = around(value, high, floor=0)
        if not value.any() and np.isnan(high).all():
            why = "One replicate has no variance" if m[-1] == 1 else "Exactly 0: Σ is singular"
            layers.append(note(m[-1] / 2, reach[1] / 2, why))
        marks = [*ticks(0, m[-1], 5, whole=True)]
        charts.append(Chart(title, "Replicates", "Normalized value", (0, m[-1] * 1.03), reach, layers, marks))
    return charts


def comparison_charts(comparison: Comparison) -> list[Chart]:
    """Variability, edge counts and, given the truth, bias against variance."""
    table, sizes, labels = comparison.table(), comparison.sample_sizes, comparison.labels
    curves = len(sizes) > 1 and bool(table["sample_size"].notna().all())
    names = [str(label) for label in labels]
    numbered = not curves and len(names) * (max(map(len, names)) + 1) > _AXIS_CHARACTERS
    spread: list[Layer] = []
    edges: list[Layer] = []
    errors: list[Layer] = []
    for i, label in enumerate(labels):
        rows = table[[own == label for own, _ in members(comparison)]].sort_values("sample_size")
        x = rows["sample_size"].to_numpy(float) if curves else np.full(len(rows), i + 1.0)
        colour, name = f"series-{i % len(SERIES)}", f"{i + 1}: {label}" if numbered else str(label)
        traced = partial(_traced, colour=colour, label=name, dashed=i >= len(SERIES))
        if len(rows) > 1:
            spread.append(band(x, rows.total_lower, rows.total_upper, colour))
        else:
            ends = [*rows.total_lower, *rows.total_upper]
            spread.append(Layer("line", [*x, *x], ends, colour, size=4, opacity=0.3))
        spread += traced(x, rows.total)
        edges += traced(x, rows.mean_edges)
        if "bias" in table:
            errors += traced(rows.variance, rows.bias)
            errors.append(Layer("dots", rows.variance[-1:], rows.bias[-1:], colour, size=2))
    if curves:
        x_label, x_range = "Sample size (log scale)", (sizes[0] / 1.15, sizes[-1] * 1.15)
        marks = sizes[:: -(-len(sizes) // 5)]
    else:
        x_label, x_range, marks = "Learner", (0.4, len(labels) + 0.6), [*range(1, len(labels) + 1)]
    if comparison.truth is not None:
        true_edges = comparison.truth.to_undirected().number_of_edges()
        edges.append(Layer("dashes", x_range, [true_edges] * 2, "muted", "True graph", size=0.6))

    def against_size(title: str, y_label: str, layers: list[Layer]) -> Chart:
        reach = around(*(layer.y for layer in layers), floor=0)
        at_ticks = () if curves or numbered else names
        return Chart(title, x_label, y_label, x_range, reach, layers, marks, log_x=curves, x_names=at_ticks)

    charts = [
        against_size("Variability, with 95% bands", "Total variance (edges)", spread),
        against_size("Size of the networks", "Mean number of edges", edges),
    ]
    if errors:
        title = "Bias and variance; big dot = most rows" if curves else "Bias and variance"
        ranges = around(table.variance, floor=0), around(table.bias, floor=0)
        charts.append(Chart(title, "Variance (edges)", "Squared bias (edges)", *ranges, errors))
    return charts


def _traced(x: Any, y: Any, *, colour: str, label: str, dashed: bool) -> list[Layer]:
    return [Layer("dashes" if dashed else "line", x, y, colour, label), Layer("dots", x, y, colour, size=1.2)]


def calibration_charts(found: Assessment) -> list[Chart]:
    table = found.calibration()
    table = table[table.threshold >= min(0.4, found.threshold - 0.05)]
    at, reach = table.threshold, (table.threshold.min() - 0.01, 1.01)

    def against_threshold(title: str, y_label: str, layers: list[Layer]) -> Chart:
        heights = around(*(layer.y for layer in layers), floor=0)
        if math.isfinite(found.threshold):
            x = [found.threshold] * 2
            layers.append(Layer("dashes", x, heights, "picked", "Trusted from here", size=0.7))
        return Chart(title, "Threshold", y_label, reach, heights, layers)

    shares = [
        Layer("line", at, 100 * table.false_share, label="Estimate"),
        Layer("dashes", reach, [100 * found.fdr] * 2, "muted", f"Allowed: {percent(found.fdr)}", size=0.6),
    ]
    if table.false_share.isna().all():
        shares[0] = note(at.mean(), 50 * found.fdr, "No edge is this probable")
    counts = [
        Layer("line", at, table.edges, label="In this table"),
        Layer("line", at, table.expected_false, "contrast", "Expected false"),
    ]
    return [
        against_threshold("Estimated false discovery rate", "Per cent of the edges", shares),
        against_threshold("Edges that reach it", "Edges", counts),
        _noise_chart(found),
    ]


def _noise_chart(found: Assessment) -> Chart:
    """A real table's gain can be a million times that of a shuffled one, hence the logarithm."""
    test = found.noise
    null, observed = np.log10(1 + test.null_distribution), math.log10(1 + test.statistic)
    heights, ends = np.histogram(null, np.linspace(*around(null, observed, floor=0), 41))
    top, align = 1.18 * heights.max(), "end" if 2 * observed > ends[-1] else "start"
    layers = [
        bars(ends, heights, label=f"{len(null):,} shuffled tables"),
        Layer("line", [observed] * 2, [0, 0.88 * top], "contrast", "This table", size=1.4),
        note(observed, 0.94 * top, figure(test.statistic), "contrast", align),
    ]
    title, x_label = f"Against noise: {test.pvalue_text}", "log₁₀(1 + squared gains in score)"
    return Chart(title, x_label, "Tables", around(ends, margin=0.03), (0, top), layers)


def replication_charts(found: Assessment) -> list[Chart]:
    curve = found.replication.curve
    rows = curve.rows.to_numpy(float)

    def against_rows(title: str, y_label: str, y: np.ndarray, guide: Layer, *more: Layer) -> Chart:
        layers = [
            Layer("line", rows[:-1], y[:-1], label="Disjoint parts"),
            Layer("dashes", rows[-2:], y[-2:], label="Estimate for the whole"),
            Layer("dots", rows, y, size=1.2),
            guide,
            *more,
        ]
        x_range, y_range = (
            (rows[0] / 1.15, rows[-1] * 1.15),
            around(y, *(one.y for one in (guide, *more)), floor=0),
        )
        return Chart(title, "Rows (log scale)", y_label, x_range, y_range, layers, [*rows], log_x=True)

    aim = Layer("dashes", rows[[0, -1]], [90, 90], "muted", "90%", size=0.6)
    size = Layer("line", rows, curve.mean_edges, "muted", "Edges in one network", size=0.6)
    ends = 100 * np.array(found.replication.found_again_range) * (found.replication.mean_edges >= 0.5)
    reach = Layer("line", rows[[-1, -1]], ends, label="Range of the estimate", size=2.5, opacity=0.4)
    return [
        against_rows(
            "Edges that a repeat finds again", "Per cent", 100 * curve.found_again.to_numpy(), aim, reach
        ),
        against_rows("Edges in which two studies differ", "Edges", curve.mean_hamming.to_numpy(), size),
    ]


def dropping_chart(stability: CentralityStability) -> Chart:
    """Each index's mean, in a band that holds 95% of the subsamples."""
    bands, lines = [], []
    for i, (index, cs) in enumerate(stability.cs.items()):
        own, colour = stability.correlations[index].groupby("dropped"), f"series-{i}"
        x, (low, high) = np.r_[0, 100 * own.mean().index], (np.r_[1, own.quantile(q)] for q in (0.025, 0.975))
        label = f"{str(index).replace('_', ' ').capitalize()} (CS {cs:.2f})"
        bands.append(band(x, low, high, colour, opacity=0.12))
        lines.append(Layer("line", x, np.r_[1, own.mean()], colour, label))
    least = Layer("dashes", [0, 75], [CORRELATION] * 2, "muted", size=0.6)
    lowest = min(0, *(np.min(one.y) for one in bands))
    return Chart(
        "", "Cases dropped, %", "Correlation with all cases", (0, 75), (lowest, 1.02), [*bands, least, *lines]
    )
