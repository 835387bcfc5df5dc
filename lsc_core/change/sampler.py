"""From a word's uses to the sample that is tested: encode them, take off the shared shift, and pool them."""

import numpy as np

from lsc_core.change.shift import SharedShift
from lsc_core.change.totals import Sample, of_uses
from lsc_core.uses.encoder import Encoder
from lsc_core.uses.index import Index, Uses

_FEWEST_DOCUMENTS = 5
_FEWEST_YEARS = 5
_PASSAGES = 500
_FITTED_WORDS = 1500


class Sampler:
    """`stratify` is a key of `corpus.columns`."""

    def __init__(self, index: Index, encoder: Encoder, stratify: str | None) -> None:
        corpus, self.encoder = index.corpus, encoder
        self._strata = np.zeros(len(corpus.years), int)
        if stratify:
            self._strata = np.unique(corpus.columns[stratify], return_inverse=True)[1]

        cuts = corpus.period_documents[1:-1]
        few = np.minimum(cuts, len(corpus.years) - cuts).max() < _FEWEST_DOCUMENTS
        self.unit = "passage" if few else corpus.unit
        """What stands for a document in the shuffles."""
        years = [len(np.unique(years)) for years in np.split(corpus.years, cuts)]
        self.by_year = bool(np.median(years) >= _FEWEST_YEARS)
        """Whether dates are fine enough to tell one year's news from a lasting change."""

        words = np.unique(np.linspace(0, len(corpus.vocabulary) - 1, _FITTED_WORDS).astype(int))
        samples = (self.documents(index.uses(word), shifted=False) for word in words)
        self._shift = SharedShift(sample.sums(len(corpus.periods)) for sample in samples)

    def documents(self, uses: Uses, shifted: bool = True) -> Sample:
        """The uses that have a vector, pooled by document."""
        vectors = self.encoder.encode(uses)
        known = np.flatnonzero(vectors.any(axis=1))
        uses, vectors = uses[known], vectors[known]
        if shifted and len(vectors):
            vectors -= self._shift.of(vectors)[uses.periods]
        units = uses.documents
        if self.unit == "passage":
            units = units + uses.places // max(len(uses.corpus.tokens) // _PASSAGES, 100)
        years, strata = uses.corpus.years[uses.documents], self._strata[uses.documents]
        return of_uses(vectors, uses.periods, years, strata).pooled(units)

    def units(self, documents: Sample) -> Sample:
        """What a score is taken over: years where dates are fine enough, and otherwise the documents."""
        return documents.pooled(documents.years) if self.by_year else documents
