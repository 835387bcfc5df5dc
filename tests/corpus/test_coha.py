"""The fixtures follow public descriptions of the formats. No licensed file was available."""

import zipfile

import pytest
from helpers import sentences_of

import lsc_core as lsc

TEXT = "The well-fed cat , 12 @ @ @ @ @ @ @ @ @ @ did n't sit . <p> @!HOST Good day"
SENTENCES = [["the", "well-fed", "cat", None, None], ["did", None, "sit"], ["good", "day"]]


def wlp(text, start):
    return f"{start}\t\t\n" + "".join(f"17\t{token}\t\0\tnn1\r\n" for token in text.split())


def read(path, **options):
    return lsc.read_corpus(path, 10, min_count=1, **options)


@pytest.mark.parametrize("form", ["text", "wlp"])
def test_coha_zips(tmp_path, form):
    members = {"fic_1923_1.txt": TEXT, "news_1931_2.txt": 'A " naïve', "mag_1985_3.txt": "too late"}
    for name, text in members.items():
        with zipfile.ZipFile(tmp_path / f"{form}_{name.split('_')[1][:3]}0s_abc.zip", "w") as archive:
            archive.writestr(name, (wlp(text, "@@1") if form == "wlp" else f"@@1\r\n{text}").encode("cp1252"))
            archive.writestr(f"__MACOSX/._{name}", "junk")
    corpus = read(tmp_path, years="1920-1979")
    assert sentences_of(corpus) == [*SENTENCES, ["a", None, "naïve"]]
    assert corpus.years.tolist() == [1923, 1931]


def test_coca_files(tmp_path):
    (tmp_path / "w_fic_1990.txt").write_text(f"##100 {TEXT}\n##101 second text\n")
    (tmp_path / "wlp_fic_1990.txt").write_text(wlp(TEXT, "##100") + wlp("second text", "##101"))
    (tmp_path / "wlp_mag_2001.txt").write_text(wlp("third text", "##102") + wlp("fourth text", "##103"))
    (tmp_path / "text_spok_2001.txt").write_text("@@104 spoken text")
    (tmp_path / "text_blog_07.txt").write_text("@@105 undated text")
    (tmp_path / "lexicon.txt").write_text("not a text")
    corpus = read(tmp_path, genres="fic,mag")
    assert sentences_of(corpus) == [*SENTENCES, ["second", "text"], ["third", "text"], ["fourth", "text"]]
    assert corpus.years.tolist() == [1990, 1990, 2001, 2001]
    everything = read(tmp_path)
    assert "spoken" in everything.index
    assert everything.dropped["documents without a date"] == 1
    with pytest.raises(lsc.LscError, match=r"no genre 'fict'.*Did you mean 'fic'"):
        read(tmp_path, genres="fict")


def test_the_updates_of_coca(tmp_path):
    files = {"w_acad_1990.txt": "##1 a b", "w_acad_2012.txt": "##2 c", "2012_acad.txt": "##3 d", "a.txt": "e"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    corpus = lsc.read_corpus(tmp_path, min_count=1)
    assert corpus.years.tolist() == [1990, 2012, 2012]
    assert "2012_acad.txt, text 3" in corpus.sources
    assert corpus.dropped == {"files of other kinds, or in a second format": 1}


def test_a_damaged_zip(tmp_path):
    (tmp_path / "text_1920s_abc.zip").write_bytes(b"PK\3\4 cut short")
    with pytest.raises(lsc.LscError, match=r"text_1920s_abc\.zip is damaged"):
        read(tmp_path)
