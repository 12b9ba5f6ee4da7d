"""Numbers remembered by a 64-bit hash. A hash has one slot, and takes it from whichever was there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bnvar._kernels.jit import helper
from bnvar._kernels.vectors.references import by_reference


@by_reference
class Memo(NamedTuple):
    keys: np.ndarray
    values: np.ndarray


def memo_for(nodes: int) -> Memo:
    room = min(1 << (8 * nodes * nodes).bit_length(), 1 << 16)
    return Memo(np.zeros(room, np.uint64), np.empty(room))


@helper
def slot(memo: Memo, key: np.uint64) -> np.uint64:
    return key & np.uint64(len(memo.keys) - 1)
