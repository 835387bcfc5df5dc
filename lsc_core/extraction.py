"""Word-context pairs, streamed from a corpus. Temporal Referencing lives here and nowhere else."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy import sparse

from lsc_core._support.compiled import compiled, prefetch, random_bits
from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core._support.ragged import cuts, offsets
from lsc_core._support.sources import digest
from lsc_core._support.threads import thread_count
from lsc_core.corpus.corpus import DROPPED, Corpus, word_list

MAX_WINDOW = 10_000
_BITS = MAX_WINDOW.bit_length()
_BATCH = 4_000_000  # pairs that a thread counts at a time
_AHEAD = 16  # how many turns of a loop it takes for memory to answer


def tag(word: str, period: int | str, corpus: Corpus) -> str:
    """The name of a target's row in one period: tape_1990, or tape_1990* if the corpus has such a word."""
    name = f"{word}_{period}"
    while name in corpus.index:
        name += "*"
    return name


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
        names = [
            tag(corpus.vocabulary[w], corpus.periods[p], corpus) for w, p in zip(tagged, periods, strict=True)
        ]
        self.words = (*(corpus.vocabulary[w] for w in plain), *names)
        """The name of each row."""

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
        return [sentences[a:b] for a, b in pairwise(cuts(np.diff(self.corpus.sentences)[sentences], tokens))]

    def chunk(
        self, sentences: np.ndarray, keep: np.ndarray | None = None, seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows and contexts of these sentences' pairs.

        `keep` is each word's chance of surviving subsampling. As in word2vec, a token that does not
        survive gives up its place in the window.
        """
        corpus, window = self.corpus, self.window
        starts = corpus.sentences[sentences]
        lengths = corpus.sentences[sentences + 1] - starts
        words = np.empty(lengths.sum(), np.int32)
        # The last chance is that of DROPPED, which always keeps its place.
        chances = np.empty(0, np.int64) if keep is None else (np.append(keep, 1) * 2**32).astype(np.int64)
        _fetch(corpus.tokens, starts, lengths, chances, seed, words)
        rows, contexts = np.empty((2, np.sum(lengths * np.minimum(2 * window, lengths - 1)) + 1), np.int32)
        n = _extract(words, lengths, sentences, corpus.period_sentences, self.row_of, window, rows, contexts)
        return rows[:n], contexts[:n]

    def count(self, threads: int | None = None) -> sparse.csr_array:
        """How often each row meets each context. Columns are left unsorted, which is valid and faster."""
        corpus, window, width = self.corpus, self.window, len(self.corpus.vocabulary)
        # With every use of a row in one place, each row is tallied once, and nothing needs merging.
        bounds = offsets(self.uses)
        uses, free = np.empty(bounds[-1], np.int64), bounds.copy()
        _index(corpus.tokens, corpus.sentences, corpus.period_sentences, self.row_of, window, free, uses)
        pairs = self.uses * 2 * min(window, np.diff(corpus.sentences).max())

        def count_rows(span: tuple[int, int]) -> sparse.csr_array:
            a, b = span
            most = np.minimum(pairs[a:b], width).sum() + 1
            data, columns = np.empty(most, np.int64), np.empty(most, np.int32)
            ends, tally = np.zeros(b - a + 1, np.int32), np.zeros(width + 1, np.int64)
            n = _tally(corpus.tokens, uses, bounds[a : b + 1], tally, data, columns, ends)
            return sparse.csr_array((data[:n].copy(), columns[:n].copy(), ends), (b - a, width))

        spans, parts = list(pairwise(cuts(pairs, _BATCH))), []
        with ThreadPoolExecutor(thread_count(threads)) as pool, progress("Counting", len(spans)) as bar:
            for part in pool.map(count_rows, spans):
                parts.append(part)
                bar.update()
        uses = uses[:0].copy()  # to make room
        return sparse.vstack(parts, format="csr")


# These fill arrays that they are given, as NumPy's functions take seconds to compile.
# Unsigned indices spare numba its check for negative ones.


@compiled()
def _fetch(
    tokens: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    chances: np.ndarray,
    seed: int,
    out: np.ndarray,
) -> None:
    """Join the tokens of these sentences that survive subsampling, and correct `lengths`."""
    n = 0
    for s in range(len(starts)):
        if s + _AHEAD < len(starts):
            prefetch(tokens, starts[s + _AHEAD])
            prefetch(tokens, starts[s + _AHEAD] + lengths[s + _AHEAD] // 2)
            prefetch(tokens, starts[s + _AHEAD] + lengths[s + _AHEAD])
        first = n
        for i in range(starts[s], starts[s] + lengths[s]):
            out[np.uint64(n)] = word = tokens[np.uint64(i)]
            n += random_bits(seed, i) < chances[word] if len(chances) else True
        lengths[s] = n - first


@compiled()
def _extract(
    words: np.ndarray,
    lengths: np.ndarray,
    sentences: np.ndarray,
    period_sentences: np.ndarray,
    row_of: np.ndarray,
    window: int,
    rows: np.ndarray,
    contexts: np.ndarray,
) -> int:
    n = end = 0
    for s in range(len(sentences)):
        period, span = 0, len(row_of)
        while span > 1:  # a binary search
            period += span // 2 * (period_sentences[period + span // 2] <= sentences[s])
            span -= span // 2
        start, end = end, end + lengths[s]
        for i in range(start, end):
            if words[np.uint64(i)] == DROPPED:
                continue
            row = row_of[np.uint64(period), np.uint32(words[np.uint64(i)])]
            for j in range(max(i - window, start), min(i + window + 1, end)):
                # Always write, and move on only for a real pair: a branch here would be mispredicted.
                context = words[np.uint64(j)]
                rows[np.uint64(n)], contexts[np.uint64(n)] = row, context
                n += (j != i) & (context != DROPPED)
    return n


@compiled()
def _index(
    tokens: np.ndarray,
    sentences: np.ndarray,
    period_sentences: np.ndarray,
    row_of: np.ndarray,
    window: int,
    free: np.ndarray,
    uses: np.ndarray,
) -> None:
    """Sort the uses by row. Each is one number: its place, and its window's reach to the left and right."""
    for period in range(len(row_of)):
        for s in range(period_sentences[period], period_sentences[period + 1]):
            start, end = sentences[s], sentences[s + 1]
            for i in range(start, end):
                if tokens[np.uint64(i)] != DROPPED:
                    row = np.uint32(row_of[period, np.uint32(tokens[np.uint64(i)])])
                    left, right = min(window, i - start), min(window, end - 1 - i)
                    uses[np.uint64(free[row])] = (i << _BITS | left) << _BITS | right
                    free[row] += 1


@compiled()
def _tally(
    tokens: np.ndarray,
    uses: np.ndarray,
    bounds: np.ndarray,
    tally: np.ndarray,
    data: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Count these rows' contexts into the three arrays of a CSR matrix. `tally` starts with DROPPED."""
    n, mask = 0, (1 << _BITS) - 1
    tally[0] = 1  # so that DROPPED never looks new
    for row in range(len(bounds) - 1):
        for u in range(bounds[row], bounds[row + 1]):
            coming = uses[np.uint64(min(u + _AHEAD, len(uses) - 1))] >> 2 * _BITS
            prefetch(tokens, coming - 5)
            prefetch(tokens, coming + 5)
            use = uses[np.uint64(u)]
            i = use >> 2 * _BITS
            for j in range(i - (use >> _BITS & mask), i + (use & mask)):
                context = tokens[np.uint64(j + (j >= i))]
                seen = tally[np.uint32(context + 1)]
                columns[np.uint64(n)], tally[np.uint32(context + 1)] = context, seen + 1
                n += seen == 0
        for k in range(ends[row], n):
            data[k], tally[columns[k] + 1] = tally[columns[k] + 1], 0
        ends[row + 1] = n
    return n
