"""Skip-gram with negative sampling."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core._support.threads import map_batches, thread_count
from lsc_core.extraction import Pairs
from lsc_core.space import Space
from lsc_core.training.blocks import MAX_PARTS, Blocks, Dealer, train_square
from lsc_core.training.kernel import LANES, shape_of

Weights = tuple[np.ndarray, np.ndarray]

_CHUNK_PAIRS = 2_000_000
_MIN_CHUNKS = 64  # so that a small corpus still sees many deals and a smoothly falling rate


@dataclass(frozen=True)
class SGNS:
    """SGNS with the paper's settings as defaults. One seed gives the same bits on any number of threads.

    `sample` is word2vec's subsampling threshold, such as 1e-4; 0 keeps every token. The learning rate
    falls linearly from `rate` to nothing.
    """

    dim: int = 300
    negative: int = 5
    epochs: int = 1
    sample: float = 0.0
    rate: float = 0.025
    threads: int | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_whole("dim", self.dim, most=4096)
        check_whole("negative", self.negative, most=100)
        check_whole("epochs", self.epochs, most=10_000)
        thread_count(self.threads)
        if not (isinstance(self.sample, Real) and 0 <= self.sample < 1):
            raise LscError(f"sample must be 0 or a small share such as 0.0001, not {self.sample!r}.")
        if not (isinstance(self.rate, Real) and 0 < self.rate <= 1):
            raise LscError(f"rate must be above 0 and at most 1, not {self.rate!r}.")

    def train(self, pairs: Pairs, seed: int = 0) -> Space:
        """The word vectors."""
        return Space(pairs.words, self.weights(pairs, seed)[0], pairs.uses)

    def weights(
        self, pairs: Pairs, seed: int = 0, start: Weights | None = None, frozen: bool = False
    ) -> Weights:
        """The vectors of `pairs.words`, and those of the vocabulary as contexts.

        Training goes on from `start`, if given, where a word whose vector is zero starts at random.
        `frozen` contexts stay as they start.
        """
        check_whole("seed", seed, least=0)
        rng = np.random.default_rng(seed)
        words, contexts = _zeros(len(pairs.words), self.dim), _zeros(len(pairs.context_uses), self.dim)
        words[:, : self.dim] = (2 * rng.random((len(words), self.dim), np.float32) - 1) / self.dim

        keep = keep_chances(pairs.context_uses, self.sample)
        row_weights = pairs.uses * keep[pairs.word_of]
        dealer = Dealer(row_weights, pairs.context_uses**0.75, rng)
        if start is not None:
            known = start[0].any(axis=1)
            words[dealer.row_place[known], : self.dim] = start[0][known]
            contexts[dealer.context_place, : self.dim] = start[1]
        contexts.flags.writeable = not frozen

        def prepare(job: tuple[np.ndarray, int, float]) -> tuple[Blocks, float]:
            sentences, seed, done = job
            rows, columns = pairs.chunk(sentences, keep if self.sample else None, seed)
            return dealer.blocks(rows, columns, self.negative, seed + 1), done

        threads = min(thread_count(self.threads), MAX_PARTS)
        shape = shape_of(words.shape[1], self.negative)
        kept = row_weights.sum() / pairs.uses.sum()
        with ThreadPoolExecutor(threads) as pool, progress("Training SGNS", 1) as bar:
            for blocks, done in map_batches(pool, prepare, self._jobs(pairs, kept, rng), threads):
                rate = np.float32(self.rate * (1 - done))
                # The fewest squares that keep every thread busy: each round of them ends in a wait.
                size = max(blocks.parts // threads, 1) if MAX_PARTS % threads == 0 else 1
                for first_round in range(0, blocks.parts, size):
                    squares = [
                        pool.submit(train_square, words, contexts, blocks, i, first_round, size, rate, shape)
                        for i in range(0, blocks.parts, size)
                    ]
                    for square in squares:
                        square.result()
                bar.update(done - bar.n)
        if not np.isfinite(words).all():
            raise LscError("SGNS diverged. Lower the learning rate or the number of negatives.")
        return words[dealer.row_place, : self.dim], contexts[dealer.context_place, : self.dim]

    def _jobs(
        self, pairs: Pairs, kept: float, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, int, float]]:
        """Each chunk's sentences, its seed, and the share of training that is over at its middle."""
        tokens = int(min(_CHUNK_PAIRS / (2 * pairs.window) / kept, len(pairs.corpus.tokens) / _MIN_CHUNKS))
        for epoch in range(self.epochs):
            # In date order, the falling rate would treat the periods differently.
            chunks = pairs.split(rng.permutation(pairs.in_order()), tokens)
            for i, sentences in enumerate(chunks):
                yield sentences, int(rng.integers(2**63)), (epoch + (i + 0.5) / len(chunks)) / self.epochs


def keep_chances(uses: np.ndarray, sample: float) -> np.ndarray:
    """Each word's chance of surviving word2vec's subsampling."""
    if not sample:
        return np.ones(len(uses))
    ratio = sample * uses.sum() / np.maximum(uses, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1)


def _zeros(height: int, dim: int) -> np.ndarray:
    """A matrix whose rows are padded to whole vectors and start on a cache line."""
    width = -(-dim // LANES) * LANES
    flat = np.zeros(height * width + LANES, np.float32)
    start = -flat.ctypes.data // flat.itemsize % LANES
    return flat[start : start + height * width].reshape(height, width)
