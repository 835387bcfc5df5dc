"""Word-context pairs, streamed from a corpus. Temporal Referencing lives here and nowhere else."""

import operator
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy import sparse

from lsc_core._support.compiled import compiled
from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core._support.ragged import offsets
from lsc_core._support.sources import digest
from lsc_core._support.threads import thread_count
from lsc_core.corpus.corpus import DROPPED, Corpus, word_list

MAX_WINDOW = 10_000
_BATCH = 22


def tag(word: str, period: int | str) -> str:
    """The name of a target's row in one period, such as tape_1990."""
    return f"{word}_{period}"


class Pairs:
    """Every (word, context) within `window` tokens of each other in a sentence.

    As a word, a target has a row of its own in each period. As a context it is itself, like any other.
    Nothing is extracted until `chunk` or `count` is called.
    """

    def __init__(self, corpus: Corpus, window: int = 5, targets: Sequence[str] = ()) -> None:
        check_whole("window", window, most=MAX_WINDOW)
        self.corpus, self.window = corpus, int(window)
        self.targets = tuple(sorted({corpus.spelling(word) for word in word_list(targets)}))
        counts = corpus.counts.to_numpy()
        self.context_uses = counts.sum(axis=1)

        is_target = np.zeros(len(counts), bool)
        is_target[[corpus.index[word] for word in self.targets]] = True
        plain = np.flatnonzero(~is_target & (self.context_uses > 0))
        tagged, periods = np.nonzero(is_target[:, None] & (counts > 0))
        self.row_of = np.full((len(corpus.periods), len(counts)), DROPPED, np.int32)
        """The row that each word (columns) uses in each period."""
        self.row_of[:, plain] = np.arange(len(plain))
        self.row_of[periods, tagged] = len(plain) + np.arange(len(tagged))
        self.word_of = np.concatenate([plain, tagged])
        """The word behind each row."""
        self.uses = np.concatenate([self.context_uses[plain], counts[tagged, periods]])
        """The number of tokens behind each row."""
        names = [tag(corpus.vocabulary[w], corpus.periods[p]) for w, p in zip(tagged, periods, strict=True)]
        self.words = (*(corpus.vocabulary[w] for w in plain), *names)
        """The name of each row."""

        for name in corpus.index.keys() & names:
            raise LscError(f"{name!r} is both a token of the corpus and the name of a target's period.")
        if not any(len(self.chunk(sentences)[0]) for sentences in self.split(self.in_order(), 10_000)):
            raise LscError(
                f"{corpus.name} has no training pairs from {corpus.periods[0]}: none of its "
                f"{len(corpus.sentences) - 1:,} sentences there ({len(corpus.tokens):,} tokens) has two "
                f"words with {corpus.min_count} or more uses near each other. Add text or lower --min-count."
            )

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides the pairs."""
        return digest(self.corpus.fingerprint, self.window, self.targets)

    def in_order(self) -> np.ndarray:
        """The numbers of all sentences."""
        return np.arange(len(self.corpus.sentences) - 1)

    def split(self, sentences: np.ndarray, tokens: int) -> list[np.ndarray]:
        """Cut a list of sentence numbers into runs of about `tokens` tokens."""
        bounds = offsets(np.diff(self.corpus.sentences)[sentences])
        cuts = np.searchsorted(bounds, np.arange(0, bounds[-1], max(tokens, 1)))
        return [sentences[a:b] for a, b in pairwise(np.unique([*cuts, len(sentences)]))]

    def chunk(
        self, sentences: np.ndarray, keep: np.ndarray | None = None, seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows and contexts of these sentences' pairs.

        `keep` is each word's chance of surviving subsampling. As in word2vec, a token that does not
        survive gives up its place in the window.
        """
        corpus = self.corpus
        periods = np.searchsorted(corpus.period_sentences, sentences, side="right") - 1
        keep = np.empty(0) if keep is None else keep
        rng = np.random.default_rng(seed)
        return _extract(
            corpus.tokens, corpus.sentences, sentences, periods, self.row_of, self.window, keep, rng
        )

    def count(self, threads: int | None = None) -> sparse.csr_array:
        """How often each row meets each context. Columns are left unsorted, which is valid and faster."""
        shape = (len(self.words), len(self.corpus.vocabulary))

        def count_chunk(sentences: np.ndarray) -> sparse.csr_array:
            return sparse.csr_array(_count(*self.chunk(sentences), *shape), shape)

        chunks = self.split(self.in_order(), 4_000_000 // self.window)
        sums: list[sparse.csr_array] = []
        with (
            ThreadPoolExecutor(min(thread_count(threads), 8)) as pool,
            progress("Counting", len(chunks)) as bar,
        ):
            # Add in a tree, which keeps the threads busy, and in batches, which bounds the memory.
            for start in range(0, len(chunks), _BATCH):
                sums += pool.map(count_chunk, chunks[start : start + _BATCH])
                while len(sums) > (1 if start + _BATCH >= len(chunks) else 2):
                    sums = [*sums[len(sums) // 2 * 2 :], *pool.map(operator.add, sums[::2], sums[1::2])]
                bar.update(len(chunks[start : start + _BATCH]))
        return sums[0]


@compiled()
def _extract(
    tokens: np.ndarray,
    bounds: np.ndarray,
    sentences: np.ndarray,
    periods: np.ndarray,
    row_of: np.ndarray,
    window: int,
    keep: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    lengths = bounds[sentences + 1] - bounds[sentences]
    most = np.sum(lengths * np.minimum(2 * window, lengths - 1)) + 1
    rows, contexts = np.empty(most, np.int32), np.empty(most, np.int32)
    words = np.empty(lengths.max(), np.int32)
    n = np.uint64(0)
    for s, period in zip(sentences, periods):  # noqa: B905 (numba's zip has no strict)
        length = 0
        for word in tokens[bounds[s] : bounds[s + 1]]:
            words[length] = word
            length += len(keep) == 0 or word == DROPPED or rng.random() < keep[word]
        for i in range(length):
            if words[i] == DROPPED:
                continue
            row = row_of[period, words[i]]
            for j in range(max(i - window, 0), min(i + window + 1, length)):
                # Always write, and move on only for a real pair: a branch here would be mispredicted.
                context = words[np.uint64(j)]
                rows[n], contexts[n] = row, context
                n += np.uint64((j != i) & (context != DROPPED))
    return rows[:n], contexts[:n]


@compiled()
def _count(
    rows: np.ndarray, contexts: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs' counts as the data, indices and offsets of a CSR matrix with unsorted columns."""
    # Unsigned indices spare numba its check for negative ones.
    ends = np.zeros(height + 1, np.int64)
    for row in rows:
        ends[np.uint32(row + 1)] += 1
    ends = np.cumsum(ends)
    by_row = np.empty(len(contexts), np.uint32)
    for i, row in enumerate(rows):
        by_row[np.uint64(ends[np.uint32(row)])] = contexts[i]
        ends[np.uint32(row)] += 1

    tally = np.zeros(width, np.int64)
    data, columns = np.empty(len(rows), np.int64), np.empty(len(rows) + 1, np.int32)
    bounds = np.zeros(height + 1, np.int32)
    n = np.uint64(0)
    for row in range(height):
        for context in by_row[ends[row - 1] if row else 0 : ends[row]]:
            columns[n] = context
            n += np.uint64(tally[context] == 0)
            tally[context] += 1
        for i in range(bounds[row], np.int64(n)):
            data[i], tally[columns[i]] = tally[columns[i]], 0
        bounds[row + 1] = n
    return data[:n].copy(), columns[:n].copy(), bounds
