"""Who speaks in a corpus that is divided into groups. The test takes only whole voices to be independent."""

import numpy as np
import pandas as pd

from lsc_core.change.measuring.timeline import Timeline, cut_texts
from lsc_core.corpus import calendar
from lsc_core.corpus.corpus import Corpus
from lsc_core.corpus.readers.columns import words_of

DOCUMENT = "document"
"""As a unit: every document is a voice of its own."""
FEWEST = 2
"""Voices in a group. One voice's habits cannot be told from its group's."""

VOICES_PER_WAVE = 5
"""A word's drift over time is followed more closely the more voices use it."""

_PEOPLE = {"author", "speaker", "creator", "writer", "user", "username"}
_NESTED = 0.9  # the share of documents that are in their voice's main group
_FEWEST_DOCUMENTS = 3
_MOST_VOICES, _MOST_BLOCKS, _MOST_ERAS = 32, 256, 8  # the voices are those of one group
_WAVES, _LEAST_OVERLAP = 8, 0.05
_DEALS = 3


def choose_unit(corpus: Corpus, by: str, unit: str | None) -> str | None:
    """The column whose values are the voices, or None for documents.

    Unasked, it is one that is named like an author, or else the coarsest whose values stay within groups.
    """
    if unit is not None:
        return None if unit == DOCUMENT and unit not in corpus.columns else corpus.column(unit)
    groups, found = pd.Series(corpus.columns[by]), []
    for name, labels in corpus.columns.items():
        named = not _PEOPLE.isdisjoint(words_of(name))
        known = (groups != "") & ((values := pd.Series(labels)) != "")
        number = values[known].nunique()
        if not FEWEST * groups[known].nunique() < number < known.sum() * (1 if named else 0.5):
            continue
        cells = known[known].groupby([values, groups]).size()
        if named or cells.groupby(level=0).max().sum() >= _NESTED * (groups != "").sum():
            found.append((not named, -number if named else number, name))
    return min(found)[-1] if found else None


def voices_of(corpus: Corpus, unit: str | None) -> np.ndarray:
    """A number for each document's voice. Nothing says that two blanks are one voice."""
    own = np.arange(len(corpus.dates))
    if unit is None:
        return own
    labels = np.array(corpus.columns[unit], object)
    return pd.factorize(np.where(labels == "", -1 - own, pd.factorize(labels)[0]))[0]


class Blocks(Timeline):
    """A block is what one voice says in one group and era. Each group's blocks are in a row, by date.

    Where voices are very many, several of near dates count as one. That loses little, and holds together the
    texts of an author whom no column names.
    """

    def __init__(self, corpus: Corpus, unit: str | None, dated: bool) -> None:
        few = not unit and np.diff(corpus.period_documents).min() < _FEWEST_DOCUMENTS
        self.text = "passage" if few else corpus.unit
        self.unit = unit or self.text
        self.bounds, self.documents = cut_texts(corpus, few)
        groups, dates = corpus.document_periods[self.documents], corpus.dates[self.documents]
        ranks = pd.Series(calendar.times(dates) if corpus.dated else dates).rank().to_numpy() - 0.5
        voices = np.arange(len(groups)) if few else voices_of(corpus, unit)[self.documents]
        texts = pd.DataFrame({"group": groups, "voice": voices, "time": ranks / len(ranks)})
        dated = dated and len(np.unique(dates)) > 1
        self.apart = dated and _overlap(texts) < _LEAST_OVERLAP
        """Whether the groups are from different times, so that no test can tell them from their dates."""
        self.dated = dated and not self.apart
        """Whether the test allows for dates."""
        self.heard = texts.groupby("group")["voice"].nunique().to_numpy()
        """The number of voices in each group."""
        texts["voice"] = _bundled(
            texts, int(np.clip(_MOST_BLOCKS // 2 // len(corpus.periods), 4, _MOST_VOICES))
        )
        for eras in range(_MOST_ERAS if self.dated else 1, 0, -1):
            cells = texts.groupby(["group", "voice", (texts["time"] * eras).astype(int)]).ngroup()
            if cells.max() < _MOST_BLOCKS:
                break
        blocks = texts.groupby(cells).mean().sort_values(["group", "time"], kind="stable")
        self.blocks, self.text_slots = np.argsort(blocks.index.to_numpy())[cells], groups
        self.periods, self.voices = (blocks[name].round().to_numpy(np.int64) for name in ("group", "voice"))
        self.times = (blocks["time"].rank().to_numpy() - 0.5) / len(blocks)
        """Each block's place in time, from 0 to 1."""
        self.slots = np.arange(len(blocks))  # so that each block's own style is taken off, whatever its group
        waves = np.cos(np.pi * np.outer(self.times, 1 + np.arange(_WAVES)))
        member, followed = np.eye(len(self.heard))[self.periods], (self.voices.max() + 1) // VOICES_PER_WAVE
        pairs = [(member, waves[:, :followed]), (waves[:, :1], member)]
        self.dated_share = max(_explained(*pair) for pair in pairs) if self.dated else 0.0
        """How well dates and groups foretell each other, from 0 to 1."""
        # Each wave costs power, so dates are followed only as closely as the groups go with them.
        self.waves = waves[:, : self.dated + int(2 * _WAVES * self.dated_share)]
        """Slower and faster ways for a word's use to move with the date."""
        self.first = self.last = [corpus.periods[group] for group in self.periods]

    @property
    def plural(self) -> str:
        """What is shuffled, in a few words."""
        return f"{self.text}s" if self.unit == self.text else f"values of “{self.unit}”"

    def dealt(self, rng: np.random.Generator) -> np.ndarray:
        """Each block's group after a shuffle of whole voices. One in several groups has those swapped.

        Of a few shuffles it is the least like the real groups, or real differences would pass for chance.
        """
        cells, at = np.unique(np.column_stack([self.voices, self.periods]), axis=0, return_inverse=True)
        voices, groups = cells.T
        pools = np.where(np.bincount(voices)[voices] > 1, voices, -1)
        deals = np.empty((_DEALS, len(cells)), np.int64)
        for deal in deals:
            deal[np.argsort(pools, kind="stable")] = groups[np.lexsort([rng.random(len(cells)), pools])]
        size = groups.max() + 1
        return min(deals, key=lambda deal: (np.bincount(deal * size + groups) ** 2).sum())[at.ravel()]


def _explained(values: np.ndarray, by: np.ndarray) -> float:
    """The adjusted R² of a regression."""
    design = np.column_stack([np.ones(len(by)), by])
    fit, _, rank, _ = np.linalg.lstsq(design, values)
    left = ((values - design @ fit) ** 2).sum() / max(len(by) - rank, 1)
    return float(max(1 - left / values.var(axis=0, ddof=1).sum(), 0))


def _overlap(texts: pd.DataFrame) -> float:
    """The share of the texts that are from a time when another group was speaking."""
    spans = texts.groupby("group")["time"].quantile(np.array([0.05, 0.95])).to_numpy().reshape(-1, 2)
    beside = np.zeros(len(texts), bool)
    for group, (first, last) in enumerate(spans):
        beside |= texts["time"].between(first, last) & (texts["group"] != group)
    return float(beside.mean())


def _bundled(texts: pd.DataFrame, most: int) -> np.ndarray:
    """New numbers for the voices: at most `most` for each group, and as many for those in several groups."""
    voices = texts.groupby("voice").agg(low=("group", "min"), high=("group", "max"), time=("time", "mean"))
    home = voices["low"].where(voices["low"] == voices["high"], -1)
    times = voices["time"].groupby(home)
    bundles = (times.rank(method="first") - 1) * most // times.transform("size")
    return voices.groupby([home, bundles]).ngroup().loc[texts["voice"]].to_numpy()
