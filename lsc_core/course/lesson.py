"""A lesson's corpus and words, from its parameters cell."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.periods import Period
from lsc_core.corpus.read import read_corpus
from lsc_core.fit import MIN_USES
from lsc_core.notebook.display import listing, say
from lsc_core.notebook.parameters import check_injected
from lsc_core.notebook.run import Run

TOY_TREEBANK = SHIPPED / "data" / "toy.conllu"

_WORDS = ["energy", "trade", "army"]
_MIN_WORDS = 200


class Lesson(Run):
    """Reads the corpus that a notebook's `globals()` name. Dates matter only if they include `periods`."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        if "corpus" not in namespace:
            raise LscError("Run the cell above first: it chooses the corpus.")
        check_injected(namespace)
        self._dated = "periods" in namespace
        super().__init__(**{name: namespace[name] for name in self.DEFAULTS if name in namespace})
        corpus = self.corpus
        self.first, self.last = _far_apart(corpus)
        """The two periods to compare."""
        least = corpus.counts[[self.first, self.last]].min(axis=1)
        self.common = least.index[least >= MIN_USES].tolist()
        """The words that have enough uses in both."""
        self.words = list(map(corpus.spelling, self.words))
        """The few words to follow: those asked for, or else frequent ones that are not stop words."""
        if not self.words:
            # Among frequent words, long ones are seldom function words.
            longest = sorted(least.nlargest(_MIN_WORDS).index[100:], key=len, reverse=True)
            self.words = word_list([word for word in _WORDS if word in self.common] + longest)[:3]
        self.stop_words = list(corpus.vocabulary[:100])
        """The hundred commonest words."""

    def read(self, source: Any, **options: Any) -> Corpus:
        """With dates only if the lesson is about time."""
        return super().read(source, dated=self._dated, **options)

    def describe(self, *more: str) -> None:
        """Say what the corpus is, with its credit."""
        corpus = self.corpus
        say(
            f"The corpus is {corpus.name}: {len(corpus.tokens):,} tokens in {len(corpus.years):,} documents,",
            f"with a vocabulary of {len(corpus.vocabulary):,} words",
            f"(those with {corpus.min_count} or more uses)." if corpus.min_count > 1 else "(all of them).",
            self.credit,
            f"We follow {listing(self.words)}.",
            *more,
        )


def toy_corpus(text: str) -> Corpus:
    """A few sentences as a corpus, with every word kept."""
    return read_corpus([(0, text)], min_count=1, dated=False)


def _far_apart(corpus: Corpus) -> tuple[Period, Period]:
    """The periods furthest apart that share enough frequent words. A lone period is paired with itself."""
    frequent, several = (corpus.counts.to_numpy() >= MIN_USES).astype(float), len(corpus.periods) > 1
    shared = np.triu(frequent.T @ frequent, int(several))
    if shared.max() < _MIN_WORDS:
        raise LscError(
            f"{corpus.name} is too small for the course: {shared.max():.0f} words have {MIN_USES} or more "
            f"uses{' in both of two periods, at best' * several}, and {_MIN_WORDS} are needed. "
            f"Add text{' or choose wider periods' * several}."
        )
    first, last = max(np.argwhere(shared >= _MIN_WORDS), key=lambda pair: pair[1] - pair[0])
    return corpus.periods[first], corpus.periods[last]
