"""One run of a sweep: all that a worker needs for it, and how the worker does it."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from lsc_core.cache import code, digest
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.readers.files import File, on_disk
from lsc_core.errors import LscError, NotebookFailed
from lsc_core.files import SHIPPED
from lsc_core.workflow import notebooks
from lsc_core.workflow.record import versions
from lsc_core.workflow.results import IN_SWEEP

CORPORA = ("corpus", "injection_corpus")
"""The parameters that name a corpus."""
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
    inputs: dict[str, tuple[str, str]]
    library: str
    folder: str

    @property
    def file(self) -> str:
        """Where the executed notebook goes in the output folder."""
        return f"runs/{self.key[:16]}.ipynb"


def library() -> str:
    """A hash of lsc_core's code and data, and the versions of what it computes with."""
    return digest(code("**/*.py"), fingerprint("corpus", str(SHIPPED / "data")))


def fingerprint(name: str, value: str, folder: str = "") -> str:
    """A hash of the file or folder that a parameter's value names, or "" if it names none."""
    path, is_corpus = Path(folder, os.path.expanduser(value)), name in CORPORA
    # A separator such as "/" or "." is not meant as a folder.
    if value in DATASETS if is_corpus else not any(map(str.isalnum, value)):
        return ""
    if os.path.isfile(path) or (is_corpus and os.path.isdir(path)):
        return digest([(str(file.path), _sha256(file)) for file in on_disk(path)])
    if not os.path.isdir(path):
        return ""
    # Any other folder may be huge and mostly unused, so its files are not read.
    stamps = []
    for member in sorted(path.rglob("*")):
        with suppress(OSError):
            stamps.append((str(member), (stat := member.stat()).st_size, stat.st_mtime_ns))
    return digest(stamps)


def execute(job: Job, threads: int | None = None) -> bytes:
    """The executed notebook, failed or not. Without `threads`, it gets `LSC_THREADS` or else one."""
    count = str(threads or os.environ.get("LSC_THREADS") or 1)
    environment = dict.fromkeys(_THREADS, count) | {IN_SWEEP: "1"}
    folder = job.folder if os.path.isdir(job.folder) else os.getcwd()
    with tempfile.TemporaryDirectory(prefix="lsc-") as scratch:
        path, error = Path(scratch, "notebook.ipynb"), ""
        path.write_text(job.notebook, "utf-8")
        try:
            if library() != job.library:
                raise LscError("The worker has another version of lsc_core or of a library that it uses.")
            notebooks.run(path, job.parameters, path, environment=environment, folder=folder)
            _check_corpora(job.inputs, folder)
        except (LscError, NotebookFailed) as failure:
            error = str(failure).removeprefix(f"{path.name} ").removeprefix("failed with ") or "failed"
        return finished(job, path.read_text("utf-8"), error)


def finished(job: Job, executed: str, error: str) -> bytes:
    """The notebook with a note of how the run ended and what it came from."""
    notebook = notebooks.tidy(nbformat.reads(executed, 4))
    inputs = {name: sha for name, (_, sha) in job.inputs.items()}
    notebook.metadata["lsc"] = {"format": 1, "error": error, "inputs": inputs, "versions": versions()}
    return nbformat.writes(notebook).encode()


def _sha256(file: File) -> str:
    with file.raw() as raw:
        return hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]


def _check_corpora(inputs: Mapping[str, tuple[str, str]], folder: str) -> None:
    for name, (value, sha) in inputs.items():
        if name in CORPORA and fingerprint(name, value, folder) != sha:
            raise LscError(f"{value} was edited during the sweep, or the worker has another copy of it.")
