"""Uses pooled into units (documents or years), and units summed by period.

Totals add, so one statistic serves the real dates, the shuffled dates and the jackknife.
"""

from typing import NamedTuple

import numpy as np

from lsc_core._support.compiled import compiled

COUNTERS = WEIGHT, SQUARED_WEIGHT, SQUARED_LENGTH, USES, UNITS = range(5)


class Totals(NamedTuple):
    """For each set of units: the weighted sum of their mean use vectors, and the sums of the COUNTERS."""

    vectors: np.ndarray
    counters: np.ndarray

    def summed(self, places: np.ndarray, size: int) -> "Totals":
        """Each row added to its place among `size` new ones."""
        return Totals(*(_sum_into(part, places, size) for part in self))


class Sample(NamedTuple):
    """The totals of each unit in which a word is used, in date order, with its labels."""

    totals: Totals
    periods: np.ndarray
    years: np.ndarray
    strata: np.ndarray

    def pooled(self, groups: np.ndarray) -> "Sample":
        """A unit for each run of equal `groups`.

        Its weight is the square root of its parts' total, so that a long document cannot drown the others.
        """
        first = np.diff(groups, prepend=groups[:1] - 1) != 0
        _weigh(*(totals := self.totals.summed(first.cumsum() - 1, first.sum())))
        return Sample(totals, self.periods[first], self.years[first], self.strata[first])

    def sums(self, periods: int) -> Totals:
        """Each period's totals."""
        return self.totals.summed(self.periods, periods)

    def shuffled(self, periods: int, shuffles: int, rng: np.random.Generator) -> Totals:
        """`sums` with the real dates first, and then with dates shuffled within each stratum."""
        order = np.argsort(self.strata, kind="stable")
        strata = self.strata[order]
        labels = _shuffles(self.periods[order], np.searchsorted(strata, strata), shuffles, rng)
        return Totals(*(_sums_into(part[order], labels, periods) for part in self.totals))


def of_uses(vectors: np.ndarray, periods: np.ndarray, years: np.ndarray, strata: np.ndarray) -> Sample:
    """A sample in which each use, given by its vector, is a unit. Pool it before testing."""
    return Sample(Totals(vectors, np.ones((len(vectors), len(COUNTERS)), np.float32)), periods, years, strata)


@compiled(error_model="numpy", fastmath={"contract"})
def _weigh(vectors: np.ndarray, counters: np.ndarray) -> None:
    for i in range(len(vectors)):
        vector, counts = vectors[i], counters[i]
        weight, length = np.sqrt(counts[WEIGHT]), np.float32(0)
        for j in range(len(vector)):
            vector[j] /= weight
            length += vector[j] * vector[j]
        counts[WEIGHT], counts[SQUARED_WEIGHT] = weight, weight * weight
        counts[SQUARED_LENGTH], counts[UNITS] = length, 1


@compiled()
def _sum_into(rows: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    sums = np.zeros((size, rows.shape[1]), np.float32)
    for i, place in enumerate(places):
        for j in range(rows.shape[1]):
            sums[np.uint64(place), j] += rows[i, j]
    return sums


@compiled()
def _sums_into(rows: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    sums = np.empty((len(labels), size, rows.shape[1]), np.float32)
    for s in range(len(labels)):
        sums[s] = _sum_into(rows, labels[s], size)
    return sums


@compiled()
def _shuffles(labels: np.ndarray, starts: np.ndarray, shuffles: int, rng: np.random.Generator) -> np.ndarray:
    out = np.empty((1 + shuffles, len(labels)), labels.dtype)
    for s in range(1 + shuffles):
        out[s] = labels
        for i, start in enumerate(starts):  # Fisher and Yates, within each stratum
            j = start + int(rng.random() * (i - start + 1))
            labels[i], labels[j] = labels[j], labels[i]
    return out
