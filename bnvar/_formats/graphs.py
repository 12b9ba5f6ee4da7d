"""The formats that hold a graph without parameters. In each graph given, an undirected edge is both arcs."""

from __future__ import annotations

import io
import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import networkx as nx

from bnvar._formats.names import distinct, printable

_ENDS = {"-": "none", "o": "odot", "<": "normal", ">": "normal"}
_IN_DAGITTY = {"-->": "->", "o->": "@->", "<->": "<->", "o-o": "@-@", "---": "--"}


class Written(NamedTuple):
    """A file's bytes, and the name that each node has in it."""

    content: bytes
    names: dict[Hashable, str]


def graphml(graph: nx.DiGraph) -> Written:
    """With the attributes of the graph, its nodes and its arcs."""
    names = dict(zip(graph, distinct(graph), strict=True))
    named = nx.relabel_nodes(graph, names)
    named.graph = {key: printable(v) if isinstance(v, str) else v for key, v in graph.graph.items()}
    buffer = io.BytesIO()
    nx.write_graphml(named, buffer, named_key_ids=True)
    return Written(buffer.getvalue(), names)


def dot(graph: nx.DiGraph) -> Written:
    """Graphviz reads `weight` as a whole number for its layout, so ours is called `strength`."""
    # A name that starts with % is taken for an anonymous one, and none can end in a backslash.
    clean = distinct(graph, lambda text: re.sub(r"\\|^%", "_", printable(text)))
    names = dict(zip(graph, clean, strict=True))
    lines = []
    for node, name in names.items():
        shown = printable(str(node)).replace("\\", "\\\\").replace("&", "&amp;")
        lines.append(f"{_quoted(name)} [label={_quoted(shown)}];")
    if legend := graph.graph.get("legend"):
        lines.append(f"label={_quoted(legend)};")
    for u, v, both_ways, about in _edges(graph):
        options = [f'{"strength" if k == "weight" else k}="{x:.6g}"' for k, x in about.items() if k != "mark"]
        if mark := about.get("mark"):
            options.append(f'mark="{mark}", dir=both, arrowtail={_ENDS[mark[0]]}, arrowhead={_ENDS[mark[2]]}')
        elif both_ways:
            options.append("dir=none")
        lines.append(f"{_quoted(names[u])} -> {_quoted(names[v])} [{', '.join(options)}];")
    return Written(_block("digraph", lines), names)


def dagitty(graph: nx.DiGraph, hidden_causes: bool = False) -> Written:
    """A `pag` if causes may be hidden. Or else a `dag`, or a `pdag` if an edge is undirected."""

    def name(text: str) -> str:
        reserved = text in ("graph", "node")
        return f"{text}_" if reserved else printable(text).replace("\\", "_").replace('"', "'")

    clean = distinct(graph, name)
    names, edges = dict(zip(graph, clean, strict=True)), list(_edges(graph))
    lines = [_quoted(name) for name in clean]
    for u, v, both_ways, about in edges:
        link = _IN_DAGITTY[about.get("mark", "---" if both_ways else "-->")]
        lines.append(f"{_quoted(names[u])} {link} {_quoted(names[v])}")
    kind = "pag" if hidden_causes else "pdag" if any(both_ways for _, _, both_ways, _ in edges) else "dag"
    return Written(_block(kind, lines), names)


def model_string(dag: nx.DiGraph) -> Written:
    """As bnlearn's model2network reads it: [a][b|a][c|a:b]."""
    clean = distinct(dag, lambda text: re.sub(r"[][|:]", "_", printable(text)))
    names = dict(zip(dag, clean, strict=True))
    families = (
        "|".join(filter(None, [names[v], ":".join(names[u] for u in dag.pred[v])]))
        for v in nx.topological_sort(dag)
    )
    return Written(("".join(f"[{family}]" for family in families) + "\n").encode(), names)


def _edges(graph: nx.DiGraph) -> Iterator[tuple[Hashable, Hashable, bool, dict[str, Any]]]:
    """Each edge once, with whether it is undirected, and its attributes."""
    place = {node: i for i, node in enumerate(graph)}
    for u, v, about in graph.edges(data=True):
        both_ways = graph.has_edge(v, u)
        if not both_ways or place[u] < place[v]:
            yield u, v, both_ways, about


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _block(kind: str, lines: list[str]) -> bytes:
    return "".join([f"{kind} {{\n", *(f"  {line}\n" for line in lines), "}\n"]).encode()
