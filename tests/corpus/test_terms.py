import numpy as np
import pytest
from helpers import SYLLABLES, corpus_of, sentences_of

import lsc_core as lsc
from lsc_core.corpus.terms import find

TEXT = "The Security Council met on security. Social security, council says. The U.N. security council veto"


def corpus_with(text, **options):
    return corpus_of((1950, "one two"), (1960, text), **options)


def test_a_term_is_no_use_of_its_words():
    corpus = corpus_with(TEXT, terms="Security Council, security council veto, absent term")
    assert sentences_of(corpus)[1:] == [
        ["the", "security council", "met", "on", "security"],
        ["social", "security", "council", "says"],
        ["the", "u", "n", "security council veto"],
    ]
    assert corpus.text.around(1, 1, 2) == ("The", "Security Council", "met on")
    assert corpus.text.around(1, 4, 1) == ("on", "security.", "Social")
    assert corpus.text.cases.tolist() == [0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0]
    assert corpus.spelling("Security_Council") == "security council"
    later = corpus.select(np.array([1]), np.array([0]), (1960,))
    assert later.text.sentence(0, 12)[1] == "security council veto"


def test_terms_from_a_file_and_from_keep(tmp_path):
    (file := tmp_path / "terms.txt").write_text("\ufeffSocial Security\r\nsecurity council\r\n")
    assert {"social security", "security council"} <= set(corpus_with(TEXT, terms=str(file)).vocabulary)
    kept = corpus_with(TEXT, keep=["Social Security"], min_count=2)
    assert kept.counts.loc["social security"].tolist() == [0, 1]


@pytest.mark.parametrize("terms", [None, "human rights", "human_rights"])
@pytest.mark.parametrize("typed", ["human rights", "Human  Rights", "human_rights"])
def test_a_term_is_found_however_it_is_written(terms, typed):
    corpus = corpus_with(
        "Human rights, human_rights law. Human. Rights human, rights human rights", terms=terms
    )
    assert len(find(corpus, typed).places) == 3
    assert len(find(corpus, typed + " law").places) == 1
    if terms:
        assert corpus.counts.loc[terms].sum() == 3


@pytest.mark.parametrize(
    ("text", "typed", "term", "length"),
    [
        ("de l’Union européenne", "l'union Européenne", "l'union européenne", 3),
        ("bu Irmak kıyısı", "IRMAK", "ırmak", 1),
        ("bu İnsan hakları", "İnsan Hakları", "insan hakları", 2),
        ("to St. Louis", "St. Louis", "st. louis", 2),
        ("喜欢古典音乐。", "古典音乐", "古典音乐", 2),
    ],
)
def test_terms_are_read_as_the_text_is(text, typed, term, length):
    for options, tokens in [({}, length), ({"terms": typed}, 1)]:
        found = find(corpus_with(text, **options), typed)
        assert (found.term, found.places.tolist(), found.length) == (term, [3], tokens)


def test_find_agrees_with_a_plain_search():
    rng = np.random.default_rng(0)
    words = rng.choice(SYLLABLES[:12], 2000, p=(p := 0.6 ** np.arange(12)) / p.sum()).tolist()
    corpus = corpus_with(" ".join(words), min_count=40)
    assert corpus.rare_words
    for start, length in zip(rng.integers(1990, size=200), rng.integers(1, 5, size=200), strict=True):
        term = words[start : start + length]
        expected = [i + 2 for i in range(len(words)) if words[i : i + length] == term]
        assert find(corpus, " ".join(term)).places.tolist() == expected


def test_terms_are_found_in_the_text():
    corpus = lsc.read_corpus("sotu", years="1961-2000", periods=20, find_terms=True)
    assert {"united states", "human rights", "social security", "soviet union"} <= set(corpus.vocabulary)
    assert not {"of the", "have been", "the united states", "we must"} & set(corpus.vocabulary)
    assert len(corpus.text.cases) == len(corpus.tokens)
