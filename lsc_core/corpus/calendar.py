"""Dates as whole numbers, such as 19840302, which sort and keep their precision: 19840000 is just 1984."""

import numpy as np
from numpy.typing import ArrayLike

YEAR, MONTH = 10_000, 100
"""What a year and a month count for. Years before Christ are negative, and 0 stands for no date."""
DAY = np.timedelta64(1, "D")


def code(year: int, month: int = 0, day: int = 0) -> int:
    """The number for a date, with 0 for what is not known."""
    return year * YEAR + month * MONTH + day


def label(date: int) -> int | str:
    """A whole year as a plain number, and anything finer as in ISO 8601: 1984, "1984-03" or "1984-03-02"."""
    year, rest = divmod(int(date), YEAR)
    parts = [f"{part:02}" for part in divmod(rest, MONTH) if part]
    return "-".join([f"{year:0{4 + (year < 0)}}", *parts]) if parts else year


def first_days(dates: ArrayLike) -> np.ndarray:
    """The first day that each date may stand for."""
    year, month, day = _parts(dates)
    return _months(year, np.maximum(month, 1) - 1) + (np.maximum(day, 1) - 1) * DAY


def last_days(dates: ArrayLike) -> np.ndarray:
    """The last day that each date may stand for."""
    year, month, day = _parts(dates)
    return np.where(day > 0, first_days(dates), _months(year, np.where(month > 0, month, 12)) - DAY)


def of_days(days: np.ndarray, precision: int = 1) -> np.ndarray:
    """The dates of these days, to the day, or to the MONTH or the YEAR."""
    months = days.astype("M8[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    dates = (year + 1970) * YEAR + (month + 1) * MONTH + (days - months).astype(np.int64) + 1
    return dates // precision * precision


def times(dates: ArrayLike) -> np.ndarray:
    """The middle of each date in years, as for an axis: 1984 gives about 1984.5."""
    return 1970 + (first_days(dates).astype(float) + last_days(dates).astype(float) + 1) / 2 / 365.2425


def _parts(dates: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    year, rest = np.divmod(np.asarray(dates, np.int64), YEAR)
    return year, *np.divmod(rest, MONTH)


def _months(year: np.ndarray, past: np.ndarray) -> np.ndarray:
    return ((year - 1970) * 12 + past).astype("M8[M]").astype("M8[D]")
