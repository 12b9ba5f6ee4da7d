"""Arrays that start on a cache line, so that no load of eight items straddles two."""

from __future__ import annotations

import numpy as np

from bnvar._kernels.jit import as_int, brief


@brief
def misalignment(words: np.ndarray) -> int:
    """How many 8-byte items to skip."""
    return -as_int(words.ctypes.data) % 64 // 8


def aligned(size: int) -> np.ndarray:
    """Of 64-bit words."""
    roomy = np.empty(size + 7, np.uint64)
    return roomy[misalignment(roomy) :][:size]


def aligned_zeros(height: int, width: int) -> np.ndarray:
    found = aligned(height * width).view(np.float64).reshape(height, width)
    found.fill(0)
    return found
