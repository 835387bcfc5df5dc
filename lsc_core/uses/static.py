"""An encoder that needs only the corpus: a use is the sum of the words around it."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from lsc_core._support.cache import cached
from lsc_core._support.compiled import compiled
from lsc_core._support.ragged import cuts
from lsc_core._support.saving import Arrays
from lsc_core._support.threads import thread_count
from lsc_core.corpus.corpus import DROPPED, Corpus
from lsc_core.extraction import Pairs
from lsc_core.measures import ppmi
from lsc_core.reduction import svd
from lsc_core.space import Space
from lsc_core.uses.index import REACH, Uses

DIM = 96
STEPS = ((1,), (2, 3, 4))
"""The distances at which company is counted: next to a word, and beyond that."""
_SMOOTHING = 0.01  # a context with a share f of the tokens weighs a / (a + f)
_BATCH = 4_000_000  # tokens that are counted at a time
_DISTANCES = np.r_[REACH:0:-1, 1 : REACH + 1]
_ROLES = 2 * (_DISTANCES > 1) + (np.arange(2 * REACH) >= REACH)
# Senses differ most in their nearest company, whereas an era's topics fill the whole window.
_NEARNESS = np.clip(2.2 / _DISTANCES, 0.4, 1).astype(np.float32)


def context_vectors(corpus: Corpus, threads: int | None = None) -> np.ndarray:
    """PPMI reduced by SVD, without dates. Unlike SGNS it has no seed, so no verdict hangs on one.

    Each word has four vectors in the same dimensions: for the word that follows it, the word before it, the
    next few after that, and the next few before. Each says what is likely to stand where a use does.
    """

    def compute() -> Arrays:
        with ThreadPoolExecutor(thread_count(threads)) as pool:
            counts = list(pool.map(partial(_followers, corpus), STEPS))
            sides = [side for each in counts for side in (each, each.T)]
            rows = sparse.vstack(list(pool.map(partial(ppmi, shift=1), sides)), "csr")
        roles = 2 * len(STEPS)
        space = Space(corpus.vocabulary * roles, rows, np.ones(rows.shape[0]))
        reduced = svd(space, min(DIM, len(corpus.vocabulary) - 1), power=0, threads=threads)
        return {"vectors": np.stack(np.split(reduced.vectors, roles))}

    return cached((Pairs(corpus, 1).fingerprint,), compute)["vectors"]


def _followers(corpus: Corpus, steps: tuple[int, ...]) -> sparse.csr_array:
    """How often each word (rows) has each other that many `steps` later in its sentence."""
    words, lengths = len(corpus.vocabulary), np.diff(corpus.sentences)
    counts, kind = sparse.csr_array((words, words), dtype=np.int64), np.min_scalar_type(words**2)
    for a, b in pairwise(cuts(lengths, _BATCH)):
        tokens = corpus.tokens[corpus.sentences[a] : corpus.sentences[b]]
        sentences = np.repeat(np.arange(b - a, dtype=np.int32), lengths[a:b])
        known, numbers, found = tokens != DROPPED, tokens.astype(kind), []
        for step in steps:
            kept = (sentences[:-step] == sentences[step:]) & known[:-step] & known[step:]
            found.append((numbers[:-step] * words + numbers[step:])[kept])
        # NumPy sorts the cells several times faster than SciPy would.
        cells, times = np.unique(np.concatenate(found), return_counts=True)
        counts += sparse.csr_array((times, np.divmod(cells, words)), counts.shape)
    return counts


def describe(dim: int) -> str:
    """The method, as the start of a report's sentences."""
    return (
        f"Context vectors were made from the whole corpus, by PPMI (window {STEPS[-1][-1]}) and SVD ({dim} "
        "dimensions; Levy, Goldberg and Dagan 2015). Each use of a word was represented by the vectors of up "
        f"to {REACH} words on either side, with separate vectors for the left, the right and adjacent words, "
        "weighted by nearness and after Arora, Liang and Ma (2017)"
    )


class StaticEncoder:
    """Makes the corpus's `context_vectors`, or takes them from the cache."""

    def __init__(self, corpus: Corpus, threads: int | None = None) -> None:
        vectors, uses = context_vectors(corpus, threads), corpus.counts.to_numpy().sum(axis=1)
        shares = uses / uses.sum()
        weights = _SMOOTHING / (_SMOOTHING + shares)
        # Halfway to unit length: a short vector is mostly that of a word which says little of its company.
        vectors = vectors / np.sqrt(np.maximum(np.linalg.norm(vectors, axis=2, keepdims=True), 1e-12))
        centred = vectors - np.average(vectors, axis=1, weights=shares * weights, keepdims=True)
        self._contexts = (centred * weights[:, None]).astype(np.float32, order="C")

    def encode(self, uses: Uses) -> np.ndarray:
        """For each use, the weighted sum of its contexts' vectors, at unit length; zero if it has none."""
        return _use_vectors(uses.windows, self._contexts)


@compiled(fastmath={"reassoc", "contract"})
def _use_vectors(windows: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    width = contexts.shape[2]
    vectors = np.zeros((len(windows), width), np.float32)
    for i in range(len(windows)):
        for place in range(2 * REACH):
            if windows[i, place] >= 0:
                context, weight = contexts[_ROLES[place], windows[i, place]], _NEARNESS[place]
                for j in range(width):
                    vectors[i, j] += weight * context[j]
        square = np.float32(1e-30)
        for j in range(width):
            square += vectors[i, j] * vectors[i, j]
        vectors[i] *= np.float32(1) / np.sqrt(square)
    return vectors
