"""What the simulations of an assessment found, and how a file holds it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from bnvar._checks import number, whole
from bnvar._edges.contents import Contents
from bnvar._files.archive import Opened, require
from bnvar._files.entries import checked_arcs
from bnvar._results.noise import NoiseTest
from bnvar._results.replication import Replication
from bnvar._stats.arrowheads import Arrowheads
from bnvar._stats.calibration import Calibration


class Findings(NamedTuple):
    fdr: float
    seed: int
    calibration: Calibration
    arrowheads: Arrowheads
    twin: np.ndarray  # the codes of its arcs
    noise: NoiseTest
    replication: Replication
    cautions: tuple[str, ...]


def q_values(calibration: Calibration, noise: NoiseTest, p: np.ndarray) -> np.ndarray:
    """No edge is surer than that the table has any structure at all."""
    return np.maximum(calibration.q(p), noise.pvalue)


def threshold_of(calibration: Calibration, noise: NoiseTest, fdr: float) -> float:
    found = calibration.found
    return float(found[q_values(calibration, noise, found) <= fdr].min(initial=math.inf))


def assumed(held: Contents) -> np.ndarray:
    """For each pair of W, whether knowledge requires it. Such an edge is no finding."""
    at = held.pairs.locate(*np.divmod(np.array(held.knowledge.required, np.int64), held.pairs.n))
    return np.isin(np.arange(len(held.pairs)), at)


def to_entry(findings: Findings, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    arrays["assessment/found"] = findings.calibration.found.astype("<f8")
    arrays["assessment/false"] = findings.calibration.false.astype("<f8")
    arrays["assessment/shuffled"] = findings.noise.null_distribution.astype("<f8")
    arrays["assessment/twin"] = findings.twin.astype("<i4")
    return {
        "fdr": findings.fdr,
        "seed": findings.seed,
        "tables": findings.calibration.tables,
        "floor": findings.calibration.floor,
        "arrowheads": findings.arrowheads._asdict(),
        "noise_statistic": findings.noise.statistic,
        "replication": findings.replication._to_json(),
        "warnings": list(findings.cautions),
    }


def from_entry(file: Opened, entry: dict[str, Any], n: int) -> Findings:
    found, false, shuffled = (
        file.array(f"assessment/{name}", float) for name in ("found", "false", "shuffled")
    )
    require(len(entry["replication"]["curve"]) >= 2, "its curve is cut")
    return Findings(
        fdr=number("fdr", entry["fdr"], most=1, strict=True),
        seed=whole("seed", entry["seed"], least=0),
        calibration=Calibration(found, false, whole("tables", entry["tables"]), float(entry["floor"])),
        arrowheads=Arrowheads(**entry["arrowheads"]),
        twin=checked_arcs(file.array("assessment/twin"), n),
        noise=NoiseTest(float(entry["noise_statistic"]), shuffled),
        replication=Replication._from_json(entry["replication"]),
        cautions=tuple(map(str, entry["warnings"])),
    )
