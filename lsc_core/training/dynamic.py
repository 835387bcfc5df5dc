"""Factorise a matrix for each period, keeping neighbouring periods' factors close (Yao et al. 2018)."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from lsc_core._support.bands import products


def factorise(
    matrices: Sequence[sparse.csr_array],
    dim: int,
    smoothness: float,
    ridge: float,
    symmetry: float,
    sweeps: int,
    threads: int | None = None,
) -> np.ndarray:
    """U and W for each period's symmetric matrix Y, as an array of 2 × periods × words × `dim`.

    They lower the sum over periods of |Y - U Wᵀ|² + symmetry |U - W|² + ridge (|U|² + |W|²)
    + smoothness (|U - previous U|² + |W - previous W|²). Each step solves for one of them exactly.
    """
    with products(threads) as times:
        # All periods start from the best factors of their mean.
        mean = sum(matrices[1:], matrices[0]) / len(matrices)
        first = np.random.default_rng(0).standard_normal(mean.shape[0]).astype(mean.dtype)
        values, vectors = eigsh(
            LinearOperator(mean.shape, times(mean), dtype=mean.dtype), dim, which="LA", v0=first
        )
        factors = np.tile(vectors * np.sqrt(np.abs(values)), (2, len(matrices), 1, 1))
        periods = list(map(times, matrices))
        for _ in range(sweeps):
            for t, product in enumerate(periods):
                beside = [s for s in (t - 1, t + 1) if 0 <= s < len(matrices)]
                damping = (symmetry + ridge + smoothness * len(beside)) * np.eye(dim)
                for own, other in (factors, factors[::-1]):
                    pull = product(other[t]) + symmetry * other[t] + smoothness * own[beside].sum(axis=0)
                    own[t] = pull @ linalg.inv(other[t].T @ other[t] + damping)
    return factors
