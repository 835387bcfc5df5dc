from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import corpus_of, sentences_of, topic_documents

import lsc_core as lsc

RATIOS = [0, 0, 0.25, 0.5, 0.75, 1, 1]


def test_shuffling_keeps_sentences_and_sizes_but_not_dates():
    corpus = corpus_of(*topic_documents(), (1990, "late word. " * 3000))
    shuffled = lsc.shuffle(corpus, 1)
    assert sorted(sentences_of(shuffled)) == sorted(sentences_of(corpus))
    np.testing.assert_allclose(shuffled.summary()["tokens"], corpus.summary()["tokens"], atol=10)
    share = shuffled.summary()["tokens"] / len(corpus.tokens)
    np.testing.assert_allclose(shuffled.counts.loc["late"], 3000 * share, rtol=0.2)
    assert lsc.shuffle(corpus, 1).fingerprint == shuffled.fingerprint != lsc.shuffle(corpus, 2).fingerprint


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_exact_in_every_bin(sotu, seed):
    pairs = lsc.choose_pairs(sotu, seed)
    counts = lsc.inject(sotu, pairs, seed).counts
    assert set(pairs["kind"]) == {"related", "unrelated"}
    assert pd.concat([pairs["recipient"], pairs["donor"], pairs["control"]]).is_unique
    expected = np.outer(pairs["uses"], np.add(RATIOS, 1))
    np.testing.assert_array_equal(counts.loc[pairs["recipient"]], expected)
    np.testing.assert_array_equal(counts.loc[pairs["control"]], expected)
    assert not counts.loc[pairs["donor"]].to_numpy().any()


def test_the_added_uses_are_the_donors():
    # "bank" is the rarest listed word, so it owns the sentences that it shares with "tree".
    text = "bank money bank tree. " * 60 + "shore water. " * 70 + "tree leaf. " * 200 + "other words. " * 70
    corpus = corpus_of((1950, text), (1960, "bank money"))
    pairs = pd.DataFrame([{"recipient": "shore", "donor": "bank", "control": "tree", "uses": 8}])
    injected = lsc.inject(corpus, pairs)
    for number, ratio in zip(injected.periods, RATIOS, strict=True):
        found = Counter(tuple(filter(None, s)) for s in sentences_of(injected.period(number)))
        expected = {("shore", "water"): 8, ("shore", "money"): 8 * ratio, ("tree", "leaf"): 8 + 8 * ratio}
        assert found == Counter(expected | {("other", "words"): 10})
    with pytest.raises(lsc.LscError, match="'shore' cannot serve for 12 uses"):
        lsc.inject(corpus, pairs.assign(uses=12))


def test_related_pairs_are_simlex_nouns_most_similar_first(sotu):
    related = lsc.choose_pairs(sotu).query("kind == 'related'")
    assert related["similarity"].is_monotonic_decreasing
    assert {"business", "company"} in [set(pair) for pair in related[["recipient", "donor"]].to_numpy()]


def test_uses_can_be_fixed(sotu):
    assert set(lsc.choose_pairs(sotu, least=16, most=16)["uses"]) == {16}


def test_other_languages_get_unrelated_pairs():
    pairs = lsc.choose_pairs(corpus_of(*topic_documents(documents=200)))
    assert set(pairs["kind"]) == {"unrelated"}
    assert not pairs["nouns"].any()


def test_a_small_corpus_is_refused():
    with pytest.raises(lsc.LscError, match="too small for sense injection"):
        lsc.choose_pairs(corpus_of(*topic_documents(documents=2)))
