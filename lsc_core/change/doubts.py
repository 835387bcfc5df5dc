"""Other explanations of a change that was found: one voice, an era's style, or a misread word."""

import numpy as np
import pandas as pd

from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.terms import Found
from lsc_core.uses.index import Uses

_FEWEST = 3  # documents of other voices on a side, for them to count as witnesses
_VOICES = 5  # with fewer values, one that fills an era is a kind of text, and gets a caution instead
_GRAMMAR = 0.0002  # a function word has at least this share of the tokens
_NEARBY, _BURSTY = 100, 2.5  # within so many tokens, it recurs at most this many times as often as by chance
_BLAND = 0.9  # clearly below the median: where words are all alike, half are just below it
_NEAREST, _COMMONER = 10, 5
_SWAMPED = 50
_LOOKALIKES = "c/e c/o e/o e/a b/h n/u n/m i/l l/t f/s f/t v/y rn/m ri/n cl/d li/h ii/u in/m vv/w"
"""Letters that a scanner takes for each other."""


class Doubts:
    """`means` has each word's mean use, in the order of the vocabulary."""

    def __init__(self, corpus: Corpus, means: np.ndarray) -> None:
        self.corpus, self._uses = corpus, corpus.counts.sum(axis=1).to_numpy()
        squares = (means**2).sum(axis=1)
        self._directions = means / np.sqrt(np.maximum(squares, 1e-12))[:, None]
        self._colourless = np.median(squares)  # a function word has less telling company
        columns = ((name, pd.factorize(np.array(values, object))) for name, values in corpus.columns.items())
        # An identifier or a title says no more than "few documents" does.
        self._columns = {name: c for name, c in columns if 1 < len(c[1]) <= len(c[0]) / 2}

    def of(self, term: Found, uses: Uses, vectors: np.ndarray, inside: np.ndarray) -> list[str]:
        """The flags of a changed word, from a sample of its `uses`. `inside` marks the changed ones."""
        means = np.array([vectors[side].mean(axis=0) for side in (~inside, inside)])
        squares = (means**2).sum(axis=1)
        flags = self._voices(uses.documents, vectors @ (means[1] - means[0]), inside)
        # A function word keeps less telling company than most.
        if squares.max() < _BLAND * self._colourless and self._is_grammar(term.places):
            flags.append("style")
        return flags + self.misreadings(term, means)

    def _is_grammar(self, places: np.ndarray) -> bool:
        """Whether a word is common and has no topic, so that its uses do not come in bursts."""
        corpus = self.corpus
        if len(places) < _GRAMMAR * len(corpus.tokens):
            return False
        bounds = corpus.sentences[corpus.period_sentences]
        by_chance = _NEARBY * (np.diff(np.searchsorted(places, bounds)) ** 2 / np.diff(bounds)).sum()
        recurring = np.searchsorted(places, places + _NEARBY) - np.arange(1, len(places) + 1)
        return bool(recurring.sum() < _BURSTY * by_chance)

    def _voices(self, documents: np.ndarray, positions: np.ndarray, inside: np.ndarray) -> list[str]:
        """The label without which most of the change goes. `positions` lie along the change."""
        keys, runs, counts = np.unique(2 * documents + inside, return_inverse=True, return_counts=True)
        documents, sides = np.divmod(keys, 2)
        weights, positions = np.sqrt(counts), np.bincount(runs, positions) / counts
        scatter, found = min(positions[sides == side].std() for side in (0, 1)), []
        for name, (labels, values) in self._columns.items():
            voices, at = np.unique(labels[documents], return_inverse=True)
            parts = np.ones(len(keys)), weights, weights * positions
            own = np.array([np.bincount(2 * at + sides, p, 2 * len(voices)).reshape(-1, 2) for p in parts])
            whole = own.sum(axis=1, keepdims=True)
            rest = whole - own
            change, left = (np.diff(s[2] / np.maximum(s[1], 1e-9))[:, 0] for s in (whole, rest))
            witnessed = rest[0].min(axis=1) >= _FEWEST
            # A voice with no others beside it explains nothing if it is well heard on both sides.
            shares = own[1] / whole[1]
            alone = ~witnessed & (shares.max(axis=1) > 0.5) & (shares.min(axis=1) < 0.25)
            alone &= len(values) >= _VOICES
            # The others must be many enough to show that they lack the change.
            lacking = witnessed & (
                change - left > 2 * scatter * np.sqrt((1 / np.maximum(rest[0], 1)).sum(axis=1))
            )
            kept = np.where(lacking, left / change, np.where(alone, 0, 1))
            kept[values[voices] == ""] = 1
            # Of two voices that each hold a side, the later one brought the change.
            best = np.lexsort([-shares[:, 1], kept])[0]
            if kept[best] < 1 / 3:
                found.append((-len(values), f"one voice: {name} = {values[voices[best]]}"))
        return [flag for _, flag in sorted(found)[:1]]  # the finest column says most

    def misreadings(self, term: Found, means: np.ndarray) -> list[str]:
        """A much commoner word that looks like this one, and whose company just one of its `means` keeps.

        A new or lost word has only one. There it is also enough that the other is very much commoner.
        """
        index, least = self.corpus.index, _COMMONER * len(term.places)
        others = [index[word] for word in _lookalikes(term.term) if word in index]
        others = [word for word in others if self._uses[word] >= least]
        if others:
            words = np.flatnonzero(self._uses >= least)
            nearest = words[np.argsort(-self._directions[words] @ means.T, axis=0, kind="stable")[:_NEAREST]]
            # A function word's company is too bland to be near anything, so blandness itself is the sign.
            enough = len(means) == 1 or (means**2).sum(axis=1).min() < self._colourless / 2
            swamped = _SWAMPED * len(term.places) if enough else np.inf
            others = [word for word in others if (nearest == word).sum() == 1 or self._uses[word] >= swamped]
        return [f"misreading: {self.corpus.vocabulary[min(others)]}"] if others else []


def _lookalikes(word: str) -> list[str]:
    pairs = [pair.split("/")[::order] for pair in _LOOKALIKES.split() for order in (1, -1)]
    places = range(len(word)) if len(word) > 2 else ()  # a shorter word looks like too many
    return [word[:i] + b + word[i + len(a) :] for a, b in pairs for i in places if word.startswith(a, i)]
