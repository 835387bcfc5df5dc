"""The files in a folder or zip, opened alike whether or not they are compressed."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from lsc_core._support.errors import LscError
from lsc_core._support.files import MANIFEST

FREE_BYTES = 256 * 2**20
MAX_RATIO = 100
"""A source may unpack to FREE_BYTES plus this many times its size on disk."""
LINE_BYTES = 64
"""What a line of text counts for besides its bytes, as even a blank one takes time."""

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# The dumps of Reddit are packed with zstd's largest window.
_COMPRESSED[".zst"] = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})
_DAMAGE: tuple[type[Exception], ...] = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError)
_DAMAGE += (zstd.ZstdError, EOFError, NotImplementedError)
_BLOCK = 2**16


class NotText(LscError):
    """A file is not in the encoding that it was read in. Which advice is safe depends on the other files."""


class Allowance:
    """The bytes that may still be unpacked. A source's files share one, so nesting gains nothing."""

    def __init__(self, size: int) -> None:
        self.left = FREE_BYTES + MAX_RATIO * size


class File(NamedTuple):
    """A file on disk or in a zip, with its path from the top of the corpus."""

    path: PurePosixPath
    size: int
    raw: Callable[[], IO[Any]]
    allowance: Allowance

    @property
    def suffix(self) -> str:
        """Such as ".csv", also for a .csv.gz."""
        path = PurePosixPath(self.path.name.lower())
        return PurePosixPath(path.stem if path.suffix in _COMPRESSED else path).suffix

    @property
    def stem(self) -> PurePosixPath:
        """The path without the suffixes of its format and its compression."""
        path = self.path.with_suffix("") if self.path.suffix.lower() in _COMPRESSED else self.path
        return path.with_suffix("")

    def spend(self, size: int) -> None:
        """Count bytes that are unpacked from this file, and refuse too many."""
        self.allowance.left -= size
        if self.allowance.left < 0:
            raise LscError(
                f"{self.path} unpacks to more than the limit, which is {MAX_RATIO} times the corpus's size "
                f"on disk plus {FREE_BYTES // 2**20} MB. If you trust it, unpack it or save it as CSV."
            )

    @contextmanager
    def binary(self) -> Iterator[Any]:
        """Open the file, and turn errors in reading it into plain messages."""
        with plain_errors(self.path, ValueError):  # from a zip's names or offsets
            raw = self.raw()
        with plain_errors(self.path), raw:
            unpack = _COMPRESSED.get(self.path.suffix.lower())
            yield _metered(unpack(raw), lambda data: self.spend(len(data))) if unpack else raw

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Open the file for a library that jumps about in it."""
        with self.binary() as binary:
            yield binary if binary.seekable() else io.BytesIO(binary.read())

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        """Open the file as text."""
        name = encoding.removesuffix("-sig")
        try:
            with self.binary() as binary:
                lines = _metered(binary, lambda data: self.spend(LINE_BYTES * data.count(b"\n")))
                # UTF-16 without a byte order mark decodes without error, as letters between NULs.
                start = lines.peek()[:1000].decode(encoding, "ignore")
                if start.count("\0") > 1 + len(start) // 20:
                    raise UnicodeError
                # So does UTF-8 as cp1252, with two false letters for each accented one.
                if not name.startswith("utf") and is_utf8(lines.peek()):
                    raise LscError(
                        f"{self.path} is UTF-8, not {name}. Save all as UTF-8 and drop --encoding."
                    )
                with io.TextIOWrapper(lines, encoding) as text:
                    yield text
        except UnicodeError as error:
            where = self._bad_byte(encoding)
            raise NotText(f"{self.path} is not {name} text{where}. Save it as UTF-8.") from error

    def _bad_byte(self, encoding: str) -> str:
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        with self.binary() as binary, suppress(UnicodeError):
            try:
                while block := binary.read(_BLOCK):
                    line += decoder.decode(block).count("\n")
                decoder.decode(b"", final=True)
            except UnicodeDecodeError as error:
                line += error.object[: error.start].count(b"\n")
                return f" (line {line} has the byte 0x{error.object[error.start]:02X})"
        return ""

    def archive(self, binary: IO[bytes]) -> zipfile.ZipFile:
        """The open file as a zip, if it is safe to unpack."""
        with plain_errors(self.path, ValueError):
            archive = zipfile.ZipFile(binary)
        for member in archive.infolist():
            # zipfile stops at a member's stated size only with these two methods.
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise LscError(f"{self.path} has a password or an unusual compression. Unpack it first.")
            self.spend(member.file_size)
        return archive


class _Metered(io.RawIOBase):
    """A stream that shows what is read from it to `spend`."""

    def __init__(self, stream: Any, spend: Callable[[bytes], None]) -> None:
        self.stream, self.spend = stream, spend

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.spend(data := self.stream.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)


def _metered(stream: Any, spend: Callable[[bytes], None]) -> io.BufferedReader:
    return io.BufferedReader(_Metered(stream, spend), _BLOCK)


def is_utf8(start: bytes) -> bool:
    """Whether a file's first bytes hold characters beyond ASCII, and are UTF-8."""
    with suppress(UnicodeError):
        return not codecs.getincrementaldecoder("utf-8")().decode(start).isascii()
    return False


def with_advice(error: NotText, files: list[File]) -> LscError:
    """The error, with the advice to name an encoding unless that would spoil the rest of the corpus."""
    wide = set()
    for file in files:
        with suppress(LscError), file.binary() as binary:
            start = binary.read(2**22)
            valid = start.decode("utf-8", "ignore").encode()
            wide.add(b"\0" in start[:1000])  # UTF-16
            # Other encodings make a valid character now and then, but seldom most of the time.
            if len(wide) > 1 or len(valid) - len(valid.decode("ascii", "ignore")) > len(start) - len(valid):
                return error
    return LscError(
        f"{str(error)[:-1]}, or name its encoding, as in --encoding cp1252 (Excel's plain CSV) or "
        "--encoding utf-16-le."
    )


def on_disk(top: Path) -> list[File]:
    """The file `top`, or the files under it, less hidden ones and our own earlier results."""
    with plain_errors(top.name):
        paths = list(_walk(top)) if top.is_dir() else [top]
        sizes = [path.stat().st_size for path in paths]
    base, allowance = top if top.is_dir() else top.parent, Allowance(sum(sizes))
    files = [
        File(
            PurePosixPath(printable(path.relative_to(base).as_posix())),
            size,
            partial(path.open, "rb"),
            allowance,
        )
        for path, size in zip(paths, sizes, strict=True)
    ]
    return sorted(files, key=lambda file: file.path)


def unzipped(files: list[File], stack: ExitStack) -> list[File]:
    """The files, with each zip replaced by its members. Nothing is written to disk."""
    found = [file for file in files if file.suffix != ".zip"]
    for file in (file for file in files if file.suffix == ".zip"):
        with plain_errors(file.path):
            archive = file.archive(stack.enter_context(file.raw()))
        for member in archive.infolist():
            name = member.filename.replace("\\", "/").lstrip("/")  # PowerShell writes backslashes
            path = file.path.with_suffix("") / name
            if name and not name.endswith("/") and not any(map(_is_junk, path.parts)):
                found.append(File(path, member.file_size, partial(archive.open, member), file.allowance))
    return sorted(found, key=lambda file: file.path)


def printable(text: str) -> str:
    """Without the half characters of undecodable file names and cut JSON, which cannot be written out."""
    return text if text.isascii() else re.sub(r"[\ud800-\udfff]", "\ufffd", text)


@contextmanager
def plain_errors(path: object, *damage: type[Exception]) -> Iterator[None]:
    """Turn errors in reading into messages. `damage` adds to the errors that mean a damaged file."""
    try:
        yield
    except LscError:
        raise
    except _DAMAGE + damage as error:
        reason = " ".join(str(error).split())[:100]
        raise LscError(f"{path} is damaged, or is not what its name says ({reason}).") from error
    except OSError as error:
        raise LscError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from error


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if _is_junk(path.name):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink() and not (path / MANIFEST).exists():
            yield from _walk(path)


def _is_junk(name: str) -> bool:
    return name.startswith((".", "~$")) or name in {"__MACOSX", "Thumbs.db", "desktop.ini"}
