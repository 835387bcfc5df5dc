"""Signs that a word's change is an artefact. They come from the corpus itself, not from any word list."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lsc_core.corpus.corpus import DROPPED
from lsc_core.corpus.terms import Found
from lsc_core.corpus.text.written import LOWER, TITLE
from lsc_core.uses.index import OUTSIDE, REACH, Index, Uses

_COMMON = 0.002  # a word with this share of all tokens is grammar, not part of a phrase
_UNCOMMON = 0.0002  # below this share, a token of one or two letters is no word
_TELLING = 0.1  # the least share of uses on which a word can be called a name
_UNKNOWN_TIMES, _UNKNOWN_SHARE = 3, 1 / 3  # debris has this much more unknown company, and at least this much
_SHOUTING = 0.6  # the share of capitalised tokens in a period that is written in capitals
_NOUN_CAPITALS = 0.12  # the share of lone capitals where nouns have them, as in German
_FEW_DOCUMENTS = 5
_FEWEST = 5  # uses on a side, for it to show any sign
_MOST = 150  # uses on a side that are looked at
_LEFT, _RIGHT = REACH - 1, REACH  # the adjacent tokens' places in a window


class Flags:
    """Each sign is looked for before and after the change, as an artefact on either side can cause it."""

    def __init__(self, index: Index) -> None:
        self.index, self.corpus = index, (corpus := index.corpus)
        self.uses = corpus.counts.sum(axis=1).to_numpy()
        self.common = self.uses > _COMMON * self.uses.sum()
        self.unknown_share = 1 - corpus.counts.sum().to_numpy() / corpus.summary()["tokens"].to_numpy()
        self.cases = corpus.text.cases if corpus.text else np.zeros(len(corpus.tokens), np.uint8)
        spans = pairwise(corpus.period_sentences)
        habits = [_capital_habits(self.cases, corpus.sentences[a : b + 1]) for a, b in spans]
        self.shouts, self.capitalises_nouns = np.array(habits).T

    def of(self, terms: Sequence[Found], inside: Sequence[np.ndarray]) -> list[list[str]]:
        """Each term's flags. `inside` says which of its places have the changed use."""
        parts = [
            term.places[side] for term, mask in zip(terms, inside, strict=True) for side in (~mask, mask)
        ]
        parts = [part[:: 1 + len(part) // _MOST] if len(part) >= _FEWEST else part[:0] for part in parts]
        sides = _Sides(self.index.at(np.concatenate(parts), terms[0].length), np.array(list(map(len, parts))))
        names, unknown = self._names(sides), self._amid_unknown(sides)
        repeated, few = _boilerplate(sides), _few_documents(sides)
        adjacent = {place: self._adjacent(sides, place) for place in (_LEFT, _RIGHT)}
        flags = []
        for i, term in enumerate(terms):
            both = slice(2 * i, 2 * i + 2)
            phrases: dict[str, bool] = {}
            for side in (2 * i + 1, 2 * i):
                for place, (neighbours, shares, elsewhere) in adjacent.items():
                    if shares[side] > 0.5:
                        pair = self.corpus.vocabulary[neighbours[side]], term.term
                        phrase = " ".join(pair if place == _LEFT else pair[::-1])
                        phrases.setdefault(phrase, shares[side] > 2 * elsewhere[side])
            # The half of a word that was broken at a line's end.
            broken = any(phrase.replace(" ", "") in self.corpus.index for phrase in phrases)
            signs = {
                "name": names[both].any(),
                "debris": broken or unknown[both].any() or self._is_stray(term),
                "boilerplate": repeated[both].any(),
                "few documents": few[both].any(),
            }
            carrying = [f"phrase: {phrase}" for phrase, one_sided in phrases.items() if one_sided]
            flags.append([name for name, found in signs.items() if found] or carrying[:1])
        return flags

    def _names(self, sides: _Sides) -> np.ndarray:
        uses = sides.uses
        cases, periods = self.cases[uses.places], uses.periods
        left, right = (uses.windows[:, i] != OUTSIDE for i in (_LEFT, _RIGHT))
        # A first word is capitalised anyway, unless it is all in capitals or alone, like a speaker's label.
        telling = (left | ~right | (cases > TITLE)) & ~self.shouts[periods]
        beside = [self.cases.take(uses.places + step, mode="clip") != LOWER for step in (-1, 1)]
        in_a_run = (beside[0] & (uses.windows[:, _LEFT - 1] != OUTSIDE)) | (beside[1] & right)
        # Where every noun has a capital, as in German, only a run of capitals marks a name.
        named = (cases > TITLE) | ((cases == TITLE) & (in_a_run | ~self.capitalises_nouns[periods]))
        return 2 * sides.sum(named & telling) > np.maximum(sides.sum(telling), _TELLING * sides.sizes)

    def _is_stray(self, term: Found) -> bool:
        # Only alphabets have case; in other scripts one or two characters make an ordinary word.
        short = len(term.term) <= 2 and term.term.upper() != term.term.lower()
        uses = self.uses[self.corpus.index[term.term]] if term.term in self.corpus.index else 0
        return short and uses < _UNCOMMON * self.uses.sum()

    def _amid_unknown(self, sides: _Sides) -> np.ndarray:
        windows = sides.uses.windows
        inside = (windows != OUTSIDE).sum(axis=1)
        expected = sides.sum(self.unknown_share[sides.uses.periods] * inside)
        least = np.maximum(_UNKNOWN_TIMES * expected, sides.sum(inside) * _UNKNOWN_SHARE)
        return sides.sum((windows == DROPPED).sum(axis=1)) > least

    def _adjacent(self, sides: _Sides, place: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each side's commonest neighbour at this place, and its share there and on the other side."""
        column, words = sides.uses.windows[:, place], len(self.uses)
        fit = (column >= 0) & ~self.common[column]
        keys, counts = np.unique((sides.numbers * words + column)[fit], return_counts=True)
        half = 2 * counts > sides.sizes[keys // words]
        best = np.full(len(sides.sizes), -9)
        best[keys[half] // words] = keys[half] % words
        here, there = (sides.sum(column == best[sides.numbers ^ other]) for other in (0, 1))
        sizes = np.maximum(sides.sizes, 1)
        return best, here / sizes, (there / sizes)[np.arange(len(best)) ^ 1]


class _Sides:
    """The uses of many words, in runs: the first word's outside its change, its inside, and so on."""

    def __init__(self, uses: Uses, sizes: np.ndarray) -> None:
        self.uses, self.sizes, self.numbers = uses, sizes, np.repeat(np.arange(len(sizes)), sizes)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.numbers, values, len(self.sizes))


def _capital_habits(cases: np.ndarray, sentences: np.ndarray) -> tuple[bool, bool]:
    """Whether a period is written in capitals, and whether it capitalises its nouns."""
    capital = cases[sentences[0] : sentences[-1]] != LOWER
    shouts = capital.mean() > _SHOUTING
    capital[sentences[:-1] - sentences[0]] = False
    lone = capital[1:-1] & ~capital[:-2] & ~capital[2:]
    return shouts, lone.sum() > _NOUN_CAPITALS * len(capital)


def _boilerplate(sides: _Sides) -> np.ndarray:
    """Whether most uses have the same eight words round them as a use in another document."""
    keys = sides.uses.windows[:, REACH - 4 : REACH + 4] @ _MIXERS + sides.numbers
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    repeated = np.bincount(kinds, sides.uses.documents != sides.uses.documents[first][kinds]) > 0
    return 2 * sides.sum(repeated[kinds]) > sides.sizes


def _few_documents(sides: _Sides) -> np.ndarray:
    """Whether the uses are worth only a few documents with equal shares."""
    runs = np.cumsum(
        (np.diff(sides.uses.documents, prepend=-1) != 0) | (np.diff(sides.numbers, prepend=-1) != 0)
    )
    return sides.sizes**2 < _FEW_DOCUMENTS * sides.sum(np.bincount(runs)[runs])


_MIXERS = np.random.default_rng(0).integers(2**62, size=8)  # to hash a window
