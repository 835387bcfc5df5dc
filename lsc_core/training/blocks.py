"""How threads share the work of SGNS without sharing a vector.

Rows and contexts are dealt into parts, and each chunk's pairs are sorted into a square of blocks. Round s
trains the blocks (i, i XOR s), which have no row or context in common. Every vector therefore meets its
updates in one fixed order, whichever thread makes them.
"""

from typing import NamedTuple

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core.training.kernel import SHARE, Shape, train_block

MAX_PARTS = 8
"""Also the most threads that can train at once. With 16, a frequent word fills a part, and the loss rises."""


_SNAKE = {len(s): np.array(s, np.uint8) for s in [[0], [0, 1], [0, 2, 3, 1], [0, 4, 6, 2, 3, 7, 5, 1]]}


class Blocks(NamedTuple):
    """A chunk that is ready to train. Block (i, j) is number i * parts + j."""

    parts: int
    pairs: np.ndarray
    pair_bounds: np.ndarray
    negatives: np.ndarray
    negative_bounds: np.ndarray


class Dealer:
    """Turns pairs into blocks, given how often each row occurs and each context should be a negative."""

    def __init__(self, row_weights: np.ndarray, noise: np.ndarray, rng: np.random.Generator) -> None:
        self.noise = noise
        # Even the likeliest context needs company in its part, from which to draw its negatives.
        room = noise.sum() / noise.max() / 2
        self.parts = int(min(MAX_PARTS, 2 ** max(np.floor(np.log2(room)), 0)))
        # Vectors are stored in random order. Side by side, frequent words' vectors would be snatched
        # from one core by another's prefetcher, which costs up to a third of the speed.
        self.row_part = _balance(row_weights, self.parts)
        self.row_place = np.argsort(np.lexsort([rng.random(len(row_weights)), self.row_part])).astype(
            np.int32
        )
        self.context_place = rng.permutation(len(noise)).astype(np.int32)

    def blocks(self, rows: np.ndarray, contexts: np.ndarray, negative: int, seed: int) -> Blocks:
        """Sort pairs into blocks, and draw each block's negatives from its own contexts.

        Contexts are dealt afresh each time, into parts with equal shares of the noise. As a negative that
        equals the true context is skipped, negatives then fall nearly as in word2vec, on average.
        """
        rng = np.random.default_rng(seed)
        part = _deal(self.noise, self.parts, rng.permutation(len(self.noise)))
        # Number the parts so that each half, and each quarter, has about the same work.
        loads = np.bincount(part[contexts[::61]], minlength=self.parts)
        part = _SNAKE[self.parts][np.argsort(np.argsort(loads, kind="stable"))][part]
        first_block = self.row_part * np.uint8(self.parts)
        pairs, bounds = _sort(
            rows, contexts, first_block, part, self.row_place, self.context_place, self.parts
        )
        negatives, negative_bounds = _draw(bounds, self.noise, part, self.parts, negative, rng)
        return Blocks(self.parts, pairs, bounds, self.context_place[negatives], negative_bounds)


@compiled()
def train_square(
    words: np.ndarray,
    contexts: np.ndarray,
    blocks: Blocks,
    first_row: int,
    first_round: int,
    size: int,
    rate: np.float32,
    shape: Shape,
) -> None:
    """Train `size` rounds for `size` parts of the rows. Between them they touch `size` parts of contexts."""
    for s in range(first_round, first_round + size):
        for i in range(first_row, first_row + size):
            b = i * blocks.parts + (i ^ s)
            pairs = blocks.pairs[blocks.pair_bounds[b] : blocks.pair_bounds[b + 1]]
            negatives = blocks.negatives[blocks.negative_bounds[b] : blocks.negative_bounds[b + 1]]
            train_block(words, contexts, pairs, negatives, rate, shape)


@compiled()
def _balance(weights: np.ndarray, parts: int) -> np.ndarray:
    """The part of each item, when each in turn, the heaviest first, joins the lightest part."""
    part, loads = np.empty(len(weights), np.uint8), np.zeros(parts)
    for i in np.argsort(-weights, kind="mergesort"):
        part[i] = loads.argmin()
        loads[part[i]] += weights[i]
    return part


@compiled()
def _deal(weights: np.ndarray, parts: int, order: np.ndarray) -> np.ndarray:
    """The part of each item, when items laid out in this order are cut into runs of equal weight."""
    part = np.empty(len(weights), np.uint8)
    before, scale = 0.0, parts / weights.sum()
    for i in order:
        part[i] = min(int((before + weights[i] / 2) * scale), parts - 1)
        before += weights[i]
    return part


@compiled()
def _sort(
    rows: np.ndarray,
    contexts: np.ndarray,
    first_block: np.ndarray,
    context_part: np.ndarray,
    row_place: np.ndarray,
    context_place: np.ndarray,
    parts: int,
) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort by block. Unsigned indices spare numba its check for negative ones."""
    block = np.empty(len(rows), np.uint8)
    sizes = np.zeros(parts * parts + 1, np.int64)
    for i in range(len(rows)):
        block[i] = first_block[np.uint32(rows[i])] + context_part[np.uint32(contexts[i])]
        sizes[np.uint32(block[i] + 1)] += 1
    bounds = np.cumsum(sizes)
    free = bounds.astype(np.uint64)
    pairs = np.empty((len(rows), 2), np.int32)
    for i in range(len(rows)):
        at = free[block[i]]
        pairs[at, 0], pairs[at, 1] = row_place[np.uint32(rows[i])], context_place[np.uint32(contexts[i])]
        free[block[i]] = at + np.uint64(1)
    return pairs, bounds


@compiled()
def _draw(
    pair_bounds: np.ndarray,
    noise: np.ndarray,
    context_part: np.ndarray,
    parts: int,
    negative: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    bounds = np.zeros_like(pair_bounds)
    bounds[1:] = np.cumsum((np.diff(pair_bounds) + SHARE - 1) // SHARE)
    negatives = np.empty((bounds[-1], negative), np.int32)
    for j in range(parts):
        members = np.flatnonzero(context_part == j)
        if len(members) == 0:
            continue
        # Inverse transform sampling, with a table that says where to start looking (Chen and Asau 1974).
        cells = 4 * len(members)
        ends = np.cumsum(noise[members])
        ends *= cells / ends[-1]
        guide = np.empty(cells, np.int32)
        m = 0
        for cell in range(cells):
            while ends[m] <= cell:
                m += 1
            guide[cell] = m
        for b in range(j, parts * parts, parts):
            for i in range(bounds[b], bounds[b + 1]):
                for k in range(negative):
                    u = rng.random() * ends[-1]
                    m = guide[min(int(u), cells - 1)]
                    while ends[m] <= u:
                        m += 1
                    negatives[i, k] = members[m]
    return negatives, bounds
