"""Thread pools for kernels that release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import TypeVar

from lsc_core._support.errors import check_whole

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The count asked for, or else `LSC_THREADS`, or else every core that this process may use."""
    if threads is None and (limit := os.environ.get("LSC_THREADS")):
        check_whole("LSC_THREADS", int(limit) if limit.isdecimal() else limit)
        return int(limit)
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    check_whole("threads", threads)
    return threads


def map_batches(
    pool: Executor, function: Callable[[Job], Result], jobs: Iterable[Job], size: int
) -> Iterator[Result]:
    """Like `pool.map`, but `size` jobs at a time, so that few results wait in memory."""
    jobs = iter(jobs)
    while batch := list(islice(jobs, size)):
        yield from pool.map(function, batch)
