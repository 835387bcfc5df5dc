"""The files in a folder or zip, opened alike whether or not they are compressed."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from lsc_core.errors import LscError
from lsc_core.files import MANIFEST

MAX_UNZIPPED = 64 * 2**30

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class File(NamedTuple):
    """A file on disk or in a zip, with its path from the top of the corpus."""

    path: PurePosixPath
    size: int
    raw: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        """Such as ".csv", also for a .csv.gz."""
        path = PurePosixPath(self.path.name.lower())
        return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Open the file, and turn errors in reading it into plain messages."""
        with _plain_errors(self.path), self.raw() as raw:
            yield _COMPRESSED.get(self.path.suffix.lower(), lambda file: file)(raw)

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        """Open the file as text."""
        try:
            with self.binary() as binary, io.TextIOWrapper(binary, encoding) as text:
                yield text
        except UnicodeError as error:
            raise LscError(
                f"{self.path} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
                "encoding, as in --encoding cp1252 or --encoding utf-16."
            ) from error


def on_disk(top: Path) -> list[File]:
    """The file `top`, or the files under it, less hidden ones and our own earlier results."""
    if not top.is_dir():
        return [_file(top, top.parent)]
    found = []
    for folder, folders, names in os.walk(top):
        folders[:] = [
            name for name in folders if not _is_junk(name) and not Path(folder, name, MANIFEST).exists()
        ]
        found += [_file(Path(folder, name), top) for name in names if not _is_junk(name)]
    return sorted(found)


def unzipped(files: list[File], stack: ExitStack) -> list[File]:
    """The files, with each zip replaced by its members. Nothing is written to disk."""
    found = []
    for file in files:
        if file.suffix != ".zip":
            found.append(file)
            continue
        with _plain_errors(file.path):
            archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.raw())))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED:
            raise LscError(f"{file.path} unpacks to more than the limit of {MAX_UNZIPPED // 2**30} GB.")
        for member in archive.infolist():
            path = file.path.with_suffix("") / member.filename.lstrip("/")
            if member.flag_bits & 1:
                raise LscError(f"{file.path} is protected by a password. Unpack it first.")
            if not member.is_dir() and not any(map(_is_junk, path.parts)):
                found.append(File(path, member.file_size, partial(archive.open, member)))
    return sorted(found, key=lambda file: file.path)


def _file(path: Path, top: Path) -> File:
    relative = PurePosixPath(path.relative_to(top).as_posix())
    with _plain_errors(relative):
        return File(relative, path.stat().st_size, lambda: path.open("rb"))


def _is_junk(name: str) -> bool:
    return name.startswith((".", "~$")) or name in {"__MACOSX", "Thumbs.db", "desktop.ini"}


@contextmanager
def _plain_errors(path: PurePosixPath) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise LscError(f"{path} is damaged ({error}). Fetch it again.") from error
    except (OSError, NotImplementedError) as error:
        raise LscError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
