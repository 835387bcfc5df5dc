"""From the vectors of a word's uses to its senses. No date is seen."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from lsc_core.uses.maps import unit

GAP = 0.16
"""Two senses' uses are further apart, in mean cosine distance, than those of the looser one by this much.

A fixed distance would not do: uses of one sense lie much closer in some corpora than in others.
"""
MIN_DOCUMENTS = 3
"""What fewer documents have is not called a sense."""

_MIN_SHARE = 0.03
_GROUPS = 10


def centres(vectors: np.ndarray, documents: np.ndarray, grain: float = 1) -> np.ndarray:
    """The direction of each sense, the commonest first. A larger `grain` gives more and finer senses.

    Ward's method makes too many groups. The closest two are then joined until GAP / grain parts them all.
    """
    senses = np.zeros(len(vectors), int)
    if len(vectors) > 1:
        # With more, most groups would be too small to last.
        groups = int(min(_GROUPS * np.clip(grain, 1, 2), max(len(vectors) // 5, 2)))
        senses = fcluster(linkage(vectors, "ward"), groups, "maxclust")
    senses = _settled(vectors, documents, _settled(vectors, documents, senses))
    while senses.any():
        sizes, means = np.bincount(senses), _means(vectors, senses)
        alike = cosines(means, means)
        within = (sizes * np.diag(alike) - 1) / np.maximum(sizes - 1, 1)  # no use is paired with itself
        gaps = np.minimum.outer(within, within) - alike
        np.fill_diagonal(gaps, np.inf)
        if gaps.min() > GAP / grain:
            break
        a, b = np.unravel_index(gaps.argmin(), gaps.shape)
        senses = _settled(vectors, documents, np.where(senses == b, a, senses))
    found = unit(_means(vectors, senses))
    sizes = np.bincount(nearest(vectors, found), minlength=len(found))
    return found[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def nearest(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each use's place among the senses."""
    return cosines(vectors, centres).argmax(axis=1)


def cosines(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of every row with every row. Without BLAS, whose bits would depend on its threads."""
    return np.einsum("ik,jk->ij", a, b)


def _means(vectors: np.ndarray, senses: np.ndarray) -> np.ndarray:
    return np.array([vectors[senses == sense].mean(axis=0) for sense in np.unique(senses)])


def _settled(vectors: np.ndarray, documents: np.ndarray, senses: np.ndarray) -> np.ndarray:
    """Dissolve the groups that are too small, and move each use to the nearest of the others."""
    sizes, spread = np.bincount(senses), np.bincount(np.unique([senses, documents], axis=1)[0])
    kept = ((spread >= MIN_DOCUMENTS) & (sizes >= _MIN_SHARE * len(senses)))[senses]
    if not kept.any():
        return np.zeros_like(senses)
    return np.unique(nearest(vectors, unit(_means(vectors[kept], senses[kept]))), return_inverse=True)[1]
