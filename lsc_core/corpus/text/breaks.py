"""Words broken at a line's end. The rest of the corpus says how each is spelt when it is whole."""

import string
from collections import Counter
from itertools import pairwise

import numpy as np
import regex

from lsc_core.corpus.text.tokens import normalise

# Until the whole corpus has been read, the two parts make one piece with one of these between them.
_LINE_END, _SPACE = "\x02", "\x04"
_PART = r"[\p{L}\p{M}]"
_SOFT = regex.compile(rf"[¬\u00ad](?<={_PART}-?.)\s*+(?=\p{{L}})")
_HYPHENS = {sign: regex.compile(rf"{sign}(?<={_PART}.)(\s++)(?=(\p{{L}}))") for sign in "-‐⸗"}
_MARKED = regex.compile(rf"-(?<=({_PART}+)-)([{_LINE_END}{_SPACE}])(?=({_PART}+))")
_CONJUNCTIONS = {"and", "or", "und", "oder", "och", "og"}  # as in "pre- and post-war"
_PUNCTUATION = string.punctuation + "“”‘’«»„…—"


def mark_breaks(text: str) -> str:
    """Join the words that are broken by a sign which has no other use, and mark those broken by a hyphen."""
    if "¬" in text or "\u00ad" in text:
        text = _SOFT.sub("", text)
    for sign, broken in _HYPHENS.items():
        if sign in text:
            text = broken.sub(_mark, text)
    return text


def mend_breaks(pieces: list[str], counts: np.ndarray) -> None:
    """Respell the pieces that `mark_breaks` made, given the uses of every piece."""
    broken = [i for i, piece in enumerate(pieces) if _LINE_END in piece or _SPACE in piece]
    parts = {
        normalise(part) for i in broken for a, _, b in _MARKED.findall(pieces[i]) for part in _ways(a, b)
    }
    uses = _uses(parts, pieces, counts) if parts else Counter()

    def hyphen(mark: regex.Match[str]) -> str:
        left, gap, right = mark.groups()
        whole, hyphenated, first, second = (uses[normalise(way)] for way in _ways(left, right))
        if gap == _SPACE:  # this may be a dash, or a line's end that was lost: the parts must need each other
            joined = whole > hyphenated and whole >= min(first, second)
            return "" if joined else "-" if hyphenated else "- "
        if whole or hyphenated:
            return "" if whole >= hyphenated else "-"
        if right.lower() in _CONJUNCTIONS:
            return "- "
        return "-" if (first and second) or right.istitle() else ""

    for i in broken:
        pieces[i] = _MARKED.sub(hyphen, pieces[i])


def _mark(hyphen: regex.Match[str]) -> str:
    lines = hyphen[1].count("\n") or hyphen[1].count("\r")
    if lines > 1 and not hyphen[2].islower():  # a new paragraph, not a new page
        return hyphen[0]
    return "-" + (_LINE_END if lines == 1 else _SPACE)


def _ways(left: str, right: str) -> tuple[str, str, str, str]:
    return left + right, f"{left}-{right}", left, right


def _uses(wanted: set[str], pieces: list[str], counts: np.ndarray) -> Counter[str]:
    """How often each is written unbroken, alone or within a longer compound."""
    uses: Counter[str] = Counter()
    for piece, count in zip(pieces, counts.tolist(), strict=True):
        word = normalise(piece.strip(_PUNCTUATION))
        if word.isalpha():
            if word in wanted:
                uses[word] += count
        elif _LINE_END not in word and _SPACE not in word:
            parts = word.replace("'", "-").split("-")
            for form in wanted.intersection([*parts, *map("-".join, pairwise(parts))]):
                uses[form] += count
    return uses
