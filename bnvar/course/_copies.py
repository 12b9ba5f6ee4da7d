"""The notebooks in `_source` are the instructor's copies.

A student's copy is made from one by `_for_students`.
"""

import os
import re
from pathlib import Path

import nbformat

from bnvar._writing import FileKind, writing

_SOURCE = Path(__file__).with_name("_source")
_UNTOUCHED = FileKind("empty", lambda _: False)  # any notebook may hold a student's work
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$", re.MULTILINE | re.DOTALL)


def names() -> list[str]:
    """The notebooks' file names, in the order of the course.

    Returns
    -------
    list of str

    Examples
    --------
    >>> names()[0]
    '0-reading-a-graph.ipynb'
    """
    return sorted(path.name for path in _SOURCE.glob("*.ipynb"))


def copy(folder: str | os.PathLike[str], *, solutions: bool = False) -> list[Path]:
    """Write the notebooks into `folder`. An existing file is left as it is.

    Parameters
    ----------
    folder : str or path
        Created if need be.
    solutions : bool
        Write the instructor's copies, which nbgrader also takes as an assignment's source.

    Returns
    -------
    list of Path
        Those that were written.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    written = [path for path in (Path(folder, name) for name in names()) if not path.exists()]
    for path in written:
        notebook = nbformat.read(_SOURCE / path.name, as_version=4)
        text = nbformat.writes(notebook if solutions else _for_students(notebook))
        with writing(path, _UNTOUCHED) as file:
            file.write(f"{text}\n".encode())
    return written


def _for_students(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    for cell in notebook.cells:
        role = cell.metadata.get("nbgrader", {})
        if role.get("solution"):
            cell.source = _SOLUTION.sub(_blank, cell.source) if cell.cell_type == "code" else "*Your answer.*"
        elif role.get("grade"):
            cell.metadata.tags = ["raises-exception"]  # Run All carries on past an exercise not yet done
    return notebook


def _blank(solution: re.Match[str]) -> str:
    """What the solution's last statement assigns or returns, with the value left open."""
    indent, body = solution.groups()
    opening = re.findall(rf"^{indent}(return|\w+ =) ", body, re.MULTILINE)[-1]
    return f"{indent}{opening} ...  # your answer"
