"""Fewer dimensions, by the singular value decomposition."""

from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, svds

from lsc_core._support.bands import products
from lsc_core._support.errors import check_whole
from lsc_core.space import Space


def svd(space: Space, dim: int, power: float = 0.5, threads: int | None = None) -> Space:
    """The rows of U Σ^power, strongest dimension first. With power 1 they best preserve dot products."""
    size = min(space.vectors.shape)
    check_whole("dim", dim, most=size - 1)
    start = np.random.default_rng(0).standard_normal(size).astype(np.float32)
    vectors = space.vectors.astype(np.float32)
    with products(threads) as times:
        forth, back = times(vectors), times(vectors.T)
        operator = LinearOperator(vectors.shape, forth, back, forth, np.float32, back)
        _, strengths, axes = svds(operator, dim, v0=start, return_singular_vectors="vh")
        order = np.argsort(-strengths)
        # Projected, rather than read from U, so that an empty row stays exactly zero.
        reduced = forth(axes[order].T) * np.where(strengths > 0, strengths, 1)[order] ** (power - 1)
    # An axis may point either way; its largest entry decides.
    reduced *= np.sign(reduced[np.abs(reduced).argmax(axis=0), np.arange(dim)])
    return replace(space, vectors=reduced, columns=())
