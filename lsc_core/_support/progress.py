"""Progress bars that reach the person waiting and stay out of saved notebooks."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tqdm import tqdm

_FORMAT = "{desc}: {percentage:3.0f}%|{bar:24}| {elapsed}<{remaining}"


@contextmanager
def progress(description: str, total: int | None = None, unit: str = "") -> Iterator[tqdm]:
    """A bar for one long step. It shows after a second and is gone when the step ends."""
    in_kernel = "ipykernel" in sys.modules and hasattr(sys.stderr, "pub_thread")
    with tqdm(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=True,
        bar_format=_FORMAT if total else None,
        file=_KernelLine() if in_kernel else sys.stderr,
        disable=False if in_kernel else None,
        leave=False,
        delay=1,
        mininterval=0.25,
    ) as bar:
        yield bar


class _KernelLine:
    """Shows the bar as one output that is blanked at the end, and on the terminal that runs papermill."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = text.replace("\x1b[A", "").strip()  # a nested bar moves the terminal's cursor up
        line = {"text/plain": shown} if shown else {}
        if self.output is None:
            self.output = display(line, raw=True, display_id=True)
        else:
            self.output.update(line, raw=True)
        # In a kernel this descriptor leads past the notebook, to the parent's terminal.
        with suppress(OSError):
            if os.isatty(sys.stderr.fileno()):
                os.write(sys.stderr.fileno(), text.encode())

    def flush(self) -> None:
        pass
