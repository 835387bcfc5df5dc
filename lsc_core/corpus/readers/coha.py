"""COHA and COCA, in their text and word/lemma/tag formats."""

import re
from collections import Counter
from collections.abc import Iterator

from lsc_core._support.errors import LscError, suggestion
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import Date
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.text.tokens import BREAK, NOT_A_WORD, Tokeniser

# fic_1923_4711.txt in COHA; w_fic_1990.txt or wlp_fic_1990.txt in COCA, whose blogs are numbered.
# COCA's updates are named the other way round, as 2013_acad.txt, and hold other texts than w_acad_2013.txt.
_GENRE = "fic|nf|mag|news|acad|spok|tvm|blog|web"
_MEMBER = re.compile(rf"(?:(?:w|text|wlp)_)?(?:({_GENRE})_(\d+)(_\d+)?|(\d{{4}})_({_GENRE}))\.txt")
_TEXT_START = re.compile(r"(?<!\S)(?:@@|##)(\d+)(?!\S)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def _split(token: str) -> list[str]:
    # "@" replaces ten tokens in every 200, so no window may reach across it. "@!" starts a speaker's turn.
    if token in {".", "!", "?", "@", "<p>", "<P>"} or token.startswith("@!"):
        return [BREAK]
    return [token if _WORD.fullmatch(token) else NOT_A_WORD]


TOKENISER = Tokeniser(lambda text: [text], _split)


def is_coha(files: list[File]) -> bool:
    """Whether the files are named and begun as in these corpora. Anybody may have a news_1984.txt."""
    for file in [file for file in _members(files) if file.size][:5]:
        with file.binary() as binary:
            if _TEXT_START.search(binary.read(1000).decode("latin-1")):
                return True
    return False


def read_coha(
    files: list[File],
    name: str,
    genres: tuple[str, ...],
    years: tuple[int, int] | None,
    dropped: Counter[str],
) -> Iterator[Document]:
    """The texts of the given genres, or of all. A file that is there in both formats is read once."""
    members: dict[tuple[str, ...], File] = {}
    for file, key in _members(files).items():
        members.setdefault(key, file)
    dropped["files of other kinds, or in a second format"] = len(files) - len(members)
    present = {genre for genre, _, _ in members}
    for genre in set(genres) - present:
        raise LscError(
            f"{name} has no genre {genre!r}, only {', '.join(sorted(present))}.{suggestion(genre, present)}"
        )
    for (genre, number, _), file in members.items():
        year = int(number) if len(number) == 4 else None
        if (genres and genre not in genres) or (year and years and not years[0] <= year <= years[1]):
            dropped["files of other genres or years"] += 1
            continue
        with file.binary() as binary:
            text = binary.read().decode("cp1252", errors="replace").replace("\0", "")
        parts = ["", *_TEXT_START.split(_words_of(text) if _is_wlp(text) else text)]
        for text_id, part in zip(parts[::2], parts[1::2], strict=True):
            if part.strip():
                source = f"{file.path.name}, text {text_id}" if text_id else file.path.name
                yield Document(Date(year) if year else None, part, source, {"genre": genre})


def _members(files: list[File]) -> dict[File, tuple[str, ...]]:
    """Each file's genre, its year or number, and what tells it from others that share those."""
    # The database edition has the same names, under db_*, but holds only numbers.
    texts = [file for file in files if not any(part.startswith("db_") for part in file.path.parts)]
    matches = {file: match for file in texts if (match := _MEMBER.fullmatch(file.path.name.lower()))}
    return {file: m.group(1, 2, 3) if m[1] else (m[5], m[4], "update") for file, m in matches.items()}


def _is_wlp(text: str) -> bool:
    start = text[:10_000]
    return start.count("\t") > start.count(" ")


def _words_of(wlp: str) -> str:
    """The words of a file whose lines end in word, lemma and tag. An empty word keeps its place."""
    rows = (line.split("\t") for line in wlp.split("\n") if line.strip())
    return " ".join(row[max(len(row) - 3, 0)].strip().replace(" ", "_") or "_" for row in rows)
