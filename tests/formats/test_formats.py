"""Each format is read back by the program that it is for."""

import io
import json
import shutil
import subprocess
from urllib.parse import unquote

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from bnvar._data.table import Columns
from bnvar._formats import graphs
from bnvar._formats.bif import bif
from bnvar._networks.network import BayesianNetwork
from tests.tools import ask_r, require

LABELS = [
    *("age, in years", "µg/l", "café", "cafe", "Cafe", "年齢", 'say "hi"', "it's", "a\\", "a\\N", "bell\a"),
    *("two\nlines", 1, "1", "1_2", ("dose", 2), "", " ", "a:b|c[d]", "<b>&amp;", "%3", "x // y; {z}"),
    *("defaulted", "table1", "probability", "variable", "a -> b", "\ud800", "node", "edge", "Graph", "a#b"),
]
LEVELS = ["no, never", "-1.5", "1.5", 1, "1", "(a); {b}", "très", "", "table 1", "http://x"]


def chain():
    graph = nx.path_graph(LABELS, nx.DiGraph)
    nx.set_edge_attributes(graph, -0.25, "weight")
    return graph


def named_arcs(graph, names):
    assert len(set(names.values())) == len(graph)
    return {(names[u], names[v]) for u, v in graph.edges}


def test_graphml_keeps_every_node_and_attribute():
    graph = chain()
    content, names = graphs.graphml(graph)
    read = nx.read_graphml(io.BytesIO(content))
    assert list(read) == list(names.values()) and set(read.edges) == named_arcs(graph, names)
    assert {weight for *_, weight in read.edges(data="weight")} == {-0.25}
    assert [names[label] for label in ("age, in years", "µg/l", "1", "1_2")] == [*LABELS[:2], "1", "1_2"]


def test_graphviz_draws_the_labels():
    require(shutil.which("dot"), "Graphviz")
    graph = chain()
    graph.add_edge(LABELS[1], LABELS[0], weight=-0.25)
    content, names = graphs.dot(graph)
    read = json.loads(subprocess.run(["dot", "-Tjson"], input=content, capture_output=True).stdout)
    found = [node["name"] for node in read["objects"]]
    assert found == list(names.values())
    arcs = {(found[e["tail"]], found[e["head"]]): e for e in read["edges"]}
    assert set(arcs) == named_arcs(chain(), names) and {e["strength"] for e in arcs.values()} == {"-0.25"}
    assert [arc for arc, e in arcs.items() if e.get("dir") == "none"] == [tuple(LABELS[:2])]
    for label, node in zip(LABELS, read["objects"], strict=True):
        if str(label).isprintable() and str(label).strip():
            assert [step["text"] for step in node["_ldraw_"] if "text" in step] == [str(label)]


def test_dagitty_reads_its_graph(tmp_path):
    graph = chain()
    graph.add_edge(LABELS[1], LABELS[0])
    content, names = graphs.dagitty(graph)
    assert content.startswith('pdag {\n  "age, in years"\n  "µg/l"\n'.encode())
    (path := tmp_path / "g.dagitty").write_bytes(content)
    code = "e <- edges(dagitty(paste(readLines(path), collapse=intToUtf8(10))))"
    lines = ask_r("dagitty", code + "; writeLines(paste(e$v, e$w, e$e, sep='@'))", path)
    read = {tuple(line.split("@")[:2]): line.split("@")[2] for line in lines}
    assert set(read) == named_arcs(chain(), names)
    assert [arc for arc, kind in read.items() if kind != "->"] == [tuple(LABELS[:2])]


def test_bnlearn_reads_the_model_string(tmp_path):
    assert graphs.model_string(nx.DiGraph(["ab", "ac", "bc"])).content == b"[a][b|a][c|a:b]\n"
    graph = chain()
    graph.add_edge(LABELS[0], LABELS[2])
    content, names = graphs.model_string(graph)
    (path := tmp_path / "g.txt").write_bytes(content)
    code = "a <- arcs(model2network(readLines(path))); writeLines(paste(a[, 1], a[, 2], sep='@'))"
    assert {tuple(line.split("@")) for line in ask_r("bnlearn", code, path)} == named_arcs(graph, names)


@pytest.fixture(scope="module")
def network():
    """Each node has the two before it as parents."""
    random = np.random.default_rng(0)
    levels = [pd.Index(LEVELS[: 2 if v % 3 else None], dtype=object) for v in range(len(LABELS))]
    families = []
    for v, own in enumerate(levels):
        parents = tuple(range(max(v - 2, 0), v))
        size = int(np.prod([len(levels[u]) for u in parents]))
        families.append((parents, (), random.dirichlet(np.full(len(own), 0.2), size)))
    return BayesianNetwork.of(Columns(tuple(LABELS), levels), families)


def test_pgmpy_reads_the_probabilities(network):
    from pgmpy.readwrite import BIFReader

    content, names = bif(network)
    reader = BIFReader(string=content.decode("ascii"), include_properties=True)
    model = reader.get_model()
    assert model.check_model() and names["age, in years"] == "age_in_years" and names["cafe"] == "cafe"
    for label, family in zip(LABELS, network.families, strict=True):
        cpd = model.get_cpds(names[label])
        assert cpd.variables[1:] == [names[LABELS[u]] for u in family.discrete]
        np.testing.assert_array_equal(cpd.get_values().T, family.parameters)
        kept = reader.variable_properties[names[label]][0].partition("=")[2].strip()
        assert unquote(kept, errors="surrogatepass") == str(label)


def test_bnlearn_reads_the_probabilities(network, tmp_path):
    content, names = bif(network)
    (path := tmp_path / "m.bif").write_bytes(content)
    code = "for (v in read.bif(path)) writeLines(paste(c(v$node, v$prob), collapse=' '))"
    lines = [line.split() for line in ask_r("bnlearn", code, path)]
    assert [line[0] for line in lines] == list(names.values())
    for v, (line, family) in enumerate(zip(lines, network.families, strict=True)):
        shaped = family.parameters.reshape(network.columns.levels[[*family.discrete, v]])
        np.testing.assert_allclose(np.array(line[1:], float), np.moveaxis(shaped, -1, 0).ravel("F"))
