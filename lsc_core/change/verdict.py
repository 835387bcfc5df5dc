"""Did a word move more than this corpus's words ordinarily do? From measures to scores and p-values."""

import numpy as np
import pandas as pd
from scipy import stats

from lsc_core.change.measuring.statistic import frames

FALSE_DISCOVERIES = 0.05
MIN_SCORE = 0.01
"""Less is only the echo of a change in one of the word's contexts."""

SHARES = (0.8, 0.2)
"""Of the false alarms, for each of the searches."""

_TELLING = 0.01  # the chance below which the wider search may give the word its score and dates
_TAIL = 0.05  # the share of the shuffles to which the tail is fitted


class Standard:
    """What is chance and what is ordinary in one corpus. Any word can then be judged against it."""

    def __init__(
        self, measures: np.ndarray, shuffled: np.ndarray, shares: tuple[float, float] = SHARES
    ) -> None:
        """Takes the whole vocabulary's measures, and some of the same with their blocks shuffled."""
        self._shares = shares
        searches, nulls = frames(measures), frames(shuffled)
        self._luck = [
            (null["distance"] / null["size"]).sum() / max(_luck(null).sum(), 1e-9) for null in nulls
        ]
        self._drifts = list(map(_drift, searches, self._scores(searches), strict=True))
        self.drift = self._drifts[0]
        """The ordinary drift: the median word's score."""
        self._nulls = [np.sort(_surprise(null.dropna(subset="distance"), 0)) for null in nulls]
        rows = self._tested(measures).dropna(subset="score")
        # How much true scores vary is best seen in the words whose scores are surest.
        sure = rows[rows["error"] <= rows["error"].median()]
        self._spread = max(((sure["score"] - self.drift) ** 2 - sure["error"] ** 2).mean(), 0.05**2)
        self._p_values = np.sort(rows["p_value"])
        self._q_values = stats.false_discovery_control(self._p_values)
        # Only words near the ordinary drift can raise a false alarm. Their p-values are spread evenly, so
        # those from 1/4 to 1/2 tell how many they are (Storey 2002; Tian and Ramdas 2019).
        middling = rows["p_value"].between(0.25, 0.5).sum()
        self._borderline = np.clip(4 * (middling + 1) / len(rows), 0.25, 1)

    def judge(self, measures: np.ndarray) -> pd.DataFrame:
        """Each word's measures from its better search, with its score, p-value, q-value and verdict."""
        rows = self._tested(measures)
        score, error, p = rows["score"], rows["error"], rows["p_value"]
        # The vocabulary's q at this p, so that a word from outside the vocabulary moves no other.
        rank = np.searchsorted(self._p_values, p, "right")
        q = np.minimum(p * len(self._p_values) / np.maximum(rank, 1), np.append(self._q_values, 1)[rank])
        q = np.maximum(q * self._borderline, p)
        return rows.assign(
            q_value=q,
            changed=(q <= FALSE_DISCOVERIES) & (score > MIN_SCORE),
            score_low=score - 1.96 * error,
            score_high=score + 1.96 * error,
            shrunk_score=self.drift + (score - self.drift) * self._spread / (self._spread + error**2),
        )

    def _tested(self, measures: np.ndarray) -> pd.DataFrame:
        searches = frames(measures)
        parts = zip(searches, self._drifts, self._nulls, self._shares, strict=True)
        chances = [_calibrated(_surprise(s, drift), null) / share for s, drift, null, share in parts]
        near, far = (s.assign(score=score) for s, score in zip(searches, self._scores(searches), strict=True))
        wider = np.isnan(chances[0]) | (chances[1] < np.minimum(chances[0], _TELLING))
        near[wider] = far[wider]
        return near.assign(p_value=np.minimum(np.fmin(*chances), 1))

    def _scores(self, searches: list[pd.DataFrame]) -> list[pd.Series]:
        """The distance as a share of the most that it could be, less what picking the best date adds."""
        return [s["distance"] / s["size"] - k * _luck(s) for s, k in zip(searches, self._luck, strict=True)]


def _drift(search: pd.DataFrame, scores: pd.Series) -> float:
    """The median score, or if it is higher, that of the least noisy words, whose drift noise cannot hide."""
    noise = search["noise"] / search["size"]
    return float(max(0, scores.median(), scores[noise <= noise.quantile(0.1)].median()))


def _surprise(search: pd.DataFrame, drift: float) -> np.ndarray:
    return -np.log(np.maximum(chance(search, drift), 1e-300))


def _calibrated(surprise: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of the sorted `null` that is as surprising. Its tail is a fitted exponential."""
    if not len(null):
        return np.exp(-surprise)
    tail = null[int((1 - _TAIL) * len(null)) :]
    counted = 1 - np.searchsorted(null, surprise) / len(null)
    beyond = np.exp(-np.maximum(surprise - tail[0], 0) / max(np.mean(tail - tail[0]), 1))
    return np.where(surprise <= tail[0], counted, len(tail) / len(null) * beyond)


def chance(search: pd.DataFrame, drift: float) -> np.ndarray:
    """Roughly how many of its looks would find so large a distance, if the word's true score were `drift`.

    Noise adds a sum of squares to the distance. That is taken for a χ² with the same mean, variance and
    skew (Pearson 1959), which is noncentral where there is drift.
    """
    distance, ordinary = (part / search["noise"] for part in (search["distance"], drift * search["size"]))
    variance, third = 1 + 2 * ordinary, 1 + 3 * ordinary
    shape = variance**3 / third**2 / (search["skew"] + 2 / search["blocks"])  # few blocks, a longer tail
    excess = (distance - ordinary) * np.sqrt(shape * search["directions"] / variance)
    return search["looks"].to_numpy() * stats.chi2.sf(shape + excess, shape)


def _luck(search: pd.DataFrame) -> pd.Series:
    """In proportion to what picking the best date adds to a score."""
    spread = search["noise"] / search["size"] / np.sqrt(search["directions"])
    return spread * np.sqrt(np.log(search["looks"]))
