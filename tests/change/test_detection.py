import re

import numpy as np
import pandas as pd
import pytest
from helpers import SYLLABLES, corpus_of, topic_documents

import lsc_core as lsc
from lsc_core.change import evidence
from lsc_core.change.flags import Flags
from lsc_core.change.planting import add_senses, choose_senses
from lsc_core.experiments.donors import english_nouns
from lsc_core.report import findings
from lsc_core.uses.index import OUTSIDE, REACH, Index


@pytest.fixture(scope="module")
def analysis():
    late = [(1980 + i, "newcomer " + " ".join(f"bo{s}" for s in SYLLABLES[4 * i :][:4])) for i in range(10)]
    return lsc.Analysis(corpus_of(*topic_documents(), *late))


def test_the_one_change_is_found(analysis):
    changes = analysis.changes
    assert list(changes)[:9] == [
        *(
            "word",
            "score",
            "p_value",
            "q_value",
            "changed",
            "change_period",
            "occurrences",
            "documents",
            "flag",
        )
    ]
    assert changes.loc[changes["changed"], "word"].tolist() == ["mover"]
    first = changes.iloc[0]
    assert (first["change_period"], first["flag"]) == (1970, "")
    assert first["occurrences"] == analysis.corpus.counts.loc["mover"].sum()
    assert first["score_low"] < first["score"] < first["score_high"]


def test_words_without_a_score_have_a_reason(analysis):
    changes = lsc.detect_changes(analysis.corpus, "Newcomer, movr,stayer,mover").set_index("word")
    assert list(changes.index) == ["mover", "stayer", "newcomer", "movr"]
    assert changes["changed"].tolist() == [True, False, False, False]
    assert changes.loc[["newcomer", "movr"], ["score", "p_value"]].isna().all(axis=None)
    assert changes["status"].tolist() == ["changed", "not changed", "new word", "too rare"]
    assert changes.at["newcomer", "flag"].startswith("no score: needs 10 uses")
    assert "Did you mean 'mover'" in changes.at["movr", "flag"]
    assert set(analysis.concordance("newcomer")["word"]) == {"newcomer"}
    assert list(analysis.contexts("newcomer")) == ["change", "context", "before", "after"]


def test_a_rare_word_is_scored_if_asked_for():
    documents = [(y, f"{text} seldom baba babe.") for y, text in topic_documents(documents=6, sentences=600)]
    assert "seldom" not in lsc.read_corpus(documents, min_count=50).index
    assert lsc.Analysis(documents, min_count=50, words="seldom").changes["score"].notna().tolist() == [True]


def test_the_same_result_on_any_threads(analysis, tmp_path, monkeypatch):
    expected = analysis.changes
    for threads in (1, 3):
        monkeypatch.setenv("LSC_CACHE", str(tmp_path / str(threads)))
        pd.testing.assert_frame_equal(
            lsc.detect_changes(analysis.corpus, threads=threads), expected, check_exact=True
        )


def test_evidence_points_to_the_two_topics(analysis):
    path = evidence.trajectory(analysis.test, "mover")
    assert (path["low"] > analysis.test.drift + 0.05).tolist() == [False, False, True, True]
    assert path["distance"].tolist() == pytest.approx([0, 0, *[analysis.row("mover")["score"]] * 2], abs=0.05)
    everything = evidence.trajectories(analysis.test)
    pd.testing.assert_frame_equal(everything.loc["mover"], path, atol=1e-4)
    assert path["uses"].tolist() == analysis.corpus.counts.loc["mover"].tolist()
    contexts = analysis.contexts("mover")
    assert {(c, w[:2]) for c, w in zip(contexts["change"], contexts["context"], strict=True)} == {
        ("gained", "be"),
        ("lost", "ba"),
    }
    nearest = analysis.neighbours("mover", 3)["nearest words"]
    assert [{word[:2] for word in nearest[period].split(", ")} for period in (1950, 1970)] == [{"ba"}, {"be"}]
    lines = analysis.concordance("mover")
    assert lines["side"].tolist() == ["before"] * 4 + ["after"] * 4
    assert ((lines["year"] >= 1970) == (lines["side"] == "after")).all()
    documents = list(topic_documents())
    for line in lines.itertuples():
        year, text = documents[
            int(line.source.removeprefix("corpus, row ").removesuffix(f", {line.year}")) - 1
        ]
        assert line.word == "mover"
        assert year == line.year
        assert f". {line.left}{line.word}{line.right} " in f". {text} "


def test_planted_changes_are_found(analysis):
    assert analysis.power_table["dated"].min() > 0.7
    assert "most were found" in findings.power(analysis)


def test_a_new_sense_takes_half_the_later_uses(sotu):
    plan = choose_senses(sotu, sotu.vocabulary, ["nation", "trade", "internet"], period=1910)
    assert plan["recipient"].tolist() == ["nation", "trade"]
    gain = (add_senses(sotu, plan).counts - sotu.counts).loc[plan["recipient"]]
    assert not gain.loc[:, :1870].any(axis=None)
    assert gain.sum(axis=1).tolist() == sotu.counts.loc[plan["recipient"], 1910:].sum(axis=1).tolist()


def test_windows_stop_at_the_sentence():
    corpus = corpus_of((1950, "aa bb. cc word 7 dd. ee"), (1960, "ee"))
    (window,) = Index(corpus).uses(corpus.index["word"]).windows
    cc, dd = corpus.index["cc"], corpus.index["dd"]
    assert window.tolist() == [*[OUTSIDE] * (REACH - 1), cc, -1, dd, *[OUTSIDE] * (REACH - 2)]
    (window,) = Index(corpus).every("cc word").windows
    assert window.tolist() == [*[OUTSIDE] * REACH, -1, dd, *[OUTSIDE] * (REACH - 2)]


def flags_of(early, late, noun=lambda word: word):
    """The flags of "target" when each document gains a sentence. Each {} is a random word."""
    rng, documents = np.random.default_rng(0), []
    for i, (year, text) in enumerate(topic_documents(sentences=120)):
        words = text.replace(".", "").split()
        pattern = early if year < 1970 else late
        added = (pattern(i) if callable(pattern) else pattern).format(*rng.choice(words, 40))
        documents.append((year, re.sub(r"\b...a\b", lambda m: noun(m[0]), text) + f" {added}."))
    corpus = corpus_of(*documents)
    index = Index(corpus)
    return "; ".join(Flags(index).of([index.find("target")], [index.every("target").periods >= 2])[0])


PLAIN = "{} {} target {} {}"


@pytest.mark.parametrize(
    ("late", "flag"),
    [
        (PLAIN, ""),
        ("Target {} {} {}", ""),
        ("{} {} Target {} {}", "name"),
        ("TARGET: {} {} {}", "name"),
        ("{} {} 1x2 4k target 77 9q {}", "debris"),
        ("{} un target {} untarget", "debris"),
        ("{} all the rights are target to the said publisher {}", "boilerplate"),
        (lambda i: f"{PLAIN} " * 10 if i in (70, 100) else "{}", "few documents"),
        ("{} {} red target {} {}", "phrase: red target"),
    ],
)
def test_flags(late, flag):
    assert flags_of(PLAIN, late) == flag


def test_where_nouns_have_capitals_they_are_not_names():
    noun, name = "{} der Target hat {}", "{} und Frau Target hat {}"
    assert flags_of(noun, noun, str.capitalize) == ""
    assert flags_of(name, name, str.capitalize) == "name"


def test_a_shift_of_genre_is_reported_and_can_be_allowed_for():
    # "mover" follows the genre, and the genres trade places over time.
    rng, rows = np.random.default_rng(0), []
    for year, text in topic_documents(documents=40):
        swap = rng.random() < 0.15
        rows.append({"year": 3930 - year if swap else year, "text": text, "Genre": "ab"[year >= 1970]})
    blind, aware = (
        lsc.Analysis(rows, periods=10, words="mover", stratify=column) for column in (None, "genre")
    )
    assert (blind.changes["changed"].item(), aware.changes["changed"].item()) == (True, False)
    assert "--stratify Genre" in findings.cautions(blind)[0]
    assert "allows for that" in findings.cautions(aware)[0]
    assert blind.mixes()["Genre"].at[1950, "a"] > 70
    with pytest.raises(lsc.LscError, match=r"no column of labels named 'author'.*'Genre'"):
        lsc.detect_changes(rows, stratify="author")


def test_two_long_texts_are_tested_by_passage_and_it_is_said():
    analysis = lsc.Analysis(topic_documents(years=(1950, 1980), documents=1, sentences=3000))
    assert analysis.changes.loc[0, ["word", "changed", "flag"]].tolist() == ["mover", True, "few documents"]
    assert "too few documents" in findings.cautions(analysis)[0]


def test_a_tiny_corpus_is_refused():
    with pytest.raises(lsc.LscError, match=r"too small.*Tokens by period: 1950: "):
        lsc.detect_changes(corpus_of(*topic_documents(documents=3, sentences=3)))


def test_shuffled_dates_give_no_change(sotu):
    scored = lsc.detect_changes(lsc.shuffle_dates(sotu)).dropna(subset="score")
    assert 0.03 <= (scored["p_value"] <= 0.05).mean() <= 0.07
    assert scored["changed"].mean() < 0.002
    assert abs(scored["score"].corr(scored["occurrences"], method="spearman")) < 0.2


def test_real_pm(data):
    changes = lsc.detect_changes("pm").set_index("word")
    assert changes["changed"].mean() < 0.16
    assert changes.loc[["gay", "tape", "mobile", "web"], "changed"].all()
    assert not changes.loc[["car", "ship", "horse", "music"], "changed"].any()
    assert changes.at["arid", "flag"] == "misreading: and"
    assert changes.at["tape", "flag"] == "phrase: red tape"
    assert changes.loc[["howard", "canberra"], "flag"].str.contains("name").all()


def test_senses_planted_in_pm(data):
    corpus = lsc.read_corpus("pm")
    nouns = [word for word in english_nouns() if word in corpus.index]
    plan = choose_senses(corpus, nouns, nouns[::6], period=1990)
    rows = lsc.detect_changes(add_senses(corpus, plan), plan["recipient"])
    # A guard against regressions; benchmarks/detection.py gives the figure.
    assert (rows["changed"] & (rows["change_period"] == 1990)).mean() > 0.71


def test_a_file_of_words(analysis, tmp_path):
    (tmp_path / "words.csv").write_text('"mover";stayer\nUnited States\n')
    assert lsc.Analysis(analysis.corpus, words=tmp_path / "words.csv").words == [
        "mover",
        "stayer",
        "United States",
    ]
    (tmp_path / "words.csv").write_text("\n")
    with pytest.raises(lsc.LscError, match="is empty"):
        lsc.Analysis(analysis.corpus, words=tmp_path / "words.csv")


def test_amid_drift_a_changed_word_is_above_it_despite_its_error(sotu):
    detector = lsc.Analysis(sotu).test
    changed = detector.changes.query("changed")
    assert 0 < len(changed) < 0.11 * len(detector.changes)
    # The interval takes the error at the word's own score; the test takes it at the drift, where it is less.
    errors = 1.96 * (changed["score"] - detector.drift) / (changed["score"] - changed["score_low"])
    assert errors.min() > 1
    assert (errors > 1.96).mean() > 0.8
