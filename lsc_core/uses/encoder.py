"""What turns uses into vectors."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.uses.index import Uses
from lsc_core.uses.lines import Line
from lsc_core.uses.maps import unit


class Encoder(Protocol):
    """Anything that gives each use of a word a vector. It must not look at the dates.

    One that reads senses may ask only for `len(uses)` and `uses.lines(width)`, as it also gets `Quotes`.
    """

    def encode(self, uses: Uses) -> np.ndarray:
        """A float32 row for each use, at unit length; zero where nothing can be said."""


class Quotes:
    """Uses that come from no corpus: each is a text, with the word's start and end in it."""

    def __init__(self, texts: Sequence[tuple[str, int, int]]) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    def lines(self, width: int = 14) -> list[Line]:
        """As for `Uses`."""
        return [
            Line(
                " ".join(text[:a].split()[::-1][:width][::-1]), text[a:b], " ".join(text[b:].split()[:width])
            )
            for text, a, b in self._texts
        ]


def encoded(encoder: Any, uses: Uses | Quotes) -> np.ndarray:
    """Anybody's vectors, checked and brought to unit length."""
    vectors = np.asarray(encoder.encode(uses), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(uses) or not np.isfinite(vectors).all():
        raise LscError(
            f"{type(encoder).__name__}.encode must give a row of finite numbers for each of the "
            f"{len(uses)} uses, and its array of shape {vectors.shape} is not that."
        )
    return unit(vectors)
