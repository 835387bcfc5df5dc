import numpy as np
import pytest
from helpers import corpus_of
from toys import TOPICS, countries

import lsc_core as lsc
from lsc_core.questions.axes import cosines

pytestmark = pytest.mark.filterwarnings("error")
OLD, NEW = TOPICS[0], TOPICS[1]


@pytest.fixture(scope="module")
def analysis():
    return lsc.Analysis(countries(), periods=10)


def truly_new(uses):
    return [not set(NEW).isdisjoint(text.strip(".").split()) for text in uses["left"] + uses["right"]]


def test_uses_has_every_use_of_a_rare_word_or_a_term_with_its_labels():
    rows = [
        {"date": "1950-03-02", "id": "x", "who": "Ann", "text": "We came. “Red tape,” she said. We left."},
        {"date": "1961", "id": "y", "who": "Bo", "text": "We cut red tape! We like red. Tape we like."},
    ]
    analysis = lsc.Analysis(corpus_of(*rows, min_count=3))
    assert analysis.uses("red tape")[
        ["date", "period", "id (column)", "who", "left", "word", "right"]
    ].to_numpy().tolist() == [
        ["1950-03-02", 1950, "x", "Ann", "“", "Red tape", ",” she said."],
        [1961, 1960, "y", "Bo", "We cut ", "red tape", "!"],
    ]
    assert analysis.uses("said")["word"].tolist() == ["said"]
    with pytest.raises(lsc.LscError, match="'blue' is not in"):
        analysis.uses("blue")


def test_ids_are_unique_and_outlast_other_periods_and_groups(analysis):
    ids = analysis.uses("tape")["id"]
    assert ids.is_unique
    assert ids.tolist() == lsc.Analysis(countries(), periods=5).uses("tape")["id"].tolist()
    assert set(ids) == set(lsc.Comparison(countries(), by="country").uses("tape")["id"])


@pytest.mark.parametrize(
    "senses", ["new", {"new": NEW}, {"old": OLD[:2], "new": NEW[:2]}], ids=["change", "contexts", "seeds"]
)
def test_uses_are_sorted_into_their_true_senses(analysis, senses):
    uses = analysis.uses("tape", senses)
    assert ((uses["sense"] == "new") == truly_new(uses)).mean() > 0.97


@pytest.mark.parametrize("sense", [None, NEW, 2], ids=["change", "contexts", "number"])
def test_adopters_come_in_their_true_order(analysis, sense):
    senses = (
        lsc.SenseReader(analysis.corpus, analysis.test.sampler.encoder).senses("tape") if sense == 2 else None
    )
    table = analysis.adopters("tape", "country", sense, senses)
    assert table["country"].tolist() == ["Peru", "Fiji", "Chad", "Oman"]
    assert table["taken_up"].tolist() == [1960, 1968, 1975, None]
    assert table["taken_up_from"].tolist()[:3] == [1959, 1967, 1974]
    assert not set(NEW).isdisjoint(table["line"][0].split())


def test_similarity_and_axis_follow_the_sense(analysis):
    table = analysis.similarity("tape", [OLD[0], NEW[0]])
    old, new = (rows.set_index("period") for _, rows in table.groupby("other", sort=False))
    assert old["similarity"].is_monotonic_decreasing and new["similarity"].is_monotonic_increasing
    assert new.loc[1980, "similarity_low"] > new.loc[1950, "similarity_high"]
    assert new["uses"].sum() == len(analysis.uses("tape"))
    places = analysis.axis("tape,stayer", OLD[:3], NEW[:3], by="country").set_index(["word", "country"])
    assert places.loc["tape", "position"].sort_values().index.tolist() == ["Oman", "Chad", "Fiji", "Peru"]
    assert places.loc["stayer", "position"].abs().max() < 0.2


def test_an_interval_widens_where_a_unit_has_its_own_habit(analysis):
    rows = [analysis.similarity("tape", NEW[0], unit=unit).iloc[2] for unit in (None, "country")]
    by_document, by_country = (row["similarity_high"] - row["similarity_low"] for row in rows)
    assert [row["units"] for row in rows] == [40, 4]
    assert by_country > 2 * by_document


def test_few_uses_bias_no_cosine_and_intervals_hold_their_level():
    rng, mean, anchor = np.random.default_rng(0), np.r_[0.2, 0.2, np.zeros(30)], np.eye(32)[:1]
    found = []
    for _ in range(400):
        units = np.repeat(np.arange(20), rng.integers(1, 8, 20))
        vectors = mean + 0.1 * rng.normal(size=(20, 32))[units] + 0.14 * rng.normal(size=(len(units), 32))
        plain = vectors.mean(axis=0)
        found.append([*cosines(vectors, units, anchor)[:3, 0], plain[0] / np.linalg.norm(plain)])
    value, low, high, plain = np.transpose(found)
    truth = 0.5**0.5
    assert plain.mean() < truth - 0.06
    assert value.mean() == pytest.approx(truth, abs=0.02)
    assert 0.92 <= ((low <= truth) & (truth <= high)).mean() <= 0.99


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: a.uses("tape", "old"), "senses must be"),
        (lambda a: a.uses("tape", {"x": TOPICS[5]}), "No use of 'tape' has a context word of 'x'"),
        (lambda a: a.similarity("tape", ""), "others must name"),
        (lambda a: a.similarity("tape", "stayer", by="land"), "no column of labels"),
        (lambda a: a.axis("tape", OLD[0], OLD[0]), "must be different"),
        (lambda a: a.adopters("tape", "country", "z", {"new": NEW}), "Its senses are 'new', 'other'"),
    ],
)
def test_mistakes_in_questions_are_named(analysis, call, message):
    with pytest.raises(lsc.LscError, match=message):
        call(analysis)


def test_each_table_has_a_plot_that_shows_its_numbers(analysis):
    table = analysis.axis("tape", OLD[0], NEW[0])
    assert lsc.plots.axis(table).axes[0].lines[0].get_ydata().tolist() == table["position"].tolist()
    table = analysis.similarity("tape", "stayer", by="country")
    assert [label.get_text() for label in lsc.plots.similarity(table).axes[0].get_xticklabels()] == list(
        table["country"]
    )
    table = analysis.uses("tape", "new")
    assert sum(bar.get_height() for bar in lsc.plots.uses(table).axes[0].patches) == len(table)
    table = analysis.adopters("tape", "country")
    assert lsc.plots.adopters(table).axes[0].lines[0].get_xdata().tolist() == [1960, 1968, 1975]
    assert lsc.plots.adopters(table[3:]).render("png")
