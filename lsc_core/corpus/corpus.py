"""The corpus: integer tokens, with sentence and document boundaries, dates and periods."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lsc_core._support.compiled import compiled
from lsc_core._support.errors import LscError, suggestion
from lsc_core._support.ragged import count_tokens, gather, offsets
from lsc_core._support.saving import Arrays, pack, unpack
from lsc_core._support.sources import digest
from lsc_core.corpus import calendar
from lsc_core.corpus.labels import columns_to_arrays, pop_columns
from lsc_core.corpus.periods import Period, tokens_by_period
from lsc_core.corpus.text.tokens import DROPPED as DROPPED
from lsc_core.corpus.text.tokens import lower_dotless, normalise, plain
from lsc_core.corpus.text.written import Text

_ARRAYS = ("tokens", "sentences", "documents", "dates", "period_documents")
_NONE = np.empty(0, np.int32)
_BARE: dict[str, Any] = {"text": None, "sources": [], "columns": {}, "rare_words": (), "rare_tokens": _NONE}


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents by period, then by date. Make one with `read_corpus`; every operation returns a new one."""

    vocabulary: tuple[str, ...]
    tokens: np.ndarray
    """Each token's place in `vocabulary`, or DROPPED."""
    sentences: np.ndarray
    """Sentence i is `tokens[sentences[i]:sentences[i + 1]]`."""
    documents: np.ndarray
    """Document i is sentences `documents[i]` up to `documents[i + 1]`."""
    dates: np.ndarray
    """The date of each document, as a number of `calendar`."""
    periods: tuple[Period, ...]
    """The name of each period, which is its start; or after `by`, of each group."""
    period_documents: np.ndarray
    """Offsets of the periods among the documents."""
    name: str = "corpus"
    min_count: int = 1
    dropped: dict[str, int] = field(default_factory=dict)
    """How much each filter removed."""
    repeated: list[dict[str, Any]] = field(default_factory=list)
    """The rows of `repeats`."""
    layout: str = "table"
    """The kind of source."""
    unit: str = "document"
    """What a document really is. Some corpora come as loose sentences."""
    grouped_by: str = ""
    """The column whose values stand in place of periods, if any. Such groups have no order."""
    language: str = ""
    """Its ISO 639 code, if that was given."""
    text: Text | None = None
    """The original spelling. A corpus that was rearranged, or read without dates, has none."""
    sources: list[str] = field(default_factory=list)
    """Where each document came from, if known."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """What else is known of each document, such as its genre."""
    origins: dict[str, int] = field(default_factory=dict)
    """Where the reader found the dates and texts, such as in which columns, and for how many documents."""
    rare_words: tuple[str, ...] = ()
    """The words that were too rare for `vocabulary`. `terms.find` finds their uses."""
    rare_tokens: np.ndarray = field(default_factory=_NONE.copy)
    """For each DROPPED token in turn, its place in `rare_words`, or DROPPED if it is no word."""

    def __repr__(self) -> str:
        return (
            f"<Corpus {self.name!r}: {len(self.dates):,} documents, {len(self.tokens):,} tokens, "
            f"{len(self.vocabulary):,} words, periods from {', '.join(map(str, self.periods))}>"
        )

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's place in `vocabulary`."""
        return {word: i for i, word in enumerate(self.vocabulary)}

    @cached_property
    def rare_index(self) -> dict[str, int]:
        """Each rare word's place in `rare_words`, counted on from the end of `vocabulary`."""
        return {word: i for i, word in enumerate(self.rare_words, len(self.vocabulary))}

    def places(self, word: int) -> np.ndarray:
        """Where each use of a word is among the tokens, by its number in `index` or `rare_index`."""
        places, bounds = self._by_word
        return places[bounds[word] : bounds[word + 1]]

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray]:
        frequent, rare = len(self.vocabulary), len(self.rare_words)
        counts = [count_tokens(self.tokens, frequent), count_tokens(self.rare_tokens, rare)]
        bounds = offsets(np.concatenate(counts))
        return _sort_places(self.tokens, self.rare_tokens, frequent, bounds), bounds

    @cached_property
    def years(self) -> np.ndarray:
        """The year of each document."""
        return self.dates // calendar.YEAR

    @property
    def dated(self) -> bool:
        """Whether the documents have dates at all."""
        return bool(self.dates.any())

    def date(self, document: int | np.integer) -> int | str:
        """A document's date as exactly as it is known: 1984, "1984-03" or "1984-03-02"; "" if it has none."""
        return calendar.label(self.dates[document]) if self.dates[document] else ""

    @cached_property
    def period_sentences(self) -> np.ndarray:
        """Offsets of the periods among the sentences."""
        return self.documents[self.period_documents]

    @cached_property
    def document_tokens(self) -> np.ndarray:
        """Offsets of the documents among the tokens."""
        return self.sentences[self.documents]

    @cached_property
    def document_periods(self) -> np.ndarray:
        """Each document's place in `periods`."""
        return np.repeat(np.arange(len(self.periods)), np.diff(self.period_documents))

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
        for form in (word, normalise(word), lower_dotless(plain(word))):
            for spelt in (form, form.replace("_", " "), form.replace(" ", "_")):
                if spelt in self.index:
                    return spelt
        raise LscError(
            f"{word!r} is not in the vocabulary of {self.name}, which keeps words with "
            f"{self.min_count} or more uses.{suggestion(normalise(word), self.vocabulary)}"
        )

    def losses(self) -> pd.DataFrame:
        """`dropped` as a table."""
        return pd.Series(self.dropped, name="number", dtype=int).rename_axis("left out").to_frame()

    def repeats(self) -> pd.DataFrame:
        """The near copies and repeated passages that cost the most tokens, each with one of its sources."""
        return pd.DataFrame(self.repeated, columns=["kind", "times", "tokens", "text", "source"])

    def summary(self) -> pd.DataFrame:
        """The span and size of each period."""
        starts, ends = self.period_documents[:-1], self.period_documents[1:]
        in_years = all(isinstance(period, int) for period in self.periods) or self.grouped_by
        kind, dated = ("year", self.years.__getitem__) if in_years else ("date", self.date)
        span = {f"first {kind}": list(map(dated, starts)), f"last {kind}": list(map(dated, ends - 1))}
        columns: dict[str, Any] = {
            **(span if self.dated else {}),
            "documents": ends - starts,
            "sentences": np.diff(self.period_sentences),
            "tokens": np.diff(self.sentences[self.period_sentences]),
            "words": (self.counts > 0).sum().to_numpy(),
        }
        return pd.DataFrame(columns, pd.Index(self.periods, name="period"))

    def sizes(self) -> str:
        """A sentence on how much text each period has, for the message that it is too little."""
        return tokens_by_period(self.periods, self.summary()["tokens"].to_numpy())

    def check_periods(self) -> None:
        """Refuse a corpus that has nothing to compare."""
        if len(self.periods) < 2:
            raise LscError(f"{self.name} has only one period. Change needs at least two.")

    def to_lists(self) -> list[list[str]]:
        """Each sentence as a list of words, as other libraries take them. Dropped tokens are left out."""
        kept = self.tokens != DROPPED
        words = np.array(self.vocabulary, object)[self.tokens[kept]].tolist()
        return [words[a:b] for a, b in pairwise(offsets(kept)[self.sentences].tolist())]

    def around(self, places: np.ndarray, steps: ArrayLike, outside: int = DROPPED) -> np.ndarray:
        """For each place, the tokens these `steps` away, or `outside` where that is beyond its sentence."""
        sentence = np.searchsorted(self.sentences, places, side="right")[..., None]
        others = places[..., None] + np.asarray(steps)
        inside = (self.sentences[sentence - 1] <= others) & (others < self.sentences[sentence])
        return np.where(inside, self.tokens.take(others, mode="clip"), outside)

    def period(self, start: Period) -> Self:
        """One period as a corpus of its own, with the same vocabulary."""
        i = period_index(self.periods, start)
        first, end = self.period_documents[i : i + 2]
        documents = self.documents[first : end + 1]
        sentences = self.sentences[documents[0] : documents[-1] + 1]
        return replace(
            self,
            tokens=self.tokens[sentences[0] : sentences[-1]],
            sentences=sentences - sentences[0],
            documents=documents - documents[0],
            dates=self.dates[first:end],
            period_documents=np.array([0, end - first]),
            periods=(self.periods[i],),
            **_BARE,
        )

    def column(self, name: str) -> str:
        """A column of labels as the corpus spells it. Raises an error if it is not there."""
        for column in sorted(self.columns, key=lambda column: column != name):
            if column.lower() == str(name).lower():
                return column
        known = f"It has {', '.join(map(repr, self.columns))}." if self.columns else "It has none."
        raise LscError(f"{self.name} has no column of labels named {name!r}. {known}")

    def by(self, column: str, groups: str | Iterable[object] | None = None) -> Self:
        """The same documents, divided by their labels in place of their dates. Other groups are left out."""
        labels = np.array(self.columns[column := self.column(column)], object)
        present = sorted(set(labels) - {""})
        # A label may itself hold a comma.
        names = (
            [str(groups)] if isinstance(groups, str) and groups in present else word_list(groups) or present
        )
        for name in set(names) - set(present):
            raise LscError(f"No document has {name!r} in {column!r}.{suggestion(name, present)}")
        places = pd.Index(names).get_indexer(pd.Index(labels))
        order = np.lexsort([self.dates, places])[(places < 0).sum() :]
        return replace(self.select(order, places[order], tuple(names)), grouped_by=column)

    def select(self, chosen: np.ndarray, places: np.ndarray, periods: tuple[Period, ...]) -> Self:
        """These documents with all that is known of them, at these rising `places` among new periods."""
        order, documents = gather(np.arange(len(self.sentences) - 1), self.documents, chosen)
        dropped = np.searchsorted(np.flatnonzero(self.tokens == DROPPED), self.document_tokens)
        return replace(
            self.regrouped(order, documents, places, periods),
            dates=self.dates[chosen],
            text=self.text and self.text.select(chosen),
            sources=[self.sources[i] for i in chosen] if self.sources else [],
            columns={name: [labels[i] for i in chosen] for name, labels in self.columns.items()},
            rare_words=self.rare_words,
            rare_tokens=gather(self.rare_tokens, dropped, chosen)[0] if self.rare_words else _NONE,
        )

    def regrouped(
        self, order: np.ndarray, documents: np.ndarray, places: np.ndarray, periods: tuple[Period, ...]
    ) -> Self:
        """The sentences in `order`, as undated documents with these offsets and places in `periods`."""
        tokens, sentences = gather(self.tokens, self.sentences, order)
        return replace(
            self,
            tokens=tokens,
            sentences=sentences,
            documents=documents,
            dates=np.zeros(len(places), np.int64),
            periods=periods,
            period_documents=np.searchsorted(places, np.arange(len(periods) + 1)),
            **_BARE,
        )

    def pruned(self, min_count: int, keep: Iterable[str] = ()) -> Self:
        """Without the words that have fewer than `min_count` uses, unless they are in `keep`."""
        uses = self.counts.sum(axis=1).sort_values(ascending=False, kind="stable")
        words = tuple(uses.index[(uses >= min_count) | uses.index.isin(list(keep))])
        tokens = renumbered(self.tokens, [self.index[word] for word in words], len(self.vocabulary))
        return replace(self, vocabulary=words, tokens=tokens, min_count=min_count, **_BARE)

    def to_arrays(self) -> Arrays:
        """The corpus as plain arrays, for the cache."""
        values = {f.name: getattr(self, f.name) for f in fields(self)}
        del values["name"], values["text"], values["columns"]
        values |= {f"text.{f.name}": getattr(self.text, f.name) for f in fields(Text) if self.text}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        rest = pack({name: values[name] for name in values.keys() - arrays.keys()})
        return arrays | {"rest": rest} | columns_to_arrays(self.columns)

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> Self:
        """The inverse of `to_arrays`."""
        values = arrays | unpack(arrays["rest"])
        text = {f.name: values.pop(f"text.{f.name}") for f in fields(Text) if f"text.{f.name}" in values}
        values |= {key: tuple(values[key]) for key in ("vocabulary", "periods", "rare_words")}
        del values["rest"]
        columns = pop_columns(values)
        return cls(**values, name=name, columns=columns, text=Text(**text) if text else None)


@compiled()
def _sort_places(
    tokens: np.ndarray, rare_tokens: np.ndarray, frequent: int, bounds: np.ndarray
) -> np.ndarray:
    places, free, dropped = np.empty(bounds[-1], np.uint32), bounds.copy(), 0
    for i, word in enumerate(tokens):
        if word == DROPPED and dropped < len(rare_tokens):
            word = DROPPED if rare_tokens[dropped] == DROPPED else frequent + rare_tokens[dropped]
            dropped += 1
        if word != DROPPED:
            places[free[word]] = i
            free[word] += 1
    return places


def renumbered(tokens: np.ndarray, kept: list[int], words: int) -> np.ndarray:
    """The tokens' places in `kept`, which lists some of the numbers of `words` words. Others are DROPPED."""
    # The spare last entry is where DROPPED, as index -1, finds itself.
    places = np.full(words + 1, DROPPED, np.int32)
    places[kept] = np.arange(len(kept))
    return places[tokens]


def default_min_count(tokens: int) -> int:
    """The paper's 100, scaled down for corpora of under ten million tokens."""
    return int(np.clip(tokens // 100_000, 5, 100))


def word_list(words: str | Iterable[object] | None) -> list[str]:
    """Items from a list, or from one string with commas or line ends between them."""
    if words is None:
        return []
    if isinstance(words, str) or not isinstance(words, Iterable):
        words = filter(None, (" ".join(item.split()) for item in re.split(r"[,\n]", str(words))))
    return list(dict.fromkeys(map(str, words)))


def period_index(periods: tuple[Period, ...], start: Period) -> int:
    """The place of a period among `periods`."""
    if start not in periods:
        raise LscError(f"No period starts in {start!r}. The periods start in {', '.join(map(str, periods))}.")
    return periods.index(start)
