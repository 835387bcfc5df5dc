"""A disk cache of arrays, keyed by everything that they were computed from."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from lsc_core._support.saving import Arrays, Damaged, read_arrays, write_arrays
from lsc_core._support.sources import code, digest

MAX_BYTES = 10 * 2**30
# The folder may hold other people's files, and those are never counted or removed.
_OURS = re.compile(r"[0-9a-f]{64}\.(npz|lock)|\.[0-9a-f]{32}\.part")
_ABANDONED = 3600  # seconds without a write, after which a scratch file must be a killed run's
_BYPASSED = ContextVar("bypassed", default=False)


def folder() -> Path:
    """The cache folder: `LSC_CACHE`, or else the platform's usual place."""
    return Path(os.environ.get("LSC_CACHE") or platformdirs.user_cache_dir("lsc_core")).expanduser()


def cached(key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returned for this key before, or a fresh result, which is then kept.

    The code of its module, and of all that this imports, is part of the key.
    """
    if _BYPASSED.get():
        return compute()
    path = folder() / "arrays" / f"{digest(code(compute.__code__.co_filename), *key)}.npz"
    if (arrays := _read(path)) is not None:
        return arrays
    with _turn(path):
        # Another run may have made it while this one waited.
        if (arrays := _read(path)) is None:
            arrays = compute()
            # A full or read-only disk must not cost the user the result.
            with suppress(OSError):
                write_arrays(path, arrays)
            _evict()
    return arrays


@contextmanager
def bypassed() -> Iterator[None]:
    """Compute everything afresh, and keep nothing, so that it can be timed."""
    token = _BYPASSED.set(True)
    try:
        yield
    finally:
        _BYPASSED.reset(token)


def size() -> int:
    """The bytes that cached corpora and models take."""
    return sum(stat.st_size for stat in _files().values())


def clear() -> None:
    """Remove all cached corpora and models. Downloads stay, and so does whatever is not ours."""
    for path in _files():
        path.unlink(missing_ok=True)


def _read(path: Path) -> Arrays | None:
    try:
        arrays = read_arrays(path)
    except OSError, Damaged:
        return None
    with suppress(OSError):
        os.utime(path)
    return arrays


@contextmanager
def _turn(path: Path) -> Iterator[None]:
    """Wait for any other run that is making this entry. The lock only saves work, so we can do without."""
    from filelock import FileLock

    lock = path.with_suffix(".lock")
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            # Private, as a cached corpus may be licensed or confidential text.
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock))
            stack.callback(_remove, lock)
        yield


def _files() -> dict[Path, os.stat_result]:
    found = {}
    for path in folder().glob("arrays/*"):
        if _OURS.fullmatch(path.name):
            with suppress(OSError):  # another run may just have removed it
                found[path] = path.stat()
    return found


def _evict() -> None:
    """Remove abandoned scratch files, and the least recently used entries beyond MAX_BYTES."""
    total = 0
    for path, stat in sorted(_files().items(), key=lambda item: -item[1].st_mtime):
        if path.suffix == ".npz":
            # The newest stays whatever its size, as other runs may be waiting for it.
            if total and total + stat.st_size > MAX_BYTES:
                _remove(path)
            total += stat.st_size
        elif path.suffix == ".part" and time.time() - stat.st_mtime > _ABANDONED:
            _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
