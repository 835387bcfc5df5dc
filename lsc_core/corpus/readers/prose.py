"""Files that hold running text: plain text, web pages, Word documents and PDFs."""

import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress

from lsc_core._support.errors import LscError
from lsc_core.corpus.build import Document
from lsc_core.corpus.dates import Date, is_date, parse_date
from lsc_core.corpus.readers.files import File, plain_errors
from lsc_core.corpus.readers.rows import Context

PLAIN_TEXT = (".txt", ".md")
PROSE_FILES = (*PLAIN_TEXT, ".docx", ".html", ".htm", ".xhtml", ".pdf")
"""From the most faithful to the least."""
PAGE_BYTES = 10_000
"""What a PDF's page counts for, besides its text, towards the limit on unpacking."""

_NOT_THE_PAGE = "nav, aside, footer, noscript, button, select, [hidden], [role=navigation], body > header"
_PUBLISHED = "meta[property$=':published_time'], meta[name$=publication_date], meta[itemprop=datePublished]"
# Text boxes come twice, for old and for new versions of Word, and moved text is also in its old place.
_HIDDEN = ("{*}moveFrom", "{*}del", "{*}Fallback", "{*}pPr")
_MARKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-", "t": ""}
_NEXIS_END = re.compile(r"^End of Document$", re.MULTILINE)


def read_prose(file: File, context: Context) -> Iterator[Document]:
    """The file's text, with its line ends, and its date if it states one."""
    source = str(file.path)
    if file.suffix in PLAIN_TEXT:
        with file.text(context.encoding) as text:
            yield Document(None, text.read(), source)
    elif file.suffix == ".docx":
        content = _docx(file)
        yield from list(_nexis(content)) or [Document(None, content, source)]
    elif file.suffix != ".pdf":
        yield Document(*_html(file, context.encoding), source, origin="the page's metadata")
    elif (content := _pdf(file)).strip():
        yield Document(None, content, source)
    else:
        start = "PDF files with no text layer, which need OCR first"
        reason = next(
            (key for key in context.dropped if key.startswith(start)), f"{start} (such as {source})"
        )
        context.dropped[reason] += 1


def _html(file: File, encoding: str) -> tuple[Date | None, str]:
    import turbohtml

    with file.binary() as binary:
        # A page declares its encoding, or else is read as a browser would.
        page = turbohtml.parse(binary.read(), positions=False)
    if page.encoding_confidence != "certain" and encoding != "utf-8-sig":
        with file.text(encoding) as text:
            page = turbohtml.parse(text.read(), positions=False)
    dates = [str(meta.attrs.get("content") or "") for meta in page.select(_PUBLISHED)]
    page.remove(_NOT_THE_PAGE)
    # As a grid, the lines of neighbouring cells would run into each other.
    for part in page.select("table, tr, td, th, tbody, thead, tfoot"):
        part.tag = "div"
    return next(map(parse_date, filter(is_date, dates)), None), page.to_text(turbohtml.PlainText(bullet=""))


def _docx(file: File) -> str:
    import docx

    with file.seekable() as binary, plain_errors(file.path, Exception):
        file.archive(binary)  # it is a zip
        body = docx.Document(binary).element.body
        for part in list(body.iter(*_HIDDEN)):
            part.clear()
        parts = body.iter(*(body.tag.removesuffix("body") + tag for tag in _MARKS))
        return "".join(_MARKS[part.tag.rpartition("}")[2]] or part.text or "" for part in parts)


def _nexis(content: str) -> Iterator[Document]:
    """The articles of a download from Nexis: a headline, a source and a date, then "Body" and the text."""
    for article in _NEXIS_END.split(content)[:-1]:
        head, found, body = article.partition("\nBody\n")
        lines = [line.strip() for line in head.splitlines() if line.strip()]
        # The date is the last line before the copyright notice, as a cover page may come first.
        end = next((i for i in reversed(range(len(lines))) if lines[i].startswith("Copyright")), len(lines))
        dated = [i for i in range(2, end) if is_date(lines[i]) and (parse_date(lines[i]) or Date(0)).month]
        if found:
            title, paper, date = lines[dated[-1] - 2 : dated[-1] + 1] if dated else ("", "", "")
            text = re.split(r"\n(?:Classification\n|Load-Date:)", body)[0]
            source = f"{title}, {paper}" if dated else ""
            yield Document(parse_date(date), text, source, {"publication": paper}, "the article's heading")


def _pdf(file: File) -> str:
    import pypdfium2

    pages = []
    with file.binary() as binary, plain_errors(file.path, pypdfium2.PdfiumError):
        _meter_streams(data := binary.read(), file)
        try:
            pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error):
                raise LscError(f"{file.path} has a password. Save a copy without one.") from error
            raise
        with closing(pdf):
            file.spend(PAGE_BYTES * len(pdf))
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as layer:
                    file.spend(layer.count_chars())
                    pages.append(layer.get_text_range())
    # PDFium puts a mark of its own for a hyphen at a line's end.
    return re.sub("[\x02\ufffe]\n?", "-\n", "\n".join(pages).replace("\r\n", "\n"))


def _meter_streams(pdf: bytes, file: File) -> None:
    """PDFium unpacks without telling, so count its deflated streams first. It leaves pictures packed."""
    for stream in re.finditer(rb"(?s)stream\r?\n(.*?)(?:endstream|\Z)", pdf):
        head, data = pdf[max(stream.start() - 500, 0) : stream.start()].rpartition(b" obj")[2], stream[1]
        with suppress(zlib.error):
            while data and not re.search(rb"/Subtype\s*/Image", head):  # a stream may be packed twice
                data = zlib.decompressobj().decompress(data, file.allowance.left + 1)
                file.spend(len(data))
