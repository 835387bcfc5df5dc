"""A readable name for each sense, from the words that stand near it."""

import numpy as np

from lsc_core.uses.index import REACH, Uses

_WORDS = 3
_PHRASE = 0.3  # of a sense's documents
_GRAMMAR = 0.0015  # a word with this share of the corpus says nothing of meaning


def labels(word: str, uses: Uses, senses: np.ndarray, count: int) -> list[str]:
    """Such as "red tape, business, cut": any usual phrase, and the words that most mark the sense out."""
    corpus, size = uses.corpus, len(uses.corpus.vocabulary)
    usual = corpus.counts.to_numpy().sum(axis=1) / len(corpus.tokens)
    telling = (usual < _GRAMMAR) | (np.argsort(np.argsort(-usual)) >= size // 10)

    def spread(chosen: np.ndarray, columns: slice) -> np.ndarray:
        """The share of documents that have each word there, so that one text cannot supply the label."""
        windows, documents = uses.windows[chosen][:, columns], uses.documents[chosen]
        pairs = np.unique((documents[:, None].astype(np.int64) * size + windows)[windows >= 0])
        return np.bincount(pairs % size, minlength=size) / max(len(np.unique(documents)), 1)

    names: list[str] = []
    for sense in range(count):
        own, everywhere = senses == sense, slice(None)
        near, documents = spread(own, everywhere), len(np.unique(uses.documents[own]))
        expected = np.maximum(2 * REACH * usual, spread(~own, everywhere)) + 0.01
        marks = near * np.log((near + 0.01) / expected) * telling * (near * documents > 1.5)
        parts = []
        sides = np.array([spread(own, slice(at, at + 1)) for at in (REACH - 1, REACH)]) * (marks > 0)
        if sides.max() >= _PHRASE:
            side, other = np.unravel_index(sides.argmax(), sides.shape)
            parts.append(" ".join([corpus.vocabulary[other], word][:: -1 if side else 1]))
            marks[other] = 0
        best = [corpus.vocabulary[i] for i in np.argsort(-marks, kind="stable")[: _WORDS + 1] if marks[i] > 0]
        name = ", ".join([*parts, *(other for other in best if other != word)][:_WORDS]) or word
        names.append(f"{name} ({sense + 1})" if name in names else name)
    return names
