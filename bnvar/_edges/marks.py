"""How far the graphs of an ensemble agree on the marks of each edge."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._edges import indicators
from bnvar._edges.contents import Contents
from bnvar._graphs import BACKWARD, BOTH_WAYS, FORWARD, Graphs, arrow_of


class Votes(NamedTuple):
    """In the order of W."""

    separated: np.ndarray  # in most of the graphs with the edge
    arrow: np.ndarray  # the commoner lone arrowhead: 1 at the target, −1 at the source
    support: np.ndarray  # claim × pair, in the order of `CLAIMS`

    @classmethod
    def of(cls, contents: Contents, marked: Graphs) -> Votes:
        """`marked` are its graphs as CPDAGs or PAGs. An arrowhead's support is its lead over the other."""
        found, k = indicators.marks(marked, contents.pairs), len(contents.pairs)

        def counted(chosen: np.ndarray) -> np.ndarray:
            return np.bincount(found.indices, chosen, k)

        kept, lead = counted(found.data > 0), counted(arrow_of(found.data))
        causes = np.where(lead > 0, counted(found.data == FORWARD), counted(found.data == BACKWARD))
        support = np.array([np.abs(lead), causes, counted(found.data == BOTH_WAYS)]) / np.maximum(kept, 1)
        return cls(2 * kept < contents.moments.counts, np.sign(lead).astype(int), support)
