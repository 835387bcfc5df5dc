"""The report: one HTML file that holds plain data, and draws it in the browser with no network."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from lsc_core._support.files import PACKAGE
from lsc_core._support.threads import thread_count
from lsc_core.change import audit
from lsc_core.corpus.corpus import Corpus
from lsc_core.notebook.run import Run
from lsc_core.report.entries import Entries, Entry, Subject
from lsc_core.report.findings import SOFTWARE
from lsc_core.uses.quotes import LONGEST
from lsc_core.uses.sides import FEWER, MOST

PAGES = PACKAGE / "report" / "pages"
SHARD = 250
"""Entries are packed so many together, and unpacked only when one of them is opened."""
_REPEATS, _ORIGINS = 5, 20


class Section(NamedTuple):
    """A part of the view on the corpus. With `curves`, those columns are drawn as shares along the index."""

    heading: str
    text: str = ""
    table: pd.DataFrame | None = None
    curves: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    """All that a report says. The corpus's name completes the `question`."""

    run: Run
    subject: Subject
    question: str
    summary: str
    methods: str
    cautions: Sequence[str] = ()
    sections: Sequence[Section] = ()
    references: Sequence[str] = ()


def render(page: Page) -> str:
    """The HTML. Whatever comes from the corpus is escaped, or is data that the scripts set as text."""
    subject, corpus = page.subject, page.subject.index.corpus
    asked = list(dict.fromkeys(subject.index.find(word).term for word in page.run.words))
    entries, threads = Entries(subject, asked), thread_count(page.run.settings.threads)
    sections, gists = [*page.sections, *_reading(corpus)], []

    def every() -> Iterator[Entry]:
        for entry in entries.tested(threads):
            gists.append(
                [[side["name"], side["contexts"][:2]] for side in entry["sides"] if side["contexts"]]
            )
            yield entry
        yield from entries.rare()

    stream = every()
    texts = map(_json, iter(lambda: list(islice(stream, SHARD)), []))
    with ThreadPoolExecutor(threads) as pool:
        shards = list(pool.map(_packed, texts) if threads > 1 else map(_packed, texts))
    words = entries.words.drop(columns="verdict").assign(gist=gists)
    # Rounded here, once, so that the table and the verdict cannot disagree.
    scores = words.filter(["score", "score_low", "score_high"]).to_numpy(float)
    words["shown"] = [[f"{x:z.2f}" for x in row] if row[0] == row[0] else None for row in scores.tolist()]
    data = {
        "corpus": corpus.name,
        "language": corpus.language,
        "groups": corpus.grouped_by,
        "dated": corpus.dated and not corpus.grouped_by,
        "periods": _periods(corpus),
        "neighbourPeriods": entries.neighbour_periods.tolist(),
        "drift": subject.drift,
        "asked": asked,
        "words": _table(words),
        "further": {"words": entries.further.index.tolist(), "uses": entries.further.tolist()},
        "complete": not entries.absent,
        "minCount": corpus.min_count,
        "shard": SHARD,
        "sections": [
            None if table is None else {"name": name, "curves": list(curves)} | _table(_with_index(table))
            for name, _, table, curves in sections
        ],
    }
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGES), autoescape=True)
    pages.policies["json.dumps_function"] = lambda value, **_: _json(value)
    return pages.get_template("page.html").render(
        page=page,
        corpus=corpus,
        sections=sections,
        cuts=entries.cuts(),
        data=data,
        shards=shards,
        longest=LONGEST,
        samples=(MOST, FEWER),
        software=SOFTWARE,
    )


def _reading(corpus: Corpus) -> list[Section]:
    """What the reader chose and left out, and what the periods are made of."""
    part = "group" if corpus.grouped_by else "period"
    origins = [f"{n:,} document{'s' * (n > 1)}: {origin}." for origin, n in corpus.origins.items()]
    sections = [
        Section("What was read", " ".join(origins[:_ORIGINS]), corpus.summary().rename_axis(part)),
        Section("What was left out", *(("", corpus.losses()) if corpus.dropped else ("Nothing.", None))),
    ]
    if len(repeats := corpus.repeats().head(_REPEATS)):
        sections.append(Section("The largest repeats that were left out", "", repeats.set_index("kind")))
    for name, mix in audit.mixes(corpus).items():
        if name != corpus.grouped_by:
            shown = audit.abridged(mix).set_axis(pd.Index([p["name"] for p in _periods(corpus)], name=part))
            sections.append(Section(f"Percentage of each {part}’s text, by {name}", "", shown))
    return sections


def _periods(corpus: Corpus) -> list[dict[str, Any]]:
    """Each period's size, and its name, which has the dates of its first and last document."""
    periods = []
    for start, (first, last, *_), tokens in zip(
        corpus.periods, (summary := corpus.summary()).to_numpy(object), summary["tokens"], strict=True
    ):
        within = all(str(date).startswith(f"{start}-") for date in (first, last))  # a month names itself
        dates = [first, last] if corpus.dated and not (corpus.grouped_by or within) else [start]
        ends = list(dict.fromkeys(map(str, dates)))
        periods.append({"name": ("–" if isinstance(start, int) else " to ").join(ends), "ends": ends})
        periods[-1]["tokens"] = tokens
    return periods


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    return table if table.index.names == [None] else table.reset_index(allow_duplicates=True)


def _table(table: pd.DataFrame) -> dict[str, Any]:
    def cell(value: Any) -> Any:
        if isinstance(value, float):  # as in the CSV files
            return float(f"{value:z.6g}") if abs(value) < float("inf") else None
        return None if value is pd.NA else value

    rows = [list(map(cell, row)) for row in table.astype(object).to_numpy().tolist()]
    return {"columns": list(map(str, table.columns)), "rows": rows}


def _json(value: object) -> str:
    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=np.generic.item
    )


def _packed(text: str) -> str:
    return base64.b64encode(zlib.compress(text.encode(errors="replace"), 4)).decode()
