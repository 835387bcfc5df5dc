"""Which years belong together."""

import re
from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np

from lsc_core._support.errors import LscError

Periods = int | str | Sequence[int] | None
"""A width in years, each period's first year (also as "1950,1990"), or None to have them chosen."""
Years = str | Sequence[int] | None
"""The first and the last year to keep, also as "1920-1979"."""

MAX_PERIODS = 500
_LISTED = 12
_WIDTHS = (1, 2, 5, 10, 20, 25, 40, 50, 100, 200, 250, 500, 1000, 2500)


def parse_periods(periods: Periods) -> int | tuple[int, ...] | None:
    """A width or a tuple of first years, from any form that a person or papermill may give."""
    if periods is None:
        return None
    parts = [periods] if isinstance(periods, Integral) else periods
    numbers = [str(part) for part in parts] if isinstance(parts, Sequence | np.ndarray) else [""]
    if isinstance(periods, str):
        numbers = re.findall(r"[^\s,\[\]]+", periods)
    if all(re.fullmatch(r"-?\d+", number) for number in numbers):
        years = tuple(map(int, numbers))
        if len(years) == 1 and years[0] > 0:
            return years[0]
        if len(years) > 1 and all(a < b for a, b in pairwise(years)):
            return years
    raise LscError(
        "periods must be a width in years, such as 10, or each period's first year in rising order, "
        f"such as 1950,1990, not {periods!r}."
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


def first_years(
    periods: int | tuple[int, ...] | None, years: np.ndarray, sizes: np.ndarray
) -> tuple[int, ...]:
    """Each period's first year, for documents of these years and sizes in tokens."""
    if periods is None:
        return _choose(years, sizes)
    starts = _grid(years, periods) if isinstance(periods, int) else periods
    if len(starts) > MAX_PERIODS:
        raise LscError(f"That makes {len(starts):,} periods; the limit is {MAX_PERIODS}. Widen --periods.")
    totals = _totals(starts, years, sizes)
    if len(starts) < 2 or not totals.all():
        problem = "There is only one period" if len(starts) < 2 else "A period is empty"
        raise LscError(
            f"{problem}. {tokens_by_period(starts, totals)} The documents run from {years.min()} to "
            f"{years.max()}; choose other --periods."
        )
    return starts


def tokens_by_period(starts: Sequence[int], totals: np.ndarray) -> str:
    """A sentence for a message on too little text. Of many periods it lists the smallest."""
    shown = np.sort(np.argsort(totals, kind="stable")[:_LISTED])
    counts = "; ".join(f"{starts[i]}: {totals[i]:,}" for i in shown)
    return f"Tokens by period{', the smallest' * (len(starts) > _LISTED)}: {counts}."


def _choose(years: np.ndarray, sizes: np.ndarray) -> tuple[int, ...]:
    """The narrowest round width that gives at most seven periods; thin ones join a neighbour."""
    if years.min() == years.max():
        raise LscError(
            f"There is only one period: every document ({len(years):,}, with {sizes.sum():,} tokens) is from "
            f"{years[0]}. Change needs at least two."
        )
    for width in _WIDTHS:
        starts = [int(start) for start in np.unique(years // width * width)]
        totals = _totals(starts, years, sizes)
        # Stray early or late documents should not decide the width.
        if np.searchsorted(np.sort(-totals).cumsum() / -totals.sum(), 0.98) < 7:
            break
    while len(starts) > 2 and (len(starts) > 7 or totals.min() < totals.mean() / 4):
        thinnest = int(totals.argmin())
        del starts[max(thinnest, 1)]
        totals = _totals(starts, years, sizes)
    return tuple(starts)


def _grid(years: np.ndarray, width: int) -> tuple[int, ...]:
    return tuple(range(int(years.min()) // width * width, int(years.max()) + 1, width))


def _totals(starts: Sequence[int], years: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    period = np.searchsorted(starts, years, side="right")
    return np.bincount(period, sizes, len(starts) + 1)[1:].astype(np.int64)
