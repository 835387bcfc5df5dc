import numpy as np
import pytest
from helpers import corpus_of, topic_documents
from scipy import linalg, sparse, stats
from scipy.spatial.distance import cosine

import lsc_core as lsc

EMBEDDINGS = [lsc.SGNS(32, epochs=3), lsc.PPMI()]
MODELS = [kind(embedding) for embedding in EMBEDDINGS for kind in (lsc.Aligned, lsc.TemporalReferencing)]


@pytest.fixture(scope="module")
def corpus():
    late = (1980, "newcomer baba babe. " * 30), (1950, "newcomer baba")
    return corpus_of(*topic_documents(), *late)


@pytest.fixture(scope="module", params=MODELS, ids=lambda model: model.name)
def fit(request, corpus):
    return request.param.fit(corpus, ["mover", "Stayer", "newcomer"], seed=0)


def test_names():
    assert [model.name for model in MODELS] == ["SGNS-AL", "SGNS-TR", "PPMI-AL", "PPMI-TR"]


def test_the_change_is_found_at_its_step(fit):
    steps = fit.distances()
    assert steps.loc["mover"].idxmax() == 1970
    assert steps.at["mover", 1970] > steps.loc["stayer"].max() + 0.2
    assert fit.distance(1950, 1950)["mover"] == pytest.approx(0, abs=1e-5)
    assert fit.distance(1950, 1980)["mover"] == pytest.approx(fit.distance(1980, 1950)["mover"], abs=1e-4)


def test_neighbours_follow_the_change(fit):
    for period, topic, own in [(1950, "ba", "mover_1960"), (1980, "be", "mover_1970")]:
        assert all(
            word.startswith(topic) or word in (own, "newcomer")
            for word in fit.neighbours("mover", period, 5).index
        )


def test_a_rare_word_has_a_reason_and_no_value(fit):
    assert np.isnan(fit.distance(1950, 1980)["newcomer"])
    assert fit.unscored(1950, 1980).to_dict() == {"newcomer": "too rare in period 1950 (1 of 10 uses)"}
    with pytest.raises(lsc.LscError, match="too rare in period 1960"):
        fit.neighbours("newcomer", 1960)


def test_unknown_words_and_periods(fit, corpus):
    with pytest.raises(lsc.LscError, match="Did you mean 'mover'"):
        fit.neighbours("movr", 1950)
    with pytest.raises(lsc.LscError, match="No period starts in 1955"):
        fit.distance(1955, 1960)
    with pytest.raises(lsc.LscError, match="'zzz' is not in the vocabulary"):
        MODELS[0].fit(corpus, ["zzz"])


def test_one_word_is_not_its_letters(corpus):
    assert MODELS[3].fit(corpus, "mover").targets == ["mover"]


def test_ppmi_worked_by_hand():
    # Pairs: (a,b) 4 times, (a,c) once, and their mirrors. The contexts' counts are a 5, b 4, c 1.
    corpus = corpus_of((1950, "aa bb. aa bb. aa bb."), (1960, "aa bb. aa cc."))
    space = lsc.PPMI(smoothing=0.5, shift=2).train(lsc.Pairs(corpus))
    total = 5**0.5 + 2 + 1
    by_a, by_others = np.log(4 / 5 * total / 2 / 2), np.log(total / 5**0.5 / 2)
    # a meets c at 1/5 * total / 2 = 0.52 of the shifted chance, which is cut to zero.
    expected = [[0, by_a, 0], [by_others, 0, 0], [by_others, 0, 0]]
    np.testing.assert_allclose(space.vectors.toarray(), expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_procrustes_recovers_a_known_rotation(seed):
    rng = np.random.default_rng(seed)
    a, rotation = rng.normal(size=(60, 8)), stats.ortho_group.rvs(8, random_state=seed)
    np.testing.assert_allclose(lsc.procrustes(a, a @ rotation), rotation.T, atol=1e-10)
    noisy = a @ rotation + rng.normal(size=a.shape)
    np.testing.assert_allclose(
        lsc.procrustes(a, noisy), linalg.orthogonal_procrustes(noisy, a)[0], atol=1e-10
    )


@pytest.mark.parametrize("centre", [True, False])
def test_alignment_goes_by_word_and_centres_when_asked(centre):
    vectors, words = np.random.default_rng(0).normal(1, size=(40, 6)), tuple(map(str, range(40)))
    turned = 3 * vectors @ stats.ortho_group.rvs(6, random_state=0)
    a = lsc.Space(words[:35], vectors[:35], np.ones(35))
    b = lsc.Space(words[:4:-1], turned[:4:-1], np.ones(35))
    a, b = lsc.align(a, b, centre)
    shared = words[5:35]
    np.testing.assert_allclose(a.vectors[a.rows(shared)], b.vectors[b.rows(shared)], atol=1e-6)
    assert np.allclose(a.vectors[a.rows(shared)].mean(axis=0), 0, atol=1e-6) == centre


def test_columns_are_intersected():
    a = lsc.Space(("w",), sparse.csr_array([[1.0, 2, 3]]), np.ones(1), ("x", "y", "z"))
    b = lsc.Space(("w",), sparse.csr_array([[4.0, 5, 6]]), np.ones(1), ("z", "new", "x"))
    assert [space["w"].tolist() for space in lsc.align(a, b)] == [[1, 3], [6, 4]]


@pytest.mark.parametrize("embedding", EMBEDDINGS)
def test_distance_is_scipys_cosine(corpus, embedding):
    fit = lsc.TemporalReferencing(embedding).fit(corpus, ["mover"])
    space = fit.space(1950)
    assert fit.distance(1950, 1960)["mover"] == pytest.approx(
        cosine(space["mover_1950"], space["mover_1960"]), abs=1e-5
    )


def test_anybodys_embedding_works_with_both_models(corpus):
    class Counts:
        def train(self, pairs, seed):
            return lsc.Space(pairs.words, pairs.count(), pairs.uses, pairs.corpus.vocabulary)

    aligned, referenced = (
        kind(Counts()).fit(corpus, ["mover"]) for kind in (lsc.Aligned, lsc.TemporalReferencing)
    )
    np.testing.assert_allclose(aligned.distances(), referenced.distances())
