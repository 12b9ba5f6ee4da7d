"""One graph for a whole ensemble."""

from __future__ import annotations

import itertools
from collections.abc import Hashable

import networkx as nx
import numpy as np

from bnvar._display import count
from bnvar._edges.pairs import Pairs
from bnvar._errors import warn
from bnvar._labels import sort_key
from bnvar.learners._knowledge import Knowledge


def consensus(pairs: Pairs, p: np.ndarray, direction: np.ndarray, knowledge: Knowledge) -> nx.DiGraph:
    """Orient these edges: first as knowledge demands, then by majority, the strongest first.

    A tie stays undirected. So does an edge whose arc would close a cycle or pass the cap on parents, unless
    knowledge rules out its other direction: then it is left out.
    """
    nodes, (u, v) = pairs.nodes, pairs.ends()
    u, v, share = np.where(direction < 0.5, [v, u, 1 - direction], [u, v, direction])
    u, v = u.astype(np.int64), v.astype(np.int64)
    forward, backward = knowledge._allows(u, v), knowledge._allows(v, u)
    turned, forced = backward & ~forward, forward != backward
    u, v, share = np.where(turned, v, u), np.where(turned, u, v), np.where(turned, 1 - share, share)
    required = np.isin(u * pairs.n + v, knowledge.required)
    rank = np.argsort(sorted(range(pairs.n), key=lambda i: sort_key(nodes[i])))
    graph, one_way = nx.empty_graph(nodes, nx.DiGraph), nx.empty_graph(nodes, nx.DiGraph)
    for i in np.lexsort((rank[v], rank[u], -share.round(12), -p, ~forced, ~required)):
        if not (forward[i] or backward[i]):
            continue
        source, target = nodes[u[i]], nodes[v[i]]
        oriented = (
            (share[i] > 0.5 or forced[i])
            and one_way.in_degree[target] < knowledge.cap
            and not nx.has_path(one_way, target, source)
        )
        if oriented:
            one_way.add_edge(source, target)
        elif forced[i]:
            continue
        else:
            graph.add_edge(target, source, probability=float(p[i]), direction=float(1 - share[i]))
        graph.add_edge(source, target, probability=float(p[i]), direction=float(share[i]))
    return graph


def as_dag(graph: nx.DiGraph) -> nx.DiGraph:
    """Orient the undirected edges, with no new collider where that is possible (Dor and Tarsi, 1992)."""
    left, dag = graph.copy(), nx.empty_graph(graph, nx.DiGraph)

    def new_colliders(sink: object) -> int:
        return sum(
            (left.has_edge(sink, a) or left.has_edge(sink, b))
            and not (left.has_edge(a, b) or left.has_edge(b, a))
            for a, b in itertools.combinations(left.pred[sink], 2)
        )

    while left:
        sinks = [v for v in left if all(left.has_edge(child, v) for child in left.succ[v])]
        sink = min(sinks, key=lambda v: (new_colliders(v), left.in_degree[v], sort_key(v)))
        dag.add_edges_from((parent, sink) for parent in left.pred[sink])
        left.remove_node(sink)
    return dag


def added_colliders(graph: nx.DiGraph, dag: nx.DiGraph) -> list[tuple[Hashable, Hashable, Hashable]]:
    """Each a → c ← b of the DAG, with a and b not joined, that the graph left undirected."""
    return [
        (a, c, b)
        for c in dag
        for a, b in itertools.combinations(dag.pred[c], 2)
        if (graph.has_edge(c, a) or graph.has_edge(c, b))
        and not (graph.has_edge(a, b) or graph.has_edge(b, a))
    ]


def oriented(graph: nx.DiGraph) -> nx.DiGraph:
    """`as_dag`, with a warning if the DAG says something that the graph does not."""
    dag = as_dag(graph)
    if added := added_colliders(graph, dag):
        a, c, b = added[0]
        warn(
            "No Bayesian network has just the independences of this graph, as with any that is not chordal. "
            f"Directing its edges added {count(len(added), 'collider')} that the data did not ask for, such "
            "as "
            f'{a!r} → {c!r} ← {b!r}. To avoid that, use a learner of Bayesian networks, such as "hc".',
            UserWarning,
        )
    return dag
