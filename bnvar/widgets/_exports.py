"""What the dashboard lets the user take away."""

from __future__ import annotations

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from bnvar._formats import graphs
from bnvar._results.assessment import Assessment
from bnvar._results.comparison import Comparison
from bnvar._results.ensemble import Ensemble
from bnvar._results.groups import GroupComparison
from bnvar.plot import _scenes
from bnvar.plot._captions import caption

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"


def edge_table(result: Ensemble | Assessment) -> bytes:
    """The edges seen, as CSV."""
    table = result.edges().query("probability > 0").sort_values("probability", ascending=False, kind="stable")
    return _csv(table, ["source", "target"])


def comparison_table(comparison: Comparison) -> bytes:
    return any_table(comparison.table())


def any_table(table: pd.DataFrame) -> bytes:
    return _csv(table, [name for name in table if not is_numeric_dtype(table[name])])


def _csv(table: pd.DataFrame, labels: list[Any]) -> bytes:
    """An apostrophe keeps a spreadsheet from running a label as a formula."""
    for name in labels:
        table[name] = table[name].map(lambda label: re.sub(_FORMULA, "'", str(label)), na_action="ignore")
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")  # Excel needs the mark


def graphml(result: Ensemble | Assessment, threshold: float, replicate: int | None = None) -> bytes:
    """The network that the screen shows."""
    graph = _scenes.graph(result, threshold, replicate)
    which = (
        f"Threshold {threshold:g}. {_scenes.arrowhead(result)}"
        if replicate is None
        else f"Replicate {replicate}."
    )
    undirected = "An edge with no arrowhead is two opposite arcs."
    graph.graph["description"] = " ".join([*caption(result), which, undirected])
    return graphs.graphml(graph).content


def saved(result: Ensemble | Assessment | Comparison | GroupComparison) -> bytes:
    with TemporaryDirectory() as folder:
        result.save(path := Path(folder, "result.bnvar"))
        return path.read_bytes()
