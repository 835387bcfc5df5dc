"""Copy the notebooks out for editing, and open them in JupyterLab."""

import os
from collections.abc import Sequence
from pathlib import Path

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED, replacing

# The copy has the repository's layout, so that relative links and the manual's commands work in it.
_PATTERNS = ["notebooks/**/*", "docs/**/*", "figures/*", "LICENSE"]
_STRAY = {"__pycache__", "refresh.py", "results"}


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

    copy_notebooks(folder)
    root = folder.expanduser().resolve()
    LabApp.launch_instance(
        [
            str(root / "notebooks" / "index.ipynb"),
            f"--ServerApp.root_dir={root}",
            "--ServerApp.kernel_spec_manager_class=lsc_core.runner.kernels.OwnKernelSpecs",
            *options,
        ]
    )


def _shipped() -> list[Path]:
    paths = [path for pattern in _PATTERNS for path in SHIPPED.glob(pattern) if path.is_file()]
    names = sorted(path.relative_to(SHIPPED) for path in paths)
    return [name for name in names if not any(part[0] == "." or part in _STRAY for part in name.parts)]
