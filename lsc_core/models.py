"""Change models: a corpus and its targets in, distances between periods out."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from lsc_core._support.cache import cached
from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.progress import progress
from lsc_core._support.sources import code
from lsc_core._support.threads import side_by_side, thread_count
from lsc_core.alignment import standardise
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.periods import Period
from lsc_core.extraction import Pairs
from lsc_core.fit import MIN_USES, AlignedFit, Fit, ReferencedFit
from lsc_core.space import Space, join_spaces, split_spaces


class Embedding(Protocol):
    """Anything that turns pairs into a space."""

    def train(self, pairs: Pairs, seed: int) -> Space:
        """A vector for each of `pairs.words`."""


class Distances(Protocol):
    """All that the experiments need from a fitted model."""

    def distance(self, a: Period, b: Period) -> pd.Series:
        """How far each target moved between two periods; NaN where that cannot be said."""


class Measure(NamedTuple):
    """All that is left of a model that has no spaces to show."""

    distance: Callable[[Period, Period], pd.Series]


class ChangeModel(Protocol):
    """Anything that can measure how far words move between periods."""

    @property
    def name(self) -> str:
        """Its label in tables and figures."""

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int) -> Distances:
        """Learn from the corpus."""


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
        return f"{_name(self.embedding)}-AL" + ("" if self.centre else " uncentred")

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Fit:
        """Train on each period."""
        fit = AlignedFit(corpus, targets, self.min_uses, self.centre)
        with progress(self.name, len(corpus.tokens)) as bar:

            def space(period: tuple[Pairs, int]) -> Space:
                found = train(self.embedding, *period)
                bar.update(len(period[0].corpus.tokens))
                return found

            spaces = side_by_side(space, by_period(corpus, self.window, seed), threads_for(self))
        return fit.filled(spaces, self, seed)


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
        return f"{_name(self.embedding)}-TR" + (" centred" if self.centre else "")

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Fit:
        """Train once."""
        fit = ReferencedFit(corpus, targets, self.min_uses)
        space = train(self.embedding, Pairs(corpus, self.window, fit.targets), seed)
        if self.centre:
            if space.columns:
                raise LscError("Only dense vectors, such as those of SGNS, can be centred.")
            space = standardise(space, np.arange(len(space.words)))
        return fit.filled([space], self, seed)


def by_period(corpus: Corpus, window: int, seed: int) -> list[tuple[Pairs, int]]:
    """Each period's pairs, with a seed of its own, as separate runs of word2vec would have."""
    check_whole("seed", seed, least=0)
    seeds = np.random.SeedSequence(seed).generate_state(len(corpus.periods)).tolist()
    return [(Pairs(corpus.period(p), window), own) for p, own in zip(corpus.periods, seeds, strict=True)]


def train(embedding: Embedding, pairs: Pairs, seed: int) -> Space:
    """Train, or load what the same pairs, settings and seed gave before."""
    check_whole("seed", seed, least=0)
    return trained(embedding, (pairs.fingerprint, seed), lambda: [embedding.train(pairs, seed)])[0]


def trained(trainer: object, key: object, compute: Callable[[], Iterable[Space]]) -> list[Space]:
    """The spaces of `compute`, from the cache if they are decided by `trainer`, `key` and our code alone."""
    # The cache cannot know when somebody else's code has changed.
    if not _ours(trainer):
        return list(compute())
    key = trainer, key, code(*(inspect.getfile(type(part)) for part in _parts(trainer)))
    return split_spaces(cached(key, lambda: join_spaces(compute())))


def threads_for(*models: object) -> int:
    """The threads that fits of these models may share. Somebody else's code may not be safe in threads."""
    if not all(map(_ours, models)):
        return 1
    asked = [getattr(part, "threads", None) for model in models for part in _parts(model)]
    return thread_count(min(filter(None, asked), default=None))


def _parts(trainer: object) -> list[object]:
    """Itself, and the embeddings within it."""
    within = [part for part in getattr(trainer, "__dict__", {}).values() if hasattr(part, "train")]
    return [trainer, *(each for part in within for each in _parts(part))]


def _ours(trainer: object) -> bool:
    return all(type(part).__module__.startswith("lsc_core.") for part in _parts(trainer))


def _name(embedding: Embedding) -> str:
    return getattr(embedding, "label", type(embedding).__name__)
