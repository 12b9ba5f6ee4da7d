"""The table: what was made of each column, the questions and notes on it, and the means to change it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ipywidgets as w

from bnvar import Dataset, examples, load
from bnvar._display import count
from bnvar._errors import listing, names_option
from bnvar._interface import reading_sentences, taken_options
from bnvar.plot._figures import Panel, written
from bnvar.widgets import _data_options, _notebook, _parts
from bnvar.widgets._data_options import CODES, MENUS, OF_A_MATRIX, ROLES, ROWS, named, place
from bnvar.widgets._parts import Scripted
from bnvar.widgets._state import State
from bnvar.widgets._table import LoadedTable, OpenedResult, example, first_table, has_ending
from bnvar.widgets._view import View, owned

_PREPARED = (
    "This table came as a Dataset, so the rows and columns that it left out cannot be brought back here. "
    "Upload its file to decide about those too."
)
_HEADER = {"kind": "Kind", "levels": "Levels", "values": "Values", "missing": "Missing cells", "note": "Note"}
_MOST_DRAWN = 18
_NO_TABLE = "This result came without a table to show. Upload one to start afresh."
_EXAMPLES = "Such as “-999, refused”, or “none”, or by column: “age: 99; bp: 0”"


class Data(View):
    """Each column's kind, levels and missing cells, with menus to correct them.

    Parameters
    ----------
    source : table or view, optional
        Anything that `bnvar.Dataset` takes, or a view whose table to share. By default an example.
    """

    _title = "Data"
    _guide = "Check that each column was read as you meant it; every change here starts the run again."
    _follows, _panel_size = ("table", "request"), (8, 4.5)

    def __init__(self, source: Any = None) -> None:
        shared = isinstance(source, State | View)
        table = None if shared else first_table(source)
        super().__init__(source if shared else None)
        self.state.table = table or self.state.table
        self._column = self._menu("Column")
        roles = [("as found", ""), *((words, option) for option, words in ROLES.items())]
        self._role = self._menu("is", self._set_role, options=roles)
        self._menus = {name: self._menu(menu.label, partial(self._set, name)) for name, menu in MENUS.items()}
        codes = w.Text(description=CODES, placeholder="as found", continuous_update=False, tooltip=_EXAMPLES)
        self._codes = self._when(_parts.classed(codes, "codes"), self._type_codes)
        rows = w.Text(description=ROWS, placeholder="such as 500", continuous_update=False)
        self._rows = self._when(_parts.classed(rows, "codes"), self._type_rows)
        self._reset = self._button("Reset", lambda: self._reread({}), "Read the table as it was found")
        self._roles = _parts.tight(self._column, self._role)
        typed = self._codes, self._rows
        self._corrections = _parts.tools(self._roles, *self._menus.values(), *typed, self._reset)
        self._summary, self._columns, self._upload = w.HTML(), w.HTML(), Upload(self.state)
        self._quoting = not _notebook.recorded()
        self._reading = Reading(self.state, in_full=self._quoting)
        self._build(self._upload, self._summary, self._reading, self._corrections, self._columns)

    @property
    def dataset(self) -> Dataset | None:
        """The table as corrected here, if it can be used."""
        table = self.state.table
        return table.dataset if table and not table.error else None

    def _set(self, name: str, index: int) -> None:
        self._put(name, MENUS[name].choices(self.state.table, name)[index][1], default=not index)

    def _type_codes(self, typed: str) -> None:
        codes = _data_options.read_codes(typed, self.state.table.labels)
        self._put("missing_codes", codes, default=codes is None)

    def _type_rows(self, typed: str) -> None:
        if (digits := "".join(typed.replace(",", " ").split())) and not digits.isdecimal():
            raise ValueError(f"“{ROWS}” takes a whole number, such as 500.")
        self._put("rows", int(digits or 0), default=not digits)

    def _put(self, name: str, value: Any, default: bool) -> None:
        others = {option: chosen for option, chosen in self.state.table.options.items() if option != name}
        self._reread(others if default else others | {name: value})

    def _set_role(self, role: str) -> None:
        table = self.state.table
        self._reread(_data_options.with_role(table, table.labels[self._column.value], role))

    def _reread(self, options: dict[str, Any]) -> None:
        table = self.state.table.read(**options)
        chosen = [label for role in ROLES for label in named(options, role)]
        if isinstance(codes := options.get("missing_codes"), dict):
            chosen += codes
        if table.labels and (gone := [label for label in chosen if label not in table.labels]):
            self._reread(_data_options.forgetting(options, gone))
            note = f"What was chosen for {listing(gone)} is undone, as the table now has no such column."
            self._message.value = _parts.text(note, "warning")
        else:
            self.state.use(table)

    def _draw(self) -> None:
        table = self.state.table
        was_read = table is not None and table.dataset is not None
        _parts.show(self._corrections, was_read)
        if not was_read:
            self._summary.value, self._columns.value = _parts.text(_NO_TABLE), ""
            return
        self._offer(table)
        words = [] if table.error else reading_sentences(self._used)
        if isinstance(table.origin, Dataset):
            words.append(_PREPARED)
        lead = _parts.text(table.name if table.error else self._size(), "lead")
        self._summary.value = lead + _parts.text(" ".join(words))
        summary = table.dataset.summary()
        ranked = summary.kind != self._used.summary().kind
        summary.loc[ranked, "note"] = (summary.note[ranked] + "; taken by its ranks").str.removeprefix("; ")
        summary = summary[list(_HEADER) if self._quoting else ["kind", "levels", "missing"]]
        rows = list(summary.assign(levels=[n or "" for n in summary.levels]).itertuples())
        self._columns.value = _parts.table(["Column", *map(_HEADER.get, summary)], rows) if rows else ""

    @property
    def _used(self) -> Dataset:
        """With the ranks that the run takes."""
        session = self.state.session
        return (session.table if session else self.state.table).dataset

    def _offer(self, table: LoadedTable) -> None:
        labels = table.labels
        _parts.show(self._roles, labels)
        if labels:
            chosen = min(self._column.value or 0, len(labels) - 1)
            _parts.offer(self._column, [(str(label), i) for i, label in enumerate(labels)], chosen)
            self._role.value = next((r for r in ROLES if labels[chosen] in named(table.options, r)), "")
        matrix = "rows" in table.options or names_option(table.error, "rows")
        _parts.show(self._rows, matrix)
        _parts.show(self._codes, not matrix)
        self._rows.value = str(table.options.get("rows", ""))
        for name, menu in MENUS.items():
            applies = name in table.options or ((name in OF_A_MATRIX or not matrix) and menu.applies(table))
            _parts.show(self._menus[name], applies)
            if applies:
                choices = menu.choices(table, name)
                index = place(choices, table.options[name]) if name in table.options else 0
                _parts.offer(self._menus[name], [(words, i) for i, (words, _) in enumerate(choices)], index)
        self._codes.value = _data_options.write_codes(table.options.get("missing_codes"))
        self._reset.disabled = not table.options

    def _size(self) -> str:
        table = self.state.table
        noun = "case" if {"frequencies", "rows"} & taken_options(table.dataset).keys() else "row"
        rows, columns = count(len(table.dataset), noun), len(table.source.columns)
        return f"{table.name}: {rows} and {columns:,} columns in use"

    def _panels(self) -> list[Panel]:
        """A picture is saved with the notebook, so it holds no cell."""
        if self.dataset is None:
            return []
        lines = [
            f"{r[0]}: {r.kind}; {count(r.levels, 'level') + '; ' if r.levels else ''}{r.missing:,} missing"
            for r in self.dataset.summary().itertuples()
        ]
        if len(lines) > _MOST_DRAWN:
            lines[_MOST_DRAWN:] = [f"and {len(lines) - _MOST_DRAWN} more"]
        return [written(self._size(), lines)]


class Upload(View):
    """A button and a menu that change what the view `source` shows."""

    _follows = ("table", "opened")

    def __init__(self, source: Any) -> None:
        super().__init__(source)
        self._folders: list[TemporaryDirectory[str]] = []  # of the file in use, and of one that is arriving
        button = Scripted("upload")
        button.on_msg(lambda _, message, buffers: self._act(self._receive, message, b"".join(buffers)))
        names = [("Choose…", ""), *((name, name) for name in examples.names())]
        self._example = self._menu("or an example", self._choose, options=names)
        self._in_use = w.HTML()
        self._build(_parts.tools(button, self._example, self._in_use))

    def _choose(self, name: str) -> None:
        if name:
            self.state.use(example(name))

    def _receive(self, message: dict[str, Any], piece: bytes) -> None:
        if message["start"] == 0:
            self._folders.append(TemporaryDirectory(prefix="bnvar-upload-"))
            _notebook.hide(self._folders[-1].name)
        path = Path(self._folders[-1].name, Path(message["name"]).name)
        with path.open("ab") as file:
            file.write(piece)
        if not message["last"]:
            return
        if has_ending(path, ".bnvar"):
            self.state.open(OpenedResult(load(path), str(path), uploaded=True))
        else:
            self.state.use(LoadedTable(path, path.name, uploaded=True).read())
        self._forget(keep=1)

    def _forget(self, keep: int = 0) -> None:
        while len(self._folders) > keep:
            self._folders.pop(0).cleanup()

    def _draw(self) -> None:
        table, opened = self.state.table, self.state.opened
        self._example.value = table.example if table else ""
        path = table.path if table else opened and opened.path
        self._in_use.value = _parts.text(path and f"File: {Path(path).name}", "sentence")

    def _stop(self) -> None:
        super()._stop()
        self._forget()


class Reading(View):
    """With `answers`, it lists those given, each to undo. With `in_full`, notes quote their cells."""

    _follows = ("table", "request")

    def __init__(self, state: State, *, answers: bool = True, in_full: bool = False) -> None:
        super().__init__(state)
        self._lists_answers, self._in_full = answers, in_full
        self._question, self._buttons = w.HTML(), _parts.tools()
        self._asking = _parts.classed(w.VBox([self._question, self._buttons]), "asking")
        self._answered, self._notes = _parts.stacked(), w.HTML()
        self._build(self._answered, self._asking, self._notes)

    def _draw(self) -> None:
        table, request = self.state.table, self.state.request
        question = table and table.question
        # New buttons for each question, so that a late click on the last one's cannot answer this one.
        spent = [*self._buttons.children, *self._answered.children]
        self._question.value = _parts.question(question.text) if question else ""
        answer = partial(self._change, table, LoadedTable.answered)
        offered = question.answers if question else ()
        self._buttons.children = [self._button(one.words, partial(answer, one)) for one in offered]
        given = table.answers if table and self._lists_answers else ()
        self._answered.children = [self._row(table, i) for i in range(len(given))]
        for widget in list(owned(spent, set())):
            widget.close()
        if table and table.error:
            self._notes.value = "" if question else _parts.failure(table.error)
        else:
            notes = table.notes if table else request.source.notes if request else ()
            self._notes.value = _parts.warnings(notes) if self._in_full else _parts.notes(notes)
        _parts.show(self._asking, question)
        _parts.show(self._answered, given)
        _parts.show(self, question or given or self._notes.value)

    def _row(self, table: LoadedTable, i: int) -> w.HBox:
        given = table.answers[i]
        words = w.HTML(_parts.text(given.question) + _parts.text(f"Answer: {given.answer.words}", "sentence"))
        undo = partial(self._change, table, LoadedTable.undone, i)
        button = self._button("Undo", undo, "Take back this answer, and any later ones")
        return _parts.classed(_parts.tools(button, words), "answered")

    def _change(self, table: LoadedTable, change: Callable[..., LoadedTable], argument: Any) -> None:
        if table is self.state.table:
            self.state.use(change(table, argument))

    def _retake(self) -> None:
        """No picture shows it."""
