"""COHA and COCA, in their text and word/lemma/tag formats."""

import re
from collections import Counter
from collections.abc import Iterator

from lsc_core._support.errors import LscError, suggestion
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import in_year
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.text.tokens import BREAK, NOT_A_WORD, Tokeniser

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
    for file, match in _members(files).items():
        members.setdefault(match.groups(), file)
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
        for part in _TEXT_START.split(_words_of(text) if _is_wlp(text) else text):
            if part.strip():
                yield Document(in_year(year), part, file.path.name, {"genre": genre})


def _members(files: list[File]) -> dict[File, re.Match[str]]:
    # The database edition has the same names, under db_*, but holds only numbers.
    texts = [file for file in files if not any(part.startswith("db_") for part in file.path.parts)]
    return {file: match for file in texts if (match := _MEMBER.fullmatch(file.path.name.lower()))}


def _is_wlp(text: str) -> bool:
    start = text[:10_000]
    return start.count("\t") > start.count(" ")


def _words_of(wlp: str) -> str:
    """The words of a file whose lines end in word, lemma and tag. An empty word keeps its place."""
    rows = (line.split("\t") for line in wlp.split("\n") if line.strip())
    return " ".join(row[max(len(row) - 3, 0)].strip().replace(" ", "_") or "_" for row in rows)
