"""A comparison's table, as the dashboard and the file viewer show it."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from bnvar._display import figure, span

_HEADER = {"mean_edges": "Edges", "total": "Total variance", "interval": "95% interval"}
_HEADER |= {"total_normalized": "Normalized", "bias": "Squared bias", "mean_shd": "SHD", "seconds": "Seconds"}


def cells(table: pd.DataFrame, names: Sequence[str]) -> list[list[str]]:
    """The header, and then a row for each ensemble of `Comparison.table`."""
    ends = zip(table.total_lower, table.total_upper, strict=True)
    intervals = [span(None if pd.isna(low) else (low, high)) for low, high in ends]
    shown = (
        table.filter(_HEADER).dropna(axis=1, how="all").map(figure).assign(interval=intervals).filter(_HEADER)
    )
    rows = ([name, *row] for name, row in zip(names, shown.to_numpy().tolist(), strict=True))
    return [["Ensemble", *(_HEADER[column] for column in shown)], *rows]
