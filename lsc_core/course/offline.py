"""Lessons without their downloads. Running a cell clears its output, so the saved one is shown again."""

from collections.abc import Callable

import nbformat
from IPython import get_ipython
from IPython.display import display

from lsc_core._support.errors import LscError
from lsc_core._support.files import SHIPPED
from lsc_core.notebook.display import say

_NOTE = "Not run, for want of the download."


def optional[Loaded](load: Callable[[], Loaded]) -> Loaded | None:
    """What `load` returns. If its data cannot be had, say how to get it and return None."""
    try:
        return load()
    except LscError as error:
        say(str(error), "In a notebook, a cell with “%env LSC_DATA=the/folder” sets it.")
        say("The cells that need it are skipped and show saved results. The rest of the lesson runs.")
        return None


def available(loaded: object) -> bool:
    """Whether `optional` gave something. If not, show what the running cell has in the installed lesson."""
    if loaded is None:
        shell = get_ipython()
        saved = _saved(shell.user_ns["In"][-1]) if shell else []
        say(_NOTE, "This result was saved from sotu:" if saved else "")
        for output in saved:
            display(output.data, metadata=output.metadata, raw=True)
    return loaded is not None


def _saved(source: str) -> list[nbformat.NotebookNode]:
    for path in SHIPPED.glob("notebooks/course/*.ipynb"):
        for cell in nbformat.v4.reads(path.read_text("utf-8")).cells:
            if cell.source.strip() == source.strip():
                # In a clone the installed lesson is the student's own, and may have been saved with the note.
                shown = [output for output in cell.get("outputs", []) if "data" in output]
                return [output for output in shown if not output.data.get("text/plain", "").startswith(_NOTE)]
    return []
