"""The rows of any table, as documents."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from lsc_core._support.errors import LscError
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import Date, DateColumn, is_date, is_short, real_date
from lsc_core.corpus.readers.columns import (
    OBJECT,
    Columns,
    NoColumn,
    Sample,
    date_columns,
    text_column,
    words_of,
)
from lsc_core.corpus.readers.months import named_months

Row = tuple[int, list[str]]
"""A row's number, for messages, and its cells, without spaces round them."""

SAMPLE_ROWS = 200
MAX_LABELS = 500
MAX_LABEL = 200
"""A column whose cells are mostly longer than this holds texts, and no labels."""

_TITLES = ("title", "headline", "name", "url", "link", "file", "filename", "id")
_AUTHORS = (("author",), ("speaker",), ("creator",))
_NO_TEXT = {"[deleted]", "[removed]", "NA", "#N/A"}  # as Reddit, R and Excel write it
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")


class Table(NamedTuple):
    """A table that is ready to be read once. The header grows if later records have more fields."""

    name: str
    header: list[str]
    rows: Iterator[Row]
    unit: str = "row"

    def sampled(self) -> tuple[Table, Sample, list[list[str]]]:
        """The same table, and its first rows by column and by row."""
        if not self.header:
            raise LscError(f"{self.name} is empty.")
        top = list(islice(self.rows, SAMPLE_ROWS))
        width = len(self.header)
        rows = [(row + [""] * width)[:width] for _, row in top if row != self.header]
        sample = Sample(self.name, self.header[:], [[row[i] for row in rows if row[i]] for i in range(width)])
        return self._replace(rows=chain(top, self.rows)), sample, rows


@dataclass
class Context:
    """What the readers of one source share."""

    columns: Columns
    encoding: str = "utf-8-sig"
    dropped: Counter[str] = field(default_factory=Counter)
    orders: dict[tuple[str, ...], set[str]] = field(default_factory=dict)
    """For each header, the orders of day and month that its dates have shown."""
    texts: dict[tuple[str, ...], int] = field(default_factory=dict)
    """For each header, the text column that was last chosen."""


class Place(NamedTuple):
    """What is known of a file from outside it. `date` gives a date and where it was found."""

    date: Callable[[], tuple[Date | None, str]] = lambda: (None, "")
    labels: Mapping[str, str] = {}


class Dating:
    """Gives each row of a table its date."""

    def __init__(self, sample: Sample, rows: list[list[str]], text: int | None, context: Context) -> None:
        self.header, columns = sample.header, context.columns
        for name, cells in zip(sample.header, sample.cells, strict=True):
            if is_date(name) and cells and all(map(is_date, cells)):
                raise LscError(
                    f"{sample.name} has no column names. Add a first row with them, such as date and text."
                )
        found = date_columns(sample, rows, columns.date, text)
        self.readers = []
        for i in found:
            kin = context.orders.setdefault((*self.header, str(i)), set())
            self.readers.append((i, DateColumn(columns.order, sample.cells[i], kin).read))
        names = list(map(words_of, self.header))
        self.parts = [names.index(part) for part in (("month",), ("day",)) if part in names]
        if ("month",) not in names or set(self.parts) & set(found):
            self.parts = []
        self.used = found + self.parts
        self.origin = f"column{'s' * (len(self.used) > 1)} " + " and ".join(
            f"“{self.header[i]}”" for i in self.used
        )
        self.short, self.ancient = "", False

    def date(self, row: list[str], where: str) -> Date | None:
        """The most exact of the row's dates, which must agree."""
        best = None
        for i, read in self.readers:
            try:
                date = read(row[i])
            except LscError as error:
                raise LscError(f"{where}: {error}") from None
            if date and date.year < 1000:
                if not is_short(row[i]):
                    self.ancient = True
                elif not self.short:
                    self.short = f"{where}: the year {row[i]!r}"
            if best and date and not best.agrees(date):
                names = " and ".join(repr(self.header[i]) for i, _ in self.readers)
                raise LscError(f"{where}: the dates in {names} differ. Choose one with --date-column.")
            if not best or (date and date.exactness > best.exactness):
                best = date
        if self.parts and best and not best.month:
            return real_date(best.year, *(_number(row[i]) for i in self.parts))
        return best

    def check(self) -> None:
        """After the last row. Among years such as -50 or 350, a bare 84 does mean 84."""
        if self.short and not self.ancient:
            raise LscError(f"{self.short} is ambiguous. Write it in full, as in 1984 or 84 AD.")


def read_rows(table: Table, context: Context, place: Place) -> Iterator[Document]:
    """A document for each row. A table without a date column takes the date of its place."""
    table, sample, top = table.sampled()
    name, header, rows, unit = table
    # One row says little, so a file that holds one document follows the others.
    known = context.texts.get(tuple(header)) if len(top) < 2 else None
    text = context.texts[tuple(header)] = (
        text_column(sample, context.columns.text) if known is None else known
    )
    date, dating, origin = None, None, ""
    if context.columns.dated:
        try:
            dating = Dating(sample, top, text, context)
            origin = dating.origin
        except NoColumn:
            date, origin = place.date()
            if date is None and not origin and not context.columns.optional:
                raise
        origin = f"date from {origin}, " * bool(origin) + f"text from column “{header[text]}”"
    if 2 * sum(map(_is_json, sample.cells[text][:20])) > len(sample.cells[text][:20]):
        raise _object_error(name, header, text)
    unused = {text, *(dating.used if dating else ())}
    for i in set(long_columns(sample)) - unused:
        unused.add(i)
        context.dropped[f"columns of other long text (“{header[i][:40]}”)"] = 1
    cite, width, labelled = citing(header, unused), 0, []

    for number, row in rows:
        where = f"{name}, {unit} {number}"
        if len(row) != width:
            if width != len(header):
                width, labelled = len(header), label_columns(header, unused)
            row = fitted(row, width, where)
        if row == header:  # where files were joined
            continue
        content = row[text]
        if len(content) < 10:
            if content == OBJECT:
                raise _object_error(where, header, text)
            content = "" if content in _NO_TEXT else content
        if "_x00" in content:  # how Excel writes control codes, and other programs pass them on
            content = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), content).replace("\r\n", "\n")
        labels = {key: row[i] for key, i in labelled if row[i] is not OBJECT}
        yield Document(
            dating.date(row, where) if dating else date,
            content,
            cite(row, where) if cite else where,
            {**place.labels, **labels} if place.labels else labels,
            origin,
        )
    if dating:
        dating.check()


def fitted(row: list[str], width: int, where: str) -> list[str]:
    """A row with one cell for each column."""
    if any(row[width:]):
        raise LscError(
            f"{where}: there are {len(row)} cells under {width} column names. "
            "Put quotes round a text that holds the separator."
        )
    return (row + [""] * width)[:width]


def long_columns(sample: Sample) -> list[int]:
    """The columns that hold no labels, but texts."""
    return [
        i for i, cells in enumerate(sample.cells) if 2 * sum(len(c) > MAX_LABEL for c in cells) > len(cells)
    ]


def label_columns(header: list[str], unused: set[int]) -> list[tuple[str, int]]:
    """The other columns' names and places. A column without a name only numbers the rows."""
    places: dict[str, int] = {}
    for i, name in enumerate(header):
        if i not in unused and name and not name.startswith(("Unnamed: ", "...", "__index")):
            places[f"{name} ({i + 1})" if name in places else name] = i
    return list(places.items())[:MAX_LABELS]


def citing(header: list[str], unused: set[int]) -> Callable[[list[str], str], str] | None:
    """A function that names a row by its author and title, or else by where it is."""
    names = {i: words_of(name) for i, name in enumerate(header) if i not in unused}
    titles = [i for word in _TITLES for i in names if names[i][-1:] == (word,) and _is_own(names[i])]
    authors = [i for i in names if names[i] in _AUTHORS or (names[i][:1] in _AUTHORS and "name" in names[i])]
    title, author = (found[0] if found else None for found in (titles, authors))
    is_title = title is not None and names[title][-1] in ("title", "headline", "url", "link")

    def cite(row: list[str], where: str) -> str:
        name = "" if title is None or row[title] is OBJECT else row[title][:MAX_LABEL]
        source = (name if is_title else f"{name} ({where})") if name else where
        return source if author is None or row[author] in ("", OBJECT) else f"{row[author][:100]}, {source}"

    return cite if titles or authors else None


def _is_own(name: tuple[str, ...]) -> bool:
    """Whether this is the document's title or id, and not its author's or its journal's."""
    return len(name) == 1 or name[0] in (
        "doc",
        "document",
        "article",
        "text",
        "speech",
        "tweet",
        "post",
        "web",
    )


def _number(part: str) -> int:
    digits = re.fullmatch(r"(\d\d?)(?:\.0)?", part)
    return int(digits[1]) if digits else max(named_months(part.lower()), default=0)


def _is_json(cell: str) -> bool:
    with suppress(ValueError, RecursionError):
        return cell.startswith("{") and bool(cell.startswith("{'") or json.loads(cell))
    return False


def _object_error(where: str, header: list[str], text: int) -> LscError:
    fields = [name for name in header if name.startswith(header[text] + ".")]
    advice = (
        f"Choose a field of it, as in --text-column {fields[0]}." if fields else "Put only the text there."
    )
    return LscError(f"{where}: the column {header[text]!r} holds a JSON object, and no text. {advice}")
