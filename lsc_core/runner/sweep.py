"""`lsc sweep`: run a notebook for each combination in a grid, and gather the results."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.threads import thread_count
from lsc_core.notebook.display import Tell, to_stderr
from lsc_core.notebook.output import Output, to_csv
from lsc_core.notebook.results import kept_in, stacked
from lsc_core.runner import kernels
from lsc_core.runner.jobs import Job, execute, finished
from lsc_core.runner.plan import check_settings, describe, find_notebook, plan

RESULTS = "results.csv"


def sweep(
    notebook: str | Path,
    grid: str | Path,
    out: str | Path,
    workers: int | None = None,
    scheduler: str | None = None,
    tell: Tell = to_stderr,
    fixed: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Do the runs that `out` does not have yet. Returns the table that is written to results.csv.

    `fixed` gives parameters one value for every run, whatever the grid says of them.
    """
    if workers is not None:
        check_whole("workers", workers)
        if scheduler is not None:
            raise LscError("Give --workers or --scheduler, not both. Dask's workers are started by you.")
    path, output = find_notebook(str(notebook)), Output(out)
    jobs = plan(path, Path(grid).expanduser(), fixed)
    output.check([RESULTS, *(job.file for job in jobs)])
    rows = {job.key: _rows(job, output) for job in jobs}
    missing = [job for job in jobs if rows[job.key].at[0, "status"] != "ok"]
    check_settings(path, missing)

    def gather() -> pd.DataFrame:
        table = pd.concat(rows.values(), ignore_index=True)
        output.write(RESULTS, to_csv(table, index=False))
        return table

    tell(f"{len(jobs) - len(missing):,} of {len(jobs):,} runs are done already.")
    pool = _on_dask(scheduler, tell) if scheduler is not None and missing else _here(workers, missing, tell)
    with pool as submit, output.alone():
        # At once, so that a kill cannot leave an earlier grid's results to be taken for this one's.
        gather()
        try:
            running = {submit(job): job for job in missing}
            for done, future in enumerate(as_completed(running), len(jobs) - len(missing) + 1):
                job = running.pop(future)
                output.write(job.file, _outcome(job, future))
                rows[job.key] = _rows(job, output)
                status, error = rows[job.key].loc[0, ["status", "error"]]
                detail = f": {error}\n  See {output.folder / job.file}" if error else ""
                tell(f"[{done}/{len(jobs)}] {describe(job.parameters)}: {status}{detail}")
        finally:
            table = gather()
    return table.infer_objects()


def _rows(job: Job, output: Output) -> pd.DataFrame:
    """The job's part of results.csv, going by its executed notebook."""
    run = {
        name: json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
        for name, value in job.parameters.items()
    }
    if not (path := output.folder / job.file).exists():
        return stacked(run | {"notebook": None, "status": "pending", "error": None}, [])
    notebook = json.loads(path.read_bytes())
    error = notebook["metadata"]["lsc"]["error"] or None
    run |= {"notebook": job.file, "status": "failed" if error else "ok", "error": error}
    return stacked(run, [] if error else kept_in(notebook))


def _outcome(job: Job, future: Future[bytes]) -> bytes:
    try:
        return future.result()
    except CancelledError:
        raise LscError("The scheduler has gone. Run the same command again to do what is missing.") from None
    except Exception as error:  # a kernel that would not start, or a run that kills every worker
        return finished(job, job.notebook, f"{type(error).__name__}: {error}")


@contextmanager
def _here(workers: int | None, jobs: Sequence[Job], tell: Tell) -> Iterator[Callable[[Job], Future[bytes]]]:
    """Threads are enough, as each only waits for a kernel, which is a process."""
    cores = thread_count(None)
    asked = [count for job in jobs if type(count := job.parameters.get("threads")) is int]
    workers = max(min(workers or cores // max([1, *asked]), len(jobs)), 1)
    threads = max(cores // workers, 1)
    if jobs:
        tell(f"Running {workers} at a time, each with {threads} of {cores} cores.")
    pool, unfinished = ThreadPoolExecutor(workers), set()

    def submit(job: Job) -> Future[bytes]:
        unfinished.add(future := pool.submit(execute, job, threads))
        future.add_done_callback(unfinished.discard)
        return future

    try:
        yield submit
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        # Ctrl-C does not reach the kernels. Some may still be starting, hence the loop.
        while wait(unfinished.copy(), timeout=0.2).not_done:
            kernels.kill_kernels()


@contextmanager
def _on_dask(address: str, tell: Tell) -> Iterator[Callable[[Job], Future[bytes]]]:
    try:
        from distributed import Client
    except ImportError:
        raise LscError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    # It would log a traceback when the scheduler goes.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LscError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        tell(f"Dask has {len(client.nthreads())} workers so far. Runs wait until one is free.")
        executor = client.get_executor(pure=False)
        yield lambda job: executor.submit(execute, job)
