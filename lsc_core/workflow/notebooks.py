"""Run a notebook with papermill."""

import logging
import os
import shutil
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

from lsc_core.errors import LscError, NotebookFailed
from lsc_core.workflow.parameters import assigned


class _OwnKernel(AsyncKernelManager):
    """Starts this very interpreter, whatever other kernels are called python3."""

    launch: ClassVar[dict[str, Any]] = {}
    """Arguments for the kernel's process, which papermill has no way to pass on."""

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(**options, kernel_spec_manager=specs, transport_encryption="auto")
        _KERNELS[id(self)] = self

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options | self.launch)


_KERNELS: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def kill_kernels() -> None:
    """Kill the kernels that `run` started in any thread."""
    for reference in _KERNELS.valuerefs():
        with suppress(AttributeError):  # not started yet, or gone
            reference().provisioner.process.kill()  # type: ignore[union-attr]


def parameters_of(path: Path) -> list[str]:
    """The names in a notebook's parameters cell."""
    cells = nbformat.read(path, 4).cells
    return [
        name
        for cell in cells
        if "parameters" in cell.metadata.get("tags", [])
        for name in assigned(cell.source)
    ]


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
    try:
        return papermill.execute_notebook(
            path,
            executed,
            dict(parameters),
            kernel_name="python3",
            language="python",
            kernel_manager_class=type("Kernel", (_OwnKernel,), {"launch": launch}),
            # Shutting a kernel down interrupts it first, which it would report as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            progress_bar=False,
            request_save_on_cell_execute=False,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == LscError.__name__:
            raise LscError(error.evalue) from None
        raise NotebookFailed(f"{path.name} failed with {error.ename}: {error.evalue}") from None
    except DeadKernelError:
        if not executed.exists():
            shutil.copyfile(path, executed)
        raise NotebookFailed(f"{path.name} was killed, most likely for want of memory") from None


def tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop timings, local paths and spent progress bars, in place."""
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    return notebook
