"""Runs of integers in one flat array, marked off by offsets."""

import numpy as np

from lsc_core._support.compiled import compiled


def offsets(lengths: np.ndarray) -> np.ndarray:
    """Where runs of these lengths start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def cuts(sizes: np.ndarray, total: int) -> np.ndarray:
    """Where to cut a list of things with these sizes into runs of about `total`, with both of its ends."""
    bounds = offsets(sizes)
    return np.unique(np.append(np.searchsorted(bounds, np.arange(0, bounds[-1], max(total, 1))), len(sizes)))


@compiled()
def gather(values: np.ndarray, bounds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen runs `values[bounds[i]:bounds[i + 1]]` joined in order, and their new bounds."""
    joined = np.zeros(len(chosen) + 1, np.int64)
    for n, i in enumerate(chosen):
        joined[n + 1] = joined[n] + bounds[i + 1] - bounds[i]
    out = np.empty(joined[-1], values.dtype)
    for n, i in enumerate(chosen):
        for j in range(bounds[i + 1] - bounds[i]):
            out[joined[n] + j] = values[bounds[i] + j]
    return out, joined


@compiled()
def count_tokens(tokens: np.ndarray, words: int) -> np.ndarray:
    """Uses of each word. `np.bincount` would copy the tokens to 64 bits, and refuses DROPPED."""
    counts = np.zeros(words + 1, np.int64)
    for token in tokens:
        counts[token + 1] += 1
    return counts[1:]
