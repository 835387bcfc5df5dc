"""How text becomes words and sentences.

Text is first split on white space, which is fast. The slow Unicode rules then run once for each
distinct piece, not once for each use.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from lsc_core._support.errors import LscError

DROPPED = -1
"""Stands for a token that a filter removed. It keeps its place in the window."""
BREAK = "\n"
"""Ends a sentence. It can only be the last token of a piece."""
NOT_A_WORD = ""
"""A number or a code: it holds a place in the window, but is neither word nor context."""
READ_AS = "\ufdd0"  # a noncharacter, so no text has it
"""Within a piece, separates what is shown from what is counted, such as a form from its lemma."""
DOTLESS = ("tr", "tur", "az", "aze")
"""The languages in which a capital I has a small letter without a dot."""


def lower(token: str) -> str:
    """In lower case. Python would give a Turkish dotted capital two dots."""
    return token.lower().replace("i\u0307", "i")


def lower_dotless(token: str) -> str:
    """In lower case, as in Turkish."""
    return lower(token.replace("I", "\u0131"))


class Tokeniser(NamedTuple):
    """How to cut a text where no sentence may cross, split a spaceless piece, and spell its tokens."""

    passages: Callable[[str], list[str]]
    split: Callable[[str], list[str]]
    spell: Callable[[str], str] = lower
    raw: bool = False
    """Whether this is running text, whose words nobody has separated yet."""


_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*"
_WORD = regex.compile(rf"{_LETTERS}(?:[-'_·་]{_LETTERS})*")
# Articles, pronouns and prepositions of French, Italian and Catalan, which lose their vowel before another.
_ELIDED = (
    r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|co|que|be)ll|gl|un|(?:ness|ciasc|alc)un"
    r"|quest|quant|tutt|senz|anch|mezz|com|cos|dov)'(?=(?i:[aeiouhàâäæèéêëíìîïòóôœùúû]|y(?!ou|e\b|a\b)))"
)
# U+FFFD stands for letters that were lost, so what is left of that word is none.
_CHARACTER = r"[\w\ufffd]"
_TOKEN = regex.compile(
    rf"{_ELIDED}|[\p{{L}}\d\ufffd]{_CHARACTER}*(?:(?:[-'་]|(?<=[lL])·(?=[lL])|(?<=\d)[.,:](?=\d)){_CHARACTER}+)*(?<!_)"
)
_STOPS = ".!?…。！？।؟།។။"
_SENTENCE_END = regex.compile(rf"(?r)[{_STOPS}]\W*")
_ABBREVIATION = regex.compile(r"\W*(?:(?:\p{L}\.)+|(?:mr|mrs|ms|messrs|dr|prof|st|hon|rev|gen|vs)\.)[,;:]?")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_INVISIBLE = "\u00ad\u2060\ufeff"  # soft hyphen, word joiner, byte order mark
_SIGNS = dict.fromkeys("’ʼ\x92", "'") | dict.fromkeys("‐‑", "-")
_PLAIN = str.maketrans(
    _SIGNS
    | dict.fromkeys(_INVISIBLE, "")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆſ"}
)
_PLAIN_IN_PLACE = str.maketrans(_SIGNS | dict.fromkeys(_INVISIBLE, "\u200d"))


def parse_language(language: str | None) -> str:
    """The language of a code such as tr or pt-BR, or "" if there is none."""
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*", str(language).strip().lower())
    if language and not code:
        raise LscError(f"language must be a code such as en, fr or tr, not {language!r}.")
    return code[1] if language and code else ""


def normalise(word: str) -> str:
    """One spelling for a word: lower case, composed accents, plain apostrophes and hyphens."""
    return lower(plain(word))


def plain(text: str) -> str:
    """With composed accents, and plain apostrophes and hyphens."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def spans(piece: str) -> list[tuple[int, int]]:
    """Where the tokens of running text stand in a piece as it was written."""
    return [token.span() for token in _TOKEN.finditer(piece.translate(_PLAIN_IN_PLACE))]


def _paragraphs(text: str) -> list[str]:
    if "\n" not in text:
        return [text]
    # Line ends are only wrapping, unless there is almost no punctuation to end sentences.
    stops, lines = 0, text.count("\n")
    if any(10 * (stops := stops + text.count(stop)) >= lines for stop in _STOPS):
        return _BLANK_LINE.split(text)
    return text.splitlines()


def _words(piece: str) -> list[str]:
    piece = plain(piece)
    if piece.isalpha():
        return [piece]
    if piece[-1:] in ",.;:?" and piece[:-1].isalpha():  # the commonest case, without the slow rules
        return [piece[:-1]]
    return [t if _WORD.fullmatch(t.removesuffix("'")) else NOT_A_WORD for t in _TOKEN.findall(piece)]


def _words_and_end(piece: str) -> list[str]:
    ends = not piece[-1:].isalnum() and _SENTENCE_END.match(piece)
    return [*_words(piece), BREAK] if ends and not _ABBREVIATION.fullmatch(piece.lower()) else _words(piece)


def _annotated(piece: str) -> list[str]:
    """An annotator's token is one word, such as 'll or U.S., unless it is punctuation, a number or a link."""
    token = plain(piece.rpartition(READ_AS)[2])
    if any(map(str.isdigit, token)) or "://" in token or "@" in token[1:]:
        return [NOT_A_WORD]
    return [token] if any(map(str.isalpha, token)) else []


PROSE = Tokeniser(_paragraphs, _words_and_end, raw=True)
LINES = Tokeniser(str.splitlines, _words, raw=True)
TOKENISED = Tokeniser(
    str.splitlines, lambda piece: [piece], lambda token: unicodedata.normalize("NFC", token)
)
ANNOTATED = Tokeniser(str.splitlines, _annotated)
