from pathlib import Path

import numpy as np
import pytest
from helpers import corpus_of, topic_documents
from scipy import sparse

import lsc_core as lsc
from lsc_core._support import saving

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODELS = [
    *(kind(e) for e in (lsc.SGNS(8), lsc.PPMI()) for kind in (lsc.Aligned, lsc.TemporalReferencing)),
    lsc.Aligned(lsc.SGNS(8), centre=False),
    lsc.TemporalReferencing(lsc.SGNS(8), centre=True),
    lsc.catalogue.Incremental(lsc.SGNS(8)),
]


@pytest.fixture
def file(tmp_path):
    lsc.Space(("aa", "é"), np.arange(24.0).reshape(2, 12), np.array([3, 4])).save(tmp_path / "space.npz")
    return tmp_path / "space.npz"


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_loaded_fit_answers_as_before_without_corpus_or_cache(model, tmp_path, monkeypatch):
    corpus = corpus_of(*topic_documents(documents=5), (1980, "newcomer baba babe. " * 30))
    fit = model.fit(corpus, ["mover", "stayer", "newcomer"], seed=3)
    fit.save(tmp_path / "fit")
    monkeypatch.setenv("LSC_CACHE", str(tmp_path / "cache"))
    loaded = lsc.Fit.load(tmp_path / "fit")
    assert loaded.distances().equals(fit.distances())
    assert loaded.neighbours("Mover", 1970).equals(fit.neighbours("mover", 1970))
    assert loaded.unscored(1950, 1980).to_dict() == {"newcomer": "too rare in period 1950 (0 of 10 uses)"}
    assert (loaded.record["seed"], loaded.record["sha256"]) == (3, corpus.fingerprint)
    assert [path.name for path in tmp_path.iterdir()] == ["fit"]


def test_a_saved_fit_does_not_grow_with_the_text(tmp_path):
    for n in (5, 20):
        MODELS[1].fit(corpus_of(*topic_documents(documents=n)), "mover").save(tmp_path / str(n))
    assert (tmp_path / "20").stat().st_size == pytest.approx((tmp_path / "5").stat().st_size, abs=20)


def test_a_sparse_space_keeps_its_columns(tmp_path):
    lsc.Space(("null",), sparse.csr_array([[0, 2.0]]), np.array([7]), ("x", "y")).save(tmp_path / "s")
    space = lsc.Space.load(tmp_path / "s")
    assert (space["null"].tolist(), space.columns, space.uses.tolist()) == ([0, 2], ("x", "y"), [7])


def test_files_of_format_1_still_open():
    # Unsmoothed, unshifted PPMI-TR on "aa bb. cc dd." in 1950 and "aa dd. cc dd." in 1960.
    fit = lsc.Fit.load(FIXTURES / "fit-format-1.npz")
    assert fit.distance(1950, 1960).to_dict() == pytest.approx({"aa": 1, "cc": 0}, abs=1e-6)
    assert fit.neighbours("aa", 1960, 1).index.tolist() == ["cc"]
    assert lsc.Space.load(FIXTURES / "space-format-1.npz")["é"].tolist() == [3, 4]


def test_files_of_format_2_still_open():
    # Spaces that share their coordinates, where "aa" turns by a right angle. Aligned, it would not move.
    fit = lsc.Fit.load(FIXTURES / "fit-format-2.npz")
    assert fit.distance(1950, 1960).to_dict() == pytest.approx({"aa": 1})


def test_a_newer_file_asks_for_an_upgrade(file, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(saving, "FORMAT", saving.FORMAT + 1)
        saving.save(file, "Space", {})
    with pytest.raises(lsc.LscError, match="Upgrade lsc_core"):
        lsc.Space.load(file)


def test_no_damaged_byte_gives_other_values(file):
    whole, refused = file.read_bytes(), 0
    for i in range(len(whole)):
        file.write_bytes(whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :])
        try:
            space = lsc.Space.load(file)
        except lsc.LscError as error:
            refused += "is damaged" in str(error)
        else:
            assert (space.words, space.uses.tolist()) == (("aa", "é"), [3, 4])
            assert np.array_equal(space.vectors, np.arange(24).reshape(2, 12))
    assert refused > len(whole) / 2


def test_a_damaged_shape_does_not_shorten_a_large_array(file):
    lsc.Space(("aa",), np.ones((1, 9000)), np.ones(1)).save(file)
    file.write_bytes(file.read_bytes().replace(b"(1, 9000)", b"(1, 1000)"))
    with pytest.raises(lsc.LscError, match="is damaged"):
        lsc.Space.load(file)


def test_other_files_are_refused(file):
    with pytest.raises(lsc.LscError, match=r"Open it with lsc\.Space\.load"):
        lsc.Fit.load(file)
    with pytest.raises(lsc.LscError, match="No such file"):
        lsc.Fit.load(file.with_name("absent"))
    np.savez(file, **dict(np.load(file)) | {"uses": np.array([3, 4], object)})  # a pickle
    with pytest.raises(lsc.LscError, match="not written by Space"):
        lsc.Space.load(file)
