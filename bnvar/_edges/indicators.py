"""From graphs to the matrix of their edges."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from bnvar._edges.pairs import Pairs
from bnvar._graphs import Graphs
from bnvar.learners._equivalence import loose_arcs
from bnvar.learners._knowledge import Knowledge

FORWARD, BACKWARD, UNDIRECTED = 1, 2, 3


def directions(graphs: Graphs, pairs: Pairs, knowledge: Knowledge | None = None) -> sparse.csr_array:
    """Graph × pair: FORWARD for source → target, and so on.

    Given knowledge, those of the equivalence classes.
    """
    positions, forward = _locate(graphs, pairs)
    mark = np.int8(BACKWARD) - forward
    if knowledge is not None:
        mark[loose_arcs(graphs, knowledge)] = UNDIRECTED
    inside = np.flatnonzero(positions >= 0)
    cells = (
        mark[inside],
        positions[inside].astype(np.int32),
        inside.searchsorted(graphs.starts).astype(np.int32),
    )
    found = sparse.csr_array(cells, shape=(len(graphs), len(pairs)))
    found.sum_duplicates()  # the two arcs of an undirected edge
    np.minimum(found.data, UNDIRECTED, out=found.data)
    return found


def present(graphs: Graphs, pairs: Pairs) -> sparse.csr_array:
    found = directions(graphs, pairs)
    found.data[:] = 1
    return found


def forward_shares(graphs: Graphs, pairs: Pairs, knowledge: Knowledge, held: np.ndarray) -> np.ndarray:
    """Among the `held` graphs with each edge, the share whose equivalence class has source → target.

    An undirected edge counts half.
    """
    positions, forward = _locate(graphs, pairs)
    votes = np.where(loose_arcs(graphs, knowledge), 0, 2 * forward - 1)  # those of two opposite arcs cancel
    lead = np.bincount(positions + 1, votes, len(pairs) + 1)[1:]
    return np.divide(held + lead, 2 * held, out=np.full(len(pairs), np.nan), where=held > 0)


def _locate(graphs: Graphs, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """For each arc, the position of its pair or −1, and whether it runs from the source to the target."""
    u, v = graphs.ends()
    positions = pairs.locate(u, v)
    return positions, u < v if pairs.chosen is None else u == np.append(pairs.ends()[0], -1)[positions]
