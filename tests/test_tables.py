import gzip

import pytest
from helpers import sentences_of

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
        f"\ufeffDATE\tText\n2 March 1950\t{A}\n03/02/1960\t{B}",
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
        (f"date,year,text\n1950,1950,{A}\n", "more than one possible date column.*--date-column"),
        (f"name,text\nJo,{A}\n", "no date column. Its columns are: 'name', 'text'"),
        ("", "no text column"),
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


def test_a_missing_file():
    with pytest.raises(lsc.LscError, match="Did you mean 'sotu'"):
        lsc.read_corpus("sotus")
