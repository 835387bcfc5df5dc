"""Tables in any format, as a name, a header and rows."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd

from lsc_core.corpus.readers.columns import SAMPLE_ROWS, Columns, Row, find_header
from lsc_core.corpus.readers.files import File
from lsc_core.errors import LscError

Table = tuple[str, Sequence[Any], Iterator[Row]]

TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")  # JSON cut within an emoji; it cannot be written out
_TOP = 50  # rows in which to look for the header


def read_tables(file: File, encoding: str, columns: Columns, dropped: Counter[str]) -> Iterator[Table]:
    """The file's table, or one for each sheet of a workbook. Read each before asking for the next."""
    name = str(file.path)
    if file.suffix in (".xlsx", ".parquet"):
        with file.binary() as binary:
            yield from (
                _sheets(binary, name, columns, dropped)
                if file.suffix == ".xlsx"
                else [_parquet(binary, name)]
            )
    else:
        with file.text(encoding) as text:
            yield _json(text, name) if "json" in file.suffix else _csv(text, name, columns)


def in_memory(source: pd.DataFrame | Iterable[Any], name: str = "corpus") -> Table:
    """A DataFrame, or any iterable of dicts or of (date, text) pairs."""
    if isinstance(source, pd.DataFrame):
        if isinstance(source.index, pd.DatetimeIndex) or any(source.index.names):
            source = source.reset_index(allow_duplicates=True)
        return name, list(source.columns), _numbered(source.itertuples(index=False, name=None))
    records = iter(source)
    sample = list(islice(records, SAMPLE_ROWS))
    header = list(dict.fromkeys(key for record in sample for key in _as_dict(record)))
    return name, header, _numbered(map(_as_dict(record).get, header) for record in chain(sample, records))


def _as_dict(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    if hasattr(record, "_asdict"):
        return record._asdict()
    if isinstance(record, tuple | list) and len(record) == 2:
        return {"date": record[0], "text": record[1]}
    raise LscError(f"Each document must be a dict or a (date, text) pair, not {str(record)[:40]!r}.")


def _numbered(rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    """The rows that are not blank. A list of words becomes a text, and a list of such lists, lines."""

    def plain(cell: Any) -> Any:
        if isinstance(cell, list | tuple | np.ndarray):
            nested = len(cell) and not isinstance(cell[0], str)
            return ("\n" if nested else " ").join(str(plain(part)) for part in cell)
        if isinstance(cell, bytes):
            raise LscError("A cell holds bytes. Decode it to text first.")
        if isinstance(cell, str):
            return cell if cell.isascii() else _HALF_CHARACTER.sub("\ufffd", cell)
        return "" if pd.isna(cell) is True else cell

    for number, row in enumerate(rows, 1):
        cells = list(map(plain, row))
        if any(str(cell).strip() for cell in cells):
            yield f"row {number}", cells


def _csv(text: IO[str], name: str, columns: Columns) -> Table:
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole book
    start = text.read(2**20) + text.readline()
    headers = {}
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        headers[delimiter] = find_header(
            [row for row in islice(reader, _TOP) if "".join(row).strip()], columns
        )
    delimiter = max(headers, key=lambda delimiter: headers[delimiter][0])
    rows = islice(_csv_rows(chain(io.StringIO(start), text), delimiter, name), headers[delimiter][1], None)
    return name, next(rows, ("", []))[1], rows


def _csv_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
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


def _json(text: IO[str], name: str) -> Table:
    """An object to a line, or one array of objects."""

    def records() -> Iterator[Any]:
        for number, line in enumerate(text, 1):
            whole = line.lstrip().startswith("[")
            try:
                if line.strip():
                    yield from json.loads(line + text.read()) if whole else [json.loads(line)]
            except (json.JSONDecodeError, RecursionError) as error:
                raise LscError(
                    f"{name}, line {number}: expected one JSON object to a line ({error})."
                ) from error

    return in_memory(records(), name)


def _parquet(binary: IO[bytes], name: str) -> Table:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(binary)
    except pyarrow.ArrowException as error:
        raise LscError(f"{name} is not a Parquet file, or is damaged.") from error
    return in_memory((row for batch in table.iter_batches(1000) for row in batch.to_pylist()), name)


def _sheets(binary: IO[bytes], name: str, columns: Columns, dropped: Counter[str]) -> Iterator[Table]:
    """Every sheet whose header is as convincing as the best one's."""
    import openpyxl

    sheets = []
    with warnings.catch_warnings(action="ignore"):  # about styles and other things that we do not read
        try:
            workbook = openpyxl.load_workbook(binary, read_only=True, data_only=True)
        except KeyError as error:
            raise LscError(f"{name} is not an Excel workbook.") from error
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs record them wrongly, which would cut the table short
        rows = _numbered(sheet.iter_rows(values_only=True))
        top = list(islice(rows, _TOP))
        width = max((len(row) for _, row in top), default=0)
        score, place = find_header([[*row, *[""] * (width - len(row))] for _, row in top], columns)
        if top:
            header = top[place][1]
            below = _cropped(chain(top[place + 1 :], rows), len(header))
            sheets.append((score, (f"{name}, sheet {sheet.title}", header, below)))
    best = max((score for score, _ in sheets), default=0)
    dropped["sheets without the table"] += sum(score < best for score, _ in sheets)
    yield from (table for score, table in sheets if score == best)


def _cropped(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """Cells cannot spill over as in a CSV file, so anything beside the table is only a note."""
    return ((where, row[:width]) for where, row in rows)
