"""A fitted model: its spaces, and the distances and neighbours that they give."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from lsc_core._support import saving
from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.saving import Arrays, pack, unpack
from lsc_core.alignment import align
from lsc_core.corpus.corpus import Corpus, period_index, word_list
from lsc_core.corpus.periods import Period
from lsc_core.extraction import tag
from lsc_core.measures import Matrix, cosine_distance
from lsc_core.space import Space, join_spaces, split_spaces

MIN_USES = 10
"""A vector learnt from fewer uses is mostly its random start, so it gets no distance and no neighbours."""


class Fit(ABC):
    """A fitted model. Periods are named by their start."""

    def __init__(self, corpus: Corpus, targets: Iterable[str], min_uses: int, centre: bool = False) -> None:
        check_whole("min_uses", min_uses)
        self.corpus, self.min_uses, self.centre = corpus, min_uses, centre
        self.targets = target_list(corpus, targets)
        self.uses = corpus.counts.loc[self.targets]
        """Uses of each target in each period."""
        self.record: dict[str, Any] = {}
        """What the fit came from: the model's settings, the seed, the corpus's hash and losses, a version."""
        self._spaces: list[Space] = []

    def filled(self, spaces: Iterable[Space], model: object, seed: int) -> Self:
        """Take the trained spaces. They come last, so that a mistake in the rest shows before training."""
        self._spaces = list(spaces)
        self.record = {
            "model": repr(model),
            "seed": int(seed),
            "sha256": self.corpus.fingerprint,
            "dropped": {name: int(number) for name, number in self.corpus.dropped.items()},
            "lsc_core": version("lsc_core"),
        }
        return self

    def distance(self, a: Period, b: Period) -> pd.Series:
        """Each target's cosine distance between two periods. See `unscored` for why one is NaN."""
        periods = [self.corpus.periods[period_index(self.corpus.periods, year)] for year in (a, b)]
        scored = (self.uses[periods] >= self.min_uses).all(axis=1)
        distances = pd.Series(np.nan, self.uses.index, name="distance")
        if scored.any():
            distances[scored] = cosine_distance(*self._vectors(list(scored.index[scored]), *periods))
        return distances

    def distances(self) -> pd.DataFrame:
        """The distance of each step from one period to the next, under the later period's name."""
        return pd.DataFrame({b: self.distance(a, b) for a, b in pairwise(self.corpus.periods)})

    def unscored(self, a: Period, b: Period) -> pd.Series:
        """The reason for each target that has no distance between two periods."""
        missing = self.distance(a, b).loc[pd.isna].index
        reasons = [
            self._too_rare(word, a) or self._too_rare(word, b) or "no typical context" for word in missing
        ]
        return pd.Series(reasons, missing, str, "reason")

    def neighbours(self, word: str, period: Period, n: int = 10) -> pd.Series:
        """The `n` words nearest to `word` as it was used in a period, with their cosine similarities."""
        word = self.corpus.spelling(word)
        period_index(self.corpus.periods, period)
        if reason := self._too_rare(word, period):
            raise LscError(f"{word!r} has no neighbours: it is {reason}.")
        return self._neighbours(word, period, n)

    def save(self, path: str | Path) -> None:
        """Write the vectors and word counts to one file, for `Fit.load`. The text is not in it."""
        corpus = self.corpus
        about = {
            "kind": next(name for name, kind in _KINDS.items() if type(self) is kind),
            "centre": bool(self.centre),
            "targets": self.targets,
            "min_uses": int(self.min_uses),
            "record": self.record,
            "corpus": [corpus.name, int(corpus.min_count), corpus.vocabulary, corpus.periods],
        }
        arrays = {"about": pack(about), "counts": corpus.counts.to_numpy()}
        saving.save(path, "Fit", arrays | join_spaces(self._spaces))

    @staticmethod
    def load(path: str | Path) -> Fit:
        """Read what `save` wrote. Its `corpus` has the words, periods and counts, but no documents."""
        return saving.load(path, "Fit", _restore)

    @abstractmethod
    def space(self, period: Period) -> Space:
        """The space that holds a period's vectors."""

    @abstractmethod
    def _vectors(self, words: list[str], a: Period, b: Period) -> tuple[Matrix, Matrix]:
        """The words' vectors in two periods, in the same coordinates."""

    @abstractmethod
    def _neighbours(self, word: str, period: Period, n: int) -> pd.Series: ...

    def _too_rare(self, word: str, period: Period) -> str:
        uses = self.corpus.counts.at[word, period]
        return f"too rare in period {period} ({uses} of {self.min_uses} uses)" if uses < self.min_uses else ""


class PeriodFit(Fit):
    """A space for each period, all in the same coordinates."""

    def space(self, period: Period) -> Space:
        """That period's own space."""
        return self._spaces[period_index(self.corpus.periods, period)]

    def _vectors(self, words: list[str], a: Period, b: Period) -> tuple[Matrix, Matrix]:
        first, second = self._compared(a, b)
        return first.vectors[first.rows(words)], second.vectors[second.rows(words)]

    def _neighbours(self, word: str, period: Period, n: int) -> pd.Series:
        space = self.space(period)
        return space.neighbours(word, n, space.uses >= self.min_uses)

    def _compared(self, a: Period, b: Period) -> tuple[Space, Space]:
        return self.space(a), self.space(b)


class AlignedFit(PeriodFit):
    """A space for each period, aligned for each comparison."""

    def _compared(self, a: Period, b: Period) -> tuple[Space, Space]:
        return align(self.space(a), self.space(b), self.centre)


class ReferencedFit(Fit):
    """One space, in which each target has a row for each period."""

    def space(self, period: Period) -> Space:
        """The one space, whatever the period."""
        period_index(self.corpus.periods, period)
        return self._spaces[0]

    def _vectors(self, words: list[str], a: Period, b: Period) -> tuple[Matrix, Matrix]:
        space = self.space(a)
        rows_a, rows_b = (space.rows(tag(word, period, self.corpus) for word in words) for period in (a, b))
        return space.vectors[rows_a], space.vectors[rows_b]

    def _neighbours(self, word: str, period: Period, n: int) -> pd.Series:
        if word not in self.targets:
            raise LscError(
                f"{word!r} is not a target, so it has no vector for a period. Add it to the targets."
            )
        # The candidates are the word's own other periods, and the rest of this period's words.
        space = self.space(period)
        among = space.uses >= self.min_uses
        for other in set(self.corpus.periods) - {period}:
            present = self.uses.index[self.uses[other] > 0].tolist()
            among[space.rows(tag(target, other, self.corpus) for target in present if target != word)] = False
        nearest = space.neighbours(tag(word, period, self.corpus), n, among)
        plain = {tag(target, period, self.corpus): target for target in self.targets}
        return nearest.rename(lambda name: plain.get(name, name)).rename(word)


_KINDS = {"periods": PeriodFit, "aligned": AlignedFit, "referenced": ReferencedFit}


def target_list(corpus: Corpus, targets: Iterable[str]) -> list[str]:
    """The targets as the corpus spells them. Refuses what no model could be fitted to."""
    corpus.check_periods()
    if words := word_list(map(corpus.spelling, word_list(targets))):
        return words
    raise LscError("Name at least one target word.")


def _restore(arrays: Arrays) -> Fit:
    about = unpack(arrays["about"])
    name, min_count, words, periods = about["corpus"]
    empty, start = np.empty(0, np.int32), np.zeros(1, np.int64)
    corpus = Corpus(tuple(words), empty, start, start, empty, tuple(periods), start, name, min_count)
    # With no tokens to count, the cached property is filled in.
    vars(corpus)["counts"] = pd.DataFrame(arrays["counts"], pd.Index(words, name="word"), periods)
    kind = about.get("kind") or ("aligned" if about["aligned"] else "referenced")  # as format 1 has it
    fit = _KINDS[kind](corpus, about["targets"], about["min_uses"], about["centre"])
    fit._spaces, fit.record = split_spaces(arrays), about["record"]
    return fit
