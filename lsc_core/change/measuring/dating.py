"""When one word changed. Blocks are counted among those that hold the word, which are `at`."""

import numpy as np

from lsc_core._support.compiled import compiled
from lsc_core.change.measuring.contrast import contrast

_CAUTION = 4.0  # the likelihood is this much too sure, since it takes the change for a clean step


@compiled(error_model="numpy")
def interval(
    sums: np.ndarray, slots: np.ndarray, at: np.ndarray, start: int, end: int, opening: bool, along: float
) -> tuple[int, int]:
    """The 2.5% and 97.5% points of the likelihood of `start`, if `opening`, or else of `end`."""
    n = len(at)
    fits, best = np.full(n, -np.inf), -np.inf
    for cut in range(1 if opening else start + 1, end if opening else n):
        distance, _, noise = contrast(sums, cut if opening else start, end if opening else cut)
        if slots[at[cut]] != slots[at[cut - 1]] and not np.isnan(distance):
            fits[cut] = distance / noise / (2 * _CAUTION * along)
            best = max(best, fits[cut])
    total = 0.0
    for cut in range(n):
        total += np.exp(fits[cut] - best)
        fits[cut] = total
    first = last = 0
    for cut in range(n):
        first += fits[cut] < 0.025 * total
        last += fits[cut] < 0.975 * total
    return first, last


@compiled(error_model="numpy")
def boundary(
    sums: np.ndarray, periods: np.ndarray, at: np.ndarray, first: int, last: int, start: int, end: int
) -> int:
    """The period from whose start the contrast is strongest, of those in or next to the interval."""
    best, found = -np.inf, max(periods[at[start]], 1)
    for cut in range(1, end):
        before, after = periods[at[cut - 1]], periods[at[cut]]
        if before < after and periods[at[first]] <= after and before <= periods[at[last - 1]]:
            distance, _, noise = contrast(sums, cut, end)
            if distance / noise > best:
                best, found = distance / noise, after
    return found


@compiled(error_model="numpy")
def trend(products: np.ndarray, w: np.ndarray, times: np.ndarray, at: np.ndarray, start: int) -> float:
    """How much a straight line through time explains, as a multiple of what a step at `start` does."""
    n, total, middle, late = len(at), 0.0, 0.0, 0.0
    for i in range(n):
        total, middle, late = total + w[i], middle + w[i] * times[at[i]], late + w[i] * (i >= start)
    line = step = line_size = step_size = 0.0
    for i in range(n):
        a, b = times[at[i]] - middle / total, (i >= start) - late / total
        line_size, step_size = line_size + w[i] * a * a, step_size + w[i] * b * b
        for j in range(n):
            product = w[i] * w[j] * products[i, j]
            line += a * (times[at[j]] - middle / total) * product
            step += b * ((j >= start) - late / total) * product
    return line / line_size / (step / step_size) / 1.0001  # with two dates they are the same
