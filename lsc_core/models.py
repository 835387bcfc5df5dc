"""Change models: a corpus and its targets in, distances between periods out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np
import pandas as pd

from lsc_core.alignment import align, standardise
from lsc_core.cache import cached
from lsc_core.corpus.corpus import Corpus, period_index, word_list
from lsc_core.errors import LscError, check_whole
from lsc_core.extraction import Pairs, tag
from lsc_core.measures import Matrix, cosine_distance
from lsc_core.progress import progress
from lsc_core.space import Space

MIN_USES = 10
"""A vector learnt from fewer uses is mostly its random start, so it gets no distance and no neighbours."""


class Embedding(Protocol):
    """Anything that turns pairs into a space."""

    def train(self, pairs: Pairs, seed: int) -> Space:
        """A vector for each of `pairs.words`."""


class Distances(Protocol):
    """All that the experiments need from a fitted model."""

    def distance(self, a: int, b: int) -> pd.Series:
        """How far each target moved between two periods; NaN where that cannot be said."""


class ChangeModel(Protocol):
    """Anything that can measure how far words move between periods."""

    @property
    def name(self) -> str:
        """Its label in tables and figures."""

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int) -> Distances:
        """Learn from the corpus."""


class Fit(ABC):
    """A fitted model. Periods are named by their first year."""

    def __init__(self, corpus: Corpus, targets: Iterable[str], min_uses: int) -> None:
        check_whole("min_uses", min_uses)
        if len(corpus.periods) < 2:
            raise LscError(f"{corpus.name} has only one period. Change needs at least two.")
        self.corpus, self.min_uses = corpus, min_uses
        self.targets = word_list(map(corpus.spelling, word_list(targets)))
        if not self.targets:
            raise LscError("Name at least one target word.")
        self.uses = corpus.counts.loc[self.targets]
        """Uses of each target in each period."""

    def distance(self, a: int, b: int) -> pd.Series:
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

    def unscored(self, a: int, b: int) -> pd.Series:
        """The reason for each target that has no distance between two periods."""
        missing = self.distance(a, b).loc[pd.isna].index
        reasons = [
            self._too_rare(word, a) or self._too_rare(word, b) or "no typical context" for word in missing
        ]
        return pd.Series(reasons, missing, str, "reason")

    def neighbours(self, word: str, period: int, n: int = 10) -> pd.Series:
        """The `n` words nearest to `word` as it was used in a period, with their cosine similarities."""
        word = self.corpus.spelling(word)
        period_index(self.corpus.periods, period)
        if reason := self._too_rare(word, period):
            raise LscError(f"{word!r} has no neighbours: it is {reason}.")
        return self._neighbours(word, period, n)

    @abstractmethod
    def space(self, period: int) -> Space:
        """The space that holds a period's vectors."""

    @abstractmethod
    def _vectors(self, words: list[str], a: int, b: int) -> tuple[Matrix, Matrix]:
        """The words' vectors in two periods, in the same coordinates."""

    @abstractmethod
    def _neighbours(self, word: str, period: int, n: int) -> pd.Series: ...

    def _too_rare(self, word: str, period: int) -> str:
        uses = self.corpus.counts.at[word, period]
        return f"too rare in period {period} ({uses} of {self.min_uses} uses)" if uses < self.min_uses else ""


@dataclass(frozen=True)
class Aligned:
    """One space for each period, aligned for each comparison. The paper centres before it rotates."""

    embedding: Embedding
    window: int = 5
    centre: bool = True
    min_uses: int = MIN_USES

    @property
    def name(self) -> str:
        """Such as SGNS-AL."""
        return f"{type(self.embedding).__name__}-AL" + ("" if self.centre else " uncentred")

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Fit:
        """Train on each period."""
        return _AlignedFit(self, corpus, targets, seed)


@dataclass(frozen=True)
class TemporalReferencing:
    """One space for the whole corpus, with a vector for each target in each period."""

    embedding: Embedding
    window: int = 5
    centre: bool = False
    min_uses: int = MIN_USES

    @property
    def name(self) -> str:
        """Such as SGNS-TR."""
        return f"{type(self.embedding).__name__}-TR" + (" centred" if self.centre else "")

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Fit:
        """Train once."""
        return _ReferencedFit(self, corpus, targets, seed)


class _AlignedFit(Fit):
    def __init__(self, model: Aligned, corpus: Corpus, targets: Iterable[str], seed: int) -> None:
        super().__init__(corpus, targets, model.min_uses)
        check_whole("seed", seed, least=0)
        # All are checked before any is trained.
        pairs = [Pairs(corpus.period(period), model.window) for period in corpus.periods]
        # Each period has a random start of its own, as separate runs of word2vec would.
        seeds = np.random.SeedSequence(seed).generate_state(len(pairs)).tolist()
        self._centre, self._spaces = model.centre, []
        with progress(model.name, len(corpus.tokens)) as bar:
            for period_pairs, period_seed in zip(pairs, seeds, strict=True):
                self._spaces.append(train(model.embedding, period_pairs, period_seed))
                bar.update(len(period_pairs.corpus.tokens))

    def space(self, period: int) -> Space:
        return self._spaces[period_index(self.corpus.periods, period)]

    def _vectors(self, words: list[str], a: int, b: int) -> tuple[Matrix, Matrix]:
        first, second = align(self.space(a), self.space(b), self._centre)
        return first.vectors[first.rows(words)], second.vectors[second.rows(words)]

    def _neighbours(self, word: str, period: int, n: int) -> pd.Series:
        space = self.space(period)
        return space.neighbours(word, n, space.uses >= self.min_uses)


class _ReferencedFit(Fit):
    def __init__(self, model: TemporalReferencing, corpus: Corpus, targets: Iterable[str], seed: int) -> None:
        super().__init__(corpus, targets, model.min_uses)
        self._pairs = Pairs(corpus, model.window, self.targets)
        self._space = train(model.embedding, self._pairs, seed)
        if model.centre:
            if self._space.columns:
                raise LscError("Only dense vectors, such as those of SGNS, can be centred.")
            self._space = standardise(self._space, np.arange(len(self._space.words)))

    def space(self, period: int) -> Space:
        period_index(self.corpus.periods, period)
        return self._space

    def _vectors(self, words: list[str], a: int, b: int) -> tuple[Matrix, Matrix]:
        rows_a, rows_b = (self._space.rows(tag(word, period) for word in words) for period in (a, b))
        return self._space.vectors[rows_a], self._space.vectors[rows_b]

    def _neighbours(self, word: str, period: int, n: int) -> pd.Series:
        if word not in self.targets:
            raise LscError(
                f"{word!r} is not a target, so it has no vector for a period. Add it to the targets."
            )
        # The candidates are the word's own other periods, and the rest of this period's words.
        pairs, own = self._pairs, self._pairs.word_of == self.corpus.index[word]
        current = pairs.row_of[period_index(self.corpus.periods, period), pairs.word_of] == np.arange(
            len(own)
        )
        nearest = self._space.neighbours(
            tag(word, period), n, (own | current) & (pairs.uses >= self.min_uses)
        )
        plain = {tag(target, period): target for target in self.targets}
        return nearest.rename(lambda name: plain.get(name, name)).rename(word)


def train(embedding: Embedding, pairs: Pairs, seed: int) -> Space:
    """Train, or load what the same pairs, settings and seed gave before."""
    # The cache cannot know when somebody else's code has changed.
    if not type(embedding).__module__.startswith("lsc_core.training."):
        return embedding.train(pairs, seed)
    key = (embedding, pairs.fingerprint, seed)
    return Space.from_arrays(cached(key, lambda: embedding.train(pairs, seed).to_arrays()))
