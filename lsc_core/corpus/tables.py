"""Documents from a table with a date column and a text column, and from plain text."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import is_short, parse_year
from lsc_core.errors import LscError

Row = tuple[str, Sequence[Any]]
"""Where a row is, for messages, and its cells."""

COMPRESSED: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NAMES = {
    "date": {"date", "year", "decade", "datetime", "timestamp", "published", "pubdate"},
    "text": {"text", "content", "body", "fulltext", "transcript"},
}
_SAMPLE_ROWS = 200


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """Open a text file, which may be compressed, and turn reading errors into plain messages."""
    try:
        with COMPRESSED.get(path.suffix.lower(), open)(path, "rt", encoding=encoding) as file:
            yield file
    except UnicodeError as error:
        raise LscError(
            f"{path.name} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise LscError(f"Cannot read {path.name}: {error}.") from error


def read_lines(path: Path, encoding: str) -> Iterator[Document]:
    """An undated text file, in blocks of whole lines."""
    with open_text(path, encoding) as file:
        while block := file.read(2**18) + file.readline():
            yield Document(None, block)


def read_csv(
    path: Path, encoding: str, date_column: str | None, text_column: str | None, dated: bool
) -> Iterator[Document]:
    """The rows of a CSV or TSV file."""
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole book
    with open_text(path, encoding) as file:
        delimiter, skip = _layout(file.read(2**20), {date_column, text_column})
        file.seek(0)
        rows = islice(_rows(file, delimiter, path.name), skip, None)
        _, header = next(rows, ("", []))
        yield from read_rows(header, rows, path.name, date_column, text_column, dated)


def read_rows(
    header: Sequence[str],
    rows: Iterator[Row],
    name: str,
    date_column: str | None,
    text_column: str | None,
    dated: bool,
) -> Iterator[Document]:
    """Documents from any table, given as its header and its rows."""
    header = [str(cell).strip() for cell in header]
    sample = list(islice(rows, _SAMPLE_ROWS))
    cells = [row for _, row in sample]
    text = _column("text", text_column, header, cells, name)
    date = _column("date", date_column, header, cells, name) if dated else None
    short, ancient = None, False
    for where, row in chain(sample, rows):
        if any(str(cell).strip() for cell in row[len(header) :]):
            raise LscError(
                f"{name}, {where}: there are {len(row)} cells under {len(header)} column names. "
                "Put quotes round a text that holds the separator."
            )
        row = [*row, *[""] * len(header)]
        if str(row[text]).strip() == header[text]:  # the header again, where files were joined
            continue
        value = "" if date is None else row[date]
        try:
            year = parse_year(value)
        except LscError as error:
            raise LscError(f"{name}, {where}: {error}") from None
        if is_short(value):
            short = short or f"{name}, {where}: the year {value!r}"
        elif year is not None and year < 1000:
            ancient = True
        yield Document(year, str(row[text]))
    # Among years such as -50 or 350, a bare 84 does mean 84.
    if short and not ancient:
        raise LscError(f"{short} is ambiguous. Write it in full, as in 1984 or 84 AD.")


def _rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    """The rows that are not blank."""
    # Strict, because a stray quote would otherwise swallow the following rows in silence.
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield f"line {line}", row
            line = reader.line_num + 1
    except csv.Error as error:
        raise LscError(
            f"{name}, line {line}: a quotation mark is not closed or not doubled. Put the whole cell "
            'in quotes and write each quote inside it as "".'
        ) from error


def _layout(start: str, given: set[str | None]) -> tuple[str, int]:
    """The separator, and the number of rows above the header, that best explain the start of a file."""
    best, layout = (0, False), (",", 0)
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in islice(reader, 50) if any(cell.strip() for cell in row)]
        for i, (row, below) in enumerate(zip(rows, [*rows[1:], []], strict=False)):
            if sum(bool(cell.strip()) for cell in row) < 2 or any(len(cell) > 100 for cell in row):
                continue
            named = sum(any(_named(kind, cell) for cell in row) for kind in _NAMES)
            named += sum(cell.strip() in given for cell in row)
            heads_dates = len(row) == len(below) and any(map(_is_date, below))
            if not any(map(_is_date, row)) and (named, heads_dates) > best:
                best, layout = (named, heads_dates), (delimiter, i)
    return layout


def _column(kind: str, given: str | None, header: list[str], rows: list[Sequence[Any]], name: str) -> int:
    """The one column of this kind: as given, or by its name, or else by what it holds."""
    if given is not None:
        found = [i for i, cell in enumerate(header) if cell.lower() == str(given).strip().lower()]
    else:
        looks = _is_date if kind == "date" else _is_text
        filled = [[row[i] for row in rows if i < len(row) and row[i] != ""] for i in range(len(header))]
        fitting = [i for i, cells in enumerate(filled) if 2 * sum(map(looks, cells)) > len(cells)]
        exact = [i for i, cell in enumerate(header) if cell.lower() in _NAMES[kind]]
        # "release_date" is a date, but "text_id" is no text.
        named = [i for i, cell in enumerate(header) if i in exact or (_named(kind, cell) and i in fitting)]
        found = named or [i for i in fitting if not re.search(r"(?i)(\b|_)(id|no|nr)\b", header[i])]
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"more than one possible {kind} column ({', '.join(repr(header[i]) for i in found)})"
    else:
        problem = f"no {kind} column" + (f" named {given!r}" if given is not None else "")
    columns = ", ".join(repr(cell[:40]) for cell in header[:30]) or "none"
    raise LscError(f"{name} has {problem}. Its columns are: {columns}. Choose one with --{kind}-column.")


def _named(kind: str, cell: str) -> bool:
    words = re.findall(r"[a-z]+", cell.lower())
    return len(words) <= 3 and not _NAMES[kind].isdisjoint(words)


def _is_date(cell: object) -> bool:
    try:
        year = parse_year(cell) if len(str(cell)) <= 40 else None
    except LscError:
        return False
    return year is not None and (year < 0 or year >= 1000)


def _is_text(cell: object) -> bool:
    return len(str(cell)[:1000].split()) >= 5 and not _is_date(cell)
