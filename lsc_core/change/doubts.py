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
_NEAREST, _COMMONER = 10, 5
_LOOKALIKES = [("rn", "m"), ("ri", "n"), ("cl", "d"), ("li", "h"), ("ii", "u"), ("in", "m"), ("vv", "w")]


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
        if squares.max() < self._colourless and self._is_grammar(term.places):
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
        """A much commoner word that looks like this one, and whose company just one of its `means` keeps."""
        words = np.flatnonzero(self._uses >= _COMMONER * len(term.places))
        nearest = np.argsort(-self._directions[words] @ means.T, axis=0, kind="stable")[:_NEAREST]
        numbers, sides = np.unique(words[nearest], return_counts=True)
        others = (self.corpus.vocabulary[i] for i in numbers[sides == 1])
        return [f"misreading: {other}" for other in others if _look_alike(term.term, other)][:1]


def _look_alike(a: str, b: str) -> bool:
    """Whether they differ in one letter, or in two letters that a scanner takes for one."""
    if len(a) <= 2:  # such a word looks like too many
        return False
    if len(a) == len(b):
        # A longer word's last letter is often an inflection.
        return sum(map(str.__ne__, a, b)) == 1 and (len(a) <= 3 or a[-1] == b[-1])
    long, short = sorted((a, b), key=len, reverse=True)
    swaps = ((i, new) for old, new in _LOOKALIKES for i in range(len(long)) if long.startswith(old, i))
    return any(long[:i] + new + long[i + 2 :] == short for i, new in swaps)
