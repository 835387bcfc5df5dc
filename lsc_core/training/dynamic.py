"""Factorise a matrix for each period, keeping neighbouring periods' factors close (Yao et al. 2018)."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits


def factorise(
    matrices: Sequence[sparse.csr_array],
    dim: int,
    smoothness: float,
    ridge: float,
    symmetry: float,
    sweeps: int,
) -> np.ndarray:
    """U and W for each period's symmetric matrix Y, as an array of 2 × periods × words × `dim`.

    They lower the sum over periods of |Y - U Wᵀ|² + symmetry |U - W|² + ridge (|U|² + |W|²)
    + smoothness (|U - previous U|² + |W - previous W|²). Each step solves for one of them exactly.
    """
    # The order of BLAS's sums, and so the last bits, would depend on the number of cores.
    with threadpool_limits(1, "blas"):
        # All periods start from the best factors of their mean.
        mean = sum(matrices[1:], matrices[0]) / len(matrices)
        first = np.random.default_rng(0).standard_normal(mean.shape[0]).astype(mean.dtype)
        values, vectors = eigsh(mean, dim, which="LA", v0=first)
        factors = np.tile(vectors * np.sqrt(np.abs(values)), (2, len(matrices), 1, 1))
        for _ in range(sweeps):
            for t, matrix in enumerate(matrices):
                beside = [s for s in (t - 1, t + 1) if 0 <= s < len(matrices)]
                damping = (symmetry + ridge + smoothness * len(beside)) * np.eye(dim)
                for own, other in (factors, factors[::-1]):
                    pull = matrix @ other[t] + symmetry * other[t] + smoothness * own[beside].sum(axis=0)
                    own[t] = pull @ linalg.inv(other[t].T @ other[t] + damping)
    return factors
