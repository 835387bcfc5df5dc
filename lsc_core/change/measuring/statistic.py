"""All that is measured of a word, from its mean use in each block."""

import numpy as np
import pandas as pd

from lsc_core._support.compiled import compiled
from lsc_core.change.measuring import dating
from lsc_core.change.measuring.contrast import contrast, pair_sums, search
from lsc_core.change.measuring.noise import precisions, residuals
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.measuring.timeline import Timeline

MIN_BLOCKS = 6
SHORTEST_SPELL = 0.1
"""The least share of the slots for which a sense can come and go. Anything shorter is news."""

SEARCHES = ("periods", "anywhere")
"""The best step between two periods, and the best step or spell between any dates."""
MEASURES = (
    *("start", "end"),  # inside are the blocks from `start` up to `end`
    *("period", "start_from", "start_to", "end_from", "end_to", "gradual"),  # the last four are blocks too
    *("distance", "size", "error"),  # the score is about distance / size, with this standard error
    *("noise", "directions", "skew", "blocks", "looks"),  # what chance would give: see `verdict`
)


def measure(pools: Pools, line: Timeline, order: np.ndarray | None = None) -> np.ndarray:
    """For each word and each of the SEARCHES, the MEASURES; NaN if it has too few uses.

    `order` shuffles the blocks, each with its uses and its voice, among the dates. Nothing is then dated.
    """
    dated, order = order is None, np.arange(len(line)) if order is None else order
    return _measured(pools, np.array([line.slots, line.periods, line.voices[order], order]), dated)


def between(pools: Pools, line: Timeline, sides: np.ndarray) -> np.ndarray:
    """Each word's score for the blocks whose side is 1 against those whose side is 0."""
    order = np.concatenate([np.flatnonzero(sides == side) for side in (0, 1)])
    places = np.array([sides[order], sides[order], line.voices[order], order])
    near, _ = frames(_measured(pools, places, False))
    return (near["distance"] / near["size"]).to_numpy()


def frames(measures: np.ndarray) -> list[pd.DataFrame]:
    """What `measure` gave, as a table for each of the SEARCHES."""
    return [pd.DataFrame(rows, columns=list(MEASURES)) for rows in measures.swapaxes(0, 1)]


def _measured(pools: Pools, places: np.ndarray, dated: bool) -> np.ndarray:
    """`places` has rows for the slots, periods and voices, and for the blocks of `pools` that fill them."""
    rows = np.full((len(pools.means), len(SEARCHES), len(MEASURES)), np.nan)
    uses, weights = (np.ascontiguousarray(part[:, places[-1]]) for part in (pools.uses, pools.weights))
    _measure(pools.means, weights, uses, places, dated, rows)
    return rows


@compiled(error_model="numpy")
def _measure(
    means: np.ndarray,
    weights: np.ndarray,
    uses: np.ndarray,
    places: np.ndarray,
    dated: bool,
    rows: np.ndarray,
) -> None:
    slots, periods, voices, order = places[0], places[1], places[2], places[3]
    for word in range(len(means)):
        at = np.flatnonzero(uses[word])
        n = len(at)
        if n < MIN_BLOCKS:
            continue
        x = np.empty((n, means.shape[2]), np.float32)
        for i in range(n):
            for j in range(x.shape[1]):
                x[i, j] = means[word, order[at[i]], j]
        products = np.dot(x, x.T)
        w = precisions(products, weights[word], at)
        sums = pair_sums(products, w, uses[word], voices, at)
        for free in range(len(SEARCHES)):
            shortest = SHORTEST_SPELL * (slots[-1] + 1) if free else np.inf
            start, end, looks = search(sums, slots if free else periods, at, shortest)
            if not start:
                continue
            distance, size, unit_noise = contrast(sums, start, end)
            scale, square, cube, spread = residuals(x.copy(), w, start, end, distance / size)
            noise, directions = scale * unit_noise, scale**2 / square
            # `spread` holds the noise's own share twice, as its directions are themselves noisy.
            chance = 2 * noise**2 / directions
            error = np.sqrt(max(spread - chance, chance)) / size
            row, skew = rows[word, free], max(cube**2 / square**3, 1 / directions)
            row[0], row[1] = at[start], at[end] if end < n else len(slots)
            row[8], row[9], row[10], row[11] = distance, size, error, noise
            row[12], row[13], row[14], row[15] = directions, skew, n, looks
            if dated:
                _date(products, w, places, at, start, end, scale, row)


@compiled(error_model="numpy")
def _date(
    products: np.ndarray,
    w: np.ndarray,
    places: np.ndarray,
    at: np.ndarray,
    start: int,
    end: int,
    scale: float,
    row: np.ndarray,
) -> None:
    """Fill in a row's dates."""
    n, slots, periods, voices = len(at), places[0][at], places[1][at], places[2][at]
    y, restless = dating.along(products, w, voices, start, end), dating.unrest(products, w, start, end, scale)
    chances = dating.onsets(y[:end], w[:end], slots[:end], restless)
    first, last = dating.interval(chances)
    gradual = end == n and chances[-1].sum() > max(chances[0].sum(), chances[1].sum())
    row[2], row[3], row[4], row[7] = dating.period(chances, periods, last), at[first - 1], at[last], gradual
    if end < n:  # the return is an onset, if time runs backwards
        back = np.arange(n - 1, start - 1, -1)
        first, last = dating.interval(dating.onsets(y[back], w[back], slots[back], restless))
        row[5], row[6] = at[n - last - 1], at[n - first]
