"""The Frobenius statistic of simulated coins."""

import numpy as np

from bnvar._kernels.jit import kernel
from bnvar._kernels.vectors.popcounts import popcount


@kernel
def packed_distances(words: np.ndarray, m: int, k: int, sums: np.ndarray, out: np.ndarray) -> None:
    """‖A − I‖² = tr A² − 2 tr A + k, from bit vectors along the longer side.

    With coins as ±1, two vectors have the product G = length − 2 · (bits that differ). If they are edges,
    A = G/m − ssᵀ/m² for their sums s. If they are graphs, A has the eigenvalues of the double-centred G/m.
    """
    side, length = min(m, k), max(m, k)
    for draw in range(len(words)):
        squares = 0.0
        for i in range(side):
            first, ones = words[draw, i], 0
            for w in range(len(first)):
                ones += popcount(first[w])
            sums[i] = length if m < k else length - 2 * ones
            for j in range(i):
                second, differing = words[draw, j], 0
                for w in range(len(first)):
                    differing += popcount(first[w] ^ second[w])
                product = float(length - 2 * differing)
                if m < k:
                    sums[i] += product
                    sums[j] += product
                else:
                    product -= sums[i] * sums[j] / m
                squares += 2 * product * product
        total = squared = fourth = 0.0
        for i in range(side):
            total, squared, fourth = total + sums[i], squared + sums[i] ** 2, fourth + sums[i] ** 4
        if m < k:
            squares += m * float(k) ** 2 - 2 * squared / m + (total / m) ** 2
            out[draw] = squares / m**2 - 2 * (k - total / m**2) + k
        else:
            out[draw] = squares / m**2 + fourth / float(m) ** 4
