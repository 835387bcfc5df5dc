"""The test of every word for a difference between groups. docs/study.md explains it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core._support.sources import code
from lsc_core.change.detector import ChangeTest
from lsc_core.change.doubts import Doubts
from lsc_core.change.flags import Flags
from lsc_core.change.measuring.arrivals import ARRIVAL
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.verdict import SHARES, Standard
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.terms import Found
from lsc_core.fit import MIN_USES
from lsc_core.questions import statistic
from lsc_core.questions.listing import Words
from lsc_core.questions.voices import FEWEST, Blocks, voices_of

MAX_GROUPS = 60
COLUMNS = [
    *("score", "p_value", "q_value", "differs", "flag"),
    *("group", "occurrences", "documents", "score_low", "score_high", "shrunk_score"),
]


def divided(corpus: Corpus, by: str, groups: Words | None, unit: str | None) -> tuple[Corpus, list[str]]:
    """The corpus by its groups, and those left out unasked for having only one value of `unit`."""
    parts, lone = corpus.by(by, groups), []
    if unit == by:
        raise LscError(f"{by!r} cannot be both the groups and the unit. Give another --unit, or none.")
    if unit:
        heard = pd.Series(voices_of(parts, unit)).groupby(parts.document_periods).nunique()
        lone = [str(parts.periods[i]) for i in heard.index[heard < FEWEST]]
    if lone and (groups is not None or len(parts.periods) - len(lone) < 2):
        raise LscError(
            f"{lone[0]!r} has only one value of {unit!r}, whose own habits cannot be told from the group's. "
            "To compare them even so, give --unit document."
        )
    if lone:
        parts = corpus.by(by, [name for name in parts.periods if name not in lone])
    if not 2 <= len(parts.periods) <= MAX_GROUPS:
        raise LscError(
            f"A comparison takes from 2 to {MAX_GROUPS} groups, and this one by {by!r} has "
            f"{len(parts.periods):,}. Choose them with --groups, or choose another --by."
        )
    return parts, lone


class GroupTest(ChangeTest):
    """Takes a corpus from `Corpus.by`. Where `details` says changed, read differs."""

    timeline: Blocks

    def __init__(
        self,
        corpus: Corpus,
        seed: int = 0,
        threads: int | None = None,
        stratify: str | None = None,
        unit: str | None = None,
        dated: bool = True,
    ) -> None:
        self._dated = dated
        super().__init__(corpus, seed, threads, stratify, unit)
        if self.stratify == corpus.grouped_by:
            raise LscError(f"To allow for {self.stratify!r} would hide all that its groups differ in.")
        if (voices := self.timeline.voices.max() + 1) < statistic.MIN_VOICES:
            raise LscError(
                f"The test needs {statistic.MIN_VOICES} or more {self.timeline.plural} to shuffle, and has "
                f"{voices}." + " To compare them even so, give --unit document." * bool(unit)
            )

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Every word's row, by word."""
        return self.table().set_index("word").assign(changed=lambda table: table["differs"])

    @cached_property
    def standard(self) -> Standard:
        """What is chance and what is ordinary between these groups."""
        measures, shuffled = self._measured["measures"], self._measured["shuffled"]
        # The two searches raise many of the same false alarms; with two groups, all. Shuffles say how many.
        chances = Standard(shuffled, shuffled).judge(shuffled)["p_value"].dropna()
        spent = float(np.clip((chances <= 0.05).mean() / 0.05, 0.5, 1))
        return Standard(measures, shuffled, (SHARES[0] / spent, SHARES[1] / spent))

    def table(self, words: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The COLUMNS, with words that differ first and likely artefacts last among them."""
        rows, names = self.details(words), self.corpus.periods
        # Of two groups, neither stands out.
        group = rows["period"].map(dict(enumerate(names))).fillna("") if len(names) > 2 else ""
        rows = rows.assign(differs=rows["changed"], scored=rows["score"].notna(), group=group)
        if self.timeline.apart:
            rows["flag"] = rows["flag"].mask(
                rows["differs"], ("dates; " + rows["flag"]).str.removesuffix("; ")
            )
        order = ["scored", "differs", "clean", "shrunk_score", "documents"]
        return rows.sort_values(order, ascending=False, kind="stable")[COLUMNS].reset_index()

    def sides(self, term: Found, group: str = "") -> dict[str, np.ndarray]:
        """The term's places in each group that has it, or in this `group` and in all the others."""
        corpus = self.corpus
        parts = np.split(
            term.places, np.searchsorted(term.places, corpus.sentences[corpus.period_sentences[1:-1]])
        )
        sides = dict(zip(map(str, corpus.periods), parts, strict=True))
        if group:
            sides = {group: sides.pop(group)} | {"The other groups": np.concatenate(list(sides.values()))}
        return {name: places for name, places in sides.items() if len(places)}

    def _timeline(self) -> Blocks:
        return Blocks(self.corpus, self.unit, self._dated)

    def _arrivals(self, spread: np.ndarray) -> np.ndarray:
        return np.zeros((len(spread), len(ARRIVAL)), int)

    def _measures(self, pools: Pools, rng: np.random.Generator | None = None) -> np.ndarray:
        line = self.timeline
        return statistic.measure(pools, line, line.dealt(rng) if rng else line.periods)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        return *super()._key, self.timeline.dated, code(__file__)

    @cached_property
    def _flaggers(self) -> tuple[Flags, Doubts]:
        # That a group's own voice makes the difference is no doubt, but the finding.
        others = {
            name: values for name, values in self.corpus.columns.items() if name != self.corpus.grouped_by
        }
        return Flags(self.index), Doubts(replace(self.corpus, columns=others), self.means)

    def _needs(self, blocks: str) -> str:
        alike = ", at like dates" * self.timeline.dated
        return f"{MIN_USES} uses in each of two groups{alike}, by {statistic.MIN_VOICES} {blocks} in all"

    def _too_small(self, scored: int) -> str:
        return (
            f"The groups are too small: {scored} words have enough uses in two of them to be scored. "
            + self.corpus.sizes().replace("by period", "by group")
        )
