"""From a word to a vector for each of its uses, less the shift that all words like it share."""

import copy
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core.alignment import standardise
from lsc_core.compiled import compiled
from lsc_core.corpus.corpus import Corpus
from lsc_core.detection.statistic import Sample, of_uses
from lsc_core.detection.uses import Index, Uses
from lsc_core.space import Space

_SMOOTHING = 0.001  # a context with a share f of the tokens weighs a / (a + f)
_FEWEST_DOCUMENTS = 5
_FEWEST_YEARS = 5
_PASSAGES = 500
_FITTED_WORDS = 1500
_PENALTY = 3


class Sampler:
    """Takes a space that never saw dates. `stratify` is a key of `corpus.columns`."""

    def __init__(self, corpus: Corpus, space: Space, stratify: str | None) -> None:
        self.corpus, self.index = corpus, Index(corpus)
        self._strata = np.zeros(len(corpus.years), int)
        if stratify:
            self._strata = np.unique(corpus.columns[stratify], return_inverse=True)[1]

        cuts = corpus.period_documents[1:-1]
        few = np.minimum(cuts, len(corpus.years) - cuts).max() < _FEWEST_DOCUMENTS
        self.unit = "sentence" if corpus.layout == "semeval" else "passage" if few else "document"
        """What stands for a document in the shuffles."""
        years = [len(np.unique(years)) for years in np.split(corpus.years, cuts)]
        self.by_year = bool(np.median(years) >= _FEWEST_YEARS)
        """Whether dates are fine enough to tell one year's news from a lasting change."""

        shares = space.uses / space.uses.sum()
        weights, vectors = _SMOOTHING / (_SMOOTHING + shares), standardise(space).vectors
        self._contexts = np.zeros((len(corpus.vocabulary), vectors.shape[1]), np.float32)
        centred = vectors - np.average(vectors, axis=0, weights=shares * weights)
        self._contexts[[corpus.index[word] for word in space.words]] = centred * weights[:, None]
        self._shifts = self._fit_shifts()

    def on(self, corpus: Corpus) -> Self:
        """The same sampler for the same documents, with a few tokens respelt."""
        other = copy.copy(self)
        other.corpus, other.index = corpus, Index(corpus)
        return other

    def uses(self, word: str) -> Uses:
        """A word's uses."""
        return self.index.uses(self.corpus.index[self.corpus.spelling(word)])

    def vectors(self, uses: Uses) -> np.ndarray:
        """For each use, the weighted sum of its contexts' vectors, at unit length; zero if it has none."""
        return _use_vectors(uses.windows, self._contexts)

    def documents(self, uses: Uses, shifted: bool = True) -> Sample:
        """The uses that have a context, pooled by document."""
        known = (uses.windows >= 0).any(axis=1)
        uses = Uses(*(column[known] for column in uses))
        vectors, units = self.vectors(uses), uses.documents
        if shifted and len(vectors):
            vectors -= np.einsum("i,pij->pj", _features(vectors.mean(axis=0)), self._shifts)[uses.periods]
        if self.unit == "passage":
            units = units + uses.places // max(len(self.corpus.tokens) // _PASSAGES, 100)
        years, strata = self.corpus.years[uses.documents], self._strata[uses.documents]
        return of_uses(vectors, uses.periods, years, strata).pooled(units)

    def units(self, documents: Sample) -> Sample:
        """What a score is taken over: years where dates are fine enough, and otherwise the documents."""
        return documents.pooled(documents.years) if self.by_year else documents

    def _fit_shifts(self) -> np.ndarray:
        """For each period, a ridge regression of a word's departure from its overall mean on that mean.

        It captures what an era's style, or its news, does to a whole field of words.
        """
        periods, size = len(self.corpus.periods), len(self.corpus.vocabulary)
        words = np.unique(np.linspace(0, size - 1, _FITTED_WORDS).astype(int))
        found = [self.documents(self.index.uses(word), shifted=False).means(periods) for word in words]
        means, weights = (np.array(part, float) for part in zip(*found, strict=True))
        overall = np.einsum("wp,wpd->wd", weights, means) / np.maximum(weights.sum(axis=1), 1e-9)[:, None]
        features, shifts = _features(overall), []
        with threadpool_limits(1, "blas"):
            for period in range(periods):
                # A mean from few uses counts for less, and no word for much more than another.
                weighted = features.T * (weights[:, period] / (weights[:, period] + 10))
                square = weighted @ features + _PENALTY * np.eye(len(weighted))
                shifts.append(np.linalg.solve(square, weighted @ (means[:, period] - overall)))
        return np.array(shifts, np.float32)


def _features(means: np.ndarray) -> np.ndarray:
    return np.concatenate([means, np.ones_like(means[..., :1])], axis=-1)


@compiled(fastmath={"reassoc", "contract"})
def _use_vectors(windows: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    vectors = np.zeros((len(windows), contexts.shape[1]), np.float32)
    for i in range(len(windows)):
        for context in windows[i]:
            if context >= 0:
                for j in range(contexts.shape[1]):
                    vectors[i, j] += contexts[context, j]
        square = np.float32(1e-30)
        for j in range(contexts.shape[1]):
            square += vectors[i, j] * vectors[i, j]
        vectors[i] *= np.float32(1) / np.sqrt(square)
    return vectors
