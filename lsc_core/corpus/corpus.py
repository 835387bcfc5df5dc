"""The corpus: integer tokens, with sentence and document boundaries, dates and periods."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numba
import numpy as np
import pandas as pd

from lsc_core.cache import Arrays, digest, pack, unpack
from lsc_core.errors import LscError, suggestion

DROPPED = -1
"""Stands for a token that a filter removed. It keeps its place in the window."""

_ARRAYS = ("tokens", "sentences", "documents", "years")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents in date order. Make one with `read_corpus`; every operation returns a new one."""

    vocabulary: tuple[str, ...]
    tokens: np.ndarray
    """Each token's place in `vocabulary`, or DROPPED."""
    sentences: np.ndarray
    """Sentence i is `tokens[sentences[i]:sentences[i + 1]]`."""
    documents: np.ndarray
    """Document i is sentences `documents[i]` up to `documents[i + 1]`."""
    years: np.ndarray
    """The year of each document."""
    periods: tuple[int, ...]
    """The first year of each period, which is also its name."""
    name: str = "corpus"
    min_count: int = 1
    dropped: dict[str, int] = field(default_factory=dict)
    """How much each filter removed."""

    def __repr__(self) -> str:
        return (
            f"<Corpus {self.name!r}: {len(self.years):,} documents, {len(self.tokens):,} tokens, "
            f"{len(self.vocabulary):,} words, periods from {', '.join(map(str, self.periods))}>"
        )

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's place in `vocabulary`."""
        return {word: i for i, word in enumerate(self.vocabulary)}

    @cached_property
    def period_documents(self) -> np.ndarray:
        """Offsets of the periods among the documents."""
        return np.append(np.searchsorted(self.years, self.periods), len(self.years))

    @cached_property
    def period_sentences(self) -> np.ndarray:
        """Offsets of the periods among the sentences."""
        return self.documents[self.period_documents]

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Uses of each word (rows) in each period (columns)."""
        spans = pairwise(self.sentences[self.period_sentences])
        columns = [count_tokens(self.tokens[a:b], len(self.vocabulary)) for a, b in spans]
        return pd.DataFrame(
            np.column_stack(columns), pd.Index(self.vocabulary, name="word"), list(self.periods)
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, whatever file or name it came under."""
        return digest(self.vocabulary, self.periods, *(getattr(self, name) for name in _ARRAYS))

    def spelling(self, word: str) -> str:
        """The word as the vocabulary spells it. Raises an error if it is not there."""
        word = str(word)
        for form in (word, normalise(word)):
            if form in self.index:
                return form
        raise LscError(
            f"{word!r} is not in the vocabulary of {self.name}, which keeps words with "
            f"{self.min_count} or more uses.{suggestion(normalise(word), self.vocabulary)}"
        )

    def summary(self) -> pd.DataFrame:
        """The years and size of each period."""
        starts, ends = self.period_documents[:-1], self.period_documents[1:]
        columns = {
            "first year": self.years[starts],
            "last year": self.years[ends - 1],
            "documents": ends - starts,
            "sentences": np.diff(self.period_sentences),
            "tokens": np.diff(self.sentences[self.period_sentences]),
            "words": (self.counts > 0).sum().to_numpy(),
        }
        return pd.DataFrame(columns, pd.Index(self.periods, name="period"))

    def period(self, first_year: int) -> Self:
        """One period as a corpus of its own, with the same vocabulary."""
        i = period_index(self.periods, first_year)
        start, end = self.period_documents[i : i + 2]
        documents = self.documents[start : end + 1]
        sentences = self.sentences[documents[0] : documents[-1] + 1]
        return replace(
            self,
            tokens=self.tokens[sentences[0] : sentences[-1]],
            sentences=sentences - sentences[0],
            documents=documents - documents[0],
            years=self.years[start:end],
            periods=(self.periods[i],),
        )

    def regrouped(self, order: np.ndarray, sizes: np.ndarray, periods: tuple[int, ...]) -> Self:
        """The sentences in `order`, each a document, with `sizes[i]` of them in period i."""
        tokens, sentences = gather(self.tokens, self.sentences, order)
        documents, years = np.arange(len(order) + 1), np.repeat(periods, sizes)
        return replace(
            self, tokens=tokens, sentences=sentences, documents=documents, years=years, periods=periods
        )

    def to_arrays(self) -> Arrays:
        """The corpus as plain arrays, for the cache."""
        rest = pack([self.vocabulary, self.periods, self.min_count, self.dropped])
        return {name: getattr(self, name) for name in _ARRAYS} | {"rest": rest}

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> Self:
        """The inverse of `to_arrays`."""
        vocabulary, periods, min_count, dropped = unpack(arrays["rest"])
        tokens, sentences, documents, years = (arrays[key] for key in _ARRAYS)
        return cls(
            tuple(vocabulary), tokens, sentences, documents, years, tuple(periods), name, min_count, dropped
        )


def normalise(text: str) -> str:
    """One spelling for a word: lower case, composed accents, plain apostrophes and hyphens."""
    text = text.lower()
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


_PLAIN = str.maketrans(
    dict.fromkeys("’ʼ", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\u00ad\u2060\ufeff", "")  # invisible: soft hyphen, word joiner, byte order mark
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆſ"}
)


def word_list(words: str | Iterable[str] | None) -> list[str]:
    """Words from a list, or from one string with commas or spaces between them."""
    if words is None:
        return []
    if isinstance(words, str) or not isinstance(words, Iterable):
        words = str(words).replace(",", " ").split()
    return list(dict.fromkeys(map(str, words)))


def period_index(periods: tuple[int, ...], first_year: int) -> int:
    """The place of a period among `periods`."""
    if first_year not in periods:
        names = ", ".join(map(str, periods))
        raise LscError(f"No period starts in {first_year!r}. The periods start in {names}.")
    return periods.index(first_year)


def offsets(lengths: np.ndarray) -> np.ndarray:
    """Where runs of these lengths start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@numba.njit(cache=True, nogil=True)
def gather(values: np.ndarray, bounds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen runs `values[bounds[i]:bounds[i + 1]]` joined in order, and their new bounds."""
    joined = np.zeros(len(chosen) + 1, np.int64)
    for n, i in enumerate(chosen):
        joined[n + 1] = joined[n] + bounds[i + 1] - bounds[i]
    out = np.empty(joined[-1], values.dtype)
    for n, i in enumerate(chosen):
        for j in range(bounds[i + 1] - bounds[i]):
            out[joined[n] + j] = values[bounds[i] + j]
    return out, joined


@numba.njit(cache=True, nogil=True)
def count_tokens(tokens: np.ndarray, words: int) -> np.ndarray:
    """Uses of each word. `np.bincount` would copy the tokens to 64 bits, and refuses DROPPED."""
    counts = np.zeros(words + 1, np.int64)
    for token in tokens:
        counts[token + 1] += 1
    return counts[1:]
