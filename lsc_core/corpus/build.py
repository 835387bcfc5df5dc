"""From documents to a `Corpus`: encode the text, then apply the paper's filters."""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numba
import numpy as np

from lsc_core.corpus.corpus import DROPPED, Corpus, count_tokens, gather, offsets
from lsc_core.corpus.periods import first_years
from lsc_core.corpus.tokens import BREAK, NOT_A_WORD, Tokeniser, check_segmented
from lsc_core.errors import LscError
from lsc_core.progress import progress

MAX_SENTENCE = 10_000
"""Longer sentences are cut, as in gensim, so that text without any breaks still trains in pieces."""

_END = -2
_PASSAGE_END = "\0"


class Document(NamedTuple):
    """A text and its year, which is None if unknown."""

    year: int | None
    text: str


class _Encoded(NamedTuple):
    pieces: list[str]
    stream: np.ndarray  # every document's pieces, as places in `pieces`
    bounds: np.ndarray  # offsets of the documents in `stream`
    years: np.ndarray
    hashes: list[bytes]


def build_corpus(
    documents: Iterable[Document],
    tokeniser: Tokeniser,
    *,
    name: str,
    periods: int | tuple[int, ...] | None,
    years: tuple[int, int] | None,
    min_count: int | None,
    dated: bool,
) -> Corpus:
    """Read the documents once. Without `dated`, all of them make one period."""
    dropped: Counter[str] = Counter()
    first, last = years or (-np.inf, np.inf)
    if isinstance(periods, tuple):
        first = max(first, periods[0])

    def usable() -> Iterable[Document]:
        for year, text in documents:
            if not text or text.isspace():
                dropped["documents without text"] += 1
            elif year is None and (dated or years):
                dropped["documents without a date"] += 1
            elif year is not None and not first <= year <= last:
                dropped["documents outside the years"] += 1
            else:
                yield Document(year if dated else 0, text)

    encoded = _encode(usable(), tokeniser, name)
    if not encoded.hashes:
        reasons = "".join(f"; {reason}: {n:,}" for reason, n in dropped.items())
        raise LscError(f"{name} has no usable documents{reasons}.")

    starts: tuple[int, ...] = (0,)
    kept = np.argsort(encoded.years, kind="stable")
    if dated:
        starts = first_years(periods, encoded.years, np.diff(encoded.bounds) - 1)
        period = np.searchsorted(starts, encoded.years, side="right").tolist()
        earliest = {(period[i], encoded.hashes[i]): i for i in kept[::-1].tolist()}
        kept = kept[np.isin(kept, list(earliest.values()))]
        dropped["documents repeated within a period"] = len(encoded.years) - len(kept)

    words, split, split_bounds = _split_pieces(encoded.pieces, tokeniser)
    tokens, sentences, bounds = _expand(encoded.stream, encoded.bounds, kept, split, split_bounds)
    counts = count_tokens(tokens, len(words))
    check_segmented(words, counts)
    if min_count is None:
        # The paper's 100, scaled down for corpora of under ten million tokens.
        min_count = int(np.clip(len(tokens) // 100_000, 5, 100))
    frequent = sorted(np.flatnonzero(counts >= min_count).tolist(), key=lambda i: (-counts[i], words[i]))
    if len(frequent) < 2:
        raise LscError(
            f"{name} is too small: in its {len(tokens):,} tokens, fewer than two words have "
            f"{min_count} or more uses. Add text or lower --min-count."
        )
    # The spare last entry is where DROPPED, as index -1, finds itself.
    renumber = np.full(len(words) + 1, DROPPED, np.int32)
    renumber[frequent] = np.arange(len(frequent))
    dropped["tokens that are not words"] = len(tokens) - int(counts.sum())
    dropped["tokens of rare words"] = int(counts[counts < min_count].sum())
    vocabulary = tuple(words[i] for i in frequent)
    dates = encoded.years[kept]
    return Corpus(
        vocabulary, renumber[tokens], sentences, bounds, dates, starts, name, min_count, dict(+dropped)
    )


def _encode(documents: Iterable[Document], tokeniser: Tokeniser, name: str) -> _Encoded:
    number: defaultdict[str, int] = defaultdict(count().__next__)
    stream, lengths, years, hashes = array("i"), [], [], []
    with progress(f"Reading {name}", unit=" tokens") as bar:
        for year, text in documents:
            pieces = f" {_PASSAGE_END} ".join(tokeniser.passages(text)).split()
            pieces.append(_PASSAGE_END)
            numbers = np.fromiter(map(number.__getitem__, pieces), np.int32, len(pieces)).tobytes()
            stream.frombytes(numbers)
            lengths.append(len(pieces))
            years.append(year)
            hashes.append(hashlib.sha256(numbers).digest())
            bar.update(len(pieces))
    bounds = offsets(np.array(lengths))
    return _Encoded(list(number), np.frombuffer(stream, np.int32), bounds, np.array(years, np.int64), hashes)


def _split_pieces(pieces: list[str], tokeniser: Tokeniser) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The words, and each piece's tokens as numbers, with their offsets."""
    number = defaultdict(count().__next__, {BREAK: _END, NOT_A_WORD: DROPPED})
    tokens, lengths = array("i"), []
    for piece in pieces:
        split = [BREAK] if piece == _PASSAGE_END else tokeniser.split(piece)
        tokens.extend(map(number.__getitem__, split))
        lengths.append(len(split))
    return list(number)[2:], np.frombuffer(tokens, np.int32), offsets(np.array(lengths))


@numba.njit(cache=True, nogil=True)
def _expand(
    stream: np.ndarray, bounds: np.ndarray, kept: np.ndarray, split: np.ndarray, split_bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kept documents' tokens, sentence offsets and document offsets."""
    most = 0
    for piece in stream:
        most += split_bounds[piece + 1] - split_bounds[piece]
    tokens = np.empty(most, np.int32)
    sentences, documents = [0], [0]
    n = start = 0
    for d in kept:
        for token in gather(split, split_bounds, stream[bounds[d] : bounds[d + 1]])[0]:
            if token != _END:
                tokens[n] = token
                n += 1
            if n > start and (token == _END or n - start == MAX_SENTENCE):
                sentences.append(n)
                start = n
        documents.append(len(sentences) - 1)
    return tokens[:n], np.array(sentences), np.array(documents)
