"""TEI XML."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import parse_year
from lsc_core.corpus.readers.files import File
from lsc_core.errors import LscError

MAX_DEPTH = 200

# The date under publicationStmt is that of the digital edition, so it is never used.
_DATES = [
    "profileDesc/creation//date",
    "profileDesc/correspDesc/correspAction[@type='sent']//date",
    "fileDesc/sourceDesc//*[@type='firstEdition']//date",
    "fileDesc/sourceDesc//origDate",
    "fileDesc/sourceDesc//date",
]
_NOT_THE_TEXT = {"front", "back", "note", "fw", "del", "figDesc", "desc", "speaker", "rdg"}
_UNEDITED = {"sic", "orig", "abbr"}
_BLOCKS = {"p", "ab", "head", "lg", "item", "cell", "div", "sp", "u", "s", "stage", "opener", "closer"}
_SPACED = {"l", "w", "lb", "pb", "cb", "gap", "space"}
_JOIN = "\ue000"


def read_tei(file: File, named_year: Callable[[], int | None]) -> Iterator[Document]:
    """Each TEI element's text, without notes and front or back matter, dated by its source."""
    try:
        with file.binary() as binary:
            root = ElementTree.parse(binary).getroot()  # which fetches no external entities
    except (ElementTree.ParseError, LookupError) as error:
        raise LscError(f"{file.path} is not well-formed XML ({error}).") from error
    except LscError:
        raise
    except ValueError as error:
        raise LscError(f"Cannot read {file.path} ({error}). Save it as UTF-8.") from error
    for element in root.iter():
        element.tag = re.sub(r"^div\d$", "div", element.tag.rpartition("}")[2])
    works = [element for element in root.iter() if element.tag in ("TEI", "TEI.2")]
    if not works:
        raise LscError(f"{file.path} is XML but not TEI: it starts with <{root.tag}>.")
    for work in works:
        text = "".join(part for element in work.findall("text") for part in _text(element, file, 0))
        joined = "".join(part.strip().rstrip("-¬") for part in text.split(_JOIN))
        title = " ".join(work.findtext("teiHeader/fileDesc/titleStmt/title", "").split())
        year = _year(work)
        yield Document(named_year() if year is None else year, joined, title or str(file.path))


def _year(work: Element) -> int | None:
    """The earliest date of the most telling kind."""
    for path in _DATES:
        years = []
        for date in work.iterfind(f"teiHeader/{path}"):
            stated = next(
                filter(None, map(date.get, ("when", "notBefore", "from"))), "".join(date.itertext())
            )
            with suppress(LscError):
                years.append(parse_year(stated))
        if known := [year for year in years if year is not None]:
            return min(known)
    return None


def _text(element: Element, file: File, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise LscError(f"{file.path} nests elements more than {MAX_DEPTH} deep.")
    gap = "\n\n" if element.tag in _BLOCKS else " " if element.tag in _SPACED else ""
    gap = _JOIN if element.get("break") == "no" else gap
    # Line ends in XML are only layout.
    yield gap + (element.text or "").replace("\n", " ")
    for child in element:
        if child.tag not in _NOT_THE_TEXT and not (element.tag == "choice" and child.tag in _UNEDITED):
            yield from _text(child, file, depth + 1)
        yield (child.tail or "").replace("\n", " ")
    yield gap
