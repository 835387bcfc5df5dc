"""Folders: the dates and labels in names and in metadata, and files of running text."""

import io

import docx
import pandas as pd
import pytest
from helpers import sentences_of
from test_formats import A, B, read, same, tei, write

import lsc_core as lsc


@pytest.mark.parametrize(
    "dates",
    [
        {"1999/a": 1999, "2000/article_2087": 2000, "2001/a": 2001},
        {"1999/a": 1999, "2000/article_2003": 2000},
        {"1990/a_1995": 1995, "2000/article_2087": 2000},
        {"1800/a_1850": 1850, "1900/a_1984": 1984},
        {"1900-03-02_1430": "1900-03-02", "1234_19100302": "1910-03-02", "1920": 1920},
        {"1984/03/02/a": "1984-03-02", "1999/December/b": "1999-12"},
        {"2 March 1984": "1984-03-02", "speech_Dec_25_1999": "1999-12-25", "1999_12_26": "1999-12-26"},
        {"03-02-1984": "1984-02-03", "25.12.1999": "1999-12-25"},
        {"1984-03": "1984-03", "issue_199912": "1999-12", "1999_Dec": "1999-12", "May 2000": "2000-05"},
        {"1984_01": 1984, "1999_13": 1999},
        {"1984-03/a_1234": "1984-03", "1999-12/b": "1999-12"},
        {"out_1984": 1984, "out_1999": 1999},
        {"letters 1980s/1984": 1984, "batch 2021/1999": 1999},
        {"blair_2001": 2001, "may_2017": 2017},
        {"1984_1234": 1984, "1985_17": 1985, "1999_3000": 1999},
        {"1984-03-02/1234": "1984-03-02", "letters 1999/a": 1999},
    ],
)
def test_dates_in_names(tmp_path, dates):
    write(tmp_path, {f"{name}.txt": f"a b {i}" for i, name in enumerate(dates)})
    corpus = read(tmp_path, periods=None)
    assert {source[:-4]: corpus.date(i) for i, source in enumerate(corpus.sources)} == dates


@pytest.mark.parametrize("names", [["pg1342", "pg1661"], ["1342-0", "1661-0", "84-0", "2701-0"]])
def test_serial_numbers_are_no_years(tmp_path, names):
    with pytest.raises(lsc.LscError, match="without a date"):
        read(write(tmp_path, {f"{name}.txt": A for name in names}))


@pytest.mark.parametrize("header", ["text", "views,text"])
def test_a_table_for_each_year(tmp_path, header):
    start = header + "\n" + "1500," * ("," in header)
    corpus = read(write(tmp_path, {"1950.csv": start + A, "1960.csv": start + B}))
    assert same(corpus)
    assert corpus.origins == {"date from the file's name, text from column “text”": 2}


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["fiction/1950", "news/1960"], {"folder": ["fiction", "news"]}),
        (["all/1950/fiction/a", "all/1960/03/news/b"], {"folder": ["fiction", "news"]}),
        (["uk/fiction 1950/a", "us/news_1960s/b"], {"folder": ["uk", "us"], "folder2": ["fiction", "news"]}),
        (["1950s/a", "1960-1969/b"], {}),
    ],
)
def test_subfolders_are_labels(tmp_path, names, labels):
    assert read(write(tmp_path, {f"{names[0]}.txt": A, f"{names[1]}.txt": B})).columns == labels


@pytest.mark.parametrize(
    ("texts", "name", "keys"),
    [
        (["a.txt", "b.txt"], "metadata.csv", ["a.txt", "b.txt"]),
        (["pg1342.txt", "pg84.txt"], "metadata.csv", [1342, 84]),
        (["1342.txt", "1661.txt"], "books.xlsx", ["1342.txt", "1661.txt"]),
        (["texts/A.txt", "texts/b.html"], "list.jsonl", ["a", "b"]),
        (["x/a.txt", "y/a.txt"], "list.csv", ["x\\a.txt", "./y/a.txt"]),
        (["K1/a.txt", "K2/a.txt"], "Zotero.csv", ["C:\\storage\\K1\\a.pdf; C:\\b.html", "/storage/K2/a.pdf"]),
    ],
)
def test_a_table_of_the_files_is_found(tmp_path, texts, name, keys):
    write(tmp_path, dict(zip(texts, [A, B], strict=True)))
    table = pd.DataFrame({"file": keys, "year": [1950, 1960], "genre": ["x", "y"], "abstract": A * 50})
    save = {"csv": table.to_csv, "lsx": table.to_excel}.get(name[-3:])
    save(tmp_path / name) if save else table.to_json(tmp_path / name, orient="records", lines=True)
    corpus = read(tmp_path)
    assert same(corpus)
    assert corpus.columns["genre"] == ["x", "y"]
    assert corpus.dropped == {}
    assert "column “year” of " + name in next(iter(corpus.origins))


@pytest.mark.parametrize(
    "tables",
    [
        {"metadata.csv": "downloads,Text#,year\n84,1342,1950\n1342,84,1960\n"},
        {"pg1342.json": '{"date": "1950-03-02"}', "pg84.json": '{"date": 1960, "genre": "x"}'},
        {"metadata.json": '{"pg1342.txt": {"year": 1950}, "pg84.txt": {"year": 1960}}'},
    ],
)
def test_other_shapes_of_metadata(tmp_path, tables):
    assert same(read(write(tmp_path, {"pg1342.txt": A, "pg84.txt": B} | tables)))


def test_metadata_from_elsewhere(tmp_path):
    files = {"a_1342.txt": A, "b_1661.txt": B, "c_1400.txt": "not listed"}
    folder, table = write(tmp_path / "texts", files), tmp_path / "list.csv"
    table.write_text("file,year,author,title\na_1342,1950,Jo,One\nb_1661,1960,Al,Two\nd,1970,Al,Lost\n")
    corpus = read(folder, metadata=table)
    assert same(corpus)
    assert corpus.sources == ["Jo, One", "Al, Two"]
    assert corpus.dropped == {"documents without a date": 1, "rows of list.csv that name no file": 1}
    table.write_text(table.read_text().replace("1960", "1961"))
    assert read(folder, metadata=table).years.tolist() == [1950, 1961]


def test_metadata_overrules_a_header_or_only_adds_labels(tmp_path):
    files = {"a.xml": tei("<date>1999</date>", A), "b.xml": tei("<date>1960</date>", B)}
    assert same(read(write(tmp_path / "a", files | {"m.csv": "file,year\na,1950\nb,\n"})))
    corpus = read(
        write(tmp_path / "b", {"1950.txt": A, "1960.txt": B, "m.csv": "file,sex\n1950.txt,f\n1960.txt,m"})
    )
    assert same(corpus)
    assert corpus.columns == {"sex": ["f", "m"]}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,year\nq.txt,1950\n", "No column of m.csv names"),
        ("file,year\nx/a.txt,1950\nx/a.txt,1960\n", "already has another date"),
        ("file,authoryearofbirth\nx/a.txt,1950\n", "Neither the metadata nor"),
        ("file,year\na.txt,1950\n", "several files have that name"),
        ("file,written,published\nx/a.txt,1950,1960\n", "more than one possible date column"),
    ],
)
def test_doubtful_metadata(tmp_path, table, message):
    with pytest.raises(lsc.LscError, match=message):
        read(write(tmp_path, {"x/a.txt": A, "y/a.txt": B, "m.csv": table}), metadata="m.csv")


def test_metadata_that_does_not_fit_is_named(tmp_path):
    corpus = read(write(tmp_path, {"1950.txt": A, "1960.txt": B, "metadata.csv": "file,year\nq.txt,1813\n"}))
    assert "metadata that names too few of the files (metadata.csv)" in corpus.dropped


def test_other_files_do_not_take_a_corpus_over(tmp_path):
    table = f"date,text,source\n1950,{A},notes\n1960,{B},notes\n"
    assert same(read(write(tmp_path / "a", {"a.csv": table, "notes.txt": "Hi", "manual.pdf": "x" * 999})))
    assert same(
        read(write(tmp_path / "b", {"1950.txt": A, "1960.txt": B, "1950.pdf": "x", "z.csv": b"\xff"}))
    )


def test_one_file_in_another_encoding(tmp_path):
    write(tmp_path, {"1950.txt": A, "1960.txt": f"x\n{A}".encode("cp1252")})
    with pytest.raises(lsc.LscError, match=r"1960\.txt is not utf-8 text \(line 2 .*UTF-8\.$"):
        read(tmp_path)
    with pytest.raises(lsc.LscError, match=r"1950\.txt is UTF-8, not cp1252"):
        read(tmp_path, encoding="cp1252")


def word(*paragraphs, change=lambda document: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    change(document)
    document.save(packed := io.BytesIO())
    return packed.getvalue()


def pdf(*lines, pages=1):
    """The smallest PDF that shows these lines on each page."""
    content = "BT /F1 12 Tf 14 TL 72 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{'3 0 R ' * pages}]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{i} 0 obj{part}\nendobj\n" for i, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


PAGE = (
    "<title>Site</title><style>p {}</style><nav>Home</nav><p>%s<script>var x</script><footer>Legal</footer>"
)


@pytest.mark.parametrize(
    "files",
    [
        {"1950.docx": word(A), "1960.DOCX": word(B), "~$1950.docx": "lock"},
        {"1950.pdf": pdf("The café was", "full of people."), "1960.pdf": pdf(B)},
        {"1950.html": PAGE % A.replace("café", "<b>c</b>af&eacute;"), "1960.htm": PAGE % B},
        {"1950.html": ("<meta charset=latin1>" + A).encode("latin-1"), "1960.txt": B},
        {"a.html": f"<meta property=article:published_time content=1950-03-02>{A}", "1960.docx": word(B)},
    ],
)
def test_files_of_running_text(tmp_path, files):
    assert same(read(write(tmp_path, files)))


def test_the_cells_of_a_table_stay_apart(tmp_path):
    def add_table(document):
        for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["a\tb", "c"], strict=True):
            cell.text = text

    write(tmp_path, {"1950.docx": word(change=add_table), "1960.html": "<table><tr><td>d<br>e.<td>f</table>"})
    assert sentences_of(read(tmp_path))[:2] == [["a", "b"], ["c"]]
    assert sum(sentences_of(read(tmp_path))[2:], []) == ["d", "e", "f"]  # noqa: RUF017


def test_tracked_changes_are_accepted(tmp_path):
    def track(document):
        for paragraph, kind in zip(document.paragraphs, ["ins", "moveFrom", "del"], strict=True):
            run, mark = paragraph.runs[0].element, docx.oxml.OxmlElement(f"w:{kind}")
            run.addprevious(mark)
            mark.append(run)

    assert same(read(write(tmp_path, {"1950.docx": word(A, "moved", "gone", change=track), "1960.txt": B})))


def test_a_word_broken_in_a_pdf_is_joined(tmp_path):
    assert same(read(write(tmp_path, {"1950.pdf": pdf("The café was full of peo-", "ple."), "1960.txt": B})))


def test_a_download_from_nexis(tmp_path):
    lines = []
    for day, text in [("March 2, 1950 Thursday", A), ("November 25, 1960 Friday, Late Edition", B)]:
        lines += [
            "Budget of May 1949",
            "The Times",
            day,
            "Copyright 2021 Times",
            "Length: 6 words",
            "Body",
            text,
        ]
        lines += ["Load-Date: May 1, 2021", "End of Document"]
    corpus = read(write(tmp_path, {"Files (2).DOCX": word(*lines)}))
    assert same(corpus)
    assert (corpus.date(1), corpus.sources[1]) == ("1960-11-25", "Budget of May 1949, The Times")


def test_a_scan_has_no_text(tmp_path):
    with pytest.raises(lsc.LscError, match=r"no text layer, which need OCR first \(such as 1970\.pdf\)"):
        read(write(tmp_path, {"1970.pdf": pdf()}))
    corpus = read(write(tmp_path, {"1950.pdf": pdf(A), "1960.pdf": pdf(B), "1980.pdf": pdf()}))
    assert same(corpus)
    assert list(corpus.dropped.values()) == [2]


def test_a_pdf_of_endless_pages(tmp_path):
    with pytest.raises(lsc.LscError, match="more than the limit"):
        read(write(tmp_path, {"1950.pdf": pdf(A, pages=40_000)}))
