"""Weights and distances for dense and sparse matrices, one row to a word."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array


def ppmi(counts: Matrix, smoothing: float = 0.75, shift: float = 5) -> sparse.csr_array:
    """max(0, ln(P(c | w) / P(c)) - ln(shift)), where P(c) comes from counts raised to `smoothing`."""
    counts = sparse.csr_array(counts)
    contexts = counts.sum(axis=0) ** float(smoothing)
    expected = np.repeat(counts.sum(axis=1) * (shift / contexts.sum()), np.diff(counts.indptr))
    expected *= contexts[counts.indices]
    ratio = np.divide(counts.data, expected, out=expected, where=counts.data > 0)
    ratio[counts.data == 0] = 0
    kept = np.flatnonzero(ratio > 1)
    bounds = np.searchsorted(kept, counts.indptr).astype(counts.indptr.dtype)
    return sparse.csr_array(
        (np.log(ratio[kept]).astype(np.float32), counts.indices[kept], bounds), counts.shape
    )


def row_dots(a: Matrix, b: Matrix) -> np.ndarray:
    """The dot product of each row of `a` with the same row of `b`."""
    return (a * b).sum(axis=1, dtype=np.float64)


def cosine_distance(a: Matrix, b: Matrix) -> np.ndarray:
    """One minus the cosine of each row of `a` with the same row of `b`; NaN where a row is zero."""
    with np.errstate(invalid="ignore"):
        return np.clip(1 - row_dots(a, b) / np.sqrt(row_dots(a, a) * row_dots(b, b)), 0, 2)
