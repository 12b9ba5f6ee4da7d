"""The table: what was made of each column, and the means to correct it."""

from __future__ import annotations

from functools import partial
from typing import Any

import ipywidgets as w

from bnvar._data import Dataset, record
from bnvar._display import count
from bnvar._errors import listing
from bnvar.plot._figures import Panel, written
from bnvar.widgets import _parts
from bnvar.widgets._data_options import FIELDS, MENUS, ROLES, named, read_list, with_role, without
from bnvar.widgets._state import State
from bnvar.widgets._table import Table, first_table
from bnvar.widgets._upload import Upload
from bnvar.widgets._view import View

_PREPARED = (
    "This table came as a Dataset, so the rows and columns that it left out cannot be brought back here. "
    "Upload its file to decide about those too."
)


class Data(View):
    """Each column's kind, levels and missing cells, with menus to correct them.

    Parameters
    ----------
    source : table or view, optional
        Anything that `bnvar.Dataset` takes, or a view whose table to share. By default an example.
    """

    _title = "Data"
    _guide = "Check that each column was read as you meant it; every change here reruns the bootstrap."
    _follows, _needs_ensemble, _panel_size = ("_table",), False, (8, 4.5)

    def __init__(self, source: Any = None) -> None:
        shared = isinstance(source, State | View)
        table = None if shared else first_table(source)
        super().__init__(source if shared else None)
        self.state._table = table or self.state._table
        self._column = self._when(w.Dropdown(description="Column"))
        roles = [("as found", ""), *((words, option) for option, words in ROLES.items())]
        self._role = self._when(w.Dropdown(options=roles, description="is"), self._set_role)
        self._menus = {
            name: self._when(w.Dropdown(description=menu.label), partial(self._set, name))
            for name, menu in MENUS.items()
        }
        self._fields = {
            name: self._when(w.Text(description=label, continuous_update=False), partial(self._type, name))
            for name, label in FIELDS.items()
        }
        self._reset = self._button("Reset", lambda: self._reread({}), "Read the table as it was found")
        self._roles = _parts.tight(self._column, self._role)
        self._corrections = _parts.tools(
            self._roles, *self._menus.values(), *self._fields.values(), self._reset
        )
        self._summary, self._columns, self._upload = w.HTML(), w.HTML(), Upload(self.state)
        self._upload._wake(True)
        self._build(self._upload, self._summary, self._corrections, self._columns)

    @property
    def dataset(self) -> Dataset | None:
        """The table as corrected here, if it can be used."""
        table = self.state._table
        return table.dataset if table and not table.error else None

    def _set(self, name: str, index: int) -> None:
        self._put(name, MENUS[name].choices(self.state._table)[index][1], default=not index)

    def _type(self, name: str, typed: str) -> None:
        self._put(name, values := read_list(typed), default=not values)

    def _put(self, name: str, value: Any, default: bool) -> None:
        others = {option: held for option, held in self.state._table.options.items() if option != name}
        self._reread(others if default else others | {name: value})

    def _set_role(self, role: str) -> None:
        table = self.state._table
        self._reread(with_role(table, table.labels[self._column.value], role))

    def _reread(self, options: dict[str, Any]) -> None:
        table = self.state._table.read(**options)
        chosen = [label for role in ROLES for label in named(options, role)]
        if table.labels and (gone := [label for label in chosen if label not in table.labels]):
            self._reread(without(options, gone))
            note = f"What was chosen for {listing(gone)} is undone, as the table now has no such column."
            self._message.value = _parts.text(note, "warning")
        else:
            self.state._use(table)

    def _draw(self) -> None:
        table = self.state._table
        usable = table is not None and table.dataset is not None
        _parts.show(self._corrections, usable)
        if not usable:
            self._summary.value = _parts.text(
                "This result came without a table to show. Upload one to start afresh."
            )
            self._columns.value = ""
            return
        self._offer(table)
        if table.error:
            self._summary.value = _parts.failure(table.error)
        else:
            self._summary.value = (
                _parts.text(self._size(), "lead")
                + _parts.text(" ".join(record.sentences(table.dataset._record)))
                + _parts.warnings(table.notes)
            )
        self._summary.value += _parts.text(_PREPARED) * isinstance(table.origin, Dataset)
        rows, header = self._rows(), ["Column", "Kind", "Levels", "Values", "Missing cells", "Note"]
        self._columns.value = _parts.table(header, rows) if rows else ""

    def _offer(self, table: Table) -> None:
        labels = table.labels
        _parts.show(self._roles, labels)
        if labels:
            chosen = min(self._column.value or 0, len(labels) - 1)
            _parts.offer(self._column, [(str(label), i) for i, label in enumerate(labels)], chosen)
            self._role.value = next((r for r in ROLES if labels[chosen] in named(table.options, r)), "")
        for name, menu in MENUS.items():
            _parts.show(self._menus[name], applies := name in table.options or menu.applies(table))
            if applies:
                words, values = zip(*menu.choices(table), strict=True)
                index = values.index(table.options.get(name, values[0]))
                _parts.offer(self._menus[name], [(word, i) for i, word in enumerate(words)], index)
        for name, field in self._fields.items():
            field.value = ", ".join(map(str, table.options.get(name, ())))
        self._reset.disabled = not table.options

    def _size(self) -> str:
        table = self.state._table
        rows, columns = count(len(table.dataset), "row"), len(table.source.columns)
        return f"{table.name}: {rows} and {columns:,} columns in use"

    def _rows(self) -> list[tuple[Any, ...]]:
        summary = self.state._table.dataset.summary()
        return [(r[0], r.kind, r.levels or "", r.values, r.missing, r.note) for r in summary.itertuples()]

    def _panels(self) -> list[Panel]:
        if self.dataset is None:
            return []
        lines = [f"{label}: {kind}; {values or note}" for label, kind, _, values, _, note in self._rows()]
        return [written(self._size(), [*lines[:18], *[f"and {len(lines) - 18} more"] * (len(lines) > 18)])]
