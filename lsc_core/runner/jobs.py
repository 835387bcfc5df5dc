"""One run of a sweep: all that a worker needs for it, and how the worker does it."""

import os
from dataclasses import dataclass
from typing import Any

import nbformat

from lsc_core._support.errors import LscError, NotebookFailed
from lsc_core.notebook.output import scratch
from lsc_core.notebook.record import versions
from lsc_core.notebook.results import IN_SWEEP
from lsc_core.runner import kernels
from lsc_core.runner.inputs import Inputs, check_unchanged, library

_THREADS = [
    "LSC_THREADS",
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
]


@dataclass(frozen=True)
class Job:
    """`key` is a hash of all that decides the result, `inputs` that of each file that a parameter names."""

    key: str
    notebook: str
    parameters: dict[str, Any]
    inputs: Inputs
    library: str
    folder: str

    @property
    def file(self) -> str:
        """Where the executed notebook goes in the output folder."""
        return f"runs/{self.key[:16]}.ipynb"


def execute(job: Job, threads: int | None = None) -> bytes:
    """The executed notebook, failed or not. Without `threads`, it gets `LSC_THREADS` or else one."""
    count = str(threads or os.environ.get("LSC_THREADS") or 1)
    environment = dict.fromkeys(_THREADS, count) | {IN_SWEEP: "1"}
    folder = job.folder if os.path.isdir(job.folder) else os.getcwd()
    with scratch() as temporary:
        path, error = temporary / "notebook.ipynb", ""
        path.write_text(job.notebook, "utf-8")
        try:
            if library() != job.library:
                raise LscError("The worker has another version of lsc_core or of a library that it uses.")
            kernels.run(path, job.parameters, path, environment=environment, folder=folder)
            check_unchanged(job.inputs, folder)
        except (LscError, NotebookFailed) as failure:
            error = str(failure).removeprefix(f"{path.name} ").removeprefix("failed with ") or "failed"
        return finished(job, path.read_text("utf-8"), error)


def finished(job: Job, executed: str, error: str) -> bytes:
    """The notebook with a note of how the run ended and what it came from."""
    notebook = kernels.tidy(nbformat.reads(executed, 4))
    inputs = {name: sha for name, (_, sha) in job.inputs.items()}
    notebook.metadata["lsc"] = {"format": 1, "error": error, "inputs": inputs, "versions": versions()}
    return nbformat.writes(notebook).encode()
