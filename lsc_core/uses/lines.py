"""Uses as lines that a person can read."""

from typing import NamedTuple

import numpy as np

from lsc_core.corpus.corpus import Corpus


class Line(NamedTuple):
    """A use, with what stands before and after it."""

    left: str
    word: str
    right: str


def lines(corpus: Corpus, places: np.ndarray, width: int) -> list[Line]:
    """The tokens at these places as they were written, with up to `width` words on each side.

    A corpus that has no original text gives its tokens, with "·" for a number or a dropped word.
    """
    if corpus.text:
        documents = np.searchsorted(corpus.document_tokens, places, side="right") - 1
        within = places - corpus.document_tokens[documents]
        return [Line(*corpus.text.around(*at, width)) for at in zip(documents, within, strict=True)]
    names = np.array([*corpus.vocabulary, "", "·"], object)  # DROPPED is -1
    rows = names[corpus.around(places, np.arange(-width, width + 1), outside=-2)]
    return [Line(" ".join(r[:width]).strip(), r[width], " ".join(r[width + 1 :]).strip()) for r in rows]
