"""An encoder that needs only the corpus: a use is the sum of the words around it."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from lsc_core._support.cache import cached
from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import cuts
from lsc_core._support.saving import Arrays
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.extraction import Pairs
from lsc_core.measures import ppmi
from lsc_core.reduction import svd
from lsc_core.space import Space
from lsc_core.uses.index import REACH, Uses

WINDOW, DIM = 2, 96
_SMOOTHING = 0.003  # a context with a share f of the tokens weighs a / (a + f)
_BATCH = 4_000_000  # tokens that are counted at a time
# Senses differ most in their nearest company, whereas an era's topics fill the whole window.
_NEARNESS = (np.r_[REACH:0:-1, 1 : REACH + 1] ** -0.5).astype(np.float32)


def context_space(corpus: Corpus, threads: int | None = None) -> Space:
    """PPMI reduced by SVD, without dates. Unlike SGNS it has no seed, so no verdict hangs on one.

    A row has two halves, in the same dimensions: what follows the word, and what comes before it. Each thus
    says what is likely to stand where a use does, if the word is on its left or on its right.
    """
    pairs = Pairs(corpus, WINDOW)

    def compute() -> Arrays:
        after = _followers(corpus)[pairs.word_of][:, pairs.word_of]
        both = sparse.vstack([ppmi(after, shift=1), ppmi(after.T, shift=1)], format="csr")
        rows = Space(pairs.words * 2, both, np.tile(pairs.uses, 2))
        reduced = svd(rows, min(DIM, len(pairs.words) - 1), threads=threads)
        return {"vectors": np.hstack(np.split(reduced.vectors, 2))}

    return Space(pairs.words, cached((pairs.fingerprint,), compute)["vectors"], pairs.uses)


def _followers(corpus: Corpus) -> sparse.csr_array:
    """How often each word (rows) has each other among the next WINDOW tokens of its sentence."""
    words, lengths = len(corpus.vocabulary), np.diff(corpus.sentences)
    counts = sparse.csr_array((words, words), dtype=np.int64)
    for a, b in pairwise(cuts(lengths, _BATCH)):
        tokens = corpus.tokens[corpus.sentences[a] : corpus.sentences[b]]
        sentences = np.repeat(np.arange(b - a, dtype=np.int32), lengths[a:b])
        for step in range(1, WINDOW + 1):
            first, second = tokens[:-step], tokens[step:]
            kept = (sentences[:-step] == sentences[step:]) & (first != DROPPED) & (second != DROPPED)
            # NumPy sorts the cells several times faster than SciPy would.
            cells, times = np.unique((first.astype(np.int64) * words + second)[kept], return_counts=True)
            counts += sparse.csr_array((times, np.divmod(cells, words)), counts.shape)
    return counts


class StaticEncoder:
    """Takes the corpus's `context_space`."""

    def __init__(self, corpus: Corpus, space: Space) -> None:
        shares = space.uses / space.uses.sum()
        weights, vectors = _SMOOTHING / (_SMOOTHING + shares), np.stack(np.hsplit(space.vectors, 2))
        # Halfway to unit length: a short vector is mostly that of a word which says little of its company.
        vectors /= np.sqrt(np.maximum(np.linalg.norm(vectors, axis=2, keepdims=True), 1e-12))
        centred = vectors - np.average(vectors, axis=1, weights=shares * weights, keepdims=True)
        self._contexts = np.zeros((2, len(corpus.vocabulary), vectors.shape[2]), np.float32)
        self._contexts[:, [corpus.index[word] for word in space.words]] = centred * weights[:, None]

    def encode(self, uses: Uses) -> np.ndarray:
        """For each use, the weighted sum of its contexts' vectors, at unit length; zero if it has none."""
        return _use_vectors(uses.windows, self._contexts, _NEARNESS)


@compiled(fastmath={"reassoc", "contract"})
def _use_vectors(windows: np.ndarray, contexts: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    width = contexts.shape[2]
    vectors = np.zeros((len(windows), width), np.float32)
    for i in range(len(windows)):
        for place in range(2 * REACH):
            if windows[i, place] >= 0:
                context, weight = contexts[place // REACH, windows[i, place]], nearness[place]
                for j in range(width):
                    vectors[i, j] += weight * context[j]
        square = np.float32(1e-30)
        for j in range(width):
            square += vectors[i, j] * vectors[i, j]
        vectors[i] *= np.float32(1) / np.sqrt(square)
    return vectors
