"""A disk cache of arrays, keyed by everything that they were computed from."""

import functools
import hashlib
import json
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from lsc_core.files import PACKAGE, replacing

Arrays = dict[str, np.ndarray]

MAX_BYTES = 10 * 2**30
_SOURCES = ["corpus/**/*.py", "training/*.py", "extraction.py", "measures.py", "space.py", "alignment.py"]


def folder() -> Path:
    """The cache folder: `LSC_CACHE`, or else the platform's usual place."""
    return Path(os.environ.get("LSC_CACHE") or platformdirs.user_cache_dir("lsc_core")).expanduser()


def digest(*parts: object) -> str:
    """A SHA-256 of arrays' bytes and other values' reprs."""
    sha = hashlib.sha256()
    for part in parts:
        data = np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        sha.update(hashlib.sha256(data).digest())
    return sha.hexdigest()


def pack(value: object) -> np.ndarray:
    """Plain data as an array of JSON bytes, which needs no pickle."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack(array: np.ndarray) -> Any:
    """The inverse of `pack`."""
    return json.loads(array.tobytes())


def cached(key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returned for this key before, or a fresh result, which is then kept."""
    path = folder() / "arrays" / f"{digest(code(*_SOURCES), *key)}.npz"
    # A missing or damaged entry is rebuilt. The zip's checksums reveal damage.
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
        with suppress(OSError):
            path.touch()
        return arrays
    arrays = compute()
    # A full or read-only disk must not cost the user the result.
    with suppress(OSError):
        # Private, as a cached corpus may be licensed or confidential text.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        _evict(path.parent)
    return arrays


@functools.cache
def code(*patterns: str) -> str:
    """A hash of these source files, so that a changed algorithm never meets a stale entry."""
    sources = [path.read_bytes() for pattern in patterns for path in sorted(PACKAGE.glob(pattern))]
    return digest(*sources, *map(version, ["numpy", "numba", "regex"]))


def _evict(entries: Path) -> None:
    """Remove the least recently used entries beyond MAX_BYTES."""
    total = 0
    for path in sorted(entries.iterdir(), key=os.path.getmtime, reverse=True):
        total += path.stat().st_size
        if total > MAX_BYTES:
            path.unlink()
