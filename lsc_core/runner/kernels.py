"""Run a notebook with papermill."""

import json
import logging
import os
import subprocess
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from lsc_core._support.errors import LscError, NotebookFailed

_STARTS = 3


class OwnKernelSpecs(KernelSpecManager):
    """Knows only this very interpreter, whatever other kernels are called python3."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_dirs=[])


class _OwnKernel(AsyncKernelManager):
    """Starts this interpreter, and lets `kill_kernels` find it."""

    launch: ClassVar[dict[str, Any]] = {}
    """Arguments for the kernel's process, which papermill has no way to pass on."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_spec_manager=OwnKernelSpecs(), transport_encryption="auto")
        _KERNELS[id(self)] = self

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options | self.launch)


_KERNELS: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def kill_kernels() -> None:
    """Kill the kernels that `run` started in any thread."""
    for reference in _KERNELS.valuerefs():
        with suppress(AttributeError):  # not started yet, or gone
            reference().provisioner.process.kill()  # type: ignore[union-attr]


def run(
    path: Path,
    parameters: Mapping[str, Any],
    executed: Path,
    *,
    environment: Mapping[str, str] | None = None,
    folder: str | None = None,
) -> nbformat.NotebookNode:
    """Execute a notebook in `folder`, or else the current one. It is saved to `executed`, also if it fails.

    With an `environment` to add it is taken to be one run of many, and keeps off the terminal.
    """
    launch: dict[str, Any] = {"cwd": folder}
    if environment is not None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        launch |= quiet | {"env": {**os.environ, **environment}}
    # papermill warns that it cannot format the parameters with black, and nbclient repeats each error.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    # papermill gets no paths: it would expand braces in them, and it saves nothing when a kernel dies.
    states = [nbformat.read(path, 4)]

    def execute() -> nbformat.NotebookNode:
        return papermill.execute_notebook(
            nbformat.read(path, 4),
            None,
            # It would turn a tuple into a string, and leave a Path's backslashes unescaped.
            json.loads(json.dumps(dict(parameters), default=str)),
            on_notebook_start=lambda notebook: states.append(notebook),
            kernel_name="python3",
            language="python",
            kernel_manager_class=type("Kernel", (_OwnKernel,), {"launch": launch}),
            # Shutting a kernel down interrupts it first, which it would report as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            progress_bar=False,
            iopub_timeout=60,  # a busy machine can take more than the default 4 s to deliver a cell's output
        )

    try:
        for _ in range(_STARTS):
            try:
                return execute()
            except RuntimeError as error:
                # Another process can take a port between its being chosen and the kernel's binding it.
                if "before replying to kernel_info" not in str(error):
                    raise
        raise NotebookFailed(f"{path.name} did not run, as its kernel would not start")
    except papermill.PapermillExecutionError as error:
        if error.ename == LscError.__name__:
            raise LscError(error.evalue) from None
        raise NotebookFailed(f"{path.name} failed with {error.ename}: {error.evalue}") from None
    except DeadKernelError:
        raise NotebookFailed(f"{path.name} was killed, most likely for want of memory") from None
    finally:
        # This holds the parameters unescaped, and a path among them need not be valid Unicode.
        states[-1].metadata.pop("papermill", None)
        nbformat.write(states[-1], executed)


def tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop timings, local paths and spent progress bars, in place."""
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    return notebook
