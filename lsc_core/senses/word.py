"""One word's senses, and the tables that show them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from lsc_core._support.errors import check_whole
from lsc_core._support.progress import progress
from lsc_core.senses.change import Verdict
from lsc_core.senses.clusters import cosines, nearest
from lsc_core.senses.shares import shares
from lsc_core.uses.encoder import Encoder, encoded
from lsc_core.uses.index import Uses

SEARCHED = 300
"""Uses at each end of the corpus that are read in search of the senses' first and last."""

_SHARES = ("uses", "share", "share_low", "share_high")
_COLUMNS = ("word", "sense", "label", *_SHARES, "first", "last", "certain", "line")
_CHUNK = 500
_STEP = 100
_UNCLEAR = 0.25  # this share of a sense's uses, those furthest from its centre, cannot be its first or last


@dataclass(frozen=True, eq=False, repr=False)
class Senses:
    """The senses of a word, numbered from 1, and the uses that were `read` among `all` its uses."""

    word: str
    labels: list[str]
    centres: np.ndarray
    verdict: Verdict
    read: Uses
    vectors: np.ndarray
    all: Uses
    encoder: Encoder
    voices: Callable[[Uses], np.ndarray]
    """Numbers each use by what counts as independent, which is usually its document."""

    def __repr__(self) -> str:
        senses = "; ".join(f"{number}. {label}" for number, label in enumerate(self.labels, 1))
        return f"<Senses of {self.word!r}, from {len(self.read):,} of {len(self.all):,} uses: {senses}>"

    def every(self) -> Self:
        """The same senses and verdict, with every use of the word read and assigned."""
        if len(self.read) == len(self.all):
            return self
        parts = []
        with progress(f"Reading {self.word}", len(self.all)) as bar:
            for start in range(0, len(self.all), _CHUNK):
                chunk = self.all[np.arange(start, min(start + _CHUNK, len(self.all)))]
                parts.append(encoded(self.encoder, chunk))
                bar.update(len(chunk))
        known = np.flatnonzero((vectors := np.concatenate(parts)).any(axis=1))
        return replace(self, read=self.all[known], all=self.all[known], vectors=vectors[known])

    def shares(self, by: str | None = None) -> pd.DataFrame:
        """Each sense's `uses` among those read and its `share`, in each period or for each label in `by`."""
        corpus, read = self.read.corpus, self.read
        names, groups = list(corpus.periods), read.periods
        if by is not None:
            values = np.array(corpus.columns[by := corpus.column(by)], object)
            names = sorted(set(values[self.all.documents]) - {""})
            groups = pd.Index(names).get_indexer(pd.Index(values[read.documents]))
        count, documents = len(self.labels), self.voices(read)
        found = [shares(self._senses[groups == i], documents[groups == i], count) for i in range(len(names))]
        table = {"word": self.word} | self._named(np.repeat(np.arange(count), len(names)))
        # A column of the corpus may have the name of one of ours.
        column = "period" if by is None else by if by not in _COLUMNS else f"{by} (column)"
        table[column] = names * count
        return pd.DataFrame(table | {key: np.array([row[key] for row in found]).T.ravel() for key in _SHARES})

    def table(self, by: str | None = None) -> pd.DataFrame:
        """`shares`, with each sense's most typical `line` and the dates of its `ends`."""
        ends, lines = self.ends(), self.lines(1).set_index("sense")
        about = ends.pivot(index="sense", columns="end", values="date").assign(
            certain=ends.groupby("sense")["certain"].all(),
            line=(lines["left"] + " " + lines["word"] + " " + lines["right"]).str.strip(),
        )
        return self.shares(by).join(about.rename_axis(columns=None), on="sense")

    def uses(self) -> pd.DataFrame:
        """Each use that was read: its sense, its `fit` to that sense's centre, its document and its line."""
        return self._table(self.read, self.vectors)

    def lines(self, n: int = 3) -> pd.DataFrame:
        """The `n` most typical lines of each sense, as in `uses`: from different documents, and not alike."""
        check_whole("n", n)
        read, chosen = self.read, []
        # A line with few known words round it is hard to read, however typical.
        typical = self._fits * (0.5 + (read.windows >= 0).mean(axis=1)) ** 0.25
        for sense in range(len(self.labels)):
            own: list[int] = []
            for i in sorted(np.flatnonzero(self._senses == sense).tolist(), key=lambda i: -typical[i]):
                words = read.windows[i][read.windows[i] >= 0]
                alike = (np.isin(read.windows[own], words).sum(axis=1) > 0.6 * len(words)).any()
                if not alike and read.documents[i] not in read.documents[own]:
                    own.append(i)
                if len(own) == n:
                    break
            chosen += own
        return self._table(read[chosen], self.vectors[chosen])

    def ends(self) -> pd.DataFrame:
        """The `first` and the `last` clear use of each sense, as in `uses`.

        Up to SEARCHED more uses are read from each end. Where that does not reach a sense, its row is not
        `certain`, being only the first or last of those read. After `every`, all rows are certain.
        """
        dates, tables = self.read.corpus.dates, {}
        for name, sign in (("first", 1), ("last", -1)):
            order, known = (
                np.lexsort([sign * uses.places, sign * dates[uses.documents]])
                for uses in (self.all, self.read)
            )
            whole, found = len(self.read) == len(self.all), []
            for start in range(0, 0 if whole else min(len(order), SEARCHED), _STEP):
                chunk = self.all[order[start : start + _STEP]]
                found.append(self._clear(chunk, encoded(self.encoder, chunk)).assign(certain=True))
                if pd.concat(found)["sense"].nunique() == len(self.labels):
                    break
            found.append(self._clear(self.read[known], self.vectors[known]).assign(certain=whole))
            tables[name] = pd.concat(found).drop_duplicates("sense")
        table = pd.concat(tables, names=["end"]).reset_index(level=0)
        return table.sort_values("sense", kind="stable", ignore_index=True)

    @cached_property
    def _senses(self) -> np.ndarray:
        return nearest(self.vectors, self.centres)

    @cached_property
    def _fits(self) -> np.ndarray:
        return cosines(self.vectors, self.centres).max(axis=1)

    def _clear(self, uses: Uses, vectors: np.ndarray) -> pd.DataFrame:
        """The first use of each sense that is well within it. Among many uses, some are always misread."""
        least = pd.Series(self._fits).groupby(self._senses).quantile(_UNCLEAR)
        senses, fits = nearest(vectors, self.centres), cosines(vectors, self.centres).max(axis=1)
        clear = np.flatnonzero(fits >= least.reindex(senses, fill_value=np.inf).to_numpy() - 1e-6)
        first = clear[np.unique(senses[clear], return_index=True)[1]]
        return self._table(uses[first], vectors[first])

    def _named(self, senses: np.ndarray) -> dict[str, object]:
        return {"sense": senses + 1, "label": [self.labels[sense] for sense in senses]}

    def _table(self, uses: Uses, vectors: np.ndarray) -> pd.DataFrame:
        corpus, fits = uses.corpus, cosines(vectors, self.centres)
        columns = self._named(fits.argmax(axis=1)) | {
            "fit": fits.max(axis=1),
            "period": [corpus.periods[period] for period in uses.periods],
            "date": pd.Series([corpus.date(document) for document in uses.documents], dtype=object),
            "document": uses.documents,
            "source": [corpus.sources[document] if corpus.sources else "" for document in uses.documents],
        }
        return pd.DataFrame(columns).join(pd.DataFrame(uses.lines(), columns=["left", "word", "right"]))
