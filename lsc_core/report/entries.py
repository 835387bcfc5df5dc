"""Every word's evidence as plain data, for changes over time and differences between groups alike."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from lsc_core.corpus.terms import Found
from lsc_core.fit import MIN_USES
from lsc_core.senses.word import Senses
from lsc_core.uses.encoder import Encoder
from lsc_core.uses.index import Index
from lsc_core.uses.nearest import neighbours
from lsc_core.uses.quotes import Quoter, spread
from lsc_core.uses.sides import Sides

Entry = dict[str, Any]
Quoted = list[tuple[Entry, np.ndarray, int]]
"""What is waiting for its lines, with their places and the length of the term."""

MOST_WORDS, MOST_FURTHER = 15_000, 100_000
"""Words with all their evidence, and further words with their counts and lines."""
MOST_CELLS = 200_000
"""Words with all their evidence, times periods. There may be five times as many for the further words."""
LEADING, LINES = 500, 4
"""So many words get so many lines on each side, whatever the size of the corpus."""
ROOM = 6_800_000
"""Compressed bytes for the other words' lines."""
NEIGHBOURS, NEIGHBOUR_PERIODS = 8, 12
_BATCH = 500  # few enough that the garbage collector stays quick


@dataclass(frozen=True)
class Subject:
    """What was tested. Where groups are compared, they are the periods of the corpus in `index`."""

    index: Index
    encoder: Encoder
    table: pd.DataFrame
    """A row for every word, best first: word, status, found, verdict, score, q_value, flag, occurrences and
    documents, and any of score_low, score_high, change_from, change_to, shape, sense_score and kind."""
    sides: Callable[[Found], Mapping[str, np.ndarray]]
    """The places of a term's uses on each side, by the side's name; none if it has no score."""
    profiles: Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray | None]]
    """For these words in each period: the mean use; and the distance, with its interval's two ends."""
    means: np.ndarray
    """The mean use of each word of the vocabulary."""
    drift: float = 0
    unit: str | None = None
    texts: np.ndarray | None = None
    """These two are as for `Sides`."""
    senses: Mapping[str, Senses] = field(default_factory=dict)


class Entries:
    """The `words` that get all their evidence, and the `further` ones with their uses, commonest first."""

    def __init__(self, subject: Subject, asked: Sequence[str] = ()) -> None:
        self.subject, self.corpus = subject, (corpus := subject.index.corpus)
        self._quoter, self._bounds = Quoter(corpus), corpus.sentences[corpus.period_sentences]
        table, cells = subject.table, MOST_CELLS // len(corpus.periods)
        first = table["word"].isin([*asked, *subject.senses])
        kept = first | (np.arange(len(table)) < min(MOST_WORDS, cells))
        self.words, self._untold = table[kept].reset_index(drop=True), int((~kept).sum())

        rare = np.bincount(corpus.rare_tokens + 1, minlength=len(corpus.rare_words) + 1)[1:]
        names = pd.Index([*corpus.vocabulary, *corpus.rare_words], dtype=object)
        uses = pd.Series(np.append(corpus.counts.sum(axis=1), rare), names)
        uses = uses[(uses > 0) & ~uses.index.isin(self.words["word"])]
        self.further = uses.sort_values(ascending=False, kind="stable").head(min(MOST_FURTHER, 5 * cells))
        self.absent = len(uses) - len(self.further)

        leading = (first | (np.arange(len(table)) < LEADING))[kept].to_numpy()
        room, others = self._room(), 2 * int((~leading).sum())
        self._fewer = int(np.clip(room // max(2 * others, 1), 1, LINES))
        self._lines = np.where(leading, LINES, self._fewer)
        self._further_lines = _shared_out(self.further.to_numpy(), max(room - others * self._fewer, 0))
        evenly = np.linspace(0, len(corpus.periods) - 1, NEIGHBOUR_PERIODS)
        self.neighbour_periods = np.unique(evenly.round().astype(int))

    def cuts(self) -> list[str]:
        """What the page leaves out, so that it stays small."""
        lineless, periods = np.count_nonzero(self._further_lines == 0), len(self.corpus.periods)
        notes = {
            f"Only the first {len(self.words):,} words have their verdict and evidence here. The other "
            f"{self._untold:,} have their counts and lines.": self._untold,
            f"After the first {LEADING:,} words, each side has {self._fewer} of the usual {LINES} lines.": (
                self._lines < LINES
            ).any(),
            f"The {lineless:,} rarest words here have their counts, but no lines.": lineless,
            f"The {self.absent:,} rarest words of the corpus are not here.": self.absent,
            f"Neighbours are given for {NEIGHBOUR_PERIODS} of the {periods} "
            f"{'groups' if self.corpus.grouped_by else 'periods'}.": periods > NEIGHBOUR_PERIODS,
        }
        return [note for note, holds in notes.items() if holds]

    def tested(self, threads: int | None = None) -> Iterator[Entry]:
        """An entry for each of `words`."""
        subject, words = self.subject, self.words["word"].tolist()
        terms, verdicts = list(map(subject.index.find, words)), self.words["verdict"].tolist()
        uses = np.diff([term.places.searchsorted(self._bounds.astype(term.places.dtype)) for term in terms])
        means, distances = subject.profiles(words)
        near = neighbours(
            self.corpus, words, means, subject.means, NEIGHBOURS, self.neighbour_periods, threads
        )
        near[uses[:, self.neighbour_periods] < MIN_USES] = -1
        found = self.words["found"].tolist()
        sides = Sides(subject.index, subject.encoder, subject.unit, subject.texts)
        for start in range(0, len(terms), _BATCH):
            entries, quoted = [], Quoted()
            for i in range(start, min(start + _BATCH, len(terms))):
                entry = {"verdict": verdicts[i], "uses": uses[i].tolist(), "near": self._named(near[i])}
                entry["sides"] = self._sides(sides, terms[i], self._lines[i], found[i], quoted)
                if not entry["sides"] and len(terms[i].places):
                    entry["contexts"] = self._named(sides.of(terms[i], [terms[i].places])[0].contexts[None])[
                        0
                    ]
                    quoted.append((entry, sides.spread(terms[i], 2 * self._lines[i]), terms[i].length))
                if distances is not None:
                    entry["distances"] = plain(distances[i], 3)
                if words[i] in subject.senses:
                    entry["senses"] = _senses(subject.senses[words[i]], terms[i].length, quoted)
                entries.append(entry)
            self._date([side for entry in entries for side in entry["sides"]])
            self._quote(quoted)
            yield from entries

    def rare(self) -> Iterator[Entry]:
        """An entry for each of the `further` words."""
        corpus, periods = self.corpus, len(self.corpus.periods)
        numbers = corpus.index | corpus.rare_index
        for start in range(0, len(self.further), _BATCH):
            batch, most = self.further.iloc[start : start + _BATCH], self._further_lines[start:][:_BATCH]
            places = np.concatenate([corpus.places(numbers[word]) for word in batch.index.tolist()])
            words = np.repeat(np.arange(len(batch)), batch)
            cells = words * periods + self._bounds.searchsorted(places, "right") - 1
            uses = np.bincount(cells, minlength=len(batch) * periods).reshape(-1, periods)
            entries = [{"uses": counted} for counted in uses.tolist()]
            texts = corpus.document_tokens if self.subject.texts is None else self.subject.texts
            chosen, bounds = spread(places, words, texts, most)
            parts = zip(entries, pairwise(bounds.tolist()), strict=True)
            self._quote([(entry, chosen[a:b], 1) for entry, (a, b) in parts if a < b])
            yield from entries

    def _room(self) -> int:
        """How many lines fit in ROOM, to judge by a few hundred."""
        known = np.flatnonzero(self.corpus.tokens[:: (step := 1 + len(self.corpus.tokens) // 400)] >= 0)
        sample = str(self._quoter.lines(known * step)).encode(errors="replace")
        return ROOM * len(known) // len(zlib.compress(sample))

    def _named(self, rows: np.ndarray) -> list[list[str]]:
        return [[self.corpus.vocabulary[i] for i in row if i >= 0] for row in rows.tolist()]

    def _sides(self, sides: Sides, term: Found, lines: int, closely: bool, quoted: Quoted) -> list[Entry]:
        parts = {name: places for name, places in self.subject.sides(term).items() if len(places)}
        if len(parts) < 2:
            return []
        told, shown = sides.of(term, list(parts.values()), lines=lines, closely=closely), []
        for (name, places), side in zip(parts.items(), told, strict=True):
            shown.append({"name": name, "uses": len(places), "span": (places[0], places[-1])})
            shown[-1]["contexts"] = self._named(side.contexts[None])[0]
            shown[-1]["shares"] = np.rint(100 * side.shares).astype(int).tolist()
            quoted.append((shown[-1], side.places, term.length))
        return shown

    def _date(self, sides: list[Entry]) -> None:
        """Turn the first and last place of each side into dates, as fine as the periods'. Groups get none."""
        corpus, places = self.corpus, np.array([side["span"] for side in sides]).reshape(-1, 2)
        documents = corpus.document_tokens.searchsorted(places, "right") - 1
        for side, ends, years in zip(sides, documents, corpus.years[documents].tolist(), strict=True):
            dates = years if isinstance(corpus.periods[0], int) else list(map(corpus.date, ends))
            side["span"] = dates if corpus.dated and not corpus.grouped_by else []

    def _quote(self, quoted: Quoted) -> None:
        if quoted:
            holders, parts, lengths = zip(*quoted, strict=True)
            sizes = list(map(len, parts))
            lines = iter(self._quoter.lines(np.concatenate(parts), np.repeat(lengths, sizes)))
            for holder, size in zip(holders, sizes, strict=True):
                holder["lines"] = list({line[:3]: line for line in islice(lines, size)}.values())


def _senses(senses: Senses, length: int, quoted: Quoted) -> list[Entry]:
    shares, keys, shown = senses.shares(), ["document", "left", "right"], []
    read = senses.uses().assign(place=senses.read.places).drop_duplicates(keys)
    typical = senses.lines(LINES - 1).merge(read[[*keys, "place"]], on=keys)
    for number, label in enumerate(senses.labels, 1):
        own = shares.loc[shares["sense"] == number, ["uses", "share", "share_low", "share_high"]]
        shown.append({"label": label, "shares": plain(own.to_numpy(float), 3)})
        quoted.append((shown[-1], np.sort(typical.loc[typical["sense"] == number, "place"]), length))
    return shown


def _shared_out(uses: np.ndarray, total: int) -> np.ndarray:
    """Lines for each word: a first for all, then a second, and so on, as far as `total` goes."""
    lines = np.zeros(len(uses), int)
    for turn in range(LINES):
        lines[np.flatnonzero(uses > turn)[: total - lines.sum()]] += 1
    return lines


def plain(rows: np.ndarray, decimals: int) -> list[list[float | None]]:
    """A table of rounded numbers, with None for a gap and no minus before a zero."""
    rounded = (rows.astype(float).round(decimals) + 0.0).tolist()
    return [[x if x - x == 0 else None for x in row] for row in rounded]
