"""An output folder, in which only our own earlier files are ever replaced."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lsc_core.errors import LscError
from lsc_core.files import MANIFEST, replacing

FORMAT = 1


class Output:
    """Keeps a manifest of the hash of each file written, to tell them from files made or edited by others."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(str(folder)).expanduser()

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing these files would destroy something."""
        if self.folder.exists() and not self.folder.is_dir():
            raise LscError(f"{self.folder.name} is a file, and --out must be a folder.")
        written = self.written()
        for name in names:
            path = self.folder / name
            if path.exists() and not (path.is_file() and _hash(path.read_bytes()) in written.get(name, [])):
                raise LscError(
                    f"{self.folder.name}/{name} was written or changed by something else, and would be "
                    "overwritten. Move it, or choose another --out."
                )

    def write(self, name: str, content: bytes) -> None:
        """Write one file, whole or not at all."""
        self.check([name])
        written = self.written()
        # Both versions count as ours, in case the run is killed between the two writes.
        written[name] = [*written.get(name, [])[-1:], _hash(content)]
        manifest = json.dumps({"format": FORMAT, "files": written}, indent=1).encode()
        for path, data in [(self.folder / MANIFEST, manifest), (self.folder / name, content)]:
            with replacing(path) as scratch:
                scratch.write_bytes(data)

    def written(self) -> dict[str, list[str]]:
        """The files that we wrote here, with their hashes."""
        try:
            return json.loads((self.folder / MANIFEST).read_bytes())["files"]
        except (OSError, ValueError, KeyError):
            return {}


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


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
