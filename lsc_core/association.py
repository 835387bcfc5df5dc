"""Alternatives to PMI: how strongly does a word go with a context?

Each measure takes a matrix of counts, and scores the cells that are above zero.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from lsc_core._support.errors import LscError
from lsc_core.measures import Matrix, observed, pmi


def t_score(counts: Matrix) -> sparse.csr_array:
    """Student's t, with the count standing in for its own variance: (O - E) / √O."""
    return _score(counts, lambda o, w, c, n: (o - w * c / n) / np.sqrt(o))


def chi_squared(counts: Matrix) -> sparse.csr_array:
    """Pearson's χ² = Σ (O - E)² / E over each pair's 2 × 2 table, without Yates's correction."""
    return _over_table(counts, lambda o, e: (o - e) ** 2 / np.where(e > 0, e, 1))


def dice(counts: Matrix) -> sparse.csr_array:
    """Twice the pair's count over the sum of its word's and its context's."""
    return _score(counts, lambda o, w, c, n: 2 * o / (w + c))


def likelihood_ratio(counts: Matrix) -> sparse.csr_array:
    """Dunning's (1993) G² = 2 Σ O ln(O / E) over the 2 × 2 table. Like χ², it is high for avoidance too."""
    return _over_table(counts, lambda o, e: 2 * rel_entr(o, e))


def lin(counts: Matrix, relations: Sequence[str]) -> sparse.csr_array:
    """Lin's (1998) measure, in bits: PMI among the pairs of one relation. Name each column's relation."""
    scores = observed(counts)
    if len(relations) != scores.shape[1]:
        raise LscError(f"There are {scores.shape[1]:,} columns but {len(relations):,} relations.")
    groups = [np.flatnonzero(np.equal(relations, name)) for name in set(relations)]
    scores = sparse.hstack([pmi(scores[:, group]) for group in groups], format="csr")
    return scores[:, np.argsort(np.concatenate(groups))].sorted_indices()


def _over_table(counts: Matrix, term: Callable[..., np.ndarray]) -> sparse.csr_array:
    """Sum a term of the observed and the expected count over the four cells of each pair's table."""

    def formula(o: np.ndarray, w: np.ndarray, c: np.ndarray, n: float) -> np.ndarray:
        cells = [(o, w * c), (w - o, w * (n - c)), (c - o, (n - w) * c), (n - w - c + o, (n - w) * (n - c))]
        return np.sum([term(seen, margins / n) for seen, margins in cells], axis=0)

    return _score(counts, formula)


def _score(counts: Matrix, formula: Callable[..., np.ndarray]) -> sparse.csr_array:
    """Apply a formula of the pair's count, its row's total, its column's total and the grand total."""
    scores = observed(counts)
    words = np.repeat(scores.sum(axis=1), np.diff(scores.indptr))
    scores.data = formula(scores.data, words, scores.sum(axis=0)[scores.indices], scores.data.sum())
    return scores
