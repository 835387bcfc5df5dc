"""Our own two scores as change models, so that the bench can test them like any other."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lsc_core._support.progress import progress
from lsc_core.change.detector import ChangeTest
from lsc_core.corpus.corpus import Corpus, period_index
from lsc_core.corpus.periods import Period
from lsc_core.fit import MIN_USES, target_list
from lsc_core.models import (
    Distances,
    Measure,
)
from lsc_core.senses.change import score
from lsc_core.senses.reader import MAX_SAMPLE, SenseReader
from lsc_core.uses.encoder import Encoder


@dataclass(frozen=True)
class Detector:
    """The score of `detect_changes`, between any two periods. It is unbiased, so it can fall below zero."""

    threads: int | None = field(default=None, repr=False, compare=False)
    name = "Detector"

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Distances:
        """Make the context vectors once, without dates. Each pair of periods is then measured alone."""
        words = target_list(corpus, targets)
        test = ChangeTest(corpus, seed, self.threads)

        def distance(a: Period, b: Period) -> pd.Series:
            return pd.Series(test.between(words, *(period_index(corpus.periods, p) for p in (a, b))), words)

        return Measure(distance)


@dataclass(frozen=True)
class SenseScore:
    """The `sense_score` of `lsc analyze --senses`, between any two periods. It too can fall below zero."""

    encoder: Encoder | str | None = None
    uses: int = 40
    """That are read of each word, for each period."""
    threads: int | None = field(default=None, repr=False, compare=False)
    name = "Senses"

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Distances:
        """Read a sample of each target's uses, which takes about a second a word."""
        words, found = target_list(corpus, targets), {}
        # A shuffled or injected corpus has only its tokens, and the genuine one must be read likewise.
        reader = SenseReader(replace(corpus, text=None), self.encoder, seed, threads=self.threads)
        with progress(self.name, len(words)) as bar:
            for word in words:
                if corpus.counts.loc[word].any():
                    found[word] = reader.vectors(word, min(self.uses * len(corpus.periods), MAX_SAMPLE))
                bar.update()

        def distance(a: Period, b: Period) -> pd.Series:
            places = [period_index(corpus.periods, period) for period in (a, b)]
            scores = pd.Series(np.nan, words)
            for word, read in found.items():
                first, second = (read.periods == place for place in places)
                if min(first.sum(), second.sum()) >= MIN_USES:
                    scores[word] = score(read, first[None], second[None])[0]
            return scores

        return Measure(distance)
