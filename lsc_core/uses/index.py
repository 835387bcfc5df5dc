"""Every use of a word, with the words around it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import offsets
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.uses.lines import Line, lines

REACH = 8
OUTSIDE = -2
"""Stands for a place beyond the sentence."""
MAX_DOCUMENTS = 300
"""A word is followed in at most this many documents of each period. More would add time, not certainty."""

_STEPS = np.array([*range(-REACH, 0), *range(1, REACH + 1)])


@dataclass(frozen=True, eq=False)
class Uses:
    """Some uses of one word, in the order of the corpus. Indexing selects among them."""

    corpus: Corpus
    places: np.ndarray
    """Where each is among the tokens."""
    documents: np.ndarray
    windows: np.ndarray
    """The REACH tokens before and the REACH tokens after each."""

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: np.ndarray | list[int]) -> Self:
        return type(self)(self.corpus, self.places[chosen], self.documents[chosen], self.windows[chosen])

    @property
    def periods(self) -> np.ndarray:
        """Places in `corpus.periods`."""
        return self.corpus.document_periods[self.documents]

    def lines(self, width: int = 14) -> list[Line]:
        """Each use as it was written, with up to `width` words on each side."""
        return lines(self.corpus, self.places, width)


class Index:
    """Finds a word's uses, by its place in the vocabulary."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._bounds = offsets(corpus.counts.sum(axis=1).to_numpy())
        self._places = _places_by_word(corpus.tokens, self._bounds)
        self._luck = np.random.default_rng(0).permutation(len(corpus.years))

    def uses(self, word: int) -> Uses:
        """Its uses, in a random MAX_DOCUMENTS of a period's documents where it occurs in more."""
        return self.uses_and_counts(word)[0]

    def uses_and_counts(self, word: int) -> tuple[Uses, tuple[int, int]]:
        """`uses`, and the numbers of all its tokens and of all its documents."""
        corpus = self.corpus
        places = self._places[self._bounds[word] : self._bounds[word + 1]].astype(np.int64)
        documents = np.searchsorted(corpus.document_tokens, places, side="right") - 1
        present = documents[np.diff(documents, prepend=-1) > 0]
        counts = len(places), len(present)
        if len(present) > MAX_DOCUMENTS:
            by_period = np.split(self._luck[present], np.searchsorted(present, corpus.period_documents[1:-1]))
            limits = [
                np.sort(luck)[MAX_DOCUMENTS] if len(luck) > MAX_DOCUMENTS else np.inf for luck in by_period
            ]
            kept = self._luck[documents] < np.array(limits)[corpus.document_periods[documents]]
            places, documents = places[kept], documents[kept]
        return Uses(corpus, places, documents, corpus.around(places, _STEPS, OUTSIDE)), counts


@compiled()
def _places_by_word(tokens: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    places, free = np.empty(bounds[-1], np.uint32), bounds.copy()
    for i, word in enumerate(tokens):
        if word != DROPPED:
            places[free[word]] = i
            free[word] += 1
    return places
