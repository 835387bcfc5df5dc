"""Where do one word's uses differ most, and by how much?

The blocks from some date on, or between two dates, are "inside"; the others are "outside". With a and b
their mean uses, the distance is |a - b|². Each product in it is averaged over pairs of different voices
only. That removes the sampling noise which would make rare words seem to change most.
"""

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core.fit import MIN_USES

RIDGE = 0.02
"""Steadies the score of a word whose contexts are close to the average."""
_CLEARLY, _BY = 1.25, 0.2  # a spell must be this many times as strong as the best step, and this much more


@compiled()
def pair_sums(
    products: np.ndarray, w: np.ndarray, uses: np.ndarray, voices: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """Running sums, from which any span's are a few subtractions away.

    [0, i, j] has the weighted products of the blocks before i with those before j, and [1, i, j] their
    weights. [2, 0, i] has the weight of the blocks before i, and [2, 1, i] their uses.
    """
    n = len(at)
    sums = np.zeros((3, n + 1, n + 1))
    for i in range(n):
        product = weight = 0.0
        for j in range(n):
            pair = w[i] * w[j] * (voices[at[i]] != voices[at[j]])
            product, weight = product + pair * products[i, j], weight + pair
            sums[0, i + 1, j + 1] = sums[0, i, j + 1] + product
            sums[1, i + 1, j + 1] = sums[1, i, j + 1] + weight
        sums[2, 0, i + 1], sums[2, 1, i + 1] = sums[2, 0, i] + w[i], sums[2, 1, i] + uses[at[i]]
    return sums


@compiled(error_model="numpy")
def contrast(sums: np.ndarray, start: int, end: int) -> tuple[float, float, float]:
    """The distance, |a|² + |b|² + RIDGE, and the scale of the distance's noise. NaN for a lone voice."""
    n = sums.shape[1] - 1
    inside = sums[0, end, end] - 2 * sums[0, start, end] + sums[0, start, start]
    across = sums[0, n, end] - sums[0, n, start] - inside
    pairs_in = sums[1, end, end] - 2 * sums[1, start, end] + sums[1, start, start]
    pairs_across = sums[1, n, end] - sums[1, n, start] - pairs_in
    pairs_out = sums[1, n, n] - 2 * pairs_across - pairs_in
    if min(pairs_in, pairs_out) < 1e-11 * sums[1, n, n]:
        return np.nan, np.nan, np.nan
    lengths = inside / pairs_in + (sums[0, n, n] - 2 * across - inside) / pairs_out
    noise = np.sqrt(1 / pairs_in + 1 / pairs_out + 2 / pairs_across)
    return lengths - 2 * across / pairs_across, max(lengths, 0.0) + RIDGE, noise


@compiled(error_model="numpy")
def search(sums: np.ndarray, slots: np.ndarray, at: np.ndarray, shortest: float) -> tuple[int, int, float]:
    """The strongest step or spell, or 0 for none, and how many independent looks it took to find it.

    A spell is a span with uses on both sides of it, and lasts at least `shortest` slots.
    Neighbouring dates give nearly the same contrast, so each counts as a part of a look (Siegmund 1985).
    """
    n = len(at)
    weights, uses = sums[2, 0], sums[2, 1]
    step, spell, step_start, spell_start, spell_end = -np.inf, -np.inf, 0, 0, 0
    step_looks = spell_looks = 0.0
    last_start = 0
    for start in range(1, n):
        if slots[at[start]] == slots[at[start - 1]] or uses[start] < MIN_USES:
            continue
        last_end = start
        for end in range(start + 1 if shortest < np.inf else n, n + 1):
            if end < n and slots[at[end]] == slots[at[end - 1]]:
                continue
            inside = weights[end] - weights[start]
            pace = 8 * (1 / inside + 1 / (weights[n] - inside))
            moves = pace * (weights[start] - weights[last_start]), pace * (weights[end] - weights[last_end])
            last_end = end
            short = slots[at[end - 1]] - slots[at[start]] + 1 < shortest or end - start < 3
            if uses[end] - uses[start] < MIN_USES or (end < n and (short or uses[n] - uses[end] < MIN_USES)):
                continue
            distance, _, noise = contrast(sums, start, end)
            if np.isnan(distance):
                continue
            if end == n:
                step_looks += moves[0] / (1 + moves[0]) if step_start else 1.0
                if distance / noise > step:
                    step, step_start = distance / noise, start
            else:
                spell_looks += moves[0] / (1 + moves[0]) * moves[1] / (1 + moves[1]) if spell_start else 1.0
                if distance / noise > spell:
                    spell, spell_start, spell_end = distance / noise, start, end
        last_start = start
    if step_start and spell > max(_CLEARLY * step, 0.0) + _BY:
        return spell_start, spell_end, spell_looks
    return step_start, n, step_looks
