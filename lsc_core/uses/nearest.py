"""The words whose company is most like a word's in each period, with no training."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core._support.compiled import compiled
from lsc_core._support.threads import thread_count
from lsc_core.corpus.corpus import Corpus
from lsc_core.fit import MIN_USES

_ROWS = 64  # at a time, so that their likenesses stay in the processor's cache


def neighbours(
    corpus: Corpus,
    words: Sequence[str],
    uses: np.ndarray,
    means: np.ndarray,
    n: int,
    periods: np.ndarray,
    threads: int | None = None,
) -> np.ndarray:
    """For each word and each of these periods, the `n` nearest words' numbers; -1 where they run out.

    `uses` has the words' mean use in every period, and `means` the vocabulary's over all of them. A word
    that a period hardly uses is no neighbour in it.
    """
    directions = means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-9)
    own = np.array([corpus.index.get(word, -1) for word in words])
    found = np.full((len(periods), len(words), n), -1)
    counts = corpus.counts.to_numpy()

    def search(period: int, best: np.ndarray) -> None:
        rows = np.flatnonzero(counts[:, period] >= MIN_USES)
        columns = directions[rows].T.copy()
        for i in range(0, len(words), _ROWS):
            part = slice(i, i + _ROWS)
            _best(uses[part, period].astype(columns.dtype) @ columns, rows, own[part], best[part])

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(thread_count(threads)) as pool:
        list(pool.map(search, periods, found))
    return found.transpose(1, 0, 2)


@compiled()
def _best(likeness: np.ndarray, rows: np.ndarray, own: np.ndarray, found: np.ndarray) -> None:
    n = found.shape[1]
    for i in range(len(likeness)):
        best = np.full(n, -np.inf, np.float32)
        least = best[-1]
        for j in range(len(rows)):
            if likeness[i, j] > least and rows[j] != own[i]:
                at = n - 1
                while at and best[at - 1] < likeness[i, j]:
                    best[at], found[i, at] = best[at - 1], found[i, at - 1]
                    at -= 1
                best[at], found[i, at] = likeness[i, j], rows[j]
                least = best[-1]
