"""The year of a date, however a person or a spreadsheet wrote it."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.corpus import calendar

_LATEST = 2200
_NUMBER = re.compile(r"([-−]?)(\d{1,9})(?:[.,]\d+)?")
_ERA = re.compile(r"(?:a\.?d\.? ?)?(\d{1,4}) ?(b\.?c\.?e?\.?|a\.?d\.?|c\.?e\.?)?")
_TIME = re.compile(r"\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[-+]\d\d:?\d\d)?")
_BC = re.compile(r"(?<![a-z])b\.? ?c\.?(?:e\.?)?$")
_COMPACT = re.compile(r"([12]\d{3})[01]\d[0-3]\d(?:\.0|[t _]?\d{4}(?:\d\d)?z?)?")
_FOUR_DIGITS = re.compile(r"(?<!\d)(?<!\dt)(?:^-)?\d{4}(?!\d)")


class Date(NamedTuple):
    """A date, with 0 for what is not known."""

    year: int
    month: int = 0
    day: int = 0


def settled(dates: Sequence[Date | None]) -> np.ndarray:
    """All the documents' dates as numbers of `calendar`."""
    return np.array([calendar.code(*date) if date else 0 for date in dates], np.int64)


def parse_date(value: object) -> Date | None:
    """The date, or None for a blank or a note such as "undated"."""
    year, iso = parse_year(value), re.match(r"\d{4}-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b", str(value))
    return None if year is None else Date(year, *map(int, iso.groups("0") if iso else ()))


def in_year(year: int | None) -> Date | None:
    """A date of which only the year is known."""
    return None if year is None else Date(year)


def parse_year(value: object) -> int | None:
    """The year, or None for a blank or a note such as "undated". Day and month may be in any order."""
    return _parse(str(value))


@lru_cache(2**16)  # a table has far more rows than dates
def _parse(value: str) -> int | None:
    text = " ".join(value.lower().split())
    if not re.search(r"\d", text) or text.startswith("0000-00-00"):  # a database's "no date"
        return None
    year = _year(text)
    if year is None or abs(year) > 9999 or year > _LATEST:
        raise LscError(
            f"the date {value[:40]!r} does not hold one clear year. Write the year in full, "
            "as in 1984 or 1984-03-02."
        )
    return year


def year_in_name(path: PurePosixPath) -> int | None:
    """The year in a file's or its folders' names. A folder named by a date overrules a serial number."""
    folders = [part.lower() for part in reversed(path.parent.parts)]
    found = _years_in(path.name)
    for folder in folders:
        if span := re.fullmatch(r"(\d{4})(s|[-_–]\d{4})?", folder):
            first = int(span[1])
            # A round year may name its decade or its century.
            length = 100 if first % 100 == 0 else 10 if first % 10 == 0 else 1
            last = first + length - 1 if span[2] in (None, "s") else int(span[2][1:])
            if 1000 <= first <= _LATEST:
                return next((year for year in found if first <= year <= last), first)
    found = next(filter(None, [found, *map(_years_in, folders)]), [])
    if len(found) > 1:
        raise LscError(f"{path} has more than one possible year in its name. Rename it so that there is one.")
    return found[0] if found else None


def _years_in(name: str) -> list[int]:
    # Of a range such as 1950-1959, the first year counts.
    name = re.sub(
        r"(?<!\d)(\d{4})[-–](\d{4})(?!\d)", lambda m: m[1] if 0 < int(m[2]) - int(m[1]) <= 100 else m[0], name
    )
    years = map(int, re.findall(r"(?<!\d)(\d{4})(?:[01]\d[0-3]\d)?(?!\d)", name))
    return list(dict.fromkeys(year for year in years if 1000 <= year <= _LATEST))


def is_date(cell: str) -> bool:
    """Whether a cell can hardly be anything but a date."""
    try:
        year = parse_year(cell) if len(cell) <= 40 else None
    except LscError:
        return False
    return year is not None and not 0 <= year < 1000


def is_short(value: str) -> bool:
    """Whether this is a bare year such as 84, which may or may not mean 1984."""
    return bool(re.fullmatch(r"\d\d?(?:[.,]0+)?", value.strip()))


def _year(text: str) -> int | None:
    if re.fullmatch(r"[12][,. ]\d{3}", text):  # 1,984: a year formatted as a quantity
        return int(text[0] + text[2:])
    if compact := _COMPACT.fullmatch(text):
        return int(compact[1])
    if re.fullmatch(r"\d\d?[.,](?!00)\d\d", text):  # 03.84: a month and a two-digit year
        return None
    if (number := _NUMBER.fullmatch(text)) and not re.fullmatch(r"\d\d?\.\d{4}", text):
        sign, digits = number.groups()
        if sign or len(digits) <= 4:
            return -int(digits) if sign else int(digits)
        if len(digits) == 5:  # a spreadsheet's count of days
            return (date(1899, 12, 30) + timedelta(int(digits))).year
        return None
    if era := _ERA.fullmatch(text):
        return -int(era[1]) if (era[2] or "").startswith("b") else int(era[1])
    years = set(_FOUR_DIGITS.findall(_TIME.sub(" ", text)))
    if len(years) != 1:
        return None
    return -abs(int(years.pop())) if _BC.search(text) else int(years.pop())
