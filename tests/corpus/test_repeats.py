import html
import re
import textwrap

import numpy as np
import pytest
from helpers import corpus_of, sentences_of

import lsc_core as lsc
from lsc_core.corpus.datasets import DATASETS


@pytest.fixture(scope="module")
def speeches():
    return [(d.date.year, d.text) for d in DATASETS["sotu"].documents()]


@pytest.fixture(scope="module")
def base(speeches):
    """Passages of 400 words, which begin and end anywhere, dealt to forty years."""
    words = " ".join(text for year, text in speeches if 1993 <= year <= 2000).split()
    return [(1961 + i % 40, " ".join(words[400 * i : 400 * i + 400])) for i in range(120)]


@pytest.fixture(scope="module")
def licence(speeches):
    return " ".join(speeches[30][1].split()[:2000])


def misspelt(text, share, rng):
    """With words misspelt, lost or split, as by OCR."""
    slips = [lambda word: "x" + word, lambda word: "", lambda word: f"{word[:2]} {word[2:]}"]
    return " ".join(slips[rng.integers(3)](word) if rng.random() < share else word for word in text.split())


@pytest.mark.parametrize(("share", "periods"), [(0.01, 10), (0.05, 10), (0.01, 2)])
def test_reprints_are_left_out(base, share, periods):
    rng = np.random.default_rng(0)
    reprints = [(1986 + i, misspelt(text, share, rng)) for _, text in base[20:25] for i in range(15)]
    clean, corpus = corpus_of(*base, periods=periods), corpus_of(*base, *reprints, periods=periods)
    assert (
        corpus.dropped["documents that are near copies"]
        + corpus.dropped.get("documents repeated within a period", 0)
        == 75
    )
    assert corpus.fingerprint == clean.fingerprint
    assert (
        corpus.repeats().query("kind == 'near copy'")["times"].sum()
        == corpus.dropped["documents that are near copies"]
    )
    assert len(corpus_of(*base, *reprints, clean="markup,passages").dates) == 195


def test_a_licence_is_cut_and_the_text_within_it_stays(base, licence):
    head = (
        "This book is for the use of anyone anywhere at no cost, and you may copy it or give it away freely"
    )
    wrapped = [(y, f"{head}\n{text}\n{licence}" if y <= 1980 else text) for y, text in base]
    clean, corpus = corpus_of(*base), corpus_of(*wrapped)
    once = len(corpus_of((1950, f"{head} {licence}"), (1960, "a")).tokens) - 1
    assert len(corpus.dates) == len(base)
    assert len(corpus.tokens) == pytest.approx(len(clean.tokens) + once, abs=60)
    assert corpus.dropped["tokens of repeated passages"] == pytest.approx(59 * once, abs=60)
    assert corpus.repeats()["text"][0].startswith(licence[:60])
    last = len(base) - 1  # quotations still match their tokens
    word = corpus.vocabulary[corpus.tokens[corpus.document_tokens[last] + 50]]
    assert corpus.text.sentence(last, 50)[1].lower() == word
    assert "tokens of repeated passages" not in corpus_of(*wrapped, clean="copies").dropped


def test_an_agency_paragraph_needs_many_documents(base):
    paragraph = "Founded in 1851, our agency supplies trusted daily news "
    paragraph += "to banks and wirephoto desks on five continents."

    def uses(times):
        texts = [
            (y, re.sub(r"(?<=[a-z]{4}\. )", paragraph + " ", t, count=1) if i < times else t)
            for i, (y, t) in enumerate(base)
        ]
        return corpus_of(*texts).counts.loc["wirephoto"].sum()

    assert [uses(4), uses(5), uses(100)] == [4, 1, 1]


def test_no_window_reaches_across_a_cut(base, licence):
    corpus = corpus_of((1950, licence), (1950, f"{base[0][1]} aa {licence} bb cc"), (1960, "a"))
    before, after, _ = sentences_of(corpus)[-3:]
    assert (before[-1], after) == ("aa", ["bb", "cc"])


def test_formulas_stay(base):
    opening = (
        "Mr. Speaker, Mr. Vice President, Members of Congress, distinguished guests, my fellow citizens:"
    )
    close = ". Thank you, God bless you, and may God bless the United States of America. " + "1 2 3 4 " * 30
    spoken = [(year, f"{opening} {text} {close}") for year, text in base]
    assert corpus_of(*spoken).fingerprint == corpus_of(*spoken, clean="none").fingerprint


def test_sotu_loses_only_its_long_quotations_of_itself(sotu):
    assert sotu.dropped["tokens of repeated passages"] < 0.01 * len(sotu.tokens)
    assert (sotu.repeats()["tokens"] > 60).all()


def test_editions_of_one_text_can_be_compared(base):
    editions = [(1900 + 10 * i, text.replace("the", "ye", i)) for i in range(6) for _, text in base[:5]]
    assert corpus_of(*editions).fingerprint == corpus_of(*editions, clean="none").fingerprint


def test_undated_and_tokenised_text_keeps_its_repeats_unless_asked(base):
    twice = [*base, (1961, base[0][1] + " again")]
    for options in ({"dated": False}, {"tokenised": True}):
        assert len(corpus_of(*twice, **options).dates) == 121
        assert len(corpus_of(*twice, **options, clean="copies").dates) == 120


def test_a_period_in_html_or_hard_wrapped_has_the_same_words(base):
    page = '<html><body><p class="text"><a href="https://a.org/?a=1&amp;b=2">{}</a></p></body></html>'
    marked = [
        (y, page.format(html.escape(text)) if y > 1990 else textwrap.fill(text, 60)) for y, text in base
    ]
    expected, found = (lsc.read_corpus(texts, 10).counts for texts in (base, marked))
    assert found.equals(expected)
