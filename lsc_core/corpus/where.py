"""Select documents by their labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from lsc_core._support.errors import LscError
from lsc_core.corpus.build import Document
from lsc_core.corpus.labels import tidy

type Where = str | Sequence[str] | Mapping[str, Any] | None
_LISTED = 12


class Condition(NamedTuple):
    """A column, and lists of its values. Neighbours in a list may be one value that holds a comma."""

    column: str
    lists: tuple[tuple[str, ...], ...]


def parse_where(where: Where) -> tuple[Condition, ...]:
    """One condition for each column, from COLUMN=VALUE[,VALUE], a list of those, or a mapping."""
    pairs: list[tuple[Any, Any]] = list(where.items()) if isinstance(where, Mapping) else []
    if where and not pairs:
        for item in where if isinstance(where, list | tuple) else [where]:
            column, equals, values = str(item).partition("=")
            if not (equals and column.strip()):
                raise LscError(f"where must be COLUMN=VALUE[,VALUE], such as genre=news, not {item!r}.")
            pairs.append((column, values.removeprefix("=")))
    lists: dict[str, list[tuple[str, ...]]] = {}
    for column, value in pairs:
        found = lists.setdefault(_plain(str(column)), [])
        if isinstance(value, Iterable) and not isinstance(value, str):
            found += sorted((str(item),) for item in value)
        else:
            found.append(tuple(str(value).split(",")))
    return tuple(Condition(column, tuple(found)) for column, found in lists.items())


def selected(
    documents: Iterable[Document], conditions: Sequence[Condition], name: str, dropped: Counter[str]
) -> Iterator[Document]:
    """The documents that meet every condition. A column or value that none has is an error."""
    wanted = [{value for items in c.lists for value in _spans(items).values()} for c in conditions]
    seen: list[set[str]] = [set() for _ in conditions]
    layouts: dict[tuple[str, ...], list[str]] = {}
    found = False
    for document in documents:
        labels, meets = document.columns or {}, True
        if (columns := layouts.get(names := tuple(labels))) is None:
            spelt = {_plain(name): name for name in reversed(names)}
            columns = layouts[names] = [spelt.get(condition.column, "") for condition in conditions]
        for column, values, met in zip(columns, wanted, seen, strict=True):
            met.add(label := labels.get(column, ""))
            meets = meets and _plain(label) in values
        if meets:
            found = True
            yield document
        else:
            dropped["documents that --where did not select"] += 1
    known = dict.fromkeys(name for names in layouts for name in names)
    for condition, met in zip(conditions, seen, strict=True) if layouts else ():
        _check(condition, list(known), met, name)
    if layouts and not found:
        raise LscError(f"No document of {name} meets all the conditions of --where together.")


def _check(condition: Condition, columns: list[str], labels: set[str], name: str) -> None:
    column = condition.column
    if column not in map(_plain, columns):
        hint = " Dates are selected with --years." if column in ("date", "year") else ""
        raise LscError(f"{name} has no column of labels named {column!r}. {_offer(column, columns)}{hint}")
    present = set(map(_plain, labels))
    for items in condition.lists:
        spans = [span for span, value in _spans(items).items() if value in present]
        for i, item in enumerate(items):
            if not (readings := sum(i in span for span in spans)) and (item.strip() or len(items) == 1):
                offer = _offer(",".join(items) if item.startswith(" ") else item, sorted(labels - {""}))
                raise LscError(f"No document of {name} has {item.strip()!r} in {column!r}. {offer}")
            if readings > 1:
                raise LscError(
                    f"{','.join(items)!r} could be one value of {column!r} or several. Put quotes round "
                    f"""a value that holds a comma, as in --where '{column}="a, b"'."""
                )


def _spans(items: tuple[str, ...]) -> dict[range, str]:
    """Each run of up to five neighbours as one value. No run begins or ends within quotes."""
    cuts = [i for i in range(len(items)) if not "".join(items[:i]).count('"') % 2] + [len(items)]
    runs = {range(a, b): ",".join(items[a:b]) for a, b in combinations(cuts, 2) if b - a <= 5}
    return {span: _plain(run) for span, run in runs.items() if run.strip() or len(items) == 1}


@lru_cache(2**16)
def _plain(label: str) -> str:
    """Without the differences of case, spaces, quotes, and 3.0 from 3."""
    label = " ".join(tidy(label).casefold().replace(",", ", ").split()).strip("\"'")
    return label.removesuffix(".0") if label[:-2].isdecimal() else label


def _offer(wrong: str, known: list[str]) -> str:
    spelt = {label.casefold(): label for label in known[:100_000]}
    for close in get_close_matches(wrong.strip().casefold(), spelt, n=1):
        return f"Did you mean {spelt[close]!r}?"
    listed = ", ".join(repr(label[:40]) for label in known[:_LISTED]) + ", …" * (len(known) > _LISTED)
    return f"It has {listed or 'none'}."
