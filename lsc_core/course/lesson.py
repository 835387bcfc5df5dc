"""A lesson's corpus and words, from its parameters cell."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.read import read_corpus
from lsc_core.notebook.display import listing, say
from lsc_core.notebook.parameters import check_injected
from lsc_core.notebook.run import Run

TOY_TREEBANK = SHIPPED / "data" / "toy.conllu"

_WORDS = ["energy", "trade", "army"]
_MIN_WORDS = 200
Loaded = TypeVar("Loaded")


class Lesson(Run):
    """Reads the corpus that a notebook's `globals()` name. Dates matter only if they include `periods`."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        if "corpus" not in namespace:
            raise LscError("Run the cell above first: it chooses the corpus.")
        check_injected(namespace)
        self._dated = "periods" in namespace
        super().__init__(**{name: namespace[name] for name in self.DEFAULTS if name in namespace})
        corpus = self.corpus
        least = corpus.counts.min(axis=1)
        if (frequent := (least >= 10).sum()) < _MIN_WORDS:
            raise LscError(
                f"{corpus.name} is too small for the course: {frequent} words have 10 or more uses"
                f"{' in every period' * (len(corpus.periods) > 1)}, and {_MIN_WORDS} are needed. Add text."
            )
        self.words = list(map(corpus.spelling, self.words))
        """The few words to follow: those asked for, or else frequent ones that are not stop words."""
        if not self.words:
            # Among frequent words, long ones are seldom function words.
            longest = sorted(least.nlargest(_MIN_WORDS).index[100:], key=len, reverse=True)
            self.words = word_list([word for word in _WORDS if least.get(word, 0) >= 10] + longest)[:3]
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
        )


def toy_corpus(text: str) -> Corpus:
    """A few sentences as a corpus, with every word kept."""
    return read_corpus([(0, text)], min_count=1, dated=False)


def optional(load: Callable[[], Loaded]) -> Loaded | None:
    """What `load` returns. If its data cannot be had, say how to get it and return None."""
    try:
        return load()
    except LscError as error:
        say(str(error), "In a notebook, a cell with “%env LSC_DATA=the/folder” sets it.")
        say("The cells that need it are skipped, and the rest of the lesson runs.")
        return None
