import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import corpus_of, topic_documents

import lsc_core as lsc
from lsc_core._support import cache
from lsc_core.runner.cli import main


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


def entries():
    return sorted(path.suffix for path in (cache.folder() / "arrays").iterdir())


def start(script):
    # The calling file is part of a key, and these runs must meet on one entry.
    prelude = "import os, numpy as np\nfrom lsc_core._support import cache\ncache.code = lambda _: ''"
    command = [sys.executable, "-c", f"{prelude}\n{script}"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_two_runs_that_need_one_entry_compute_it_once(trainings):
    script = """
import filelock
acquire = filelock.FileLock.acquire
filelock.FileLock.acquire = lambda *args, **options: print("locking", flush=True) or acquire(*args, **options)
print(cache.cached((1,), lambda: {"a": np.array(input("computing\\n"))})["a"])
"""
    with start(script) as first:
        assert [first.stdout.readline() for _ in range(2)] == ["locking\n", "computing\n"]
        with start(script) as second:
            assert second.stdout.readline() == "locking\n"
            assert first.communicate("first\n")[0] == "first\n"
            assert second.communicate("second\n")[0] == "first\n"
    assert entries() == [".npz"]


def test_a_kill_while_writing_blocks_nobody_and_is_tidied_up(trainings, monkeypatch):
    monkeypatch.setattr(cache, "code", lambda _: "")
    with start("os.replace = lambda *_: os._exit(9)\ncache.cached((1,), lambda: {'a': np.ones(3)})") as run:
        assert run.wait() == 9
    assert entries() == [".lock", ".part"]
    assert cache.cached((1,), lambda: {"a": np.zeros(3)})["a"].sum() == 0
    (scratch,) = cache.folder().rglob("*.part")  # so young that it might be a live run's
    os.utime(scratch, (0, 0))
    cache.cached((2,), lambda: {})
    assert entries() == [".npz", ".npz"]


def test_a_full_disk_costs_only_time_and_leaves_nothing(trainings, monkeypatch):
    def fill(file, **_):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill)
    assert distances().equals(distances())
    assert (len(trainings), entries()) == (2, [])


def test_the_command_shows_and_clears_only_our_files(trainings, monkeypatch):
    others = [cache.folder() / name for name in ("thesis.txt", "arrays/mine.npz", "downloads/film.mp4")]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(2**20))
    monkeypatch.setattr(cache, "MAX_BYTES", 1)
    cache.cached((1,), lambda: {"a": np.zeros(3 * 2**20, np.uint8)})
    shown = CliRunner().invoke(main, ["cache"]).output
    assert str(cache.folder()) in shown and "models: 3.0 MB" in shown
    assert (
        "Removed: 3.0 MB\nCorpora and models: 0.0 MB" in CliRunner().invoke(main, ["cache", "--clear"]).output
    )
    assert {path for path in cache.folder().rglob("*") if path.is_file()} == set(others)
