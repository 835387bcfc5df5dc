"""Weights and distances for dense and sparse matrices, one row to a word.

A distance or similarity compares each row of `a` with the same row of `b`.
"""

import numpy as np
from scipy import sparse

from lsc_core._support.errors import LscError

type Matrix = np.ndarray | sparse.csr_array


def observed(counts: Matrix) -> sparse.csr_array:
    """A sparse copy in floats that stores just the cells above zero."""
    counts = sparse.csr_array(counts, dtype=np.float64, copy=True)
    if (counts.data < 0).any():
        raise LscError("This measure is for counts or weights that are never negative, such as PPMI.")
    counts.eliminate_zeros()
    return counts


def pmi(counts: Matrix, smoothing: float = 1, base: float = 2) -> sparse.csr_array:
    """log(P(c | w) / P(c)) of each pair that occurs. The others, whose PMI is -inf, are not stored."""
    scores = observed(counts)
    scores.data = np.log(_ratios(scores, smoothing, 1)) / np.log(base)
    return scores


def ppmi(counts: Matrix, smoothing: float = 0.75, shift: float = 5) -> sparse.csr_array:
    """max(0, ln(P(c | w) / P(c)) - ln(shift)), where P(c) comes from counts raised to `smoothing`."""
    counts = sparse.csr_array(counts)
    ratio = _ratios(counts, smoothing, shift)
    kept = np.flatnonzero(ratio > 1)
    bounds = np.searchsorted(kept, counts.indptr).astype(counts.indptr.dtype)
    return sparse.csr_array(
        (np.log(ratio[kept]).astype(np.float32), counts.indices[kept], bounds), counts.shape
    )


def row_dots(a: Matrix, b: Matrix) -> np.ndarray:
    """The dot product of each row of `a` with the same row of `b`."""
    return (a * b).sum(axis=1, dtype=np.float64)


def cosine(a: Matrix, b: Matrix) -> np.ndarray:
    """The dot product over the two lengths; NaN where a row is zero."""
    with np.errstate(invalid="ignore"):
        return row_dots(a, b) / np.sqrt(row_dots(a, a) * row_dots(b, b))


def cosine_distance(a: Matrix, b: Matrix) -> np.ndarray:
    """One minus the cosine of each row of `a` with the same row of `b`; NaN where a row is zero."""
    return np.clip(1 - cosine(a, b), 0, 2)


def euclidean(a: Matrix, b: Matrix) -> np.ndarray:
    """The length of the straight line from one vector to the other."""
    difference = a.astype(np.float64) - b
    return np.sqrt(row_dots(difference, difference))


def jaccard(a: Matrix, b: Matrix) -> np.ndarray:
    """Σ min / Σ max, which for binary vectors is the intersection over the union; NaN if both are zero."""
    a, b = observed(a), observed(b)
    with np.errstate(invalid="ignore"):
        return a.minimum(b).sum(axis=1) / a.maximum(b).sum(axis=1)


def dice(a: Matrix, b: Matrix) -> np.ndarray:
    """2 Σ min / (Σ a + Σ b); NaN if both are zero."""
    overlap = jaccard(a, b)
    return 2 * overlap / (1 + overlap)


def jensen_shannon(a: Matrix, b: Matrix) -> np.ndarray:
    """The divergence in bits, from 0 to 1, of the rows as distributions; NaN where a row is zero."""
    p, q = _shares(a), _shares(b)
    divergence = _entropy((p + q) / 2) - (_entropy(p) + _entropy(q)) / 2
    return np.where(p.sum(axis=1) * q.sum(axis=1) > 0, np.clip(divergence, 0, 1), np.nan)


def unit_rows(vectors: Matrix) -> Matrix:
    """Each row scaled to length one. A zero row stays zero."""
    lengths = np.sqrt(row_dots(vectors, vectors))
    return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1), format="csr") @ vectors


def _ratios(counts: sparse.csr_array, smoothing: float, shift: float) -> np.ndarray:
    """Each stored count over `shift` times the count that chance would give."""
    contexts = counts.sum(axis=0) ** float(smoothing)
    expected = np.repeat(counts.sum(axis=1) * (shift / (contexts.sum() or 1)), np.diff(counts.indptr))
    expected *= contexts[counts.indices]
    ratio = np.divide(counts.data, expected, out=expected, where=counts.data > 0)
    ratio[counts.data == 0] = 0
    return ratio


def _shares(counts: Matrix) -> sparse.csr_array:
    shares = observed(counts)
    shares.data /= np.repeat(shares.sum(axis=1), np.diff(shares.indptr))
    return shares


def _entropy(shares: sparse.csr_array) -> np.ndarray:
    terms = shares.copy()
    terms.data *= -np.log2(terms.data)
    return terms.sum(axis=1)
