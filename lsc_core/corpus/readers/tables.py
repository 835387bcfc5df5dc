"""Tables in any format, as documents."""

import csv
import io
import json
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, tee
from typing import IO, Any

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import is_date
from lsc_core.corpus.readers.columns import SAMPLE_ROWS, Columns, Row, find_header, read_rows
from lsc_core.corpus.readers.files import File, plain_errors, printable

TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet")
_TOP = 50  # rows in which to look for the header


def read_table(file: File, encoding: str, columns: Columns, dropped: Counter[str]) -> Iterator[Document]:
    """A document for each row of the file's table, or of a workbook's tables."""
    name = str(file.path)
    if file.suffix in (".xlsx", ".parquet"):
        # Both libraries raise errors of any kind for a damaged file.
        with file.binary() as stream, plain_errors(name, Exception):
            binary = stream if stream.seekable() else io.BytesIO(stream.read())
            if file.suffix == ".xlsx":
                yield from _read_sheets(file, binary, columns, dropped)
            else:
                yield from read_records(_parquet(file, binary), columns, name)
    else:
        with file.text(encoding) as text:
            if "json" in file.suffix:
                yield from read_records(_json(text, name), columns, name)
            else:
                yield from read_rows(name, _csv(text, name, columns), columns)


def read_records(source: pd.DataFrame | Iterable[Any], columns: Columns, name: str) -> Iterator[Document]:
    """Documents from a DataFrame, or from any iterable of dicts or of (date, text) pairs."""
    if isinstance(source, pd.DataFrame):
        if isinstance(source.index, pd.DatetimeIndex) or any(source.index.names):
            source = source.reset_index(allow_duplicates=True)
        header, rows = list(source.columns), source.itertuples(index=False, name=None)
    else:
        records = map(_as_dict, source)
        sample = list(islice(records, SAMPLE_ROWS))
        header = list(dict.fromkeys(chain(*sample)))
        rows = (map(record.get, header) for record in chain(sample, records))
    return read_rows(name, chain([("", [printable(str(cell)) for cell in header])], _numbered(rows)), columns)


def _as_dict(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    if hasattr(record, "_asdict"):
        return record._asdict()
    if isinstance(record, tuple | list) and len(record) == 2:
        return {"date": record[0], "text": record[1]}
    raise LscError(f"Each document must be a dict or a (date, text) pair, not {str(record)[:40]!r}.")


def _numbered(rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    """The rows that are not blank, with their cells as strings."""
    for number, row in enumerate(rows, 1):
        if any(cells := [_string(cell).strip() for cell in row]):
            yield f"row {number}", cells


def _string(cell: Any) -> str:
    """A list of words becomes a text, and a list of such lists, lines."""
    if isinstance(cell, str):
        return printable(cell)
    if isinstance(cell, list | tuple | np.ndarray):
        return ("\n" if len(cell) and not isinstance(cell[0], str) else " ").join(map(_string, cell))
    if isinstance(cell, bytes):
        raise LscError("A cell holds bytes. Decode it to text first.")
    return "" if cell is None or pd.isna(cell) is True else str(cell)


def _csv(text: IO[str], name: str, columns: Columns) -> Iterator[Row]:
    """The rows from the header on, by the separator that gives the likeliest header."""
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole book
    start = text.read(2**20) + text.readline()
    headers = {}
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        top = [cells for row in islice(reader, _TOP) if any(cells := [cell.strip() for cell in row])]
        score, place = find_header(top, columns)
        headers[delimiter] = score, place, len(top[place]) if top else 0
    delimiter = max(headers, key=lambda delimiter: headers[delimiter][0])
    _, place, width = headers[delimiter]
    return islice(_csv_rows(chain(io.StringIO(start), text), delimiter, width, name), place, None)


def _csv_rows(lines: Iterator[str], delimiter: str, width: int, name: str) -> Iterator[Row]:
    number = 1
    while line := next(lines, ""):
        row, where = line.split(delimiter), f"line {number}"
        if '"' in line:
            lines, *copies = tee(lines, 3)
            row, more = _quoted_row(line, delimiter, width, copies.pop(), copies.pop())
            if not row:
                raise LscError(
                    f"{name}, {where}: a quotation mark is not closed or not doubled. Put the whole cell "
                    'in quotes and write each quote inside it as "".'
                )
            number += len(list(islice(lines, more)))
        if any(cells := [cell.strip() for cell in row]):
            yield where, cells
        number += 1


def _quoted_row(
    line: str, delimiter: str, width: int, following: Iterator[str], again: Iterator[str]
) -> tuple[list[str], int]:
    """The cells of a line with a quotation mark (none if it is faulty), and how many more lines they take."""
    # Strict, because a stray quote would otherwise swallow the following rows in silence.
    reader = csv.reader(chain([line], following), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        cells = []
    # Files with tabs or bars often have no quoting. The mark is then only text, and each line is a row.
    if delimiter in "\t|" and len(plain := line.split(delimiter)) == width:
        below = islice(again, reader.line_num + (-1 if cells else 1))
        rows = [other.split(delimiter) for other in below if other.strip()]
        if all(len(row) > 1 for row in rows) and (
            len(cells) != width or any(_shape(row) == _shape(plain) for row in rows)
        ):
            return plain, 0
    return cells, reader.line_num - 1


def _shape(row: list[str]) -> list[bool]:
    """What tells a row from an indented or numbered line within a text."""
    return [bool(row[0].strip()), *map(is_date, row)]


def _json(text: IO[str], name: str) -> Iterator[Any]:
    """An object to a line, or one array of objects."""
    for number, line in enumerate(text, 1):
        if not line.strip():
            continue
        is_array = line.lstrip().startswith("[")
        source = line + text.read() if is_array else line
        try:
            value = json.loads(source)
        except (ValueError, RecursionError) as error:
            number += getattr(error, "lineno", 1) - 1 if is_array else 0
            raise LscError(
                f"{name}, line {number}: expected one JSON object to a line, or one array of them "
                f"({getattr(error, 'msg', error)})."
            ) from error
        yield from value if is_array else [value]


def _parquet(file: File, binary: IO[bytes]) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(binary)
    groups = map(table.metadata.row_group, range(table.num_row_groups))
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    sizes = [chunk.total_uncompressed_size + 8 * chunk.num_values for chunk in chunks]
    file.spend(sum(sizes))
    # A value that is stored once may fill every row, so one batch must not be able to pass the limit.
    for batch in table.iter_batches(int(np.clip(file.allowance.left // max([1, *sizes]), 1, 1000))):
        file.spend(batch.nbytes)
        yield from batch.to_pylist()


def _read_sheets(
    file: File, binary: IO[bytes], columns: Columns, dropped: Counter[str]
) -> Iterator[Document]:
    """Every sheet whose header is as convincing as the best one's."""
    import openpyxl

    def values(sheet: Any) -> Iterator[tuple[Any, ...]]:
        sheet.reset_dimensions()  # some programs record them wrongly, which would cut the table short
        for row in sheet.iter_rows(values_only=True):
            # Empty rows and repeated texts take no room in the file.
            file.spend(100 + sum(len(cell) if isinstance(cell, str) else 1 for cell in row))
            yield row

    file.archive(binary)  # a workbook is a zip
    with warnings.catch_warnings(action="ignore"):  # about styles and other things that we do not read
        workbook = openpyxl.load_workbook(binary, read_only=True, data_only=True)
    sheets = []
    for sheet in workbook.worksheets:
        rows = _numbered(values(sheet))
        if top := list(islice(rows, _TOP)):
            width = max(len(row) for _, row in top)
            score, place = find_header([row + [""] * (width - len(row)) for _, row in top], columns)
            sheets.append((score, sheet.title, len(top[place][1]), chain(top[place:], rows)))
    best = max((score for score, *_ in sheets), default=0)
    for score, title, width, table in sheets:
        if score < best:
            dropped["sheets without the table"] += 1
        else:
            # Cells cannot spill over as in a CSV file, so anything beside the table is only a note.
            cropped = ((where, row[:width]) for where, row in table)
            yield from read_rows(f"{file.path}, sheet {title}", cropped, columns)
