"""Words made of random vectors, on which the change test's error rates can be counted."""

import numpy as np
import pandas as pd

from lsc_core.change.measuring import statistic
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.measuring.timeline import Timeline
from lsc_core.change.verdict import Standard
from lsc_core.corpus.read import read_corpus

YEARS = np.arange(1960, 2010)
_DIM, _SIGNAL = 32, 0.2  # the squared length of a word's mean use; a use has 1


def verdicts(
    path: np.ndarray | None = None,
    share: float = 1,
    news: float = 0,
    least: int = 1,
    words: int = 2000,
    seed: int = 0,
) -> pd.DataFrame:
    """The test's rows for words with `least` uses a year or more, by Zipf's law, in periods of ten years.

    The first `share` of the words each move along a direction of their own, by `path` in each of the YEARS.
    `news` is the length of a move that lasts one year. Both are multiples of the mean use's length.
    """
    rng = np.random.default_rng(seed)
    line = Timeline(
        read_corpus([(int(year), "a year") for year in YEARS], periods=10, min_count=1, clean="none")
    )

    def directions(*shape: int) -> np.ndarray:
        vectors = rng.normal(size=(*shape, _DIM))
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    centres = directions(words, 1) + news * directions(words, len(YEARS))
    if path is not None:
        centres[: round(share * words)] += path[:, None] * directions(round(share * words), 1)
    uses = rng.poisson(least / rng.uniform(0.002, 1, (words, 1)), centres.shape[:2]) * 1.0
    noise = rng.normal(size=centres.shape) * np.sqrt((1 - _SIGNAL) / _DIM / np.maximum(uses, 1))[..., None]
    pools = Pools((np.sqrt(_SIGNAL) * centres + noise).astype(np.float32), uses, uses)
    measures = statistic.measure(pools, line)
    shuffled = [statistic.measure(pools, line, rng.permutation(len(line))) for _ in range(3)]
    return Standard(measures, np.concatenate(shuffled)).judge(measures)
