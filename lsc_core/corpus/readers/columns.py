"""Which row of a table is its header, and which columns hold the date, the text and the genre."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lsc_core._support.errors import LscError, located
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import is_date, is_short, parse_date, parse_year

Row = tuple[str, list[str]]
"""Where a row is, for messages, and its cells, without spaces round them."""

SAMPLE_ROWS = 200
_MAX_EXTRA = 6
_NAMES = {
    "date": {"date", "year", "decade", "datetime", "timestamp", "published", "pubdate"},
    "text": {"text", "content", "body", "fulltext", "transcript"},
    "title": {"title", "headline", "id", "name", "file", "filename", "url"},
    "genre": {"genre", "source", "type", "category", "register", "newspaper", "publication"},
}
_NOT_ITS_DATE = re.compile(r"(?i)(\b|_)(count|words|tokens|length|size|birth|born|death|died)(\b|_)")


class Columns(NamedTuple):
    """The user's choices, if any, and whether dates are needed."""

    date: str | None
    text: str | None
    dated: bool


def find_header(rows: Sequence[list[str]], columns: Columns) -> tuple[int, int]:
    """How much the likeliest of these rows looks like a header (0 for not at all), and its place."""
    best = (0, 0)
    for i, (cells, below) in enumerate(zip(rows, [*rows[1:], []], strict=False)):
        if sum(map(bool, cells)) < 2 or max(map(len, cells)) > 100 or any(map(is_date, cells)):
            continue
        named = sum(any(_named(kind, cell) for cell in cells) for kind in ("date", "text"))
        named += sum(cell in (columns.date, columns.text) for cell in cells)
        heads_dates = len(cells) == len(below) and any(map(is_date, below))
        if (score := 2 * named + heads_dates) > best[0]:
            best = (score, i)
    return best


def read_rows(name: str, rows: Iterator[Row], columns: Columns) -> Iterator[Document]:
    """Documents from any table, whose first row is its header."""
    header = [cell.strip() for cell in next(rows, ("", []))[1]]
    if not header:
        raise LscError(f"{name} is empty.")
    sample = list(islice(rows, SAMPLE_ROWS))
    filled = [[row[i] for _, row in sample if i < len(row) and row[i]] for i in range(len(header))]
    text = _column("text", columns.text, header, filled, name)
    date = _column("date", columns.date, header, filled, name) if columns.dated else None
    if date is not None and is_date(header[date]):
        raise LscError(f"{name} has no column names. Add a first row with them, such as date and text.")
    origin = "" if date is None else f"date from column “{header[date]}”, text from column “{header[text]}”"
    others = [i for i in range(len(header)) if i not in (text, date) and header[i]]
    titles = sorted(
        (i for i in others if _named("title", header[i])), key=lambda i: "title" not in header[i].lower()
    )
    groups = [i for i in others if _named("genre", header[i])]
    groups += [i for i in others if i not in groups and _is_group(filled[i])]

    short, ancient = None, False
    for where, row in chain(sample, rows):
        if any(row[len(header) :]):
            raise LscError(
                f"{name}, {where}: there are {len(row)} cells under {len(header)} column names. "
                "Put quotes round a text that holds the separator."
            )
        cells = row + [""] * len(header)
        if cells[: len(header)] == header:  # where files were joined
            continue
        value = "" if date is None else cells[date]
        with located(f"{name}, {where}"):
            year = parse_year(value)
        if is_short(value):
            short = short or f"{name}, {where}: the year {value!r}"
        elif year is not None and year < 1000:
            ancient = True
        source = (cells[titles[0]][:100] if titles else "") or f"{name}, {where}"
        labels = {header[i]: cells[i][:100] for i in groups[:_MAX_EXTRA]}
        yield Document(parse_date(value), cells[text], source, labels, origin)
    # Among years such as -50 or 350, a bare 84 does mean 84.
    if short and not ancient:
        raise LscError(f"{short} is ambiguous. Write it in full, as in 1984 or 84 AD.")


def _column(kind: str, given: str | None, header: list[str], filled: list[list[str]], name: str) -> int:
    """The one column of this kind: as given, or by its name, or else by what it holds."""
    if given is not None:
        found = [i for i, cell in enumerate(header) if cell.lower() == str(given).strip().lower()]
    else:
        looks = is_date if kind == "date" else _is_text
        fitting = [i for i, cells in enumerate(filled) if 2 * sum(map(looks, cells)) > len(cells)]
        if kind == "date":
            fitting = [i for i in fitting if not _NOT_ITS_DATE.search(header[i])]
        exact = [i for i, cell in enumerate(header) if cell.lower() in _NAMES[kind]]
        # "release_date" is a date, but "text_id" is no text.
        named = [i for i, cell in enumerate(header) if i in exact or (_named(kind, cell) and i in fitting)]
        found = named or [i for i in fitting if not re.search(r"(?i)(\b|_)(id|no|nr|title)\b", header[i])]
    if len(found) == 1:
        return found[0]
    if found:
        problem = (
            f"more than one possible {kind} column ({', '.join(repr(header[i][:40]) for i in found[:30])})"
        )
    else:
        problem = f"no {kind} column" + (f" named {given!r}" if given is not None else "")
    listed = ", ".join(repr(cell[:40]) for cell in header[:30])
    if not found and given is None and name.lower().endswith((".txt", ".md")):
        raise LscError(f"{name} has {problem}. Put plain texts in a folder, with a year in each one's name.")
    raise LscError(f"{name} has {problem}. Its columns are: {listed}. Choose one with --{kind}-column.")


def _named(kind: str, cell: str) -> bool:
    words = re.findall(r"[a-z]+", cell.lower())
    return len(words) <= 3 and not _NAMES[kind].isdisjoint(words)


def _is_text(cell: str) -> bool:
    return len(cell[:1000].split()) >= 5 and not is_date(cell)


def _is_group(cells: list[str]) -> bool:
    """Whether a column holds a few labels, each used many times."""
    labels = set(cells)
    return 0 < 2 * len(labels) <= len(cells) and all(re.search(r"[^\W\d]", label) for label in labels)
