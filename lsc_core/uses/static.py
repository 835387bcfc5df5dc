"""An encoder that needs only the corpus: a use is the sum of the words around it."""

import numpy as np
from threadpoolctl import threadpool_limits

from lsc_core._support.cache import cached
from lsc_core._support.compiled import compiled
from lsc_core._support.saving import Arrays
from lsc_core.alignment import standardise
from lsc_core.corpus.corpus import Corpus
from lsc_core.extraction import Pairs
from lsc_core.reduction import svd
from lsc_core.space import Space
from lsc_core.training.ppmi import PPMI
from lsc_core.uses.index import Uses

WINDOW, DIM = 2, 64
_SMOOTHING = 0.0003  # a context with a share f of the tokens weighs a / (a + f)


def context_space(corpus: Corpus, threads: int | None = None) -> Space:
    """PPMI reduced by SVD, without dates. Unlike SGNS it has no seed, so no verdict hangs on one."""
    pairs = Pairs(corpus, WINDOW)

    def compute() -> Arrays:
        counted = PPMI(shift=1, threads=threads).train(pairs)
        with threadpool_limits(1, "blas"):
            return {"vectors": svd(counted, min(DIM, len(pairs.words) - 1)).vectors}

    return Space(pairs.words, cached((pairs.fingerprint,), compute)["vectors"], pairs.uses)


class StaticEncoder:
    """Takes a space that was trained on the corpus without its dates."""

    def __init__(self, corpus: Corpus, space: Space) -> None:
        shares = space.uses / space.uses.sum()
        weights, vectors = _SMOOTHING / (_SMOOTHING + shares), standardise(space).vectors
        self._contexts = np.zeros((len(corpus.vocabulary), vectors.shape[1]), np.float32)
        centred = vectors - np.average(vectors, axis=0, weights=shares * weights)
        self._contexts[[corpus.index[word] for word in space.words]] = centred * weights[:, None]

    def encode(self, uses: Uses) -> np.ndarray:
        """For each use, the weighted sum of its contexts' vectors, at unit length; zero if it has none."""
        return _use_vectors(uses.windows, self._contexts)


@compiled(fastmath={"reassoc", "contract"})
def _use_vectors(windows: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    vectors = np.zeros((len(windows), contexts.shape[1]), np.float32)
    for i in range(len(windows)):
        for context in windows[i]:
            if context >= 0:
                for j in range(contexts.shape[1]):
                    vectors[i, j] += contexts[context, j]
        square = np.float32(1e-30)
        for j in range(contexts.shape[1]):
            square += vectors[i, j] * vectors[i, j]
        vectors[i] *= np.float32(1) / np.sqrt(square)
    return vectors
