"""One ensemble as an entry of the manifest and a folder of arrays, and back."""

from __future__ import annotations

from typing import Any

import numpy as np

from bnvar import _limits
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs
from bnvar._files.archive import Opened, require
from bnvar._graphs import Graphs
from bnvar._labels import from_json, to_json
from bnvar._networks.network import BayesianNetwork
from bnvar._running.settings import Settings
from bnvar._running.source import Source
from bnvar.learners._knowledge import Knowledge

_KNOWLEDGE = ("n", "required", "forbidden", "tiers", "continuous", "max_parents", "past", "targets")


def to_entry(ensemble: Contents, folder: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    graphs, chosen, source = ensemble.graphs, ensemble.pairs.chosen, ensemble.source
    starts, arcs = graphs.arcs()
    arrays[f"{folder}/starts"], arrays[f"{folder}/arcs"] = starts.astype("<i8"), arcs.astype("<i4")
    if chosen is not None:
        arrays[f"{folder}/pairs"] = chosen.astype("<i4")
    if ensemble.seconds is not None:
        arrays[f"{folder}/seconds"] = ensemble.seconds.astype("<f8")
    return {
        "nodes": [to_json(node) for node in ensemble.pairs.nodes],
        "replicates": len(graphs),
        "all_pairs": chosen is None,
        "knowledge": {name: getattr(ensemble.knowledge, name) for name in _KNOWLEDGE},
        "settings": ensemble.settings and ensemble.settings._to_json(),
        "model": source and source.model and source.model.to_json(),
        "warnings": list(ensemble.notes),
    }


def checked_arcs(codes: np.ndarray, n: int) -> np.ndarray:
    require(((codes >= 0) & (codes < n * n) & (codes % (n + 1) != 0)).all(), "an arc joins no two nodes")
    return codes


def ensembles_in(file: Opened) -> list[Contents]:
    return [_from_entry(file, str(i), entry) for i, entry in enumerate(file.manifest["ensembles"])]


def _from_entry(file: Opened, folder: str, entry: dict[str, Any]) -> Contents:
    def array(name: str, dtype: type = np.int64) -> np.ndarray:
        return file.array(f"{folder}/{name}", dtype)

    nodes, m = tuple(map(from_json, entry["nodes"])), entry["replicates"]
    n = len(nodes)
    require(2 <= len(set(nodes)) == n <= _limits.COLUMNS, "its nodes are not a list of distinct labels")
    starts, arcs = array("starts"), checked_arcs(array("arcs"), n)
    whole = 1 <= m == len(starts) - 1 and starts[0] == 0 and starts[-1] == len(arcs)
    require(whole and (np.diff(starts) >= 0).all(), "its replicates are incomplete")
    require(
        (np.diff(np.arange(m).repeat(np.diff(starts)) * n * n + arcs) > 0).all(), "its arcs are out of order"
    )
    graphs = Graphs.of_arcs(n, starts, arcs)
    pairs = Pairs(nodes, None if entry["all_pairs"] else checked_arcs(array("pairs"), n))
    require(
        len(pairs) and (pairs.chosen is None or pairs.locate(*pairs.ends()).min() >= 0), "it has no pairs"
    )
    listed: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in entry["knowledge"].items()
    }
    knowledge = Knowledge(**listed)
    by_node = knowledge.tiers, knowledge.continuous, knowledge.targets
    require(knowledge.n == n and set(map(len, by_node)) <= {0, n}, "its tiers are cut")
    require(set(knowledge.past) <= set(range(n)), "a node of its past does not exist")
    settings = entry["settings"] and Settings._from_json(entry["settings"])
    seconds = array("seconds", np.float64) if settings else None
    require(seconds is None or len(seconds) == m, "its times are incomplete")
    source = entry["model"] and Source(None, BayesianNetwork.from_json(entry["model"]))
    return Contents(graphs, pairs, knowledge, settings, seconds, tuple(map(str, entry["warnings"])), source)
