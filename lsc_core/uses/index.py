"""Every use of a word, with the words around it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lsc_core._support.compiled import compiled, prefetch
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.terms import Found, find
from lsc_core.uses.lines import Line, lines

REACH = 8
OUTSIDE = -2
"""Stands for a place beyond the sentence."""
MAX_DOCUMENTS = 300
"""`Index.uses` follows a word in at most this many documents of each period."""
_AHEAD = 16  # uses; they lie far apart, and memory is slow


@dataclass(frozen=True, eq=False)
class Uses:
    """Some uses of one word, in the order of the corpus. Indexing selects among them."""

    corpus: Corpus
    places: np.ndarray
    """Where each is among the tokens."""
    documents: np.ndarray
    windows: np.ndarray
    """The REACH tokens before and the REACH tokens after each."""
    length: int = 1
    """The tokens in a use. A term's own words are not in its window."""

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: np.ndarray | list[int]) -> Self:
        parts = self.places[chosen], self.documents[chosen], self.windows[chosen]
        return type(self)(self.corpus, *parts, self.length)

    @property
    def periods(self) -> np.ndarray:
        """Places in `corpus.periods`."""
        return self.corpus.document_periods[self.documents]

    def lines(self, width: int = 14) -> list[Line]:
        """Each use as it was written, with up to `width` words on each side."""
        return lines(self.corpus, self.places, width, self.length)


class Index:
    """Finds a word's uses, by its spelling or its place in the vocabulary."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        starts = np.zeros(len(corpus.tokens) + 1, bool)
        starts[corpus.sentences] = True
        self._starts = np.packbits(starts, bitorder="little")
        self._luck = np.random.default_rng(0).permutation(len(corpus.years))

    def find(self, term: str) -> Found:
        """Where a word stands, however rare, or a term of several words."""
        if term in self.corpus.index:
            return Found(term, self.corpus.places(self.corpus.index[term]), 1)
        return find(self.corpus, term)

    def every(self, term: str) -> Uses:
        """All the uses of a word or term."""
        return self.at(*self.find(term)[1:])

    def uses(self, word: int | str) -> Uses:
        """Its uses, in a random MAX_DOCUMENTS of a period's documents where it occurs in more."""
        corpus = self.corpus
        _, places, length = self.find(word if isinstance(word, str) else corpus.vocabulary[word])
        documents = np.searchsorted(corpus.document_tokens, places, side="right") - 1
        present = documents[np.diff(documents, prepend=-1) > 0]
        if len(present) > MAX_DOCUMENTS:
            by_period = np.split(self._luck[present], np.searchsorted(present, corpus.period_documents[1:-1]))
            limits = [
                np.sort(luck)[MAX_DOCUMENTS] if len(luck) > MAX_DOCUMENTS else np.inf for luck in by_period
            ]
            kept = self._luck[documents] < np.array(limits)[corpus.document_periods[documents]]
            places, documents = places[kept], documents[kept]
        return self.at(places, length, documents)

    def at(self, places: np.ndarray, length: int = 1, documents: np.ndarray | None = None) -> Uses:
        """The uses of `length` tokens that start at these places. Knowing their `documents` saves time."""
        corpus, places = self.corpus, places.astype(np.int64, copy=False)
        if documents is None:
            documents = np.searchsorted(corpus.document_tokens, places, side="right") - 1
        return Uses(corpus, places, documents, _windows(corpus.tokens, self._starts, places, length), length)


@compiled()
def _windows(tokens: np.ndarray, starts: np.ndarray, places: np.ndarray, length: int) -> np.ndarray:
    windows = np.empty((len(places), 2 * REACH), np.int32)
    for i in range(len(places)):
        coming = places[min(i + _AHEAD, len(places) - 1)]
        prefetch(tokens, coming - REACH)
        prefetch(tokens, coming + REACH)
        prefetch(starts, coming >> 3)
        first, after = places[i], places[i] + length
        left = right = False  # whether the sentence has ended
        # Without branches, so that the reads from far places overlap.
        for step in range(REACH):
            a, b = max(first - step, 0), min(after + step, len(tokens))
            left |= (starts[a >> 3] >> (a & 7)) & 1 == 1
            right |= (starts[b >> 3] >> (b & 7)) & 1 == 1
            before, beyond = tokens[max(a - 1, 0)], tokens[min(b, len(tokens) - 1)]
            windows[i, REACH - 1 - step] = OUTSIDE if left else before
            windows[i, REACH + step] = OUTSIDE if right else beyond
    return windows
