"""The text as it was written, kept beside the integer tokens for quoting."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import gather, offsets
from lsc_core.corpus.text.scripts import GLUE
from lsc_core.corpus.text.tokens import READ_AS, spans

PASSAGE_END = "\0"
"""The piece that stands for a paragraph's end. It is the first in `Text.pieces`."""
LOWER, TITLE, UPPER = range(3)
PAUSES = tuple(",;:)—，、；：")
"""No term reaches across these."""


@dataclass(frozen=True, eq=False, repr=False)
class Text:
    """A stream of pieces, which are the strings between spaces. A piece holds any number of tokens."""

    pieces: list[str]
    stream: np.ndarray
    """Places in `pieces`, document after document."""
    bounds: np.ndarray
    """Offsets of the documents in `stream`."""
    piece_cases: np.ndarray
    """LOWER, TITLE or UPPER, for each token of each piece."""
    piece_bounds: np.ndarray
    """Offsets of the pieces in `piece_cases`."""
    piece_ends: np.ndarray
    """Whether each piece ends a sentence."""
    joined: np.ndarray
    """For each word of a term but its first, the term's place among its document's tokens."""
    joined_bounds: np.ndarray
    """Offsets of the documents in `joined`."""

    @cached_property
    def cases(self) -> np.ndarray:
        """The case of every token in the corpus. A term has that of its first word."""
        blocks = np.array_split(self.stream, 1 + len(self.stream) // 2**22)  # gather's offsets are large
        cases = [gather(self.piece_cases, self.piece_bounds, block)[0] for block in blocks]
        return self._as_terms(np.concatenate(cases))

    @cached_property
    def pauses(self) -> np.ndarray:
        """Whether a comma or the like stands before each token in the corpus."""
        pausing = np.array([piece.rstrip(GLUE).endswith(PAUSES) for piece in self.pieces])
        pauses = _pauses(self.stream, self.piece_bounds, pausing, np.zeros(self._starts[-1], bool))
        return self._as_terms(pauses)

    def select(self, documents: np.ndarray) -> Self:
        """The text of these documents."""
        if np.array_equal(documents, np.arange(len(self.bounds) - 1)):
            return self
        stream, bounds = gather(self.stream, self.bounds, documents)
        joined, joined_bounds = gather(self.joined, self.joined_bounds, documents)
        return replace(self, stream=stream, bounds=bounds, joined=joined, joined_bounds=joined_bounds)

    def around(self, document: int, token: int, width: int = 14, length: int = 1) -> tuple[str, str, str]:
        """What was written before, at and after `length` tokens from a document's n-th, in its paragraph."""
        stream, (first, last), _ = self._locate(document, token, length)
        left, right = (
            self._show(stream[max(first - width, 0) : first]),
            self._show(stream[last + 1 :][:width]),
        )
        word = self._show(stream[first : last + 1])
        return left.rpartition(PASSAGE_END)[2].strip(), word.strip(), right.partition(PASSAGE_END)[0].strip()

    def sentence(self, document: int, token: int, length: int = 1, limit: int = 60) -> tuple[str, str, str]:
        """The sentence of those tokens, as three parts that add up to it. The second is only the word.

        Beyond `limit` words on either side it is cut, with "…".
        """
        stream, (first, last), (nth_first, nth_last) = self._locate(document, token, length)
        ends = np.flatnonzero(self.piece_ends[stream])
        start, end = (
            ends[ends < first].max(initial=-1) + 1,
            ends[ends >= last].min(initial=len(stream) - 1) + 1,
        )
        end -= stream[end - 1] == 0
        shown = self._show(stream[max(start, first - limit) : min(end, last + 1 + limit)])
        a, b = (
            len(self._show(stream[max(start, first - limit) : at])) + self._span(stream[at], nth)[side]
            for side, (at, nth) in enumerate([(first, nth_first), (last, nth_last)])
        )
        before, after = "… " * int(first - limit > start), " …" * int(last + 1 + limit < end)
        return before + shown[:a].lstrip(), shown[a:b], shown[b:].rstrip() + after

    def _locate(self, document: int, token: int, length: int) -> tuple[np.ndarray, list[int], list[int]]:
        """The document's stream, the first and last word's places in it, and theirs within those pieces."""
        stream = self.stream[self.bounds[document] : self.bounds[document + 1]]
        joined = self.joined[self.joined_bounds[document] : self.joined_bounds[document + 1]]
        edges = np.array([token, token + length])
        words = edges + np.searchsorted(joined, edges) - [0, 1]
        starts = offsets(self.piece_bounds[stream + 1] - self.piece_bounds[stream])
        places = np.searchsorted(starts, words, side="right") - 1
        return stream, places.tolist(), (words - starts[places]).tolist()

    def _show(self, stream: np.ndarray) -> str:
        """These pieces, each with the space that followed it."""
        pieces = (self.pieces[piece].partition(READ_AS)[0] for piece in stream.tolist())
        return "".join(piece + " " for piece in pieces if piece).replace(GLUE + " ", "")

    def _span(self, piece: int, nth: int) -> tuple[int, int]:
        """Where a piece's n-th token stands in it. A piece that came as one token is not taken apart."""
        shown = self.pieces[piece].partition(READ_AS)[0].removesuffix(GLUE)
        found = spans(shown)
        return (
            found[nth] if len(found) == np.diff(self.piece_bounds[piece : piece + 2])[0] else (0, len(shown))
        )

    @cached_property
    def _starts(self) -> np.ndarray:
        """Offsets of the documents among the words, before any were joined."""
        return _word_starts(self.stream, self.bounds, self.piece_bounds)

    def _as_terms(self, values: np.ndarray) -> np.ndarray:
        """A value for each word, without those of a term's later words."""
        if not len(self.joined):
            return values
        starts = np.repeat((self._starts - self.joined_bounds)[:-1], np.diff(self.joined_bounds))
        return np.delete(values, starts + self.joined + np.arange(1, len(self.joined) + 1))


def case_of(token: str) -> int:
    """LOWER, TITLE or UPPER. A single capital, such as I, is TITLE."""
    if not token[:1].isupper():
        return LOWER
    return UPPER if len(token) > 1 and token.isupper() else TITLE


@compiled()
def _word_starts(stream: np.ndarray, bounds: np.ndarray, piece_bounds: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(bounds), np.int64)
    for d in range(len(bounds) - 1):
        starts[d + 1] = starts[d]
        for piece in stream[bounds[d] : bounds[d + 1]]:
            starts[d + 1] += piece_bounds[piece + 1] - piece_bounds[piece]
    return starts


@compiled()
def _pauses(stream: np.ndarray, piece_bounds: np.ndarray, pausing: np.ndarray, out: np.ndarray) -> np.ndarray:
    n = 0
    for piece in stream:
        n += piece_bounds[piece + 1] - piece_bounds[piece]
        if pausing[piece] and n < len(out):
            out[n] = True
    return out
