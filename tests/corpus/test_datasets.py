import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from helpers import sentences_of

import lsc_core as lsc
from lsc_core.corpus import datasets


def transcript(date, content):
    record = f"<release-date>{date}</release-date><content><![CDATA[{content}]]></content>"
    return f"<transcripts><transcript>{record}</transcript></transcripts>".encode()


FILES = {
    "transcript-1.xml": transcript("02/03/1964", "<p>Fish &amp; chips<br />\nfor tea</p><p>Yes.</p>"),
    "transcript-10.xml": b"",
    "transcript-2.xml": transcript("02/03/1975", "<p>More <b>fish</b>.</p>"),
}


def archive(files):
    packed = io.BytesIO()
    extra = {"pms/a.xml": b"no", "transcripts/.ipynb_checkpoints/transcript-1.xml": b"no"}
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in (extra | {f"transcripts/{n}": files[n] for n in reversed(files)}).items():
            member = tarfile.TarInfo(f"pm-transcripts-abc/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a local server gives as pm."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(datasets, "PM_URL", f"http://127.0.0.1:{server.server_port}/{datasets.PM_FILE}")
    monkeypatch.setattr(datasets, "PM_SHA256", hashlib.sha256(b"".join(FILES.values())).hexdigest())
    monkeypatch.setenv("LSC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("LSC_DATA", raising=False)
    yield tmp_path / datasets.PM_FILE
    server.shutdown()
    server.server_close()


def test_pm_is_downloaded_once(served):
    served.write_bytes(archive(FILES))
    expected = [["fish", "chips", "for", "tea"], ["yes"], ["more", "fish"]]
    assert sentences_of(lsc.read_corpus("pm", 10, min_count=1)) == expected
    served.unlink()
    assert sentences_of(lsc.read_corpus("pm", [1960, 1975], min_count=1)) == expected


@pytest.mark.parametrize(
    "damaged", [archive(FILES)[:200], b"<html>Sign in</html>", archive(FILES | {"transcript-10.xml": b"x"})]
)
def test_a_damaged_download_is_not_kept(served, damaged):
    served.write_bytes(damaged)
    with pytest.raises(lsc.LscError, match="damaged and has been deleted"):
        lsc.read_corpus("pm", 10, min_count=1)
    served.write_bytes(archive(FILES))
    assert len(lsc.read_corpus("pm", 10, min_count=1).years) == 2


def test_an_archive_that_unpacks_to_too_much(served, monkeypatch):
    monkeypatch.setattr("lsc_core.corpus.readers.files.FREE_BYTES", 0)
    served.write_bytes(archive(FILES | {"padding.txt": b" " * 2**22}))
    with pytest.raises(lsc.LscError, match="damaged and has been deleted"):
        lsc.read_corpus("pm", 10, min_count=1)


def test_a_damaged_file_of_the_users_is_left_alone(served, monkeypatch):
    served.write_bytes(b"damaged")
    monkeypatch.setenv("LSC_DATA", str(served.parent))
    with pytest.raises(lsc.LscError, match="in LSC_DATA is damaged"):
        lsc.read_corpus("pm")
    assert served.read_bytes() == b"damaged"


def test_a_failed_download_says_what_to_do(served):
    with pytest.raises(lsc.LscError, match=r"Could not download.*LSC_DATA"):
        lsc.read_corpus("pm")


def test_real_pm(data):
    corpus = lsc.read_corpus("pm")
    assert corpus.periods == (1960, 1970, 1980, 1990, 2000, 2010)
    assert corpus.min_count == 100
    left_out = sum(n for reason, n in corpus.dropped.items() if reason.startswith("documents"))
    assert len(corpus.years) + left_out == 22_814


def test_sotu_knows_who_spoke_and_when():
    corpus = lsc.read_corpus("sotu")
    i = corpus.sources.index("Franklin D. Roosevelt, State of the Union, 1941-01-06")
    assert corpus.date(i) == "1941-01-06"
    labels = [corpus.columns[name][i] for name in ("speaker", "party", "type")]
    assert labels == ["Franklin D. Roosevelt", "Democratic", "spoken"]
    assert "Theodore Roosevelt" in corpus.columns["speaker"]
