"""Uses as lines that a person can read."""

from typing import NamedTuple

import numpy as np

from lsc_core.corpus.corpus import Corpus


class Line(NamedTuple):
    """A use, with what stands before and after it."""

    left: str
    word: str
    right: str


def lines(corpus: Corpus, places: np.ndarray, width: int, length: int = 1) -> list[Line]:
    """The `length` tokens from each place as they were written, with up to `width` words on each side.

    A corpus that has no original text gives its tokens, with "·" for a number or a dropped word.
    """
    if corpus.text:
        documents = np.searchsorted(corpus.document_tokens, places, side="right") - 1
        within = places - corpus.document_tokens[documents]
        return [Line(*corpus.text.around(*at, width, length)) for at in zip(documents, within, strict=True)]
    names = np.array([*corpus.vocabulary, "", "·"], object)  # DROPPED is -1
    rows = names[corpus.around(places, np.arange(-width, width + length), outside=-2)]
    return [
        Line(*(" ".join(part).strip() for part in np.split(row, [width, width + length]))) for row in rows
    ]
