import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath
from scipy import stats

import lsc_core as lsc
from lsc_core import evaluation
from lsc_core.contexts import window_counts


def random_space(words, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(len(words), 8)).astype(np.float32)
    return lsc.Space(tuple(words), vectors, np.ones(len(words)))


def test_spearman_by_hand():
    result = evaluation.spearman([9, 7, 5, 3, 1, 8], [0.8, 0.4, 0.5, 0.2, 0.1, np.nan])
    assert result[["rho", "n", "coverage"]].tolist() == pytest.approx([0.9, 5, 5 / 6])


def test_the_interval_holds_the_truth_95_times_in_100():
    truth = 6 / np.pi * np.arcsin(0.6 / 2)  # Spearman's rho of a normal pair with correlation 0.6
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (1000, 40))
    results = pd.DataFrame([evaluation.spearman(*sample.T) for sample in samples])
    assert 0.93 < ((results["low"] < truth) & (truth < results["high"])).mean() < 0.97


@pytest.mark.parametrize(("gold", "scores"), [([], []), ([1, 2, 3], [1, 2, 3]), ([1, 2, 3, 4], [5, 5, 5, 5])])
def test_too_little_data_gives_no_correlation(gold, scores):
    assert evaluation.spearman(gold, scores)[["rho", "low", "high"]].isna().all()


@pytest.mark.parametrize(("name", "size"), [("WordSim-353", 353), ("SimLex-999", 999)])
def test_judgments_agree_with_gensim(name, size):
    pairs = evaluation.judgments(name)
    space = random_space(sorted({*pairs["a"], *pairs["b"]})[50:])
    _, spearman, missing = space.to_gensim().evaluate_word_pairs(datapath(evaluation.JUDGMENTS[name]))
    result = evaluation.judgment_test({"random": space}, pairs).loc["random"]
    assert len(pairs) == size
    assert result["rho"] == pytest.approx(spearman.statistic, abs=1e-4)
    assert result["coverage"] == pytest.approx(1 - missing / 100)


def test_spaces_are_compared_on_the_same_pairs():
    pairs = pd.DataFrame({"a": "a", "b": list("bcdefg"), "score": range(6)})
    spaces = {"all": random_space("abcdefg"), "some": random_space("abcde")}
    assert evaluation.judgment_test(spaces, pairs)["n"].tolist() == [4, 4]


def test_association_is_the_mean_of_each_cues_spearman():
    space, rng = random_space("abcdefghij"), np.random.default_rng(1)
    responses = {"a": "bcdefg", "b": "cdefghz", "c": "efghij", "d": "abcez", "z": "abcde"}
    norms = pd.DataFrame([(a, b) for a in responses for b in responses[a]], columns=["a", "b"])
    norms["score"] = rng.integers(1, 5, len(norms))
    keyed, known = space.to_gensim(), norms[norms["a"].isin([*"abc"]) & (norms["b"] != "z")]
    rhos = [
        stats.spearmanr(rows["score"], [keyed.similarity(cue, b) for b in rows["b"]]).statistic
        for cue, rows in known.groupby("a")
    ]
    expected = [np.mean(rhos), *stats.ttest_1samp(rhos, 0).confidence_interval(), 3, 3 / 5]
    assert evaluation.association_test({"": space}, norms).iloc[0].tolist() == pytest.approx(expected)


def test_the_real_norms_are_read_whole(data):
    files = [data / "usf" / name for name in evaluation.USF_FILES]
    rows = [line.split(", ") for file in files for line in file.read_text("latin-1").splitlines()]
    norms = evaluation.association_norms()
    assert len(norms) == 72_176  # as published by Nelson, McEvoy and Schreiber
    assert set(norms["a"]) == {row[0].lower() for row in rows if len(row) > 2 and row[2] != "NORMED?"}
    assert norms["score"].between(0, 1, "right").all()


def test_vectors_find_answers_that_share_no_word():
    # Each of 40 topics has two sets of words. A query uses one and its answer the other.
    rng = np.random.default_rng(0)

    def sentence(topic, sides):
        return " ".join([f"{topic}.{side}{i}" for side in sides for i in rng.permutation(9)[:5]])

    documents = [f"{sentence(topic, 'q')}\n{sentence(topic, 'a')}" for topic in range(40)]
    documents += [sentence(topic, "qa") for topic in range(40) for _ in range(20)]
    corpus = lsc.read_corpus([(0, text) for text in documents], min_count=1, tokenised=True, dated=False)
    task = evaluation.retrieval_task(corpus)
    assert len(task.training.tokens) == len(corpus.tokens) - 40 * 10
    scores = task.test({"words": None, "vectors": window_counts(task.training, 10)})["mrr"]
    assert scores.tolist() == pytest.approx([1 / 20.5, 1])  # 40 tied candidates have a mean rank of 20.5


def test_bad_input_is_refused():
    with pytest.raises(lsc.LscError, match="one length"):
        evaluation.spearman([1, 2], [1])
    with pytest.raises(lsc.LscError, match="WordSim-353 and SimLex-999"):
        evaluation.judgments("men")
    with pytest.raises(lsc.LscError, match="too few documents"):
        evaluation.retrieval_task(lsc.read_corpus([(0, "a b c d e")], min_count=1, dated=False))
