"""Bring two spaces that were trained apart into the same coordinates."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core._support.errors import LscError
from lsc_core.space import Space


def align(a: Space, b: Space, centre: bool = True) -> tuple[Space, Space]:
    """Intersect the columns if they have names. Otherwise rotate `b` onto `a`, going by their shared words.

    Vectors to be rotated are first scaled to unit length and, with `centre`, moved so that the shared
    words' mean is zero.
    """
    if a.columns:
        shared = tuple(sorted(set(a.columns) & set(b.columns)))
        return _keep_columns(a, shared), _keep_columns(b, shared)
    words = [word for word in a.words if word in b]
    if len(words) < 2:
        raise LscError("Two periods share fewer than two words, so their spaces cannot be aligned.")
    rows_a, rows_b = a.rows(words), b.rows(words)
    a, b = standardise(a, rows_a if centre else None), standardise(b, rows_b if centre else None)
    # The order of BLAS's sums, and so the last bits, would depend on the number of cores.
    with threadpool_limits(1, "blas"):
        return a, replace(b, vectors=b.vectors @ procrustes(a.vectors[rows_a], b.vectors[rows_b]))


def procrustes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The orthogonal matrix W that brings `b @ W` nearest to `a`."""
    u, _, vt = np.linalg.svd((b.T @ a).astype(np.float64))
    return (u @ vt).astype(b.dtype)


def standardise(space: Space, centre_on: np.ndarray | None = None) -> Space:
    """Dense vectors scaled to unit length, less the mean of the rows `centre_on`."""
    vectors = space.vectors / np.where(space.lengths > 0, space.lengths, 1).astype(np.float32)[:, None]
    if centre_on is not None:
        vectors -= vectors[centre_on].mean(axis=0, dtype=np.float64)
    return replace(space, vectors=vectors)


def _keep_columns(space: Space, columns: tuple[str, ...]) -> Space:
    place = {name: i for i, name in enumerate(space.columns)}
    return replace(space, vectors=space.vectors[:, [place[name] for name in columns]], columns=columns)
