"""Files of tables: separated text, JSON, Parquet and workbooks."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, tee
from typing import IO, Any

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import Date, is_date, parse_date
from lsc_core.corpus.readers.columns import ASIDE, Columns, NoColumn, find_header, text_column, text_rank
from lsc_core.corpus.readers.files import File, plain_errors
from lsc_core.corpus.readers.records import JSON_START, json_records, numbered, table_of
from lsc_core.corpus.readers.rows import Context, Place, Row, Table, read_rows

TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet")
_TOP = 50  # rows in which to look for the header


def read_table(file: File, context: Context, place: Place) -> Iterator[Document]:
    """A document for each row of the file's table, or of a workbook's tables."""
    with tables_in(file, context) as tables:
        if len(tables) == 1:
            yield from read_rows(next(iter(tables.values())), context, place)
        else:
            yield from _read_sheets(tables, context, place)


@contextmanager
def tables_in(file: File, context: Context) -> Iterator[dict[str, Table]]:
    """Open the file's one table, or a workbook's sheets by their titles."""
    name = str(file.path)
    if file.suffix in (".xlsx", ".parquet"):
        # Both libraries raise errors of any kind for a damaged file.
        with file.seekable() as binary, plain_errors(name, Exception):
            if file.suffix == ".xlsx":
                yield _sheets(file, binary, context.columns) or {"": Table(name, [], iter([]))}
            else:
                yield {"": table_of(_parquet(file, binary), name)}
    else:
        is_json = "json" in file.suffix or holds_json(file)
        with file.text(context.encoding) as text:
            yield {
                "": table_of(json_records(text, name), name) if is_json else _csv(text, name, context.columns)
            }


def holds_json(file: File) -> bool:
    """Whether a file begins as JSON records do, whatever its name."""
    with file.binary() as binary:
        return bool(JSON_START.match(binary.read(1000).decode("utf-8-sig", "ignore")))


def _csv(text: IO[str], name: str, columns: Columns) -> Table:
    """The table from its header on, by the separator that gives the likeliest header."""
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole book
    start = text.read(2**20) + text.readline()
    headers = {}
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        top = list(islice((cells for row in reader if any(cells := [cell.strip() for cell in row])), _TOP))
        score, place = find_header(top, columns)
        headers[delimiter] = (score, len(top[place]) if top else 0), place, top[place + 1 :]
    delimiter = max(headers, key=lambda delimiter: headers[delimiter][0])
    (_, width), place, below = headers[delimiter]
    lines = chain(io.StringIO(start), text)
    rows = (
        _csv_rows(lines, delimiter, name) if delimiter in ",;" else _tsv_rows(lines, delimiter, width, name)
    )
    header = next(islice(rows, place, None), (0, []))[1]
    # R's write.table gives the rows' numbers no heading.
    if below and all(
        len(row) == width + 1 and row[-1] and row[0] == str(i) for i, row in enumerate(below, 1)
    ):
        header.insert(0, "")
    return Table(name, header, rows, "line")


def _csv_rows(lines: Iterator[str], delimiter: str, name: str) -> Iterator[Row]:
    number = 1
    for line in lines:
        more = 0
        if '"' in line:
            # Strict, because a stray quote would otherwise swallow the following rows in silence.
            reader = csv.reader(chain([line], lines), delimiter=delimiter, strict=True, skipinitialspace=True)
            try:
                row, more = next(reader), reader.line_num - 1
            except csv.Error:
                raise _quote_error(name, number) from None
        else:
            row = line.split(delimiter)
        if any(cells := list(map(str.strip, row))):
            yield number, cells
        number += 1 + more


def _tsv_rows(lines: Iterator[str], delimiter: str, width: int, name: str) -> Iterator[Row]:
    number = 1
    while line := next(lines, ""):
        row, more = line.split(delimiter), 0
        if '"' in line:
            lines, *copies = tee(lines, 3)
            row, more = _quoted_row(line, delimiter, width, copies.pop(), copies.pop())
            if not row:
                raise _quote_error(name, number)
            list(islice(lines, more))
        if any(cells := list(map(str.strip, row))):
            yield number, cells
        number += 1 + more


def _quote_error(name: str, line: int) -> LscError:
    return LscError(
        f"{name}, line {line}: a quotation mark is not closed or not doubled. Put the whole cell "
        'in quotes and write each quote inside it as "".'
    )


def _quoted_row(
    line: str, delimiter: str, width: int, following: Iterator[str], again: Iterator[str]
) -> tuple[list[str], int]:
    """The cells of a line with a quotation mark (none if it is faulty), and how many more lines they take."""
    reader = csv.reader(chain([line], following), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        cells = []
    # Files with tabs or bars often have no quoting. The mark is then only text, and each line is a row.
    if len(plain := line.split(delimiter)) == width:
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


def _sheets(file: File, binary: IO[bytes], columns: Columns) -> dict[str, Table]:
    import openpyxl

    def values(sheet: Any) -> Iterator[tuple[Any, ...]]:
        sheet.reset_dimensions()  # some programs record them wrongly, which would cut the table short
        for row in sheet.iter_rows(values_only=True):
            # Empty rows and repeated texts take no room in the file.
            file.spend(100 + sum(len(cell) if isinstance(cell, str) else 1 for cell in row))
            yield row

    def table(title: str, top: list[Row], rest: Iterator[Row]) -> Table:
        width = max(len(row) for _, row in top)
        place = find_header([row + [""] * (width - len(row)) for _, row in top], columns)[1]
        header = top[place][1]
        # Cells cannot spill over as in a CSV file, so anything beside the table is only a note.
        rows = ((number, row[: len(header)]) for number, row in chain(top[place + 1 :], rest))
        return Table(f"{file.path}, sheet {title}", header, rows)

    file.archive(binary)  # a workbook is a zip
    with warnings.catch_warnings(action="ignore"):  # about styles and other things that we do not read
        workbook = openpyxl.load_workbook(binary, read_only=True, data_only=True)
    sheets = {sheet.title: numbered(values(sheet)) for sheet in workbook.worksheets}
    return {
        title: table(title, top, rows) for title, rows in sheets.items() if (top := list(islice(rows, _TOP)))
    }


def _read_sheets(sheets: dict[str, Table], context: Context, place: Place) -> Iterator[Document]:
    """Every sheet that has texts and dates. Beside such a sheet, one of notes is no table of texts."""
    found, errors = {}, []
    for title, table in sheets.items():
        table, sample, _ = table.sampled()
        dated = partial(_date_of_sheet, title) if is_date(title) else place.date
        documents = read_rows(table, context, Place(dated, place.labels))
        try:
            rank = text_rank(table.header[text_column(sample, context.columns.text)])
            found[title] = rank > ASIDE or bool(context.columns.text), list(islice(documents, 1)), documents
        except NoColumn as error:
            errors.append((len(sample.cells[0]), error))
    if not found:
        raise max(errors, key=lambda error: error[0])[1]
    best = max(rank for rank, *_ in found.values())
    tables = {title: chain(first, rest) for title, (rank, first, rest) in found.items() if rank == best}
    context.dropped["sheets without the table"] += len(sheets) - len(tables)
    for title, documents in tables.items():
        label = {"sheet": title} if len(tables) > 1 and not is_date(title) else {}
        yield from (document._replace(columns=label | dict(document.columns or {})) for document in documents)


def _date_of_sheet(title: str) -> tuple[Date | None, str]:
    return parse_date(title), "the sheet's name"
