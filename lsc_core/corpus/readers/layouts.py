"""Work out what a file or folder holds, and choose its reader."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from os.path import commonpath
from pathlib import PurePath, PurePosixPath
from typing import NamedTuple

from lsc_core._support.errors import LscError
from lsc_core.corpus.build import Document, Reading
from lsc_core.corpus.dates import in_year, year_in_name
from lsc_core.corpus.readers import coha
from lsc_core.corpus.readers.columns import Columns
from lsc_core.corpus.readers.conllu import read_conllu
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.readers.tables import TABLES, read_table
from lsc_core.corpus.readers.tei import read_tei
from lsc_core.corpus.text.tokens import ANNOTATED, LINES, PROSE, TOKENISED

LAYOUTS = dict.fromkeys(TABLES, "table") | {
    ".txt": "text",
    ".md": "text",
    ".conllu": "conllu",
    ".xml": "tei",
    ".tei": "tei",
}
"""What each suffix is read as."""
_UNREADABLE = re.compile(r"\.(xls[mb]?|od[st]|numbers|pdf|docx?|rtf|epub|tar|tgz|7z|rar)")


class Options(NamedTuple):
    """The arguments of `read_corpus` that concern the readers."""

    columns: Columns
    encoding: str
    tokenised: bool
    lemmas: bool
    genres: tuple[str, ...]
    years: tuple[int, int] | None


def choose_reader(files: list[File], name: str, alone: bool, options: Options) -> Reading:
    """A reading of the files. `alone` means that the user named this one file."""
    dropped: Counter[str] = Counter()
    if coha.is_coha(files):
        texts = coha.read_coha(files, name, options.genres, options.years, dropped)
        return Reading(texts, coha.TOKENISER, "coha", dropped)
    if halves := _semeval_halves(files):
        return Reading(
            _read_semeval(halves, options.encoding), TOKENISED, "semeval", dropped, "sentence", (1, 2)
        )

    layout = _layout(files, name, alone, options.columns.dated)
    if not alone:
        dropped["files of other kinds"] = sum(LAYOUTS.get(file.suffix) != layout for file in files)
        files = [file for file in files if LAYOUTS.get(file.suffix) == layout]
    # A folder that holds all the files, such as release_2021, dates none of them.
    common = len(PurePath(commonpath([file.path.parent for file in files])).parts)

    def read(file: File) -> Iterator[Document]:
        def year() -> int | None:
            return year_in_name(PurePosixPath(*file.path.parts[common:])) if options.columns.dated else None

        if layout == "table":
            yield from read_table(file, options.encoding, options.columns, dropped)
        elif layout == "conllu":
            yield from read_conllu(file, options.encoding, options.lemmas, year)
        elif layout == "tei":
            yield from read_tei(file, year, dropped)
        else:
            with file.text(options.encoding) as text:
                if layout == "text":
                    yield Document(in_year(year()), text.read(), str(file.path))
                while block := text.read(2**18) + text.readline():
                    yield Document(None, block)

    tokeniser = TOKENISED if options.tokenised else LINES if layout == "lines" else PROSE
    tokeniser = ANNOTATED if layout == "conllu" else tokeniser
    return Reading(chain.from_iterable(map(read, files)), tokeniser, layout, dropped)


def _layout(files: list[File], name: str, alone: bool, dated: bool) -> str:
    """The kind of file that holds the most bytes, so that a README or a list of titles does not decide."""
    if (
        alone
        and not _UNREADABLE.fullmatch(files[0].suffix)
        and LAYOUTS.get(files[0].suffix, "text") == "text"
    ):
        return "table" if dated else "lines"  # spreadsheets save tab-separated tables as .txt
    sizes: Counter[str] = Counter()
    for file in files:
        if file.suffix in LAYOUTS:
            sizes[LAYOUTS[file.suffix]] += file.size
    if not sizes:
        raise LscError(
            f"{name} holds nothing that can be read. The formats are {', '.join(LAYOUTS)}, and zips of them, "
            "but not zips within zips."
        )
    return sizes.most_common(1)[0][0]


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
