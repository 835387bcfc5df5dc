"""How threads share the work of SGNS without sharing a vector.

Rows and contexts are dealt into parts, and each chunk's pairs are sorted into a square of blocks. Round s
trains the blocks (i, i XOR s), which have no row or context in common. Every vector therefore meets its
updates in one fixed order, whichever thread makes them.
"""

import math
from typing import NamedTuple

import numpy as np

from lsc_core._support.compiled import compiled, prefetch, random_bits
from lsc_core._support.ragged import offsets
from lsc_core.training.kernel import GATHER, SHARE, TILE, Shape, train_groups
from lsc_core.training.vectors import LINE

MAX_PARTS = 8
"""Also the most threads that can train at once. With 16, a frequent word fills a part, and the loss rises."""


class Groups(NamedTuple):
    """A chunk's groups of one size, with their negatives. Block (i, j) is number j * parts + i."""

    groups: np.ndarray
    bounds: np.ndarray
    negatives: np.ndarray
    negative_bounds: np.ndarray


class Dealer:
    """Turns pairs into blocks, given how often each row occurs and each context should be a negative.

    The pairs of `frequent` rows are gathered into groups.
    """

    def __init__(
        self, row_weights: np.ndarray, frequent: np.ndarray, noise: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.noise = noise
        # Even the likeliest context needs company in its part, from which to draw its negatives.
        room = noise.sum() / noise.max() / 2
        self.parts = parts = int(min(MAX_PARTS, 2 ** max(np.floor(np.log2(room)), 0)))
        work = row_weights / np.where(frequent, 2, 1)
        row_part = np.empty(len(work), np.int32)
        _balance(work, np.argsort(-work, kind="stable"), np.zeros(parts), row_part)
        # Vectors are stored in random order. Side by side, frequent words' vectors would be snatched
        # from one core by another's prefetcher, which costs up to a third of the speed.
        self.row_place = np.argsort(np.argsort(row_part + rng.random(len(work)))).astype(np.int32)
        self.context_place = rng.permutation(len(noise)).astype(np.int32)
        # Pairs are sorted onto shelves: one for each part of the rows, and then one for each frequent row.
        self.frequent = np.flatnonzero(frequent)[np.argsort(row_part[frequent], kind="stable")]
        self.frequent_bounds = offsets(np.bincount(row_part[frequent], minlength=parts))
        self.row_part, self.shelf = row_part, row_part.copy()
        self.shelf[self.frequent] = parts + np.arange(len(self.frequent))

    def blocks(
        self, rows: np.ndarray, contexts: np.ndarray, negative: int, seed: int
    ) -> tuple[Groups, Groups]:
        """Sort pairs into blocks of single pairs and of gathered ones, and draw each block's negatives.

        Contexts are dealt afresh each time, into parts with equal shares of the noise. As a negative that
        equals the true context is skipped, negatives then fall nearly as in word2vec, on average.
        """
        rng, parts = np.random.default_rng(seed), self.parts
        order = rng.permutation(len(self.noise))
        noise = self.noise[order]
        ends = np.cumsum(noise)
        cuts = np.searchsorted(ends - noise / 2, np.arange(parts + 1) * (ends[-1] / parts))
        cuts[-1] = len(order)
        part = np.empty(len(order), np.uint8)
        part[order] = np.repeat(np.arange(parts, dtype=np.uint8), np.diff(cuts))
        places = self.context_place[order]

        def with_negatives(groups: np.ndarray, bounds: np.ndarray) -> Groups:
            draws = offsets(-(-np.diff(bounds) // (SHARE * TILE[groups.shape[1] - 1])))
            negatives = np.empty((draws[-1], negative), np.int32)
            _draw(places, ends, cuts, draws[::parts] * negative, rng.integers(2**63), negatives.ravel())
            return Groups(groups, bounds, negatives, draws)

        single, gathered = self._sorted(rows, contexts, part)
        return with_negatives(*single), with_negatives(*gathered)

    def _sorted(self, rows: np.ndarray, contexts: np.ndarray, part: np.ndarray) -> tuple[tuple, tuple]:
        """The single pairs and the gathered ones, each with the bounds of its blocks."""
        parts = self.parts
        sizes = np.zeros((parts + len(self.frequent), MAX_PARTS), np.int64)
        _count(rows, contexts, self.shelf, part, sizes.ravel())
        # What does not fill a group stays single.
        full, over = np.divmod(sizes[parts:, :parts], GATHER)
        np.add.at(sizes[:parts, :parts], self.row_part[self.frequent], over)
        bounds, starts = offsets(sizes[:parts, :parts].T.ravel()), offsets(full.T.ravel())
        free, end = np.zeros((2, *sizes.shape), np.int64)
        free[:parts, :parts] = bounds[:-1].reshape(parts, -1).T
        free[parts:, :parts] = bounds[-1] + GATHER * starts[:-1].reshape(parts, -1).T
        end[:parts], end[parts:, :parts] = len(rows), free[parts:, :parts] + GATHER * full
        pairs = np.empty((len(rows), 2), np.int32)
        tables = self.shelf, self.row_part, part, self.row_place, self.context_place
        _sort(rows, contexts, *tables, free.ravel(), end.ravel(), pairs)
        firsts = np.arange(parts)[:, None] * len(self.frequent) + self.frequent_bounds[:-1]
        group_bounds = starts[np.append(firsts, full.size)]
        groups = np.empty((starts[-1], 1 + GATHER), np.int32)
        _interleave(pairs[bounds[-1] :], group_bounds, groups)
        return (pairs[: bounds[-1]], bounds), (groups, group_bounds)


@compiled()
def train_square(
    words: np.ndarray,
    contexts: np.ndarray,
    blocks: tuple[Groups, Groups],
    parts: int,
    first_row: int,
    first_round: int,
    size: int,
    rate: np.float32,
    shapes: tuple[Shape, Shape],
) -> None:
    """Train `size` rounds for `size` parts of the rows. Between them they touch `size` parts of contexts."""
    single, gathered = blocks
    for s in range(first_round, first_round + size):
        for i in range(first_row, first_row + size):
            b = (i ^ s) * parts + i
            groups, bounds, negatives, draws = gathered
            groups, negatives = groups[bounds[b] : bounds[b + 1]], negatives[draws[b] : draws[b + 1]]
            train_groups(words, contexts, groups, negatives, rate, shapes[1])
            groups, bounds, negatives, draws = single
            groups, negatives = groups[bounds[b] : bounds[b + 1]], negatives[draws[b] : draws[b + 1]]
            train_groups(words, contexts, groups, negatives, rate, shapes[0])


# These fill arrays that they are given, as NumPy's functions take seconds to compile.
# Unsigned indices spare numba its check for negative ones.


@compiled()
def _balance(weights: np.ndarray, order: np.ndarray, loads: np.ndarray, part: np.ndarray) -> None:
    """Each item in turn joins the lightest part."""
    for i in order:
        lightest = 0
        for p in range(len(loads)):
            if loads[p] < loads[lightest]:
                lightest = p
        part[i] = lightest
        loads[lightest] += weights[i]


@compiled()
def _count(
    rows: np.ndarray, contexts: np.ndarray, shelf: np.ndarray, part: np.ndarray, sizes: np.ndarray
) -> None:
    for i in range(len(rows)):
        sizes[np.uint32(shelf[np.uint32(rows[i])] * MAX_PARTS + part[np.uint32(contexts[i])])] += 1


@compiled()
def _sort(
    rows: np.ndarray,
    contexts: np.ndarray,
    shelf: np.ndarray,
    row_part: np.ndarray,
    part: np.ndarray,
    row_place: np.ndarray,
    context_place: np.ndarray,
    free: np.ndarray,
    end: np.ndarray,
    pairs: np.ndarray,
) -> None:
    for i in range(len(rows)):
        row, context = np.uint32(rows[i]), np.uint32(contexts[i])
        b = np.uint32(shelf[row] * MAX_PARTS + part[context])
        if free[b] == end[b]:
            b = np.uint32(row_part[row] * MAX_PARTS + part[context])
        at = free[b]
        free[b] = at + 1
        prefetch(pairs, 2 * at + LINE)  # there are too many shelves for the processor to foresee
        pairs[np.uint64(at), 0], pairs[np.uint64(at), 1] = row_place[row], context_place[context]


@compiled()
def _interleave(pairs: np.ndarray, bounds: np.ndarray, groups: np.ndarray) -> None:
    """Make groups of pairs that are sorted by word. Golden-ratio strides spread a word over its block."""
    for b in range(len(bounds) - 1):
        first, count = bounds[b], bounds[b + 1] - bounds[b]
        stride, at = int(count * 0.618), 0
        while math.gcd(stride, count) > 1:
            stride += 1
        for g in range(first, first + count):
            for k in range(GATHER):
                groups[np.uint64(first + at), 1 + k] = pairs[np.uint64(g * GATHER + k), 1]
            groups[np.uint64(first + at), 0] = pairs[np.uint64(g * GATHER), 0]
            at += stride - count if at + stride >= count else stride


@compiled(error_model="numpy")
def _draw(
    places: np.ndarray, ends: np.ndarray, cuts: np.ndarray, bounds: np.ndarray, seed: int, out: np.ndarray
) -> None:
    """Fill each part's stretch of `out` with its contexts, in random order.

    `ends` is the running total of their noise. The sample is systematic: each context comes up as often as
    it should, to within one draw.
    """
    for j in range(len(cuts) - 1):
        first, count, m = bounds[j], bounds[j + 1] - bounds[j], cuts[j]
        if count == 0:
            continue
        low = ends[m - 1] if m else 0.0
        step, shift = (ends[cuts[j + 1] - 1] - low) / count, random_bits(seed, -1 - j) / 2**32
        for i in range(count):
            while m + 1 < cuts[j + 1] and ends[np.uint64(m)] <= low + (i + shift) * step:
                m += 1
            other = np.uint64(first + (random_bits(seed, first + i) * (i + 1) >> 32))
            out[np.uint64(first + i)] = out[other]
            out[other] = places[np.uint64(m)]
