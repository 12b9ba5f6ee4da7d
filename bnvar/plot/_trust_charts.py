"""Charts of an assessment."""

from __future__ import annotations

import math

import numpy as np

from bnvar._display import figure
from bnvar._results.assessment import Assessment
from bnvar._results.noise import NoiseTest
from bnvar._results.replication import Replication
from bnvar._results.wording import percent
from bnvar.plot._chart import Chart, Layer, around, bars, note


def calibration_charts(found: Assessment) -> list[Chart]:
    table = found.calibration()
    at, reach = table.threshold, (table.threshold.min() - 0.01, 1.01)

    def against_threshold(title: str, y_label: str, layers: list[Layer]) -> Chart:
        heights = around(*(layer.y for layer in layers), floor=0)
        if math.isfinite(found.threshold):
            layers.append(
                Layer("dashes", [found.threshold] * 2, heights, "picked", "Trusted from here", size=0.7)
            )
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
        against_threshold("Estimated false share", "Per cent of the edges", shares),
        against_threshold("Edges that reach it", "Edges", counts),
        _noise_chart(found.noise),
    ]


def _noise_chart(test: NoiseTest) -> Chart:
    """A real table's gain can be a million times that of a shuffled one, hence the logarithm."""
    null, observed = np.log10(1 + test.null_distribution), math.log10(1 + test.statistic)
    heights, ends = np.histogram(null, np.linspace(*around(null, observed, floor=0), 41))
    top = 1.18 * heights.max()
    layers = [
        bars(ends, heights, label=f"{len(null):,} shuffled tables"),
        Layer("line", [observed] * 2, [0, 0.88 * top], "contrast", "This table", size=1.4),
        note(
            observed,
            0.94 * top,
            figure(test.statistic),
            "contrast",
            "end" if 2 * observed > ends[-1] else "start",
        ),
    ]
    return Chart(
        f"Against noise: {test.pvalue_text}",
        "log₁₀(1 + squared gains in score)",
        "Tables",
        around(ends, margin=0.03),
        (0, top),
        layers,
    )


def replication_charts(found: Replication) -> list[Chart]:
    curve = found.curve
    rows = curve.rows.to_numpy(float)

    def against_rows(title: str, y_label: str, y: np.ndarray, guide: Layer) -> Chart:
        layers = [
            Layer("line", rows[:-1], y[:-1], label="Disjoint parts"),
            Layer("dashes", rows[-2:], y[-2:], label="Estimate for the whole"),
            Layer("dots", rows, y, size=1.2),
            guide,
        ]
        reach = rows[0] / 1.15, rows[-1] * 1.15
        return Chart(
            title,
            "Rows (log scale)",
            y_label,
            reach,
            around(y, guide.y, floor=0),
            layers,
            [*rows],
            log_x=True,
        )

    aim = Layer("dashes", rows[[0, -1]], [90, 90], "muted", "90%", size=0.6)
    size = Layer("line", rows, curve.mean_edges, "muted", "Edges in one network", size=0.6)
    return [
        against_rows("Edges that a repeat finds again", "Per cent", 100 * curve.found_again.to_numpy(), aim),
        against_rows("Edges in which two studies differ", "Edges", curve.mean_hamming.to_numpy(), size),
    ]
