"""Records, from JSON in any of its usual shapes or from Python, as a table."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError
from lsc_core.corpus.readers.columns import LIKELY, OBJECT, PLAIN, date_rank, text_rank
from lsc_core.corpus.readers.files import printable
from lsc_core.corpus.readers.rows import MAX_LABELS, SAMPLE_ROWS, Row, Table

# X's archive assigns its JSON to a variable.
JSON_START = re.compile(r'\s*(?:window\.[\w.]+ = )?(?=(?:\[\s*)?\{\s*")')
_DEPTH = 3  # of objects within objects
_SPACE = re.compile(r"[\s\x1e]*")
_DECODER = json.JSONDecoder(strict=False)  # people's JSON has raw line ends and tabs in its strings


def table_of(source: pd.DataFrame | Iterable[Any], name: str) -> Table:
    """A DataFrame, or any iterable of dicts or of (date, text) pairs."""
    if isinstance(source, pd.DataFrame):
        if isinstance(source.index, pd.DatetimeIndex | pd.PeriodIndex) or any(source.index.names):
            source = source.reset_index(allow_duplicates=True)
        names = [printable(str(name)).strip() for name in source.columns]
        return Table(name, names, numbered(source.itertuples(index=False, name=None)))
    header: list[str] = []
    places: dict[Any, int] = {}

    def rows() -> Iterator[Row]:
        for number, record in enumerate(source, 1):
            cells = _flat(record if type(record) is dict else _as_dict(record), _DEPTH)
            if not cells.keys() <= places.keys():
                for key in cells:
                    if key not in places and (number == 1 or len(header) < 4 * MAX_LABELS):
                        places[key] = len(header)
                        header.append(printable(str(key)).strip())
            if any(row := [cells.get(key, "") for key in places]):
                yield number, row

    top = list(islice(rest := rows(), SAMPLE_ROWS))
    return Table(name, header, chain(top, rest))


def numbered(rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    """The rows that are not blank, with their cells as strings."""
    for number, row in enumerate(rows, 1):
        if any(cells := list(map(_string, row))):
            yield number, cells


def json_records(text: IO[str], name: str) -> Iterator[Any]:
    """The records in any number of JSON values, whether each has a line or is spread over many."""
    for number, line in enumerate(text, 1):
        if line.isspace():
            continue
        try:
            values: Iterable[Any] = [_DECODER.decode(line)]
        except ValueError, RecursionError:
            values = _values(line + text.read(), name, number)
        for value in values:
            yield from _records(value, _DEPTH)


def _values(source: str, name: str, line: int) -> Iterator[Any]:
    start = JSON_START.match(source)
    end = start.end() if start else 0
    while (at := _SPACE.match(source, end).end()) < len(source):  # type: ignore[union-attr]
        try:
            value, end = _DECODER.raw_decode(source, at)
        except (ValueError, RecursionError) as error:
            where = f"{name}, line {line + getattr(error, 'lineno', 1) - 1}"
            raise LscError(f"{where}: this is not valid JSON ({getattr(error, 'msg', error)}).") from error
        yield value


def _records(value: Any, depth: int) -> Iterable[Any]:
    """A value's records: it is one, or a list of them, or pandas' form of a table, or a wrapper."""
    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[1], str):
            return [value]
        return chain.from_iterable(_records(item, depth) for item in value) if depth else value
    if not isinstance(value, dict) or not depth or {dict, list}.isdisjoint(map(type, value.values())):
        return [value]
    if _has_text(value):
        return [value]
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and _all(list, value.get("data")):
        return (dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"])
    if (
        len(parts) > 1
        and _all(dict, parts)
        and parts[0]
        and all(key.lstrip("-").isdecimal() for key in parts[0])
    ):
        if not any(key.isdecimal() for key in value):
            return ({key: part.get(row) for key, part in value.items()} for row in parts[0])
    elif len(parts) > 1 and _all(list, parts) and len(set(map(len, parts))) == 1 and not _all(dict, parts[0]):
        return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
    return _unwrapped(value, depth)


def _unwrapped(value: dict[str, Any], depth: int) -> list[Any]:
    """The records within an object: those that have a text, or else its longest list."""
    lists = {key: part for key, part in value.items() if _all(dict, part)}
    inner = {key: list(_records(part, depth - 1)) for key, part in value.items() if isinstance(part, dict)}
    inner |= {key: [r for item in part for r in _records(item, depth - 1)] for key, part in lists.items()}
    inner = {key: records for key, records in inner.items() if _all(dict, records)}
    found = {key: records for key, records in inner.items() if any(map(_has_text, records[:SAMPLE_ROWS]))}
    own = {key: part for key, part in value.items() if not isinstance(part, dict | list)}
    if not found:
        if any(date_rank(key) == PLAIN for key in own):
            return [value]
        largest = max(lists, key=lambda key: len(lists[key]), default="")
        if lists and len(str(lists[largest][:SAMPLE_ROWS])) > len(str(own)) and len(lists[largest]) > 1:
            found = {largest: lists[largest]}
        elif own or len(inner) != len(value) or len({frozenset(part[0]) for part in inner.values()}) != 1:
            return [value]
        else:
            found = inner
    # An API adds what the documents refer to, such as quoted posts.
    found = {"data": found["data"]} if "data" in found else found
    single = [key for key in found if key not in (*lists, "data", "_source") and len(found[key]) == 1]
    if single and len(found) < len(value):
        return [value]  # one document, with its text in a field of a field
    # A sitting's date is that of its speeches.
    if any(date_rank(key) >= LIKELY for records in found.values() for key in records[0]):
        own = {}
    return [own | ({"key": key} if len(found) > 1 else {}) | r for key in found for r in found[key]]


def _has_text(record: dict[str, Any]) -> bool:
    """Whether a field is named as a text. A wrapper's "message" may just be "ok"."""
    return any(
        text_rank(key) >= LIKELY and (len(part or "") > 20 or key not in ("message", "comment"))
        for key, part in record.items()
        if part is None or isinstance(part, str)
    )


def _all(kind: type, items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def _as_dict(record: Any) -> Mapping[str, Any]:
    if isinstance(record, Mapping):
        return record
    if hasattr(record, "_asdict"):
        return record._asdict()
    if isinstance(record, tuple | list) and len(record) == 2:
        return {"date": record[0], "text": record[1]}
    raise LscError(f"Each document must be a dict or a (date, text) pair, not {str(record)[:40]!r}.")


def _flat(record: Mapping[Any, Any], depth: int) -> dict[Any, str]:
    """A record's cells. An object's fields are columns too, such as user.name."""
    cells = {}
    for key, value in record.items():
        if type(value) is str and value.isascii():
            cells[key] = value.strip()
        elif type(value) is not dict:
            cells[key] = _string(value)
        elif len(value) == 1 and str(inner := next(iter(value))).startswith("$"):  # MongoDB's {"$date": …}
            cells[key] = _flat(value, depth - 1)[inner] if depth else OBJECT
        else:
            cells[key] = OBJECT
            if depth > 1:
                cells |= {f"{key}.{name}": cell for name, cell in _flat(value, depth - 1).items()}
    return cells


def _string(cell: Any, depth: int = _DEPTH) -> str:
    """A list of words becomes a text, and a list of such lists, lines."""
    if isinstance(cell, str):
        return printable(cell).strip()
    if cell is None or isinstance(cell, int):
        return "" if cell is None else str(cell)
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, list | tuple | np.ndarray) and depth:
        parts = [_string(part, depth - 1) for part in cell]
        is_words = all(isinstance(part, str) for part in cell[:1])
        return OBJECT if OBJECT in parts else (" " if is_words else "\n").join(parts)
    if isinstance(cell, bytes):
        raise LscError("A cell holds bytes. Decode it to text first.")
    if isinstance(cell, Mapping | list | tuple):
        return OBJECT
    return "" if pd.isna(cell) is True else str(cell)
