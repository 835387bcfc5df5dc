"""Scripts that put no space between words. ICU's dictionaries find the words."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np
import pyarrow
import pyarrow.compute
import regex

from lsc_core._support.errors import LscError

GLUE = "\ufdd1"  # a noncharacter, so no text has it
"""Ends a piece that was written without a space after it."""

_SEGMENTED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = rf"[{_SEGMENTED}\p{{Tibetan}}]"
_LETTER = rf"(?:[{_SEGMENTED}ーｰﾞﾟ](?<=[\p{{L}}\p{{M}}])\p{{M}}*)"
_RUN = regex.compile(rf"(?<=(\S)?)({_LETTER}+)([^\w\s\p{{Ps}}\p{{Pi}}]*)(?=(\S)?)")
_WRAP = regex.compile(rf"(?<={_LETTER})\r?\n(?={_LETTER})")
_GAP = regex.compile(rf"(?<={_LETTER}) (?={_LETTER})")
_SAMPLE = 2000


def segment(text: str) -> str:
    """With GLUE and a space between the words of such a script. Punctuation stays with its word."""
    gap = GLUE + " "

    def spaced(run: regex.Match[str]) -> str:
        before, letters, marks, after = run.groups()
        return gap * bool(before) + gap.join(_words(letters)) + marks + gap * bool(after)

    return text if text.isascii() else _RUN.sub(spaced, _WRAP.sub("", text)).replace(gap + gap, gap)


def without_gaps(text: str) -> str:
    """Without the spaces between words of such a script."""
    return text if text.isascii() else _GAP.sub("", text)


def run_together(distinct: pyarrow.Array, uses: np.ndarray) -> float:
    """The share of `uses`, which are places in `distinct`, that is in such a script and not yet in words.

    It is 0 if they hold under two words each: somebody has separated them, and their choice is respected.
    """
    unspaced = pyarrow.compute.match_substring_regex(distinct, _UNSPACED).to_numpy(zero_copy_only=False)
    if not unspaced.any() or not len(chosen := uses[unspaced[uses]]):
        return 0
    sample = distinct.take(chosen[:: 1 + len(chosen) // _SAMPLE]).to_pylist()
    words = fmean(sum(word[0].isalpha() for word in _words(piece[:100])) for piece in sample)
    return len(chosen) / len(uses) if words >= 2 else 0


def check_segmented(words: list[str], tokens: np.ndarray) -> None:
    """Refuse a corpus whose "words" are really whole clauses."""
    sample = tokens[:: 1 + len(tokens) // _SAMPLE]
    used = pyarrow.array([words[i] for i in sample[sample >= 0]], pyarrow.string())
    if run_together(used, np.arange(len(used))) > 1 / 3:
        raise LscError(
            "The text is in a script without spaces, and its tokens are whole clauses. Chinese, Japanese, "
            "Thai, Lao, Khmer and Burmese are divided into words unless --tokenised is given; for any other, "
            "put spaces between the words with a segmenter first."
        )


def _words(letters: str) -> Iterable[str]:
    from icu4py.breakers import WordBreaker  # most corpora never need it

    return WordBreaker(letters, "")
