"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import parse_year
from lsc_core.corpus.readers.files import File
from lsc_core.corpus.text import READ_AS
from lsc_core.errors import LscError, located

_NEW = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*))?")
_DATE = re.compile(r"#\s*(?:newdoc\s+|meta::)?(?:date|year|datecreated)\s*=(.*)", re.IGNORECASE)
_SEAM = re.compile(r"(?<=\w)[#_=+](?=[^\W\d])")  # treebanks mark the parts of a compound's lemma


def read_conllu(
    file: File, encoding: str, lemmas: bool, named_year: Callable[[], int | None]
) -> Iterator[Document]:
    """A document for each `# newdoc` or change of `# date =`. Without a date, the file's name gives it."""
    pieces: list[str] = []
    year, title = None, ""
    upcoming = None  # a date since the last word, which may stand before its `# newdoc`
    with file.text(encoding) as lines:
        for number, line in enumerate(chain(lines, ["# newdoc"]), 1):
            line = line.rstrip("\n")
            if line.startswith("#"):
                new, date = _NEW.match(line), _DATE.match(line)
                with located(f"{file.path}, line {number}"):
                    stated = parse_year(date[1]) if date else None
                if (new or (date and stated != year)) and any(map(str.strip, pieces)):
                    source = f"{file.path} {title}".strip()
                    yield Document(named_year() if year is None else year, " ".join(pieces), source)
                    pieces, year = [], upcoming
                if date:
                    year = upcoming = stated
                title = (new[1] or "") if new and not date else title
            elif not line.strip():
                pieces.append("\n")
            elif len(fields := line.split("\t")) != 10:
                raise LscError(
                    f"{file.path}, line {number}: CoNLL-U has 10 tab-separated fields, not {len(fields)}."
                )
            # Not a multiword token (1-2), whose words follow, nor an empty node (1.1).
            elif fields[0].isdigit():
                form, lemma = ("-".join(field.split()) for field in fields[1:3])
                if lemmas and lemma not in ("_", ""):
                    form += READ_AS + (lemma if lemma.isalpha() else _SEAM.sub("", lemma))
                pieces.append(form)
                upcoming = None
