"""What an assessment says of each pair."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Verdicts(NamedTuple):
    """In the order of W."""

    q: np.ndarray
    trusted: np.ndarray
    required: np.ndarray  # by knowledge; these are trusted, but are no findings
    arrow: np.ndarray  # 1 for source → target, −1 for the reverse, 0 for no arrowhead
    stand_ins: list[np.ndarray]  # the positions of each set's edges
