"""The contents of an ensemble whose graphs were learned elsewhere."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from bnvar import _limits
from bnvar._checks import whole
from bnvar._data.table import Columns
from bnvar._display import count
from bnvar._edges.contents import Contents
from bnvar._edges.pairs import Pairs, as_edges
from bnvar._errors import listing
from bnvar._graphs import Graphs, arcs_of, arrow_of
from bnvar.learners._base import Directed
from bnvar.learners._knowledge import Knowledge


def contents_of(
    graphs: Iterable[Any], nodes: Iterable[Hashable] | None, counts: Iterable[int] | None, learner: Directed
) -> Contents:
    """`learner` holds the knowledge."""
    if isinstance(graphs, nx.Graph | str) or not isinstance(graphs, Iterable):
        raise ValueError(f"graphs must be a list of graphs, not one {type(graphs).__name__}.")
    known = [] if nodes is None else list(nodes)
    if twice := [node for node, times in Counter(known).items() if times > 1]:
        raise ValueError(f"nodes holds {listing(twice)} more than once. Name each node once.")
    index, width, found = {node: i for i, node in enumerate(known)}, [], []
    for b, given in enumerate(graphs):  # one at a time: many networkx graphs would fill the memory
        graph = given if isinstance(given, nx.Graph) else _of_pairs(f"Graph {b}", given)
        new = [node for node in graph if node not in index]
        if new and nodes is not None:
            raise ValueError(f"Graph {b} has the nodes {listing(new)}, which nodes= lacks. Add them there.")
        index.update({node: i for i, node in enumerate(new, len(index))})
        width.append(len(index))
        found.append(arcs_of(graph, index))
    n = len(index)
    found = [arcs // max(w, 1) * n + arcs % max(w, 1) for arcs, w in zip(found, width, strict=True)]
    if counts is not None:
        times = [whole("Each count", _as_int(c), least=0) for c in counts]
        if len(times) != len(found):
            raise ValueError(
                f"counts has {len(times)} numbers for {count(len(found), 'graph')}. Give one each."
            )
        whole("The sum of counts", sum(times), most=_limits.REPLICATES)
        found = [arcs for arcs, repeat in zip(found, times, strict=True) for _ in range(repeat)]
    if not found:
        raise ValueError("graphs is empty. An ensemble needs at least one graph.")
    if not 2 <= n <= _limits.COLUMNS:
        raise ValueError(f"An ensemble needs from 2 to {_limits.COLUMNS:,} nodes, not {n:,}. See nodes=.")
    every = Graphs.of_arcs(n, np.cumsum([0, *map(len, found)]), np.concatenate(found))
    pairs = Pairs(tuple(index))
    knowledge = learner._knowledge(Columns(pairs.nodes, [None] * n))
    _refuse_disobedience(every, pairs, knowledge)
    return Contents(every, pairs, knowledge)


def _of_pairs(name: str, given: Any) -> nx.DiGraph:
    """A set of two nodes has no direction."""
    listed = list(given) if isinstance(given, Iterator) else given
    graph = nx.DiGraph(edges := as_edges(name, listed))
    if not isinstance(listed, pd.DataFrame):
        graph.add_edges_from(
            edge[::-1] for edge, one in zip(edges, listed, strict=True) if isinstance(one, Set)
        )
    return graph


def _refuse_disobedience(graphs: Graphs, pairs: Pairs, knowledge: Knowledge) -> None:
    """No graph may have an arc that is ruled out. Of an undirected edge, one direction may be."""
    ends, arrow = graphs.ends(), arrow_of(graphs.marks)
    u, v = np.where(arrow < 0, ends[::-1], ends)
    for i in np.flatnonzero(~(knowledge._allows(u, v) | (arrow == 0) & knowledge._allows(v, u)))[:1]:
        raise ValueError(
            f"Graph {graphs.owners[i]} has the arc {pairs.nodes[u[i]]!r} → {pairs.nodes[v[i]]!r}, which the "
            "knowledge rules out, so it was not learned under that knowledge. Give only the tiers=, "
            "forbidden= and required= that the graphs were learned under."
        )


def _as_int(value: Any) -> Any:
    return int(value) if isinstance(value, float | np.floating) and value.is_integer() else value
