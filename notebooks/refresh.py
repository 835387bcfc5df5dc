"""Refresh the notebooks' saved outputs, and figures/, from the code as it is now."""

import shutil
import tempfile
from pathlib import Path

import nbformat

from lsc_core.workflow.commands import NOTEBOOKS, PAPER, reproduce

FIGURES = Path(__file__).parent.parent / "figures"


def save(executed: Path, source: Path) -> None:
    """Keep the outputs but not papermill's cell, so that the notebook's own defaults hold again."""
    notebook = nbformat.read(executed, 4)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.get("tags", [])]
    nbformat.write(notebook, source)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        reproduce({"corpus": "pm"}, out)
        for name in NOTEBOOKS:
            save(out / "notebooks" / name, PAPER / name)
        shutil.copytree(out / "figures", FIGURES, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
