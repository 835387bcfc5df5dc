"""A "sense" that is only damaged text, such as another word misread by OCR."""

import numpy as np

from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.uses.index import REACH, Uses

_ODD = 2  # a spelling with no more uses than this in the whole corpus
_TIMES, _BY_CHANCE = 4, 3


class Garble:
    """Damaged text is full of spellings that occur nowhere else."""

    def __init__(self, corpus: Corpus) -> None:
        self._odd = np.append(corpus.counts.to_numpy().sum(axis=1) <= _ODD, False)[corpus.tokens]
        if corpus.rare_words:
            rare = np.bincount(corpus.rare_tokens - DROPPED) <= _ODD
            rare[0] = False  # numbers
            self._odd[corpus.tokens == DROPPED] = rare[corpus.rare_tokens - DROPPED]
        self._usual = self._odd.mean()

    def of(self, uses: Uses, senses: np.ndarray, count: int) -> np.ndarray:
        """Whether each sense has several times the usual number of them round its uses."""
        near = uses.places[:, None] + np.r_[-REACH:0, 1 : REACH + 1]
        found = np.bincount(senses, self._odd.take(near, mode="clip").sum(axis=1), count)
        expected = np.bincount(senses, minlength=count) * 2 * REACH * self._usual
        return found >= _TIMES * expected + _BY_CHANCE
