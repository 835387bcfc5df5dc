"""Uses as whole sentences, many at a time, and sources by which to cite them."""

import re
from functools import cache, cached_property

import numpy as np
import pandas as pd

from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import offsets
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.text.scripts import GLUE
from lsc_core.corpus.text.tokens import READ_AS, spans
from lsc_core.corpus.text.written import PASSAGE_END
from lsc_core.uses.lines import lines

LONGEST = 60
"""Beyond this many words on either side of the use, a sentence is cut, with "…"."""
_LONGEST_SOURCE = 200  # characters
_STRIDE = 64  # pieces between the marks by which a word is found


class Quoter:
    """Quotes a corpus as it was written."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        if text := corpus.text:
            shown = (piece.partition(READ_AS)[0].replace(PASSAGE_END, "") for piece in text.pieces)
            self._shown = np.array([s[:-1] if s.endswith(GLUE) else s and s + " " for s in shown], object)
            self._sizes = np.diff(text.piece_bounds)
            self._joined = text.joined + np.repeat(corpus.document_tokens[:-1], np.diff(text.joined_bounds))
            self._marks = _marks(text.stream, self._sizes)
        self._spans = cache(spans)

    @cached_property
    def sources(self) -> np.ndarray:
        """The `citations` of the documents."""
        return np.array(citations(self.corpus), object)

    def lines(self, places: np.ndarray, lengths: np.ndarray | int = 1) -> list[tuple[str, str, str, str]]:
        """`sentences`, each with its source."""
        sources = self.sources[self.corpus.document_tokens.searchsorted(places, "right") - 1].tolist()
        return [(*s, source) for s, source in zip(self.sentences(places, lengths), sources, strict=True)]

    def sentences(self, places: np.ndarray, lengths: np.ndarray | int = 1) -> list[tuple[str, str, str]]:
        """For the tokens at each place: what its sentence has before them, they themselves, and the rest."""
        corpus, text = self.corpus, self.corpus.text
        places, lengths = np.broadcast_arrays(places.astype(np.int64), lengths)
        if not text:
            found = {n: iter(lines(corpus, places[lengths == n], LONGEST, n)) for n in set(lengths.tolist())}
            bare = (next(found[n]) for n in lengths.tolist())
            return [(left and left + " ", word, right and " " + right) for left, word, right in bare]
        # A joined term is one token, but several written words.
        edges = np.column_stack([places, places + lengths])
        words = (edges + np.searchsorted(self._joined, edges) - [0, 1]).ravel()
        pieces, nths = (a.reshape(-1, 2) for a in _locate(text.stream, self._sizes, self._marks, words))
        limits = _limits(text.stream, text.bounds, text.piece_ends, pieces)
        quoted, held, shown = [], text.stream[pieces], self._shown
        columns = np.column_stack([pieces, nths, self._sizes[held], limits]).tolist()
        for first, last, nth, mth, size, last_size, start, end, cut_start, cut_end in columns:
            parts = shown[text.stream[start:end]].tolist()
            before, middle = "".join(parts[: first - start]), "".join(parts[first - start : last + 1 - start])
            a = self._span(parts[first - start], size, nth)[0]
            b = self._span(parts[last - start], last_size, mth)[1] + len(middle) - len(parts[last - start])
            after = (middle[b:] + "".join(parts[last + 1 - start :])).rstrip()
            quoted.append(
                ("… " * cut_start + (before + middle[:a]).lstrip(), middle[a:b], after + " …" * cut_end)
            )
        return quoted

    def _span(self, shown: str, size: int, nth: int) -> tuple[int, int]:
        """Where the n-th of a piece's tokens stands in it. One that came as a token is not taken apart."""
        shown = shown.rstrip(" ")
        found = [] if size == 1 and shown.isalpha() else self._spans(shown)
        return found[nth] if len(found) == size else (0, len(shown))


def citations(corpus: Corpus) -> list[str]:
    """For each document, its source and date, and whatever else it takes to tell it from all the others."""
    dates = {code: str(corpus.date(i)) for code, i in zip(*np.unique(corpus.dates, True), strict=True)}
    sources = [source[:_LONGEST_SOURCE] for source in corpus.sources] or [""] * len(corpus.dates)
    names = pd.Series(
        [
            source if date in source and re.search(rf"(?<!\d){date}(?!\d)", source) else _and(source, date)
            for source, date in zip(sources, map(dates.__getitem__, corpus.dates.tolist()), strict=True)
        ],
        dtype=object,
    )
    if (shared := np.flatnonzero(names.duplicated(keep=False))).size and corpus.columns:
        labels = {name: np.array(values, object)[shared] for name, values in corpus.columns.items()}
        known = names[shared].tolist()
        kinds = {name: len(set(zip(known, values, strict=True))) for name, values in labels.items()}
        if kinds[best := max(kinds, key=kinds.__getitem__)] > len(set(known)):
            told = (label and f"{best}: {label[:_LONGEST_SOURCE]}" for label in labels[best])
            names[shared] = list(map(_and, known, told, strict=True))
    shared = np.flatnonzero(names.duplicated(keep=False) | (names == ""))
    names[shared] = [
        _and(name, f"{corpus.unit} {i + 1}") for i, name in zip(shared, names[shared], strict=True)
    ]
    return names.tolist()


def spread(
    places: np.ndarray, words: np.ndarray, texts: np.ndarray, most: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the `words`, at `most` so many of its places from first to last, and their offsets.

    Each is the word's first in one of the `texts`, which are offsets among the tokens.
    """
    held = texts.searchsorted(places, "right")
    first = (np.diff(held, prepend=-1) != 0) | (np.diff(words, prepend=-1) != 0)
    sizes = np.bincount(words[first], minlength=len(most))
    bounds = offsets(taken := np.minimum(sizes, most))
    word = np.repeat(np.arange(len(most)), taken)
    steps = (np.arange(bounds[-1]) - bounds[word]) * (sizes[word] - 1) // np.maximum(taken[word] - 1, 1)
    return places[first][offsets(sizes)[word] + steps], bounds


def _and(a: str, b: str) -> str:
    return f"{a}, {b}" if a and b else a or b


@compiled()
def _marks(stream: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The number of words before every _STRIDE-th piece."""
    marks, passed = np.zeros(-(-len(stream) // _STRIDE), np.int64), 0
    for i in range(len(stream)):
        if i % _STRIDE == 0:
            marks[i // _STRIDE] = passed
        passed += sizes[stream[i]]
    return marks


@compiled()
def _locate(
    stream: np.ndarray, sizes: np.ndarray, marks: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's piece in the stream, and its place among that piece's words."""
    pieces, nths = np.empty_like(words), np.empty_like(words)
    for i in range(len(words)):
        mark = np.searchsorted(marks, words[i], "right") - 1
        at, nth = mark * _STRIDE, words[i] - marks[mark]
        while nth >= sizes[stream[at]]:
            nth -= sizes[stream[at]]
            at += 1
        pieces[i], nths[i] = at, nth
    return pieces, nths


@compiled()
def _limits(stream: np.ndarray, bounds: np.ndarray, ends: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Where each sentence starts and ends in the stream, and whether it was cut there."""
    limits = np.empty((len(pieces), 4), np.int64)
    for i in range(len(pieces)):
        start, end = pieces[i, 0], pieces[i, 1] + 1
        document = np.searchsorted(bounds, start, "right") - 1
        least, most = start - LONGEST, end + LONGEST
        while start >= least and start > bounds[document] and not ends[stream[start - 1]]:
            start -= 1
        while end <= most and end < bounds[document + 1] and not ends[stream[end - 1]]:
            end += 1
        limits[i, 0], limits[i, 1] = max(start, least), min(end, most)
        limits[i, 2], limits[i, 3] = start < least, end > most and stream[end - 1] != 0
    return limits
