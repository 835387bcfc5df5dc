"""Words that are new to the corpus, or lost from it. Only counts are needed."""

import numpy as np
from scipy.special import xlogy

from lsc_core.change.measuring.statistic import SHORTEST_SPELL
from lsc_core.change.measuring.timeline import Timeline

SURPRISE = 15
"""Chance would put all of the word's texts on one side once in e to this power."""
TIMES = 50
"""It must be this many times as common on that side as on the other."""
_STRAY = 0.01  # the rate of stray uses, such as misdated ones, as a share of the full rate
_FEWEST_BLOCKS = 2
_UNLIKELY = 6  # a date whose log likelihood is this far below the best is outside the interval

ARRIVAL = ("arrival", "arrival_at", "arrival_from", "arrival_to", "missing")
"""1 for a new word, -1 for a lost one, else 0; the first block after that; the ends of its interval; and the
texts that it lacks on its empty side."""


def arrivals(spread: np.ndarray, line: Timeline) -> np.ndarray:
    """Each word's ARRIVAL, from the number of texts that hold it in each block."""
    cuts = np.flatnonzero(np.diff(line.slots)) + 1
    texts, held, tokens = (_sides(part, cuts) for part in (spread, spread > 0, line.tokens[None]))
    # Axis 1 is the side that is empty: before the cut for a new word, and after it for a lost one.
    expected = texts[:, ::-1] * tokens / tokens[:, ::-1]
    surprise = texts[:, ::-1] * np.log1p(tokens / tokens[:, ::-1])
    empty = (surprise >= SURPRISE) & (TIMES * texts <= expected) & (held[:, ::-1] >= _FEWEST_BLOCKS)
    spans = _sides(np.diff(line.slots, prepend=-1)[None] > 0, cuts)
    empty &= spans >= SHORTEST_SPELL * spans.sum(axis=1, keepdims=True)
    total = spread.sum(axis=1)[:, None, None]
    fit = texts * np.log(_STRAY) - xlogy(total, _STRAY * tokens + tokens[:, ::-1])
    side, cut = np.divmod(np.where(empty, fit, -np.inf).reshape(len(fit), -1).argmax(axis=1), len(cuts))
    words = np.arange(len(fit))
    likely = fit[words, side] >= fit[words, side, cut][:, None] - _UNLIKELY
    first, last = cuts[likely.argmax(axis=1)], cuts[::-1][likely[:, ::-1].argmax(axis=1)]
    kind, missing = (1 - 2 * side) * empty.any(axis=(1, 2)), expected[words, side, cut].astype(int)
    return np.column_stack([kind, cuts[cut], first - 1, last, missing])


def _sides(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    running = values.cumsum(axis=1)
    return np.stack([running[:, cuts - 1], running[:, -1:] - running[:, cuts - 1]], axis=1)
