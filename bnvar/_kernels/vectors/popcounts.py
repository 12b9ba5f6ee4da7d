"""The innermost loops of `criteria.bitsets`, which draws their arrays. A vector counts eight levels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import register_jitable

from bnvar._kernels.vectors.writer import COUNTS, INT64, NARROW, SUMS, Writer, vectorised


@register_jitable
def _ones(word: np.uint64) -> int:
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count


@vectorised(lambda w, word: w.builder.ctpop(word), returns=types.int64)
def popcount(word: np.uint64) -> int:
    """The number of set bits of a 64-bit word."""
    return _ones(word)


def _count(w: Writer, blocks: list[Any], words: Any, masks: Any, first: Any, end: Any) -> list[Any]:
    """For each block, Σ popcount(block[words[e]] & masks[e]) over the entries from first to end."""
    b = w.builder
    totals = [cgutils.alloca_once_value(b, COUNTS(None)) for _ in blocks]
    with cgutils.for_range_slice(b, first, end, INT64(1)) as (entry, _):
        word, mask = w.item(words, entry), w.spread(w.item(masks, entry))
        for block, total in zip(blocks, totals, strict=True):
            both = b.and_(b.load(b.gep(block, [word]), align=8), mask)
            w.add_to(total, w.call("llvm.ctpop.v8i64", COUNTS, both))
    return [b.load(total) for total in totals]


def _count_eight(w: Writer, block: Any, words: Any, masks: Any, out: Any) -> None:
    (counts,) = _count(w, [w.vectors(block, COUNTS)], words, masks, INT64(0), words.nitems)
    w.builder.store(w.builder.trunc(counts, NARROW), w.vectors(out, NARROW), align=4)


@vectorised(_count_eight)
def count_eight(block: np.ndarray, words: np.ndarray, masks: np.ndarray, out: np.ndarray) -> None:
    """How many rows of one cell have each of the block's levels."""
    for level in range(8):
        out[level] = 0
        for entry in range(len(words)):
            out[level] += _ones(block[words[entry], level] & masks[entry])


def _likelihoods(
    w: Writer,
    blocks: Any,
    chosen: Any,
    words: Any,
    masks: Any,
    starts: Any,
    groups: Any,
    xlogx: Any,
    out: Any,
) -> None:
    """Blocks are counted several at a time, which share the cost of the loops."""
    b = w.builder

    def count(numbers: list[Any]) -> None:
        length = b.extract_value(blocks.shape, 1)
        these = [b.gep(w.vectors(blocks, COUNTS), [b.mul(number, length)]) for number in numbers]
        sums = [cgutils.alloca_once_value(b, SUMS(None)) for _ in numbers]
        with cgutils.for_range_slice(b, INT64(0), groups.nitems, INT64(2)) as (group, _):
            totals = [cgutils.alloca_once_value(b, COUNTS(None)) for _ in numbers]
            low, high = w.item(groups, group), w.item(groups, group, 1)
            with cgutils.for_range_slice(b, low, high, INT64(1)) as (cell, _):
                found = _count(w, these, words, masks, w.item(starts, cell), w.item(starts, cell, 1))
                for slot, total, counts in zip(sums, totals, found, strict=True):
                    w.add_to(total, counts)
                    w.add_to(slot, w.look_up(xlogx, counts))
            for slot, total in zip(sums, totals, strict=True):
                w.add_to(slot, b.fneg(w.look_up(xlogx, b.load(total))))
        for number, slot in zip(numbers, sums, strict=True):
            b.store(b.load(slot), b.gep(w.vectors(out, SUMS), [number]), align=8)

    first = INT64(0)
    for together in (4, 2, 1):
        end = b.and_(chosen.nitems, INT64(-together))
        with cgutils.for_range_slice(b, first, end, INT64(together)) as (i, _):
            count([w.item(chosen, i, step) for step in range(together)])
        first = end


@vectorised(_likelihoods)
def likelihoods(
    blocks: np.ndarray,
    chosen: np.ndarray,
    words: np.ndarray,
    masks: np.ndarray,
    starts: np.ndarray,
    groups: np.ndarray,
    xlogx: np.ndarray,
    out: np.ndarray,
) -> None:
    """Σ c log c over the cells − Σ n log n over the groups, for each level of the chosen blocks."""
    for block in chosen:
        for level in range(8):
            result = 0.0
            for group in range(0, len(groups), 2):
                total = 0
                for cell in range(groups[group], groups[group + 1]):
                    count = 0
                    for entry in range(starts[cell], starts[cell + 1]):
                        count += _ones(blocks[block, words[entry], level] & masks[entry])
                    result, total = result + xlogx[count], total + count
                result -= xlogx[total]
            out[8 * block + level] = result
