"""Do a word's uses before some boundary differ from those after it? The test for one word.

Everything works on *totals*: for a set of units (documents or years), the weighted sum of their mean use
vectors, followed by five more sums. Totals add, so one function serves the real dates, the shuffled dates
and the jackknife.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import comb

from lsc_core.compiled import compiled
from lsc_core.fit import MIN_USES

MIN_UNITS = 3
SHUFFLES = 199

# After the vector: the weight, its square, the vector's squared length, and the numbers of uses and units.
_WEIGHT, _SQUARED_WEIGHT, _SQUARED_LENGTH, _USES, _UNITS = range(-5, 0)
_TAIL = 40  # shuffles to which the tail is fitted
_FOLDS = 50
_RIDGE = 0.02  # steadies the score of a word whose contexts are close to the average
_FADE = 0.2  # slow drift builds up over distant periods, and would blur the date of a change


class Sample(NamedTuple):
    """The totals of each unit in which a word is used, in date order, with its labels."""

    rows: np.ndarray
    periods: np.ndarray
    years: np.ndarray
    strata: np.ndarray

    def pooled(self, groups: np.ndarray) -> "Sample":
        """A unit for each run of equal `groups`.

        Its weight is the square root of its parts' total, so that a long document cannot drown the others.
        """
        first = np.flatnonzero(np.diff(groups, prepend=groups[:1] - 1))
        return Sample(_pool(self.rows, first), self.periods[first], self.years[first], self.strata[first])

    def sums(self, periods: int) -> np.ndarray:
        """Each period's totals."""
        return _sum_into(self.rows, self.periods, periods)

    def means(self, periods: int) -> tuple[np.ndarray, np.ndarray]:
        """Each period's mean vector, and the weight behind it."""
        sums = self.sums(periods)
        return sums[:, :_WEIGHT] / np.maximum(sums[:, [_WEIGHT]], 1e-9), sums[:, _WEIGHT]


class Result(NamedTuple):
    """`period` is the place of the first period after the change. `error` is the score's standard error."""

    period: int
    score: float
    error: float
    p_value: float


def of_uses(vectors: np.ndarray, periods: np.ndarray, years: np.ndarray, strata: np.ndarray) -> Sample:
    """A sample in which each use, given by its vector, is a unit. Pool it before testing."""
    return Sample(np.hstack([vectors, np.ones((len(vectors), -_WEIGHT), np.float32)]), periods, years, strata)


def enough(totals: np.ndarray) -> np.ndarray:
    """Whether these totals can make one side of a comparison."""
    return (totals[..., _USES] >= MIN_USES) & (totals[..., _UNITS] >= MIN_UNITS)


def totals(sample: Sample, periods: int, shuffles: int, rng: np.random.Generator) -> np.ndarray:
    """Each period's totals: with the real dates first, and then with dates shuffled within each stratum."""
    order = np.argsort(sample.strata, kind="stable")
    starts = np.searchsorted(sample.strata[order], sample.strata[order])
    return _shuffled_totals(sample.rows[order], sample.periods[order], starts, periods, shuffles, rng)


def compare(documents: Sample, units: Sample, periods: int, rng: np.random.Generator) -> Result | None:
    """Test every boundary between periods. None if no boundary has enough uses on both sides.

    The p-value comes from shuffling `documents`. The score and its error come from `units`, which are the
    same documents or else their years, so that one year's news does not count as a lasting change.
    """
    # Each fold of the units is left out in turn.
    folds = min(len(units.rows), _FOLDS)
    if folds < 2 * MIN_UNITS:
        return None
    parts = _sum_into(
        units.rows, np.arange(len(units.rows)) % folds * periods + units.periods, folds * periods
    )
    parts = parts.reshape(folds, periods, -1)
    whole = parts.sum(axis=0, keepdims=True)
    (cut,), (score,), (strength,) = _best(whole, _FADE)
    if not np.isfinite(strength):
        return None
    error = np.sqrt((folds - 1) * np.var(contrast(whole - parts, _FADE)[0][:, cut]))

    cuts, scores, strengths = _best(totals(documents, periods, SHUFFLES, rng), 1.0)
    null = 1 + np.flatnonzero(np.isfinite(strengths[1:]))
    # No test can be surer than one in the number of ways to divide the documents.
    floor = 1 / comb(len(documents.rows), np.sum(documents.periods <= cuts[0]))
    p_value = max(tail_chance(strengths[0], strengths[null]), floor)
    # What the shuffles score is due to picking the best boundary, or to the strata.
    return Result(int(cut) + 1, score - scores[null].sum() / max(len(null), 1), error, float(p_value))


def _best(totals: np.ndarray, fade: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each set of periods' totals: its strongest boundary, with that one's score and strength."""
    scores, strengths = contrast(totals, fade)
    counts = totals[..., _USES:].cumsum(axis=1)
    strengths[~(enough(counts[:, :-1]) & enough(counts[:, -1:] - counts[:, :-1]))] = -np.inf
    best = np.arange(len(totals)), strengths.argmax(axis=1)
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
def contrast(totals: np.ndarray, fade: float) -> tuple[np.ndarray, np.ndarray]:
    """For each set of periods' totals and each boundary: the score, and its strength against chance.

    With a and b the mean use before and after, the score is |a - b|² / (|a|² + |b|² + ridge). Each squared
    length is estimated from pairs of uses in different units only, which removes sampling noise, and
    with it the bias that makes rare words seem to change most. Periods count for less with their distance
    from the boundary, down to `fade` at the length of the whole corpus.
    """
    sets, periods, width = totals.shape
    scores, strengths = np.empty((sets, periods - 1)), np.empty((sets, periods - 1))
    factors = np.full(width, fade ** (1 / periods))
    factors[_SQUARED_WEIGHT:_USES] **= 2
    factors[_USES:] = 1
    a, later = np.empty(width), np.zeros((periods + 1, width))
    for i in range(sets):
        for period in range(periods - 1, 0, -1):
            for j in range(width):
                later[period, j] = factors[j] * later[period + 1, j] + totals[i, period, j]
        a[:] = 0
        for cut in range(periods - 1):
            b = later[cut + 1]
            for j in range(width):
                a[j] = factors[j] * a[j] + totals[i, cut, j]
            aa = bb = ab = 0.0
            for j in range(width + _WEIGHT):
                aa, bb, ab = aa + a[j] * a[j], bb + b[j] * b[j], ab + a[j] * b[j]
            aa = (aa - a[_SQUARED_LENGTH]) / (a[_WEIGHT] ** 2 - a[_SQUARED_WEIGHT])
            bb = (bb - b[_SQUARED_LENGTH]) / (b[_WEIGHT] ** 2 - b[_SQUARED_WEIGHT])
            distance = aa + bb - 2 * ab / (a[_WEIGHT] * b[_WEIGHT])
            noise = a[_SQUARED_LENGTH] / a[_WEIGHT] ** 2 + b[_SQUARED_LENGTH] / b[_WEIGHT] ** 2
            known = min(a[_UNITS], b[_UNITS]) >= 2
            scores[i, cut] = distance / (max(aa + bb, 0) + _RIDGE) if known else np.nan
            strengths[i, cut] = distance / noise if known else -np.inf
    return scores, strengths


@compiled(error_model="numpy", fastmath={"reassoc", "contract"})
def _pool(rows: np.ndarray, first: np.ndarray) -> np.ndarray:
    is_first = np.zeros(len(rows), np.int64)
    is_first[first] = 1
    pooled = _sum_into(rows, np.cumsum(is_first) - 1, len(first))
    for total in pooled:
        weight, length = np.sqrt(total[_WEIGHT]), np.float32(0)
        for j in range(len(total) + _WEIGHT):
            total[j] /= weight
            length += total[j] * total[j]
        total[_WEIGHT], total[_SQUARED_WEIGHT] = weight, weight * weight
        total[_SQUARED_LENGTH], total[_UNITS] = length, 1
    return pooled


@compiled()
def _sum_into(rows: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    sums = np.zeros((size, rows.shape[1]), np.float32)
    for i, place in enumerate(places):
        for j in range(rows.shape[1]):
            sums[np.uint64(place), j] += rows[i, j]
    return sums


@compiled()
def _shuffled_totals(
    rows: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    periods: int,
    shuffles: int,
    rng: np.random.Generator,
) -> np.ndarray:
    out = np.empty((1 + shuffles, periods, rows.shape[1]), np.float32)
    for s in range(1 + shuffles):
        out[s] = _sum_into(rows, labels, periods)
        for i, start in enumerate(starts):  # Fisher and Yates, within each stratum
            j = start + int(rng.random() * (i - start + 1))
            labels[i], labels[j] = labels[j], labels[i]
    return out
