"""Products of a sparse matrix on several threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from lsc_core._support.ragged import cuts
from lsc_core._support.threads import thread_count

Product = Callable[[np.ndarray], np.ndarray]

_BAND = 200_000  # the fewest cells that are worth a thread


@contextmanager
def products(threads: int | None) -> Iterator[Callable[[np.ndarray | sparse.sparray], Product]]:
    """Gives `times`, where `times(matrix)(x)` is `matrix @ x`, with the same bits on any number of threads.

    Each thread takes a band of rows, so no sum is split. BLAS would split them, and is held to one thread.
    """
    threads = thread_count(threads)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:

        def times(matrix: np.ndarray | sparse.sparray) -> Product:
            rows = sparse.csr_array(matrix)
            ends = cuts(np.diff(rows.indptr) + 1, max((rows.nnz + rows.shape[0]) // threads + 1, _BAND))
            first, *bands = [rows[a:b] for a, b in pairwise(ends)] if len(ends) > 2 else [rows]

            def product(x: np.ndarray) -> np.ndarray:
                others = [pool.submit(band.dot, x) for band in bands]
                return np.concatenate([first @ x, *(other.result() for other in others)])

            return product

        yield times
