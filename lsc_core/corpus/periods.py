"""Which dates belong together."""

import re
from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np

from lsc_core._support.errors import LscError
from lsc_core.corpus import calendar
from lsc_core.corpus.calendar import DAY, MONTH, YEAR, first_days, last_days, of_days

Period = int | str
"""A period's name: its first year, or its first month or day as in "2020-03". Also a group's name."""
Periods = int | str | Sequence[Period] | None
"""A width (years, "quarter", "month", "week", "day"), each period's start, or None to have them chosen."""
Division = int | str | tuple[int, ...] | None
"""`Periods` once checked. Starts are `calendar` numbers."""
Years = str | Sequence[int] | None
"""The first and the last year to keep, also as "1920-1979"."""

ALL = "all"
"""In place of a width: one period, for which the documents need no dates."""
BEFORE, VAGUE, UNDATED = -1, -2, -3
"""For a document from before the first period, one whose date could be in either of two, and one without."""
MAX_PERIODS = 500
_LISTED = 12
_SHORT = ("day", "week", "month", "quarter")
_WIDTHS = (1, 2, 5, 10, 20, 25, 40, 50, 100, 200, 250, 500, 1000, 2500)
_MOST, _MOST_SHORT = 7, 12  # chosen periods; a year's months should all be there
_BULK = 0.98  # of the text; stray early or late documents should not decide the width
_TWO_YEARS = np.timedelta64(731, "D")
_START = re.compile(r"(-?\d{1,4})(?:-(\d\d)(?:-(\d\d))?)?")


def parse_periods(periods: Periods) -> Division:
    """A width or a tuple of starts, from any form that a person or papermill may give."""
    if periods is None:
        return None
    parts = [periods] if isinstance(periods, Integral) else periods
    items = [str(part) for part in parts] if isinstance(parts, Sequence | np.ndarray) else [""]
    if isinstance(periods, str):
        items = re.findall(r"""[^\s,\[\]'"]+""", periods.lower())
    if items == [ALL]:
        return ALL
    if len(items) == 1:
        if (name := items[0].removesuffix("s")) in (widths := {"year": 1, "decade": 10}) or name in _SHORT:
            return widths.get(name, name)
        if items[0].isdecimal() and int(items[0]):
            return int(items[0])
    elif items and all(matches := list(map(_START.fullmatch, items))):
        starts = [calendar.code(*map(int, match.groups("0"))) for match in matches if match]
        precision = 1 if any(s % MONTH for s in starts) else MONTH if any(s % YEAR for s in starts) else YEAR
        even = of_days(first_days(starts), precision).tolist()
        real = all(
            str(calendar.label(b)).startswith(str(calendar.label(a)))
            for a, b in zip(starts, even, strict=True)
        )
        if real and all(a < b for a, b in pairwise(even)):
            return tuple(even)
    raise LscError(
        "periods must be a width, such as 10 (years), quarter, month or week, or each period's start in "
        f"rising order, such as 1950,1990 or 2020-01,2020-03, not {periods!r}."
    )


def parse_years(years: Years) -> tuple[int, int] | None:
    """The first and the last year."""
    if years is None:
        return None
    text = ",".join(map(str, years)) if isinstance(years, list | tuple) else str(years)
    match = re.fullmatch(r"\s*(-?\d+)\s*[-–,]\s*(-?\d+)\s*", text)
    if not match or int(match[1]) > int(match[2]):
        raise LscError(f"years must be a first and a last year, such as 1920-1979, not {years!r}.")
    return int(match[1]), int(match[2])


def divide(periods: Division, dates: np.ndarray, sizes: np.ndarray) -> tuple[tuple[Period, ...], np.ndarray]:
    """The periods' names, and the place among them of each document, given its date and its tokens.

    That place is negative for a document that belongs to none. ALL clears `dates` if most are missing.
    """
    if periods == ALL:
        # A stray date is no reason to lose all the other documents.
        if 2 * np.count_nonzero(dates) < len(dates):
            dates[:] = 0
            return (0,), np.zeros(len(dates), int)
        return (int(dates[dates != 0].min() // YEAR),), np.where(dates == 0, UNDATED, 0)
    starts = (
        periods if isinstance(periods, tuple) else _grid(dates, periods) if periods else _choose(dates, sizes)
    )
    names, places = tuple(map(calendar.label, starts)), _places(starts, dates)
    if isinstance(periods, str):
        places[~_exact(dates, periods)] = VAGUE
    if 2 * sizes[places == VAGUE].sum() > sizes.sum():
        raise LscError(
            f"Most dates, such as {calendar.label(dates[places == VAGUE][0])}, are too coarse for these "
            "periods. Choose wider --periods. If day and month could be either way round, give --date-order."
        )
    if len(starts) > MAX_PERIODS:
        raise LscError(f"That makes {len(starts):,} periods; the limit is {MAX_PERIODS}. Widen --periods.")
    totals = np.bincount(places[places >= 0], sizes[places >= 0], len(starts)).astype(np.int64)
    if len(starts) < 2 or not totals.all():
        problem = "There is only one period" if len(starts) < 2 else "A period is empty"
        raise LscError(
            f"{problem}. {tokens_by_period(names, totals)} The documents run from "
            f"{calendar.label(dates.min())} to {calendar.label(dates.max())}; choose other --periods."
        )
    return names, places


def tokens_by_period(names: Sequence[Period], totals: np.ndarray) -> str:
    """A sentence for a message on too little text. Of many periods it lists the smallest."""
    shown = np.sort(np.argsort(totals, kind="stable")[:_LISTED])
    counts = "; ".join(f"{names[i]}: {totals[i]:,}" for i in shown)
    return f"Tokens by period{', the smallest' * (len(names) > _LISTED)}: {counts}."


def _choose(dates: np.ndarray, sizes: np.ndarray) -> tuple[int, ...]:
    """The narrowest round width that gives few periods; thin ones join a neighbour."""
    order = np.argsort(dates)
    shares = np.array([1 - _BULK, 1 + _BULK]) / 2
    first, last = first_days(dates[order][np.searchsorted(sizes[order].cumsum(), shares * sizes.sum())])
    widths: list[int | str] = [*(_SHORT if last - first <= _TWO_YEARS else ()), *_WIDTHS]
    for width in widths:
        most = _MOST_SHORT if width in _SHORT else _MOST
        starts, exact = np.unique(_starts(first_days(dates), width)).tolist(), _exact(dates, width)
        totals = _totals(starts, dates, sizes)
        if sizes[exact].sum() >= _BULK * sizes.sum() <= np.sort(totals)[-most:].sum():
            break
    if len(starts) < 2:
        raise LscError(
            f"There is only one period: every document ({len(dates):,}, with {sizes.sum():,} tokens) is from "
            f"{calendar.label(starts[0])}. Change needs at least two. If the dates' day and month could be "
            "either way round, give --date-order."
        )
    while len(starts) > 2 and (len(starts) > most or totals.min() < totals.mean() / 4):
        joining = max(int(totals.argmin()), 1)
        totals[joining - 1] += totals[joining]
        del starts[joining]
        totals = np.delete(totals, joining)
    return tuple(starts)


def _starts(days: np.ndarray, width: int | str) -> np.ndarray:
    """The start of the period of this width that each day falls in. A week starts on Monday."""
    if isinstance(width, int):
        return of_days(days) // (width * YEAR) * (width * YEAR)
    if width in ("day", "week"):
        return of_days(days - (days.astype(np.int64) + 3) % 7 * (width == "week") * DAY)
    months = days.astype("M8[M]")
    past = months.astype(np.int64) % 3 * (width == "quarter")
    return of_days((months - past.astype("m8[M]")).astype("M8[D]"), MONTH)


def _grid(dates: np.ndarray, width: int | str) -> tuple[int, ...]:
    """Every period from the first to the last that surely has a document."""
    days = first_days(dates[exact] if (exact := _exact(dates, width)).any() else dates)
    return tuple(np.unique(_starts(np.arange(days.min(), days.max() + DAY), width)).tolist())


def _exact(dates: np.ndarray, width: int | str) -> np.ndarray:
    """Whether each date lies within one period of this width."""
    return _starts(first_days(dates), width) == _starts(last_days(dates), width)


def _places(starts: Sequence[int], dates: np.ndarray) -> np.ndarray:
    first, last = (
        np.searchsorted(first_days(starts), ends(dates), "right") for ends in (first_days, last_days)
    )
    return np.where(first == last, first - 1, VAGUE)


def _totals(starts: Sequence[int], dates: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.bincount(_places(starts, dates) - VAGUE, sizes, len(starts) - VAGUE)[-VAGUE:].astype(np.int64)
