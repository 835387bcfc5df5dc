"""Tables that give a folder's files their dates and labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from lsc_core._support.errors import LscError
from lsc_core.corpus.dates import Date
from lsc_core.corpus.readers.columns import LIKELY, OBJECT, PLAIN, NoColumn, date_rank, text_rank
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.readers.rows import Context, Dating, Table, citing, fitted, label_columns, long_columns
from lsc_core.corpus.readers.tables import tables_in


class Entry(NamedTuple):
    """What a table says of one file."""

    date: Date | None
    labels: dict[str, str]
    source: str
    origin: str


class Catalogue:
    """Finds files by the ways in which tables name them, and gathers what the tables say."""

    def __init__(self, files: Sequence[File]) -> None:
        self.entries: dict[PurePosixPath, Entry] = {}
        self._taken: set[File] = set()
        self._stems = {file.stem for file in files}
        self._folders = {_plain(file.path.parent.name) for file in files} - {""}
        self._paths: dict[str, set[PurePosixPath]] = defaultdict(set)
        self._ids: dict[str, set[PurePosixPath]] = defaultdict(set)
        for file in files:
            for path in {file.path, file.path.with_suffix(""), file.stem}:
                parts = _plain(str(path)).split("/")
                for i in range(len(parts)):
                    self._paths["/".join(parts[i:])].add(file.path)
            # Project Gutenberg's book 1342 is pg1342.txt, 1342-0.txt or PG1342_text.txt.
            if match := re.match(r"[a-z]*(\d+)", _plain(file.path.name)):
                self._ids[match[0]].add(file.path)
                self._ids[match[1]].add(file.path)

    def is_beside(self, table: File) -> bool:
        """Whether a table has the name of one of the files."""
        return table.stem in self._stems

    def add(self, file: File, context: Context, asked: bool) -> bool:
        """Take in a table if it names the files, and say whether it does."""
        try:
            with tables_in(file, context) as tables:
                found = [self._add(table, file, context, asked) for table in tables.values()]
        except LscError:
            # A table that has nothing to do with the texts need not be readable.
            if asked or file in self._taken or self._is_mentioned_in(file):
                raise
            return False
        if asked and not any(found):
            example = min(path for paths in self._paths.values() for path in paths)
            raise LscError(f"No column of {file.path} names the corpus's files, such as {example}.")
        if _is_catalogue(file) and not any(found):
            context.dropped[f"metadata that names too few of the files ({file.path})"] = 1
        return any(found)

    def _is_mentioned_in(self, table: File) -> bool:
        with table.binary() as binary:
            start = binary.read(2**16).replace(b"\0", b"").decode("latin-1")
        cells = re.split(r'[,;\t|"\r\n]', start)
        return _is_catalogue(table) or any(self._files(cell.strip(), table, False) for cell in cells)

    def _key(self, table: Table, rows: list[list[str]], file: File, asked: bool) -> int | None:
        """The column that names the files, if the table is a list of them."""
        loose, named = asked or _is_catalogue(file), {}
        for i, name in enumerate(table.header):
            if loose or date_rank(name) < LIKELY:
                found = [self._files(row[i], file, loose and _is_id(name)) for row in rows if i < len(row)]
                named[i] = len(set().union(*found)), _is_id(name), sum(map(bool, found))
        key = max(named, key=lambda i: named[i][:2], default=0)
        files, _, hits = named.get(key, (0, False, 0))
        if not files or not (asked or 2 * files > min(len(self._stems), len(rows))):
            return None
        # Passages that say which file they came from are a corpus, and no list of those files.
        return key if loose or (hits <= 2 * files and files >= min(2, len(rows))) else None

    def _add(self, table: Table, file: File, context: Context, asked: bool) -> bool:
        if not table.header and not asked:
            return False
        table, sample, top = table.sampled()
        # a.json describes a.txt, unless it has a text of its own.
        if len(top) == 1 and self.is_beside(file) and PLAIN not in map(text_rank, table.header):
            own = Table(table.name, [*table.header, ""], iter([(1, [*top[0], str(file.stem)])]))
            (table, sample, top), title = own.sampled(), "the table beside each file"
        else:
            title = table.name
        loose = asked or _is_catalogue(file)
        # A table of the corpus's own texts may be huge, so only its start is searched.
        rows = [row for _, row in table.rows] if loose or file.size < 2**24 else top
        if (key := self._key(table, rows, file, asked)) is None:
            return False
        self._taken.add(file)
        loose = loose and _is_id(table.header[key])
        if rows is top:
            rows = [row for _, row in table.rows]
        dating = None
        if context.columns.dated:
            try:
                dating = Dating(sample, top, None if date_rank(table.header[key]) >= LIKELY else key, context)
            except NoColumn:
                if context.columns.date:
                    raise
        unused = {key, *long_columns(sample), *(dating.used if dating else ())}
        labelled, cite = label_columns(table.header, unused), citing(table.header, unused)
        origin = f"{dating.origin} of {title}" if dating else ""
        for row in rows:
            where = f"{table.name}, the row of {row[key][:60]!r}" if key < len(row) else table.name
            row = fitted(row, len(table.header), where)
            if not (paths := self._files(row[key], file, loose)):
                context.dropped[f"rows of {table.name} that name no file"] += row != table.header
                continue
            if len({path.parent for path in paths}) > 1 and ";" not in row[key]:
                raise LscError(f"{where}: several files have that name. Give its path, as in {min(paths)}.")
            date = dating.date(row, where) if dating else None
            labels = {name: row[i] for name, i in labelled if row[i] is not OBJECT}
            for path in paths:
                self._enter(path, Entry(date, labels, cite(row, str(path)) if cite else "", origin), where)
        if dating:
            dating.check()
        return True

    def _enter(self, path: PurePosixPath, new: Entry, where: str) -> None:
        old = self.entries.get(path, new)
        if old.date and new.date and not old.date.agrees(new.date):
            raise LscError(f"{where}: {path} already has another date, in {old.date.year}.")
        self.entries[path] = (old if old.date else new)._replace(labels=new.labels | old.labels)

    def _files(self, cell: str, table: File, loose: bool) -> set[PurePosixPath]:
        """The files that a cell names: by their paths or the ends of them, with or without a suffix."""
        if not cell or len(cell) > 1000:
            return set()
        whole, found = _plain(cell), set[PurePosixPath]()
        # Zotero lists an item's files, by their full paths.
        for name in [whole] if whole in self._paths else map(str.strip, whole.split(";")):
            parts = name.split("/")
            keys = [
                f"{_plain(str(table.path.parent))}/{name}",
                *("/".join(parts[i:]) for i in range(len(parts))),
            ]
            keys += [re.sub(r"\.[a-z]{2,6}$", "", key) for key in keys]  # a.pdf may since have become a.txt
            paths = next((self._paths[key] for key in keys if key in self._paths), set())
            # The end of other/a.txt does not name mine/a.txt if there is a folder called other.
            if len(parts) > 1 and parts[-2] in self._folders:
                paths = {path for path in paths if _plain(path.parent.name) == parts[-2]}
            found |= paths
        return found or (self._ids.get(whole.removesuffix(".0"), found) if loose else found)


def _is_catalogue(file: File) -> bool:
    return bool(re.search("meta|catalog", file.path.name.lower()))


def _is_id(name: str) -> bool:
    """Whether a number in this column could be a file's, and not a count that happens to fit."""
    return bool(re.search(r"(?i)^$|file|path|name|book|text|key|gutenberg|(id|no|nr|num|number)\W*$", name))


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")
