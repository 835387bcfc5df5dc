"""TEI XML."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from html.entities import entitydefs
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lsc_core._support.errors import LscError, located
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import Date, is_short, parse_date
from lsc_core.corpus.readers.files import File

MAX_DEPTH = 200

# The file's own publicationStmt dates the digital edition, so it is never used.
_DATES = {
    "the text's creation": ["teiHeader/profileDesc/creation//date"],
    "the letter's sending": ["teiHeader/profileDesc/correspDesc/correspAction[@type='sent']//date"],
    "the text's writing": ["standOff//event[@type='written']", "teiHeader//date[@type='written']"],
    "the first printing or performance": [
        f"standOff//event[@type='{kind}']" for kind in ("print", "premiere")
    ],
    "the first edition": ["teiHeader/fileDesc/sourceDesc//*[@type='firstEdition']//date"],
    "the manuscript's origin": ["teiHeader/fileDesc/sourceDesc//origDate"],
    "the earliest source, which may be a later edition": ["teiHeader/fileDesc/sourceDesc//date"],
}
_DIGITAL = re.compile(r"(?i)digit|electronic|online|e-?book|access|download|retriev")
_WHEN = [name + form for name in ("when", "notBefore", "from", "notAfter", "to") for form in ("", "-iso")]
_DATES_OF_OTHER_THINGS = {"author", "editor", "title", "respStmt", "listPerson", "listEvent", "listOrg"}
_NOT_THE_TEXT = {"front", "back", "note", "fw", "del", "surplus", "metamark", "figDesc", "desc", "speaker"}
_NOT_THE_TEXT |= {"index", "interp", "spanGrp", "fs", "binaryObject"}
_UNEDITED = {"sic", "orig", "abbr", "am"}
_BLOCKS = {"p", "ab", "head", "lg", "item", "cell", "div", "sp", "u", "s", "stage", "opener", "closer"}
_SPACED = {"l", "w", "space", "label", "trailer", "byline", "dateline"}
_SPACED |= {"salute", "signed", "addrLine"}
_JOIN, _LINE = "\0", "\1"  # which XML cannot hold
_LOST = "\ufffd"
_BROKEN = re.compile(rf"([-¬⸗\u00ad])(?<=\w.)[ \t]*{_LINE}[ \t{_LINE}]*")


def read_tei(file: File, dropped: Counter[str]) -> Iterator[Document]:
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
        text = "".join(part.strip(f" \t\n{_LINE}").rstrip("-¬⸗") for part in text.split(_JOIN))
        # Only the cleaning of the whole corpus can tell govern-ment from well-known.
        text = _BROKEN.sub(lambda end: "-\n" if end[1] == "-" else "", text).replace(_LINE, " ")
        author, title = (_stated(work, tag) for tag in ("author", "title"))
        source = ", ".join(filter(None, [author, title or str(file.path)]))
        date, origin = _dated(work)
        yield Document(date, text, source, {"author": author} if author else None, origin)


def _stated(work: Element, tag: str) -> str:
    """The first author or title, without the identifiers and other spellings that may go with it."""
    for element in work.iterfind(f"teiHeader/fileDesc/titleStmt/{tag}"):
        name = element.find("persName") if tag == "author" else None
        parts = element.itertext() if name is None else name.itertext()
        ids = {found.text for found in element.iter("idno")}
        return " ".join(("" if name is None else " ").join(part for part in parts if part not in ids).split())
    return ""


def _dated(work: Element) -> tuple[Date | None, str]:
    """The earliest date of the most telling kind, and that kind."""
    for element in work.findall("teiHeader//*"):
        if element.tag in _DATES_OF_OTHER_THINGS:
            element.clear()
        elif _DIGITAL.search(element.get("type", "")):
            # DraCor keeps the printed source within the digital one.
            sources = [child for child in element if child.tag.startswith("bibl")]
            element.clear()
            element.extend(sources)
    for kind, paths in _DATES.items():
        if dates := [date for path in paths for date in map(_date, work.iterfind(path)) if date]:
            return min(dates, key=lambda date: (date.year, date.month or 13, date.day or 32)), kind
    return None, ""


def _date(element: Element) -> Date | None:
    """The first date that the attributes or the content give. `when` may hold only a day and month."""
    values = {name: element.get(name, "") for name in _WHEN} | {"": "".join(element.itertext())}
    for name, value in values.items():
        value = re.sub(r"^.*i\. ?e\.", "", " ".join(value.split()))  # a catalogue's 1641 [i.e. 1642]
        start = re.sub(r"(?<=\d{4}) ?[-–/] ?\d{4}.*|(?<=-\d\d)/.*", "", value)
        with suppress(LscError):
            if not is_short(value) and (date := parse_date(start)):
                return date if start == value and name in ("when", "when-iso", "") else Date(date.year)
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
    if element.tag == "gap":  # the rest of a word with lost letters is no word
        size = f"{element.get('extent', '')} {element.get('unit', '')}"
        yield f" {_LOST} " if re.search("word|line|page|para|span", size) else _LOST
        return
    if element.tag == "g" and "EOL" in element.get("ref", ""):  # EEBO's mark of a word that runs on
        yield _JOIN
        return
    gap = "\n\n" if element.tag in _BLOCKS else " " if element.tag in _SPACED else ""
    gap = _JOIN if element.get("break") == "no" else _LINE if element.tag in ("lb", "pb", "cb") else gap
    # Line ends in XML are only layout.
    yield gap + (element.text or "").replace("\n", _LINE)
    for child in element:
        if child.tag not in _NOT_THE_TEXT:
            yield from _text(child, depth + 1)
        yield (child.tail or "").replace("\n", _LINE)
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
