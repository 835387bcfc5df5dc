"""Terms: a word however rare, or several words in a row."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.readers.files import on_disk
from lsc_core.corpus.text.joining import readings, spelt, written_together
from lsc_core.corpus.text.tokens import ANNOTATED, PROSE, TOKENISED, lower_dotless
from lsc_core.corpus.text.written import PAUSES

_TOKENISERS = (TOKENISED, PROSE, PROSE._replace(spell=lower_dotless), ANNOTATED)
"""The ways to read a term, in the order in which they are tried."""


class Found(NamedTuple):
    """A term as the corpus spells it, the place of each use's first token, and its length in tokens."""

    term: str
    places: np.ndarray
    length: int


def find(corpus: Corpus, term: str) -> Found:
    """Where a term stands. Looking for it changes nothing, so it alters no other word's results.

    If it is one token in some places and several in others, `length` is that of its commonest form.
    """
    for tokeniser in _TOKENISERS:
        rows = {row for words in readings(term, tokeniser) for row in _as_tokens(corpus, words)}
        found = [(places, row) for row in sorted(rows) if len(places := _places(corpus, row, term))]
        if found:
            row = max(found, key=lambda pair: len(pair[0]))[1]
            name = _word(corpus, row[0]) if len(found) == len(row) == 1 else spelt(term, tokeniser)
            return Found(name, np.sort(np.concatenate([places for places, _ in found])), len(row))
    return Found(spelt(term, PROSE), np.empty(0, np.int64), len(term.split()))


def _word(corpus: Corpus, number: int) -> str:
    rare = number - len(corpus.vocabulary)
    return corpus.vocabulary[number] if rare < 0 else corpus.rare_words[rare]


def _as_tokens(corpus: Corpus, words: list[str]) -> Iterator[tuple[int, ...]]:
    """Each row of the corpus's words and joined terms that spells these words."""
    for n in range(1, len(words) + 1):
        for form in {" ".join(words[:n]), "_".join(words[:n]), written_together(words[:n])}:
            number = corpus.index[form] if form in corpus.index else corpus.rare_index.get(form)
            if number is not None:
                rests = _as_tokens(corpus, words[n:]) if words[n:] else [()]
                yield from ((number, *rest) for rest in rests)


def _places(corpus: Corpus, row: tuple[int, ...], term: str) -> np.ndarray:
    """Where these words start, in a row and in one sentence. The rarest is looked up first."""
    (step, rarest), *others = sorted(enumerate(map(corpus.places, row)), key=lambda pair: len(pair[1]))
    places = rarest.astype(np.int64) - step
    for step, uses in others:
        wanted = (places + step).astype(uses.dtype)  # or searchsorted would convert all the uses
        places = places[uses.take(np.searchsorted(uses, wanted), mode="clip") == wanted]
    if others:
        ends = corpus.sentences[np.searchsorted(corpus.sentences, places, side="right")]
        places = places[places + len(row) <= ends]
        if corpus.text and not set(term) & set(PAUSES):
            places = places[~corpus.text.pauses[places[:, None] + np.arange(1, len(row))].any(axis=1)]
    return places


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
