"""Dates, however a person or a program wrote them. What is not certain is left unknown."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.corpus import calendar
from lsc_core.corpus.readers.months import named_months

LATEST = 2200
ORDERS = ("dmy", "mdy")

_DAY = 86_400
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_NUMBER = re.compile(r"([-−]?)(\d{1,19})(?:[.,]\d+)?")
_UNIX = re.compile(r"-?\d{1,19}(?:\.\d+)?(?:[eE]\+?\d\d?)?")
_ERA = re.compile(r"(?:a\.?d\.? ?)?(\d{1,4}) ?(b\.?c\.?e?\.?|a\.?d\.?|c\.?e\.?)?")
_TIME = re.compile(r"t?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?(?:gmt|utc)?[-+]\d\d(?::?\d\d)?)?")
_BC = re.compile(r"(?<![a-z])b\.? ?c\.?(?:e\.?)?$")
# With only an hour, it has ten digits like a Unix time, but would be one from the 2030s.
_HOUR = r"(?<=^(?:19|20)\d{6})[0-2]\d"
_COMPACT = re.compile(
    rf"([12]\d{{3}})(0\d|1[0-2])(?:([0-3]\d)(?:[t _]?\d{{4}}(?:\d\d)?z?|{_HOUR})?)?(?:\.0)?"
)
_FOUR_DIGITS = re.compile(r"(?<!\d)(?<!\dt)(?:^-)?\d{4}(?!\d)")
_YEAR_FIRST = re.compile(r"\D*\d{4}(?:[-/._年년]|\.? |년 ) ?(\d\d?)(?:[-/._ 月월] ?(\d\d?)(?:t\d+)?)?\D*")
_YEAR_LAST = re.compile(r"\D*(?:(\d\d?)[-/._ ] ?)?(\d\d?)[-/._ ] ?\d{4}\D*")


class Date(NamedTuple):
    """A date, with 0 for what is not known."""

    year: int
    month: int = 0
    day: int = 0
    unsure: DateColumn | None = None
    """If day and month could be either way round, the column whose other dates may tell."""

    @property
    def exactness(self) -> int:
        """How many of its parts are sure."""
        return 1 if self.unsure else 2 * (bool(self.month) + bool(self.day))

    def agrees(self, other: Date) -> bool:
        """Whether both may be the same moment, in any two time zones."""
        if self[:3] == other[:3] or (self.year == other.year and not (self.month and other.month)):
            return True
        return _overlap(self, other)


class DateColumn:
    """Reads dates that were written alike. `sample` has some of them, to show the unit of Unix times."""

    def __init__(self, order: str | None = None, sample: Sequence[str] = (), kin: set[str] | None = None):
        self._given, self._shown = order, set[str]()
        self._kin = set[str]() if kin is None else kin  # what this column shows in other files
        numbers = [float(cell) for cell in sample if _UNIX.fullmatch(cell) and _is_unix(cell)]
        # pandas writes days as milliseconds, which near 1970 are small enough to pass for seconds.
        self._whole_days = bool(numbers) and not any(number % (1000 * _DAY) for number in numbers)
        self._unit = max(_unit(max(numbers, key=abs)), 1000 * self._whole_days) if numbers else 0
        self._written = lru_cache(2**16)(self._written_date)  # a table has far more rows than dates

    @property
    def order(self) -> str | None:
        """The order of day and month, if it was given or all the dates that show one agree."""
        shown = self._shown or self._kin
        return self._given or (next(iter(shown)) if len(shown) == 1 else None)

    def read(self, value: str) -> Date | None:
        """The date, or None for a blank or a note such as "undated"."""
        if self._unit and (value.isdecimal() or _UNIX.fullmatch(value)):
            number = float(value)
            if _unit(number) == self._unit and abs(number) >= 1e8:
                return _unix_date(number, self._unit)
            if not number % (_DAY * self._unit):
                return _unix_date(number, self._unit) if number or self._whole_days else None
            if _is_unix(value):
                raise LscError(f"the Unix time {value[:40]} is not in the same unit as the others.")
        elif value[10:11] in ("T", " ") and value[4] == value[7] == "-" and value[13:14] == ":":
            value = value[:10]
        return self._written(value)

    def _written_date(self, value: str) -> Date | None:
        text = " ".join(value.lower().split())
        if not re.search(r"\d", text) or text.startswith("0000-00-00"):  # a database's "no date"
            return None
        if _UNIX.fullmatch(text) and _is_unix(text):
            return _unix_date(float(text), _unit(float(text)))
        if compact := _COMPACT.fullmatch(text):
            date: Date | None = real_date(*map(int, compact.groups("0")))
        elif re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):  # a spreadsheet's count of days
            date = _day(int(text[:5]) - 25_569)
        else:
            year = _year(text := _TIME.sub(" ", text).strip())
            date = None if year is None else self._within(year, text, value)
        if date is None or not -9999 <= date.year <= LATEST:
            raise _unclear(value)
        return date

    def _within(self, year: int, text: str, value: str) -> Date:
        if _NUMBER.fullmatch(text) and not re.fullmatch(r"\d\d?\.\d{4}", text):
            return Date(year)  # 1984.5 is no month
        if match := _YEAR_FIRST.fullmatch(text):
            if not named_months(text):
                return real_date(year, *map(int, match.groups("0")))
        elif (match := _YEAR_LAST.fullmatch(text)) and not named_months(text):
            first, second = map(int, match.groups("0"))
            if first == second or not first:
                return real_date(year, second, first)
            dates = {"dmy": real_date(year, second, first), "mdy": real_date(year, first, second)}
            if first <= 12 and second <= 12:
                return dates[self._given] if self._given else Date(year, second, first, self)
            for order in (order for order in ORDERS if dates[order].month):
                if self._given not in (None, order):
                    raise LscError(f"the date {value[:40]!r} is not in the order {self._given}.")
                self._shown.add(order)
                self._kin.add(order)
                return dates[order]
        months, days = named_months(text), re.findall(r"(?<!\d)\d\d?(?!\d)", text)
        if len(months) != 1 or year < 100:
            return Date(year)
        return real_date(year, months.pop(), int(days[0]) if len(days) == 1 else 0)


def settled(dates: Sequence[Date | None]) -> np.ndarray:
    """All the documents' dates as numbers of `calendar`, once every column has been read to its end."""
    codes = {date: calendar.code(*certain(date)[:3]) if date else 0 for date in set(dates)}
    return np.fromiter(map(codes.__getitem__, dates), np.int64, len(dates))


def certain(date: Date) -> Date:
    """The date in its column's order, or only its year if nothing shows that order."""
    if not date.unsure:
        return date
    parts = {"dmy": (date.month, date.day), "mdy": (date.day, date.month)}
    return real_date(date.year, *parts.get(date.unsure.order or "", ()))


def parse_date(value: object) -> Date | None:
    """One date by itself."""
    date = DateColumn().read(str(value))
    return date and certain(date)


def parse_year(value: object) -> int | None:
    """The year of a date."""
    date = parse_date(value)
    return date.year if date else None


@lru_cache(2**12)
def is_date(cell: str) -> bool:
    """Whether a cell can be read as a date, other than as a small number."""
    with suppress(LscError):
        year = parse_year(cell) if len(cell) <= 70 and len(cell.split()) <= 9 else None
        return year is not None and not (0 <= year < 1000 and _NUMBER.fullmatch(cell))
    return False


def is_short(value: str) -> bool:
    """Whether this is a bare year such as 84, which may or may not mean 1984."""
    return bool(re.fullmatch(r"\d\d?(?:[.,]0+)?", value.strip()))


def real_date(year: int, month: int = 0, day: int = 0) -> Date:
    """As much of a date as the calendar has. Leap days are not checked, as calendars differ on them."""
    if not 1 <= month <= 12:
        return Date(year)
    return Date(year, month, day if day <= (29 if month == 2 else 30 + (month + month // 8) % 2) else 0)


@lru_cache(2**16)
def _overlap(a: Date, b: Date) -> bool:
    codes = [calendar.code(*(date[:1] if date.unsure else date[:3])) for date in (a, b)]
    apart = calendar.first_days(codes).max() - calendar.last_days(codes).min()
    return bool(apart <= np.timedelta64(int(bool(a.day or b.day)), "D"))


def _unclear(value: object) -> LscError:
    return LscError(
        f"the date {str(value)[:40]!r} does not hold one clear year. Write the year in full, "
        "as in 1984 or 1984-03-02."
    )


def _is_unix(number: str) -> bool:
    return abs(float(number)) >= 1e8 and not _COMPACT.fullmatch(number)


def _unit(number: float) -> int:
    """The ticks in a second: the fewest that put a Unix time before the year 2200."""
    size = abs(number) / 7.25e9
    return 1 if size < 1 else 10**3 if size < 1e3 or -7e13 < number < 0 else 10**6 if size < 1e6 else 10**9


def _unix_date(number: float, unit: int) -> Date:
    if not -_EPOCH < (days := number // (_DAY * unit)) < 84_000:
        raise _unclear(f"{number:.0f}")
    return _day(int(days))


@lru_cache(2**16)
def _day(since_1970: int) -> Date:
    return Date(*datetime.date.fromordinal(_EPOCH + since_1970).timetuple()[:3])


def _year(text: str) -> int | None:
    if re.fullmatch(r"[12][,. ]\d{3}", text):  # 1,984: a year formatted as a quantity
        return int(text[0] + text[2:])
    if re.fullmatch(r"\d\d?[.,](?!00)\d\d", text):  # 03.84: a month and a two-digit year
        return None
    if (number := _NUMBER.fullmatch(text)) and not re.fullmatch(r"\d\d?\.\d{4}", text):
        sign, digits = number.groups()
        return -int(digits) if sign else int(digits) if len(digits) <= 4 else None
    if era := _ERA.fullmatch(text):
        return -int(era[1]) if (era[2] or "").startswith("b") else int(era[1])
    years = set(_FOUR_DIGITS.findall(text))
    if len(years) != 1:
        return None
    return -abs(int(years.pop())) if _BC.search(text) else int(years.pop())
