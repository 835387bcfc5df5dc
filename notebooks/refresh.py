"""Refresh the notebooks' saved outputs, and figures/, from the code as it is now."""

import shutil
import tempfile
from pathlib import Path

import nbformat

from lsc_core.course import refresh as course
from lsc_core.workflow.commands import ANALYZE, NOTEBOOKS, PAPER, reproduce

FIGURES = Path(__file__).parent.parent / "figures"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        reproduce({"corpus": "pm"}, out)
        for name in NOTEBOOKS:
            notebook = nbformat.read(out / "notebooks" / name, 4)
            # Without papermill's cell, the notebook's own defaults hold again.
            notebook.cells = [
                c for c in notebook.cells if "injected-parameters" not in c.metadata.get("tags", [])
            ]
            nbformat.write(notebook, PAPER / name)
        shutil.copytree(out / "figures", FIGURES, dirs_exist_ok=True)
    # These quote their corpus, so they stay on sotu, which is in the public domain.
    for path in [ANALYZE, *course.notebooks()]:
        course.refresh(path)


if __name__ == "__main__":
    main()
