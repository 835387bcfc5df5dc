"""Every model on the leaderboard. To add one, write its class here and list it in `everything`.

Unless a docstring says otherwise, settings are those of the model's own paper or of *Time-Out*.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from lsc_core._support.errors import check_whole
from lsc_core.alignment import standardise
from lsc_core.change.scores import Detector
from lsc_core.change.scores import SenseScore as SenseScore
from lsc_core.corpus.corpus import Corpus, period_index
from lsc_core.corpus.periods import Period
from lsc_core.extraction import Pairs
from lsc_core.fit import MIN_USES, Fit, PeriodFit, target_list
from lsc_core.measures import cosine_distance, ppmi
from lsc_core.models import (
    Aligned,
    ChangeModel,
    Distances,
    Measure,
    TemporalReferencing,
    by_period,
    train,
    trained,
)
from lsc_core.reduction import svd
from lsc_core.space import Space
from lsc_core.training.dynamic import factorise
from lsc_core.training.ppmi import PPMI
from lsc_core.training.sgns import SGNS


def everything(sgns: SGNS | None = None, window: int = 5) -> list[ChangeModel]:
    """The paper's four models, their rivals, our detector and a baseline."""
    sgns = sgns or SGNS()
    embeddings = sgns, PPMI(threads=sgns.threads), ReducedPPMI(threads=sgns.threads)
    return [
        *(kind(embedding, window) for embedding in embeddings for kind in (Aligned, TemporalReferencing)),
        TemporalReferencing(Compass(sgns), window),
        Incremental(sgns, window),
        Dynamic(window=window, threads=sgns.threads),
        SecondOrder(sgns, window),
        Detector(sgns.threads),
        Frequency(),
    ]


def on_request(threads: int | None = None) -> list[ChangeModel]:
    """The models that need a download, and so run only when they are named."""
    return [SenseScore(threads=threads)]


@dataclass(frozen=True)
class ReducedPPMI:
    """An embedding: PPMI, unshifted as Levy et al. (2015) advise, cut by SVD to few dimensions for speed."""

    dim: int = 100
    threads: int | None = field(default=None, repr=False, compare=False)
    label = "SVD"

    def train(self, pairs: Pairs, seed: int = 0) -> Space:
        """Nothing is random, so `seed` has no effect."""
        space = PPMI(shift=1, threads=self.threads).train(pairs)
        return svd(space, min(self.dim, min(space.vectors.shape) - 1), threads=self.threads)


@dataclass(frozen=True)
class Compass:
    """An embedding: contexts are learnt without dates, then frozen while the words are learnt afresh.

    Frozen contexts leave the words independent of each other. So with Temporal Referencing this is the
    compass of Di Carlo et al. (2019), with skip-gram in place of CBOW.
    """

    sgns: SGNS = field(default_factory=SGNS)

    def train(self, pairs: Pairs, seed: int = 0) -> Space:
        """Train twice."""
        _, contexts = self.sgns.weights(Pairs(pairs.corpus, pairs.window), seed)
        start = np.zeros((len(pairs.words), self.sgns.dim)), contexts
        return Space(pairs.words, self.sgns.weights(pairs, seed + 1, start, frozen=True)[0], pairs.uses)


@dataclass(frozen=True)
class Incremental:
    """SGNS in which each period goes on from the vectors of the one before (Kim et al. 2014)."""

    sgns: SGNS = field(default_factory=SGNS)
    window: int = 5
    name = "Incremental"

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Fit:
        """Train on each period in turn."""

        def spaces() -> Iterator[Space]:
            words, contexts = np.zeros((2, len(corpus.vocabulary), self.sgns.dim), np.float32)
            for pairs, own_seed in by_period(corpus, self.window, seed):
                rows = pairs.word_of
                words[rows], contexts = self.sgns.weights(pairs, own_seed, (words[rows], contexts))
                yield Space(pairs.words, words[rows], pairs.uses)

        fit = PeriodFit(corpus, targets, MIN_USES)
        return fit.filled(trained(self, (corpus.fingerprint, seed), spaces), self, seed)


@dataclass(frozen=True)
class Dynamic:
    """All periods' PPMI factorised together, with a penalty on moving between them (Yao et al. 2018).

    The settings are those of the authors' code. It starts from word2vec, and we from the mean PPMI.
    """

    dim: int = 50
    window: int = 5
    smoothness: float = 50
    threads: int | None = field(default=None, repr=False, compare=False)
    name = "Dynamic"

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Fit:
        """Nothing is random, so `seed` has no effect."""
        check_whole("dim", self.dim)

        def spaces() -> Iterator[Space]:
            periods = [pairs for pairs, _ in by_period(corpus, self.window, seed)]
            # A word that a period lacks gets an empty row there.
            places = sparse.eye_array(len(corpus.vocabulary), dtype=np.float32, format="csr")
            matrices = [
                places[:, pairs.word_of] @ ppmi(pairs.count(self.threads), smoothing=1, shift=1)
                for pairs in periods
            ]
            dim = min(self.dim, len(corpus.vocabulary) - 1)
            words, _ = factorise(
                matrices, dim, self.smoothness, ridge=10, symmetry=100, sweeps=5, threads=self.threads
            )
            for pairs, vectors in zip(periods, words, strict=True):
                yield Space(pairs.words, vectors[pairs.word_of], pairs.uses)

        fit = PeriodFit(corpus, targets, MIN_USES)
        return fit.filled(trained(self, corpus.fingerprint, spaces), self, seed)


@dataclass(frozen=True)
class SecondOrder:
    """How a word's similarities to its nearest neighbours change (Hamilton et al. 2016)."""

    sgns: SGNS = field(default_factory=SGNS)
    window: int = 5
    neighbours: int = 25
    name = "Second-order"

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Distances:
        """Train on each period. Neighbours are the words that can be scored in both periods compared."""
        check_whole("neighbours", self.neighbours)
        words = target_list(corpus, targets)
        spaces = [standardise(train(self.sgns, *period)) for period in by_period(corpus, self.window, seed)]

        def distance(a: Period, b: Period) -> pd.Series:
            places = [period_index(corpus.periods, period) for period in (a, b)]
            shared = corpus.counts.index[corpus.counts.iloc[:, places].min(axis=1) >= MIN_USES]
            units = [spaces[i].vectors[spaces[i].rows(shared)] for i in places]
            scored, found = shared.intersection(words), pd.Series(np.nan, words)
            for start in range(0, len(scored), 256):  # in batches, which bounds the memory
                rows = shared.get_indexer(scored[start : start + 256])
                with threadpool_limits(1, "blas"):
                    cosines = np.array([unit[rows] @ unit.T for unit in units])
                cosines[:, np.arange(len(rows)), rows] = -2  # a word is not its own neighbour
                k = max(min(self.neighbours, len(shared) - 1), 1)
                near = (cosines >= np.partition(cosines, -k)[..., [-k]]).any(axis=0)
                found[shared[rows]] = cosine_distance(*(cosines * near))
            return found

        return Measure(distance)


@dataclass(frozen=True)
class Frequency:
    """The baseline that knows nothing of meaning: the size of the change in log relative frequency."""

    name = "Frequency"

    def fit(self, corpus: Corpus, targets: Iterable[str], seed: int = 0) -> Distances:
        """Count."""
        uses = corpus.counts.loc[target_list(corpus, targets)]
        logs = np.log((uses + 0.5) / corpus.summary()["tokens"])

        def distance(a: Period, b: Period) -> pd.Series:
            first, second = (logs.iloc[:, period_index(corpus.periods, period)] for period in (a, b))
            return (first - second).abs()

        return Measure(distance)
