"""Skip-gram with negative sampling."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core._support.threads import thread_count
from lsc_core.extraction import Pairs
from lsc_core.space import Space
from lsc_core.training.blocks import Dealer, Groups, train_square
from lsc_core.training.kernel import GATHER, shape_of
from lsc_core.training.schedule import Schedule
from lsc_core.training.vectors import LINE

Weights = tuple[np.ndarray, np.ndarray]
_Chunk = tuple[tuple[Groups, Groups], float]

MAX_THREADS = 10
"""For one fit: eight can train at once, while the others prepare."""
# A row's pairs are gathered if a chunk has enough to fill groups. Rarer rows keep word2vec's own noise.
_FREQUENT_PAIRS, _FREQUENT_USES = 256, 1500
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
        kept, tokens = row_weights.sum() / pairs.uses.sum(), len(pairs.corpus.tokens)
        chunk = int(min(_CHUNK_PAIRS / (2 * pairs.window) / kept, tokens / _MIN_CHUNKS))
        in_chunk = row_weights * (chunk / tokens) * 2 * pairs.window
        frequent = (in_chunk >= _FREQUENT_PAIRS) & (pairs.uses >= _FREQUENT_USES)
        dealer = Dealer(row_weights, frequent, pairs.context_uses**0.75, rng)
        if start is not None:
            known = start[0].any(axis=1)
            words[dealer.row_place[known], : self.dim] = start[0][known]
            contexts[dealer.context_place, : self.dim] = start[1]
        contexts.flags.writeable = not frozen

        threads = min(thread_count(self.threads), MAX_THREADS)
        # Enough squares to give each thread a choice, and no more, as each costs a call.
        side = min(1 << (2 * threads - 2).bit_length(), dealer.parts)
        size, shapes = dealer.parts // side, (shape_of(1, self.negative), shape_of(GATHER, self.negative))

        def prepare(job: tuple[np.ndarray, int, float]) -> _Chunk:
            sentences, seed, done = job
            rows, columns = pairs.chunk(sentences, keep if self.sample else None, seed)
            return dealer.blocks(rows, columns, self.negative, seed + 1), done

        def train(chunk: _Chunk, i: int, s: int) -> None:
            rate = np.float32(self.rate * (1 - chunk[1]))
            train_square(words, contexts, chunk[0], dealer.parts, i * size, s * size, size, rate, shapes)

        with progress("Training SGNS", 1) as bar:
            schedule = Schedule(self._jobs(pairs, chunk, rng), prepare, train, side)
            schedule.run(threads, lambda chunk: bar.update(chunk[1] - bar.n))
        if not np.isfinite(words).all():
            raise LscError("SGNS diverged. Lower the learning rate or the number of negatives.")
        return words[dealer.row_place, : self.dim], contexts[dealer.context_place, : self.dim]

    def _jobs(
        self, pairs: Pairs, tokens: int, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, int, float]]:
        """Each chunk's sentences, its seed, and the share of training that is over at its middle."""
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
    """A matrix whose rows are padded to whole cache lines and start on one."""
    width = -(-dim // LINE) * LINE
    flat = np.zeros(height * width + LINE, np.float32)
    start = -flat.ctypes.data // flat.itemsize % LINE
    return flat[start : start + height * width].reshape(height, width)
