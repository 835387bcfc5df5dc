"""The corpus cut into blocks, which the test takes to be independent of each other. Mostly they are years."""

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.corpus import calendar
from lsc_core.corpus.corpus import Corpus

_ENOUGH_SLOTS = 16  # the widest slot that gives this many is taken
_FEWEST_SLOTS = 12  # with fewer, slots are too few to measure the noise between them
_MOST_SLOTS = 256
_LARGEST = 0.2  # a slot with this share of the text is too much for one block
_HANDS = 128  # blocks, where slots are divided
_FEWEST_DOCUMENTS = 5
_PASSAGES = 500


class Timeline:
    """Texts lie in blocks, and blocks in slots of time. A change can be placed between any two slots.

    A text is a document, or a passage if documents are too few. A block is a whole slot, so that one year's
    news is no change. Where slots are too few, their texts are dealt to several blocks. With a `unit`, which
    is a key of `corpus.columns`, a block is what one voice says in one period.
    """

    def __init__(self, corpus: Corpus, unit: str | None = None) -> None:
        cuts = corpus.period_documents[1:-1]
        few = np.minimum(cuts, len(corpus.dates) - cuts).max() < _FEWEST_DOCUMENTS and not unit
        self.text = "passage" if few else corpus.unit
        self.bounds, self.documents = cut_texts(corpus, few)
        """Offsets of the texts among the tokens, and each text's document."""
        periods, dates = corpus.document_periods[self.documents], corpus.dates[self.documents]
        self.dated = corpus.dated and not corpus.grouped_by
        width, slots = _slots(dates, periods) if self.dated else ("period", periods)
        whole = self.dated and slots[-1] + 1 >= _FEWEST_SLOTS
        self.unit = unit or (width if whole else self.text)
        """What a block stands for, in a word."""
        self.text_slots = slots
        self.blocks = voices = _blocks(slots, periods, np.diff(self.bounds), whole)
        """Each text's block."""
        if unit:
            voices = _voices(
                np.array(corpus.columns[unit], object)[self.documents], unit, len(corpus.periods)
            )
            middles = pd.Series(np.arange(len(voices))).groupby([periods, voices]).transform("median")
            self.blocks = np.unique(np.column_stack([middles, voices]), axis=0, return_inverse=True)[
                1
            ].ravel()
        texts = {"slot": slots, "period": periods, "voice": voices, "date": dates}
        by_block = pd.DataFrame(texts).groupby(self.blocks)
        self.slots, self.periods, self.voices = (
            by_block[name].median().to_numpy(np.int64) for name in ("slot", "period", "voice")
        )
        self.tokens = np.bincount(self.blocks, np.diff(self.bounds))
        self.first, self.last = (self._labels(corpus, by_block["date"].agg(end)) for end in ("min", "max"))
        """Each block's first and last date, as users see them."""

    def __len__(self) -> int:
        return len(self.slots)

    def _labels(self, corpus: Corpus, dates: pd.Series) -> list[int | str]:
        if not self.dated:
            return [corpus.periods[period] for period in self.periods]
        if isinstance(corpus.periods[0], int):
            return (dates // calendar.YEAR).tolist()
        return [str(calendar.label(date)) for date in dates]


def _slots(dates: np.ndarray, periods: np.ndarray) -> tuple[str, np.ndarray]:
    """The name of the slots' width, and each text's slot. None straddles two periods."""
    days = calendar.first_days(dates)
    months = days.astype("M8[M]").astype(np.int64)
    widths = {"year": months // 12, "quarter": months // 3, "month": months}
    widths |= {"week": (days.astype(np.int64) + 3) // 7, "day": days.astype(np.int64)}
    numbers = {name: len(np.unique(slots)) for name, slots in widths.items()}
    width = next(name for name in widths if numbers[name] >= min(_ENOUGH_SLOTS, numbers["day"]))
    slots = np.unique(widths[width], return_inverse=True)[1]
    if (joined := -(-numbers[width] // _MOST_SLOTS)) > 1:
        width, slots = f"run of {width}s", slots // joined
    return width, _numbered(periods, slots)


def _blocks(slots: np.ndarray, periods: np.ndarray, tokens: np.ndarray, whole: bool) -> np.ndarray:
    """Blocks that are `whole` slots, or else equal hands dealt from a slot's texts."""
    sizes = np.bincount(slots)
    parts = np.full(len(sizes), max(_HANDS // len(sizes), 2))
    if whole:
        # A period of one slot among longer ones was set apart on purpose, and needs blocks of its own.
        slot_periods = periods[np.cumsum(sizes) - 1]
        lengths = np.bincount(slot_periods)
        ordinary = (lengths[slot_periods] > 1) | (lengths.max() < _FEWEST_SLOTS / 2)
        parts[ordinary & (np.bincount(slots, tokens) < _LARGEST * tokens.sum())] = 1
    within = np.arange(len(slots)) - np.searchsorted(slots, slots)
    return _numbered(slots, within % parts[slots])


def _voices(labels: np.ndarray, unit: str, periods: int) -> np.ndarray:
    """A number for each text's voice. Where there are very many, several share a number."""
    voices = pd.factorize(labels)[0]
    blank = labels == ""  # nothing says that these are by one voice
    voices[blank] = voices.max() + 1 + np.arange(blank.sum())
    if (number := len(np.unique(voices))) < 6:
        raise LscError(f"The test needs 6 or more different values of {unit!r} as units, and has {number}.")
    most = max(_MOST_SLOTS // periods, 16)
    return voices % most if number > 2 * most else voices


def _numbered(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    return np.unique(major * (minor.max() + 1) + minor, return_inverse=True)[1]


def cut_texts(corpus: Corpus, passages: bool | np.bool_) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of the documents, or of the passages that stand in for them; and each one's document."""
    bounds = np.unique(corpus.document_tokens)
    if passages:
        length = max(len(corpus.tokens) // _PASSAGES, 100)
        bounds = np.union1d(bounds, np.arange(0, len(corpus.tokens), length))
    return bounds, np.searchsorted(corpus.document_tokens, bounds[:-1], "right") - 1
