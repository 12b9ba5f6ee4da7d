import ast
import inspect
import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import matplotlib
import pytest

import bnvar
from bnvar.learners import Knowledge, Resample

ROOT = Path(__file__).parents[2]
PATHS = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = {path: path.read_text("utf-8") for path in PATHS}


def blocks(text, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


with_examples = pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if blocks(text, "python")], ids=lambda p: p.name
)


@pytest.fixture(scope="module")
def interpreter():
    """One for all the pages, each in a namespace of its own. Some register things, so it is not this one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), matplotlib.use, ["agg"]) as pool:
        yield pool


@with_examples
def test_the_python_examples_run(page, interpreter, tmp_path):
    (script := tmp_path / "example.py").write_text(blocks(PAGES[page], "python"), "utf-8")
    interpreter.submit(os.chdir, tmp_path).result()
    interpreter.submit(
        exec, f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')", {}
    ).result()


def private_names(code):
    """What the code imports from bnvar, or reaches through it, by a name that starts with an underscore."""
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            names.append(ast.unparse(node))
    return [name for name in names if re.match(r"bnvar(\.\w+)*\._(?!_)", name)]


@pytest.mark.parametrize(
    "code", ["import bnvar._x", "from bnvar.plot._x import y", "from bnvar import _x", "bnvar.plot._x.y()"]
)
def test_a_private_name_is_noticed(code):
    assert private_names(code)


@with_examples
def test_the_examples_use_public_names_only(page):
    assert private_names(blocks(PAGES[page], "python")) == []


@pytest.mark.slow
def test_the_bnvar_commands_run(asia, tmp_path):
    asia.to_csv(tmp_path / "table.csv", index=False)
    lines = [
        line
        for text in PAGES.values()
        for line in blocks(text, "sh").splitlines()
        if line.startswith("bnvar ")
    ]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", "\n".join(lines)], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "run.html").exists()


def test_every_link_leads_somewhere():
    changelog = ROOT / "CHANGELOG.md"
    for page, text in (PAGES | {changelog: changelog.read_text("utf-8")}).items():
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, (page.name, file, anchor)


def test_the_files_that_contributors_are_sent_to_exist():
    paths = re.findall(r"`((?:bnvar|docs|js|tests)/[\w./]+)`", PAGES[ROOT / "CONTRIBUTING.md"])
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_the_citation_is_of_this_version():
    assert f"\nversion: {bnvar.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_every_public_name_is_in_the_manual():
    manual = "".join(PAGES.values())
    names = [
        name for module in (bnvar, bnvar.learners, bnvar.plot, bnvar.examples) for name in module.__all__
    ]
    names += [
        name
        for kind in (bnvar.Ensemble, bnvar.Comparison, bnvar.Assessment, bnvar.Dataset)
        for name, _ in inspect.getmembers(kind)
    ]
    assert [name for name in names if name[0] != "_" and not re.search(rf"[`.]{name}\b", manual)] == []


def public_callables():
    for module in (bnvar, bnvar.learners, bnvar.plot, bnvar.widgets, bnvar.examples, bnvar.course):
        for name in module.__all__:
            found = getattr(module, name)
            made_by_us = (bnvar.Ensemble, bnvar.Comparison, bnvar.Assessment, Resample, Knowledge)
            if (
                callable(found)
                and found not in made_by_us
                and BaseException not in getattr(found, "__mro__", ())
            ):
                yield name, found
            for part, member in (
                inspect.getmembers(found, inspect.isroutine) if isinstance(found, type) else ()
            ):
                if (
                    part[0] != "_"
                    and getattr(member, "__module__", None)
                    and member.__module__.startswith("bnvar")
                ):
                    yield f"{name}.{part}", member


def test_every_parameter_is_described():
    lacking = []
    for name, found in public_callables():
        section = (inspect.getdoc(found) or "").partition("Parameters\n----------\n")[2]
        described = {
            word
            for line in re.findall(r"^(\S[^:\n]*)", section, re.MULTILINE)
            for word in re.findall(r"\w+", line)
        }
        lacking += [
            f"{name}({p})"
            for p in inspect.signature(found).parameters
            if p != "self" and p[0] != "_" and p not in described
        ]
    assert lacking == []
