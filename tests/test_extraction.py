from collections import Counter

import numpy as np
import pytest
from helpers import corpus_of, sentences_of
from hypothesis import given
from hypothesis import strategies as st

import lsc_core as lsc

SENTENCE = st.lists(st.sampled_from(["aa", "bb", "cc", "dd", "7"]), max_size=9).map(" ".join)
TEXT = st.lists(SENTENCE, max_size=5).map(lambda sentences: ". ".join(["aa bb cc dd", *sentences]))


def named(pairs):
    rows, contexts = pairs.chunk(pairs.in_order())
    return [(pairs.words[r], pairs.corpus.vocabulary[c]) for r, c in zip(rows, contexts, strict=True)]


def test_a_worked_example():
    corpus = corpus_of((1950, "red tape 9 cut"), (1960, "tape tape. Play it"))
    assert named(lsc.Pairs(corpus, 2, ["tape"])) == [
        *[("red", "tape"), ("tape_1950", "red"), ("tape_1950", "cut"), ("cut", "tape")],
        *[("tape_1960", "tape"), ("tape_1960", "tape"), ("play", "it"), ("it", "play")],
    ]


@given(TEXT, TEXT, st.integers(1, 6), st.sets(st.sampled_from(["aa", "bb", "cc"])))
def test_pairs_and_counts_match_plain_loops_and_no_context_is_tagged(early, late, window, targets):
    corpus = corpus_of((1950, early), (1960, late))
    expected = [
        (f"{word}_{period}" if word in targets else word, context)
        for period in corpus.periods
        for sentence in sentences_of(corpus.period(period))
        for i, word in enumerate(sentence)
        for j, context in enumerate(sentence)
        if word and context and 0 < abs(i - j) <= window
    ]
    pairs = lsc.Pairs(corpus, window, sorted(targets))
    assert named(pairs) == expected
    counts = pairs.count().todok().items()
    assert {(pairs.words[r], corpus.vocabulary[c]): n for (r, c), n in counts} == Counter(expected)
    assert set(lsc.PPMI().train(pairs).columns) == {"aa", "bb", "cc", "dd"}


def test_counts_over_many_batches(sotu):
    pairs = lsc.Pairs(sotu, 5, ["war"])  # five batches
    rows, contexts = pairs.chunk(pairs.in_order())
    counts = pairs.count(threads=3)
    assert counts.nnz == len(np.unique(rows.astype(int) * counts.shape[1] + contexts))
    np.testing.assert_array_equal(counts.sum(axis=1), np.bincount(rows))
    np.testing.assert_array_equal(
        counts[[len(pairs.words) - 1]].toarray()[0],
        np.bincount(contexts[rows == rows.max()], minlength=counts.shape[1]),
    )


def test_a_subsampled_token_gives_up_its_place():
    corpus = corpus_of((1950, "a x x x b"), (1960, "a x b"))
    keep = np.array([word != "x" for word in corpus.vocabulary], float)
    rows, contexts = lsc.Pairs(corpus, 1).chunk(np.array([0]), keep)
    assert [corpus.vocabulary[i] for i in [*rows, *contexts]] == ["a", "b", "b", "a"]


def test_tokens_survive_subsampling_independently_and_at_their_rate():
    corpus = corpus_of((1950, "aa bb. " * 20_000), (1960, "aa bb"))
    pairs = lsc.Pairs(corpus)
    found = [len(pairs.chunk(pairs.in_order(), np.array([0.5, 0.2]), seed)[0]) / 2 for seed in range(20)]
    assert np.mean(found) == pytest.approx(2000, abs=30)
    assert np.std(found) == pytest.approx((20_000 * 0.1 * 0.9) ** 0.5, rel=0.4)


def test_no_pairs_is_an_error_before_training():
    with pytest.raises(lsc.LscError, match=r"no training pairs from 1960.*2 sentences"):
        lsc.Aligned(lsc.SGNS()).fit(corpus_of((1950, "aa bb"), (1960, "aa. bb.")), ["aa"])


def test_a_tag_differs_from_every_token():
    assert (
        "a_1950*" in lsc.Pairs(corpus_of((1950, "a a_1950"), (1960, "a b"), tokenised=True), 5, ["a"]).words
    )
