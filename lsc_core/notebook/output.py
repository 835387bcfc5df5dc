"""An output folder, in which only our own earlier files are ever replaced."""

import glob
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from lsc_core._support.errors import LscError
from lsc_core._support.files import MANIFEST, replacing, sha256

FORMAT = 1
_LOCK, _SCRATCH = ".lsc.lock", ".lsc-scratch"


class Output:
    """Keeps a manifest of the hash of each file written, to tell them from files made or edited by others."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(str(folder)).expanduser()

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing these files would destroy something."""
        written = self.written()
        for name in names:
            check_ours(self.folder / name, written.get(name, []))

    def write(self, name: str, content: bytes) -> None:
        """Write one file, whole or not at all."""
        self.check([name])
        path = self.folder / name
        # Both versions count as ours, in case the run is killed between the two writes.
        hashes = [*([sha256(path)] if path.exists() else []), hashlib.sha256(content).hexdigest()]
        manifest = json.dumps({"format": FORMAT, "files": self.written() | {name: hashes}}, indent=1)
        for target, data in [(self.folder / MANIFEST, manifest.encode()), (path, content)]:
            with replacing(target) as part:
                part.write_bytes(data)

    def remove(self, names: Iterable[str]) -> None:
        """Remove those of these files that are as we wrote them."""
        written = self.written()
        for name in names:
            if _has_hash(self.folder / name, written.get(name, [])):
                (self.folder / name).unlink()

    def written(self) -> dict[str, list[str]]:
        """The files that we wrote here, with their hashes."""
        if not os.path.lexists(path := self.folder / MANIFEST):
            return {}
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if (manifest := json.loads(path.read_bytes()))["format"] == FORMAT:
                return {name: list(hashes) for name, hashes in manifest["files"].items()}
        raise LscError(
            f"{path} is damaged or from a later version, so earlier results cannot be told from your own "
            "files. Choose another --out."
        )

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep other runs out of the folder, which is made if need be."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                with suppress(NotImplementedError):  # a disk without locks
                    stack.enter_context(FileLock(self.folder / _LOCK, timeout=0))
            except Timeout:
                raise LscError(f"Another run is writing to {self.folder}. Choose another --out.") from None
            yield


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder. Those of killed runs, known by their free locks, are removed first."""
    for mark in glob.glob(os.path.join(glob.escape(tempfile.gettempdir()), "lsc-*", _SCRATCH)):
        with suppress(OSError, NotImplementedError), FileLock(Path(mark).with_name(_LOCK), timeout=0):
            shutil.rmtree(Path(mark).parent)
    with (
        tempfile.TemporaryDirectory(prefix="lsc-", ignore_cleanup_errors=True) as folder,
        Output(folder).alone(),
    ):
        Path(folder, _SCRATCH).touch()  # only now, or another run could find the lock still free
        yield Path(folder)


def to_csv(table: pd.DataFrame, index: bool = True) -> bytes:
    """CSV in which no text can be taken for a formula by a spreadsheet."""

    def plain(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    table = table.reset_index() if index else table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        # `map` would turn whole numbers beside a gap into floats, and round them.
        table[name] = pd.Series([plain(cell) for cell in table[name]], table.index, object)
    table = table.rename(columns=plain)
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()


def check_ours(path: Path, hashes: Iterable[str]) -> None:
    """Refuse to replace anything but a file with one of these hashes, which an earlier run recorded."""
    for parent in path.parents:
        if os.path.lexists(parent) and not parent.is_dir():
            raise LscError(f"{parent} is not a folder. Move it, or choose another --out.")
    if os.path.lexists(path) and not _has_hash(path, hashes):
        raise LscError(
            f"{path} was written or changed by something else, and would be overwritten. "
            "Move it, or choose another --out."
        )


def _has_hash(path: Path, hashes: Iterable[str]) -> bool:
    # We make no links.
    return path.is_file() and not path.is_symlink() and sha256(path) in hashes
