"""`read_corpus`: one call for every kind of source."""

import codecs
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from lsc_core._support.cache import cached
from lsc_core._support.errors import LscError, check_whole, suggestion
from lsc_core._support.files import sha256
from lsc_core.corpus.build import Document, Reading, build_corpus
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.dates import ORDERS, DateColumn
from lsc_core.corpus.periods import ALL, Periods, Years, parse_periods, parse_years
from lsc_core.corpus.readers.columns import Columns
from lsc_core.corpus.readers.files import File, on_disk, plain_errors, printable, unzipped
from lsc_core.corpus.readers.layouts import Options, choose_reader, may_be_read
from lsc_core.corpus.readers.records import table_of
from lsc_core.corpus.readers.rows import Context, Place, read_rows
from lsc_core.corpus.terms import read_words
from lsc_core.corpus.text.tokens import PROSE, TOKENISED
from lsc_core.corpus.where import Where, parse_where, selected

type Source = str | os.PathLike[str] | pd.DataFrame | Iterable[Any]


def read_corpus(
    source: Source = "sotu",
    periods: Periods = None,
    *,
    min_count: int | None = None,
    years: Years = None,
    genres: str | Sequence[str] | None = None,
    date_column: str | None = None,
    text_column: str | None = None,
    encoding: str = "utf-8",
    tokenised: bool = False,
    lemmas: bool = False,
    date_order: str | None = None,
    metadata: str | os.PathLike[str] | None = None,
    where: Where = None,
    language: str | None = None,
    clean: str | Sequence[str] = "all",
    terms: str | Sequence[str] | None = None,
    find_terms: bool = False,
    keep: str | Sequence[str] | None = None,
    dated: bool = True,
) -> Corpus:
    """Read, filter and date a corpus.

    `source` is "sotu", "pm", a file, a folder, a DataFrame, or any iterable of dicts or (date, text) pairs.
    `periods` is a width (years, or "month" and the like) or each period's start, or "all" for one period that
    needs no dates. Words with fewer than `min_count` uses are dropped; by default that is the paper's 100, or
    less for a small corpus. Words in `keep` stay however rare. `years`, `where` (such as
    "genre=news,fiction") and `genres` (COHA and COCA) select documents. `metadata` is a table that dates and
    labels a folder's files. `date_order` is "dmy" or "mdy". `tokenised` text has a sentence to a line, and
    its tokens are kept as they are. `lemmas` reads CoNLL-U's lemmas in place of its forms. With `dated=False`
    all text makes one period, and `source` may also be a text file with a sentence to a line. For `language`,
    `clean`, `terms` and `find_terms`, see the manual's page on text.
    """
    starts, span = parse_periods(periods), parse_years(years)
    if min_count is not None:
        check_whole("min_count", min_count)
    for flag, value in [("tokenised", tokenised), ("lemmas", lemmas), ("find_terms", find_terms)]:
        if value not in (True, False):  # the text "no" would count as true
            raise LscError(f"{flag} must be true or false, not {value!r}.")
    order = None if date_order is None else str(date_order).lower()
    if order not in (None, *ORDERS):
        raise LscError(f"date_order must be dmy (day first) or mdy (month first), not {date_order!r}.")
    columns, conditions = (
        Columns(
            date_column, text_column, dated or span is not None, order, starts == ALL and not date_column
        ),
        parse_where(where),
    )
    table = _metadata_file(metadata, source)
    kinds = tuple(sorted(genre.lower() for item in word_list(genres) for genre in item.split()))
    options = Options(columns, _parse_encoding(encoding), tokenised, lemmas, kinds, span)
    rare = word_list(keep)
    tokeniser = TOKENISED if tokenised else PROSE
    wording: dict[str, Any] = {
        "language": language,
        "clean": clean,
        "terms": read_words(terms),
        "find_terms": find_terms,
    }

    def build(name: str, reading: Reading) -> Corpus:
        if kinds and reading.layout != "coha":
            raise LscError(f"genres selects from COHA and COCA only, and {name} is neither.")
        if lemmas and reading.layout not in ("conllu", "semeval"):
            raise LscError(f"lemmas needs CoNLL-U files, and {name} has none.")
        documents = reading.documents
        if conditions:
            documents = selected(documents, conditions, name, reading.dropped)
        return build_corpus(
            reading._replace(documents=_counting_unsure(documents, reading.dropped)),
            name=name,
            periods=starts,
            years=span,
            min_count=min_count,
            keep=rare,
            dated=dated,
            **wording,
        )

    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, Iterable):
            raise LscError(f"A corpus is a name, a path, a DataFrame or a list of documents, not {source!r}.")
        context = Context(columns)
        rows = read_rows(table_of(source, "corpus"), context, Place())
        return build("corpus", Reading(rows, tokeniser, "table", context.dropped))

    path, files = Path(source).expanduser(), []
    dataset = DATASETS.get(source) if isinstance(source, str) else None
    if dataset and starts is None and span is None and dated:
        starts = parse_periods(dataset.periods)
    if not dataset:
        if not os.path.exists(path):
            raise LscError(
                f"There is no file or folder {str(source)!r}, and the named corpora are "
                f"{' and '.join(DATASETS)}.{suggestion(str(source), DATASETS)}"
            )
        files = on_disk(path)
    name = str(source) if dataset else printable(path.resolve().name)

    def read() -> Corpus:
        if dataset:
            return build(name, Reading(dataset.documents(), tokeniser, "dataset", Counter()))
        with ExitStack() as stack:
            members = unzipped(files, stack)
            return build(
                name, choose_reader(members, name, path.is_file() and members == files, options, table)
            )

    key = (
        name,
        bool(dataset) or content(path),
        len(files),
        starts,
        min_count,
        rare,
        options,
        dated,
        wording,
        conditions,
        table and (str(table.path), sha256(table.raw())),
    )
    return Corpus.from_arrays(cached(key, lambda: read().to_arrays()), name)


def _metadata_file(metadata: str | os.PathLike[str] | None, source: Source) -> File | None:
    if metadata is None:
        return None
    if not isinstance(source, str | os.PathLike) or source in DATASETS:
        raise LscError("metadata describes the files of a folder or zip, and this corpus is neither.")
    if not isinstance(metadata, str | os.PathLike):
        raise LscError(f"metadata must be the path of a table, not a {type(metadata).__name__}.")
    for path in (Path(metadata).expanduser(), Path(source).expanduser() / metadata):
        if os.path.isfile(path):
            return on_disk(path)[0]
    raise LscError(f"There is no metadata file {str(metadata)!r}.")


def _counting_unsure(documents: Iterable[Document], dropped: Counter[str]) -> Iterator[Document]:
    """The same documents. At their end, it is known which keep only the year of their date."""
    unsure: Counter[DateColumn] = Counter()
    for document in documents:
        if document.date and document.date.unsure:
            unsure[document.date.unsure] += 1
        yield document
    lost = sum(number for column, number in unsure.items() if not column.order)
    dropped["days and months that could be either way round (see --date-order)"] = lost


def _parse_encoding(encoding: str) -> str:
    try:
        name = codecs.lookup(str(encoding)).name
        "a".encode(name)  # some codecs, such as hex, are not for text
    except LookupError, ValueError:
        raise LscError(f"There is no encoding called {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    return "utf-8-sig" if name == "utf-8" else name


def content(path: Path) -> list[tuple[object, str]]:
    """The hash of a file, or of each file that can be read in a folder. Scans and logs may lie among them."""
    files = on_disk(path)
    with plain_errors(path.name):
        texts = [file for file in files if may_be_read(file) or file.suffix == ".zip"]
        return [(str(file.path), sha256(file.raw())) for file in texts or files]
