"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from lsc_core._support.errors import LscError, located
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import in_year, parse_year
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.text.written import READ_AS

_NEW = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*)|\s*$)")
_DATE = re.compile(r"#\s*(?:newdoc\s+|meta::)?(?:date|year|datecreated)\s*=(.*)", re.IGNORECASE)
_SEAM = re.compile(r"(?<=\w)[#_=+](?=[^\W\d])")  # treebanks mark the parts of a compound's lemma


class Token(NamedTuple):
    """The fields that we use."""

    id: str
    form: str
    lemma: str
    head: str
    relation: str


class Sentence(NamedTuple):
    """Its comments, each with its line's number, and its words."""

    comments: list[tuple[int, str]]
    tokens: list[Token]


def sentences(file: File, encoding: str) -> Iterator[Sentence]:
    """Without multiword tokens (1-2), whose words follow, and without empty nodes (1.1)."""
    sentence = Sentence([], [])
    with file.text(encoding) as lines:
        for number, line in enumerate(chain(lines, [""]), 1):
            if sentence.tokens and (line.startswith("#") or not line.strip()):
                yield sentence
                sentence = Sentence([], [])
            if line.startswith("#"):
                sentence.comments.append((number, line.strip()))
            elif line.strip():
                if len(fields := line.split("\t")) != 10:
                    raise LscError(
                        f"{file.path}, line {number}: CoNLL-U has 10 tab-separated fields, not {len(fields)}."
                    )
                if fields[0].isdigit():
                    sentence.tokens.append(Token(*fields[:3], *fields[6:8]))


def read_conllu(
    file: File, encoding: str, lemmas: bool, named_year: Callable[[], int | None]
) -> Iterator[Document]:
    """A document for each `# newdoc` or change of `# date =`. Without a date, the file's name gives it."""
    year, title, number = None, "", 0

    def document_of(sentence: Sentence) -> tuple[int | None, str, int]:
        nonlocal year, title, number
        for new in filter(None, (_NEW.match(comment) for _, comment in sentence.comments)):
            year, title, number = None, new[1] or "", number + 1
        for line, comment in sentence.comments:
            if date := _DATE.match(comment):
                with located(f"{file.path}, line {line}"):
                    year = parse_year(date[1])
        return year, title, number

    for (stated, name, _), group in groupby(sentences(file, encoding), document_of):
        text = "\n".join(" ".join(_piece(token, lemmas) for token in sentence.tokens) for sentence in group)
        yield Document(
            in_year(named_year() if stated is None else stated), text, f"{file.path} {name}".strip()
        )


def _piece(token: Token, lemmas: bool) -> str:
    form, lemma = ("-".join(field.split()) for field in (token.form, token.lemma))
    if lemmas and lemma not in ("_", ""):
        return form + READ_AS + (lemma if lemma.isalpha() else _SEAM.sub("", lemma))
    return form
