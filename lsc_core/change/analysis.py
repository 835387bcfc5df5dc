"""One analysis of a corpus: each view is one call."""

from functools import cached_property
from typing import Any

import pandas as pd

from lsc_core import plots
from lsc_core._support.errors import LscError
from lsc_core.change import audit, evidence, table
from lsc_core.change.detector import ChangeTest
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.read import Source
from lsc_core.notebook.run import Run
from lsc_core.notebook.settings import COMMON
from lsc_core.plots.style import Plot
from lsc_core.questions import adoption, axes, listing, sheets
from lsc_core.senses import ranking
from lsc_core.senses.reader import SenseReader
from lsc_core.senses.word import Senses
from lsc_core.uses.transformer import Transformer


class Analysis(Run):
    """Which words changed, and the evidence for any word."""

    DEFAULTS = COMMON | {"stratify": None, "unit": None, "senses": False, "encoder": None, "device": "cpu"}

    def __init__(self, corpus: Source | Corpus = "sotu", **settings: Any) -> None:
        super().__init__(corpus, **settings)
        given = self.settings
        self.test = ChangeTest(self.corpus, self.seed, given.threads, given.stratify, given.unit)
        # The record of the run holds no path or object, but what `reader` turns out to use.
        self._encoder, given.encoder = given.encoder, None
        if not isinstance(given.senses, bool):
            raise LscError(f"senses must be True or False, not {given.senses!r}.")
        if given.senses:
            _ = self.reader  # a model that cannot be had must show before the long work

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The table of `detect_changes`. With `senses`, it has `sense_score` and `kind`, and goes by them."""
        return (
            ranking.ranked(self._screened, self.read_senses, self._clean)
            if self.settings.senses
            else self._screened
        )

    @cached_property
    def reader(self) -> SenseReader:
        """Reads any word's senses. The first use of a pretrained encoder downloads it."""
        s = self.settings
        reader = SenseReader(self.corpus, self._encoder, self.seed, s.stratify, s.unit, s.device, s.threads)
        encoder = reader.encoder
        s.encoder = encoder.record if isinstance(encoder, Transformer) else {"model": type(encoder).__name__}
        return reader

    @cached_property
    def read_senses(self) -> dict[str, Senses]:
        """With `senses`, those of the leading words or of the words asked for, in the order of `changes`."""
        if not self.settings.senses:
            return {}
        self.reader.index = self.test.index  # one is enough
        read = self.reader.each(ranking.to_read(self._screened, self._clean, asked=bool(self.words)))
        return {
            word: read[word]
            for word in ranking.ranked(self._screened, read, self._clean)["word"]
            if word in read
        }

    @cached_property
    def sense_table(self) -> pd.DataFrame:
        """The rows of senses.csv: each read word's senses, with their shares in each period."""
        return ranking.sense_table(self.read_senses.values())

    def word_senses(self, word: str, **options: Any) -> Senses:
        """Any word's senses, with their lines and uses. The options are those of `SenseReader.senses`."""
        return self.reader.senses(word, **options)

    def senses(self, word: str, by: str | None = None, every: bool = False, **options: Any) -> pd.DataFrame:
        """Any word's senses, with a row for each in each period or for each label in the column `by`.

        `every` reads all its uses, and not a sample. The other options are as for `word_senses`.
        """
        senses = self.word_senses(word, by=by, **options)
        return (senses.every() if every else senses).table(by)

    @cached_property
    def new_and_lost(self) -> pd.DataFrame:
        """The words that came into use or went out of it, with their dates."""
        return table.new_and_lost(self.test.details(self.words or None), self.test.timeline)

    def row(self, word: str) -> pd.Series:
        """The row of any word or term, whether or not it is in `changes`."""
        return self.test.table([self.test.find(word).term]).set_index("word").iloc[0]

    def trajectory(self, word: str) -> Plot:
        """Each period's distance from the word's uses before its change, against the ordinary drift."""
        return plots.trajectory(evidence.trajectory(self.test, word), self.row(word), self.test.drift)

    def frequency(self, word: str) -> Plot:
        """How often the word occurs in each period."""
        return plots.frequency(evidence.trajectory(self.test, word), self.test.find(word).term)

    def neighbours(self, word: str, n: int = 8) -> pd.DataFrame:
        """The words that keep the most similar company, in each period."""
        return evidence.neighbours(self.test, word, n)

    def contexts(self, word: str, n: int = 8) -> pd.DataFrame:
        """The contexts that it gained and lost, and the percentage of its documents with each."""
        return evidence.contexts(self.test, word, n)

    def concordance(self, word: str, n: int = 4) -> pd.DataFrame:
        """Lines typical of before and after its change."""
        return evidence.concordance(self.test, word, n)

    uses, sample, adopters = listing.uses, sheets.sample, adoption.adopters
    similarity, axis = axes.similarity, axes.axis

    def mixes(self) -> dict[str, pd.DataFrame]:
        """For each column such as genre, the percentage of each period's text with each value."""
        return {name: audit.abridged(mix) for name, mix in audit.mixes(self.corpus).items()}

    @cached_property
    def power_table(self) -> pd.DataFrame:
        """The share of planted changes that are found, by the word's number of uses."""
        return audit.power(self.test)

    def power(self) -> Plot:
        """`power_table` as a curve."""
        return plots.power(self.power_table)

    @cached_property
    def _screened(self) -> pd.DataFrame:
        return self.test.table(self.words or None)

    @cached_property
    def _clean(self) -> pd.Series:
        return self.test.details(self.words or None)["clean"]
