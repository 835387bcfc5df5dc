"""What an era's style, or its news, does to a whole field of words. It is no change of any one of them."""

from collections.abc import Iterable

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core.change.totals import WEIGHT, Totals

_PENALTY = 3
_HALF_WEIGHT = 10  # a mean from few uses counts for less, and no word for much more than another


class SharedShift:
    """For each period, a ridge regression of a word's departure from its overall mean on that mean."""

    def __init__(self, words: Iterable[Totals]) -> None:
        """Takes many words' totals by period."""
        vectors, counters = map(np.array, zip(*words, strict=True))
        means = (vectors / np.maximum(counters[..., [WEIGHT]], 1e-9)).astype(float)
        weights = counters[..., WEIGHT].astype(float)
        overall = np.einsum("wp,wpd->wd", weights, means) / np.maximum(weights.sum(axis=1), 1e-9)[:, None]
        features, shifts = _features(overall), []
        with threadpool_limits(1, "blas"):
            for period, weight in enumerate(weights.T):
                weighted = features.T * (weight / (weight + _HALF_WEIGHT))
                square = weighted @ features + _PENALTY * np.eye(len(weighted))
                shifts.append(np.linalg.solve(square, weighted @ (means[:, period] - overall)))
        self._shifts = np.array(shifts, np.float32)

    def of(self, vectors: np.ndarray) -> np.ndarray:
        """The shift in each period of words like the one that has these uses."""
        return np.einsum("i,pij->pj", _features(vectors.mean(axis=0)), self._shifts)


def _features(means: np.ndarray) -> np.ndarray:
    return np.concatenate([means, np.ones_like(means[..., :1])], axis=-1)
