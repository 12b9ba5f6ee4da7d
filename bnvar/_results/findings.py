"""What the simulations of an assessment found, and how a file holds it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from bnvar._checks import number, whole
from bnvar._edges.contents import Contents
from bnvar._edges.marks import Votes
from bnvar._files.archive import Opened, require
from bnvar._files.entries import checked_arcs
from bnvar._graphs import Graph, Graphs
from bnvar._results.marks import Marks
from bnvar._results.noise import NoiseTest
from bnvar._results.replication import ReplicationCurve
from bnvar._stats.calibration import FdrEstimate
from bnvar._stats.marks import CLAIMS, Rule
from bnvar._stats.stand_ins import MEMBER, stand_ins

_ONE_OF_THEM = 0.9  # the least share of graphs that must hold one of a set of stand-ins


class Findings(NamedTuple):
    fdr: float
    seed: int
    calibration: FdrEstimate
    marks: Marks
    best: Graph  # the DAG of the whole table, from which the surrogate model was made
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
    separated: np.ndarray  # by some other columns, so that they are not trusted however probable
    marks: np.ndarray  # from source to target; 0 unless trusted
    stand_ins: list[np.ndarray]  # the positions of each set's edges


def q_values(calibration: FdrEstimate, noise: NoiseTest, p: np.ndarray) -> np.ndarray:
    """No edge is surer than that the table has any structure at all."""
    return np.maximum(calibration.false_share(p), noise.pvalue)


def threshold_of(calibration: FdrEstimate, noise: NoiseTest, fdr: float) -> float:
    found = calibration.found
    return float(found[q_values(calibration, noise, found) <= fdr].min(initial=math.inf))


def verdicts_of(contents: Contents, findings: Findings) -> Verdicts:
    p, required = contents.moments.p, contents.required
    seen, separated, marks = np.flatnonzero(p), np.zeros(len(p), bool), np.zeros(len(p), np.int8)
    some = contents.subset(seen)
    votes = Votes.of(some, findings.marks.graphs(contents))
    separated[seen], marks[seen] = votes.separated, findings.marks.drawn(some, votes, findings.best)
    q = np.where(required, 0, np.where((p > 0) & ~separated, findings.false_share(p), 1))
    trusted = q <= findings.fdr
    sets: list[np.ndarray] = []
    if findings.noise.pvalue <= findings.fdr:
        short = np.flatnonzero(~trusted & ~separated & (p >= MEMBER))
        x, ends = contents.moments.x[:, short].toarray() > 0, np.array(contents.pairs.ends(short))
        wanted = _ONE_OF_THEM if math.isinf(findings.threshold) else max(findings.threshold, _ONE_OF_THEM)
        sets = [short[members] for members in stand_ins(x, ends, wanted)]
    return Verdicts(q, trusted, required, separated, marks * trusted, sets)


def to_entry(findings: Findings, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    arrays["assessment/found"] = findings.calibration.found.astype("<f8")
    arrays["assessment/expected_false"] = findings.calibration.false.astype("<f8")
    arrays["assessment/shuffled"] = findings.noise.null_distribution.astype("<f8")
    arrays["assessment/twin"] = findings.best.arcs().astype("<i4")
    if (of_pags := findings.marks.of_pags) is not None:
        arrays["assessment/marks"] = of_pags.astype("<i4")
    return {
        "fdr": findings.fdr,
        "seed": findings.seed,
        "tables": findings.calibration.tables,
        "hidden_causes": findings.marks.hidden_causes,
        "pags": of_pags is not None,
        "marks": {claim: rule._asdict() for claim, rule in zip(CLAIMS, findings.marks.rules, strict=True)},
        "noise_statistic": findings.noise.statistic,
        "replication": findings.replication._to_json(),
        "warnings": list(findings.cautions),
    }


def from_entry(file: Opened, entry: dict[str, Any], graphs: Graphs) -> Findings:
    found, false = file.array("assessment/found", float), file.array("assessment/expected_false", float)
    require(len(found) == len(false) and (np.diff(found) <= 0).all(), "its calibration is out of order")
    require(len(entry["replication"]["curve"]) >= 2, "its curve is cut")
    n, of_pags = graphs.n, file.array("assessment/marks") if entry["pags"] else None
    require(
        of_pags is None or (len(of_pags) == len(graphs.codes) and not (of_pags >> 4).any()),
        "its marks are cut",
    )
    rules = tuple(Rule(**entry["marks"][claim]) for claim in CLAIMS)
    return Findings(
        fdr=number("fdr", entry["fdr"], most=1, strict=True),
        seed=whole("seed", entry["seed"], least=0),
        calibration=FdrEstimate(found, false, whole("tables", entry["tables"])),
        marks=Marks(bool(entry["hidden_causes"]), rules, of_pags),
        best=Graph.of_arcs(n, checked_arcs(file.array("assessment/twin"), n)),
        noise=NoiseTest(float(entry["noise_statistic"]), file.array("assessment/shuffled", float)),
        replication=ReplicationCurve._from_json(entry["replication"]),
        cautions=tuple(map(str, entry["warnings"])),
    )
