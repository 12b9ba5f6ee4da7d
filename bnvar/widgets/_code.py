"""A call as Python code, which runs as pasted into the same notebook."""

from __future__ import annotations

import ast
import contextlib
import filecmp
import itertools
import os
import shutil
from pathlib import Path
from typing import Any

import bnvar
from bnvar import Assessment, Comparison
from bnvar import _interface as core
from bnvar._call import Call
from bnvar._writing import FileKind, writing
from bnvar.learners import Learner
from bnvar.widgets import _notebook
from bnvar.widgets._data_options import named
from bnvar.widgets._state import State
from bnvar.widgets._table import EXAMPLE_ROWS, LoadedTable

_UPLOAD = FileKind("an empty file", lambda _head: False)  # so a copy replaces nothing


class _TableLost(Exception):
    """What a result was learned from has changed since, or was not saved with it."""


class Code:
    """`code` is an expression for a result, or for a call on one. By default that is the state's ensemble.

    What has no name in the notebook is given one, and an upload is copied beside it: `notes` say so.
    """

    def __init__(self, state: State, wanted: Any = None) -> None:
        self._state, self._variables = state, _notebook.variables()
        self.notes: list[str] = []
        with state.lock:
            wanted = state.ensemble if wanted is None else wanted
            if wanted is None and (request := state.request):  # no replicate is finished yet
                wanted = core.bootstrap_call(request.source, request.settings(), request.replicates)
            try:
                self.code = "" if wanted is None else self._spelled(wanted, "data")
            except _TableLost:
                self.code = ""

    @property
    def cell(self) -> str:
        imported = self._variables is None or self._variables.get("bnvar") is bnvar
        return self.code if imported else f"import bnvar\n{self.code}"

    def _spelled(self, value: Any, role: str) -> str:
        table = self._state.table
        match value:
            case Call():
                return self._call(value)
            case bnvar.Ensemble() | Assessment() | Comparison() | bnvar.GroupComparison():
                return self._result(value)
            case core.Source():
                return self._data(value)
            case Learner():
                return self._learner(value)
            case dict() if _literal(list(value)):
                return "{" + ", ".join(f"{k!r}: {self._spelled(v, role)}" for k, v in value.items()) + "}"
        if table and table.source and value is table.dataset:
            return self._data(table.source, as_dataset=True)
        if table and table.example and value is table.truth:
            return f"bnvar.examples.network({table.example!r})"
        return repr(value) if _literal(value) else self._name(value, role)

    def _call(self, call: Call) -> str:
        first, *others = call.arguments
        assessed = call.function == "assess" and isinstance(first, core.Source)
        listed = [self._data(first, assessed=True) if assessed else self._spelled(first, "data")]
        listed += [self._spelled(value, "value") for value in others]
        listed += [f"{name}={self._spelled(value, name)}" for name, value in call.options.items()]
        if not call.function.startswith("."):
            return f"bnvar.{call.function}({', '.join(listed)})"
        return listed[0] + call.function + (f"({', '.join(listed[1:])})" if listed[1:] else "")

    def _result(self, result: Any) -> str:
        """By its own call, or else as the result that was opened, or by a name."""
        opened, whole = self._state.opened_as(object), self._state.session and self._state.session.whole
        if (
            isinstance(result, Assessment)
            and isinstance(opened, Assessment)
            and core.same_findings(opened, result)
        ):
            result = opened
        if result is not opened and (call := core.call_of(result)):
            with contextlib.suppress(_TableLost):
                return self._call(call)
        if whole and result is self._state.ensemble:
            return f"{self._finished(whole)}.head({len(result)})"
        return self._finished(result)

    def _finished(self, result: Any) -> str:
        opened = self._state.opened
        parts = [] if opened is None else [("", opened.result)]
        if opened and isinstance(opened.result, Comparison):
            parts += [(f"[{key!r}]", member) for key, member in core.members(opened.result).items()]
        elif opened and isinstance(opened.result, Assessment):
            parts.append((".ensemble", opened.result.ensemble))
        for index in (index for index, part in parts if part is result):
            if opened.path is not None:
                return f"bnvar.load({self._file(opened.path, opened.uploaded)}){index}"
            return self._name(opened.result, type(opened.result).__name__.lower()) + index
        return self._name(result, type(result).__name__.lower())

    def _learner(self, learner: Learner) -> str:
        if isinstance(learner, core.Function):
            usual = (
                repr(learner) if isinstance(learner, core.Estimator) or learner.label.isidentifier() else None
            )
            return self._name(learner.source, "learner", usual)
        kind, options = type(learner), core.changed_options(learner)
        if not _literal(options):
            return self._name(learner, "learner")
        if core.LEARNERS.get(learner.name) is kind and hasattr(bnvar.learners, kind.__name__):
            return f"bnvar.learners.{learner!r}" if options else repr(learner.name)
        known = self._variables is None or self._variables.get(kind.__name__) is kind
        return repr(learner) if known else self._name(learner, "learner")

    def _data(self, source: core.Source, *, assessed: bool = False, as_dataset: bool = False) -> str:
        """Its origin with its options, if they still give its cells. `assess` takes ranks by itself."""
        if source.table is None:
            return "None"
        if source.reading is None:
            raise _TableLost
        [origin], options, table = source.reading.arguments, source.reading.options, self._state.table
        if table is None or table.origin is not origin:
            table = LoadedTable(origin, "")
        again = table.read(**options)
        if source.ranks and not assessed:
            options = options | {"ordinal": [*named(options, "ordinal"), *again.of_kind("continuous")]}
            again = table.read(**options)
        if not (_literal(options) and _same_cells((again.ranked if assessed else again).source, source)):
            for kept in (one for one in (table, table.ranked) if one.source is source):
                return self._name(kept.dataset, "data")
            raise _TableLost
        if table.example:
            code = f"bnvar.examples.sample({table.example!r}, rows={EXAMPLE_ROWS}, seed=0)"
        else:
            code = self._file(table.path, table.uploaded) if table.path else self._name(origin, "data")
        arguments = "".join(f", {name}={value!r}" for name, value in options.items())
        wrapped = arguments or (as_dataset and not isinstance(origin, bnvar.Dataset))
        reader = "Dataset.from_correlation" if "rows" in options else "Dataset"
        return f"bnvar.{reader}({code}{arguments})" if wrapped else code

    def _name(self, value: Any, role: str, usual: str | None = None) -> str:
        """Outside a notebook there are no variables to look in, so it gets the usual name."""
        if (variables := self._variables) is None:
            return usual or role
        for name in [role, *variables]:
            if variables.get(name) is value and not name.startswith("_"):
                return name
        names = (f"bnvar_{role}{i if i > 1 else ''}" for i in itertools.count(1))
        variables[name := next(name for name in names if name not in variables)] = value
        self.notes.append(f"No variable held this {role}, so it is now {name}, until the kernel restarts.")
        return name

    def _file(self, path: str, uploaded: bool) -> str:
        name = Path(path).name
        if _notebook.served():  # the folder is the server's, and all visitors share it
            self.notes.append(f"Run this in the folder that holds your {name}.")
            return repr(name)
        if not uploaded:
            return repr(path)
        stem, dot, endings = name.partition(".")
        copies = (Path(f"{stem}-{i}{dot}{endings}" if i > 1 else name) for i in itertools.count(1))
        copy = next(copy for copy in copies if not os.path.lexists(copy) or filecmp.cmp(path, copy, False))
        if not copy.exists():
            with Path(path).open("rb") as upload, writing(copy, _UPLOAD) as file:
                shutil.copyfileobj(upload, file)
            note = f"The upload was saved as {copy} in the working folder, so that the call finds it."
            self.notes.append(note)
        return repr(copy.name)


def _same_cells(a: core.Source | None, b: core.Source) -> bool:
    return a is not None and a.require_table().fingerprint() == b.require_table().fingerprint()


def _literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False
