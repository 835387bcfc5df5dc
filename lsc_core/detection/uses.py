"""Every use of a word, with the words around it."""

from typing import NamedTuple

import numpy as np

from lsc_core.compiled import compiled
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.corpus.runs import offsets

REACH = 8
OUTSIDE = -2
"""Stands for a place beyond the sentence."""
MAX_DOCUMENTS = 300
"""A word is followed in at most this many documents of each period. More would add time, not certainty."""

_STEPS = np.array([*range(-REACH, 0), *range(1, REACH + 1)])


class Uses(NamedTuple):
    """One word's uses, in the order of the corpus."""

    places: np.ndarray
    """Where each is among the tokens."""
    documents: np.ndarray
    periods: np.ndarray
    """Places in `corpus.periods`."""
    windows: np.ndarray
    """The REACH tokens before and the REACH tokens after each."""


class Index:
    """Finds a word's uses."""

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
        sentences = np.searchsorted(corpus.sentences, places, side="right")
        around = places[:, None] + _STEPS
        inside = (around >= corpus.sentences[sentences - 1, None]) & (
            around < corpus.sentences[sentences, None]
        )
        windows = np.where(inside, corpus.tokens.take(around, mode="clip"), OUTSIDE)
        return Uses(places, documents, corpus.document_periods[documents], windows), counts


@compiled()
def _places_by_word(tokens: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    places, free = np.empty(bounds[-1], np.uint32), bounds.copy()
    for i, word in enumerate(tokens):
        if word != DROPPED:
            places[free[word]] = i
            free[word] += 1
    return places
