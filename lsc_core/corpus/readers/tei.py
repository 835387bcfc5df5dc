"""TEI XML."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from html.entities import entitydefs
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lsc_core._support.errors import LscError, located
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import in_year, is_short, parse_year
from lsc_core.corpus.readers.files import File

MAX_DEPTH = 200

# The file's own publicationStmt dates the digital edition, so it is never used.
_DATES = {
    "the text's creation": "profileDesc/creation//date",
    "the letter's sending": "profileDesc/correspDesc/correspAction[@type='sent']//date",
    "the first edition": "fileDesc/sourceDesc//*[@type='firstEdition']//date",
    "the manuscript's origin": "fileDesc/sourceDesc//origDate",
    "the earliest source, which may be a later edition": "fileDesc/sourceDesc//date",
}
_WHEN = [name + form for name in ("when", "notBefore", "from", "notAfter", "to") for form in ("", "-iso")]
_DATES_OF_OTHER_THINGS = {"author", "editor", "title", "respStmt", "listPerson", "listEvent", "listOrg"}
_NOT_THE_TEXT = {"front", "back", "note", "fw", "del", "surplus", "metamark", "figDesc", "desc", "speaker"}
_NOT_THE_TEXT |= {"index", "interp", "spanGrp", "fs", "binaryObject"}
_UNEDITED = {"sic", "orig", "abbr", "am"}
_BLOCKS = {"p", "ab", "head", "lg", "item", "cell", "div", "sp", "u", "s", "stage", "opener", "closer"}
_SPACED = {"l", "w", "lb", "pb", "cb", "gap", "space", "label", "trailer", "byline", "dateline"}
_SPACED |= {"salute", "signed", "addrLine"}
_JOIN = "\0"  # which XML cannot hold


def read_tei(file: File, named_year: Callable[[], int | None], dropped: Counter[str]) -> Iterator[Document]:
    """Each TEI element's text, without notes and front or back matter, dated by its source."""
    # It loads no external entities, and refuses internal ones that multiply.
    parser = ElementTree.XMLParser()
    parser.entity.update(entitydefs)  # such as &eacute;, which older files take from their DTD
    with file.binary() as binary:
        try:
            root = ElementTree.parse(binary, parser).getroot()
        except ElementTree.ParseError as error:
            raise LscError(f"{file.path} is not well-formed XML ({error}).") from error
        except LscError:
            raise
        except (ValueError, LookupError) as error:
            raise LscError(f"Cannot read {file.path} ({error}). Save it as UTF-8.") from error
    for element in root.iter():
        element.tag = re.sub(r"^div\d$", "div", element.tag.rpartition("}")[2])
    works = [element for element in root.iter() if element.tag in ("TEI", "TEI.2")]
    dropped["XML files that are not TEI texts"] += not works
    for work in works:
        with located(str(file.path)):
            text = "".join(part for element in work.findall("text") for part in _text(element, 0))
        joined = "".join(part.strip().rstrip("-¬") for part in text.split(_JOIN))
        titles = ("".join(title.itertext()) for title in work.iterfind("teiHeader/fileDesc/titleStmt/title"))
        title = " ".join(next(titles, "").split()) or str(file.path)
        year, origin = _dated(work) or (named_year(), "the file's name")
        yield Document(in_year(year), joined, title, origin=f"dated by {origin}")


def _dated(work: Element) -> tuple[int, str] | None:
    """The earliest date of the most telling kind, and that kind."""
    for element in work.findall("teiHeader//*"):
        if element.tag in _DATES_OF_OTHER_THINGS:
            element.clear()
    for kind, path in _DATES.items():
        if years := [year for year in map(_year, work.iterfind(f"teiHeader/{path}")) if year is not None]:
            return min(years), kind
    return None


def _year(date: Element) -> int | None:
    """The first year that the attributes or the content give. `when` may hold only a day and month."""
    for value in [*filter(None, map(date.get, _WHEN)), "".join(date.itertext())]:
        with suppress(LscError):
            year = parse_year(re.sub(r"(?<=\d{4})\s*[-–/]\s*\d{4}", "", value))  # of a range, its start
            if year is not None and not is_short(value):
                return year
    return None


def _text(element: Element, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise LscError(f"elements are nested more than {MAX_DEPTH} deep.")
    if element.tag == "include":
        raise LscError("part of the text is in another file. Join them first, as with xmllint --xinclude.")
    if element.tag in ("choice", "app", "subst"):
        for reading in _readings(element):
            yield from _text(reading, depth + 1)
        return
    gap = "\n\n" if element.tag in _BLOCKS else " " if element.tag in _SPACED else ""
    gap = _JOIN if element.get("break") == "no" else gap
    # Line ends in XML are only layout.
    yield gap + (element.text or "").replace("\n", " ")
    for child in element:
        if child.tag not in _NOT_THE_TEXT:
            yield from _text(child, depth + 1)
        yield (child.tail or "").replace("\n", " ")
    yield gap


def _readings(element: Element) -> list[Element]:
    """Of alternatives for one place, which may be part of a word, the editor's or else the first."""
    if element.tag == "choice":
        return sorted(element, key=lambda child: child.tag in _UNEDITED)[:1]
    if element.tag == "app":
        return [
            found for path in ("lem", "rdgGrp/lem", "rdg", "rdgGrp/rdg") for found in element.findall(path)
        ][:1]
    return element.findall("add")
