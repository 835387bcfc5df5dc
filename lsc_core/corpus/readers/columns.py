"""Which row of a table is its header, and which columns hold the date and the text.

A column is chosen on the evidence of its name and its cells together. Two that are as likely are a question.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lsc_core._support.errors import LscError
from lsc_core.corpus.dates import DateColumn, is_date

OBJECT = "\0object"
"""Stands for a cell that holds a JSON object."""
ASIDE, UNNAMED, LIKELY, PLAIN = range(4)
"""How strongly a column's name speaks for it."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_DATE = _set(
    "date year datetime timestamp published pubdate created posted written yr yyyymm "
    "yyyymmdd datum jahr année annee año ano anno fecha år jaar vuosi rok yıl tarih év "
    "год дата рік 年 年份 日期 日付"
)
_MAYBE_DATE = _set("time when sent dt ts month day data")
_FILLER = _set(
    "at on of utc gmt iso ms unix epoch pub publish publication creation create post tweet article doc "
    "document speech full raw main plain body text web"
)
_OTHER_EVENT = re.compile(
    r"birth|death|scrap|crawl|retriev|access|modif|updat|download|upload|digiti[sz]|harvest|regist|ingest"
    r"|geburt|sterbe|naissance|nacimiento|expir"
    r"|\b(born|died|dob|join|added|sign ?up|edited|collect|fetch|import|export|load|index|archiv)"
    r"|\b(captur|founded|delet)"
    r"|\b(user|author|account|member|retweeted|quoted|parent|last|end|since|per|age|id|no|nr|n|num)\b"
    r"|\b(count|words|tokens|length|size|title|name|url|link|file|filename|path|zone|views|spent)\b"
)
_TEXT = _set("text content body fulltext transcript")
_LIKELY_TEXT = _TEXT | _set(
    "speech article tweet message comment selftext post utterance contribution lyrics review abstract story "
    "paragraph sentence passage document contents txt ocr inhalt texte texto testo tekst текст 正文 本文"
)
_NOT_TEXT = _set("id no nr title url link author name type count length lang language file path user")
_ASIDE = _set("note notes description summary change changes bio subject keywords tags caption")
_LONG = 30  # words; no label has as many
_LINK = re.compile(r"\S*(?:://|www\.|\w\.[a-z]{3,4}$)\S*")
_WORD = re.compile(r"[\u0e00-\u0fff\u3040-\u9fff]{1,2}|(?<!\S)[^\w\s]*[^\W\d_]")


class Columns(NamedTuple):
    """The user's choices, if any, and whether dates are needed."""

    date: str | None
    text: str | None
    dated: bool
    order: str | None = None
    optional: bool = False
    """Whether a source that has no dates may do without."""


class NoColumn(LscError):
    """A table has no column of the kind that was looked for."""


class Sample(NamedTuple):
    """A table's name and header, and each column's first cells that are not blank."""

    name: str
    header: list[str]
    cells: list[list[str]]


@lru_cache(2**12)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a column's name, such as createdAt or user.join_date."""
    return tuple(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def find_header(rows: Sequence[list[str]], columns: Columns) -> tuple[int, int]:
    """How much the likeliest of these rows looks like a header (0 for not at all), and its place."""
    best = (0, 0)
    for i, (cells, below) in enumerate(zip(rows, [*rows[1:], []], strict=False)):
        alone = i == 0 and len(words_of("".join(cells))) == 1  # a table may have no column but its text
        if sum(map(bool, cells)) < 2 - alone or max(map(len, cells)) > 100 or any(map(is_date, cells)):
            continue
        short = [cell for cell in cells if len(words_of(cell)) <= 3]
        named = sum(any(rank(cell) >= LIKELY for cell in short) for rank in (date_rank, text_rank))
        named += sum(cell in (columns.date, columns.text) for cell in cells)
        heads_dates = len(cells) == len(below) and any(map(is_date, below))
        if (score := 2 * named + heads_dates) > best[0]:
            best = (score, i)
    return best


def date_rank(name: str) -> int:
    """How strongly a name says that its column dates the text."""
    words = words_of(name)
    if _OTHER_EVENT.search(" ".join(words)):
        return ASIDE
    if not (_DATE | _MAYBE_DATE).isdisjoint(words):
        is_plain = (_DATE | _MAYBE_DATE | _FILLER).issuperset(words) and not _DATE.isdisjoint(words)
        return PLAIN if is_plain else LIKELY
    glued = re.search(r"\b(date|year|decade)|(?<!candi)(?<!man)(date|year|datum|jahr)\b", " ".join(words))
    return LIKELY if glued else UNNAMED


def text_rank(name: str) -> int:
    """How strongly a name says that its column is the text; less than ASIDE if it cannot be."""
    words = words_of(name)
    if not _NOT_TEXT.isdisjoint(words) and words[-1] not in _TEXT:
        return ASIDE - 1
    if not _TEXT.isdisjoint(words) and (_TEXT | _FILLER).issuperset(words):
        return PLAIN
    return LIKELY if not _LIKELY_TEXT.isdisjoint(words) else UNNAMED if _ASIDE.isdisjoint(words) else ASIDE


def text_column(sample: Sample, given: str | None) -> int:
    """The column of prose with the most telling name."""
    if given is not None:
        return _one("text", _given(sample, given), sample, given)
    ranks = dict(enumerate(map(text_rank, sample.header)))
    lengths = {i: _words(sample.cells[i]) for i in ranks if ranks[i] >= ASIDE}
    prose = [i for i in lengths if _is_prose(sample.cells[i], lengths[i])]
    # Labels come again and again.
    prose = [
        i for i in prose if lengths[i] >= _LONG or 2 * len(set(sample.cells[i])) > len(sample.cells[i])
    ] or prose
    best = [i for i in prose if ranks[i] == max(ranks[i] for i in prose)]
    plain = [i for i in lengths if ranks[i] == PLAIN]
    worded = [i for i in lengths if lengths[i] and ranks[i] >= LIKELY]
    if objects := [i for i in plain if OBJECT in sample.cells[i] and not set(best) & set(plain)]:
        return objects[0]  # reading it then gives the message
    if not best:
        best = [i for i in worded if words_of(sample.header[i]) == ("text",)] or worded or plain
    elif ranks[best[0]] < PLAIN:
        # A "body" may be a committee, but a column called "text" is never passed over in silence.
        sure = [i for i in plain if ranks[best[0]] < LIKELY or words_of(sample.header[i]) == ("text",)]
        best = [i for i in sure if lengths[i] or not sample.cells[i]] + best
    elif "text" not in words_of(sample.header[best[0]]):
        best += [i for i in prose if i not in best and ranks[i] > ASIDE and lengths[i] > 3 * lengths[best[0]]]
    copies = [i for i in best[1:] if sample.cells[i] == sample.cells[best[0]] != []]
    return _one("text", [i for i in best if i not in copies], sample)


def date_columns(sample: Sample, rows: Sequence[list[str]], given: str | None, text: int | None) -> list[int]:
    """The column that dates the text, or several that agree."""
    if given is not None:
        return [_one("date", _given(sample, given), sample, given)]
    ranks = {i: date_rank(name) for i, name in enumerate(sample.header) if i != text}
    found = [i for i in ranks if _holds_dates(sample.header[i], ranks[i], sample.cells[i])]
    filled = [i for i in found if any(re.search(r"\d", cell) for cell in sample.cells[i])]
    best = [i for i in found if ranks[i] >= max((ranks[i] for i in filled), default=0)]
    if len(found) > 1 and not _agree(sample, rows, best):
        _one("date", best, sample)
    # A less plain name, such as sitting_date beside year, counts if it only adds the month and the day.
    finer = [i for i in filled if i not in best and ranks[i] == LIKELY and _agree(sample, rows, [*best, i])]
    best = sorted(best, key=lambda i: i not in filled) + finer * (len(finer) == 1)
    return best or [_one("date", [], sample)]


def _holds_dates(name: str, rank: int, cells: list[str]) -> bool:
    if words_of(name) in (("date",), ("year",)) or not cells:
        return rank == PLAIN
    dates = [cell for cell in cells if is_date(cell) or re.match(r"\d\d?[-/. ]\w{1,9}[-/. ]\d\d\b", cell)]
    if rank == UNNAMED:  # a bare number may be a count, and "Budget 1984" is a title
        dates = [cell for cell in dates if re.search(r"\d\D+\d", cell) and not _is_number_or_code(cell)]
    elif rank == LIKELY and not re.search("date|year|decade|datum|jahr|when", name.lower()):
        dates = [cell for cell in dates if not re.fullmatch(r"\d{1,5}(\.\d+)?", cell)]  # the time 1430
    numbered = sum(bool(re.search(r"\d", cell)) for cell in cells) if rank == PLAIN else len(cells)
    return rank > ASIDE and 2 * len(dates) > numbered


def _is_number_or_code(cell: str) -> bool:
    try:
        date = DateColumn().read(cell)
    except LscError:
        return False
    return not (date and date.month) or bool(re.fullmatch(r"[-\d]*[.,]?\d*(?<!-\d\d)", cell))


def _agree(sample: Sample, rows: Sequence[list[str]], found: list[int]) -> bool:
    readers = {i: DateColumn(None, sample.cells[i]) for i in found}
    try:
        dates = [list(filter(None, (readers[i].read(row[i]) for i in found))) for row in rows]
    except LscError:
        return len(found) < 2
    return all(a.agrees(b) for row in dates for a in row for b in row)


def _given(sample: Sample, given: str) -> list[int]:
    """The column of this name, or of one of these names, as for sheets that are headed differently."""
    for names in ([str(given)], str(given).split(",")):
        wanted = {name.strip().casefold() for name in names}
        if found := [i for i, name in enumerate(sample.header) if name.casefold() in wanted]:
            return found
    return []


def _one(kind: str, found: list[int], sample: Sample, given: str | None = None) -> int:
    if len(found) == 1:
        return found[0]
    name, header, _ = sample
    advice = (
        f"Its columns are: {', '.join(repr(n[:40]) for n in header[:30])}. Choose one with --{kind}-column."
    )
    if found:
        names = ", ".join(repr(header[i][:40]) for i in found[:30])
        raise LscError(f"{name} has more than one possible {kind} column ({names}). {advice}")
    if given is None and name.lower().endswith((".txt", ".md")):
        advice = "Put plain texts in a folder, with a year in each one's name."
    raise NoColumn(f"{name} has no {kind} column{f' named {given!r}' * (given is not None)}. {advice}")


def _words(cells: list[str]) -> float:
    """The mean number of words in a cell, without links and numbers."""
    starts = (" ".join(w for w in cell[:1000].split() if not _LINK.fullmatch(w[:300])) for cell in cells)
    return sum(len(_WORD.findall(start)) for start in starts) / max(len(cells), 1)


def _is_prose(cells: list[str], words: float) -> bool:
    """Whether cells are sentences. Names have capitals."""
    starts = [word for cell in cells for word in cell[:300].split()]
    if not 4.5 <= words < _LONG:
        return words >= _LONG
    return 2 * sum(map(str.istitle, starts)) < len(starts)
