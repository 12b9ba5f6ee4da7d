"""SPSS and Stata files, which say more about a column than its cells do."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyreadstat

from bnvar._data.column import Declared


def read_statistical(
    path: Path, encoding: str | None, require_width: Callable[[int], None]
) -> tuple[pd.DataFrame, dict[str, Declared]]:
    """The codes that the file declares missing come as gaps."""
    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    require_width(read(path, metadataonly=True, encoding=encoding)[1].number_columns or 0)
    cells, about = read(path, encoding=encoding)
    table = pd.DataFrame(cells).infer_objects()
    table.index += 1
    return table, {
        name: Declared(dict(about.variable_value_labels.get(name, {})), about.variable_measure.get(name, ""))
        for name in table
    }
