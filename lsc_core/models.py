"""Change models: a corpus and its targets in, distances between periods out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from lsc_core import saving
from lsc_core.alignment import align, standardise
from lsc_core.cache import cached
from lsc_core.corpus.corpus import Corpus, period_index, word_list
from lsc_core.errors import LscError, check_whole
from lsc_core.extraction import Pairs, tag
from lsc_core.measures import Matrix, cosine_distance
from lsc_core.progress import progress
from lsc_core.saving import Arrays, pack, unpack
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
        self.record: dict[str, Any] = {}
        """What the fit came from: the model's settings, the seed, the corpus's hash and losses, a version."""
        self._spaces: list[Space] = []
        self._centre = False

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

    def save(self, path: str | Path) -> None:
        """Write the vectors and word counts to one file, for `Fit.load`. The text is not in it."""
        corpus = self.corpus
        about = {
            "aligned": isinstance(self, _AlignedFit),
            "centre": bool(self._centre),
            "spaces": len(self._spaces),
            "targets": self.targets,
            "min_uses": int(self.min_uses),
            "record": self.record,
            "corpus": [corpus.name, int(corpus.min_count), corpus.vocabulary, list(map(int, corpus.periods))],
        }
        arrays = {"about": pack(about), "counts": corpus.counts.to_numpy()}
        for i, space in enumerate(self._spaces):
            arrays |= {f"{i}.{name}": array for name, array in space.to_arrays().items()}
        saving.save(path, "Fit", arrays)

    @staticmethod
    def load(path: str | Path) -> "Fit":
        """Read what `save` wrote. Its `corpus` has the words, periods and counts, but no documents."""
        return saving.load(path, "Fit", _restore)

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
        fit = _AlignedFit(corpus, targets, self.min_uses)
        check_whole("seed", seed, least=0)
        # All are checked before any is trained.
        pairs = [Pairs(corpus.period(period), self.window) for period in corpus.periods]
        # Each period has a random start of its own, as separate runs of word2vec would.
        seeds = np.random.SeedSequence(seed).generate_state(len(pairs)).tolist()
        with progress(self.name, len(corpus.tokens)) as bar:
            for period_pairs, period_seed in zip(pairs, seeds, strict=True):
                fit._spaces.append(train(self.embedding, period_pairs, period_seed))
                bar.update(len(period_pairs.corpus.tokens))
        fit._centre, fit.record = self.centre, _record(self, corpus, seed)
        return fit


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
        fit = _ReferencedFit(corpus, targets, self.min_uses)
        check_whole("seed", seed, least=0)
        space = train(self.embedding, Pairs(corpus, self.window, fit.targets), seed)
        if self.centre:
            if space.columns:
                raise LscError("Only dense vectors, such as those of SGNS, can be centred.")
            space = standardise(space, np.arange(len(space.words)))
        fit._spaces, fit.record = [space], _record(self, corpus, seed)
        return fit


class _AlignedFit(Fit):
    def space(self, period: int) -> Space:
        return self._spaces[period_index(self.corpus.periods, period)]

    def _vectors(self, words: list[str], a: int, b: int) -> tuple[Matrix, Matrix]:
        first, second = align(self.space(a), self.space(b), self._centre)
        return first.vectors[first.rows(words)], second.vectors[second.rows(words)]

    def _neighbours(self, word: str, period: int, n: int) -> pd.Series:
        space = self.space(period)
        return space.neighbours(word, n, space.uses >= self.min_uses)


class _ReferencedFit(Fit):
    def space(self, period: int) -> Space:
        period_index(self.corpus.periods, period)
        return self._spaces[0]

    def _vectors(self, words: list[str], a: int, b: int) -> tuple[Matrix, Matrix]:
        space = self.space(a)
        rows_a, rows_b = (space.rows(tag(word, period) for word in words) for period in (a, b))
        return space.vectors[rows_a], space.vectors[rows_b]

    def _neighbours(self, word: str, period: int, n: int) -> pd.Series:
        if word not in self.targets:
            raise LscError(
                f"{word!r} is not a target, so it has no vector for a period. Add it to the targets."
            )
        # The candidates are the word's own other periods, and the rest of this period's words.
        space = self.space(period)
        among = space.uses >= self.min_uses
        for other in set(self.corpus.periods) - {period}:
            present = self.uses.index[self.uses[other] > 0].tolist()
            among[space.rows(tag(target, other) for target in present if target != word)] = False
        nearest = space.neighbours(tag(word, period), n, among)
        plain = {tag(target, period): target for target in self.targets}
        return nearest.rename(lambda name: plain.get(name, name)).rename(word)


def _record(model: ChangeModel, corpus: Corpus, seed: int) -> dict[str, Any]:
    return {
        "model": repr(model),
        "seed": int(seed),
        "sha256": corpus.fingerprint,
        "dropped": {name: int(number) for name, number in corpus.dropped.items()},
        "lsc_core": version("lsc_core"),
    }


def _restore(arrays: Arrays) -> Fit:
    about = unpack(arrays["about"])
    name, min_count, words, periods = about["corpus"]
    empty, start = np.empty(0, np.int32), np.zeros(1, np.int64)
    corpus = Corpus(tuple(words), empty, start, start, empty, tuple(periods), name, min_count)
    # With no tokens to count, the cached property is filled in.
    vars(corpus)["counts"] = pd.DataFrame(arrays["counts"], pd.Index(words, name="word"), periods)
    kind = _AlignedFit if about["aligned"] else _ReferencedFit
    fit = kind(corpus, about["targets"], about["min_uses"])
    fit._centre, fit.record = about["centre"], about["record"]
    for prefix in (f"{i}." for i in range(about["spaces"])):
        own = {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
        fit._spaces.append(Space.from_arrays(own))
    return fit


def train(embedding: Embedding, pairs: Pairs, seed: int) -> Space:
    """Train, or load what the same pairs, settings and seed gave before."""
    # The cache cannot know when somebody else's code has changed.
    if not type(embedding).__module__.startswith("lsc_core.training."):
        return embedding.train(pairs, seed)
    key = (embedding, pairs.fingerprint, seed)
    return Space.from_arrays(cached(key, lambda: embedding.train(pairs, seed).to_arrays()))
