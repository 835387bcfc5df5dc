"""Work out what a file or folder holds, and choose its reader."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from lsc_core._support.errors import LscError
from lsc_core._support.files import sha256
from lsc_core.corpus.build import Document, Reading
from lsc_core.corpus.dates import Date, DateColumn
from lsc_core.corpus.readers import coha
from lsc_core.corpus.readers.columns import Columns
from lsc_core.corpus.readers.conllu import read_conllu
from lsc_core.corpus.readers.files import File, NotText, with_advice
from lsc_core.corpus.readers.metadata import Catalogue, Entry
from lsc_core.corpus.readers.names import Names
from lsc_core.corpus.readers.prose import PLAIN_TEXT, PROSE_FILES, read_prose
from lsc_core.corpus.readers.rows import Context, Place
from lsc_core.corpus.readers.tables import TABLES, holds_json, read_table
from lsc_core.corpus.readers.tei import read_tei
from lsc_core.corpus.text.tokens import ANNOTATED, LINES, PROSE, TOKENISED

LAYOUTS = dict.fromkeys(TABLES, "table") | dict.fromkeys(PROSE_FILES, "text")
LAYOUTS |= {".conllu": "conllu", ".xml": "tei", ".tei": "tei"}
"""What each suffix is read as."""
_UNREADABLE = re.compile(r"\.(xls[mb]?|od[st]|numbers|doc|rtf|epub|tar|tgz|7z|rar|rds|rdata|dta|sav)")
_ABOUT = re.compile(r"(?i)readme|licen[cs]e|copying|citation|changelog")
_LAID_OUT = 20_000  # the most that a PDF or the like weighs, as its bytes are mostly not text
_MAX_CATALOGUES = 200
_UNDATED = (*PLAIN_TEXT, ".pdf")  # which state no date of their own
_UNLISTED = Entry(None, {}, "", "")


class Options(NamedTuple):
    """The arguments of `read_corpus` that concern the readers."""

    columns: Columns
    encoding: str
    tokenised: bool
    lemmas: bool
    genres: tuple[str, ...]
    years: tuple[int, int] | None


def may_be_read(file: File) -> bool:
    """Whether a file's suffix is one of ours, or says nothing, like that of RC_2015-01.zst."""
    return file.suffix in LAYOUTS or not re.search("[a-z]", file.suffix)


def choose_reader(
    files: list[File], name: str, alone: bool, options: Options, metadata: File | None
) -> Reading:
    """A reading of the files. `alone` means that the user named this one file."""
    context = Context(options.columns, options.encoding)
    dropped, is_coha = context.dropped, coha.is_coha(files)
    halves = [] if is_coha else _semeval_halves(files)
    if metadata and (is_coha or halves or alone):
        raise LscError(f"metadata describes the files of a folder or zip of texts, which {name} is not.")
    if is_coha:
        texts = coha.read_coha(files, name, options.genres, options.years, dropped)
        return Reading(texts, coha.TOKENISER, "coha", dropped)
    if halves:
        sentences = _advised(_read_semeval(halves, options.encoding), list(chain(*halves)))
        return Reading(sentences, TOKENISED, "semeval", dropped, "sentence", (1, 2))

    kinds = {file: kind for file in files if (kind := _kind(file, alone, options.columns.dated))}
    if not kinds:
        raise LscError(
            f"{name} holds nothing that can be read. The formats are {', '.join(LAYOUTS)}, and zips of them, "
            "but not zips within zips."
        )
    entries, tables = _metadata(kinds, metadata, context)
    kinds = {file: kind for file, kind in kinds.items() if file not in tables}
    layout = _layout(kinds, entries, context)
    chosen = _best_copies([file for file in kinds if kinds[file] == layout], layout)
    dropped["files of other kinds"] = len(files) - len(chosen) - len(tables)
    documents = _read(chosen, layout, entries, context, options.lemmas, alone)
    tokeniser = TOKENISED if options.tokenised else LINES if layout == "lines" else PROSE
    return Reading(
        _advised(documents, chosen), ANNOTATED if layout == "conllu" else tokeniser, layout, dropped
    )


def _read(
    files: list[File],
    layout: str,
    entries: dict[PurePosixPath, Entry],
    context: Context,
    lemmas: bool,
    alone: bool,
) -> Iterator[Document]:
    """A file's date is that in the metadata, or else its own, or else that in its name."""
    dated, order = context.columns.dated, context.columns.order
    names, comments = Names([file.path for file in files], order), DateColumn(order)
    # Where the metadata shows that the names' numbers are no years, they date no other file either.
    listed = [(entry.date, names.years(path)) for path, entry in entries.items() if entry.date]
    by_name = dated and 2 * sum(date.year not in years for date, years in listed if years) <= sum(
        bool(years) for _, years in listed
    )
    any_dates = bool(listed) or (by_name and any(names.years(file.path) for file in files))
    needed = dated and not context.columns.optional
    if needed and entries and not any_dates and all(file.suffix in _UNDATED for file in files):
        raise LscError(
            "Neither the metadata nor the files' names give dates. Choose a column with --date-column."
        )

    def date_of(file: File) -> tuple[Date | None, str]:
        if (entry := entries.get(file.path, _UNLISTED)).date:
            return entry.date, entry.origin
        date = names.date(file.path) if by_name and not (alone and layout == "table") else None
        return date, "the file's name" if date or (listed and entry is not _UNLISTED) else ""

    for file in files:
        entry = entries.get(file.path, _UNLISTED)
        labels = names.labels(file.path) | entry.labels
        if layout == "table":
            if len(files) > 1 and not re.search(r"\d", file.stem.name):
                labels["file"] = file.stem.name
            yield from read_table(file, context, Place(partial(date_of, file), labels))
        elif layout == "lines":
            with file.text(context.encoding) as text:
                while block := text.read(2**18) + text.readline():
                    yield Document(None, block)
        elif needed and any_dates and file.suffix in _UNDATED and not date_of(file)[0]:
            context.dropped["documents without a date"] += 1
        else:
            if layout == "conllu":
                documents = read_conllu(file, context.encoding, lemmas, comments)
            else:
                documents = read_tei(file, context.dropped) if layout == "tei" else read_prose(file, context)
            for document in documents:
                # A file of CoNLL-U may hold documents of many dates.
                is_own = document.date and (layout == "conllu" or not entry.date)
                date, origin = (document.date, document.origin) if is_own else date_of(file)
                source = entry.source or document.source or str(file.path)
                known = {**(document.columns or {}), **labels}
                origin = f"dated by {origin}" if needed or (dated and date) else ""
                yield Document(date, document.text, source, known, origin)


def _advised(documents: Iterator[Document], files: list[File]) -> Iterator[Document]:
    try:
        yield from documents
    except NotText as error:
        raise with_advice(error, files) from error


def _kind(file: File, alone: bool, dated: bool) -> str | None:
    if alone and (
        file.suffix in PLAIN_TEXT or not (file.suffix in LAYOUTS or _UNREADABLE.fullmatch(file.suffix))
    ):
        # Spreadsheets save tab-separated tables as .txt.
        return "table" if dated or holds_json(file) else "lines"
    if not alone and _ABOUT.fullmatch(file.stem.name) and not re.search(r"\d", str(file.path)):
        return None
    return LAYOUTS.get(file.suffix) or ("table" if may_be_read(file) and holds_json(file) else None)


def _metadata(
    kinds: dict[File, str], given: File | None, context: Context
) -> tuple[dict[PurePosixPath, Entry], list[File]]:
    """What the given table says of the files, or else any in the folder that names them; and those tables."""
    tables = [file for file, kind in kinds.items() if kind == "table"]
    if given:
        own = [file for file in tables if (file.path.name, file.size) == (given.path.name, given.size)]
        own = [file for file in own if sha256(file.raw()) == sha256(given.raw())][:1]
        catalogue = Catalogue([file for file in kinds if file not in own])
        catalogue.add(own[0] if own else given, context, asked=True)
        return catalogue.entries, own
    texts = [file for file, kind in kinds.items() if kind != "table"]
    if not texts:  # then a table describes the other tables only if its name says so
        texts = [file for file in tables if file.stem.name.lower() != "metadata"]
        tables = [file for file in tables if file.stem.name.lower() == "metadata"]
    if not (texts and tables):
        return {}, []
    catalogue = Catalogue(texts)
    if len(tables) > _MAX_CATALOGUES:
        tables = [file for file in tables if catalogue.is_beside(file)]
    return catalogue.entries, [file for file in tables if catalogue.add(file, context, asked=False)]


def _layout(kinds: dict[File, str], entries: dict[PurePosixPath, Entry], context: Context) -> str:
    """The kind of file that holds the most bytes, so that a manual or a list of titles does not decide."""
    if len(set(kinds.values())) == 1:
        return next(iter(kinds.values()))
    names = Names([file.path for file in kinds], context.columns.order)
    sources = {file.stem for file, kind in kinds.items() if kind != "text"}
    sizes = Counter(dict.fromkeys(kinds.values(), 0))
    for file, kind in kinds.items():
        if entries and file.path not in entries:
            continue
        if kind != "text" or file.suffix in PLAIN_TEXT:
            sizes[kind] += file.size
        elif (entries or names.years(file.path)) and file.stem not in sources:
            sizes[kind] += min(file.size, _LAID_OUT)
        else:
            sizes[kind] += 1
    return sizes.most_common(1)[0][0]


def _best_copies(files: list[File], layout: str) -> list[File]:
    """Of a.txt and a.pdf, only the first."""
    if layout != "text":
        return files
    best: dict[PurePosixPath, File] = {}
    for file in sorted(files, key=lambda file: PROSE_FILES.index(file.suffix)):
        best.setdefault(file.stem, file)
    return [file for file in files if best[file.stem] is file or file.suffix in PLAIN_TEXT]


def _semeval_halves(files: list[File]) -> list[list[File]]:
    """The lemma files of corpus1 and corpus2, if there are both."""
    halves = [[f for f in files if f.path.parent.parts[-2:] == (f"corpus{n}", "lemma")] for n in (1, 2)]
    if len({file.path.parent.parent.parent for half in halves for file in half}) > 1:
        raise LscError("This folder holds several SemEval corpora. Name the folder of one language.")
    return halves if all(halves) else []


def _read_semeval(halves: list[list[File]], encoding: str) -> Iterator[Document]:
    """The sentences come shuffled and undated, so each is a document."""
    for number, files in enumerate(halves, 1):
        source = f"corpus{number}"
        for file in files:
            with file.text(encoding) as lines:
                yield from (Document(None, line, source, group=number - 1) for line in lines)
