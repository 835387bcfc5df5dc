"""Thread pools for kernels that release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from threading import Event

from threadpoolctl import threadpool_limits

from lsc_core._support.errors import check_whole

_PER_FIT = 4  # threads, which one fit still uses well
_SHARE: ContextVar[int | None] = ContextVar("share", default=None)
_ENDED: ContextVar[tuple[Event, ...]] = ContextVar("ended", default=())


def thread_count(threads: int | None) -> int:
    """The count asked for, or else `LSC_THREADS`, or else every core that this process may use.

    A job of `side_by_side` gets no more than its share.
    """
    if threads is None and (limit := os.environ.get("LSC_THREADS")):
        check_whole("LSC_THREADS", int(limit) if limit.isdecimal() else limit)
        threads = int(limit)
    if threads is None:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    check_whole("threads", threads)
    return min(threads, _SHARE.get() or threads)


def side_by_side[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None
) -> list[Result]:
    """`[function(job) for job in jobs]`, for independent fits, such as those of several seeds.

    One job runs for every four threads, so memory grows with the threads and not with the jobs. Calls
    within a job divide its share in the same way.
    """
    jobs, threads, ended = list(jobs), thread_count(threads), Event()
    at_once = min(len(jobs), threads // _PER_FIT)
    if at_once < 2:
        return list(map(function, jobs))

    def run(job: Job) -> Result:
        _SHARE.set(threads // at_once)
        _ENDED.set((*_ENDED.get(), ended))
        check_wanted()
        return function(job)

    # BLAS's limit belongs to the whole process, so one job must not lift it while another relies on it.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(at_once) as pool:
        try:
            futures = [pool.submit(copy_context().run, run, job) for job in jobs]
            return [future.result() for future in futures]
        finally:
            ended.set()


def check_wanted() -> None:
    """End a job of `side_by_side` that nobody waits for any more, after Ctrl-C or another job's error."""
    if any(ended.is_set() for ended in _ENDED.get()):
        raise CancelledError
