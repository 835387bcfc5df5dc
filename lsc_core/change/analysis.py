"""One analysis of a corpus: each view is one call."""

from functools import cached_property
from typing import Any

import pandas as pd

from lsc_core import plots
from lsc_core.change import audit, evidence
from lsc_core.change.detector import ChangeTest
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.read import Source
from lsc_core.models import Fit, TemporalReferencing
from lsc_core.notebook.run import Run
from lsc_core.notebook.settings import COMMON
from lsc_core.plots.style import Plot

LEADING = 20
"""Words that get their evidence in the report. Of words that were asked for, five times as many do."""


class Analysis(Run):
    """Which words changed, and the evidence for any word."""

    DEFAULTS = COMMON | {"stratify": None, "unit": None, "senses": False, "encoder": None, "device": "cpu"}

    def __init__(self, corpus: Source | Corpus = "sotu", **settings: Any) -> None:
        super().__init__(corpus, **settings)
        self.test = ChangeTest(self.corpus, self.seed, self.settings.threads, self.settings.stratify)

    def read(self, source: Source | Corpus, **options: Any) -> Corpus:
        """The words that were asked about are kept however rare."""
        return super().read(source, keep=self.words, **options)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The table of `detect_changes`."""
        return self.test.table(self.words or None)

    @cached_property
    def leading(self) -> list[str]:
        """The scored words at the head of `changes`."""
        return self.changes.dropna(subset="score")["word"].tolist()[: 5 * LEADING if self.words else LEADING]

    def row(self, word: str) -> pd.Series:
        """The word's row of `changes`, or if it was not asked about, of the table for all words."""
        word, asked = self.corpus.spelling(word), self.changes.set_index("word")
        return (asked if word in asked.index else self.test.changes).loc[word]

    def trajectory(self, word: str) -> Plot:
        """The word's distance from its earliest uses, against what shuffled dates give."""
        row = self.row(word)
        change = row["change_period"] if row["changed"] else None
        return plots.trajectory(evidence.trajectory(self.test, word), row.name, change)

    def frequency(self, word: str) -> Plot:
        """How often the word occurs in each period."""
        return plots.frequency(evidence.trajectory(self.test, word), self.corpus.spelling(word))

    def neighbours(self, word: str, n: int = 8) -> pd.DataFrame:
        """Its nearest words in each period, by SGNS-TR. Beyond `leading`, each word takes a training."""
        word = self.corpus.spelling(word)
        return evidence.neighbours(self._leading_fit if word in self.leading else self._fit([word]), word, n)

    def contexts(self, word: str, n: int = 8) -> pd.DataFrame:
        """The contexts that it gained and lost, and the percentage of its documents with each."""
        return evidence.contexts(self.test, word, n)

    def concordance(self, word: str, n: int = 4) -> pd.DataFrame:
        """Lines typical of before and after its change."""
        return evidence.concordance(self.test, word, n)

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
    def _leading_fit(self) -> Fit:
        return self._fit(self.leading)

    def _fit(self, words: list[str]) -> Fit:
        return TemporalReferencing(self.test.sgns, centre=True).fit(self.corpus, words, self.seed)
