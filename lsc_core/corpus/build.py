"""From documents to a `Corpus`: encode the text, then apply the paper's filters."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow
import pyarrow.compute

from lsc_core._support.compiled import compiled
from lsc_core._support.errors import LscError
from lsc_core._support.progress import progress
from lsc_core._support.ragged import count_tokens, gather, offsets
from lsc_core.corpus.calendar import YEAR
from lsc_core.corpus.corpus import DROPPED, Corpus, default_min_count, renumbered
from lsc_core.corpus.dates import Date, settled
from lsc_core.corpus.periods import BEFORE, VAGUE, Division, Period, divide
from lsc_core.corpus.text.tokens import BREAK, NOT_A_WORD, Tokeniser, check_segmented, normalise
from lsc_core.corpus.text.written import PASSAGE_END, Text, case_of

MAX_SENTENCE = 10_000
"""Longer sentences are cut, as in gensim, so that text without any breaks still trains in pieces."""
MAX_TOKENS = 2_000_000_000

_END = -2
_BATCH_CHARACTERS = 8_000_000


class Document(NamedTuple):
    """A text, its date (None if unknown), where it is from, and anything else known, such as its genre."""

    date: Date | None
    text: str
    source: str = ""
    columns: Mapping[str, str] | None = None
    origin: str = ""
    """Where the reader found the date and the text, if it had a choice."""
    group: int = 0
    """Its place among the reading's `groups`, if that has any."""


class Reading(NamedTuple):
    """A source that is ready to be read once. Its reader counts what it passes over in `dropped`."""

    documents: Iterable[Document]
    tokeniser: Tokeniser
    layout: str
    dropped: Counter[str]
    unit: str = "document"
    groups: tuple[Period, ...] = ()
    """The parts of a source that comes divided, and without dates."""


def build_corpus(
    reading: Reading,
    *,
    name: str,
    periods: Division,
    years: tuple[int, int] | None,
    min_count: int | None,
    keep: list[str],
    dated: bool,
    language: str | None = None,
    clean: str | Sequence[str] = "all",
    terms: str | Sequence[str] | None = None,
    find_terms: bool = False,
) -> Corpus:
    """Read the documents once. Without `dated`, all of them make one period."""
    dropped, by_date = reading.dropped, dated and not reading.groups
    first, last = years or (-np.inf, np.inf)
    if isinstance(periods, tuple):
        first = max(first, periods[0] // YEAR)

    def usable() -> Iterator[Document]:
        for document in reading.documents:
            if not document.text or document.text.isspace():
                dropped["documents without text"] += 1
            elif document.date is None and (by_date or years):
                dropped["documents without a date"] += 1
            elif document.date and not first <= document.date.year <= last:
                dropped["documents outside the years"] += 1
            else:
                yield document

    pieces, stream, bounds, documents = _encode(usable(), reading.tokeniser, name)
    if not documents:
        reasons = "".join(f"; {reason}: {n:,}" for reason, n in (+dropped).items())
        hint = " A file is dated by a year in its name or its folder's, as in 1984_speech.txt."
        by_name = reading.layout != "table" and dropped["documents without a date"] > 0
        raise LscError(f"{name} has no usable documents{reasons}." + hint * by_name)

    dates = settled([document.date if by_date else None for document in documents])
    starts, places = (dated and reading.groups) or (0,), np.array([d.group * dated for d in documents])
    if by_date:
        starts, places = divide(periods, dates, np.diff(bounds) - 1)
        dropped["documents outside the years"] += int((places == BEFORE).sum())
        dropped["documents with too coarse a date for the periods"] = int((places == VAGUE).sum())
    kept = np.lexsort([dates, places])[(places < 0).sum() :]
    if by_date:
        earliest = {(places[i], documents[i].text): i for i in kept[::-1].tolist()}
        dropped["documents repeated within a period"] = len(kept) - len(earliest)
        kept = kept[np.isin(kept, list(earliest.values()))]
    if not np.array_equal(kept, np.arange(len(dates))):
        stream, bounds = gather(stream, bounds, kept)
    documents = [documents[i] for i in kept.tolist()]

    words, split, split_bounds, cases = _split_pieces(pieces, reading.tokeniser)
    # NumPy asks for huge pages, and so fills a large array much faster than numba would.
    room = np.empty(count_tokens(stream, len(pieces)) @ np.diff(split_bounds), np.int32)
    tokens, sentences, document_bounds = _expand(stream, bounds, split, split_bounds, room)
    counts = count_tokens(tokens, len(words))
    check_segmented(words, counts)
    min_count = min_count or default_min_count(len(tokens))
    asked = {*keep, *map(normalise, keep)}
    stays = (counts >= min_count) | ((counts > 0) & np.array([word in asked for word in words], bool))
    frequent = sorted(np.flatnonzero(stays).tolist(), key=lambda i: (-counts[i], words[i]))
    if len(frequent) < 2:
        raise LscError(
            f"{name} is too small: in its {len(tokens):,} tokens, fewer than two words have "
            f"{min_count} or more uses. Add text or lower --min-count."
        )
    dropped["tokens that are not words"] = len(tokens) - int(counts.sum())
    dropped["tokens of rare words"] = int(counts[~stays].sum())

    numbers, rare = renumbered(tokens, frequent, len(words)), np.flatnonzero(~stays & (counts > 0)).tolist()
    is_token = split != _END
    known = dict.fromkeys(key for document in documents for key in document.columns or ())
    return Corpus(
        vocabulary=tuple(words[i] for i in frequent),
        tokens=numbers,
        sentences=sentences,
        documents=document_bounds,
        dates=dates[kept],
        periods=starts,
        period_documents=np.searchsorted(places[kept], np.arange(len(starts) + 1)),
        unit=reading.unit,
        language=language or "",
        rare_words=tuple(words[i] for i in rare),
        rare_tokens=renumbered(tokens[numbers == DROPPED], rare, len(words)),
        name=name,
        min_count=min_count,
        dropped=dict(+dropped),
        layout=reading.layout,
        text=Text(pieces, stream, bounds, cases[is_token], offsets(is_token)[split_bounds])
        if dated
        else None,
        sources=[document.source for document in documents],
        columns={key: [(document.columns or {}).get(key, "") for document in documents] for key in known},
        origins=dict(Counter(document.origin for document in documents if document.origin).most_common()),
    )


def _encode(
    documents: Iterable[Document], tokeniser: Tokeniser, name: str
) -> tuple[list[str], np.ndarray, np.ndarray, list[Document]]:
    """The distinct pieces, the text as places among them, its offsets, and the hashed documents."""
    number: defaultdict[str, int] = defaultdict(count().__next__)
    parts, bounds, hashed, end = [np.empty(0, np.int32)], [0], [], f" {PASSAGE_END} "

    with progress(f"Reading {name}", unit=" tokens") as bar:
        for batch in _batches(documents):
            # Arrow splits and numbers the pieces several times faster than Python.
            texts = (end.join([*tokeniser.passages(document.text.strip()), ""]) for document in batch)
            encoded = [text.strip().encode(errors="replace") for text in texts]
            lists = pyarrow.compute.utf8_split_whitespace(pyarrow.array(encoded, pyarrow.large_string()))
            pieces, ends = lists.flatten().dictionary_encode(), lists.offsets.to_pylist()
            known = np.fromiter(map(number.__getitem__, pieces.dictionary.to_pylist()), np.int32)
            numbers = known[pieces.indices.to_numpy()]
            for document, (a, b) in zip(batch, pairwise(ends), strict=True):
                sha = hashlib.sha256(numbers[a:b]).hexdigest()
                hashed.append(document._replace(text=sha))
                bounds.append(bounds[-1] + b - a)
            parts.append(numbers)
            bar.update(len(numbers))
            if bounds[-1] > MAX_TOKENS:
                raise LscError(f"{name} is over the limit of {MAX_TOKENS:,} tokens. Select with --years.")
    return list(number), np.concatenate(parts), np.array(bounds), hashed


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _split_pieces(
    pieces: list[str], tokeniser: Tokeniser
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The words; and for all pieces in a row, their tokens' numbers, their offsets and the cases."""
    number = defaultdict(count().__next__, {BREAK: _END, NOT_A_WORD: DROPPED})
    tokens, bounds = [], [0]
    for piece in pieces:
        tokens += [BREAK] if piece == PASSAGE_END else tokeniser.split(piece)
        bounds.append(len(tokens))
    numbers = np.array([number[tokeniser.spell(token)] for token in tokens], np.int32)
    return list(number)[2:], numbers, np.array(bounds), np.array(list(map(case_of, tokens)), np.uint8)


@compiled()
def _expand(
    stream: np.ndarray, bounds: np.ndarray, split: np.ndarray, split_bounds: np.ndarray, tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tokens, the sentences' offsets and the documents' offsets."""
    sentences, documents = [0], [0]
    n = start = 0
    for d in range(len(bounds) - 1):
        for token in gather(split, split_bounds, stream[bounds[d] : bounds[d + 1]])[0]:
            if token != _END:
                tokens[n] = token
                n += 1
            if n > start and (token == _END or n - start == MAX_SENTENCE):
                sentences.append(n)
                start = n
        documents.append(len(sentences) - 1)
    return tokens[:n], np.array(sentences), np.array(documents)
