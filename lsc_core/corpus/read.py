"""`read_corpus`: one call for every kind of source."""

import codecs
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from lsc_core.cache import cached
from lsc_core.corpus import coha, tables
from lsc_core.corpus.build import Document, build_corpus
from lsc_core.corpus.corpus import Corpus, word_list
from lsc_core.corpus.datasets import DATASETS
from lsc_core.corpus.periods import Periods, Years, parse_periods, parse_years
from lsc_core.corpus.tokens import LINES, PROSE, TOKENISED
from lsc_core.errors import LscError, check_whole, suggestion

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Iterable[tuple[Any, str]]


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
    dated: bool = True,
) -> Corpus:
    """Read, filter and date a corpus.

    `source` is "sotu", "pm", a CSV or TSV file, a folder or zip of COHA or COCA, a DataFrame, or any
    iterable of (date, text). `periods` is a width in years or each period's first year. Words with
    fewer than `min_count` uses are dropped; by default that is the paper's 100, or less for a small corpus.
    `years` and `genres` (COHA and COCA only) select documents. `tokenised` text has a sentence to a line
    and its tokens are kept as they are. With `dated=False` all text makes one period, and `source` may
    also be a plain text file with a sentence to a line.
    """
    starts, span = parse_periods(periods), parse_years(years)
    kinds = tuple(sorted(genre.lower() for genre in word_list(genres)))
    encoding = _parse_encoding(encoding)
    if min_count is not None:
        check_whole("min_count", min_count)
    table: dict[str, Any] = {
        "date_column": date_column,
        "text_column": text_column,
        "dated": dated or span is not None,
    }
    tokeniser = TOKENISED if tokenised else PROSE
    documents: Callable[[], Iterable[Document]]
    content: object = None  # what identifies the source in the cache

    if not isinstance(source, str | os.PathLike):
        name, documents = "corpus", partial(_in_memory, source, **table)
    elif isinstance(source, str) and source in DATASETS:
        name = content = source
        documents = DATASETS[source].documents
        if starts is None and span is None and dated:
            starts = DATASETS[source].periods
    else:
        path = Path(source).expanduser()
        name = path.resolve().name
        if not path.exists():
            raise LscError(
                f"There is no file or folder {str(source)!r}, and the named corpora are "
                f"{' and '.join(DATASETS)}.{suggestion(str(source), DATASETS)}"
            )
        files = coha.corpus_files(path)
        suffix = Path(path.stem if path.suffix.lower() in tables.COMPRESSED else path.name).suffix.lower()
        if files or path.is_dir():
            documents, tokeniser = partial(coha.read_coha, path, kinds, span), coha.TOKENISER
        elif suffix in {".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".pdf", ".docx"}:
            raise LscError(f"Cannot read {suffix} files. Save {name} as CSV, with a date and a text column.")
        elif dated or suffix in {".csv", ".tsv"}:
            files, documents = [path], partial(tables.read_csv, path, encoding, **table)
        else:
            files, documents = [path], partial(tables.read_lines, path, encoding)
            tokeniser = TOKENISED if tokenised else LINES
        content = [(file.name, _sha256(file)) for file in files]
    if kinds and tokeniser is not coha.TOKENISER:
        raise LscError(f"genres selects from COHA and COCA only; {name} has no genres.")

    def build() -> Corpus:
        return build_corpus(
            documents(), tokeniser, name=name, periods=starts, years=span, min_count=min_count, dated=dated
        )

    if content is None:
        return build()
    key = (content, starts, min_count, span, kinds, table, encoding, tokenised, dated)
    return Corpus.from_arrays(cached(key, lambda: build().to_arrays()), name)


def _in_memory(source: pd.DataFrame | Iterable[tuple[Any, str]], **table: Any) -> Iterable[Document]:
    header: list[Any] = ["date", "text"]
    if isinstance(source, pd.DataFrame):
        header, source = list(source.columns), source.itertuples(index=False, name=None)
    elif not isinstance(source, Iterable):
        raise LscError(f"A corpus is a name, a path, a DataFrame or (date, text) pairs, not {source!r}.")

    def cells(row: Any) -> list[Any]:
        if not isinstance(row, tuple | list) or len(row) != len(header):
            raise LscError(f"Each document must be a (date, text) pair, not {str(row)[:40]!r}.")
        return ["" if pd.isna(cell) is True else cell for cell in row]

    rows = ((f"row {i}", cells(row)) for i, row in enumerate(source, 1))
    return tables.read_rows(header, rows, "corpus", **table)


def _parse_encoding(encoding: str) -> str:
    try:
        name = codecs.lookup(str(encoding)).name
    except LookupError:
        raise LscError(f"There is no encoding called {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    return "utf-8-sig" if name == "utf-8" else name


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LscError(f"Cannot read {path.name}: {error.strerror}.") from error
