"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

from lsc_core._support.errors import LscError, located
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import Date, DateColumn
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.readers.rows import MAX_LABEL
from lsc_core.corpus.text.written import READ_AS

_NEW = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*)|\s*$)")
_DATE = re.compile(r"#\s*(?:newdoc\s+|meta::)?(?:date|year|datecreated)\s*=(.*)", re.IGNORECASE)
_LABEL = re.compile(r"#\s*(?:(?:meta::|newdoc\s+)(?!id\b)(\w+)|(genre|author|title))\s*=(.*)")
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


def read_conllu(file: File, encoding: str, lemmas: bool, dates: DateColumn) -> Iterator[Document]:
    """A document for each `# newdoc`, or change of `# date =` or of a label such as `# genre =`."""
    date, title, number, labels = None, "", 0, dict[str, str]()

    def document_of(sentence: Sentence) -> tuple[Date | None, str, int, dict[str, str]]:
        nonlocal date, title, number, labels
        for new in filter(None, (_NEW.match(comment) for _, comment in sentence.comments)):
            date, title, number, labels = None, new[1] or "", number + 1, {}
        stated = []
        for line, comment in sentence.comments:
            if match := _DATE.match(comment):
                with located(f"{file.path}, line {line}"):
                    stated.append(dates.read(match[1].strip()))
                date = max(filter(None, stated), key=lambda date: date.exactness, default=None)
            elif (match := _LABEL.match(comment)) and len(match[3]) <= MAX_LABEL:
                labels = labels | {match[1] or match[2]: match[3].strip()}
        return date, title, number, labels

    for (when, name, _, known), group in groupby(sentences(file, encoding), document_of):
        text = "\n".join(" ".join(_piece(token, lemmas) for token in sentence.tokens) for sentence in group)
        yield Document(when, text, f"{file.path} {name}".strip(), known, "a comment")


def _piece(token: Token, lemmas: bool) -> str:
    form, lemma = ("-".join(field.split()) for field in (token.form, token.lemma))
    if lemmas and lemma not in ("_", ""):
        return form + READ_AS + (lemma if lemma.isalpha() else _SEAM.sub("", lemma))
    return form
