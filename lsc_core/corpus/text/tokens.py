"""How text becomes words and sentences.

Text is first split on white space, which is fast. The slow Unicode rules then run once for each
distinct piece, not once for each use.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import regex

from lsc_core._support.errors import LscError
from lsc_core.corpus.text.written import READ_AS

BREAK = "\n"
"""Ends a sentence."""
NOT_A_WORD = ""
"""A number or a code: it holds a place in the window, but is neither word nor context."""


class Tokeniser(NamedTuple):
    """How to cut a text where no sentence may cross, split a spaceless piece, and spell its tokens."""

    passages: Callable[[str], list[str]]
    split: Callable[[str], list[str]]
    spell: Callable[[str], str] = str.lower


_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*"
_WORD = regex.compile(rf"{_LETTERS}(?:[-']{_LETTERS})*")
_TOKEN = regex.compile(r"\w+(?:[-']\w+|(?<=\d)[.,:]\d+)*")
_STOPS = ".!?…。！？।؟"
_SENTENCE_END = regex.compile(rf"[{_STOPS}]\W*$")
_ABBREVIATION = regex.compile(r"\W*(?:(?:\p{L}\.)+|(?:mr|mrs|ms|messrs|dr|prof|st|hon|rev|gen|vs)\.)[,;:]?")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_PLAIN = str.maketrans(
    dict.fromkeys("’ʼ", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\u00ad\u2060\ufeff", "")  # invisible: soft hyphen, word joiner, byte order mark
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆſ"}
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def normalise(word: str) -> str:
    """One spelling for a word: lower case, composed accents, plain apostrophes and hyphens."""
    return _plain(word).lower()


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def _paragraphs(text: str) -> list[str]:
    # Line ends are only wrapping, unless there is almost no punctuation to end sentences.
    if 10 * sum(map(text.count, _STOPS)) < text.count("\n"):
        return text.splitlines()
    return _BLANK_LINE.split(text)


def _words(piece: str) -> list[str]:
    piece = _plain(piece)
    if piece.isalpha():
        return [piece]
    # Plain-text books mark italics with underscores.
    tokens = (token.strip("_") for token in _TOKEN.findall(piece))
    return [token if _WORD.fullmatch(token) else NOT_A_WORD for token in tokens if token]


def _words_and_end(piece: str) -> list[str]:
    ends = _SENTENCE_END.search(piece) and not _ABBREVIATION.fullmatch(piece.lower())
    return [*_words(piece), BREAK] if ends else _words(piece)


PROSE = Tokeniser(_paragraphs, _words_and_end)
LINES = Tokeniser(str.splitlines, _words)
TOKENISED = Tokeniser(
    str.splitlines, lambda piece: [piece], lambda token: unicodedata.normalize("NFC", token)
)
ANNOTATED = Tokeniser(str.splitlines, lambda piece: _words(piece.rpartition(READ_AS)[2]))


def check_segmented(words: Sequence[str], counts: np.ndarray) -> None:
    """Refuse text in a script without spaces whose "words" are really whole clauses."""
    unspaced = [i for i, word in enumerate(words) if not word.isascii() and _UNSPACED.match(word)]
    letters = np.array([sum(map(str.isalpha, words[i])) for i in unspaced]) @ counts[unspaced]
    uses = counts[unspaced].sum()
    if uses > counts.sum() / 3 and letters > 6 * uses:
        raise LscError(
            "The text is in a script that does not separate words. Run it through a word segmenter "
            "first, so that there is a space between words."
        )
