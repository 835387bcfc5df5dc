"""The dates and labels in the names of files and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from lsc_core._support.errors import LscError
from lsc_core.corpus.dates import LATEST, Date, DateColumn, real_date
from lsc_core.corpus.readers.months import named_months

_NAME = r"[^\W\d_]{3,10}"
# From the most exact form to the least. A number that a better form has taken is no year.
_FORMS = [
    re.compile(rf"(?<!\d)(?:{form})(?!\d)")
    for form in [
        r"[12]\d{3}([-_. ]?)[01]\d\1[0-3]\d(?:t?\d{6}|t\d{4})?|[12]\d{3}([-.])\d\d?\2\d\d?",
        r"[0-3]?\d([-_.])[0-3]?\d\1[12]\d{3}",
        rf"(?:\d\d?(?:st|nd|rd|th)?[-_. ]*{_NAME}|{_NAME}[-_. ]*\d\d?(?:st|nd|rd|th)?)[-_., ]+[12]\d{{3}}",
        rf"[12]\d{{3}}[-_. ]?(?:0[1-9]|1[0-2])|{_NAME}[-_. ]*[12]\d{{3}}",
        rf"[12]\d{{3}}[-_. ]*{_NAME}(?:[-_. ]\d\d?)?",
    ]
]
_YEAR = re.compile(r"(?<!\d)(\d{4})(?:[-–](\d{4}))?(?!\d)")
_DATED_FOLDER = re.compile(r"(?:year=)?([12]\d{3})(s|[-_–]\d{4})?")
_SERIAL = re.compile(r"(?<![a-z])(pg|img|scan|page)[-_ ]?\d{1,5}(?!\d)")
_DIGITS = re.compile(r"\d+")


class Names:
    """Reads each path in the light of the others."""

    def __init__(self, paths: Sequence[PurePosixPath], order: str | None) -> None:
        # A folder that holds all the files, such as release_2021, says nothing of any of them.
        levels = zip(*(path.parent.parts for path in paths), strict=False)
        self._common = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        self._column = DateColumn(order)
        parts = [path.parts[self._common :] for path in paths]
        self._serials = _serials({part.lower() for names in parts for part in names})
        folders = {match for names in parts for part in names[:-1] if (match := _folder_year(part))}
        self._starts = sorted(folders)
        self._found = {path: self._find(names) for path, names in zip(paths, parts, strict=True)}
        # 1984_01 and may_2017 name months only if the other names have months too, and not all the same.
        months = {date.month for dates in self._found.values() for date in dates}
        self._months = 0 not in months and len(months) > 1

    def years(self, path: PurePosixPath) -> list[int]:
        """The years that a path may stand for."""
        return [date.year for date in self._found.get(path, ())]

    def date(self, path: PurePosixPath) -> Date | None:
        """The date of the file, or else of the nearest folder that has one."""
        if len(dates := self._found[path]) > 1:
            raise LscError(
                f"{path} has more than one possible year in its name. Rename it so that there is one, "
                "or give the dates in a table, with --metadata."
            )
        return (dates[0] if dates[0].day or self._months else Date(dates[0].year)) if dates else None

    def labels(self, path: PurePosixPath) -> dict[str, str]:
        """The folders' names without their dates, as folder, folder2 and so on."""
        names, dated = [], False
        for folder in path.parent.parts[self._common :]:
            if self._dates_in(folder):
                dated, folder = True, re.sub(r"(?:year=)?\d{4}(?:s\b|[-–_.\d])*", "", folder).strip("-_ ()")
            if folder and not (dated and _part_of_date(folder)):
                names.append(folder)
        return {f"folder{i if i > 1 else ''}": name for i, name in enumerate(names, 1)}

    def _find(self, names: Sequence[str]) -> list[Date]:
        found = self._dates_in(names[-1])
        for i in reversed(range(len(names) - 1)):
            if match := _DATED_FOLDER.fullmatch(names[i].lower()):
                first = int(match[1])
                within = [date for date in found if first <= date.year <= self._last(first, match[2])]
                below = [_part_of_date(name) for name in names[i + 1 : -1][:2] if not match[2]]
                inner = [date for name in names[i + 1 : -1] for date in self._dates_in(name)]
                within += [date for date in inner if first <= date.year <= self._last(first, match[2])]
                within.append(real_date(first, *below))
                return [max((d for d in within if d.year == within[0].year), key=lambda d: d.exactness)]
        for folder in reversed(names[:-1]):
            if dates := self._dates_in(folder):
                if not found or (dates[0].month and not found[0].month):
                    return dates
                # In "letters 1950", a_1234 may be a number or a year. But a folder may be a later collection.
                span = 100 if re.search(r"\d{4}[-–]\d{4}|00s", folder) else 10
                is_near = found[0].month or -100 <= found[0].year - dates[0].year < span
                return found if is_near else found + dates
        return found

    def _last(self, first: int, ending: str | None) -> int:
        """The last year of a folder. If all are round, each may stand for its decade or its century."""
        if ending not in (None, "s"):
            return int(str(ending)[1:])
        later = [year for year in self._starts if year > first]
        if not ending and any(year % 10 for year in self._starts):
            return first
        is_century = first % 100 == 0 and (later or not any(year % 100 for year in self._starts))
        return min([first + (100 if is_century else 10), *later]) - 1

    def _dates_in(self, name: str) -> list[Date]:
        name = name.lower()
        serials, places = self._serials.get(_DIGITS.sub("0", name), ()), iter(range(len(name)))
        name = _SERIAL.sub("", _DIGITS.sub(lambda n: "#" if next(places) in serials else n[0], name))
        stem = re.sub(r"(\.[a-z]\w{1,7})+$", "", name)
        years = [Date(int(year)) for match in _YEAR.finditer(stem) for year in _years(match)]
        years = [date for date in dict.fromkeys(years) if 1000 <= date.year <= LATEST]
        for form in _FORMS:
            dates = [date for match in form.finditer(stem) if (date := self._read(match[0])) and date.month]
            if dates and (dates[0].day or len(years) < 2):
                return dates[:1]  # of a range, the start
        return years

    def _read(self, text: str) -> Date | None:
        try:
            text = re.sub(r"(?<=\d)[_.](?=\d\d$)|_", "-", text)
            return self._column.read(text)
        except LscError:
            return None


def _years(match: re.Match[str]) -> list[str]:
    """Of a range such as 1950-1959, the first year counts."""
    return [match[1]] if not match[2] or 0 < int(match[2]) - int(match[1]) <= 100 else [match[1], match[2]]


def _folder_year(name: str) -> int:
    match = _DATED_FOLDER.fullmatch(name.lower())
    return int(match[1]) if match else 0


def _part_of_date(folder: str) -> int:
    """The month or day that a folder within a year's folder is named after, or 0."""
    if match := re.fullmatch(r"(?:month=|day=)?(\d\d)", folder):
        return int(match[1])
    return max(named_months(folder.lower()), default=0) if folder.isalpha() else 0


def _serials(names: set[str]) -> dict[str, set[int]]:
    """For each pattern of names, the numbers that only count files: many in their place cannot be years."""
    patterns = defaultdict(list)
    for name in names:
        patterns[_DIGITS.sub("0", name)].append(_DIGITS.findall(name))
    serials = {}
    for pattern, rows in patterns.items():
        odd = Counter(
            i for row in rows for i, n in enumerate(row) if len(n) < 6 and not 1000 <= int(n) <= LATEST
        )
        wide = {i for row in rows for i, number in enumerate(row) if len(number) == 4}
        serials[pattern] = {i for i in wide if 4 * odd[i] > len(rows) and odd[i] > 1}
    return serials
