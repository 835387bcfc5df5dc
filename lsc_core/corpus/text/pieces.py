"""From strings to numbers: texts become a stream of pieces, and the pieces become tokens."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow
import pyarrow.compute

from lsc_core._support.compiled import compiled
from lsc_core._support.errors import LscError
from lsc_core._support.progress import progress
from lsc_core._support.ragged import count_tokens, offsets
from lsc_core.corpus.text import scripts
from lsc_core.corpus.text.tokens import BREAK, DROPPED, NOT_A_WORD, Tokeniser
from lsc_core.corpus.text.written import PASSAGE_END, Text, case_of

MAX_SENTENCE = 10_000
"""Longer sentences are cut, as in gensim, so that text without any breaks still trains in pieces."""
MAX_TOKENS = 2_000_000_000

_BATCH_CHARACTERS = 8_000_000


class Tokens(NamedTuple):
    """Numbers of words, with offsets as in `Corpus`."""

    tokens: np.ndarray
    sentences: np.ndarray
    documents: np.ndarray


def encode(texts: Iterable[str], tokeniser: Tokeniser, name: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct pieces, the texts as places among them, and the texts' offsets."""
    number = defaultdict(count(1).__next__, {PASSAGE_END: 0})
    stream, lengths, end = np.empty(0, np.int32), [np.empty(0, np.int32)], f" {PASSAGE_END} "

    with progress(f"Reading {name}", unit=" tokens") as bar:
        for batch in _batches(end.join([*tokeniser.passages(text.strip()), ""]) for text in texts):
            distinct, places, sizes = _split(batch)
            if tokeniser.raw and scripts.run_together(distinct, places):
                distinct, places, sizes = _split(map(scripts.segment, batch))
            if (start := len(stream)) + len(places) > MAX_TOKENS:
                raise LscError(f"{name} is over the limit of {MAX_TOKENS:,} tokens. Select with --years.")
            stream.resize(start + len(places), refcheck=False)  # a list of parts would be in memory twice
            stream[start:] = np.fromiter(map(number.__getitem__, distinct.to_pylist()), np.int32)[places]
            lengths.append(sizes)
            bar.update(len(places))
    pyarrow.default_memory_pool().release_unused()
    return list(number), stream, offsets(np.concatenate(lengths))


def split_pieces(
    pieces: list[str], stream: np.ndarray, bounds: np.ndarray, tokeniser: Tokeniser
) -> tuple[Text, list[str], np.ndarray]:
    """The text, its words, and the number of the word behind each of its `piece_cases`."""
    tokens: list[str] = []
    piece_bounds, ends = [0, 0], [0]
    for i in range(1, len(pieces)):
        tokens += (split := tokeniser.split(pieces[i]))
        if split and split[-1] == BREAK:
            tokens.pop()
            ends.append(i)
        piece_bounds.append(len(tokens))
    number = defaultdict(count().__next__, {NOT_A_WORD: DROPPED})
    piece_words = np.fromiter(map(number.__getitem__, map(tokeniser.spell, tokens)), np.int32)
    cases, is_end = np.fromiter(map(case_of, tokens), np.uint8), np.bincount(ends, minlength=len(pieces)) > 0
    unjoined = np.empty(0, np.int32), np.zeros_like(bounds)
    text = Text(pieces, stream, bounds, cases, np.array(piece_bounds), is_end, *unjoined)
    return text, list(number)[1:], piece_words


def expand(text: Text, piece_words: np.ndarray) -> Tokens:
    """The text's tokens, sentences and documents."""
    # NumPy asks for huge pages, and so fills a large array much faster than numba would.
    room = np.empty(count_tokens(text.stream, len(text.pieces)) @ np.diff(text.piece_bounds), np.int32)
    return Tokens(
        room, *_expand(text.stream, text.bounds, piece_words, text.piece_bounds, text.piece_ends, room)
    )


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _split(texts: Iterable[str]) -> tuple[pyarrow.Array, np.ndarray, np.ndarray]:
    """Distinct pieces, places among them, and each text's length. Arrow is several times Python's speed."""
    encoded = [text.strip().encode(errors="replace") for text in texts]
    lists = pyarrow.compute.utf8_split_whitespace(pyarrow.array(encoded, pyarrow.large_string()))
    pieces = lists.flatten().dictionary_encode()
    return pieces.dictionary, pieces.indices.to_numpy(), np.diff(lists.offsets.to_numpy())


@compiled()
def _expand(
    stream: np.ndarray,
    bounds: np.ndarray,
    piece_words: np.ndarray,
    piece_bounds: np.ndarray,
    piece_ends: np.ndarray,
    tokens: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Fills in the tokens, and returns the sentences' offsets and the documents'."""
    sentences, documents = [0], [0]
    n = start = 0
    for d in range(len(bounds) - 1):
        for piece in stream[bounds[d] : bounds[d + 1]]:
            for i in range(piece_bounds[piece], piece_bounds[piece + 1]):
                if n - start == MAX_SENTENCE:
                    sentences.append(n)
                    start = n
                tokens[n] = piece_words[i]
                n += 1
            if piece_ends[piece] and n > start:
                sentences.append(n)
                start = n
        documents.append(len(sentences) - 1)
    return np.array(sentences), np.array(documents)
