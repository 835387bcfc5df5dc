"""COHA and COCA, in their text and word/lemma/tag formats, zipped or unpacked."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TypeVar

from lsc_core.corpus.build import Document
from lsc_core.corpus.tokens import BREAK, NOT_A_WORD, Tokeniser
from lsc_core.errors import LscError, suggestion

T = TypeVar("T")

# fic_1923_4711.txt in COHA; w_fic_1990.txt or wlp_fic_1990.txt in COCA, whose blogs are numbered.
_MEMBER = re.compile(
    r"(?:(?:w|text|wlp)_)?(?P<genre>fic|nf|mag|news|acad|spok|tvm|blog|web)_(?P<number>\d+)(?P<id>_\d+)?\.txt"
)
_TEXT_START = re.compile(r"(?<!\S)(?:@@|##)\d+(?!\S)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def _split(token: str) -> list[str]:
    # "@" replaces ten tokens in every 200, so no window may reach across it. "@!" starts a speaker's turn.
    if token in {".", "!", "?", "@", "<p>", "<P>"} or token.startswith("@!"):
        return [BREAK]
    return [token.lower() if _WORD.fullmatch(token) else NOT_A_WORD]


TOKENISER = Tokeniser(lambda text: [text], _split)


def corpus_files(path: Path) -> list[Path]:
    """The zips and text files at or under `path` that may hold COHA or COCA."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        file
        for file in found
        if (_MEMBER.fullmatch(file.name.lower()) or file.suffix.lower() == ".zip")
        and not file.name.startswith((".", "db_"))
        and not file.parent.name.startswith((".ipynb_checkpoints", "db_"))
    ]


def read_coha(path: Path, genres: tuple[str, ...], years: tuple[int, int] | None) -> Iterator[Document]:
    """The texts of the given genres, or of all. A file that is there in both formats is read once."""
    seen, present = set(), set()
    for name, read in _members(path):
        if not (member := _MEMBER.fullmatch(name.lower())):
            continue
        present.add(member["genre"])
        if (genres and member["genre"] not in genres) or member.groups() in seen:
            continue
        seen.add(member.groups())
        year = int(member["number"]) if len(member["number"]) == 4 else None
        if year and years and not years[0] <= year <= years[1]:
            continue
        text = read().decode("cp1252", errors="replace").replace("\0", "")
        for part in _TEXT_START.split(_words_of(text) if _is_wlp(text) else text):
            if part.strip():
                yield Document(year, part)
    if not present:
        raise LscError(
            f"{path.name} holds no COHA or COCA files, which have names such as fic_1923_4711.txt or "
            "w_fic_1990.txt. For other texts, give a CSV file with a date and a text column."
        )
    for genre in set(genres) - present:
        raise LscError(
            f"{path.name} has no genre {genre!r}, only {', '.join(sorted(present))}."
            + suggestion(genre, present)
        )


def _members(path: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    for file in corpus_files(path):
        if file.suffix.lower() != ".zip":
            yield file.name, file.read_bytes
            continue
        with _unzip(file, partial(zipfile.ZipFile, file)) as archive:
            for name in sorted(archive.namelist()):
                yield PurePosixPath(name).name, partial(_unzip, file, partial(archive.read, name))


def _unzip(file: Path, action: Callable[[], T]) -> T:
    try:
        return action()
    except (zipfile.BadZipFile, zlib.error) as error:
        raise LscError(f"{file.name} is damaged ({error}). Fetch it again.") from error


def _is_wlp(text: str) -> bool:
    start = text[:10_000]
    return start.count("\t") > start.count(" ")


def _words_of(wlp: str) -> str:
    """The words of a file whose lines end in word, lemma and tag. An empty word keeps its place."""
    rows = (line.split("\t") for line in wlp.split("\n") if line.strip())
    return " ".join(row[max(len(row) - 3, 0)].strip().replace(" ", "_") or "_" for row in rows)
