"""The table: what was made of each column, and the means to correct it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w

from bnvar import examples
from bnvar._data import Dataset
from bnvar._display import count
from bnvar.plot._figures import Panel, written
from bnvar.widgets import _parts, _table
from bnvar.widgets._state import State
from bnvar.widgets._upload import Upload
from bnvar.widgets._view import View

_KINDS = [("as found", ""), ("discrete", "discrete"), ("continuous", "continuous"), ("dropped", "drop")]
_MISSING = [("drop the row", "drop"), ("make a level", "level"), ("refuse", "error")]
_DEFAULTS = {"missing": "drop", "bins": 0, "decimal": "", "sheet": ""}


class Data(View):
    """Each column's kind, levels and missing cells.

    `dataset` is the table as corrected here, if it can be used.
    """

    _title = "Data"
    _guide = "Check that each column was read as you meant it; every change here reruns the bootstrap."
    _follows, _needs_ensemble, _panel_size = ("_table", "_request"), False, (8, 4.5)

    def __init__(self, source: Any = None) -> None:
        shared = isinstance(source, State | View)
        table = None if shared else _table.first_table(source)
        super().__init__(source if shared else None)
        self.state._table = table or self.state._table
        upload = Upload("Upload a table…", self._uploaded, self._failed)
        self._example = w.Dropdown(
            options=[("Choose…", ""), *((n, n) for n in examples.names())], description="or an example"
        )
        self._when(self._example, lambda name: self._use(_table.example(name)) if name else None)
        self._column, self._kind = (
            self._when(w.Dropdown(description="Column")),
            w.Dropdown(options=_KINDS, description="is"),
        )
        self._options = {
            "missing": w.Dropdown(options=_MISSING, description="Missing cells"),
            "bins": w.Dropdown(
                options=[("no", 0), *((f"{n} levels", n) for n in range(2, 7))], description="Cut numbers"
            ),
            "decimal": w.Dropdown(
                options=[("as found", ""), ("point", "."), ("comma", ",")], description="Decimals"
            ),
            "sheet": w.Text(description="Sheet", continuous_update=False),
        }
        for name, control in self._options.items():
            self._when(control, partial(self._set, name))
        self._corrections = _parts.tools(
            _parts.classed(w.HBox([self._column, self._when(self._kind, self._set_kind)]), "tight"),
            *self._options.values(),
        )
        self._summary, self._columns = w.HTML(), w.HTML()
        self._build(_parts.tools(upload, self._example), self._summary, self._corrections, self._columns)

    @property
    def dataset(self) -> Dataset | None:
        table = self.state._table
        return table.dataset if table and not table.error else None

    def _use(self, table: _table.Table) -> None:
        with self.state._lock:
            old = self.state._table
            known = (
                table.truth
                if old is None or old.origin is not table.origin
                else self.state.truth or old.truth
            )
            nodes = set(table.source.columns.labels) if table.source else set()
            self.state._show(None)
            self.state.truth = known if known is not None and set(known) <= nodes else None
            self.state._table = table

    def _uploaded(self, path: Path) -> None:
        self._use(_table.Table(path, path.name, repr(path.name)).read())

    def _set(self, name: str, value: Any) -> None:
        self._reread(self.state._table.options | {name: value})

    def _set_kind(self, kind: str) -> None:
        table = self.state._table
        label, options = table.dataset._labels[self._column.value], dict(table.options)
        for _, option in _KINDS[1:]:
            options[option] = [other for other in options.get(option, []) if other != label] + [label] * (
                option == kind
            )
        self._reread(options)

    def _reread(self, options: dict[str, Any]) -> None:
        self._use(self.state._table.read(**{k: v for k, v in options.items() if v and v != _DEFAULTS.get(k)}))

    def _draw(self) -> None:
        table = self.state._table
        dataset = table and table.dataset
        _parts.show(self._corrections, dataset is not None)
        if dataset is None:
            self._summary.value = _parts.text(
                "This result came without a table to show. Upload one to start afresh."
            )
            self._columns.value = ""
            return
        self._example.value = next((n for n in examples.names() if table.name == f"Example: {n}"), "")
        labels = list(getattr(dataset, "_labels", []))
        chosen = min(self._column.value or 0, len(labels) - 1) if labels else None
        _parts.offer(self._column, [(str(label), i) for i, label in enumerate(labels)], chosen)
        label = None if chosen is None else labels[chosen]
        self._kind.value = next((kind for _, kind in _KINDS if label in table.options.get(kind, ())), "")
        self._kind.disabled = not labels
        for name, control in self._options.items():
            control.value = table.options.get(name, _DEFAULTS[name])
        _parts.show(self._options["sheet"], table.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")))
        if table.error:
            self._summary.value = _parts.failure(table.error)
        else:
            self._summary.value = _parts.text(self._size(), "lead") + _parts.texts(
                dataset.warnings, "warning"
            )
        rows = self._rows()
        header = ["Column", "Kind", "Levels", "Values", "Missing cells", "Note"]
        self._columns.value = _parts.table(header, rows) if rows else ""

    def _size(self) -> str:
        table = self.state._table
        return (
            f"{table.name}: {count(len(table.dataset), 'row')} and {len(table.source.columns):,} columns in "
            "use"
        )

    def _rows(self) -> list[tuple[Any, ...]]:
        summary = self.state._table.dataset.summary()
        return [(r[0], r.kind, r.levels or "", r.values, r.missing, r.note) for r in summary.itertuples()]

    def _panels(self) -> list[Panel]:
        if self.dataset is None:
            return []
        lines = [f"{label}: {kind}; {values or note}" for label, kind, _, values, _, note in self._rows()]
        return [written(self._size(), [*lines[:18], *[f"and {len(lines) - 18} more"] * (len(lines) > 18)])]
