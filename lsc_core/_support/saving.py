"""Files of named arrays: NumPy's .npz, read without pickle and checked for damage."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core._support.files import replacing

Arrays = dict[str, np.ndarray]

FORMAT = 3
"""Of saved spaces and fits. Raise it with any change to what their `to_arrays` returns."""


class Damaged(Exception):
    """A file is not as `write_arrays` left it."""


def pack(value: object) -> np.ndarray:
    """Plain data as an array of JSON bytes, which needs no pickle."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack(array: np.ndarray) -> Any:
    """The inverse of `pack`."""
    return json.loads(array.tobytes())


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Write the file whole or not at all."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        # No checksum covers a zip's list of members, so we keep our own.
        np.savez(file, allow_pickle=False, contents=pack(list(arrays)), **arrays)


def read_arrays(path: Path) -> Arrays:
    """The inverse of `write_arrays`."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return {name: _member(archive, name) for name in unpack(_member(archive, "contents"))}
        except MemoryError:
            raise
        except Exception as error:  # zipfile and numpy have a dozen kinds, depending on the byte
            raise Damaged from error


def save(path: str | Path, kind: str, arrays: Arrays) -> None:
    """Write a file that says what it holds, and in which format."""
    write_arrays(Path(path).expanduser(), {"header": pack({"format": FORMAT, "kind": kind})} | arrays)


def load[Loaded](path: str | Path, kind: str, build: Callable[[Arrays], Loaded]) -> Loaded:
    """Give `build` the arrays that `save` wrote."""
    try:
        arrays = read_arrays(Path(path).expanduser())
        header = unpack(arrays.pop("header"))
        if header["format"] > FORMAT:
            raise LscError(
                f"{path} is in format {header['format']}, and this version of lsc_core reads up to format "
                f"{FORMAT}. Upgrade lsc_core."
            )
        if header["kind"] != kind:
            raise LscError(f"{path} holds a {header['kind']}. Open it with lsc.{header['kind']}.load.")
        return build(arrays)
    except OSError as error:
        raise LscError(f"Cannot read {path}: {error.strerror}.") from error
    except LscError:
        raise
    except (Damaged, LookupError, TypeError, ValueError) as error:
        raise LscError(f"{path} is damaged, or was not written by {kind}.save.") from error


def _member(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # The checksum is tested only at the end, of which a damaged shape would stop short.
        if member.read(1):
            raise Damaged
        return array
