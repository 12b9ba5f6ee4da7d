"""What the simulations of an assessment found, and how a file holds it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from bnvar._checks import number, whole
from bnvar._edges.contents import Contents
from bnvar._edges.errors import edge_errors
from bnvar._files.archive import Opened, require
from bnvar._files.entries import checked_arcs
from bnvar._graphs import Graph
from bnvar._results.noise import NoiseTest
from bnvar._results.replication import ReplicationCurve
from bnvar._stats.arrowheads import Arrowheads
from bnvar._stats.calibration import FdrEstimate
from bnvar._stats.stand_ins import MEMBER, stand_ins

_ONE_OF_THEM = 0.9  # the least share of graphs that must hold one of a set of stand-ins


class Findings(NamedTuple):
    fdr: float
    seed: int
    calibration: FdrEstimate
    arrowheads: Arrowheads
    surrogate: Graph  # the DAG of the surrogate model
    noise: NoiseTest
    replication: ReplicationCurve
    cautions: tuple[str, ...]

    @property
    def threshold(self) -> float:
        return threshold_of(self.calibration, self.noise, self.fdr)

    def false_share(self, thresholds: np.ndarray) -> np.ndarray:
        return q_values(self.calibration, self.noise, thresholds)


class Verdicts(NamedTuple):
    """What an assessment says of each pair, in the order of W."""

    q: np.ndarray
    trusted: np.ndarray
    required: np.ndarray  # by knowledge; these are trusted, but are no findings
    arrow: np.ndarray  # 1 for source → target, −1 for the reverse, 0 for no arrowhead
    stand_ins: list[np.ndarray]  # the positions of each set's edges


def q_values(calibration: FdrEstimate, noise: NoiseTest, p: np.ndarray) -> np.ndarray:
    """No edge is surer than that the table has any structure at all."""
    return np.maximum(calibration.false_share(p), noise.pvalue)


def threshold_of(calibration: FdrEstimate, noise: NoiseTest, fdr: float) -> float:
    found = calibration.found
    return float(found[q_values(calibration, noise, found) <= fdr].min(initial=math.inf))


def verdicts_of(contents: Contents, findings: Findings) -> Verdicts:
    p, required = contents.moments.p, contents.required
    q = np.where(required, 0, np.where(p > 0, findings.false_share(p), 1))
    trusted, arrow = q <= findings.fdr, np.zeros(len(q), int)
    kept = contents.subset(np.flatnonzero(trusted))
    errors = edge_errors(kept, findings.surrogate)
    supported = (errors.agreement >= findings.arrowheads.agreement) & ~errors.misdirected
    arrow[trusted] = np.where(kept.oriented_by_knowledge | supported, np.sign(kept.direction - 0.5), 0)
    sets: list[np.ndarray] = []
    if findings.noise.pvalue <= findings.fdr:
        short = np.flatnonzero(~trusted & (p >= MEMBER))
        x, ends = contents.moments.x[:, short].toarray() > 0, np.array(contents.pairs.ends(short))
        wanted = _ONE_OF_THEM if math.isinf(findings.threshold) else max(findings.threshold, _ONE_OF_THEM)
        sets = [short[members] for members in stand_ins(x, ends, wanted)]
    return Verdicts(q, trusted, required, arrow, sets)


def to_entry(findings: Findings, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    arrays["assessment/found"] = findings.calibration.found.astype("<f8")
    arrays["assessment/expected_false"] = findings.calibration.false.astype("<f8")
    arrays["assessment/shuffled"] = findings.noise.null_distribution.astype("<f8")
    arrays["assessment/twin"] = findings.surrogate.arcs().astype("<i4")
    return {
        "fdr": findings.fdr,
        "seed": findings.seed,
        "tables": findings.calibration.tables,
        "arrowheads": findings.arrowheads._asdict(),
        "noise_statistic": findings.noise.statistic,
        "replication": findings.replication._to_json(),
        "warnings": list(findings.cautions),
    }


def from_entry(file: Opened, entry: dict[str, Any], n: int) -> Findings:
    found, false = file.array("assessment/found", float), file.array("assessment/expected_false", float)
    require(len(found) == len(false) and (np.diff(found) <= 0).all(), "its calibration is out of order")
    require(len(entry["replication"]["curve"]) >= 2, "its curve is cut")
    return Findings(
        fdr=number("fdr", entry["fdr"], most=1, strict=True),
        seed=whole("seed", entry["seed"], least=0),
        calibration=FdrEstimate(found, false, whole("tables", entry["tables"])),
        arrowheads=Arrowheads(**entry["arrowheads"]),
        surrogate=Graph.of_arcs(n, checked_arcs(file.array("assessment/twin"), n)),
        noise=NoiseTest(float(entry["noise_statistic"]), file.array("assessment/shuffled", float)),
        replication=ReplicationCurve._from_json(entry["replication"]),
        cautions=tuple(map(str, entry["warnings"])),
    )
