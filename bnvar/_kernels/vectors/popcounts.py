"""The innermost loops of `bitsets`: each lane of a vector counts one level."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnvar._kernels.vectors.writer import COUNTS, INT64, NARROW, SUMS, Writer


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


def _count_eight(_context: Any, block: Any, words: Any, masks: Any, out: Any) -> Any:
    """out[lane] = Σ_e popcount(block[words[e], lane] & masks[e])"""

    def generate(*given: Any) -> None:
        w = Writer(*given)
        block, words, masks, out = w.arguments
        (counts,) = _count(w, [w.vectors(block, COUNTS)], words, masks, INT64(0), words.nitems)
        w.builder.store(w.builder.trunc(counts, NARROW), w.vectors(out, NARROW), align=4)

    return types.none(block, words, masks, out), generate


def _likelihoods(
    _context: Any,
    blocks: Any,
    chosen: Any,
    words: Any,
    masks: Any,
    starts: Any,
    groups: Any,
    xlogx: Any,
    out: Any,
) -> Any:
    """out[level] = Σ c log c over the cells − Σ n log n over the groups, for the chosen blocks' levels.

    A group is a (first cell, end). Blocks are counted several at a time, which share the cost of the loops.
    """

    def generate(*given: Any) -> None:
        w = Writer(*given)
        b, (blocks, chosen, words, masks, starts, groups, xlogx, out) = w.builder, w.arguments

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

    return types.none(blocks, chosen, words, masks, starts, groups, xlogx, out), generate


count_eight = cast(Callable[..., None], intrinsic(_count_eight))
likelihoods = cast(Callable[..., None], intrinsic(_likelihoods))
