"""Lesson 8's helpers, on uses whose truth is known."""

import numpy as np
import pytest

import lsc_core as lsc
from lsc_core import contexts, course, measures, reduction
from lsc_core.course import tokens

WORDS = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "lmnprstv"]


def halves_of(years, length=2000):
    rng = np.random.default_rng(0)
    documents = [(year, " ".join(rng.choice(WORDS, length))) for year in years]
    return tokens.Halves(lsc.read_corpus(documents, "1900,1920", min_count=1, tokenised=True))


@pytest.mark.parametrize(
    ("years", "block"),
    [(range(1900, 1940), "year"), ([1900, 1920] * 10, "document"), ([1900, 1920], "passage")],
)
def test_a_block_is_the_largest_of_which_each_half_has_enough_and_lies_in_one_half(years, block):
    halves = halves_of(years, 4030)
    assert (halves.cut, halves.block) == (1920, block)
    uses = halves.uses(halves.testable(WORDS, 1)[0])
    assert (uses.groupby("block")["late"].nunique() == 1).all()
    assert uses["late"].tolist() == (uses["period"] == 1920).tolist()


def test_too_little_text_is_refused():
    with pytest.raises(lsc.LscError, match="No word has 10 uses in 5 passages"):
        halves_of([1900, 1920], 800).testable(WORDS[:20], 1)


def test_the_survey_recovers_known_distances_and_keeps_its_error_rates():
    halves, rng = halves_of(range(1900, 1940), 1000), np.random.default_rng(1)
    moved = {halves.corpus.index[word] for word in WORDS[:5]}

    def encode(uses):
        """Noise, each year's news, a drift of 0.25 in all words, and a further 2 in five of them."""
        news = rng.normal(0, 0.15, (40, 20))[uses["block"] - 1900]
        step = 1.5 if halves.corpus.tokens[uses.index[0]] in moved else 0.5
        return rng.normal(0, 0.2, news.shape) + news + np.outer(uses["late"], step * np.eye(20)[0])

    table = tokens.survey(halves, WORDS, encode, draws=199)
    changed, others = table.iloc[:5], table.iloc[5:]
    assert changed["distance"].mean() == pytest.approx(2.25, abs=0.2)
    assert others["distance"].mean() == pytest.approx(0.25, abs=0.02)
    assert abs(others["control"].mean()) < 0.01 < 0.05 < others["plain control"].mean()
    assert (table["p chance"] <= 0.05).mean() > 0.95
    assert (changed["p drift"] == 1 / 200).all()
    assert (others["p drift"] <= 0.05).mean() < 0.1
    assert 0.01 < (table["p control"] <= 0.05).mean() < 0.1


def test_blocks_are_redrawn_whole_and_within_their_half():
    uses = halves_of(range(1900, 1940)).uses(WORDS[0])
    again = tokens.redrawn(uses, np.random.default_rng(0))
    times = again.groupby(["late", "block"]).size() / uses.groupby(["late", "block"]).size()
    assert times.isna().any() and (times.dropna() % 1 == 0).all()
    assert times.groupby("late").sum().tolist() == uses.groupby("late")["block"].nunique().tolist()


def test_stop_words_and_places_outside_the_sentence_add_nothing_to_a_use():
    text = course.toy_corpus("We drink hot tea. We drink hot coffee. They drink tea. They sail ships.")
    space = reduction.svd(course.weighted(contexts.window_counts(text, 2), measures.ppmi, shift=1), 3)
    rows = tokens.context_rows(text, space, ["we", "they"])
    first = rows[text.around(np.array([1]), [-2, -1, 1])[0]]
    assert first.any(axis=1).tolist() == [False, False, True]
    assert np.allclose(rows[text.tokens].sum(axis=0), 0, atol=1e-5)
