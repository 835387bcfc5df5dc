"""Copy the notebooks out for editing, and open them in JupyterLab."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED, replacing

# The copy has the repository's layout, so that relative links and the manual's commands work in it.
_PATTERNS = ["notebooks/**/*", "docs/**/*", "figures/*", "LICENSE"]
_STRAY = {"__pycache__", "refresh.py", "results"}
_INDEX = "notebooks/index.ipynb"
_UNNAMED = "lsc-notebooks"  # what the command passes if it is given no folder
WIDGET = "application/vnd.jupyter.widget-view+json"


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the files that `folder` lacks. Returns their names, and those of the files that differ."""
    folder = folder.expanduser()
    if folder.is_file():
        raise LscError(f"{folder} is a file, and the notebooks need a folder.")
    copied, kept = [], []
    for name in _shipped():
        content, path = (SHIPPED / name).read_bytes(), folder / name
        if not os.path.lexists(path):
            with replacing(path) as scratch:
                scratch.write_bytes(content)
            copied.append(name)
        elif not path.is_file() or path.read_bytes() != content:
            kept.append(name)
    return copied, kept


def open_lab(folder: Path, options: Sequence[str] = ()) -> None:
    """Complete the copy in `folder`, and serve it until stopped, with this environment as the only kernel."""
    from jupyterlab.labapp import LabApp

    root = copy_meant(folder)
    copy_notebooks(root)
    server = LabApp.initialize_server(
        [
            f"--LabApp.default_url=/lab/tree/{_INDEX}",
            f"--ServerApp.root_dir={root}",
            "--ServerApp.kernel_spec_manager_class=lsc_core.runner.kernels.OwnKernelSpecs",
            *options,
        ]
    )
    server.contents_manager.register_pre_save_hook(_drop_controls)
    server.start()


def copy_meant(folder: Path) -> Path:
    """`folder`, or the copy around it, where a new copy would be a slip that hides the work done so far."""
    folder = folder.expanduser().resolve()
    for root in [folder, *folder.parents]:
        if (root / _INDEX).is_file() and (root / "notebooks" / "course").is_dir():
            among_notebooks = folder.is_dir() and folder.is_relative_to(root / "notebooks")
            return root if among_notebooks or folder.name == _UNNAMED else folder
    return folder


def _drop_controls(model: dict[str, Any], **_: Any) -> None:
    """Save a lesson's sliders as their sentence. Once the kernel is gone they would show as an error."""
    cells = (model.get("content") or {}).get("cells", []) if model.get("type") == "notebook" else []
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if output.get("metadata", {}).get("lsc_controls"):
            output["data"].pop(WIDGET, None)


def _shipped() -> list[Path]:
    paths = [path for pattern in _PATTERNS for path in SHIPPED.glob(pattern) if path.is_file()]
    names = sorted(path.relative_to(SHIPPED) for path in paths)
    return [name for name in names if not any(part[0] == "." or part in _STRAY for part in name.parts)]
