import numpy as np
import pytest
from helpers import corpus_of, topic_documents

import lsc_core as lsc
from lsc_core import cache


@pytest.fixture
def trainings(tmp_path, monkeypatch):
    """Grows by one for each real training, with an empty cache."""
    monkeypatch.setenv("LSC_CACHE", str(tmp_path / "cache"))
    calls, train = [], lsc.SGNS.train
    monkeypatch.setattr(lsc.SGNS, "train", lambda *args: calls.append(1) or train(*args))
    return calls


def distances(text=0, seed=0, window=5, targets=("mover",), **settings):
    corpus = corpus_of(*topic_documents(text, documents=4))
    model = lsc.TemporalReferencing(lsc.SGNS(**{"dim": 8} | settings), window, min_uses=1)
    return model.fit(corpus, targets, seed).distances()


def test_a_model_is_trained_once_for_any_threads(trainings):
    assert distances(threads=1).equals(distances(threads=2))
    assert len(trainings) == 1


@pytest.mark.parametrize(
    "change", [{"text": 1}, {"seed": 1}, {"window": 2}, {"targets": ["mover", "stayer"]}, {"epochs": 2}]
)
def test_anything_else_trains_again(trainings, change):
    distances()
    distances(**change)
    assert len(trainings) == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:-999] + b"!" + b[-998:]]
)
def test_a_damaged_entry_is_rebuilt(trainings, damage):
    expected = distances()
    (entry,) = cache.folder().rglob("*.npz")
    entry.write_bytes(damage(entry.read_bytes()))
    assert distances().equals(expected)
    assert len(trainings) == 2


def test_a_cache_that_cannot_be_written_costs_only_time(trainings):
    cache.folder().write_text("a file where the folder should be")
    assert distances().equals(distances())
    assert len(trainings) == 2


def test_an_edited_file_is_read_again(tmp_path):
    for word in ("aa", "bb"):
        (tmp_path / "texts.csv").write_text(f"date,text\n1950,{word} cc\n1960,cc dd\n")
        assert word in lsc.read_corpus(tmp_path / "texts.csv", min_count=1).index


def test_old_entries_make_room(trainings, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 25_000)
    for i in range(5):
        cache.cached((i,), lambda: {"a": np.zeros(10_000, np.uint8)})
    assert len(list(cache.folder().rglob("*.npz"))) == 2
