"""An ensemble, calibrated: which of its edges can be trusted."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import networkx as nx
import numpy as np
import pandas as pd

from bnvar._checks import number
from bnvar._data.table import Table
from bnvar._display import Report
from bnvar._edges.contents import Contents
from bnvar._files import entries
from bnvar._files.archive import Document, Opened, write
from bnvar._results import exporting, findings, predicting, weights, wording
from bnvar._results.consensus import Consensus, consensus
from bnvar._results.ensemble import Ensemble
from bnvar._results.noise import NoiseTest
from bnvar._results.preview import assessed_preview
from bnvar._results.replication import ReplicationCurve
from bnvar._stats.calibration import reaching


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Report):
    """Which edges can be trusted, whether there is any structure, and how far a repeat would differ.

    Get one from `assess` or `load`. False discovery rates are estimates from simulation, and no guarantee.
    A trusted edge is a dependence that no other column explains, and need not be a cause.

    Attributes
    ----------
    ensemble : Ensemble
        The replicates that were assessed.
    methods : str
        A paragraph for a paper, with this run's settings and assumptions.
    """

    ensemble: Ensemble
    _findings: findings.Findings
    methods: str

    @property
    def _contents(self) -> Contents:
        return self.ensemble._contents

    @property
    def fdr(self) -> float:
        """The false discovery rate that was allowed."""
        return self._findings.fdr

    @property
    def seed(self) -> int:
        return self._findings.seed

    @property
    def threshold(self) -> float:
        """The least probability of a trusted edge. It is infinite if none is trusted."""
        return self._findings.threshold

    @property
    def noise(self) -> NoiseTest:
        return self._findings.noise

    @property
    def replication(self) -> ReplicationCurve:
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
    def _verdicts(self) -> findings.Verdicts:
        return findings.verdicts_of(self._contents, self._findings)

    def edges(self) -> pd.DataFrame:
        """The ensemble's table of edges, with two more columns.

        `q` is the least estimated false discovery rate at which the edge is trusted: the `false_share` at its
        probability. `trusted` says whether that is at most `fdr`. An edge that knowledge requires has q = 0.

        Returns
        -------
        DataFrame
        """
        return self.ensemble.edges().assign(q=self._verdicts.q, trusted=self._verdicts.trusted)

    def graph(self) -> nx.DiGraph:
        """The trusted edges, each with its `probability`, `direction` and `q`.

        An edge is one arc only where knowledge or the simulation supports its direction, and otherwise both.

        Returns
        -------
        networkx.DiGraph
        """
        return self._network(None, None).to_networkx()

    def _network(self, threshold: float | None, table: Table | None) -> Consensus:
        if threshold is not None:
            return self.ensemble._network(threshold, table)
        contents, kept = self._contents, np.flatnonzero(self._verdicts.trusted)
        about = {"probability": contents.moments.p, "direction": contents.direction, "q": self._verdicts.q}
        about = {name: column[kept] for name, column in about.items()}
        votes = np.where(self._verdicts.arrow[kept], about["direction"], 0.5)
        return consensus(contents.pairs.subset(kept), contents.knowledge, votes, **about)

    centrality, centrality_stability = weights.centrality, weights.centrality_stability
    weights = weights.weights
    query, simulate, export = predicting.query, predicting.simulate, exporting.export

    def alternatives(self) -> pd.DataFrame:
        """Sets of edges that stand in for each other: nearly every replicate has one, but none is trusted.

        A row has the `edges`, their own `probabilities`, the `probability` of at least one, and the
        `covariance` of the first two, which is negative.

        Returns
        -------
        DataFrame
        """
        contents, rows = self._contents, []
        for members in self._verdicts.stand_ins:
            x, p = contents.moments.x[:, members].toarray() > 0, contents.moments.p[members]
            covariance = x[:, :2].all(axis=1).mean() - p[0] * p[1]
            rows.append(
                (tuple(contents.pairs.edges(members)), tuple(p.tolist()), x.any(axis=1).mean(), covariance)
            )
        return pd.DataFrame(rows, columns=["edges", "probabilities", "probability", "covariance"])

    def false_share(self, threshold: float) -> float:
        """The estimated share of false edges among those of at least this probability. NaN if none is.

        Parameters
        ----------
        threshold : float

        Returns
        -------
        float
        """
        return float(self._findings.false_share(np.array(number("threshold", threshold, most=1))))

    def calibration(self) -> pd.DataFrame:
        """For thresholds from 0.1 up: the `edges` that reach it, `expected_false`, `false_share`.

        Returns
        -------
        DataFrame
        """
        thresholds = np.arange(4, 41) / 40
        edges, shares = (
            reaching(self._findings.calibration.found, thresholds),
            self._findings.false_share(thresholds),
        )
        expected = np.nan_to_num(edges * shares)
        return pd.DataFrame(
            {"threshold": thresholds, "edges": edges, "expected_false": expected, "false_share": shares}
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
            "assessment": {**findings.to_entry(self._findings, arrays), "methods": self.methods},
        }
        preview = partial(assessed_preview, self._contents, self._findings, self._verdicts)
        return Document(manifest, arrays, preview)

    @classmethod
    def _from_file(cls, file: Opened) -> Assessment:
        entry, ensemble = file.manifest["assessment"], Ensemble._from_file(file)
        return cls(ensemble, findings.from_entry(file, entry, len(ensemble.nodes)), str(entry["methods"]))

    def _report(self) -> tuple[str, None, Iterable[str]]:
        details = wording.details(self._contents, self._findings, self._verdicts)
        return self.headline, None, [*details, *self.warnings]
