"""Do a word's uses before some boundary differ from those after it? The test for one word."""

from typing import NamedTuple

import numpy as np
from scipy.special import comb

from lsc_core._support.compiled import compiled
from lsc_core.change.totals import SQUARED_LENGTH, SQUARED_WEIGHT, UNITS, USES, WEIGHT, Sample, Totals
from lsc_core.fit import MIN_USES

MIN_UNITS = 3
SHUFFLES = 199

_TAIL = 40  # shuffles to which the tail is fitted
_FOLDS = 50
_RIDGE = 0.02  # steadies the score of a word whose contexts are close to the average
_FADE = 0.2  # slow drift builds up over distant periods, and would blur the date of a change


class Result(NamedTuple):
    """`period` is the place of the first period after the change. `error` is the score's standard error."""

    period: int
    score: float
    error: float
    p_value: float


def enough(counters: np.ndarray) -> np.ndarray:
    """Whether totals with these counters can make one side of a comparison."""
    return (counters[..., USES] >= MIN_USES) & (counters[..., UNITS] >= MIN_UNITS)


def compare(documents: Sample, units: Sample, periods: int, rng: np.random.Generator) -> Result | None:
    """Test every boundary between periods. None if no boundary has enough uses on both sides.

    The p-value comes from shuffling `documents`. The score and its error come from `units`, which are the
    same documents or else their years, so that one year's news does not count as a lasting change.
    """
    # Each fold of the units is left out in turn.
    folds = min(len(units.periods), _FOLDS)
    if folds < 2 * MIN_UNITS:
        return None
    parts = units.totals.summed(
        np.arange(len(units.periods)) % folds * periods + units.periods, folds * periods
    )
    parts = Totals(*(part.reshape(folds, periods, -1) for part in parts))
    whole = Totals(*(part.sum(axis=0, keepdims=True) for part in parts))
    (cut,), (score,), (strength,) = _best(whole, _FADE)
    if not np.isfinite(strength):
        return None
    error = np.sqrt((folds - 1) * np.var(contrast(*map(np.subtract, whole, parts), _FADE)[0][:, cut]))

    cuts, scores, strengths = _best(documents.shuffled(periods, SHUFFLES, rng), 1.0)
    null = 1 + np.flatnonzero(np.isfinite(strengths[1:]))
    # No test can be surer than one in the number of ways to divide the documents.
    floor = 1 / comb(len(documents.periods), np.sum(documents.periods <= cuts[0]))
    p_value = max(tail_chance(strengths[0], strengths[null]), floor)
    # What the shuffles score is due to picking the best boundary, or to the strata.
    return Result(int(cut) + 1, score - scores[null].sum() / max(len(null), 1), error, float(p_value))


def _best(totals: Totals, fade: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each set of periods' totals: its strongest boundary, with that one's score and strength."""
    scores, strengths = contrast(*totals, fade)
    counts = totals.counters.cumsum(axis=1)
    strengths[~(enough(counts[:, :-1]) & enough(counts[:, -1:] - counts[:, :-1]))] = -np.inf
    best = np.arange(len(scores)), strengths.argmax(axis=1)
    return best[1], scores[best], strengths[best]


def tail_chance(observed: float, null: np.ndarray) -> float:
    """The chance of so large a value. Beyond the shuffles' reach it comes from an exponential tail."""
    above = int((null >= observed).sum())
    counted = (above + 1) / (len(null) + 1)
    if above >= 5 or len(null) <= 2 * _TAIL:
        return counted
    start, *tail = np.sort(null)[-_TAIL - 1 :]
    if len(set(tail)) < _TAIL / 2:  # a few values, repeated: no curve to follow
        return counted
    # The predictive form, which allows for the slope having been estimated.
    return (_TAIL + 1) / (len(null) + 1) * (1 + (observed - start) / np.sum(tail - start)) ** -_TAIL


@compiled(error_model="numpy", fastmath={"reassoc", "contract"})
def contrast(vectors: np.ndarray, counters: np.ndarray, fade: float) -> tuple[np.ndarray, np.ndarray]:
    """For each set of periods' totals and each boundary: the score, and its strength against chance.

    With a and b the mean use before and after, the score is |a - b|² / (|a|² + |b|² + ridge). Each squared
    length is estimated from pairs of uses in different units only, which removes sampling noise, and
    with it the bias that makes rare words seem to change most. Periods count for less with their distance
    from the boundary, down to `fade` at the length of the whole corpus.
    """
    sets, periods, width = vectors.shape
    scores, strengths = np.empty((sets, periods - 1)), np.empty((sets, periods - 1))
    step = fade ** (1 / periods)
    along, factors = np.full(width, step), np.ones(counters.shape[2])
    factors[WEIGHT], factors[SQUARED_WEIGHT], factors[SQUARED_LENGTH] = step, step**2, step**2
    sums, counts = np.zeros((2, periods, width)), np.zeros((2, periods, len(factors)))
    for i in range(sets):
        _running(vectors[i], along, sums)
        _running(counters[i], factors, counts)
        for cut in range(periods - 1):
            a, b = counts[0, cut], counts[1, cut + 1]
            aa = bb = ab = 0.0
            for j in range(width):
                x, y = sums[0, cut, j], sums[1, cut + 1, j]
                aa, bb, ab = aa + x * x, bb + y * y, ab + x * y
            aa = (aa - a[SQUARED_LENGTH]) / (a[WEIGHT] ** 2 - a[SQUARED_WEIGHT])
            bb = (bb - b[SQUARED_LENGTH]) / (b[WEIGHT] ** 2 - b[SQUARED_WEIGHT])
            distance = aa + bb - 2 * ab / (a[WEIGHT] * b[WEIGHT])
            noise = a[SQUARED_LENGTH] / a[WEIGHT] ** 2 + b[SQUARED_LENGTH] / b[WEIGHT] ** 2
            known = min(a[UNITS], b[UNITS]) >= 2
            scores[i, cut] = distance / (max(aa + bb, 0) + _RIDGE) if known else np.nan
            strengths[i, cut] = distance / noise if known else -np.inf
    return scores, strengths


@compiled(fastmath={"reassoc", "contract"})
def _running(rows: np.ndarray, factors: np.ndarray, out: np.ndarray) -> None:
    """Fading sums of the rows up to each one, in out[0], and from each one on, in out[1]."""
    last = len(rows) - 1
    for i in range(len(rows)):
        for j in range(len(factors)):
            out[0, i, j] = (factors[j] * out[0, i - 1, j] if i else 0) + rows[i, j]
            out[1, last - i, j] = (factors[j] * out[1, last - i + 1, j] if i else 0) + rows[last - i, j]
