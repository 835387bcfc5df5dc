"""Senses through the public hook, with an encoder that knows the made-up corpus's topics."""

import zlib

import numpy as np
import pandas as pd
import pytest
from helpers import SYLLABLES, corpus_of
from hypothesis import given
from hypothesis import strategies as st

import lsc_core as lsc
from lsc_core.senses import change, clusters
from lsc_core.senses.shares import shares

YEARS = (1950, 1960, 1970, 1980)
# The share of each word's uses that are in topic 1, and not in topic 0, in each period.
PLAN = {
    "gainer": (0, 0, 0.5, 0.5),
    "loser": (0.5, 0.5, 0, 0),
    "shifter": (0.2, 0.2, 0.8, 0.8),
    "visitor": (0, 0.7, 0, 0),
    "steady": (0.4, 0.4, 0.4, 0.4),
    "single": (0, 0, 0, 0),
}


class Topics:
    """A word's first syllable is its topic."""

    def encode(self, uses):
        vectors = np.zeros((len(uses), 10))
        for vector, (left, _, right) in zip(vectors, uses.lines(3), strict=True):
            for word in f"{left} {right}".split():
                if word[:2] in SYLLABLES[:10]:
                    vector[SYLLABLES.index(word[:2])] += 1
            if vector.any():
                vector += np.random.default_rng(zlib.crc32(f"{left} {right}".encode())).normal(0, 0.5, 10)
        return vectors


def sense_documents(documents=50, seed=0):
    rng = np.random.default_rng(seed)

    def line(word, topic):
        words = [SYLLABLES[topic] + syllable for syllable in rng.choice(SYLLABLES[:30], 8)]
        return " ".join([*words[:4], word, *words[4:]]) + "."

    for period, year in enumerate(YEARS):
        for i in range(documents):
            lines = [
                line(word, int(rng.random() < plan[period])) for word, plan in PLAN.items() for _ in "ab"
            ]
            lines += [line("partisan", i % 2), *(line("and", topic) for topic in range(2, 10))]
            yield year + i % 10, " ".join(lines), "LR"[i % 2]


def sense_corpus(**options):
    return lsc.read_corpus(
        pd.DataFrame(sense_documents(**options), columns=["date", "text", "party"]), periods=10, min_count=1
    )


@pytest.fixture(scope="module")
def reader():
    return lsc.SenseReader(sense_corpus(), Topics())


def topics_of(table):
    return table["left"].str.split().str[-1].str[:2].map(SYLLABLES.index)


@pytest.mark.parametrize(
    ("word", "count", "kind", "period"),
    [
        ("gainer", 2, "new sense", 2),
        ("loser", 2, "lost sense", 2),
        ("shifter", 2, "shift of senses", 2),
        ("visitor", 2, "new sense", 1),
        ("steady", 2, "same sense", None),
        ("single", 1, "same sense", None),
    ],
)
def test_each_kind_of_change_is_told_apart(reader, word, count, kind, period):
    senses = reader.senses(word)
    assert (len(senses.labels), senses.verdict.kind, senses.verdict.period) == (count, kind, period)
    assert senses.verdict.score > 0.1 if period else abs(senses.verdict.score) < 0.03


def test_shares_follow_the_plan_and_every_use_gets_its_sense(reader):
    sample = reader.senses("gainer")
    every = sample.every()
    assert (len(sample.uses()), len(every.uses())) == (240, 400)
    assert (every.uses()["sense"] == 1 + topics_of(every.uses())).all()
    new = sample.shares().query("sense == 2")
    assert new["period"].tolist() == list(YEARS)
    assert pd.Series(PLAN["gainer"], new.index).between(new["share_low"], new["share_high"]).all()
    assert sample.shares().groupby("period")["uses"].sum().tolist() == [60] * 4


def test_shares_by_a_label(reader):
    table = reader.senses("partisan", by="Party").shares("Party")
    assert sorted(table.pivot(index="sense", columns="party", values="share").to_numpy().tolist()) == [
        [0, 1],
        [1, 0],
    ]


def test_labels_and_lines_come_from_the_sense(reader):
    senses = reader.senses("gainer")
    assert [{word[:2] for word in label.split(", ")} for label in senses.labels] == [{"ba"}, {"be"}]
    lines = senses.lines(4)
    assert topics_of(lines).tolist() == [0] * 4 + [1] * 4
    assert not lines.duplicated(["sense", "document"]).any()


def test_a_usual_phrase_leads_the_label():
    documents = [(year, text.replace(" single", " red single")) for year, text, _ in sense_documents()]
    assert (
        lsc.SenseReader(corpus_of(*documents), Topics()).senses("single").labels[0].startswith("red single")
    )


def test_first_and_last_uses_are_sought_beyond_the_sample(reader):
    senses = reader.senses("visitor", sample=60)
    ends = senses.ends().set_index(["sense", "end"])
    assert ends["date"].tolist() == [1950, 1989, 1960, 1969]
    assert ends["certain"].all()


def test_an_end_that_was_not_reached_says_so(reader, monkeypatch):
    monkeypatch.setattr("lsc_core.senses.word.SEARCHED", 100)
    senses = reader.senses("gainer")
    assert senses.ends()["certain"].tolist() == [True, True, False, True]
    assert senses.every().ends()["certain"].all()


def test_grain_and_examples(reader):
    counts = [len(reader.senses("steady", grain=grain).labels) for grain in (0.1, 1, 30)]
    assert counts[:2] == [1, 2] and counts[2] > 2
    senses = reader.senses("gainer", examples={"new": "bebi Gainers bebo", "old": ["baba gainer babi"]})
    uses = senses.uses()
    assert (uses["label"] == topics_of(uses).map({0: "old", 1: "new"})).all()


def test_a_change_of_genre_is_allowed_for():
    rows = pd.DataFrame(sense_documents(documents=100), columns=["date", "text", "party"])
    rows = rows[((rows["party"] == "L") == (rows["date"] < 1970)) | (rows.index % 10 < 2)]
    corpus = lsc.read_corpus(rows, periods=10, min_count=1)
    kinds = [
        lsc.SenseReader(corpus, Topics(), stratify=s).senses("partisan").verdict.kind for s in (None, "party")
    ]
    assert kinds == ["shift of senses", "same sense"]


def test_two_voices_are_no_evidence(reader):
    senses = lsc.SenseReader(reader.corpus, Topics(), unit="party").senses("gainer")
    assert senses.verdict.kind == "same sense"
    assert (senses.shares().eval("share_high - share_low") > 0.5).all()


def test_one_book_to_a_period_is_read_by_passages():
    rows = pd.DataFrame(sense_documents(), columns=["date", "text", "party"])
    books = rows.groupby(rows["date"] // 10 * 10)["text"].agg(" ".join)
    reader = lsc.SenseReader(corpus_of(*books.items()), Topics())
    assert [reader.senses(word).verdict.kind for word in ("gainer", "steady")] == ["new sense", "same sense"]


def test_damaged_text_is_no_change_of_meaning():
    rng = np.random.default_rng(0)

    def smudged(words):
        return " ".join("be" + "".join(rng.choice(list("qxwjy"), 9)) for _ in range(words))

    documents = [
        (year, text + f" {smudged(4)} single {smudged(4)}." * (year < 1960))
        for year, text, _ in sense_documents()
    ]
    senses = lsc.SenseReader(corpus_of(*documents, min_count=5), Topics()).senses("single")
    assert senses.labels[1].startswith("garbled text") and senses.verdict.kind == "same sense"


def test_a_word_with_one_use_has_a_sense_but_no_verdict():
    documents = [(year, text) for year, text, _ in sense_documents(documents=5)] + [(1950, "babu babi lone")]
    senses = lsc.SenseReader(corpus_of(*documents, min_count=3), Topics()).senses("lone")
    assert senses.verdict.kind == "" and senses.shares()["uses"].tolist() == [1, 0, 0, 0]
    assert senses.ends()["date"].tolist() == [1950, 1950]
    assert lsc.plots.senses(senses.shares()).render("png")


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("gainr", {}, "not used in .* Did you mean 'gainer'"),
        ("gainer", {"grain": 0}, "grain must be"),
        ("gainer", {"sample": 10**6}, "sample must be"),
        ("gainer", {"by": "author"}, "no column of labels"),
        ("gainer", {"examples": {"a": "gainer"}}, "two or more senses"),
        ("gainer", {"examples": {"a": "gainer", "b": "none"}}, "does not have the word"),
    ],
)
def test_mistakes(reader, word, options, message):
    with pytest.raises(lsc.LscError, match=message):
        reader.senses(word, **options)


def test_a_few_unreadable_words_are_passed_over():
    documents = [(year, text) for year, text, _ in sense_documents(documents=5)] + [(1950, "xx yy zz")]
    reader = lsc.SenseReader(corpus_of(*documents), Topics())
    assert list(reader.each(["xx", "gainer", "single"])) == ["gainer", "single"]
    with pytest.raises(lsc.LscError, match="could say nothing of any use of 'yy'"):
        reader.each(["xx", "yy", "single"])


def test_an_encoder_that_breaks_the_protocol(reader):
    class Short:
        def encode(self, uses):
            return np.ones((3, 4))

    with pytest.raises(lsc.LscError, match="a row of finite numbers for each of the 240 uses"):
        lsc.SenseReader(reader.corpus, Short()).senses("gainer")
    with pytest.raises(lsc.LscError, match="an object with encode"):
        lsc.SenseReader(reader.corpus, Topics)


def test_the_plot_stacks_the_shares(reader):
    table = reader.senses("gainer").shares()
    (axes,) = lsc.plots.senses(table).axes
    assert [bar.get_height() for bar in axes.patches] == pytest.approx(table["share"].tolist())
    assert [bar.get_y() for bar in axes.patches[4:]] == pytest.approx(table["share"][:4].tolist())


def bursts(rng, documents, share):
    """Each document has its own mix of two senses, and they differ much in length."""
    sizes = rng.geometric(0.3, documents)
    mixes = rng.beta(0.5 * share, 0.5 * (1 - share), documents)
    return (rng.random(sizes.sum()) < mixes.repeat(sizes)).astype(int), np.arange(documents).repeat(sizes)


def test_the_test_is_calibrated_where_uses_come_in_bursts():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(200):
        senses, documents = bursts(rng, 30, 0.3)
        read = change.Read(np.eye(2)[senses], documents // 10, documents, np.zeros_like(senses))
        verdicts.append(change.judge(read, senses, rng))
    verdicts = pd.DataFrame(verdicts)
    assert 0.04 < (verdicts["p_value"] <= 0.1).mean() < 0.16
    assert verdicts["kind"].isin(change.KINDS[:3]).mean() <= 0.015


@pytest.mark.parametrize(("documents", "share"), [(6, 0.3), (20, 0.05), (60, 0.5)])
def test_intervals_hold_the_truth_where_uses_come_in_bursts(documents, share):
    rng = np.random.default_rng(0)
    found = [shares(*bursts(rng, documents, share), 2) for _ in range(400)]
    assert 0.93 <= np.mean([one["share_low"][1] <= share <= one["share_high"][1] for one in found]) < 1


def test_independent_uses_get_wilsons_interval():
    from scipy.stats import binomtest

    found = shares((np.arange(40) < 9).astype(int), np.arange(40), 2)
    assert (found["share_low"][1], found["share_high"][1]) == pytest.approx(
        binomtest(9, 40).proportion_ci(method="wilson")
    )


def test_the_score_is_as_its_loop():
    rng = np.random.default_rng(0)
    vectors, documents, early = rng.normal(size=(14, 3)), np.arange(14) // 2, np.arange(14) < 6
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def alike(a, b):
        pairs = [(i, j) for i in np.flatnonzero(a) for j in np.flatnonzero(b) if documents[i] != documents[j]]
        return np.mean([1 / (1 + np.exp(-6 * (vectors[i] @ vectors[j] - 0.55))) for i, j in pairs])

    found = change.score(change.Read(vectors, early, documents, early), early[None], ~early[None])
    assert found[0] == pytest.approx(
        1 - alike(early, ~early) / np.mean([alike(s, s) for s in (early, ~early)])
    )


@given(st.lists(st.integers(6, 30), min_size=1, max_size=5), st.integers(0, 99))
def test_clear_senses_are_found_whatever_their_number(sizes, seed):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    vectors = np.eye(40)[truth] + np.random.default_rng(seed).normal(0, 0.08, (len(truth), 40))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = clusters.nearest(vectors, clusters.centres(vectors, np.arange(len(truth))))
    assert lsc.wug.rand(found, truth) == 1
    assert np.bincount(found).tolist() == sorted(sizes, reverse=True)


def test_the_sense_score_as_a_change_model(reader):
    moved = lsc.catalogue.SenseScore(Topics()).fit(reader.corpus, list(PLAN)).distance(1950, 1980)
    assert set(moved.nlargest(3).index) == {"gainer", "loser", "shifter"}
    bench = lsc.Bench(reader.corpus, models="all")
    assert "Senses" not in [model.name for model in bench.models]
    assert [model.name for model in bench.named("senses")] == ["Senses"]
