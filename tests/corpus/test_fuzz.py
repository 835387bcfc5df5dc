"""Damage good files at random: the result is a corpus or a one-line message, and never a traceback."""

import bz2
import gzip
import io
import lzma
import random
import zipfile
from compression import zstd
from contextlib import suppress

import pytest
from helpers import zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from test_folders import pdf
from test_formats import FRAME, A, B, conllu, tei, write

import lsc_core as lsc
from lsc_core.corpus.dates import parse_year
from lsc_core.notebook.run import Run

ROUNDS = 80
BITS = [
    *(bytes([byte]) for byte in b"\"',;|\t\n\r\0\1\xff<>&#[]{}_-. "),
    *(bit.encode() for bit in ["\ufeff", "\u2028", "\\ud800", "²", "1984", "-50", "9" * 5000, "null", "@@1"]),
    *(b"# newdoc\n", b"# date = ", b"<choice/>", b"<app/>", b'<lb break="no"/>', b"&#0;", b"[" * 2000),
]


def workbook_parts(frame=FRAME):
    frame.to_excel(packed := io.BytesIO(), index=False)
    with zipfile.ZipFile(packed) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    del parts["docProps/core.xml"]  # it holds the time
    return parts


CSV = FRAME.to_csv(index=False, quoting=1, lineterminator="\n").encode()
SOURCES = {
    "csv": {"a.csv": CSV},
    "tsv": {"a.tsv": f'date\ttext\n1950\t"{A}\n1960\t{B}"\n'},
    "jsonl": {"a.jsonl": FRAME.to_json(orient="records", lines=True)},
    "json": {"a.json": FRAME.to_json(orient="records")},
    "parquet": {"a.parquet": FRAME.to_parquet()},
    "xlsx": {"a.xlsx": zipped(workbook_parts())},
    "xlsx parts": workbook_parts(),
    "gzip": {"a.csv.gz": gzip.compress(CSV, mtime=0)},
    "bzip2": {"a.csv.bz2": bz2.compress(CSV)},
    "xz": {"a.csv.xz": lzma.compress(CSV)},
    "zip": {"a.zip": zipped({"é/1950.txt": A, "1960.txt.gz": gzip.compress(B.encode(), mtime=0)})},
    "zstd": {"a.csv.zst": zstd.compress(CSV)},
    "wrapped": {"a.json": FRAME.to_json(orient="table", indent=1), "b.json": FRAME.to_json()},
    "metadata": {"a.txt": A, "b.txt": B, "list.csv": "file,date,genre\na.txt,1950-03-02,x\nb.txt,1960,y\n"},
    "html": {"1950.html": f"<meta charset=utf-8><table><td>{A}</table>", "1960.htm": B},
    "pdf": {"1950.pdf": pdf("a b"), "1960.pdf": pdf("b a")},
    "text": {"1950.txt": A, "1960.txt": B},
    "conllu": {"1960.conllu": conllu("1\tA\ta", "", "# newdoc id = x", "# date = 1950", "1\tDogs\tdog")},
    "tei": {
        "1950.xml": tei("", A),
        "b.xml": tei('<date when="1960"/>', f"<p>{B}</p>", '<?xml version="1.0"?>'),
    },
    "coha": {"fic_1950_1.txt": f"@@1\n{A}", "wlp_mag_1960.txt": "##2\t\t\nThen\tthen\trt\nit\tit\tpp\n"},
    "semeval": {"corpus1/lemma/a.txt": A, "corpus2/lemma/b.txt.gz": gzip.compress(B.encode(), mtime=0)},
}


def damaged(content, rng):
    data = bytearray(content if isinstance(content, bytes) else content.encode())
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(len(data) + 1)
        span, new = rng.choice(
            [
                (1, rng.randbytes(1)),
                (1, rng.randbytes(1)),
                (0, rng.choice(BITS)),
                (rng.randrange(8), rng.choice(BITS)),
                (rng.choice([1, 10, len(data)]), b""),
                (0, data[rng.randrange(at + 1) : at]),
            ]
        )
        data[at : at + span] = new
    return bytes(data)


def message_of(action, *args, **options):
    """The message with which the input is refused, or "" if it is read."""
    try:
        action(*args, **options)
    except lsc.LscError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("kind", SOURCES)
def test_damaged_files(tmp_path, kind):
    def read(files):
        write(tmp_path, {"a.xlsx": zipped(files)} if kind == "xlsx parts" else files)
        corpus = lsc.read_corpus(tmp_path, min_count=1, lemmas=kind == "conllu")
        assert corpus.summary()["tokens"].sum() == len(corpus.text.cases)
        assert "".join([*corpus.sources, *corpus.origins, *corpus.text.pieces]).encode()  # as a report does

    rng, files = random.Random(kind), SOURCES[kind]
    read(files)
    for name in rng.choices(list(files), k=ROUNDS):
        assert "\n" not in message_of(read, files | {name: damaged(files[name], rng)})


def test_damaged_word_lists(tmp_path):
    rng, corpus = random.Random(0), lsc.read_corpus(FRAME, min_count=1)
    for _ in range(ROUNDS):
        (tmp_path / "words.txt").write_bytes(damaged('café\r\n"full", null\n', rng))
        assert "\n" not in message_of(Run, corpus, words=tmp_path / "words.txt")


PARTS = [*"0123456789-−/.,: tT²٣", "1984", "00", "9" * 5000, "BC", "AD", "March", "s"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join) | st.floats() | st.integers() | st.dates())
def test_any_date(value):
    with suppress(lsc.LscError):
        assert -9999 <= (parse_year(value) or 0) <= 2200
