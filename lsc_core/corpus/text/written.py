"""The text as it was written, kept beside the integer tokens for quoting."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lsc_core._support.ragged import gather

PASSAGE_END = "\0"
"""The piece that stands for a paragraph's end."""
READ_AS = "\x01"
"""Within a piece, separates what is shown from what is counted, such as a form from its lemma."""
LOWER, TITLE, UPPER = range(3)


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

    @cached_property
    def cases(self) -> np.ndarray:
        """The case of every token in the corpus."""
        blocks = np.array_split(self.stream, 1 + len(self.stream) // 2**22)  # gather's offsets are large
        return np.concatenate([gather(self.piece_cases, self.piece_bounds, block)[0] for block in blocks])

    def select(self, documents: np.ndarray) -> Self:
        """The text of these documents."""
        stream, bounds = gather(self.stream, self.bounds, documents)
        return replace(self, stream=stream, bounds=bounds)

    def around(self, document: int, token: int, width: int = 14) -> tuple[str, str, str]:
        """What was written before, at and after a document's n-th token, within its paragraph."""
        stream = self.stream[self.bounds[document] : self.bounds[document + 1]]
        ends = np.cumsum(self.piece_bounds[stream + 1] - self.piece_bounds[stream])
        at = int(np.searchsorted(ends, token, side="right"))
        left, word, right = (
            " ".join(self.pieces[piece].partition(READ_AS)[0] for piece in part)
            for part in (
                stream[max(at - width, 0) : at],
                stream[at : at + 1],
                stream[at + 1 : at + 1 + width],
            )
        )
        return left.rpartition(PASSAGE_END)[2].strip(), word, right.partition(PASSAGE_END)[0].strip()


def case_of(token: str) -> int:
    """LOWER, TITLE or UPPER. A single capital, such as I, is TITLE."""
    if not token[:1].isupper():
        return LOWER
    return UPPER if len(token) > 1 and token.isupper() else TITLE
