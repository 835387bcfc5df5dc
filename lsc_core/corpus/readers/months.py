"""The months' names, in the languages of the Unicode CLDR data that Babel has."""

import re
from collections import Counter
from functools import cache

_LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs hu ro ca tr ru uk el id"
_ENGLISH = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|gmt|utc|[ecmp][sd]t")


def named_months(text: str) -> set[int]:
    """The months that a text in lower case names."""
    words = {word for word in re.findall(r"[^\W\d_]{3,}", text) if not _ENGLISH.fullmatch(word)}
    if not words:
        return set()
    names = _names("en") if words <= _names("en").keys() else _names(_LANGUAGES)
    months = {names[word] for word in words & names.keys()}
    # In Spanish, French and Italian, "mar" is also Tuesday.
    return months - {3} if len(months) == 2 and re.match(r"mar\b\W+\d", text) else months


@cache
def _names(languages: str) -> dict[str, int]:
    from babel import Locale

    pairs = {
        (name.lower().strip(".").split()[-1], month)
        for language in languages.split()
        for context in Locale(language).months.values()
        for width in ("wide", "abbreviated")
        for month, name in context[width].items()
    }
    meanings = Counter(name for name, _ in pairs)
    return {name: month for name, month in pairs if meanings[name] == 1} | {"sept": 9}
