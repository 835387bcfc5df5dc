"""Hot loops, compiled by numba and kept on disk. Its own `cache=True` is not safe for them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache

from lsc_core._support.sources import code


class _Cache(FunctionCache):
    def save_overload(self, sig: Any, data: Any) -> None:
        # Two processes that saved different signatures at once would give them the same file.
        with suppress(OSError, NotImplementedError), FileLock(Path(self.cache_path) / "numba.lock"):
            super().save_overload(sig, data)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, for a function that releases the GIL."""

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba watches only a function's own file, but builds in kernels and constants from its imports too.
        # It names its files after the function.
        function.__qualname__ += "_" + code(function.__code__.co_filename)[:8]
        dispatcher = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
            dispatcher._cache = _Cache(function)
        return dispatcher

    return decorate
