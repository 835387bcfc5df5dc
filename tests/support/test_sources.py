import shutil

import pytest
from helpers import corpus_of, topic_documents

import lsc_core as lsc
from lsc_core._support import sources
from lsc_core._support.files import PACKAGE


@pytest.fixture
def copy(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "lsc_core", ignore=shutil.ignore_patterns("__pycache__", "shipped"))
    monkeypatch.setattr(sources, "PACKAGE", tmp_path / "lsc_core")
    monkeypatch.setattr(sources, "_read", sources._read.__wrapped__)
    return tmp_path / "lsc_core"


@pytest.mark.parametrize(
    ("user", "edited", "matters"),
    [
        ("training/sgns.py", "training/kernel.py", True),
        ("training/sgns.py", "_support/ragged.py", True),
        ("change/detector.py", "uses/static.py", True),
        ("corpus/read.py", "corpus/readers/tei.py", True),
        (".", "report/pages/style.css", True),
        ("training/sgns.py", "plots/style.py", False),
    ],
)
def test_code_follows_imports(copy, user, edited, matters):
    before = sources.code.__wrapped__(copy / user)
    with (copy / edited).open("a") as file:
        file.write("\n")
    assert (sources.code.__wrapped__(copy / user) != before) == matters


def test_a_missing_file_is_an_error():
    with pytest.raises(FileNotFoundError):
        sources.code(PACKAGE / "moved.py")


def test_a_model_depends_on_the_code_of_each_of_its_parts(monkeypatch):
    asked = []
    monkeypatch.setattr("lsc_core.models.code", lambda *paths: asked.extend(paths))
    lsc.catalogue.Incremental(lsc.SGNS(8)).fit(corpus_of(*topic_documents(documents=2)), ["mover"])
    assert asked == [str(PACKAGE / "catalogue.py"), str(PACKAGE / "training" / "sgns.py")]
