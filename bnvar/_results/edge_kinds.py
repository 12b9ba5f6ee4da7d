"""How a picture of a network shows what an assessment says, in the views and in the file viewer alike."""

from __future__ import annotations

import numpy as np

from bnvar._layout import Kind
from bnvar._results.findings import Findings, Verdicts
from bnvar._results.wording import percent

LABELS = {Kind.PROBABLE: "Trusted", Kind.STAND_IN: "Stand-ins", Kind.UNTRUSTED: "Not trusted"}


def kinds(verdicts: Verdicts) -> np.ndarray:
    """Of each pair, in the order of W."""
    kind = np.where(verdicts.trusted, Kind.PROBABLE, Kind.UNTRUSTED)
    for members in verdicts.stand_ins:
        kind[members] = Kind.STAND_IN
    return kind


def legend(drawn: np.ndarray, verdict: str = "") -> dict[Kind, str]:
    """For edges of these kinds."""
    counts = {kind: np.count_nonzero(drawn == kind) for kind in LABELS}
    return {
        kind: f"{LABELS[kind]}{verdict} ({n:,})" for kind, n in counts.items() if n or kind == Kind.PROBABLE
    }


def false_share_text(findings: Findings, threshold: float) -> str:
    """Of the edges above the threshold, or of probability 1. Empty if there are none."""
    found = findings.calibration.found
    share = float(findings.false_share(np.array(found[found > threshold].min(initial=1))))
    return "" if np.isnan(share) else f"≈ {percent(share)} false"
