import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import write_semeval
from scipy import stats

import lsc_core as lsc
from lsc_core import catalogue
from lsc_core.experiments.bench import semeval

PPMI = lsc.TemporalReferencing(lsc.PPMI())


@pytest.fixture
def folder(tmp_path):
    return write_semeval(tmp_path / "mine")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that a local server offers in place of the task's sites."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("LSC_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("LSC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("LSC_DATA", raising=False)
    yield tmp_path
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("language", "suffix"), [("English", "_nn"), ("german", "ß"), ("latin", "#2"), ("swedish", "å")]
)
def test_each_language_is_downloaded_and_keeps_its_spelling(mirror, language, suffix):
    stem = f"semeval2020_ulscd_{language[:3].lower()}"
    shutil.copytree(write_semeval(mirror / stem, suffix) / "corpus1/lemma", mirror / stem / "corpus1/token")
    shutil.make_archive(mirror / stem, "zip", mirror, stem)
    task = semeval.load(language)
    assert task.language == semeval.load(mirror / f"{stem}.zip").language == language.lower()
    assert task.truth.loc[f"Mover{suffix}"].tolist() == [1, 1]
    assert task.corpus.fingerprint == semeval.load(mirror / stem).corpus.fingerprint
    assert task.corpus.counts.loc[f"Mover{suffix}"].min() > 50


def test_a_damaged_download_is_not_kept(mirror):
    file = Path(shutil.make_archive(mirror / "semeval2020_ulscd_lat", "zip", write_semeval(mirror / "text")))
    whole = file.read_bytes()
    file.write_bytes(whole[:5000] + bytes(20) + whole[5020:])
    with pytest.raises(lsc.LscError, match="damaged"):
        semeval.load("latin")
    assert not list(mirror.glob("cache/downloads/*.zip"))


def test_answers_and_their_files(folder):
    task = semeval.load(folder)
    answers = semeval.answer(PPMI, task.corpus, task.truth.index)
    by_word = answers.set_index("word")
    assert (by_word["graded"].idxmax(), by_word.at["Mover", "binary"]) == ("Mover", 1)
    assert by_word.loc["null", ["graded", "binary", "scored"]].tolist() == [
        by_word["graded"].drop("null").median(),
        0,
        False,
    ]
    files = semeval.answer_files(answers, "latin")
    assert list(files) == ["answer/task1/latin.txt", "answer/task2/latin.txt"]
    binary, graded = (
        dict(line.split("\t") for line in text.decode().splitlines()) for text in files.values()
    )
    assert (set(binary.values()), list(binary)) == ({"0", "1"}, list(task.truth.index))
    assert list(map(float, graded.values())) == by_word["graded"].tolist()


def test_scores_agree_with_scipy_whatever_the_order():
    rng, words = np.random.default_rng(0), [f"w{i}" for i in range(40)]
    truth = pd.DataFrame({"binary": rng.integers(2, size=40), "graded": rng.integers(9, size=40)}, words)
    seeds = [
        pd.DataFrame(
            {"model": "m", "seed": seed, "word": words, "binary": rng.integers(2, size=40), "scored": True}
        ).assign(graded=truth["graded"].to_numpy() + rng.integers(9, size=40))
        for seed in range(2)
    ]
    answers = pd.concat([*seeds, semeval.baselines(words)]).sample(frac=1, random_state=0)
    scores = semeval.score(answers, truth)

    def rho(gold, *graded):
        return np.mean([stats.spearmanr(gold, own).statistic for own in graded])

    columns = [truth["graded"], *(seed["graded"] for seed in seeds)]
    assert scores.at["m", "spearman"] == pytest.approx(rho(*columns))
    interval = stats.bootstrap(
        columns, rho, paired=True, n_resamples=1000, method="percentile", random_state=1
    )
    assert scores.loc["m", ["spearman_low", "spearman_high"]].tolist() == pytest.approx(
        list(interval.confidence_interval), abs=0.03
    )
    assert scores.at["m", "accuracy"] == pytest.approx(
        np.mean([s["binary"].to_numpy() == truth["binary"].to_numpy() for s in seeds])
    )
    assert scores.at["All changed", "accuracy"] == truth["binary"].mean()
    assert np.isnan(scores.at["All changed", "spearman"])


def test_labels_as_windows_saves_them(folder):
    clean, file = semeval.load(folder).truth, folder / "truth/binary.txt"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert semeval.load(folder).truth.equals(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Mover\t1\n", "Each word of mine needs"),
        ("Mover\tyes\n", "Line 1 of"),
        ("a\t1\na\t0\n", "Line 2 of"),
        (None, "no truth/binary"),
    ],
)
def test_faulty_labels_are_refused(folder, text, message):
    file = folder / "truth/binary.txt"
    file.unlink() if text is None else file.write_text(text)
    with pytest.raises(lsc.LscError, match=message):
        semeval.load(folder)
    with pytest.raises(lsc.LscError, match="Did you mean 'latin'"):
        semeval.load("lattin")


def test_on_latin_the_bench_scores_what_detect_changes_gives(data):
    task = semeval.load("latin")
    assert (len(task.truth), task.truth["binary"].sum()) == (40, 26)
    changes = lsc.detect_changes(task.corpus).set_index("word")
    answers = semeval.answer(catalogue.Detector(), task.corpus, task.truth.index)
    assert stats.spearmanr(changes.loc[answers["word"], "score"], answers["graded"]).statistic > 0.99
