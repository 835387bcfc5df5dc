"""Terms: a word however rare, or several words in a row."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import DROPPED, Corpus, word_list
from lsc_core.corpus.readers.files import on_disk
from lsc_core.corpus.text.tokens import normalise


class Found(NamedTuple):
    """A term as the corpus spells it, the place of each use's first token, and its length in tokens."""

    term: str
    places: np.ndarray
    length: int


def find(corpus: Corpus, term: str) -> Found:
    """Where a term stands. Looking for it changes nothing, so it alters no other word's results."""
    for words in ([term], [normalise(term)], term.split(), normalise(term).split()):
        if len(places := _sequence(corpus, words)):
            break
    return Found(" ".join(words), places, len(words))


def _sequence(corpus: Corpus, words: list[str]) -> np.ndarray:
    places = _places(corpus, words[0]) if words else np.empty(0, np.int64)
    for step, word in enumerate(words[1:], 1):
        places = places[
            np.isin(places + step, _places(corpus, word)) & ~np.isin(places + step, corpus.sentences)
        ]
    return places


def _places(corpus: Corpus, word: str) -> np.ndarray:
    if word in corpus.index:
        return np.flatnonzero(corpus.tokens == corpus.index[word])
    if word in corpus.rare_words:
        return np.flatnonzero(corpus.tokens == DROPPED)[corpus.rare_tokens == corpus.rare_words.index(word)]
    return np.empty(0, np.int64)


def read_words(words: str | Path | Sequence[str] | None) -> list[str]:
    """Words from a list, a string with commas, or a file."""
    if isinstance(words, str | Path) and (
        isinstance(words, Path) or os.path.isfile(words) or words.endswith((".txt", ".csv"))
    ):
        if not os.path.isfile(words):
            raise LscError(f"There is no file of words {str(words)!r}.")
        with on_disk(Path(words))[0].text("utf-8-sig") as file:
            cells = [cell.strip(' "') for cell in re.split(r"[,;\t\n]", file.read())]
        if not any(cells):
            raise LscError(f"The file of words {str(words)!r} is empty.")
        words = list(filter(None, cells))
    return word_list(words)
