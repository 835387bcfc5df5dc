"""Signs that a word's change is an artefact. They come from the corpus itself, not from any word list."""

from itertools import pairwise

import numpy as np

from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.corpus.text.written import LOWER, TITLE
from lsc_core.uses.index import OUTSIDE, REACH, Uses

_COMMON = 0.002  # a word with this share of all tokens is grammar, not part of a phrase
_UNCOMMON = 0.0002  # below this share, a token of one or two letters is no word
_TELLING = 0.1  # the least share of uses on which a word can be called a name
_UNKNOWN_TIMES, _UNKNOWN_SHARE = 3, 1 / 3  # debris has this much more unknown company, and at least this much
_SHOUTING = 0.6  # the share of capitalised tokens in a period that is written in capitals
_NOUN_CAPITALS = 0.12  # the share of lone capitals where nouns have them, as in German
_FEW_DOCUMENTS = 5
_LEFT, _RIGHT = REACH - 1, REACH  # the adjacent tokens' places in a window


class Flags:
    """Each sign is looked for before and after the change, as an artefact on either side can cause it."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.uses = corpus.counts.sum(axis=1).to_numpy()
        self.common = self.uses > _COMMON * self.uses.sum()
        self.unknown_share = 1 - corpus.counts.sum().to_numpy() / corpus.summary()["tokens"].to_numpy()
        self.cases = corpus.text.cases if corpus.text else np.zeros(len(corpus.tokens), np.uint8)
        spans = pairwise(corpus.period_sentences)
        habits = [_capital_habits(self.cases, corpus.sentences[a : b + 1]) for a, b in spans]
        self.shouts, self.capitalises_nouns = np.array(habits).T

    def of(self, word: int, uses: Uses, after: np.ndarray) -> str:
        """The word's flags, or "" if it has none."""
        sides = [uses[~after], uses[after]]
        signs = {
            "name": any(map(self._is_name, sides)),
            "debris": any(self._is_debris(word, side) for side in sides),
            "boilerplate": any(map(_is_boilerplate, sides)),
            "few documents": any(map(_has_few_documents, sides)),
        }
        return "; ".join([name for name, found in signs.items() if found] or self._phrases(word, sides))

    def _is_name(self, uses: Uses) -> bool:
        cases = self.cases[uses.places]
        left, right = (uses.windows[:, i] != OUTSIDE for i in (_LEFT, _RIGHT))
        # A first word is capitalised anyway, unless it is all in capitals or alone, like a speaker's label.
        telling = (left | ~right | (cases > TITLE)) & ~self.shouts[uses.periods]
        beside = [self.cases.take(uses.places + step, mode="clip") != LOWER for step in (-1, 1)]
        in_a_run = (beside[0] & (uses.windows[:, _LEFT - 1] != OUTSIDE)) | (beside[1] & right)
        # Where every noun has a capital, as in German, only a run of capitals marks a name.
        named = (cases > TITLE) | ((cases == TITLE) & (in_a_run | ~self.capitalises_nouns[uses.periods]))
        return bool(2 * named[telling].sum() > max(telling.sum(), _TELLING * len(cases)))

    def _is_debris(self, word: int, uses: Uses) -> bool:
        spelling = self.corpus.vocabulary[word]
        # Only alphabets have case; in other scripts one or two characters make an ordinary word.
        if (
            len(spelling) <= 2
            and spelling.upper() != spelling.lower()
            and self.uses[word] < _UNCOMMON * self.uses.sum()
        ):
            return True
        inside = uses.windows != OUTSIDE
        expected = self.unknown_share[uses.periods] @ inside.sum(axis=1)
        if (uses.windows == DROPPED).sum() > max(_UNKNOWN_TIMES * expected, inside.sum() * _UNKNOWN_SHARE):
            return True
        # The half of a word that was broken at a line's end.
        return any(
            2 * count > len(uses.places) and joined.replace(" ", "") in self.corpus.index
            for joined, _, count in self._adjacent(word, uses)
        )

    def _phrases(self, word: int, sides: list[Uses]) -> list[str]:
        """A phrase that has most uses on one side, and under half that share on the other."""
        for side, other in (sides[::-1], sides):
            for phrase, (place, neighbour), count in self._adjacent(word, side):
                share = count / len(side.places)
                if share > 0.5 and share > 2 * np.mean(other.windows[:, place] == neighbour):
                    return [f"phrase: {phrase}"]
        return []

    def _adjacent(self, word: int, uses: Uses) -> list[tuple[str, tuple[int, int], int]]:
        """The commonest phrase to each side: its text, the other word's place and number, and its count."""
        found = []
        for place in (_LEFT, _RIGHT):
            column = uses.windows[:, place]
            neighbours, counts = np.unique(column[(column >= 0) & ~self.common[column]], return_counts=True)
            if len(counts):
                best = neighbours[counts.argmax()]
                pair = (best, word) if place == _LEFT else (word, best)
                found.append((" ".join(self.corpus.vocabulary[i] for i in pair), (place, best), counts.max()))
        return found


def _capital_habits(cases: np.ndarray, sentences: np.ndarray) -> tuple[bool, bool]:
    """Whether a period is written in capitals, and whether it capitalises its nouns."""
    capital = cases[sentences[0] : sentences[-1]] != LOWER
    shouts = capital.mean() > _SHOUTING
    capital[sentences[:-1] - sentences[0]] = False
    lone = capital[1:-1] & ~capital[:-2] & ~capital[2:]
    return shouts, lone.sum() > _NOUN_CAPITALS * len(capital)


def _is_boilerplate(uses: Uses) -> bool:
    """Whether most uses have the same eight words round them as a use in another document."""
    keys = uses.windows[:, REACH - 4 : REACH + 4] @ _MIXERS
    order = np.argsort(keys, kind="stable")
    keys, documents = keys[order], uses.documents[order]
    repeated = keys[1:][(keys[1:] == keys[:-1]) & (documents[1:] != documents[:-1])]
    return bool(2 * np.isin(keys, repeated).sum() > len(keys))


def _has_few_documents(uses: Uses) -> bool:
    """Whether the uses are worth only a few documents with equal shares."""
    counts = np.unique(uses.documents, return_counts=True)[1]
    return bool(counts.sum() ** 2 < _FEW_DOCUMENTS * (counts**2).sum())


_MIXERS = np.random.default_rng(0).integers(2**62, size=8)  # to hash a window
