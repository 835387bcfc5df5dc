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
            first, *bands = [_band(rows, a, b) for a, b in pairwise(ends)]

            def product(x: np.ndarray) -> np.ndarray:
                others = [pool.submit(band.dot, x) for band in bands]
                return np.concatenate([first @ x, *(other.result() for other in others)])

            return product

        yield times


def _band(rows: sparse.csr_array, start: int, end: int) -> sparse.csr_array:
    """`rows[start:end]`, with indices as narrow as they can be, since a product mostly waits for memory."""
    a, b = rows.indptr[[start, end]]
    kind = np.int32 if max(b - a, *rows.shape) < 2**31 else np.int64
    indices = rows.indices[a:b].astype(kind), (rows.indptr[start : end + 1] - a).astype(kind)
    return sparse.csr_array((rows.data[a:b], *indices), (end - start, rows.shape[1]))
