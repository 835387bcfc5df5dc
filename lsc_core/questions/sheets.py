"""A blind sample for people to judge, and the sheets that they send back."""

import io
import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.files import replacing
from lsc_core._support.streams import stream
from lsc_core.corpus.corpus import word_list
from lsc_core.corpus.readers.columns import Columns
from lsc_core.corpus.readers.files import File, on_disk
from lsc_core.corpus.readers.records import table_of
from lsc_core.corpus.readers.rows import Context, Table
from lsc_core.corpus.readers.tables import tables_in
from lsc_core.notebook.output import to_csv
from lsc_core.questions import listing

if TYPE_CHECKING:
    from lsc_core.change.analysis import Analysis
    from lsc_core.questions.comparison import Comparison

type Sheet = str | os.PathLike[str] | pd.DataFrame

SUFFIXES = (".xlsx", ".csv", ".tsv")
_WIDTHS = {"id": 16, "left": 60, "word": 16, "right": 60, "judgment": 18, "note": 30}
_YEAR = r"(?<!\d)(?<!\d[.,])(?:1\d|20)\d\d(?!\d|[.,]\d)"
_JUDGMENT = re.compile(r"judge?ments?(?![a-z])[\s_:.(-]*(.*?)\)?", re.IGNORECASE)
_UNDECIDED = {"", "?", "-", "–", "na", "n/a", "#n/a"}


def sample(
    analysis: "Analysis | Comparison",
    word: listing.Words,
    n: int = 100,
    path: str | os.PathLike[str] | None = None,
    *,
    by: str | None = None,
    choices: listing.Words | None = None,
) -> pd.DataFrame:
    """`n` random uses of a word, or of each of several, in random order, with an empty column `judgment`.

    They are drawn evenly from the periods, or from the values of the column `by`. Nothing shows their dates,
    labels or senses, and years in the sentences are hidden. `path` saves the sheet as .xlsx, where `choices`
    are offered in a list, or as .csv. The `id` leads back to the use's row in `uses`.
    """
    check_whole("n", n)
    corpus, parts = analysis.corpus, []
    groups = corpus.document_periods if by is None else np.array(corpus.columns[corpus.column(by)], object)
    for name in word_list(word):
        term, found = listing.every(analysis, name)
        order = stream(analysis.seed, "judged sample", zlib.crc32(term.encode())).permutation(len(found))
        own = pd.Series(groups[found.documents[order]])
        # Each group gives a use in turn, so what a small one lacks is made up by the others.
        parts.append(
            listing.described(term, found, order[own.groupby(own).cumcount().argsort(kind="stable")[:n]])
        )
    if not parts:
        raise LscError("word must name at least one word.")
    # The ids are hashes, so their order is random.
    sheet = pd.concat(parts).drop_duplicates("id").sort_values("id", ignore_index=True)
    for side in ("left", "right"):
        sheet[side] = [re.sub(_YEAR, "[year]", text) for text in sheet[side]]
    sheet = sheet.assign(judgment="", note="")[list(_WIDTHS)]
    if path is not None:
        _save(sheet, Path(path).expanduser(), word_list(choices))
    return sheet


def _save(sheet: pd.DataFrame, path: Path, choices: list[str]) -> None:
    if path.suffix.lower() not in SUFFIXES[:2]:
        raise LscError(f"A sheet is saved as .xlsx or .csv, and {path.name} is neither.")
    # The mark tells Excel that the file is UTF-8.
    content = (
        b"\xef\xbb\xbf" + to_csv(sheet, False) if path.suffix.lower() == ".csv" else _workbook(sheet, choices)
    )
    if not os.path.lexists(path):
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    elif not path.is_file() or _cells(path, path.read_bytes()) != _cells(path, content):
        raise LscError(
            f"{path} is there already, and may hold somebody's work. Move it, or choose another name."
        )


def _cells(path: Path, content: bytes) -> list[list[str]]:
    file = on_disk(path)[0]._replace(raw=lambda: io.BytesIO(content))
    return [row for _, table in _tables(file) for _, row in table.rows]


def _workbook(sheet: pd.DataFrame, choices: list[str]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book, bold = openpyxl.Workbook(), Font(bold=True)
    sides = {"left": "right", "word": "center"}
    aligned = [Alignment(sides.get(name, "left"), "top", wrap_text=True) for name in _WIDTHS]

    def fill(page: openpyxl.worksheet.worksheet.Worksheet, rows: list[list[str]]) -> None:
        for i, row in enumerate(rows):
            for j, text in enumerate(row):
                cell = page.cell(i + 1, j + 1, ILLEGAL_CHARACTERS_RE.sub(" ", text) or None)
                # As text, or "=" would start a formula, and a judgment of 1-2 become a date.
                cell.data_type, cell.number_format, cell.alignment = "s", "@", aligned[j]
                if i == 0 or j == 2:
                    cell.font = bold

    page = book.active
    fill(page, [list(sheet), *sheet.to_numpy().tolist()])
    page.title, page.freeze_panes = "uses", "A2"
    for letter, width in zip("ABCDEF", _WIDTHS.values(), strict=True):
        page.column_dimensions[letter].width = width
    if choices:
        fill(book.create_sheet("choices"), [[text] for text in ["choices", *choices, "?"]])
        offer = DataValidation("list", formula1=f"choices!$A$2:$A${len(choices) + 2}", allow_blank=True)
        offer.add(f"E2:E{len(sheet) + 1}")
        page.add_data_validation(offer)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(sheet: Sheet, name: str | None = None) -> Iterator[tuple[str, dict[str, str]]]:
    """Each judge's name and judgments by id. A table, or a folder of files, may hold several judges."""
    files: dict[str, Iterable[tuple[str, Table]]]
    if isinstance(sheet, pd.DataFrame):
        files = {"": [("", table_of(sheet, name or "the table"))]}
    elif not isinstance(sheet, str | os.PathLike) or not (path := Path(sheet).expanduser()).exists():
        raise LscError(f"There is no sheet {str(sheet)!r}. Give a file, a folder of them, or a DataFrame.")
    else:
        chosen = [
            file for file in on_disk(path) if file.suffix in SUFFIXES and not file.path.name.startswith("~$")
        ]
        if not chosen:
            raise LscError(f"{path.name} has no sheet that is saved as .xlsx or .csv.")
        files = {str(file.stem): _tables(file) for file in chosen}
        for twice in (file for file in chosen if sum(file.stem == other.stem for other in chosen) > 1):
            raise LscError(f"{twice.stem} is saved in two formats, which would make two judges. Keep one.")
    for stem, tables in files.items():
        found = [(title, *judge) for title, table in tables for judge in _judges(table)]
        if not found:
            raise LscError(
                f"{stem or name} has no columns named id and judgment. Keep the headings, and save it "
                "as .xlsx or as CSV in UTF-8."
            )
        found = [judge for judge in found if judge[2]]
        for title, column, judgments in found:
            own = name if name and len(files) == 1 else stem
            yield (own if len(found) == 1 else f"{own}: {column or title}"), judgments


def plain(judgment: object) -> str:
    """One spelling for judgments that mean the same, and "" for none."""
    text = " ".join(unicodedata.normalize("NFKC", str(judgment)).casefold().split()).removeprefix("'")
    text = re.sub(r"^(-?\d+)(?:[.,]0+|,(\d+))$", lambda n: n[1] + (f".{n[2]}" if n[2] else ""), text)
    return "" if pd.isna(judgment) or text in _UNDECIDED else text


def _tables(file: File) -> Iterator[tuple[str, Table]]:
    if file.suffix != ".xlsx":
        # Excel's plain CSV is in a local encoding. Only the ids and the judgments need be legible.
        with file.binary() as binary:
            content = binary.read().decode("utf-8", "replace").replace("\0", "").encode()
        file = file._replace(
            path=file.stem.with_name(file.stem.name + file.suffix), raw=lambda: io.BytesIO(content)
        )
    with tables_in(file, Context(Columns("id", "judgment", dated=False))) as tables:
        yield from tables.items()


def _judges(table: Table) -> Iterator[tuple[str, dict[str, str]]]:
    """For each column of judgments, what else its heading says, and its judgments by id."""
    header = [name.casefold().strip("\ufffd") for name in table.header]
    columns = {i: match[1] for i, name in enumerate(table.header) if (match := _JUDGMENT.fullmatch(name))}
    if "id" not in header:
        return
    rows = [(number, row + [""] * len(header)) for number, row in table.rows if row != table.header]
    for i, judge in columns.items():
        judgments: dict[str, str] = {}
        for number, row in rows:
            where, use = f"{table.name}, {table.unit} {number}", row[header.index("id")].casefold()
            if not (judgment := plain(row[i])):
                continue
            if "\ufffd" in judgment:
                raise LscError(
                    f"{where}: the judgment is not UTF-8 text. Save the sheet as .xlsx or as UTF-8."
                )
            if any(row[len(header) :]) or not use:
                raise LscError(f"{where}: this judgment has no id, or its row has more cells than headings.")
            if judgments.setdefault(use, judgment) != judgment:
                raise LscError(f"{where}: {use} was judged both {judgments[use]!r} and {judgment!r}.")
        yield judge or str(i + 1) * (len(columns) > 1), judgments
