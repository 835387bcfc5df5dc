import gzip

import pytest
from helpers import corpus_of, sentences_of

import lsc_core as lsc

A, B = "The café was full of people", "Then it was empty for years"
CLEAN = f"date,text\n1950,{A}\n1960,{B}\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="texts.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return lsc.read_corpus(tmp_path / name, **{"periods": 10, "min_count": 1} | options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        f"Year;Content\r\n1950;{A}\r\n\r\n;\r\n1960;{B}\r\n",
        f"\ufeffDATE\tText\nc. 1950\t{A}\n03/02/1960\t{B}",
        f"Speeches, 1950 to 1960\n\nid,title,text,year\n1,One,{A},1950.0\n2,Two,{B},1960.0\n",
        f'Speeches,,\n,,\ndate,text,\n1950,"{A}",\n1960,"{B}",\n',
        f'date, text\n1950, "{A}"\n1960, "{B}"\n',
        f"Nr;Jahr;Inhalt\n1001;1950;{A}\n1002;1960;{B}\n",
        f"text_id,release_date,speech\n1,1950,{A}\n2,1960,{B}\n",
        f"sep=;\ndate;text\n1950;{A}\ndate;text\n1960;{B}\n",
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content).fingerprint == read(CLEAN).fingerprint


def test_compressed_and_other_encodings(read):
    clean = read(CLEAN).fingerprint
    assert read(gzip.compress(CLEAN.encode()), "texts.csv.gz").fingerprint == clean
    for encoding in ["cp1252", "utf-16"]:
        assert read(CLEAN.encode(encoding), encoding=encoding).fingerprint == clean
        with pytest.raises(lsc.LscError, match=r"texts\.csv is not utf-8.*--encoding"):
            read(CLEAN.encode(encoding))


def test_words_that_look_like_missing_values(read):
    assert sentences_of(read("date,text\n1950,null\n1950,nan\n1960,true\n")) == [["null"], ["nan"], ["true"]]


def test_a_cell_may_hold_a_book(read):
    assert len(read(f'date,text\n1950,"{"a b, c. " * 300_000}"\n1960,a b\n').tokens) == 900_002


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"date,text,body\n1950,{A},{B}\n", "more than one possible text column.*'body'.*--text-column"),
        (f"date,year,text\n1950,1951,{A}\n", "more than one possible date column.*--date-column"),
        (f"name,text\nJo,{A}\n", "no date column. Its columns are: 'name', 'text'"),
        ("", "is empty"),
        (f"date,text\n1950,{A}\n1960,one, two\n", "line 3: there are 3 cells"),
        (f'date,text\n1950,"{A}\n1960,{B}\n', "line 2: a quotation mark"),
        (f"date,text\n1950,{A}\n1/2/60,{B}\n", "line 3: the date '1/2/60'"),
    ],
)
def test_ambiguous_files_name_the_cause(read, content, message):
    with pytest.raises(lsc.LscError, match=message):
        read(content)


def test_columns_can_be_named(read):
    content = f"date,year,text,body\n1,1950,x,{A}\n2,1960,y,{B}\n"
    assert read(content, date_column="Year", text_column="body").fingerprint == read(CLEAN).fingerprint


def test_plain_text_has_a_sentence_to_a_line(read):
    corpus = read("One. Two\nThree four\nThree four\n", "lines.txt", dated=False, periods=None)
    assert sentences_of(corpus) == [["one", "two"], ["three", "four"], ["three", "four"]]


def test_one_plain_text_has_no_dates(read):
    with pytest.raises(lsc.LscError, match="Put plain texts in a folder"):
        read(f"{A}\n{B}\n", "novel.txt")


def test_a_missing_file():
    with pytest.raises(lsc.LscError, match="Did you mean 'sotu'"):
        lsc.read_corpus("sotus")


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize("quoted", [False, True])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Go home," she said', "b", "c"],
        ['"Go home', "b", 'she said"'],
        ['"Go home', "", '"Stay" she said'],
        ["a", "b", '"Go home'],
    ],
)
def test_quotation_marks_in_a_file_with_or_without_quoting(read, texts, quoted, separator):
    rows = [(1950 + 5 * i, text) for i, text in enumerate(texts)]
    cells = [(year, '"' + text.replace('"', '""') + '"' if quoted else text) for year, text in rows]
    content = "".join(f"{year}{separator}{text}\n" for year, text in [("date", "text"), *cells])
    corpus, clean = read(content, "a.tsv"), corpus_of(*rows)
    assert (corpus.fingerprint, corpus.text.pieces) == (clean.fingerprint, clean.text.pieces)


@pytest.mark.parametrize("text", ["a\nb", "a\n\tb\n\n\tc", "a\n1.\tb\n2.\tc", "a\tb", "a\n1949\t5\nb"])
def test_a_quoted_cell_may_hold_tabs_and_lines(read, text):
    corpus = read(f'date\ttext\n1950\t"{text}"\n1960\t{B}\n', "a.tsv")
    assert corpus.fingerprint == corpus_of((1950, text), (1960, B)).fingerprint
    assert corpus.sources[1] == f"a.tsv, line {3 + text.count(chr(10))}"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("content", ["date,text\n1950,a\n1960,b\n", "год,текст\n1950,да\n1960,нет\n"])
def test_utf_16_without_a_byte_order_mark(read, content, encoding):
    with pytest.raises(lsc.LscError, match="--encoding utf-16-le"):
        read(content.encode("utf-16-le"), encoding=encoding)
    assert read(
        content.encode("utf-16-le"), encoding="utf-16-le", text_column=content[:9][-5:].strip(",")
    ).periods == (1950, 1960)


def test_a_fault_far_into_a_file_gets_its_message(read):
    long = (CLEAN + f"1950,{A * 100}\n" * 1000).encode()
    with pytest.raises(lsc.LscError, match=r"line 1004 has the byte 0xE9\)\. Save it as UTF-8\.$"):
        read(long + b"1960,caf\xe9\n")
    with pytest.raises(lsc.LscError, match="is damaged"):
        read(gzip.compress(long)[:-20], "a.csv.gz")


def test_the_columns_that_were_read_are_kept(read):
    assert read(f"Nr;Jahr;Inhalt\n1;1950;{A}\n2;1960;{B}\n").origins == {
        "date from column “Jahr”, text from column “Inhalt”": 2
    }
