"""Every format gives the same corpus as the same text in a list."""

import bz2
import gzip
import lzma
import shutil
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from helpers import corpus_of, sentences_of

import lsc_core as lsc

A, B = "The café was full of people.", "Then it was null for years."
FRAME = pd.DataFrame({"Title": ["One", "Two"], "Year": [1950, 1960], "content": [A, B], "genre": ["x", "y"]})


def read(path, **options):
    return lsc.read_corpus(path, **{"periods": 10, "min_count": 1} | options)


def same(corpus):
    clean = corpus_of((1950, A), (1960, B))
    return (sentences_of(corpus), corpus.years.tolist()) == (sentences_of(clean), [1950, 1960])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.tsv", lambda path: FRAME.to_csv(path, sep="\t", index=False)),
        ("a.txt", lambda path: FRAME.to_csv(path, sep="\t", index=False)),
        ("a.csv.xz", FRAME.to_csv),
        ("a.csv.zip", FRAME.to_csv),
        ("a.XLSX", lambda path: FRAME.to_excel(path, engine="openpyxl", startrow=3, startcol=2)),
        ("a.jsonl.gz", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        ("a.json", lambda path: FRAME.to_json(path, orient="records", indent=1)),
        ("a.parquet", FRAME.to_parquet),
    ],
)
def test_tables(tmp_path, name, save):
    save(tmp_path / name)
    corpus = read(tmp_path / name)
    assert same(corpus)
    assert corpus.sources == ["One", "Two"]
    assert corpus.columns == {"Title": ["One", "Two"], "genre": ["x", "y"]}


def test_a_workbook_as_people_keep_it(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this file"])
    for date, text in [(datetime(1950, 3, 2), A), (21976, B)]:
        sheet = workbook.create_sheet()
        for row in [
            ["My speeches"],
            [],
            ["DATE", "Text"],
            [date, text, None, "check this"],
            [None, "No date"],
        ]:
            sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    corpus = read(tmp_path / "a.xlsx")
    assert (corpus.date(0), corpus.years[1]) == ("1950-03-02", 1960)
    assert corpus.to_lists() == read([(1950, A), (1960, B)]).to_lists()
    assert corpus.dropped == {"sheets without the table": 1, "documents without a date": 2}


def test_iterables():
    assert same(read(FRAME.to_dict("records")))
    assert same(read(FRAME.itertuples()))
    assert same(read(FRAME.set_index("Year")))
    assert same(read(iter([(1950, A.split()), ("1960", [B.split()])])))


JUNK = {
    ".DS_Store": b"\xff",
    "._1950.txt": b"\xff",
    "__MACOSX/1950.txt": "x",
    ".ipynb_checkpoints/1960.txt": "x",
}


@pytest.mark.parametrize(
    "files",
    [
        {"1900/1950_a.txt": A, "1960/1234.txt": B},
        {"1950_a.txt": A, "speech 1960-03-02.TXT": "\ufeff" + B + "\r\n"},
        {"1950s/letter_1234.txt": A, "1960-1969/deep/b.txt": B},
        {"1900/1950_a.txt": A, "1900/x/1960-03-02.txt": B},
        {"release_2021/letters 1950/a.txt": A, "release_2021/b_19600302.txt": B},
        {
            "1950.txt.gz": gzip.compress(A.encode()),
            "1960.txt.bz2": bz2.compress(B.encode()),
            "README.md": "Hi",
        },
        {
            "a.csv": f"date,text\n1950,{A}",
            "b.csv.xz": lzma.compress(f"Year;Text\n1960;{B}".encode()),
            "a.txt": "Hi",
        },
        {"news_1950.txt": A, "news_1960.txt": B, "scan.pdf": b"\xff"},
    ],
)
def test_folders_and_zips(tmp_path, files):
    folder = write(tmp_path / "texts", files | JUNK)
    assert same(read(folder))
    assert same(read(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "texts")))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": A}, "without a date: 1. A file is dated by a year in its name"),
        ({"letters 1950/1234.txt": A, "1960.txt": B}, "more than one possible year"),
        ({"1950_of_1984.txt": A}, "more than one possible year"),
        ({"1950.txt": A.encode("cp1252")}, r"1950\.txt is not utf-8.*--encoding"),
        ({"1950.txt.gz": gzip.compress(A.encode())[:20]}, "is damaged"),
        ({"a.rtf": "x"}, "nothing that can be read"),
        ({"1950.pdf": "x"}, "1950.pdf is damaged"),
        ({"1950.docx": "x"}, "1950.docx is damaged"),
        ({"1950.txt.zst": "not packed"}, "1950.txt.zst is damaged"),
        ({"a.xlsx": "x"}, "a.xlsx is damaged"),
        ({"a.parquet": "x"}, "a.parquet is damaged"),
        ({"a.jsonl": '{"date": 1950, "text": "a"}\n{oops'}, "line 2: this is not valid JSON"),
        ({"1950.conllu": "1 word"}, "line 1: CoNLL-U has 10"),
        ({"1950.xml": "<html/>"}, "not TEI"),
        ({"1950.xml": "<TEI><text><include href='a.xml'/></text></TEI>"}, "in another file"),
        ({"1950.xml": "<TEI><text>"}, "not well-formed"),
        ({"1950.xml": f"<TEI><text>{'<hi>' * 5000}{'</hi>' * 5000}</text></TEI>"}, "more than 200 deep"),
    ],
)
def test_bad_files(tmp_path, files, message):
    with pytest.raises(lsc.LscError, match=message):
        read(write(tmp_path, files))


def conllu(*rows):
    return "".join(row + "\t_" * 7 * ("\t" in row) + "\n" for row in rows)


def test_conllu(tmp_path):
    first = ["1-2\tdon't\t_", "1\tDo\tdo", "2\tnot\tnot", "2.1\tgo\tgo", "3\tbark\t_", "4\t.\t.", ""]
    write(
        tmp_path,
        {
            "a.conllu": conllu(
                "# newdoc id = x", "# date = 1950-01-01", *first, "# newdoc", "# year = 1961", "1\tDogs\tdog"
            )
        },
    )
    write(tmp_path, {"b_1965.conllu": conllu("1\tCats\tcat", "", "1\tran\trun")})
    assert sentences_of(read(tmp_path)) == [["do", "not", "bark"], ["dogs"], ["cats"], ["ran"]]
    corpus = read(tmp_path, lemmas=True)
    assert sentences_of(corpus) == [["do", "not", "bark"], ["dog"], ["cat"], ["run"]]
    assert corpus.years.tolist() == [1950, 1961, 1965]
    assert corpus.text.around(1, 0) == ("", "Dogs", "")


def test_a_compounds_lemma_is_one_word(tmp_path):
    write(tmp_path, {"a.conllu": conllu("1\tx\tauto#talli", "2\tx\traud_tee", "3\tNew York\t_")})
    corpus = lsc.read_corpus(tmp_path, lemmas=True, dated=False, min_count=1)
    assert sentences_of(corpus) == [["autotalli", "raudtee", "new-york"]]


def tei(header, body, start=""):
    return (
        f'{start}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>'
        '<title>A title</title></titleStmt><publicationStmt><date when="2021"/></publicationStmt>'
        f"<sourceDesc>{header}</sourceDesc>"
        f"</fileDesc></teiHeader><text><front><p>Preface</p></front><body>{body}</body></text></TEI>"
    )


def test_tei(tmp_path):
    body = "<p>The c<hi>af</hi>é<note>A note.</note> was <choice><sic>ful</sic><corr>full</corr></choice>"
    body += '\n\nof peo\n<lb break="no"/>ple</p>'
    dates = '<bibl><date>2004</date></bibl><bibl><date when="1950-02">Feb.</date></bibl>'
    corpus = read(write(tmp_path, {"a.xml": tei(dates, body), "1960.xml": tei("<p/>", f"<p>{B}</p>")}))
    assert same(corpus)
    assert corpus.sources == ["A title"] * 2


def test_tei_has_no_false_words(tmp_path):
    body = '<p>pe<gap extent="1 letter">\n<desc>•</desc>\n</gap>ple govern¬\n<lb/>ment sub'
    body += '<g ref="char:EOLhyphen"/>'
    body += 'ject a<gap extent="1 page"/>b<lb/>c de⸗<pb/><fw>2</fw>\n<lb/>bate.</p>'
    corpus = read(write(tmp_path, {"1950.xml": tei("", body), "1960.xml": tei("", "a b")}))
    assert set(corpus.vocabulary) == {"government", "subject", "a", "b", "c", "debate"}


DIGITAL = '<bibl type="digitalSource"><date when="2015"/>%s</bibl>'
EVENTS = '<standOff><listEvent><event type="print" when="1600"/><event type="premiere" when="1597"/>%s'


@pytest.mark.parametrize(
    ("source", "events", "date"),
    [
        (DIGITAL % "", EVENTS % '<event type="written" when="1595"/>', 1595),
        (DIGITAL % "", EVENTS % '<event type="written" notBefore="1594-03" notAfter="1596"/>', 1594),
        (DIGITAL % "", EVENTS % '<event type="battle" when="1415"/>', 1597),
        (DIGITAL % '<bibl type="originalSource"><date type="print">1623</date></bibl>', "", 1623),
        (DIGITAL % "", "", 1700),
        ('<bibl><date type="accessed">2015</date></bibl>', "", 1700),
        ("<biblFull><publicationStmt><date>1641 [i.e. 1642]</date></publicationStmt></biblFull>", "", 1642),
        ('<bibl><date>1642</date><date when="1642-03-02"/></bibl>', "", "1642-03-02"),
    ],
)
def test_a_digital_source_never_dates_a_text(tmp_path, source, events, date):
    play = tei(source, A).replace("<text>", events + "</listEvent></standOff>" * bool(events) + "<text>")
    assert read(write(tmp_path, {"1700.xml": play, "1900.xml": tei("", B)}), periods=None).date(0) == date


def test_conllu_keeps_the_files_words(tmp_path):
    write(tmp_path, {"a.conllu": conllu("1\tU.S.\t_", "2\t's\t_", "3\t'll\t_")})
    assert sentences_of(lsc.read_corpus(tmp_path, dated=False, min_count=1)) == [["u.s.", "'s", "'ll"]]


def test_conllu_has_full_dates_and_labels(tmp_path):
    first = ["# newdoc id = x", "# meta::dateCreated = 03/02/1950", "# meta::genre = news", "1\tA\ta", ""]
    corpus = read(write(tmp_path, {"a.conllu": conllu(*first, "# newdoc", "# date = 25/12/1960", "1\tB\tb")}))
    assert (corpus.dates.tolist(), corpus.columns) == ([19500203, 19601225], {"genre": ["news", ""]})


@pytest.mark.parametrize(
    "cafe",
    [
        "caf&eacute;",
        "c<choice>\n <orig>aff</orig>\n <reg>af</reg>\n</choice>é",
        "<choice><unclear>café</unclear><unclear>cage</unclear></choice>",
        "<app><rdg>café</rdg><rdg>cage</rdg></app>",
        "<app><rdgGrp><rdg>cage</rdg><lem>café</lem></rdgGrp><wit>B</wit></app>",
        "ca<subst>\n <del>g</del>\n <add>f</add>\n</subst>é",
        "café<index><term>inns</term></index><surplus>was</surplus>",
        'ca-<pb break="no"/><fw>12</fw>\n<lb break="no"/>fé',
    ],
)
def test_tei_gives_one_reading(tmp_path, cafe):
    first = tei("", A.replace("café", cafe), '<!DOCTYPE TEI SYSTEM "tei.dtd">')
    assert same(
        read(write(tmp_path, {"1950.xml": first, "1960.xml": tei("", B), "list.xml": "<listPerson/>"}))
    )


@pytest.mark.parametrize(
    "source",
    [
        '<bibl type="firstEdition"><date>1950-1951</date></bibl><bibl><date>1999</date></bibl>',
        '<date when="--12-11" notBefore="1950-12-31"/>',
        '<date notAfter="1950"/>',
        '<date when-iso="1950/1952"/>',
        "<date>12</date><date>1950</date>",
        "<author>Jo (<date>1901</date>)</author><title>On <date>1066</date></title><date>1950</date>",
    ],
)
def test_tei_dates(tmp_path, source):
    corpus = read(write(tmp_path, {"a.xml": tei(source, A), "1960.xml": tei("", B)}))
    assert same(corpus)
    assert list(corpus.origins.values()) == [1, corpus.origins["dated by the file's name"]]


def test_semeval(tmp_path):
    files = {
        "corpus1/lemma/a.txt.gz": gzip.compress(b"plane_nn Haus\nplane_nn Haus\n"),
        "corpus2/lemma/b.txt": "quis#2 Haus",
    }
    write(tmp_path / "eng", files | {"corpus1/token/a.txt": "planes", "targets.txt": "plane_nn"})
    corpus = lsc.read_corpus(tmp_path, min_count=1)
    assert sentences_of(corpus) == [["plane_nn", "Haus"]] * 2 + [["quis#2", "Haus"]]
    assert (corpus.periods, corpus.layout) == ((1, 2), "semeval")


def test_the_original_text_is_kept():
    corpus = corpus_of((1960, "x y"), (1950, "Title\n\nHe said — “RED tape/ribbon, again!” 12 times.\n\nEnd"))
    words = [word for sentence in sentences_of(corpus) for word in sentence]
    assert corpus.text.around(0, words.index("ribbon")) == (
        "He said — “RED",
        "tape/ribbon,",
        "again!” 12 times.",
    )
    assert corpus.text.cases.tolist() == [1, 1, 0, 2, 0, 0, 0, 0, 0, 1, 0, 0]


def test_real_tei_and_conllu(data, tmp_path):
    for file in (data / "formats").glob("*.xml"):
        shutil.copy(file, tmp_path)
    novels = lsc.read_corpus(tmp_path)
    assert novels.columns["author"][0].startswith("Carroll, Lewis")
    assert novels.years.tolist() == [1865, 1887]
    assert novels.summary()["tokens"].iloc[0] == pytest.approx(26_391, rel=0.02)  # as its header says
    for file in (data / "formats").glob("*.conllu"):
        rows = [line.split("\t") for line in file.read_text("utf-8").splitlines()]
        lemmas = {row[2].lower() for row in rows if row[0].isdigit() and row[2].isalpha()}
        assert lemmas <= set(lsc.read_corpus(file, lemmas=True, dated=False, min_count=1).vocabulary)
