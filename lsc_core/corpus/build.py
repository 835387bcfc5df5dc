"""From documents to a `Corpus`: encode and clean the text, then apply the paper's filters."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core._support.ragged import count_tokens
from lsc_core.corpus.calendar import YEAR
from lsc_core.corpus.corpus import DROPPED, Corpus, default_min_count, renumbered
from lsc_core.corpus.dates import Date, settled
from lsc_core.corpus.labels import Labels
from lsc_core.corpus.periods import ALL, BEFORE, UNDATED, VAGUE, Division, Period, divide
from lsc_core.corpus.terms import read_words
from lsc_core.corpus.text import joining, repeats
from lsc_core.corpus.text.cleaning import EXACT, choose_steps, read_text
from lsc_core.corpus.text.pieces import expand
from lsc_core.corpus.text.scripts import check_segmented
from lsc_core.corpus.text.tokens import Tokeniser, parse_language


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
    whole = periods == ALL
    steps, language = choose_steps(clean, reading.tokeniser, by_date or whole), parse_language(language)
    names = [*read_words(terms), *keep]
    first, last = years or (-np.inf, np.inf)
    if isinstance(periods, tuple):
        first = max(first, periods[0] // YEAR)

    shelf = _Shelf()
    texts = shelf.fill(reading, first, last, (by_date and not whole) or bool(years))
    text, words, piece_words, tokeniser = read_text(texts, reading.tokeniser, steps, language, name, dropped)
    if not shelf.dates:
        reasons = "".join(f"; {reason}: {n:,}" for reason, n in (+dropped).items())
        hint = " A file is dated by a year in its name or its folder's, as in 1984_speech.txt."
        by_name = reading.layout != "table" and dropped["documents without a date"] > 0
        raise LscError(f"{name} has no usable documents{reasons}." + hint * by_name)

    dates = settled(shelf.dates if by_date else [None] * len(shelf.dates))
    starts, places = (dated and reading.groups) or (0,), np.array(shelf.groups) * dated
    if by_date:
        starts, places = divide(periods, dates, np.diff(text.bounds) - 1)
        dropped["documents outside the years"] += int((places == BEFORE).sum())
        dropped["documents without a date"] += int((places == UNDATED).sum())
        dropped["documents with too coarse a date for the periods"] = int((places == VAGUE).sum())
    kept = np.lexsort([dates, places])[(places < 0).sum() :]
    if EXACT in steps:
        same = repeats.exact_copies(text, kept, places)
        dropped["documents repeated within a period"], kept = int(same.sum()), kept[~same]
    text = text.select(kept)
    tokens, shown = expand(text, piece_words), []

    if steps & {"copies", "passages"}:
        found = repeats.find_repeats(tokens, len(words), places[kept], steps)
        shown = repeats.listed(found, tokens, text, [shelf.sources[i] for i in kept])
        dropped["documents that are near copies"] = int(found.copies.sum())
        dropped["tokens of repeated passages"] = int(np.diff(found.cuts).sum())
        if shown:
            del tokens  # or two would be in memory at once
            text, kept = repeats.without(text, found), kept[~found.copies]
            tokens = expand(text, piece_words)

    check_segmented(words, tokens.tokens)
    min_count = min_count or default_min_count(len(tokens.tokens))
    joined = joining.named_terms(names, words, tokeniser)
    if find_terms:
        joined = joining.found_terms(tokens, text.pauses, words, joined, min_count)
    if joined:
        tokens, text = joining.join(tokens, text, joined)

    asked = {*keep, *(joining.spelt(word, tokeniser) for word in keep)}
    return Corpus(
        **_filtered(tokens.tokens, words, min_count, asked, name, dropped),
        sentences=tokens.sentences,
        documents=tokens.documents,
        dates=dates[kept],
        periods=starts,
        period_documents=np.searchsorted(places[kept], np.arange(len(starts) + 1)),
        unit=reading.unit,
        language=language,
        name=name,
        min_count=min_count,
        dropped=dict(+dropped),
        repeated=shown,
        layout=reading.layout,
        text=text if dated or whole else None,
        sources=[shelf.sources[i] for i in kept.tolist()],
        columns=shelf.labels.select(kept),
        origins=dict(Counter(filter(None, (shelf.origins[i] for i in kept.tolist()))).most_common()),
    )


class _Shelf:
    """All that is known of the usable documents, but their texts."""

    def __init__(self) -> None:
        self.dates: list[Date | None] = []
        self.sources: list[str] = []
        self.origins: list[str] = []
        self.groups: list[int] = []
        self.labels = Labels()

    def fill(self, reading: Reading, first: float, last: float, needs_date: bool) -> Iterator[str]:
        """The texts of the usable documents. The rest of each stays here."""
        labels = []
        for document in reading.documents:
            if not document.text or document.text.isspace():
                reading.dropped["documents without text"] += 1
            elif document.date is None and needs_date:
                reading.dropped["documents without a date"] += 1
            elif document.date and not first <= document.date.year <= last:
                reading.dropped["documents outside the years"] += 1
            else:
                self.dates.append(document.date)
                self.sources.append(document.source)
                self.origins.append(document.origin)
                self.groups.append(document.group)
                labels.append(document.columns)
                if len(labels) == 10_000:
                    self.labels.extend(labels)
                    labels = []
                yield document.text
        self.labels.extend(labels)


def _filtered(
    tokens: np.ndarray, words: list[str], min_count: int, asked: set[str], name: str, dropped: Counter[str]
) -> dict[str, Any]:
    """The frequent and the rare words, each with their tokens, as fields of `Corpus`."""
    counts = count_tokens(tokens, len(words))
    stays = (counts >= min_count) | ((counts > 0) & np.array([word in asked for word in words], bool))
    frequent = sorted(np.flatnonzero(stays).tolist(), key=lambda i: (-counts[i], words[i]))
    if len(frequent) < 2:
        raise LscError(
            f"{name} is too small: in its {len(tokens):,} tokens, fewer than two words have "
            f"{min_count} or more uses. Add text or lower --min-count."
        )
    dropped["tokens that are not words"] = len(tokens) - int(counts.sum())
    dropped["tokens of rare words"] = int(counts[~stays].sum())
    rare, rare_tokens = np.flatnonzero(~stays & (counts > 0)).tolist(), []
    old = np.append(np.arange(len(words)), DROPPED)
    as_frequent, as_rare = (renumbered(old, chosen, len(words)) for chosen in (frequent, rare))
    for block in np.array_split(tokens, 1 + len(tokens) // 2**20):  # in place, to save memory
        numbers = as_frequent[block]
        rare_tokens.append(as_rare[block[numbers == DROPPED]])
        block[:] = numbers
    return {
        "vocabulary": tuple(words[i] for i in frequent),
        "tokens": tokens,
        "rare_words": tuple(words[i] for i in rare),
        "rare_tokens": np.concatenate(rare_tokens),
    }
