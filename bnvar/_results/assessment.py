"""An ensemble, calibrated: which of its edges can be trusted."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._checks import number
from bnvar._data.table import Table
from bnvar._display import Report
from bnvar._edges.contents import Contents
from bnvar._edges.errors import judged, settled
from bnvar._files import entries
from bnvar._files.archive import Document, Opened, write
from bnvar._graphs import Graphs
from bnvar._results import findings as saved
from bnvar._results import wording
from bnvar._results.consensus import consensus
from bnvar._results.edge_sample import contents
from bnvar._results.ensemble import Ensemble
from bnvar._results.findings import Findings, assumed, q_values, threshold_of
from bnvar._results.noise import NoiseTest
from bnvar._results.preview import assessed_preview
from bnvar._results.replication import Replication
from bnvar._results.usable import Usable
from bnvar._results.verdicts import Verdicts
from bnvar._stats.calibration import reaching
from bnvar._stats.stand_ins import MEMBER, stand_ins

_ONE_OF_THEM = 0.9  # the least share of graphs that must hold one of a set of stand-ins


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Report, Usable):
    """Which edges can be trusted, whether there is any structure, and how far a repeat would differ.

    Get one from `assess` or `load`. The false shares are estimates from simulation, and no guarantee. A
    trusted edge is a dependence that no other column explains, and need not be a cause.

    Attributes
    ----------
    ensemble : Ensemble
        The replicates that were assessed.
    methods : str
        A paragraph for a paper, with this run's settings and assumptions.
    """

    ensemble: Ensemble
    _findings: Findings
    methods: str

    @property
    def _contents(self) -> Contents:  # type: ignore[override]
        return contents(self.ensemble)

    @property
    def fdr(self) -> float:
        """The false share that was allowed."""
        return self._findings.fdr

    @property
    def seed(self) -> int:
        return self._findings.seed

    @property
    def threshold(self) -> float:
        """The least probability of a trusted edge. It is infinite if none is trusted."""
        return threshold_of(self._findings.calibration, self.noise, self.fdr)

    @property
    def noise(self) -> NoiseTest:
        return self._findings.noise

    @property
    def replication(self) -> Replication:
        return self._findings.replication

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was said about the data and the resampling, and signs that the assumptions fail."""
        return self.ensemble.warnings + self._findings.cautions

    @property
    def headline(self) -> str:
        """The answer, in one sentence."""
        return wording.headline(self._findings, self._verdicts)

    @cached_property
    def _verdicts(self) -> Verdicts:
        held, found = self._contents, self._findings
        required = assumed(held)
        q = np.where(required, 0, q_values(found.calibration, found.noise, held.moments.p))
        trusted, arrow = q <= self.fdr, np.zeros(len(q), int)
        kept = held.on(held.pairs.subset(np.flatnonzero(trusted)))
        twin = judged(kept, Graphs.of(held.pairs.n, [found.twin]))
        clear = settled(held, kept.pairs) | (twin.agreement >= found.arrowheads.agreement) & ~twin.misdirected
        arrow[trusted] = clear * np.sign(kept.direction - 0.5)
        sets: list[np.ndarray] = []
        if self.noise.pvalue <= self.fdr:
            short = np.flatnonzero(~trusted & (held.moments.p >= MEMBER))
            x, ends = held.moments.x[:, short].toarray() > 0, np.array(held.pairs.ends(short))
            wanted = _ONE_OF_THEM if math.isinf(self.threshold) else max(self.threshold, _ONE_OF_THEM)
            sets = [short[members] for members in stand_ins(x, ends, wanted)]
        return Verdicts(q, trusted, required, arrow, sets)

    def edges(self) -> pd.DataFrame:
        """The ensemble's table of edges, with two more columns.

        `q` is the least estimated false share at which the edge is trusted, and `trusted` says whether that
        is at most `fdr`. It is 1 below a probability of 0.6 (0.7 with discrete columns), and 0 for an edge
        that knowledge requires.
        """
        return self.ensemble.edges().assign(q=self._verdicts.q, trusted=self._verdicts.trusted)

    def graph(self) -> nx.DiGraph:
        """The trusted edges, each with its `probability`, `direction` and `q`.

        An edge is one arc only where knowledge or the simulation supports its direction, and otherwise both.
        """
        held, kept = self._contents, np.flatnonzero(self._verdicts.trusted)
        pairs, direction = held.pairs.subset(kept), held.direction[kept]
        shown = np.where(self._verdicts.arrow[kept], direction, 0.5)
        graph = consensus(pairs, held.moments.p[kept], shown, held.knowledge)
        for (u, v), share, q in zip(
            pairs.edges(), direction.tolist(), self._verdicts.q[kept].tolist(), strict=True
        ):
            for arc, forward in (((u, v), share), ((v, u), 1 - share)):
                if graph.has_edge(*arc):
                    graph.edges[arc].update(direction=forward, q=q)
        return graph

    def alternatives(self) -> pd.DataFrame:
        """Sets of edges that stand in for each other: nearly every replicate has one, but none is trusted.

        A row has the `edges`, their own `probabilities`, the `probability` of at least one, and the
        `covariance` of the first two, which is negative.
        """
        held, rows = self._contents, []
        for members in self._verdicts.stand_ins:
            x, p = held.moments.x[:, members].toarray() > 0, held.moments.p[members]
            covariance = x[:, :2].all(axis=1).mean() - p[0] * p[1]
            rows.append(
                (tuple(held.pairs.edges(members)), tuple(p.tolist()), x.any(axis=1).mean(), covariance)
            )
        return pd.DataFrame(rows, columns=["edges", "probabilities", "probability", "covariance"])

    def false_share(self, threshold: float) -> float:
        """The estimated share of false edges among those of at least this probability. NaN if none is.

        Parameters
        ----------
        threshold : float
            Below those that `calibration` lists, the estimate tends to be too low.
        """
        return float(self._findings.calibration.false_share(np.array(number("threshold", threshold, most=1))))

    def calibration(self) -> pd.DataFrame:
        """For each threshold that may be used: the `edges` that reach it, `expected_false`, `false_share`."""
        found = self._findings.calibration
        thresholds = np.arange(round(40 * found.floor), 41) / 40
        return pd.DataFrame(
            {
                "threshold": thresholds,
                "edges": reaching(found.found, thresholds),
                "expected_false": found.expected_false(thresholds),
                "false_share": found.false_share(thresholds),
            }
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.bnvar` file, which `bnvar.load` reads. It holds the ensemble too, but not the data.

        Parameters
        ----------
        path : str or path
        """
        write(path, self._document())

    def _document(self) -> Document:
        arrays: dict[str, np.ndarray] = {}
        manifest = {
            "kind": "assessment",
            "ensembles": [entries.to_entry(self._contents, "0", arrays)],
            "assessment": {**saved.to_entry(self._findings, arrays), "methods": self.methods},
        }
        return Document(
            manifest, arrays, lambda: assessed_preview(self._contents, self._findings, self._verdicts)
        )

    @classmethod
    def _from_file(cls, file: Opened) -> Assessment:
        entry, ensemble = file.manifest["assessment"], Ensemble._from_file(file)
        return cls(ensemble, saved.from_entry(file, entry, len(ensemble.nodes)), str(entry["methods"]))

    def _reported(self, threshold: float | None, table: Table | None) -> nx.DiGraph:
        return self.graph() if threshold is None else self.ensemble.consensus(threshold)

    def _report(self) -> tuple[str, None, Iterable[str]]:
        return self.headline, None, [*sentences(self), *self.warnings]


def verdicts(assessment: Assessment) -> Verdicts:
    """How the rest of the package reads an assessment, beside `contents(assessment.ensemble)`."""
    return assessment._verdicts


def sentences(assessment: Assessment) -> list[str]:
    """What follows the headline."""
    return wording.details(assessment._contents, assessment._findings, assessment._verdicts)
