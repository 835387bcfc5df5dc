import numpy as np
import pandas as pd
import pytest
from groups import alarms, dealt
from toys import TOPICS, parties, text

import lsc_core as lsc
from lsc_core._support.cache import bypassed
from lsc_core.change.measuring.sampler import Pools
from lsc_core.change.measuring.statistic import frames
from lsc_core.questions import statistic
from lsc_core.questions.voices import choose_unit

pytestmark = pytest.mark.filterwarnings("error")


def differing(table):
    return set(table.loc[table["differs"], "word"])


@pytest.fixture(scope="module")
def comparison():
    return lsc.Comparison(parties(), by="party")


def test_the_groups_word_differs_and_an_authors_habit_does_not(comparison):
    table = comparison.differences
    assert list(table)[:6] == ["word", "score", "p_value", "q_value", "differs", "flag"]
    assert comparison.test.unit == "author"
    assert differing(table) == {"marker"}
    assert table.iloc[0][["word", "flag"]].tolist() == ["marker", ""]
    assert table["score"][0] > 0.8
    assert comparison.groups()["voices"].tolist() == [10, 10]
    assert comparison.row("Stayer")["score"] == pytest.approx(0, abs=0.05)


def test_threads_and_asked_words_change_no_row(comparison):
    with bypassed():
        asked = lsc.compare(comparison.corpus, "party", words="habit,marker,nothing", threads=2)
    whole = comparison.differences.set_index("word")
    pd.testing.assert_frame_equal(
        asked.set_index("word")[:2], whole.loc[["marker", "habit"]], check_dtype=False
    )
    assert asked["flag"][2].startswith("no score: not in the corpus")


def test_of_several_groups_the_odd_one_is_named():
    table = lsc.compare(parties("abcd", authors=6), "party")
    assert differing(table) == {"marker"}
    assert table["group"][0] == "d"


@pytest.mark.parametrize("order", ["a,b,c", "c,b,a"])
def test_where_only_two_groups_have_a_word_the_one_with_fewer_uses_is_named(order):
    frame = parties("abc", authors=8)
    frame = frame[(frame["party"] != "b") | (frame.index % 4 == 0)]  # b writes a quarter as much as a
    shared = TOPICS[5] + TOPICS[6]
    absent = frame["text"].str.replace(rf"\b({'|'.join(shared)})\b", "other", regex=True)
    frame = frame.assign(text=frame["text"].where(frame["party"] != "c", absent))
    table = lsc.Comparison(frame, by="party", groups=order).test.table(shared).dropna(subset="score")
    assert len(table) > 20
    assert set(table["group"]) == {"b"}


def test_authors_may_be_in_both_groups():
    comparison = lsc.Comparison(parties(crossed=True), by="party", unit="author")
    assert differing(comparison.differences) == {"marker"}
    assert comparison.test.timeline.voices.max() == 9


@pytest.mark.parametrize("crossed", [False, True])
def test_a_shuffle_moves_whole_voices(crossed):
    line = lsc.Comparison(parties(crossed=crossed), by="party", unit="author").test.timeline
    groups = pd.Series(line.dealt(np.random.default_rng(0)))
    assert (groups != line.periods).any()
    assert (groups.groupby([line.voices, line.periods]).nunique() == 1).all()
    assert (groups.groupby(line.voices).nunique() == 1 + crossed).all()


def test_a_change_over_time_does_not_pass_for_a_difference():
    table = parties(authors=20, documents=2, lag=30).query("year < 1990")
    table["text"] = table["text"].str.replace("mover", "")
    rng = np.random.default_rng(0)
    # Here "mover" drifts slowly from one topic to the other.
    table["text"] += [
        " " + text(rng, {"mover": 3 + (rng.random() < (y - 1900) / 90)}, 40) for y in table["year"]
    ]
    adjusted, ignored = (lsc.Comparison(table, by="party", ignore_dates=flag) for flag in (False, True))
    assert adjusted.row("marker")["differs"]
    assert not adjusted.row("mover")["differs"]
    assert adjusted.row("mover")["p_value"] > 0.01 > ignored.row("mover")["p_value"]


def test_groups_from_different_times_are_flagged():
    table = lsc.compare(parties(lag=60), "party").set_index("word")
    assert table.loc[["marker", "mover"], "flag"].str.startswith("dates").all()


@pytest.mark.parametrize("dates", ["none", "one year", "one stray"])
def test_it_needs_no_dates(dates, tmp_path):
    table = parties().assign(year=2020 if dates == "one year" else [1999] + [None] * 79)
    table.drop(columns="year" if dates == "none" else []).to_csv(tmp_path / "texts.csv", index=False)
    comparison = lsc.Comparison(tmp_path / "texts.csv", by="PARTY", groups="b,a")
    assert comparison.corpus.periods == ("b", "a")
    assert len(comparison.corpus.dates) == 80
    assert differing(comparison.differences) == {"marker"}
    assert comparison.uses("marker")["right"].str.endswith(".").all()


def test_folders_of_undated_files_are_groups(tmp_path):
    for i, row in parties().iterrows():
        (tmp_path / row["party"]).mkdir(exist_ok=True)
        (tmp_path / row["party"] / f"text{i}.txt").write_text(row["text"])
    comparison = lsc.Comparison(tmp_path, by="folder")
    assert comparison.test.unit is None
    assert "marker" in differing(comparison.differences)


def test_a_few_undated_documents_are_counted_and_left_out():
    corpus = lsc.read_corpus(parties().assign(year=[None] * 3 + [1999] * 77), "all")
    assert (corpus.periods, corpus.dropped["documents without a date"]) == ((1999,), 3)


def test_the_unit_is_a_column_whose_values_stay_in_their_groups():
    table = parties().rename(columns={"author": "mp"}).assign(id=range(80), topic=list("stuvwxyz") * 10)
    assert choose_unit(lsc.read_corpus(table), "party", None) == "mp"
    assert choose_unit(lsc.read_corpus(table.drop(columns="mp")), "party", None) is None
    assert choose_unit(lsc.read_corpus(table), "party", "document") is None


def test_a_group_of_one_author_is_left_out_unless_it_was_asked_for():
    table = parties("abc")
    table.loc[table["party"] == "a", "author"] = "Ann"
    assert lsc.Comparison(table, by="party").lone == ["a"]
    with pytest.raises(lsc.LscError, match="'a' has only one value of 'author'"):
        lsc.Comparison(table, by="party", groups="a,b")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Give `by`"),
        ({"by": "side"}, "no column of labels named 'side'"),
        ({"by": "party", "groups": "a"}, "from 2 to 60 groups"),
        ({"by": "party", "groups": "a,z"}, "No document has 'z'"),
        ({"by": "party", "unit": "party"}, "both the groups and the unit"),
        ({"by": "party", "stratify": "party"}, "would hide"),
        ({"by": "party", "ignore_dates": "no"}, "True or False"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(lsc.LscError, match=message):
        lsc.Comparison(parties(authors=3, documents=2), **settings)


def test_the_distance_is_unbiased_though_one_group_is_noisier_and_dates_matter(comparison):
    line, rng, words = comparison.test.timeline, np.random.default_rng(0), 400
    own = rng.normal(size=(words, line.voices.max() + 1, 16))[:, line.voices]
    noise = 0.05 * (own + rng.normal(size=own.shape)) * (1 + line.periods)[:, None]
    means = noise + line.waves[:, :1] * 0.2 + line.periods[:, None] * 0.05
    uses = np.full((words, len(line)), 10.0)
    found, _ = frames(statistic.measure(Pools(means.astype(np.float32), uses, uses), line, line.periods))
    assert found["distance"].mean() == pytest.approx(16 * 0.05**2, rel=0.1)


def test_groups_dealt_at_random_to_presidents_do_not_differ(sotu):
    rates = alarms(dealt(sotu, "speaker", seed=20), "speaker")
    assert 0.03 <= rates["p <= .05"] <= 0.07
    assert rates["differ"] < 0.002
